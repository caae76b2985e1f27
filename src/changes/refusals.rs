//! The deletes that the provider or the API will refuse, so that the apply fails and nothing dies.

use std::collections::BTreeMap;

use super::hidden_destroys::{is_destroyed_by_terraform, may_move, outlives_apply, stays};
use crate::graph::{Graph, InstanceId, ParentLink, ancestors};

#[derive(Clone, Copy)]
pub enum Refusal<'g> {
    /// This attribute of the object is on. A plan that turns it off does so too late.
    Protection(&'g str),
    Lock(InstanceId),
    /// This child stays.
    Blocker(InstanceId),
}

/// The locks that stay, by the ID that they lock, in lower case.
type Locks = BTreeMap<String, InstanceId>;

pub(super) fn find<'g>(graph: &Graph<'g, '_>) -> BTreeMap<InstanceId, Refusal<'g>> {
    let destroyed: Vec<_> = graph
        .ids()
        .filter(|&id| is_destroyed_by_terraform(&graph[id]))
        .collect();
    if destroyed.is_empty() {
        return BTreeMap::new();
    }
    let locks = locks(graph);
    let refusal = |id| {
        let object = graph.instance(id);
        let protection = graph
            .module(id)
            .catalog
            .protection(object.resource.type_name(), &object.refreshed);
        protection
            .map(Refusal::Protection)
            .or_else(|| lock_on(graph, &locks, id).map(Refusal::Lock))
            .or_else(|| blocker_of(graph, id).map(Refusal::Blocker))
    };
    destroyed
        .into_iter()
        .filter_map(|id| Some((id, refusal(id)?)))
        .collect()
}

fn locks(graph: &Graph<'_, '_>) -> Locks {
    let scope = |id: InstanceId| {
        let lock = &graph[id];
        let scope = graph
            .module(id)
            .catalog
            .locked_scope(lock.resource.type_name(), &lock.refreshed)?;
        outlives_apply(lock).then(|| (scope.trim_end_matches('/').to_lowercase(), id))
    };
    graph.ids().filter_map(scope).collect()
}

/// A lock at, above or below the instance.
fn lock_on(graph: &Graph<'_, '_>, locks: &Locks, instance: InstanceId) -> Option<InstanceId> {
    let id = graph[instance].resource.id().to_lowercase();
    let at_or_above = ancestors(&id)
        .chain([&*id])
        .find_map(|scope| locks.get(scope));
    let below = || {
        let start = format!("{id}/");
        let (scope, lock) = locks.range(start.clone()..).next()?;
        (!id.is_empty() && scope.starts_with(&start)).then_some(lock)
    };
    at_or_above.or_else(below).copied()
}

/// A child that may not block is passed over, since a destroy is worse to miss than a failure.
fn blocker_of(graph: &Graph<'_, '_>, parent: InstanceId) -> Option<InstanceId> {
    let mut links = graph
        .children(parent)
        .filter(|link| link.blocks_parent && link.is_certain);
    let link = links.find(|link| {
        let child = &graph[link.child];
        let dies_with_it = |other: &ParentLink<'_>| other.parent == parent && other.deletes_child;
        !graph.parents(link.child).iter().any(dies_with_it)
            && stays(graph, link)
            && !may_move(link, child)
            && !link.is_guarded
    })?;
    Some(link.child)
}
