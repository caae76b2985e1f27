//! The report for scripts. These types are the format: a field may be added, and none changed or removed.

use serde::{Serialize, Serializer};

use super::text::{COMMAND_ANYWHERE, is_hidden};
use crate::model::{self, Address, AttributePath, Effect, Kind, Report, Rule, Severity, Status};
use crate::policy::Resolved;
use crate::secrets;

const SCHEMA_VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    schema_version: u32,
    findings: Vec<Finding<'a>>,
    resolved: &'a [Resolved],
    changes: Vec<Change<'a>>,
    resources: Vec<Resource<'a>>,
    sources: Vec<Source<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skipped_roots: Option<Vec<SkippedRoot<'a>>>,
    accounts: Vec<Account<'a>>,
    snapshot: Option<&'a str>,
    remarks: Vec<Remark<'a>>,
    incomplete: Option<&'a str>,
    summary: Summary,
}

#[derive(Serialize)]
struct Finding<'a> {
    rule: Rule,
    kind: Kind,
    severity: Severity,
    confirmed: bool,
    effect: Effect,
    source: &'a str,
    address: &'a Address,
    attribute: Option<&'a AttributePath>,
    #[serde(serialize_with = "views")]
    values: &'a model::Values,
    message: String,
    help: &'a str,
    location: Option<Location<'a>>,
    fixable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_changed: Option<&'a model::LastChanged>,
}

fn views<S: Serializer>(values: &model::Values, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(secrets::abridged(values).views())
}

#[derive(Serialize)]
struct Location<'a> {
    file: &'a str,
    line: usize,
    column: usize,
}

#[derive(Serialize)]
struct Change<'a> {
    source: &'a str,
    address: &'a Address,
    action: model::Action,
    verdict: model::Verdict,
    roots: &'a [Address],
    group: usize,
}

#[derive(Serialize)]
struct Resource<'a> {
    source: &'a str,
    address: &'a Address,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    planned: bool,
}

#[derive(Serialize)]
struct Source<'a> {
    name: &'a str,
    state: Option<&'a str>,
    plan: Option<&'a str>,
    configuration: Option<&'a str>,
    plan_size: Option<PlanSize>,
}

#[derive(Serialize)]
struct SkippedRoot<'a> {
    name: &'a str,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
}

#[derive(Serialize)]
struct PlanSize {
    changes: usize,
    false_changes: usize,
    hidden_destroys: usize,
}

#[derive(Serialize)]
struct Account<'a> {
    provider: &'a str,
    endpoint: &'a str,
    identity: Option<&'a str>,
}

#[derive(Serialize)]
struct Remark<'a> {
    severity: Severity,
    message: &'a str,
    location: Option<Location<'a>>,
}

#[derive(Serialize)]
struct Summary {
    errors: usize,
    warnings: usize,
    notes: usize,
    ignored: usize,
    baselined: usize,
    requests: usize,
}

pub fn render(report: &Report, resolved: &[Resolved]) -> String {
    print(&Document {
        schema_version: SCHEMA_VERSION,
        findings: report.findings.iter().map(finding).collect(),
        resolved,
        changes: report.changes.iter().map(change).collect(),
        resources: report.resources.iter().map(resource).collect(),
        sources: report.sources.iter().map(source).collect(),
        skipped_roots: report
            .skipped_roots
            .as_ref()
            .map(|roots| roots.iter().map(skipped_root).collect()),
        accounts: report.accounts.iter().map(account).collect(),
        snapshot: report.snapshot.as_deref(),
        remarks: report.remarks.iter().map(remark).collect(),
        incomplete: report.incomplete(),
        summary: Summary {
            errors: report.count(Severity::Error),
            warnings: report.count(Severity::Warning),
            notes: report.count(Severity::Note),
            ignored: report.ignored,
            baselined: report.baselined,
            requests: report.requests,
        },
    })
}

/// JSON that is safe in a terminal or a log. The extra escapes fall inside strings, and a parser undoes them.
pub fn print(document: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(document).expect("a report has only text for keys");
    // A large report is not copied for nothing.
    let may_hide = json.contains('\u{7f}') || !json.is_ascii();
    let hides = may_hide && json.contains(|next| next != '\n' && is_hidden(next));
    if !hides && !json.contains(COMMAND_ANYWHERE) {
        return json + "\n";
    }
    let mut safe = String::with_capacity(json.len() + 1);
    for next in json.chars() {
        if next != '\n' && is_hidden(next) {
            safe += &format!("\\u{:04x}", u32::from(next))
        } else {
            safe.push(next)
        }
    }
    drop(json);
    safe.replace(COMMAND_ANYWHERE, r"##\u005b") + "\n"
}

fn finding(finding: &model::Finding) -> Finding<'_> {
    Finding {
        rule: finding.rule,
        kind: finding.rule.kind(),
        severity: finding.severity,
        confirmed: finding.confirmed,
        effect: finding.effect,
        source: &finding.source,
        address: &finding.address,
        attribute: finding.attribute.as_ref(),
        values: &finding.values,
        message: finding.message(),
        help: &finding.help,
        location: finding.location.as_ref().map(location),
        fixable: finding.fixable,
        last_changed: finding.last_changed.as_ref(),
    }
}

fn location(location: &model::Location) -> Location<'_> {
    Location {
        file: &location.file,
        line: location.line,
        column: location.column,
    }
}

fn change(change: &model::JudgedChange) -> Change<'_> {
    Change {
        source: &change.source,
        address: &change.address,
        action: change.action,
        verdict: change.verdict,
        roots: &change.roots,
        group: change.group,
    }
}

fn resource(resource: &model::Coverage) -> Resource<'_> {
    let (status, reason) = match &resource.status {
        Status::Checked => ("checked", None),
        Status::Offline => ("offline", None),
        Status::Unsupported => ("unsupported", None),
        Status::Unreadable(reason) => ("unreadable", Some(reason.as_str())),
    };
    Resource {
        source: &resource.source,
        address: &resource.address,
        status,
        reason,
        planned: resource.planned,
    }
}

fn source(source: &model::Source) -> Source<'_> {
    Source {
        name: &source.name,
        state: source.state.as_deref(),
        plan: source.plan.as_deref(),
        configuration: source.configuration.as_deref(),
        plan_size: source.plan_size.map(|size| PlanSize {
            changes: size.changes,
            false_changes: size.false_changes,
            hidden_destroys: size.hidden_destroys,
        }),
    }
}

fn skipped_root(root: &model::SkippedRoot) -> SkippedRoot<'_> {
    let (status, reason) = match &root.reason {
        model::SkipReason::NeverApplied => ("never-applied", None),
        model::SkipReason::Unreadable(reason) => ("unreadable", Some(reason.as_str())),
    };
    SkippedRoot {
        name: &root.name,
        status,
        reason,
    }
}

fn account(account: &model::Account) -> Account<'_> {
    Account {
        provider: &account.provider,
        endpoint: &account.endpoint,
        identity: account.identity.as_deref(),
    }
}

fn remark(remark: &model::Remark) -> Remark<'_> {
    Remark {
        severity: remark.severity,
        message: &remark.message,
        location: remark.location.as_ref().map(location),
    }
}
