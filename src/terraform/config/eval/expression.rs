//! The evaluation of one expression.

use std::collections::BTreeMap;

use compact_str::CompactString;

use super::super::syntax::{Expr, For, Kind};
use super::term::{BYTES_PER_WEIGHT, Evaluated, Invalid, MOST_WEIGHT, Shape, Term};
use super::{Evaluator, Scope, operators, unify};
use crate::model::Value;

/// An expression that takes fewer steps is evaluated again sooner than remembered.
pub const STEPS_WORTH_KEEPING: usize = 64;

impl<'a> Evaluator<'a> {
    /// An error is unknown.
    pub(super) fn term(&self, expression: &Expr, scope: Scope<'_, 'a>) -> Term {
        self.evaluate(expression, scope)
            .unwrap_or_else(|Invalid| Term::unknown())
    }

    pub(super) fn evaluate(&self, expression: &Expr, scope: Scope<'_, 'a>) -> Evaluated {
        let result = self.nested(|| match scope.reads() {
            Some(reads) if scope.is_lasting() => self.repeated(expression, scope, reads),
            _ => self.compute(expression, scope),
        });
        Ok(self.noting_doubt(result.unwrap_or_else(|| Ok(Term::unknown()))?))
    }

    pub(super) fn noting_doubt(&self, term: Term) -> Term {
        self.doubts
            .update(|doubts| doubts + usize::from(term.is_unknown()));
        term
    }

    /// Keeps what does not depend on the repetition, or `element(a.b.*.id, count.index)` would be quadratic.
    fn repeated(&self, expression: &Expr, scope: Scope<'_, 'a>, reads: usize) -> Evaluated {
        let (invariants, key) = (&scope.module.invariants, std::ptr::from_ref(expression));
        if let Some((term, is_doubtful)) = invariants.borrow().get(&key) {
            self.doubts
                .update(|doubts| doubts + usize::from(*is_doubtful));
            return Ok(term.clone());
        }
        let (steps, doubts) = (self.steps_left.get(), self.doubts.get());
        let term = self.compute(expression, scope)?;
        if scope.reads() == Some(reads)
            && steps.saturating_sub(self.steps_left.get()) >= STEPS_WORTH_KEEPING
        {
            invariants
                .borrow_mut()
                .insert(key, (term.clone(), self.doubts.get() != doubts));
        }
        Ok(term)
    }

    fn compute(&self, expression: &Expr, scope: Scope<'_, 'a>) -> Evaluated {
        match &expression.kind {
            Kind::Literal(value) => Ok(Term::from_value(value, Shape::Structural)),
            Kind::Name(name) => Ok(self.resolve(name, &[], scope).0),
            Kind::Quoted(inner) => self.evaluate(inner, scope),
            Kind::Tuple(items) => self.tuple(items, scope),
            Kind::Object(entries) => self.object(entries, scope),
            Kind::Template(parts) => self.template(parts, scope),
            Kind::Opaque(parts) => Ok(Term::unknown_from(
                &parts
                    .iter()
                    .map(|part| self.term(part, scope))
                    .collect::<Vec<_>>(),
            )),
            Kind::Traversal(start, accesses) => {
                let (start, accesses) = match &start.kind {
                    Kind::Name(name) => self.resolve(name, accesses, scope),
                    _ => (self.evaluate(start, scope)?, &**accesses),
                };
                self.traverse(start, accesses, scope)
            }
            Kind::Call(call) => self.call(call, scope),
            Kind::Unary(operator, operand) => {
                Ok(operators::unary(*operator, &self.evaluate(operand, scope)?))
            }
            Kind::Binary(operator, operands) => {
                let [left, right] = operands
                    .each_ref()
                    .map(|operand| self.evaluate(operand, scope));
                let work = [&left, &right].map(|operand| operand.as_ref().map_or(0, Term::weight));
                if self.spend(work[0].min(work[1])) {
                    operators::binary(*operator, left, right)
                } else {
                    Ok(Term::unknown())
                }
            }
            Kind::Conditional(parts) => self.conditional(parts, scope),
            Kind::For(each) => self.comprehension(each, scope),
        }
    }

    pub(super) fn evaluate_all(
        &self,
        expressions: &[Expr],
        scope: Scope<'_, 'a>,
    ) -> Evaluated<Vec<Term>> {
        expressions
            .iter()
            .map(|expression| self.evaluate(expression, scope))
            .collect()
    }

    /// In 0.11, `["${list}"]` is the list itself, so an unknown written that way hides the length too.
    fn tuple(&self, written: &[Expr], scope: Scope<'_, 'a>) -> Evaluated {
        let terms = self.evaluate_all(written, scope)?;
        let mut items = Vec::with_capacity(terms.len());
        for (expression, term) in written.iter().zip(&terms) {
            match expression.kind {
                Kind::Quoted(_) if term.is_unknown() || !self.spend(term.weight()) => {
                    return Ok(Term::unknown_from(&terms));
                }
                Kind::Quoted(_) => items.extend(term.items().unwrap_or_else(|| vec![term.clone()])),
                _ => items.push(term.clone()),
            }
        }
        Ok(Term::sequence(Shape::Structural, items))
    }

    fn object(&self, written: &[(Expr, Expr)], scope: Scope<'_, 'a>) -> Evaluated {
        let entries = written
            .iter()
            .map(|(key, value)| Ok((self.evaluate(key, scope)?, self.evaluate(value, scope)?)));
        let entries: Vec<_> = entries.collect::<Evaluated<_>>()?;
        let named = entries
            .iter()
            .map(|(key, value)| Some((key.text()?.into(), value.clone())));
        Ok(match named.collect::<Option<Vec<_>>>() {
            Some(named) => entries.iter().fold(
                Term::mapping(Shape::Structural, named),
                |object, (key, _)| object.chosen_by(key),
            ),
            None => Term::unknown_from(entries.iter().flat_map(|(key, value)| [key, value])),
        })
    }

