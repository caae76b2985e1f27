//! The reasons for the edits, and the steps that are left to the user.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::request::topic;
use super::{Fixes, hcl};
use crate::model::{Finding, Kind, Repair};
use crate::phrase::{count, some_of};

const MOST_NAMED: usize = 5;

impl Fixes {
    /// Paragraphs, each a heading and what goes below it.
    pub fn reasons(&self, is_written: bool) -> Vec<(String, String)> {
        let verb = if is_written { "fixed" } else { "fix" };
        let made = self.made.iter().map(|it| {
            (
                format!("{verb}[{}]: {}", it.rule, place(it)),
                format!("{}.", it.detail),
            )
        });
        let mut alike: IndexMap<_, Vec<_>> = IndexMap::new();
        for (finding, skip_reason) in self.for_the_user() {
            let why = skip_reason
                .as_ref()
                .map(|skip_reason| format!("Not edited: {skip_reason}.\n"))
                .unwrap_or_default();
            alike
                .entry((finding.rule, why + &step(finding)))
                .or_default()
                .push(place(finding));
        }
        let left = alike.into_iter().map(|((rule, step), all)| {
            (
                format!("to do[{rule}]: {}", some_of(all.iter(), MOST_NAMED)),
                step,
            )
        });
        made.chain(left).collect()
    }

    /// One sentence.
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

    fn for_the_user(&self) -> impl Iterator<Item = &(Finding, Option<String>)> {
        self.left
            .iter()
            .filter(|(finding, _)| finding.rule.kind() != Kind::Drift)
    }
}

/// Lines move with each round, so only the file is named.
fn place(finding: &Finding) -> String {
    let attribute = finding
        .attribute
        .as_ref()
        .map(|path| format!(".{}", path.root()))
        .unwrap_or_default();
    let file = finding
        .location
        .as_ref()
        .map(|location| format!(" ({})", location.file))
        .unwrap_or_default();
    format!("{}{attribute}{file}", finding.address)
}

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
