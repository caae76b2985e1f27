//! `equivalent-value`: two spellings of one value, or a value that the API masks.

use indexmap::IndexSet;

use super::FindingBuilder;
use super::context::{InstanceContext, RuleContext};
use crate::changes::{Cost, FalseDiff};
use crate::compare::{Difference, DifferenceKind};
use crate::model::{Effect, Rule, Severity};

pub fn check(context: &RuleContext<'_, '_>) -> Vec<FindingBuilder> {
    context.each_object(|context| {
        let diffs = context.false_diffs(Rule::EquivalentValue);
        Vec::from_iter(diffs.map(|diff| explain(context, diff)))
    })
}

fn explain<'a>(context: &InstanceContext<'_, 'a>, diff: &FalseDiff<'a>) -> FindingBuilder {
    let finding = diff.finding(context, Rule::EquivalentValue);
    if let Some(masked) = diff
        .differences
        .iter()
        .find(|difference| difference.kind == DifferenceKind::Masked)
    {
        return of_masked(context, diff, masked, finding);
    }
    let ways = diff.differences.iter().flat_map(|it| {
        if let DifferenceKind::Respelt(ways) = &it.kind {
            &ways[..]
        } else {
            &[]
        }
    });
    let ways: IndexSet<_> = ways.map(|way| way.describe()).collect();
    let order = diff
        .differences
        .iter()
        .any(Difference::is_reordering)
        .then_some("order");
    let ways = ways
        .into_iter()
        .chain(order)
        .collect::<Vec<_>>()
        .join(" and ");
    let detail = format!(
        "{}; they differ only in {ways}",
        diff.contrasts(context, |it| !it.is_reordering())
    );
    let help = match (finding.confirmed, diff.remedy()) {
        (false, _) => "Give the configuration (--config-dir) or a plan (--plan), to see which spelling it uses.".into(),
        (true, Some(remedy)) => remedy.to_owned(),
        (true, None) => match diff.differences.as_slice() {
            [only] if only.left.is_empty() && only.facts.irrelevant => {
                format!("Remove {}.", context.name(&only.right_path))
            }
            [only] if !only.left.is_null() && only.left.to_string() == context.quote(&only.left_path, &only.left) => {
                format!("Write {} as the provider stores it: {}.", context.name(&only.right_path), only.left)
            }
            _ => format!(
                "Write {} as it is {}. `ignore_changes` is the last resort: it would hide real edits too.",
                context.name(&diff.differences[0].attribute().into()),
                diff.sides[0].whereabouts()
            ),
        },
    };
    FindingBuilder {
        detail,
        help,
        cause: Some("resources may get another spelling at the next refresh".into()),
        ..finding
    }
}

/// A mask says nothing of the value behind it. The diff is a warning only where the API shows that it masks.
fn of_masked(
    context: &InstanceContext<'_, '_>,
    diff: &FalseDiff<'_>,
    masked: &Difference<'_>,
    finding: FindingBuilder,
) -> FindingBuilder {
    let is_under_way = context.instance.found().is_some() && !matches!(diff.cost, Cost::Buries(_));
    let name = context.name(&masked.attribute().into());
    FindingBuilder {
        severity: if is_under_way { Severity::Warning } else { Severity::Note },
        effect: if is_under_way { Effect::Update } else { Effect::None },
        headline: "shows an update on every plan, since the API masks its value".into(),
        detail: format!(
            "the API answers with a mask in place of {name}: the value may be unchanged, or someone may have replaced it"
        ),
        help: diff.remedy().map_or_else(
            || format!("Only writing the value settles it. To end the diff, and stop updating it, ignore changes to {name}."),
            str::to_owned,
        ),
        cause: Some("resources have a value that the API masks".into()),
        ..finding
    }
}
