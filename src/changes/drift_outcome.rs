//! What the next apply does about drift that the API shows.

use super::drift::{is_touched, share_a_field};
use crate::catalog::{Read, Update, values_at};
use crate::compare::{Difference, DifferenceKind, Pair};
use crate::model::{Action, Value};
use crate::predict::{Basis, Instance};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DriftOutcome {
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

/// `drift` is all that really differs in the top-level attribute `name`.
pub fn drift_outcome(
    instance: &Instance<'_>,
    name: &str,
    drift: &[Difference<'_>],
) -> DriftOutcome {
    let prediction = &instance.prediction;
    let concerns = |others: &[Difference<'_>]| {
        drift
            .iter()
            .any(|difference| is_touched(difference, others))
    };
    let facts = instance.place(name).facts;
    let is_left_to_api = instance.writes(name) == Some(false) && facts.computed;
    let is_unsent = match facts.update {
        Update::AddsAndRemoves => {
            instance.refreshed[name].items().len() == prediction.desired[name].items().len()
        }
        update => update == Update::NeverSent,
    };
    let is_agreed = || {
        !concerns(&instance.compare(
            Pair::Configured,
            [&instance.faithful_refresh(), &prediction.desired],
            name,
        ))
    };
    let is_stale = || {
        concerns(&instance.compare(
            Pair::Refresh,
            [&instance.refreshed, &instance.predicted_refresh()],
            name,
        ))
    };
    let pending: Vec<_> = prediction.pending_in(name).cloned().collect();
    let is_unknown = |it: &Difference<'_>| {
        it.kind == DifferenceKind::Unknown
            && !prediction.forces(it)
            && drift.iter().any(|own| share_a_field(own, it))
    };
    match () {
        () if prediction.action.leaves_state() => DriftOutcome::Deleted,
        () if drift.iter().all(|it| prediction.ignores(&it.left_path)) => DriftOutcome::Ignored,
        () if prediction.basis == Basis::Plan && instance.change.is_none() => {
            DriftOutcome::Untargeted
        }
        () if is_left_to_api => DriftOutcome::Left,
        () if prediction.basis == Basis::Configuration && pending.iter().any(is_unknown) => {
            DriftOutcome::Unknown
        }
        () if instance.knows_intent()
            && !drift.iter().any(|it| is_filled_in(instance, it))
            && is_agreed() =>
        {
            let is_unseen = |it: &Difference<'_>| {
                it.facts.read == Read::Never && it.is_real() && prediction.forces(it)
            };
            if pending.iter().any(is_unseen) {
                DriftOutcome::Unseen
            } else {
                DriftOutcome::Agreed
            }
        }
        () if prediction.basis == Basis::Plan && is_stale() => DriftOutcome::Stale,
        () if !instance.knows_intent() && facts.computed && facts.read != Read::Never => {
            DriftOutcome::Undecided
        }
        () if !concerns(&pending) => DriftOutcome::Left,
        () if facts.update == Update::RefusesToLower && pending.iter().any(Difference::lowers) => {
            DriftOutcome::Refused
        }
        () if pending
            .iter()
            .any(|it| it.is_real() && prediction.forces(it)) =>
        {
            DriftOutcome::Rebuilt
        }
        () if is_unsent && prediction.action != Action::Replace => DriftOutcome::Unsent,
        () => DriftOutcome::Reverted,
    }
}

/// A computed field that the block leaves out agrees with anything.
fn is_filled_in(instance: &Instance<'_>, difference: &Difference<'_>) -> bool {
    let Some(argument) = instance.argument(difference.attribute()) else {
        return false;
    };
    let written = Value::object([(difference.attribute(), argument.value.clone())]);
    difference.facts.computed && values_at(&written, &difference.left_path.dotted()).is_empty()
}
