//! What only Terraform can read: a remote state and a binary plan. A shell script stands in for it.

use serde_json::json;

use crate::support::{Change, Project, plan, state, with_program};

const BACKEND: &str = "terraform {\n  backend \"http\" {}\n}\nresource \"digitalocean_tag\" \"web\" { name = \"web\" }";
const BINARY_PLAN: &str = "PK\x03\x04";

fn tag() -> String {
    state(&[("digitalocean_tag.web", json!({"id": "web", "name": "web"}))])
}

fn tag_plan() -> String {
    plan(&[Change::keep(
        "digitalocean_tag.web",
        json!({"id": "web", "name": "web"}),
    )])
}

fn terraform(project: Project, name: &str) -> Project {
    let body = format!(
        "case $1 in state) echo '{}';; show) test -f \"$3\" && echo '{}';; esac",
        tag(),
        tag_plan()
    );
    with_program(project, name, &body)
}

fn remote() -> Project {
    Project::new().file("infra/main.tf", BACKEND)
}

#[test]
fn a_remote_state_is_pulled_in_its_folder_and_a_stale_local_one_is_passed_over() {
    let stale = state(&[("digitalocean_tag.stale", json!({"id": "stale"}))]);
    let project = terraform(remote(), "terraform").file("infra/terraform.tfstate", stale);
    assert_eq!(
        project.check("infra --offline").json()["resources"][0]["address"],
        "digitalocean_tag.web"
    );
    assert_eq!(project.read("calls"), "terraform infra state pull\n");
    let project = project.file("infra/.terraform/environment", "prod");
    project
        .run("check infra --offline")
        .exits(0)
        .says("state pulled in infra (workspace prod)");
}

#[test]
fn a_backend_that_only_init_knows_of_is_pulled_too() {
    let project = Project::new().file(
        ".terraform/terraform.tfstate",
        r#"{"version": 3, "backend": {"type": "s3"}}"#,
    );
    terraform(project, "terraform")
        .run("check --offline")
        .says("state pulled in the current folder");
}

#[test]
fn tofu_serves_its_own_folders_and_those_without_terraform() {
    let project = terraform(remote(), "tofu");
    project.check("infra --offline").exits(0);
    let lock = "# This file is maintained automatically by \"tofu init\".\n";
    let project = terraform(project, "terraform");
    project.check("infra --offline").exits(0);
    let project = project.file("infra/.terraform.lock.hcl", lock);
    project.check("infra --offline").exits(0);
    assert_eq!(
        project.read("calls"),
        "tofu infra state pull\nterraform infra state pull\ntofu infra state pull\n"
    );
}

#[test]
fn a_wrapper_runs_in_its_unit_while_the_module_lies_elsewhere() {
    let project = terraform(remote(), "wrapper").file("unit/plan.bin", BINARY_PLAN);
    project.write(
        "unit/.tfaudit.toml",
        "[[ignore]]\nrule = 'missing'\nreason = 'idle'",
    );
    let run = project.run(
        "check unit --tf-binary bin/wrapper --plan unit/plan.bin --config-dir infra --offline",
    );
    run.exits(0)
        .says("state pulled in unit, plan unit/plan.bin, configuration in infra")
        .says("unit/.tfaudit.toml");
    assert_eq!(
        project.read("calls"),
        "wrapper unit show -json\nwrapper unit state pull\n"
    );
}

#[test]
fn a_pull_that_fails_is_an_error_that_quotes_nothing() {
    let body = "echo 'Error: Failed to load state: https://user:hunter22@example.com' >&2; exit 1";
    let run = with_program(remote(), "terraform", body).run("check infra");
    run.exits(2)
        .says("`terraform state pull` failed (Failed to load state)")
        .says("run it in infra");
    assert!(!run.stderr.contains("hunter22") && run.stdout.is_empty());
    remote()
        .env("PATH", "bin")
        .run("check infra")
        .exits(2)
        .says("no program terraform or tofu")
        .says("--tf-binary");
}

#[test]
fn a_pull_that_finds_no_state_is_an_error_unless_this_is_the_first_plan() {
    let blank =
        r#"echo '{"version": 4, "serial": 0, "lineage": "", "outputs": {}, "resources": []}'"#;
    for body in ["", blank] {
        let first = plan(&[Change::create(
            "digitalocean_tag.web",
            json!({"name": "web"}),
        )]);
        let project = with_program(remote(), "terraform", body)
            .file("first.json", first)
            .file("later.json", tag_plan());
        project
            .run("check infra")
            .exits(2)
            .says("infra: holds no state (workspace \"default\")");
        project
            .run("check infra --plan later.json")
            .exits(2)
            .says("holds no state");
        project
            .run("check infra --plan first.json")
            .exits(0)
            .says("plan: 1 change");
    }
}

