//! From a block's body to its arguments and its lifecycle.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use compact_str::CompactString;
use indexmap::IndexMap;

use super::super::native;
use super::super::syntax::{Access, Block, Body, Expr};
use super::term::{Shape, Term};
use super::{Evaluator, Scope};
use crate::model::{
    Address, Argument, AttributePath, Configured, InstanceKey, Lifecycle, Mode, Reference, Value,
    VariableUse,
};

const META_ARGUMENTS: [&str; 8] = [
    "count",
    "for_each",
    "provider",
    "depends_on",
    "lifecycle",
    "provisioner",
    "connection",
    "timeouts",
];

impl<'a> Evaluator<'a> {
    pub(super) fn configure(&self, block: &Block, scope: Scope<'_, 'a>) -> Configured {
        let arguments = self.arguments(&block.body, &META_ARGUMENTS, scope);
        let lifecycle = block
            .body
            .block("lifecycle")
            .map(|lifecycle| self.lifecycle(&lifecycle.body, scope));
        let mut arguments: IndexMap<_, _, _> = arguments
            .into_iter()
            .map(|(name, term)| (name, self.argument(&term)))
            .collect();
        arguments.sort_unstable_keys();
        Configured {
            arguments,
            lifecycle: lifecycle.unwrap_or_default(),
        }
    }

    fn argument(&self, term: &Term) -> Argument {
        let origin = term.whole_origin();
        if !self.spend(term.weight()) {
            return Argument {
                value: Value::Unknown,
                sensitive: origin.sensitive,
                ..Argument::default()
            };
        }
        let references = origin.references();
        self.spend(references.len());
        Argument {
            value: term.value(),
            sensitive: origin.sensitive,
            deferred: origin.deferred,
            references,
            variables: variable_uses(term),
        }
    }

    pub(super) fn arguments(
        &self,
        body: &Body,
        left_out: &[&str],
        scope: Scope<'_, 'a>,
    ) -> Vec<(CompactString, Term)> {
        let mut nested: BTreeMap<&str, Vec<Term>> = BTreeMap::new();
        for block in body
            .blocks
            .iter()
            .filter(|block| !left_out.contains(&block.argument()))
        {
            let made = if block.is_dynamic() {
                self.dynamic(block, scope)
            } else {
                vec![self.element(&block.body, scope)]
            };
            nested.entry(block.argument()).or_default().extend(made);
        }
        let lists =
            nested
                .into_iter()
                .map(|(name, blocks)| match blocks.iter().any(Term::is_unknown) {
                    true => (name.into(), Term::unknown_from(&blocks)),
                    false => (name.into(), Term::sequence(Shape::Structural, blocks)),
                });
        let attributes = body
            .attributes
            .iter()
            .filter(|attribute| !left_out.contains(&attribute.name.as_str()));
        attributes
            .map(|attribute| (attribute.name.clone(), self.term(&attribute.value, scope)))
            .chain(lists)
            .collect()
    }

    fn element(&self, body: &Body, scope: Scope<'_, 'a>) -> Term {
        self.nested(|| Term::mapping(Shape::Structural, self.arguments(body, &[], scope)))
            .unwrap_or_else(Term::unknown)
    }

    /// The blocks that it makes, or one unknown.
    fn dynamic(&self, block: &Block, scope: Scope<'_, 'a>) -> Vec<Term> {
        let collection = block
            .body
            .get("for_each")
            .map_or_else(Term::unknown, |written| self.term(written, scope));
        let pairs = collection.pairs().filter(|pairs| self.spend(pairs.len()));
        let (Some(pairs), Some(content)) = (pairs, block.body.block("content")) else {
            return vec![Term::unknown_from([&collection])];
        };
        let iterator = block
            .body
            .get("iterator")
            .and_then(|name| name.text().or_else(|| Some(name.reference()?.0)));
        let make = |(key, value)| {
            let current = Term::mapping(
                Shape::Structural,
                [("key".into(), key), ("value".into(), value)],
            );
            scope.with(
                Some((iterator.unwrap_or(block.label()), current)),
                |scope| self.element(&content.body, scope),
            )
        };
        pairs.into_iter().map(make).collect()
    }

