//! Which resource refers to which, found by their values, since a configuration may spell a name out.

mod index;
mod names;
mod places;
mod search;

use std::collections::BTreeMap;

use foldhash::HashMap;
use indexmap::IndexMap;

use self::index::{Filing, ParentIndex};
pub use self::names::ancestors;
use self::names::texts;
use self::places::Places;
use self::search::Search;
use super::{Graph, InstanceId, KeyMapping};
use crate::catalog::{Catalog, ReferenceEntry};
use crate::model::Value;

/// A child that holds the name or ID of a parent, by an entry of the catalogue.
#[derive(Clone, Copy)]
pub struct ParentLink<'a> {
    pub child: InstanceId,
    pub parent: InstanceId,
    pub entry: &'a ReferenceEntry,
    /// False where nothing shows that the two lie in one account and scope.
    pub is_certain: bool,
    /// Deleting the parent deletes the child.
    pub deletes_child: bool,
    /// The parent cannot be deleted while the child exists.
    pub blocks_parent: bool,
    /// The child's `replace_triggered_by` fires when the parent is replaced.
    pub is_guarded: bool,
    pub key_mapping: KeyMapping,
}

impl ParentLink<'_> {
    /// The child's attribute that best stands for the reference.
    pub fn attribute(&self) -> &str {
        attribute(self.entry)
    }

    /// The parent's values that the child's attribute may hold, in one view of the parent.
    pub fn names<'v>(&self, view: &'v Value) -> Vec<&'v str> {
        let paths = self
            .entry
            .matches
            .get(self.attribute())
            .into_iter()
            .flat_map(|paths| &paths.0);
        paths.flat_map(|path| texts(view, path)).collect()
    }
}

fn attribute(
    ReferenceEntry {
        by_name,
        below,
        matches,
        ..
    }: &ReferenceEntry,
) -> &str {
    by_name
        .as_ref()
        .or(below.as_ref())
        .or(matches.keys().next())
        .map_or("", String::as_str)
}

/// Sorted by child.
pub(super) fn find<'a>(graph: &Graph<'_, 'a>) -> Vec<ParentLink<'a>> {
    let destroys = graph.ids().any(|id| graph[id].prediction.action.destroys());
    let objects = || graph.ids().filter(|&id| graph.has_object(id));
    let mut parents: BTreeMap<&str, Vec<InstanceId>> = BTreeMap::new();
    // Each root module may have a catalogue of its own. The child's decides.
    let mut children: IndexMap<(*const Catalog, &str), Vec<InstanceId>> = IndexMap::new();
    for id in objects() {
        let (catalog, type_name) = (graph.module(id).catalog, graph[id].resource.type_name());
        parents.entry(type_name).or_default().push(id);
        children.entry((catalog, type_name)).or_default().push(id);
    }

    let places = Places::new(graph);
    let mut indexes: HashMap<Filing<'_>, ParentIndex<'_>> = HashMap::default();
    let mut links = Vec::new();
    for ((_, child_type), children) in &children {
        let catalog = graph.module(children[0]).catalog;
        if !destroys && catalog.names_in(child_type).is_empty() {
            continue;
        }
        for (entry, parent_types) in entries(catalog, child_type, parents.keys().copied()) {
            let index = indexes
                .entry(Filing::new(entry, parent_types))
                .or_insert_with_key(|filing| {
                    let of_types = filing
                        .types
                        .iter()
                        .flat_map(|type_name| &parents[type_name]);
                    ParentIndex::new(&places, entry, of_types.copied().collect())
                });
            let search = Search {
                places: &places,
                entry,
                index,
                spans_modules: destroys && (entry.blocks || entry.dies == Some(true)),
            };
            links.extend(children.iter().flat_map(|&child| search.links_of(child)));
        }
    }
    links.sort_by_key(|link| (link.child, link.parent));
    links
}

/// The entries by which a type refers to any of `types`, each with those that it refers to.
fn entries<'c, 't>(
    catalog: &'c Catalog,
    child_type: &str,
    types: impl Iterator<Item = &'t str>,
) -> Vec<(&'c ReferenceEntry, Vec<&'t str>)> {
    let references_to = catalog.references(child_type);
    let mut entries: Vec<(&ReferenceEntry, Vec<&str>)> = Vec::new();
    for parent_type in types {
        for entry in references_to(parent_type) {
            match entries
                .iter_mut()
                .find(|(known, _)| std::ptr::eq(*known, entry))
            {
                Some((_, parent_types)) => parent_types.push(parent_type),
                None => entries.push((entry, vec![parent_type])),
            }
        }
    }
    entries
}

/// An object may have IDs of several kinds, and only two of one kind tell objects apart.
pub fn are_ids_of_one_kind(a: &str, b: &str) -> bool {
    a.rsplit_once(':').map(|(kind, _)| kind) == b.rsplit_once(':').map(|(kind, _)| kind)
}
