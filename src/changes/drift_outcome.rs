//! What the next apply does about drift that the API shows.

use super::drift::{is_set_to_unknown, is_touched, share_a_field};
use crate::catalog::{Read, Update, values_at};
use crate::compare::{Difference, DifferenceKind, Pair};
use crate::graph::InstanceId;
use crate::model::{Action, Argument, Value};
use crate::predict::{Basis, Instance};
use crate::quirks;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DriftOutcome {
    Reverted,
    /// Apply changes some fields of the attribute back, and leaves others.
    PartlyReverted,
    /// Changing it back replaces the object.
    Rebuilt,
    /// Something else replaces the object, which ends the drift too.
    Replaced,
    /// The provider never reads the attribute, or the configuration leaves it to the API.
    Left,
    /// The API fills the attribute in unless it is configured, and nothing tells whether it is.
    Undecided,
    /// The configuration sets it to a value that is not known.
    Unknown,
    /// The state's value may have come from another element, and nothing tells what was meant.
    Misplaced,
    /// The state's value may be how the provider reads the API's, and nothing tells what was meant.
    Misread,
    /// The provider no longer finds the object by its name, and creates another.
    LostByName,
    /// The plan shows an update, which the provider does not carry out.
    Unsent,
    /// The provider refuses to plan the way back.
    Refused,
    /// It happened after the plan was made.
    Stale,
    Untargeted,
    Agreed,
    /// The configuration agrees only through a root variable's default, which the last apply did not use.
    AgreedByDefault,
    /// The configuration agrees, but the provider never reads the attribute and replaces the object to change it.
    Unseen,
    Ignored,
    Deleted,
    /// It leaves the configuration only through a root variable's default.
    DroppedByDefault,
    /// It has only lost the ID of an object that is gone.
    LostId(InstanceId),
}

/// `drift` is all that really differs between the state and live in the top-level attribute `name`.
pub fn drift_outcome(
    instance: &Instance<'_>,
    name: &str,
    drift: &[Difference<'_>],
) -> DriftOutcome {
    let prediction = &instance.prediction;
    if instance.is_dropped_by_default() {
        return DriftOutcome::DroppedByDefault;
    }
    if prediction.action.leaves_state() {
        return DriftOutcome::Deleted;
    }
    if instance.is_lost_by_name() && prediction.action == Action::Create {
        return DriftOutcome::LostByName;
    }
    if !instance.knows_intent() && drift.iter().all(|it| quirks::may_be_misread(instance, it)) {
        return DriftOutcome::Misread;
    }
    let drift: Vec<_> = drift
        .iter()
        .filter(|difference| !prediction.ignores(&difference.left_path))
        .collect();
    if drift.is_empty() {
        return DriftOutcome::Ignored;
    }
    if prediction.basis == Basis::Plan && instance.change.is_none() {
        return DriftOutcome::Untargeted;
    }
    let facts = instance.place(name).facts;
    let is_left_to_api = instance.writes(name) == Some(false) && facts.computed;
    if is_left_to_api || is_overlooked(instance, name, &drift) {
        return DriftOutcome::Left;
    }
    let unwanted = unwanted(instance, name, &drift);
    if unwanted.is_empty() {
        return agreement(instance, name, &drift);
    }
    if prediction.basis == Basis::Plan {
        let views = [&instance.refreshed, &instance.predicted_refresh()];
        let since_plan = instance.compare(Pair::Refresh, views, name);
        if drift
            .iter()
            .any(|difference| is_touched(difference, &since_plan))
        {
            return DriftOutcome::Stale;
        }
    }
    if !instance.knows_intent() && facts.computed && facts.read != Read::Never {
        return DriftOutcome::Undecided;
    }
    apply_outcome(instance, name, &unwanted)
}

/// What a plan does about the drift that its own refresh found, and that it does not leave alone.
pub fn undone_outcome(instance: &Instance<'_>, drift: &[Difference<'_>]) -> DriftOutcome {
    let prediction = &instance.prediction;
    if drift.iter().any(|difference| prediction.forces(difference)) {
        DriftOutcome::Rebuilt
    } else if prediction.action == Action::Replace {
        DriftOutcome::Replaced
    } else if drift
        .iter()
        .any(|difference| becomes_unknown(instance, difference))
    {
        DriftOutcome::Unknown
    } else {
        DriftOutcome::Reverted
    }
}

