//! The stored value in place of a written one, for a diff that an applied plan shows to be perpetual.

use serde_json::{Value, json};

use super::{assert_fixed, refusal};
use crate::support::{Change, Project, plan};

const PLANS: &str = "--plan plan.json --applied applied.json";
const DATABASE: &str = "acme_database.main";

fn block(arguments: &str) -> String {
    format!("resource \"acme_database\" \"main\" {{\n  {arguments}\n}}\n")
}

fn update(address: &str, name: &str, written: &Value, stored: &Value) -> Change {
    Change::update(
        address,
        json!({"id": address, name: stored}),
        json!({name: written}),
    )
}

/// The same plan was applied before.
fn repeated(main: &str, changes: &[Change]) -> Project {
    let mut earlier: Value = serde_json::from_str(&plan(changes)).unwrap();
    earlier["timestamp"] = "2026-01-01T00:00:00Z".into();
    Project::new()
        .file("main.tf", main)
        .file("plan.json", plan(changes))
        .file("applied.json", earlier.to_string())
}

fn one_argument(name: &str, written: &Value, stored: &Value) -> Project {
    let main = block(&format!("{name} = {written}"));
    repeated(&main, &[update(DATABASE, name, written, stored)])
}

#[test]
fn another_spelling_of_the_written_value_takes_its_place() {
    for (name, written, stored) in [
        ("encoding", json!("utf8"), json!("UTF8")),
        (
            "comment",
            json!("Orders and carts\n"),
            json!("Orders and carts"),
        ),
        (
            "valid_until",
            json!("2027-01-25T17:25:17+01:00"),
            json!("2027-01-25 16:25:17+00"),
        ),
        ("lease", json!("720h"), json!("2592000")),
        ("lease", json!("90m"), json!("1h30m0s")),
        ("protocols", json!(["tcp", "udp"]), json!(["TCP", "UDP"])),
    ] {
        let expected = block(&format!("{name} = {stored}"));
        assert_fixed(
            &one_argument(name, &written, &stored),
            PLANS,
            "main.tf",
            &expected,
        );
    }
}

#[test]
fn a_stored_value_that_says_something_else_is_left_to_the_user() {
    for (name, written, stored) in [
        ("logging", json!(true), json!(false)),
        ("roles", json!(["reader"]), json!([])),
        ("privileges", json!(["ALL"]), json!(["SELECT"])),
        ("networks", json!("10.20.0.0/16"), json!("")),
        ("comment", json!(" "), json!("")),
        ("lease", json!("72h"), json!("86400")),
        ("engine_version", json!("1.10"), json!("1.1")),
        (
            "valid_until",
            json!("2027-01-25T16:25:17Z"),
            json!("2027-01-25 16:25:17"),
        ),
        ("target", json!("db.example.com"), json!("db.example.com.")),
        ("owner", json!("admin"), json!("Admin")),
        ("title", json!("Shop Alerts"), json!("shop alerts")),
        ("filter_pattern", json!("error"), json!("ERROR")),
        ("protocols", json!(["tcp", "udp"]), json!(["TCP", "ICMP"])),
    ] {
        refusal(&one_argument(name, &written, &stored), PLANS).says("to do[perpetual-diff]");
    }
}

#[test]
fn a_value_that_the_api_fills_in_is_not_pinned() {
    let filled = update(DATABASE, "public", &Value::Null, &json!(true));
    refusal(&repeated(&block(""), &[filled]), PLANS).says("public = true");
}

#[test]
fn a_secret_is_neither_edited_nor_shown() {
    let (written, stored) = (json!("hunter22x"), json!("HUNTER22X"));
    let marks = json!({"before_sensitive": {"seed": true}, "after_sensitive": {"seed": true}});
    let marked = update(DATABASE, "seed", &written, &stored).and(marks);
    for project in [
        one_argument("password", &written, &stored),
        repeated(&block("seed = \"hunter22x\""), &[marked]),
    ] {
        let run = refusal(&project, PLANS);
        assert!(!run.stderr.to_lowercase().contains("hunter22x"), "{run:?}");
    }
}

#[test]
fn a_value_that_others_share_without_the_diff_stays() {
    let (written, stored) = (json!("utf8"), json!("UTF8"));
    let respelt = |address: &str| update(address, "encoding", &written, &stored);
    let kept = |address: &str| Change::keep(address, json!({"id": address, "encoding": written}));
    let [first, second] = [0, 1].map(|index| format!("{DATABASE}[{index}]"));
    let counted = |value: &Value| block(&format!("count = 2\n\n  encoding = {value}"));

    let both = repeated(&counted(&written), &[respelt(&first), respelt(&second)]);
    assert_fixed(&both, PLANS, "main.tf", &counted(&stored));
    let one = repeated(&counted(&written), &[respelt(&first), kept(&second)]);
    refusal(&one, PLANS).says(&format!("would change {second} too"));

    let other =
        |value: &str| format!("resource \"acme_cache\" \"main\" {{ encoding = {value} }}\n");
    let changes = [respelt(DATABASE), kept("acme_cache.main")];
    let by_local =
        block("encoding = local.text") + &other("local.text") + "locals { text = \"utf8\" }";
    refusal(&repeated(&by_local, &changes), PLANS).says("`local.text`, which has other uses");

    let by_reference = block("encoding = \"utf8\"") + &other("acme_database.main.encoding");
    let run = repeated(&by_reference, &changes).run(&format!("fix --offline {PLANS}"));
    assert_eq!(run.says("would change acme_cache.main too").stdout, "");
}

#[test]
fn nothing_is_edited_without_an_applied_plan_or_after_a_newer_edit() {
    let project = one_argument("encoding", &json!("utf8"), &json!("UTF8"));
    refusal(&project, "--plan plan.json");
    refusal(
        &project.file("main.tf", block("encoding = \"latin1\"")),
        PLANS,
    );
}
