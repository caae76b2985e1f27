//! The catalogue's file format, which docs/catalogue.md describes key by key.

use std::collections::BTreeMap;

use semver::{Version, VersionReq};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use super::connection::ConnectionEntry;
use super::refusal::{LockEntry, ProtectionEntry};
use super::type_entry::{DataEntry, OwnersEntry, SingletonEntry};
use crate::model::{Pattern, Value};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct File {
    #[serde(default)]
    pub provider: Vec<ProviderEntry>,
    #[serde(default)]
    pub attribute: Vec<Spanned<AttributeEntry>>,
    #[serde(default)]
    pub reference: Vec<Spanned<ReferenceEntry>>,
    #[serde(default)]
    pub data: Vec<DataEntry>,
    #[serde(default)]
    pub owners: Vec<Spanned<OwnersEntry>>,
    #[serde(default)]
    pub singleton: Vec<Spanned<SingletonEntry>>,
    #[serde(default)]
    pub connection: Vec<Spanned<ConnectionEntry>>,
    #[serde(default)]
    pub protection: Vec<ProtectionEntry>,
    #[serde(default)]
    pub lock: Vec<LockEntry>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProviderEntry {
    pub name: String,
    pub audited: Vec<String>,
    #[serde(default)]
    pub hints: Vec<Hint>,
}

/// An attribute that a type has had since a known version.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hint {
    #[serde(rename = "type")]
    pub type_name: String,
    pub path: String,
    pub since: Version,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AttributeEntry {
    #[serde(rename = "type")]
    pub types: Patterns,
    #[serde(default)]
    pub path: Patterns,
    #[serde(default)]
    pub name: Patterns,
    #[serde(default)]
    pub when: Conditions,
    #[serde(default)]
    pub unless: Conditions,
    pub versions: Option<VersionReq>,
    #[cfg_attr(
        not(test),
        expect(dead_code, reason = "it is for whoever reads the catalogue")
    )]
    pub source: Option<String>,

    pub order: Option<Order>,
    pub key: Option<String>,
    pub equal: Option<Vec<Normaliser>>,
    pub synonyms: Option<Vec<Vec<Value>>>,
    pub default: Option<Value>,
    pub default_field: Option<String>,
    pub api_default: Option<Value>,
    pub inherited: Option<Inherited>,
    pub irrelevant: Option<bool>,
    pub opaque: Option<bool>,
    pub grammar: Option<Grammar>,
    pub zone: Option<String>,
    pub masked: Option<String>,
    pub encrypted: Option<String>,
    pub secret: Option<bool>,
    pub remedy: Option<String>,

    pub replaces: Option<bool>,
    pub update: Option<Update>,
    pub computed: Option<bool>,
    pub assigned: Option<bool>,
    pub forgiven: Option<Vec<Normaliser>>,
    pub hashed_on: Option<Vec<String>>,
    pub read: Option<Read>,
    pub stores: Option<Stores>,
    pub drift: Option<Drift>,
    pub restates: Option<String>,
}

/// The resource whose attribute of the same name the API copies, where the configuration leaves it out.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Inherited {
    /// Its type.
    pub from: String,
    /// The attribute that holds its `id`.
    pub by: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReferenceEntry {
    #[serde(rename = "type")]
    pub types: Patterns,
    pub parent: Patterns,
    /// Each path of the child, with the paths of the parent whose value it may hold.
    #[serde(default, rename = "match")]
    pub matches: BTreeMap<String, OneOrMore<String>>,
    pub below: Option<String>,
    /// `below` tells upper from lower case.
    #[serde(default)]
    pub exact_case: bool,
    #[serde(default)]
    pub scope: OneOrMore<String>,
    #[serde(default)]
    pub global: bool,
    pub dies: Option<bool>,
    #[serde(default)]
    pub blocks: bool,
    #[serde(default)]
    pub when: Conditions,
    #[serde(default)]
    pub unless: Conditions,
    /// Conditions on the child, under which it neither dies nor blocks.
    #[serde(default)]
    pub except: Conditions,
    pub caveat: Option<String>,
    pub by_name: Option<String>,
    #[serde(default)]
    pub creation_only: bool,
    pub by_id: Option<String>,
    pub by_id_versions: Option<VersionReq>,
    #[cfg_attr(
        not(test),
        expect(dead_code, reason = "it is for whoever reads the catalogue")
    )]
    pub source: Option<String>,
}

