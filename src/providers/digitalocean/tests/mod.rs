//! The client against a server that answers as the API does.

mod finding;
mod history;
mod mapping;
mod scopes;
mod services;
mod spaces;
mod table;
mod unmanaged;

use wiremock::{MockServer, ResponseTemplate};

use crate::model::{Resource, Value};
use crate::providers::Observed;
use crate::providers::testing::{self, Extras, found, json, serve};
use crate::value;

async fn observe(server: &MockServer, resources: &[Resource]) -> Observed {
    observe_with(server, resources, Extras::default()).await
}

async fn observe_with(server: &MockServer, resources: &[Resource], extras: Extras) -> Observed {
    let variables = [
        ("DIGITALOCEAN_ACCESS_TOKEN", "second"),
        ("DIGITALOCEAN_TOKEN", "first"),
    ];
    testing::observe_with(
        "digitalocean",
        value!({"api_endpoint": server.uri()}),
        &variables,
        resources,
        extras,
    )
    .await
}

fn stored(kind: &str, attributes: Value) -> Resource {
    Resource {
        schema_version: 1,
        ..testing::resource(&format!("digitalocean_{kind}"), attributes)
    }
}

fn refusal(status: u16, id: &str) -> ResponseTemplate {
    json(status, value!({"id": id, "message": "No."}))
}

/// The view of a resource with the attributes `state`, given the object that the API has at `path`.
async fn view(kind: &str, path: &str, state: Value, answer: Value) -> Value {
    let (server, id) = (MockServer::start().await, path.rsplit('/').next());
    serve(&server, &format!("/v2/{path}"), answer).await;
    found(
        &observe(&server, &[stored(kind, state.with([("id", id.into())]))])
            .await
            .observations[0],
    )
    .clone()
}
