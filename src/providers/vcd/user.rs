//! An org's users.

use super::api::is_forbidden;
use super::listing::Records;
use super::target::{LookupResult, Target};
use super::xml::{each, uuid_of};
use super::{kind, vapp};
use crate::http::Failure;
use crate::model::Value;

/// By ID, and where that user is gone, by name: the provider takes over a namesake.
pub async fn find(target: &Target<'_>) -> LookupResult {
    let (api, uuid) = (target.api, target.uuid()?);
    let refusal = match api.admin_entity(kind::USER, uuid).await {
        Err(failure) if is_forbidden(&failure) => failure,
        user => return user.map(Some),
    };
    target.require_sight().await?;
    let users = users_of_org(target).await?;
    if users.get(uuid).is_some() {
        return Err(refusal);
    }
    match users.bearing(target.state["name"].text())[..] {
        [namesake] => api.admin_entity(kind::USER, namesake).await.map(Some),
        _ => Ok(None),
    }
}

async fn users_of_org(target: &Target<'_>) -> Result<Records, Failure> {
    let (orgs, name) = (
        target.api.list(kind::ORG.listing()).await?,
        &target.scope.org,
    );
    let org = match orgs.bearing_any_case(name)[..] {
        [uuid] => target.api.admin_entity(kind::ORG, uuid).await?,
        _ => return Err(Failure::new(format!("the login sees no org {name:?}"))),
    };
    let users = org.get("Users").ok_or_else(|| Failure::lacking("Users"))?;
    Ok(Records::new(each(&users["UserReference"])))
}

pub fn view(target: &Target<'_>, user: &Value) -> Value {
    let other_id = uuid_of(user).filter(|uuid| target.uuid() != Ok(uuid));
    vapp::described(user)
        .set_some("id", other_id.map(|uuid| kind::USER.id(uuid)))
        .set("full_name", user["FullName"].text())
        .set("email_address", user["EmailAddress"].text())
        .set("telephone", user["Telephone"].text())
        .set("instant_messaging", user["IM"].text())
        .set("enabled", user["IsEnabled"].is_true())
        .set("is_locked", user["IsLocked"].is_true())
        .set("is_external", user["IsExternal"].is_true())
        .set("is_group_role", user["IsGroupRole"].is_true())
        .set("deployed_vm_quota", user["DeployedVmQuota"].clone())
        .set("stored_vm_quota", user["StoredVmQuota"].clone())
        .rename("provider_type", "ProviderType")
        .rename("role", "Role.name")
        .finish()
}
