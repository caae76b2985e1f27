//! Whether `replace_triggered_by` ties a child to its parent, and how the child's block could name that parent.

use std::collections::{HashMap, HashSet};

use super::{Instance, ParentLink};
use crate::model::{Address, Reference};

/// Bounds the walk from one trigger to the next, which a faulty configuration may close into a cycle.
const LONGEST_CHAIN: usize = 4;

/// Which instance of the parent's block the instances of the child's block refer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyMapping {
    /// Each to the one with its own key.
    SameKey,
    /// All to the same.
    Fixed,
    /// No one reference would be right for all of them.
    Varying,
}

pub(super) fn annotate(instances: &[Instance<'_>], links: &mut [ParentLink<'_>]) {
    if links.is_empty() {
        return;
    }
    let by_address = instances
        .iter()
        .map(|instance| (instance.address(), instance))
        .collect();
    let mut sizes: HashMap<_, usize> = HashMap::new();
    instances
        .iter()
        .for_each(|instance| *sizes.entry(instance.address().block()).or_default() += 1);
    let mut alike: HashMap<_, Vec<&mut ParentLink<'_>>> = HashMap::new();
    for link in links {
        let (child, parent) = (&instances[link.child], &instances[link.parent]);
        link.is_guarded = Walk {
            by_address: &by_address,
            parent,
        }
        .fires(child, LONGEST_CHAIN);
        let blocks = [child, parent].map(|instance| instance.address().block());
        alike
            .entry((blocks, link.attribute().to_owned()))
            .or_default()
            .push(link);
    }
    for (([block, _], _), links) in alike {
        let key = |position: usize| &instances[position].address().key;
        let key_mapping = match () {
            () if links
                .iter()
                .map(|link| link.child)
                .collect::<HashSet<_>>()
                .len()
                < sizes[&block] =>
            {
                KeyMapping::Varying
            }
            () if links
                .iter()
                .all(|it| key(it.child).is_some() && key(it.child) == key(it.parent)) =>
            {
                KeyMapping::SameKey
            }
            () if links
                .iter()
                .all(|link| key(link.parent) == key(links[0].parent)) =>
            {
                KeyMapping::Fixed
            }
            () => KeyMapping::Varying,
        };
        links
            .into_iter()
            .for_each(|link| link.key_mapping = key_mapping);
    }
}

struct Walk<'w, 'a> {
    by_address: &'w HashMap<&'a Address, &'w Instance<'a>>,
    parent: &'w Instance<'a>,
}

impl Walk<'_, '_> {
    /// Whether a trigger of `watcher` fires when the parent is replaced.
    fn fires(&self, watcher: &Instance<'_>, steps: usize) -> bool {
        let mut triggers = watcher.prediction.triggers();
        let passes_it_on =
            |between: &Instance<'_>| self.relays(between) || self.fires(between, steps - 1);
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
    fn relays(&self, between: &Instance<'_>) -> bool {
        let arguments = between
            .prediction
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
fn renews(Reference { address, attribute }: &Reference, target: &Instance<'_>) -> bool {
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
