//! DigitalOcean's managed services: values that the API rewrites, drift that apply leaves, and secrets.

use serde_json::{Value, json};

use crate::support::{Api, Change, Project, gate, state};

/// One resource, `digitalocean_KIND.x`, with its block's arguments, its state, and the API's answer at `path`.
fn estate(kind: &str, arguments: &str, stored: Value, path: &str, answer: Value) -> (Project, Api) {
    let api = Api::start();
    api.serve(&format!("/v2/{path}"), answer);
    let block = format!("resource \"digitalocean_{kind}\" \"x\" {{\n{arguments}\n}}\n");
    let project = Project::new()
        .file("main.tf", block)
        .file(
            "terraform.tfstate",
            state(&[(&format!("digitalocean_{kind}.x"), stored)]),
        )
        .env("DIGITALOCEAN_API_URL", api.url())
        .env("DIGITALOCEAN_TOKEN", "test-token");
    (project, api)
}

/// Whether a plan that turns `stored` into `planned` is shown to change nothing.
fn is_false(kind: &str, attribute: &str, stored: Value, planned: Value) -> bool {
    let address = format!("digitalocean_{kind}.x");
    let change = Change::update(
        &address,
        json!({"id": "x", attribute: stored}),
        json!({attribute: planned}),
    );
    let alarms = gate(&[change]).alarms();
    alarms
        .iter()
        .any(|alarm| alarm.starts_with("warning equivalent-value"))
}

#[test]
fn a_threshold_is_one_value_only_within_a_32_bit_float() {
    let is_same = |planned: f64| {
        is_false(
            "monitor_alert",
            "value",
            json!(0.699999988079071),
            json!(planned),
        )
    };
    assert!(is_same(0.7));
    assert!(!is_same(0.70001));
}

#[test]
fn a_reserved_ip_is_a_floating_one_with_the_same_address() {
    let is_same = |urn: &str| {
        is_false(
            "project",
            "resources",
            json!(["do:floatingip:192.0.2.1"]),
            json!([urn]),
        )
    };
    assert!(is_same("do:reservedip:192.0.2.1"));
    assert!(!is_same("do:reservedip:192.0.2.2"));
}

#[test]
fn leaving_out_what_the_api_filled_in_changes_nothing_unless_it_was_raised() {
    let spec = |count: Value| json!([{"service": [{"name": "web", "instance_count": count}]}]);
    assert!(is_false("app", "spec", spec(json!(1)), spec(Value::Null)));
    assert!(!is_false("app", "spec", spec(json!(3)), spec(Value::Null)));
    assert!(!is_false("app", "spec", spec(json!(1)), spec(json!(2))));

    assert!(is_false(
        "database_user",
        "settings",
        json!([{"acl": []}]),
        json!([])
    ));
    assert!(!is_false(
        "database_user",
        "settings",
        json!([{"acl": [{"topic": "a"}]}]),
        json!([])
    ));
}

#[test]
fn a_replica_without_a_region_stays_put_only_in_its_clusters_region() {
    let alarms = |region: &str| {
        let replica = json!({"id": "r", "cluster_id": "c", "region": region});
        let alarms = gate(&[
            Change::keep(
                "digitalocean_database_cluster.x",
                json!({"id": "c", "region": "ams3"}),
            ),
            Change::replace(
                "digitalocean_database_replica.x",
                replica,
                json!({"region": null}),
            ),
        ]);
        alarms.alarms()
    };
    assert_eq!(
        alarms("ams3"),
        ["error equivalent-value digitalocean_database_replica.x region"]
    );
    assert_eq!(alarms("fra1"), [""; 0]);
}

#[test]
fn cipher_text_hides_a_plain_secret_and_differs_from_other_cipher_text() {
    let findings = |sent: &str| {
        let env = |value: &str| json!([{"key": "A", "value": value, "type": "SECRET"}]);
        let (project, _api) = estate(
            "app",
            &format!("spec {{\nenv {{\nkey = \"A\"\nvalue = \"{sent}\"\ntype = \"SECRET\"\n}}\n}}"),
            json!({"id": "a", "spec": [{"env": env(sent)}]}),
            "apps/a",
            json!({"app": {"id": "a", "spec": {"envs": env("EV[1:newer]")}}}),
        );
        project.check("").findings().join("\n")
    };
    assert!(findings("plain-word").starts_with("warning? equivalent-value"));
    assert!(findings("EV[1:older]").starts_with("error changed"));
    assert_eq!(findings("EV[1:newer]"), "");
}

