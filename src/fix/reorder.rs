//! Moves blocks, or the elements of a list, each with its comments.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::SkipReason;
use super::layout::{self, Gap, trivia};
use super::splice::Splice;
use crate::terraform::config::syntax::{Block, Expr};

/// `order` holds the present positions, as they are to follow each other.
pub fn blocks(
    text: &str,
    holder: &Block,
    blocks: &[&Block],
    order: &[usize],
) -> Result<Splice, SkipReason> {
    let mut ends: Vec<_> = holder
        .body
        .attributes
        .iter()
        .map(|attribute| attribute.value.range.end)
        .collect();
    ends.extend(
        holder
            .body
            .blocks
            .iter()
            .filter_map(|block| block.end)
            .chain([holder.header.range.end]),
    );
    ends.sort_unstable();
    let with_comments = |block: &&Block| {
        let range = block.span()?.range;
        let previous = ends[..ends.partition_point(|end| *end <= range.start)].last()?;
        Some(layout::comments_above(text, *previous)?..layout::end_of_line(text, range.end)?)
    };
    let slots: Vec<_> = blocks
        .iter()
        .map(with_comments)
        .collect::<Option<_>>()
        .ok_or(layout::CRAMPED)?;
    Ok(refill(text, &holder.header.file, &slots, |slot| {
        text[slots[order[slot]].clone()].to_owned()
    }))
}

pub fn elements(
    text: &str,
    file: &Arc<Path>,
    list: &Expr,
    order: &[usize],
) -> Result<Splice, SkipReason> {
    let items: Vec<_> = list.items().iter().map(|item| item.range.clone()).collect();
    if items
        .iter()
        .any(|item| text[item.clone()].starts_with("<<"))
    {
        return Err("its elements are heredocs".into());
    }
    let previous = |position: usize| {
        position
            .checked_sub(1)
            .map_or(list.range.start, |before| items[before].end)
    };
    let on_own_lines = |(position, item): (usize, &Range<usize>)| {
        let lines =
            layout::comments_above(text, previous(position))?..layout::end_of_line(text, item.end)?;
        let comma = layout::comma_after(text, item.end);
        comma
            .is_none_or(|comma| comma < lines.end)
            .then_some((lines, comma))
    };
    if let Some((slots, commas)) = items
        .iter()
        .enumerate()
        .map(on_own_lines)
        .collect::<Option<(Vec<_>, Vec<_>)>>()
    {
        return Ok(refill(text, file, &slots, |slot| {
            let (moved, comma) = (&slots[order[slot]], commas[order[slot]]);
            let mut lines = text[moved.clone()].to_owned();
            match (comma, commas[slot]) {
                (Some(comma), None) => _ = lines.remove(comma - moved.start),
                (None, Some(_)) => lines.insert(items[order[slot]].end - moved.start, ','),
                _ => {}
            }
            lines
        }));
    }
    let in_shared_line = |(position, item): (usize, &Range<usize>)| {
        let (before, after) = (
            Vec::from_iter(trivia(text, previous(position))),
            Vec::from_iter(trivia(text, item.end)),
        );
        let has = |gaps: &[(Gap, _)], wanted| gaps.iter().any(|(gap, _)| *gap == wanted);
        let is_comment = |(gap, _): &&(Gap, Range<usize>)| *gap == Gap::Comment;
        let leading = before
            .iter()
            .rev()
            .take_while(|(gap, _)| !matches!(gap, Gap::Comma | Gap::Bracket));
        let trailing = after.iter().take_while(|(gap, _)| *gap != Gap::Comma);
        let start = leading
            .filter(is_comment)
            .last()
            .map_or(item.start, |(_, comment)| comment.start);
        let end = trailing
            .filter(is_comment)
            .last()
            .map_or(item.end, |(_, comment)| comment.end);
        [before, after]
            .iter()
            .all(|it| !(has(it, Gap::Comment) && has(it, Gap::LineBreak)))
            .then_some(start..end)
    };
    let slots = items
        .iter()
        .enumerate()
        .map(in_shared_line)
        .collect::<Option<Vec<_>>>();
    let slots =
        slots.ok_or("its elements share lines with comments that may belong to any of them")?;
    Ok(refill(text, file, &slots, |slot| {
        text[slots[order[slot]].clone()].to_owned()
    }))
}

/// What lies between the slots stays.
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
