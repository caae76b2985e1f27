//! The wording that the two rules about moved objects share.

use crate::model::Address;
use crate::rules::context::InstanceContext;

pub fn moved_block(from: &Address, to: &Address) -> String {
    format!("moved {{\n  from = {from}\n  to   = {to}\n}}")
}

/// " with its objects", for an object that holds data.
pub fn with_data(context: &InstanceContext<'_, '_>) -> String {
    context
        .changes
        .data_in(context.id)
        .map(|data| format!(" with {data}"))
        .unwrap_or_default()
}
