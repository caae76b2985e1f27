//! The manual in the binary: `explain`, `--help` and completions.

use std::fs;
use std::path::Path;

use crate::support::Project;

const RULES: &str = include_str!("../../docs/rules.md");

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect()
}

#[test]
fn each_rule_is_explained_in_the_words_of_the_manual() {
    let project = Project::new();
    let index = project.run("explain");
    let listed = index
        .stdout
        .lines()
        .skip(1)
        .take_while(|line| !line.is_empty());
    let listed: Vec<_> = listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    let sections: Vec<_> = RULES
        .split("\n## ")
        .skip(1)
        .filter_map(|section| section.split_once('\n'))
        .collect();
    assert_eq!(
        listed,
        sections.iter().map(|(rule, _)| *rule).collect::<Vec<_>>()
    );

    for (rule, section) in sections {
        let run = project.run(&format!("explain {rule}"));
        run.exits(0)
            .says("Cause")
            .says("Example")
            .says("Severity")
            .says("Remedy");
        let prose: Vec<_> = section
            .lines()
            .filter(|line| !line.starts_with("```"))
            .collect();
        assert_eq!(
            words(run.stdout.split_once('\n').unwrap().1),
            words(&prose.join("\n"))
        );
        assert!(
            !["**", "```", "](", "|--"]
                .iter()
                .any(|markup| run.stdout.contains(markup)),
            "{}",
            run.stdout
        );
    }
}

#[test]
fn without_a_rule_it_lists_the_types_of_every_api() {
    let run = Project::new().run("explain");
    for name in [
        "digitalocean_loadbalancer",
        "apigee_proxy",
        "opc_compute_instance",
        "vcd_vapp_vm",
        "oneandone_firewall_policy",
    ] {
        run.exits(0).says(name);
    }
}

#[test]
fn a_mistyped_rule_gets_the_nearest() {
    Project::new()
        .run("explain hiden-destroy")
        .exits(2)
        .says("similar value exists: 'hidden-destroy'");
}

#[test]
fn the_help_of_every_command_has_examples() {
    let project = Project::new();
    let help = project.run("--help");
    let commands = help
        .says("Examples:")
        .stdout
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1);
    let commands: Vec<_> = commands
        .map_while(|line| line.split_whitespace().next())
        .filter(|it| *it != "help")
        .collect();
    assert!(commands.contains(&"show"));
    for command in commands {
        project
            .run(&format!("{command} --help"))
            .exits(0)
            .says(&format!("Examples: tfaudit {command}"));
    }
}

#[test]
fn the_shipped_completions_are_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("completions");
    for (shell, file) in [
        ("bash", "tfaudit.bash"),
        ("zsh", "_tfaudit"),
        ("fish", "tfaudit.fish"),
        ("powershell", "_tfaudit.ps1"),
    ] {
        let run = Project::new().run(&format!("completions {shell}"));
        if std::env::var_os("UPDATE_COMPLETIONS").is_some() {
            fs::write(folder.join(file), &run.exits(0).stdout).unwrap();
        }
        let is_current =
            fs::read_to_string(folder.join(file)).is_ok_and(|shipped| shipped == run.stdout);
        assert!(
            is_current,
            "completions/{file} is out of date: run `UPDATE_COMPLETIONS=1 cargo test completions`"
        );
    }
}

#[test]
fn each_command_gets_a_man_page() {
    let project = Project::new().file("taken", "");
    project.run("man man/man1").exits(0);
    assert!(project.read("man/man1/tfaudit.1").contains(".TH tfaudit 1"));
    assert!(
        project
            .read("man/man1/tfaudit-check.1")
            .contains(r"\-\-fail\-on")
    );
    assert!(
        project
            .read("man/man1/tfaudit-fix.1")
            .contains(".SH EXAMPLES\n.nf\ntfaudit fix ")
    );
    project
        .run("man taken")
        .exits(2)
        .says("taken: cannot be written");
}
