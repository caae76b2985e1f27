//! The API types its fields loosely. This reads them as the provider does.

use crate::model::Value;

/// An attribute of the state, the API's field that it comes from, and how that is read.
pub type Field = (&'static str, &'static str, Reading);

/// Gets the field, if the answer has it. With `None`, the attribute is not audited.
pub type Reading = fn(Option<&Value>) -> Option<Value>;

pub fn read(api: &Value, fields: &[Field]) -> Value {
    Value::object(
        fields
            .iter()
            .filter_map(|(name, field, reading)| Some((*name, reading(api.get(field))?))),
    )
}

/// A text that every such object has.
pub fn text(field: Option<&Value>) -> Option<Value> {
    Some(field?.text().into())
}

/// A text that the API may leave out when it is empty.
pub fn optional(field: Option<&Value>) -> Option<Value> {
    Some(field.map_or("", Value::text).into())
}

pub fn flag(field: Option<&Value>) -> Option<Value> {
    Some(field?.is_true().into())
}

pub fn number(field: Option<&Value>) -> Option<Value> {
    field.map(|number| {
        if number.is_null() {
            0.into()
        } else {
            number.clone()
        }
    })
}

/// A lone text is a list of one.
pub fn list(field: Option<&Value>) -> Option<Value> {
    Some(match field {
        Some(list @ Value::List(_)) => list.clone(),
        lone => lone
            .filter(|lone| !lone.is_empty())
            .cloned()
            .into_iter()
            .collect(),
    })
}

pub fn sorted(field: Option<&Value>) -> Option<Value> {
    list(field).as_ref().map(Value::sorted)
}
