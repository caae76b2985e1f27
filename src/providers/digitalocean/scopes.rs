//! The API empties some fields for a token that lacks a further scope. That must not look like a change.

use super::api::Api;
use super::collection::{Collection, DROPLETS, PROJECTS, TAGS as ALL_TAGS, VOLUMES, VPCS};
use crate::catalog::values_at;
use crate::http::Failure;
use crate::model::{Live, Remark, Resource, Value};

/// What is shown only to a token that may read a collection.
pub enum Guard {
    /// By its path, with dots.
    Attribute(&'static str, &'static Collection),
    /// The resource itself.
    Existence(&'static Collection),
}

use Guard::{Attribute, Existence};

const OWN_TAGS: Guard = Attribute("tags", &ALL_TAGS);

pub const ADDRESS: &[Guard] = &[Attribute("droplet_id", &DROPLETS)];
pub const APP: &[Guard] = &[Attribute("project_id", &PROJECTS)];
pub const ASSIGNMENT: &[Guard] = &[Existence(&DROPLETS)];
pub const CLUSTER: &[Guard] = &[
    OWN_TAGS,
    Attribute("node_pool.tags", &ALL_TAGS),
    Attribute("vpc_uuid", &VPCS),
    Attribute("worker_subnet_uuid", &VPCS),
];
pub const DATABASE: &[Guard] = &[
    OWN_TAGS,
    Attribute("private_network_uuid", &VPCS),
    Attribute("project_id", &PROJECTS),
];
pub const DROPLET: &[Guard] = &[
    OWN_TAGS,
    Attribute("volume_ids", &VOLUMES),
    Attribute("vpc_uuid", &VPCS),
];
pub const FIREWALL: &[Guard] = &[
    OWN_TAGS,
    Attribute("droplet_ids", &DROPLETS),
    Attribute("inbound_rule.source_tags", &ALL_TAGS),
    Attribute("outbound_rule.destination_tags", &ALL_TAGS),
];
pub const TAGS: &[Guard] = &[OWN_TAGS];

/// Leaves out of the audit what the token was not shown. Costs a request only where something seems to have vanished.
pub async fn without_hidden(
    api: &Api<'_>,
    guards: &[Guard],
    mut live: Live,
    stored: &Resource,
) -> Result<Live, Failure> {
    for guard in guards {
        match (guard, &live) {
            (Attribute(path, collection), Live::Found(view)) => {
                let is_blank = |value| values_at(value, path).into_iter().all(Value::is_blank);
                let has_vanished = is_blank(view) && !is_blank(&stored.attributes);
                if has_vanished && !may_read(api, collection).await? {
                    warn(api, &format!("`{path}`"), collection);
                    live = Live::Found(without(view, path));
                }
            }
            (Existence(collection), Live::Missing) if !may_read(api, collection).await? => {
                return Err(Failure::new(format!(
                    "the API does not show it to a token that lacks {}:read",
                    collection.scope
                )));
            }
            _ => {}
        }
    }
    Ok(live)
}

pub async fn may_read(api: &Api<'_>, collection: &'static Collection) -> Result<bool, Failure> {
    let request = collection.top().request(&api.client).query("per_page", 1);
    match api.shared(&request).await {
        Ok(_) => Ok(true),
        Err(failure) if failure.status() == Some(403) => Ok(false),
        Err(failure) => Err(failure),
    }
}

pub fn warn(api: &Api<'_>, what: &str, collection: &Collection) {
    api.run.remark(Remark::warning(format!(
        "the token lacks {}:read, so {what} could not be checked",
        collection.scope
    )));
}

fn without(value: &Value, path: &str) -> Value {
    if let Value::List(blocks) = value {
        return blocks.iter().map(|block| without(block, path)).collect();
    }
    let kept = value.entries().filter(|(name, _)| *name != path);
    Value::object(kept.map(|(name, field)| match path.split_once('.') {
        Some((block, rest)) if block == name => (name, without(field, rest)),
        _ => (name, field.clone()),
    }))
}
