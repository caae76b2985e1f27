//! Database clusters and what is in them. The API's objects hold passwords, which no view takes.

use super::api::Api;
use super::collection::DATABASES;
use crate::http::Failure;
use crate::model::{Resource, Value};
use crate::providers::view::{View, each_of, only};

/// Each has an endpoint of its name, which only some engines offer.
const SETTINGS: [&str; 2] = ["eviction_policy", "sql_mode"];

pub async fn with_settings(
    api: &Api<'_>,
    mut view: Value,
    stored: &Resource,
) -> Result<Value, Failure> {
    let is_stored = |name: &&str| !stored.attributes[name].is_empty();
    for name in SETTINGS.into_iter().filter(is_stored) {
        let cluster = DATABASES.top().request(&api.client).segment(stored.id());
        let answer = api.client.get(&cluster.segment(name)).await?.json()?;
        let setting = answer.get(name).ok_or_else(|| Failure::lacking(name))?;
        view = view.with([(name, setting.clone())]);
    }
    Ok(view)
}

pub fn is_cache(cluster: &Value) -> bool {
    matches!(cluster["engine"].text(), "redis" | "valkey")
}

pub fn cluster(api: &Value, stored: &Resource) -> Value {
    let state = &stored.attributes;
    // DigitalOcean itself upgrades caches, and turned Redis clusters into Valkey ones.
    let is_newer = api["engine"] != state["engine"] || major(api) > major(state);
    let migrated = is_cache(state) && is_cache(api) && is_newer;
    let grows = only(&state["storage_autoscale"])["enabled"].is_true();
    let grew = grows && api["storage_size_mib"].as_u64() > state["storage_size_mib"].as_u64();
    let window = View::of(&api["maintenance_window"])
        .copy(&["day", "hour"])
        .block();
    View::of(api)
        .copy(&["name", "size", "region", "private_network_uuid"])
        .copy_or_empty(&["tags"])
        .copy_if_stored(state, &["project_id"])
        .rename("node_count", "num_nodes")
        .when(!migrated, |view| {
            view.copy(&["engine"]).copy_if_stored(state, &["version"])
        })
        .when(!grew, |view| {
            view.copy_if_stored(state, &["storage_size_mib"])
        })
        .when(!state["maintenance_window"].is_empty(), |view| {
            view.set("maintenance_window", window)
        })
        .finish()
}

fn major(cluster: &Value) -> Option<u64> {
    cluster["version"].text().split('.').next()?.parse().ok()
}

pub fn firewall(rules: &Value, _: &Resource) -> Value {
    let rule = |rule: &Value| View::of(rule).copy(&["type", "value"]).finish();
    Value::object([("rule", each_of(rules, rule))])
}

pub fn pool(api: &Value, _: &Resource) -> Value {
    View::of(api)
        .copy(&["name", "mode", "size"])
        .copy_or_empty(&["user"])
        .rename("db_name", "db")
        .finish()
}

pub fn replica(api: &Value, stored: &Resource) -> Value {
    View::of(api)
        .copy(&["name", "region", "private_network_uuid"])
        .copy_or_empty(&["tags"])
        .copy_if_stored(&stored.attributes, &["size", "storage_size_mib"])
        .finish()
}

pub fn user(api: &Value, _: &Resource) -> Value {
    View::of(api)
        .copy(&["name"])
        .rename("mysql_auth_plugin", "mysql_settings.auth_plugin")
        .finish()
}
