//! Wording and edits that several rules share.

pub mod false_diff;
pub mod parent_id;
