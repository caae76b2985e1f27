//! An earlier apply has deployed a revision that this state did not upload. State, configuration and API now agree,
//! and only the revision's files tell.

use super::{Case, MOST_ENVIRONMENTS, REVISION};
use crate::model::{BundleMismatch, Effect, Rule, Severity, Value};
use crate::phrase::some_of;
use crate::rules::FindingBuilder;
use crate::rules::context::InstanceContext;

const MOST_FILES: usize = 3;

pub(super) fn check(
    context: &InstanceContext<'_, '_>,
    case: &Case<'_, '_>,
) -> Option<FindingBuilder> {
    let mismatch = case.bundle.related.revisions.as_ref()?.mismatch.as_ref()?;
    let deployment = case.deployment;
    let runs_as_stored = [deployment.stored(), deployment.found()?]
        .iter()
        .all(|view| view[REVISION].as_u64() == Some(mismatch.revision));
    let follows = case.follows();
    let is_chosen = follows == Some(false) || deployment.prediction.ignores(&REVISION.into());
    if !runs_as_stored || is_chosen {
        return None;
    }

    let confirmed = follows.is_some() && mismatch.matching.is_some();
    let (severity, runs) = if confirmed {
        (Severity::Error, "runs")
    } else {
        (Severity::Note, "may run")
    };
    let headline = format!(
        "{runs} revision {}, which is not from its own bundle",
        mismatch.revision
    );
    let (reading, help) = match mismatch.matching {
        None => (
            "No other revision that was compared holds them either: someone else made this one, or Apigee rewrote the files as it imported them".into(),
            "Download the revision from Apigee, and compare those files with the zip's.".into(),
        ),
        Some(own) if confirmed => (
            format!("Revision {own} does hold them. The deployment takes the newest revision in the organization, so an earlier apply moved it to someone else's upload"),
            remedy(case, own),
        ),
        Some(own) => (
            format!("Revision {own} does hold them: either the deployment followed someone else's upload, or it is pinned on purpose"),
            format!("The configuration (--config-dir) settles it. {}", remedy(case, own)),
        ),
    };
    Some(FindingBuilder {
        confirmed,
        attribute: Some(REVISION.into()),
        values: context.values(&REVISION.into()),
        detail: format!("{} {reading}", evidence(case, mismatch)),
        help,
        cause: Some("deployments run a revision whose files differ from the local bundle's".into()),
        ..context.finding(
            Rule::WrongEnvironmentRevision,
            severity,
            Effect::None,
            headline,
        )
    })
}

/// It names files and never quotes them, since they may hold secrets.
fn evidence(case: &Case<'_, '_>, mismatch: &BundleMismatch) -> String {
    let style = case.kind.style;
    let environment = case.deployment.stored()[style.environment].text();
    let mut others = case.environments_with(mismatch.revision);
    others.retain(|other| *other != environment);
    let also = match others[..] {
        [] => String::new(),
        _ => format!(
            ", which also runs in {}",
            some_of(others.iter(), MOST_ENVIRONMENTS)
        ),
    };
    format!(
        "{environment} runs revision {}{also}. It does not hold the files that this state applied from {}: it differs in {}.",
        mismatch.revision,
        case.bundle.stored()[style.file].text(),
        some_of(mismatch.files.iter(), MOST_FILES),
    )
}

fn remedy(case: &Case<'_, '_>, own: u64) -> String {
    let pin: Value = match case.deployment.stored()[REVISION] {
        Value::Text(_) => own.to_string().into(),
        _ => own.into(),
    };
    format!(
        "To run this bundle again, write `{REVISION} = {pin}` and apply. To keep environments apart for good, give each \
         a proxy or shared flow of its own name."
    )
}
