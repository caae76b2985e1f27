//! A line for each root module of a recursive run.

use std::collections::BTreeMap;

use super::summary;
use crate::model::{Report, Severity, SkipReason};
use crate::phrase::count;

#[derive(Default)]
struct Tally {
    findings: BTreeMap<Severity, usize>,
    resources: usize,
    checked: usize,
}

/// Each root module's name and outcome, in order of the names. Empty without `--recursive`.
pub fn outcomes(report: &Report) -> Vec<(&str, String)> {
    let Some(skipped_roots) = &report.skipped_roots else {
        return Vec::new();
    };
    let sources = report.sources.iter();
    let mut tallies: BTreeMap<_, _> = sources
        .map(|source| (source.name.as_str(), Tally::default()))
        .collect();
    for (resource, evidence) in summary::coverage(report) {
        let tally = tallies.entry(&resource.source).or_default();
        tally.resources += 1;
        tally.checked += usize::from(evidence.is_some());
    }
    for finding in &report.findings {
        let tally = tallies.entry(&finding.source).or_default();
        *tally.findings.entry(finding.severity).or_default() += 1;
    }
    let mut lines: Vec<_> = tallies
        .into_iter()
        .map(|(name, tally)| (name, tally.outcome()))
        .collect();
    for skipped in skipped_roots {
        let outcome = match skipped.reason {
            SkipReason::NeverApplied => "never applied",
            SkipReason::Unreadable(_) => "could not be read",
        };
        lines.push((&skipped.name, outcome.into()));
    }
    lines.sort();
    lines
}

impl Tally {
    fn outcome(&self) -> String {
        let worst_first = self.findings.iter().rev();
        let mut found: Vec<_> = worst_first
            .map(|(severity, number)| count(*number, summary::label(*severity)))
            .collect();
        if found.is_empty() {
            found.push("no findings".into());
        }
        format!(
            "{}; {} of {} checked",
            found.join(", "),
            self.checked,
            count(self.resources, "resource")
        )
    }
}
