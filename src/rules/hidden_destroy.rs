//! `hidden-destroy`: a resource dies with a parent that is being replaced or deleted, and the plan does not list it.

use std::collections::BTreeSet;

use super::FindingBuilder;
use super::context::{InstanceContext, RuleContext};
use super::help::parent_id::{remedy, spelling};
use super::help::variables::provenance;
use crate::changes::{DestroyDoubt, HiddenDestroy, Refusal};
use crate::graph::{InstanceId, ParentLink};
use crate::model::{Action, Effect, Reason, Repair, Rule, Severity};
use crate::phrase::{place, some_of};
use crate::predict::Instance;

pub fn check(context: &RuleContext<'_, '_>) -> Vec<FindingBuilder> {
    let changes = context.changes;
    let destroyed = changes
        .hidden_destroys
        .iter()
        .map(|(&id, destroy)| destroyed(&context.of(id), destroy));
    let spared = changes.spared.iter().map(|(&id, destroy)| {
        spared(
            &context.of(id),
            destroy,
            changes.refusals[&destroy.cause.root],
        )
    });
    let blockers = changes
        .refusals
        .iter()
        .filter_map(|(&parent, refusal)| match refusal {
            Refusal::Blocker(child) => Some(blocking(&context.of(*child), parent)),
            Refusal::Protection(_) | Refusal::Lock(_) => None,
        });
    destroyed.chain(spared).chain(blockers).collect()
}

fn destroyed(context: &InstanceContext<'_, '_>, destroy: &HiddenDestroy<'_>) -> FindingBuilder {
    let HiddenDestroy { link, cause } = destroy;
    let prevents_destroy = context.instance.prediction.prevents_destroy();
    let in_vain = prevents_destroy.then_some("Its `prevent_destroy` does not stop that");
    let remarks: String = in_vain
        .into_iter()
        .chain(cause.caveat)
        .flat_map(|sentence| [". ", sentence])
        .collect();
    let (mut help, repair) = rebuild(context, destroy);
    help.push(rescue(&context.graph[cause.root]));
    let finding = FindingBuilder {
        detail: format!("{}{remarks}", chain(context, destroy)),
        help: help.join("\n"),
        repair,
        written_at: link.attribute().split('.').next().map(Into::into),
        ..context.finding(
            Rule::HiddenDestroy,
            Severity::Error,
            Effect::Destroy,
            "will be destroyed, and the plan does not say so",
        )
    };
    let Some(doubt) = cause.doubt else {
        return finding;
    };
    let knows_intent = context.instance.knows_intent();
    let (doubt, way_out) = match doubt {
        DestroyDoubt::Plan if knows_intent && context.graph[cause.root].knows_intent() => (
            "the configuration may put it in the plan",
            "Give --plan to settle it.",
        ),
        DestroyDoubt::Plan => (
            "the configuration may put it in the plan",
            "Give --config-dir or --plan to settle it.",
        ),
        DestroyDoubt::Place => (
            "it may lie in another object of that name",
            "Give the provider's settings to settle it: the configuration of both, and the variables that name the \
             server or account.",
        ),
        DestroyDoubt::Update => (
            "its update may tie it to the new one",
            "The provider's documentation of that argument settles it.",
        ),
    };
    FindingBuilder {
        severity: Severity::Note,
        confirmed: false,
        headline: "may be destroyed without a line in the plan".into(),
        detail: format!("{}; but {doubt}", finding.detail.trim_end_matches('.')),
        help: format!("{way_out}\n{}", finding.help),
        cause: Some(format!(
            "resources may be destroyed with {}, without a line in the plan",
            context.graph[cause.root].address()
        )),
        ..finding
    }
}

fn spared(
    context: &InstanceContext<'_, '_>,
    destroy: &HiddenDestroy<'_>,
    refusal: Refusal<'_>,
) -> FindingBuilder {
    let root = &context.graph[destroy.cause.root];
    let (obstacle, removal) = match refusal {
        Refusal::Protection(attribute) => (
            format!("its `{attribute}` forbids the delete"),
            "that is turned off",
        ),
        Refusal::Lock(lock) => (
            format!("{} locks it", name(context, lock)),
            "the lock is gone",
        ),
        Refusal::Blocker(child) => (
            format!("it cannot be deleted while {} exists", name(context, child)),
            "nothing blocks the delete",
        ),
    };
    FindingBuilder {
        confirmed: destroy.cause.is_certain(),
        detail: format!("{}; but {obstacle}", chain(context, destroy)),
        help: format!(
            "Once {removal}, an apply destroys this resource without a line in the plan.\n{}",
            rescue(root)
        ),
        cause: Some(format!(
            "resources are spared only because the apply will fail to delete {}: {obstacle}",
            root.address()
        )),
        written_at: destroy.link.attribute().split('.').next().map(Into::into),
        ..context.finding(
            Rule::HiddenDestroy,
            Severity::Note,
            Effect::None,
            "is spared only because the apply will fail",
        )
    }
}

