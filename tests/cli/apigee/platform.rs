//! Everything but bundles: secrets, order, and what is deleted with what.

use serde_json::{Value, json};

use super::{ORG, project};
use crate::support::{Api, Change, gate, plan};

const MAP: &str = "environments/dev/keyvaluemaps/keys";

fn with_id(path: &str) -> Value {
    json!({"id": format!("organizations/acme/{path}")})
}

#[test]
fn a_masked_value_is_unconfirmed_and_a_removed_key_is_drift_and_neither_is_shown() {
    let stored = json!({"id": "keys", "name": "keys", "encrypted": true, "sensitive_entry": {"backend": "sesame"}});
    for (entries, expected) in [
        (
            json!([{"name": "backend", "value": "*****"}]),
            "warning? equivalent-value",
        ),
        (json!([]), "error changed"),
    ] {
        let api = Api::start();
        api.serve(
            &format!("{ORG}/keyvaluemaps/keys"),
            json!({"name": "keys", "encrypted": true, "entry": entries}),
        );
        let project = project(&api, &[("apigee_organization_kvm.keys", stored.clone())]);
        for arguments in ["--record seen.json", "--replay seen.json"] {
            let run = project.check(arguments);
            assert!(
                matches!(&run.findings()[..], [only] if only.starts_with(expected)),
                "{run:?}"
            );
            assert!(!run.stdout.contains("unset in the API"), "{run:?}");
            assert!(!(run.stdout + &project.read("seen.json")).contains("sesame"));
        }
    }
}

#[test]
fn a_credential_that_is_gone_is_reported_without_its_key() {
    let api = Api::start();
    let absent =
        json!({"code": "keymanagement.service.InvalidClientIdForGivenApp", "message": "No."});
    api.serve(
        &format!("{ORG}/developers/a@example.com/apps/shop"),
        json!({"name": "shop"}),
    );
    api.answer(
        &format!("{ORG}/developers/a@example.com/apps/shop/keys/sesame-key"),
        404,
        absent,
    );
    let credential = json!({"id": "a@example.com:shop:sesame-key", "consumer_key": "sesame-key"});
    let project = project(
        &api,
        &[("apigee_developer_app_credential.shop", credential)],
    );
    let run = project.check("-v --record seen.json");
    assert_eq!(
        run.findings(),
        ["error missing apigee_developer_app_credential.shop"]
    );
    assert!(
        ![run.stdout, run.stderr, project.read("seen.json")]
            .concat()
            .contains("sesame")
    );
}

#[test]
fn order_is_a_false_diff_in_host_names_and_nothing_in_a_products_sets() {
    let group = json!({"id": "organizations/acme/envgroups/public", "name": "public", "hostnames": ["a", "b"]});
    let product = json!({"id": "gold", "name": "gold", "scopes": ["read", "write"]});
    for (hostnames, expected) in [
        (["b", "a"], "warning reordered-list"),
        (["b", "c"], "error changed"),
    ] {
        let api = Api::start();
        api.serve(
            &format!("{ORG}/envgroups/public"),
            json!({"name": "public", "hostnames": hostnames}),
        );
        api.serve(
            &format!("{ORG}/apiproducts/gold"),
            json!({"name": "gold", "scopes": ["write", "read"]}),
        );
        let resources = [
            ("google_apigee_envgroup.public", group.clone()),
            ("apigee_product.gold", product.clone()),
        ];
        let alarms = project(&api, &resources).check("").alarms();
        let expected = format!("{expected} google_apigee_envgroup.public hostnames");
        assert!(
            matches!(&alarms[..], [only] if only.starts_with(&expected)),
            "{alarms:?}"
        );
    }
}

#[test]
fn neither_value_of_an_entry_that_changed_is_shown_or_recorded() {
    const ENTRY: &str = "google_apigee_environment_keyvaluemaps_entries.region";
    let api = Api::start();
    api.serve(
        &format!("{ORG}/{MAP}/entries/region"),
        json!({"name": "region", "value": "new-sesame"}),
    );
    let mut stored = with_id(&format!("{MAP}/entries/region"));
    stored["value"] = "old-sesame".into();
    let configuration = r#"resource "google_apigee_environment_keyvaluemaps_entries" "region" {
                             value = "old-sesame"
                           }"#;
    let project = project(&api, &[(ENTRY, stored)]).file("main.tf", configuration);
    for arguments in ["--record seen.json", "--replay seen.json"] {
        assert_eq!(
            project.check(arguments).findings(),
            [format!("error changed {ENTRY} value")]
        );
    }
    for line in [
        "check -v",
        "check --format json",
        &format!("show {ENTRY}"),
        "fix",
    ] {
        let run = project.run(line);
        assert!(!(run.stdout + &run.stderr).contains("sesame"), "{line}");
    }
    assert!(!project.read("seen.json").contains("sesame"));
}

