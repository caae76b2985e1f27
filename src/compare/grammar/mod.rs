//! How each provider's short names relate to their qualified forms. Names are parsed, never compared by suffix.

pub(super) mod aws;
mod google;

use super::field_name::FieldName;
use super::{Comparison, DifferenceKind, shape};
use crate::catalog::{Grammar, SchemaNode};
use crate::model::Value;
use crate::quirks::opc;

/// What a list of principals is called where each gets the same. A chain of roles or of approvers has an order.
const MEMBERS: [&str; 14] = [
    "principal",
    "member",
    "role",
    "user",
    "group",
    "policy",
    "identity",
    "account",
    "admin",
    "administrator",
    "owner",
    "reader",
    "writer",
    "viewer",
];

impl Comparison<'_> {
    /// How two different texts are one name, if they are.
    pub(super) fn names(
        &self,
        place: &SchemaNode<'_>,
        [a, b]: [&str; 2],
    ) -> Option<DifferenceKind> {
        let field = (!place.facts.holds_name).then(|| FieldName(place.path()));
        let [before, after] = self.resources;
        let are_one = match place.facts.grammar? {
            Grammar::Opc => return opc::names::relate([a, b], self.own_prefix),
            Grammar::Google => google::are_one([a, b], self.resources, field),
            Grammar::Aws => {
                let unknown = aws::AwsScope::default();
                let scope = self.aws_scope.unwrap_or(&unknown);
                aws::is_short_for([a, b], before, scope, field)
                    || aws::is_short_for([b, a], after, scope, field)
            }
        };
        are_one.then_some(DifferenceKind::Prefix)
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
    if held == name || shape::is_azure_id(held) && held.eq_ignore_ascii_case(name) {
        return true;
    }
    match grammar {
        Some(Grammar::Aws) => {
            aws::may_be_short_for([held, name], holder)
                || aws::may_be_short_for([name, held], holder)
        }
        Some(Grammar::Google) => google::are_one([held, name], [holder; 2], None),
        Some(Grammar::Opc) => {
            opc::names::relate([held, name], own_prefix) == Some(DifferenceKind::Prefix)
        }
        None => false,
    }
}

/// Whether these are security groups, or principals in a list of members. Such a list grants the same in any order.
pub(super) fn are_members<'t>(
    field: FieldName<'_>,
    mut texts: impl Iterator<Item = &'t str> + Clone,
) -> bool {
    let is_principal = |text| aws::is_principal_or_policy(text) || google::is_principal(text);
    let holds_members = MEMBERS.iter().any(|kind| field.refers_to(kind));
    let are_groups = texts.clone().all(aws::is_security_group);
    (are_groups || holds_members && texts.all(is_principal)) && !field.is_sequence()
}
