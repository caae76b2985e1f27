//! Terraform's built-in functions. Any other function, and any call that may be an error, is unknown.

mod collections;
mod encoding;
mod filesystem;
mod format;
mod network;
mod text;

use super::super::syntax::{Call, Expr};
use super::origin::Origin;
use super::term::{Evaluated, Invalid, MOST_WEIGHT, Shape, Term};
use super::{Evaluator, Scope, Type, number};
use crate::model::Value;

impl<'a> Evaluator<'a> {
    pub(super) fn call(&self, call: &Call, scope: Scope<'_, 'a>) -> Evaluated {
        match (call.name.as_str(), &*call.arguments) {
            ("try" | "can", _) if call.expands => return Ok(Term::unknown()),
            ("try", attempts) => {
                return attempts
                    .iter()
                    .find_map(|attempt| self.attempt(attempt, scope).ok())
                    .ok_or(Invalid);
            }
            ("can", [attempt]) => {
                return Ok(match self.attempt(attempt, scope) {
                    Ok(term) if term.is_unknown() => term,
                    result => Value::from(result.is_ok()).into(),
                });
            }
            _ => {}
        }
        let mut arguments = self.evaluate_all(&call.arguments, scope)?;
        if let Some(last) = arguments.pop_if(|_| call.expands) {
            match last.items().filter(|items| self.spend(items.len())) {
                Some(items) => arguments.extend(items),
                None => return Ok(Term::unknown_from(arguments.iter().chain([&last]))),
            }
        }
        Ok(self
            .apply(&call.name, &arguments, scope)?
            .unwrap_or_else(|| Term::unknown_from(&arguments)))
    }

    /// Unknown if any unknown was met on the way, since its real value might have led to an error.
    fn attempt(&self, expression: &Expr, scope: Scope<'_, 'a>) -> Evaluated {
        let doubts = self.doubts.get();
        let term = self.evaluate(expression, scope)?;
        Ok(if self.doubts.get() == doubts {
            term
        } else {
            Term::unknown_from([&term])
        })
    }

    fn apply(
        &self,
        name: &str,
        arguments: &[Term],
        scope: Scope<'_, 'a>,
    ) -> Evaluated<Option<Term>> {
        let any = || Box::new(Type::Any);
        let convert = |term, wanted| self.convert(term, &wanted).map(Some);
        let weight = arguments.iter().map(Term::weight).sum();
        match (name, arguments) {
            // These three take the same time whatever the size of the collection.
            ("length", [collection]) if collection.parts().is_some() => {
                Ok(collections::length(collection))
            }
            ("element", [list, index]) => collections::element(list, index),
            ("lookup", [map, key, default @ ..]) => self.lookup(map, key, default.first()),
            _ if weight > MOST_WEIGHT || !self.spend(weight) => Ok(None),
            ("sensitive", [term]) => Ok(Some(term.clone().with(&Origin::secret(true)))),
            ("nonsensitive", [term]) => {
                let mut term = term.clone();
                term.origin.sensitive = false;
                Ok(Some(term))
            }
            ("tostring", [term]) => convert(term, Type::String),
            ("tonumber", [term]) => convert(term, Type::Number),
            ("tobool", [term]) => convert(term, Type::Bool),
            ("tolist", [term]) => convert(term, Type::List(any())),
            ("toset", [term]) => convert(term, Type::Set(any())),
            ("tomap", [term]) => convert(term, Type::Map(any())),
            ("templatefile", [path, names]) => Ok(self.template_file(path, names, scope)),
            _ => {
                let result = collections::call(name, arguments)?
                    .or_else(|| self.apply_to_values(name, arguments));
                Ok(result
                    .filter(|result| result.weight() <= MOST_WEIGHT && self.spend(result.weight())))
            }
        }
    }

    /// The functions that need all their arguments known, and whose whole result comes from all of them.
    fn apply_to_values(&self, name: &str, arguments: &[Term]) -> Option<Term> {
        let values: Vec<_> = arguments.iter().map(Term::known).collect::<Option<_>>()?;
        let result = [
            text::call,
            format::call,
            encoding::call,
            network::call,
            number::call,
        ]
        .iter()
        .find_map(|family| family(name, &values))
        .or_else(|| self.read_file(name, &values))?;
        let shape = if name == "jsondecode" {
            Shape::Structural
        } else {
            Shape::Uniform
        };
        Some(Term::from_value(&result, shape).computed_from(arguments))
    }

    fn lookup(&self, map: &Term, key: &Term, default: Option<&Term>) -> Evaluated<Option<Term>> {
        if map.is_unknown() || key.is_unknown() {
            return self.index(map, key).map(Some);
        }
        let Some(name) = key
            .text()
            .filter(|_| map.scalar().is_none() && map.as_sequence().is_none())
        else {
            return Ok(None);
        };
        let found = match (self.attribute(map, name), default) {
            // A map, unlike an object, converts the default to the type of its elements.
            (Err(Invalid), Some(default)) => {
                let sample = map
                    .parts()
                    .filter(|parts| parts.shape == Shape::Uniform)
                    .and_then(|parts| parts.items.first());
                match sample.and_then(Term::scalar) {
                    Some(Value::Text(_)) => self.convert(default, &Type::String)?,
                    Some(Value::Number(_)) => self.convert(default, &Type::Number)?,
                    Some(Value::Bool(_)) => self.convert(default, &Type::Bool)?,
                    Some(Value::Unknown) => return Ok(None),
                    _ => default.clone(),
                }
            }
            (found, _) => found?,
        };
        Ok(Some(found.chosen_by(key).chosen_by(map)))
    }
}
