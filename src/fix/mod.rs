//! From findings to edits of the configuration.
//!
//! `gather` drafts the edits of arguments. `fixable` stops there, for `check`. `fixer` makes them in memory, in rounds,
//! and keeps those that pass `proof`. `moved` adds blocks and changes no value, so it needs no rounds.

mod align;
mod blocks;
mod callers;
mod draft;
mod evaluated;
mod files;
mod fixable;
mod fixer;
mod gather;
mod guard;
mod hcl;
mod layout;
mod leftovers;
mod moved;
mod parent;
mod patch;
mod proof;
mod reorder;
mod repaired;
mod request;
mod skip;
mod splice;
mod summary;
mod trace;
mod trivia;
mod values;

pub use fixable::mark_fixable;
pub use fixer::Fixer;
pub use patch::Patch;
