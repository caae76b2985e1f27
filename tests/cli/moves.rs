//! One object under two addresses.

use serde_json::json;

use crate::support::{Change, gate};

fn deleted(address: &str, name: &str) -> Change {
    Change::delete(
        address,
        json!({"id": name, "name": name, "days": 30, "tier": "STANDARD"}),
    )
}

fn created(address: &str, name: &str, days: u8) -> Change {
    let create =
        Change::create(address, json!({"name": name, "days": days, "tier": null})).unknown(&["id"]);
    create.written(json!({"name": ["var.name"], "days": days}))
}

fn renamed(index: usize, old: &str, new: &str) -> Change {
    let before = json!({"id": old, "name": old, "days": 30});
    Change::replace(
        &format!("acme_log.all[{index}]"),
        before,
        json!({"name": new}),
    )
    .written(json!({"name": ["var.names"], "days": 30}))
}

#[test]
fn a_rename_is_a_move_and_so_is_that_of_a_child_that_refers_to_it() {
    let child = |parent: &str| json!({"log": [format!("acme_log.{parent}.id")], "level": "info"});
    let run = gate(&[
        deleted("acme_log.old", "audit"),
        created("acme_log.new", "audit", 30),
        Change::delete(
            "acme_filter.old",
            json!({"id": "f1", "log": "audit", "level": "info"}),
        ),
        Change::delete(
            "acme_filter.other",
            json!({"id": "f2", "log": "mail", "level": "info"}),
        ),
        Change::create("acme_filter.new", json!({"level": "info"}))
            .unknown(&["id", "log"])
            .written(child("new")),
    ]);
    assert_eq!(
        run.findings(),
        [
            "error missing-moved acme_filter.old",
            "error missing-moved acme_log.old"
        ]
    );
    assert_eq!(
        run.verdicts(),
        [
            "moved acme_filter.new",
            "moved acme_filter.old",
            "direct acme_filter.other",
            "moved acme_log.new",
            "moved acme_log.old"
        ]
    );
    run.says(r"from = acme_log.old\n to = acme_log.new");
}

#[test]
fn two_objects_that_differ_only_in_their_names_are_two() {
    let run = gate(&[
        deleted("acme_log.old", "audit"),
        created("acme_log.new", "search", 30),
    ]);
    assert!(run.findings().is_empty());
    assert_eq!(
        run.verdicts(),
        ["direct acme_log.new", "direct acme_log.old"]
    );
}

#[test]
fn a_move_with_an_edit_or_with_equal_twins_is_unconfirmed_and_still_to_be_read() {
    let edited = gate(&[
        deleted("acme_log.old", "audit"),
        created("acme_log.new", "audit", 7),
    ]);
    assert_eq!(
        edited.says("`days`").findings(),
        ["note? missing-moved acme_log.old"]
    );
    assert_eq!(edited.verdicts()[0], "direct acme_log.new");

    let old = |name: &str| {
        Change::delete(
            &format!("acme_ip.{name}"),
            json!({"id": name, "pool": "public"}),
        )
    };
    let new = |name: &str| {
        Change::create(&format!("acme_ip.{name}"), json!({"pool": "public"}))
            .written(json!({"pool": "public"}))
    };
    let twins = gate(&[old("a"), old("b"), new("x"), new("y")]);
    assert_eq!(
        twins.findings(),
        [
            "note? missing-moved acme_ip.a",
            "note? missing-moved acme_ip.b"
        ]
    );
}

#[test]
fn a_shift_is_reported_on_each_object_that_is_still_wanted() {
    let first = Change::keep(
        "acme_log.all[0]",
        json!({"id": "a", "name": "a", "days": 30}),
    );
    let run = gate(&[
        first,
        renamed(1, "b", "c"),
        renamed(2, "c", "d"),
        deleted("acme_log.all[3]", "d"),
    ]);
    assert_eq!(
        run.findings(),
        [
            "error index-shift acme_log.all[2]",
            "error index-shift acme_log.all[3]"
        ]
    );
    assert_eq!(
        run.verdicts(),
        [
            "direct acme_log.all[1]",
            "moved acme_log.all[2]",
            "moved acme_log.all[3]"
        ]
    );
    let help = run.json()["findings"][0]["help"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(
        help.contains(r#"for_each = toset(["a", "c", "d"])"#),
        "{help}"
    );
    assert!(
        help.contains("from = acme_log.all[3]\n  to   = acme_log.all[\"d\"]")
            && !help.contains("all[1]"),
        "{help}"
    );
}

#[test]
fn values_that_rotate_under_names_that_stay_are_no_shift() {
    let level = |index: usize, old: u8, new: u8| {
        let before = json!({"id": index, "name": format!("level-{index}"), "days": old});
        let update = Change::update(
            &format!("acme_log.all[{index}]"),
            before,
            json!({"days": new}),
        );
        update.written(json!({"name": ["count.index"], "days": ["var.days"]}))
    };
    let run = gate(&[level(0, 1, 2), level(1, 2, 3), level(2, 3, 4)]);
    assert!(run.findings().is_empty());
    assert!(run.verdicts().iter().all(|line| line.starts_with("direct")));
}

#[test]
fn a_rename_that_drops_a_map_or_a_part_of_the_id_is_an_edit() {
    for stored in [
        json!({"id": "audit", "name": "audit", "days": 30, "labels": {"team": "web"}}),
        json!({"id": "audit/weekdays", "name": "audit", "days": 30, "condition": [{"title": "weekdays"}]}),
    ] {
        let run = gate(&[
            Change::delete("acme_log.old", stored),
            created("acme_log.new", "audit", 30),
        ]);
        assert_eq!(run.findings(), ["note? missing-moved acme_log.old"]);
    }
}
