//! The test of whether an attribute only follows other changes: their old values, put into today's expression, give
//! its old value.

use std::collections::BTreeSet;

use super::fit::{Fit, OPEN, fit, is_in_set_order};
use super::inputs::{Input, InputSearch, new_value, replaced_values};
use super::old_values::OldRead;
use crate::catalog::values_at;
use crate::compare::{Difference, DifferenceKind, Pair, parse_document};
use crate::graph::InstanceId;
use crate::model::{AttributePath, Value};

/// The changes that reach a top-level attribute, and whether they account for it.
#[derive(Clone, Default)]
pub struct Following {
    pub inputs: Vec<Input>,
    pub fit: Fit,
    /// Whether the deferred reads among the inputs keep their arguments.
    pub reads_fit: Fit,
}

/// One attribute of an instance, beside the value that it had.
pub struct Attribute<'s, 'a> {
    pub search: &'s InputSearch<'s, 'a>,
    pub id: InstanceId,
    pub name: &'s str,
    pub old_value: &'s Value,
}

impl Attribute<'_, '_> {
    /// `differences` are those in the attribute that nothing else explains.
    pub fn following(&self, differences: &[&Difference<'_>]) -> Following {
        let inputs = self.search.inputs(self.id, self.name, self.old_value);
        if inputs.is_empty() {
            return Following::default();
        }
        let expression_fit = match self.by_expression(differences) {
            Fit::Unproven => self.by_value(&inputs, differences),
            decided => decided,
        };
        let reads = inputs
            .iter()
            .filter_map(|input| self.search.old.read(input.id));
        let reads_fit = reads
            .map(|read| self.read_fit(read, expression_fit))
            .min()
            .unwrap_or(Fit::Yes);
        Following {
            inputs,
            fit: expression_fit.min(reads_fit),
            reads_fit,
        }
    }

    /// Whether one difference follows, in an attribute that has others which do not.
    pub fn follows_alone(&self, following: &Following, difference: &Difference<'_>) -> bool {
        let instance = &self.search.old.graph[self.id];
        let inside: AttributePath = difference
            .right_path
            .steps()
            .iter()
            .skip(1)
            .cloned()
            .collect();
        if following.inputs.is_empty()
            || following.reads_fit != Fit::Yes
            || inside.steps().is_empty()
        {
            return false;
        }
        match (
            self.search.old.argument(self.id, self.name),
            instance.argument(self.name),
        ) {
            (Some(then), Some(now)) => {
                let [then, now] = [then, &now.value].map(|value| value.at(&inside));
                let Difference { left, right, .. } = difference;
                then != now
                    && fit(now, right, right) != Fit::No
                    && fit(then, left, right) == Fit::Yes
            }
            _ => self.by_value(&following.inputs, &[difference]) == Fit::Yes,
        }
    }

    /// Whether the `.tf` files show an expression around the references, which could not be evaluated.
    fn has_opaque_expression(&self) -> bool {
        self.search
            .old
            .argument(self.id, self.name)
            .is_some_and(Value::has_unknown)
    }

    fn by_expression(&self, differences: &[&Difference<'_>]) -> Fit {
        let instance = &self.search.old.graph[self.id];
        let (Some(then), Some(now)) = (
            self.search.old.argument(self.id, self.name),
            instance.argument(self.name),
        ) else {
            return Fit::Unproven;
        };
        let planned = &instance.prediction.desired[self.name];
        // The files here may be newer or older than the plan.
        if fit(&now.value, planned, planned) == Fit::No && !self.is_respelling(&now.value, planned)
        {
            return Fit::Unproven;
        }
        // A field that was taken out of a block still fits, so each known difference must come from an input.
        let comes_from_input = |difference: &&Difference<'_>| {
            let below: Vec<_> = difference.right_path.keys().skip(1).collect();
            let [then, now] =
                [then, &now.value].map(|value| values_at_or_whole(value, &below.join(".")));
            difference.right.has_unknown()
                || then != now
                || then.iter().any(|value| value.has_unknown())
        };
        if !differences.iter().all(comes_from_input) {
            return Fit::No;
        }
        match fit(then, self.old_value, planned) {
            Fit::No if self.is_respelling(then, self.old_value) => Fit::Yes,
            found => found,
        }
    }

    /// Whether the catalogue shows that the provider stores `written` as `stored`.
    fn is_respelling(&self, written: &Value, stored: &Value) -> bool {
        let instance = &self.search.old.graph[self.id];
        let views =
            [stored, written].map(|value| instance.refreshed.with([(self.name, value.clone())]));
        let differences = instance.compare(Pair::Configured, views.each_ref(), self.name);
        differences
            .iter()
            .all(|it| it.is_false() || it.kind == DifferenceKind::Unknown && it.left.has_unknown())
    }

    /// A plan omits templates and functions, so only values that pass through whole can be recognised.
    fn by_value(&self, inputs: &[Input], differences: &[&Difference<'_>]) -> Fit {
        let old = self.search.old;
        let mut replaced = Vec::new();
        let mut has_open_input = false;
        for input in inputs {
            let object = old.object(input.id);
            let own = match input.attribute.as_deref() {
                Some(name) => replaced_values(&object[name], new_value(&old.graph[input.id], name)),
                None => Vec::new(),
            };
            let is_open = own.iter().any(|(text, _)| *text == OPEN);
            if is_open || input.attribute.is_none() && old.read(input.id).is_some() {
                has_open_input = true;
            } else if !own.iter().any(|(text, _)| self.holds(text)) {
                // The reference is new, or leads elsewhere than it did.
                return if self.is_document_of(input) {
                    Fit::Yes
                } else {
                    Fit::No
                };
            }
            replaced.extend(own);
        }
        if has_open_input {
            let is_shown =
                |input: &Input| old.read(input.id).is_some_and(|read| self.is_made_of(read));
            return if inputs.iter().all(is_shown) {
                Fit::Yes
            } else {
                Fit::Unproven
            };
        }
        let Some(kept) = self.kept_values() else {
            return Fit::No;
        };
        let values = Values { replaced, kept };
        // An unknown would hide a new function or template around a reference.
        let may_hide_edit =
            |it: &Difference<'_>| it.right.has_unknown() && self.has_opaque_expression();
        if differences
            .iter()
            .all(|it| values.explain(&it.left, &it.right) && !may_hide_edit(it))
        {
            Fit::Yes
        } else {
            Fit::Unproven
        }
    }

    /// The values of the references that do not change. `None` where one of them is new to the attribute.
    fn kept_values(&self) -> Option<Vec<&str>> {
        let (old, graph) = (self.search.old, self.search.old.graph);
        let mut kept = Vec::new();
        for reference in graph.references(self.id, self.name) {
            let (&[source], Some(name)) = (
                graph.resolve(self.id, &reference.address),
                &reference.attribute,
            ) else {
                continue;
            };
            let texts = old.object(source)[name.as_str()].scalars();
            if !texts.is_empty() && !texts.iter().any(|text| self.holds(text)) {
                return None;
            }
            kept.extend(texts);
        }
        Some(kept)
    }

    fn holds(&self, text: &str) -> bool {
        self.old_value
            .scalars()
            .iter()
            .any(|own| own.contains(text))
    }

    fn is_document(&self) -> bool {
        parse_document(self.old_value.text()).is_some()
    }

    /// Whether the attribute is wholly the input, in another layout.
    fn is_document_of(&self, input: &Input) -> bool {
        let references = self.search.old.graph.references(self.id, self.name);
        let source =
            &self.search.old.object(input.id)[input.attribute.as_deref().unwrap_or_default()];
        references.len() == 1
            && self.is_document()
            && fit(source, self.old_value, &Value::Null) == Fit::Yes
    }

    fn read_fit(&self, read: &OldRead, expression_fit: Fit) -> Fit {
        match read.is_unchanged {
            _ if read.is_rendered => expression_fit,
            Fit::Unproven if self.is_made_of(read) => Fit::Yes,
            found => found,
        }
    }

    /// Whether the old value is a document with exactly the values of the read's arguments.
    fn is_made_of(&self, read: &OldRead) -> bool {
        let Some(document) = parse_document(self.old_value.text()) else {
            return false;
        };
        let [held, given] =
            [&document, &read.arguments].map(|value| BTreeSet::from_iter(value.scalars()));
        !given.is_empty() && !read.arguments.has_unknown() && held == given
    }
}

fn values_at_or_whole<'v>(value: &'v Value, dotted: &str) -> Vec<&'v Value> {
    if dotted.is_empty() || *value == Value::Unknown {
        return vec![value];
    }
    // A key of a map may hold dots.
    let blocks = value.members().iter();
    blocks
        .flat_map(|block| {
            block
                .get(dotted)
                .map_or_else(|| values_at(block, dotted), |entry| vec![entry])
        })
        .collect()
}

