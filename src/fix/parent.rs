//! The edits that make a resource refer to its parent's ID, in an argument or in `replace_triggered_by`.

use foldhash::HashSet;

use super::draft::{Draft, word_pairs};
use super::guard::Feature;
use super::skip::{COMPUTED, SHARES_LINE, SkipReason};
use super::splice::Splice;
use super::{layout, request};
use crate::model::{Action, Address, Finding, InstanceKey, Mode, Repair, Rule};
use crate::terraform::config::Module;
use crate::terraform::config::syntax::{Access, Attribute, Block, Body, Expr, Kind};

const TRIGGERS: &str = "replace_triggered_by";
const TRIGGERS_FEATURE: Feature = Feature {
    name: "`replace_triggered_by`",
    minor: 2,
};

/// One instance of a block, and the parent that it lies in.
#[derive(PartialEq)]
pub struct ParentEdit<'d> {
    pub child: &'d Address,
    pub parent: &'d Address,
    pub is_certain: bool,
}

/// `edits` are those of all the block's instances, and `findings` are about some of them.
pub fn splices(
    draft: &Draft<'_, '_>,
    edits: &[ParentEdit<'_>],
    repair: &Repair,
    findings: &[&Finding],
) -> Result<Vec<Splice>, SkipReason> {
    let has_one_parent_each = edits.iter().all(|edit| edit.is_certain)
        && edits.windows(2).all(|pair| pair[0].child != pair[1].child);
    let Some(&ParentEdit { child, parent, .. }) = edits.first().filter(|_| has_one_parent_each)
    else {
        return Err("more than one object may be its parent".into());
    };
    let destroyed: HashSet<_> = findings
        .iter()
        .filter(|finding| finding.rule == Rule::HiddenDestroy)
        .map(|finding| &finding.address)
        .collect();
    for edit in edits {
        draft.block(edit.child)?;
        draft.guard.check_module(&edit.child.module)?;
        let argument = request::argument(findings[0]);
        check_no_new_replacement(draft, edit, argument, destroyed.contains(edit.child))?;
    }

    let block = draft.block(child)?;
    let text = draft.text(&block.header.file)?;
    let written = block.span().map_or("", |span| &text[span.range]);
    let reference = parent_reference(draft, edits, written)
        .ok_or("no one reference names the parent of each instance")?;
    let refers_already = word_pairs(written).any(|pair| pair == labels(parent));
    if !refers_already && depends_on(draft.module(&child.module)?, parent, child) {
        let parent = parent.block();
        return Err(format!(
            "{parent} refers to it in turn, which would make a cycle"
        ));
    }

    let id = reference + ".id";
    if let Repair::ReferById { drop, argument, .. } = repair {
        for edit in edits {
            check_id_is_stored(draft, edit, argument, drop)?;
        }
        by_id(text, block, (argument, &id), drop, parent)
    } else {
        draft.guard.check_version(&TRIGGERS_FEATURE)?;
        by_trigger(text, block, &id)
    }
}

fn labels(address: &Address) -> [&str; 2] {
    [&address.type_name, &address.name]
}

/// The edit may rebuild the child only where the next apply would destroy it anyway.
fn check_no_new_replacement(
    draft: &Draft<'_, '_>,
    &ParentEdit { child, parent, .. }: &ParentEdit<'_>,
    argument: &str,
    dies_with_parent: bool,
) -> Result<(), SkipReason> {
    let [of_child, of_parent] = [child, parent].map(|address| &draft.instances[address].prediction);
    if of_parent.configured.is_none() {
        return Err(format!("the configuration does not declare {parent}"));
    }
    let mut pending = of_child.pending_in(argument);
    if pending.any(|difference| !difference.is_false()) {
        return Err(format!("the next apply may move it out of {parent}"));
    }
    match of_parent.action {
        Action::NoOp | Action::Update => Ok(()),
        Action::Replace if dies_with_parent || of_child.action == Action::Replace => Ok(()),
        _ => Err(format!(
            "the edit itself might rebuild it, as the next apply does not keep {parent}"
        )),
    }
}

/// The state must hold the parent's ID already, and dropping the name must show as no diff.
fn check_id_is_stored(
    draft: &Draft<'_, '_>,
    edit: &ParentEdit<'_>,
    argument: &str,
    drop: &[String],
) -> Result<(), SkipReason> {
    let [child, parent] = [edit.child, edit.parent].map(|address| draft.instances[address]);
    let would_differ = |name: &String| {
        !child.refreshed[name.as_str()].is_empty() && !child.place(name).facts.computed
    };
    if child.refreshed[argument].text() != parent.resource.id() || drop.iter().any(would_differ) {
        return Err("the edit itself would change the resource".into());
    }
    Ok(())
}

/// One reference that is right for every instance. Where a fixed key and the child's own key both are, the one that
/// the block is `written` with already wins.
fn parent_reference(
    draft: &Draft<'_, '_>,
    edits: &[ParentEdit<'_>],
    written: &str,
) -> Option<String> {
    let first = edits.first()?.parent;
    let is_alike = |edit: &ParentEdit<'_>| {
        edit.child.module == edit.parent.module && labels(edit.parent) == labels(first)
    };
    if !edits.iter().all(is_alike) {
        return None;
    }
    let key = |address: &Address| declared_key(draft, address);
    let first_key = key(first);
    let shares_parent = edits.iter().all(|edit| key(edit.parent) == first_key);
    let keys_match = edits.iter().all(|edit| key(edit.child) == key(edit.parent));

    let block = first.local().block();
    let by_own_key = match first_key {
        Some(InstanceKey::Index(_)) if keys_match => Some(format!("{block}[count.index]")),
        Some(InstanceKey::Name(_)) if keys_match => Some(format!("{block}[each.key]")),
        _ => None,
    };
    let fixed = Address {
        key: first_key,
        ..block
    };
    match shares_parent.then(|| fixed.to_string()) {
        Some(fixed) if written.contains(&fixed) => Some(fixed),
        fixed => by_own_key.or(fixed),
    }
}

/// A state has no index for a block that has gained a `count` of 1, and keeps one for a block that has lost it.
fn declared_key(draft: &Draft<'_, '_>, address: &Address) -> Option<InstanceKey> {
    let stored = address.key.clone();
    match draft.configuration.block(address) {
        Some(block) if block.body.get("count").is_some() => stored.or(Some(InstanceKey::Index(0))),
        Some(block) if block.body.get("for_each").is_none() => None,
        _ => stored,
    }
}

/// Whether one block of a module mentions another, by way of any others.
fn depends_on(module: &Module, user: &Address, used: &Address) -> bool {
    let mut seen = HashSet::default();
    let mut pending = vec![labels(user)];
    while let Some(name) = pending.pop() {
        for attribute in attributes_of(module, name) {
            let file = module.texts.get(&attribute.file);
            let text = file.and_then(|text| text.get(attribute.value.range.clone()));
            let mentioned = word_pairs(text.unwrap_or_default());
            pending.extend(mentioned.filter(|pair| seen.insert(*pair)));
        }
    }
    seen.contains(&labels(used))
}

/// The attributes, at any depth, of the local, module call, resource or data source with this name.
fn attributes_of<'m>(module: &'m Module, [kind, name]: [&str; 2]) -> Vec<&'m Attribute> {
    let resource = |mode| module.resources.get(&(mode, kind.into(), name.into()));
    let blocks = match kind {
        "local" => return Vec::from_iter(module.locals.get(name)),
        "module" => [module.calls.get(name), None],
        _ => [Mode::Managed, Mode::Data].map(resource),
    };
    let mut bodies: Vec<&Body> = blocks.iter().flatten().map(|block| &block.body).collect();
    let mut attributes = Vec::new();
    while let Some(body) = bodies.pop() {
        attributes.extend(&body.attributes);
        bodies.extend(body.blocks.iter().map(|block| &block.body));
    }
    attributes
}

