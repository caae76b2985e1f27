//! `changed`: the live object really differs from the state.

use std::collections::BTreeMap;

use super::false_diff::contrast;
use super::scene::{Scene, View, sentences};
use super::undone::{is_touched, share_a_field, undone_by_plan};
use crate::catalog::{Drift, Read, Update, values_at};
use crate::compare::{Difference, Nature, Pair};
use crate::model::{Action, AttributePath, Effect, Finding, Rule, Severity, Value};
use crate::predict::{Basis, Subject};

/// What the next apply does about it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Reverted,
    Rebuilt,
    /// The provider never reads the attribute, or the configuration leaves it to the API.
    Left,
    /// The API fills the attribute in unless it is configured, and nothing tells whether it is.
    Undecided,
    /// The configuration sets it to a value that is not known.
    Unknown,
    /// The state's value may have come from another element, and nothing tells what was meant.
    Misplaced,
    /// The plan shows an update, which the provider does not carry out.
    Unsent,
    /// The provider refuses to plan the way back.
    Refused,
    /// It happened after the plan was made.
    Stale,
    Untargeted,
    Agreed,
    /// The configuration agrees, but the provider never reads the attribute and replaces the object to change it.
    Unseen,
    Ignored,
    Deleted,
}

pub fn check(scene: &Scene<'_, '_>) -> Vec<Finding> {
    let subject = scene.subject;
    let live = by_attribute(subject.drift.iter().cloned());
    let live = live.iter().filter_map(|(name, drift)| {
        let is_misplaced = drift
            .iter()
            .all(|difference| subject.is_copied_by_position(difference));
        let fate = match fate(subject, name, drift) {
            // `lost-computed-value` tells what happened.
            Fate::Agreed if is_misplaced => return None,
            _ if is_misplaced && !subject.knows_intent() => Fate::Misplaced,
            fate => fate,
        };
        Some(explain(scene, drift, View::Live, fate))
    });
    let undone = by_attribute(undone_by_plan(subject).into_iter());
    let undone = undone.values().map(|drift| {
        let fate = if drift.iter().any(|it| subject.next.forces(it)) {
            Fate::Rebuilt
        } else {
            Fate::Reverted
        };
        let finding = explain(scene, drift, View::Refreshed, fate);
        if !subject.audited && drift.iter().all(may_be_respelt) {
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
fn in_doubt(finding: Finding) -> Finding {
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
    Finding {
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

fn fate(subject: &Subject<'_>, name: &str, drift: &[Difference<'_>]) -> Fate {
    let next = &subject.next;
    let concerns = |others: &[Difference<'_>]| {
        drift
            .iter()
            .any(|difference| is_touched(difference, others))
    };
    let facts = subject.place(name).facts;
    let is_left_to_api = subject.writes(name) == Some(false) && facts.computed;
    let is_unsent = match facts.update {
        Update::AddsAndRemoves => {
            subject.refreshed[name].items().len() == next.desired[name].items().len()
        }
        update => update == Update::NeverSent,
    };
    let is_agreed = || {
        !concerns(&subject.compare(
            Pair::Configured,
            [&subject.faithful_refresh(), &next.desired],
            name,
        ))
    };
    let is_stale = || {
        concerns(&subject.compare(
            Pair::Refresh,
            [&subject.refreshed, &subject.predicted_refresh()],
            name,
        ))
    };
    let pending: Vec<_> = next.pending_in(name).cloned().collect();
    let is_unknown = |it: &Difference<'_>| {
        it.nature == Nature::Unknown
            && !next.forces(it)
            && drift.iter().any(|own| share_a_field(own, it))
    };
    match () {
        () if next.action.leaves_state() => Fate::Deleted,
        () if drift.iter().all(|it| next.ignores(&it.left_path)) => Fate::Ignored,
        () if next.basis == Basis::Plan && subject.change.is_none() => Fate::Untargeted,
        () if is_left_to_api => Fate::Left,
        () if next.basis == Basis::Configuration && pending.iter().any(is_unknown) => Fate::Unknown,
        () if subject.knows_intent()
            && !drift.iter().any(|it| is_filled_in(subject, it))
            && is_agreed() =>
        {
            let is_unseen = |it: &Difference<'_>| {
                it.facts.read == Read::Never && it.is_real() && next.forces(it)
            };
            if pending.iter().any(is_unseen) {
                Fate::Unseen
            } else {
                Fate::Agreed
            }
        }
        () if next.basis == Basis::Plan && is_stale() => Fate::Stale,
        () if !subject.knows_intent() && facts.computed && facts.read != Read::Never => {
            Fate::Undecided
        }
        () if !concerns(&pending) => Fate::Left,
        () if facts.update == Update::RefusesToLower && pending.iter().any(Difference::lowers) => {
            Fate::Refused
        }
        () if pending.iter().any(|it| it.is_real() && next.forces(it)) => Fate::Rebuilt,
        () if is_unsent && next.action != Action::Replace => Fate::Unsent,
        () => Fate::Reverted,
    }
}

/// A computed field that the block leaves out agrees with anything.
fn is_filled_in(subject: &Subject<'_>, difference: &Difference<'_>) -> bool {
    let Some(argument) = subject.argument(difference.attribute()) else {
        return false;
    };
    let written = Value::object([(difference.attribute(), argument.value.clone())]);
    difference.facts.computed && values_at(&written, &difference.left_path.dotted()).is_empty()
}

fn explain(scene: &Scene<'_, '_>, drift: &[Difference<'_>], view: View, fate: Fate) -> Finding {
    const KEEP: &str = "To keep the change, put it in the configuration.";
    const IMPORT: &str = "remove the resource from the state and import it again.";
    let will = if scene.subject.knows_intent() {
        "will"
    } else {
        "will probably"
    };
    let (severity, effect, sequel, help) = match fate {
        Fate::Reverted => {
            let help = format!("{KEEP} To undo it, apply; --allow-revert lets that apply through.");
            (
                Severity::Error,
                Effect::Update,
                format!("apply {will} change it back"),
                help,
            )
        }
        Fate::Rebuilt if drift.iter().any(|it| it.facts.drift == Drift::IfUndone) => {
            let help = "The API raises this value by itself. Write the new one in the configuration, or add the \
                        attribute to `ignore_changes`.";
            (
                Severity::Error,
                Effect::Replace,
                "apply will destroy and rebuild it".into(),
                help.into(),
            )
        }
        Fate::Rebuilt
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
        Fate::Rebuilt => {
            let help = format!("{KEEP} To undo it and keep the object, change it back by hand.");
            (
                Severity::Error,
                Effect::Replace,
                format!("apply {will} destroy and rebuild it"),
                help,
            )
        }
        Fate::Unseen => {
            let help =
                format!("The provider never reads this attribute. To keep the object, {IMPORT}");
            (
                Severity::Error,
                Effect::Replace,
                "apply will destroy and rebuild it to match".into(),
                help,
            )
        }
        Fate::Left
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
        Fate::Left => {
            let help = "Terraform plans nothing for this attribute. Change it back by hand, or write the new value in \
                        the configuration and apply.";
            (
                Severity::Error,
                Effect::None,
                "apply will leave it so".into(),
                help.into(),
            )
        }
        Fate::Undecided => {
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
        Fate::Unknown => {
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
        Fate::Misplaced => {
            let help = "Either a refresh copied the state's value from another element, or someone changed this one. \
                        The configuration (--config-dir) settles it.";
            (Severity::Warning, Effect::None, String::new(), help.into())
        }
        Fate::Unsent => {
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
        Fate::Refused => {
            let help =
                "The provider refuses to lower this value. Write the new one in the configuration.";
            (
                Severity::Error,
                Effect::None,
                format!("every plan {will} fail on it"),
                help.into(),
            )
        }
        Fate::Stale => {
            let help = "It changed after the plan was made. Plan again.";
            (
                Severity::Error,
                Effect::None,
                "the plan is stale".into(),
                help.into(),
            )
        }
        Fate::Untargeted => {
            let help = "Make a whole plan, without -target, to see what apply does with it.";
            (
                Severity::Error,
                Effect::None,
                "this plan leaves it out".into(),
                help.into(),
            )
        }
        Fate::Agreed => {
            let help = "Run `terraform apply -refresh-only` to bring the state up to date.";
            (
                Severity::Note,
                Effect::None,
                "the configuration already agrees".into(),
                help.into(),
            )
        }
        Fate::Ignored => {
            let help = "Nothing to do, if `ignore_changes` is meant to allow this.";
            (
                Severity::Note,
                Effect::None,
                "the configuration ignores that".into(),
                help.into(),
            )
        }
        Fate::Deleted => {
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
    let (attribute, values) = scene.pinpoint(drift, sides);
    let headline = match fate {
        Fate::Misplaced => "may have been changed outside Terraform".into(),
        _ => format!("was changed outside Terraform, and {sequel}"),
    };
    Finding {
        confirmed: fate != Fate::Misplaced,
        written_at: attribute.has_index().then(|| written_at(scene, &drift[0])),
        attribute: Some(attribute),
        values,
        detail: sentences(
            drift
                .iter()
                .map(|difference| contrast(scene, difference, sides)),
        ),
        help,
        ..scene.finding(Rule::Changed, severity, effect, headline)
    }
}

/// The configuration may number the elements in another way than the state.
fn written_at(scene: &Scene<'_, '_>, drift: &Difference<'_>) -> AttributePath {
    let (subject, name) = (scene.subject, drift.attribute());
    let exact = subject.argument(name).and_then(|argument| {
        let live = subject.faithful_refresh();
        let differences = subject.compare(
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
        |it| scene.secrets.visible_path(subject, &it.right_path),
    )
}
