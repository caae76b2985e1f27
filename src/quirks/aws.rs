//! IAM policy documents, which the AWS provider renders without asking any API.

use crate::model::Value;

const DOCUMENT: &str = "aws_iam_policy_document";
const DEFAULT_VERSION: &str = "2012-10-17";

/// The attributes that a policy document with these arguments has. `None` where it merges other documents.
pub(super) fn render(type_name: &str, arguments: &Value) -> Option<Value> {
    let is_own = |name: &str| ["statement", "version", "policy_id"].contains(&name);
    let merges = arguments
        .entries()
        .any(|(name, value)| !is_own(name) && !value.is_empty());
    if type_name != DOCUMENT || merges || arguments.has_unknown() {
        return None;
    }
    let statements = arguments["statement"]
        .members()
        .iter()
        .map(statement)
        .collect();
    let document = without_empty([
        ("Version", or(&arguments["version"], DEFAULT_VERSION)),
        ("Id", arguments["policy_id"].clone()),
        ("Statement", statements),
    ]);
    // The data source takes `&{…}` for a policy variable.
    let text = Value::from(document.to_string().replace("&{", "${"));
    Some(Value::object([
        ("json", text.clone()),
        ("minified_json", text),
    ]))
}

fn statement(block: &Value) -> Value {
    let conditions = block["condition"].items();
    let operator = |condition: &Value| {
        let alike = conditions
            .iter()
            .filter(|other| other["test"] == condition["test"]);
        (
            condition["test"].text().to_owned(),
            merged(alike, "variable", "values"),
        )
    };
    without_empty([
        ("Sid", block["sid"].clone()),
        ("Effect", or(&block["effect"], "Allow")),
        ("Action", block["actions"].clone()),
        ("NotAction", block["not_actions"].clone()),
        ("Resource", block["resources"].clone()),
        ("NotResource", block["not_resources"].clone()),
        (
            "Principal",
            merged(block["principals"].items().iter(), "type", "identifiers"),
        ),
        (
            "NotPrincipal",
            merged(
                block["not_principals"].items().iter(),
                "type",
                "identifiers",
            ),
        ),
        ("Condition", Value::object(conditions.iter().map(operator))),
    ])
}

/// A map from each block's `key` to the `list` of all blocks with that key.
fn merged<'v>(blocks: impl Iterator<Item = &'v Value> + Clone, key: &str, list: &str) -> Value {
    Value::object(blocks.clone().map(|block| {
        let alike = blocks.clone().filter(|other| other[key] == block[key]);
        (
            block[key].text(),
            alike
                .flat_map(|other| other[list].members())
                .cloned()
                .collect(),
        )
    }))
}

/// A policy in one of its spellings: each value a sorted list of texts, and no empty `Sid`. Any other document is kept.
pub(super) fn canonical(document: Value) -> Value {
    let Some(statements) = document.get("Statement") else {
        return document;
    };
    let field = |(name, value): (&str, &Value)| match name {
        "Principal" | "NotPrincipal" if value.text() == "*" => (
            name.to_owned(),
            as_lists(&Value::object([("*", value.clone())])),
        ),
        _ => (name.to_owned(), as_lists(value)),
    };
    let statement = |statement: &Value| {
        Value::object(
            statement
                .entries()
                .filter(|(_, value)| !value.is_empty())
                .map(field),
        )
    };
    document.with([(
        "Statement",
        statements.members().iter().map(statement).collect(),
    )])
}

fn as_lists(value: &Value) -> Value {
    if let Value::Map(_) = value {
        return Value::object(value.entries().map(|(key, field)| (key, as_lists(field))));
    }
    let as_text = |member: &Value| member.scalar().map_or_else(|| member.clone(), Value::from);
    let mut members: Vec<_> = value.members().iter().map(as_text).collect();
    members.sort();
    members.dedup();
    members.into_iter().collect()
}

fn or(value: &Value, default: &str) -> Value {
    if value.is_empty() {
        default.into()
    } else {
        value.clone()
    }
}

fn without_empty<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::object(entries.into_iter().filter(|(_, value)| !value.is_empty()))
}
