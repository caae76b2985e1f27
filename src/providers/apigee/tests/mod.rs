//! The client against a server that answers as Edge or X does.

mod estate;
mod finding;
mod google_logins;
mod logins;
mod mapping;
mod revisions;
mod types;

use wiremock::matchers::{method, path};
use wiremock::{Mock, MockBuilder, MockServer, ResponseTemplate};

use crate::model::{Live, Observation, Resource, Value};
use crate::providers::Observed;
use crate::providers::testing::{self, Extras, get, json, resource};
use crate::value;

const ORG: &str = "/v1/organizations/acme";

fn at(path: &str) -> String {
    format!("{ORG}/{path}")
}

/// The arguments of the provider `apigee` that lead to `server`.
fn address(server: &MockServer) -> Value {
    value!({"organization": "acme", "server": "127.0.0.1", "port": server.address().port(), "use_ssl": false})
}

async fn observe(server: &MockServer, resources: &[Resource]) -> Vec<Observation> {
    testing::observe(
        "apigee",
        address(server),
        &[("APIGEE_ACCESS_TOKEN", "token")],
        resources,
    )
    .await
    .observations
}

fn google_address(server: &MockServer) -> Value {
    value!({"apigee_custom_endpoint": format!("{}/v1/", server.uri())})
}

async fn observe_for_google(server: &MockServer, resources: &[Resource]) -> Vec<Observation> {
    let observed = observe_for_google_with(server, resources, Extras::default());
    observed.await.observations
}

async fn observe_for_google_with(
    server: &MockServer,
    resources: &[Resource],
    extras: Extras,
) -> Observed {
    let token = [("GOOGLE_OAUTH_ACCESS_TOKEN", "token")];
    testing::observe_with("google", google_address(server), &token, resources, extras).await
}

/// A resource of Google's provider, whose object is at `path` below the organization.
fn google(type_name: &str, path: &str) -> Resource {
    let id = format!("organizations/acme/{path}");
    resource(&format!("google_apigee_{type_name}"), value!({"id": id}))
}

fn with_ids(type_name: &str, ids: &[&str]) -> Vec<Resource> {
    ids.iter()
        .map(|id| resource(type_name, value!({"id": id})))
        .collect()
}

fn all_found(observations: &[Observation]) -> bool {
    observations
        .iter()
        .all(|observation| matches!(observation.live, Live::Found(_)))
}

/// Each request so far, sorted, from below the organization.
async fn asked(server: &MockServer) -> Vec<String> {
    testing::requests(server)
        .await
        .iter()
        .map(|line| line.replace(&format!("GET {ORG}/"), ""))
        .collect()
}

fn edge_refusal(status: u16, code: &str) -> ResponseTemplate {
    json(
        status,
        value!({"code": code, "message": "No.", "contexts": []}),
    )
}

fn x_refusal(status: u16, code: &str) -> ResponseTemplate {
    json(
        status,
        value!({"error": {"code": status, "message": "No.", "status": code}}),
    )
}

fn post(at: &str) -> MockBuilder {
    Mock::given(method("POST")).and(path(at))
}

fn token(text: &str) -> ResponseTemplate {
    json(200, value!({"access_token": text, "expires_in": 3600}))
}

/// Serves the product `gold`, but only `to` the right credential.
async fn serve_gold(server: &MockServer, to: impl wiremock::Match + 'static) {
    get(&at("apiproducts/gold"))
        .and(to)
        .respond_with(json(200, value!({"name": "gold"})))
        .mount(server)
        .await;
}
