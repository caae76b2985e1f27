//! Tells `check` which findings `fix` has an edit for, without making or proving any.

use foldhash::{HashMap, HashSet};

use super::callers::Callers;
use super::draft::Draft;
use super::gather;
use super::guard::Guard;
use super::moved::{Move, MovedBlocks, Outcome};
use super::request::topic;
use crate::model::Finding;
use crate::predict::PredictedModule;

pub fn mark_fixable(findings: &mut [Finding], modules: &[PredictedModule<'_>]) {
    let mut by_source: HashMap<_, Vec<_>> = HashMap::default();
    for finding in findings {
        if finding.repair.is_some() {
            let source = finding.source.clone();
            by_source.entry(source).or_default().push(finding);
        }
    }
    let callers = Callers::default();
    for module in modules {
        let Some(findings) = by_source.remove(&module.root_module.source.name) else {
            continue;
        };
        let guard = Guard::new(module.root_module, &callers);
        let Some(draft) = Draft::new(module, &guard) else {
            continue;
        };
        let answers = have_edits(&draft, &Vec::from_iter(findings.iter().map(|it| &**it)));
        for (finding, has_edit) in findings.into_iter().zip(answers) {
            finding.fixable = has_edit;
        }
    }
}

/// One answer for each finding. It is no where any edit of the finding's argument is refused.
fn have_edits(draft: &Draft<'_, '_>, findings: &[&Finding]) -> Vec<bool> {
    let (mut drafted, mut refused) = (HashSet::default(), HashSet::default());
    for request in gather::requests(draft, findings.iter().copied()) {
        let topics = request.findings.iter().copied().map(topic);
        match &request.edit {
            Ok(splices) if splices.is_empty() => {}
            Ok(_) => drafted.extend(topics),
            Err(_) => refused.extend(topics),
        }
    }
    let moves: Vec<_> = findings.iter().copied().filter_map(Move::of).collect();
    for (one, outcome) in moves.iter().zip(MovedBlocks::draft(draft, &moves).outcomes) {
        if matches!(outcome, Outcome::Drafted) {
            drafted.insert((one.old, ""));
        }
    }
    let topics = findings.iter().copied().map(topic);
    topics
        .map(|topic| drafted.contains(&topic) && !refused.contains(&topic))
        .collect()
}
