//! What fails a run: thresholds, ignores, baselines and allowances.

use serde_json::json;

use crate::support::{Change, Project, plan, state};

fn respelt(address: &str, spelling: &str) -> Change {
    Change::update(
        address,
        json!({"id": "1", "ttl": "1h0m0s"}),
        json!({"ttl": spelling}),
    )
}

fn rebuilt(address: &str) -> Change {
    Change::replace(
        address,
        json!({"id": "1", "ttl": "1h0m0s"}),
        json!({"ttl": "60m"}),
    )
}

fn drifted(change: fn(&str, serde_json::Value, serde_json::Value) -> Change, size: u8) -> Change {
    change(
        "acme_vm.web",
        json!({"id": "1", "size": size}),
        json!({"size": 2}),
    )
    .drifted_from(json!({"size": 2}))
}

fn planned(changes: &[Change]) -> Project {
    Project::new().file("plan.json", plan(changes))
}

#[test]
fn the_threshold_comes_from_the_option_or_else_the_settings() {
    let exits = |project: &Project| {
        let options = [
            "",
            "--fail-on error",
            "--fail-on warning",
            "--fail-on note",
            "--fail-on never",
        ];
        options.map(|option| project.run(&format!("check plan.json {option}")).exit)
    };
    let shuffled = Change::update(
        "acme_vm.web",
        json!({"id": "1", "zones": ["a", "b"]}),
        json!({"zones": ["b", "a"]}),
    );
    assert_eq!(exits(&planned(&[shuffled])), [0, 0, 0, 1, 0]);
    assert_eq!(exits(&planned(&[rebuilt("acme_vm.web")])), [1, 1, 1, 1, 0]);
    let warned = planned(&[respelt("acme_vm.web", "60m")]);
    assert_eq!(exits(&warned), [1, 0, 1, 1, 0]);
    assert_eq!(
        exits(&warned.file(".tfaudit.toml", "fail-on = 'error'")),
        [0, 0, 1, 1, 0]
    );
}

#[test]
fn of_several_settings_files_the_strictest_threshold_holds() {
    let project = Project::new()
        .file("a/plan.json", plan(&[respelt("acme_vm.web", "60m")]))
        .file("a/.tfaudit.toml", "fail-on = 'error'")
        .file("b/plan.json", plan(&[]))
        .file("b/.tfaudit.toml", "fail-on = 'never'");
    project.run("check a/plan.json b/plan.json").exits(0);
    project.write("b/.tfaudit.toml", "fail-on = 'warning'");
    project
        .run("check a/plan.json b/plan.json")
        .exits(1)
        .says("(in a/plan.json)");
}

#[test]
fn an_ignore_sets_aside_what_it_names_and_is_counted() {
    let changes = [
        respelt("module.edge.acme_vm.web", "60m"),
        respelt("module.edges.acme_vm.web", "60m"),
    ];
    let ignore = "[[ignore]]\naddress = 'module.edge'\nrule = 'equivalent-value'\nattribute = 'ttl'\nreason = 'known'\nuntil = 2999-01-01";
    let project = Project::new()
        .file("envs/prod/plan.json", plan(&changes))
        .file(".tfaudit.toml", ignore)
        .file("none.toml", "");
    assert_eq!(
        project.check("envs/prod/plan.json").findings(),
        ["warning equivalent-value module.edges.acme_vm.web ttl"]
    );
    project
        .run("check envs/prod/plan.json")
        .exits(1)
        .says("1 warning (besides 1 ignored)");
    assert_eq!(
        project
            .check("envs/prod/plan.json --settings none.toml")
            .findings()
            .len(),
        2
    );
}

