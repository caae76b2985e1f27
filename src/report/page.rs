//! Lines of text for a terminal, wrapped and perhaps in colour.

use anstyle::AnsiColor;

use super::Style;
use super::text::{self, printable};
use crate::model::Severity;

pub const BOLD: anstyle::Style = anstyle::Style::new().bold();
pub const FIELD: anstyle::Style = AnsiColor::Cyan.on_default();
const LEAST_WIDTH: usize = 40;
/// Longer lines of prose are hard to read, however wide the terminal.
const MOST_WIDTH: usize = 120;

pub fn tint(severity: Severity) -> anstyle::Style {
    let color = match severity {
        Severity::Error => AnsiColor::Red,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Note => AnsiColor::Blue,
    };
    color.on_default().bold()
}

pub struct Page {
    pub text: String,
    pub style: Style,
}

impl Page {
    pub fn new(style: Style) -> Self {
        Self {
            text: String::new(),
            style: Style {
                width: style.width.clamp(LEAST_WIDTH, MOST_WIDTH),
                ..style
            },
        }
    }

    pub fn unwrapped(style: Style) -> Self {
        Self {
            text: String::new(),
            style: Style {
                width: usize::MAX,
                ..style
            },
        }
    }

    pub fn indented(&mut self, indent: usize, text: &str) {
        self.hanging(" ".repeat(indent), indent, text);
    }

    pub fn bullet(&mut self, indent: usize, text: &str) {
        self.hanging(format!("{}- ", " ".repeat(indent)), indent + 2, text);
    }

    pub fn field(&mut self, name: &str, text: &str) {
        self.paragraph(FIELD, &format!("{name:>6}"), text);
    }

    /// `name: text`, wrapped under the start of the text.
    pub fn paragraph(&mut self, tint: anstyle::Style, name: &str, text: &str) {
        self.hanging(
            format!("{}: ", self.paint(tint, name)),
            name.len() + 2,
            text,
        );
    }

    fn hanging(&mut self, mut lookup: String, indent: usize, text: &str) {
        for line in text::wrap(text, self.room(indent)) {
            self.line(format!("{lookup}{line}").trim_end());
            lookup = " ".repeat(indent);
        }
    }

    /// `name: text` on one line, which `grep` finds whole.
    pub fn headed(&mut self, tint: anstyle::Style, name: &str, text: &str) {
        self.line(&format!("{}: {}", self.paint(tint, name), printable(text)));
    }

    pub fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    pub fn room(&self, indent: usize) -> usize {
        self.style.width - indent
    }

    pub fn paint(&self, tint: anstyle::Style, text: &str) -> String {
        if self.style.color {
            format!("{tint}{text}{tint:#}")
        } else {
            text.to_owned()
        }
    }
}
