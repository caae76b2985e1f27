//! The instances that the API deletes with a parent, though the plan lists no destroy for them.

use std::collections::{BTreeMap, VecDeque};

use crate::catalog::values_at;
use crate::graph::{Graph, InstanceId, ParentLink};
use crate::model::Action;
use crate::predict::{Basis, Instance};

/// How a resource comes to be destroyed.
#[derive(Clone, Copy)]
pub struct HiddenDestroy<'a> {
    pub link: ParentLink<'a>,
    pub cause: DestroyCause<'a>,
}

/// What passes from a destroyed parent to its children.
#[derive(Clone, Copy)]
pub struct DestroyCause<'a> {
    /// The instance that Terraform destroys, which may be several levels up.
    pub root: InstanceId,
    pub is_certain: bool,
    pub caveat: Option<&'a str>,
}

pub(super) fn find<'a>(graph: &Graph<'_, 'a>) -> BTreeMap<InstanceId, HiddenDestroy<'a>> {
    let mut destroyed = VecDeque::new();
    for root in graph
        .ids()
        .filter(|&id| is_destroyed_by_terraform(&graph[id]))
    {
        let is_certain = graph[root].knows_intent();
        destroyed.push_back((
            root,
            DestroyCause {
                root,
                is_certain,
                caveat: None,
            },
        ));
    }
    let mut hidden: BTreeMap<InstanceId, HiddenDestroy<'_>> = BTreeMap::new();
    while let Some((parent, cause)) = destroyed.pop_front() {
        for &link in graph.children(parent) {
            let child = &graph[link.child];
            if !link.deletes_child || !stays(&link, child) {
                continue;
            }
            let cause = DestroyCause {
                is_certain: cause.is_certain && link.is_certain && is_foreseen(child),
                caveat: link.entry.caveat.as_deref().or(cause.caveat),
                ..cause
            };
            let destroy = HiddenDestroy { link, cause };
            let known = hidden.get(&link.child).copied();
            if known.is_none_or(|known| cause.is_certain && !known.cause.is_certain) {
                destroyed.push_back((link.child, cause));
            }
            if known.is_none_or(|known| rank(graph, &destroy) > rank(graph, &known)) {
                hidden.insert(link.child, destroy);
            }
        }
    }
    // Without a plan, a trigger that passes through a resource of another provider is not seen to fire.
    for link in graph.links().iter().filter(|link| link.is_guarded) {
        let parent = &graph[link.parent];
        if parent.root_module.plan.is_none() && parent.prediction.action == Action::Replace {
            hidden.remove(&link.child);
        }
    }
    hidden
}

fn is_destroyed_by_terraform(instance: &Instance<'_>) -> bool {
    let is_prevented =
        instance.root_module.plan.is_none() && instance.prediction.prevents_destroy();
    instance.prediction.action.destroys() && !instance.is_missing() && !is_prevented
}

/// Of several destroyed parents the nearest is named, since a trigger on that one covers those above it too.
fn rank(graph: &Graph<'_, '_>, HiddenDestroy { link, cause }: &HiddenDestroy<'_>) -> impl Ord {
    let is_in_same_module =
        graph[link.child].address().module == graph[link.parent].address().module;
    let depth = graph
        .parents(link.parent)
        .iter()
        .filter(|above| above.deletes_child)
        .count();
    (cause.is_certain, is_in_same_module, depth)
}

/// Whether the plan would certainly be as predicted.
fn is_foreseen(child: &Instance<'_>) -> bool {
    match (child.prediction.basis, &child.prediction.configured) {
        (Basis::Configuration, Some(configured)) => !child.may_be_replaced(configured),
        (basis, _) => basis == Basis::Plan,
    }
}

/// The apply neither destroys the child nor gives it to another parent.
fn stays(link: &ParentLink<'_>, child: &Instance<'_>) -> bool {
    let moves = |path: &String| {
        let [before, after] =
            [&child.refreshed, &child.prediction.desired].map(|view| values_at(view, path));
        let is_edited = child
            .prediction
            .pending
            .iter()
            .any(|it| it.is_real() && it.left_path.dotted() == *path);
        is_edited && before != after && !after.iter().any(|value| value.has_unknown())
    };
    matches!(
        child.prediction.action,
        Action::NoOp | Action::Update | Action::Forget
    ) && !child.is_missing()
        && !link.entry.matches.keys().any(moves)
}
