//! The edits that respell a value or put a list in order.

use super::draft::Draft;
use super::splice::Splice;
use super::trace::{COMPUTED, Site, trace};
use super::{SkipReason, hcl, layout, reorder, request};
use crate::model::{Address, AttributePath, Finding, Repair, Step, Value};

/// Instances that share a literal must want the same of it.
pub fn splices(draft: &Draft<'_, '_>, findings: &[&Finding]) -> Result<Vec<Splice>, SkipReason> {
    let mut splices = std::collections::BTreeSet::new();
    for finding in findings {
        let edits: Vec<_> = match request::repair(finding) {
            Repair::Respell(all) => all
                .iter()
                .map(|(path, value)| respell(draft, &finding.address, path, value))
                .collect(),
            Repair::Reorder(all) => request::innermost(all)
                .map(|(path, order)| put_in_order(draft, &finding.address, path, order))
                .collect(),
            Repair::TriggerOn(_) | Repair::ReferById { .. } => Vec::new(),
        };
        splices.extend(edits.into_iter().collect::<Result<Vec<_>, _>>()?);
    }
    let splices = Vec::from_iter(splices);
    match splices
        .is_sorted_by(|a, b| a.file != b.file || a.range.end <= b.range.start && a.range != b.range)
    {
        true => Ok(splices),
        false => Err("one text serves instances or elements that need different edits".into()),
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
            return layout::without(draft.text(&argument.file)?, argument)
                .ok_or(layout::CRAMPED.into());
        }
        (Site::Argument(argument), _) => (&argument.file, &argument.value),
        (Site::Value(file, written), _) => (file, written),
        // Only a schema could tell whether a list or a map is to be written as blocks.
        (Site::Absent(block), Some(Step::Key(name))) if value.scalar().is_some() => {
            let line = format!(
                "{} = {}",
                hcl::key(name),
                hcl::literal(value).ok_or(COMPUTED)?
            );
            return Ok(layout::with_argument(
                draft.text(&block.header.file)?,
                block,
                &line,
            ));
        }
        _ => return Err("whole blocks would have to be rewritten".into()),
    };
    let old = &draft.text(file)?[written.range.clone()];
    let new = hcl::heredoc_like(old, value).or_else(|| hcl::literal(value));
    Ok(Splice::new(
        file,
        written.range.clone(),
        new.filter(|_| written.is_literal()).ok_or(COMPUTED)?,
    ))
}

fn put_in_order(
    draft: &Draft<'_, '_>,
    address: &Address,
    path: &AttributePath,
    order: &[usize],
) -> Result<Splice, SkipReason> {
    let (file, list) = match trace(draft, address, path.steps())? {
        Site::Blocks(holder, blocks) if blocks.len() == order.len() => {
            return reorder::blocks(draft.text(&holder.header.file)?, holder, &blocks, order);
        }
        Site::Argument(argument) => (&argument.file, &argument.value),
        Site::Value(file, list) => (file, list),
        Site::Blocks(..) | Site::Absent(_) => return Err(COMPUTED.into()),
    };
    match list.items().len() == order.len() {
        true => reorder::elements(draft.text(file)?, file, list, order),
        false if list.entries().is_empty() => Err(COMPUTED.into()),
        false => Err("its elements come from a map, which Terraform sorts by key; only a list keeps an order".into()),
    }
}
