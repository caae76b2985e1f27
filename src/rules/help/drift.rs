//! Says what the next apply does about drift, and what the user can do.

use super::variables::{AGREED_BY_DEFAULT, DROPPED_BY_DEFAULT};
use crate::catalog::{Drift, Read, Update};
use crate::changes::DriftOutcome;
use crate::compare::Difference;
use crate::model::{Action, Effect, Severity};
use crate::rules::context::InstanceContext;

const KEEP: &str = "To keep the change, put it in the configuration.";
const IMPORT: &str = "remove the resource from the state and import it again.";

pub struct Consequence {
    pub severity: Severity,
    /// `Update` only where apply reverts all of it in place, since `--allow-revert` lets that through.
    pub effect: Effect,
    /// It follows "was changed outside Terraform, and".
    pub sequel: String,
    pub help: String,
}

impl Consequence {
    pub fn of(
        context: &InstanceContext<'_, '_>,
        drift: &[Difference<'_>],
        outcome: DriftOutcome,
    ) -> Self {
        let knows_intent = context.instance.knows_intent();
        let will = if knows_intent {
            "will"
        } else {
            "will probably"
        };
        match outcome {
            DriftOutcome::Reverted => {
                let given = if knows_intent {
                    ""
                } else {
                    "with the configuration or a plan, "
                };
                Self::error(
                    Effect::Update,
                    format!("apply {will} change it back"),
                    format!(
                        "{KEEP} To undo it, apply; {given}--allow-revert lets that apply through."
                    ),
                )
            }
            DriftOutcome::PartlyReverted => Self::error(
                Effect::None,
                format!("apply {will} change back only a part of it"),
                format!("{KEEP} To undo it, apply, and change the rest back by hand."),
            ),
            DriftOutcome::Rebuilt => Self::rebuilt(drift, will),
            DriftOutcome::Replaced => Self::error(
                Effect::Replace,
                format!("apply {will} rebuild it for another reason"),
                format!("{KEEP} Otherwise it is lost with the old object."),
            ),
            DriftOutcome::Unseen => Self::error(
                Effect::Replace,
                "apply will destroy and rebuild it to match",
                format!("The provider never reads this attribute. To keep the object, {IMPORT}"),
            ),
            DriftOutcome::Left => {
                Self::error(Effect::None, "apply will leave it so", help_if_left(drift))
            }
            DriftOutcome::Undecided => Self::error(
                Effect::None,
                "apply will undo that only if the configuration sets it",
                format!(
                    "{KEEP} The configuration (--config-dir) or a plan (--plan) tells what apply does."
                ),
            ),
            DriftOutcome::Unknown => {
                let why = match context.instance.change {
                    Some(_) => "will be known only after apply",
                    None => "is not known; a plan (--plan) tells what apply does",
                };
                Self::error(
                    Effect::None,
                    "apply may undo that",
                    format!("{KEEP} Its value there {why}."),
                )
            }
            DriftOutcome::AgreedByDefault => {
                Self::error(Effect::None, "apply may undo that", AGREED_BY_DEFAULT)
            }
            DriftOutcome::DroppedByDefault => {
                Self::error(Effect::None, "apply may undo that", DROPPED_BY_DEFAULT)
            }
            DriftOutcome::Misplaced => Self {
                severity: Severity::Warning,
                ..Self::note(
                    "",
                    "Either a refresh copied the state's value from another element, or someone changed this one. \
                     The configuration (--config-dir) settles it.",
                )
            },
            DriftOutcome::Misread => Self {
                severity: Severity::Warning,
                ..Self::note(
                    "",
                    "Either the provider reads the API's value back as the state has it, or someone changed it. \
                     The configuration (--config-dir) settles it.",
                )
            },
            DriftOutcome::LostByName => Self::error(
                Effect::Create,
                "apply will forget it and create another",
                format!(
                    "The provider finds it only by its name. Change that back by hand. Or write the new name in \
                     the configuration, {IMPORT}"
                ),
            ),
            DriftOutcome::Unsent => Self::error(
                Effect::None,
                format!("apply {will} report an update, yet leave it so"),
                format!(
                    "{KEEP} To undo it, change it back by hand: the provider does not send this change."
                ),
            ),
            DriftOutcome::Refused => Self::error(
                Effect::None,
                format!("every plan {will} fail on it"),
                "The provider refuses to lower this value. Write the new one in the configuration.",
            ),
            DriftOutcome::Stale => Self::error(
                Effect::None,
                "the plan is stale",
                "It changed after the plan was made. Plan again.",
            ),
            DriftOutcome::Untargeted => Self::error(
                Effect::None,
                "this plan leaves it out",
                "Make a whole plan, without -target, to see what apply does with it.",
            ),
            DriftOutcome::Agreed => Self::note(
                "the configuration already agrees",
                "Run `terraform apply -refresh-only` to bring the state up to date.",
            ),
            DriftOutcome::Ignored => Self::note(
                "the configuration ignores that",
                "Nothing to do, if `ignore_changes` is meant to allow this.",
            ),
            DriftOutcome::Deleted => {
                let sequel = match context.instance.prediction.action {
                    Action::Forget => "apply will drop it from the state",
                    _ => "apply will destroy it",
                };
                Self::note(sequel, "Check that nobody relies on the change.")
            }
            DriftOutcome::LostId(missing) => Self::note(
                format!(
                    "has lost the ID of {}, which is gone",
                    context.graph[missing].address()
                ),
                "The API dropped the ID with the object. See the `missing` finding on that object.",
            ),
        }
    }

    fn rebuilt(drift: &[Difference<'_>], will: &str) -> Self {
        let is_raised_by_api =
            |difference: &Difference<'_>| difference.facts.drift == Drift::IfUndone;
        if drift.iter().any(is_raised_by_api) {
            return Self::error(
                Effect::Replace,
                "apply will destroy and rebuild it",
                "The API raises this value by itself. Write the new one in the configuration, or add the attribute \
                 to `ignore_changes`.",
            );
        }
        let cannot_lower = |Difference { facts, .. }: &Difference<'_>| {
            !facts.replaces && facts.update == Update::ReplacesToLower
        };
        let way_back = if drift.iter().all(cannot_lower) {
            "The API cannot undo it in place."
        } else {
            "To undo it and keep the object, change it back by hand."
        };
        Self::error(
            Effect::Replace,
            format!("apply {will} destroy and rebuild it"),
            format!("{KEEP} {way_back}"),
        )
    }

    fn error(effect: Effect, sequel: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            effect,
            sequel: sequel.into(),
            help: help.into(),
        }
    }

    fn note(sequel: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            severity: Severity::Note,
            ..Self::error(Effect::None, sequel, help)
        }
    }
}

fn help_if_left(drift: &[Difference<'_>]) -> String {
    let replaces_unread =
        |Difference { facts, .. }: &Difference<'_>| facts.replaces && facts.read == Read::Never;
    if drift.iter().any(replaces_unread) {
        return format!(
            "Change it back by hand. Or write the new value in the configuration and, since an apply would then \
             replace it, {IMPORT}"
        );
    }
    "Terraform plans nothing for this attribute. Change it back by hand, or write the new value in the configuration \
     and apply."
        .into()
}
