//! Every command on a terminal of 80 columns.

use crate::support::{Project, Run};

#[track_caller]
fn assert_fits(text: &str) {
    assert!(!text.is_empty());
    for line in text.lines() {
        assert!(line.chars().count() <= 80, "too long: {line}\nin:\n{text}");
    }
}

fn narrow(fixture: &str) -> Project {
    Project::from_fixture(fixture).env("COLUMNS", "80")
}

/// The first words of the list that stands under a heading.
fn listed<'r>(run: &'r Run, heading: &str) -> Vec<&'r str> {
    let lines = run.stdout.lines();
    let names: Vec<_> = lines
        .skip_while(|line| !line.starts_with(heading))
        .skip(1)
        .take_while(|line| !line.is_empty())
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    assert!(names.len() > 3, "{}", run.stdout);
    names
}

#[test]
fn the_help_and_the_rules_fit() {
    let project = narrow("demo");
    let (help, index) = (project.run("--help"), project.run("explain"));
    assert_fits(&help.stdout);
    assert_fits(&index.stdout);
    for command in listed(&help, "Commands:") {
        assert_fits(&project.run(&format!("help {command}")).stdout);
    }
    assert_fits(&project.run("check -h").stdout);
    for rule in listed(&index, "Rules") {
        assert_fits(&project.run(&format!("explain {rule}")).exits(0).stdout);
    }
}

#[test]
fn check_show_and_fix_fit() {
    let project = narrow("demo");
    for options in ["--replay live.json", "--offline", "--offline --no-config"] {
        assert_fits(&project.run(&format!("check {options}")).stdout);
    }
    let report = project.check("--replay live.json").json();
    for resource in report["resources"].as_array().unwrap() {
        let address = resource["address"].as_str().unwrap();
        for command in ["show", "check --target"] {
            let line = format!("{command} {address} --replay live.json");
            assert_fits(&project.run(&line).stdout);
        }
    }
    assert_fits(&project.run("fix --replay live.json --write").stderr);
}

#[test]
fn errors_fit() {
    let project = narrow("demo");
    let absent = format!("check {}absent.tfstate", "a-long-folder/".repeat(9));
    for line in [
        &absent,
        "check main.tf",
        "check --offline --target nothing.here",
        "check --report yaml=report",
        "check --format yaml",
        "explain no-such-rule",
        "show vcd_vapp_vm.jumb --offline",
    ] {
        assert_fits(&project.run(line).exits(2).stderr);
    }
}
