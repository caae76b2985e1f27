//! `missing`: the live object is gone.

use std::collections::HashMap;

use super::scene::Scene;
use crate::catalog::Drift;
use crate::model::{Action, Effect, Finding, Live, ProviderRef, Rule, Severity};
use crate::phrase::some_of;
use crate::predict::{Basis, Bundle, Estate, Subject};
use crate::terraform::Plan;

/// The provider configurations of which every object was looked for, and not one found.
pub fn wholly_missing<'a>(estate: &Estate<'a>) -> Vec<&'a ProviderRef> {
    let mut accounts: HashMap<_, bool> = HashMap::new();
    for subject in estate
        .subjects
        .iter()
        .filter(|it| matches!(it.live, Live::Missing | Live::Found(_) | Live::Offline))
    {
        *accounts.entry(&subject.resource.provider).or_insert(true) &=
            *subject.live == Live::Missing;
    }
    accounts
        .into_iter()
        .filter_map(|(provider, is_empty)| is_empty.then_some(provider))
        .collect()
}

pub fn check(scene: &Scene<'_, '_>, wholly_missing: &[&ProviderRef]) -> Option<Finding> {
    let subject = Some(scene.subject)
        .filter(|subject| subject.is_missing() && !vanishes_by_design(subject))?;
    let next = &subject.next;
    // A whole plan that does not create it anew has no block for it, or a smaller `count`.
    let is_declared =
        |plan: &Plan| plan.partial && plan.configuration.writes(subject.address(), "").is_some();
    let is_dropped =
        subject.is_lost_to_plan() && !subject.stack.plan.as_ref().is_some_and(is_declared);
    let undeployed = undeployed(subject);
    let is_undeployed = undeployed.is_some();
    let (severity, effect, sequel, help) = match next.action {
        Action::Create if is_undeployed && subject.resource.provider.name == "apigee" => (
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
        _ if next.basis == Basis::Plan
            && subject.change.is_some()
            && !subject.is_lost_to_plan() =>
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
    let id = scene.quote(&"id".into(), &subject.stored()["id"]);
    let (witness, doubt) = match subject.live {
        Live::Missing if wholly_missing.contains(&&subject.resource.provider) => (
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
        ..scene.finding(
            Rule::Missing,
            severity,
            effect,
            format!("is gone, and {sequel}"),
        )
    })
}

fn vanishes_by_design(subject: &Subject<'_>) -> bool {
    !subject.audited && subject.place("id").facts.drift == Drift::Never
}

/// What runs in place of a deployment whose proxy or shared flow is still there.
fn undeployed(subject: &Subject<'_>) -> Option<String> {
    let (kind, name) = Bundle::deployed(subject.resource)?;
    let (environment, revision) = (
        subject.stored()[kind.style.environment].text(),
        subject.stored()["revision"].text(),
    );
    Some(
        match subject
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
