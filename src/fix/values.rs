//! The edits that respell a value or put a list in order.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::draft::Draft;
use super::repaired::innermost;
use super::skip::{COMPUTED, SHARES_LINE, SkipReason};
use super::splice::Splice;
use super::trace::{Site, trace};
use super::{hcl, layout, reorder};
use crate::model::{Address, AttributePath, Repair, Step, Value};

/// `instances` are all those of the block. Those that share a literal must all need the same edit of it.
pub fn splices(
    draft: &Draft<'_, '_>,
    repairs: &[(Address, Repair)],
    instances: &[&Address],
) -> Result<Vec<Splice>, SkipReason> {
    let mut splices = BTreeSet::new();
    for (address, repair) in repairs {
        splices.extend(for_instance(draft, address, repair)?);
    }
    let splices = Vec::from_iter(splices);
    if !splices.is_sorted_by(Splice::ends_before) {
        return Err("one text serves instances or elements that need different edits".into());
    }
    match other_reader(draft, repairs, instances, &splices) {
        Some(other) => Err(format!("the edit would change {other} too")),
        None => Ok(splices),
    }
}

/// An instance that needs no repair, and for which the first repair would edit the same text.
fn other_reader<'i>(
    draft: &Draft<'_, '_>,
    repairs: &[(Address, Repair)],
    instances: &[&'i Address],
    sorted_splices: &[Splice],
) -> Option<&'i Address> {
    let (_, repair) = repairs.first()?;
    let repaired: HashSet<_> = repairs.iter().map(|(address, _)| address).collect();
    let is_repaired = |address: &Address| {
        repaired.contains(address) || address.twin().is_some_and(|twin| repaired.contains(&twin))
    };
    let shares_text = |address: &Address| {
        let splices = for_instance(draft, address, repair).unwrap_or_default();
        let is_shared = |splice: &Splice| sorted_splices.binary_search(splice).is_ok();
        splices.iter().any(is_shared)
    };
    let mut instances = instances.iter().copied();
    instances.find(|address| !is_repaired(address) && shares_text(address))
}

fn for_instance(
    draft: &Draft<'_, '_>,
    address: &Address,
    repair: &Repair,
) -> Result<Vec<Splice>, SkipReason> {
    match repair {
        Repair::Respell(spellings) => spellings
            .iter()
            .map(|(path, value)| respell(draft, address, path, value))
            .collect(),
        Repair::Reorder(orders) => innermost(orders)
            .map(|(path, order)| put_in_order(draft, address, path, order))
            .collect(),
        _ => Ok(Vec::new()),
    }
}

fn respell(
    draft: &Draft<'_, '_>,
    address: &Address,
    path: &AttributePath,
    value: &Value,
) -> Result<Splice, SkipReason> {
    let (file, written) = match (trace(draft, address, path.steps())?, path.steps().last()) {
        (Site::Argument(argument), _) if value.is_null() && argument.value.is_literal() => {
            let text = draft.text(&argument.file)?;
            return layout::without(text, argument).ok_or(SHARES_LINE.into());
        }
        (Site::Argument(argument), _) => (&argument.file, &argument.value),
        (Site::Value(file, written), _) => (file, written),
        // Only a schema could tell whether a list or a map is to be written as blocks.
        (Site::Absent(block), Some(Step::Key(name))) if value.scalar().is_some() => {
            let literal = hcl::literal(value).ok_or(COMPUTED)?;
            let line = format!("{} = {literal}", hcl::key(name));
            let text = draft.text(&block.header.file)?;
            return Ok(layout::with_argument(text, block, &line));
        }
        _ => return Err("whole blocks would have to be rewritten".into()),
    };
    let old = &draft.text(file)?[written.range.clone()];
    if !written.is_literal() {
        return Err(COMPUTED.into());
    }
    let new = hcl::heredoc_like(old, value).or_else(|| hcl::literal(value));
    Ok(Splice::new(
        file,
        written.range.clone(),
        new.ok_or(COMPUTED)?,
    ))
}

fn put_in_order(
    draft: &Draft<'_, '_>,
    address: &Address,
    path: &AttributePath,
    order: &[usize],
) -> Result<Splice, SkipReason> {
    const FROM_MAP: &str =
        "its elements come from a map, which Terraform sorts by key; only a list keeps an order";
    let (file, list) = match trace(draft, address, path.steps())? {
        Site::Blocks(holder, blocks) if blocks.len() == order.len() => {
            return reorder::blocks(draft.text(&holder.header.file)?, holder, &blocks, order);
        }
        Site::Argument(argument) => (&argument.file, &argument.value),
        Site::Value(file, list) => (file, list),
        Site::Blocks(..) | Site::Absent(_) => return Err(COMPUTED.into()),
    };
    if list.items().len() == order.len() {
        reorder::elements(draft.text(file)?, file, list, order)
    } else if list.entries().is_empty() {
        Err(COMPUTED.into())
    } else {
        Err(FROM_MAP.into())
    }
}
