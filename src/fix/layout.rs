//! Adds and removes lines, with the indentation and the line breaks of their neighbours.

use std::ops::Range;

use super::splice::Splice;
use super::trivia::{self, Gap, comma_after, end_of_line, trivia};
use crate::terraform::config::syntax::{Attribute, Block};

const INDENT: &str = "  ";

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
    let after_name = text[start..value].strip_prefix(argument.name.as_str())?;
    (after_name.trim() == "=").then(|| start..start + argument.name.len())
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
    if let Some(last) = block.body.attributes.last()
        && let Some(end) = end_of_line(text, last.value.range.end)
    {
        let indent = indentation(text, last.value.range.start);
        let new = [newline(text, end), indent, line].concat();
        return Splice::new(&block.header.file, end..end, new);
    }
    with_lines(text, block, &[line])
}

/// Adds lines at the end of a block. A tab at the start of one stands for a level of indentation.
pub fn with_lines(text: &str, block: &Block, lines: &[&str]) -> Splice {
    let header = &block.header;
    let outer = indentation(text, header.range.start);
    let newline = newline(text, header.range.start);
    let level = indentation_level(text, block);
    let indented = |line: &&str| {
        if line.is_empty() {
            newline.to_owned()
        } else {
            [outer, level, &line.replace('\t', level), newline].concat()
        }
    };
    let close = block.end.map_or(text.len(), |end| end - 1);
    let last_line = line_start(text, close);
    if text[last_line..close].trim().is_empty() {
        let line_above = text[..last_line].lines().next_back();
        let has_blank = line_above.is_some_and(|line| line.trim().is_empty());
        let lines = lines.iter().skip_while(|line| has_blank && line.is_empty());
        let new: String = lines.map(indented).collect();
        return Splice::new(&header.file, last_line..last_line, new);
    }
    // A block on one line can hold only one argument, so it is spread over several.
    let bracket = trivia::first(text, header.range.end, Gap::Bracket);
    let open = bracket.map_or(close, |bracket| bracket.end);
    let mut new = newline.to_owned();
    let argument = text[open..close].trim();
    if !argument.is_empty() {
        new.extend([outer, level, argument, newline]);
    }
    new.extend(lines.iter().map(indented));
    Splice::new(&header.file, open..close, new + outer)
}

/// Adds lines below a top-level block, and below any comment on its last line.
pub fn after_block(text: &str, block: &Block, lines: &[String]) -> Splice {
    let end = block.end.and_then(|end| end_of_line(text, end));
    let end = end.unwrap_or(text.len());
    let newline = newline(text, end);
    let new: String = lines.iter().flat_map(|line| [newline, line]).collect();
    Splice::new(&block.header.file, end..end, new)
}

/// How much further than its header a block's first argument is indented.
fn indentation_level<'t>(text: &'t str, block: &Block) -> &'t str {
    let outer = indentation(text, block.header.range.start);
    let first = block.body.attributes.first();
    let inner = first.map_or("", |argument| indentation(text, argument.value.range.start));
    match inner.strip_prefix(outer) {
        Some("") | None => INDENT,
        Some(level) => level,
    }
}

/// Adds an element to an argument that is written as a list.
pub fn with_element(text: &str, list: &Attribute, element: &str) -> Splice {
    let Some(last) = list.value.items().last().map(|item| &item.range) else {
        let start = list.value.range.start;
        let brackets = trivia(text, start).filter(|(gap, _)| *gap == Gap::Bracket);
        let inside = brackets.last().map_or(start, |(_, bracket)| bracket.end);
        return Splice::new(&list.file, inside..inside, element);
    };
    let before_last = &text[line_start(text, last.start)..last.start];
    let comma = comma_after(text, last.end);
    let has_own_line =
        |end: &usize| before_last.trim().is_empty() && comma.is_none_or(|comma| comma < *end);
    let Some(end) = end_of_line(text, last.end).filter(has_own_line) else {
        return Splice::new(&list.file, last.end..last.end, format!(", {element}"));
    };
    let rest_of_line = &text[last.end..end];
    let new_line = [newline(text, end), before_last, element].concat();
    let new = if comma.is_some() {
        format!("{rest_of_line}{new_line},")
    } else {
        format!(",{rest_of_line}{new_line}")
    };
    Splice::new(&list.file, last.end..end, new)
}