/// The values of an attribute's references.
struct Values<'v> {
    /// Each old one that changes, with the new one.
    replaced: Vec<(&'v str, &'v Value)>,
    kept: Vec<&'v str>,
}

impl Values<'_> {
    /// Whether the references' changes alone turn `left` into `right`.
    fn explain(&self, left: &Value, right: &Value) -> bool {
        match (left, right) {
            _ if left == right || left.is_empty() && right.is_empty() => true,
            (Value::Map(_), Value::Unknown) => false,
            (_, Value::Unknown) => self.become_unknown(left),
            (Value::List(lefts), Value::List(rights))
                if !is_in_set_order(lefts) || !is_in_set_order(rights) =>
            {
                lefts.len() == rights.len()
                    && lefts
                        .iter()
                        .zip(rights.iter())
                        .all(|(left, right)| self.explain(left, right))
            }
            (Value::List(lefts), Value::List(rights)) => {
                let mut free: Vec<_> = rights.iter().rev().collect();
                let mut take = |left| {
                    let position = free.iter().rposition(|right| self.explain(left, right));
                    position.map(|position| free.remove(position)).is_some()
                };
                lefts.len() == rights.len() && lefts.iter().all(&mut take)
            }
            (Value::Map(_), Value::Map(_)) => {
                let mut keys = left.entries().chain(right.entries()).map(|(key, _)| key);
                keys.all(|key| self.explain(&left[key], &right[key]))
            }
            _ => left
                .scalar()
                .is_some_and(|text| self.substitute(text).as_deref() == right.scalar()),
        }
    }

    /// Whether `left` is an old value that becomes unknown, or a list of referenced values with one such.
    fn become_unknown(&self, left: &Value) -> bool {
        let is_replaced = |member: &Value| {
            self.replaced
                .iter()
                .any(|(old, new)| member.scalar() == Some(old) && **new == Value::Unknown)
        };
        let is_referenced =
            |member: &Value| is_replaced(member) || self.kept.contains(&member.text());
        left.members().iter().any(is_replaced) && left.members().iter().all(is_referenced)
    }

    fn substitute(&self, text: &str) -> Option<String> {
        let mut known: Vec<_> = self
            .replaced
            .iter()
            .filter_map(|(old, new)| Some((*old, new.scalar()?)))
            .collect();
        known.sort_unstable();
        known.dedup();
        let substituted = known
            .iter()
            .fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
        (substituted != text).then_some(substituted)
    }
}
