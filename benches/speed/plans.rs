//! Large plans, in which nearly every change is a finding.

use serde_json::{Value, json};

/// A prime, so that stepping by it visits every element.
const STRIDE: usize = 7_919;

/// Each with its name, and the words that a right verdict has.
pub fn all() -> [(&'static str, String, &'static str); 4] {
    [
        (
            "A plan of 10,000 false changes",
            respelt(10_000),
            "10000 changes, none to read",
        ),
        (
            "A plan that hides 10,000 destroys",
            hidden(10_000),
            "10000 destroys that it does not list",
        ),
        (
            "A list of 5,000 shuffled names",
            shuffled_names(5_000),
            "1 change, none to read",
        ),
        (
            "A list of 5,000 shuffled and respelt blocks",
            shuffled_blocks(5_000),
            "1 change, none to read",
        ),
    ]
}

fn change(type_name: &str, index: usize, actions: &[&str], before: &Value, after: &Value) -> Value {
    json!({
        "mode": "managed", "type": type_name, "name": "r", "index": index, "provider_name": type_name.split('_').next(),
        "change": {"actions": actions, "before": before, "after": after},
    })
}

fn plan(changes: Vec<Value>) -> String {
    let stored = |change: &Value| {
        let Value::Object(mut resource) = change.clone() else {
            unreachable!("a change is an object")
        };
        resource.extend([
            ("values".into(), change["change"]["before"].clone()),
            ("change".into(), Value::Null),
        ]);
        resource
    };
    let prior = json!({"values": {"root_module": {"resources": changes.iter().map(stored).collect::<Vec<_>>()}}});
    json!({"format_version": "1.2", "terraform_version": "1.9.0", "prior_state": prior, "resource_changes": changes})
        .to_string()
}

fn respelt(size: usize) -> String {
    let role = |index: usize| {
        let role = |actions: Value| {
            let policy = json!({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": actions}]});
            json!({"id": index.to_string(), "name": format!("role-{index}"), "assume_role_policy": policy.to_string()})
        };
        change(
            "aws_iam_role",
            index,
            &["update"],
            &role(json!("sts:AssumeRole")),
            &role(json!(["sts:AssumeRole"])),
        )
    };
    plan((0..size).map(role).collect())
}

/// The applied plan and the next one, in which each change is back.
pub fn repeated(size: usize) -> [String; 2] {
    let role = |index: usize| {
        let role = |limit: &str| json!({"id": index.to_string(), "limit": limit});
        change(
            "acme_role",
            index,
            &["update"],
            &role("stored"),
            &role("written"),
        )
    };
    [(); 2].map(|()| plan((0..size).map(role).collect()))
}

/// The plan of one root module in a monorepo.
pub fn small() -> String {
    respelt(10)
}

fn hidden(size: usize) -> String {
    let object = |name: String, namespace: String| json!({"id": name, "metadata": [{"name": name, "namespace": namespace}]});
    let namespace = |index| {
        change(
            "kubernetes_namespace",
            index,
            &["delete"],
            &object(format!("n{index}"), String::new()),
            &Value::Null,
        )
    };
    let content = |index| {
        let values = object(format!("c{index}"), format!("n{}", index / 10));
        change("kubernetes_config_map", index, &["no-op"], &values, &values)
    };
    plan(
        (0..size / 10)
            .map(namespace)
            .chain((0..size).map(content))
            .collect(),
    )
}

fn shuffled_names(size: usize) -> String {
    let name = |index: usize| format!("host-{}.example.com", index % size);
    let names = |stride| json!({"subject_alternative_names": (0..size).map(|it| name(it * stride)).collect::<Value>()});
    plan(vec![change(
        "aws_acm_certificate",
        0,
        &["update"],
        &names(1),
        &names(STRIDE),
    )])
}

fn shuffled_blocks(size: usize) -> String {
    let members = |word: &str, stride: usize| {
        let member = |index| json!({"username": format!("{word}-{}", index * stride % size), "role": "member"});
        json!({"members": (0..size).map(member).collect::<Value>()})
    };
    plan(vec![change(
        "github_team_members",
        0,
        &["update"],
        &members("user", 1),
        &members("User", STRIDE),
    )])
}
