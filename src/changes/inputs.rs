//! The changing values that an argument is made from.

use std::cell::OnceCell;

use compact_str::CompactString;
use foldhash::HashMap;
use indexmap::IndexSet;

use super::old_values::OldValues;
use crate::graph::{InstanceId, means};
use crate::model::{Action, Reference, Value};
use crate::predict::Instance;

/// Where more instances than this had one old value, it does not tell which of them is meant.
const MOST_ALIKE: usize = 8;

/// An attribute of another instance that the plan changes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    pub id: InstanceId,
    /// `None` where the reference does not tell.
    pub attribute: Option<CompactString>,
    /// A reference names it. Otherwise the state records a dependency, and the old values agree.
    pub is_named: bool,
}

/// Finds inputs in one root module.
pub struct InputSearch<'s, 'a> {
    pub old: &'s OldValues<'s, 'a>,
    ids: &'s [InstanceId],
    by_old_value: OnceCell<ByOldValue>,
}

/// The attributes that lose a value, by the first instance of their block and that value.
type ByOldValue = HashMap<(InstanceId, CompactString), Vec<Holder>>;
type Holder = (InstanceId, CompactString);

impl<'s, 'a> InputSearch<'s, 'a> {
    pub fn new(old: &'s OldValues<'s, 'a>, ids: &'s [InstanceId]) -> Self {
        Self {
            old,
            ids,
            by_old_value: OnceCell::new(),
        }
    }

    /// `old_value` is what the argument `name` came to before the plan.
    pub fn inputs(&self, id: InstanceId, name: &str, old_value: &Value) -> Vec<Input> {
        let mut inputs = IndexSet::new();
        for reference in self.old.graph.references(id, name) {
            inputs.extend(self.named_by(id, &reference, old_value));
        }
        let instance = &self.old.graph[id];
        let plan = instance.root_module.plan.as_ref();
        let is_hidden = instance.argument(name).is_none()
            && plan.is_some_and(|plan| {
                plan.configuration
                    .hides_references(instance.address(), name)
            });
        if is_hidden {
            let named: Vec<_> = inputs.iter().map(|input| input.id).collect();
            let found = self.among_dependencies(id, name, old_value).into_iter();
            inputs.extend(found.filter(|input| !named.contains(&input.id)));
        }
        inputs.into_iter().filter(|input| input.id != id).collect()
    }

    fn named_by(&self, near: InstanceId, reference: &Reference, old_value: &Value) -> Vec<Input> {
        let graph = self.old.graph;
        let input = |id, attribute| Input {
            id,
            attribute,
            is_named: true,
        };
        let meant = graph.resolve(near, &reference.address);
        if let (&[only], Some(attribute)) = (meant, &reference.attribute) {
            let changes = self.changes(only, attribute);
            return Vec::from_iter(changes.then(|| input(only, Some(attribute.clone()))));
        }
        // A plan names the whole block, as for `a.b[each.key].id`, so only the old value tells the instance.
        let mut holders = self.holders(near, graph.block(near, &reference.address), old_value);
        holders.retain(|(id, attribute)| {
            means(&reference.address, graph[*id].address())
                && reference
                    .attribute
                    .as_deref()
                    .is_none_or(|named| named == attribute)
        });
        if !holders.is_empty() {
            return holders
                .into_iter()
                .map(|(id, attribute)| input(id, Some(attribute)))
                .collect();
        }
        let likeliest = match meant {
            &[only] => Some(only),
            _ => meant
                .first()
                .and_then(|&first| self.with_key_of(near, first)),
        };
        let changing = likeliest.filter(|&id| graph[id].prediction.action != Action::NoOp);
        Vec::from_iter(changing.map(|id| input(id, reference.attribute.clone())))
    }