#[test]
fn a_binary_plan_is_shown_in_the_folder_that_made_it() {
    let project = terraform(remote(), "terraform")
        .file("infra/plan.bin", BINARY_PLAN)
        .file("out/plan.bin", BINARY_PLAN);
    project
        .run("check infra/plan.bin --offline")
        .exits(0)
        .says("plan infra/plan.bin, configuration in infra");
    project
        .run("check --plan out/plan.bin --config-dir infra --offline")
        .exits(0);
    let elsewhere = project
        .command("check --plan ../out/plan.bin --offline")
        .current_dir(project.path("infra"))
        .output();
    assert!(
        String::from_utf8(elsewhere.unwrap().stdout)
            .unwrap()
            .contains("configuration in the current folder")
    );
    assert_eq!(
        project.read("calls"),
        "terraform infra show -json\n".repeat(3)
    );
}

#[test]
fn what_opentofu_has_encrypted_opens_through_it() {
    let sealed = r#""meta":{},"encrypted_data":"AAAA","encryption_version":"v0"}"#;
    let project = terraform(terraform(Project::new(), "terraform"), "tofu")
        .file(
            "infra/main.tf",
            BACKEND.replace("backend \"http\"", "encryption"),
        )
        .file(
            "infra/terraform.tfstate",
            format!(r#"{{"serial":1,"lineage":"a",{sealed}"#),
        )
        .file("infra/plan.bin", format!("{{{sealed}"));
    let run = project.run("check infra --plan infra/plan.bin --offline");
    run.exits(0)
        .says("state infra/terraform.tfstate, plan infra/plan.bin");
    assert_eq!(
        project.read("calls"),
        "tofu infra show -json\ntofu infra state pull\n"
    );
    let run = project.env("PATH", "nowhere").run("check infra");
    run.exits(2)
        .says("is encrypted by OpenTofu")
        .says("no program tofu");
}

#[test]
fn a_plan_that_hcp_terraform_holds_is_fetched_by_terraform() {
    let reference = r#"{"remote_plan_format":1,"run_id":"run-1","hostname":"tfe.example.com"}"#;
    let project = terraform(remote(), "terraform").file("infra/plan.bin", reference);
    project.run("check infra/plan.bin --offline").exits(0);
    assert_eq!(project.read("calls"), "terraform infra show -json\n");
    project
        .pipe(reference, "check -")
        .exits(2)
        .says("terraform login");
}

#[test]
fn a_recursive_run_pulls_each_workspace_of_a_backend_that_has_them() {
    let body = format!(
        "case $1$TF_WORKSPACE in workspace) printf '* default\\n  idle\\n  prod\\n';; stateprod) echo '{}';; esac",
        tag()
    );
    let project = with_program(remote(), "terraform", &body)
        .file("shop/main.tf", BACKEND.replace("http", "s3"));
    project
        .run("check --recursive --offline")
        .exits(0)
        .says("root: infra: never applied root: shop@idle: never applied root: shop@prod: no findings; 1 of 1");
    assert!(!project.read("calls").contains("infra workspace"));
}

#[test]
fn a_terragrunt_unit_is_pulled_by_terragrunt_and_its_configuration_is_that_in_the_cache() {
    let body = format!(
        r#"case $1 in state) echo '{}';; show) echo '{}';; info) echo '{{"working_dir": ".terragrunt-cache/a"}}';; esac"#,
        tag(),
        tag_plan()
    );
    let project = with_program(Project::new(), "terragrunt", &body)
        .file("terragrunt.hcl", "remote_state {}")
        .file("module/main.tf", "")
        .file(
            "unit/terragrunt.hcl",
            "terraform { source = \"../module\" }",
        )
        .file("unit/.terragrunt-cache/a/main.tf", BACKEND)
        .file("unit/.terragrunt-cache/a/plan.bin", BINARY_PLAN);
    let report = project
        .check("--recursive --plan plan.bin --offline")
        .json();
    assert_eq!(report["skipped_roots"], json!([]));
    assert_eq!(
        report["sources"][0]["configuration"],
        "unit/.terragrunt-cache/a"
    );
    assert_eq!(
        project.read("calls"),
        "terragrunt unit state pull\nterragrunt unit info print\nterragrunt unit show -json\n"
    );
    project
        .run("check unit --offline")
        .exits(0)
        .says("state pulled in unit");
}
