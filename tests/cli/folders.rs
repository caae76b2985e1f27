//! Finding the state, the plan and the configuration, and bringing them together.

use serde_json::{Value, json};

use crate::support::{Api, Change, Project, Run, plan, state};

fn tag(name: &str) -> Value {
    json!({"id": name, "name": name})
}

fn tags(names: &[&str]) -> String {
    let addresses: Vec<_> = names
        .iter()
        .map(|name| format!("digitalocean_tag.{name}"))
        .collect();
    state(
        &addresses
            .iter()
            .zip(names)
            .map(|(address, name)| (address.as_str(), tag(name)))
            .collect::<Vec<_>>(),
    )
}

fn block(name: &str) -> String {
    format!("resource \"digitalocean_tag\" \"{name}\" {{ name = \"{name}\" }}\n")
}

/// An account that has these tags.
fn account(names: &[&str]) -> (Project, Api) {
    let api = Api::start();
    let all: Vec<_> = names.iter().map(|name| json!({"name": name})).collect();
    api.serve(
        "/v2/tags",
        json!({"tags": all, "meta": {"total": names.len()}}),
    );
    for name in names {
        api.serve(&format!("/v2/tags/{name}"), json!({"tag": {"name": name}}));
    }
    (
        Project::new()
            .env("DIGITALOCEAN_API_URL", api.url())
            .env("DIGITALOCEAN_TOKEN", "test-token"),
        api,
    )
}