#[test]
fn what_lies_below_a_deleted_object_is_a_hidden_destroy_and_its_neighbour_is_not() {
    for (parent, path, child, below) in [
        (
            "developer",
            "developers/a@example.com",
            "developer_app",
            "apps/shop",
        ),
        (
            "envgroup",
            "envgroups/public",
            "envgroup_attachment",
            "attachments/1",
        ),
        (
            "environment",
            "environments/dev",
            "target_server",
            "targetservers/shop",
        ),
        (
            "environment_keyvaluemaps",
            MAP,
            "environment_keyvaluemaps_entries",
            "entries/a",
        ),
        (
            "env_keystore",
            "environments/dev/keystores/tls",
            "keystores_aliases_pkcs12",
            "aliases/a",
        ),
        (
            "instance",
            "instances/europe",
            "nat_address",
            "natAddresses/a",
        ),
    ] {
        let run = gate(&[
            Change::delete(&format!("google_apigee_{parent}.old"), with_id(path)),
            Change::keep(
                &format!("google_apigee_{child}.inside"),
                with_id(&format!("{path}/{below}")),
            ),
            Change::keep(
                &format!("google_apigee_{child}.beside"),
                with_id(&format!("{path}2/{below}")),
            ),
        ]);
        assert_eq!(
            run.alarms(),
            [format!("error hidden-destroy google_apigee_{child}.inside")]
        );
    }
}

#[test]
fn entries_that_the_refresh_missed_are_a_false_diff_only_if_the_api_has_them() {
    const ROUTES: &str = "apigee_organization_kvm.routes";
    let map = |entries| json!({"id": "routes", "name": "routes", "encrypted": true, "sensitive_entry": entries});
    let entries = json!({"sensitive_entry": {"a": "sesame"}});
    for (live, expected) in [
        ("sesame", "warning lost-computed-value"),
        ("other", "error changed"),
    ] {
        let api = Api::start();
        api.serve(
            &format!("{ORG}/keyvaluemaps/routes"),
            json!({"name": "routes", "encrypted": true}),
        );
        let listed = json!({"keyValueEntries": [{"name": "a", "value": live}]});
        api.serve(&format!("{ORG}/keyvaluemaps/routes/entries"), listed);
        let change =
            Change::update(ROUTES, map(json!({})), entries.clone()).drifted_from(entries.clone());
        let project = project(&api, &[]).file("plan.json", plan(&[change]));
        let run = project.check("--plan plan.json");
        assert_eq!(
            run.findings(),
            [format!("{expected} {ROUTES} sensitive_entry")]
        );
        assert!(!run.stdout.contains("sesame") && !run.stdout.contains("stale"));
    }
}

#[test]
fn a_map_is_cut_short_only_at_the_end_of_a_page() {
    const ROUTES: &str = "apigee_environment_kvm.routes";
    let entries = |count| Value::from_iter((0..count).map(|n| (format!("n{n}"), "sesame")));
    let map =
        |count| json!({"id": "dev:routes", "encrypted": true, "sensitive_entry": entries(count)});
    for (read, is_false) in [(100, true), (99, false)] {
        let (api, path) = (
            Api::start(),
            format!("{ORG}/environments/dev/keyvaluemaps/routes"),
        );
        let listed =
            Vec::from_iter((0..101).map(|n| json!({"name": format!("n{n}"), "value": "sesame"})));
        api.serve(&path, json!({"name": "routes", "encrypted": true}));
        api.serve(
            &format!("{path}/entries"),
            json!({"keyValueEntries": listed}),
        );
        let change = Change::update(ROUTES, map(read), map(101)).drifted_from(map(101));
        let run = project(&api, &[])
            .file("plan.json", plan(&[change]))
            .check("--plan plan.json");
        assert_eq!(
            run.stdout.contains("lost-computed-value"),
            is_false,
            "{run:?}"
        );
    }
}

