//! Two resources that manage one thing, so that the apply of one undoes the other.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::Changes;
use super::edit::Edit;
use super::fit::{Fit, fit};
use crate::catalog::{OwnersEntry, values_at};
use crate::graph::InstanceId;
use crate::model::{Action, Value};
use crate::predict::Instance;

#[derive(Clone)]
pub struct Conflict<'a> {
    /// The instance whose planned change undoes the other, or makes good what the other undid.
    pub id: InstanceId,
    pub other: InstanceId,
    /// `None` where the change is a create.
    pub attribute: Option<String>,
    pub evidence: Evidence<'a>,
    /// The other owner accounts for all that differs in the attribute.
    pub is_whole: bool,
}

#[derive(Clone, Copy)]
pub enum Evidence<'a> {
    /// The catalogue has the pair of types.
    Pair(&'a OwnersEntry),
    /// Both stand for one object.
    SameObject,
    /// The other names this one, and the applied plans show the two taking turns.
    Alternation,
    /// The other names this one and sets the value that is taken out, and nothing more shows it.
    SharedValue,
}

/// The instances that stay in the configuration, by type.
type ByType<'s> = BTreeMap<&'s str, Vec<InstanceId>>;

impl<'a> Changes<'_, 'a> {
    pub(super) fn find_conflicts(&self) -> Vec<Conflict<'a>> {
        let graph = &self.graph;
        let is_changing = |id: &InstanceId| {
            !self.edits(*id).is_empty() || graph[*id].prediction.action == Action::Create
        };
        if !graph.ids().any(|id| is_changing(&id)) {
            return Vec::new();
        }
        let mut types = ByType::new();
        for id in graph.ids().filter(|&id| stays(&graph[id])) {
            types
                .entry(graph.instance(id).resource.type_name())
                .or_default()
                .push(id);
        }
        let mut conflicts = Vec::new();
        for (type_name, ids) in &types {
            let catalog = graph.module(ids[0]).catalog;
            for entry in catalog.owners_of(type_name) {
                let others = types
                    .iter()
                    .filter(|(other, _)| entry.other.matches(other))
                    .flat_map(|(_, ids)| ids);
                let others: Vec<_> = others.copied().collect();
                if ids.iter().chain(&others).any(is_changing) {
                    conflicts.extend(self.by_pair(entry, ids, &others));
                }
            }
            if ids.len() > 1 && ids.iter().any(is_changing) {
                conflicts.extend(self.by_same_object(ids, catalog.singleton_per(type_name)));
            }
        }
        let explained: HashSet<_> = conflicts.iter().map(|conflict| conflict.id).collect();
        conflicts.extend(self.by_shared_value(&explained));
        let mut seen = HashSet::default();
        conflicts.retain(|conflict| seen.insert((conflict.id, conflict.attribute.clone())));
        conflicts
    }

    fn by_pair(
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
            let lies_elsewhere = |it: &super::Explained<'_>| {
                !it.difference.left_path.dotted().starts_with(&entry.path)
            };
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

    /// Resources of one type that stand for one object: by the paths `per` which it exists once, or by their ID.
    fn by_same_object(&self, ids: &[InstanceId], per: Option<&[String]>) -> Vec<Conflict<'a>> {
        let mut objects: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &id in ids {
            if let Some(identity) = identity(&self.graph[id], per) {
                objects.entry(identity).or_default().push(id);
            }
        }
        let mut conflicts = Vec::new();
        for twins in objects.values().filter(|twins| twins.len() > 1) {
            for &id in twins {
                // A fight has two sides, and a few are enough to find the other.
                let others = twins.iter().copied().filter(|&other| other != id).take(8);
                conflicts.extend(
                    others
                        .filter_map(|other| self.overwriting(id, other, per.is_some()))
                        .next(),
                );
            }
        }
        conflicts
    }

    fn overwriting(
        &self,
        id: InstanceId,
        other: InstanceId,
        is_singleton: bool,
    ) -> Option<Conflict<'a>> {
        let (instance, rival) = (&self.graph[id], &self.graph[other]);
        let is_certainly_one = is_singleton && self.are_in_one_account(id, other);
        let overwrites = |edit: &&Edit<'_>| {
            let name = edit.attribute.as_str();
            let (wanted, rival_wants) = (
                &instance.prediction.desired[name],
                &rival.prediction.desired[name],
            );
            let read_the_same =
                instance.refreshed == rival.refreshed && *rival_wants == instance.refreshed[name];
            let undoes_rival = read_the_same && edit.differences.iter().any(|it| it.undoes_refresh);
            let is_rival = match rival.writes(name) {
                Some(true) => is_certainly_one || undoes_rival,
                Some(false) => false,
                None => is_certainly_one || is_singleton && undoes_rival,
            };
            is_rival && fit(wanted, rival_wants, wanted) == Fit::No
        };
        let attribute = match instance.prediction.action {
            Action::Create if is_certainly_one && !instance.is_stored() => None,
            _ => Some(self.edits(id).iter().find(overwrites)?.attribute.clone()),
        };
        Some(Conflict {
            id,
            other,
            attribute,
            evidence: Evidence::SameObject,
            is_whole: true,
        })
    }

    /// With no fact about the types: a change undoes drift, and another resource is written in terms of this one.
    fn by_shared_value(&self, explained: &HashSet<InstanceId>) -> Vec<Conflict<'a>> {
        let graph = &self.graph;
        let undoes_drift = |id: InstanceId| {
            self.edits(id)
                .iter()
                .flat_map(|edit| &edit.differences)
                .any(|it| it.undoes_refresh)
                || graph[id].is_lost_to_plan() && self.has_reverted(id)
        };
        let suspects: Vec<_> = graph
            .ids()
            .filter(|id| !explained.contains(id) && undoes_drift(*id))
            .collect();
        let mut conflicts = Vec::new();
        for &id in &suspects {
            let is_gone = graph[id].is_lost_to_plan();
            let related = if is_gone {
                self.named_by(id)
            } else {
                self.naming(id)
            };
            for other in related.into_iter().filter(|&other| stays(&graph[other])) {
                let alternates = self.reverted_since(other, id);
                let attribute = self
                    .edits(id)
                    .iter()
                    .find(|edit| takes_out_value_of(&graph[id], edit, &graph[other]));
                let evidence = match (attribute, alternates) {
                    (Some(_), true) => Evidence::Alternation,
                    (Some(_), false) => Evidence::SharedValue,
                    (None, true) if is_gone => Evidence::Alternation,
                    (None, _) => continue,
                };
                let attribute = attribute.map(|edit| edit.attribute.clone());
                conflicts.push(Conflict {
                    id,
                    other,
                    attribute,
                    evidence,
                    is_whole: alternates,
                });
            }
        }
        conflicts
    }

    /// The instances whose ID or name is among the arguments of `id`.
    fn named_by(&self, id: InstanceId) -> Vec<InstanceId> {
        let texts = written_values(&self.graph[id]).into_iter();
        let holders: BTreeSet<_> = texts
            .flat_map(|text| self.graph.holders_of(id, text))
            .copied()
            .collect();
        holders
            .into_iter()
            .filter(|&other| is_written_with_name_of(&self.graph[id], &self.graph[other]))
            .collect()
    }

    /// The instances whose arguments hold the ID or the name of `id`.
    fn naming(&self, id: InstanceId) -> Vec<InstanceId> {
        let names =
            own_names(self.graph.instance(id)).flat_map(|name| self.graph.holders_of(id, name));
        let holders: BTreeSet<_> = names.copied().filter(|&other| other != id).collect();
        holders
            .into_iter()
            .filter(|&other| is_written_with_name_of(&self.graph[other], &self.graph[id]))
            .collect()
    }

    fn are_in_one_account(&self, one: InstanceId, other: InstanceId) -> bool {
        let (one, other) = (&self.graph[one], &self.graph[other]);
        std::ptr::eq(one.root_module, other.root_module)
            && one.resource.provider == other.resource.provider
    }
}

