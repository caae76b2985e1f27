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

    /// Whether the two can both be made, where `next` sorts after this one.
    pub fn ends_before(&self, next: &Self) -> bool {
        self.file != next.file || self.range.end <= next.range.start && self.range != next.range
    }
}

impl Ord for Splice {
    fn cmp(&self, other: &Self) -> Ordering {
        let [own, other] =
            [self, other].map(|Splice { file, range, text }| (file, range.start, range.end, text));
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
    let mut texts = Texts::new();
    for of_file in splices.chunk_by(|a, b| a.file == b.file) {
        let file = &of_file[0].file;
        let old = root_module.text(file).unwrap_or_default();
        texts.insert(file.clone(), in_text(old, of_file).into());
    }
    texts
}

/// Edits one paragraph at a time, since `terraform fmt` aligns from one blank line to the next.
fn in_text(text: &str, splices: &[&Splice]) -> String {
    let blank_lines = align::blank_lines(text);
    let paragraph = |Splice { range, .. }: &Splice| {
        let above = &blank_lines[..blank_lines.partition_point(|at| *at < range.start)];
        let below = &blank_lines[blank_lines.partition_point(|at| *at < range.end)..];
        above.last().map_or(0, |at| *at)..below.first().map_or(text.len(), |at| *at)
    };
    let mut new = String::with_capacity(text.len());
    let mut done = 0;
    for together in splices.chunk_by(|a, b| paragraph(b).start < paragraph(a).end) {
        let range = paragraph(together[0]).start..paragraph(together[together.len() - 1]).end;
        new += &text[done..range.start];
        done = range.end;
        new += &in_paragraph(text, range, together);
    }
    new + &text[done..]
}

/// A paragraph that was aligned is aligned again.
fn in_paragraph(text: &str, range: Range<usize>, splices: &[&Splice]) -> String {
    let mut new = String::new();
    let mut done = range.start;
    for splice in splices {
        new.extend([&text[done..splice.range.start], &splice.text]);
        done = splice.range.end;
    }
    new += &text[done..range.end];
    let old = &text[range];
    if align::aligned(old) == old {
        align::aligned(&new)
    } else {
        new
    }
}
