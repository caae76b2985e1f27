//! The entries that describe whole types: which hold data, and which manage one thing between them.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::entry::{Conditions, OneOrMore, Patterns};

/// Types whose objects hold data that a replacement does not bring back.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DataEntry {
    #[serde(rename = "type")]
    pub types: Patterns,
    /// What is lost, to follow "with": "its objects". Absent in an entry that withdraws earlier ones.
    pub holds: Option<String>,
    #[serde(default)]
    pub when: Conditions,
    #[serde(default)]
    pub unless: Conditions,
    #[cfg_attr(
        not(test),
        expect(dead_code, reason = "it is for whoever reads the catalogue")
    )]
    pub source: Option<String>,
}

/// An attribute of one type that resources of another type manage too.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OwnersEntry {
    #[serde(rename = "type")]
    pub types: Patterns,
    /// The attribute of `types`, with dots.
    pub path: String,
    pub other: Patterns,
    /// Each path of `other`, with the paths of `types` whose value it may hold.
    #[serde(rename = "match")]
    pub matches: BTreeMap<String, OneOrMore<String>>,
    /// Conditions on `other`.
    #[serde(default)]
    pub when: Conditions,
    /// `other` sets the whole value, and not one element that its own arguments spell out.
    #[serde(default)]
    pub whole: bool,
    pub remedy: Option<String>,
    #[cfg_attr(
        not(test),
        expect(dead_code, reason = "it is for whoever reads the catalogue")
    )]
    pub source: Option<String>,
}

/// Types of which a parent can have only one.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SingletonEntry {
    #[serde(rename = "type")]
    pub types: Patterns,
    /// The paths that name the parent. Two resources of one type that agree in all of them manage one object.
    pub per: OneOrMore<String>,
    #[cfg_attr(
        not(test),
        expect(dead_code, reason = "it is for whoever reads the catalogue")
    )]
    pub source: Option<String>,
}

impl OwnersEntry {
    pub(super) fn mistake(&self) -> Option<&'static str> {
        self.matches
            .is_empty()
            .then_some("an owners entry needs at least one path in `match`")
    }
}

impl SingletonEntry {
    pub(super) fn mistake(&self) -> Option<&'static str> {
        self.per
            .0
            .is_empty()
            .then_some("a singleton entry needs at least one path in `per`")
    }
}
