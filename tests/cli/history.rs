//! Perpetual diffs, from applied plans and from the file that `tfaudit applied` keeps.

use serde_json::{Value, json};

use crate::support::{Change, Project, Run, fixture, plan};

const FILE: &str = ".tfaudit-history.json";
const PERPETUAL: &str = "warning perpetual-diff acme_role.app limit";

fn written() -> Value {
    json!({"limit": ["var.limit"], "note": ["var.note"]})
}

fn create(limit: &str) -> Change {
    Change::create("acme_role.app", json!({"limit": limit, "note": null}))
        .unknown(&["id"])
        .written(written())
}

fn update(stored: &str, wanted: &str) -> Change {
    Change::update(
        "acme_role.app",
        json!({"id": "r-1", "limit": stored}),
        json!({"limit": wanted}),
    )
    .written(written())
}

/// A plan that was made on a day of one month.
fn dated(day: usize, changes: &[Change]) -> String {
    let mut plan: Value = serde_json::from_str(&plan(changes)).unwrap();
    plan["timestamp"] = format!("2027-01-{day:02}T09:00:00Z").into();
    plan.to_string()
}

/// The report on the last plan after the others were applied, which `--applied` and the file must agree on.
#[track_caller]
fn after(plans: Vec<Change>) -> Run {
    let (project, last) = (Project::new(), plans.len());
    for (position, change) in plans.into_iter().enumerate() {
        project.write(
            &format!("{}.json", position + 1),
            dated(position + 1, &[change]),
        );
    }
    let options: String = (1..last)
        .map(|day| format!(" --applied {day}.json"))
        .collect();
    let from_plans = project.check(&format!("--plan {last}.json --offline{options}"));
    for day in 1..last {
        project.run(&format!("applied {day}.json")).exits(0);
    }
    let from_file = project.check(&format!("--plan {last}.json --offline"));
    assert_eq!(from_plans.findings(), from_file.findings());
    from_file
}

