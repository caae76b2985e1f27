//! How much of a plan is false, and how much it leaves out.

use std::collections::{HashMap, HashSet};

use crate::compare::{Difference, DifferenceKind};
use crate::model::{Action, Address, Change, Effect, Finding, Kind, PlanSize, Rule, Severity};
use crate::predict::{Instance, PredictedModule};

/// `is_counted` says which addresses the run is about.
pub fn plan_size(
    module: &PredictedModule<'_>,
    findings: &[&Finding],
    is_counted: impl Fn(&Address) -> bool,
) -> Option<PlanSize> {
    let plan = module.root_module.plan.as_ref()?;
    let changes = plan
        .changes
        .iter()
        .filter(|(address, it)| is_change(&it.change) && is_counted(address));
    let mut false_diffs: HashMap<_, Vec<_>> = HashMap::new();
    for finding in findings
        .iter()
        .filter(|it| it.confirmed && it.severity > Severity::Note)
    {
        if finding.rule.kind() == Kind::FalseDiff && finding.effect != Effect::None {
            false_diffs
                .entry(&finding.address)
                .or_default()
                .push(*finding);
        }
    }
    let is_false = |instance: &&Instance<'_>| {
        false_diffs
            .get(instance.address())
            .is_some_and(|it| vanishes(instance, it))
    };
    Some(PlanSize {
        changes: changes.count() + plan.cleanups,
        false_changes: module
            .instances
            .iter()
            .filter(|it| {
                is_false(it) || crate::quirks::is_needless_update(it) && is_counted(it.address())
            })
            .count(),
        hidden_destroys: findings
            .iter()
            .filter(|it| it.rule == Rule::HiddenDestroy && it.confirmed)
            .count(),
    })
}

fn is_change(change: &Change) -> bool {
    match change.action {
        Action::NoOp => false,
        // Forgetting changes no object, but creating a successor does.
        Action::Forget => !change.planned.is_null(),
        _ => true,
    }
}

/// Whether the change would leave the plan with these false diffs.
fn vanishes(instance: &Instance<'_>, false_diffs: &[&Finding]) -> bool {
    let prediction = &instance.prediction;
    let explained: HashSet<_> = false_diffs
        .iter()
        .filter_map(|it| Some(it.attribute.as_ref()?.root()))
        .collect();
    let is_needless_upload = |name: &str| {
        explained.contains(name)
            && false_diffs
                .iter()
                .any(|it| it.rule == Rule::WrongEnvironmentRevision)
    };
    let is_real = |difference: &Difference<'_>| match difference.kind {
        DifferenceKind::Unknown => {
            !is_needless_upload(difference.attribute()) && may_be_asked_for(instance, difference)
        }
        DifferenceKind::Real if prediction.action == Action::Replace => {
            !is_only_built_anew(instance, difference)
        }
        _ => !difference.is_false() && !explained.contains(difference.attribute()),
    };
    let is_needless = match prediction.action {
        Action::Replace => false_diffs
            .iter()
            .any(|finding| finding.effect == Effect::Replace),
        action => action == Action::Update,
    };
    is_needless
        && !explained.iter().any(|name| instance.has_drifted(name))
        && !prediction.pending.iter().any(is_real)
}

/// Whether an unknown may come from the configuration, and not from the provider.
fn may_be_asked_for(instance: &Instance<'_>, unknown: &Difference<'_>) -> bool {
    // A plan's outline omits `dynamic` blocks. In a replacement, their unknowns are mostly what the API will assign.
    let may_be_dynamic =
        instance.prediction.action == Action::Update && unknown.right_path.has_index();
    may_be_dynamic || instance.writes(unknown.attribute()) == Some(true)
}

/// A replacement starts from nothing, so what the block leaves out looks changed and is not.
fn is_only_built_anew(instance: &Instance<'_>, difference: &Difference<'_>) -> bool {
    let Difference {
        left, right, facts, ..
    } = difference;
    left.is_blank() && right.is_blank() || right.is_null() && facts.computed && instance.audited
}