/// The provider compares only the list's length, so a plan without a change does not show that the configuration agrees.
fn is_overlooked(instance: &Instance<'_>, name: &str, drift: &[&Difference<'_>]) -> bool {
    let is_configured = |argument: &Argument| {
        let (live, configured) = (
            instance.faithful_refresh(),
            Value::object([(name, argument.value.clone())]),
        );
        instance
            .compare(Pair::Configured, [&live, &configured], name)
            .is_empty()
    };
    drift
        .iter()
        .all(|it| it.hidden && it.facts.update == Update::OnlyIfResized)
        && instance.prediction.pending_in(name).next().is_none()
        && !instance.argument(name).is_some_and(is_configured)
}

/// Whether the value that apply gives the drifted field is not known.
fn becomes_unknown(instance: &Instance<'_>, drift: &Difference<'_>) -> bool {
    let name = drift.attribute();
    let mut pending = instance.prediction.pending_in(name);
    pending.any(|planned| is_unknown_at(planned, drift)) || is_set_to_unknown(instance, name)
}

fn is_unknown_at(planned: &Difference<'_>, drift: &Difference<'_>) -> bool {
    planned.kind == DifferenceKind::Unknown && share_a_field(drift, planned)
}

/// The drift that the configuration is not shown to ask for.
fn unwanted<'d, 'a>(
    instance: &Instance<'_>,
    name: &str,
    drift: &[&'d Difference<'a>],
) -> Vec<&'d Difference<'a>> {
    if !instance.knows_intent() {
        return drift.to_vec();
    }
    let views = [&instance.faithful_refresh(), &instance.prediction.desired];
    let disagreements = instance.compare(Pair::Configured, views, name);
    let is_unwanted = |drift: &&Difference<'_>| {
        is_touched(drift, &disagreements)
            || disagreements
                .iter()
                .any(|planned| is_unknown_at(planned, drift))
            || is_filled_in(instance, drift)
    };
    drift.iter().copied().filter(is_unwanted).collect()
}

fn agreement(instance: &Instance<'_>, name: &str, drift: &[&Difference<'_>]) -> DriftOutcome {
    let prediction = &instance.prediction;
    let is_unseen = |planned: &Difference<'_>| {
        planned.facts.read == Read::Never && planned.is_real() && prediction.forces(planned)
    };
    if prediction.pending_in(name).any(is_unseen) {
        DriftOutcome::Unseen
    } else if drift
        .iter()
        .any(|difference| rests_on_default(instance, difference))
    {
        DriftOutcome::AgreedByDefault
    } else {
        DriftOutcome::Agreed
    }
}

/// A pipeline's `-var` leaves no trace in the folder, so a default counts only where the state bears it out.
fn rests_on_default(instance: &Instance<'_>, drift: &Difference<'_>) -> bool {
    let variables = &instance.root_module.variables;
    let members = instance.stored().at(&drift.left_path).items();
    let is_contradicted = |name: &str| {
        variables.has_default(name)
            && !variables
                .get(name)
                .is_some_and(|default| members.contains(default))
    };
    instance.variables_at(&drift.left_path).any(is_contradicted)
}

/// What the pending changes do about drift that the configuration does not want.
fn apply_outcome(instance: &Instance<'_>, name: &str, drift: &[&Difference<'_>]) -> DriftOutcome {
    let prediction = &instance.prediction;
    let pending: Vec<_> = prediction.pending_in(name).cloned().collect();
    let update = instance.place(name).facts.update;
    let is_forced = pending
        .iter()
        .any(|planned| planned.is_real() && prediction.forces(planned));
    let touched = drift
        .iter()
        .filter(|difference| is_touched(difference, &pending))
        .count();
    let is_unsent = match update {
        Update::AddsAndRemoves => {
            instance.refreshed[name].items().len() == prediction.desired[name].items().len()
        }
        Update::NeverSentIfBlank => prediction.desired[name].is_blank(),
        update => update == Update::NeverSent,
    };
    if !is_forced
        && drift
            .iter()
            .any(|difference| becomes_unknown(instance, difference))
    {
        DriftOutcome::Unknown
    } else if touched == 0 {
        DriftOutcome::Left
    } else if update == Update::RefusesToLower && pending.iter().any(Difference::lowers) {
        DriftOutcome::Refused
    } else if is_forced {
        DriftOutcome::Rebuilt
    } else if prediction.action == Action::Replace {
        DriftOutcome::Replaced
    } else if is_unsent {
        DriftOutcome::Unsent
    } else if touched < drift.len() {
        DriftOutcome::PartlyReverted
    } else {
        DriftOutcome::Reverted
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
