//! From findings to edits of the configuration. Each round of edits is made in memory, and proven before the next.

mod align;
mod callers;
mod draft;
mod evaluated;
mod files;
mod guard;
mod hcl;
mod layout;
mod parent_edit;
mod patch;
mod reorder;
mod request;
mod splice;
mod summary;
mod trace;
mod values;

use std::collections::{HashMap, HashSet};

pub use files::Rewrite;
pub use patch::Patch;

use self::draft::Draft;
use self::evaluated::EvaluatedConfig;
use self::guard::Guard;
use self::request::{EditRequest, topic};
use self::splice::Splice;
use crate::audit::Audit;
use crate::model::{Finding, LiveInstance, Report};
use crate::predict::PredictedModule;
use crate::secrets::Secrets;
use crate::terraform::RootModule;
use crate::terraform::config::Texts;

/// Edits that overlap take a round each, as when the elements of a list are respelt and then put in order.
const MOST_ROUNDS: usize = 32;
/// Each attempt at a round leaves out the edits that failed the proof.
const MOST_ATTEMPTS: usize = 8;

/// Why an edit is not made: a clause.
type SkipReason = String;

/// What `fix` does for one root module.
#[derive(Default)]
pub struct Fixes {
    /// The new text of each file that changes.
    pub texts: Texts,
    made: Vec<Finding>,
    /// What is still found after the edits.
    left: Vec<(Finding, Option<SkipReason>)>,
}

/// Sets `fixable` by making the edits in memory, so that `check` promises just what `fix` does.
pub fn mark(
    report: &mut Report,
    audit: &Audit,
    modules: &[PredictedModule<'_>],
    secrets: &Secrets<'_>,
) {
    let mut repairable: HashMap<_, Vec<&mut Finding>> = HashMap::new();
    for finding in report
        .findings
        .iter_mut()
        .filter(|finding| finding.repair.is_some())
    {
        repairable
            .entry(finding.source.clone())
            .or_default()
            .push(finding);
    }
    for (module, live_instances) in modules.iter().zip(&audit.live.live_instances) {
        let Some(findings) = repairable.remove(&module.root_module.source.name) else {
            continue;
        };
        let fixer = Fixer::new(audit, module.root_module, live_instances, secrets);
        let fixes = fixer.run(
            module,
            findings.iter().map(|finding| (**finding).clone()).collect(),
        );
        let mut ended: HashSet<_> = fixes.made.iter().map(topic).collect();
        fixes
            .left
            .iter()
            .filter(|(_, skip_reason)| skip_reason.is_some())
            .for_each(|(it, _)| _ = ended.remove(&topic(it)));
        for finding in findings {
            finding.fixable = ended.contains(&topic(finding));
        }
    }
}

pub struct Fixer<'f> {
    audit: &'f Audit,
    live_instances: &'f [LiveInstance],
    secrets: &'f Secrets<'f>,
    guard: Guard<'f>,
}

/// The root module after a round of edits that passed the proof.
struct Step {
    root_module: RootModule,
    evaluated: EvaluatedConfig,
    findings: Vec<Finding>,
}

impl<'f> Fixer<'f> {
    pub fn new(
        audit: &'f Audit,
        root_module: &'f RootModule,
        live_instances: &'f [LiveInstance],
        secrets: &'f Secrets<'f>,
    ) -> Self {
        Self {
            audit,
            live_instances,
            secrets,
            guard: Guard::new(root_module),
        }
    }

    /// Edits until a round finds nothing to do, which is what a second run would find.
    pub fn run(&self, module: &PredictedModule<'_>, findings: Vec<Finding>) -> Fixes {
        let mut fixes = Fixes::default();
        let mut last = self.round(module, &EvaluatedConfig::of(module), &findings, &mut fixes);
        for _ in 1..MOST_ROUNDS {
            let Some(Step {
                root_module,
                evaluated,
                findings,
            }) = &last
            else {
                return fixes;
            };
            last = self.round(
                &PredictedModule::predict(root_module, module.catalog, self.live_instances),
                evaluated,
                findings,
                &mut fixes,
            );
        }
        let unsettled =
            |finding: Finding| (finding, Some("the edits do not come to an end".to_owned()));
        Fixes {
            left: findings.into_iter().map(unsettled).collect(),
            ..Fixes::default()
        }
    }

    /// `None` where there is no edit to make.
    fn round(
        &self,
        module: &PredictedModule<'_>,
        evaluated: &EvaluatedConfig,
        findings: &[Finding],
        fixes: &mut Fixes,
    ) -> Option<Step> {
        let draft = Draft::new(module, &self.guard);
        let mut requests = draft
            .as_ref()
            .map(|draft| request::gather(module, draft, evaluated, findings))
            .unwrap_or_default();
        for _ in 0..MOST_ATTEMPTS {
            let chosen = request::without_overlap(&requests);
            if chosen.is_empty() {
                break;
            }
            let splices: Vec<&Splice> = chosen
                .iter()
                .flat_map(|request| request.splices())
                .collect();
            let texts = splice::apply(module.root_module, splices);
            match self.prove(module, evaluated, &chosen, &texts) {
                Ok(step) => {
                    fixes.made.extend(
                        chosen
                            .iter()
                            .flat_map(|request| &request.findings)
                            .map(|it| (*it).clone()),
                    );
                    fixes.texts.extend(texts);
                    return Some(step);
                }
                Err(faults) => faults
                    .into_iter()
                    .for_each(|(number, skip_reason)| requests[number].edit = Err(skip_reason)),
            }
        }
        fixes.left = request::leftovers(module, findings, &requests);
        None
    }

    fn findings(&self, modules: &[PredictedModule<'_>]) -> Vec<Finding> {
        self.audit
            .report(&self.audit.changes(modules), self.secrets)
            .findings
    }

    /// Evaluates and audits the edited text. An error holds the numbers of the wishes that are at fault.
    fn prove(
        &self,
        module: &PredictedModule<'_>,
        before: &EvaluatedConfig,
        requests: &[&EditRequest<'_>],
        texts: &Texts,
    ) -> Result<Step, HashMap<usize, SkipReason>> {
        let root_module = module.root_module.edited(texts);
        let modules = [PredictedModule::predict(
            &root_module,
            module.catalog,
            self.live_instances,
        )];
        let evaluated = EvaluatedConfig::of(&modules[0]);
        let faults = evaluated::faults([before, &evaluated], (module, &modules[0]), requests);
        if !faults.is_empty() {
            return Err(faults);
        }
        let findings = self.findings(&modules);
        drop(modules);
        // A plan is older than the edits, and so goes on showing what they end.
        let unplanned = root_module.plan.is_some().then(|| {
            let root_module = RootModule {
                plan: None,
                ..root_module.edited(&Texts::new())
            };
            self.findings(&[PredictedModule::predict(
                &root_module,
                module.catalog,
                self.live_instances,
            )])
        });
        let futile = request::futile(requests, unplanned.as_ref().unwrap_or(&findings));
        if futile.is_empty() {
            Ok(Step {
                root_module,
                evaluated,
                findings,
            })
        } else {
            Err(futile)
        }
    }
}
