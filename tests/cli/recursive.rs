//! Many root modules in one run: `--recursive`, `--plan` beside several states, and `--strict`.

use serde_json::{Value, json};

use crate::support::{Api, Change, Project, Run, plan, state};

const BLOCK: &str = "resource \"digitalocean_tag\" \"it\" { name = terraform.workspace }\n";

fn tag(name: &str) -> Value {
    json!({"id": name, "name": name})
}

fn tag_state(name: &str) -> String {
    state(&[("digitalocean_tag.it", tag(name))])
}

fn tag_plan(name: &str) -> String {
    plan(&[Change::keep("digitalocean_tag.it", tag(name))])
}

/// Two fields of each element of a list in the JSON report.
fn listed(run: &Run, list: &str, fields: [&str; 2]) -> Vec<String> {
    let line = |element: &Value| {
        fields
            .map(|field| element[field].as_str().unwrap_or("-"))
            .join(" ")
    };
    run.json()[list]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

fn monorepo() -> Project {
    let elsewhere =
        "terraform {\n backend \"local\" { path = \"../states/mail/terraform.tfstate\" }\n}\n";
    Project::new()
        .file(
            "dns/main.tf",
            format!("{BLOCK}module \"m\" {{ source = \"../modules/m\" }}"),
        )
        .file("dns/terraform.tfstate", tag_state("default"))
        .file("dns/shop/main.tf", BLOCK)
        .file(
            "dns/shop/terraform.tfstate.d/prod/terraform.tfstate",
            tag_state("prod"),
        )
        .file(
            "dns/shop/terraform.tfstate.d/test/terraform.tfstate",
            tag_state("test"),
        )
        .file("dns/.terraform/modules/copy/terraform.tfstate", "")
        .file("mail/main.tf", format!("{elsewhere}{BLOCK}"))
        .file("states/mail/terraform.tfstate", tag_state("default"))
        .file("modules/m/main.tf", "")
        .file("new/main.tf", BLOCK)
}

#[test]
fn every_workspace_of_every_root_is_audited_and_a_child_module_is_no_root() {
    let run = monorepo().check("--recursive --offline");
    assert_eq!(
        listed(run.exits(0), "sources", ["name", "configuration"]),
        [
            "dns/terraform.tfstate dns",
            "dns/shop/terraform.tfstate.d/prod/terraform.tfstate dns/shop",
            "dns/shop/terraform.tfstate.d/test/terraform.tfstate dns/shop",
            "states/mail/terraform.tfstate mail",
        ]
    );
    assert_eq!(
        listed(&run, "skipped_roots", ["name", "status"]),
        ["new never-applied"]
    );
}

#[test]
fn a_broken_state_makes_the_audit_incomplete_and_the_others_are_still_reported() {
    let project = monorepo().file("dns/terraform.tfstate", "{\"version\": 4,");
    project
        .run("check --recursive --offline")
        .exits(3)
        .says("dns was not audited: dns/terraform.tfstate: the JSON stops part-way")
        .says("root: dns: could not be read")
        .says("root: states/mail/terraform.tfstate: no findings; 1 of 1 resource checked");
    let markdown = project.run("check --recursive --offline --allow-incomplete --format markdown");
    markdown.exits(0).says("- new: never applied");
}

#[test]
fn the_plan_in_each_root_joins_the_workspace_that_it_was_made_from() {
    let first = plan(&[Change::create(
        "digitalocean_tag.it",
        json!({"name": "default"}),
    )]);
    let project = monorepo()
        .file("dns/shop/plan.json", tag_plan("test"))
        .file("new/plan.json", first);
    let run = project.check("dns/shop new --recursive --plan plan.json --offline");
    assert_eq!(
        listed(run.exits(0), "sources", ["name", "plan"]),
        [
            "dns/shop/terraform.tfstate.d/prod/terraform.tfstate -",
            "dns/shop/terraform.tfstate.d/test/terraform.tfstate dns/shop/plan.json",
            "new/plan.json new/plan.json",
        ]
    );
    let project = project.file("mail/plan.json", "");
    project
        .check("--recursive --plan plan.json --offline")
        .exits(3);
}

#[test]
fn a_root_whose_plan_holds_objects_is_not_called_never_applied() {
    let project = monorepo().file("new/plan.json", tag_plan("default"));
    let run = project.check("new --recursive --plan plan.json --offline");
    assert_eq!(
        listed(run.exits(0), "sources", ["name", "plan"]),
        ["new/plan.json new/plan.json"]
    );
    assert!(listed(&run, "skipped_roots", ["name", "status"]).is_empty());
}

#[test]
fn a_search_that_finds_nothing_is_no_pass() {
    let project = monorepo().file("docs/README.md", "");
    for (arguments, words) in [
        ("docs", "holds no root module"),
        ("dns/terraform.tfstate", "is not a folder"),
        ("--plan misspelt.json", "is in no root module"),
    ] {
        let run = project.run(&format!("check --recursive --offline {arguments}"));
        run.exits(2).says(words);
    }
}

#[test]
fn roots_that_share_an_account_ask_no_more_than_one_state_would() {
    let names: Vec<_> = (0..30).map(|number| format!("t{number}")).collect();
    let all: Vec<_> = names.iter().map(|name| json!({"name": name})).collect();
    let api = Api::start();
    api.serve(
        "/v2/tags",
        json!({"tags": all, "meta": {"total": names.len()}}),
    );
    let project = Project::new()
        .env("DIGITALOCEAN_API_URL", api.url())
        .env("DIGITALOCEAN_TOKEN", "test-token");
    for name in &names {
        project.write(&format!("{name}/terraform.tfstate"), tag_state(name));
    }
    project.check("--recursive").exits(0);
    assert_eq!(api.requests(), ["GET /v2/tags"]);

    project.write("t0/terraform.tfstate", "");
    let run = project.check("--recursive --unmanaged");
    assert!(
        run.exits(3)
            .says("may hold any of them")
            .findings()
            .is_empty()
    );
}

#[test]
fn a_plan_beside_several_states_joins_its_own_or_is_audited_alone() {
    let project = Project::new()
        .file("a.tfstate", tag_state("a"))
        .file("b.tfstate", tag_state("b"))
        .file("b.json", tag_plan("b"))
        .file("c.json", tag_plan("c"));
    let check = |plan: &str| project.check(&format!("a.tfstate b.tfstate --plan {plan} --offline"));
    assert_eq!(
        listed(&check("b.json"), "sources", ["name", "plan"]),
        ["a.tfstate -", "b.tfstate b.json"]
    );
    let stray = check("c.json");
    stray.says("belongs to none of the states");
    assert_eq!(
        listed(&stray, "sources", ["name", "plan"])[2],
        "c.json c.json"
    );
}

#[test]
fn strict_minds_only_the_unread_types_of_the_supported_apis() {
    for (address, exit) in [
        ("digitalocean_novelty.it", 3),
        ("google_apigee_novelty.it", 3),
        ("google_storage_bucket.it", 0),
        ("digitalocean_tag.it", 0),
    ] {
        let project = Project::new().file("plan.json", plan(&[Change::keep(address, tag("a"))]));
        project.run("check plan.json --offline").exits(0);
        project
            .run("check plan.json --offline --strict")
            .exits(exit);
    }
}

#[test]
fn a_root_of_other_types_alone_leaves_the_search_complete_if_another_was_examined() {
    let project = monorepo().file(
        "pets/terraform.tfstate",
        state(&[("random_pet.it", tag("a"))]),
    );
    let run = project.run("check --recursive --offline");
    run.exits(0)
        .says("root: pets/terraform.tfstate: no findings; 0 of 1 resource checked");
    project.run("check pets --recursive --offline").exits(3);
}

#[test]
fn roots_that_name_a_key_file_alike_each_use_their_own() {
    let api = Api::start();
    let project = Project::new();
    for name in ["a", "b"] {
        let provider = format!(
            "provider \"vcd\" {{\n url = \"{}/api\"\n org = \"acme\"\n auth_type = \"api_token_file\"\n \
             api_token_file = \"token.json\"\n allow_api_token_file = true\n}}\nresource \"vcd_vapp\" \"it\" {{}}",
            api.url()
        );
        project.write(&format!("{name}/main.tf"), provider);
        project.write(
            &format!("{name}/terraform.tfstate"),
            state(&[("vcd_vapp.it", tag(name))]),
        );
    }
    project.write("a/token.json", "{}");
    project.write("b/token.json", r#"{"refresh_token": "test-token"}"#);
    let report = project.check("--recursive").json();
    assert_ne!(
        report["resources"][0]["reason"],
        report["resources"][1]["reason"]
    );
}
