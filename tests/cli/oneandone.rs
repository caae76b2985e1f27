//! 1&1: rule IDs that are empty or on the wrong rule.

use serde_json::{Value, json};

use crate::support::{Api, Change, Project, plan, state};

const LOST: [&str; 1] = ["warning lost-computed-value oneandone_firewall_policy.fw rules"];

/// Each rule is an ID and a port.
fn check(stored: &[(&str, u16)], live: &[(&str, u16)]) -> Vec<String> {
    let policy = |rules: &[(&str, u16)], source: (&str, &str)| {
        let rule = |(id, port): &(&str, u16)| json!({"id": id, "protocol": "TCP", "port_from": port, "port_to": port, source.0: source.1});
        json!({"id": "F1", "name": "fw", "description": "", "rules": rules.iter().map(rule).collect::<Value>()})
    };
    let api = Api::start();
    api.serve(
        "/v1/firewall_policies/F1",
        policy(live, ("source", "0.0.0.0")),
    );
    Project::new()
        .file(
            "terraform.tfstate",
            state(&[(
                "oneandone_firewall_policy.fw",
                policy(stored, ("source_ip", "")),
            )]),
        )
        .env("ONEANDONE_ENDPOINT", api.url() + "/v1")
        .env("ONEANDONE_TOKEN", "test-token")
        .check("")
        .findings()
}

#[test]
fn an_id_is_lost_where_it_is_empty_misplaced_or_about_to_be() {
    let live = [("A", 22), ("B", 80)];
    assert!(check(&live, &live).is_empty());
    assert_eq!(check(&[("", 22), ("B", 80)], &live), LOST);
    assert_eq!(check(&[("B", 22), ("A", 80)], &live), LOST);
    assert_eq!(check(&[("B", 80), ("A", 22)], &live), LOST);
}

#[test]
fn a_search_for_unmanaged_objects_says_that_it_leaves_this_api_out() {
    let policy = json!({"id": "F1", "name": "fw"});
    let api = Api::start();
    api.serve("/v1/firewall_policies/F1", policy.clone());
    let project = Project::new()
        .file(
            "terraform.tfstate",
            state(&[("oneandone_firewall_policy.fw", policy)]),
        )
        .env("ONEANDONE_ENDPOINT", api.url() + "/v1")
        .env("ONEANDONE_TOKEN", "test-token");
    project
        .run("check --unmanaged")
        .exits(0)
        .says("--unmanaged does not list");
    let plain = project.run("check");
    assert!(!(plain.stdout + &plain.stderr).contains("--unmanaged"));
}

#[test]
fn twin_rules_may_hold_either_id_and_an_added_rule_is_drift() {
    assert!(check(&[("B", 22), ("A", 22)], &[("A", 22), ("B", 22)]).is_empty());
    assert_eq!(
        check(&[("A", 22)], &[("A", 22), ("C", 23)]),
        ["error changed oneandone_firewall_policy.fw rules"]
    );
}

#[test]
fn a_source_that_a_refresh_copied_from_another_rule_is_drift_only_if_it_was_wanted() {
    const OFFICE: &str = "192.0.2.1";
    let rule =
        |id, protocol, field: &str, source| json!({"id": id, "protocol": protocol, field: source});
    let stored = [
        rule("B", "GRE", "source_ip", OFFICE),
        rule("A", "ICMP", "source_ip", OFFICE),
    ];
    let live = [
        rule("B", "ICMP", "source", "0.0.0.0"),
        rule("A", "GRE", "source", OFFICE),
    ];
    let api = Api::start();
    api.serve(
        "/v1/firewall_policies/F1",
        json!({"id": "F1", "rules": live}),
    );
    let drift = |wanted: &str, arguments| {
        let rules = [("GRE", OFFICE), ("ICMP", wanted)].map(|(protocol, source)| {
            format!("rules {{\nprotocol = \"{protocol}\"\nsource_ip = \"{source}\"\n}}\n")
        });
        let mut findings = Project::new()
            .file(
                "main.tf",
                format!(
                    "resource \"oneandone_firewall_policy\" \"fw\" {{\n{}}}\n",
                    rules.concat()
                ),
            )
            .file(
                "terraform.tfstate",
                state(&[(
                    "oneandone_firewall_policy.fw",
                    json!({"id": "F1", "rules": stored}),
                )]),
            )
            .env("ONEANDONE_ENDPOINT", api.url() + "/v1")
            .env("ONEANDONE_TOKEN", "test-token")
            .check(arguments)
            .findings();
        assert!(findings.iter().any(|it| it == LOST[0]), "{findings:?}");
        findings.retain(|finding| finding.contains(" changed "));
        findings
    };
    assert!(drift("", "").is_empty());
    assert_eq!(
        drift(OFFICE, ""),
        ["error changed oneandone_firewall_policy.fw rules[1].source_ip"]
    );
    assert_eq!(
        drift("", "--no-config"),
        ["warning? changed oneandone_firewall_policy.fw rules[1].source_ip"]
    );
}

#[test]
fn the_rule_serves_any_attribute_that_a_catalogue_marks() {
    let wall = |ids: [&str; 2]| json!({"id": "w", "rule": [{"uid": ids[0], "port": 1}, {"uid": ids[1], "port": 2}]});
    let project = Project::new()
        .file(
            "plan.json",
            plan(&[Change::keep("acme_wall.x", wall(["a", "b"])).drifted_from(wall(["b", "a"]))]),
        )
        .file(
            "own.toml",
            "[[attribute]]\ntype = 'acme_wall'\npath = 'rule.uid'\nassigned = true",
        );
    assert!(project.check("plan.json").findings().is_empty());
    project.write(".tfaudit.toml", "catalog = ['own.toml']");
    assert_eq!(
        project.check("plan.json").findings(),
        ["warning lost-computed-value acme_wall.x rule"]
    );
}
