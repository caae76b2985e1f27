use std::fmt;

use compact_str::CompactString;
use serde::{Serialize, Serializer};

/// Where a value stands in a resource: `forwarding_rule[1].target_port`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AttributePath(Vec<Step>);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    Key(CompactString),
    Index(usize),
}

impl AttributePath {
    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    /// The top-level attribute.
    pub fn root(&self) -> &str {
        self.keys().next().unwrap_or_default()
    }

    /// The steps without their indexes, as the catalogue names an attribute.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|step| match step {
            Step::Key(key) => Some(key.as_str()),
            Step::Index(_) => None,
        })
    }

    /// The keys, joined by dots.
    pub fn dotted(&self) -> String {
        self.keys().collect::<Vec<_>>().join(".")
    }

    pub fn has_index(&self) -> bool {
        self.0.iter().any(|step| matches!(step, Step::Index(_)))
    }

    pub fn join(&self, step: impl Into<Step>) -> Self {
        self.0.iter().cloned().chain([step.into()]).collect()
    }

    pub fn starts_with(&self, prefix: &Self) -> bool {
        self.0.starts_with(&prefix.0)
    }
}

impl From<&str> for Step {
    fn from(key: &str) -> Self {
        Self::Key(key.into())
    }
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

/// The path of a top-level attribute.
impl From<&str> for AttributePath {
    fn from(name: &str) -> Self {
        Self(vec![name.into()])
    }
}

impl FromIterator<Step> for AttributePath {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}

impl fmt::Display for AttributePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain = |key: &str| {
            !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
        };
        self.0
            .iter()
            .enumerate()
            .try_for_each(|(position, step)| match step {
                Step::Key(key) if is_plain(key) && position == 0 => f.write_str(key),
                Step::Key(key) if is_plain(key) => write!(f, ".{key}"),
                Step::Key(key) => write!(f, "[{:?}]", key.as_str()),
                Step::Index(index) => write!(f, "[{index}]"),
            })
    }
}

impl Serialize for AttributePath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
