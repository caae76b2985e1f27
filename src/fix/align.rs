//! The two columns that `terraform fmt` lines up in neighbouring lines: equals signs and trailing comments.

use std::ops::Range;

use super::trivia::comment_length;

/// A line as `terraform fmt` counts them: a heredoc or a long comment belongs to the line where it starts.
#[derive(Default)]
struct Line {
    start: usize,
    is_blank: bool,
    /// The equals sign of an assignment whose brackets close on this line.
    equals: Option<usize>,
    comment: Option<usize>,
}

/// Where each blank line starts.
pub fn blank_lines(text: &str) -> Vec<usize> {
    lines(text)
        .filter(|line| line.is_blank)
        .map(|line| line.start)
        .collect()
}

pub fn aligned(text: &str) -> String {
    line_up(&line_up(text, |line| line.equals), |line| line.comment)
}

/// Pads each run of lines that have the column, so that it starts one space after the widest text before it.
fn line_up(text: &str, column: fn(&Line) -> Option<usize>) -> String {
    let cells: Vec<_> = lines(text)
        .map(|line| column(&line).map(|at| line.start..at))
        .collect();
    let width = |cell: &Range<usize>| text[cell.clone()].trim_end().chars().count();
    let mut new = String::with_capacity(text.len());
    let mut done = 0;
    for run in cells.split(Option::is_none) {
        let widest = run.iter().flatten().map(width).max().unwrap_or_default();
        for cell in run.iter().flatten() {
            new += &text[done..cell.start];
            new += text[cell.clone()].trim_end();
            new += &" ".repeat(widest + 1 - width(cell));
            done = cell.end;
        }
    }
    new + &text[done..]
}

fn lines(text: &str) -> impl Iterator<Item = Line> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let mut line = (at < text.len()).then(|| Line {
            start: at,
            is_blank: true,
            ..Line::default()
        })?;
        let mut depth = 0;
        while let Some(rest @ [first, ..]) = text
            .as_bytes()
            .get(at..)
            .filter(|rest| !rest.starts_with(b"\n"))
        {
            match rest {
                [b'=', b'=' | b'>', ..] => {}
                [b'=', ..] if line.equals.is_none() && !line.is_blank => {
                    (line.equals, depth) = (Some(at), 0)
                }
                [b'#', ..] | [b'/', b'/', ..] if !line.is_blank => line.comment = Some(at),
                [b'(' | b'[' | b'{', ..] => depth += 1,
                [b')' | b']' | b'}', ..] => depth -= 1,
                _ => {}
            }
            line.is_blank &= first.is_ascii_whitespace();
            at += token_length(&text[at..]);
        }
        at += 1;
        Some(Line {
            equals: line.equals.filter(|_| depth == 0),
            ..line
        })
    })
}

/// The length of the comment, heredoc, quoted text or operator that `text` starts with; else of one character.
fn token_length(text: &str) -> usize {
    match text.as_bytes() {
        [b'"', ..] => quoted_length(text),
        [b'<', b'<', ..] => heredoc_length(text),
        [b'=' | b'!' | b'<' | b'>', b'=', ..] => 2,
        _ => comment_length(text).unwrap_or_else(|| text.ceil_char_boundary(1)),
    }
}

fn quoted_length(text: &str) -> usize {
    let (mut at, mut depth) = (1, 0);
    while at < text.len() {
        at += match (&text.as_bytes()[at..], depth) {
            ([b'"', ..], 0) => return at + 1,
            ([b'\\', ..], 0) => 2,
            ([b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..], 0) => 3,
            ([b'$' | b'%', b'{', ..], 0) => {
                depth = 1;
                2
            }
            (_, 0) => 1,
            (inside, _) => {
                depth += i32::from(inside[0] == b'{') - i32::from(inside[0] == b'}');
                token_length(&text[at..])
            }
        };
    }
    text.len()
}

fn heredoc_length(text: &str) -> usize {
    let marker = text
        .lines()
        .next()
        .unwrap_or_default()
        .trim_start_matches(['<', '-'])
        .trim();
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        if length > 0 && line.trim() == marker {
            return length + line.trim_end().len();
        }
        length += line.len();
    }
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_line_up_as_terraform_has_them() {
        let text = "a = \"${f(\"#\")} = #\" # one\nlöng = b == c # two\nopen = [\n]\nx = <<E\nin  = 1\n\nE\nyy = 2\r\n";
        let tidy = "a    = \"${f(\"#\")} = #\" # one\nlöng = b == c          # two\nopen = [\n]\nx  = <<E\nin  = 1\n\nE\nyy = 2\r\n";
        assert_eq!(aligned(text), tidy);
        assert_eq!(blank_lines(text), [0; 0]);
    }
}
