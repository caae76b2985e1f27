//! A short AWS name is its ARN only in an account and region that the plan shows.

use serde_json::{Value, json};

use crate::support::{Change, Project, plan};

const OURS: &str = "eu-west-1:111111111111";
const THEIRS: &str = "eu-west-1:222222222222";

/// A resource that stays: its provider configuration, its values, and the arguments that its block sets.
type Neighbour<'t> = (&'t str, Value, &'t [&'t str]);

/// Whether a key's `name` and its ARN under `OURS` are reported as one value, beside these resources.
fn is_one_key(name: &str, neighbours: &[Neighbour<'_>]) -> bool {
    let block = |name: &str, provider: &str, arguments: &[&str]| {
        let expressions: Value = arguments.iter().map(|&name| (name, json!({}))).collect();
        json!({
            "mode": "managed", "type": "aws_a", "name": name, "provider_config_key": provider, "expressions": expressions,
        })
    };
    let kind = if name.contains('/') { "" } else { "key/" };
    let mut changes = vec![Change::update(
        "aws_a.x",
        json!({"id": "x", "kms_key_id": name}),
        json!({"kms_key_id": format!("arn:aws:kms:{OURS}:{kind}{name}")}),
    )];
    let mut blocks = vec![block("x", "aws", &["kms_key_id"])];
    for (number, (provider, values, arguments)) in neighbours.iter().enumerate() {
        changes.push(Change::keep(&format!("aws_a.n{number}"), values.clone()));
        blocks.push(block(&format!("n{number}"), provider, arguments));
    }
    let mut plan: Value = plan(&changes).parse().unwrap();
    plan["configuration"] = json!({
        "provider_config": {"aws": {"name": "aws"}, "aws.other": {"name": "aws", "alias": "other"}},
        "root_module": {"resources": blocks},
    });
    let run = Project::new().pipe(&plan.to_string(), "check --plan - --offline --format json");
    run.alarms() == ["warning stripped-prefix aws_a.x kms_key_id"]
}

fn topic(scope: &str) -> Value {
    let arn = format!("arn:aws:sns:{scope}:topic");
    json!({"id": arn, "arn": arn})
}

#[test]
fn the_account_comes_from_resources_under_the_same_provider_configuration() {
    assert!(is_one_key("alias/a", &[("aws", topic(OURS), &[])]));
    assert!(!is_one_key("alias/a", &[]));
    assert!(!is_one_key("alias/a", &[("aws", topic(THEIRS), &[])]));
    assert!(!is_one_key("alias/a", &[("aws.other", topic(OURS), &[])]));
    let both = [OURS, THEIRS].map(|scope| ("aws", topic(scope), &[][..]));
    assert!(!is_one_key("alias/a", &both));
}

#[test]
fn an_arn_that_is_an_argument_or_is_built_on_one_shows_no_account() {
    assert!(!is_one_key("alias/a", &[("aws", topic(OURS), &["arn"])]));
    let topic = format!("arn:aws:sns:{OURS}:topic");
    let subscription = json!({"id": "s", "arn": format!("{topic}:1"), "topic_arn": topic});
    assert!(!is_one_key(
        "alias/a",
        &[("aws", subscription, &["topic_arn"])]
    ));
}

#[test]
fn a_uuid_needs_no_account_but_evidence_against_it_wins() {
    let id = "9b4e2c71-0f5a-4d38-a6c2-7e81d3b5f094";
    assert!(is_one_key(id, &[]));
    assert!(!is_one_key(id, &[("aws", topic(THEIRS), &[])]));
    assert!(!is_one_key("mrk-9b4e2c710f5a4d38a6c27e81d3b5f094", &[]));
}
