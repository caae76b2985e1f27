//! Why an edit is not made.

/// A clause that follows "Not edited:".
pub type SkipReason = String;

pub const COMPUTED: &str = "its value comes from an expression";
pub const SHARES_LINE: &str =
    "it shares a line with something else; run `terraform fmt` and give it its own";
pub const UNPROVEN: &str = "the edit could not be shown to change nothing else";
