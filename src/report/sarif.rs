//! SARIF 2.1.0, for code scanning.

use clap::ValueEnum;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, Serializer};
use serde_json::{Value as Json, json};

use super::text::printable;
use super::{fingerprint, json, summary};
use crate::model::{Finding, Location, Remark, Report, Rule};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    runs: [Run<'a>; 1],
    version: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    column_kind: &'static str,
    invocations: Json,
    #[serde(serialize_with = "results")]
    results: &'a Report,
    tool: Json,
}

pub fn render(report: &Report, allow_incomplete: bool) -> String {
    // GitHub discards the results of a failed run, and closes the alerts that a successful one lacks.
    let has_failed =
        report.incomplete().is_some() && report.findings.is_empty() && !allow_incomplete;
    let incomplete = report.incomplete().map(|reason| {
        json!({
            "level": if has_failed { "error" } else { "warning" },
            "message": message([format!("the audit is incomplete: {reason}")]),
        })
    });
    let remarks = summary::remarks(report);
    let notifications: Vec<_> = incomplete
        .into_iter()
        .chain(remarks.iter().map(notification))
        .collect();
    let run = Run {
        column_kind: "unicodeCodePoints",
        invocations: json!([{
            "executionSuccessful": !has_failed,
            "toolExecutionNotifications": notifications,
        }]),
        results: report,
        tool: json!({ "driver": {
            "name": "tfaudit",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": Rule::value_variants().iter().copied().map(rule).collect::<Json>(),
        } }),
    };
    json::print(&Log {
        schema: SCHEMA,
        runs: [run],
        version: "2.1.0",
    })
}

/// One at a time, since each takes many times the memory of its text.
fn results<S: Serializer>(report: &Report, serializer: S) -> Result<S::Ok, S::Error> {
    let findings = fingerprint::numbered(&report.findings);
    serializer.collect_seq(findings.map(|(finding, line_hash)| result(report, finding, &line_hash)))
}

fn rule(rule: Rule) -> Json {
    json!({
        "id": rule,
        "shortDescription": { "text": rule.summary() },
        "help": { "text": format!("`tfaudit explain {rule}` gives the cause, an example and the remedy.") },
        "properties": { "tags": [rule.kind()] },
    })
}

fn result(report: &Report, finding: &Finding, line_hash: &str) -> Json {
    let whole_source = Location {
        file: finding.source.clone(),
        line: 1,
        column: 1,
        excerpt: None,
    };
    let said = [summary::message(report, finding)];
    json!({
        "ruleId": finding.rule,
        "level": summary::label(finding.severity),
        "message": message(said.into_iter().chain(summary::help_lines(finding))),
        "locations": [{
            "physicalLocation": physical(finding.location.as_ref().unwrap_or(&whole_source)),
            "logicalLocations": [{ "fullyQualifiedName": finding.address, "kind": "resource" }],
        }],
        "partialFingerprints": { "primaryLocationLineHash": line_hash, "tfaudit/v1": fingerprint::of(finding) },
        "properties": { "confirmed": finding.confirmed, "effect": finding.effect, "fixable": finding.fixable },
    })
}

fn notification(remark: &Remark) -> Json {
    let locations: Json = remark
        .location
        .iter()
        .map(|at| json!({ "physicalLocation": physical(at) }))
        .collect();
    json!({ "level": summary::label(remark.severity), "message": message([remark.message.clone()]), "locations": locations })
}

fn physical(location: &Location) -> Json {
    json!({
        "artifactLocation": { "uri": uri(&location.file) },
        "region": { "startLine": location.line, "startColumn": location.column },
    })
}

fn uri(file: &str) -> String {
    let encoded = |path| utf8_percent_encode(path, ESCAPED_IN_PATH);
    match file.split_once(":/") {
        Some((drive, path)) if matches!(drive.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z']) => {
            format!("file:///{drive}:/{}", encoded(path))
        }
        _ if file.starts_with('/') => format!("file://{}", encoded(file)),
        _ => encoded(file).to_string(),
    }
}

/// In a message, `{0}` is a placeholder and `[text](target)` a link.
fn message(lines: impl IntoIterator<Item = String>) -> Json {
    let lines = lines.into_iter().map(|line| printable(&line).into_owned());
    let text = lines.collect::<Vec<_>>().join("\n");
    json!({ "text": text.replace('{', "{{").replace('}', "}}").replace("](", r"]\(") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_become_uris() {
        assert_eq!(uri("my infra/é#1:a.tf"), "my%20infra/%C3%A9%231%3Aa.tf");
        assert_eq!(uri("/srv/main.tf"), "file:///srv/main.tf");
        assert_eq!(uri("C:/a b/main.tf"), "file:///C:/a%20b/main.tf");
    }

    #[test]
    fn a_message_holds_no_placeholder_or_link() {
        assert_eq!(message(["{0} [a](b)".to_owned()])["text"], r"{{0}} [a]\(b)");
    }
}