#[test]
fn an_ignore_that_has_expired_or_matches_nothing_is_reported_at_its_line() {
    let ignores = "[[ignore]]\naddress = 'acme_vm.web'\nreason = 'old'\nuntil = 2020-01-31\n\
                   [[ignore]]\nrule = 'missing'\nreason = 'idle'";
    let project = planned(&[respelt("acme_vm.web", "60m")]).file(".tfaudit.toml", ignores);
    let run = project.run("check plan.json");
    run.exits(1)
        .says("warning: .tfaudit.toml:1:1: the ignore \"old\" expired after 2020-01-31");
    run.says("note: .tfaudit.toml:5:1: the ignore \"idle\" matches no finding");
    assert!(
        !project
            .run("check plan.json --target acme_vm.web")
            .stdout
            .contains("idle")
    );
}

#[test]
fn a_mistake_in_the_settings_stops_the_run() {
    let project = planned(&[]).file(
        ".tfaudit.toml",
        "[[ignore]]\nreason = 'a'\nadress = 'acme_vm.web'",
    );
    project
        .run("check plan.json")
        .exits(2)
        .says(".tfaudit.toml:3:1")
        .says("adress");
}

#[test]
fn a_baseline_accepts_todays_findings_and_no_new_one_on_the_same_attribute() {
    let project = planned(&[drifted(Change::update, 3), respelt("acme_disk.a", "60m")]);
    project
        .run("check plan.json --write-baseline known.json")
        .exits(0)
        .says("besides 2 baselined");
    project
        .run("check plan.json --baseline known.json")
        .exits(0)
        .says("besides 2 baselined");
    project.write(
        "plan.json",
        plan(&[
            drifted(Change::update, 4),
            respelt("acme_disk.a", "60m"),
            respelt("acme_disk.b", "60m"),
        ]),
    );
    let run = project.check("plan.json --baseline known.json");
    assert_eq!(
        run.exits(1).findings(),
        [
            "error changed acme_vm.web size",
            "warning equivalent-value acme_disk.b ttl"
        ]
    );
    project
        .run("check plan.json --baseline plan.json")
        .exits(2)
        .says("is not a tfaudit baseline");
}

#[test]
fn a_baseline_says_what_it_leaves_out() {
    let project = planned(&[rebuilt("acme_vm.web"), respelt("acme_disk.a", "60m")]);
    project
        .run("check plan.json --write-baseline known.json")
        .exits(1)
        .says("the baseline leaves out 1");
    assert_eq!(
        project.check("plan.json --baseline known.json").findings(),
        ["error equivalent-value acme_vm.web ttl"]
    );
    project
        .run("check plan.json --write-baseline known.json --target acme_disk.a")
        .says("did not see every resource");
}

#[test]
fn allow_revert_lets_through_only_what_is_put_right_in_place() {
    let in_place = planned(&[drifted(Change::update, 3)]);
    in_place
        .run("check plan.json")
        .exits(1)
        .says("--allow-revert");
    assert_eq!(
        in_place
            .check("plan.json --allow-revert")
            .exits(0)
            .findings(),
        ["note changed acme_vm.web size"]
    );
    planned(&[drifted(Change::replace, 3)])
        .run("check plan.json --allow-revert")
        .exits(1);
}

#[test]
fn allow_revert_does_not_undo_a_baseline() {
    let project = planned(&[drifted(Change::update, 3)]);
    project
        .run("check plan.json --write-baseline known.json --allow-revert")
        .exits(0);
    for option in ["", "--allow-revert"] {
        project
            .run(&format!("check plan.json --baseline known.json {option}"))
            .exits(0)
            .says("besides 1 baselined");
    }
}

#[test]
fn an_incomplete_audit_exits_3_unless_allowed_or_failed_anyway() {
    let project = planned(&[respelt("acme_vm.web", "60m")]).file(
        "tag.tfstate",
        state(&[("digitalocean_tag.a", json!({"id": "a"}))]),
    );
    project.run("check tag.tfstate --fail-on never").exits(3);
    project
        .run("check tag.tfstate --allow-incomplete")
        .exits(0)
        .says("incomplete: some resources could not be read");
    project.run("check tag.tfstate plan.json").exits(1);
    let errored = plan(&[]).replacen('{', r#"{"errored": true, "#, 1);
    project
        .pipe(&errored, "check --plan -")
        .exits(3)
        .says("the plan stopped at an error");
}
