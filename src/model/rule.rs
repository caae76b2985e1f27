use std::fmt;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    HiddenDestroy,
    DataLoss,
    TwoOwners,
    PerpetualDiff,
    UnsetArgument,
    MissingMoved,
    IndexShift,
    DeferredRead,
    WrongEnvironmentRevision,
    StrippedPrefix,
    ReorderedList,
    EquivalentValue,
    NameReference,
    LostComputedValue,
    Changed,
    Missing,
    Unmanaged,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    FalseDiff,
    Hazard,
    Drift,
}

impl Rule {
    pub fn id(self) -> &'static str {
        match self {
            Self::HiddenDestroy => "hidden-destroy",
            Self::DataLoss => "data-loss",
            Self::TwoOwners => "two-owners",
            Self::PerpetualDiff => "perpetual-diff",
            Self::UnsetArgument => "unset-argument",
            Self::MissingMoved => "missing-moved",
            Self::IndexShift => "index-shift",
            Self::DeferredRead => "deferred-read",
            Self::WrongEnvironmentRevision => "wrong-environment-revision",
            Self::StrippedPrefix => "stripped-prefix",
            Self::ReorderedList => "reordered-list",
            Self::EquivalentValue => "equivalent-value",
            Self::NameReference => "name-reference",
            Self::LostComputedValue => "lost-computed-value",
            Self::Changed => "changed",
            Self::Missing => "missing",
            Self::Unmanaged => "unmanaged",
        }
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::HiddenDestroy | Self::DataLoss | Self::TwoOwners => Kind::Hazard,
            Self::Changed | Self::Missing | Self::Unmanaged => Kind::Drift,
            _ => Kind::FalseDiff,
        }
    }

    pub fn summary(self) -> &'static str {
        match self {
            Self::HiddenDestroy => "A resource dies with its parent, and the plan does not list it",
            Self::DataLoss => "A resource that holds data is destroyed",
            Self::TwoOwners => "Two resources manage one thing, and each apply undoes the other",
            Self::PerpetualDiff => "The plan asks again for what the last apply asked for",
            Self::UnsetArgument => {
                "A change differs only in arguments that the configuration does not set"
            }
            Self::MissingMoved => {
                "An object is destroyed at one address and created, the same, at another"
            }
            Self::IndexShift => "The instances of a `count` list take over each other's values",
            Self::DeferredRead => {
                "A data source is read only at apply, though its arguments are known"
            }
            Self::WrongEnvironmentRevision => {
                "A deployment follows a revision that this state did not upload"
            }
            Self::StrippedPrefix => "One name, with and without its qualifying prefix",
            Self::ReorderedList => "The same elements in another order, where order has no meaning",
            Self::EquivalentValue => "Two spellings of one value",
            Self::NameReference => "A reference by name, not by ID",
            Self::LostComputedValue => {
                "The state lacks a nested value, or holds it on the wrong element"
            }
            Self::Changed => "The live object really differs from the state",
            Self::Missing => "The live object is gone",
            Self::Unmanaged => "A live object that no state holds",
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id())
    }
}
