//! `index-shift`: an element has left or joined a `count` list, and its neighbours take over each other's values.

use std::collections::BTreeMap;

use super::FindingBuilder;
use super::context::{InstanceContext, RuleContext};
use super::help::moved::{moved_block, with_data};
use crate::changes::Move;
use crate::graph::InstanceId;
use crate::model::{Address, Effect, InstanceKey, Rule, Severity, Value};

const MOST_BLOCKS: usize = 12;

pub fn check(context: &RuleContext<'_, '_>) -> Vec<FindingBuilder> {
    let graph = &context.changes.graph;
    let mut lists: BTreeMap<InstanceId, Vec<&Move>> = BTreeMap::new();
    for shift in context
        .changes
        .moves
        .values()
        .filter(|found| found.is_shift)
    {
        let first = graph.block(shift.old, graph[shift.old].address())[0];
        lists.entry(first).or_default().push(shift);
    }
    let mut findings = Vec::new();
    for shifts in lists.values() {
        let help = remedy(context, shifts);
        findings.extend(
            shifts
                .iter()
                .map(|shift| explain(&context.of(shift.old), shift, &help)),
        );
    }
    findings
}

fn explain(context: &InstanceContext<'_, '_>, shift: &Move, help: &str) -> FindingBuilder {
    let (severity, effect, headline) = if context.instance.prediction.action.destroys() {
        let headline = format!(
            "will be destroyed{}, though it is still wanted at another index",
            with_data(context)
        );
        (Severity::Error, Effect::Destroy, headline)
    } else {
        (
            Severity::Warning,
            Effect::Update,
            "will be rewritten into its neighbour in a `count` list".into(),
        )
    };
    FindingBuilder {
        detail: format!(
            "the list has shifted, so {} takes over its values; Terraform knows an instance only by its index",
            context.graph[shift.new].address()
        ),
        help: help.to_owned(),
        ..context.finding(Rule::IndexShift, severity, effect, headline)
    }
}

/// The `for_each` that ends the shifts in one block, and the `moved` blocks that keep its objects.
fn remedy(context: &RuleContext<'_, '_>, shifts: &[&Move]) -> String {
    let graph = &context.changes.graph;
    let first = context.of(shifts[0].old);
    let same_module =
        |id: InstanceId| graph[id].address().module == first.instance.address().module;
    let is_module_shift = !same_module(shifts[0].new);
    let kept = kept_objects(context, shifts);
    let Some(key) = key_argument(context, &kept)
        .filter(|_| !is_module_shift && kept.iter().all(|&id| same_module(id)))
    else {
        let blocks = shifts
            .iter()
            .map(|shift| moved_block(graph[shift.old].address(), graph[shift.new].address()));
        return format!(
            "Replace `count` with `for_each`, keyed by a name that stays, and give each instance a `moved` block from \
             its present index to its key. The objects belong together as follows:\n{}",
            listed(blocks, shifts.len())
        );
    };
    let name = |id: InstanceId| InstanceKey::Name(graph[id].refreshed[key].text().into());
    let blocks = kept.iter().map(|&id| {
        let from = graph[id].address().local();
        moved_block(
            &from,
            &Address {
                key: Some(name(id)),
                ..from.clone()
            },
        )
    });
    let wanted = graph
        .block(first.id, first.instance.address())
        .iter()
        .filter(|&&id| same_module(id));
    let mut names: Vec<_> = wanted
        .filter_map(|&id| graph[id].prediction.desired[key].as_str())
        .collect();
    let ellipsis = if names.len() > MOST_BLOCKS {
        ", …"
    } else {
        ""
    };
    names.truncate(MOST_BLOCKS);
    let names: Vec<_> = names.into_iter().map(InstanceKey::quoted).collect();
    format!(
        "Key the instances by `{key}`, in place of `count`:\nfor_each = toset([{}{ellipsis}])\n{key} = each.key\n\
         Then these blocks keep the objects:\n{}",
        names.join(", "),
        listed(blocks, kept.len())
    )
}

/// The instances of the block whose objects are still wanted: those that shift, and those that stay where they are.
fn kept_objects(context: &RuleContext<'_, '_>, shifts: &[&Move]) -> Vec<InstanceId> {
    let (changes, graph) = (context.changes, &context.changes.graph);
    let taken_over: foldhash::HashSet<_> = shifts.iter().map(|shift| shift.new).collect();
    let is_kept = |id: &InstanceId| {
        let stays = graph.has_object(*id)
            && !graph[*id].prediction.action.leaves_state()
            && !taken_over.contains(id);
        stays || changes.moves.contains_key(id)
    };
    let block = graph.block(shifts[0].old, graph[shifts[0].old].address());
    block.iter().copied().filter(is_kept).collect()
}

/// A written argument whose text tells all the objects apart, and is no secret.
fn key_argument<'s>(context: &RuleContext<'s, '_>, ids: &[InstanceId]) -> Option<&'s str> {
    let graph = &context.changes.graph;
    let first = graph.instance(*ids.first()?);
    let tells_apart = |name: &&str| {
        let mut seen = foldhash::HashSet::default();
        let is_key = |&id: &InstanceId| {
            let value = &graph[id].refreshed[*name];
            let is_short = matches!(value, Value::Text(text) if (1..=80).contains(&text.len()));
            is_short && context.of(id).mask(&(*name).into(), value) == *value && seen.insert(value)
        };
        first.writes(name) == Some(true) && ids.iter().all(is_key)
    };
    let is_rewritten = |name: &&str| {
        ids.iter()
            .any(|&id| context.changes.edit(id, name).is_some())
    };
    let mut names: Vec<_> = first
        .refreshed
        .entries()
        .map(|(name, _)| name)
        .filter(tells_apart)
        .collect();
    names.sort_by_key(|name| (*name != "name", !is_rewritten(name)));
    names.first().copied()
}

fn listed(blocks: impl Iterator<Item = String>, total: usize) -> String {
    let more =
        (total > MOST_BLOCKS).then(|| format!("And likewise for {} more.", total - MOST_BLOCKS));
    blocks
        .take(MOST_BLOCKS)
        .chain(more)
        .collect::<Vec<_>>()
        .join("\n")
}
