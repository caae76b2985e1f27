//! The instances that the API deletes with a parent, though the plan lists no destroy for them.

use std::collections::{BTreeMap, VecDeque};

use super::refusals::Refusal;
use crate::catalog::values_at;
use crate::graph::{Graph, InstanceId, ParentLink};
use crate::model::{Action, Value};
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
    pub doubt: Option<DestroyDoubt>,
    pub caveat: Option<&'a str>,
}

/// Why the child may survive, or be in the plan after all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DestroyDoubt {
    /// Nothing shows that it lies in the account and scope of the parent.
    Place,
    /// No plan is at hand, and the configuration does not tell what it would hold.
    Plan,
    /// The plan updates the attribute that names the parent, to a value that is not known.
    Update,
}

impl DestroyCause<'_> {
    pub fn is_certain(&self) -> bool {
        self.doubt.is_none()
    }
}

pub type HiddenDestroys<'a> = BTreeMap<InstanceId, HiddenDestroy<'a>>;

/// What dies with the deletes that go through, and what is spared only because a delete will be refused.
pub(super) fn find<'a>(
    graph: &Graph<'_, 'a>,
    refusals: &BTreeMap<InstanceId, Refusal<'_>>,
) -> (HiddenDestroys<'a>, HiddenDestroys<'a>) {
    let roots = graph
        .ids()
        .filter(|&id| is_destroyed_by_terraform(&graph[id]));
    let destroyed = below(graph, roots.filter(|root| !refusals.contains_key(root)));
    let mut spared = below(graph, refusals.keys().copied());
    spared.retain(|id, _| !destroyed.contains_key(id));
    (destroyed, spared)
}

fn below<'a>(graph: &Graph<'_, 'a>, roots: impl Iterator<Item = InstanceId>) -> HiddenDestroys<'a> {
    let start = |root: InstanceId| {
        let doubt = (!graph[root].knows_intent()).then_some(DestroyDoubt::Plan);
        (
            root,
            DestroyCause {
                root,
                doubt,
                caveat: None,
            },
        )
    };
    let mut destroyed: VecDeque<_> = roots.map(start).collect();
    let mut hidden = HiddenDestroys::new();
    while let Some((parent, cause)) = destroyed.pop_front() {
        for &link in graph.children(parent) {
            if !link.deletes_child || !stays(graph, &link) {
                continue;
            }
            let cause = DestroyCause {
                doubt: doubt_of(graph, &link, cause.root).or(cause.doubt),
                caveat: link.entry.caveat.as_deref().or(cause.caveat),
                ..cause
            };
            let destroy = HiddenDestroy { link, cause };
            let known = hidden.get(&link.child).copied();
            if known.is_none_or(|known| cause.is_certain() && !known.cause.is_certain()) {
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

fn doubt_of(
    graph: &Graph<'_, '_>,
    link: &ParentLink<'_>,
    root: InstanceId,
) -> Option<DestroyDoubt> {
    let child = &graph[link.child];
    if !link.is_certain {
        Some(DestroyDoubt::Place)
    } else if !graph.share_module(link.child, root) {
        // Whatever the child's own configuration says, the plan that destroys it cannot list it.
        None
    } else if !is_foreseen(child) {
        Some(DestroyDoubt::Plan)
    } else {
        // Of the audited types, the catalogue knows that such an update moves nothing.
        (!child.audited && may_move(link, child)).then_some(DestroyDoubt::Update)
    }
}

pub(super) fn is_destroyed_by_terraform(instance: &Instance<'_>) -> bool {
    let is_prevented =
        instance.root_module.plan.is_none() && instance.prediction.prevents_destroy();
    instance.prediction.action.destroys() && !instance.is_missing() && !is_prevented
}

/// Of several destroyed parents the nearest is named, since a trigger on that one covers those above it too.
fn rank(graph: &Graph<'_, '_>, HiddenDestroy { link, cause }: &HiddenDestroy<'_>) -> impl Ord {
    let is_in_same_module = graph.share_module(link.child, link.parent)
        && graph[link.child].address().module == graph[link.parent].address().module;
    let depth = graph
        .parents(link.parent)
        .iter()
        .filter(|above| above.deletes_child)
        .count();
    (cause.is_certain(), is_in_same_module, depth)
}

/// Whether the plan would certainly be as predicted.
fn is_foreseen(child: &Instance<'_>) -> bool {
    match (child.prediction.basis, &child.prediction.configured) {
        (Basis::Configuration, Some(configured)) => !child.may_be_replaced(configured),
        (basis, _) => basis == Basis::Plan,
    }
}

/// The apply neither destroys the child nor gives it to another parent.
pub(super) fn stays(graph: &Graph<'_, '_>, link: &ParentLink<'_>) -> bool {
    let child = &graph[link.child];
    let moves = |path: &String| {
        let [before, after] =
            [&child.refreshed, &child.prediction.desired].map(|view| values_at(view, path));
        let is_edited = child
            .prediction
            .pending
            .iter()
            .any(|it| it.is_real() && it.left_path.dotted() == *path);
        // A list may gain or lose other parents.
        let names = link.names(&graph[link.parent].refreshed);
        let keeps_parent =
            path == link.attribute() && after.iter().any(|value| names.contains(&value.text()));
        is_edited
            && before != after
            && !keeps_parent
            && !after.iter().any(|value| value.has_unknown())
    };
    outlives_apply(child) && !link.entry.matches.keys().any(moves)
}

/// Terraform leaves its object in place.
pub(super) fn outlives_apply(instance: &Instance<'_>) -> bool {
    matches!(
        instance.prediction.action,
        Action::NoOp | Action::Update | Action::Forget
    ) && !instance.is_missing()
}

/// An update gives the child a parent that is not known yet.
pub(super) fn may_move(link: &ParentLink<'_>, child: &Instance<'_>) -> bool {
    let is_unknown = |path: &String| {
        let argument = path.split('.').next().unwrap_or_default();
        let desired = &child.prediction.desired;
        desired[argument] == Value::Unknown
            || values_at(desired, path)
                .iter()
                .any(|value| value.has_unknown())
    };
    child.prediction.action == Action::Update && link.entry.matches.keys().any(is_unknown)
}
