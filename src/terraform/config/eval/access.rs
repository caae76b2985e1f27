//! Attributes, indexes and splats.

use super::super::syntax::Access;
use super::term::{Collection, Data, Evaluated, Invalid, Shape, Term};
use super::{Evaluator, Scope};
use crate::model::Value;

impl<'a> Evaluator<'a> {
    pub(super) fn traverse(
        &self,
        start: Term,
        accesses: &[Access],
        scope: Scope<'_, 'a>,
    ) -> Evaluated {
        accesses.iter().try_fold(start, |term, access| {
            let found = match access {
                _ if !self.spend(1) => Term::unknown(),
                Access::Attribute(name) => self.attribute(&term, name)?,
                Access::Index(key) => self.index(&term, &self.evaluate(key, scope)?)?,
                Access::Splat(each) => self.splat(&term, each, scope)?,
            };
            Ok(self.noting_doubt(found))
        })
    }

    pub(super) fn attribute(&self, term: &Term, name: &str) -> Evaluated {
        let found = match &term.data {
            Data::Scalar(Value::Unknown) => return Ok(term.clone()),
            Data::Scalar(_) => return Err(Invalid),
            Data::Resource(address) => self.resource_attribute(address, name),
            Data::Module(path) => self.output(path, name)?,
            Data::Collection(parts) => match (&parts.keys, parts.items.as_slice()) {
                // 0.11 needs no index where `count` is 1.
                (
                    None,
                    [
                        only @ Term {
                            data: Data::Resource(_),
                            ..
                        },
                    ],
                ) => self.attribute(only, name)?,
                _ => parts.get(name).cloned().map_or_else(|| absent(parts), Ok)?,
            },
        };
        Ok(found.with(&term.origin))
    }

    pub(super) fn index(&self, term: &Term, key: &Term) -> Evaluated {
        if key.is_unknown() || term.is_unknown() {
            return Ok(Term::unknown().with(&term.origin).with(&key.origin));
        }
        let text = key.text().ok_or(Invalid)?;
        let found = match (&term.data, term.as_sequence()) {
            (_, Some(parts)) if parts.shape == Shape::Set => return Err(Invalid),
            (_, Some(parts)) => match key.integer() {
                Some(position) => {
                    let item = usize::try_from(position)
                        .ok()
                        .and_then(|position| parts.items.get(position));
                    term.lend(&item.cloned().map_or_else(|| absent(parts), Ok)?)
                }
                None => Term::unknown(),
            },
            // 0.11 takes index 0 of a resource without `count`.
            (Data::Resource(_), _) if text == "0" => term.clone(),
            _ => self.attribute(term, text)?,
        };
        Ok(found.chosen_by(key))
    }

    fn splat(&self, term: &Term, each: &[Access], scope: Scope<'_, 'a>) -> Evaluated {
        if term.is_unknown() || !self.spend(term.as_sequence().map_or(0, |parts| parts.items.len()))
        {
            return Ok(Term::unknown().with(&term.origin));
        }
        let items = term.items().unwrap_or_else(|| {
            if term.is_null() {
                Vec::new()
            } else {
                vec![term.clone()]
            }
        });
        let is_list = term
            .as_sequence()
            .is_some_and(|parts| parts.shape != Shape::Structural);
        let items = items
            .into_iter()
            .map(|item| self.traverse(item, each, scope))
            .collect::<Evaluated<_>>()?;
        Ok(Term::sequence(
            if is_list {
                Shape::Uniform
            } else {
                Shape::Structural
            },
            items,
        )
        .chosen_by(term))
    }
}

fn absent(parts: &Collection) -> Evaluated {
    if parts.is_stored() {
        Ok(Term::from_value(&Value::Unknown, parts.shape))
    } else {
        Err(Invalid)
    }
}
