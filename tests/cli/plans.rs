//! The gate for any provider's plan.

use serde_json::{Value, json};

use crate::support::{Change, Project, Run, gate, plan};

fn update(type_name: &str, attribute: &str, before: Value, after: Value) -> Vec<String> {
    let address = format!("{type_name}.x");
    gate(&[Change::update(
        &address,
        json!({"id": "1", attribute: before}),
        json!({attribute: after}),
    )])
    .alarms()
}

#[test]
fn each_general_shape_is_false_and_its_look_alike_is_not() {
    let policy =
        |actions: Value| json!({"Statement": [{"Effect": "Allow", "Action": actions}]}).to_string();
    let key =
        "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl ops";
    for (name, stored, same, other) in [
        (
            "settings",
            json!(r#"{"a":[1,2],"b":0}"#),
            json!(r#"{ "b": 0, "a": [1, 2] }"#),
            json!(r#"{"a":[2,1],"b":0}"#),
        ),
        (
            "grants",
            json!(policy(json!("s3:Get"))),
            json!(policy(json!(["s3:Get"]))),
            json!(policy(json!(["s3:Get", "s3:Put"]))),
        ),
        (
            "address",
            json!("2001:db8::1"),
            json!("2001:0db8:0:0::1"),
            json!("2001:db8::10"),
        ),
        ("ttl", json!("1h0m0s"), json!("60m"), json!("61m")),
        (
            "public_key",
            json!(key),
            json!(format!("{key}\n")),
            json!(key.replace("GKJl", "GKJm")),
        ),
        (
            "group_id",
            json!("/subscriptions/a/resourceGroups/B"),
            json!("/subscriptions/a/resourcegroups/b"),
            json!("/subscriptions/c/resourceGroups/B"),
        ),
        ("hosts", json!([]), json!(null), json!([""])),
    ] {
        let found = update("acme_thing", name, stored.clone(), same.clone());
        assert_eq!(
            found,
            [format!("warning equivalent-value acme_thing.x {name}")],
            "{same}"
        );
        assert!(
            update("acme_thing", name, stored.clone(), other.clone()).is_empty(),
            "{other}"
        );
        assert!(
            update("acme_thing", "user_data", stored, same.clone()).is_empty(),
            "opaque: {same}"
        );
    }
}

#[test]
fn a_name_matches_its_qualified_form_only_in_its_own_project() {
    let link = |project: &str| {
        format!("https://www.googleapis.com/compute/v1/projects/{project}/global/networks/main")
    };
    let firewall = |project| {
        let stored = json!({"id": "f", "project": "ours", "network": link(project)});
        gate(&[Change::replace(
            "google_compute_firewall.ssh",
            stored,
            json!({"network": "main"}),
        )])
        .findings()
    };
    assert_eq!(
        firewall("ours"),
        ["error stripped-prefix google_compute_firewall.ssh network"]
    );
    assert!(firewall("theirs").is_empty());
}

#[test]
fn a_replacement_is_needless_only_where_nothing_real_forces_it() {
    let stored = json!({"id": "1", "ttl": "1h", "zone": "a"});
    let replace = |edits| Change::replace("acme_token.x", stored.clone(), edits);
    let needless = gate(&[replace(json!({"ttl": "60m"}))]);
    assert_eq!(
        needless.findings(),
        ["error equivalent-value acme_token.x ttl"]
    );
    assert_eq!(needless.json()["findings"][0]["effect"], "replace");
    for forced in [
        replace(json!({"ttl": "60m", "zone": "b"})),
        replace(json!({"ttl": "60m", "zone": null})).and(json!({"after_unknown": {"zone": true}})),
        replace(json!({"ttl": "60m"})).because(json!({"action_reason": "replace_by_request"})),
    ] {
        assert_eq!(
            gate(&[forced]).findings(),
            ["warning equivalent-value acme_token.x ttl"]
        );
    }
}

#[test]
fn a_reordering_that_nothing_settles_shows_the_entry_which_then_settles_it() {
    let change = Change::update(
        "acme_wall.x",
        json!({"id": "1", "hosts": ["b", "a"]}),
        json!({"hosts": ["a", "b"]}),
    );
    let project = Project::new().file("plan.json", plan(&[change]));
    let open = project.check("plan.json --offline");
    assert_eq!(
        open.exits(0).findings(),
        ["note? reordered-list acme_wall.x hosts"]
    );

    let help = open.json()["findings"][0]["help"]
        .as_str()
        .unwrap()
        .to_owned();
    let project = project
        .file("own.toml", help.split_once('\n').unwrap().1)
        .file(".tfaudit.toml", "catalog = ['own.toml']");
    assert_eq!(
        project.check("plan.json --offline").findings(),
        ["warning reordered-list acme_wall.x hosts"]
    );

    project.write(
        "own.toml",
        "[[attribute]]\ntype = 'a'\npath = 'b'\norder = 'any'",
    );
    project
        .check("plan.json --offline")
        .exits(2)
        .says("own.toml:4:");
}

#[test]
fn children_and_grandchildren_die_with_their_parent_and_its_namesakes_do_not() {
    let id = |rest: &str| json!({"id": format!("/subscriptions/s/resourceGroups/{rest}"), "location": "a"});
    let zone = "EDGE/providers/Microsoft.Network/dnsZones/z";
    let run = gate(&[
        Change::replace(
            "azurerm_resource_group.edge",
            id("edge"),
            json!({"location": "b"}),
        ),
        Change::keep("azurerm_dns_zone.z", id(zone)),
        Change::keep(
            "module.dns.azurerm_dns_a_record.www[0]",
            id(&format!("{zone}/A/www")),
        ),
        Change::delete("azurerm_dns_a_record.old", id(&format!("{zone}/A/old"))),
        Change::keep(
            "azurerm_dns_zone.legacy",
            id("edge-legacy/providers/Microsoft.Network/dnsZones/z"),
        ),
    ]);
    assert_eq!(
        run.findings(),
        [
            "error hidden-destroy azurerm_dns_zone.z",
            "error hidden-destroy module.dns.azurerm_dns_a_record.www[0]"
        ]
    );
}

#[test]
fn a_child_may_belong_to_another_provider_or_spell_its_parent_in_another_case() {
    let group = "/subscriptions/s/resourceGroups/edge";
    let run = gate(&[
        Change::delete("azurerm_resource_group.edge", json!({"id": group})),
        Change::keep(
            "azapi_resource.job",
            json!({"id": format!("{group}/providers/Microsoft.App/jobs/j")}),
        ),
        Change::delete("github_repository.app", json!({"id": "App", "name": "App"})),
        Change::keep(
            "github_branch_default.app",
            json!({"id": "app", "repository": "app"}),
        ),
        Change::delete(
            "kubernetes_namespace.shop",
            json!({"id": "shop", "metadata": [{"name": "shop"}]}),
        ),
        Change::keep(
            "helm_release.here",
            json!({"id": "here", "namespace": "shop"}),
        ),
    ]);
    let doomed = [
        "azapi_resource.job",
        "github_branch_default.app",
        "helm_release.here",
    ];
    assert_eq!(
        run.alarms(),
        doomed.map(|address| format!("error hidden-destroy {address}"))
    );
}

#[test]
fn the_report_gives_the_true_size_of_the_plan() {
    let stored = json!({"id": "1", "ttl": "1h", "size": 1});
    let namespace = |name| json!({"id": name, "metadata": [{"name": name, "namespace": "shop"}]});
    let plan = plan(&[
        Change::update("acme_a.untrue", stored.clone(), json!({"ttl": "60m"})),
        Change::replace("acme_a.needless", stored.clone(), json!({"ttl": "60m"})),
        Change::update(
            "acme_a.both",
            stored.clone(),
            json!({"ttl": "60m", "size": 2}),
        ),
        Change::create("acme_a.new", stored),
        Change::delete("kubernetes_namespace.shop", namespace("shop")),
        Change::keep("kubernetes_config_map.settings", namespace("settings")),
    ]);
    let run = Project::new().pipe(&plan, "check --plan - --offline");
    run.says("plan: 5 changes, 3 to read, and 1 destroy that it does not list");
    assert!(!run.stdout.contains(" real\n"));
}

/// The text report on one change to `acme_a.x`, whose block has these `expressions`.
fn with_outline(change: Change, expressions: Value) -> Run {
    let mut plan: Value = plan(&[change]).parse().unwrap();
    let block =
        json!({"mode": "managed", "type": "acme_a", "name": "x", "expressions": expressions});
    plan["configuration"] = json!({"root_module": {"resources": [block]}});
    Project::new().pipe(&plan.to_string(), "check --plan - --offline")
}

#[test]
fn a_change_is_false_only_if_nothing_that_was_asked_for_rides_on_it() {
    let stored = json!({"id": "1", "ttl": "1h", "note": "a", "on": null, "tags": {"a": "1"}, "rule": [{"peer": "p"}]});
    let edits = |name: &str, value: Value| json!({"ttl": "60m", name: value});
    let replace = |edits| {
        Change::replace("acme_a.x", stored.clone(), edits).and(json!({"replace_paths": [["ttl"]]}))
    };
    let update = |edits| Change::update("acme_a.x", stored.clone(), edits);
    let unknown_peer = |change: &dyn Fn(Value) -> Change| {
        change(edits("rule", json!([{}]))).and(json!({"after_unknown": {"rule": [{"peer": true}]}}))
    };
    for (change, expressions, size) in [
        (
            replace(edits("on", json!(false))),
            json!({}),
            "none to read",
        ),
        (replace(edits("note", json!(null))), json!({}), "1 to read"),
        (replace(edits("tags", json!({}))), json!({}), "1 to read"),
        (
            unknown_peer(&replace),
            json!({"rule": [{}]}),
            "none to read",
        ),
        (
            unknown_peer(&replace),
            json!({"rule": [{"peer": {"references": ["acme_b.y"]}}]}),
            "1 to read",
        ),
        (
            unknown_peer(&update),
            json!({"rule": {"constant_value": [{}]}}),
            "none to read",
        ),
        // The outline omits a `dynamic` block.
        (unknown_peer(&update), json!({}), "1 to read"),
    ] {
        with_outline(change, expressions).says(size);
    }
    with_outline(update(edits("note", json!("b"))), json!({}))
        .says("has a false diff beside a real change");
    let successor = update(json!({"note": "b"})).and(json!({"actions": ["create", "forget"]}));
    with_outline(successor, json!({})).says("plan: 1 change");
}

#[test]
fn a_list_that_is_named_like_a_secret_and_was_emptied_is_drift() {
    let emptied = |name: &str, stored: Value, found: Value| {
        let change = Change::update(
            "acme_a.x",
            json!({"id": "1", name: found}),
            json!({name: stored}),
        );
        let findings = gate(&[change.drifted_from(json!({name: stored}))]).findings();
        findings.iter().any(|finding| finding.contains(" changed "))
    };
    assert!(emptied("token_audiences", json!(["a"]), json!([])));
    assert!(!emptied("token", json!("abcdefgh"), json!("")));
}
