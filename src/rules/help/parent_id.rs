//! How to tie a child to its parent's ID, in words and as an edit.

use crate::catalog::ReferenceEntry;
use crate::graph::{KeyMapping, ParentLink};
use crate::model::{InstanceKey, Repair};
use crate::rules::context::InstanceContext;

pub fn remedy(
    context: &InstanceContext<'_, '_>,
    link: &ParentLink<'_>,
) -> (String, Option<Repair>) {
    if link.is_guarded {
        let parent = context.graph[link.parent].address();
        return (
            format!("Its `replace_triggered_by` will fire once {parent} is in the plan."),
            None,
        );
    }
    let argument = link
        .entry
        .by_id
        .as_ref()
        .filter(|_| has_by_id(context, link.entry));
    // An ID that the provider changes in place rebuilds nothing.
    let rebuilds = |argument: &&String| {
        !context.instance.audited || context.instance.place(argument).facts.replaces
    };
    match (
        argument.filter(|argument| !link.deletes_child || rebuilds(argument)),
        link.deletes_child,
    ) {
        (Some(argument), _) => by_id(context, link, argument),
        (None, true) => by_trigger(context, link),
        (None, false) => {
            let parent = context.graph[link.parent].address();
            let by_id = by_id_hint(context, link.entry)
                .unwrap_or_else(|| "The provider takes no ID here.".into());
            (
                format!(
                    "{by_id} Keep the name of {parent} unique, and do not give it to another object."
                ),
                None,
            )
        }
    }
}

/// Names the argument that takes an ID, where some version of the provider has one.
pub fn by_id_hint(context: &InstanceContext<'_, '_>, entry: &ReferenceEntry) -> Option<String> {
    let needed = entry
        .by_id_versions
        .as_ref()
        .filter(|_| !has_by_id(context, entry));
    let condition = needed
        .map(|versions| format!(", with provider {versions}"))
        .unwrap_or_default();
    Some(format!(
        "`{}` takes an ID instead{condition}.",
        entry.by_id.as_ref()?
    ))
}

fn has_by_id(context: &InstanceContext<'_, '_>, entry: &ReferenceEntry) -> bool {
    entry
        .by_id_versions
        .as_ref()
        .is_none_or(|needed| context.instance.versions.all_satisfy(needed))
}

/// The parent as the child's block can write it for all of its instances, if it can.
pub fn spelling(context: &InstanceContext<'_, '_>, link: &ParentLink<'_>) -> Option<String> {
    let (child, parent) = (
        context.instance.address(),
        context.graph[link.parent].address(),
    );
    let block = parent.local().block();
    match (link.key_mapping, &child.key) {
        _ if parent.module != child.module => None,
        (KeyMapping::Varying, _) => None,
        (KeyMapping::Fixed, _) => Some(parent.local().to_string()),
        (KeyMapping::SameKey, Some(InstanceKey::Index(_))) => Some(format!("{block}[count.index]")),
        (KeyMapping::SameKey, _) => Some(format!("{block}[each.key]")),
    }
}

fn by_id(
    context: &InstanceContext<'_, '_>,
    link: &ParentLink<'_>,
    argument: &str,
) -> (String, Option<Repair>) {
    let (child, parent) = (context.instance, &context.graph[link.parent]);
    let spelling = spelling(context, link);
    let mut help = match &spelling {
        Some(spelling) => format!("Refer to it by ID: `{argument} = {spelling}.id`."),
        None => format!(
            "Refer to it by ID: set `{argument}` to the `id` of {}.",
            parent.address()
        ),
    };
    let drop = Vec::from_iter(link.entry.by_name.clone().filter(|name| name != argument));
    let replaces = |name: &str| child.place(name).facts.replaces;
    let is_costly = replaces(argument) && child.refreshed[argument].text() != parent.resource.id()
        || drop.iter().any(|name| replaces(name));
    if is_costly {
        help += " That edit replaces this resource, so make it when you rebuild it anyway.";
    }
    let repair = Repair::ReferById {
        drop,
        argument: argument.into(),
        parent: parent.address().clone(),
    };
    (help, (spelling.is_some() && !is_costly).then_some(repair))
}

fn by_trigger(
    context: &InstanceContext<'_, '_>,
    link: &ParentLink<'_>,
) -> (String, Option<Repair>) {
    let (child, parent) = (
        context.instance.address(),
        context.graph[link.parent].address(),
    );
    let line = |trigger: String| {
        format!(
            "`replace_triggered_by = [{trigger}]` to the `lifecycle` of {}",
            child.block()
        )
    };
    if let Some(spelling) = spelling(context, link) {
        let line = line(format!("{spelling}.id"));
        let help = format!(
            "Add {line} (Terraform 1.2 or later), so that a plan rebuilds it with its parent."
        );
        return (help, Some(Repair::TriggerOn(parent.clone())));
    }
    // A trigger can name only its own module's resources, and index them only by its own key.
    let (repetition, index) = match child.key {
        Some(InstanceKey::Index(_)) => (" with the same `count`", "[count.index]"),
        Some(InstanceKey::Name(_)) => (" with the same `for_each`", "[each.key]"),
        None => ("", ""),
    };
    let relay = format!("terraform_data.{}_parent", child.name);
    let help = format!(
        "Beside it, declare {relay}{repetition} (Terraform 1.4 or later), with the `id` of its parent as `input`. Then \
         add {}.",
        line(format!("{relay}{index}"))
    );
    (help, None)
}
