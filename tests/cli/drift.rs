//! What apply does about drift, where the provider does not simply change it back.

use serde_json::{Value, json};

use crate::support::{Api, Change, Project, Run, plan, state};

/// One DigitalOcean resource with the ID `a`, as its block, the state and the API have it.
fn check(
    kind: &str,
    collection: &str,
    block: &str,
    [mut stored, mut live]: [Value; 2],
    arguments: &str,
) -> Run {
    (stored["id"], live["id"]) = ("a".into(), "a".into());
    live["name"] = "web".into();
    let (api, key) = (Api::start(), kind.replace("loadbalancer", "load_balancer"));
    api.serve(&format!("/v2/{collection}/a"), json!({key: live}));
    Project::new()
        .file(
            "main.tf",
            format!("resource \"digitalocean_{kind}\" \"x\" {{\n{block}\n}}\n"),
        )
        .file(
            "terraform.tfstate",
            state(&[(&format!("digitalocean_{kind}.x"), stored)]),
        )
        .env("DIGITALOCEAN_API_URL", api.url())
        .env("DIGITALOCEAN_TOKEN", "test-token")
        .check(arguments)
}

/// Each finding as `severity attribute effect`.
fn verdicts(run: &Run) -> Vec<String> {
    let line = |finding: &Value| {
        ["severity", "attribute", "effect"]
            .map(|it| finding[it].as_str().unwrap())
            .join(" ")
    };
    run.json()["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[test]
fn a_cluster_that_upgraded_itself_is_reported_only_if_apply_would_rebuild_it() {
    let cluster = |is_automatic: bool, block: &str, arguments| {
        let views = ["1.9.1-do.0", "1.10.0-do.0"]
            .map(|it| json!({"version": it, "auto_upgrade": is_automatic}));
        let block = format!("auto_upgrade = {is_automatic}\n{block}");
        verdicts(&check(
            "kubernetes_cluster",
            "kubernetes/clusters",
            &block,
            views,
            arguments,
        ))
    };
    let pinned = r#"version = "1.9.1-do.0""#;
    for is_automatic in [true, false] {
        assert_eq!(
            cluster(is_automatic, pinned, "--allow-revert"),
            ["error version replace"]
        );
    }
    assert!(cluster(true, pinned, "--no-config").is_empty());
    assert!(cluster(true, r#"version = "1.10.1-do.0""#, "").is_empty());
    assert!(
        cluster(
            true,
            &format!("{pinned}\nlifecycle {{ ignore_changes = [version] }}"),
            ""
        )
        .is_empty()
    );
}

#[test]
fn turning_ipv6_off_again_rebuilds_a_droplet_and_turning_it_on_does_not() {
    let droplet = |is_stored: bool, arguments| {
        let features = if is_stored {
            json!([])
        } else {
            json!(["ipv6"])
        };
        let views = [json!({"ipv6": is_stored}), json!({"features": features})];
        verdicts(&check(
            "droplet",
            "droplets",
            if is_stored { "ipv6 = true" } else { "" },
            views,
            arguments,
        ))
    };
    assert_eq!(droplet(false, ""), ["error ipv6 replace"]);
    assert_eq!(
        droplet(false, "--provider-version digitalocean=2.34.1"),
        ["error ipv6 update"]
    );
    assert_eq!(droplet(true, ""), ["error ipv6 update"]);
}

#[test]
fn a_volume_that_grew_stops_every_plan() {
    let volume = |block| {
        check(
            "volume",
            "volumes",
            block,
            [json!({"size": 100}), json!({"size_gigabytes": 200})],
            "--allow-revert",
        )
    };
    assert_eq!(
        verdicts(volume("size = 100").says("every plan will fail")),
        ["error size none"]
    );
    volume("size = 300").exits(0);
}

#[test]
fn an_argument_left_out_goes_back_to_its_default_unless_the_api_chooses_it() {
    let balancer = |threshold, algorithm, timeout| {
        json!({"algorithm": algorithm, "http_idle_timeout_seconds": timeout,
            "healthcheck": [{"port": 80, "healthy_threshold": threshold}],
            "health_check": {"port": 80, "healthy_threshold": threshold}})
    };
    let run = |arguments| {
        let views = [
            balancer(5, "round_robin", 60),
            balancer(9, "least_connections", 90),
        ];
        check(
            "loadbalancer",
            "load_balancers",
            "healthcheck { port = 80 }",
            views,
            arguments,
        )
    };
    assert_eq!(
        verdicts(&run("")),
        [
            "error algorithm update",
            "error healthcheck[0].healthy_threshold update",
            "error http_idle_timeout_seconds none"
        ]
    );
    run("--no-config").says("apply will undo that only if the configuration sets it");
}

#[test]
fn a_value_that_is_not_known_neither_agrees_nor_reverts() {
    let views = [60, 90].map(|it| json!({"name": it.to_string(), "http_idle_timeout_seconds": it}));
    let block = "name = data.http.x.body\nhttp_idle_timeout_seconds = data.http.y.body";
    let run = check(
        "loadbalancer",
        "load_balancers",
        block,
        views,
        "--allow-revert",
    );
    run.exits(1).says("apply may undo that");
    assert_eq!(
        verdicts(&run)[..2],
        ["error http_idle_timeout_seconds none", "error name none"]
    );
}

#[test]
fn a_spelling_is_a_false_diff_until_the_version_that_forgives_it() {
    let offline = |kind, block, stored: &Value, version: &str| {
        let pin = if version.is_empty() {
            String::new()
        } else {
            format!("--provider-version digitalocean={version}")
        };
        verdicts(&check(
            kind,
            "unused",
            block,
            [stored.clone(), json!({})],
            &format!("--offline {pin}"),
        ))
    };
    let window = json!({"maintenance_window": [{"hour": "02:00:00"}]});
    let database = |version| {
        offline(
            "database_cluster",
            r#"maintenance_window { hour = "02:00" }"#,
            &window,
            version,
        )
    };
    assert_eq!(
        database("2.34.0"),
        ["warning maintenance_window[0].hour update"]
    );
    assert!(database("2.34.1").is_empty() && database("").is_empty());

    let apex = json!({"domain": "example.com", "name": "@"});
    let record = |version| {
        offline(
            "record",
            "domain = \"example.com\"\nname = \"example.com.\"",
            &apex,
            version,
        )
    };
    assert_eq!(record("2.11.0"), ["warning name update"]);
    assert!(record("2.11.1").is_empty() && record("").is_empty());
}

#[test]
fn an_element_that_is_not_yet_known_moves_in_a_set_without_reordering_it() {
    let rule = |port, certificate| json!({"entry_port": port, "certificate_id": certificate});
    let before =
        json!({"id": "a", "forwarding_rule": [rule(80, json!("")), rule(443, json!("old"))]});
    let after = json!({"forwarding_rule": [rule(443, Value::Null), rule(80, json!(""))]});
    let change = Change::update("digitalocean_loadbalancer.x", before, after)
        .and(json!({"after_unknown": {"forwarding_rule": [{"certificate_id": true}, {}]}}));
    let project = Project::new().file("plan.json", plan(&[change]));
    assert!(
        project
            .check("plan.json --offline --provider-version digitalocean=1.20.0")
            .exits(0)
            .findings()
            .is_empty()
    );
}

#[test]
fn an_update_that_sends_nothing_is_no_revert() {
    let policy = |source: (&str, &str)| json!({"id": "F1", "rules": [{"id": "A", "protocol": "ICMP", source.0: source.1}]});
    let api = Api::start();
    api.serve("/v1/firewall_policies/F1", policy(("source", "192.0.2.1")));
    let run = Project::new()
        .file(
            "terraform.tfstate",
            state(&[("oneandone_firewall_policy.x", policy(("source_ip", "")))]),
        )
        .env("ONEANDONE_ENDPOINT", api.url() + "/v1")
        .env("ONEANDONE_TOKEN", "test-token")
        .check("--allow-revert");
    assert_eq!(
        verdicts(run.says("report an update, yet leave it so")),
        ["error rules[0].source_ip none"]
    );
}
