//! `two-owners`: two resources manage one thing, and the apply of this one undoes the other.

use super::FindingBuilder;
use super::context::{InstanceContext, RuleContext};
use crate::changes::{Conflict, Evidence};
use crate::model::{Action, AttributePath, Effect, Rule, Severity, Values};

const ONE_OWNER: &str = "Let one of the two manage it: remove the other, or leave the argument out and ignore changes to it.";

pub fn check(context: &RuleContext<'_, '_>) -> Vec<FindingBuilder> {
    let conflicts = context.changes.conflicts.iter();
    conflicts
        .map(|conflict| explain(&context.of(conflict.id), conflict))
        .collect()
}

fn explain(context: &InstanceContext<'_, '_>, conflict: &Conflict<'_>) -> FindingBuilder {
    let rival = &context.graph[conflict.other];
    let other = if std::ptr::eq(rival.root_module, context.instance.root_module) {
        rival.address().to_string()
    } else {
        format!("{} in {}", rival.address(), rival.root_module.source.name)
    };
    let attribute = conflict.attribute.as_deref().map(AttributePath::from);
    let what = attribute
        .as_ref()
        .map_or_else(|| "this object".to_owned(), |path| context.name(path));
    let effect = match context.instance.prediction.action {
        Action::Create => Effect::Create,
        Action::Replace => Effect::Replace,
        _ => Effect::Update,
    };
    let headline = if attribute.is_none() && context.instance.is_stored() {
        format!("is created again after {other} removed it")
    } else {
        format!("will undo what {other} manages")
    };
    let (detail, remedy) = match conflict.evidence {
        Evidence::Pair(entry) if attribute.is_none() => (
            format!(
                "{other} lists all of its `{}` itself, and this one is not among them",
                entry.path
            ),
            entry.remedy.as_deref(),
        ),
        Evidence::Pair(entry) => (
            format!("{what} is set whole here, without what {other} adds"),
            entry.remedy.as_deref(),
        ),
        Evidence::SameObject => (
            format!("both stand for one object, and each sets {what} in its own way"),
            Some(
                "Merge the two into one resource, and take the other out with a `removed` block that does not destroy.",
            ),
        ),
        Evidence::Alternation => (
            format!(
                "{other} is written in terms of it, and the applied plans show the two taking turns"
            ),
            None,
        ),
        Evidence::SharedValue => return in_doubt(context, &other, attribute),
    };
    FindingBuilder {
        values: values(context, attribute.as_ref()),
        attribute,
        detail: format!("{detail}; every apply undoes the one before"),
        help: remedy.unwrap_or(ONE_OWNER).into(),
        ..context.finding(Rule::TwoOwners, Severity::Error, effect, headline)
    }
}

fn in_doubt(
    context: &InstanceContext<'_, '_>,
    other: &str,
    attribute: Option<AttributePath>,
) -> FindingBuilder {
    FindingBuilder {
        confirmed: false,
        values: values(context, attribute.as_ref()),
        attribute,
        detail: format!(
            "the plan takes out a value that {other} is written with, and that resource names this one: either it \
             added the value, or a person did"
        ),
        help: format!(
            "The applied plans (--applied, or `tfaudit applied`) settle it, once the two have taken turns. {ONE_OWNER}"
        ),
        ..context.finding(
            Rule::TwoOwners,
            Severity::Note,
            Effect::Update,
            format!("may undo what {other} manages"),
        )
    }
}

fn values(context: &InstanceContext<'_, '_>, attribute: Option<&AttributePath>) -> Values {
    attribute
        .map(|path| context.values(path))
        .unwrap_or_default()
}
