//! One object under two addresses: a refactoring without its `moved` block, or a `count` list that has shifted.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::old_values::{OldValues, Predecessors};
use super::pairing::{self, StoredObjects, has_name_of};
use crate::graph::{Graph, InstanceId};
use crate::model::{Action, Address, InstanceKey, Value};
use crate::predict::Instance;

/// Each round pairs the instances that refer to those of the round before.
const MOST_ROUNDS: usize = 32;
const MOST_ALTERNATIVES: usize = 4;

#[derive(Clone)]
pub struct Move {
    /// The instance that holds the object now.
    pub old: InstanceId,
    /// The instance that asks for it.
    pub new: InstanceId,
    /// Only indexes tell the two addresses apart.
    pub is_shift: bool,
    pub doubt: Option<Doubt>,
}

#[derive(Clone)]
pub enum Doubt {
    /// It keeps its name, and these attributes are not shown to be the same.
    Edited(Vec<String>),
    /// Other pairings fit too. These are the first few instances that may ask for the object.
    Ambiguous(Vec<InstanceId>),
    /// The block has no argument that would tell one object from another.
    NoArguments,
}

/// The moves in one root module's plan, by the old instance.
pub(super) fn find(graph: &Graph<'_, '_>, ids: &[InstanceId]) -> BTreeMap<InstanceId, Move> {
    let mut search = Search {
        graph,
        moves: BTreeMap::new(),
        predecessors: Predecessors::default(),
    };
    let types = candidates(graph, ids);
    let objects: Vec<_> = types
        .iter()
        .map(|of_type| StoredObjects::new(graph, &of_type.old))
        .collect();
    let mut wanted = HashMap::default();
    let mut open: Vec<_> = types
        .iter()
        .flat_map(|of_type| &of_type.new)
        .copied()
        .collect();
    for _ in 0..MOST_ROUNDS {
        let old_values = OldValues::new(graph, ids, &open, &search.predecessors);
        wanted.extend(
            open.iter()
                .map(|&id| (id, pairing::wanted(&old_values, id))),
        );
        let paired_before = search.predecessors.len();
        for (of_type, objects) in types.iter().zip(&objects) {
            search.pair_equal(of_type, objects, &wanted);
        }
        open.retain(|id| {
            !search.predecessors.contains_key(id) && graph[*id].prediction.desired.has_unknown()
        });
        if search.predecessors.len() == paired_before || open.is_empty() {
            break;
        }
    }
    for (of_type, objects) in types.iter().zip(&objects) {
        search.pair_by_name(of_type, objects, &wanted);
    }
    search.moves
}

/// The instances of one type that may give up an object, and those that may take one over.
#[derive(Default)]
struct Candidates {
    old: Vec<InstanceId>,
    new: Vec<InstanceId>,
    /// The blocks that gain or lose an instance.
    resized: HashSet<Address>,
}

fn candidates(graph: &Graph<'_, '_>, ids: &[InstanceId]) -> Vec<Candidates> {
    let mut types: BTreeMap<_, Candidates> = BTreeMap::new();
    for &id in ids {
        let instance = &graph[id];
        let action = instance.prediction.action;
        let is_rewritten =
            matches!(action, Action::Update | Action::Replace) && has_index(instance.address());
        let is_deleted =
            action == Action::Delete && !instance.is_missing() && !instance.resource.deposed;
        let is_created = action == Action::Create && !instance.is_stored();
        if instance.change.is_none() || !(is_rewritten || is_deleted || is_created) {
            continue;
        }
        let of_type = types.entry(instance.resource.type_name()).or_default();
        of_type.old.extend((!is_created).then_some(id));
        of_type.new.extend((!is_deleted).then_some(id));
        of_type
            .resized
            .extend((!is_rewritten).then(|| instance.address().block()));
    }
    let has_two_sides = |it: &Candidates| {
        !it.old.is_empty() && !it.new.is_empty() && it.old.len() + it.new.len() > 1
    };
    types.into_values().filter(has_two_sides).collect()
}

struct Search<'s, 'a> {
    graph: &'s Graph<'s, 'a>,
    moves: BTreeMap<InstanceId, Move>,
    /// The certain pairs.
    predecessors: Predecessors,
}

