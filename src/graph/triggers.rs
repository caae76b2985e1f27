//! Whether `replace_triggered_by` ties a child to its parent, and how the child's block could name that parent.

use foldhash::{HashMap, HashSet};

use super::resolve::means;
use super::{Graph, InstanceId, ParentLink, walk};
use crate::model::Reference;
use crate::predict::Instance;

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

pub(super) fn annotate(graph: &Graph<'_, '_>, links: &mut [ParentLink<'_>]) {
    let mut alike: HashMap<_, Vec<&mut ParentLink<'_>>> = HashMap::default();
    // No block can name a resource of another root module.
    for link in links
        .iter_mut()
        .filter(|link| graph.share_module(link.child, link.parent))
    {
        link.is_guarded = is_triggered_by(graph, link.child, &graph[link.parent]);
        let [child_block, parent_block] =
            [link.child, link.parent].map(|id| graph.block(id, graph[id].address())[0]);
        let blocks = (child_block, parent_block, link.attribute().to_owned());
        alike.entry(blocks).or_default().push(link);
    }
    for links in alike.into_values() {
        let key_mapping = key_mapping(graph, &links);
        for link in links {
            link.key_mapping = key_mapping;
        }
    }
}

/// `links` are all those from one block to another through one attribute.
fn key_mapping(graph: &Graph<'_, '_>, links: &[&mut ParentLink<'_>]) -> KeyMapping {
    let key = |id: InstanceId| &graph[id].address().key;
    let linked: HashSet<_> = links.iter().map(|link| link.child).collect();
    let siblings = graph.block(links[0].child, graph[links[0].child].address());
    if siblings
        .iter()
        .any(|id| graph[*id].is_stored() && !linked.contains(id))
    {
        KeyMapping::Varying
    } else if links
        .iter()
        .all(|link| key(link.child).is_some() && key(link.child) == key(link.parent))
    {
        KeyMapping::SameKey
    } else if links
        .iter()
        .all(|link| key(link.parent) == key(links[0].parent))
    {
        KeyMapping::Fixed
    } else {
        KeyMapping::Varying
    }
}

/// Whether a trigger of `child` fires when `parent` is replaced, directly or through other triggers.
fn is_triggered_by(graph: &Graph<'_, '_>, child: InstanceId, parent: &Instance<'_>) -> bool {
    if graph[child].prediction.triggers().next().is_none() {
        return false;
    }
    let watched = |&watcher: &InstanceId| {
        graph[watcher]
            .prediction
            .triggers()
            .filter_map(move |trigger| {
                let id = graph.find(watcher, &trigger.address)?;
                changes_with(trigger, &graph[id]).then_some(id)
            })
    };
    walk::reachable([child], watched).into_iter().any(|id| {
        let mut triggers = graph[id].prediction.triggers();
        triggers.any(|trigger| changes_with(trigger, parent))
            || id != child && relays(&graph[id], parent)
    })
}

/// These types exist to carry a change to where a trigger can name it, such as into a module.
fn relays(between: &Instance<'_>, parent: &Instance<'_>) -> bool {
    let arguments = between
        .prediction
        .configured
        .iter()
        .flat_map(|configured| configured.arguments.values());
    let mut references = arguments.flat_map(|argument| &argument.references);
    ["terraform_data", "null_resource"].contains(&between.resource.type_name())
        && references.any(|reference| {
            reference.attribute.as_deref() == Some("id") && changes_with(reference, parent)
        })
}

/// Whether what `reference` names changes when `target` is replaced. An argument, such as its name, stays the same.
fn changes_with(reference: &Reference, target: &Instance<'_>) -> bool {
    let is_argument = |name: &str| target.writes(name) == Some(true);
    means(&reference.address, target.address())
        && !reference.attribute.as_deref().is_some_and(is_argument)
}
