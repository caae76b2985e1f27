//! Two owners by the catalogue's pairs of types: one lists what the other manages one by one.

use foldhash::{HashMap, HashSet};

use super::{Conflict, Evidence, texts, wanted};
use crate::catalog::{OwnersEntry, values_at};
use crate::changes::{Changes, Explained};
use crate::graph::InstanceId;
use crate::model::{Action, Value};
use crate::predict::Instance;

impl<'a> Changes<'_, 'a> {
    pub(super) fn by_pair(
        &self,
        entry: &'a OwnersEntry,
        owners: &[InstanceId],
        others: &[InstanceId],
    ) -> Vec<Conflict<'a>> {
        let graph = &self.graph;
        let mut by_parent: HashMap<_, Vec<_>> = HashMap::default();
        // A nested path may be empty on both sides, which no index would find.
        let Some((first_path, own_paths)) = entry
            .matches
            .iter()
            .min_by_key(|(path, _)| path.contains('.'))
        else {
            return Vec::new();
        };
        for &other in others.iter().filter(|&&other| graph.has_object(other)) {
            let object = wanted(&graph[other]);
            for name in texts(object, first_path).filter(|_| entry.when.hold(object, object)) {
                by_parent.entry(name).or_default().push(other);
            }
        }
        let mut conflicts = Vec::new();
        for &id in owners.iter().filter(|&&id| graph.has_object(id)) {
            let named = own_paths
                .0
                .iter()
                .flat_map(|path| texts(&graph[id].refreshed, path))
                .filter_map(|name| by_parent.get(name));
            let mut rivals: Vec<_> = named.flatten().copied().collect();
            rivals.retain(|&other| {
                other != id && names(entry, wanted(&graph[other]), &graph[id].refreshed)
            });
            conflicts.extend(self.undoing(entry, id, &rivals));
            let undone = rivals
                .into_iter()
                .filter(|&other| was_undone_by(entry, &graph[other], &graph[id]));
            let evidence = Evidence::Pair(entry);
            conflicts.extend(undone.map(|gone| Conflict {
                id: gone,
                other: id,
                attribute: None,
                evidence,
                is_whole: true,
            }));
        }
        conflicts
    }

    /// The conflict where the change of `id` takes out what one of `rivals` manages.
    fn undoing(
        &self,
        entry: &'a OwnersEntry,
        id: InstanceId,
        rivals: &[InstanceId],
    ) -> Option<Conflict<'a>> {
        let instance = &self.graph[id];
        let attribute = entry.path.split('.').next()?;
        let edit = self
            .edit(id, attribute)
            .filter(|_| instance.knows_intent())?;
        let undoes_refresh = edit.differences.iter().any(|it| it.undoes_refresh);
        // Another state may manage an object of the same name in another account.
        let mut rivals = rivals
            .iter()
            .copied()
            .filter(|&other| undoes_refresh || self.are_in_one_account(id, other));
        let [before, after] = [&instance.refreshed, &instance.prediction.desired]
            .map(|view| values_at(view, &entry.path));
        let removed = without(&before, &after);
        let (other, is_whole) = if entry.whole {
            let lies_elsewhere =
                |it: &Explained<'_>| !it.difference.left_path.dotted().starts_with(&entry.path);
            (
                rivals
                    .next()
                    .filter(|_| undoes_refresh && !removed.is_empty())?,
                !edit.differences.iter().any(lies_elsewhere),
            )
        } else {
            let holder = |element: &&Value| {
                rivals
                    .clone()
                    .find(|&other| holds(wanted(&self.graph[other]), element))
            };
            // A provider may merge two owners' elements into one, of which the plan keeps a part.
            let taken_out: HashSet<_> = removed
                .iter()
                .flat_map(|element| element.scalars())
                .collect();
            let added = without(&after, &before);
            let adds_nothing = added
                .iter()
                .flat_map(|element| element.scalars())
                .all(|text| taken_out.contains(text));
            let holders: Vec<_> = removed.iter().map(holder).collect();
            let is_whole = holders.iter().all(Option::is_some) && adds_nothing;
            (holders.into_iter().flatten().next()?, is_whole)
        };
        Some(Conflict {
            id,
            other,
            attribute: Some(attribute.to_owned()),
            evidence: Evidence::Pair(entry),
            is_whole,
        })
    }
}

/// Whether `other` names `owner` in every path of the entry.
fn names(entry: &OwnersEntry, other: &Value, owner: &Value) -> bool {
    entry.matches.iter().all(|(path, own_paths)| {
        let own: Vec<_> = own_paths
            .0
            .iter()
            .flat_map(|path| texts(owner, path))
            .collect();
        let mut held = texts(other, path).peekable();
        own.is_empty() && held.peek().is_none() || held.any(|name| own.contains(&name))
    })
}

/// The elements that `others` lacks.
fn without<'v>(elements: &[&'v Value], others: &[&Value]) -> Vec<&'v Value> {
    let kept: HashSet<_> = others
        .iter()
        .map(|element| element.without_blank_fields().sorted())
        .collect();
    let lacking = elements.iter().filter(|element| {
        !element.is_blank() && !kept.contains(&element.without_blank_fields().sorted())
    });
    lacking.copied().collect()
}

/// Whether a resource spells out an element: for each of its fields, one of that field's values.
fn holds(resource: &Value, element: &Value) -> bool {
    let held: HashSet<_> = resource
        .scalars()
        .into_iter()
        .map(str::to_lowercase)
        .collect();
    let is_held = |field: &Value| {
        let values = field.scalars();
        values.is_empty()
            || values
                .iter()
                .any(|text| held.contains(&text.to_lowercase()))
    };
    match element {
        Value::Map(_) => !element.scalars().is_empty() && element.children().all(is_held),
        _ => is_held(element),
    }
}

/// Whether `gone` is created again because the last apply of `owner`, which lists the same things, removed it.
fn was_undone_by(entry: &OwnersEntry, gone: &Instance<'_>, owner: &Instance<'_>) -> bool {
    let attribute = entry.path.split('.').next().unwrap_or_default();
    let elements = values_at(&owner.prediction.desired, &entry.path);
    // After a deletion by hand, the owner's refresh would have lost the element too.
    let owner_saw_no_loss =
        owner.stored()[attribute].sorted() == owner.refreshed[attribute].sorted();
    gone.is_missing()
        && gone.prediction.action == Action::Create
        && owner.writes(attribute) == Some(true)
        && !owner.prediction.ignores(&attribute.into())
        && owner_saw_no_loss
        && !elements
            .iter()
            .any(|element| holds(&gone.refreshed, element))
}