#[test]
fn a_flow_hook_is_missing_once_its_shared_flow_is_detached() {
    const HOOK: &str = "environments/dev/flowhooks/PreProxyFlowHook";
    let api = Api::start();
    api.serve(
        &format!("{ORG}/{HOOK}"),
        json!({"flowHookPoint": "PreProxyFlowHook"}),
    );
    let stored = json!({"id": with_id(HOOK)["id"], "flow_hook_point": "PreProxyFlowHook", "environment": "dev"});
    let run = project(&api, &[("google_apigee_flowhook.auth", stored)]).check("");
    assert_eq!(
        run.findings(),
        ["error missing google_apigee_flowhook.auth"]
    );
    run.says("no shared flow is attached to PreProxyFlowHook in dev");
}

#[test]
fn apply_leaves_a_swapped_project_and_removes_an_added_one() {
    const INSTANCE: &str = "google_apigee_instance.europe";
    let accepting = |projects: &[&str]| {
        let mut instance = with_id("instances/europe");
        instance["consumer_accept_list"] = json!(projects);
        instance
    };
    let outcome = |live: &[&str], configured: &str, arguments: &str| {
        let api = Api::start();
        api.serve(
            &format!("{ORG}/instances/europe"),
            json!({"name": "europe", "consumerAcceptList": live}),
        );
        let unchanged = Change::keep(INSTANCE, accepting(live)).drifted_from(accepting(&["own"]));
        let block = format!(
            "resource \"google_apigee_instance\" \"europe\" {{ consumer_accept_list = [{configured:?}] }}"
        );
        let project = project(&api, &[(INSTANCE, accepting(&["own"]))])
            .file("main.tf", block)
            .file("plan.json", plan(&[unchanged]));
        let report = project
            .check(&format!("--provider-version google=7.0.0 {arguments}"))
            .json();
        let finding = &report["findings"][0];
        [&finding["severity"], &finding["effect"]].map(|field| field.as_str().unwrap().to_owned())
    };
    for arguments in ["--allow-revert", "--plan plan.json", "--no-config"] {
        assert_eq!(
            outcome(&["stranger"], "own", arguments),
            ["error", "none"],
            "{arguments}"
        );
    }
    assert_eq!(
        outcome(&["stranger"], "stranger", "--plan plan.json"),
        ["note", "none"]
    );
    assert_eq!(
        outcome(&["own", "stranger"], "own", ""),
        ["error", "update"]
    );
}

#[test]
fn deleting_a_map_loses_data_and_deleting_a_target_server_does_not() {
    let run = gate(&[
        Change::delete("google_apigee_environment_keyvaluemaps.keys", with_id(MAP)),
        Change::delete(
            "google_apigee_target_server.shop",
            with_id("environments/dev/targetservers/shop"),
        ),
    ]);
    assert_eq!(
        run.findings(),
        ["note data-loss google_apigee_environment_keyvaluemaps.keys"]
    );
}

#[test]
fn two_deployments_fight_only_within_one_environment() {
    let deployment = |environment, revision| {
        let id = format!(
            "organizations/acme/environments/{environment}/apis/shop/revisions/{revision}/deployments"
        );
        json!({"id": id, "org_id": "acme", "environment": environment, "proxy_id": "shop", "revision": revision})
    };
    let (old, new) = (
        "google_apigee_api_deployment.old",
        "google_apigee_api_deployment.new",
    );
    for (first, environment, is_fight) in [
        (Change::keep(old, deployment("dev", "1")), "dev", true),
        (Change::keep(old, deployment("dev", "1")), "test", false),
        (Change::delete(old, deployment("dev", "1")), "dev", false),
    ] {
        let run = gate(&[first, Change::create(new, deployment(environment, "2"))]);
        assert_eq!(run.stdout.contains("two-owners"), is_fight, "{run:?}");
    }
}

#[test]
fn an_app_fights_with_a_credential_whose_product_it_drops() {
    let app = json!({"id": "app", "developer_email": "a@example.com", "name": "shop", "api_products": ["basic", "gold"]});
    for (app_name, is_fight) in [("shop", true), ("other", false)] {
        let key = json!({"id": "key", "developer_email": "a@example.com", "developer_app_name": app_name, "api_products": ["gold"]});
        let basic = json!({"api_products": ["basic"]});
        let run = gate(&[
            Change::update(
                "google_apigee_developer_app.shop",
                app.clone(),
                basic.clone(),
            )
            .drifted_from(basic),
            Change::keep("apigee_developer_app_credential.shop", key),
        ]);
        assert_eq!(run.stdout.contains("two-owners"), is_fight, "{run:?}");
    }
}
