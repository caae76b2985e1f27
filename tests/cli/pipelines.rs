//! What code hosts and Atlantis need of a run.

use serde_json::json;

use crate::support::{Change, Project, plan};

/// A root module in `stacks/web`, whose finding lies in `modules/vm`.
fn monorepo() -> Project {
    let before = json!({"id": "1", "ttl": "1h0m0s"});
    let change = Change::update("module.vm.acme_vm.web", before, json!({"ttl": "60m"}));
    let call = "module \"vm\" {\n  source = \"../../modules/vm\"\n}\n";
    let resource = "resource \"acme_vm\" \"web\" {\n  ttl = \"60m\"\n}\n";
    Project::new()
        .file("stacks/web/plan.json", plan(&[change]))
        .file("stacks/web/main.tf", call)
        .file("modules/vm/main.tf", resource)
}

#[test]
fn paths_do_not_climb() {
    let project = monorepo();
    let report = project.check("modules/../stacks/web/plan.json").json();
    assert_eq!(report["findings"][0]["source"], "stacks/web/plan.json");
    assert_eq!(
        report["findings"][0]["location"]["file"],
        "modules/vm/main.tf"
    );

    let mut within = project.command("check plan.json --format github");
    let output = within.current_dir(project.path("stacks/web")).output();
    let annotations = String::from_utf8(output.unwrap().stdout).unwrap();
    assert!(annotations.contains("/modules/vm/main.tf") && !annotations.contains(".."));
}

#[test]
fn gitlab_and_github_know_a_finding_after_its_line_moves() {
    let project = monorepo();
    let report = |format| {
        project
            .run(&format!("check stacks/web/plan.json --format {format}"))
            .json()
    };
    let before = report("gitlab")[0].clone();
    assert_eq!(before["check_name"], "equivalent-value");
    assert_eq!(
        before["location"],
        json!({"path": "modules/vm/main.tf", "lines": {"begin": 2}})
    );

    project.write(
        "modules/vm/main.tf",
        "\n".to_owned() + &project.read("modules/vm/main.tf"),
    );
    assert_eq!(report("gitlab")[0]["fingerprint"], before["fingerprint"]);
    let prints = &report("sarif")["runs"][0]["results"][0]["partialFingerprints"];
    assert_eq!(prints["primaryLocationLineHash"], before["fingerprint"]);
}

#[cfg(unix)]
#[test]
fn the_atlantis_recipe_leaves_no_rejected_plan_to_apply() {
    let recipe = include_str!("../../docs/recipes/atlantis.yml");
    let steps = recipe
        .lines()
        .filter_map(|line| line.trim().strip_prefix("- run: "));
    let audits: Vec<_> = steps
        .filter(|step| step.starts_with("tfaudit check"))
        .collect();
    assert_eq!(
        audits.len(),
        2,
        "one after the plan, and one before the apply"
    );
    let binary = std::path::Path::new(env!("CARGO_BIN_EXE_tfaudit"));
    let before = json!({"id": "1", "ttl": "1h0m0s"});
    let needless = Change::replace("acme_vm.web", before.clone(), json!({"ttl": "60m"}));
    let wanted = Change::update("acme_vm.web", before, json!({"ttl": "2h"}));

    for (shown, passes) in [
        (plan(&[needless]), false),
        (String::new(), false),
        (plan(&[wanted]), true),
    ] {
        let project = Project::new()
            .file("default.tfplan", "")
            .file("default.json", shown)
            .file("main.tf", "resource \"acme_vm\" \"web\" {}\n");
        for audit in &audits {
            let output = std::process::Command::new("/bin/sh")
                .args(["-c", audit])
                .current_dir(project.path("."))
                .env_clear()
                .env(
                    "PATH",
                    format!("{}:/bin", binary.parent().unwrap().display()),
                )
                .envs([("PLANFILE", "default.tfplan"), ("SHOWFILE", "default.json")])
                .output()
                .unwrap();
            assert_eq!(output.status.success(), passes, "{output:?}");
            assert_eq!(project.path("default.tfplan").exists(), passes);
        }
    }
}
