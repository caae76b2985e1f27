//! vApps. One document holds a vApp with its networks and VMs, and serves all of them.

use super::api::is_forbidden;
use super::kind;
use super::target::{LookupResult, Mapped, Target};
use super::xml::{holder, uuid, uuid_of};
use crate::http::Failure;
use crate::model::Value;
use crate::providers::view::View;

pub async fn view(target: &Target<'_>, vapp: &Value) -> Mapped {
    target.follow_scope(holder(vapp)).await?;
    // Before provider 3.0, a vApp could be made from a template.
    target.follow_catalog().await?;
    target.follow_profile().await?;
    target
        .follow_org_network(
            ("network_name", target.state["network_name"].text()),
            &Value::Null,
        )
        .await?;
    let lease = View::of(&vapp["LeaseSettingsSection"])
        .rename("runtime_lease_in_sec", "DeploymentLeaseInSeconds")
        .rename("storage_lease_in_sec", "StorageLeaseInSeconds");
    let view = described(vapp).when(!target.state["lease"].is_empty(), |view| {
        view.set("lease", lease.block())
    });
    target.with_maps(view.finish(), kind::VAPP).await
}

/// What every entity has.
pub fn described(entity: &Value) -> View<'_> {
    View::of(entity)
        .set("name", entity["name"].text())
        .set("description", entity["Description"].text())
}

/// The vApp to which `vapp_name` leads, if it leads to one that can be read.
pub async fn named(target: &Target<'_>) -> Result<Option<Value>, Failure> {
    let Some(vdc) = target.vdc().await? else {
        return Ok(None);
    };
    let [uuid] = vdc.bearing(kind::VAPP, target.state["vapp_name"].text())[..] else {
        return Ok(None);
    };
    match target.api.entity(kind::VAPP, uuid).await {
        Err(failure) if is_forbidden(&failure) => Ok(None),
        vapp => vapp.map(Some),
    }
}

/// The vApp that `vapp_name` was meant for: the one that the state knows by that name, or else its present bearer.
pub async fn meant(target: &Target<'_>) -> LookupResult {
    let name = target.state["vapp_name"].text();
    if let Some(uuid) = target.inventory.managed(&target.scope, kind::VAPP, &[name]) {
        return target.find(kind::VAPP, uuid).await;
    }
    named(target)
        .await?
        .map(Some)
        .ok_or_else(|| untraceable("vApp", name))
}

/// For an object that has no ID of its own, and whose holder may be gone or merely renamed.
pub fn untraceable(kind: &str, name: &str) -> Failure {
    Failure::new(format!(
        "it can be found only through its {kind}, and the login sees no {kind} named {name:?}"
    ))
}

/// Follows `vapp_name`, `org` and `vdc`. `home` is the vApp that the object is in.
pub async fn follow(target: &Target<'_>, home: Option<&Value>) -> Result<(), Failure> {
    let attached = home
        .and_then(uuid_of)
        .or_else(|| uuid(target.state["vapp_id"].text()));
    target
        .follow_in_vdc(
            ("vapp_name", target.state["vapp_name"].text()),
            kind::VAPP,
            attached,
        )
        .await?;
    match home {
        Some(vapp) => target.follow_scope(holder(vapp)).await,
        None => Ok(()),
    }
}
