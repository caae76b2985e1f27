//! Makes the edits in memory, in rounds. Each round is evaluated and audited before the next.

use super::callers::Callers;
use super::draft::Draft;
use super::evaluated::EvaluatedConfig;
use super::guard::Guard;
use super::leftovers::leftovers;
use super::moved::{Move, MovedBlocks, Outcome};
use super::proof::{self, Rejections};
use super::request::{self, EditRequest};
use super::summary::Fixes;
use super::{gather, splice};
use crate::audit::Audit;
use crate::model::{Finding, LiveInstance};
use crate::predict::PredictedModule;
use crate::secrets::Secrets;
use crate::terraform::RootModule;
use crate::terraform::config::Texts;

/// Edits that overlap take a round each, as when the elements of a list are respelt and then put in order.
const MOST_ROUNDS: usize = 32;
/// Each attempt at a round leaves out the edits that failed the proof.
const MOST_ATTEMPTS: usize = 8;

pub struct Fixer<'f, 'a> {
    pub audit: &'f Audit,
    /// The root module as it was read.
    pub module: &'f PredictedModule<'a>,
    pub live_instances: &'f [LiveInstance],
    pub secrets: &'f Secrets<'f>,
}

/// The root module after a round of edits that passed the proof.
struct Edited {
    root_module: RootModule,
    evaluated: EvaluatedConfig,
    findings: Vec<Finding>,
}

impl Fixer<'_, '_> {
    /// Edits until a round finds nothing to do, which is what a second run would find.
    pub fn run(&self, findings: Vec<Finding>) -> Fixes {
        let callers = Callers::default();
        let guard = Guard::new(self.module.root_module, &callers);
        let mut fixes = self.edit_arguments(&guard, findings);
        self.add_moved_blocks(&guard, &mut fixes);
        fixes
    }

    fn add_moved_blocks(&self, guard: &Guard<'_>, fixes: &mut Fixes) {
        let is_move = |(finding, _): &mut (Finding, _)| Move::of(finding).is_some();
        let taken = fixes.left.extract_if(.., is_move);
        let findings: Vec<_> = taken.map(|(finding, _)| finding).collect();
        if findings.is_empty() {
            return;
        }
        let root_module = self.module.root_module.edited(&fixes.texts);
        let module = self.predict(&root_module);
        let draft = Draft::new(&module, guard).expect("`fix` runs only with a configuration");
        let moves: Vec<_> = findings.iter().filter_map(Move::of).collect();
        let blocks = MovedBlocks::draft(&draft, &moves);
        let proven = blocks.prove(&draft, &moves);
        for (finding, outcome) in findings.into_iter().zip(blocks.outcomes) {
            match (outcome, &proven) {
                (Outcome::Present, _) => {}
                (Outcome::Drafted, Ok(_)) => fixes.made.push(finding),
                (Outcome::Drafted, Err(reason)) => fixes.left.push((finding, Some(reason.clone()))),
                (Outcome::Skipped(reason), _) => fixes.left.push((finding, Some(reason))),
            }
        }
        fixes.texts.extend(proven.unwrap_or_default());
    }

    fn edit_arguments(&self, guard: &Guard<'_>, findings: Vec<Finding>) -> Fixes {
        let mut fixes = Fixes::default();
        let evaluated = EvaluatedConfig::of(self.module);
        let mut last = self.round(guard, self.module, &evaluated, &findings, &mut fixes);
        for _ in 1..MOST_ROUNDS {
            let Some(edited) = last else {
                return fixes;
            };
            let module = self.predict(&edited.root_module);
            last = self.round(
                guard,
                &module,
                &edited.evaluated,
                &edited.findings,
                &mut fixes,
            );
        }
        let unsettled = |finding| (finding, Some("the edits do not come to an end".into()));
        Fixes {
            left: findings.into_iter().map(unsettled).collect(),
            ..Fixes::default()
        }
    }

    /// Adds the edits that pass the proof to `fixes`. Where there are none, it notes what is left and gives `None`.
    fn round(
        &self,
        guard: &Guard<'_>,
        module: &PredictedModule<'_>,
        evaluated: &EvaluatedConfig,
        findings: &[Finding],
        fixes: &mut Fixes,
    ) -> Option<Edited> {
        let mut requests = match Draft::new(module, guard) {
            Some(draft) => gather::requests(&draft, findings),
            None => Vec::new(),
        };
        for _ in 0..MOST_ATTEMPTS {
            let chosen = request::without_overlap(&requests);
            if chosen.is_empty() {
                break;
            }
            let splices = chosen.iter().flat_map(|request| request.splices());
            let texts = splice::apply(module.root_module, splices.collect());
            match self.prove(module, evaluated, &chosen, &texts) {
                Ok(edited) => {
                    let made = chosen.iter().flat_map(|request| &request.findings);
                    fixes.made.extend(made.copied().cloned());
                    fixes.texts.extend(texts);
                    return Some(edited);
                }
                Err(rejections) => {
                    for (number, reason) in rejections {
                        requests[number].edit = Err(reason);
                    }
                }
            }
        }
        fixes.left = leftovers(module, findings, &requests);
        None
    }

    /// Evaluates and audits the edited text.
    fn prove(
        &self,
        module: &PredictedModule<'_>,
        evaluated_before: &EvaluatedConfig,
        requests: &[&EditRequest<'_>],
        texts: &Texts,
    ) -> Result<Edited, Rejections> {
        let root_module = module.root_module.edited(texts);
        let predicted = self.predict(&root_module);
        let evaluated = EvaluatedConfig::of(&predicted);
        let before = proof::Side::new(module, evaluated_before);
        proof::check_values(before, proof::Side::new(&predicted, &evaluated), requests)?;

        let findings = self.findings(predicted);
        if root_module.plan.is_some() {
            // The plan is older than the edits, and so goes on showing the diffs that they end.
            let mut unplanned = root_module.edited(&Texts::new());
            unplanned.plan = None;
            proof::check_diffs_end(requests, &self.findings(self.predict(&unplanned)))?;
        } else {
            proof::check_diffs_end(requests, &findings)?;
        }
        Ok(Edited {
            root_module,
            evaluated,
            findings,
        })
    }

    fn predict<'r>(&'r self, root_module: &'r RootModule) -> PredictedModule<'r> {
        PredictedModule::predict(root_module, self.module.catalog, self.live_instances, None)
    }

    fn findings(&self, module: PredictedModule<'_>) -> Vec<Finding> {
        let modules = [module];
        let changes = self.audit.changes(&modules);
        self.audit.report(&changes, self.secrets).findings
    }
}
