//! How far each resource was audited, and what could not be judged.

use std::collections::BTreeSet;

use super::Targets;
use crate::compare::DifferenceKind;
use crate::model::{Coverage, Live, Remark, Report, SkipReason, SkippedRoot, Status};
use crate::phrase::{count, place, some_of};
use crate::predict::{Basis, Instance, PredictedModule};
use crate::providers;
use crate::secrets::Secrets;

pub fn resources(
    module: &PredictedModule<'_>,
    targets: &Targets,
    secrets: &Secrets<'_>,
) -> Vec<Coverage> {
    let coverage = |instance: &Instance<'_>| Coverage {
        source: module.root_module.source.name.clone(),
        address: instance.address().clone(),
        provider: instance.resource.provider.name.to_string(),
        status: match instance.live {
            Live::Found(_) | Live::Missing => Status::Checked,
            Live::Offline => Status::Offline,
            Live::Unsupported => Status::Unsupported,
            Live::Unreadable(reason) => Status::Unreadable(secrets.scrub(reason)),
        },
        planned: instance.change.is_some(),
    };
    module.instances[..module.root_module.listed]
        .iter()
        .filter(|it| targets.cover(it.address()))
        .map(coverage)
        .collect()
}

pub fn add_skipped_roots(report: &mut Report, skipped: &[SkippedRoot], secrets: &Secrets<'_>) {
    let (mut skipped, mut never_applied) = (skipped.to_vec(), Vec::new());
    for SkippedRoot { name, reason } in &mut skipped {
        match reason {
            SkipReason::NeverApplied => never_applied.push(place(name).to_owned()),
            SkipReason::Unreadable(reason) => {
                *reason = secrets.scrub(reason);
                let message = format!("{} was not audited: {reason}", place(name));
                report.remarks.push(Remark::warning(message));
            }
        }
    }
    if !never_applied.is_empty() {
        let names = some_of(never_applied.iter(), 3);
        report.remarks.push(Remark::note(format!(
            "never applied, so there is no state to audit: {names}"
        )));
    }
    report.skipped_roots = Some(skipped);
}

/// `--strict`: a resource of a supported API makes the audit incomplete if its type is not read live.
pub fn require_live_types(report: &mut Report) {
    let mut types = BTreeSet::new();
    for resource in &report.resources {
        let type_name = resource.address.type_name.as_str();
        if resource.status == Status::Unsupported
            && providers::is_of_supported_api(&resource.provider, type_name)
        {
            types.insert(type_name);
        }
    }
    if !types.is_empty() {
        let message = format!("--strict: not read live: {}", some_of(types.iter(), 10));
        report.remarks.push(Remark::warning(message));
        report.has_unread_type = true;
    }
}

pub fn is_unexamined(module: &PredictedModule<'_>, resources: &[Coverage]) -> bool {
    let is_configured = |instance: &Instance<'_>| {
        instance.audited && instance.prediction.basis == Basis::Configuration
    };
    !resources.is_empty()
        && module
            .root_module
            .plan
            .as_ref()
            .is_none_or(|plan| plan.changes.is_empty())
        && !resources
            .iter()
            .any(|resource| resource.status == Status::Checked)
        && !module.stored().iter().any(is_configured)
}

pub fn remarks(module: &PredictedModule<'_>, targets: &Targets) -> Vec<Remark> {
    let root_module = module.root_module;
    let instances = || {
        module
            .stored()
            .iter()
            .filter(|instance| targets.cover(instance.address()))
    };
    let mut remarks = root_module.remarks.clone();
    if root_module.configuration.is_none()
        && root_module.plan.is_none()
        && instances().any(|instance| instance.audited)
    {
        remarks.push(Remark::note(format!(
            "without a configuration or a plan, most false diffs in {} cannot be judged; give --config-dir or --plan",
            place(&root_module.source.name)
        )));
    }
    let unknown: Vec<_> = instances().flat_map(unevaluated).collect();
    if !unknown.is_empty() {
        remarks.push(Remark::note(format!(
            "{} could not be evaluated, and so not judged ({}); give --var, --var-file or --plan",
            count(unknown.len(), "argument"),
            some_of(unknown.iter(), 3)
        )));
    }
    let duplicated =
        instances().filter(|instance| instance.found().is_some() && instance.is_lost_to_plan());
    remarks.extend(duplicated.map(|instance| {
        Remark::warning(format!(
            "the plan takes {} for gone, but the API still has it",
            instance.address()
        ))
    }));
    remarks
}

fn unevaluated(instance: &Instance<'_>) -> Vec<String> {
    let is_beyond_us = |name: &&str| {
        instance.prediction.basis == Basis::Configuration
            && instance
                .argument(name)
                .is_some_and(|argument| argument.value.has_unknown() && !argument.deferred)
            && instance
                .prediction
                .pending_in(name)
                .any(|difference| difference.kind == DifferenceKind::Unknown)
    };
    instance
        .prediction
        .attributes()
        .filter(is_beyond_us)
        .map(|name| format!("{}.{name}", instance.address()))
        .collect()
}
