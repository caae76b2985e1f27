//! The functions that rearrange collections. Each element keeps its own origin, and may be unknown.

use foldhash::HashSet;

use super::super::operators::equal;
use super::super::term::{Evaluated, Invalid, MOST_WEIGHT, Shape, Term};
use super::super::unify::{list, set, unify};
use crate::model::Value;

pub fn length(collection: &Term) -> Option<Term> {
    Some(collection.lend(&Value::from(collection.parts()?.items.len() as u64).into()))
}

pub fn element(list: &Term, index: &Term) -> Evaluated<Option<Term>> {
    let (Some(parts), Some(position)) = (list.as_sequence(), index.integer()) else {
        return Ok(Some(Term::unknown().with(&list.origin).with(&index.origin)));
    };
    let position = position
        .checked_rem_euclid(parts.items.len() as i64)
        .filter(|_| parts.shape != Shape::Set);
    Ok(parts
        .items
        .get(position.ok_or(Invalid)? as usize)
        .map(|item| list.lend(item).chosen_by(index)))
}

pub fn call(name: &str, arguments: &[Term]) -> Evaluated<Option<Term>> {
    let result = match (name, arguments) {
        ("coalesce", _) => match unify(arguments) {
            Some(all) => Some(
                all.into_iter()
                    .find(|term| !term.is_null() && term.text() != Some(""))
                    .ok_or(Invalid)?,
            ),
            None => None,
        },
        ("one", [list]) => match list.items().as_deref() {
            Some([]) => Some(Value::Null.into()),
            Some([only]) => Some(only.clone()),
            Some(_) => return Err(Invalid),
            None => None,
        },
        _ => rearrange(name, arguments).or_else(|| {
            examine(name, arguments).map(|answer| Term::from(answer).computed_from(arguments))
        }),
    };
    Ok(result.map(|result| arguments.iter().fold(result, Term::chosen_by)))
}

fn rearrange(name: &str, arguments: &[Term]) -> Option<Term> {
    let tuple = |items| Term::sequence(Shape::Structural, items);
    match (name, arguments) {
        // `list` and `map` are 0.11's only way to write a collection inside a template.
        ("list", _) => list(arguments),
        ("map", _) => {
            let entries = arguments
                .chunks(2)
                .map(|pair| Some((pair.first()?.text()?.into(), pair.get(1)?.clone())));
            Some(Term::mapping(
                Shape::Structural,
                entries.collect::<Option<Vec<_>>>()?,
            ))
        }
        ("concat", [_, ..]) => {
            let items = arguments
                .iter()
                .map(Term::items)
                .collect::<Option<Vec<_>>>()?
                .concat();
            if arguments.iter().all(is_typed) {
                list(&items)
            } else {
                Some(tuple(items))
            }
        }
        ("coalescelist", _) => {
            let is_empty = |term: &&Term| {
                term.as_sequence()
                    .is_some_and(|parts| parts.items.is_empty())
            };
            arguments
                .iter()
                .find(|term| !is_empty(term))
                .filter(|term| term.as_sequence().is_some())
                .cloned()
        }
        ("flatten", [nested]) => {
            let mut flat = Vec::new();
            flatten(nested.items()?, &mut flat).map(|()| tuple(flat))
        }
        ("reverse", [all]) => Some(like(all, all.items()?.into_iter().rev().collect())),
        ("slice", [all, start, end]) => {
            let range =
                usize::try_from(start.integer()?).ok()?..usize::try_from(end.integer()?).ok()?;
            Some(like(all, all.items()?.get(range)?.to_vec()))
        }
        ("chunklist", [all, size]) => {
            let size = usize::try_from(size.integer()?)
                .ok()
                .filter(|size| *size > 0)?;
            let chunks = unify(&all.items()?)?
                .chunks(size)
                .map(|chunk| Term::sequence(Shape::Uniform, chunk.to_vec()))
                .collect();
            Some(Term::sequence(Shape::Uniform, chunks))
        }
        ("compact", [all]) => {
            let items = all
                .items()?
                .into_iter()
                .filter(|item| !item.is_null() && item.text() != Some(""));
            Some(Term::sequence(Shape::Uniform, strings(items)?))
        }
        ("sort", [all]) => {
            let mut items = strings(all.items()?)?;
            items.sort_by(|a, b| a.text().cmp(&b.text()));
            Some(Term::sequence(Shape::Uniform, items))
        }
        ("distinct", [all]) => {
            let (mut seen, mut items) = (HashSet::default(), unify(&all.items()?)?);
            items.retain(|item| seen.insert(item.known()));
            (!seen.contains(&None)).then(|| Term::sequence(Shape::Uniform, items))
        }
        ("keys", [map]) => {
            let keys = map
                .entries()?
                .into_iter()
                .map(|(key, _)| Value::Text(key).into());
            Some(like(map, keys.collect()).with(&map.origin))
        }
        ("values", [map]) => Some(like(
            map,
            map.entries()?.into_iter().map(|(_, value)| value).collect(),
        )),
        ("merge", _) => {
            let maps: Vec<_> = arguments.iter().filter(|map| !map.is_null()).collect();
            let entries = maps
                .iter()
                .map(|map| map.entries())
                .collect::<Option<Vec<_>>>()?
                .concat();
            let stored = maps
                .iter()
                .filter_map(|map| map.parts())
                .find(|parts| parts.is_stored());
            Some(Term::mapping(
                stored.map_or(Shape::Structural, |parts| parts.shape),
                entries,
            ))
        }
        ("zipmap", [keys, values]) => {
            let (keys, items) = (keys.items()?, values.items()?);
            let names = keys
                .iter()
                .map(|key| key.text().map(Into::into))
                .collect::<Option<Vec<_>>>()?;
            let map = (names.len() == items.len())
                .then(|| Term::mapping(plain_shape(values), names.into_iter().zip(items)))?;
            Some(keys.iter().fold(map, Term::chosen_by))
        }
        ("setunion" | "setintersection" | "setsubtract", [_, ..]) => combine_sets(name, arguments),
        ("setproduct", [_, _, ..]) => product(arguments),
        _ => None,
    }
}

