//! Workflow commands that GitHub Actions turns into annotations.

use super::summary;
use super::text::printable;
use crate::model::{Location, Report, Severity};

pub fn render(report: &Report) -> String {
    // A step shows only its first few annotations, and this one must not be lost.
    let incomplete = report.incomplete().map(|reason| {
        annotation(
            Severity::Error,
            "tfaudit",
            None,
            &[format!("the audit is incomplete: {reason}")],
        )
    });
    let findings = report.findings.iter().map(|finding| {
        let title = format!("tfaudit {}", finding.rule);
        annotation(
            finding.severity,
            &title,
            finding.location.as_ref(),
            &summary::statement(report, finding),
        )
    });
    let remarks = summary::remarks(report).into_iter().map(|remark| {
        annotation(
            remark.severity,
            "tfaudit",
            remark.location.as_ref(),
            &[remark.message],
        )
    });
    let totals = format!(
        "tfaudit: {}; read {}\n",
        summary::outcome(report),
        printable(&summary::inputs(report))
    );
    let plan_size = summary::plan_size(report).map(|size| size + "\n");
    incomplete
        .into_iter()
        .chain(findings)
        .chain(remarks)
        .chain([totals])
        .chain(plan_size)
        .collect()
}

fn annotation(
    severity: Severity,
    title: &str,
    location: Option<&Location>,
    lines: &[String],
) -> String {
    let command = if severity == Severity::Note {
        "notice"
    } else {
        summary::label(severity)
    };
    let place = location.map(|at| {
        format!(
            "file={},line={},col={},",
            property(&at.file),
            at.line,
            at.column
        )
    });
    let message = lines
        .iter()
        .flat_map(|text| text.lines())
        .map(data)
        .collect::<Vec<_>>()
        .join("%0A");
    format!(
        "::{command} {}title={}::{message}\n",
        place.unwrap_or_default(),
        property(title)
    )
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
