//! What `fix` did and what it left, and the words for both.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::hcl;
use super::request::topic;
use super::skip::SkipReason;
use crate::model::{Finding, Kind, Repair};
use crate::phrase::{count, some_of};
use crate::terraform::config::Texts;

const MOST_NAMED: usize = 5;

/// What `fix` does for one root module.
#[derive(Default)]
pub struct Fixes {
    /// The new text of each file that changes.
    pub texts: Texts,
    pub(super) made: Vec<Finding>,
    /// What is still found after the edits, with a reason where an edit was refused.
    pub(super) left: Vec<(Finding, Option<SkipReason>)>,
}

impl Fixes {
    /// A heading and a body for each edit, and for each step that is left to the user.
    pub fn reasons(&self, is_written: bool) -> Vec<(String, String)> {
        let verb = if is_written { "fixed" } else { "fix" };
        let mut paragraphs = Vec::new();
        for finding in &self.made {
            let heading = format!("{verb}[{}]: {}", finding.rule, place(finding));
            let body = match &finding.repair {
                Some(Repair::Move(new)) => format!("A `moved` block keeps the object, as {new}."),
                _ => format!("{}.", finding.detail),
            };
            paragraphs.push((heading, body));
        }
        let mut places_by_step: IndexMap<_, Vec<_>> = IndexMap::new();
        for (finding, reason) in self.for_the_user() {
            let body = match reason {
                Some(reason) => format!("Not edited: {reason}.\n{}", step(finding)),
                None => step(finding),
            };
            let places = places_by_step.entry((finding.rule, body)).or_default();
            places.push(place(finding));
        }
        for ((rule, body), places) in places_by_step {
            let places = some_of(places.iter(), MOST_NAMED);
            paragraphs.push((format!("to do[{rule}]: {places}"), body));
        }
        paragraphs
    }

    /// One sentence that counts the edits and what is left.
    pub fn tally(&self, is_written: bool) -> String {
        let made = self.made.iter().map(topic).collect::<HashSet<_>>().len();
        let (findings, files) = (count(made, "finding"), count(self.texts.len(), "file"));
        let mut tally = match (made, is_written) {
            (0, _) => "Nothing to edit".to_owned(),
            (_, true) => format!("Fixed {findings} in {files}"),
            (_, false) => format!("The edits fix {findings} in {files}, and --write makes them"),
        };
        let left = self.for_the_user().count();
        if left > 0 {
            tally += &format!("; {} left to you", count(left, "finding"));
        }
        if self.left.len() > left {
            tally += &format!(
                "; `tfaudit check` shows {} of real drift",
                count(self.left.len() - left, "finding")
            );
        }
        tally + "."
    }

    fn for_the_user(&self) -> impl Iterator<Item = &(Finding, Option<SkipReason>)> {
        self.left
            .iter()
            .filter(|(finding, _)| finding.rule.kind() != Kind::Drift)
    }
}

/// Lines move with each round, so only the file is named.
fn place(finding: &Finding) -> String {
    let mut place = finding.address.to_string();
    if let Some(path) = &finding.attribute {
        place += &format!(".{}", path.root());
    }
    if let Some(location) = &finding.location {
        place += &format!(" ({})", location.file);
    }
    place
}

/// What the user is to do by hand.
fn step(finding: &Finding) -> String {
    let Some(Repair::Respell(spellings)) = &finding.repair else {
        return finding.help.clone();
    };
    let steps = spellings.iter().map(|(path, value)| {
        match hcl::literal(value).filter(|_| !value.is_null()) {
            Some(literal) => format!("Make `{path}` come out as {literal}."),
            None => format!("Leave `{path}` unset."),
        }
    });
    steps.collect::<Vec<_>>().join("\n")
}
