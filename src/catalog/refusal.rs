//! The entries that say when a provider or an API refuses a delete, other than for a child that blocks it.

use serde::Deserialize;

use super::entry::{OneOrMore, Patterns};
use super::{Catalog, values_at};
use crate::model::Value;

/// An attribute that keeps its own object from being deleted.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProtectionEntry {
    #[serde(rename = "type")]
    pub types: Patterns,
    /// The block that holds the attribute, with dots. Empty at the top level.
    #[serde(default)]
    within: String,
    name: Patterns,
    /// The values that turn it on, in any case.
    on: OneOrMore<String>,
    #[cfg_attr(
        not(test),
        expect(dead_code, reason = "it is for whoever reads the catalogue")
    )]
    pub source: Option<String>,
}

/// A type that keeps every object at, above or below an ID from being deleted.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LockEntry {
    #[serde(rename = "type")]
    pub types: Patterns,
    /// The attribute that holds that ID.
    scope: String,
    #[cfg_attr(
        not(test),
        expect(dead_code, reason = "it is for whoever reads the catalogue")
    )]
    pub source: Option<String>,
}

impl Catalog {
    /// The name of the attribute that keeps this object from being deleted, if one does.
    pub fn protection<'v>(&self, type_name: &str, object: &'v Value) -> Option<&'v str> {
        let mut entries = self
            .protections
            .iter()
            .filter(|entry| entry.types.matches(type_name));
        entries.find_map(|entry| {
            let is_on = |value: &Value| {
                entry
                    .on
                    .0
                    .iter()
                    .any(|on| on.eq_ignore_ascii_case(value.text()))
            };
            let mut attributes = values_at(object, &entry.within)
                .into_iter()
                .flat_map(Value::entries);
            let (name, _) =
                attributes.find(|(name, value)| entry.name.matches(name) && is_on(value))?;
            Some(name)
        })
    }

    /// The ID that this object locks, if it is a lock.
    pub fn locked_scope<'v>(&self, type_name: &str, object: &'v Value) -> Option<&'v str> {
        let entry = self
            .locks
            .iter()
            .rfind(|entry| entry.types.matches(type_name))?;
        object[entry.scope.as_str()]
            .as_str()
            .filter(|scope| !scope.is_empty())
    }
}
