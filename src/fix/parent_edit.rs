//! The edits that tie a resource to its parent's ID.

use std::collections::HashSet;

use super::draft::{Draft, pairs};
use super::splice::Splice;
use super::trace::COMPUTED;
use super::{SkipReason, layout, request};
use crate::model::{Action, Address, Finding, InstanceKey, Mode, Repair, Rule};
use crate::terraform::config::Module;
use crate::terraform::config::syntax::{Access, Attribute, Block, Body, Kind};

const AMBIGUOUS: &str = "more than one object may be its parent";
const TRIGGERS: &str = "replace_triggered_by";

/// One instance of a block, and the parent that it lies in.
#[derive(PartialEq)]
pub struct ParentEdit<'d> {
    pub child: &'d Address,
    pub parent: &'d Address,
    pub is_certain: bool,
}

/// `parent_edits` are those of all the block's instances, and `findings` are about some of them.
pub fn splices(
    draft: &Draft<'_, '_>,
    parent_edits: &[ParentEdit<'_>],
    findings: &[&Finding],
) -> Result<Vec<Splice>, SkipReason> {
    let ([ParentEdit { child, parent, .. }, ..], [finding, ..]) = (parent_edits, findings) else {
        return Err(AMBIGUOUS.into());
    };
    if parent_edits
        .iter()
        .any(|parent_edit| !parent_edit.is_certain)
        || !parent_edits.is_sorted_by(|a, b| a.child != b.child)
    {
        return Err(AMBIGUOUS.into());
    }
    let doomed = findings
        .iter()
        .filter(|it| it.rule == Rule::HiddenDestroy)
        .map(|it| &it.address)
        .collect();
    parent_edits.iter().try_for_each(|parent_edit| {
        admit(draft, parent_edit, request::argument(finding), &doomed)
    })?;
    let block = draft.block(child)?;
    let text = draft.text(&block.header.file)?;
    let written = block.span().map_or("", |span| &text[span.range]);
    let id = spelling(draft, parent_edits, written)
        .ok_or("no one reference names the parent of each instance")?
        + ".id";
    if !pairs(written).any(|it| it == labels(parent))
        && needs(draft.module(&child.module)?, parent, child)
    {
        return Err(format!(
            "{} refers to it in turn, which would make a cycle",
            parent.block()
        ));
    }
    match request::repair(finding) {
        Repair::ReferById { drop, argument, .. } => {
            parent_edits
                .iter()
                .try_for_each(|parent_edit| admit_id(draft, parent_edit, argument, drop))?;
            by_id(text, block, (argument, &id), drop, parent)
        }
        _ => draft
            .guard
            .admit_triggers()
            .and_then(|()| by_trigger(text, block, &id)),
    }
}

fn labels(address: &Address) -> [&str; 2] {
    [&address.type_name, &address.name]
}

/// The edit may rebuild the child only where the next apply would destroy it anyway.
fn admit(
    draft: &Draft<'_, '_>,
    parent_edit: &ParentEdit<'_>,
    argument: &str,
    doomed: &HashSet<&Address>,
) -> Result<(), SkipReason> {
    draft.block(parent_edit.child)?;
    draft.guard.admit_module(&parent_edit.child.module)?;
    let parent = parent_edit.parent;
    let [child, held_by] =
        [parent_edit.child, parent].map(|address| &draft.instances[address].prediction);
    let moves = child
        .pending_in(argument)
        .any(|difference| !difference.is_false());
    match held_by.action {
        _ if held_by.configured.is_none() => {
            Err(format!("the configuration does not declare {parent}"))
        }
        _ if moves => Err(format!("the next apply may move it out of {parent}")),
        Action::NoOp | Action::Update => Ok(()),
        Action::Replace
            if doomed.contains(parent_edit.child) || child.action == Action::Replace =>
        {
            Ok(())
        }
        _ => Err(format!(
            "the edit itself might rebuild it, as the next apply does not keep {parent}"
        )),
    }
}

/// The state must hold the ID already, and must not miss the name.
fn admit_id(
    draft: &Draft<'_, '_>,
    parent_edit: &ParentEdit<'_>,
    argument: &str,
    drop: &[String],
) -> Result<(), SkipReason> {
    let [child, parent] =
        [parent_edit.child, parent_edit.parent].map(|address| draft.instances[address]);
    let is_missed = |name: &String| {
        !child.refreshed[name.as_str()].is_empty() && !child.place(name).facts.computed
    };
    match child.refreshed[argument].text() == parent.resource.id() && !drop.iter().any(is_missed) {
        true => Ok(()),
        false => Err("the edit itself would change the resource".into()),
    }
}

/// One reference that is right for every instance. Where two are, the block's own habit decides.
fn spelling(
    draft: &Draft<'_, '_>,
    parent_edits: &[ParentEdit<'_>],
    written: &str,
) -> Option<String> {
    // A state has no index for a block that has gained a `count` of 1, and keeps one for a block that has lost it.
    let key = |address: &Address| match draft.configuration.block(address).map(|block| &block.body)
    {
        Some(body) if body.get("count").is_some() => {
            address.key.clone().or(Some(InstanceKey::Index(0)))
        }
        Some(body) if body.get("for_each").is_none() => None,
        _ => address.key.clone(),
    };
    let first = parent_edits.first()?.parent;
    parent_edits
        .iter()
        .all(|parent_edit| {
            parent_edit.child.module == parent_edit.parent.module
                && labels(parent_edit.parent) == labels(first)
        })
        .then_some(())?;
    let fixed = Address {
        key: key(first),
        ..first.local()
    }
    .to_string();
    let fixed = parent_edits
        .iter()
        .all(|parent_edit| key(parent_edit.parent) == key(first))
        .then_some(fixed);
    let own_key = key(first).map(|key| {
        if matches!(key, InstanceKey::Index(_)) {
            "count.index"
        } else {
            "each.key"
        }
    });
    let own_key = own_key.filter(|_| {
        parent_edits
            .iter()
            .all(|parent_edit| key(parent_edit.child) == key(parent_edit.parent))
    });
    let matching = own_key.map(|key| format!("{}[{key}]", first.local().block()));
    fixed
        .clone()
        .filter(|fixed| written.contains(fixed))
        .or(matching)
        .or(fixed)
}

/// Whether one block of a module mentions another, by way of any others.
fn needs(module: &Module, user: &Address, used: &Address) -> bool {
    fn collect<'m>(body: &'m Body, values: &mut Vec<&'m Attribute>) {
        values.extend(&body.attributes);
        body.blocks
            .iter()
            .for_each(|block| collect(&block.body, values));
    }
    let (mut seen, mut names) = (HashSet::new(), vec![labels(user)]);
    while let Some([kind, name]) = names.pop() {
        let mut values = Vec::from_iter(module.locals.get(name).filter(|_| kind == "local"));
        let resources = [Mode::Managed, Mode::Data]
            .map(|mode| module.resources.get(&(mode, kind.into(), name.into())));
        let blocks = resources
            .into_iter()
            .chain([module.calls.get(name).filter(|_| kind == "module")]);
        blocks
            .flatten()
            .for_each(|block| collect(&block.body, &mut values));
        let texts = values
            .into_iter()
            .filter_map(|it| module.texts.get(&it.file)?.get(it.value.range.clone()));
        names.extend(texts.flat_map(pairs).filter(|pair| seen.insert(*pair)));
    }
    seen.contains(&labels(used))
}

fn by_id(
    text: &str,
    block: &Block,
    (name, id): (&str, &str),
    drop: &[String],
    parent: &Address,
) -> Result<Vec<Splice>, SkipReason> {
    let mut present = drop
        .iter()
        .map(String::as_str)
        .chain([name])
        .filter_map(|name| block.body.attribute(name));
    let old = match (present.next(), present.next()) {
        (None, _) => {
            return Ok(vec![layout::with_argument(
                text,
                block,
                &format!("{name} = {id}"),
            )]);
        }
        (Some(old), None) => old,
        (Some(_), Some(_)) => return Err("it has both the name and the ID".into()),
    };
    let accesses = old
        .value
        .reference()
        .and_then(|(type_name, accesses)| match accesses {
            [Access::Attribute(name), rest @ ..] if [type_name, name] == labels(parent) => {
                Some(rest)
            }
            _ => None,
        });
    let mut splices = match accesses {
        Some([.., Access::Attribute(last)]) if last == "id" && old.name == name => {
            return Ok(Vec::new());
        }
        Some([.., Access::Attribute(last)]) => {
            let start = old.value.range.start
                + text[old.value.range.clone()]
                    .rfind(last.as_str())
                    .ok_or(COMPUTED)?;
            vec![Splice::new(&old.file, start..start + last.len(), "id")]
        }
        None if old.value.is_literal() => vec![Splice::new(&old.file, old.value.range.clone(), id)],
        _ => return Err(COMPUTED.into()),
    };
    if old.name != name {
        splices.push(Splice::new(
            &old.file,
            layout::name_range(text, old).ok_or(layout::CRAMPED)?,
            name,
        ));
    }
    Ok(splices)
}

fn by_trigger(text: &str, block: &Block, id: &str) -> Result<Vec<Splice>, SkipReason> {
    let line = format!("{TRIGGERS} = [{id}]");
    let lifecycle = block.body.block("lifecycle");
    Ok(vec![match (
        lifecycle,
        lifecycle.and_then(|lifecycle| lifecycle.body.attribute(TRIGGERS)),
    ) {
        (None, _) => {
            layout::with_lines(text, block, &["", "lifecycle {", &format!("\t{line}"), "}"])
        }
        (Some(lifecycle), None) => layout::with_argument(text, lifecycle, &line),
        (_, Some(list))
            if list
                .value
                .items()
                .iter()
                .any(|item| text[item.range.clone()] == *id) =>
        {
            return Ok(Vec::new());
        }
        (_, Some(list)) if matches!(list.value.kind, Kind::Tuple(_)) => {
            layout::with_element(text, list, id)
        }
        (_, Some(_)) => return Err(format!("its `{TRIGGERS}` is not a list")),
    }])
}