#[test]
fn a_bucket_policy_may_be_reworded_and_not_changed() {
    let findings = |live_action: &str| {
        let policy = |action: Value| json!({"Statement": [{"Effect": "Deny", "Action": action}]});
        let (project, api) = estate(
            "spaces_bucket_policy",
            "region = \"ams3\"\npolicy = jsonencode({ Statement = { Effect = \"Deny\", Action = \"s3:GetObject\" } })",
            json!({"id": "shop", "region": "ams3", "policy": policy(json!(["s3:GetObject"])).to_string()}),
            "ams3/shop",
            policy(live_action.into()),
        );
        project
            .env("SPACES_ENDPOINT_URL", api.url() + "/v2/{{.Region}}")
            .env("SPACES_ACCESS_KEY_ID", "test-key")
            .env("SPACES_SECRET_ACCESS_KEY", "test-secret")
            .check("")
            .findings()
    };
    assert_eq!(findings("s3:GetObject"), [""; 0]);
    assert_eq!(
        findings("s3:PutObject"),
        ["error changed digitalocean_spaces_bucket_policy.x policy"]
    );
}

#[test]
fn a_rule_turned_to_deny_is_drift_that_only_a_provider_with_the_argument_undoes() {
    let check = |stored: Value, action: &str| {
        let rule = json!({"protocol": "tcp", "ports": "443", "action": action});
        let (project, _api) = estate(
            "firewall",
            "inbound_rule {\nprotocol = \"tcp\"\nport_range = \"443\"\n}",
            json!({"id": "f", "inbound_rule": [stored]}),
            "firewalls/f",
            json!({"firewall": {"id": "f", "name": "web", "inbound_rules": [rule]}}),
        );
        project.check("--allow-revert")
    };
    let without = json!({"protocol": "tcp", "port_range": "443"});
    assert_eq!(check(without.clone(), "allow").exits(0).findings(), [""; 0]);
    check(without, "deny")
        .exits(1)
        .says("apply will leave it so");
    let with = json!({"protocol": "tcp", "port_range": "443", "action": "allow"});
    check(with, "deny")
        .exits(0)
        .says("apply will change it back");
}

#[test]
fn apply_scales_a_pool_back_to_any_count_but_zero() {
    let check = |count: u8| {
        let (project, _api) = estate(
            "kubernetes_node_pool",
            &format!("cluster_id = \"c\"\nnode_count = {count}"),
            json!({"id": "p", "cluster_id": "c", "node_count": count}),
            "kubernetes/clusters/c/node_pools/p",
            json!({"node_pool": {"id": "p", "name": "jobs", "count": 5}}),
        );
        project.check("--allow-revert")
    };
    check(0).exits(1).says("report an update, yet leave it so");
    check(2).exits(0).says("apply will change it back");
}

#[test]
fn an_image_is_rebuilt_to_leave_a_region_and_copied_to_join_one() {
    let effect = |regions: Value| {
        let (project, _api) = estate(
            "custom_image",
            "regions = [\"ams3\", \"fra1\"]",
            json!({"id": "1", "regions": ["ams3", "fra1"]}),
            "images/1",
            json!({"image": {"id": 1, "name": "base", "regions": regions}}),
        );
        project.check("").json()["findings"][0]["effect"].clone()
    };
    assert_eq!(effect(json!(["ams3", "fra1", "lon1"])), "replace");
    assert_eq!(effect(json!(["ams3"])), "update");
}

#[test]
fn a_slack_hook_that_changed_is_reported_and_never_shown_or_recorded() {
    let hook = |word: &str| json!([{"channel": "#ops", "url": format!("https://chat.example/{word}-hook")}]);
    for (kind, block, path, key) in [
        ("monitor_alert", "alerts", "monitoring/alerts/a", "policy"),
        (
            "uptime_alert",
            "notifications",
            "uptime/checks/c/alerts/a",
            "alert",
        ),
    ] {
        let object = json!({"id": "a", "uuid": "a", "name": "a", "type": "a", block: {"slack": hook("new")}});
        let (project, _api) = estate(
            kind,
            &format!(
                "{block} {{\nslack {{\nchannel = \"#ops\"\nurl = \"https://chat.example/old-hook\"\n}}\n}}"
            ),
            json!({"id": "a", "check_id": "c", block: [{"slack": hook("old")}]}),
            path,
            json!({key: object}),
        );
        let runs = [
            "check --record seen.json",
            "check --replay seen.json --format json",
            &format!("show digitalocean_{kind}.x"),
        ]
        .map(|line| project.run(line));
        runs[0].exits(1);
        runs[1].exits(1);
        let said = runs.map(|run| run.stdout + &run.stderr).concat() + &project.read("seen.json");
        assert!(!said.contains("-hook"), "{said}");
    }
}

#[test]
fn a_deleted_cdn_endpoint_fails_every_plan_and_a_deleted_peering_is_made_anew() {
    for (kind, path, sequel) in [
        ("cdn", "/v2/cdn/endpoints/a", "every plan will fail"),
        (
            "vpc_peering",
            "/v2/vpc_peerings/a",
            "apply will create it anew",
        ),
    ] {
        let (project, api) = estate(kind, "", json!({"id": "a"}), "account", Value::Null);
        api.answer(path, 404, json!({"id": "not_found", "message": "No."}));
        project.check("").exits(1).says(sequel);
    }
}
