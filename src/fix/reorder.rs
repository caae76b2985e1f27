//! Moves blocks, or the elements of a list, each with its comments.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::skip::{SHARES_LINE, SkipReason};
use super::splice::Splice;
use super::trivia::{Gap, comma_after, comments_above, end_of_line, trivia};
use crate::terraform::config::syntax::{Block, Body, Expr};

/// `order` holds the present positions, as they are to follow each other.
pub fn blocks(
    text: &str,
    holder: &Block,
    blocks: &[&Block],
    order: &[usize],
) -> Result<Splice, SkipReason> {
    let Body {
        attributes,
        blocks: nested,
    } = &holder.body;
    let mut ends = vec![holder.header.range.end];
    ends.extend(attributes.iter().map(|attribute| attribute.value.range.end));
    ends.extend(nested.iter().filter_map(|block| block.end));
    ends.sort_unstable();
    let with_comments = |block: &&Block| {
        let range = block.span()?.range;
        let previous = ends[..ends.partition_point(|end| *end <= range.start)].last()?;
        Some(comments_above(text, *previous)?..end_of_line(text, range.end)?)
    };
    let slots: Option<Vec<_>> = blocks.iter().map(with_comments).collect();
    let slots = slots.ok_or(SHARES_LINE)?;
    Ok(permute(text, &holder.header.file, &slots, order))
}

pub fn elements(
    text: &str,
    file: &Arc<Path>,
    list: &Expr,
    order: &[usize],
) -> Result<Splice, SkipReason> {
    let mut elements = Vec::new();
    let mut previous = list.range.start;
    for Expr { range, .. } in list.items() {
        if text[range.clone()].starts_with("<<") {
            return Err("its elements are heredocs".into());
        }
        elements.push(Element {
            range: range.clone(),
            previous,
        });
        previous = range.end;
    }
    let own_lines = elements.iter().map(|element| element.own_lines(text));
    if let Some(slots) = own_lines.collect::<Option<Vec<_>>>() {
        return Ok(refill(text, file, &slots, |slot| {
            let moved = order[slot];
            let needs_comma = elements[slot].comma(text).is_some();
            elements[moved].lines_with_comma(text, &slots[moved], needs_comma)
        }));
    }
    let inline = elements
        .iter()
        .map(|element| element.with_inline_comments(text));
    let slots: Vec<_> = inline
        .collect::<Option<_>>()
        .ok_or("its elements share lines with comments that may belong to any of them")?;
    Ok(permute(text, file, &slots, order))
}

struct Element {
    range: Range<usize>,
    /// Where the element before it ends, or else where the list starts.
    previous: usize,
}

impl Element {
    fn comma(&self, text: &str) -> Option<usize> {
        comma_after(text, self.range.end)
    }

    /// Its lines and the comment lines above them, unless it shares one with another element or its comma stands apart.
    fn own_lines(&self, text: &str) -> Option<Range<usize>> {
        let lines = comments_above(text, self.previous)?..end_of_line(text, self.range.end)?;
        let holds_comma = self.comma(text).is_none_or(|comma| comma < lines.end);
        holds_comma.then_some(lines)
    }

    /// The text of its `lines`, with or without a comma, as its new place needs.
    fn lines_with_comma(&self, text: &str, lines: &Range<usize>, needs_comma: bool) -> String {
        let mut new = text[lines.clone()].to_owned();
        match self.comma(text) {
            Some(comma) if !needs_comma => _ = new.remove(comma - lines.start),
            None if needs_comma => new.insert(self.range.end - lines.start, ','),
            _ => {}
        }
        new
    }

    /// The element and the comments between it and the commas around it. `None` where a comment stands beside a
    /// line break, and so may be about a neighbour.
    fn with_inline_comments(&self, text: &str) -> Option<Range<usize>> {
        let before = Vec::from_iter(trivia(text, self.previous));
        let after = Vec::from_iter(trivia(text, self.range.end));
        for gaps in [&before, &after] {
            let has = |kind| gaps.iter().any(|(gap, _)| *gap == kind);
            if has(Gap::Comment) && has(Gap::LineBreak) {
                return None;
            }
        }
        let leading = before.iter().rev();
        let leading = leading.take_while(|(gap, _)| !matches!(gap, Gap::Comma | Gap::Bracket));
        let trailing = after.iter().take_while(|(gap, _)| *gap != Gap::Comma);
        let mut range = self.range.clone();
        for (gap, at) in leading.chain(trailing) {
            if *gap == Gap::Comment {
                range = range.start.min(at.start)..range.end.max(at.end);
            }
        }
        Some(range)
    }
}

fn permute(text: &str, file: &Arc<Path>, slots: &[Range<usize>], order: &[usize]) -> Splice {
    refill(text, file, slots, |slot| {
        text[slots[order[slot]].clone()].to_owned()
    })
}

/// Gives each slot new content, and keeps the text between the slots.
fn refill(
    text: &str,
    file: &Arc<Path>,
    slots: &[Range<usize>],
    content: impl Fn(usize) -> String,
) -> Splice {
    let start = slots.first().map_or(0, |slot| slot.start);
    let (mut new, mut end) = (String::new(), start);
    for (position, slot) in slots.iter().enumerate() {
        new += &text[end..slot.start];
        new += &content(position);
        end = slot.end;
    }
    Splice::new(file, start..end, new)
}
