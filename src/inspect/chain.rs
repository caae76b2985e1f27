//! Which change leads to which, through references, triggers and containment.

use std::collections::{BTreeSet, HashMap, VecDeque};

use indexmap::{IndexMap, IndexSet};

use crate::compare::Difference;
use crate::model::{Action, Address, Reason, Reference, Value};
use crate::predict::{Estate, Subject};
use crate::rules;

/// Something that the next apply does. A number is a position among the subjects.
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
pub enum Tie {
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
    pub estate: &'e Estate<'a>,
    /// The instances that change, by their block.
    changing: HashMap<Address, Vec<usize>>,
    created: HashMap<Address, BTreeSet<&'a Address>>,
}

impl<'e, 'a> Chains<'e, 'a> {
    pub fn new(estate: &'e Estate<'a>) -> Self {
        let mut chains = Self {
            estate,
            changing: HashMap::new(),
            created: HashMap::new(),
        };
        for (position, subject) in estate.subjects.iter().enumerate() {
            match subject.next.action {
                Action::Update | Action::Replace => {
                    chains
                        .changing
                        .entry(subject.address().block())
                        .or_default()
                        .push(position);
                }
                Action::Create => {
                    _ = chains
                        .created
                        .entry(subject.address().block())
                        .or_default()
                        .insert(subject.address())
                }
                _ => {}
            }
        }
        let planned = estate.stack.plan.iter().flat_map(|plan| &plan.changes);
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
    pub fn causes(&self, event: &Event) -> Vec<(Event, Tie)> {
        let follows = |events: IndexSet<Event>| {
            events
                .into_iter()
                .map(|event| (event, Tie::Follows))
                .collect()
        };
        match *event {
            Event::Created(_) => Vec::new(),
            Event::Destroyed(position) => {
                let next = &self.estate.subjects[position].next;
                let triggers = next.triggers().filter(|_| next.reason == Reason::Triggered);
                let forcing = next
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
                let subject = &self.estate.subjects[position];
                let references = references(subject, name);
                let old = &subject.refreshed[name.as_str()];
                match references.is_empty() && subject.argument(name).is_none() {
                    true => self.by_dependency(subject, name),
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
            .filter(|&it| is_meant(self.estate.subjects[it].address()))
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
        let is_source = |other: &Subject<'_>| match attribute {
            Some(name) => holds(old, &other.refreshed[name]),
            None => holds(old, &other.refreshed["id"]) || holds(old, &other.refreshed["name"]),
        };
        let sources: Vec<_> = changing
            .iter()
            .copied()
            .filter(|&it| is_source(&self.estate.subjects[it]))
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

    /// What changes one attribute of a subject that changes, or else any of them.
    fn events(&self, position: usize, attribute: Option<&str>) -> Vec<Event> {
        let Subject {
            next,
            refreshed,
            change,
            ..
        } = &self.estate.subjects[position];
        let edited = |name: &str| Event::Edited(position, name.to_owned());
        let is_written = |name: &str| self.estate.subjects[position].writes(name) != Some(false);
        let is_kept = |name: &str| {
            next.desired[name] == refreshed[name]
                && (change.is_some() || next.action == Action::Update || is_written(name))
        };
        match attribute {
            Some(name) if is_written(name) && next.pending_in(name).next().is_some() => {
                vec![edited(name)]
            }
            Some(name) if is_kept(name) => Vec::new(),
            _ if next.action == Action::Replace => vec![Event::Destroyed(position)],
            _ => next
                .attributes()
                .filter(|name| is_written(name))
                .map(edited)
                .collect(),
        }
    }

    /// A plan does not show local values, so a reference through one is found by its value.
    fn by_dependency(&self, subject: &Subject<'_>, name: &str) -> Vec<(Event, Tie)> {
        let is_computed = |it: &Difference<'_>| it.right.has_unknown();
        let old: Vec<_> = subject
            .next
            .pending_in(name)
            .filter(|it| is_computed(it))
            .map(|it| &it.left)
            .collect();
        let others = subject
            .resource
            .dependencies
            .iter()
            .filter_map(|it| self.changing.get(&it.block()))
            .flatten();
        let events = others.flat_map(|&position| {
            let Subject {
                refreshed, next, ..
            } = &self.estate.subjects[position];
            let is_source = |(name, value): &(&str, &Value)| {
                next.desired[*name] == Value::Unknown && old.iter().any(|old| holds(old, value))
            };
            refreshed
                .entries()
                .find(is_source)
                .map(|(name, _)| self.events(position, Some(name)))
                .unwrap_or_default()
        });
        events.map(|event| (event, Tie::ProbablyFollows)).collect()
    }

    /// Each subject that is destroyed because this one is, with the subject that it directly depends on.
    pub fn casualties(&self, position: usize) -> IndexMap<usize, (usize, Tie)> {
        let subjects = &self.estate.subjects;
        let mut effects: HashMap<Event, Vec<(Event, Tie)>> = HashMap::new();
        for (child, parent, is_certain) in rules::unlisted_destroys(self.estate) {
            let effect = (Event::Destroyed(child), Tie::Hidden { is_certain });
            effects
                .entry(Event::Destroyed(parent))
                .or_default()
                .push(effect);
        }
        let destroyed = (0..subjects.len()).filter(|&it| subjects[it].next.action.destroys());
        let mut events: IndexSet<_> = destroyed.map(Event::Destroyed).collect();
        let mut done = 0;
        while let Some(event) = events.get_index(done).cloned() {
            for (cause, tie) in self.causes(&event) {
                effects
                    .entry(cause.clone())
                    .or_default()
                    .push((event.clone(), tie));
                events.insert(cause);
            }
            done += 1;
        }
        for link in self.estate.links.iter().filter(|link| link.is_fatal) {
            if link.is_certain && subjects[link.child].next.action.destroys() {
                let effect = (Event::Destroyed(link.child), Tie::LiesIn);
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
        let mut pending: VecDeque<_> = own.map(|event| (event, position, Tie::Follows)).collect();
        let mut casualties = IndexMap::new();
        while let Some((event, source, tie)) = pending.pop_front() {
            for (effect, next_tie) in effects.remove(&event).unwrap_or_default() {
                // From an attribute to its own resource's replacement, the cause stays the same.
                let (source, tie) = match event.position() {
                    Some(at) if effect.position() != Some(at) => (at, next_tie),
                    _ => (source, tie),
                };
                if let Event::Destroyed(casualty) = effect {
                    casualties.entry(casualty).or_insert((source, tie));
                }
                pending.push_back((effect, source, tie));
            }
        }
        casualties.shift_remove(&position);
        casualties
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

fn references(subject: &Subject<'_>, name: &str) -> Vec<Reference> {
    match (subject.argument(name), &subject.stack.plan) {
        (Some(argument), _) if !argument.references.is_empty() => argument.references.clone(),
        (_, Some(plan)) => plan.configuration.references(subject.address(), name),
        (_, None) => Vec::new(),
    }
}

/// Whether `whole` is, or has somewhere in it, the text `part`.
fn holds(whole: &Value, part: &Value) -> bool {
    part.as_str().is_some_and(|text| !text.is_empty()) && whole == part
        || whole.children().any(|it| holds(it, part))
}
