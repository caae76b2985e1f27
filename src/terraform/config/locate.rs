//! From an attribute's path to the place where it is written.

use super::syntax::{Block, Expr, Kind};
use crate::model::{Span, Step};

/// The deepest part of `path` that `block` writes out.
pub fn in_block(block: &Block, path: &[Step]) -> Span {
    let [Step::Key(name), rest @ ..] = path else {
        return block.header.clone();
    };
    if let Some(attribute) = block.body.attribute(name) {
        return Span {
            file: attribute.file.clone(),
            range: in_expression(&attribute.value, rest).range.clone(),
        };
    }
    let nested: Vec<_> = block
        .body
        .blocks
        .iter()
        .filter(|nested| nested.argument() == name)
        .collect();
    let (position, rest) = match rest {
        [Step::Index(position), rest @ ..] => (*position, rest),
        _ => (0, rest),
    };
    // From the first dynamic block on, a position no longer says which block made the element.
    match nested
        .iter()
        .take(position.saturating_add(1))
        .find(|nested| nested.is_dynamic())
    {
        Some(dynamic) => dynamic.header.clone(),
        None => match (nested.get(position), nested.first()) {
            (Some(found), _) => in_block(found, rest),
            (None, first) => first.unwrap_or(&block).header.clone(),
        },
    }
}

fn in_expression<'a>(expression: &'a Expr, path: &[Step]) -> &'a Expr {
    let [step, rest @ ..] = path else {
        return expression;
    };
    let inner = match (step, &expression.kind) {
        (Step::Key(key), _) => expression.entry(key),
        // JSON writes a lone block as an object.
        (Step::Index(0), Kind::Object(_)) => Some(expression),
        (Step::Index(index), _) => expression.items().get(*index),
    };
    inner.map_or(expression, |inner| in_expression(inner, rest))
}
