//! Unary and binary operators.

use hcl_edit::expr::{BinaryOperator, UnaryOperator};

use super::number::{self, Ratio};
use super::term::{Data, Evaluated, Invalid, Shape, Term};
use crate::model::Value;

pub fn unary(operator: UnaryOperator, operand: &Term) -> Term {
    let result = match operator {
        UnaryOperator::Not => operand.flag().map(|flag| Value::from(!flag)),
        UnaryOperator::Neg => operand.text().and_then(number::negate),
    };
    Term::from(result.unwrap_or(Value::Unknown)).computed_from([operand])
}

pub fn binary(operator: BinaryOperator, left: Evaluated, right: Evaluated) -> Evaluated {
    if let BinaryOperator::And | BinaryOperator::Or = operator {
        return logical(operator == BinaryOperator::Or, [left, right]);
    }
    let (left, right) = (left?, right?);
    let ratio = |term: &Term| Ratio::parse(term.text()?);
    let result = match operator {
        BinaryOperator::Eq => equal(&left, &right).map(Value::from),
        BinaryOperator::NotEq => equal(&left, &right).map(|same| Value::from(!same)),
        _ if left.is_null() || right.is_null() => return Err(Invalid),
        _ => ratio(&left)
            .zip(ratio(&right))
            .and_then(|(left, right)| left.apply(operator, right)),
    };
    Ok(Term::from(result.unwrap_or(Value::Unknown)).computed_from([&left, &right]))
}

/// Either operand settles the result by being `decisive`, whatever the other is.
fn logical(decisive: bool, operands: [Evaluated; 2]) -> Evaluated {
    let flags = operands
        .each_ref()
        .map(|operand| operand.as_ref().ok().and_then(Term::flag));
    let result = match flags {
        _ if flags.contains(&Some(decisive)) => decisive.into(),
        [Some(_), Some(_)] => (!decisive).into(),
        _ => Value::Unknown,
    };
    Ok(Term::from(result).computed_from(operands.iter().flatten()))
}

/// `None` where the answer turns on an unknown, or on a type that is not tracked.
pub fn equal(left: &Term, right: &Term) -> Option<bool> {
    match (&left.data, &right.data) {
        _ if left.is_unknown() || right.is_unknown() => None,
        (Data::Scalar(a), Data::Scalar(b)) => {
            // A flatmap holds numbers and booleans as text.
            let is_from_state = left.origin.has_references() || right.origin.has_references();
            (a == b || a.scalar() != b.scalar() || !is_from_state).then(|| a == b)
        }
        (Data::Scalar(_), _) | (_, Data::Scalar(_)) => Some(false),
        (Data::Collection(a), Data::Collection(b)) => {
            if a.is_stored() || b.is_stored() {
                return (a.keys.is_none() && b.keys.is_none() && a.items.len() != b.items.len())
                    .then_some(false);
            }
            if a.keys != b.keys || a.items.len() != b.items.len() {
                return Some(false);
            }
            let answers: Vec<_> = a
                .items
                .iter()
                .zip(&b.items)
                .map(|(a, b)| equal(&left.lend(a), &right.lend(b)))
                .collect();
            if answers.contains(&Some(false)) {
                return Some(false);
            }
            // Two empty lists are equal only if their elements would have one type.
            let is_same_type =
                a.shape == b.shape && (a.shape == Shape::Structural || !a.items.is_empty());
            (is_same_type && !answers.contains(&None)).then_some(true)
        }
        _ => None,
    }
}
