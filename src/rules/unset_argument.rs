//! `unset-argument`: a change differs only where the configuration says nothing. The API may have filled that in, or
//! someone may have removed the argument on purpose.

use indexmap::IndexSet;

use super::FindingBuilder;
use super::context::{InstanceContext, RuleContext, sentences};
use super::help::false_diff::contrast;
use super::help::stored_value::stored_line;
use crate::changes::{Explained, is_wider_map_of, may_be_read_back};
use crate::model::{Action, Effect, Rule, Severity, Verdict, View};
use crate::quirks;

const SIDES: [View; 2] = [View::Refreshed, View::Planned];
const MOST_LINES: usize = 8;

pub fn check(context: &RuleContext<'_, '_>) -> Vec<FindingBuilder> {
    context.each_object(of_instance)
}

fn of_instance(context: &InstanceContext<'_, '_>) -> Option<FindingBuilder> {
    let all = context
        .changes
        .edits(context.id)
        .iter()
        .flat_map(|edit| &edit.differences);
    let open: Vec<_> = all.filter(|it| it.verdict != Verdict::False).collect();
    let first = open.first().filter(|_| context.instance.change.is_some())?;
    // An applied plan that holds the object has settled it, one way or the other.
    if context.changes.last_asked(context.id).is_some()
        || !open.iter().all(|it| may_be_filled_in(context, it))
    {
        return None;
    }
    let differences: Vec<_> = open.iter().map(|it| it.difference.clone()).collect();
    let of_first: Vec<_> = differences
        .iter()
        .filter(|it| it.attribute() == first.difference.attribute())
        .cloned()
        .collect();
    let (attribute, values) = context.pinpoint(&of_first, SIDES);
    let (effect, sequel) = match context.instance.prediction.action {
        Action::Replace => (Effect::Replace, "is replaced"),
        _ => (Effect::Update, "is updated"),
    };
    let contrasts = sentences(differences.iter().map(|it| contrast(context, it, SIDES)));
    let lines: IndexSet<_> = differences
        .iter()
        .filter_map(|it| stored_line(context, it))
        .take(MOST_LINES)
        .collect();
    let keep = if lines.is_empty() {
        String::new()
    } else {
        format!(
            " To keep what is stored, write:\n{}",
            Vec::from_iter(lines).join("\n")
        )
    };
    Some(FindingBuilder {
        confirmed: false,
        written_at: Some(attribute.root().into()),
        cause: Some(format!(
            "resources of type {} differ only in `{}` or the like, which the configuration does not set",
            context.instance.resource.type_name(),
            attribute.root()
        )),
        attribute: Some(attribute),
        values,
        detail: format!(
            "{contrasts}: either the API or the provider fills that in and every plan will show it, or the argument \
             was removed on purpose"
        ),
        help: format!(
            "The plan that was applied last (--applied, or `tfaudit applied`) settles it.{keep}"
        ),
        ..context.finding(
            Rule::UnsetArgument,
            Severity::Note,
            effect,
            format!("{sequel} only for what the configuration does not set"),
        )
    })
}

fn may_be_filled_in(context: &InstanceContext<'_, '_>, explained: &Explained<'_>) -> bool {
    let (instance, difference) = (context.instance, &explained.difference);
    let name = difference.attribute();
    // Default tags and the like are set in the provider's block.
    let is_wider_map = difference.left_path.steps().len() == 2
        && !difference.left_path.has_index()
        && instance
            .refreshed
            .entries()
            .any(|(other, _)| is_wider_map_of(name, other));
    let is_open = match explained.verdict {
        Verdict::Direct => true,
        Verdict::Drift => {
            !instance.has_drifted(name)
                && may_be_read_back(instance, name, std::slice::from_ref(difference))
        }
        _ => false,
    };
    is_open
        && !is_wider_map
        && !quirks::is_placeholder(difference)
        && explained.is_about_unset(instance)
}
