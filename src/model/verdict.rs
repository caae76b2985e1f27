use std::collections::BTreeMap;

use serde::Serialize;

use super::{Action, Address};

/// What explains a difference, or a whole change. A change takes the first that one of its differences has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Nothing else explains it, so someone must read it.
    Direct,
    /// It undoes what the refresh found.
    Drift,
    /// It was applied before and is back, or two owners undo each other.
    Perpetual,
    /// One object under two addresses.
    Moved,
    /// It comes from another change.
    Follows,
    /// It is shown to be no difference.
    False,
}

/// One change of a plan, with its verdict.
#[derive(Clone, Debug)]
pub struct JudgedChange {
    pub source: String,
    pub address: Address,
    pub action: Action,
    pub verdict: Verdict,
    /// The changes at which the chains start that reach this one.
    pub roots: Vec<Address>,
    /// From 1, and unique in a report.
    pub group: usize,
}

/// Changes of a plan that can be read as one, with what follows from them. It holds no secret.
#[derive(Clone, Debug)]
pub struct PlanCause {
    pub source: String,
    pub verdict: Verdict,
    pub action: Action,
    /// Never empty.
    pub addresses: Vec<Address>,
    /// What the changes do, a phrase for each difference.
    pub edits: Vec<String>,
    pub followers: BTreeMap<Action, usize>,
    /// The followers that are destroyed and hold data.
    pub followers_with_data: Vec<Address>,
}

impl PlanCause {
    pub fn needs_reading(&self) -> bool {
        self.verdict <= Verdict::Drift
    }
}
