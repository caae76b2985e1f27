//! Breaking text into lines.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::text::{guarded, printable};

/// Printable lines, broken at the text's own line breaks and between words. None begins a workflow command.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for written in text.lines() {
        let mut line = String::new();
        let mut length = 0;
        for word in words(&printable(written), width) {
            let may_lead = !word.starts_with(|first: char| first == ':' || first.is_whitespace());
            if may_lead && length > 0 && length + word.trim_end().width() > width {
                lines.push(guarded(&line));
                (line, length) = (String::new(), 0);
            }
            line += word;
            length += word.width();
        }
        lines.push(guarded(&line));
    }
    lines
}

/// Each with the space after it. A command between backticks counts as one word where it fits on a line.
fn words(line: &str, width: usize) -> Vec<&str> {
    let mut quoted = false;
    let ends_span = |next| {
        quoted ^= next == '`';
        next == ' ' && !quoted
    };
    let mut words = Vec::new();
    for span in line.split_inclusive(ends_span) {
        if span.trim_end().width() <= width && span.matches('`').count() % 2 == 0 {
            words.push(span);
        } else {
            words.extend(span.split_inclusive(' '));
        }
    }
    words
}

/// A line from [`wrap`] in pieces that fit. A long address or path breaks after a `.` or `/` where it can.
pub fn split_to_fit(line: &str, width: usize) -> Vec<String> {
    let mut pieces = Vec::new();
    let mut rest = line;
    // One column is kept for the backslash that `guarded` may add.
    let room = |rest: &str| width - usize::from(rest.trim_start().starts_with("::"));
    while leading(rest, room(rest)).len() < rest.len() {
        let fitting = leading(rest, room(rest));
        let end = match fitting.rfind(['.', '/', ',']) {
            Some(mark) if mark > fitting.len() / 2 => mark + 1,
            _ => fitting.len(),
        };
        pieces.push(guarded(&rest[..end]));
        rest = &rest[end..];
    }
    pieces.push(guarded(rest));
    pieces
}

/// As much of the start of the text as fits in `width` columns.
pub fn leading(text: &str, width: usize) -> &str {
    let mut used = 0;
    let overflows = |next: char| {
        used += next.width().unwrap_or(0);
        used > width
    };
    &text[..text.find(overflows).unwrap_or(text.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_line_begins_with_a_command() {
        assert_eq!(wrap("open to ::/0 again", 7), ["open to ::/0", "again"]);
        assert_eq!(wrap("a\n  ::error::b", 80), ["a", r"\  ::error::b"]);
        assert_eq!(split_to_fit("abcd::e::f", 4), ["abcd", r"\::e", r"\::f"]);
    }

    #[test]
    fn a_command_stays_on_one_line_where_it_fits() {
        assert_eq!(wrap("then run `a b c`.", 12), ["then run", "`a b c`."]);
        assert_eq!(wrap("`aa bb cc`", 6), ["`aa bb", "cc`"]);
    }

    #[test]
    fn a_long_word_breaks_at_a_dot_and_by_columns() {
        assert_eq!(split_to_fit("module.web.a", 9), ["module.", "web.a"]);
        assert_eq!(split_to_fit("名名名名名", 6), ["名名名", "名名"]);
    }
}
