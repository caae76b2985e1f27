//! `reordered-list`: the same elements in another order, where order has no meaning.

use foldhash::HashSet;

use super::FindingBuilder;
use super::context::{InstanceContext, RuleContext, sentences};
use super::help::false_diff::contrast;
use super::lost_computed_value;
use crate::catalog::{Order, Read};
use crate::changes::{Cost, FalseDiff};
use crate::compare::{Difference, DifferenceKind};
use crate::model::{AttributePath, Effect, Rule, Severity, Value};
use crate::phrase::{count, some_of};

const MOST_ELEMENTS: usize = 8;

pub fn check(context: &RuleContext<'_, '_>) -> Vec<FindingBuilder> {
    context.each_object(|context| {
        let mut findings = unjudged(context);
        findings.extend(
            context
                .false_diffs(Rule::ReorderedList)
                .map(|diff| explain(context, diff)),
        );
        findings
    })
}

fn explain<'a>(context: &InstanceContext<'_, 'a>, diff: &FalseDiff<'a>) -> FindingBuilder {
    let finding = diff.finding(context, Rule::ReorderedList);
    let Some(
        list @ Difference {
            kind: DifferenceKind::Reordered { positions, proven },
            ..
        },
    ) = diff.differences.first()
    else {
        return finding;
    };
    let (name, [here, there]) = (
        context.name(&list.left_path),
        diff.sides.map(|view| view.whereabouts()),
    );
    let same = format!(
        "{name} has the same {} {here} as {there}, in another order",
        count(positions.len(), "element")
    );
    let reorder = || {
        let order = format!(
            "Write the elements in this order: {}.",
            order(context, list, positions)
        );
        [Some(order.as_str()), diff.remedy()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ")
    };
    let (detail, help) = match &diff.cost {
        Cost::Buries(edits) => {
            let edits = sentences(edits.iter().map(|edit| contrast(context, edit, diff.sides)));
            (
                format!(
                    "the other elements of {name} only change places; what really changes: {edits}"
                ),
                reorder(),
            )
        }
        _ if !proven => {
            let (type_name, path) = (
                context.instance.resource.type_name(),
                list.left_path.dotted(),
            );
            let entry = format!(
                "[[attribute]]\ntype = {type_name:?}\npath = {path:?}\norder = \"unordered\""
            );
            (
                format!(
                    "{same}: a real change if the order matters, as in a first-match list, and else a false one"
                ),
                format!(
                    "If the API gives the order no meaning, say so in a catalogue file of your own:\n{entry}"
                ),
            )
        }
        _ if !finding.confirmed => (
            format!(
                "{same}: a false diff under older versions of the provider, and none under newer ones"
            ),
            "Name the version with --provider-version, or give a plan with --plan.".into(),
        ),
        _ if list.facts.order == Some(Order::Sorted) => {
            (format!("{same}, since the provider sorts them"), reorder())
        }
        _ => (format!("{same}, which means nothing to the API"), reorder()),
    };
    FindingBuilder {
        detail,
        help,
        ..finding
    }
}

/// The elements in their stored order, each by the first field that tells them all apart, or else by its position.
fn order(context: &InstanceContext<'_, '_>, list: &Difference<'_>, positions: &[usize]) -> String {
    let elements = || {
        positions
            .iter()
            .map(|&position| &list.right.items()[position])
    };
    let tells_apart = |field: &&str| {
        let mut seen = HashSet::default();
        elements().all(|element| {
            !element[*field].text().is_empty() && seen.insert(element[*field].text())
        })
    };
    let first = elements().next().unwrap_or(&Value::Null);
    match (
        first.scalar(),
        first
            .entries()
            .map(|(field, _)| field)
            .filter(|field| *field != "id")
            .find(tells_apart),
    ) {
        (Some(_), _) => some_of(
            elements().map(|element| context.quote(&list.left_path, element)),
            MOST_ELEMENTS,
        ),
        (None, Some(field)) => {
            let path = list.left_path.join(field);
            let values = some_of(
                elements().map(|element| context.quote(&path, &element[field])),
                MOST_ELEMENTS,
            );
            format!("`{field}` {values}")
        }
        (None, None) => format!(
            "number {}",
            some_of(positions.iter().map(|position| position + 1), MOST_ELEMENTS)
        ),
    }
}

/// The provider compares some list by position, and nothing shows the order in which the user wrote it.
fn unjudged(context: &InstanceContext<'_, '_>) -> Vec<FindingBuilder> {
    let instance = context.instance;
    if instance.knows_intent() || !instance.audited {
        return Vec::new();
    }
    let is_reported = |name: &str| {
        let losses = lost_computed_value::of_instance(context);
        let has_lost_owner = |drift: &Difference<'_>| {
            drift.kind == DifferenceKind::LostOwner && drift.attribute() == name
        };
        context
            .changes
            .false_diffs(context.id)
            .iter()
            .any(|diff| diff.attribute() == name)
            || instance.drift.iter().any(has_lost_owner)
            || losses
                .iter()
                .any(|loss| loss.attribute == Some(name.into()))
    };
    let is_open = |name: &&str| {
        let facts = instance.place(name).facts;
        matches!(facts.order, Some(Order::Unordered | Order::Sorted))
            && facts.read == Read::Always
            && !facts.computed
            && !is_reported(name)
    };
    let lists = instance
        .stored()
        .entries()
        .filter(|(_, value)| value.items().len() > 1)
        .map(|(name, _)| name);
    let note = |name: &str| FindingBuilder {
        confirmed: false,
        attribute: Some(AttributePath::from(name)),
        detail: format!(
            "the provider compares `{name}` by position, so every plan shows a false diff if the configuration has \
             another order than the state, and none if it has the same"
        ),
        help: "Give the configuration (--config-dir) or a plan (--plan).".into(),
        cause: Some("resources have a list whose order could not be judged".into()),
        ..context.finding(
            Rule::ReorderedList,
            Severity::Note,
            Effect::None,
            "has a list whose order could not be judged",
        )
    };
    lists.filter(is_open).map(note).collect()
}