impl Search<'_, '_> {
    fn pair_equal(
        &mut self,
        of_type: &Candidates,
        objects: &StoredObjects<'_, '_>,
        wanted: &HashMap<InstanceId, Value>,
    ) {
        // Instances that want the same share one search, since any number of them may.
        let mut alike: IndexMap<_, Vec<_>> = IndexMap::new();
        for &new in &of_type.new {
            if !self.predecessors.contains_key(&new) && !wanted[&new].has_unknown() {
                alike.entry(&wanted[&new]).or_default().push(new);
            }
        }
        let mut claims: BTreeMap<InstanceId, Claims> = BTreeMap::new();
        for (arguments, mut askers) in alike {
            let mut equal = objects.equal_to(askers[0], arguments);
            // An instance that wants what it has takes over nothing, and its object is not free.
            let is_content: HashSet<_> = askers
                .iter()
                .copied()
                .filter(|id| equal.binary_search(id).is_ok())
                .collect();
            askers.retain(|id| !is_content.contains(id));
            equal.retain(|old| {
                !is_content.contains(old) && self.moves.get(old).is_none_or(|it| it.doubt.is_some())
            });
            for &old in &equal {
                let may_pair = |new: &&InstanceId| self.may_pair(of_type, old, **new, arguments);
                let found = claims.entry(old).or_default();
                found
                    .askers
                    .extend(askers.iter().take(MOST_ALTERNATIVES).filter(may_pair));
                found.has_rival |= equal.len() > 1 || askers.len() > 1;
            }
        }
        for (old, Claims { askers, has_rival }) in claims {
            let Some(&new) = askers.first() else {
                continue;
            };
            let doubt = if has_rival || askers.len() > 1 {
                Some(Doubt::Ambiguous(askers))
            } else if !has_arguments(&self.graph[new], &wanted[&new]) {
                Some(Doubt::NoArguments)
            } else {
                self.other_provider(old, new)
            };
            self.add(old, new, doubt);
        }
    }

    fn pair_by_name(
        &mut self,
        of_type: &Candidates,
        objects: &StoredObjects<'_, '_>,
        wanted: &HashMap<InstanceId, Value>,
    ) {
        let mut taken: HashSet<_> = self.moves.values().map(|found| found.new).collect();
        for &new in &of_type.new {
            let (instance, arguments) = (&self.graph[new], &wanted[&new]);
            if taken.contains(&new) || has_name_of(arguments, &instance.refreshed) {
                continue;
            }
            let mut named = objects.named_as(arguments);
            named.retain(|&old| {
                !self.moves.contains_key(&old) && self.may_pair(of_type, old, new, arguments)
            });
            if let [old] = named[..] {
                taken.insert(new);
                self.add(
                    old,
                    new,
                    Some(Doubt::Edited(pairing::edits(
                        instance,
                        arguments,
                        &self.graph[old],
                    ))),
                );
            }
        }
    }

    fn may_pair(
        &self,
        of_type: &Candidates,
        old: InstanceId,
        new: InstanceId,
        wanted: &Value,
    ) -> bool {
        let (from, to) = (&self.graph[old], &self.graph[new]);
        if !is_shift(from.address(), to.address()) {
            return from.prediction.action == Action::Delete
                && to.prediction.action == Action::Create;
        }
        // Values may rotate among instances that keep their identity.
        of_type.resized.contains(&from.address().block()) || has_name_of(wanted, &from.refreshed)
    }

    /// Another provider configuration may be another account, in which the object is really to be made anew.
    fn other_provider(&self, old: InstanceId, new: InstanceId) -> Option<Doubt> {
        let [from, to] = [old, new].map(|id| &self.graph[id].resource.provider);
        let differs = from.name != to.name
            || self.graph[old].root_module.names_aliases && from.alias != to.alias;
        differs.then(|| Doubt::Edited(vec!["provider".into()]))
    }

    fn add(&mut self, old: InstanceId, new: InstanceId, doubt: Option<Doubt>) {
        let is_shift = is_shift(self.graph[old].address(), self.graph[new].address());
        if is_shift && matches!(doubt, Some(Doubt::Ambiguous(_) | Doubt::NoArguments)) {
            return;
        }
        if doubt.is_none() {
            self.predecessors.insert(new, old);
        }
        self.moves.insert(
            old,
            Move {
                old,
                new,
                is_shift,
                doubt,
            },
        );
    }
}

/// The instances that ask for one stored object.
#[derive(Default)]
struct Claims {
    askers: Vec<InstanceId>,
    /// Another object would do for them as well.
    has_rival: bool,
}

fn has_arguments(instance: &Instance<'_>, wanted: &Value) -> bool {
    wanted
        .entries()
        .any(|(name, value)| !value.is_blank() && instance.writes(name) != Some(false))
}

fn keys(address: &Address) -> impl Iterator<Item = &Option<InstanceKey>> {
    address
        .module
        .0
        .iter()
        .map(|step| &step.key)
        .chain([&address.key])
}

fn has_index(address: &Address) -> bool {
    keys(address).any(|key| matches!(key, Some(InstanceKey::Index(_))))
}

fn is_shift(old: &Address, new: &Address) -> bool {
    let differ_in_index = |keys: (&Option<InstanceKey>, &Option<InstanceKey>)| {
        keys.0 == keys.1
            || matches!(
                keys,
                (Some(InstanceKey::Index(_)), Some(InstanceKey::Index(_)))
            )
    };
    old != new && old.block() == new.block() && keys(old).zip(keys(new)).all(differ_in_index)
}