/// Each resource as `source address status`.
fn resources(run: &Run) -> Vec<String> {
    let line = |it: &Value| {
        ["source", "address", "status"]
            .map(|field| it[field].as_str().unwrap())
            .join(" ")
    };
    run.json()["resources"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[test]
fn a_bare_check_audits_the_current_folder_in_one_line() {
    let (project, api) = account(&["web"]);
    let run = project
        .file("terraform.tfstate", tags(&["web"]))
        .file("main.tf", block("web"))
        .run("check");
    let read = format!(
        "state terraform.tfstate, configuration in the current folder, digitalocean at {}",
        api.url()
    );
    assert_eq!(
        run.exits(0).stdout,
        format!("clean: no findings; 1 resource checked; read {read}\n")
    );
}

#[test]
fn a_folder_without_a_state_is_an_error() {
    Project::new()
        .run("check")
        .exits(2)
        .says("the current folder: holds no state and no .tf files");
    let project = Project::new().file("main.tf", block("web"));
    project
        .run("check")
        .exits(2)
        .says("holds no state (workspace \"default\")")
        .says("--plan");
    project
        .run("check main.tf")
        .exits(2)
        .says("name its folder");
}

#[test]
fn the_selected_workspace_decides_the_state_and_the_value_of_terraform_workspace() {
    let record = |value: &str| {
        state(&[(
            "digitalocean_record.a",
            json!({"id": "1", "type": "CNAME", "value": value}),
        )])
    };
    let configuration = "resource \"digitalocean_record\" \"a\" {\ntype = \"CNAME\"\nvalue = \"${upper(terraform.workspace)}.example.\"\n}";
    let project = Project::new()
        .file("main.tf", configuration)
        .file("terraform.tfstate", record("other.example."))
        .file(
            "terraform.tfstate.d/prod/terraform.tfstate",
            record("prod.example."),
        )
        .file(".terraform/environment", "prod");
    let run = project.check("--offline");
    assert_eq!(
        resources(&run),
        ["terraform.tfstate.d/prod/terraform.tfstate digitalocean_record.a offline"]
    );
    assert_eq!(
        run.json()["findings"][0]["values"]["config"],
        "PROD.example."
    );
    let project = project.env("TF_WORKSPACE", "default");
    assert_eq!(
        resources(&project.check("--offline")),
        ["terraform.tfstate digitalocean_record.a offline"]
    );
    project
        .env("TF_WORKSPACE", "test")
        .run("check")
        .exits(2)
        .says("holds no state (workspace \"test\")");
}

#[test]
fn folders_states_and_plans_make_one_report_and_share_a_listing() {
    let (project, api) = account(&["a", "b", "c", "d", "e"]);
    let project = project
        .file("prod/terraform.tfstate", tags(&["a", "b"]))
        .file("prod/main.tf", block("a") + &block("b"))
        .file("test.tfstate", tags(&["c", "d"]))
        .file(
            "plan.json",
            plan(&[Change::keep("digitalocean_tag.e", tag("e"))]),
        );
    let run = project.check("prod test.tfstate plan.json prod/terraform.tfstate");
    let sources = [
        "prod/terraform.tfstate",
        "prod/terraform.tfstate",
        "test.tfstate",
        "test.tfstate",
        "plan.json",
    ];
    let expected = sources
        .iter()
        .zip('a'..)
        .map(|(source, name)| format!("{source} digitalocean_tag.{name} checked"));
    assert_eq!(resources(run.exits(0)), expected.collect::<Vec<_>>());
    assert_eq!(api.requests(), ["GET /v2/tags"]);
}

#[test]
fn a_target_narrows_the_requests_and_must_match_something() {
    let names = ["a", "b", "c", "d", "e"];
    let (project, api) = account(&names);
    let project = project.file("terraform.tfstate", tags(&names));
    assert_eq!(
        resources(&project.check("--target *.b")),
        ["terraform.tfstate digitalocean_tag.b checked"]
    );
    project
        .run("check --target digitalocean_tag.z")
        .exits(2)
        .says("matches no resource");
    assert_eq!(api.requests(), ["GET /v2/tags/b"]);
}

#[test]
fn a_partial_plan_vouches_only_for_what_it_holds() {
    let stored = [("acme_thing.a", tag("a")), ("acme_thing.b", tag("b"))];
    let partial = |changes: &[Change]| {
        let mut whole: Value = plan(
            &stored
                .clone()
                .map(|(address, it)| Change::keep(address, it)),
        )
        .parse()
        .unwrap();
        whole["resource_changes"] =
            plan(changes).parse::<Value>().unwrap()["resource_changes"].take();
        Project::new()
            .file("terraform.tfstate", state(&stored))
            .pipe(&whole.to_string(), "check . --plan -")
    };
    partial(&[Change::keep("acme_thing.a", tag("a"))])
        .exits(0)
        .says("is partial")
        .says("1 of 2 resources checked");
    partial(&[]).exits(3).says("no resource could be examined");
}

#[test]
fn a_plan_of_another_state_or_an_earlier_one_is_called_out() {
    let project = Project::new().file(
        "terraform.tfstate",
        state(&[("acme_thing.a", tag("a")), ("acme_thing.b", tag("b"))]),
    );
    let with = |a, b| {
        let changes = [
            Change::keep("acme_thing.a", tag(a)),
            Change::keep("acme_thing.b", tag(b)),
        ];
        project.pipe(&plan(&changes), "check . --plan -")
    };
    with("x", "y")
        .exits(3)
        .says("does not belong to the state in terraform.tfstate");
    with("a", "y")
        .says("another version of the state in terraform.tfstate, which differs in 1 resource");
    with("a", "b").exits(0).says("clean");
}

#[test]
fn moved_and_imported_resources_are_audited_at_their_new_addresses() {
    let (project, _api) = account(&["a", "b"]);
    let changes = [
        Change::keep("digitalocean_tag.moved", tag("a"))
            .because(json!({"previous_address": "digitalocean_tag.a"})),
        Change::keep("digitalocean_tag.b", tag("b")).and(json!({"importing": {"id": "b"}})),
    ];
    let run = project
        .file("terraform.tfstate", tags(&["a"]))
        .file("plan.json", plan(&changes))
        .check(". --plan plan.json");
    let expected =
        ["moved", "b"].map(|name| format!("terraform.tfstate digitalocean_tag.{name} checked"));
    assert_eq!(resources(run.exits(0)), expected);
    assert_eq!(run.json()["remarks"], json!([]));
}

#[test]
fn a_strangers_configuration_is_skipped_with_its_endpoint() {
    let (project, _api) = account(&["web"]);
    let other = Api::start();
    let stranger = format!(
        "provider \"digitalocean\" {{ api_endpoint = \"{}\" }}\n{}",
        other.url(),
        block("other")
    );
    let project = project
        .file("web.tfstate", tags(&["web"]))
        .file("main.tf", stranger)
        .file("web/main.tf", block("web"));
    project
        .run("check web.tfstate")
        .exits(0)
        .says("the configuration in the current folder was skipped");
    project
        .run("check web.tfstate --config-dir web")
        .exits(0)
        .says("clean");
    project
        .run("check web.tfstate --config-dir nowhere")
        .exits(2)
        .says("nowhere: is not a folder");
    assert!(other.requests().is_empty());
}

#[test]
fn a_file_that_does_not_parse_is_a_warning_and_may_hide_the_endpoint() {
    let (project, api) = account(&["web"]);
    let project = project
        .file("terraform.tfstate", tags(&["web"]))
        .file("main.tf", block("web"));
    let project = project.file(
        "broken.tf",
        "\nprovider \"digitalocean\" {\n  api_endpoint = \n",
    );
    project
        .run("check")
        .exits(3)
        .says("warning: broken.tf:3:")
        .says("could not be read");
    assert!(api.requests().is_empty());
    project
        .file("broken.tf", "output \"a\" {")
        .run("check")
        .exits(0)
        .says("warning: broken.tf:1:")
        .says("1 resource checked");
}

#[test]
fn missing_credentials_name_the_variables_to_set() {
    let project = Project::new().file("terraform.tfstate", tags(&["a", "b"]));
    project
        .run("check")
        .exits(3)
        .says("2 resources could not be read")
        .says("DIGITALOCEAN_TOKEN");
}

#[test]
fn unsupported_types_are_one_line_that_points_to_a_plan() {
    let (project, _api) = account(&["web"]);
    let others = [
        ("acme_vm.a", tag("a")),
        ("acme_vm.b", tag("b")),
        ("acme_disk.c", tag("c")),
    ];
    let all = [&others[..], &[("digitalocean_tag.web", tag("web"))]].concat();
    let project = project
        .file("all.tfstate", state(&all))
        .file("others.tfstate", state(&others));
    let line =
        "3 resources of 2 unsupported types (acme_disk, acme_vm) can be audited only with `--plan`";
    project
        .run("check all.tfstate")
        .exits(0)
        .says(line)
        .says("1 of 4 resources checked");
    project.run("check others.tfstate").exits(3).says(line);
}
