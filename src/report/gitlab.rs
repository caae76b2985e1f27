//! GitLab's Code Quality report.

use serde::Serialize;

use super::text::printable;
use super::{fingerprint, json, summary};
use crate::model::{Finding, Report, Severity};

const INCOMPLETE: &str = "incomplete-audit";

#[derive(Serialize)]
struct Issue<'a> {
    description: String,
    check_name: &'static str,
    fingerprint: String,
    severity: &'static str,
    location: Location<'a>,
}

#[derive(Serialize)]
struct Location<'a> {
    path: &'a str,
    lines: Lines,
}

#[derive(Serialize)]
struct Lines {
    begin: usize,
}

pub fn render(report: &Report) -> String {
    let findings = fingerprint::numbered(&report.findings)
        .map(|(finding, fingerprint)| issue(report, finding, fingerprint));
    let issues: Vec<_> = incomplete(report).into_iter().chain(findings).collect();
    json::print(&issues)
}

fn issue<'a>(report: &Report, finding: &'a Finding, fingerprint: String) -> Issue<'a> {
    let (path, begin) = match &finding.location {
        Some(location) => (&location.file, location.line),
        None => (&finding.source, 1),
    };
    Issue {
        description: printable(&summary::message(report, finding)).into_owned(),
        check_name: finding.rule.id(),
        fingerprint,
        severity: match finding.severity {
            Severity::Error => "critical",
            Severity::Warning => "minor",
            Severity::Note => "info",
        },
        location: Location {
            path,
            lines: Lines { begin },
        },
    }
}

/// The format has no place for a remark, and an empty list would read as clean.
fn incomplete(report: &Report) -> Option<Issue<'_>> {
    Some(Issue {
        description: format!("the audit is incomplete: {}", report.incomplete()?),
        check_name: INCOMPLETE,
        fingerprint: format!("tfaudit-{INCOMPLETE}"),
        severity: "major",
        location: Location {
            path: report.sources.first().map_or(".", |source| &source.name),
            lines: Lines { begin: 1 },
        },
    })
}
