//! Wording and edits that several rules share.

pub mod drift;
pub mod false_diff;
pub mod moved;
pub mod parent_id;
pub mod stored_spelling;
pub mod stored_value;
pub mod variables;
