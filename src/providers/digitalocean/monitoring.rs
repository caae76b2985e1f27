//! Alert policies, uptime checks and their alerts.

use crate::model::{Number, Resource, Value};
use crate::providers::view::{View, each_of};

pub fn alert_policy(api: &Value, _: &Resource) -> Value {
    View::of(api)
        .copy(&["type", "description", "compare", "window", "enabled"])
        .copy_or_empty(&["entities", "tags"])
        .set_some("value", api.get("value").map(as_float32))
        .set_some("alerts", api.get("alerts").map(receivers))
        .finish()
}

pub fn uptime_check(api: &Value, _: &Resource) -> Value {
    View::of(api)
        .copy(&["name", "type", "target", "regions", "enabled"])
        .finish()
}

pub fn uptime_alert(api: &Value, _: &Resource) -> Value {
    View::of(api)
        .copy(&["name", "type", "threshold", "comparison", "period"])
        .set_some("notifications", api.get("notifications").map(receivers))
        .finish()
}

fn receivers(api: &Value) -> Value {
    let slack = |hook: &Value| View::of(hook).copy(&["channel", "url"]).finish();
    View::of(api)
        .set("email", each_of(&api["email"], Value::clone))
        .set("slack", each_of(&api["slack"], slack))
        .block()
}

/// As the provider stores a threshold: it passes through a 32-bit float, so that 0.7 becomes 0.699999988079071.
pub fn as_float32(number: &Value) -> Value {
    let narrowed = number.text().parse::<f32>().ok();
    narrowed
        .and_then(|narrowed| Number::parse(&f64::from(narrowed).to_string()))
        .map_or_else(|| number.clone(), Value::Number)
}
