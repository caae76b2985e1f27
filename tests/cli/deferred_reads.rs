//! Data sources that are read only at apply.

use serde_json::{Value, json};

use crate::support::{Change, Project, gate, plan, state};

fn network() -> Change {
    Change::update(
        "acme_net.main",
        json!({"id": "n", "note": "a"}),
        json!({"note": "b"}),
    )
    .written(json!({"note": "b"}))
}

/// A host whose zone comes from a lookup that waits for the network.
fn project(arguments: Value) -> Project {
    let lines: String = arguments
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, value)| format!("{name} = {value}\n"))
        .collect();
    let configuration = format!(
        r#"resource "acme_net" "main" {{ note = "b" }}
           data "acme_zone" "here" {{
             {lines}
             depends_on = [acme_net.main]
           }}
           resource "acme_host" "web" {{ zone = "zone-${{data.acme_zone.here.id}}" }}"#
    );
    let mut written = arguments.clone();
    written["depends_on"] = json!(["acme_net.main"]);
    let host = Change::replace(
        "acme_host.web",
        json!({"id": "h", "zone": "zone-7"}),
        json!({"zone": null}),
    )
    .unknown(&["zone"]);
    let changes = [
        network(),
        Change::read("data.acme_zone.here", arguments, &["id"]).written(written),
        host.written(json!({"zone": ["data.acme_zone.here.id"]})),
    ];
    let stored = state(&[
        ("acme_net.main", json!({"id": "n", "note": "a"})),
        ("acme_host.web", json!({"id": "h", "zone": "zone-7"})),
        ("data.acme_zone.here", json!({"id": "7", "city": "Oslo"})),
    ]);
    Project::new()
        .file("main.tf", configuration)
        .file("plan.json", plan(&changes))
        .file("old.tfstate", stored)
}

#[test]
fn a_read_without_arguments_is_unchanged_and_leads_to_what_defers_it() {
    let project = project(json!({}));
    let run = project.check("--plan plan.json --offline");
    assert_eq!(run.findings(), ["error deferred-read acme_host.web zone"]);
    assert_eq!(run.verdicts()[0], "follows acme_host.web < acme_net.main");
    let shown = project.run("show acme_host.web --plan plan.json --offline");
    shown.says("because data.acme_zone.here is read only at apply - because acme_net.main's `note` changes");
}

#[test]
fn only_the_state_file_shows_whether_the_arguments_of_a_read_are_unchanged() {
    let unchanged = project(json!({"city": "Oslo"}));
    let alone = unchanged.check("--plan plan.json --offline");
    assert_eq!(alone.findings(), ["note? deferred-read acme_host.web zone"]);
    assert_eq!(alone.verdicts()[0], "direct acme_host.web");
    assert_eq!(
        unchanged
            .check("old.tfstate --plan plan.json --offline")
            .findings(),
        ["error deferred-read acme_host.web zone"]
    );

    let edited = project(json!({"city": "Rome"})).check("old.tfstate --plan plan.json --offline");
    assert!(edited.findings().is_empty());
    assert_eq!(edited.verdicts()[0], "direct acme_host.web");
}

#[test]
fn a_policy_document_is_held_against_the_old_text_of_its_policy() {
    let verdict = |statement: Value| {
        let old = json!({"Version": "2012-10-17", "Statement": [{"Effect": "Deny", "Action": "s3:Get", "Resource": "*"}]});
        let read = Change::read(
            "data.aws_iam_policy_document.d",
            json!({"statement": [statement]}),
            &["json"],
        );
        let policy = Change::update(
            "aws_iam_policy.p",
            json!({"id": "p", "policy": old.to_string()}),
            json!({}),
        );
        let run = gate(&[
            network(),
            read.written(json!({"statement": ["acme_net.main.id"]})),
            policy
                .unknown(&["policy"])
                .written(json!({"policy": ["data.aws_iam_policy_document.d.json"]})),
        ]);
        run.verdicts()[1].clone()
    };
    assert_eq!(
        verdict(json!({"effect": "Deny", "actions": ["s3:Get"], "resources": ["*"]})),
        "follows aws_iam_policy.p < acme_net.main"
    );
    assert_eq!(
        verdict(json!({"effect": "Deny", "actions": ["s3:Get", "s3:Put"], "resources": ["*"]})),
        "direct aws_iam_policy.p"
    );
    assert_eq!(
        verdict(json!({"effect": null, "actions": ["s3:Get"], "resources": ["*"]})),
        "direct aws_iam_policy.p"
    );
}

#[test]
fn a_data_source_that_the_state_file_lacks_is_new_and_so_an_edit() {
    let stored = state(&[
        ("acme_net.main", json!({"id": "n", "note": "a"})),
        ("acme_host.web", json!({"id": "h", "zone": "zone-7"})),
    ]);
    let run = project(json!({}))
        .file("old.tfstate", stored)
        .check("old.tfstate --plan plan.json --offline");
    assert!(run.findings().is_empty());
    assert_eq!(run.verdicts()[0], "direct acme_host.web");
}
