//! `perpetual-diff`: the latest applied plan asked for this, and the plan asks for it again.

use indexmap::IndexSet;

use super::FindingBuilder;
use super::context::{InstanceContext, RuleContext, sentences};
use super::help::false_diff::contrast;
use super::help::stored_spelling::stored_spelling;
use super::help::stored_value::{argument_path, stored_line};
use crate::changes::{Edit, Explained};
use crate::compare::Difference;
use crate::history::Repeat;
use crate::model::{Action, Effect, Rule, Severity, Verdict, View};

const SIDES: [View; 2] = [View::Refreshed, View::Planned];
const PREMISE: &str =
    "This takes that apply to have succeeded, and no later one to be missing from the history.";

pub fn check(context: &RuleContext<'_, '_>) -> Vec<FindingBuilder> {
    let mut findings = Vec::new();
    let graph = &context.changes.graph;
    for id in graph
        .ids()
        .filter(|&id| graph[id].prediction.action != Action::NoOp)
    {
        let context = context.of(id);
        let Some(applied) = context
            .changes
            .last_asked(id)
            .map(|asked| asked.plan_name())
        else {
            continue;
        };
        if context.changes.repeated_create(id).is_some() {
            findings.push(of_create(&context, &applied));
        }
        findings.extend(
            context
                .changes
                .edits(id)
                .iter()
                .filter_map(|edit| of_edit(&context, edit, &applied)),
        );
    }
    findings
}

fn of_create(context: &InstanceContext<'_, '_>, applied: &str) -> FindingBuilder {
    const HELP: &str = "If the object removes itself, as a finished job does, turn that off or run it outside Terraform.";
    let finding = context.finding(
        Rule::PerpetualDiff,
        Severity::Warning,
        Effect::Create,
        "is created again on every apply",
    );
    if !context.instance.is_stored() {
        return FindingBuilder {
            detail: format!(
                "{applied} created it with the same arguments, and the state does not hold it"
            ),
            help: format!("{HELP} {PREMISE}"),
            ..finding
        };
    }
    FindingBuilder {
        severity: Severity::Note,
        confirmed: false,
        headline: "may be created again on every apply".into(),
        detail: format!(
            "{applied} created it, and the refresh finds it gone: either it does not last, or someone deleted it"
        ),
        help: format!("A plan straight after the next apply settles it. {HELP}"),
        ..finding
    }
}

fn of_edit(
    context: &InstanceContext<'_, '_>,
    edit: &Edit<'_>,
    applied: &str,
) -> Option<FindingBuilder> {
    let repeats = edit
        .differences
        .iter()
        .filter(|it| it.repeat.is_some() && !it.is_contested);
    let confirmed = repeats.clone().any(|it| it.verdict == Verdict::Perpetual);
    let chosen: Vec<_> = repeats
        .filter(|it| (it.verdict == Verdict::Perpetual) == confirmed)
        .collect();
    let first = *chosen.first()?;
    let differences: Vec<_> = chosen.iter().map(|it| it.difference.clone()).collect();
    let (attribute, values) = context.pinpoint(&differences, SIDES);
    let contrasts = sentences(differences.iter().map(|it| contrast(context, it, SIDES)));
    let (severity, effect, headline) = consequence(context, &differences, confirmed);
    let finding = FindingBuilder {
        confirmed,
        written_at: Some(attribute.root().into()),
        attribute: Some(attribute),
        values,
        ..context.finding(Rule::PerpetualDiff, severity, effect, headline)
    };
    let remedy = remedy(context, &differences);
    if confirmed {
        return Some(FindingBuilder {
            detail: format!("{contrasts}. {applied} asked for the same, and it did not last"),
            help: format!("{remedy}\n{PREMISE}"),
            repair: stored_spelling(context, &differences),
            ..finding
        });
    }
    Some(FindingBuilder {
        detail: format!("{contrasts}. {applied} {}", readings(first)),
        help: format!(
            "A plan straight after the next apply settles it. If the difference is back: {remedy}"
        ),
        cause: Some("resources are given a value again that an applied plan asked for".into()),
        ..finding
    })
}

fn consequence(
    context: &InstanceContext<'_, '_>,
    differences: &[Difference<'_>],
    confirmed: bool,
) -> (Severity, Effect, &'static str) {
    let forces = differences
        .iter()
        .any(|it| context.instance.prediction.forces(it));
    let is_needless = forces && context.changes.of_replacement(context.id) >= Verdict::Perpetual;
    match (confirmed, forces) {
        (true, _) if is_needless => (
            Severity::Error,
            Effect::Replace,
            "is destroyed and rebuilt on every apply",
        ),
        (true, true) => (
            Severity::Warning,
            Effect::Update,
            "has a perpetual diff in a replacement that happens anyway",
        ),
        (true, false) => (
            Severity::Warning,
            Effect::Update,
            "shows the same update after every apply",
        ),
        (false, true) => (
            Severity::Note,
            Effect::Replace,
            "may be destroyed and rebuilt on every apply",
        ),
        (false, false) => (
            Severity::Note,
            Effect::Update,
            "may show the same update after every apply",
        ),
    }
}

/// Follows the name of the applied plan.
fn readings(explained: &Explained<'_>) -> &'static str {
    match explained.repeat {
        Some(Repeat::Secret) => {
            "set this secret too, and the history keeps nothing of it: the provider cannot read it back, or it is a new one"
        }
        _ if explained.undoes_refresh => {
            "asked for the same, and the refresh brought the other value: the provider reads it back so, or a person \
             changed it"
        }
        _ => {
            "had the wanted value in place: the provider has begun to store another, or an apply is missing from the history"
        }
    }
}

fn remedy(context: &InstanceContext<'_, '_>, differences: &[Difference<'_>]) -> String {
    let path = argument_path(&differences[0].right_path);
    let last_resort = format!(
        "`ignore_changes = [{}]` is the last resort: it would hide real edits too.",
        context.secrets.visible_path(context.instance, &path)
    );
    let lines: Option<IndexSet<_>> = differences
        .iter()
        .map(|it| stored_line(context, it))
        .collect();
    let is_written = context.instance.sets(&path) != Some(false);
    let name = context.name(&path);
    match lines {
        _ if differences[0].right.has_unknown() => {
            format!(
                "The provider marks {name} as unknown by itself; a later version may not. {last_resort}"
            )
        }
        _ if differences.iter().all(|it| it.left.is_blank()) && is_written => {
            format!(
                "The provider does not get {name} back from the API. Remove it if it has no effect. {last_resort}"
            )
        }
        Some(lines) => {
            let advice = if is_written {
                "Write the value as the provider stores it"
            } else {
                "Set the argument to what the API fills in"
            };
            format!(
                "{advice}, if that is what you mean:\n{}\n{last_resort}",
                Vec::from_iter(lines).join("\n")
            )
        }
        None => format!("Write {name} as it is after a refresh. {last_resort}"),
    }
}
