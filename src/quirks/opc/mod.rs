//! Oracle Compute Classic, whose provider drops the owner from the names that it stores.

pub(super) mod lost_owner;
pub mod names;
