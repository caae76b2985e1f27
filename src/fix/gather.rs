//! Groups the findings that have a repair, and drafts one edit of an argument for each group.

use std::cell::LazyCell;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::blocks::{BlockId, BlockInstances};
use super::draft::Draft;
use super::parent::{self, ParentEdit};
use super::request::{EditRequest, argument};
use super::values;
use crate::graph::Graph;
use crate::model::{Finding, Repair};
use crate::predict::PredictedModule;

const UNCOUNTED: &str = "its instances cannot be counted without --var, --var-file or --plan";

/// What the findings of one request have in common.
#[derive(PartialEq, Eq, Hash)]
struct Group<'f> {
    block: BlockId,
    argument: &'f str,
    /// `None` for an edit of the value.
    parent_type: Option<&'f str>,
}

pub fn requests<'f>(
    draft: &Draft<'_, '_>,
    findings: impl IntoIterator<Item = &'f Finding>,
) -> Vec<EditRequest<'f>> {
    let blocks = LazyCell::new(|| BlockInstances::count(draft.root_module));
    let parent_edits = LazyCell::new(|| parent_edits(draft.predicted));
    let mut requests = Vec::new();
    for (group, members) in groups(draft, findings) {
        let (findings, own_repairs): (Vec<_>, Vec<_>) = members.into_iter().unzip();
        let instances = blocks.of(&group.block);
        let (repairs, edit);
        if let Some(parent_type) = group.parent_type {
            let key = (
                group.block.clone(),
                group.argument.to_owned(),
                parent_type.to_owned(),
            );
            let edits = parent_edits.get(&key).map_or(&[][..], Vec::as_slice);
            let repair = own_repairs[0];
            let for_child =
                |edit: &ParentEdit<'_>| (edit.child.clone(), repair.toward(edit.parent));
            repairs = edits.iter().map(for_child).collect::<Vec<_>>();
            edit = parent::splices(draft, edits, repair, &findings);
        } else {
            let addresses = findings.iter().map(|finding| finding.address.clone());
            repairs = addresses.zip(own_repairs.into_iter().cloned()).collect();
            edit = values::splices(draft, &repairs, instances.as_deref().unwrap_or_default());
        }
        requests.push(EditRequest {
            number: requests.len(),
            block: group.block,
            argument: group.argument,
            findings,
            repairs,
            edit: instances.ok_or_else(|| UNCOUNTED.into()).and(edit),
        });
    }
    requests
}

fn groups<'f>(
    draft: &Draft<'_, '_>,
    findings: impl IntoIterator<Item = &'f Finding>,
) -> IndexMap<Group<'f>, Vec<(&'f Finding, &'f Repair)>> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for finding in findings {
        if finding.confirmed
            && let Some(repair) = &finding.repair
            && !matches!(repair, Repair::Move(_))
            && let Some(block) = BlockId::of(draft.root_module, &finding.address)
        {
            let group = Group {
                block,
                argument: argument(finding),
                parent_type: repair.parent().map(|parent| parent.type_name.as_str()),
            };
            groups.entry(group).or_default().push((finding, repair));
        }
    }
    groups
}

/// By the child's block, the argument that names the parent, and the parent's type.
fn parent_edits<'e>(
    module: &'e PredictedModule<'_>,
) -> HashMap<(BlockId, String, String), Vec<ParentEdit<'e>>> {
    let mut parent_edits: HashMap<_, Vec<_>> = HashMap::default();
    let graph = Graph::new(std::slice::from_ref(module));
    for link in graph.links() {
        let [child, parent] = [link.child, link.parent].map(|id| graph[id].address());
        let Some(block) = BlockId::of(module.root_module, child) else {
            continue;
        };
        let argument = link.attribute().split('.').next().unwrap_or_default();
        let edit = ParentEdit {
            child,
            parent,
            is_certain: link.is_certain,
        };
        let key = (block, argument.to_owned(), parent.type_name.to_string());
        let alike = parent_edits.entry(key).or_default();
        if alike.last() != Some(&edit) {
            alike.push(edit);
        }
    }
    parent_edits
}
