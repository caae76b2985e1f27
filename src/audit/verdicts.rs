//! Puts the verdicts on each plan's changes into the report.

use foldhash::HashMap;

use super::Targets;
use crate::changes::{Changes, Judged};
use crate::model::{Action, Effect, JudgedChange, PlanSize, Report, Rule, Verdict};
use crate::secrets::Secrets;
use crate::show;

/// The report already holds its sources and its findings.
pub fn add(
    report: &mut Report,
    changes: &Changes<'_, '_>,
    targets: &Targets,
    secrets: &Secrets<'_>,
) {
    let graph = &changes.graph;
    let mut judged = changes.verdicts();
    judged.retain(|change| targets.cover(graph[change.id].address()));
    let source_of = |change: &Judged| graph.instance(change.id).root_module.source.name.as_str();
    let mut by_source: HashMap<_, _> = judged
        .chunk_by(|a, b| source_of(a) == source_of(b))
        .map(|of_plan| (source_of(&of_plan[0]), of_plan))
        .collect();
    let mut hidden_destroys: HashMap<_, usize> = HashMap::default();
    for finding in report
        .findings
        .iter()
        .filter(|it| it.rule == Rule::HiddenDestroy && it.confirmed && it.effect == Effect::Destroy)
    {
        *hidden_destroys.entry(finding.source.clone()).or_default() += 1;
    }

    let mut group_number = 0;
    for ((module, _), source) in graph.modules().zip(&mut report.sources) {
        let Some(plan) = &module.root_module.plan else {
            continue;
        };
        let of_plan = by_source.remove(source.name.as_str()).unwrap_or_default();
        // Forgetting changes no object, but creating a successor does.
        let is_counted = |change: &&Judged| {
            let prediction = &graph[change.id].prediction;
            prediction.action != Action::Forget || !prediction.desired.is_null()
        };
        source.plan_size = Some(PlanSize {
            changes: of_plan.iter().filter(is_counted).count() + plan.cleanups,
            false_changes: of_plan
                .iter()
                .filter(|change| change.verdict == Verdict::False)
                .count(),
            hidden_destroys: hidden_destroys.get(&source.name).copied().unwrap_or(0),
        });
        let groups = changes.groups(of_plan);
        report
            .causes
            .extend(show::plan_causes(changes, &groups, secrets));
        let first = report.changes.len();
        for group in &groups {
            group_number += 1;
            report
                .changes
                .extend(group.causes.iter().chain(&group.followers).map(|change| {
                    JudgedChange {
                        source: source.name.clone(),
                        address: graph[change.id].address().clone(),
                        action: graph[change.id].prediction.action,
                        verdict: change.verdict,
                        roots: change
                            .roots
                            .iter()
                            .map(|&root| graph[root].address().clone())
                            .collect(),
                        group: group_number,
                    }
                }));
        }
        report.changes[first..].sort_by(|a, b| a.address.cmp(&b.address));
    }
}
