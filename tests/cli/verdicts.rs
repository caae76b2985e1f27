//! The verdict, the roots and the group of each change, and the tree that people read.

use serde_json::{Value, json};

use crate::support::{Change, Project, Run, gate, plan};

fn topic() -> Change {
    let before = json!({"id": "t-1", "name": "alerts", "arn": "arn:t-1", "tier": "STANDARD"});
    let renamed = Change::replace("acme_topic.main", before, json!({"name": "pages"}));
    renamed.and(json!({"after": {"name": "pages", "tier": null}, "after_unknown": {"id": true, "arn": true}})).written(json!({"name": "pages"}))
}

fn alarm(name: &str, action: &str, edits: Value) -> Change {
    let before = json!({"id": name, "action": action, "threshold": 1});
    let update = Change::update(&format!("acme_alarm.{name}"), before, edits).unknown(&["action"]);
    update.written(json!({"action": ["acme_topic.main.arn", "acme_topic.main"], "threshold": 1}))
}

fn groups(run: &Run) -> Vec<u64> {
    let changes = run.json()["changes"].as_array().unwrap().clone();
    changes
        .iter()
        .map(|change| change["group"].as_u64().unwrap())
        .collect()
}

#[test]
fn an_unknown_follows_only_where_it_held_the_old_value_and_has_no_edit() {
    let run = gate(&[
        topic(),
        alarm("edited", "arn:t-1", json!({"threshold": 9})),
        alarm("plain", "arn:t-1", json!({})),
        alarm("repointed", "arn:other", json!({})),
    ]);
    assert_eq!(
        run.verdicts(),
        [
            "direct acme_alarm.edited",
            "follows acme_alarm.plain < acme_topic.main",
            "direct acme_alarm.repointed",
            "direct acme_topic.main"
        ]
    );
    assert_eq!(groups(&run), [2, 1, 3, 1]);
}

#[test]
fn a_known_value_follows_its_reference_and_one_typed_by_hand_does_not() {
    let path = |name: &str, new: &str, written: Value| {
        let before = json!({"id": name, "path": "/alerts/out"});
        Change::update(&format!("acme_route.{name}"), before, json!({"path": new}))
            .written(json!({"path": written}))
    };
    let run = gate(&[
        topic(),
        path("edited", "/pages/in", json!(["acme_topic.main.name"])),
        path("plain", "/pages/out", json!(["acme_topic.main.name"])),
        path("typed", "/pages/out", json!("/pages/out")),
    ]);
    assert_eq!(
        run.verdicts()[..3],
        [
            "direct acme_route.edited",
            "follows acme_route.plain < acme_topic.main",
            "direct acme_route.typed"
        ]
    );
}

#[test]
fn a_reference_to_a_whole_block_leads_to_the_instance_that_had_the_value() {
    let parent = |key: &str| {
        let before = json!({"id": format!("id-{key}"), "zone": "a"});
        Change::replace(
            &format!("acme_net.n[\"{key}\"]"),
            before,
            json!({"zone": "b"}),
        )
        .written(json!({"zone": "b"}))
    };
    let child = Change::update(
        "acme_host.h[0]",
        json!({"id": "h", "net": "id-y"}),
        json!({}),
    )
    .unknown(&["net"]);
    let run = gate(&[
        parent("x"),
        parent("y"),
        child.written(json!({"net": ["acme_net.n", "count.index"]})),
    ]);
    assert_eq!(
        run.verdicts()[0],
        r#"follows acme_host.h[0] < acme_net.n["y"]"#
    );
}

#[test]
fn a_trigger_follows_what_fired_it_and_a_taint_follows_nothing() {
    let replaced = |name: &str, reason: &str| {
        Change::replace(&format!("acme_vm.{name}"), json!({"id": name}), json!({}))
            .because(json!({"action_reason": reason}))
    };
    let changes = [
        Change::update(
            "terraform_data.release",
            json!({"id": "r", "input": 1}),
            json!({"input": 2}),
        ),
        replaced("tainted", "replace_because_tainted"),
        replaced("triggered", "replace_by_triggers"),
    ];
    let configuration = r#"
        resource "terraform_data" "release" { input = 2 }
        resource "acme_vm" "tainted" {}
        resource "acme_vm" "triggered" {
          lifecycle { replace_triggered_by = [terraform_data.release] }
        }"#;
    let project = Project::new()
        .file("main.tf", configuration)
        .file("plan.json", plan(&changes));
    assert_eq!(
        project.check("--plan plan.json --offline").verdicts(),
        [
            "direct acme_vm.tainted",
            "follows acme_vm.triggered < terraform_data.release",
            "direct terraform_data.release"
        ]
    );
}

#[test]
fn drift_and_equal_sides_have_their_verdicts_and_an_edit_comes_before_both() {
    let before = json!({"id": "1", "size": 2, "name": "a"});
    let undone = |name: &str, edits| {
        Change::update(name, before.clone(), edits).drifted_from(json!({"size": 1}))
    };
    let run = gate(&[
        undone("acme_disk.both", json!({"size": 1, "name": "b"})),
        undone("acme_disk.drifted", json!({"size": 1})),
        Change::update("acme_disk.equal", before.clone(), json!({})),
    ]);
    assert_eq!(
        run.verdicts(),
        [
            "direct acme_disk.both",
            "drift acme_disk.drifted",
            "false acme_disk.equal"
        ]
    );
    assert_eq!(run.json()["sources"][0]["plan_size"]["false_changes"], 1);
}

