//! The values of the root module's variables.

use std::collections::BTreeMap;
use std::path::Path;

use compact_str::CompactString;

use super::syntax::Attribute;
use super::{Problem, Texts};
use crate::files;
use crate::model::Value;

/// Where a variable's value comes from.
#[derive(Clone, Debug)]
pub enum Origin {
    Default,
    File(Attribute),
    /// `TF_VAR_name`.
    Environment,
    /// `--var`, or the `TF_CLI_ARGS` variable that holds a `-var`.
    Given(&'static str),
}

#[derive(Clone, Debug, Default)]
pub struct Variables {
    pub(super) values: BTreeMap<CompactString, Value>,
    /// Without those that are unknown, or that only a plan gives.
    pub(super) origins: BTreeMap<CompactString, Origin>,
    pub(super) texts: Texts,
    pub(super) secrets: Vec<Value>,
    pub(super) problems: Vec<Problem>,
}

impl Variables {
    pub fn origin(&self, name: &str) -> Option<&Origin> {
        self.origins.get(name)
    }

    /// Whether nothing that was read sets the variable.
    pub fn has_default(&self, name: &str) -> bool {
        matches!(self.origin(name), Some(Origin::Default))
    }

    /// "var.region is from prod.tfvars".
    pub fn provenance(&self, name: &str) -> Option<String> {
        Some(match self.origin(name)? {
            Origin::Default => format!("var.{name} is taken to have its default"),
            Origin::File(assignment) => {
                format!("var.{name} is from {}", files::display(&assignment.file))
            }
            Origin::Environment => format!("var.{name} is from TF_VAR_{name}"),
            Origin::Given(option) => format!("var.{name} is from {option}"),
        })
    }

    pub fn text(&self, file: &Path) -> Option<&str> {
        self.texts.get(file).map(AsRef::as_ref)
    }

    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The values of the variables declared sensitive or ephemeral, with those that a stronger source replaced.
    pub fn secrets(&self) -> Vec<Value> {
        self.secrets.clone()
    }

    pub fn named(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.values
            .iter()
            .map(|(name, value)| (name.as_str(), value))
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.values.get(name)
    }
}
