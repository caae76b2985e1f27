//! What is destroyed because one instance is.

use std::collections::VecDeque;

use foldhash::HashMap;
use indexmap::IndexMap;

use crate::changes::{Changes, Event};
use crate::graph::{InstanceId, walk};
use crate::model::Action;

/// How one event comes to follow another.
#[derive(Clone, Copy)]
enum EdgeKind {
    Follows {
        is_certain: bool,
    },
    LiesIn,
    /// It lies in it, and the plan does not list it.
    Hidden {
        is_certain: bool,
    },
}

/// A line for each instance, the unlisted ones first.
pub fn lines(changes: &Changes<'_, '_>, id: InstanceId) -> Vec<String> {
    let graph = &changes.graph;
    let mut destroyed = destroyed_with(changes, id);
    destroyed.sort_by_cached_key(|_, (_, edge)| !matches!(edge, EdgeKind::Hidden { .. }));
    let line = |(other, (source, edge)): (InstanceId, (InstanceId, EdgeKind))| {
        let prediction = &graph[other].prediction;
        let source = if source == id {
            "this resource".to_owned()
        } else {
            graph[source].address().to_string()
        };
        let listed = if prediction.action == Action::Replace {
            "replaced"
        } else {
            "deleted"
        };
        let unguarded = if prediction.prevents_destroy() {
            "; its `prevent_destroy` does not stop that"
        } else {
            ""
        };
        let outcome = match edge {
            EdgeKind::Hidden { is_certain: true } => {
                format!("is destroyed with no line in the plan: it lies in {source}{unguarded}")
            }
            EdgeKind::Hidden { is_certain: false } => {
                format!("may be destroyed with no line in the plan, if it lies in {source}")
            }
            EdgeKind::LiesIn => format!("is {listed} too: it lies in {source}"),
            EdgeKind::Follows { is_certain: true } => {
                format!("is {listed} too: it follows {source}")
            }
            EdgeKind::Follows { is_certain: false } => {
                format!("is {listed} too: it probably follows {source}")
            }
        };
        format!("{} {outcome}", graph[other].address())
    };
    destroyed.into_iter().map(line).collect()
}

/// Each destroyed instance, with the one that it directly depends on.
fn destroyed_with(
    changes: &Changes<'_, '_>,
    id: InstanceId,
) -> IndexMap<InstanceId, (InstanceId, EdgeKind)> {
    let mut effects = effects(changes);
    let forcing = changes
        .causes(&Event::Destroyed(id))
        .into_iter()
        .map(|cause| cause.event);
    let own = forcing
        .filter(|event| event.instance() == id)
        .chain([Event::Destroyed(id)]);
    let mut pending: VecDeque<_> = own
        .map(|event| (event, id, EdgeKind::Follows { is_certain: true }))
        .collect();
    let mut destroyed = IndexMap::new();
    while let Some((event, source, edge)) = pending.pop_front() {
        for (effect, next_edge) in effects.remove(&event).unwrap_or_default() {
            // From an attribute to its own resource's replacement, the cause stays the same.
            let is_same_instance = effect.instance() == event.instance();
            let (source, edge) = if is_same_instance {
                (source, edge)
            } else {
                (event.instance(), next_edge)
            };
            if let Event::Destroyed(other) = effect {
                destroyed.entry(other).or_insert((source, edge));
            }
            pending.push_back((effect, source, edge));
        }
    }
    destroyed.shift_remove(&id);
    destroyed
}

/// What each event leads to, on the way to some destroy.
fn effects(changes: &Changes<'_, '_>) -> HashMap<Event, Vec<(Event, EdgeKind)>> {
    let graph = &changes.graph;
    let is_destroyed = |id: InstanceId| graph[id].prediction.action.destroys();
    let mut effects: HashMap<_, Vec<_>> = HashMap::default();
    let mut add =
        |cause: Event, effect: Event, edge| effects.entry(cause).or_default().push((effect, edge));
    for (&child, destroy) in &changes.hidden_destroys {
        let edge = EdgeKind::Hidden {
            is_certain: destroy.cause.is_certain(),
        };
        add(
            Event::Destroyed(destroy.link.parent),
            Event::Destroyed(child),
            edge,
        );
    }
    walk::reachable(
        graph
            .ids()
            .filter(|&id| is_destroyed(id))
            .map(Event::Destroyed),
        |event| {
            let causes = changes.causes(event);
            for cause in &causes {
                add(
                    cause.event.clone(),
                    event.clone(),
                    EdgeKind::Follows {
                        is_certain: cause.is_certain,
                    },
                );
            }
            causes.into_iter().map(|cause| cause.event)
        },
    );
    for link in graph
        .links()
        .iter()
        .filter(|link| link.deletes_child && link.is_certain && is_destroyed(link.child))
    {
        add(
            Event::Destroyed(link.parent),
            Event::Destroyed(link.child),
            EdgeKind::LiesIn,
        );
    }
    effects
}
