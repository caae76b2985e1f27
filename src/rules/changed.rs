//! `changed`: the live object really differs from the state.

use std::collections::BTreeMap;

use super::FindingBuilder;
use super::context::{InstanceContext, RuleContext, sentences};
use super::help::drift::Consequence;
use super::help::false_diff::contrast;
use crate::changes::{DriftOutcome, MissingIds, drift_outcome, undone_outcome};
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
        // A rebuild is news of its own.
        DriftOutcome::Rebuilt | DriftOutcome::Unseen => outcome,
        _ => missing_ids
            .sole_loss(instance, name, current)
            .map_or(outcome, DriftOutcome::LostId),
    };
    let live = by_attribute(instance.drift.iter().cloned());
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
    let undone = by_attribute(context.changes.undone(context.id).iter().cloned());
    let undone = undone.iter().map(|(name, drift)| {
        let outcome = undone_outcome(instance, drift);
        let outcome = unless_lost_id(outcome, name, (Pair::Refresh, &instance.refreshed));
        let finding = explain(context, drift, View::Refreshed, outcome);
        if !instance.audited && drift.iter().all(may_be_respelt) {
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

/// Text that differs only as an API might respell it, where nothing says whether this one does.
fn may_be_respelt(difference: &Difference<'_>) -> bool {
    let (Some(old), Some(new)) = (difference.left.as_str(), difference.right.as_str()) else {
        return false;
    };
    let [old, new] = [old, new].map(|text| text.trim().trim_end_matches('.'));
    !difference.facts.opaque && old.eq_ignore_ascii_case(new)
}

/// A rebuild is an error under both readings, and an update is one only if the drift is real.
fn in_doubt(finding: FindingBuilder) -> FindingBuilder {
    const READINGS: &str =
        "someone changed it, or the API spells it so and every plan will show this";
    const SETTLE: &str =
        "If the difference comes back after an apply, write the value as the API spells it.";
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
        headline: format!("may have been changed outside Terraform, and apply will {sequel}"),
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
    let headline = match outcome {
        DriftOutcome::Misplaced => "may have been changed outside Terraform".into(),
        DriftOutcome::LostId(_) => sequel,
        _ => format!("was changed outside Terraform, and {sequel}"),
    };
    FindingBuilder {
        confirmed: outcome != DriftOutcome::Misplaced,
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
