//! Apigee: the wrong revision under both providers, and what only looks like it.

mod exports;
mod platform;

use base64::prelude::{BASE64_STANDARD, Engine};
use md5::Md5;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Api, Change, Project, plan, state};

const ORG: &str = "/v1/organizations/acme";
const BUNDLE: &str = "the zipped proxy";
const FOLLOW: &str = "revision = apigee_proxy.shop.revision";
const WRONG: &str = "error wrong-environment-revision apigee_proxy_deployment.dev revision";
const MAYBE_WRONG: &str =
    "warning? wrong-environment-revision apigee_proxy_deployment.dev revision";

fn project(api: &Api, resources: &[(&str, Value)]) -> Project {
    Project::new()
        .env("APIGEE_SERVER", "127.0.0.1")
        .env("APIGEE_PORT", api.url().rsplit(':').next().unwrap())
        .env("APIGEE_USE_SSL", "false")
        .env("APIGEE_ORGANIZATION", "acme")
        .env("APIGEE_ACCESS_TOKEN", "test-token")
        .env(
            "GOOGLE_APIGEE_CUSTOM_ENDPOINT",
            format!("{}/v1/", api.url()),
        )
        .env("GOOGLE_OAUTH_ACCESS_TOKEN", "test-token")
        .file("terraform.tfstate", state(resources))
        .file("shop.zip", BUNDLE)
}

/// An organization whose one proxy has these revisions, and runs some of them. It was last modified by the newest.
fn organization(newest: u64, running: &[(&str, u64)]) -> Api {
    let mut revisions: Vec<_> = (1..=newest).map(|revision| revision.to_string()).collect();
    revisions.sort();
    let running = running
        .iter()
        .map(|(environment, revision)| (environment, revision.to_string()));
    let deployment =
        |(name, revision)| json!({"apiProxy": "shop", "environment": name, "revision": revision});
    let proxy = json!({"name": "shop", "revision": revisions, "metaData": {"lastModifiedAt": newest.to_string()}});
    let api = Api::start();
    api.serve(&format!("{ORG}/apis/shop"), proxy);
    api.serve(
        &format!("{ORG}/apis/shop/deployments"),
        json!({"deployments": Vec::from_iter(running.map(deployment))}),
    );
    api
}

fn proxy(revision: u64) -> Value {
    let hash = BASE64_STANDARD.encode(Sha256::digest(BUNDLE));
    json!({"id": "shop", "name": "shop", "bundle": "shop.zip", "bundle_hash": hash, "revision": revision})
}

fn deployment(environment: &str, revision: u64) -> Value {
    let id = format!("{environment}:shop");
    json!({"id": id, "environment_name": environment, "proxy_name": "shop", "revision": revision})
}

fn configuration(revision: &str) -> String {
    format!(
        r#"resource "apigee_proxy" "shop" {{
             name        = "shop"
             bundle      = "shop.zip"
             bundle_hash = filebase64sha256("shop.zip")
           }}
           resource "apigee_proxy_deployment" "dev" {{
             proxy_name       = apigee_proxy.shop.name
             environment_name = "dev"
             {revision}
           }}
        "#
    )
}

/// A state with these revisions of the proxy and of its deployment to dev, which follows it.
fn following(api: &Api, [uploaded, deployed]: [u64; 2]) -> Project {
    let resources = [
        ("apigee_proxy.shop", proxy(uploaded)),
        ("apigee_proxy_deployment.dev", deployment("dev", deployed)),
    ];
    project(api, &resources).file("main.tf", configuration(FOLLOW))
}

#[test]
fn another_environments_revision_is_named_with_the_line_that_pins() {
    let api = organization(3, &[("dev", 2), ("test", 3)]);
    let project = following(&api, [2, 2]);
    assert_eq!(project.check("").findings(), [WRONG]);
    assert_eq!(
        project
            .check("--target apigee_proxy_deployment.dev")
            .findings(),
        [WRONG]
    );
    assert_eq!(project.check("").json()["findings"][0]["effect"], "deploy");
    project
        .run("check")
        .exits(1)
        .says("dev runs revision 2")
        .says("3, which runs in test")
        .says("`revision = 2`");
    assert_eq!(project.check("--no-config").findings(), [MAYBE_WRONG]);
    project.check("--record seen.json");
    project
        .run("check --replay seen.json")
        .says("3, which runs in test");
}

