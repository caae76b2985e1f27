//! How each provider's short names relate to their qualified forms. Names are parsed, never compared by suffix.

pub(super) mod aws;
mod google;

use super::{DifferenceKind, shape};
use crate::catalog::Grammar;
use crate::model::Value;
use crate::quirks::opc;

/// How two different texts are one name, if they are. `resources` say what a short name is relative to.
pub(super) fn relate(
    grammar: Grammar,
    names: [&str; 2],
    resources: [&Value; 2],
    own_prefix: Option<&str>,
) -> Option<DifferenceKind> {
    match grammar {
        Grammar::Aws => aws::are_one(names, resources).then_some(DifferenceKind::Prefix),
        Grammar::Google => google::are_one(names, resources).then_some(DifferenceKind::Prefix),
        Grammar::Opc => opc::names::relate(names, own_prefix),
    }
}

/// Whether a name that `holder` has means the object that goes by `name`.
pub fn refers_to(
    grammar: Option<Grammar>,
    held: &str,
    name: &str,
    holder: &Value,
    own_prefix: Option<&str>,
) -> bool {
    held == name
        || shape::is_azure_id(held) && held.eq_ignore_ascii_case(name)
        || grammar.and_then(|grammar| relate(grammar, [held, name], [holder; 2], own_prefix))
            == Some(DifferenceKind::Prefix)
}

/// Whether the text is a security group or a principal. A list of those grants the same in any order.
pub(super) fn is_member(text: &str) -> bool {
    aws::is_member(text) || google::is_member(text)
}
