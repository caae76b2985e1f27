use serde::{Deserialize, Serialize};

use super::{Address, AttributePath, Value};

/// What a plan says of one instance.
#[derive(Clone, Debug, Default)]
pub struct Change {
    pub action: Action,
    pub reason: Reason,
    /// The object after the refresh; null if there is none.
    pub refreshed: Value,
    pub planned: Value,
    /// `None` where the plan is too old to say what forces a replacement.
    pub replace_paths: Option<Vec<AttributePath>>,
    /// What the state held, where the refresh found something else.
    pub before_refresh: Option<Value>,
    /// The refresh found the object gone.
    pub gone: bool,
    /// Where a `moved` block takes it from.
    pub previous_address: Option<Address>,
    /// An `import` block brings the object into the state.
    pub is_import: bool,
    pub sensitive: Vec<AttributePath>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    #[default]
    NoOp,
    Create,
    Update,
    Replace,
    Delete,
    /// Leaves the state and lives on, perhaps beside a successor.
    Forget,
    /// A data source is read only at apply.
    Read,
}

impl Action {
    pub fn destroys(self) -> bool {
        matches!(self, Self::Replace | Self::Delete)
    }

    pub fn leaves_state(self) -> bool {
        matches!(self, Self::Delete | Self::Forget)
    }
}

/// Why an object is replaced or deleted, or a data source deferred.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reason {
    /// An attribute forces the replacement, or the plan gives no reason.
    #[default]
    Attributes,
    Tainted,
    Requested,
    Triggered,
    NoBlock,
    NoModule,
    NoKey,
    NoIndex,
    /// The block has gone from `count` to `for_each`, or the like.
    WrongRepetition,
    /// The data source's arguments are known, and it waits for a change that it depends on.
    DependencyPending,
    ArgumentsUnknown,
}