#[test]
fn revisions_sort_as_numbers_except_in_an_old_provider() {
    let api = organization(10, &[("dev", 9)]);
    following(&api, [9, 9])
        .run("check")
        .exits(1)
        .says("10, a draft that runs nowhere");
    following(&api, [9, 9])
        .run("check --provider-version apigee=0.1.42")
        .exits(0);

    let api = organization(10, &[("dev", 10)]);
    following(&api, [10, 10]).run("check").exits(0);
    let old = following(&api, [10, 10]).run("check --provider-version apigee=0.1.42");
    old.exits(1)
        .says("will fall back to revision 9")
        .says("upgrade");
}

#[test]
fn a_deleted_revision_is_not_blamed_on_the_providers_sorting() {
    let api = organization(2, &[("dev", 1)]);
    let run = following(&api, [3, 1]).run("check");
    assert!(
        !run.exits(1)
            .says("Revision 3 was deleted")
            .stdout
            .contains("upgrade")
    );
}

#[test]
fn with_the_state_alone_a_deployment_behind_its_proxy_is_a_doubt() {
    let api = organization(3, &[("dev", 2), ("test", 3)]);
    assert_eq!(
        following(&api, [3, 2]).check("--no-config").findings(),
        [WRONG.replace("error", "note?")]
    );
}

#[test]
fn a_changed_bundle_and_a_pinned_or_ignored_revision_are_quiet() {
    let api = organization(3, &[("dev", 2), ("test", 3)]);
    let ignored = format!("{FOLLOW}\nlifecycle {{ ignore_changes = [revision] }}");
    for (file, contents) in [
        ("shop.zip", "another proxy".into()),
        ("main.tf", configuration("revision = 2")),
        ("main.tf", configuration("revision = 3")),
        ("main.tf", configuration(&ignored)),
    ] {
        let run = following(&api, [2, 2]).file(file, &contents).check("");
        assert!(run.exits(0).findings().is_empty(), "{contents}");
    }
}

#[test]
fn a_bundle_whose_hash_cannot_be_told_leaves_it_unconfirmed() {
    let api = organization(3, &[("dev", 2), ("test", 3)]);
    let project = following(&api, [2, 2]);
    std::fs::remove_file(project.path("shop.zip")).unwrap();
    assert_eq!(project.check("").findings(), [MAYBE_WRONG]);

    // The stored hash agrees with the proxy's, but a plan would make the archive anew.
    let mut stored: Value = serde_json::from_str(&project.read("terraform.tfstate")).unwrap();
    let instances =
        json!([{"attributes": {"id": "a", "output_base64sha256": proxy(2)["bundle_hash"]}}]);
    let archive = json!({"mode": "data", "type": "archive_file", "name": "shop", "provider": "provider.archive",
                         "instances": instances});
    stored["resources"].as_array_mut().unwrap().push(archive);
    let archived = configuration(FOLLOW).replace(
        r#"filebase64sha256("shop.zip")"#,
        "data.archive_file.shop.output_base64sha256",
    );
    let project = project
        .file("terraform.tfstate", stored.to_string())
        .file("main.tf", archived + r#"data "archive_file" "shop" {}"#);
    assert_eq!(project.check("").findings(), [MAYBE_WRONG]);
}

#[test]
fn a_revision_that_a_refresh_has_saved_is_still_foreign() {
    let (elsewhere, nowhere) = (
        organization(3, &[("dev", 2), ("test", 3)]),
        organization(3, &[("dev", 2)]),
    );
    assert_eq!(following(&elsewhere, [3, 2]).check("").findings(), [WRONG]);
    assert_eq!(
        following(&nowhere, [3, 2]).check("").findings(),
        [MAYBE_WRONG]
    );
}

#[test]
fn promoting_this_states_own_revision_is_quiet() {
    let api = organization(3, &[("dev", 2), ("test", 3)]);
    let test = r#"resource "apigee_proxy_deployment" "test" {
                    proxy_name       = "shop"
                    environment_name = "test"
                    revision         = 3
                  }"#;
    let resources = [
        ("apigee_proxy.shop", proxy(3)),
        ("apigee_proxy_deployment.dev", deployment("dev", 2)),
        ("apigee_proxy_deployment.test", deployment("test", 3)),
    ];
    let project = project(&api, &resources).file("main.tf", configuration(FOLLOW) + test);
    for arguments in ["", "--no-config"] {
        assert!(project.check(arguments).exits(0).findings().is_empty());
    }
}

