//! A nightly job: a baseline that each run reads and rewrites, and what is resolved.

use serde_json::{Value, json};

use crate::support::{Api, Change, Project, plan, state};

const NIGHTLY: &str = "--baseline known.json --write-baseline known.json";

/// A plan in which each disk's `ttl` has this spelling; the state has `1h0m0s`.
fn disks(spellings: &[(&str, &str)]) -> String {
    let change = |(name, ttl): &(&str, &str)| {
        let before = json!({"id": name, "ttl": "1h0m0s"});
        Change::update(&format!("acme_disk.{name}"), before, json!({"ttl": ttl}))
    };
    plan(&spellings.iter().map(change).collect::<Vec<_>>())
}

fn with_two_accepted() -> Project {
    let project = Project::new().file("plan.json", disks(&[("a", "60m"), ("b", "60m")]));
    project
        .run("check plan.json --write-baseline known.json")
        .exits(0);
    project
}

fn resolved(project: &Project, arguments: &str) -> Value {
    project.check(arguments).json()["resolved"].clone()
}

#[test]
fn a_new_finding_fails_one_run_and_is_then_accepted() {
    let project = Project::new().file("plan.json", disks(&[("a", "60m")]));
    let night = || project.check(&format!("plan.json {NIGHTLY}"));
    night().exits(1);
    night().exits(0);
    project.write("plan.json", disks(&[("a", "60m"), ("b", "60m")]));
    let expected = ["warning equivalent-value acme_disk.b ttl"];
    let elsewhere = project.check("plan.json --baseline known.json --write-baseline next.json");
    assert_eq!(elsewhere.exits(1).findings(), expected);
    assert_eq!(night().exits(1).findings(), expected);
    night().exits(0);
    assert_eq!(project.read("next.json"), project.read("known.json"));
}

#[test]
fn what_is_mended_is_listed_for_scripts_and_for_people() {
    let project = with_two_accepted().file("later.json", disks(&[("a", "60m"), ("b", "2h")]));
    let arguments = "later.json --baseline known.json";
    assert_eq!(
        resolved(&project, arguments),
        json!([{"rule": "equivalent-value", "source": "later.json", "address": "acme_disk.b", "attribute": "ttl"}])
    );
    let report = |format| project.run(&format!("check {arguments} --format {format}"));
    report("human")
        .exits(0)
        .says("resolved[equivalent-value]: acme_disk.b.ttl");
    report("markdown").says("- `acme_disk.b.ttl` (`equivalent-value`)");
}

#[test]
fn a_finding_that_is_changed_ignored_or_not_targeted_is_not_resolved() {
    let project = with_two_accepted();
    let arguments = "plan.json --baseline known.json";
    let targeted = format!("{arguments} --target acme_disk.a");
    assert_eq!(resolved(&project, &targeted), json!([]));
    project.write("plan.json", disks(&[("a", "60m"), ("b", "3600s")]));
    assert_eq!(resolved(&project, arguments), json!([]));
    project.write(
        ".tfaudit.toml",
        "[[ignore]]\naddress = '*.b'\nreason = 'later'",
    );
    assert_eq!(resolved(&project, arguments), json!([]));
}

#[test]
fn a_night_without_the_api_resolves_nothing_and_forgets_nothing() {
    let stored = state(&[("digitalocean_tag.web", json!({"id": "web", "name": "web"}))]);
    let first = Project::new().file("terraform.tfstate", stored);
    let mut project = first.env("DIGITALOCEAN_TOKEN", "hunter22");
    let gone = json!({"id": "not_found", "message": "The resource could not be found."});
    let refused = json!({"id": "unauthorized", "message": "Unable to authenticate you."});
    for (status, body, exit, mended) in [
        (404, gone.clone(), 1, 0),
        (401, refused, 3, 0),
        (404, gone, 0, 0),
        (200, json!({"tag": {"name": "web"}}), 0, 1),
    ] {
        let api = Api::start();
        api.answer("/v2/tags/web", status, body);
        project = project.env("DIGITALOCEAN_API_URL", api.url());
        let offline = format!("--offline {NIGHTLY}");
        assert_eq!(resolved(&project, &offline), json!([]));
        let report = project.check(NIGHTLY).exits(exit).json();
        assert_eq!(report["resolved"].as_array().unwrap().len(), mended);
    }
}

#[test]
fn states_outside_the_current_folder_are_known_in_another_checkout() {
    let checkout = || {
        let plans = Project::new().file("a.json", disks(&[("a", "60m")]));
        plans
            .file("b.json", disks(&[("b", "60m")]))
            .file("ci/keep", "")
    };
    let run = |project: &Project, option: &str| {
        let mut command =
            project.command(&format!("check ../a.json ../b.json {option} known.json"));
        command
            .current_dir(project.path("ci"))
            .output()
            .unwrap()
            .status
    };
    let first = checkout();
    assert!(run(&first, "--write-baseline").success());
    let second = checkout().file("ci/known.json", first.read("ci/known.json"));
    assert!(run(&second, "--baseline").success());
}
