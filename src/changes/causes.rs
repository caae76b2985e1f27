//! Which change leads to which, through references, triggers and deferred reads, back to where each chain starts.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::Changes;
use super::inputs::{Input, new_value};
use crate::graph::{InstanceId, lies_in};
use crate::model::{Action, ModulePath, Reason, Verdict};

/// Something that the next apply does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// It is replaced or deleted.
    Destroyed(InstanceId),
    /// A top-level attribute changes.
    Edited(InstanceId, String),
    Created(InstanceId),
    /// A data source is read only at apply.
    Deferred(InstanceId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cause {
    pub event: Event,
    /// False where no reference shows it, and only the state's dependencies do.
    pub is_certain: bool,
}

/// The events behind all changes in a module, which any number of reads may wait for.
pub(super) type ModuleEvents = RefCell<HashMap<(InstanceId, ModulePath), Rc<[Event]>>>;

impl Event {
    pub fn instance(&self) -> InstanceId {
        match self {
            Self::Destroyed(id) | Self::Edited(id, _) | Self::Created(id) | Self::Deferred(id) => {
                *id
            }
        }
    }
}

impl Changes<'_, '_> {
    /// What directly brings an event about, whether or not that is all of it.
    pub fn causes(&self, event: &Event) -> Vec<Cause> {
        let mut causes = IndexSet::new();
        match *event {
            Event::Created(_) => {}
            Event::Destroyed(id) => {
                let forcing = self.graph[id].prediction.forcing.iter();
                causes.extend(certain(
                    forcing.map(|path| Event::Edited(id, path.root().to_owned())),
                ));
                causes.extend(self.fired_triggers(id));
            }
            Event::Edited(id, ref name) => {
                for Input {
                    id,
                    attribute,
                    is_named,
                } in self
                    .edit(id, name)
                    .iter()
                    .flat_map(|edit| &edit.following.inputs)
                {
                    let events = self.events(*id, attribute.as_deref()).into_iter();
                    causes.extend(events.map(|event| Cause {
                        event,
                        is_certain: *is_named,
                    }));
                }
            }
            Event::Deferred(id) => causes.extend(certain(self.awaited_by(id))),
        }
        causes.into_iter().collect()
    }

    /// The changes that fire an instance's `replace_triggered_by`.
    pub(super) fn fired_triggers(&self, id: InstanceId) -> Vec<Cause> {
        let (graph, prediction) = (&self.graph, &self.graph[id].prediction);
        if prediction.reason != Reason::Triggered {
            return Vec::new();
        }
        if prediction.configured.is_some() {
            let events = prediction.triggers().flat_map(|trigger| {
                let watched = graph.resolve(id, &trigger.address).iter();
                watched.flat_map(|&watched| self.events(watched, trigger.attribute.as_deref()))
            });
            return certain(events).collect();
        }
        // A plan omits `lifecycle`, but a trigger is among the dependencies.
        let blocks = graph[id]
            .resource
            .dependencies
            .iter()
            .map(|block| graph.block(id, block));
        let changing = blocks
            .flatten()
            .copied()
            .filter(|&other| graph[other].prediction.action != Action::NoOp);
        match changing.take(2).collect::<Vec<_>>()[..] {
            [only] => self
                .events(only, None)
                .into_iter()
                .map(|event| Cause {
                    event,
                    is_certain: false,
                })
                .collect(),
            _ => Vec::new(),
        }
    }

    /// What changes one attribute of an instance, or else any of them.
    fn events(&self, id: InstanceId, attribute: Option<&str>) -> Vec<Event> {
        let instance = &self.graph[id];
        let edits = self
            .edits(id)
            .iter()
            .map(|edit| Event::Edited(id, edit.attribute.clone()));
        match (instance.prediction.action, attribute) {
            (Action::NoOp | Action::Forget, _) => Vec::new(),
            (Action::Create, _) => vec![Event::Created(id)],
            (Action::Read, _) => vec![Event::Deferred(id)],
            (Action::Delete, _) => vec![Event::Destroyed(id)],
            (_, Some(name)) if self.edit(id, name).is_some() => {
                vec![Event::Edited(id, name.to_owned())]
            }
            (_, Some(name)) if instance.refreshed[name] == *new_value(instance, name) => Vec::new(),
            (Action::Replace, _) => vec![Event::Destroyed(id)],
            // An update whose sides are equal has no edit, and still defers a read.
            (Action::Update, _) if edits.len() == 0 => vec![Event::Edited(id, String::new())],
            (Action::Update, _) => edits.collect(),
        }
    }

    /// The changes that a deferred read waits for.
    fn awaited_by(&self, read: InstanceId) -> Vec<Event> {
        let (graph, instance) = (&self.graph, &self.graph[read]);
        let Some(plan) = &instance.root_module.plan else {
            return Vec::new();
        };
        let dependencies = plan.configuration.dependencies(instance.address());
        let named = dependencies
            .resources
            .iter()
            .flat_map(|named| graph.resolve(read, named));
        let mut events: Vec<_> = named.flat_map(|&id| self.events(id, None)).collect();
        for module in &dependencies.modules {
            events.extend(self.events_in(read, module).iter().cloned());
        }
        let unknown = instance
            .prediction
            .desired
            .entries()
            .filter(|(_, value)| value.has_unknown());
        for reference in unknown.flat_map(|(name, _)| graph.references(read, name)) {
            for &id in graph.resolve(read, &reference.address) {
                events.extend(self.events(id, reference.attribute.as_deref()));
            }
        }
        if events.is_empty() {
            // The outline omits `dynamic` blocks, whose references defer a read like any others.
            let arguments = instance
                .prediction
                .configured
                .iter()
                .flat_map(|block| block.arguments.values());
            let references = arguments.flat_map(|argument| &argument.references);
            let named = references.flat_map(|reference| graph.resolve(read, &reference.address));
            events.extend(named.flat_map(|&id| self.events(id, None)));
        }
        events.retain(|event| event.instance() != read);
        events
    }

    fn events_in(&self, near: InstanceId, module: &ModulePath) -> Rc<[Event]> {
        let ids = self.graph.beside(near);
        let all = || {
            let inside = ids
                .clone()
                .filter(|&id| lies_in(module, self.graph[id].address()));
            let managed = inside.filter(|&id| self.graph[id].prediction.action != Action::Read);
            managed.flat_map(|id| self.events(id, None)).collect()
        };
        let key = (ids.clone().next().unwrap_or(near), module.clone());
        Rc::clone(
            self.module_events
                .borrow_mut()
                .entry(key)
                .or_insert_with(all),
        )
    }

    /// The causes that account for an event. Where there are none, a chain starts at it.
    fn whole_causes(&self, event: &Event) -> Vec<Event> {
        let causes = |event: &Event| self.causes(event).into_iter().map(|cause| cause.event);
        let instance = &self.graph[event.instance()];
        let edit = |event: &Event| match event {
            Event::Edited(id, name) => self.edit(*id, name),
            _ => None,
        };
        match event {
            Event::Edited(..)
                if edit(event).is_none_or(|edit| edit.verdict() != Verdict::Follows) =>
            {
                Vec::new()
            }
            Event::Destroyed(_)
                if matches!(
                    instance.prediction.reason,
                    Reason::Tainted | Reason::Requested
                ) =>
            {
                Vec::new()
            }
            // An attribute may follow where it forces the replacement, and be edited elsewhere.
            Event::Destroyed(id) => {
                let follows = |cause: &Event| {
                    cause.instance() == *id
                        && edit(cause)
                            .is_some_and(|it| it.forcing_verdict(instance) == Verdict::Follows)
                };
                let (following, own): (Vec<_>, Vec<_>) = causes(event).partition(follows);
                following.iter().flat_map(causes).chain(own).collect()
            }
            _ => causes(event).collect(),
        }
    }
}

fn certain(events: impl IntoIterator<Item = Event>) -> impl Iterator<Item = Cause> {
    events.into_iter().map(|event| Cause {
        event,
        is_certain: true,
    })
}

/// The managed changes at which chains of causes start. Each event is visited once, however long the chains.
#[derive(Default)]
pub(super) struct Roots(HashMap<Event, Rc<BTreeSet<InstanceId>>>);

impl Roots {
    pub fn of(&mut self, changes: &Changes<'_, '_>, start: Event) -> Rc<BTreeSet<InstanceId>> {
        // An event comes back with its causes once those are done.
        let mut pending = vec![(start.clone(), None)];
        while let Some((event, causes)) = pending.pop() {
            match causes {
                None if self.0.contains_key(&event) => {}
                None => {
                    // The empty set ends a cycle.
                    self.0.insert(event.clone(), Rc::default());
                    let causes = changes.whole_causes(&event);
                    pending.push((event, Some(causes.clone())));
                    pending.extend(causes.into_iter().map(|cause| (cause, None)));
                }
                Some(causes) => {
                    let roots = self.joined(&event, &causes);
                    self.0.insert(event, roots);
                }
            }
        }
        Rc::clone(&self.0[&start])
    }

    fn joined(&self, event: &Event, causes: &[Event]) -> Rc<BTreeSet<InstanceId>> {
        match (causes, event) {
            ([], Event::Deferred(_)) => Rc::default(),
            ([], _) => Rc::new([event.instance()].into()),
            ([only], _) => Rc::clone(&self.0[only]),
            _ => Rc::new(
                causes
                    .iter()
                    .flat_map(|cause| self.0[cause].iter().copied())
                    .collect(),
            ),
        }
    }
}
