//! What a difference between two views means, in a few words.

use crate::compare::{Difference, Nature};
use crate::model::Severity;
use crate::predict::{Basis, Subject};

#[derive(Clone, PartialEq)]
pub struct Verdict {
    pub words: String,
    pub weight: Severity,
}

/// The state against what the API or a refresh found.
pub fn of_drift(subject: &Subject<'_>, difference: &Difference<'_>) -> Verdict {
    match difference.nature {
        Nature::Real => verdict(Severity::Error, "drift"),
        Nature::LostOwner if subject.wanted_owner(difference) == Some(true) => {
            verdict(Severity::Warning, "the state lost the owner")
        }
        _ if difference.is_false() => {
            verdict(Severity::Note, format!("no drift: {}", reason(difference)))
        }
        _ => verdict(Severity::Warning, reason(difference)),
    }
}

/// A difference that the plan shows, or would show.
pub fn of_pending(subject: &Subject<'_>, difference: &Difference<'_>) -> Verdict {
    let is_deferred = subject.next.basis == Basis::Plan
        || subject
            .argument(difference.attribute())
            .is_some_and(|it| it.deferred);
    let (weight, words) = match difference.nature {
        Nature::Real => (Severity::Note, "will change".to_owned()),
        Nature::Unknown if is_deferred => (Severity::Note, "known after apply".to_owned()),
        Nature::Unknown => (Severity::Note, reason(difference)),
        _ if difference.is_false() => (
            Severity::Warning,
            format!("false diff: {}", reason(difference)),
        ),
        _ => (Severity::Warning, reason(difference)),
    };
    match subject.next.forces(difference) {
        true if difference.is_real() => verdict(Severity::Error, "forces replacement"),
        true => verdict(Severity::Error, format!("{words}; forces replacement")),
        false => verdict(weight, words),
    }
}

/// The configuration differs from the stored object, and no plan shows it.
pub fn of_unplanned(subject: &Subject<'_>, difference: &Difference<'_>) -> Verdict {
    let words = match difference.nature {
        _ if subject.next.ignores(&difference.left_path) => "in ignore_changes".to_owned(),
        Nature::Real if difference.hidden => "differs, unseen by Terraform".to_owned(),
        Nature::Real if subject.next.basis == Basis::Plan => {
            "differs, but not in this plan".to_owned()
        }
        _ if difference.is_false() => format!("same: {}", reason(difference)),
        _ => reason(difference),
    };
    verdict(Severity::Note, words)
}

fn verdict(weight: Severity, words: impl Into<String>) -> Verdict {
    Verdict {
        words: words.into(),
        weight,
    }
}

/// The normalisation that decided it, or what keeps it from being decided.
pub fn reason(difference: &Difference<'_>) -> String {
    match &difference.nature {
        Nature::Real => "differs".into(),
        Nature::Unknown => "could not be evaluated".into(),
        Nature::Masked => "masked by the API".into(),
        Nature::Respelt(ways) => ways
            .iter()
            .map(|way| way.describe())
            .collect::<Vec<_>>()
            .join(" and "),
        Nature::Prefix => "a qualifying prefix".into(),
        Nature::LostOwner => "a lost owner, or another object".into(),
        Nature::Reordered { proven: true, .. } => "order".into(),
        Nature::Reordered { proven: false, .. } => "another order, which may matter".into(),
    }
}