    fn lifecycle(&self, body: &Body, scope: Scope<'_, 'a>) -> Lifecycle {
        let ignored = body.get("ignore_changes");
        let ignores_all = ignored
            .and_then(unquoted)
            .is_some_and(|all| matches!(all.reference(), Some(("all", []))));
        let ignored = ignored
            .map_or(&[][..], Expr::items)
            .iter()
            .filter_map(ignored_path);
        let triggers = body
            .get("replace_triggered_by")
            .map_or(&[][..], Expr::items);
        Lifecycle {
            ignore_changes: ignored
                .chain(ignores_all.then(AttributePath::default))
                .collect(),
            replace_triggered_by: triggers
                .iter()
                .filter_map(|trigger| self.trigger(trigger, scope))
                .collect(),
            prevent_destroy: body
                .get("prevent_destroy")
                .is_some_and(|flag| self.term(flag, scope).flag() == Some(true)),
            forgets: body
                .get("destroy")
                .is_some_and(|flag| self.term(flag, scope).flag() == Some(false)),
        }
    }

    fn trigger(&self, written: &Expr, scope: Scope<'_, 'a>) -> Option<Reference> {
        let written = unquoted(written)?;
        let (type_name, [Access::Attribute(name), rest @ ..]) = written.reference()? else {
            return None;
        };
        let (key, rest) = match rest {
            [Access::Index(key), rest @ ..] => (Some(self.instance_key(key, scope)?), rest),
            _ => (None, rest),
        };
        let module = scope.module.path.clone();
        Some(Reference {
            address: Address {
                module,
                mode: Mode::Managed,
                type_name: type_name.into(),
                name: name.clone(),
                key,
            },
            attribute: if let [Access::Attribute(name), ..] = rest {
                Some(name.clone())
            } else {
                None
            },
        })
    }

    pub(super) fn instance_key(&self, written: &Expr, scope: Scope<'_, 'a>) -> Option<InstanceKey> {
        match self.term(written, scope.passing()).scalar()? {
            Value::Text(name) => Some(InstanceKey::Name(name.clone())),
            number => number.as_u64().map(InstanceKey::Index),
        }
    }
}

fn variable_uses(argument: &Term) -> BTreeSet<VariableUse> {
    let mut uses = BTreeSet::new();
    let mut pending = vec![(Vec::new(), argument)];
    while let Some((keys, term)) = pending.pop() {
        uses.extend(term.origin.variables().map(|name| VariableUse {
            keys: keys.clone(),
            name: name.clone(),
        }));
        let Some(parts) = term.parts().filter(|parts| parts.uses_variables()) else {
            continue;
        };
        for (position, item) in parts.items.iter().enumerate() {
            let key = parts.keys.as_ref().map(|keys| keys[position].clone());
            pending.push((keys.iter().cloned().chain(key).collect(), item));
        }
    }
    uses
}

/// JSON and Terraform 0.11 put a static reference in quotes.
pub fn unquoted(written: &Expr) -> Option<Cow<'_, Expr>> {
    written.text().map_or(Some(Cow::Borrowed(written)), |text| {
        native::parse_expression(text).map(Cow::Owned)
    })
}

fn ignored_path(written: &Expr) -> Option<AttributePath> {
    // 0.11 names flatmap keys: `*`, `tags.%`, `rule.#`.
    let written = match written.text() {
        Some("*") => return Some(AttributePath::default()),
        Some(text) => Cow::Owned(native::parse_expression(
            text.trim_end_matches(['.', '%', '#', '*']),
        )?),
        None => Cow::Borrowed(written),
    };
    let (name, accesses) = written.reference()?;
    let steps = accesses.iter().map_while(Access::step);
    Some([name.into()].into_iter().chain(steps).collect())
}