#[test]
fn a_new_value_of_a_default_tag_is_one_edit_and_no_drift() {
    let tagged = |name: &str, by_hand: Value| {
        let mut tags = by_hand;
        tags["team"] = "core".into();
        let before = json!({"id": name, "tags": tags, "tags_all": tags});
        Change::update(
            &format!("acme_queue.{name}"),
            before,
            json!({"tags": {}, "tags_all": {"team": "edge"}}),
        )
        .drifted_from(json!({"tags": {}, "tags_all": {"team": "core"}}))
        .written(json!({}))
    };
    let run = gate(&[
        tagged("a", json!({})),
        tagged("b", json!({})),
        tagged("c", json!({"oncall": "yes"})),
    ]);
    assert_eq!(run.findings(), ["error changed acme_queue.c tags.oncall"]);
    assert_eq!(groups(&run), [1, 1, 2]);
}

#[test]
fn data_is_lost_by_an_error_only_where_nobody_asked() {
    let volume = |name: &str, zone: Value| {
        let before = json!({"id": name, "availability_zone": "alerts"});
        Change::replace(
            &format!("aws_ebs_volume.{name}"),
            before,
            json!({"availability_zone": "pages"}),
        )
        .written(json!({"availability_zone": zone}))
    };
    let run = gate(&[
        topic(),
        volume("asked", json!("pages")),
        volume("dragged", json!(["acme_topic.main.name"])),
    ]);
    assert_eq!(
        run.findings(),
        [
            "error data-loss aws_ebs_volume.dragged",
            "note data-loss aws_ebs_volume.asked"
        ]
    );
}

#[test]
fn a_list_shows_only_the_element_that_it_gains() {
    let update = Change::update(
        "acme_acl.a",
        json!({"id": "1", "ports": [22, 80, 443]}),
        json!({"ports": [8, 22, 80, 443]}),
    );
    Project::new()
        .pipe(&plan(&[update]), "check --plan - --offline")
        .says("acme_acl.a: ports gains 8 clean");
}

#[test]
fn the_tree_prints_no_secret() {
    let update = Change::update(
        "acme_user.a",
        json!({"id": "1", "pin": "hunter2-old"}),
        json!({"pin": "hunter2-new"}),
    );
    let update =
        update.and(json!({"before_sensitive": {"pin": true}, "after_sensitive": {"pin": true}}));
    for format in ["human", "markdown"] {
        let run = Project::new().pipe(
            &plan(std::slice::from_ref(&update)),
            &format!("check --plan - --offline --format {format}"),
        );
        assert!(
            !run.says("pin (sensitive) → (sensitive)")
                .stdout
                .contains("hunter2")
        );
    }
}

#[test]
fn the_readme_shows_the_tree_of_the_demo_plan() {
    let run = Project::from_fixture("pull-request").run("check --plan plan.json --offline");
    let readme = include_str!("../../README.md");
    let shown = readme
        .split("```")
        .nth(1)
        .unwrap()
        .strip_prefix("text\n")
        .unwrap();
    assert!(shown.lines().count() > 8);
    for line in shown.lines().filter(|line| *line != "…") {
        assert!(run.exits(1).stdout.contains(line), "{line}");
    }
}

#[test]
fn a_replacement_may_follow_though_another_field_of_the_same_block_is_edited() {
    let metadata = |namespace: &str, tier: &str| json!({"id": "1", "metadata": [{"namespace": namespace, "tier": tier}]});
    let claim = Change::replace(
        "kubernetes_persistent_volume_claim_v1.data",
        metadata("alerts", "a"),
        metadata("pages", "b"),
    )
    .and(json!({"replace_paths": [["metadata", 0, "namespace"]]}))
    .written(json!({"metadata": ["acme_topic.main.name"]}));
    let run = gate(&[topic(), claim]);
    assert_eq!(
        run.says("follows from the change of acme_topic.main")
            .alarms(),
        ["error data-loss kubernetes_persistent_volume_claim_v1.data"]
    );
    assert_eq!(
        run.verdicts()[1],
        "direct kubernetes_persistent_volume_claim_v1.data"
    );
}

#[test]
fn a_new_order_or_a_new_function_around_a_reference_is_an_edit() {
    let verdict = |expression: &str, old: Value, unknown: Value, after: Value| {
        let configuration = format!(
            "resource \"acme_topic\" \"main\" {{ name = \"pages\" }}\nresource \"acme_a\" \"x\" {{ to = {expression} }}"
        );
        let update = Change::update(
            "acme_a.x",
            json!({"id": "1", "to": old}),
            json!({"to": after}),
        );
        let changes = [
            topic(),
            update.and(json!({"after_unknown": {"to": unknown}})),
        ];
        let project = Project::new()
            .file("main.tf", configuration)
            .file("plan.json", plan(&changes));
        project.check("--plan plan.json --offline").verdicts()[0].clone()
    };
    let list = r#"[acme_topic.main.arn, "a"]"#;
    assert!(
        verdict(
            list,
            json!(["arn:t-1", "a"]),
            json!([true, false]),
            json!([null, "a"])
        )
        .starts_with("follows")
    );
    assert!(
        verdict(
            list,
            json!(["a", "arn:t-1"]),
            json!([true, false]),
            json!([null, "a"])
        )
        .starts_with("direct")
    );
    assert!(
        verdict(
            r#""${acme_topic.main.arn} ${timestamp()}""#,
            json!("arn:t-1"),
            json!(true),
            Value::Null
        )
        .starts_with("direct")
    );
}
