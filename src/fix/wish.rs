//! Findings that one edit must serve together: those of one argument of one block, in all its instances.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use compact_str::CompactString;
use indexmap::IndexMap;

use super::draft::Draft;
use super::meaning::Meaning;
use super::splice::Splice;
use super::tie::{self, Tie};
use super::{Obstacle, values};
use crate::compare::Pair;
use crate::model::{Address, AttributePath, Finding, Kind, Repair, Value};
use crate::predict::{Estate, Subject};
use crate::terraform::Stack;

/// A resource block, however many calls of its module there are: its folder and its labels.
pub type BlockId = (PathBuf, [CompactString; 2]);

pub struct Wish<'f> {
    pub number: usize,
    pub block: BlockId,
    pub argument: &'f str,
    pub findings: Vec<&'f Finding>,
    /// A tie is made for every instance, though only some may be at risk today.
    pub repairs: Vec<(Address, Repair)>,
    /// No splices where the configuration has the edit already.
    pub edit: Result<Vec<Splice>, Obstacle>,
}

impl Wish<'_> {
    pub fn splices(&self) -> &[Splice] {
        self.edit.as_deref().unwrap_or_default()
    }
}

pub fn block_id(stack: &Stack, address: &Address) -> Option<BlockId> {
    let module = stack.configuration.as_ref()?.module(&address.module)?;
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
    estate: &Estate<'_>,
    draft: &Draft<'_, '_>,
    meaning: &Meaning,
    findings: &'f [Finding],
) -> Vec<Wish<'f>> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for finding in findings.iter().filter(|finding| finding.confirmed) {
        let (Some(repair), Some(block)) =
            (&finding.repair, block_id(draft.stack, &finding.address))
        else {
            continue;
        };
        let parent_type = repair.parent().map(|parent| parent.type_name.as_str());
        groups
            .entry((block, argument(finding), parent_type))
            .or_default()
            .push(finding);
    }
    let mut ties = ties(estate);
    let mut wishes = Vec::new();
    for ((block, argument, parent_type), findings) in groups {
        let (repairs, edit) = match parent_type {
            Some(parent_type) => {
                let ties = ties
                    .remove(&(block.clone(), [argument, parent_type].map(Into::into)))
                    .unwrap_or_default();
                let repairs = ties
                    .iter()
                    .map(|tie| (tie.child.clone(), repair(findings[0]).toward(tie.parent)));
                (repairs.collect(), tie::splices(draft, &ties, &findings))
            }
            None => {
                let repairs = findings
                    .iter()
                    .map(|finding| (finding.address.clone(), repair(finding).clone()));
                (repairs.collect(), values::splices(draft, &findings))
            }
        };
        let edit = match meaning.uncounted.contains(&block) {
            true => {
                Err("its instances cannot be counted without --var, --var-file or --plan".into())
            }
            false => edit,
        };
        wishes.push(Wish {
            number: wishes.len(),
            block,
            argument,
            findings,
            repairs,
            edit,
        });
    }
    wishes
}

/// By the child's block, the argument that names the parent, and the parent's type.
fn ties<'e>(estate: &'e Estate<'_>) -> HashMap<(BlockId, [CompactString; 2]), Vec<Tie<'e>>> {
    let mut ties: HashMap<_, Vec<_>> = HashMap::new();
    for link in &estate.links {
        let [child, parent] =
            [link.child, link.parent].map(|position| estate.subjects[position].address());
        let Some(block) = block_id(estate.stack, child) else {
            continue;
        };
        let argument = link.attribute().split('.').next().unwrap_or_default();
        let tie = Tie {
            child,
            parent,
            is_certain: link.is_certain,
        };
        let alike = ties
            .entry((block, [argument.into(), parent.type_name.clone()]))
            .or_default();
        if alike.last() != Some(&tie) {
            alike.push(tie);
        }
    }
    ties
}

/// The edits that can be made side by side. The others wait for the next round.
pub fn without_overlap<'w, 'f>(wishes: &'w [Wish<'f>]) -> Vec<&'w Wish<'f>> {
    let mut taken: HashMap<&Path, BTreeMap<usize, usize>> = HashMap::new();
    let fits = |wish: &&'w Wish<'f>| {
        let is_free = |Splice { file, range, .. }: &Splice| {
            let before = taken
                .get(&**file)
                .and_then(|ranges| ranges.range(..=range.end).next_back());
            before.is_none_or(|(_, end)| *end < range.start)
        };
        let fits = !wish.splices().is_empty() && wish.splices().iter().all(is_free);
        for Splice { file, range, .. } in wish.splices().iter().filter(|_| fits) {
            taken
                .entry(file)
                .or_default()
                .insert(range.start, range.end);
        }
        fits
    };
    wishes.iter().filter(fits).collect()
}

/// The edits after which the audit still finds a false diff in the argument, and knows no further edit.
pub fn futile(wishes: &[&Wish<'_>], after: &[Finding]) -> HashMap<usize, Obstacle> {
    let is_stuck =
        |it: &&Finding| it.confirmed && it.repair.is_none() && it.rule.kind() == Kind::FalseDiff;
    let stuck: HashSet<_> = after
        .iter()
        .filter(is_stuck)
        .map(|it| (it.rule, topic(it)))
        .collect();
    let futile = wishes.iter().filter(|wish| {
        wish.findings
            .iter()
            .any(|it| stuck.contains(&(it.rule, topic(it))))
    });
    futile
        .map(|wish| (wish.number, "the edit would not end the diff".into()))
        .collect()
}

/// The findings that no edit ends, without those that only a plan older than the configuration still shows.
pub fn leftovers(
    estate: &Estate<'_>,
    findings: &[Finding],
    wishes: &[Wish<'_>],
) -> Vec<(Finding, Option<Obstacle>)> {
    let edits: HashMap<_, _> = wishes
        .iter()
        .flat_map(|wish| {
            wish.findings
                .iter()
                .map(|it| (std::ptr::from_ref(*it), &wish.edit))
        })
        .collect();
    let planned = estate
        .subjects
        .iter()
        .filter(|subject| subject.change.is_some());
    let outdated: HashSet<_> = planned
        .flat_map(|it| outdated_arguments(it).map(|name| (it.address(), name)))
        .collect();
    let leftover = |finding: &Finding| {
        let obstacle = match edits.get(&std::ptr::from_ref(finding)) {
            Some(Ok(splices)) if splices.is_empty() => return None,
            Some(Ok(_)) => Some("the edit could not be shown to keep the meaning".into()),
            Some(Err(obstacle)) => Some(obstacle.clone()),
            None if finding.rule.kind() == Kind::FalseDiff
                && outdated.contains(&(&finding.address, argument(finding))) =>
            {
                return None;
            }
            None => None,
        };
        Some((finding.clone(), obstacle))
    };
    findings.iter().filter_map(leftover).collect()
}

/// The plan changes these, and the configuration no longer does.
fn outdated_arguments<'s>(subject: &'s Subject<'_>) -> impl Iterator<Item = &'s str> {
    subject.next.attributes().filter(|name| {
        let written = subject
            .argument(name)
            .map_or(Value::Null, |argument| argument.value.clone());
        let views = [
            &subject.refreshed,
            &subject.refreshed.with([(*name, written)]),
        ];
        subject.next.configured.is_some()
            && subject.compare(Pair::Configured, views, name).is_empty()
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