fn blocking(context: &InstanceContext<'_, '_>, parent: InstanceId) -> FindingBuilder {
    let (parent_name, parent) = (name(context, parent), &context.graph[parent]);
    FindingBuilder {
        confirmed: parent.knows_intent() && context.instance.knows_intent(),
        detail: format!(
            "{parent_name} {}, but cannot be deleted while this resource exists",
            end_of(parent)
        ),
        help: format!("Keep {parent_name}, or destroy or replace this resource with it."),
        ..context.finding(
            Rule::HiddenDestroy,
            Severity::Note,
            Effect::None,
            "will make the apply fail",
        )
    }
}

/// From the child to the change that destroys it.
fn chain(
    context: &InstanceContext<'_, '_>,
    HiddenDestroy { link, cause }: &HiddenDestroy<'_>,
) -> String {
    let through = match link.parent == cause.root {
        true => String::new(),
        false => format!("which dies with {}, ", name(context, cause.root)),
    };
    let root = &context.graph[cause.root];
    format!(
        "it lies in {}, {through}which {}{}",
        name(context, link.parent),
        end_of(root),
        provenance(root, &root.prediction.forcing)
    )
}

/// An address, with its source where that is another root module.
fn name(context: &InstanceContext<'_, '_>, id: InstanceId) -> String {
    let other = &context.graph[id];
    match context.graph.share_module(context.id, id) {
        true => other.address().to_string(),
        false => format!(
            "{} of {}",
            other.address(),
            place(&other.root_module.source.name)
        ),
    }
}

/// How the child comes back with a parent that is replaced.
fn rebuild(
    context: &InstanceContext<'_, '_>,
    HiddenDestroy { link, cause }: &HiddenDestroy<'_>,
) -> (Vec<String>, Option<Repair>) {
    let is_rebuilt = context.graph[cause.root].prediction.action == Action::Replace
        && context.instance.prediction.action != Action::Forget;
    if !is_rebuilt {
        return (Vec::new(), None);
    }
    if [link.parent, cause.root]
        .iter()
        .any(|&id| !context.graph.share_module(context.id, id))
    {
        let advice = "No trigger reaches across root modules. To create it again, plan and apply this one after the other.";
        return (vec![advice.into()], None);
    }
    let (advice, repair) = remedy(context, link);
    (
        [advice].into_iter().chain(follow(context, link)).collect(),
        repair,
    )
}

fn rescue(root: &Instance<'_>) -> String {
    let address = root.address();
    match (root.prediction.action, root.prediction.reason) {
        (Action::Delete, _) => format!(
            "To keep it, keep {address}; if that only has a new address, add a `moved` block. Else remove it from the \
             configuration too."
        ),
        (_, Reason::Tainted) if root.prediction.forcing.is_empty() => {
            format!("To keep it and its data, untaint {address}.")
        }
        _ => format!("To keep it and its data, do not replace {address}."),
    }
}

/// A child that is rebuilt must also find its parent, which may come back under another name or in another place.
fn follow(context: &InstanceContext<'_, '_>, link: &ParentLink<'_>) -> Option<String> {
    let (entry, parent) = (link.entry, &context.graph[link.parent]);
    let named = entry
        .matches
        .iter()
        .filter_map(|(own, theirs)| Some((own, theirs.0.first()?)));
    let parts_from = |(own, theirs): &(&String, &String)| {
        let stays_at = [
            context.instance.refreshed[own.as_str()].as_str(),
            context
                .instance
                .context
                .defaults
                .get(*own)
                .map(String::as_str),
        ];
        let stays_at = stays_at.into_iter().flatten().find(|name| !name.is_empty());
        parent
            .prediction
            .pending_in(theirs)
            .any(|edit| edit.is_real() && !edit.right.is_empty() && edit.right.as_str() != stays_at)
    };
    let (own, theirs) = named
        .chain(entry.scope.0.iter().map(|path| (path, path)))
        .find(parts_from)?;
    let source = spelling(context, link).unwrap_or_else(|| parent.address().to_string());
    Some(format!(
        "Its `{own}` must follow the parent's too: take it from `{source}.{theirs}`."
    ))
}

fn end_of(root: &Instance<'_>) -> String {
    let prediction = &root.prediction;
    match (prediction.action, prediction.reason) {
        (Action::Delete, _) => "is being deleted".into(),
        (_, Reason::Tainted) => "is tainted, and so will be replaced".into(),
        (_, Reason::Requested) => "is being replaced on request".into(),
        (_, Reason::Triggered) => "is being replaced by its `replace_triggered_by`".into(),
        _ if prediction.forcing.is_empty() => "is being replaced".into(),
        _ => {
            let names: BTreeSet<_> = prediction
                .forcing
                .iter()
                .map(|path| format!("`{}`", path.root()))
                .collect();
            format!("is being replaced because of {}", some_of(names.iter(), 3))
        }
    }
}
