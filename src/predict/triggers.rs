//! Whether `replace_triggered_by` ties a child to its parent, and how the child's block could name that parent.

use std::collections::{HashMap, HashSet};

use super::{Link, Subject};
use crate::model::{Address, Reference};

/// Bounds the walk from one trigger to the next, which a faulty configuration may close into a cycle.
const LONGEST_CHAIN: usize = 4;

/// Which instance of the parent's block the instances of the child's block refer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instance {
    /// Each to the one with its own key.
    SameKey,
    /// All to the same.
    Fixed,
    /// No one reference would be right for all of them.
    Varying,
}

pub(super) fn annotate(subjects: &[Subject<'_>], links: &mut [Link<'_>]) {
    if links.is_empty() {
        return;
    }
    let by_address = subjects
        .iter()
        .map(|subject| (subject.address(), subject))
        .collect();
    let mut sizes: HashMap<_, usize> = HashMap::new();
    subjects
        .iter()
        .for_each(|subject| *sizes.entry(subject.address().block()).or_default() += 1);
    let mut alike: HashMap<_, Vec<&mut Link<'_>>> = HashMap::new();
    for link in links {
        let (child, parent) = (&subjects[link.child], &subjects[link.parent]);
        link.is_guarded = Walk {
            by_address: &by_address,
            parent,
        }
        .fires(child, LONGEST_CHAIN);
        let blocks = [child, parent].map(|subject| subject.address().block());
        alike
            .entry((blocks, link.attribute().to_owned()))
            .or_default()
            .push(link);
    }
    for (([block, _], _), links) in alike {
        let key = |position: usize| &subjects[position].address().key;
        let instance = match () {
            () if links
                .iter()
                .map(|link| link.child)
                .collect::<HashSet<_>>()
                .len()
                < sizes[&block] =>
            {
                Instance::Varying
            }
            () if links
                .iter()
                .all(|it| key(it.child).is_some() && key(it.child) == key(it.parent)) =>
            {
                Instance::SameKey
            }
            () if links
                .iter()
                .all(|link| key(link.parent) == key(links[0].parent)) =>
            {
                Instance::Fixed
            }
            () => Instance::Varying,
        };
        links.into_iter().for_each(|link| link.instance = instance);
    }
}

struct Walk<'w, 'a> {
    by_address: &'w HashMap<&'a Address, &'w Subject<'a>>,
    parent: &'w Subject<'a>,
}

impl Walk<'_, '_> {
    /// Whether a trigger of `watcher` fires when the parent is replaced.
    fn fires(&self, watcher: &Subject<'_>, steps: usize) -> bool {
        let mut triggers = watcher.next.triggers();
        let passes_it_on =
            |between: &Subject<'_>| self.relays(between) || self.fires(between, steps - 1);
        steps > 0
            && triggers.any(|trigger| {
                renews(trigger, self.parent)
                    || self
                        .by_address
                        .get(&trigger.address)
                        .is_some_and(|it| renews(trigger, it) && passes_it_on(it))
            })
    }

    /// These types exist to carry a change to where a trigger can name it, such as into a module.
    fn relays(&self, between: &Subject<'_>) -> bool {
        let arguments = between
            .next
            .configured
            .iter()
            .flat_map(|configured| configured.arguments.values());
        let is_id = |it: &&Reference| it.attribute.as_deref() == Some("id");
        ["terraform_data", "null_resource"].contains(&between.resource.type_name())
            && arguments
                .flat_map(|argument| &argument.references)
                .filter(is_id)
                .any(|it| renews(it, self.parent))
    }
}

/// Whether what `reference` names changes when `target` is replaced. An argument, such as its name, stays the same.
fn renews(Reference { address, attribute }: &Reference, target: &Subject<'_>) -> bool {
    let is_instance = address.key.is_none() || address.key == target.address().key;
    let is_target = Address {
        key: target.address().key.clone(),
        ..address.clone()
    } == *target.address();
    is_target
        && (is_instance || address.twin().as_ref() == Some(target.address()))
        && attribute
            .as_ref()
            .is_none_or(|name| target.writes(name) != Some(true))
}
