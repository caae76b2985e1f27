//! One file per output format. Every string in a report may come from a state or an API, and each format keeps it text.

mod detail;
mod diff;
mod excerpt;
mod github;
mod human;
mod json;
mod junit;
pub mod manual;
mod markdown;
mod page;
mod sarif;
mod summary;
#[cfg(test)]
mod tests;
pub mod text;

use clap::ValueEnum;

pub use detail::render as render_detail;
pub use human::render_error;
pub use summary::label as severity_label;

use crate::model::Report;
use crate::policy::FailOn;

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
    /// JUnit XML, with a test case for each resource
    Junit,
}

/// How the human format looks.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub color: bool,
    /// The columns that a line may take.
    pub width: usize,
}

/// The whole report, ending in a line break.
pub fn render(report: &Report, format: Format, style: Style, fail_on: FailOn) -> String {
    match format {
        Format::Human => human::render(report, style),
        Format::Json => json::render(report),
        Format::Markdown => markdown::render(report),
        Format::Sarif => sarif::render(report),
        Format::Github => github::render(report),
        Format::Junit => junit::render(report, fail_on),
    }
}
