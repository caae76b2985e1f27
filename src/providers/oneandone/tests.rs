//! The client against a server that answers as the API does.

use wiremock::matchers::{header, method};
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::{PUBLIC_ENDPOINT, Settings, endpoint, firewall, views};
use crate::model::{Live, Observation, Resource, Value};
use crate::providers::testing::{
    self, block, environment, found, get, json, requests, resource, serve, unreadable,
};
use crate::value;

async fn observe(server: &MockServer, ids: &[&str]) -> Vec<Observation> {
    let resources: Vec<_> = ids.iter().map(|id| stored(value!({"id": id}))).collect();
    let arguments = value!({"endpoint": format!("{}/v1", server.uri())});
    testing::observe(
        "oneandone",
        arguments,
        &[("ONEANDONE_TOKEN", "sesame")],
        &resources,
    )
    .await
    .observations
}

fn stored(attributes: Value) -> Resource {
    resource("oneandone_firewall_policy", attributes)
}

fn policy(id: &str) -> Value {
    value!({"id": id, "name": id, "rules": []})
}

fn refusal(status: u16) -> ResponseTemplate {
    json(status, value!({"type": "REFUSED", "message": "No."}))
}

#[test]
fn the_variable_keeps_the_token_from_the_public_host() {
    let chosen = |argument: Option<&str>, variable: &str| {
        let (block, environment) = (
            block(value!({"endpoint": argument})),
            environment(&[("ONEANDONE_ENDPOINT", variable)]),
        );
        let settings = Settings {
            provider: "oneandone",
            block: &block,
            environment: &environment,
        };
        endpoint(&settings)
            .map(|endpoint| endpoint.to_string())
            .ok()
    };
    assert_eq!(chosen(None, "").as_deref(), Some(PUBLIC_ENDPOINT));
    assert_eq!(
        chosen(None, "http://variable/v1").as_deref(),
        Some("http://variable/v1")
    );
    assert_eq!(
        chosen(Some("http://argument/v1"), "http://variable/v1").as_deref(),
        Some("http://argument/v1")
    );
    assert_eq!(chosen(Some(PUBLIC_ENDPOINT), "http://variable/v1"), None);
    assert_eq!(chosen(None, "not a URL"), None);
}

#[tokio::test]
async fn a_few_objects_are_fetched_with_the_token_once_the_rate_allows() {
    let server = MockServer::start().await;
    let at = || get("/v1/firewall_policies/A").and(header("x-token", "sesame"));
    at().respond_with(refusal(429).insert_header("x-rate-limit-reset", "0"))
        .up_to_n_times(1)
        .mount(&server)
        .await;
    at().respond_with(json(200, policy("A")))
        .mount(&server)
        .await;
    assert_eq!(
        found(&observe(&server, &["A"]).await[0]),
        &value!({"name": "A", "description": null, "rules": []})
    );
    assert_eq!(requests(&server).await.len(), 2);
}

#[tokio::test]
async fn many_objects_are_listed_and_the_rest_asked_for() {
    let server = MockServer::start().await;
    serve(
        &server,
        "/v1/firewall_policies",
        value!([policy("A"), policy("B")]),
    )
    .await;
    serve(&server, "/v1/firewall_policies/C", policy("C")).await;
    get("/v1/firewall_policies/D")
        .respond_with(refusal(404))
        .mount(&server)
        .await;
    let observations = observe(&server, &["A", "B", "C", "D"]).await;
    assert_eq!(found(&observations[2])["name"].text(), "C");
    assert_eq!(observations[3].live, Live::Missing);
    assert_eq!(requests(&server).await.len(), 3);
}

#[tokio::test]
async fn an_object_is_missing_only_where_its_collection_exists() {
    let server = MockServer::start().await;
    Mock::given(method("GET"))
        .respond_with(refusal(404))
        .with_priority(9)
        .mount(&server)
        .await;
    assert!(unreadable(&observe(&server, &["A"]).await[0]).contains("/v1"));
    serve(&server, "/v1/firewall_policies", value!([])).await;
    assert_eq!(observe(&server, &["A"]).await[0].live, Live::Missing);
}

#[tokio::test]
async fn a_doubtful_answer_is_never_an_absence() {
    for answer in [
        ResponseTemplate::new(404),
        refusal(401),
        refusal(403),
        json(200, value!({})),
        json(200, value!([1])),
    ] {
        let server = MockServer::start().await;
        Mock::given(method("GET"))
            .respond_with(answer)
            .mount(&server)
            .await;
        for ids in [&["A"][..], &["A", "B", "C", "D"]] {
            assert!(!unreadable(&observe(&server, ids).await[0]).is_empty());
        }
    }
}

#[test]
fn ports_are_spelt_as_the_stored_rule_spells_them() {
    let state = stored(value!({"rules": [
        {"id": "1", "protocol": "TCP", "port": "", "port_from": 53, "port_to": 53},
        {"id": "2", "protocol": "UDP", "port": "53", "port_from": 0, "port_to": 0},
    ]}));
    for (rule, expected) in [
        (
            value!({"id": "1", "protocol": "UDP", "port_from": 53, "port_to": 53}),
            value!(["53", 0, 0]),
        ),
        (
            value!({"id": "2", "protocol": "TCP", "port": "53"}),
            value!(["", 53, 53]),
        ),
        (
            value!({"id": "2", "protocol": "UDP", "port": "53", "port_from": 53, "port_to": 60}),
            value!(["53-60", 0, 0]),
        ),
        (
            value!({"id": "3", "protocol": "TCP", "port": "80-90"}),
            value!(["", 80, 90]),
        ),
        (
            value!({"id": "2", "protocol": "ICMP", "port_from": null}),
            value!([null, null, null]),
        ),
    ] {
        let live = firewall::view(&value!({"rules": [rule]}), &state);
        let rule = &live["rules"].items()[0];
        assert_eq!(
            value!([rule["port"], rule["port_from"], rule["port_to"]]),
            expected
        );
    }
}

#[test]
fn a_balancer_has_its_country_and_rules() {
    let api = value!({
        "ip": "192.0.2.1", "method": "ROUND_ROBIN", "datacenter": {"id": "D", "country_code": "GB"},
        "rules": [{"id": "R", "port_balancer": 80, "port_server": 81, "source": "0.0.0.0"}],
    });
    let expected = value!({
        "method": "ROUND_ROBIN", "datacenter": "GB", "description": null,
        "health_check_path": null, "health_check_path_parser": null,
        "rules": [{"id": "R", "port_balancer": 80, "port_server": 81, "source_ip": "0.0.0.0"}],
    });
    assert_eq!(views::balancer(&api, &stored(Value::Null)), expected);
}

#[test]
fn thresholds_become_blocks() {
    let (level, watch) = (
        value!({"value": 80, "alert": true}),
        value!([{"id": "P", "process": "nginx"}]),
    );
    let api = value!({"thresholds": {"cpu": {"warning": level}, "disk": null}, "ports": null, "processes": watch});
    let expected = value!({"description": null, "thresholds": [{"cpu": [{"warning": [level]}]}], "ports": [], "processes": watch});
    assert_eq!(
        views::monitoring_policy(&api, &stored(Value::Null)),
        expected
    );
}
