//! The live views of load balancers and monitoring policies.

use crate::model::{Resource, Value};
use crate::providers::view::View;

pub fn balancer(api: &Value, _: &Resource) -> Value {
    let rule = |api: &Value| {
        View::of(api)
            .copy(&["id", "protocol", "port_balancer", "port_server"])
            .rename("source_ip", "source")
            .finish()
    };
    View::of(api)
        .copy(&[
            "name",
            "method",
            "persistence",
            "persistence_time",
            "health_check_test",
            "health_check_interval",
        ])
        .copy_or_empty(&[
            "description",
            "health_check_path",
            "health_check_path_parser",
        ])
        .rename("datacenter", "datacenter.country_code")
        .list("rules", "rules", rule)
        .finish()
}

pub fn monitoring_policy(api: &Value, _: &Resource) -> Value {
    let watch = |api: &Value, subject| {
        View::of(api)
            .copy(&["id", "alert_if", "email_notification"])
            .copy(subject)
            .finish()
    };
    View::of(api)
        .copy(&["name", "email", "agent"])
        .copy_or_empty(&["description"])
        .set_some(
            "thresholds",
            blocks(
                &api["thresholds"],
                &["cpu", "ram", "disk", "transfer", "internal_ping"],
                levels,
            ),
        )
        .list("ports", "ports", |port| watch(port, &["protocol", "port"]))
        .list("processes", "processes", |process| {
            watch(process, &["process"])
        })
        .finish()
}

fn levels(api: &Value) -> Option<Value> {
    blocks(api, &["warning", "critical"], |level| {
        (!level.is_empty()).then(|| View::of(level).copy(&["value", "alert"]).block())
    })
}

/// A block whose fields are blocks. What the API does not tell is not audited.
fn blocks(api: &Value, names: &[&str], inner: fn(&Value) -> Option<Value>) -> Option<Value> {
    (!api.is_empty()).then(|| {
        names
            .iter()
            .fold(View::of(api), |view, name| {
                view.set_some(name, inner(&api[name]))
            })
            .block()
    })
}
