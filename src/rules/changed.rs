//! `changed`: the live object really differs from the state.

use std::collections::BTreeMap;

use super::FindingBuilder;
use super::context::{InstanceContext, RuleContext, sentences};
use super::help::false_diff::contrast;
use crate::catalog::{Drift, Read, Update};
use crate::changes::{DriftOutcome, drift_outcome};
use crate::compare::{Difference, Pair};
use crate::model::{AttributePath, Effect, Rule, Severity, View};

pub fn check(context: &RuleContext<'_, '_>) -> Vec<FindingBuilder> {
    context.each_object(of_instance)
}

fn of_instance(context: &InstanceContext<'_, '_>) -> Vec<FindingBuilder> {
    let instance = context.instance;
    let live = by_attribute(instance.drift.iter().cloned());
    let live = live.iter().filter_map(|(name, drift)| {
        let is_misplaced = drift
            .iter()
            .all(|difference| instance.is_copied_by_position(difference));
        let outcome = match drift_outcome(instance, name, drift) {
            // `lost-computed-value` tells what happened.
            DriftOutcome::Agreed if is_misplaced => return None,
            _ if is_misplaced && !instance.knows_intent() => DriftOutcome::Misplaced,
            outcome => outcome,
        };
        Some(explain(context, drift, View::Live, outcome))
    });
    let undone = by_attribute(context.changes.undone(context.id).iter().cloned());
    let undone = undone.values().map(|drift| {
        let outcome = if drift.iter().any(|it| instance.prediction.forces(it)) {
            DriftOutcome::Rebuilt
        } else {
            DriftOutcome::Reverted
        };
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
    const KEEP: &str = "To keep the change, put it in the configuration.";
    const IMPORT: &str = "remove the resource from the state and import it again.";
    let will = if context.instance.knows_intent() {
        "will"
    } else {
        "will probably"
    };
    let (severity, effect, sequel, help) = match outcome {
        DriftOutcome::Reverted => {
            let help = format!("{KEEP} To undo it, apply; --allow-revert lets that apply through.");
            (
                Severity::Error,
                Effect::Update,
                format!("apply {will} change it back"),
                help,
            )
        }
        DriftOutcome::Rebuilt if drift.iter().any(|it| it.facts.drift == Drift::IfUndone) => {
            let help = "The API raises this value by itself. Write the new one in the configuration, or add the \
                        attribute to `ignore_changes`.";
            (
                Severity::Error,
                Effect::Replace,
                "apply will destroy and rebuild it".into(),
                help.into(),
            )
        }
        DriftOutcome::Rebuilt
            if drift
                .iter()
                .all(|it| !it.facts.replaces && it.facts.update == Update::ReplacesToLower) =>
        {
            let help = format!("{KEEP} The API cannot undo it in place.");
            (
                Severity::Error,
                Effect::Replace,
                format!("apply {will} destroy and rebuild it"),
                help,
            )
        }
        DriftOutcome::Rebuilt => {
            let help = format!("{KEEP} To undo it and keep the object, change it back by hand.");
            (
                Severity::Error,
                Effect::Replace,
                format!("apply {will} destroy and rebuild it"),
                help,
            )
        }
        DriftOutcome::Unseen => {
            let help =
                format!("The provider never reads this attribute. To keep the object, {IMPORT}");
            (
                Severity::Error,
                Effect::Replace,
                "apply will destroy and rebuild it to match".into(),
                help,
            )
        }
        DriftOutcome::Left
            if drift
                .iter()
                .any(|it| it.facts.replaces && it.facts.read == Read::Never) =>
        {
            let help = format!(
                "Change it back by hand. Or write the new value in the configuration and, since an apply would then \
                 replace it, {IMPORT}"
            );
            (
                Severity::Error,
                Effect::None,
                "apply will leave it so".into(),
                help,
            )
        }
        DriftOutcome::Left => {
            let help = "Terraform plans nothing for this attribute. Change it back by hand, or write the new value in \
                        the configuration and apply.";
            (
                Severity::Error,
                Effect::None,
                "apply will leave it so".into(),
                help.into(),
            )
        }
        DriftOutcome::Undecided => {
            let help = format!(
                "{KEEP} The configuration (--config-dir) or a plan (--plan) tells what apply does."
            );
            (
                Severity::Error,
                Effect::None,
                "apply will undo that only if the configuration sets it".into(),
                help,
            )
        }
        DriftOutcome::Unknown => {
            let help = format!(
                "{KEEP} Its value there is not known; a plan (--plan) tells what apply does."
            );
            (
                Severity::Error,
                Effect::None,
                "apply may undo that".into(),
                help,
            )
        }
        DriftOutcome::Misplaced => {
            let help = "Either a refresh copied the state's value from another element, or someone changed this one. \
                        The configuration (--config-dir) settles it.";
            (Severity::Warning, Effect::None, String::new(), help.into())
        }
        DriftOutcome::Unsent => {
            let help = format!(
                "{KEEP} To undo it, change it back by hand: the provider does not send this change."
            );
            (
                Severity::Error,
                Effect::None,
                format!("apply {will} report an update, yet leave it so"),
                help,
            )
        }
        DriftOutcome::Refused => {
            let help =
                "The provider refuses to lower this value. Write the new one in the configuration.";
            (
                Severity::Error,
                Effect::None,
                format!("every plan {will} fail on it"),
                help.into(),
            )
        }
        DriftOutcome::Stale => {
            let help = "It changed after the plan was made. Plan again.";
            (
                Severity::Error,
                Effect::None,
                "the plan is stale".into(),
                help.into(),
            )
        }
        DriftOutcome::Untargeted => {
            let help = "Make a whole plan, without -target, to see what apply does with it.";
            (
                Severity::Error,
                Effect::None,
                "this plan leaves it out".into(),
                help.into(),
            )
        }
        DriftOutcome::Agreed => {
            let help = "Run `terraform apply -refresh-only` to bring the state up to date.";
            (
                Severity::Note,
                Effect::None,
                "the configuration already agrees".into(),
                help.into(),
            )
        }
        DriftOutcome::Ignored => {
            let help = "Nothing to do, if `ignore_changes` is meant to allow this.";
            (
                Severity::Note,
                Effect::None,
                "the configuration ignores that".into(),
                help.into(),
            )
        }
        DriftOutcome::Deleted => {
            let help = "Check that nobody relies on the change.";
            (
                Severity::Note,
                Effect::None,
                "is leaving the configuration".into(),
                help.into(),
            )
        }
    };
    let sides = [View::State, view];
    let (attribute, values) = context.pinpoint(drift, sides);
    let headline = match outcome {
        DriftOutcome::Misplaced => "may have been changed outside Terraform".into(),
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
