//! The types that exist to hold a secret. An old state does not mark it, so `show` prints only what is surely public.

use super::MASK;
use crate::compare::words;
use crate::model::{AttributePath, Value};
use crate::predict::Instance;

const SECRET_TYPES: [&str; 5] = ["password", "secret", "token", "credential", "key"];
const PUBLIC_FIELDS: [&str; 5] = ["id", "ids", "arn", "name", "names"];

pub fn may_hold_secret(type_name: &str) -> bool {
    // The first word is the provider's.
    let mut words = type_name.split('_').skip(1);
    words.any(|word| SECRET_TYPES.iter().any(|secret| word.contains(secret)))
}

/// `value` with no text but IDs, names, dates and the literals of the argument that sets it.
pub fn public_part(instance: &Instance<'_>, path: &AttributePath, value: &Value) -> Value {
    let configuration = instance.root_module.configuration.as_ref();
    let source = configuration.and_then(|configuration| {
        instance.argument(path.root())?;
        let span = configuration.locate(instance.address(), Some(&path.root().into()))?;
        configuration.text(&span.file)?.get(span.range)
    });
    in_field(
        path.keys().last().unwrap_or_default(),
        value,
        source.unwrap_or_default(),
    )
}

fn in_field(field: &str, value: &Value, source: &str) -> Value {
    match value {
        Value::Text(text) if !text.is_empty() => {
            let is_label = words(field)
                .pop()
                .is_some_and(|it| PUBLIC_FIELDS.contains(&it.as_str()));
            let is_date = text.parse::<jiff::civil::Date>().is_ok()
                || text.parse::<jiff::Timestamp>().is_ok();
            let is_public = is_label || is_date || source.contains(&value.to_string());
            if is_public {
                value.clone()
            } else {
                MASK.into()
            }
        }
        Value::List(items) => items
            .iter()
            .map(|item| in_field(field, item, source))
            .collect(),
        Value::Map(_) => Value::object(
            value
                .entries()
                .map(|(key, it)| (key, in_field(key, it, source))),
        ),
        _ => value.clone(),
    }
}
