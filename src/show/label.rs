//! What a difference between two views means, in a few words.

use crate::compare::{Difference, DifferenceKind};
use crate::model::Severity;
use crate::predict::{Basis, Instance};

#[derive(Clone, PartialEq)]
pub struct RowLabel {
    pub words: String,
    pub weight: Severity,
}

/// The state against what the API or a refresh found.
pub fn of_drift(instance: &Instance<'_>, difference: &Difference<'_>) -> RowLabel {
    match difference.kind {
        DifferenceKind::Real => label(Severity::Error, "drift"),
        DifferenceKind::LostOwner if instance.wanted_owner(difference) == Some(true) => {
            label(Severity::Warning, "the state lost the owner")
        }
        _ if difference.is_false() => {
            label(Severity::Note, format!("no drift: {}", reason(difference)))
        }
        _ => label(Severity::Warning, reason(difference)),
    }
}

/// A difference that the plan shows, or would show.
pub fn of_pending(instance: &Instance<'_>, difference: &Difference<'_>) -> RowLabel {
    let is_deferred = instance.prediction.basis == Basis::Plan
        || instance
            .argument(difference.attribute())
            .is_some_and(|it| it.deferred);
    let (weight, words) = match difference.kind {
        DifferenceKind::Real => (Severity::Note, "will change".to_owned()),
        DifferenceKind::Unknown if is_deferred => (Severity::Note, "known after apply".to_owned()),
        DifferenceKind::Unknown => (Severity::Note, reason(difference)),
        _ if difference.is_false() => (
            Severity::Warning,
            format!("false diff: {}", reason(difference)),
        ),
        _ => (Severity::Warning, reason(difference)),
    };
    match instance.prediction.forces(difference) {
        true if difference.is_real() => label(Severity::Error, "forces replacement"),
        true => label(Severity::Error, format!("{words}; forces replacement")),
        false => label(weight, words),
    }
}

/// The configuration differs from the stored object, and no plan shows it.
pub fn of_unplanned(instance: &Instance<'_>, difference: &Difference<'_>) -> RowLabel {
    let words = match difference.kind {
        _ if instance.prediction.ignores(&difference.left_path) => "in ignore_changes".to_owned(),
        DifferenceKind::Real if difference.hidden => "differs, unseen by Terraform".to_owned(),
        DifferenceKind::Real if instance.prediction.basis == Basis::Plan => {
            "differs, but not in this plan".to_owned()
        }
        _ if difference.is_false() => format!("same: {}", reason(difference)),
        _ => reason(difference),
    };
    label(Severity::Note, words)
}

fn label(weight: Severity, words: impl Into<String>) -> RowLabel {
    RowLabel {
        words: words.into(),
        weight,
    }
}

/// The normalisation that decided it, or what keeps it from being decided.
pub fn reason(difference: &Difference<'_>) -> String {
    match &difference.kind {
        DifferenceKind::Real => "differs".into(),
        DifferenceKind::Unknown => "could not be evaluated".into(),
        DifferenceKind::Unread => "the provider did not read it".into(),
        DifferenceKind::Masked => "masked by the API".into(),
        DifferenceKind::Respelt(ways) => ways
            .iter()
            .map(|way| way.describe())
            .collect::<Vec<_>>()
            .join(" and "),
        DifferenceKind::Prefix => "a qualifying prefix".into(),
        DifferenceKind::LostOwner => "a lost owner, or another object".into(),
        DifferenceKind::Reordered { proven: true, .. } => "order".into(),
        DifferenceKind::Reordered { proven: false, .. } => "another order, which may matter".into(),
    }
}
