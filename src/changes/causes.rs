//! Which change leads to which, through references, triggers and containment.

use std::collections::{HashMap, VecDeque};

use indexmap::{IndexMap, IndexSet};

use super::Changes;
use crate::compare::Difference;
use crate::graph::InstanceId;
use crate::model::{Action, Reason, Reference, Value};
use crate::predict::Instance;

/// Something that the next apply does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// It is replaced or deleted.
    Destroyed(InstanceId),
    /// A top-level attribute changes.
    Edited(InstanceId, String),
    Created(InstanceId),
}

/// How one event comes to follow another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeKind {
    Follows,
    /// No reference shows it, but the state records a dependency and the old value is that object's.
    ProbablyFollows,
    LiesIn,
    /// It lies in it, and the plan does not list it.
    Hidden {
        is_certain: bool,
    },
}

impl Changes<'_, '_> {
    /// What directly brings an event about.
    pub fn causes(&self, event: &Event) -> Vec<(Event, EdgeKind)> {
        let follows = |events: IndexSet<Event>| {
            events
                .into_iter()
                .map(|event| (event, EdgeKind::Follows))
                .collect()
        };
        match *event {
            Event::Created(_) => Vec::new(),
            Event::Destroyed(id) => {
                let prediction = &self.graph[id].prediction;
                let triggers = prediction
                    .triggers()
                    .filter(|_| prediction.reason == Reason::Triggered);
                let forcing = prediction
                    .forcing
                    .iter()
                    .map(|path| Event::Edited(id, path.root().to_owned()));
                follows(
                    forcing
                        .chain(triggers.flat_map(|trigger| self.behind(id, trigger, &Value::Null)))
                        .collect(),
                )
            }
            Event::Edited(id, ref name) => {
                let instance = &self.graph[id];
                let references = self.graph.references(id, name);
                let old = &instance.refreshed[name.as_str()];
                match references.is_empty() && instance.argument(name).is_none() {
                    true => self.by_dependency(id, name),
                    false => follows(
                        references
                            .iter()
                            .flat_map(|reference| self.behind(id, reference, old))
                            .collect(),
                    ),
                }
            }
        }
    }

