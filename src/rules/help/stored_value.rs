//! How to write an argument as the provider stores it.

use crate::compare::Difference;
use crate::model::{AttributePath, InstanceKey, Value};
use crate::rules::context::InstanceContext;
use crate::secrets::only_differences;

/// Longer values are not copied from a terminal.
const MOST_BYTES: usize = 200;

/// The line that asks for the stored side of a difference. `None` for a secret, several lines, a block, or nothing at all.
pub fn stored_line(
    context: &InstanceContext<'_, '_>,
    difference: &Difference<'_>,
) -> Option<String> {
    let path = argument_path(&difference.left_path);
    let stored = context.instance.refreshed.at(&path);
    let [shown] = only_differences([Some(&context.mask(&path, stored))]);
    let is_public = shown.as_ref() == Some(stored);
    let written = hcl(stored).filter(|text| is_public && text.len() <= MOST_BYTES)?;
    Some(format!("{} = {written}", path.keys().last()?))
}

/// The argument that holds `path`: without the index of a list's element, or the key of a map's entry.
pub fn argument_path(path: &AttributePath) -> AttributePath {
    use crate::model::Step::{Index, Key};
    let steps = path.steps();
    let ends_argument = |(position, step): (usize, &_)| {
        matches!(
            (step, steps.get(position + 1), steps.get(position + 2)),
            (Key(_), None | Some(Key(_)), _) | (Key(_), Some(Index(_)), None)
        )
    };
    let last = steps
        .iter()
        .enumerate()
        .position(ends_argument)
        .unwrap_or(0);
    steps.iter().take(last + 1).cloned().collect()
}

fn hcl(value: &Value) -> Option<String> {
    let joined = |parts: Option<Vec<String>>| Some(parts?.join(", "));
    match value {
        Value::Null | Value::Unknown => None,
        Value::Text(text) => Some(InstanceKey::quoted(text)),
        Value::List(items) if items.iter().any(|item| item.scalar().is_none()) => None,
        Value::List(items) => Some(format!("[{}]", joined(items.iter().map(hcl).collect())?)),
        Value::Map(_) if value.is_empty() => Some("{}".into()),
        Value::Map(_) => {
            let set = value.entries().filter(|(_, field)| !field.is_null());
            let entry = |(key, field): (&str, &Value)| {
                Some(format!("{} = {}", InstanceKey::quoted(key), hcl(field)?))
            };
            Some(format!("{{ {} }}", joined(set.map(entry).collect())?))
        }
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
    }
}
