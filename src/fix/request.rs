//! Findings that one edit must serve together: those of one argument of one block, in all its instances.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use compact_str::CompactString;
use indexmap::IndexMap;

use super::draft::Draft;
use super::evaluated::EvaluatedConfig;
use super::parent_edit::{self, ParentEdit};
use super::splice::Splice;
use super::{SkipReason, values};
use crate::compare::Pair;
use crate::graph::Graph;
use crate::model::{Address, AttributePath, Finding, Kind, Repair, Value};
use crate::predict::{Instance, PredictedModule};
use crate::terraform::RootModule;

/// A resource block, however many calls of its module there are: its folder and its labels.
pub type BlockId = (PathBuf, [CompactString; 2]);

pub struct EditRequest<'f> {
    pub number: usize,
    pub block: BlockId,
    pub argument: &'f str,
    pub findings: Vec<&'f Finding>,
    /// A tie is made for every instance, though only some may be at risk today.
    pub repairs: Vec<(Address, Repair)>,
    /// No splices where the configuration has the edit already.
    pub edit: Result<Vec<Splice>, SkipReason>,
}

impl EditRequest<'_> {
    pub fn splices(&self) -> &[Splice] {
        self.edit.as_deref().unwrap_or_default()
    }
}

pub fn block_id(root_module: &RootModule, address: &Address) -> Option<BlockId> {
    let module = root_module
        .configuration
        .as_ref()?
        .module(&address.module)?;
    Some((
        module.folder.clone(),
        [address.type_name.clone(), address.name.clone()],
    ))
}

pub fn argument(finding: &Finding) -> &str {
    finding.written_path().map_or("", AttributePath::root)
}

/// What a finding is about, whichever rule reports it.
pub fn topic(finding: &Finding) -> (Address, String) {
    (finding.address.clone(), argument(finding).to_owned())
}

pub fn gather<'f>(
    module: &PredictedModule<'_>,
    draft: &Draft<'_, '_>,
    evaluated: &EvaluatedConfig,
    findings: &'f [Finding],
) -> Vec<EditRequest<'f>> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for finding in findings.iter().filter(|finding| finding.confirmed) {
        let (Some(repair), Some(block)) = (
            &finding.repair,
            block_id(draft.root_module, &finding.address),
        ) else {
            continue;
        };
        let parent_type = repair.parent().map(|parent| parent.type_name.as_str());
        groups
            .entry((block, argument(finding), parent_type))
            .or_default()
            .push(finding);
    }
    let mut parent_edits = parent_edits(module);
    let mut requests = Vec::new();
    for ((block, argument, parent_type), findings) in groups {
        let (repairs, edit) = match parent_type {
            Some(parent_type) => {
                let parent_edits = parent_edits
                    .remove(&(block.clone(), [argument, parent_type].map(Into::into)))
                    .unwrap_or_default();
                let repairs = parent_edits.iter().map(|parent_edit| {
                    (
                        parent_edit.child.clone(),
                        repair(findings[0]).toward(parent_edit.parent),
                    )
                });
                (
                    repairs.collect(),
                    parent_edit::splices(draft, &parent_edits, &findings),
                )
            }
            None => {
                let repairs = findings
                    .iter()
                    .map(|finding| (finding.address.clone(), repair(finding).clone()));
                (repairs.collect(), values::splices(draft, &findings))
            }
        };
        let edit = match evaluated.uncounted.contains(&block) {
            true => {
                Err("its instances cannot be counted without --var, --var-file or --plan".into())
            }
            false => edit,
        };
        requests.push(EditRequest {
            number: requests.len(),
            block,
            argument,
            findings,
            repairs,
            edit,
        });
    }
    requests
}

/// By the child's block, the argument that names the parent, and the parent's type.
fn parent_edits<'e>(
    module: &'e PredictedModule<'_>,
) -> HashMap<(BlockId, [CompactString; 2]), Vec<ParentEdit<'e>>> {
    let mut parent_edits: HashMap<_, Vec<_>> = HashMap::new();
    let graph = Graph::new(std::slice::from_ref(module));
    for link in graph.links() {
        let [child, parent] = [link.child, link.parent].map(|id| graph[id].address());
        let Some(block) = block_id(module.root_module, child) else {
            continue;
        };
        let argument = link.attribute().split('.').next().unwrap_or_default();
        let parent_edit = ParentEdit {
            child,
            parent,
            is_certain: link.is_certain,
        };
        let alike = parent_edits
            .entry((block, [argument.into(), parent.type_name.clone()]))
            .or_default();
        if alike.last() != Some(&parent_edit) {
            alike.push(parent_edit);
        }
    }
    parent_edits
}

