//! `hidden-destroy`: a resource dies with a parent that is being replaced or deleted, and the plan does not list it.

use std::collections::BTreeSet;

use super::FindingBuilder;
use super::context::{InstanceContext, RuleContext};
use super::help::parent_id::{remedy, spelling};
use super::help::variables::provenance;
use crate::changes::HiddenDestroy;
use crate::graph::ParentLink;
use crate::model::{Action, Effect, Reason, Rule, Severity};
use crate::phrase::some_of;
use crate::predict::Instance;

pub fn check(context: &RuleContext<'_, '_>) -> Vec<FindingBuilder> {
    let destroys = context.changes.hidden_destroys.iter();
    destroys
        .map(|(&id, destroy)| explain(&context.of(id), destroy))
        .collect()
}

fn explain(
    context: &InstanceContext<'_, '_>,
    HiddenDestroy { link, cause }: &HiddenDestroy<'_>,
) -> FindingBuilder {
    let (parent, root) = (&context.graph[link.parent], &context.graph[cause.root]);
    let through = match link.parent == cause.root {
        true => "which".to_owned(),
        false => format!("which dies with {}, which", root.address()),
    };
    let in_vain = context
        .instance
        .prediction
        .prevents_destroy()
        .then_some("Its `prevent_destroy` does not stop that");
    let caveat: String = in_vain
        .into_iter()
        .chain(cause.caveat)
        .flat_map(|sentence| [". ", sentence])
        .collect();
    let (advice, repair) = remedy(context, link);
    let is_rebuilt = root.prediction.action == Action::Replace
        && context.instance.prediction.action != Action::Forget;
    let rebuild = [Some(advice), follow(context, link)]
        .into_iter()
        .flatten()
        .filter(|_| is_rebuilt);
    let finding = FindingBuilder {
        detail: format!(
            "it lies in {}, {through} {}{}{caveat}",
            parent.address(),
            end_of(root),
            provenance(root, &root.prediction.forcing),
        ),
        help: rebuild.chain([rescue(root)]).collect::<Vec<_>>().join("\n"),
        repair: repair.filter(|_| is_rebuilt),
        written_at: link.attribute().split('.').next().map(Into::into),
        ..context.finding(
            Rule::HiddenDestroy,
            Severity::Error,
            Effect::Destroy,
            "will be destroyed, and the plan does not say so",
        )
    };
    if cause.is_certain {
        return finding;
    }
    let (doubt, way_out) = match link.is_certain {
        true if context.instance.knows_intent() => {
            ("the configuration may put it in the plan", "Give --plan")
        }
        true => (
            "the configuration may put it in the plan",
            "Give --config-dir or --plan",
        ),
        false => (
            "it may lie in another object of that name",
            "Give the provider's settings",
        ),
    };
    FindingBuilder {
        severity: Severity::Note,
        confirmed: false,
        headline: "may be destroyed without a line in the plan".into(),
        detail: format!("{}; but {doubt}", finding.detail.trim_end_matches('.')),
        help: format!("{way_out} to settle it.\n{}", finding.help),
        cause: Some(format!(
            "resources may be destroyed with {}, without a line in the plan",
            root.address()
        )),
        ..finding
    }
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