#[test]
fn a_value_that_was_applied_and_is_asked_for_again_is_perpetual() {
    for first in [create("1h"), update("5", "1h")] {
        let run = after(vec![first, update("3600", "1h")]);
        assert_eq!(run.exits(1).findings(), [PERPETUAL]);
        assert_eq!(run.verdicts(), ["perpetual acme_role.app"]);
        run.says("1.json of 2027-01-01 09:00 UTC asked for the same")
            .says(r#"limit = \"3600\""#);
    }
}

#[test]
fn a_deliberate_edit_is_never_perpetual() {
    let kept = |limit: &str| {
        Change::keep("acme_role.app", json!({"id": "r-1", "limit": limit})).written(written())
    };
    let other_object = Change::update(
        "acme_role.app",
        json!({"id": "r-2", "limit": "a"}),
        json!({"limit": "b"}),
    );
    for plans in [
        vec![update("a", "b"), update("b", "c")],
        vec![update("a", "b"), update("b", "a"), update("a", "b")],
        vec![update("a", "b"), kept("c"), update("c", "b")],
        vec![update("a", "b"), other_object],
        vec![
            update("a", "b"),
            update("a", "b").and(json!({"importing": {"id": "r-1"}})),
        ],
        vec![
            update("a", "").unknown(&["limit"]),
            update("b", "").unknown(&["limit"]),
        ],
    ] {
        let run = after(plans);
        assert!(run.findings().is_empty(), "{:?}", run.findings());
        assert_eq!(run.verdicts(), ["direct acme_role.app"]);
    }
}

#[test]
fn an_edit_beside_a_perpetual_diff_is_still_to_be_read() {
    let both = Change::update(
        "acme_role.app",
        json!({"id": "r-1", "limit": "3600", "note": ""}),
        json!({"limit": "1h", "note": "x"}),
    );
    let run = after(vec![create("1h"), both.written(written())]);
    assert_eq!(
        (run.findings(), run.verdicts()),
        (vec![PERPETUAL.into()], vec!["direct acme_role.app".into()])
    );
}

#[test]
fn what_the_refresh_brings_back_may_be_a_persons_doing() {
    let run = after(vec![
        update("8", "2"),
        update("8", "2").drifted_from(json!({"limit": "2"})),
    ]);
    assert_eq!(
        run.findings(),
        [
            "error changed acme_role.app limit",
            "note? perpetual-diff acme_role.app limit"
        ]
    );
    assert_eq!(run.verdicts(), ["drift acme_role.app"]);
}

#[test]
fn a_create_spells_unset_otherwise_than_an_update() {
    let first = || {
        Change::create("acme_vm.a", json!({"groups": null}))
            .unknown(&["id", "public"])
            .written(json!({}))
    };
    let update = |stored: Value, wanted: Value| {
        let mut before = stored;
        before["id"] = "1".into();
        Change::update("acme_vm.a", before, wanted)
    };
    let filled = update(json!({"groups": ["default"]}), json!({"groups": []})).written(json!({}));
    assert_eq!(
        after(vec![first(), filled]).findings(),
        ["warning perpetual-diff acme_vm.a groups"]
    );
    let turned_off =
        update(json!({"public": true}), json!({"public": false})).written(json!({"public": false}));
    assert!(after(vec![first(), turned_off]).findings().is_empty());
}

#[test]
fn a_replacement_or_a_create_that_is_back_is_perpetual() {
    let replace = Change::replace(
        "acme_role.app",
        json!({"id": "r-1", "limit": "UTF8"}),
        json!({"limit": "utf-8"}),
    );
    assert_eq!(
        after(vec![create("utf-8"), replace.written(written())]).findings(),
        ["error perpetual-diff acme_role.app limit"]
    );
    assert_eq!(
        after(vec![create("1h"), create("1h")]).findings(),
        ["warning perpetual-diff acme_role.app"]
    );
    assert!(
        after(vec![create("1h"), create("2h")])
            .findings()
            .is_empty()
    );
}

#[test]
fn a_plan_is_not_held_against_itself() {
    let project = Project::new().file("plan.json", dated(1, &[update("a", "b")]));
    project.run("applied plan.json").exits(0);
    assert!(
        project
            .check("--plan plan.json --offline")
            .findings()
            .is_empty()
    );
}

#[test]
fn the_file_holds_no_value_and_nothing_that_depends_on_a_secret() {
    let file = |secret: &str| {
        let values = json!({"name": "visible-name", "labels": {"visible-key": "x"}, "pin": secret, "url": format!("https://h/?k={secret}")});
        let create =
            Change::create("acme_user.a", values).and(json!({"after_sensitive": {"pin": true}}));
        let project = Project::new().file("plan.json", dated(1, &[create]));
        project.run("applied plan.json").exits(0);
        project.read(FILE)
    };
    assert_eq!(file("correct-horse-1"), file("battery-staple-2"));
    assert!(!file("correct-horse-1").contains("visible"));
}

#[test]
fn the_file_does_not_grow_with_the_applies() {
    let project = Project::new();
    let mut sizes = Vec::new();
    for day in 1..=6 {
        let passing = Change::create(&format!("acme_job.run{day}"), json!({"name": "job"}));
        project.write(
            "plan.json",
            dated(day, &[update("a", &day.to_string()), passing]),
        );
        project.run("applied plan.json").exits(0);
        sizes.push(project.read(FILE).len());
    }
    assert_eq!(sizes, [sizes[0]; 6]);
}

#[test]
fn each_workspace_has_a_history_of_its_own() {
    let project = Project::new()
        .file("main.tf", "resource \"acme_role\" \"app\" {}")
        .file("1.json", dated(1, &[update("a", "b")]))
        .file("2.json", dated(2, &[update("a", "b")]));
    project.run("applied 1.json").exits(0);
    assert_eq!(
        project.check("--plan 2.json --offline").findings(),
        [PERPETUAL]
    );
    project.write(".terraform/environment", "staging");
    assert!(project.check("--plan 2.json --offline").alarms().is_empty());
}

#[test]
fn an_errored_plan_an_older_plan_and_a_damaged_file_are_refused() {
    let errored = dated(3, &[update("a", "b")]).replacen('{', r#"{"errored": true,"#, 1);
    let project = Project::new()
        .file("errored.json", errored)
        .file("1.json", dated(1, &[create("a")]))
        .file("2.json", dated(2, &[update("a", "b")]));
    project
        .run("applied errored.json")
        .exits(2)
        .says("never applied");
    project
        .run("check --plan 2.json --applied errored.json --offline")
        .exits(2)
        .says("never applied");
    assert!(!project.path(FILE).exists());

    project.run("applied 2.json").exits(0);
    project
        .run("applied 1.json")
        .exits(2)
        .says("is older than a plan");
    project.run("applied 2.json --history 1.json").exits(2);

    project.write(FILE, "{\"format_version\": 1, \"work");
    for line in ["applied 2.json", "check --plan 2.json --offline"] {
        project
            .run(line)
            .exits(2)
            .says(FILE)
            .says("is not a tfaudit history");
    }
    assert_eq!(project.read(FILE), "{\"format_version\": 1, \"work");
}

#[test]
fn a_history_of_format_1_opens_whole() {
    let stored = std::fs::read(fixture("formats/history-v1.json")).unwrap();
    let project = Project::new()
        .file("v1.json", stored)
        .file("plan.json", dated(9, &[update("3600", "1h")]));
    assert_eq!(
        project
            .check("--plan plan.json --history v1.json --offline")
            .findings(),
        [PERPETUAL]
    );
}

#[test]
fn what_a_create_left_to_the_provider_and_is_now_asked_for_is_an_edit() {
    let first = Change::create("acme_vm.a", json!({"name": "a"}))
        .unknown(&["id", "tags_all"])
        .written(json!({"name": "a"}));
    let tagged = Change::update(
        "acme_vm.a",
        json!({"id": "1", "name": "a", "tags_all": {}}),
        json!({"tags_all": {"team": "web"}}),
    );
    assert_eq!(
        after(vec![first, tagged.written(json!({"name": "a"}))]).verdicts(),
        ["direct acme_vm.a"]
    );
}

#[test]
fn a_perpetual_field_that_forces_replacement_is_an_error_beside_an_edit_of_its_block() {
    let settings =
        |zone: &str, size: u8| json!({"id": "1", "settings": [{"zone": zone, "size": size}]});
    let replace = |size| {
        let replace = Change::replace("acme_db.a", settings("north-b", 1), settings("north", size));
        replace.and(json!({"replace_paths": [["settings", 0, "zone"]]}))
    };
    assert_eq!(
        after(vec![replace(1), replace(2)]).findings(),
        ["error perpetual-diff acme_db.a settings[0].zone"]
    );
}

#[test]
fn a_mark_that_a_file_has_changed_is_no_value_that_was_asked_for() {
    let upload = |hash: &str| {
        let stored = json!({"id": "site.zip", "detect_md5hash": hash});
        Change::update(
            "google_storage_bucket_object.site",
            stored,
            json!({"detect_md5hash": "different hash"}),
        )
    };
    assert!(
        after(vec![upload("AAAA"), upload("BBBB")])
            .findings()
            .is_empty()
    );
}
