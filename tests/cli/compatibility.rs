//! Each released format, from its fixture. A fixture is never edited: a new version gets a new one.

use serde_json::{Value, json};

use crate::demo::FINDINGS;
use crate::support::{Change, Project, fixture, plan};

#[test]
fn a_snapshot_of_format_1_opens_whole() {
    let project = Project::from_fixture("demo").file(
        "v1.json",
        std::fs::read(fixture("formats/snapshot-v1.json")).unwrap(),
    );
    let run = project.check("--replay v1.json");
    assert_eq!(run.alarms(), FINDINGS);
    assert_eq!(run.json()["incomplete"], Value::Null);
}

#[test]
fn a_report_keeps_every_field_of_format_1() {
    fn assert_within(old: &Value, new: &Value, at: &str) {
        match old {
            Value::Object(fields) => fields.iter().for_each(|(name, old)| {
                assert_within(
                    old,
                    new.get(name)
                        .unwrap_or_else(|| panic!("{at}.{name} is gone")),
                    name,
                );
            }),
            Value::Array(items) => items
                .iter()
                .enumerate()
                .for_each(|(index, old)| assert_within(old, &new[index], at)),
            _ if ["message", "help", "snapshot"].contains(&at) => assert!(new.is_string()),
            _ => assert_eq!(old, new, "{at}"),
        }
    }
    let old = std::fs::read_to_string(fixture("formats/report-v1.json")).unwrap();
    let project = Project::from_fixture("demo").file(
        "v1.json",
        std::fs::read(fixture("formats/snapshot-v1.json")).unwrap(),
    );
    assert_within(
        &serde_json::from_str(&old).unwrap(),
        &project.check("--replay v1.json").json(),
        "",
    );
}

#[test]
fn settings_and_a_catalogue_of_format_1_open_whole() {
    let respelt = |address| {
        let before =
            json!({"id": address, "mode": "allow", "allowed_hosts": ["a.example", "b.example"]});
        Change::update(
            address,
            before,
            json!({"allowed_hosts": ["B.example.", "a.example"]}),
        )
    };
    let firewalls = plan(&[respelt("acme_firewall.known"), respelt("acme_firewall.new")]);
    let database = plan(&[
        Change::delete(
            "acme_database.main",
            json!({"id": "1", "name": "main", "force_destroy": true}),
        ),
        Change::keep(
            "acme_table.users",
            json!({"id": "1/users", "database": "main"}),
        ),
        Change::keep("acme_index.email", json!({"id": "1/users/email"})),
    ]);
    let project = Project::from_fixture("formats");
    let check = |plan| {
        project.pipe(
            plan,
            "check --plan - --offline --settings settings-v1.toml --format json",
        )
    };

    let run = check(&firewalls);
    assert_eq!(
        run.exits(0).findings(),
        ["warning equivalent-value acme_firewall.new allowed_hosts[1]"]
    );
    assert_eq!(run.says("Sort the hosts.").json()["summary"]["ignored"], 1);
    let run = check(&database);
    assert_eq!(
        run.exits(1).alarms(),
        [
            "error hidden-destroy acme_index.email",
            "error hidden-destroy acme_table.users"
        ]
    );
    run.says("A locked table stops the deletion.");
}
