//! What goes to standard error.

use super::page::{Page, UNTINTED, tint};
use super::{Style, help};
use crate::error::Error;
use crate::model::Severity;

const INDENT: &str = "  ";

pub fn render_error(error: &Error, style: Style) -> String {
    let mut page = Page::unwrapped_in_log(style);
    let mut causes = error.cause.lines();
    let first = format!("{}: {}", error.subject, causes.next().unwrap_or_default());
    page.headed(tint(Severity::Error), "error", &first);
    for line in causes {
        page.indented(INDENT.len(), line);
    }
    page.help("help", &error.help);
    page.text
}

/// Wraps headings and the indented lines below them. Those that are code stay whole.
pub fn render_message(text: &str, style: Style) -> String {
    let mut page = Page::new(style);
    for line in text.lines() {
        match line.strip_prefix(INDENT) {
            Some(body) if help::is_code(body) => page.line(line),
            Some(body) => page.indented(INDENT.len(), body),
            None => page.heading(None, UNTINTED, line),
        }
    }
    page.text
}
