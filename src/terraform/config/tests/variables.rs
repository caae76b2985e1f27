use super::*;
use crate::error::Result;
use crate::value;

fn resolve(
    project: &Project,
    assignments: Vec<Assignment>,
    planned: Option<Value>,
    environment: &[(&str, &str)],
) -> Result<Variables> {
    let environment = environment
        .iter()
        .map(|(name, text)| (name.to_string(), text.to_string()))
        .collect();
    Variables::resolve(
        &project.configuration,
        &project.configuration.folder,
        &VariableOptions { assignments },
        planned.as_ref(),
        &environment,
    )
}

fn values(variables: &Variables) -> Value {
    Value::object(variables.named().map(|(name, value)| (name, value.clone())))
}

fn var(name: &str, text: &str) -> Assignment {
    Assignment::Var {
        name: name.into(),
        text: text.into(),
    }
}

fn declare(names: &str) -> String {
    names
        .chars()
        .map(|name| format!("variable \"{name}\" {{ default = \"default\" }}\n"))
        .collect()
}

#[test]
fn each_source_beats_those_before_it() {
    let project = Project::new(&[
        ("main.tf", &declare("abcdefg")),
        ("terraform.tfvars", "c = \"tfvars\"\nd = \"tfvars\""),
        ("a.auto.tfvars.json", r#"{"d": "${auto}", "e": "auto"}"#),
        ("given.tfvars", "e = \"file\"\nf = \"file\""),
    ]);
    let assignments = vec![
        Assignment::File(project.folder.path().join("given.tfvars")),
        var("f", "[var]"),
        var("g", "var"),
    ];
    let variables = resolve(
        &project,
        assignments,
        Some(value!({"g": "plan"})),
        &[("TF_VAR_b", "env"), ("TF_VAR_c", "env")],
    )
    .unwrap();
    let expected = value!({"a": "default", "b": "env", "c": "tfvars", "d": "${auto}", "e": "file", "f": "[var]", "g": "plan"});
    assert_eq!(values(&variables), expected);
}

#[test]
fn what_an_unloaded_or_broken_file_may_set_is_unknown() {
    let project = Project::new(&[
        ("main.tf", &declare("abcde")),
        ("prod.tfvars", "a = 1\nd = 1"),
        ("envs/dev.tfvars.json", r#"{"b": 1}"#),
        ("terraform.tfvars", "c = = 1"),
        ("other/main.tf", ""),
        ("other/terraform.tfvars", "e = 1"),
    ]);
    let variables = resolve(&project, vec![var("d", "given")], None, &[]).unwrap();
    let unknowns = ["a", "b", "c"].map(|name| (name, Value::Unknown));
    assert_eq!(
        values(&variables),
        value!({"d": "given", "e": "default"}).with(unknowns)
    );
    assert_eq!(messages(variables.problems()), ["is not valid HCL"]);
}

#[test]
fn a_bad_option_is_an_error_that_quotes_nothing() {
    let project = Project::new(&[
        ("main.tf", "variable \"l\" { type = list(string) }"),
        ("bad.tfvars", "a = 1\nb = hunter2 3"),
    ]);
    let file = |name| Assignment::File(project.folder.path().join(name));
    for (assignment, expected) in [
        (file("absent.tfvars"), "absent.tfvars: cannot be read"),
        (file("bad.tfvars"), "bad.tfvars:2:"),
        (var("l", "[hunter2"), "--var l: is not a valid HCL value"),
    ] {
        let message = resolve(&project, vec![assignment], None, &[])
            .unwrap_err()
            .to_string();
        assert!(
            message.contains(expected) && !message.contains("hunter2"),
            "{message}"
        );
    }
}

#[test]
fn values_take_the_declared_type() {
    let project = Project::of(
        r#"variable "n" { type = number }
        variable "s" {
          type      = set(number)
          sensitive = true
        }
        variable "o" {
          type    = map(object({ a = string, b = optional(bool), c = optional(object({ d = optional(number, "4") }), {}) }))
          default = { k = { a = 1, dropped = 2 } }
        }
        variable "filled" {
          nullable = false
          default  = 1
        }
        variable "wrong" { type = bool }"#,
    );
    let planned = value!({"n": "1", "filled": null, "wrong": "maybe"});
    let variables = resolve(
        &project,
        vec![var("s", "[10, \"9\", 10]")],
        Some(planned),
        &[],
    )
    .unwrap();
    let expected = value!({"n": 1, "s": [9, 10], "o": {"k": {"a": "1", "b": null, "c": {"d": 4}}}, "filled": 1});
    assert_eq!(
        values(&variables),
        expected.with([("wrong", Value::Unknown)])
    );
    assert_eq!(variables.secrets(), [value!([9, 10])]);
}

#[test]
fn the_arguments_in_the_environment_come_just_before_the_command_line() {
    let project = Project::new(&[
        ("main.tf", &declare("abcde")),
        ("ci.tfvars", "a = \"file\"\nb = \"file\""),
    ]);
    let environment = [
        (
            "TF_CLI_ARGS_plan",
            "-lock=false -var-file ci.tfvars -var 'b=for plan' -var=c=plan",
        ),
        ("TF_CLI_ARGS", "--var c=all -var d=all"),
    ];
    let variables = resolve(&project, vec![var("d", "line")], None, &environment).unwrap();
    assert_eq!(
        values(&variables),
        value!({"a": "file", "b": "for plan", "c": "all", "d": "line", "e": "default"})
    );
    assert_eq!(
        variables.provenance("b").unwrap(),
        "var.b is from TF_CLI_ARGS_plan"
    );
    for broken in ["-var-file=absent.tfvars", "-var 'e=1", "-var"] {
        let variables = resolve(&project, vec![], None, &[("TF_CLI_ARGS", broken)]).unwrap();
        assert_eq!(values(&variables)["e"], Value::Unknown, "{broken}");
    }
}

#[test]
fn what_terragrunt_or_a_cloud_workspace_may_set_is_unknown() {
    let known = |sign: (&str, &str)| {
        let project = Project::new(&[
            ("main.tf", &declare("abcd")),
            ("terraform.tfvars", "b = \"file\""),
            sign,
        ]);
        let variables = resolve(
            &project,
            vec![var("d", "line")],
            None,
            &[("TF_VAR_c", "set")],
        )
        .unwrap();
        let known = variables.named().filter(|(_, value)| !value.has_unknown());
        known.map(|(name, _)| name).collect::<String>()
    };
    assert_eq!(known(("terragrunt.hcl", "")), "bcd");
    assert_eq!(known(("state.tf", "terraform {\n cloud {}\n}")), "cd");
    assert_eq!(
        known(("state.tf", "terraform {\n backend \"remote\" {}\n}")),
        "cd"
    );
    assert_eq!(
        known(("state.tf", "terraform {\n backend \"s3\" {}\n}")),
        "abcd"
    );
}

#[test]
fn each_part_of_an_argument_knows_the_root_variables_behind_it() {
    let root = declare("abc")
        + r#"
        locals { sizes = { default = 1 } }
        module "m" {
          source = "./m"
          given  = { port = local.sizes[var.a], host = "${var.b}.example.com", path = "/" }
        }"#;
    let module = r#"
        variable "given" {}
        variable "c" { default = "own" }
        resource "t" "r" { rule = [merge(var.given, { note = var.c })] }"#;
    let project = Project::new(&[("main.tf", &root), ("m/main.tf", module)]);
    let configured = project.configured("module.m.t.r");
    let behind = |key: &str| {
        let path = crate::model::AttributePath::from("rule").join(0).join(key);
        configured.arguments["rule"]
            .variables_at(&path)
            .collect::<String>()
    };
    assert_eq!(
        ["port", "host", "path", "note"].map(behind),
        ["a", "b", "", ""]
    );
}
