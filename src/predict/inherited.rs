//! Arguments that the API copies from a parent where the configuration leaves them out.

use foldhash::HashMap;

use super::Instance;
use crate::compare::{DifferenceKind, Equivalence};

/// Leaving such an argument out changes nothing while the parent has, and keeps, the stored value.
pub fn settle(instances: &mut [Instance<'_>]) {
    let mut by_id = None;
    let mut settled = Vec::new();
    for (child, instance) in instances.iter().enumerate() {
        for (position, difference) in instance.prediction.pending.iter().enumerate() {
            let Some(inherited) = difference.facts.inherited else {
                continue;
            };
            let by_id: &HashMap<_, _> = by_id.get_or_insert_with(|| {
                let named = instances
                    .iter()
                    .map(|it| ((it.resource.type_name(), it.resource.id()), it));
                named.collect()
            });
            let id = instance.refreshed[inherited.by.as_str()].text();
            let is_parents = by_id
                .get(&(inherited.from.as_str(), id))
                .is_some_and(|parent| {
                    [&parent.refreshed, &parent.prediction.desired]
                        .into_iter()
                        .all(|view| view[difference.attribute()] == difference.left)
                });
            if is_parents && difference.right.is_empty() {
                settled.push((child, position));
            }
        }
    }
    for (child, position) in settled {
        instances[child].prediction.pending[position].kind =
            DifferenceKind::Respelt(vec![Equivalence::Default]);
    }
}
