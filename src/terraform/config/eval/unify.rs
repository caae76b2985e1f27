//! Terraform's implicit conversions: to a common type, and into a set.

use std::fmt::Write;
use std::mem::discriminant;

use super::number::Ratio;
use super::term::{Collection, Data, Shape, Term};
use crate::model::Value;

/// Converts terms to one type. What an unknown type could change becomes unknown; `None` where no type fits.
pub fn unify(terms: &[Term]) -> Option<Vec<Term>> {
    let typed: Vec<_> = terms
        .iter()
        .filter(|term| !term.is_null() && !term.is_unknown())
        .collect();
    let each = |convert: &dyn Fn(&Term) -> Term| {
        terms
            .iter()
            .map(|term| {
                if term.is_null() || term.is_unknown() {
                    term.clone()
                } else {
                    convert(term)
                }
            })
            .collect()
    };
    let has_unknown = terms.iter().any(Term::is_unknown);
    if typed
        .iter()
        .all(|term| matches!(term.data, Data::Resource(_) | Data::Module(_)))
    {
        Some(terms.to_vec())
    } else if let Some(scalars) = typed
        .iter()
        .map(|term| term.scalar())
        .collect::<Option<Vec<_>>>()
    {
        if scalars.iter().any(|scalar| scalar.as_str().is_some()) {
            Some(each(&|term| term.lend(&Value::from(term.text()).into())))
        } else if has_unknown {
            Some(each(&|term| Term::unknown_from([term])))
        } else {
            scalars
                .is_sorted_by(|a, b| discriminant(*a) == discriminant(*b))
                .then(|| terms.to_vec())
        }
    } else if has_unknown {
        Some(each(&|term| Term::unknown_from([term])))
    } else {
        let mut unified = unify_collections(
            &typed
                .iter()
                .map(|term| term.parts())
                .collect::<Option<Vec<_>>>()?,
        )?
        .into_iter();
        terms
            .iter()
            .map(|term| {
                if term.is_null() {
                    Some(term.clone())
                } else {
                    Some(unified.next()?.with(&term.origin))
                }
            })
            .collect()
    }
}

fn unify_collections(all: &[&Collection]) -> Option<Vec<Term>> {
    let first = all.first()?;
    if all
        .iter()
        .any(|parts| parts.keys.is_some() != first.keys.is_some())
    {
        return None;
    }
    let is_like_first =
        |parts: &&Collection| parts.keys == first.keys && parts.items.len() == first.items.len();
    if all
        .iter()
        .all(|parts| parts.shape == Shape::Structural && is_like_first(parts))
    {
        let mut rows = vec![Vec::new(); all.len()];
        for position in 0..first.items.len() {
            let column: Vec<_> = all
                .iter()
                .filter_map(|parts| parts.items.get(position).cloned())
                .collect();
            rows.iter_mut()
                .zip(unify(&column)?)
                .for_each(|(row, item)| row.push(item));
        }
        return Some(
            rows.into_iter()
                .map(|row| Term::collection(Shape::Structural, first.keys.clone(), row))
                .collect(),
        );
    }
    let has = |shape| all.iter().any(|parts| parts.shape == shape);
    let shape = match all.iter().find(|parts| parts.is_stored()) {
        Some(stored) => stored.shape,
        None if has(Shape::Set) && !has(Shape::Uniform) => Shape::Set,
        None => Shape::Uniform,
    };
    let mut items = unify(
        &all.iter()
            .flat_map(|parts| parts.items.clone())
            .collect::<Vec<_>>(),
    )?
    .into_iter();
    let rebuild = |parts: &&Collection| {
        let items = items.by_ref().take(parts.items.len()).collect();
        match shape {
            Shape::Set => set(items),
            // A map that was written out lacks no key.
            _ if parts.keys.is_some() && !parts.is_stored() => {
                Term::collection(Shape::Uniform, parts.keys.clone(), items)
            }
            _ => Term::collection(shape, parts.keys.clone(), items),
        }
    };
    Some(all.iter().map(rebuild).collect())
}

/// A list of `items` in their common type.
pub fn list(items: &[Term]) -> Option<Term> {
    Some(Term::sequence(Shape::Uniform, unify(items)?))
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Number(i128),
    Bytes(String),
    Null,
}

/// A set of `items`, which have one type. Unknown unless its members and their order are certain.
pub fn set(items: Vec<Term>) -> Term {
    let rank = |item: &Term| match item.scalar() {
        Some(Value::Null) => Some(Rank::Null),
        Some(Value::Number(number)) => Ratio::parse(number.as_str())?
            .billionths()
            .map(Rank::Number),
        Some(scalar) => scalar.scalar().map(|text| Rank::Bytes(text.into())),
        None => {
            let mut bytes = String::new();
            spell(item, &mut bytes).map(|()| Rank::Bytes(bytes))
        }
    };
    let Some(ranks) = items.iter().map(rank).collect::<Option<Vec<_>>>() else {
        return Term::unknown_from(&items);
    };
    let mut ranked: Vec<_> = ranks.into_iter().zip(items).collect();
    ranked.sort_by(|a, b| a.0.cmp(&b.0));
    ranked.dedup_by(|a, b| a.0 == b.0);
    Term::sequence(
        Shape::Set,
        ranked.into_iter().map(|(_, item)| item).collect(),
    )
}

/// The spelling by which Terraform orders the members of a set that are not scalars.
fn spell(term: &Term, out: &mut String) -> Option<()> {
    match &term.data {
        Data::Scalar(Value::Null) => out.push('~'),
        Data::Scalar(Value::Bool(flag)) => out.push(if *flag { 'T' } else { 'F' }),
        Data::Scalar(Value::Number(number)) => out.push_str(
            number
                .as_str()
                .parse::<i32>()
                .ok()
                .map(|_| number.as_str())?,
        ),
        Data::Scalar(Value::Text(text)) => spell_text(text, out)?,
        Data::Collection(parts) if !parts.is_stored() => {
            let keys = parts
                .keys
                .as_ref()
                .filter(|_| parts.shape == Shape::Uniform);
            let (open, close) = match parts.shape {
                Shape::Structural => ('<', '>'),
                _ if keys.is_some() => ('{', '}'),
                _ => ('[', ']'),
            };
            out.push(open);
            for (position, item) in parts.items.iter().enumerate() {
                if let Some(keys) = keys {
                    spell_text(keys.get(position)?, out)?;
                    out.push(':');
                }
                spell(item, out)?;
                out.push(';');
            }
            out.push(close);
        }
        _ => return None,
    }
    Some(())
}

fn spell_text(text: &str, out: &mut String) -> Option<()> {
    let is_printable = text
        .chars()
        .all(|c| c == ' ' || c.is_ascii_graphic() || c.is_alphanumeric());
    is_printable.then(|| {
        write!(
            out,
            "\"{}\"",
            text.replace('\\', "\\\\").replace('"', "\\\"")
        )
        .ok()
    })?
}
