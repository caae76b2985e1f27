//! Firewall policies. A state gives a rule's ports as `port`, or as `port_from` and `port_to`; the API may fill both.

use foldhash::HashMap;

use crate::model::{Resource, Value};
use crate::providers::view::View;

const PORT_FIELDS: [&str; 3] = ["port", "port_from", "port_to"];

/// The first and the last port.
type Range = (u64, u64);

pub fn view(api: &Value, stored: &Resource) -> Value {
    let stored_rules = stored.attributes["rules"].items();
    let by_content: HashMap<_, _> = stored_rules
        .iter()
        .map(|rule| (content(rule, "source_ip"), rule))
        .collect();
    let by_id: HashMap<_, _> = stored_rules
        .iter()
        .map(|rule| (rule["id"].text(), rule))
        .collect();
    let rule = |api: &Value| {
        let twin = by_content
            .get(&content(api, "source"))
            .or_else(|| by_id.get(api["id"].text()));
        let model = twin.copied().or(stored_rules.first()).unwrap_or(api);
        let view = View::of(api)
            .copy(&["id", "protocol", "action", "description"])
            .rename("source_ip", "source");
        view.finish()
            .with(PORT_FIELDS.into_iter().zip(ports(api, model)))
    };
    View::of(api)
        .copy(&["name"])
        .copy_or_empty(&["description"])
        .list("rules", "rules", rule)
        .finish()
}

fn content(rule: &Value, source: &str) -> (String, Option<Range>, String) {
    let source = Some(rule[source].text())
        .filter(|source| *source != "0.0.0.0")
        .unwrap_or_default();
    (
        rule["protocol"].text().to_uppercase(),
        range(rule),
        source.into(),
    )
}

/// The rule's ports, spelt as `model` spells its own, so that only other ports make a difference.
fn ports(api: &Value, model: &Value) -> [Value; 3] {
    let fields_of = |rule: &Value| PORT_FIELDS.map(|field| rule[field].clone());
    match range(api) {
        None => fields_of(api),
        same if same == range(model) => fields_of(model),
        Some((first, last)) if model["port"].is_empty() => ["".into(), first.into(), last.into()],
        Some((first, last)) if first == last => [first.to_string().into(), 0.into(), 0.into()],
        Some((first, last)) => [format!("{first}-{last}").into(), 0.into(), 0.into()],
    }
}

fn range(rule: &Value) -> Option<Range> {
    let number = |field: &str| rule[field].as_u64().filter(|port| *port > 0);
    if let Some(first) = number("port_from") {
        return Some((first, number("port_to").unwrap_or(first)));
    }
    let text = rule["port"].text();
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Some((first.trim().parse().ok()?, last.trim().parse().ok()?))
}
