//! One edit, and the findings that ask for it.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::HashMap;

use super::blocks::BlockId;
use super::skip::SkipReason;
use super::splice::Splice;
use crate::model::{Address, AttributePath, Finding, Repair};

/// The edit of one argument of one block. It serves all instances of the block, since they share its text.
pub struct EditRequest<'f> {
    /// Its position among the requests of its round.
    pub number: usize,
    pub block: BlockId,
    pub argument: &'f str,
    pub findings: Vec<&'f Finding>,
    /// What it is to do to each instance. A reference to a parent is for all, though only some may have a finding.
    pub repairs: Vec<(Address, Repair)>,
    /// No splices where the configuration has the edit already.
    pub edit: Result<Vec<Splice>, SkipReason>,
}

impl EditRequest<'_> {
    pub fn splices(&self) -> &[Splice] {
        self.edit.as_deref().unwrap_or_default()
    }

    /// It gives the argument another value, rather than a reference to a parent.
    pub fn changes_value(&self) -> bool {
        let first = self.repairs.first();
        first.is_some_and(|(_, repair)| repair.parent().is_none())
    }
}

/// The top-level argument that a finding is about; empty for a whole resource.
pub fn argument(finding: &Finding) -> &str {
    finding.written_path().map_or("", AttributePath::root)
}

/// What a finding is about, whichever rule reports it.
pub fn topic(finding: &Finding) -> (&Address, &str) {
    (&finding.address, argument(finding))
}

/// The requests that can be carried out side by side. The others wait for the next round.
pub fn without_overlap<'r, 'f>(requests: &'r [EditRequest<'f>]) -> Vec<&'r EditRequest<'f>> {
    let mut taken = TakenRanges::default();
    let mut chosen = Vec::new();
    for request in requests {
        let splices = request.splices();
        if !splices.is_empty() && !splices.iter().any(|splice| taken.touches(splice)) {
            taken.add(splices);
            chosen.push(request);
        }
    }
    chosen
}

/// For each file, the end of each range by its start.
#[derive(Default)]
struct TakenRanges<'s>(HashMap<&'s Path, BTreeMap<usize, usize>>);

impl<'s> TakenRanges<'s> {
    fn touches(&self, Splice { file, range, .. }: &Splice) -> bool {
        let ranges = self.0.get(&**file);
        let nearest = ranges.and_then(|ranges| ranges.range(..=range.end).next_back());
        nearest.is_some_and(|(_, end)| *end >= range.start)
    }

    fn add(&mut self, splices: &'s [Splice]) {
        for Splice { file, range, .. } in splices {
            let ranges = self.0.entry(file).or_default();
            ranges.insert(range.start, range.end);
        }
    }
}
