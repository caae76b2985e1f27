//! Which findings fail a run.

use std::cmp::Reverse;

use clap::ValueEnum;
use serde::Deserialize;

use crate::model::{Effect, Kind, Report, Severity};

/// The least severity that fails a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailOn {
    Error,
    #[default]
    Warning,
    Note,
    Never,
}

impl FailOn {
    pub fn is_met_by(self, severity: Severity) -> bool {
        match self {
            Self::Error => severity >= Severity::Error,
            Self::Warning => severity >= Severity::Warning,
            Self::Note => true,
            Self::Never => false,
        }
    }
}

/// Drift that this apply is known to put right in place becomes a note.
pub fn allow_revert(report: &mut Report) {
    for finding in &mut report.findings {
        if finding.rule.kind() == Kind::Drift
            && finding.effect == Effect::Update
            && finding.knows_intent
        {
            finding.severity = Severity::Note;
        }
    }
    report
        .findings
        .sort_by_key(|finding| Reverse(finding.severity));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Finding, Rule};
    use crate::policy::samples::{finding, report};

    #[test]
    fn a_threshold_is_met_at_and_above_it() {
        let met = |fail_on: FailOn| {
            [Severity::Note, Severity::Warning, Severity::Error].map(|s| fail_on.is_met_by(s))
        };
        assert_eq!(met(FailOn::Note), [true, true, true]);
        assert_eq!(met(FailOn::Warning), [false, true, true]);
        assert_eq!(met(FailOn::Error), [false, false, true]);
        assert_eq!(met(FailOn::Never), [false, false, false]);
    }

    #[test]
    fn only_drift_that_is_reverted_in_place_is_allowed_and_it_moves_to_the_end() {
        let error = |rule, address, effect| Finding {
            severity: Severity::Error,
            effect,
            ..finding(rule, address, "")
        };
        let mut report = report([
            error(Rule::Changed, "a.reverted", Effect::Update),
            error(Rule::Changed, "a.replaced", Effect::Replace),
            error(Rule::Changed, "a.left", Effect::None),
            error(Rule::Missing, "a.gone", Effect::Create),
            error(Rule::EquivalentValue, "a.spelt", Effect::Update),
        ]);
        allow_revert(&mut report);
        assert_eq!(report.count(Severity::Error), 4);
        assert_eq!(
            (
                &*report.findings[4].address.name,
                report.findings[4].severity
            ),
            ("reverted", Severity::Note)
        );
    }
}
