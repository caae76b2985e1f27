//! `missing`: the live object is gone.

use std::collections::HashMap;

use super::context::RuleContext;
use crate::catalog::Drift;
use crate::model::{Action, Effect, Finding, Live, ProviderRef, Rule, Severity};
use crate::phrase::some_of;
use crate::predict::{Basis, Bundle, Instance, PredictedModule};
use crate::terraform::Plan;

/// The provider configurations of which every object was looked for, and not one found.
pub fn wholly_missing<'a>(module: &PredictedModule<'a>) -> Vec<&'a ProviderRef> {
    let mut accounts: HashMap<_, bool> = HashMap::new();
    for instance in module
        .instances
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

pub fn check(context: &RuleContext<'_, '_>, wholly_missing: &[&ProviderRef]) -> Option<Finding> {
    let instance = Some(context.instance)
        .filter(|instance| instance.is_missing() && !vanishes_by_design(instance))?;
    let prediction = &instance.prediction;
    // A whole plan that does not create it anew has no block for it, or a smaller `count`.
    let is_declared =
        |plan: &Plan| plan.partial && plan.configuration.writes(instance.address(), "").is_some();
    let is_dropped =
        instance.is_lost_to_plan() && !instance.root_module.plan.as_ref().is_some_and(is_declared);
    let undeployed = undeployed(instance);
    let is_undeployed = undeployed.is_some();
    let (severity, effect, sequel, help) = match prediction.action {
        Action::Create if is_undeployed && instance.resource.provider.name == "apigee" => (
            Severity::Error,
            Effect::None,
            "every plan will fail on it",
            "The provider cannot read a deployment that was undeployed. Deploy it again by hand, or drop it with \
             `terraform state rm`, so that apply deploys it anew.",
        ),
        Action::Create => (
            Severity::Error,
            Effect::Create,
            "apply will create it anew",
            "If it was deleted on purpose, remove it from the configuration. If it lives on under another ID, import that.",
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
    Some(Finding {
        detail: undeployed.unwrap_or_else(|| format!("{witness} no object with the ID {id}")),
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

fn vanishes_by_design(instance: &Instance<'_>) -> bool {
    !instance.audited && instance.place("id").facts.drift == Drift::Never
}

/// What runs in place of a deployment whose proxy or shared flow is still there.
fn undeployed(instance: &Instance<'_>) -> Option<String> {
    let (kind, name) = Bundle::deployed(instance.resource)?;
    let (environment, revision) = (
        instance.stored()[kind.style.environment].text(),
        instance.stored()["revision"].text(),
    );
    Some(
        match instance
            .related
            .revisions
            .as_ref()?
            .deployed
            .get(environment)
        {
            Some(running) => {
                format!(
                    "{environment} runs revision {} of {name}, not {revision}",
                    some_of(running.iter(), 3)
                )
            }
            None => {
                format!("{name} still exists, but no revision of it is deployed in {environment}")
            }
        },
    )
}
