//! The spaces, comments, commas and line breaks between two parts of a file, such as the elements of a list.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    Space,
    LineBreak,
    Comment,
    Comma,
    /// The bracket that opens a block or a list, before its first part.
    Bracket,
}

/// What stands between `at` and the next part.
pub fn trivia(text: &str, mut at: usize) -> impl Iterator<Item = (Gap, Range<usize>)> {
    // A bracket after the opening one, or after a comma, belongs to the next part.
    let mut may_open = true;
    std::iter::from_fn(move || {
        let rest = &text[at..];
        let (gap, length) = match rest.as_bytes() {
            [b'\n', ..] => (Gap::LineBreak, 1),
            [b'\r', b'\n', ..] => (Gap::LineBreak, 2),
            [b' ' | b'\t', ..] => (Gap::Space, 1),
            [b',', ..] => (Gap::Comma, 1),
            [b'(' | b'[' | b'{', ..] if may_open => (Gap::Bracket, 1),
            _ => (Gap::Comment, comment_length(rest)?),
        };
        if gap == Gap::Comma || gap == Gap::Bracket && !rest.starts_with('(') {
            may_open = false;
        }
        at += length;
        Some((gap, at - length..at))
    })
}

/// The length of the comment that `text` starts with, without the line break.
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

/// Where the line of a part that ends at `end` ends, if no other part comes first.
pub fn end_of_line(text: &str, end: usize) -> Option<usize> {
    first(text, end, Gap::LineBreak).map(|line_break| line_break.start)
}

pub fn comma_after(text: &str, end: usize) -> Option<usize> {
    first(text, end, Gap::Comma).map(|comma| comma.start)
}

/// The first gap of a kind between `at` and the next part.
pub fn first(text: &str, at: usize, kind: Gap) -> Option<Range<usize>> {
    trivia(text, at).find_map(|(gap, range)| (gap == kind).then_some(range))
}
