//! One file per output format. Every string in a report may come from a state or an API, and each format keeps it text.

mod detail;
mod diff;
mod excerpt;
mod fingerprint;
mod github;
mod gitlab;
mod help;
mod human;
mod json;
mod junit;
pub mod manual;
mod markdown;
mod message;
mod page;
mod plan_tree;
mod roots;
mod sarif;
mod summary;
#[cfg(test)]
mod tests;
pub mod text;
mod wrap;

use clap::ValueEnum;

pub use detail::render as render_detail;
pub use message::{render_error, render_message};
pub use summary::label as severity_label;

use crate::model::Report;
use crate::policy::{FailOn, Resolved};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// For a terminal or a log
    Human,
    /// For scripts
    Json,
    /// For a pull-request comment or a step summary
    Markdown,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations in GitHub Actions
    Github,
    /// A Code Quality report for GitLab CI
    Gitlab,
    /// JUnit XML, with a test case for each resource
    Junit,
}

/// How the human format looks.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub color: bool,
    /// The columns that a line may take, or [`Style::LOG`].
    pub width: usize,
}

impl Style {
    /// The width of a pipe or a file. Paragraphs are wrapped there, and headings and words are not.
    pub const LOG: usize = usize::MAX;
    const LOG_COLUMNS: usize = 110;

    fn is_log(self) -> bool {
        self.width == Self::LOG
    }

    fn columns(self) -> usize {
        if self.is_log() {
            Self::LOG_COLUMNS
        } else {
            self.width
        }
    }
}

/// What a run's findings were held against.
#[derive(Clone, Copy, Default)]
pub struct Gate<'a> {
    pub fail_on: FailOn,
    pub allow_incomplete: bool,
    /// The baseline's entries that have been mended.
    pub resolved: &'a [Resolved],
}

/// The whole report, ending in a line break.
pub fn render(report: &Report, format: Format, style: Style, gate: Gate) -> String {
    match format {
        Format::Human => human::render(report, gate.resolved, style),
        Format::Json => json::render(report, gate.resolved),
        Format::Markdown => markdown::render(report, gate.resolved),
        Format::Sarif => sarif::render(report, gate.allow_incomplete),
        Format::Github => github::render(report),
        Format::Gitlab => gitlab::render(report),
        Format::Junit => junit::render(report, gate.fail_on),
    }
}
