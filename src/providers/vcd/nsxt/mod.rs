//! The mappings of the JSON API's objects.

pub mod balancer;
pub mod firewall;
pub mod gateway;
pub mod org_network;
pub mod tunnel;
pub mod vdc_group;

use crate::model::Value;
use crate::providers::view::{View, each_of};

/// Each attribute with the field that holds it, which may lead into nested objects.
type Fields = [(&'static str, &'static str)];

trait WithFields {
    /// For fields that every API version has, and that an answer may leave out when they are empty.
    fn fields(self, object: &Value, fields: &Fields) -> Self;

    /// For fields that only newer API versions have. One that is null or left out is not audited, and
    /// of two for one attribute the later stands.
    fn newer_fields(self, object: &Value, fields: &Fields) -> Self;
}

impl WithFields for View<'_> {
    fn fields(self, object: &Value, fields: &Fields) -> Self {
        fields.iter().fold(self, |view, (name, path)| {
            view.set(name, field(object, path).clone())
        })
    }

    fn newer_fields(self, object: &Value, fields: &Fields) -> Self {
        fields.iter().fold(self, |view, (name, path)| {
            view.set_some(
                name,
                Some(field(object, path).clone()).filter(|it| !it.is_null()),
            )
        })
    }
}

fn field<'a>(object: &'a Value, path: &str) -> &'a Value {
    path.split('.').fold(object, |value, key| &value[key])
}

fn view_of<'a>(object: &'a Value, fields: &Fields) -> View<'a> {
    View::of(object).fields(object, fields)
}

/// Like [`view_of`], with the name and description that most objects have.
fn described<'a>(object: &'a Value, fields: &Fields) -> View<'a> {
    view_of(object, fields).copy_or_empty(&["name", "description"])
}

/// A list that the API leaves out, or sends as null, is empty.
fn texts(list: &Value) -> Value {
    each_of(list, Value::clone)
}

/// The IDs in a list of references.
fn ids(references: &Value) -> Value {
    each_of(references, |reference| reference["id"].clone())
}

/// An object that may be null, as a nested block.
fn block(object: &Value, fields: &Fields) -> Value {
    let present = Some(object).filter(|object| !object.is_null());
    present
        .into_iter()
        .map(|object| view_of(object, fields).finish())
        .collect()
}

fn ip_range(range: &Value) -> Value {
    view_of(
        range,
        &[
            ("start_address", "startAddress"),
            ("end_address", "endAddress"),
        ],
    )
    .finish()
}

fn ip_ranges(subnet: &Value) -> Value {
    each_of(&subnet["ipRanges"]["values"], ip_range)
}