#[test]
fn a_rollback_by_hand_is_drift() {
    let api = organization(2, &[("dev", 1), ("test", 2)]);
    assert_eq!(
        following(&api, [2, 2]).check("").findings(),
        ["error changed apigee_proxy_deployment.dev revision"]
    );
}

#[test]
fn an_undeployed_proxy_is_missing_and_stops_the_plan() {
    let api = organization(2, &[("test", 2)]);
    api.serve(
        &format!("{ORG}/environments/dev/apis/shop/deployments"),
        json!({}),
    );
    let project = following(&api, [2, 2]);
    assert_eq!(
        project.check("").findings(),
        ["error missing apigee_proxy_deployment.dev"]
    );
    project
        .run("check")
        .says("no revision of it is deployed in dev")
        .says("terraform state rm");
}

#[test]
fn a_plan_alone_tells_following_from_choosing() {
    let changes = [
        Change::keep("apigee_proxy.shop", proxy(3)).drifted_from(json!({"revision": 2})),
        Change::update(
            "apigee_proxy_deployment.dev",
            deployment("dev", 2),
            json!({"revision": 3}),
        ),
    ];
    let block = |kind, name, body| json!({"mode": "managed", "type": kind, "name": name, "expressions": body});
    for (revision, expected) in [
        (
            json!({"references": ["apigee_proxy.shop.revision", "apigee_proxy.shop"]}),
            &[WRONG][..],
        ),
        (json!({"references": ["local.revision"]}), &[MAYBE_WRONG]),
        (json!({"references": ["var.revision"]}), &[]),
        (json!({"constant_value": 3}), &[]),
    ] {
        let mut plan: Value = serde_json::from_str(&plan(&changes)).unwrap();
        let blocks = [
            block("apigee_proxy", "shop", json!({})),
            block(
                "apigee_proxy_deployment",
                "dev",
                json!({"revision": revision}),
            ),
        ];
        plan["configuration"] = json!({"root_module": {"resources": blocks}});
        assert_eq!(
            Project::new()
                .file("plan.json", plan.to_string())
                .check("--plan plan.json --offline")
                .findings(),
            expected
        );
    }
}

fn google(api: &Api, revision: &str) -> Project {
    let hash = BASE64_STANDARD.encode(Md5::digest(BUNDLE));
    let proxy = json!({
        "id": "organizations/acme/apis/shop", "org_id": "acme", "name": "shop", "config_bundle": "shop.zip",
        "md5hash": hash, "detect_md5hash": hash, "latest_revision_id": "1", "revision": ["1"],
        "meta_data": [{"last_modified_at": "1"}],
    });
    let id = "organizations/acme/environments/dev/apis/shop/revisions/1/deployments";
    let deployment = json!({"id": id, "org_id": "acme", "environment": "dev", "proxy_id": "shop", "revision": "1"});
    let configuration = format!(
        r#"resource "google_apigee_api" "shop" {{
             org_id        = "acme"
             name          = "shop"
             config_bundle = "shop.zip"
           }}
           resource "google_apigee_api_deployment" "dev" {{
             org_id      = "acme"
             environment = "dev"
             proxy_id    = google_apigee_api.shop.name
             revision    = {revision}
           }}"#
    );
    let resources = [
        ("google_apigee_api.shop", proxy),
        ("google_apigee_api_deployment.dev", deployment),
    ];
    project(api, &resources).file("main.tf", configuration)
}

#[test]
fn googles_provider_replaces_a_deployment_after_anyones_upload() {
    const LATEST: &str = "google_apigee_api.shop.latest_revision_id";
    let (shared, alone) = (
        organization(2, &[("dev", 1), ("test", 2)]),
        organization(1, &[("dev", 1)]),
    );
    let run = google(&shared, LATEST).check("");
    assert_eq!(
        run.findings(),
        ["error wrong-environment-revision google_apigee_api_deployment.dev revision"]
    );
    assert_eq!(
        run.says(r#"`revision = \"1\"`"#).json()["findings"][0]["effect"],
        "replace"
    );
    for quiet in [
        google(&alone, LATEST),
        google(&shared, "\"1\""),
        google(&shared, LATEST).file("shop.zip", "new"),
    ] {
        assert!(quiet.check("").exits(0).findings().is_empty());
    }
}
