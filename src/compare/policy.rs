//! AWS policies, in which statements and most values are sets.

use std::collections::BTreeSet;

use super::grammar::aws::account_of_root;
use crate::model::Value;

/// A statement with any other member is in another language, where the first that matches may decide.
const ELEMENTS: [&str; 9] = [
    "Sid",
    "Effect",
    "Principal",
    "NotPrincipal",
    "Action",
    "NotAction",
    "Resource",
    "NotResource",
    "Condition",
];

/// One form for all wordings of a policy; `None` for any other document.
pub fn canonical(document: &Value) -> Option<Value> {
    let statements = document.get("Statement")?.members();
    let statement = |statement: &Value| {
        statement.get("Effect")?;
        statement
            .entries()
            .all(|(name, _)| ELEMENTS.contains(&name))
            .then_some(())?;
        let fields = statement
            .entries()
            .filter(|(name, value)| !(*name == "Sid" && value.as_str() == Some("")));
        Some(Value::object(
            fields.map(|(name, value)| (name, field(name, value))),
        ))
    };
    let statements: BTreeSet<_> = statements.iter().map(statement).collect::<Option<_>>()?;
    Some(document.with([("Statement", statements.into_iter().collect())]))
}

fn field(name: &str, value: &Value) -> Value {
    match name {
        "Action" | "NotAction" | "Resource" | "NotResource" => set(value, |text| text),
        // `"*"` is no map, and so stays apart from `{"AWS": "*"}`.
        "Principal" | "NotPrincipal" => each(value, |kind, names| match kind {
            "AWS" => set(names, |name| account_of_root(name).unwrap_or(name)),
            _ => set(names, |name| name),
        }),
        "Condition" => each(value, |_, tests| {
            each(tests, |_, values| set(values, |text| text))
        }),
        _ => value.clone(),
    }
}

/// IAM reads `true` as `"true"`, and `1` as `"1"`.
fn set(value: &Value, respell: impl Fn(&str) -> &str) -> Value {
    let member = |item: &Value| {
        item.scalar()
            .map_or_else(|| item.clone(), |text| respell(text).into())
    };
    value
        .members()
        .iter()
        .map(member)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}

fn each(value: &Value, convert: impl Fn(&str, &Value) -> Value) -> Value {
    match value {
        Value::Map(_) => Value::object(
            value
                .entries()
                .map(|(key, entry)| (key, convert(key, entry))),
        ),
        _ => value.clone(),
    }
}
