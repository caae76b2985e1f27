//! How far each resource was audited, and what could not be judged.

use super::Targets;
use crate::compare::Nature;
use crate::model::{Coverage, Live, Remark, Status};
use crate::phrase::{count, place, some_of};
use crate::predict::{Basis, Estate, Subject};
use crate::secrets::Secrets;

pub fn resources(estate: &Estate<'_>, targets: &Targets, secrets: &Secrets<'_>) -> Vec<Coverage> {
    let coverage = |subject: &Subject<'_>| Coverage {
        source: estate.stack.source.name.clone(),
        address: subject.address().clone(),
        provider: subject.resource.provider.name.to_string(),
        status: match subject.live {
            Live::Found(_) | Live::Missing => Status::Checked,
            Live::Offline => Status::Offline,
            Live::Unsupported => Status::Unsupported,
            Live::Unreadable(reason) => Status::Unreadable(secrets.scrub(reason)),
        },
        planned: subject.change.is_some(),
    };
    estate.subjects[..estate.stack.listed]
        .iter()
        .filter(|it| targets.cover(it.address()))
        .map(coverage)
        .collect()
}

pub fn is_unexamined(estate: &Estate<'_>, resources: &[Coverage]) -> bool {
    let is_configured =
        |subject: &Subject<'_>| subject.audited && subject.next.basis == Basis::Configuration;
    !resources.is_empty()
        && estate
            .stack
            .plan
            .as_ref()
            .is_none_or(|plan| plan.changes.is_empty())
        && !resources
            .iter()
            .any(|resource| resource.status == Status::Checked)
        && !estate.subjects.iter().any(is_configured)
}

pub fn remarks(estate: &Estate<'_>, targets: &Targets) -> Vec<Remark> {
    let stack = estate.stack;
    let subjects = || {
        estate
            .subjects
            .iter()
            .filter(|subject| targets.cover(subject.address()))
    };
    let mut remarks = stack.remarks.clone();
    if stack.configuration.is_none()
        && stack.plan.is_none()
        && subjects().any(|subject| subject.audited)
    {
        remarks.push(Remark::note(format!(
            "without a configuration or a plan, most false diffs in {} cannot be judged; give --config-dir or --plan",
            place(&stack.source.name)
        )));
    }
    let unknown: Vec<_> = subjects().flat_map(unevaluated).collect();
    if !unknown.is_empty() {
        remarks.push(Remark::note(format!(
            "{} could not be evaluated, and so not judged ({}); give --var, --var-file or --plan",
            count(unknown.len(), "argument"),
            some_of(unknown.iter(), 3)
        )));
    }
    let duplicated =
        subjects().filter(|subject| subject.found().is_some() && subject.is_lost_to_plan());
    remarks.extend(duplicated.map(|subject| {
        Remark::warning(format!(
            "the plan takes {} for gone, but the API still has it",
            subject.address()
        ))
    }));
    remarks
}

fn unevaluated(subject: &Subject<'_>) -> Vec<String> {
    let is_beyond_us = |name: &&str| {
        subject.next.basis == Basis::Configuration
            && subject
                .argument(name)
                .is_some_and(|argument| argument.value.has_unknown() && !argument.deferred)
            && subject
                .next
                .pending_in(name)
                .any(|difference| difference.nature == Nature::Unknown)
    };
    subject
        .next
        .attributes()
        .filter(is_beyond_us)
        .map(|name| format!("{}.{name}", subject.address()))
        .collect()
}
