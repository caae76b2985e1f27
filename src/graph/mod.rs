//! The instances of every root module in a run, and what leads from one to another: references, triggers and
//! containment. Rules, `show` and `fix` all read it.

mod contains;
mod resolve;
mod triggers;
pub mod walk;

use std::cell::OnceCell;
use std::ops::Index;

use compact_str::CompactString;
use foldhash::HashMap;

pub use contains::{ParentLink, ancestors, are_ids_of_one_kind};
pub use resolve::{lies_in, means, spellings};
pub use triggers::KeyMapping;

use self::resolve::AddressIndex;
use crate::predict::{Instance, PredictedModule};

/// One instance of a [`Graph`]. IDs are in the order of the root modules, and then of their instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstanceId(usize);

pub struct Graph<'g, 'a> {
    modules: &'g [PredictedModule<'a>],
    nodes: Vec<Node<'g, 'a>>,
    /// Built on first use, since a run with no change follows no reference.
    addresses: OnceCell<AddressIndex<'a>>,
    /// For each root module, the instances that hold each ID and name. Few runs need it.
    holders: OnceCell<Vec<HashMap<CompactString, Vec<InstanceId>>>>,
    /// Sorted by child.
    links: Vec<ParentLink<'a>>,
    /// The positions in `links`, sorted by parent.
    links_by_parent: Vec<usize>,
}

struct Node<'g, 'a> {
    /// The position of its root module.
    module: usize,
    instance: &'g Instance<'a>,
}

impl<'g, 'a> Graph<'g, 'a> {
    pub fn new(modules: &'g [PredictedModule<'a>]) -> Self {
        let mut nodes = Vec::new();
        for (module, predicted) in modules.iter().enumerate() {
            nodes.extend(
                predicted
                    .instances
                    .iter()
                    .map(|instance| Node { module, instance }),
            );
        }
        let mut graph = Self {
            modules,
            nodes,
            addresses: OnceCell::new(),
            holders: OnceCell::new(),
            links: Vec::new(),
            links_by_parent: Vec::new(),
        };
        let mut links = contains::find(&graph);
        triggers::annotate(&graph, &mut links);
        graph.links_by_parent = (0..links.len()).collect();
        graph
            .links_by_parent
            .sort_by_key(|&position| links[position].parent);
        graph.links = links;
        graph
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = InstanceId> + use<> {
        (0..self.nodes.len()).map(InstanceId)
    }

    /// Each root module, with its instances.
    pub fn modules(&self) -> impl Iterator<Item = (&'g PredictedModule<'a>, Vec<InstanceId>)> {
        let mut ids = self.ids();
        self.modules
            .iter()
            .map(move |module| (module, ids.by_ref().take(module.instances.len()).collect()))
    }

    /// The instances of the root module of `id`.
    pub fn beside(&self, id: InstanceId) -> impl Iterator<Item = InstanceId> + Clone + use<> {
        let module = self.nodes[id.0].module;
        let first = self.nodes.partition_point(|node| node.module < module);
        (first..first + self.modules[module].instances.len()).map(InstanceId)
    }

    /// As indexing, for a reference that outlives the graph.
    pub fn instance(&self, id: InstanceId) -> &'g Instance<'a> {
        self.nodes[id.0].instance
    }

    pub fn module(&self, id: InstanceId) -> &'g PredictedModule<'a> {
        &self.modules[self.nodes[id.0].module]
    }

    pub fn share_module(&self, one: InstanceId, other: InstanceId) -> bool {
        self.nodes[one.0].module == self.nodes[other.0].module
    }

    /// Whether the state holds a current object for the instance.
    pub fn has_object(&self, id: InstanceId) -> bool {
        self[id].is_stored() && !self[id].resource.deposed
    }

    /// The instances in the root module of `near` that have the ID or the name of another one among their values.
    pub fn holders_of(&self, near: InstanceId, name: &str) -> &[InstanceId] {
        let all = self.holders.get_or_init(|| {
            self.modules()
                .map(|(_, ids)| self.holders_among(&ids))
                .collect()
        });
        all[self.nodes[near.0].module]
            .get(name)
            .map_or(&[], Vec::as_slice)
    }

    fn holders_among(&self, ids: &[InstanceId]) -> HashMap<CompactString, Vec<InstanceId>> {
        let names = ids
            .iter()
            .flat_map(|&id| ["id", "name"].map(|key| self[id].refreshed[key].text()));
        let mut holders: HashMap<CompactString, _> =
            names.map(|name| (name.into(), Vec::new())).collect();
        for &id in ids {
            for text in self[id].refreshed.scalars() {
                if let Some(found) = holders.get_mut(text) {
                    found.push(id);
                }
            }
        }
        holders
    }

    pub fn links(&self) -> &[ParentLink<'a>] {
        &self.links
    }

    /// The links from an instance to what it names or lies in.
    pub fn parents(&self, child: InstanceId) -> &[ParentLink<'a>] {
        let from = &self.links[self.links.partition_point(|link| link.child < child)..];
        &from[..from.partition_point(|link| link.child == child)]
    }

    /// The links to an instance from what names it or lies in it.
    pub fn children(&self, parent: InstanceId) -> impl Iterator<Item = &ParentLink<'a>> {
        let first = self
            .links_by_parent
            .partition_point(|&position| self.links[position].parent < parent);
        self.links_by_parent[first..]
            .iter()
            .map(|&position| &self.links[position])
            .take_while(move |link| link.parent == parent)
    }
}

impl<'a> Index<InstanceId> for Graph<'_, 'a> {
    type Output = Instance<'a>;

    fn index(&self, id: InstanceId) -> &Instance<'a> {
        self.nodes[id.0].instance
    }
}
