//! Replaces ranges of a text, and leaves every other byte.

use std::cmp::Ordering;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::align;
use crate::terraform::RootModule;
use crate::terraform::config::Texts;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    pub file: Arc<Path>,
    pub range: Range<usize>,
    pub text: String,
}

impl Splice {
    pub fn new(file: &Arc<Path>, range: Range<usize>, text: impl Into<String>) -> Self {
        Self {
            file: file.clone(),
            range,
            text: text.into(),
        }
    }
}

impl Ord for Splice {
    fn cmp(&self, other: &Self) -> Ordering {
        let [own, other] =
            [self, other].map(|it| (&it.file, it.range.start, it.range.end, &it.text));
        own.cmp(&other)
    }
}

impl PartialOrd for Splice {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The new text of each file. The splices do not overlap.
pub fn apply(root_module: &RootModule, mut splices: Vec<&Splice>) -> Texts {
    splices.sort();
    let edit = |splices: &[&Splice]| {
        let file = &splices[0].file;
        (
            file.clone(),
            in_text(root_module.text(file).unwrap_or_default(), splices).into(),
        )
    };
    splices
        .chunk_by(|a, b| a.file == b.file)
        .map(edit)
        .collect()
}

/// Alignment reaches from one blank line to the next, and is kept up wherever it was in order.
fn in_text(text: &str, splices: &[&Splice]) -> String {
    let blanks = align::blank_lines(text);
    let around = |Splice { range, .. }: &Splice| {
        let start = blanks[..blanks.partition_point(|at| *at < range.start)]
            .last()
            .map_or(0, |at| *at);
        start
            ..blanks
                .get(blanks.partition_point(|at| *at < range.end))
                .map_or(text.len(), |at| *at)
    };
    let (mut new, mut done) = (String::with_capacity(text.len()), 0);
    for together in splices.chunk_by(|a, b| around(b).start < around(a).end) {
        let whole = around(together[0]).start..around(together[together.len() - 1]).end;
        let (mut paragraph, mut at) = (String::new(), whole.start);
        for splice in together {
            paragraph.extend([&text[at..splice.range.start], &splice.text]);
            at = splice.range.end;
        }
        paragraph += &text[at..whole.end];
        let was_aligned = align::aligned(&text[whole.clone()]) == text[whole.clone()];
        new.extend([
            &text[done..whole.start],
            &if was_aligned {
                align::aligned(&paragraph)
            } else {
                paragraph
            },
        ]);
        done = whole.end;
    }
    new + &text[done..]
}
