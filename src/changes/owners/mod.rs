//! Two resources that manage one thing, so that the apply of one undoes the other.

mod alternation;
mod pairs;
mod same_object;

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::Changes;
use crate::catalog::{OwnersEntry, values_at};
use crate::graph::InstanceId;
use crate::model::{Action, Value};
use crate::predict::Instance;

#[derive(Clone)]
pub struct Conflict<'a> {
    /// The instance whose planned change undoes the other, or makes good what the other undid.
    pub id: InstanceId,
    pub other: InstanceId,
    /// `None` where the change is a create.
    pub attribute: Option<String>,
    pub evidence: Evidence<'a>,
    /// The other owner accounts for all that differs in the attribute.
    pub is_whole: bool,
}

#[derive(Clone, Copy)]
pub enum Evidence<'a> {
    /// The catalogue has the pair of types.
    Pair(&'a OwnersEntry),
    /// Both stand for one object.
    SameObject,
    /// The other names this one, and the applied plans show the two taking turns.
    Alternation,
    /// The other names this one and sets the value that is taken out, and nothing more shows it.
    SharedValue,
}

/// The instances that stay in the configuration, by type.
type ByType<'s> = BTreeMap<&'s str, Vec<InstanceId>>;

impl<'a> Changes<'_, 'a> {
    pub(super) fn find_conflicts(&self) -> Vec<Conflict<'a>> {
        let graph = &self.graph;
        let is_changing = |id: &InstanceId| {
            !self.edits(*id).is_empty() || graph[*id].prediction.action == Action::Create
        };
        if !graph.ids().any(|id| is_changing(&id)) {
            return Vec::new();
        }
        let mut types = ByType::new();
        for id in graph.ids().filter(|&id| stays(&graph[id])) {
            types
                .entry(graph.instance(id).resource.type_name())
                .or_default()
                .push(id);
        }
        let mut conflicts = Vec::new();
        for (type_name, ids) in &types {
            let catalog = graph.module(ids[0]).catalog;
            for entry in catalog.owners_of(type_name) {
                let others = types
                    .iter()
                    .filter(|(other, _)| entry.other.matches(other))
                    .flat_map(|(_, ids)| ids);
                let others: Vec<_> = others.copied().collect();
                if ids.iter().chain(&others).any(is_changing) {
                    conflicts.extend(self.by_pair(entry, ids, &others));
                }
            }
            if ids.len() > 1 && ids.iter().any(is_changing) {
                conflicts.extend(self.by_same_object(ids, catalog.singleton_per(type_name)));
            }
        }
        let explained: HashSet<_> = conflicts.iter().map(|conflict| conflict.id).collect();
        conflicts.extend(self.by_shared_value(&explained));
        let mut seen = HashSet::default();
        conflicts.retain(|conflict| seen.insert((conflict.id, conflict.attribute.clone())));
        conflicts
    }

    fn are_in_one_account(&self, one: InstanceId, other: InstanceId) -> bool {
        let (one, other) = (&self.graph[one], &self.graph[other]);
        std::ptr::eq(one.root_module, other.root_module)
            && one.resource.provider == other.resource.provider
    }
}

/// The object as its block wants it. That of a missing one is taken from the state, which knows more of it.
fn wanted<'v>(instance: &'v Instance<'_>) -> &'v Value {
    if instance.is_stored() && instance.is_missing() {
        &instance.refreshed
    } else {
        &instance.prediction.desired
    }
}

fn stays(instance: &Instance<'_>) -> bool {
    !instance.prediction.action.leaves_state() && instance.prediction.action != Action::Read
}

fn texts<'v>(object: &'v Value, path: &str) -> impl Iterator<Item = &'v str> + use<'v> {
    values_at(object, path)
        .into_iter()
        .map(Value::text)
        .filter(|text| !text.is_empty())
}
