//! Projects and their members.

use std::collections::BTreeSet;

use super::api::Api;
use super::collection::{self as at, Collection, PROJECT_MEMBERS};
use super::scopes;
use crate::http::Failure;
use crate::model::{Resource, Value};
use crate::providers::view::View;

/// How the URNs of each collection's objects begin.
const MEMBER_KINDS: [(&str, &Collection); 8] = [
    ("do:app:", &at::APPS),
    ("do:dbaas:", &at::DATABASES),
    ("do:domain:", &at::DOMAINS),
    ("do:droplet:", &at::DROPLETS),
    ("do:floatingip:", &at::RESERVED_IPS),
    ("do:kubernetes:", &at::CLUSTERS),
    ("do:loadbalancer:", &at::BALANCERS),
    ("do:volume:", &at::VOLUMES),
];

pub fn view(api: &Value, _: &Resource) -> Value {
    let purpose = api["purpose"]
        .as_str()
        .map(|purpose| purpose.strip_prefix("Other: ").unwrap_or(purpose));
    View::of(api)
        .copy(&["name", "description", "environment", "is_default"])
        .set_some("purpose", purpose)
        .finish()
}

pub async fn with_members(api: &Api<'_>, view: Value, stored: &Resource) -> Result<Value, Failure> {
    let members = api.all(PROJECT_MEMBERS.below(stored.id())).await?;
    let urns = members.iter().map(|member| member["urn"].clone()).collect();
    with_hidden_members(api, view.with([("resources", urns)]), stored).await
}

/// Those of a project's members that this resource put there. The others are not its concern.
pub fn own_members(members: &Value, stored: &Resource) -> Value {
    let own: BTreeSet<_> = urns(&stored.attributes).map(as_listed).collect();
    let listed = members.items().iter().map(|member| &member["urn"]);
    let kept = listed.filter(|urn| own.contains(&as_listed(urn)));
    Value::object([("resources", kept.cloned().collect())])
}

/// The API silently leaves out the kinds that the token may not read, which must not look like members leaving.
pub async fn with_hidden_members(
    api: &Api<'_>,
    view: Value,
    stored: &Resource,
) -> Result<Value, Failure> {
    let mut members: BTreeSet<_> = urns(&view).collect();
    for (prefix, collection) in MEMBER_KINDS {
        let is_of_kind = |urn: &&Value| as_listed(urn).starts_with(prefix);
        let of_kind: Vec<_> = urns(&stored.attributes).filter(is_of_kind).collect();
        let has_vanished = !of_kind.is_empty() && !members.iter().any(is_of_kind);
        if has_vanished && !scopes::may_read(api, collection).await? {
            scopes::warn(api, &format!("project members {prefix}*"), collection);
            members.extend(of_kind);
        }
    }
    Ok(view.with([("resources", members.into_iter().cloned().collect())]))
}

fn urns(resource: &Value) -> impl Iterator<Item = &Value> {
    resource["resources"].items().iter()
}

/// The API takes a reserved IP under either name, and lists it under the old one.
fn as_listed(urn: &Value) -> String {
    urn.text().replacen("do:reservedip:", "do:floatingip:", 1)
}
