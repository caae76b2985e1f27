//! What a plan's own refresh found, and which of it is noise.

use serde_json::{Value, json};

use crate::support::{Change, gate};

fn drifted(attribute: &str, [stored, refreshed, planned]: [Value; 3]) -> Change {
    Change::update(
        "acme_a.x",
        json!({"id": "1", attribute: refreshed}),
        json!({attribute: planned}),
    )
    .drifted_from(json!({attribute: stored}))
}

fn undone(attribute: &str, stored: Value, refreshed: Value) -> Change {
    drifted(attribute, [stored.clone(), refreshed, stored])
}

#[test]
fn only_drift_that_the_plan_undoes_is_reported() {
    let size = |size: u8| json!({"id": "1", "size": size});
    let run = gate(&[
        Change::update("acme_disk.undone", size(2), size(1)).drifted_from(size(1)),
        Change::update("acme_disk.edited", size(2), size(3)).drifted_from(size(1)),
        Change::keep("acme_disk.accepted", size(2)).drifted_from(size(1)),
        Change::create("acme_disk.gone", size(1)).drifted_from(size(1)),
        Change::create("time_rotating.due", size(1)).drifted_from(size(1)),
        Change::create("local_file.on_a_new_machine", size(1)).drifted_from(size(1)),
    ]);
    assert_eq!(
        run.findings(),
        [
            "error missing acme_disk.gone",
            "error changed acme_disk.undone size"
        ]
    );
}

#[test]
fn an_edit_to_one_field_does_not_undo_the_drift_of_another() {
    let flags = [(false, true), (true, true), (true, false)]
        .map(|(auto, open)| json!([{"auto": auto, "open": open}]));
    assert!(gate(&[drifted("flags", flags)]).findings().is_empty());
}

#[test]
fn drift_in_a_list_is_found_beside_an_edit_unless_the_edit_adopts_it() {
    let users =
        |views: [&[&str]; 3]| gate(&[drifted("users", views.map(|it| json!(it)))]).findings();
    assert_eq!(
        users([&["a"], &["a", "x"], &["a", "b"]]),
        ["error changed acme_a.x users"]
    );
    assert_eq!(
        users([&["a", "x"], &["a"], &["a", "b", "x"]]),
        ["error changed acme_a.x users"]
    );
    assert!(users([&["a"], &["a", "x"], &["a", "b", "x"]]).is_empty());
    assert!(users([&["a", "x"], &["a"], &["a", "b"]]).is_empty());
}

#[test]
fn a_tag_is_reported_once_though_the_provider_repeats_it() {
    let tagged = |own: &str, default: &str| json!({"tags": {"a": own}, "tags_all": {"a": own, "b": default}});
    let findings = |refreshed| {
        gate(&[
            Change::update("aws_vpc.x", refreshed, tagged("1", "1")).drifted_from(tagged("1", "1"))
        ])
        .findings()
    };
    assert_eq!(
        findings(tagged("2", "1")),
        ["error changed aws_vpc.x tags.a"]
    );
    assert_eq!(
        findings(tagged("1", "2")),
        ["error changed aws_vpc.x tags_all.b"]
    );
}

#[test]
fn another_order_is_drift_only_where_order_is_known_to_count() {
    let shuffled =
        |attribute| gate(&[undone(attribute, json!(["b", "a"]), json!(["a", "b"]))]).findings();
    assert!(shuffled("tags").is_empty());
    assert_eq!(shuffled("command"), ["error changed acme_a.x command"]);
}

#[test]
fn what_may_be_the_apis_spelling_is_unconfirmed() {
    let respelt = |attribute| undone(attribute, json!("Db.example.com"), json!("db.example.com."));
    assert_eq!(
        gate(&[respelt("host")]).findings(),
        ["note? changed acme_a.x host"]
    );
    assert_eq!(
        gate(&[respelt("content")]).findings(),
        ["error changed acme_a.x content"]
    );
    let rebuilt =
        respelt("host").and(json!({"actions": ["delete", "create"], "replace_paths": [["host"]]}));
    assert_eq!(
        gate(&[rebuilt]).findings(),
        ["error? changed acme_a.x host"]
    );
}

#[test]
fn a_secret_that_the_api_withholds_has_not_changed() {
    let secret = |refreshed: &str| {
        let change = undone("pin", json!("hunter2-f00d"), json!(refreshed));
        gate(&[change.and(json!({"after_sensitive": {"pin": true}}))]).findings()
    };
    for withheld in [
        "",
        "****",
        "****f00d",
        "[REDACTED]",
        "$2a$10$N9qo8uLOickgx2ZMRZoMye",
    ] {
        assert!(secret(withheld).is_empty(), "{withheld}");
    }
    assert_eq!(secret("hunter3-f00d"), ["error changed acme_a.x pin"]);
    assert!(
        gate(&[undone("pin", json!("1"), json!("****"))])
            .findings()
            .is_empty()
    );
    assert_eq!(
        gate(&[undone("mode", json!("shown"), json!("hidden"))]).findings(),
        ["error changed acme_a.x mode"]
    );
}

#[test]
fn a_secret_inside_unmarked_text_is_not_shown() {
    for (attribute, text) in [
        ("target", "Server=db;Password=hunter2"),
        ("url", "https://example.com/hook?a=1&token=hunter2"),
        ("key", "-----BEGIN PRIVATE KEY-----\nhunter2"),
        ("chat_webhook_url", "https://example.com/hunter2"),
    ] {
        let run = gate(&[undone(attribute, json!(text), json!(format!("{text}3")))]);
        assert_eq!(
            run.findings(),
            [format!("error changed acme_a.x {attribute}")]
        );
        assert!(!run.stdout.contains("hunter2"), "{}", run.stdout);
    }
    gate(&[undone(
        "url",
        json!("https://example.com/page/1?v=1"),
        json!("https://example.com/page/2?v=1"),
    )])
    .says("page/2?v=(sensitive)");
}
