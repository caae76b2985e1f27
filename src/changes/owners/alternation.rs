//! Two owners with no fact about their types: one names the other, and their applies take turns.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::{Conflict, Evidence, stays};
use crate::changes::{Changes, Edit};
use crate::graph::InstanceId;
use crate::predict::Instance;

impl<'a> Changes<'_, 'a> {
    /// A change undoes drift, and another resource is written in terms of this one.
    pub(super) fn by_shared_value(&self, explained: &HashSet<InstanceId>) -> Vec<Conflict<'a>> {
        let graph = &self.graph;
        let undoes_drift = |id: InstanceId| {
            self.edits(id)
                .iter()
                .flat_map(|edit| &edit.differences)
                .any(|it| it.undoes_refresh)
                || graph[id].is_lost_to_plan() && self.last_revert(id).is_some()
        };
        let suspects: Vec<_> = graph
            .ids()
            .filter(|id| !explained.contains(id) && undoes_drift(*id))
            .collect();
        let mut conflicts = Vec::new();
        for &id in &suspects {
            let is_gone = graph[id].is_lost_to_plan();
            let related = if is_gone {
                self.named_by(id)
            } else {
                self.naming(id)
            };
            for other in related.into_iter().filter(|&other| stays(&graph[other])) {
                let alternates = self.last_revert(other) > self.last_revert(id);
                let attribute = self
                    .edits(id)
                    .iter()
                    .find(|edit| takes_out_value_of(&graph[id], edit, &graph[other]));
                let evidence = match (attribute, alternates) {
                    (Some(_), true) => Evidence::Alternation,
                    (Some(_), false) => Evidence::SharedValue,
                    (None, true) if is_gone => Evidence::Alternation,
                    (None, _) => continue,
                };
                let attribute = attribute.map(|edit| edit.attribute.clone());
                conflicts.push(Conflict {
                    id,
                    other,
                    attribute,
                    evidence,
                    is_whole: alternates,
                });
            }
        }
        conflicts
    }

    /// The instances whose ID or name is among the arguments of `id`.
    fn named_by(&self, id: InstanceId) -> Vec<InstanceId> {
        let texts = written_values(&self.graph[id]).into_iter();
        let holders: BTreeSet<_> = texts
            .flat_map(|text| self.graph.holders_of(id, text))
            .copied()
            .collect();
        holders
            .into_iter()
            .filter(|&other| is_written_with_name_of(&self.graph[id], &self.graph[other]))
            .collect()
    }

    /// The instances whose arguments hold the ID or the name of `id`.
    fn naming(&self, id: InstanceId) -> Vec<InstanceId> {
        let names =
            own_names(self.graph.instance(id)).flat_map(|name| self.graph.holders_of(id, name));
        let holders: BTreeSet<_> = names.copied().filter(|&other| other != id).collect();
        holders
            .into_iter()
            .filter(|&other| is_written_with_name_of(&self.graph[other], &self.graph[id]))
            .collect()
    }

    /// The number of the latest apply that undid drift on the instance.
    fn last_revert(&self, id: InstanceId) -> Option<u64> {
        self.last_asked(id)?.last_revert()
    }
}

fn own_names<'v>(instance: &'v Instance<'_>) -> impl Iterator<Item = &'v str> {
    let names = ["id", "name"]
        .into_iter()
        .map(|name| instance.refreshed[name].text());
    names.filter(|name| !name.is_empty())
}

fn written_values<'v>(instance: &'v Instance<'_>) -> Vec<&'v str> {
    let written = instance
        .refreshed
        .entries()
        .filter(|(name, _)| instance.writes(name) == Some(true));
    written.flat_map(|(_, value)| value.scalars()).collect()
}

fn is_written_with_name_of(instance: &Instance<'_>, other: &Instance<'_>) -> bool {
    let written = written_values(instance);
    instance.resource.provider.name == other.resource.provider.name
        && instance.resource.type_name() != other.resource.type_name()
        && own_names(other).any(|name| written.contains(&name))
}

/// Whether the edit undoes drift by taking texts out of a list or a map, all of which `other` is written with.
fn takes_out_value_of(instance: &Instance<'_>, edit: &Edit<'_>, other: &Instance<'_>) -> bool {
    let [before, after] = [&instance.refreshed, &instance.prediction.desired]
        .map(|view| &view[edit.attribute.as_str()]);
    let kept: HashSet<_> = after.scalars().into_iter().collect();
    let lost: Vec<_> = before
        .scalars()
        .into_iter()
        .filter(|text| !kept.contains(text))
        .collect();
    let written = written_values(other);
    edit.differences.iter().any(|it| it.undoes_refresh)
        && before.scalar().is_none()
        && !lost.is_empty()
        && lost.iter().all(|text| written.contains(text))
}