/// The object as its block wants it. That of a missing one is taken from the state, which knows more of it.
fn wanted<'v>(instance: &'v Instance<'_>) -> &'v Value {
    if instance.is_stored() && instance.is_missing() {
        &instance.refreshed
    } else {
        &instance.prediction.desired
    }
}

fn stays(instance: &Instance<'_>) -> bool {
    !instance.prediction.action.leaves_state() && instance.prediction.action != Action::Read
}

fn texts<'v>(object: &'v Value, path: &str) -> impl Iterator<Item = &'v str> + use<'v> {
    values_at(object, path)
        .into_iter()
        .map(Value::text)
        .filter(|text| !text.is_empty())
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

fn identity(instance: &Instance<'_>, per: Option<&[String]>) -> Option<Vec<Value>> {
    let object = wanted(instance);
    let Some(per) = per else {
        return (!object["id"].text().is_empty()).then(|| vec![object["id"].clone()]);
    };
    // One provider configuration may reach several regions.
    let paths = per.iter().map(String::as_str).chain(["region"]);
    let values: Vec<Value> = paths
        .map(|path| texts(object, path).map(Value::from).collect())
        .collect();
    let is_known = per
        .iter()
        .all(|path| !object[path.split('.').next().unwrap_or_default()].has_unknown());
    (is_known && values[..per.len()].iter().any(|value| !value.is_empty())).then_some(values)
}

fn own_names<'v>(instance: &'v Instance<'_>) -> impl Iterator<Item = &'v str> {
    let names = ["id", "name"]
        .into_iter()
        .map(|name| instance.refreshed[name].text());
    names.filter(|name| !name.is_empty())
}

fn written_values<'v>(instance: &'v Instance<'_>) -> Vec<&'v str> {
    let written = instance
        .refreshed
        .entries()
        .filter(|(name, _)| instance.writes(name) == Some(true));
    written.flat_map(|(_, value)| value.scalars()).collect()
}

fn is_written_with_name_of(instance: &Instance<'_>, other: &Instance<'_>) -> bool {
    let written = written_values(instance);
    instance.resource.provider.name == other.resource.provider.name
        && instance.resource.type_name() != other.resource.type_name()
        && own_names(other).any(|name| written.contains(&name))
}

/// Whether the edit undoes drift by taking texts out of a list or a map, all of which `other` is written with.
fn takes_out_value_of(instance: &Instance<'_>, edit: &Edit<'_>, other: &Instance<'_>) -> bool {
    let [before, after] = [&instance.refreshed, &instance.prediction.desired]
        .map(|view| &view[edit.attribute.as_str()]);
    let kept: HashSet<_> = after.scalars().into_iter().collect();
    let lost: Vec<_> = before
        .scalars()
        .into_iter()
        .filter(|text| !kept.contains(text))
        .collect();
    let written = written_values(other);
    edit.differences.iter().any(|it| it.undoes_refresh)
        && before.scalar().is_none()
        && !lost.is_empty()
        && lost.iter().all(|text| written.contains(text))
}
