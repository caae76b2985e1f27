//! The findings that no edit ends.

use std::ptr;

use foldhash::{HashMap, HashSet};

use super::request::{EditRequest, topic};
use super::skip::{SkipReason, UNPROVEN};
use crate::compare::Pair;
use crate::model::{Address, Finding, Kind, Value};
use crate::predict::{Instance, PredictedModule};

/// Each has a reason where an edit was drafted and refused. Leaves out those that only an outdated plan still shows.
pub fn leftovers(
    module: &PredictedModule<'_>,
    findings: &[Finding],
    requests: &[EditRequest<'_>],
) -> Vec<(Finding, Option<SkipReason>)> {
    let mut edits = HashMap::default();
    for request in requests {
        for &finding in &request.findings {
            edits.insert(ptr::from_ref(finding), &request.edit);
        }
    }
    let outdated: HashSet<_> = module
        .stored()
        .iter()
        .flat_map(outdated_arguments)
        .collect();

    let mut left = Vec::new();
    for finding in findings {
        let is_outdated =
            finding.rule.kind() == Kind::FalseDiff && outdated.contains(&topic(finding));
        let reason = match edits.get(&ptr::from_ref(finding)) {
            Some(Ok(splices)) if splices.is_empty() => continue,
            Some(Ok(_)) => Some(UNPROVEN.into()),
            Some(Err(reason)) => Some(reason.clone()),
            None if is_outdated => continue,
            None => None,
        };
        left.push((finding.clone(), reason));
    }
    left
}

/// The arguments that the plan changes, and the configuration no longer does.
fn outdated_arguments<'i>(instance: &'i Instance<'_>) -> Vec<(&'i Address, &'i str)> {
    if instance.change.is_none() || instance.prediction.configured.is_none() {
        return Vec::new();
    }
    let mut outdated = Vec::new();
    for name in instance.prediction.attributes() {
        let argument = instance.argument(name);
        let written = argument.map_or(Value::Null, |argument| argument.value.clone());
        let configured = instance.refreshed.with([(name, written)]);
        let views = [&instance.refreshed, &configured];
        if instance.compare(Pair::Configured, views, name).is_empty() {
            outdated.push((instance.address(), name));
        }
    }
    outdated
}
