//! The report for people: the worst first, and the totals last, where the eye lands.

use anstyle::AnsiColor;
use comfy_table::CellAlignment;

use super::page::{BOLD, Page, tint};
use super::summary::{self, Item};
use super::text::{self, printable};
use super::{Style, diff, excerpt, roots};
use crate::model::{Finding, Remark, Report, Severity};
use crate::phrase::clip;
use crate::policy::Resolved;

const REMOVED: anstyle::Style = AnsiColor::Red.on_default();
const ADDED: anstyle::Style = AnsiColor::Green.on_default();
/// Where the text of a field begins, after a name such as `  help: `.
const INDENT: &str = "        ";
const MOST_PROVIDER: usize = 40;
/// The columns of the totals that are not the provider's name.
const TOTALS_WIDTH: usize = 60;
const MOST_RESOLVED: usize = 50;

pub fn render(report: &Report, resolved: &[Resolved], style: Style) -> String {
    let mut page = Page::new(style);
    if let Some(line) = summary::clean(report) {
        page.resolved(report, resolved);
        if !report.causes.is_empty() {
            page.plan_tree(report);
        }
        page.headed(ADDED.bold(), "clean", &line);
        return page.text;
    }
    page.findings(report);
    page.resolved(report, resolved);
    let remarks = summary::remarks(report);
    remarks.iter().for_each(|remark| page.remark(remark));
    if !remarks.is_empty() {
        page.line("");
    }
    if report.sources.iter().any(|source| source.plan.is_some()) {
        page.plan_tree(report);
        page.line("");
    }
    page.totals(report);
    page.text
}

impl Page {
    pub(super) fn findings(&mut self, report: &Report) {
        let mut last_help = "";
        for item in summary::items(report) {
            match item {
                Item::Single(finding) => {
                    let is_repeated =
                        std::mem::replace(&mut last_help, &finding.help) == finding.help;
                    let is_long = finding.help.lines().count() > 2;
                    self.finding(report, finding);
                    self.remedy(
                        if is_repeated && is_long {
                            "As above."
                        } else {
                            &finding.help
                        },
                        finding.fixable,
                    );
                }
                Item::Folded {
                    first,
                    headline,
                    addresses,
                    fixable,
                    ..
                } => {
                    self.finding_heading(first, &headline);
                    self.field("in", &printable(&addresses));
                    self.remedy(&first.help, fixable);
                    last_help = "";
                }
            }
            self.line("");
        }
    }

    fn finding(&mut self, report: &Report, finding: &Finding) {
        self.finding_heading(
            finding,
            &format!(
                "{} {}{}",
                finding.address,
                finding.headline,
                summary::qualifiers(report, finding)
            ),
        );
        let in_full = finding.severity > Severity::Note;
        if let Some(location) = &finding.location {
            match in_full
                .then(|| excerpt::draw(location, self.style))
                .flatten()
            {
                Some(frame) => self.text += &frame,
                None => self.field("at", &printable(&summary::position(location))),
            }
        }
        self.field("why", &printable(&summary::detail(finding)));
        for line in in_full
            .then(|| diff::lines(finding, self.room(INDENT.len())))
            .flatten()
            .unwrap_or_default()
        {
            let tint = match line.chars().next() {
                Some('-') => REMOVED,
                Some('+') => ADDED,
                _ => anstyle::Style::new().dimmed(),
            };
            self.line(&format!("{INDENT}{}", self.paint(tint, &line)));
        }
    }

    fn finding_heading(&mut self, finding: &Finding, headline: &str) {
        let name = format!("{}[{}]", summary::label(finding.severity), finding.rule);
        self.heading(Some((tint(finding.severity), &name)), BOLD, headline);
    }

    fn resolved(&mut self, report: &Report, resolved: &[Resolved]) {
        for entry in resolved.iter().take(MOST_RESOLVED) {
            let name = format!("resolved[{}]", entry.rule);
            self.headed(ADDED.bold(), &name, &summary::resolved_place(report, entry));
        }
        if resolved.len() > MOST_RESOLVED {
            let rest = format!(
                "{} more; the JSON report lists all",
                resolved.len() - MOST_RESOLVED
            );
            self.headed(ADDED.bold(), "resolved", &rest);
        }
        if !resolved.is_empty() {
            self.line("");
        }
    }

    fn remedy(&mut self, help: &str, fixable: bool) {
        self.help("  help", help);
        if fixable {
            self.field("fix", summary::FIXABLE);
        }
    }

    pub(super) fn remark(&mut self, remark: &Remark) {
        let place = remark
            .location
            .as_ref()
            .map(|at| format!("{}: ", summary::position(at)))
            .unwrap_or_default();
        self.headed(
            tint(remark.severity),
            summary::label(remark.severity),
            &format!("{place}{}", remark.message),
        );
    }

    fn totals(&mut self, report: &Report) {
        let provider_width = self.room(TOTALS_WIDTH).min(MOST_PROVIDER);
        let mut table = text::table(summary::COLUMNS);
        for (provider, numbers) in summary::by_provider(report) {
            let provider = clip(&printable(provider), provider_width).into_owned();
            table.add_row(
                [provider]
                    .into_iter()
                    .chain(numbers.map(|number| number.to_string())),
            );
        }
        table
            .column_iter_mut()
            .skip(1)
            .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
        if !table.is_empty() {
            self.line(&table.to_string());
        }
        for (name, outcome) in roots::outcomes(report) {
            self.headed(BOLD, "root", &format!("{}: {outcome}", printable(name)));
        }
        self.headed(BOLD, "read", &summary::inputs(report));
        self.headed(BOLD, "found", &summary::outcome(report));
        if let Some(reason) = report.incomplete() {
            self.headed(tint(Severity::Warning), "incomplete", reason);
        }
    }
}
