//! Which change leads to which, through references, triggers and containment.

use std::collections::{BTreeSet, HashMap, VecDeque};

use indexmap::{IndexMap, IndexSet};

use crate::compare::Difference;
use crate::model::{Action, Address, Reason, Reference, Value};
use crate::predict::{Instance, PredictedModule};
use crate::rules;

/// Something that the next apply does. A number is a position among the instances.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// It is replaced or deleted.
    Destroyed(usize),
    /// A top-level attribute changes.
    Edited(usize, String),
    Created(Address),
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

pub struct Chains<'e, 'a> {
    pub module: &'e PredictedModule<'a>,
    /// The instances that change, by their block.
    changing: HashMap<Address, Vec<usize>>,
    created: HashMap<Address, BTreeSet<&'a Address>>,
}

impl<'e, 'a> Chains<'e, 'a> {
    pub fn new(module: &'e PredictedModule<'a>) -> Self {
        let mut chains = Self {
            module,
            changing: HashMap::new(),
            created: HashMap::new(),
        };
        for (position, instance) in module.instances.iter().enumerate() {
            match instance.prediction.action {
                Action::Update | Action::Replace => {
                    chains
                        .changing
                        .entry(instance.address().block())
                        .or_default()
                        .push(position);
                }
                Action::Create => {
                    _ = chains
                        .created
                        .entry(instance.address().block())
                        .or_default()
                        .insert(instance.address())
                }
                _ => {}
            }
        }
        let planned = module
            .root_module
            .plan
            .iter()
            .flat_map(|plan| &plan.changes);
        for (address, _) in planned.filter(|(_, it)| it.change.action == Action::Create) {
            chains
                .created
                .entry(address.block())
                .or_default()
                .insert(address);
        }
        chains
    }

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
            Event::Destroyed(position) => {
                let prediction = &self.module.instances[position].prediction;
                let triggers = prediction
                    .triggers()
                    .filter(|_| prediction.reason == Reason::Triggered);
                let forcing = prediction
                    .forcing
                    .iter()
                    .map(|path| Event::Edited(position, path.root().to_owned()));
                follows(
                    forcing
                        .chain(triggers.flat_map(|trigger| self.behind(trigger, &Value::Null)))
                        .collect(),
                )
            }
            Event::Edited(position, ref name) => {
                let instance = &self.module.instances[position];
                let references = references(instance, name);
                let old = &instance.refreshed[name.as_str()];
                match references.is_empty() && instance.argument(name).is_none() {
                    true => self.by_dependency(instance, name),
                    false => follows(
                        references
                            .iter()
                            .flat_map(|reference| self.behind(reference, old))
                            .collect(),
                    ),
                }
            }
        }
    }

    /// The events that change what a reference stands for. `old` is the value that was made from it.
    fn behind(&self, reference: &Reference, old: &Value) -> Vec<Event> {
        let block = reference.address.block();
        let is_meant = |address: &Address| {
            let mut steps = reference.address.module.0.iter().zip(&address.module.0);
            steps.all(|(named, step)| named.key.is_none() || named.key == step.key)
                && (reference.address.key.is_none() || reference.address.key == address.key)
        };
        let changing = self.changing.get(&block).into_iter().flatten().copied();
        let changing: Vec<_> = changing
            .filter(|&it| is_meant(self.module.instances[it].address()))
            .collect();
        let created = self
            .created
            .get(&block)
            .into_iter()
            .flatten()
            .filter(|address| is_meant(address));
        let created = created.map(|address| Event::Created((*address).clone()));
        let attribute = reference.attribute.as_deref();
        // A plan names the whole block, as for `a.b[count.index].id`, so only the old value tells the instance.
        let is_source = |other: &Instance<'_>| match attribute {
            Some(name) => holds(old, &other.refreshed[name]),
            None => holds(old, &other.refreshed["id"]) || holds(old, &other.refreshed["name"]),
        };
        let sources: Vec<_> = changing
            .iter()
            .copied()
            .filter(|&it| is_source(&self.module.instances[it]))
            .collect();
        let events = |positions: Vec<usize>| {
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
    fn events(&self, position: usize, attribute: Option<&str>) -> Vec<Event> {
        let Instance {
            prediction,
            refreshed,
            change,
            ..
        } = &self.module.instances[position];
        let edited = |name: &str| Event::Edited(position, name.to_owned());
        let is_written = |name: &str| self.module.instances[position].writes(name) != Some(false);
        let is_kept = |name: &str| {
            prediction.desired[name] == refreshed[name]
                && (change.is_some() || prediction.action == Action::Update || is_written(name))
        };
        match attribute {
            Some(name) if is_written(name) && prediction.pending_in(name).next().is_some() => {
                vec![edited(name)]
            }
            Some(name) if is_kept(name) => Vec::new(),
            _ if prediction.action == Action::Replace => vec![Event::Destroyed(position)],
            _ => prediction
                .attributes()
                .filter(|name| is_written(name))
                .map(edited)
                .collect(),
        }
    }

    /// A plan does not show local values, so a reference through one is found by its value.
    fn by_dependency(&self, instance: &Instance<'_>, name: &str) -> Vec<(Event, EdgeKind)> {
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
            .filter_map(|it| self.changing.get(&it.block()))
            .flatten();
        let events = others.flat_map(|&position| {
            let Instance {
                refreshed,
                prediction,
                ..
            } = &self.module.instances[position];
            let is_source = |(name, value): &(&str, &Value)| {
                prediction.desired[*name] == Value::Unknown
                    && old.iter().any(|old| holds(old, value))
            };
            refreshed
                .entries()
                .find(is_source)
                .map(|(name, _)| self.events(position, Some(name)))
                .unwrap_or_default()
        });
        events
            .map(|event| (event, EdgeKind::ProbablyFollows))
            .collect()
    }

    /// Each instance that is destroyed because this one is, with the instance that it directly depends on.
    pub fn also_destroyed(&self, position: usize) -> IndexMap<usize, (usize, EdgeKind)> {
        let instances = &self.module.instances;
        let mut effects: HashMap<Event, Vec<(Event, EdgeKind)>> = HashMap::new();
        for (child, parent, is_certain) in rules::unlisted_destroys(self.module) {
            let effect = (Event::Destroyed(child), EdgeKind::Hidden { is_certain });
            effects
                .entry(Event::Destroyed(parent))
                .or_default()
                .push(effect);
        }
        let destroyed =
            (0..instances.len()).filter(|&it| instances[it].prediction.action.destroys());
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
        for link in self.module.links.iter().filter(|link| link.deletes_child) {
            if link.is_certain && instances[link.child].prediction.action.destroys() {
                let effect = (Event::Destroyed(link.child), EdgeKind::LiesIn);
                effects
                    .entry(Event::Destroyed(link.parent))
                    .or_default()
                    .push(effect);
            }
        }

        let own = self
            .causes(&Event::Destroyed(position))
            .into_iter()
            .map(|(event, _)| event);
        let own = own
            .filter(|event| event.position() == Some(position))
            .chain([Event::Destroyed(position)]);
        let mut pending: VecDeque<_> = own
            .map(|event| (event, position, EdgeKind::Follows))
            .collect();
        let mut also_destroyed = IndexMap::new();
        while let Some((event, source, edge)) = pending.pop_front() {
            for (effect, next_edge) in effects.remove(&event).unwrap_or_default() {
                // From an attribute to its own resource's replacement, the cause stays the same.
                let (source, edge) = match event.position() {
                    Some(at) if effect.position() != Some(at) => (at, next_edge),
                    _ => (source, edge),
                };
                if let Event::Destroyed(destroyed) = effect {
                    also_destroyed.entry(destroyed).or_insert((source, edge));
                }
                pending.push_back((effect, source, edge));
            }
        }
        also_destroyed.shift_remove(&position);
        also_destroyed
    }
}

impl Event {
    pub fn position(&self) -> Option<usize> {
        match self {
            Self::Destroyed(position) | Self::Edited(position, _) => Some(*position),
            Self::Created(_) => None,
        }
    }
}

fn references(instance: &Instance<'_>, name: &str) -> Vec<Reference> {
    match (instance.argument(name), &instance.root_module.plan) {
        (Some(argument), _) if !argument.references.is_empty() => argument.references.clone(),
        (_, Some(plan)) => plan.configuration.references(instance.address(), name),
        (_, None) => Vec::new(),
    }
}

/// Whether `whole` is, or has somewhere in it, the text `part`.
fn holds(whole: &Value, part: &Value) -> bool {
    part.as_str().is_some_and(|text| !text.is_empty()) && whole == part
        || whole.children().any(|it| holds(it, part))
}