    /// A plan shows no local values, so what is passed through one is found by its old value.
    fn among_dependencies(&self, id: InstanceId, name: &str, old_value: &Value) -> Vec<Input> {
        let graph = self.old.graph;
        let is_unknown = graph[id].prediction.desired[name].has_unknown();
        let mut inputs = Vec::new();
        for dependency in &graph[id].resource.dependencies {
            let block = graph.block(id, dependency);
            let holders = self.holders(id, block, old_value).into_iter();
            inputs.extend(holders.map(|(id, attribute)| Input {
                id,
                attribute: Some(attribute),
                is_named: false,
            }));
            // These have no old value, and any of them may be what makes the argument unknown.
            let is_own =
                |other: InstanceId| graph[other].address().module == graph[id].address().module;
            let has_no_old_value = |other: InstanceId| match graph[other].prediction.action {
                Action::Create => self.old.object(other).is_null(),
                Action::Read => {
                    is_own(other) && self.old.read(other).is_some_and(|read| read.is_open())
                }
                _ => false,
            };
            let nearest = block
                .iter()
                .copied()
                .take(MOST_ALIKE)
                .find(|&other| has_no_old_value(other));
            inputs.extend(nearest.filter(|_| is_unknown).map(|id| Input {
                id,
                attribute: None,
                is_named: false,
            }));
        }
        inputs
    }

    /// The attributes in a block whose old value is part of `old_value`, one for each instance and value.
    fn holders(&self, near: InstanceId, block: &[InstanceId], old_value: &Value) -> Vec<Holder> {
        let Some(&first) = block.first() else {
            return Vec::new();
        };
        let index = self.by_old_value.get_or_init(|| self.index());
        let mut holders = Vec::new();
        for text in old_value.scalars() {
            let alike = index
                .get(&(first, text.into()))
                .map_or(&[][..], Vec::as_slice);
            let of_own_key = self.with_key_of(near, first).map(|own| {
                let from = &alike[alike.partition_point(|(id, _)| *id < own)..];
                &from[..from.partition_point(|(id, _)| *id == own)]
            });
            match of_own_key.filter(|found| !found.is_empty()) {
                Some(found) => holders.extend_from_slice(found),
                None if alike.len() <= MOST_ALIKE => holders.extend_from_slice(alike),
                None => {}
            }
        }
        holders
    }

    /// The instance of `other`'s block that has the key of `own`.
    fn with_key_of(&self, own: InstanceId, other: InstanceId) -> Option<InstanceId> {
        let graph = self.old.graph;
        let mut address = graph[other].address().clone();
        address.key.clone_from(&graph[own].address().key);
        graph.find(own, &address)
    }

    fn index(&self) -> ByOldValue {
        let (old, graph) = (self.old, self.old.graph);
        let mut index = ByOldValue::default();
        for &id in self
            .ids
            .iter()
            .filter(|&&id| graph[id].prediction.action != Action::NoOp)
        {
            let first = graph.block(id, graph[id].address())[0];
            for (name, value) in old
                .object(id)
                .entries()
                .filter(|(name, _)| self.changes(id, name))
            {
                for (text, _) in replaced_values(value, new_value(&graph[id], name)) {
                    index
                        .entry((first, text.into()))
                        .or_default()
                        .push((id, name.into()));
                }
            }
        }
        index
    }

    /// Whether references to a top-level attribute come to something else than before.
    pub fn changes(&self, id: InstanceId, name: &str) -> bool {
        let instance = &self.old.graph[id];
        match instance.prediction.action {
            Action::NoOp | Action::Delete | Action::Forget => false,
            _ => self.old.object(id)[name] != *new_value(instance, name),
        }
    }
}

/// A top-level attribute as other blocks see it in the plan.
pub fn new_value<'v>(instance: &'v Instance<'_>, name: &str) -> &'v Value {
    let is_built_anew = matches!(instance.prediction.action, Action::Create | Action::Replace);
    // Without a plan, the prediction keeps what the API assigned to the old object.
    if instance.change.is_none() && is_built_anew && instance.writes(name) == Some(false) {
        return &Value::Unknown;
    }
    &instance.prediction.desired[name]
}

/// Each scalar of `old` that is not blank, with what takes its place in `new`, where the two differ.
pub fn replaced_values<'v>(old: &'v Value, new: &'v Value) -> Vec<(&'v str, &'v Value)> {
    let part = |part: Option<&'v Value>| {
        if *new == Value::Unknown {
            new
        } else {
            part.unwrap_or(&Value::Null)
        }
    };
    match old {
        _ if old == new || old.is_blank() => Vec::new(),
        Value::List(items) => {
            let items = items.iter().enumerate();
            items
                .flat_map(|(index, item)| replaced_values(item, part(new.items().get(index))))
                .collect()
        }
        Value::Map(_) => old
            .entries()
            .flat_map(|(key, field)| replaced_values(field, part(new.get(key))))
            .collect(),
        _ => Vec::from_iter(old.scalar().map(|text| (text, new))),
    }
}
