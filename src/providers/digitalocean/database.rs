//! Database clusters. The API's objects hold passwords, which no view takes.

use super::collection::{DATABASES, complete};
use crate::http::{Client, Failure};
use crate::model::{Live, Resource, Value};
use crate::providers::view::{View, only};

/// Each has an endpoint of its name, which only some engines offer.
const SEPARATE: [&str; 2] = ["eviction_policy", "sql_mode"];

pub async fn observe(client: &Client<'_>, resources: &[&Resource]) -> Vec<Live> {
    let add_separate = async |mut view: Value, stored: &Resource| {
        for name in SEPARATE
            .into_iter()
            .filter(|name| !stored.attributes[name].is_empty())
        {
            let answer = client
                .get(&DATABASES.request(client).segment(stored.id()).segment(name))
                .await?
                .json()?;
            view = view.with([(
                name,
                answer
                    .get(name)
                    .ok_or_else(|| Failure::lacking(name))?
                    .clone(),
            )]);
        }
        Ok(view)
    };
    complete(
        DATABASES.find(client, resources, view).await,
        resources,
        add_separate,
    )
    .await
}

fn view(api: &Value, stored: &Resource) -> Value {
    let state = &stored.attributes;
    // DigitalOcean itself turned Redis clusters into Valkey ones, of a newer version.
    let migrated = state["engine"].text() == "redis" && api["engine"].text() == "valkey";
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
