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
        .map(|(name, text)| (format!("TF_VAR_{name}"), (*text).into()))
        .collect();
    Variables::resolve(
        &project.configuration,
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
        &[("b", "env"), ("c", "env")],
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