/// Writes `name = id`, in the place of the argument that names the parent where there is one.
fn by_id(
    text: &str,
    block: &Block,
    (name, id): (&str, &str),
    drop: &[String],
    parent: &Address,
) -> Result<Vec<Splice>, SkipReason> {
    let names = drop.iter().map(String::as_str).chain([name]);
    let present: Vec<_> = names
        .filter_map(|name| block.body.attribute(name))
        .collect();
    let old = match present[..] {
        [] => {
            let line = format!("{name} = {id}");
            return Ok(vec![layout::with_argument(text, block, &line)]);
        }
        [old] => old,
        _ => return Err("it has both the name and the ID".into()),
    };
    let range = old.value.range.clone();
    let mut splices = match attribute_read(&old.value, parent) {
        Some("id") if old.name == name => return Ok(Vec::new()),
        Some(read) => {
            let start = range.start + text[range].rfind(read).ok_or(COMPUTED)?;
            vec![Splice::new(&old.file, start..start + read.len(), "id")]
        }
        None if old.value.is_literal() => vec![Splice::new(&old.file, range, id)],
        None => return Err(COMPUTED.into()),
    };
    if old.name != name {
        let old_name = layout::name_range(text, old).ok_or(SHARES_LINE)?;
        splices.push(Splice::new(&old.file, old_name, name));
    }
    Ok(splices)
}

/// The attribute of `parent` that a plain reference ends in.
fn attribute_read<'e>(value: &'e Expr, parent: &Address) -> Option<&'e str> {
    match value.reference()? {
        (type_name, [Access::Attribute(name), .., Access::Attribute(read)]) => {
            ([type_name, name] == labels(parent)).then_some(read)
        }
        _ => None,
    }
}

fn by_trigger(text: &str, block: &Block, id: &str) -> Result<Vec<Splice>, SkipReason> {
    let line = format!("{TRIGGERS} = [{id}]");
    let Some(lifecycle) = block.body.block("lifecycle") else {
        let lines = ["", "lifecycle {", &format!("\t{line}"), "}"];
        return Ok(vec![layout::with_lines(text, block, &lines)]);
    };
    let Some(list) = lifecycle.body.attribute(TRIGGERS) else {
        return Ok(vec![layout::with_argument(text, lifecycle, &line)]);
    };
    let Kind::Tuple(items) = &list.value.kind else {
        return Err(format!("its `{TRIGGERS}` is not a list"));
    };
    if items.iter().any(|item| text[item.range.clone()] == *id) {
        return Ok(Vec::new());
    }
    Ok(vec![layout::with_element(text, list, id)])
}
