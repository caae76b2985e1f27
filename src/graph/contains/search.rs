//! Finds a child's parents by one entry of the catalogue, and weighs the evidence for each.

use super::index::{ParentIndex, Place};
use super::names::{child_keys, held_names, holds_uuid, is_full};
use super::places::Places;
use super::{ParentLink, are_ids_of_one_kind, attribute};
use crate::catalog::ReferenceEntry;
use crate::graph::{InstanceId, KeyMapping};

pub struct Search<'r, 's, 'a> {
    pub places: &'r Places<'s, 'a>,
    pub entry: &'a ReferenceEntry,
    pub index: &'r ParentIndex<'s>,
    /// Parents in other root modules count too.
    pub spans_modules: bool,
}

impl<'a> Search<'_, '_, 'a> {
    pub fn links_of(&self, child: InstanceId) -> Vec<ParentLink<'a>> {
        let keys = child_keys(self.entry, &self.places.graph[child]);
        let known = keys
            .iter()
            .map(|keys| self.index.known(keys))
            .filter(|keys| !keys.is_empty());
        known.flat_map(|keys| self.nearest(child, &keys)).collect()
    }

    /// A parent that is certain hides its namesakes further away. Failing one, all that are possible count.
    fn nearest(&self, child: InstanceId, keys: &[usize]) -> Vec<ParentLink<'a>> {
        let configuration = self.places.configuration(child);
        let scope = self.places.scope(child, self.entry);
        let mut own_configuration = vec![Place::Configuration(configuration, false)];
        if scope.contains(&None) {
            own_configuration.push(Place::Configuration(configuration, true));
        }
        let accounts = self
            .places
            .proofs(child)
            .map(|proof| Place::Account(proof, scope.clone()));
        let mut steps = vec![
            vec![Place::Scope(configuration, scope.clone())],
            own_configuration,
            vec![Place::RootModule(configuration.0)],
            accounts.collect(),
        ];
        if self.spans_modules {
            steps.push(vec![Place::Anywhere]);
        }

        let mut possible = Vec::new();
        for places in steps {
            let parents = self.index.find(keys, places).into_iter();
            let links = parents.filter_map(|parent| self.link(child, parent));
            let (mut certain, doubtful): (Vec<_>, _) = links.partition(|link| link.is_certain);
            if !certain.is_empty() {
                certain.extend(self.held_twice(&certain, keys));
                return certain;
            }
            possible.extend(doubtful);
        }
        possible.sort_by_key(|link| link.parent);
        possible.dedup_by_key(|link| link.parent);
        possible
    }

    /// The same parent where another root module destroys it, as after an import that no `removed` block followed.
    fn held_twice(&self, found: &[ParentLink<'a>], keys: &[usize]) -> Vec<ParentLink<'a>> {
        let (graph, ParentLink { child, parent, .. }) = (self.places.graph, found[0]);
        let id = graph[parent].resource.id();
        if !self.spans_modules || !(self.entry.global || holds_uuid(id)) {
            return Vec::new();
        }
        let is_held_twice = |&other: &InstanceId| {
            graph[other].prediction.action.destroys()
                && graph[other].resource.id() == id
                && found.iter().all(|link| link.parent != other)
                // A root module that has the child too is this one, or a copy of it.
                && graph.find(other, graph[child].address()).is_none()
        };
        let others = self
            .index
            .find(keys, [Place::Anywhere])
            .into_iter()
            .filter(is_held_twice);
        others.filter_map(|other| self.link(child, other)).collect()
    }

    fn link(&self, child: InstanceId, parent: InstanceId) -> Option<ParentLink<'a>> {
        let (graph, entry) = (self.places.graph, self.entry);
        if child == parent || !self.spans_modules && !graph.share_module(child, parent) {
            return None;
        }
        let names = held_names(entry, &graph[child], &graph[parent])?;
        let is_certain = self.is_certain(child, parent, &names)?;
        let (holder, object) = (&graph[child].refreshed, &graph[parent].refreshed);
        let applies = entry.when.hold(object, object)
            && !entry.unless.rule_out(object, object)
            && !entry.except.rule_out(holder, holder)
            && self.is_attached(child, parent) != Some(false);
        Some(ParentLink {
            child,
            parent,
            entry,
            is_certain,
            deletes_child: applies && entry.dies == Some(true),
            blocks_parent: applies && entry.blocks,
            is_guarded: false,
            key_mapping: KeyMapping::Varying,
        })
    }

    /// `None` where something speaks against the link, which only a full name outweighs. A dependency is no
    /// evidence: it may be transitive, or only copy a name.
    fn is_certain(&self, child: InstanceId, parent: InstanceId, names: &[&str]) -> Option<bool> {
        let (places, entry) = (self.places, self.entry);
        let object = &places.graph[parent].refreshed;
        let is_parents = |name: &str| object.children().any(|value| value.text() == name);
        if names.iter().any(|name| is_full(name) && is_parents(name)) {
            return Some(true);
        }
        if places.differ(child, parent, entry, names) {
            return None;
        }
        let is_shown = names.iter().any(|name| holds_uuid(name))
            || self.holds_unique_id(child, parent)
            || self.is_attached(child, parent) == Some(true);
        if !is_shown && places.are_on_two_sites(child, parent) {
            return None;
        }
        Some(is_shown || entry.global || places.agree(child, parent, entry))
    }

    /// Whether the child is really in this parent, where the API tells.
    fn is_attached(&self, child: InstanceId, parent: InstanceId) -> Option<bool> {
        let graph = self.places.graph;
        let id = graph[parent].resource.id();
        let lookups = graph[child].related.name_lookups.iter();
        lookups
            .filter(|lookup| lookup.attribute == attribute(self.entry))
            .filter_map(|lookup| lookup.attached_to.as_deref())
            .filter(|home| are_ids_of_one_kind(home, id))
            .map(|home| home == id)
            .max()
    }

    /// Whether the child stores the parent's ID beside its name, as a VM may its vApp's.
    fn holds_unique_id(&self, child: InstanceId, parent: InstanceId) -> bool {
        let graph = self.places.graph;
        let id = graph[parent].resource.id();
        holds_uuid(id)
            && graph[child]
                .refreshed
                .children()
                .any(|value| value.text() == id)
    }
}
