//! From findings to edits of the configuration. Each round of edits is made in memory, and proven before the next.

mod align;
mod callers;
mod draft;
mod files;
mod guard;
mod hcl;
mod layout;
mod meaning;
mod patch;
mod reorder;
mod splice;
mod summary;
mod tie;
mod trace;
mod values;
mod wish;

use std::collections::{HashMap, HashSet};

pub use files::Rewrite;
pub use patch::Patch;

use self::draft::Draft;
use self::guard::Guard;
use self::meaning::Meaning;
use self::splice::Splice;
use self::wish::{Wish, topic};
use crate::audit::Audit;
use crate::model::{Finding, Report, Sighting};
use crate::predict::Estate;
use crate::secrets::Secrets;
use crate::terraform::Stack;
use crate::terraform::config::Texts;

/// Edits that overlap take a round each, as when the elements of a list are respelt and then put in order.
const MOST_ROUNDS: usize = 32;
/// Each attempt at a round leaves out the edits that failed the proof.
const MOST_ATTEMPTS: usize = 8;

/// Why an edit is not made: a clause.
type Obstacle = String;

/// What `fix` does for one stack.
#[derive(Default)]
pub struct Fixes {
    /// The new text of each file that changes.
    pub texts: Texts,
    made: Vec<Finding>,
    /// What is still found after the edits.
    left: Vec<(Finding, Option<Obstacle>)>,
}

/// Sets `fixable` by making the edits in memory, so that `check` promises just what `fix` does.
pub fn mark(report: &mut Report, audit: &Audit, estates: &[Estate<'_>], secrets: &Secrets<'_>) {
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
    for (estate, sightings) in estates.iter().zip(&audit.seen.sightings) {
        let Some(findings) = repairable.remove(&estate.stack.source.name) else {
            continue;
        };
        let fixer = Fixer::new(audit, estate.stack, sightings, secrets);
        let fixes = fixer.run(
            estate,
            findings.iter().map(|finding| (**finding).clone()).collect(),
        );
        let mut ended: HashSet<_> = fixes.made.iter().map(topic).collect();
        fixes
            .left
            .iter()
            .filter(|(_, obstacle)| obstacle.is_some())
            .for_each(|(it, _)| _ = ended.remove(&topic(it)));
        for finding in findings {
            finding.fixable = ended.contains(&topic(finding));
        }
    }
}

pub struct Fixer<'f> {
    audit: &'f Audit,
    sightings: &'f [Sighting],
    secrets: &'f Secrets<'f>,
    guard: Guard<'f>,
}

/// The stack after a round of edits that passed the proof.
struct Step {
    stack: Stack,
    meaning: Meaning,
    findings: Vec<Finding>,
}

impl<'f> Fixer<'f> {
    pub fn new(
        audit: &'f Audit,
        stack: &'f Stack,
        sightings: &'f [Sighting],
        secrets: &'f Secrets<'f>,
    ) -> Self {
        Self {
            audit,
            sightings,
            secrets,
            guard: Guard::new(stack),
        }
    }

    /// Edits until a round finds nothing to do, which is what a second run would find.
    pub fn run(&self, estate: &Estate<'_>, findings: Vec<Finding>) -> Fixes {
        let mut fixes = Fixes::default();
        let mut last = self.round(estate, &Meaning::of(estate), &findings, &mut fixes);
        for _ in 1..MOST_ROUNDS {
            let Some(Step {
                stack,
                meaning,
                findings,
            }) = &last
            else {
                return fixes;
            };
            last = self.round(
                &Estate::predict(stack, estate.catalog, self.sightings),
                meaning,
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
        estate: &Estate<'_>,
        meaning: &Meaning,
        findings: &[Finding],
        fixes: &mut Fixes,
    ) -> Option<Step> {
        let draft = Draft::new(estate, &self.guard);
        let mut wishes = draft
            .as_ref()
            .map(|draft| wish::gather(estate, draft, meaning, findings))
            .unwrap_or_default();
        for _ in 0..MOST_ATTEMPTS {
            let chosen = wish::without_overlap(&wishes);
            if chosen.is_empty() {
                break;
            }
            let splices: Vec<&Splice> = chosen.iter().flat_map(|wish| wish.splices()).collect();
            let texts = splice::apply(estate.stack, splices);
            match self.prove(estate, meaning, &chosen, &texts) {
                Ok(step) => {
                    fixes.made.extend(
                        chosen
                            .iter()
                            .flat_map(|wish| &wish.findings)
                            .map(|it| (*it).clone()),
                    );
                    fixes.texts.extend(texts);
                    return Some(step);
                }
                Err(faults) => faults
                    .into_iter()
                    .for_each(|(number, obstacle)| wishes[number].edit = Err(obstacle)),
            }
        }
        fixes.left = wish::leftovers(estate, findings, &wishes);
        None
    }

    /// Evaluates and audits the edited text. An error holds the numbers of the wishes that are at fault.
    fn prove(
        &self,
        estate: &Estate<'_>,
        before: &Meaning,
        wishes: &[&Wish<'_>],
        texts: &Texts,
    ) -> Result<Step, HashMap<usize, Obstacle>> {
        let stack = estate.stack.edited(texts);
        let estates = [Estate::predict(&stack, estate.catalog, self.sightings)];
        let meaning = Meaning::of(&estates[0]);
        let faults = meaning::faults([before, &meaning], (estate, &estates[0]), wishes);
        if !faults.is_empty() {
            return Err(faults);
        }
        let findings = self.audit.report(&estates, self.secrets).findings;
        drop(estates);
        // A plan is older than the edits, and so goes on showing what they end.
        let unplanned = stack.plan.is_some().then(|| {
            let stack = Stack {
                plan: None,
                ..stack.edited(&Texts::new())
            };
            self.audit
                .report(
                    &[Estate::predict(&stack, estate.catalog, self.sightings)],
                    self.secrets,
                )
                .findings
        });
        let futile = wish::futile(wishes, unplanned.as_ref().unwrap_or(&findings));
        if futile.is_empty() {
            Ok(Step {
                stack,
                meaning,
                findings,
            })
        } else {
            Err(futile)
        }
    }
}