/// The edits that can be made side by side. The others wait for the next round.
pub fn without_overlap<'w, 'f>(requests: &'w [EditRequest<'f>]) -> Vec<&'w EditRequest<'f>> {
    let mut taken: HashMap<&Path, BTreeMap<usize, usize>> = HashMap::new();
    let fits = |request: &&'w EditRequest<'f>| {
        let is_free = |Splice { file, range, .. }: &Splice| {
            let before = taken
                .get(&**file)
                .and_then(|ranges| ranges.range(..=range.end).next_back());
            before.is_none_or(|(_, end)| *end < range.start)
        };
        let fits = !request.splices().is_empty() && request.splices().iter().all(is_free);
        for Splice { file, range, .. } in request.splices().iter().filter(|_| fits) {
            taken
                .entry(file)
                .or_default()
                .insert(range.start, range.end);
        }
        fits
    };
    requests.iter().filter(fits).collect()
}

/// The edits after which the audit still finds a false diff in the argument, and knows no further edit.
pub fn futile(requests: &[&EditRequest<'_>], after: &[Finding]) -> HashMap<usize, SkipReason> {
    let is_stuck =
        |it: &&Finding| it.confirmed && it.repair.is_none() && it.rule.kind() == Kind::FalseDiff;
    let stuck: HashSet<_> = after
        .iter()
        .filter(is_stuck)
        .map(|it| (it.rule, topic(it)))
        .collect();
    let futile = requests.iter().filter(|request| {
        request
            .findings
            .iter()
            .any(|it| stuck.contains(&(it.rule, topic(it))))
    });
    futile
        .map(|request| (request.number, "the edit would not end the diff".into()))
        .collect()
}

/// The findings that no edit ends, without those that only a plan older than the configuration still shows.
pub fn leftovers(
    module: &PredictedModule<'_>,
    findings: &[Finding],
    requests: &[EditRequest<'_>],
) -> Vec<(Finding, Option<SkipReason>)> {
    let edits: HashMap<_, _> = requests
        .iter()
        .flat_map(|request| {
            request
                .findings
                .iter()
                .map(|it| (std::ptr::from_ref(*it), &request.edit))
        })
        .collect();
    let planned = module
        .stored()
        .iter()
        .filter(|instance| instance.change.is_some());
    let outdated: HashSet<_> = planned
        .flat_map(|it| outdated_arguments(it).map(|name| (it.address(), name)))
        .collect();
    let leftover = |finding: &Finding| {
        let skip_reason = match edits.get(&std::ptr::from_ref(finding)) {
            Some(Ok(splices)) if splices.is_empty() => return None,
            Some(Ok(_)) => Some("the edit could not be shown to keep the meaning".into()),
            Some(Err(skip_reason)) => Some(skip_reason.clone()),
            None if finding.rule.kind() == Kind::FalseDiff
                && outdated.contains(&(&finding.address, argument(finding))) =>
            {
                return None;
            }
            None => None,
        };
        Some((finding.clone(), skip_reason))
    };
    findings.iter().filter_map(leftover).collect()
}

/// The plan changes these, and the configuration no longer does.
fn outdated_arguments<'s>(instance: &'s Instance<'_>) -> impl Iterator<Item = &'s str> {
    instance.prediction.attributes().filter(|name| {
        let written = instance
            .argument(name)
            .map_or(Value::Null, |argument| argument.value.clone());
        let views = [
            &instance.refreshed,
            &instance.refreshed.with([(*name, written)]),
        ];
        instance.prediction.configured.is_some()
            && instance.compare(Pair::Configured, views, name).is_empty()
    })
}

/// The paths to put in order now. A list waits until the lists inside it are done.
pub fn innermost(
    orders: &[(AttributePath, Vec<usize>)],
) -> impl Iterator<Item = &(AttributePath, Vec<usize>)> {
    let deepest = orders.iter().map(|(path, _)| path.steps().len()).max();
    orders
        .iter()
        .filter(move |(path, _)| Some(path.steps().len()) == deepest)
}

pub fn repair(finding: &Finding) -> &Repair {
    finding
        .repair
        .as_ref()
        .expect("a wish holds only findings with a repair")
}
