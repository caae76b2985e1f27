//! The vocabulary that every stage shares. Imports nothing of ours.

mod address;
mod change;
mod configured;
mod connection;
mod detail;
mod finding;
mod number;
mod observation;
mod path;
mod pattern;
mod report;
mod resource;
mod rule;
mod value;
mod value_serde;
mod verdict;

pub use address::{Address, InstanceKey, Mode, ModulePath, ModuleStep};
pub use change::{Action, Change, Reason};
pub use configured::{
    Argument, Configured, Lifecycle, ProviderBlock, Reference, Span, VariableUse,
};
pub use connection::Connection;
pub use detail::{Column, ResourceDetail, Row};
pub use finding::{Effect, Excerpt, Finding, Location, Repair, Severity, Values, View};
pub use number::Number;
pub use observation::{
    Alias, BundleMismatch, Context, LastChanged, Live, LiveInstance, NameLookup, Observation,
    Related, Revisions, UnmanagedObject,
};
pub use path::{AttributePath, Step};
pub use pattern::Pattern;
pub use report::{
    Account, Coverage, PlanSize, Remark, Report, SkipReason, SkippedRoot, Source, Status,
};
pub use resource::{ProviderRef, Resource};
pub use rule::{Kind, Rule};
pub use value::Value;
pub use verdict::{JudgedChange, PlanCause, Verdict};
