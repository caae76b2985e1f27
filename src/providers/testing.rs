//! What the tests of every provider share.

use std::path::Path;
use std::time::Duration;

use wiremock::matchers::{method, path};
use wiremock::{Mock, MockBuilder, MockServer, ResponseTemplate};

use super::{Environment, Group, Observed, observe_group};
use crate::http::{Limits, Network};
use crate::model::{Live, Observation, ProviderBlock, ProviderRef, Resource, Value};

pub fn resource(type_name: &str, attributes: Value) -> Resource {
    Resource {
        address: format!("{type_name}.example").parse().unwrap(),
        provider: ProviderRef::default(),
        attributes,
        flat: false,
        schema_version: 0,
        tainted: false,
        deposed: false,
        dependencies: Vec::new(),
        sensitive: Vec::new(),
    }
}

pub fn block(arguments: Value) -> ProviderBlock {
    let arguments = arguments
        .entries()
        .map(|(name, value)| (name.into(), value.clone()))
        .collect();
    ProviderBlock {
        arguments,
        ..ProviderBlock::default()
    }
}

pub fn environment(variables: &[(&str, &str)]) -> Environment {
    variables
        .iter()
        .map(|&(name, value)| (name.into(), value.into()))
        .collect()
}

/// Observes with next to no wait between retries. The settings must name a server of the test's own.
pub async fn observe(
    provider: &str,
    arguments: Value,
    variables: &[(&str, &str)],
    resources: &[Resource],
) -> Observed {
    observe_with(provider, arguments, variables, resources, Extras::default()).await
}

/// What a run asks for beside the resources themselves.
#[derive(Clone, Copy, Default)]
pub struct Extras {
    /// As with `--unmanaged`, where `resources` are all that the states hold.
    pub unmanaged: bool,
    /// Every resource counts as drifted.
    pub drifted: bool,
}

pub async fn observe_with(
    provider: &str,
    arguments: Value,
    variables: &[(&str, &str)],
    resources: &[Resource],
    extras: Extras,
) -> Observed {
    let all: Vec<_> = resources.iter().collect();
    let network = Network::new(
        Limits {
            backoff: Duration::from_millis(1),
            ..Limits::default()
        },
        None,
        None,
    )
    .unwrap();
    let group = Group {
        provider,
        block: &block(arguments),
        folders: vec![Path::new("."); all.len()],
        resources: all.clone(),
        all_managed: extras.unmanaged.then_some(&all),
        has_drifted: &|_, _| extras.drifted,
    };
    observe_group(&group, &environment(variables), &network).await
}

pub fn get(at: &str) -> MockBuilder {
    Mock::given(method("GET")).and(path(at))
}

pub fn json(status: u16, body: Value) -> ResponseTemplate {
    ResponseTemplate::new(status).set_body_raw(body.to_string(), "application/json")
}

/// Answers a GET of `at`, whatever its query.
pub async fn serve(server: &MockServer, at: &str, body: Value) {
    get(at).respond_with(json(200, body)).mount(server).await;
}

/// `METHOD /path?query` of each request so far, sorted.
pub async fn requests(server: &MockServer) -> Vec<String> {
    let line = |request: &wiremock::Request| {
        let query = request
            .url
            .query()
            .map(|query| format!("?{query}"))
            .unwrap_or_default();
        format!("{} {}{query}", request.method, request.url.path())
    };
    let mut lines: Vec<_> = server
        .received_requests()
        .await
        .unwrap()
        .iter()
        .map(line)
        .collect();
    lines.sort();
    lines
}

#[track_caller]
pub fn found(observation: &Observation) -> &Value {
    let Live::Found(view) = &observation.live else {
        panic!("not found: {:?}", observation.live)
    };
    view
}

#[track_caller]
pub fn unreadable(observation: &Observation) -> &str {
    let Live::Unreadable(reason) = &observation.live else {
        panic!("not unreadable: {:?}", observation.live)
    };
    reason
}