    /// The events that change what a reference stands for. `old` is the value that was made from it.
    fn behind(&self, near: InstanceId, reference: &Reference, old: &Value) -> Vec<Event> {
        let meant = self.graph.resolve(near, &reference.address).iter().copied();
        let action = |id: InstanceId| self.graph[id].prediction.action;
        let changing: Vec<_> = meant
            .clone()
            .filter(|&id| matches!(action(id), Action::Update | Action::Replace))
            .collect();
        let created = meant
            .filter(|&id| action(id) == Action::Create)
            .map(Event::Created);
        let attribute = reference.attribute.as_deref();
        // A plan names the whole block, as for `a.b[count.index].id`, so only the old value tells the instance.
        let is_source = |other: &Instance<'_>| match attribute {
            Some(name) => holds(old, &other.refreshed[name]),
            None => holds(old, &other.refreshed["id"]) || holds(old, &other.refreshed["name"]),
        };
        let sources: Vec<_> = changing
            .iter()
            .copied()
            .filter(|&it| is_source(&self.graph[it]))
            .collect();
        let events = |positions: Vec<InstanceId>| {
            positions
                .into_iter()
                .flat_map(move |it| self.events(it, attribute))
        };
        if sources.is_empty() {
            events(changing).chain(created).collect()
        } else {
            events(sources).collect()
        }
    }

    /// What changes one attribute of an instance that changes, or else any of them.
    fn events(&self, id: InstanceId, attribute: Option<&str>) -> Vec<Event> {
        let Instance {
            prediction,
            refreshed,
            change,
            ..
        } = &self.graph[id];
        let edited = |name: &str| Event::Edited(id, name.to_owned());
        let is_written = |name: &str| self.graph[id].writes(name) != Some(false);
        let is_kept = |name: &str| {
            prediction.desired[name] == refreshed[name]
                && (change.is_some() || prediction.action == Action::Update || is_written(name))
        };
        match attribute {
            Some(name) if is_written(name) && prediction.pending_in(name).next().is_some() => {
                vec![edited(name)]
            }
            Some(name) if is_kept(name) => Vec::new(),
            _ if prediction.action == Action::Replace => vec![Event::Destroyed(id)],
            _ => prediction
                .attributes()
                .filter(|name| is_written(name))
                .map(edited)
                .collect(),
        }
    }

    /// A plan does not show local values, so a reference through one is found by its value.
    fn by_dependency(&self, near: InstanceId, name: &str) -> Vec<(Event, EdgeKind)> {
        let instance = &self.graph[near];
        let is_computed = |it: &Difference<'_>| it.right.has_unknown();
        let old: Vec<_> = instance
            .prediction
            .pending_in(name)
            .filter(|it| is_computed(it))
            .map(|it| &it.left)
            .collect();
        let others = instance
            .resource
            .dependencies
            .iter()
            .flat_map(|block| self.graph.block(near, block));
        let events = others.flat_map(|&id| {
            let Instance {
                refreshed,
                prediction,
                ..
            } = &self.graph[id];
            let is_source = |(name, value): &(&str, &Value)| {
                prediction.desired[*name] == Value::Unknown
                    && old.iter().any(|old| holds(old, value))
            };
            refreshed
                .entries()
                .find(is_source)
                .map(|(name, _)| self.events(id, Some(name)))
                .unwrap_or_default()
        });
        events
            .map(|event| (event, EdgeKind::ProbablyFollows))
            .collect()
    }

    /// Each instance that is destroyed because this one is, with the instance that it directly depends on.
    pub fn also_destroyed(&self, id: InstanceId) -> IndexMap<InstanceId, (InstanceId, EdgeKind)> {
        let instances = &self.graph;
        let mut effects: HashMap<Event, Vec<(Event, EdgeKind)>> = HashMap::new();
        for (&child, destroy) in &self.hidden_destroys {
            let (parent, is_certain) = (destroy.link.parent, destroy.cause.is_certain);
            let effect = (Event::Destroyed(child), EdgeKind::Hidden { is_certain });
            effects
                .entry(Event::Destroyed(parent))
                .or_default()
                .push(effect);
        }
        let destroyed = instances
            .ids()
            .filter(|&it| instances[it].prediction.action.destroys());
        let mut events: IndexSet<_> = destroyed.map(Event::Destroyed).collect();
        let mut done = 0;
        while let Some(event) = events.get_index(done).cloned() {
            for (cause, edge) in self.causes(&event) {
                effects
                    .entry(cause.clone())
                    .or_default()
                    .push((event.clone(), edge));
                events.insert(cause);
            }
            done += 1;
        }
        for link in self.graph.links().iter().filter(|link| link.deletes_child) {
            if link.is_certain && instances[link.child].prediction.action.destroys() {
                let effect = (Event::Destroyed(link.child), EdgeKind::LiesIn);
                effects
                    .entry(Event::Destroyed(link.parent))
                    .or_default()
                    .push(effect);
            }
        }

        let own = self
            .causes(&Event::Destroyed(id))
            .into_iter()
            .map(|(event, _)| event);
        let own = own
            .filter(|event| event.instance() == id)
            .chain([Event::Destroyed(id)]);
        let mut pending: VecDeque<_> = own.map(|event| (event, id, EdgeKind::Follows)).collect();
        let mut also_destroyed = IndexMap::new();
        while let Some((event, source, edge)) = pending.pop_front() {
            for (effect, next_edge) in effects.remove(&event).unwrap_or_default() {
                // From an attribute to its own resource's replacement, the cause stays the same.
                let (source, edge) = match event.instance() {
                    at if effect.instance() != at => (at, next_edge),
                    _ => (source, edge),
                };
                if let Event::Destroyed(destroyed) = effect {
                    also_destroyed.entry(destroyed).or_insert((source, edge));
                }
                pending.push_back((effect, source, edge));
            }
        }
        also_destroyed.shift_remove(&id);
        also_destroyed
    }
}

impl Event {
    pub fn instance(&self) -> InstanceId {
        match self {
            Self::Destroyed(id) | Self::Edited(id, _) | Self::Created(id) => *id,
        }
    }
}

/// Whether `whole` is, or has somewhere in it, the text `part`.
fn holds(whole: &Value, part: &Value) -> bool {
    part.as_str().is_some_and(|text| !text.is_empty()) && whole == part
        || whole.children().any(|it| holds(it, part))
}
