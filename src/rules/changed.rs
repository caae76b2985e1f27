//! `changed`: the live object really differs from the state.

use std::collections::BTreeMap;

use super::FindingBuilder;
use super::context::{InstanceContext, RuleContext, sentences};
use super::help::drift::Consequence;
use super::help::false_diff::contrast;
use crate::changes::{DriftOutcome, MissingIds, drift_outcome, may_be_read_back, undone_outcome};
use crate::compare::{Difference, Pair};
use crate::model::{AttributePath, Effect, Rule, Severity, View};

pub fn check(context: &RuleContext<'_, '_>) -> Vec<FindingBuilder> {
    let missing_ids = MissingIds::new(&context.changes.graph);
    context.each_object(|context| of_instance(context, &missing_ids))
}

fn of_instance(
    context: &InstanceContext<'_, '_>,
    missing_ids: &MissingIds<'_>,
) -> Vec<FindingBuilder> {
    let instance = context.instance;
    let unless_lost_id = |outcome, name: &str, current| match outcome {
        // A rebuild is worth a finding of its own.
        DriftOutcome::Rebuilt | DriftOutcome::Unseen => outcome,
        _ => missing_ids
            .sole_loss(instance, name, current)
            .map_or(outcome, DriftOutcome::LostId),
    };
    // `two-owners` tells who changed the others.
    let is_uncontested = |it: &&Difference<'_>| {
        !context
            .changes
            .is_contested(context.id, Some(it.attribute()))
    };
    let live = by_attribute(instance.drift.iter().filter(is_uncontested).cloned());
    let live = live.iter().filter_map(|(name, drift)| {
        let is_misplaced = drift
            .iter()
            .all(|difference| instance.is_copied_by_position(difference));
        let outcome = match drift_outcome(instance, name, drift) {
            // `lost-computed-value` tells what happened.
            DriftOutcome::Agreed if is_misplaced => return None,
            _ if is_misplaced && !instance.knows_intent() => DriftOutcome::Misplaced,
            outcome => unless_lost_id(outcome, name, (Pair::Live, instance.found()?)),
        };
        Some(explain(context, drift, View::Live, outcome))
    });
    let undone = by_attribute(
        context
            .changes
            .undone(context.id)
            .iter()
            .filter(is_uncontested)
            .cloned(),
    );
    let undone = undone.iter().map(|(name, drift)| {
        let outcome = undone_outcome(instance, drift);
        let outcome = unless_lost_id(outcome, name, (Pair::Refresh, &instance.refreshed));
        let is_lost_id = matches!(outcome, DriftOutcome::LostId(_));
        let finding = explain(context, drift, View::Refreshed, outcome);
        if !is_lost_id && may_be_read_back(instance, name, drift) {
            in_doubt(finding)
        } else {
            finding
        }
    });
    live.chain(undone).collect()
}

fn by_attribute<'a>(
    differences: impl Iterator<Item = Difference<'a>>,
) -> BTreeMap<String, Vec<Difference<'a>>> {
    let mut attributes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for difference in differences.filter(Difference::is_real) {
        attributes
            .entry(difference.attribute().to_owned())
            .or_default()
            .push(difference);
    }
    attributes
}

/// A rebuild is an error under both readings, and an update is one only if the drift is real.
fn in_doubt(finding: FindingBuilder) -> FindingBuilder {
    const READINGS: &str =
        "someone changed it, or the provider reads it back so and every plan will show this";
    const SETTLE: &str = "If the difference is back after an apply, nobody changed it: write the value as the API has it.";
    let is_rebuilt = finding.effect == Effect::Replace;
    let sequel = if is_rebuilt {
        "destroy and rebuild it"
    } else {
        "change it back"
    };
    FindingBuilder {
        confirmed: false,
        severity: if is_rebuilt {
            Severity::Error
        } else {
            Severity::Note
        },
        headline: format!("has a change that was found by the refresh, and apply will {sequel}"),
        detail: format!("{}: {READINGS}", finding.detail),
        help: if is_rebuilt {
            "To keep the object, write the value as the API has it."
        } else {
            SETTLE
        }
        .into(),
        ..finding
    }
}

fn explain(
    context: &InstanceContext<'_, '_>,
    drift: &[Difference<'_>],
    view: View,
    outcome: DriftOutcome,
) -> FindingBuilder {
    let Consequence {
        severity,
        effect,
        sequel,
        help,
    } = Consequence::of(context, drift, outcome);
    let sides = [View::State, view];
    let (attribute, values) = context.pinpoint(drift, sides);
    let confirmed = !matches!(outcome, DriftOutcome::Misplaced | DriftOutcome::Misread);
    let headline = match outcome {
        _ if !confirmed => "may have been changed outside Terraform".into(),
        DriftOutcome::LostId(_) => sequel,
        _ => format!("was changed outside Terraform, and {sequel}"),
    };
    FindingBuilder {
        confirmed,
        written_at: attribute
            .has_index()
            .then(|| written_at(context, &drift[0])),
        attribute: Some(attribute),
        values,
        detail: sentences(
            drift
                .iter()
                .map(|difference| contrast(context, difference, sides)),
        ),
        help,
        cause: matches!(outcome, DriftOutcome::LostId(_))
            .then(|| "resources have lost the ID of an object that is gone".into()),
        ..context.finding(Rule::Changed, severity, effect, headline)
    }
}

/// The configuration may number the elements in another way than the state.
fn written_at(context: &InstanceContext<'_, '_>, drift: &Difference<'_>) -> AttributePath {
    let (instance, name) = (context.instance, drift.attribute());
    let exact = instance.argument(name).and_then(|argument| {
        let live = instance.faithful_refresh();
        let differences = instance.compare(
            Pair::Configured,
            [&live, &live.with([(name, argument.value.clone())])],
            name,
        );
        differences
            .into_iter()
            .find(|it| it.left == drift.right && it.left_path.keys().eq(drift.left_path.keys()))
    });
    exact.map_or_else(
        || name.into(),
        |it| context.secrets.visible_path(instance, &it.right_path),
    )
}
