//! Values as people read them, with their secrets masked.

use crate::compare::parse_document;
use crate::model::{AttributePath, Step, Value};
use crate::predict::Instance;
use crate::secrets::{MASK, Secrets};

pub const UNKNOWN: &str = "(unknown)";

/// `value`, which stands at `path` in `view` or is an element of the list there, fit to show.
pub fn masked(
    instance: &Instance<'_>,
    secrets: &Secrets<'_>,
    (view, path): (&Value, &AttributePath),
    value: &Value,
) -> Value {
    // In a pair of name and value, only the whole block shows that the value is secret.
    if let [above @ .., Step::Index(_), Step::Key(key)] = path.steps() {
        let block: AttributePath = path.steps()[..=above.len()].iter().cloned().collect();
        if secrets.mask(instance, &block, view.at(&block))[key.as_str()].text() == MASK {
            return MASK.into();
        }
    }
    secrets.mask_for_listing(instance, path, value)
}

/// One line, much as HCL would have it. Fields that are unset are left out.
pub fn spell(value: &Value) -> String {
    match value {
        Value::Null => "null".into(),
        Value::Unknown => UNKNOWN.into(),
        Value::Text(text) if text == MASK => MASK.into(),
        Value::List(items) => format!(
            "[{}]",
            items.iter().map(spell).collect::<Vec<_>>().join(", ")
        ),
        Value::Map(_) => {
            let set = value.entries().filter(|(_, field)| !field.is_null());
            let fields: Vec<_> = set
                .map(|(name, field)| format!("{name} = {}", spell(field)))
                .collect();
            format!("{{{}}}", fields.join(", "))
        }
        _ => value.to_string(),
    }
}

/// Where texts are JSON documents that say different things, the documents, since their layout would hide the edit.
pub fn without_layout<const N: usize>(values: [Option<Value>; N]) -> [Option<Value>; N] {
    let documents = values
        .each_ref()
        .map(|value| parse_document(value.as_ref()?.as_str()?));
    let mut parsed = documents.iter().flatten();
    match parsed
        .next()
        .is_some_and(|first| parsed.any(|other| other != first))
    {
        true => std::array::from_fn(|at| documents[at].clone().or_else(|| values[at].clone())),
        false => values,
    }
}
