//! The comments, commas and line breaks between the parts of a file, and how a new part fits in among them.

use std::ops::Range;

use super::splice::Splice;
use crate::terraform::config::syntax::{Attribute, Block};

pub const CRAMPED: &str =
    "it shares a line with something else; run `terraform fmt` and give it its own";
const INDENT: &str = "  ";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    Space,
    LineBreak,
    Comment,
    Comma,
    /// One that opens a block or a list, before its first part.
    Bracket,
}

/// What stands between `at` and the next part.
pub fn trivia(text: &str, mut at: usize) -> impl Iterator<Item = (Gap, Range<usize>)> {
    let (mut may_open, mut is_parted) = (true, false);
    std::iter::from_fn(move || {
        let rest = &text[at..];
        let (gap, length) = match rest.as_bytes() {
            [b'\n', ..] => (Gap::LineBreak, 1),
            [b'\r', b'\n', ..] => (Gap::LineBreak, 2),
            [b' ' | b'\t', ..] => (Gap::Space, 1),
            [b',', ..] => (Gap::Comma, 1),
            [b'(' | b'[' | b'{', ..] if may_open && !is_parted => (Gap::Bracket, 1),
            _ => (Gap::Comment, comment_length(rest)?),
        };
        may_open &= gap != Gap::Bracket || rest.starts_with('(');
        is_parted |= gap == Gap::Comma;
        at += length;
        Some((gap, at - length..at))
    })
}

/// Of the comment that `text` starts with, without the line break.
pub fn comment_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'#', ..] | [b'/', b'/', ..] => text.lines().next().map(str::len),
        [b'/', b'*', ..] => Some(text[2..].find("*/")? + 4),
        _ => None,
    }
}

/// The start of the comment lines right above the part that follows `previous`, if that part begins a line.
pub fn comments_above(text: &str, previous: usize) -> Option<usize> {
    let (mut start, mut has_comment) = (None, false);
    for (gap, range) in trivia(text, previous) {
        match gap {
            Gap::LineBreak if start.is_none() || !has_comment => {
                (start, has_comment) = (Some(range.end), false)
            }
            Gap::LineBreak => has_comment = false,
            Gap::Comment => has_comment = true,
            Gap::Comma | Gap::Bracket => start = None,
            Gap::Space => {}
        }
    }
    start
}

/// The line break after a part, if no other part comes first.
fn line_break(text: &str, end: usize) -> Option<Range<usize>> {
    trivia(text, end)
        .find(|(gap, _)| *gap == Gap::LineBreak)
        .map(|(_, range)| range)
}

pub fn end_of_line(text: &str, end: usize) -> Option<usize> {
    line_break(text, end).map(|range| range.start)
}

pub fn comma_after(text: &str, end: usize) -> Option<usize> {
    trivia(text, end)
        .find(|(gap, _)| *gap == Gap::Comma)
        .map(|(_, comma)| comma.start)
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

fn indentation(text: &str, at: usize) -> &str {
    let line = &text[line_start(text, at)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The line break that is in use at a place.
fn newline(text: &str, at: usize) -> &'static str {
    let nearest = text[at..]
        .find('\n')
        .map(|ahead| at + ahead)
        .or_else(|| text.rfind('\n'));
    if nearest.is_some_and(|end| text[..end].ends_with('\r')) {
        "\r\n"
    } else {
        "\n"
    }
}

/// Where an argument's name stands, if it begins a line.
pub fn name_range(text: &str, argument: &Attribute) -> Option<Range<usize>> {
    let value = argument.value.range.start;
    let start = line_start(text, value) + indentation(text, value).len();
    (text[start..value]
        .strip_prefix(argument.name.as_str())?
        .trim()
        == "=")
        .then(|| start..start + argument.name.len())
}

/// Removes an argument. A comment after it keeps the line.
pub fn without(text: &str, argument: &Attribute) -> Option<Splice> {
    let (start, end) = (name_range(text, argument)?.start, argument.value.range.end);
    let range = match trivia(text, end).find(|(gap, _)| *gap != Gap::Space)? {
        (Gap::Comment, comment) => start..comment.start,
        (_, line_break) => line_start(text, start)..line_break.end,
    };
    Some(Splice::new(&argument.file, range, ""))
}

/// Adds a line after a block's last argument.
pub fn with_argument(text: &str, block: &Block, line: &str) -> Splice {
    let last = block
        .body
        .attributes
        .last()
        .map(|argument| &argument.value.range);
    match last.and_then(|last| Some((indentation(text, last.start), end_of_line(text, last.end)?)))
    {
        Some((indent, end)) => Splice::new(
            &block.header.file,
            end..end,
            [newline(text, end), indent, line].concat(),
        ),
        None => with_lines(text, block, &[line]),
    }
}

/// Adds lines at the end of a block. A tab at the start of one stands for a level of indentation.
pub fn with_lines(text: &str, block: &Block, lines: &[&str]) -> Splice {
    let (header, close) = (&block.header, block.end.map_or(text.len(), |end| end - 1));
    let (outer, newline) = (
        indentation(text, header.range.start),
        newline(text, header.range.start),
    );
    let first = block
        .body
        .attributes
        .first()
        .map(|argument| indentation(text, argument.value.range.start));
    let level = first
        .and_then(|it| it.strip_prefix(outer))
        .filter(|it| !it.is_empty())
        .unwrap_or(INDENT);
    let indented = |line: &&str| match line.is_empty() {
        true => newline.to_owned(),
        false => [outer, level, &line.replace('\t', level), newline].concat(),
    };
    let last_line = line_start(text, close);
    if text[last_line..close].trim().is_empty() {
        let is_parted = text[..last_line]
            .lines()
            .next_back()
            .is_some_and(|line| line.trim().is_empty());
        let lines = lines.iter().skip_while(|line| is_parted && line.is_empty());
        return Splice::new(
            &header.file,
            last_line..last_line,
            lines.map(indented).collect::<String>(),
        );
    }
    // A block on one line can hold only one argument.
    let open = trivia(text, header.range.end)
        .find(|(gap, _)| *gap == Gap::Bracket)
        .map_or(close, |(_, it)| it.end);
    let held = Some(text[open..close].trim())
        .filter(|held| !held.is_empty())
        .map(|it| [outer, level, it, newline].concat());
    let lines: String = held.into_iter().chain(lines.iter().map(indented)).collect();
    Splice::new(&header.file, open..close, [newline, &lines, outer].concat())
}

/// Adds an element to an argument that is written as a list.
pub fn with_element(text: &str, list: &Attribute, element: &str) -> Splice {
    let Some(last) = list.value.items().last().map(|item| &item.range) else {
        let open = trivia(text, list.value.range.start)
            .filter(|(gap, _)| *gap == Gap::Bracket)
            .last();
        let inside = open.map_or(list.value.range.start, |(_, bracket)| bracket.end);
        return Splice::new(&list.file, inside..inside, element);
    };
    let begins_line = text[line_start(text, last.start)..last.start]
        .trim()
        .is_empty();
    let comma = comma_after(text, last.end);
    match end_of_line(text, last.end)
        .filter(|end| begins_line && comma.is_none_or(|comma| comma < *end))
    {
        Some(end) => {
            let [between, after] = if comma.is_some() {
                ["", ","]
            } else {
                [",", ""]
            };
            let new = [
                between,
                &text[last.end..end],
                newline(text, end),
                indentation(text, last.start),
                element,
                after,
            ];
            Splice::new(&list.file, last.end..end, new.concat())
        }
        None => Splice::new(&list.file, last.end..last.end, format!(", {element}")),
    }
}
