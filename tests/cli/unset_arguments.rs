//! What a plan shows by itself of values that the API fills in, or reads back otherwise.

use serde_json::{Value, json};

use crate::support::{Change, gate};

fn balancer(edits: Value) -> Change {
    let before = json!({"id": "1", "name": "web", "idle": 60, "note": ""});
    Change::update("acme_balancer.web", before, edits)
        .written(json!({"name": "web", "note": ["var.note"]}))
}

#[test]
fn a_change_of_unset_arguments_alone_is_an_unconfirmed_note_that_alters_no_verdict() {
    let run = gate(&[balancer(json!({"idle": null}))]);
    assert_eq!(
        run.exits(0).findings(),
        ["note? unset-argument acme_balancer.web idle"]
    );
    assert_eq!(
        run.says("--applied").says("idle = 60").verdicts(),
        ["direct acme_balancer.web"]
    );
    assert_eq!(
        gate(&[balancer(json!({"note": null}))]).findings(),
        ["note? unset-argument acme_balancer.web note"]
    );
}

#[test]
fn an_edit_of_a_written_argument_is_none() {
    assert!(
        gate(&[balancer(json!({"idle": null, "name": "shop"}))])
            .findings()
            .is_empty()
    );
    assert!(
        gate(&[balancer(json!({"note": "hello"}))])
            .findings()
            .is_empty()
    );
}

#[test]
fn drift_that_may_be_the_providers_reading_is_unconfirmed() {
    let undone = |stored: Value, refreshed: Value| {
        let update = Change::update(
            "acme_a.x",
            json!({"id": "1", "value": refreshed}),
            json!({"value": stored}),
        );
        gate(&[update
            .drifted_from(json!({"value": stored}))
            .written(json!({"value": "written"}))])
        .findings()
    };
    for (stored, refreshed) in [
        (json!(true), json!(false)),
        (json!(["a"]), json!([])),
        (json!("status"), json!("status.example.com")),
        (json!("1.50"), json!("1.5")),
    ] {
        assert_eq!(undone(stored, refreshed), ["note? changed acme_a.x value"]);
    }
    for (stored, refreshed) in [
        (json!(["a", "b"]), json!(["a"])),
        (json!("1.2"), json!("1.2.3.4")),
        (json!(false), json!(true)),
    ] {
        assert_eq!(undone(stored, refreshed), ["error changed acme_a.x value"]);
    }
}

#[test]
fn blocks_that_the_outline_lacks_may_be_dynamic_ones() {
    let rules = |ports: &[u16]| json!({"id": "1", "rule": ports.iter().map(|port| json!({"port": port})).collect::<Value>()});
    let added = Change::update("acme_firewall.a", rules(&[80]), rules(&[80, 443]));
    assert!(gate(&[added.written(json!({}))]).findings().is_empty());
}
