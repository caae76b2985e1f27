//! `deferred-read`: a data source is read only at apply, though its arguments are known, so what it gives is unknown.

use super::FindingBuilder;
use super::context::{InstanceContext, RuleContext};
use crate::changes::{Edit, Event, Fit};
use crate::graph::InstanceId;
use crate::model::{Action, AttributePath, Effect, Reason, Rule, Severity};

pub fn check(context: &RuleContext<'_, '_>) -> Vec<FindingBuilder> {
    let mut roots = context.changes.roots();
    context.each_object(|context| {
        let edits = context.changes.edits(context.id).iter();
        let waiting: Vec<_> = edits
            .filter(|edit| only_awaits_reads(context, edit))
            .collect();
        let forces = |edit: &&&Edit<'_>| edit.forces_replacement(context.instance);
        let edit = waiting.iter().find(forces).or(waiting.first())?;
        let read = edit.following.inputs[0].id;
        Some(explain(
            context,
            &waiting,
            edit,
            read,
            &roots(Event::Deferred(read)),
        ))
    })
}

/// Whether all that changes in the attribute is unknown for want of reads that could be made now.
fn only_awaits_reads(context: &InstanceContext<'_, '_>, edit: &Edit<'_>) -> bool {
    let is_needlessly_deferred = |id: InstanceId| {
        let read = &context.graph[id].prediction;
        read.action == Action::Read
            && read.reason != Reason::ArgumentsUnknown
            && !reads_new_object(context, id)
    };
    edit.following.fit != Fit::No
        && edit
            .following
            .inputs
            .iter()
            .all(|input| is_needlessly_deferred(input.id))
        && edit
            .differences
            .iter()
            .all(|it| it.difference.right.has_unknown() || it.difference.is_false())
}

/// Whether a data source is given an edited value, or one of an object that is yet to be made. Its result may then
/// really change.
fn reads_new_object(context: &InstanceContext<'_, '_>, read: InstanceId) -> bool {
    let graph = context.graph;
    let arguments = graph[read].prediction.desired.entries();
    arguments
        .flat_map(|(name, _)| graph.references(read, name))
        .any(|reference| {
            graph
                .resolve(read, &reference.address)
                .iter()
                .any(|&source| {
                    let is_edited = reference
                        .attribute
                        .as_ref()
                        .is_some_and(|name| context.changes.edit(source, name).is_some());
                    is_edited
                        || matches!(
                            graph[source].prediction.action,
                            Action::Create | Action::Replace
                        )
                })
        })
}

fn explain(
    context: &InstanceContext<'_, '_>,
    waiting: &[&Edit<'_>],
    edit: &Edit<'_>,
    read: InstanceId,
    roots: &[InstanceId],
) -> FindingBuilder {
    let prediction = &context.instance.prediction;
    let is_waiting =
        |path: &AttributePath| waiting.iter().any(|edit| edit.attribute == path.root());
    let is_sole_cause = prediction.action == Action::Replace
        && prediction.reason == Reason::Attributes
        && !prediction.forcing.is_empty()
        && prediction.forcing.iter().all(is_waiting);
    let confirmed = waiting
        .iter()
        .all(|edit| edit.following.reads_fit == Fit::Yes);
    let (severity, effect, headline) = match (is_sole_cause, confirmed) {
        (true, true) => (
            Severity::Error,
            Effect::Replace,
            "will be destroyed and rebuilt only because a data source is read late",
        ),
        (true, false) => (
            Severity::Note,
            Effect::Replace,
            "may be destroyed and rebuilt only because a data source is read late",
        ),
        (false, true) => (
            Severity::Note,
            Effect::Update,
            "shows an unknown value only because a data source is read late",
        ),
        (false, false) => (
            Severity::Note,
            Effect::Update,
            "may show an unknown value only because a data source is read late",
        ),
    };
    let attribute = AttributePath::from(edit.attribute.as_str());
    let awaited = if roots.is_empty() {
        "another change".into()
    } else {
        format!("the change of {}", context.addresses(roots))
    };
    let (readings, way_out) = if confirmed {
        ("though its own arguments are unchanged", "")
    } else {
        (
            "and its arguments may be unchanged, or may have been edited",
            "The state file, given beside the plan, settles it. ",
        )
    };
    let sequel = if is_sole_cause {
        ""
    } else {
        " An update whose value turns out the same is skipped at apply."
    };
    FindingBuilder {
        confirmed,
        values: context.values(&attribute),
        detail: format!(
            "{} comes from {}, which waits for {awaited}, {readings}",
            context.name(&attribute),
            context.graph[read].address()
        ),
        help: format!(
            "{way_out}Terraform defers a data source when a resource that it names has any change, or when `depends_on` \
             on it or on its module reaches one. Remove that `depends_on`, pass the value in through a variable or a \
             local value, or apply the other change first with -target.{sequel}"
        ),
        attribute: Some(attribute),
        cause: (!is_sole_cause)
            .then(|| "resources show an unknown value because a data source is read late".into()),
        ..context.finding(Rule::DeferredRead, severity, effect, headline)
    }
}
