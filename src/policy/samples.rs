//! Findings and reports for tests to vary.

use crate::model::{Effect, Finding, Report, Rule, Severity, Source, Values};

pub const SOURCE: &str = "terraform.tfstate";

/// A warning about an update.
pub fn finding(rule: Rule, address: &str, attribute: &str) -> Finding {
    Finding {
        rule,
        severity: Severity::Warning,
        confirmed: true,
        effect: Effect::Update,
        source: SOURCE.into(),
        address: address.parse().unwrap(),
        attribute: (!attribute.is_empty()).then(|| attribute.into()),
        written_at: None,
        values: Values::default(),
        headline: "shows a change on every plan".into(),
        detail: format!("`{attribute}` has two spellings"),
        help: "write it as the API does".into(),
        cause: None,
        location: None,
        repair: None,
        fixable: false,
        last_changed: None,
        knows_intent: true,
    }
}

pub fn report(findings: impl IntoIterator<Item = Finding>) -> Report {
    let source = Source {
        name: SOURCE.into(),
        state: Some(SOURCE.into()),
        ..Source::default()
    };
    Report {
        sources: vec![source],
        findings: findings.into_iter().collect(),
        ..Report::default()
    }
}