    fn template(&self, written: &[Expr], scope: Scope<'_, 'a>) -> Evaluated {
        let parts = self.evaluate_all(written, scope)?;
        if parts
            .iter()
            .any(|part| part.text().is_none() && !part.is_unknown())
        {
            return Err(Invalid);
        }
        let weight = parts
            .iter()
            .filter_map(Term::text)
            .map(str::len)
            .sum::<usize>()
            / BYTES_PER_WEIGHT;
        let fits = weight <= MOST_WEIGHT && self.spend(weight);
        let text = fits
            .then(|| {
                parts
                    .iter()
                    .map(Term::text)
                    .collect::<Option<CompactString>>()
            })
            .flatten();
        Ok(Term::from(text.map_or(Value::Unknown, Value::Text)).computed_from(&parts))
    }

    fn conditional(&self, [condition, yes, no]: &[Expr; 3], scope: Scope<'_, 'a>) -> Evaluated {
        let condition = self.evaluate(condition, scope)?;
        let Some(flag) = condition.flag() else {
            let mut unknown =
                Term::unknown_from([&condition, &self.term(yes, scope), &self.term(no, scope)]);
            unknown.origin.deferred = condition.origin.deferred;
            return Ok(unknown);
        };
        let (taken, other) = if flag { (yes, no) } else { (no, yes) };
        let taken = self.evaluate(taken, scope)?.chosen_by(&condition);
        if let Some(Value::Text(_) | Value::Null | Value::Unknown) = taken.scalar() {
            return Ok(taken);
        }
        // The other branch has a say in the type, unless it is an error.
        let Ok(other) = self.apart(|| self.evaluate(other, scope)) else {
            return Ok(taken);
        };
        if other
            .parts()
            .is_some_and(|parts| parts.shape == Shape::Structural && parts.items.is_empty())
            && taken
                .parts()
                .is_some_and(|parts| parts.shape != Shape::Structural)
        {
            return Ok(taken);
        }
        let unified = self
            .spend(taken.weight() + other.weight())
            .then(|| unify::unify(&[taken.clone(), other]));
        Ok(unified
            .flatten()
            .and_then(|both| both.into_iter().next())
            .unwrap_or_else(|| Term::unknown_from([&taken])))
    }

    fn comprehension(&self, each: &For, scope: Scope<'_, 'a>) -> Evaluated {
        let collection = self.evaluate(&each.collection, scope)?;
        if collection.scalar().is_some() && !collection.is_unknown() {
            return Err(Invalid);
        }
        let Some(pairs) = collection.pairs().filter(|pairs| self.spend(pairs.len())) else {
            return Ok(Term::unknown_from([&collection]));
        };
        let (mut choosers, mut rows) = (vec![collection], Vec::new());
        for (key, value) in pairs {
            let key = each.key_name.as_deref().map(|name| (name, key));
            let (condition, row) = scope.with(key, |scope| {
                scope.with(Some((&each.value_name, value)), |scope| {
                    self.row(each, scope)
                })
            })?;
            choosers.extend(condition);
            choosers.extend(row.iter().filter_map(|(key, _)| key.clone()));
            rows.extend(row);
        }
        let is_settled = choosers
            .iter()
            .skip(1)
            .all(|chooser| chooser.text().is_some());
        let result = match &each.key {
            _ if !is_settled => {
                return Ok(Term::unknown_from(
                    choosers
                        .iter()
                        .skip(1)
                        .chain(rows.iter().map(|(_, value)| value)),
                ));
            }
            Some(_) => by_key(rows, each.groups)?,
            None => Term::sequence(
                Shape::Structural,
                rows.into_iter().map(|(_, value)| value).collect(),
            ),
        };
        Ok(choosers.iter().fold(result, Term::chosen_by))
    }

    /// One turn of a `for`: its condition and, if that holds, its row.
    fn row(&self, each: &For, scope: Scope<'_, 'a>) -> Evaluated<(Option<Term>, Option<Row>)> {
        let optional = |written: &Option<Expr>| {
            written
                .as_ref()
                .map(|written| self.evaluate(written, scope))
                .transpose()
        };
        let condition = optional(&each.condition)?;
        Ok(match condition.as_ref().map(Term::flag) {
            Some(None) => (Some(Term::unknown_from(&condition)), None),
            Some(Some(false)) => (condition, None),
            _ => (
                condition,
                Some((optional(&each.key)?, self.evaluate(&each.value, scope)?)),
            ),
        })
    }
}

/// A key, where the result is an object, and a value.
type Row = (Option<Term>, Term);

fn by_key(rows: Vec<Row>, groups: bool) -> Evaluated {
    let mut grouped: BTreeMap<CompactString, Vec<Term>> = BTreeMap::new();
    for (key, value) in rows {
        grouped
            .entry(key.as_ref().and_then(Term::text).ok_or(Invalid)?.into())
            .or_default()
            .push(value);
    }
    let entries = grouped.into_iter().map(|(key, values)| match groups {
        true => Ok((key, Term::sequence(Shape::Structural, values))),
        false => <[Term; 1]>::try_from(values)
            .map(|[only]| (key, only))
            .map_err(|_| Invalid),
    });
    Ok(Term::mapping(
        Shape::Structural,
        entries.collect::<Evaluated<Vec<_>>>()?,
    ))
}
