//! `lost-computed-value`: the state lacks a value that the API gave an element, or holds it on another element.

use foldhash::HashMap;

use super::FindingBuilder;
use super::context::{InstanceContext, RuleContext, sentences};
use crate::catalog::{ConditionScope, Read, SchemaNode};
use crate::changes::FalseDiff;
use crate::compare::Pair;
use crate::model::{AttributePath, Effect, Rule, Severity, Value};
use crate::predict::Instance;

struct Loss {
    path: AttributePath,
    stored: Value,
    live: Value,
    how: How,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum How {
    Misplaced,
    Lacking,
    /// The state is right until the next refresh, which goes by position.
    AboutToMove,
}

pub fn check(context: &RuleContext<'_, '_>) -> Vec<FindingBuilder> {
    let mut findings = context.each_object(of_instance);
    findings.extend(context.each_object(|context| {
        let diffs = context.false_diffs(Rule::LostComputedValue);
        Vec::from_iter(diffs.map(|diff| explain_unread(context, diff)))
    }));
    findings
}

fn explain_unread<'a>(context: &InstanceContext<'_, 'a>, diff: &FalseDiff<'a>) -> FindingBuilder {
    let name = context.name(&diff.attribute().into());
    FindingBuilder {
        detail: format!(
            "the plan adds entries to {name} that the API already has, with the same values. The provider reads only \
             a part of this map, or none of it, so every plan adds them again"
        ),
        help: "On Apigee X the provider reads the first 100 entries of an environment's map, and none of other maps. \
               Keep the entries in such maps of at most 100, or manage each with \
               `google_apigee_environment_keyvaluemaps_entries`."
            .into(),
        repair: None,
        ..diff.finding(context, Rule::LostComputedValue)
    }
}

pub(super) fn of_instance(context: &InstanceContext<'_, '_>) -> Vec<FindingBuilder> {
    let instance = context.instance;
    if !instance.schema.has_assigned() || instance.prediction.action.leaves_state() {
        return Vec::new();
    }
    let live = instance.found().unwrap_or(&instance.refreshed);
    let is_reordered = |name: &str| {
        let mut reordered = context.false_diffs(Rule::ReorderedList);
        reordered.any(|diff| diff.attribute() == name)
    };
    let attribute = |(name, live): (&str, &Value)| {
        let mut losses = Vec::new();
        search(
            instance,
            &instance.place(name),
            &name.into(),
            [&instance.stored()[name], live],
            &mut losses,
        );
        losses.retain(|loss| loss.how != How::AboutToMove || !is_reordered(name));
        explain(context, name, &losses)
    };
    let lists = live
        .entries()
        .filter(|(name, live)| has_blocks(live) && instance.stored()[*name] != **live);
    lists.filter_map(attribute).collect()
}

fn has_blocks(value: &Value) -> bool {
    matches!(value.items().first(), Some(Value::Map(_)))
}

/// Elements are matched by their content, never by position or by the value in question.
fn search(
    instance: &Instance<'_>,
    place: &SchemaNode<'_>,
    path: &AttributePath,
    lists: [&Value; 2],
    losses: &mut Vec<Loss>,
) {
    let [stored, live] = lists.map(Value::items);
    let sample = live.first().unwrap_or(&Value::Null);
    let field = |name: &str| place.field(name, ConditionScope::of(sample, instance.stored()));
    let assigned: Vec<_> = sample
        .entries()
        .map(|(name, _)| name)
        .filter(|name| field(name).facts.assigned)
        .collect();
    if assigned.is_empty() && !live.iter().flat_map(Value::children).any(has_blocks) {
        return;
    }
    let comparison = instance.comparison(Pair::Live, [instance.stored(); 2]);
    let partners = comparison.partners(place, lists);
    let content = |element: &Value| element.with(assigned.iter().map(|name| (*name, Value::Null)));
    for name in &assigned {
        let owners: HashMap<_, _> = live
            .iter()
            .map(|element| (element[*name].text(), element))
            .collect();
        for &[i, j] in partners
            .iter()
            .filter(|[_, j]| live[*j][*name].scalar().is_some_and(|it| !it.is_empty()))
        {
            let is_right = |owner: &Value| content(owner) == content(&live[j]);
            let how = match owners
                .get(stored[i][*name].text())
                .filter(|_| !stored[i][*name].is_empty())
            {
                None => How::Lacking,
                Some(owner) if !is_right(owner) => How::Misplaced,
                Some(_)
                    if place.facts.read == Read::ByPosition
                        && live.get(i).is_some_and(|it| !is_right(it)) =>
                {
                    How::AboutToMove
                }
                Some(_) => continue,
            };
            let (stored, live) = (stored[i][*name].clone(), live[j][*name].clone());
            losses.push(Loss {
                path: path.join(i).join(*name),
                stored,
                live,
                how,
            });
        }
    }
    for [i, j] in partners {
        for (name, inner) in live[j].entries().filter(|(_, inner)| has_blocks(inner)) {
            search(
                instance,
                &field(name),
                &path.join(i).join(name),
                [&stored[i][name], inner],
                losses,
            );
        }
    }
}

fn explain(
    context: &InstanceContext<'_, '_>,
    name: &str,
    losses: &[Loss],
) -> Option<FindingBuilder> {
    let how = losses.iter().map(|loss| loss.how).min()?;
    let clause = |Loss {
                      path,
                      stored,
                      live,
                      how,
                  }: &Loss| {
        let (name, stored, live) = (
            context.name(path),
            context.quote(path, stored),
            context.quote(path, live),
        );
        match how {
            How::Misplaced => {
                format!("{name} is {stored}, which belongs to another element; the API has {live}")
            }
            How::Lacking => format!("{name} is {stored} in the state, and the API has {live}"),
            How::AboutToMove => {
                format!("{name} is right, but the API now lists that element elsewhere")
            }
        }
    };
    let by_position = "A later edit of one element would then change or delete another. Put the blocks in the API's \
                       order and apply, or recreate the resource.";
    let (headline, help) = match how {
        How::Misplaced => ("holds values on the wrong elements", by_position),
        How::AboutToMove => (
            "will hold values on the wrong elements after the next refresh",
            by_position,
        ),
        How::Lacking => (
            "lacks values that the API has filled in",
            "Run `terraform apply -refresh-only` before you edit these blocks.",
        ),
    };
    Some(FindingBuilder {
        attribute: Some(name.into()),
        values: context.values(&name.into()),
        detail: sentences(losses.iter().map(clause)),
        help: help.into(),
        ..context.finding(
            Rule::LostComputedValue,
            Severity::Warning,
            Effect::None,
            headline,
        )
    })
}
