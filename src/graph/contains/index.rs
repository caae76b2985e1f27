//! Parents by place and name, so that a child finds its own without looking at all of them.

use foldhash::HashMap;

use super::names::parent_keys;
use super::places::{AccountProof, Configuration, Places, Scope};
use crate::catalog::ReferenceEntry;
use crate::graph::InstanceId;

/// Beyond its provider configuration, a child looks at no more parents of one name and place than this. Otherwise
/// many root modules with the same names would take quadratic time.
const MOST_NAMESAKES: usize = 16;

/// All that an index depends on. Entries that agree in it share one.
#[derive(PartialEq, Eq, Hash)]
pub struct Filing<'s> {
    pub types: Vec<&'s str>,
    paths: Vec<&'s [String]>,
    scope: &'s [String],
}

impl<'s> Filing<'s> {
    pub fn new(entry: &'s ReferenceEntry, types: Vec<&'s str>) -> Self {
        Self {
            types,
            paths: entry.matches.values().map(|paths| &*paths.0).collect(),
            scope: &entry.scope.0,
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Place<'s> {
    Scope(Configuration<'s>, Scope<'s>),
    /// With whether the parent's scope is known in full: for where one side's is not.
    Configuration(Configuration<'s>, bool),
    Account((&'s str, AccountProof<'s>), Scope<'s>),
    /// The root module at this position.
    RootModule(usize),
    Anywhere,
}

pub struct ParentIndex<'s> {
    /// Each key's number, so that a key is kept once however many places hold it.
    keys: HashMap<String, usize>,
    parents: HashMap<Place<'s>, HashMap<usize, Vec<InstanceId>>>,
}

impl<'s> ParentIndex<'s> {
    pub fn new(
        places: &Places<'s, '_>,
        entry: &ReferenceEntry,
        mut parents: Vec<InstanceId>,
    ) -> Self {
        let graph = places.graph;
        // Those that Terraform destroys come first, so that the limit leaves out the others.
        parents.sort_by_key(|&id| !graph[id].prediction.action.destroys());
        let mut index = Self {
            keys: HashMap::default(),
            parents: HashMap::default(),
        };
        for parent in parents {
            let keys: Vec<_> = parent_keys(entry, &graph[parent])
                .into_iter()
                .map(|key| index.number(key))
                .collect();
            let (configuration, scope) =
                (places.configuration(parent), places.scope(parent, entry));
            let accounts = places
                .proofs(parent)
                .map(|proof| Place::Account(proof, scope.clone()));
            let others = [
                Place::Scope(configuration, scope.clone()),
                Place::Configuration(configuration, scope.iter().all(Option::is_some)),
                Place::RootModule(configuration.0),
                Place::Anywhere,
            ];
            for place in accounts.chain(others) {
                let here = index.parents.entry(place).or_default();
                for &key in &keys {
                    here.entry(key).or_default().push(parent);
                }
            }
        }
        index
    }

    fn number(&mut self, key: String) -> usize {
        let next = self.keys.len();
        *self.keys.entry(key).or_insert(next)
    }

    /// The numbers of those keys that some parent has.
    pub fn known(&self, keys: &[String]) -> Vec<usize> {
        keys.iter()
            .filter_map(|key| self.keys.get(key).copied())
            .collect()
    }

    /// The parents with any of the keys at any of the places, sorted.
    pub fn find(
        &self,
        keys: &[usize],
        places: impl IntoIterator<Item = Place<'s>>,
    ) -> Vec<InstanceId> {
        let mut found = Vec::new();
        for place in places {
            let limit = match place {
                Place::Scope((_, Some(_)), _) | Place::Configuration((_, Some(_)), _) => usize::MAX,
                _ => MOST_NAMESAKES,
            };
            let here = self.parents.get(&place);
            for parents in keys.iter().filter_map(|key| here?.get(key)) {
                found.extend(parents.iter().take(limit));
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}
