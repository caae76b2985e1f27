//! The client against a server that answers as the API does.

mod finding;
mod mapping;

use wiremock::{MockServer, ResponseTemplate};

use crate::model::{Resource, Value};
use crate::providers::Observed;
use crate::providers::testing::{self, json};
use crate::value;

async fn observe(server: &MockServer, resources: &[Resource]) -> Observed {
    let variables = [
        ("DIGITALOCEAN_ACCESS_TOKEN", "second"),
        ("DIGITALOCEAN_TOKEN", "first"),
    ];
    testing::observe(
        "digitalocean",
        value!({"api_endpoint": server.uri()}),
        &variables,
        resources,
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