impl AttributeEntry {
    pub(super) fn mistake(&self) -> Option<&'static str> {
        (self.path.0.is_empty() == self.name.0.is_empty())
            .then_some("an attribute entry needs either `path` or `name`")
    }
}

impl ReferenceEntry {
    pub(super) fn mistake(&self) -> Option<&'static str> {
        if self
            .by_name
            .as_ref()
            .is_some_and(|path| !self.matches.contains_key(path))
        {
            Some("`by_name` must be one of the paths in `match`")
        } else if self.blocks && self.dies == Some(true) {
            Some("a child either `dies` with its parent or `blocks` its deletion")
        } else if (self.blocks || self.dies != Some(false))
            && self.matches.is_empty() == self.below.is_none()
        {
            Some("a reference entry needs either `match` or `below`")
        } else {
            None
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Order {
    Unordered,
    Sorted,
    Set,
    Significant,
}

/// In the order in which they apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Normaliser {
    Whitespace,
    Alias,
    Case,
    Location,
    InZone,
    TrailingDot,
    Network,
    HostPrefix,
    Number,
    Float32,
    Quantity,
    Seconds,
    Timestamp,
    Clock,
    Policy,
    Synonyms,
    Sha1,
    Empty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Grammar {
    Aws,
    Google,
    Opc,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Read {
    #[default]
    Always,
    Never,
    IfSet,
    IfStored,
    ByPosition,
    FindsBy,
    FailsIfGone,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stores {
    #[default]
    AsIs,
    FinalDot,
    WithoutOwnPrefix,
    WithoutAnyPrefix,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Drift {
    #[default]
    IfStored,
    Always,
    IfSet,
    IfConfigured,
    IfUndone,
    Never,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Update {
    #[default]
    InPlace,
    ReplacesToLower,
    ReplacesToRemove,
    RefusesToLower,
    AddsAndRemoves,
    NeverSent,
    OnlyIfResized,
    NeverSentIfBlank,
}

/// A text, or a list of texts.
#[derive(Debug)]
pub struct OneOrMore<T>(pub Vec<T>);

pub type Patterns = OneOrMore<Pattern>;

impl<T> Default for OneOrMore<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: for<'a> From<&'a str>> Deserialize<'de> for OneOrMore<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let texts: Option<_> = value
            .members()
            .iter()
            .map(|item| item.scalar().map(T::from))
            .collect();
        texts
            .map(Self)
            .ok_or_else(|| serde::de::Error::custom("expected a text or a list of texts"))
    }
}

impl Patterns {
    pub fn matches(&self, text: &str) -> bool {
        self.0.iter().any(|pattern| pattern.matches(text))
    }
}

/// What fields must hold, such as `{ type = ["CNAME", "MX"] }`.
#[derive(Debug, Default, Deserialize)]
pub struct Conditions(BTreeMap<String, Patterns>);

impl Conditions {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// As [`hold`](Self::hold), for an `unless`: with no conditions it rules nothing out.
    pub fn rule_out(&self, block: &Value, resource: &Value) -> bool {
        !self.is_empty() && self.hold(block, resource)
    }

    /// Each field is looked for in `block`, then in `resource`. Of a list, one element will do.
    pub fn hold(&self, block: &Value, resource: &Value) -> bool {
        self.0.iter().all(|(name, patterns)| {
            let field = block.get(name).unwrap_or(&resource[name.as_str()]);
            let texts = [field].into_iter().chain(field.items()).map(Value::text);
            texts
                .filter(|text| !text.is_empty())
                .any(|text| patterns.matches(text))
        })
    }
}
