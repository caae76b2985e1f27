//! `missing`: the live object is gone.

use foldhash::{HashMap, HashSet};

use super::FindingBuilder;
use super::context::{InstanceContext, RuleContext};
use super::help::variables::DROPPED_BY_DEFAULT;
use crate::catalog::{Drift, Read};
use crate::model::{Action, Effect, Live, ProviderRef, Rule, Severity};
use crate::predict::{Basis, Instance, PredictedModule};
use crate::quirks;
use crate::terraform::Plan;

const STATE_RM: &str = "The provider fails on it in place of creating it anew. Drop it with `terraform state rm`; then \
                        apply, or import it if it lives on under another ID.";

pub fn check(context: &RuleContext<'_, '_>) -> Vec<FindingBuilder> {
    let mut findings = Vec::new();
    for (module, ids) in context.changes.graph.modules() {
        let wholly_missing = wholly_missing(module);
        let gone = module.stored().iter().filter(|it| it.is_missing());
        let gone_ids: HashSet<_> = gone.map(|it| it.resource.id()).collect();
        let objects = ids
            .into_iter()
            .filter(|&id| context.changes.graph.has_object(id));
        findings.extend(
            objects.filter_map(|id| of_instance(&context.of(id), &wholly_missing, &gone_ids)),
        );
    }
    findings
}

/// The provider configurations of which every object was looked for, and not one found.
fn wholly_missing<'a>(module: &PredictedModule<'a>) -> Vec<&'a ProviderRef> {
    let mut accounts: HashMap<_, bool> = HashMap::default();
    for instance in module
        .stored()
        .iter()
        .filter(|it| matches!(it.live, Live::Missing | Live::Found(_) | Live::Offline))
    {
        *accounts.entry(&instance.resource.provider).or_insert(true) &=
            *instance.live == Live::Missing;
    }
    accounts
        .into_iter()
        .filter_map(|(provider, is_empty)| is_empty.then_some(provider))
        .collect()
}

fn of_instance(
    context: &InstanceContext<'_, '_>,
    wholly_missing: &[&ProviderRef],
    gone_ids: &HashSet<&str>,
) -> Option<FindingBuilder> {
    let instance = Some(context.instance)
        .filter(|instance| instance.is_missing() && !vanishes_by_design(instance))?;
    let prediction = &instance.prediction;
    // A whole plan that does not create it anew has no block for it, or a smaller `count`.
    let is_declared =
        |plan: &Plan| plan.partial && plan.configuration.writes(instance.address(), "").is_some();
    let is_dropped =
        instance.is_lost_to_plan() && !instance.root_module.plan.as_ref().is_some_and(is_declared);
    let absence = quirks::explain_absence(instance);
    let fails_plan = absence
        .as_ref()
        .and_then(|absence| absence.fails_plan)
        .or_else(|| fails_refresh(instance, gone_ids).then_some(STATE_RM));
    let (severity, effect, sequel, help) = match prediction.action {
        Action::Create if let Some(help) = fails_plan => (
            Severity::Error,
            Effect::None,
            "every plan will fail on it",
            help,
        ),
        Action::Create => (
            Severity::Error,
            Effect::Create,
            "apply will create it anew",
            "If it was deleted on purpose, remove it from the configuration. If it lives on under another ID, import that.",
        ),
        _ if instance.is_dropped_by_default() => (
            Severity::Error,
            Effect::None,
            "may still be wanted",
            DROPPED_BY_DEFAULT,
        ),
        action if is_dropped || action.leaves_state() => (
            Severity::Note,
            Effect::None,
            "is no longer wanted",
            "The next apply drops it from the state.",
        ),
        _ if prediction.basis == Basis::Plan
            && instance.change.is_some()
            && !instance.is_lost_to_plan() =>
        {
            (
                Severity::Error,
                Effect::None,
                "the plan is stale",
                "It was deleted after the plan was made. Plan again.",
            )
        }
        _ => (
            Severity::Error,
            Effect::None,
            "this plan does not restore it",
            "Make a whole plan to create it anew.",
        ),
    };
    let id = context.quote(&"id".into(), &instance.stored()["id"]);
    let (witness, doubt) = match instance.live {
        Live::Missing if wholly_missing.contains(&&instance.resource.provider) => (
            "the API has",
            "Nothing of this state was found there: first check that this is the right account. ",
        ),
        Live::Missing => ("the API has", ""),
        _ => ("the plan's refresh found", ""),
    };
    Some(FindingBuilder {
        detail: absence.map_or_else(
            || format!("{witness} no object with the ID {id}"),
            |absence| absence.detail,
        ),
        help: format!("{doubt}{help}"),
        cause: Some("resources are gone, and no longer wanted".into()),
        ..context.finding(
            Rule::Missing,
            severity,
            effect,
            format!("is gone, and {sequel}"),
        )
    })
}

/// Whether it holds the ID of an object that is gone, and without which the provider's read fails.
fn fails_refresh(instance: &Instance<'_>, gone_ids: &HashSet<&str>) -> bool {
    instance.stored().entries().any(|(name, value)| {
        gone_ids.contains(value.text()) && instance.place(name).facts.read == Read::FailsIfGone
    })
}

fn vanishes_by_design(instance: &Instance<'_>) -> bool {
    !instance.audited && instance.place("id").facts.drift == Drift::Never
}
