//! Finds the stored objects that a block at another address asks for again.

use foldhash::HashMap;

use super::differences::is_unset;
use super::fit::{Fit, OPEN, fit};
use super::old_values::OldValues;
use crate::compare::{Difference, Pair, parse_document};
use crate::graph::{Graph, InstanceId};
use crate::model::{Action, Value};
use crate::predict::Instance;

/// The objects of one type that the plan destroys or rewrites.
pub struct StoredObjects<'s, 'a> {
    graph: &'s Graph<'s, 'a>,
    all: &'s [InstanceId],
    /// By a top-level attribute and a scalar in it.
    by_value: HashMap<(&'s str, &'s str), Vec<InstanceId>>,
}

/// The arguments that an instance is to have, with old values in place of unknown ones where those can be told.
pub fn wanted(old: &OldValues<'_, '_>, id: InstanceId) -> Value {
    let instance = &old.graph[id];
    let is_compared = |(name, value): &(&str, &Value)| {
        // An update keeps its own ID and the like, where a create shows only the provider's defaults.
        let is_default = instance.prediction.action != Action::Update
            && !value.is_empty()
            && !value.has_unknown();
        !value.is_null() && (is_default || !is_unset(instance, &(*name).into()))
    };
    let compared = instance.prediction.desired.entries().filter(is_compared);
    Value::object(compared.map(|(name, _)| (name, old.expected(id, name))))
}

impl<'s, 'a> StoredObjects<'s, 'a> {
    pub fn new(graph: &'s Graph<'s, 'a>, all: &'s [InstanceId]) -> Self {
        let mut by_value: HashMap<_, Vec<_>> = HashMap::default();
        for &id in all {
            for (name, value) in graph.instance(id).refreshed.entries() {
                for text in value.scalars() {
                    let holders = by_value.entry((name, text)).or_default();
                    if holders.last() != Some(&id) {
                        holders.push(id);
                    }
                }
            }
        }
        Self {
            graph,
            all,
            by_value,
        }
    }

    /// The objects that have all of the `wanted` arguments of `new`.
    pub fn equal_to(&self, new: InstanceId, wanted: &Value) -> Vec<InstanceId> {
        let instance = &self.graph[new];
        let mut fewest = self.all;
        for (name, value) in wanted
            .entries()
            .filter(|(name, _)| instance.writes(name) != Some(false))
        {
            for text in value.scalars() {
                match self.by_value.get(&(name, text)) {
                    Some(holders) if holders.len() < fewest.len() => fewest = holders,
                    Some(_) => {}
                    None if may_be_stored_otherwise(instance, name, text) => {}
                    None => return Vec::new(),
                }
            }
        }
        let is_equal = |old: &InstanceId| edits(instance, wanted, &self.graph[*old]).is_empty();
        fewest.iter().copied().filter(is_equal).collect()
    }

    /// The objects that have the name that `wanted` asks for, whatever else differs.
    pub fn named_as(&self, wanted: &Value) -> Vec<InstanceId> {
        /// A name that more objects than this share is none.
        const MOST_HOLDERS: usize = 8;
        let texts = wanted
            .entries()
            .flat_map(|(name, value)| value.scalars().into_iter().map(move |text| (name, text)));
        let holders = texts
            .filter_map(|key| self.by_value.get(&key))
            .filter(|holders| holders.len() <= MOST_HOLDERS);
        let mut named: Vec<_> = holders.flatten().copied().collect();
        named.sort_unstable();
        named.dedup();
        named.retain(|&old| has_name_of(wanted, &self.graph[old].refreshed));
        named
    }
}

fn may_be_stored_otherwise(instance: &Instance<'_>, name: &str, text: &str) -> bool {
    let facts = instance.place(name).facts;
    text.contains(OPEN)
        || parse_document(text).is_some()
        || !facts.equal.is_empty()
        || facts.grammar.is_some()
}

/// The top-level attributes in which `old` is not shown to have what `new` wants.
pub fn edits(new: &Instance<'_>, wanted: &Value, old: &Instance<'_>) -> Vec<String> {
    let (stored, planned) = (&old.refreshed, &new.prediction.desired);
    let is_respelt = |name: &str| {
        let differences = old.compare(
            Pair::Configured,
            [stored, &stored.with([(name, wanted[name].clone())])],
            name,
        );
        differences.iter().all(Difference::is_false)
    };
    let differs = |(name, value): &(&str, &Value)| {
        let is_new_default = stored[*name].is_null() && is_unset(new, &(*name).into());
        !is_new_default
            && fit(value, &stored[*name], &planned[*name]) != Fit::Yes
            && !is_respelt(name)
    };
    let is_dropped = |(name, value): &(&str, &Value)| {
        wanted.get(name).is_none()
            && planned[*name].is_empty()
            && was_asked_for(new, name, value, stored)
    };
    let edited = wanted
        .entries()
        .filter(differs)
        .chain(stored.entries().filter(is_dropped));
    edited.map(|(name, _)| name.to_owned()).collect()
}

/// Whether a stored value that the plan lacks came from a block. A create also lacks what the provider will fill in,
/// but that is never a map, a namespace or a part of the ID.
fn was_asked_for(new: &Instance<'_>, name: &str, value: &Value, object: &Value) -> bool {
    let texts = value.scalars();
    !texts.is_empty()
        && (new.prediction.action == Action::Update
            || value.entries().len() > 0
            || name == "namespace"
            || name != "id"
                && texts
                    .iter()
                    .any(|text| is_part_of(text, object["id"].text(), false)))
}

/// Whether the object has a name, and `wanted` asks for all that makes it up.
pub fn has_name_of(wanted: &Value, object: &Value) -> bool {
    let is_in_id = |text: &str| {
        ["id", "arn"]
            .iter()
            .any(|id| is_part_of(text, object[*id].text(), *id == "arn"))
    };
    let mut names = Vec::new();
    for (name, value) in wanted.entries() {
        match object[name].as_str() {
            Some(text) if !text.is_empty() && (name == "name" || is_in_id(text)) => {
                names.push((value, &object[name]))
            }
            // Kubernetes keeps its names in a block.
            _ if name == "metadata" => {
                let [new, old] = [value, &object[name]]
                    .map(|blocks| blocks.members().first().unwrap_or(&Value::Null));
                let keys = ["name", "namespace"]
                    .into_iter()
                    .filter(|key| new.get(key).is_some());
                names.extend(keys.map(|key| (&new[key], &old[key])));
            }
            _ => {}
        }
    }
    !names.is_empty() && names.iter().all(|(new, old)| new == old)
}

/// Whether `text` stands in `id` between separators. The front of an ARN is shared by a whole account.
fn is_part_of(text: &str, id: &str, only_at_end: bool) -> bool {
    let is_boundary = |next: Option<char>| next.is_none_or(|next| ":/|,".contains(next));
    id.match_indices(text).any(|(start, _)| {
        let (before, after) = (&id[..start], &id[start + text.len()..]);
        is_boundary(before.chars().next_back())
            && is_boundary(after.chars().next())
            && (!only_at_end || after.is_empty())
    })
}
