//! Wording and edits that several rules share.

pub mod drift;
pub mod false_diff;
pub mod parent_id;
pub mod variables;
