//! Lines of text for a terminal or a log, wrapped and perhaps in colour.

use anstyle::AnsiColor;
use unicode_width::UnicodeWidthStr;

use super::Style;
use super::help::{self, Part};
use super::text::{guarded, printable};
use super::wrap::{split_to_fit, wrap};
use crate::model::Severity;

pub const BOLD: anstyle::Style = anstyle::Style::new().bold();
pub const FIELD: anstyle::Style = AnsiColor::Cyan.on_default();
pub const UNTINTED: anstyle::Style = anstyle::Style::new();
const LEAST_WIDTH: usize = 40;
/// Longer lines of prose are hard to read, however wide the terminal.
const MOST_WIDTH: usize = 120;
/// What a deeply indented line still gets for its text.
const LEAST_ROOM: usize = 10;
/// Where a heading goes on after its first line.
const CONTINUATION: usize = 2;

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
    /// The columns that a paragraph takes.
    width: usize,
}

impl Page {
    pub fn new(style: Style) -> Self {
        Self {
            text: String::new(),
            style,
            width: style.columns().clamp(LEAST_WIDTH, MOST_WIDTH),
        }
    }

    /// A page that wraps nothing in a log, so that a path or a command can be searched for.
    pub fn unwrapped_in_log(style: Style) -> Self {
        let mut page = Self::new(style);
        if style.is_log() {
            page.width = usize::MAX;
        }
        page
    }

    pub fn indented(&mut self, indent: usize, text: &str) {
        self.hanging(" ".repeat(indent), indent, text);
    }

    pub fn bullet(&mut self, indent: usize, text: &str) {
        self.hanging(format!("{}- ", " ".repeat(indent)), indent + 2, text);
    }

    pub fn field(&mut self, name: &str, text: &str) {
        let lead = format!("{}: ", self.paint(FIELD, &format!("{name:>6}")));
        self.hanging(lead, name.len().max(6) + 2, text);
    }

    /// `name: text`, wrapped under the start of the text. Its code is never wrapped, so that it can be copied.
    pub fn help(&mut self, name: &str, text: &str) {
        let indent = name.len() + 2;
        let mut lead = Some(format!("{}: ", self.paint(FIELD, name)));
        for part in help::parts(text) {
            match part {
                Part::Prose("") => self.line(""),
                Part::Prose(line) => {
                    let lead = lead.take().unwrap_or_else(|| " ".repeat(indent));
                    self.hanging(lead, indent, line);
                }
                Part::Code(lines) => {
                    if let Some(lead) = lead.take() {
                        self.line(lead.trim_end());
                    }
                    self.code(indent, &lines);
                }
            }
        }
    }

    /// The block moves left as far as it must to fit.
    fn code(&mut self, indent: usize, lines: &[&str]) {
        let lines: Vec<_> = lines.iter().map(|line| guarded(&printable(line))).collect();
        let longest = lines.iter().map(|line| line.width()).max().unwrap_or(0);
        let margin = " ".repeat(indent.min(self.width.saturating_sub(longest)));
        for line in lines {
            self.line(format!("{margin}{line}").trim_end());
        }
    }

    /// `lead` takes the first `indent` columns of the first line.
    pub fn hanging(&mut self, mut lead: String, indent: usize, text: &str) {
        for line in self.wrapped(text, indent) {
            self.line(format!("{lead}{line}").trim_end());
            lead = " ".repeat(indent);
        }
    }

    fn wrapped(&self, text: &str, indent: usize) -> Vec<String> {
        let room = self.room(indent);
        let lines = wrap(text, room);
        if self.style.is_log() {
            return lines;
        }
        let pieces = lines.iter().flat_map(|line| split_to_fit(line, room));
        pieces.collect()
    }

    /// `name: text`. In a log it is one line, which `grep` finds whole.
    pub fn headed(&mut self, tint: anstyle::Style, name: &str, text: &str) {
        self.heading(Some((tint, name)), UNTINTED, text);
    }

    /// A line that begins at the margin, perhaps with a name. Only a terminal's width breaks it.
    pub fn heading(
        &mut self,
        name: Option<(anstyle::Style, &str)>,
        tint: anstyle::Style,
        text: &str,
    ) {
        let (label, lead) = match name {
            Some((tint, name)) => (format!("{name}: "), format!("{}: ", self.paint(tint, name))),
            None => Default::default(),
        };
        let whole = format!("{label}{}", printable(text));
        let lines = if self.style.is_log() || whole.width() <= self.width {
            vec![guarded(&whole)]
        } else {
            self.wrapped(&whole, CONTINUATION)
        };
        for (position, line) in lines.iter().enumerate() {
            let (lead, rest) = match line.strip_prefix(label.trim_end()) {
                _ if position > 0 => (" ".repeat(CONTINUATION), line.as_str()),
                Some("") => (lead.trim_end().to_owned(), ""),
                Some(rest) => (lead.clone(), rest.strip_prefix(' ').unwrap_or(rest)),
                None => (String::new(), line.as_str()),
            };
            self.line(&format!("{lead}{}", self.paint(tint, rest)));
        }
    }

    pub fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    pub fn room(&self, indent: usize) -> usize {
        self.width.saturating_sub(indent).max(LEAST_ROOM)
    }

    pub fn paint(&self, tint: anstyle::Style, text: &str) -> String {
        if self.style.color {
            format!("{tint}{text}{tint:#}")
        } else {
            text.to_owned()
        }
    }
}