fn examine(name: &str, arguments: &[Term]) -> Option<Value> {
    match (name, arguments) {
        ("contains", [all, wanted]) => {
            any(all.items()?.iter().map(|item| equal(item, wanted))).map(Value::from)
        }
        ("index", [all, wanted]) => {
            let answers = all.items()?.into_iter().map(|item| equal(&item, wanted));
            let (position, answer) = (0_u64..)
                .zip(answers)
                .find(|(_, answer)| *answer != Some(false))?;
            answer.map(|_| position.into())
        }
        ("anytrue", [all]) => any(all.items()?.iter().map(Term::flag)).map(Value::from),
        ("alltrue", [all]) => any(all
            .items()?
            .iter()
            .map(|item| item.flag().map(|flag| !flag)))
        .map(|found| (!found).into()),
        _ => None,
    }
}

fn any(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let answers: Vec<_> = answers.collect();
    if answers.contains(&Some(true)) {
        Some(true)
    } else {
        (!answers.contains(&None)).then_some(false)
    }
}

fn is_typed(collection: &Term) -> bool {
    collection
        .parts()
        .is_some_and(|parts| parts.shape != Shape::Structural)
}

fn plain_shape(model: &Term) -> Shape {
    if is_typed(model) {
        Shape::Uniform
    } else {
        Shape::Structural
    }
}

/// A list where `model` has one type of element, else a tuple.
fn like(model: &Term, items: Vec<Term>) -> Term {
    Term::sequence(plain_shape(model), items)
}

fn strings(items: impl IntoIterator<Item = Term>) -> Option<Vec<Term>> {
    items
        .into_iter()
        .map(|item| Some(item.lend(&Value::from(item.text()?).into())))
        .collect()
}

fn flatten(items: Vec<Term>, flat: &mut Vec<Term>) -> Option<()> {
    for item in items {
        match item.items() {
            Some(inner) => flatten(inner, flat)?,
            None if item.is_unknown() => return None,
            None => flat.push(item),
        }
    }
    Some(())
}

fn combine_sets(name: &str, arguments: &[Term]) -> Option<Term> {
    let lists = arguments
        .iter()
        .map(|argument| list(&argument.items()?))
        .collect::<Option<Vec<_>>>()?;
    let sets = unify(&lists)?
        .iter()
        .map(Term::items)
        .collect::<Option<Vec<_>>>()?;
    let members = |items: &Vec<Term>| {
        items
            .iter()
            .map(Term::known)
            .collect::<Option<HashSet<_>>>()
    };
    let known = sets.iter().map(members).collect::<Option<Vec<_>>>()?;
    let mut items = if name == "setunion" {
        sets.concat()
    } else {
        sets.into_iter().next()?
    };
    if name != "setunion" {
        items.retain(|item| {
            known
                .iter()
                .skip(1)
                .all(|other| other.contains(&item.value()) == (name == "setintersection"))
        });
    }
    Some(set(items))
}

fn product(arguments: &[Term]) -> Option<Term> {
    let factors = arguments
        .iter()
        .map(|factor| unify(&factor.items()?))
        .collect::<Option<Vec<_>>>()?;
    let size = factors.iter().try_fold(factors.len(), |size, factor| {
        size.checked_mul(factor.len().max(1))
    })?;
    let shapes = || arguments.iter().filter_map(Term::parts);
    if size > MOST_WEIGHT || shapes().any(|parts| parts.is_stored()) {
        return None;
    }
    let count = factors.iter().map(Vec::len).product();
    let row = |mut number: usize| {
        let mut row = Vec::with_capacity(factors.len());
        for factor in factors.iter().rev() {
            row.extend(factor.get(number % factor.len()).cloned());
            number /= factor.len();
        }
        row.reverse();
        Term::sequence(Shape::Structural, row)
    };
    let rows = (0..count).map(row).collect();
    Some(if shapes().any(|parts| parts.shape == Shape::Set) {
        set(rows)
    } else {
        Term::sequence(Shape::Uniform, rows)
    })
}
