//! `stripped-prefix`: one name, with and without what qualifies it.

use std::collections::BTreeMap;

use super::FindingBuilder;
use super::context::{InstanceContext, RuleContext, sentences};
use super::help::false_diff::contrast;
use crate::catalog::Stores;
use crate::changes::FalseDiff;
use crate::compare::{Difference, DifferenceKind};
use crate::model::{Action, Effect, Repair, Rule, Severity, View};
use crate::predict::Basis;
use crate::quirks;

const SETTLE: &str =
    "Give the configuration (--config-dir) or a plan (--plan): it names the owner that you meant.";
const UPGRADE: &str = "Upgrade the provider; the next refresh restores the name.";

pub fn check(context: &RuleContext<'_, '_>) -> Vec<FindingBuilder> {
    context.each_object(|context| {
        let mut findings = lost_owners(context);
        findings.extend(
            context
                .false_diffs(Rule::StrippedPrefix)
                .map(|diff| explain(context, diff)),
        );
        findings
    })
}

fn explain<'a>(context: &InstanceContext<'_, 'a>, diff: &FalseDiff<'a>) -> FindingBuilder {
    let finding = diff.finding(context, Rule::StrippedPrefix);
    let contrasts = diff.contrasts(context, |difference| !difference.is_reordering());
    let loses_owner = |difference| quirks::names_other_owner(context.instance, difference);
    let (detail, help) = match diff.differences.as_slice() {
        _ if !finding.confirmed => (
            format!(
                "{contrasts}: the provider has dropped the prefix, or these are two objects with one short name"
            ),
            "Run without --offline: the API tells which object is in use.".to_owned(),
        ),
        all if all.iter().any(loses_owner) => (
            format!(
                "{contrasts}; the API has the full name, and {} drops the owner when it reads",
                context.provider()
            ),
            diff.remedy().unwrap_or(UPGRADE).to_owned(),
        ),
        all => {
            let remedy = diff.remedy().filter(|_| {
                all.iter()
                    .all(|it| it.facts.stores != Stores::WithoutAnyPrefix)
            });
            let spelling = match all {
                [only] => {
                    format!(
                        "Write the name as the provider stores it: {}.",
                        context.quote(&only.left_path, &only.left)
                    )
                }
                _ => format!(
                    "Write the names as they are {}.",
                    diff.sides[0].whereabouts()
                ),
            };
            let repair = finding
                .repair
                .clone()
                .filter(|repair| remedy.is_none() || !matches!(repair, Repair::Respell(_)));
            let (detail, help) = (
                format!("{contrasts}; both name one object"),
                remedy.map_or(spelling, str::to_owned),
            );
            return FindingBuilder {
                detail,
                help,
                repair,
                ..finding
            };
        }
    };
    FindingBuilder {
        detail,
        help,
        ..finding
    }
}

/// Owners that the state has lost, in attributes of which no plan shows a false diff.
fn lost_owners(context: &InstanceContext<'_, '_>) -> Vec<FindingBuilder> {
    let mut attributes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for difference in context
        .instance
        .drift
        .iter()
        .filter(|difference| difference.kind == DifferenceKind::LostOwner)
    {
        attributes
            .entry(difference.attribute())
            .or_default()
            .push(difference.clone());
    }
    for reported in context.false_diffs(Rule::StrippedPrefix) {
        attributes.remove(reported.attribute());
    }
    attributes
        .values()
        .map(|lost| lost_owner(context, lost))
        .collect()
}

fn lost_owner(context: &InstanceContext<'_, '_>, lost: &[Difference<'_>]) -> FindingBuilder {
    const SIDES: [View; 2] = [View::State, View::Live];
    let (instance, facts) = (context.instance, lost[0].facts);
    let confirmed = lost
        .iter()
        .all(|difference| instance.wanted_owner(difference) == Some(true));
    let name = lost[0].attribute();
    let is_restored_in_plan = instance.prediction.basis == Basis::Plan
        && instance.refreshed[name] != instance.stored()[name];
    let is_restored = facts.stores != Stores::WithoutAnyPrefix || is_restored_in_plan;
    let is_hidden = lost.iter().all(|difference| difference.hidden);
    let (severity, effect, headline) = match () {
        () if is_restored || instance.prediction.action == Action::Delete => (
            Severity::Note,
            Effect::None,
            "has lost an owner from its state, until the next refresh",
        ),
        () if is_hidden || instance.knows_intent() => (
            Severity::Warning,
            Effect::None,
            "has lost an owner from its state",
        ),
        () if facts.replaces => (
            Severity::Error,
            Effect::Replace,
            "will be destroyed and rebuilt",
        ),
        () => (
            Severity::Warning,
            Effect::Update,
            "shows an update on every plan",
        ),
    };
    let contrasts = sentences(
        lost.iter()
            .map(|difference| contrast(context, difference, SIDES)),
    );
    let reading = match (confirmed, is_hidden) {
        (true, true) => {
            "the provider dropped the prefix, and the hash of the block hides that from the plan"
        }
        (true, false) => "the provider dropped the prefix when it read the object",
        (false, _) => {
            "the provider dropped the prefix, or someone has switched to another user's object of that name"
        }
    };
    let remedy = match is_restored {
        true => "Run `terraform apply -refresh-only` to restore the name.",
        false => facts.remedy.unwrap_or(UPGRADE),
    };
    let (attribute, values) = context.pinpoint(lost, SIDES);
    FindingBuilder {
        confirmed,
        written_at: Some(attribute.root().into()),
        attribute: Some(attribute),
        values,
        detail: format!("{contrasts}: {reading}"),
        help: if confirmed {
            remedy.to_owned()
        } else {
            format!("{SETTLE} {remedy}")
        },
        cause: Some("resources have lost an owner from the state, until the next refresh".into()),
        ..context.finding(Rule::StrippedPrefix, severity, effect, headline)
    }
}
