//! Puts what was found into words: one file for each rule, and no I/O.

mod builder;
mod changed;
mod context;
mod data_loss;
mod deferred_read;
mod equivalent_value;
mod help;
mod hidden_destroy;
mod index_shift;
mod locate;
mod lost_computed_value;
mod missing;
mod missing_moved;
mod name_reference;
mod perpetual_diff;
mod reordered_list;
mod stripped_prefix;
mod two_owners;
mod unmanaged;
mod unset_argument;
mod wrong_environment_revision;

use clap::ValueEnum;
use foldhash::HashSet;

pub use context::RuleContext;
pub use locate::Locator;

use self::builder::FindingBuilder;
use crate::model::{AttributePath, Finding, Rule};

/// How a rule runs. Its id, kind and summary are on [`Rule`], which stored files and reports need too.
struct Entry {
    check: fn(&RuleContext<'_, '_>) -> Vec<FindingBuilder>,
    /// The rules that a confirmed finding of this one silences: in its attribute or, where it has none, in its whole resource.
    supersedes: &'static [Rule],
}

fn entry(rule: Rule) -> Entry {
    use Rule::*;
    let entry = |check, supersedes| Entry { check, supersedes };
    match rule {
        HiddenDestroy => entry(hidden_destroy::check, &[]),
        DataLoss => entry(data_loss::check, &[]),
        TwoOwners => entry(two_owners::check, &[Missing, PerpetualDiff, UnsetArgument]),
        PerpetualDiff => entry(
            perpetual_diff::check,
            &[ReorderedList, EquivalentValue, StrippedPrefix],
        ),
        UnsetArgument => entry(unset_argument::check, &[]),
        MissingMoved => entry(missing_moved::check, &[DataLoss]),
        IndexShift => entry(index_shift::check, &[DataLoss, UnsetArgument]),
        DeferredRead => entry(deferred_read::check, &[]),
        WrongEnvironmentRevision => entry(wrong_environment_revision::check, &[PerpetualDiff]),
        StrippedPrefix => entry(stripped_prefix::check, &[]),
        ReorderedList => entry(reordered_list::check, &[]),
        EquivalentValue => entry(equivalent_value::check, &[]),
        NameReference => entry(name_reference::check, &[]),
        LostComputedValue => entry(lost_computed_value::check, &[]),
        Changed => entry(changed::check, &[]),
        Missing => entry(
            missing::check,
            &[
                HiddenDestroy,
                WrongEnvironmentRevision,
                StrippedPrefix,
                ReorderedList,
                EquivalentValue,
                LostComputedValue,
                Changed,
            ],
        ),
        Unmanaged => entry(unmanaged::check, &[]),
    }
}

/// Runs every rule once, over the whole estate.
pub fn judge(context: &RuleContext<'_, '_>, locator: &Locator<'_>) -> Vec<Finding> {
    let rules = Rule::value_variants().iter();
    let found: Vec<_> = rules.map(|&rule| (entry(rule).check)(context)).collect();
    let attribute = |finding: &FindingBuilder| {
        finding
            .attribute
            .as_ref()
            .map(|path| AttributePath::from(path.root()))
    };

    let mut silenced = HashSet::default();
    for finding in found.iter().flatten().filter(|finding| finding.confirmed) {
        for &rule in entry(finding.rule).supersedes {
            silenced.insert((rule, finding.subject.clone(), attribute(finding)));
        }
    }
    let is_silenced = |finding: &FindingBuilder| {
        let is_at =
            |attribute| silenced.contains(&(finding.rule, finding.subject.clone(), attribute));
        is_at(None) || is_at(attribute(finding))
    };
    let mut findings = Vec::with_capacity(found.iter().map(Vec::len).sum());
    let kept = found
        .into_iter()
        .flatten()
        .filter(|finding| !is_silenced(finding));
    findings.extend(kept.map(|finding| finding.build(context, locator)));
    findings
}
