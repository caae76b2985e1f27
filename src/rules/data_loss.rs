//! `data-loss`: the plan destroys something that holds data.

use super::FindingBuilder;
use super::context::{InstanceContext, RuleContext};
use crate::changes::Event;
use crate::model::{Action, Effect, Rule, Severity, Verdict};

pub fn check(context: &RuleContext<'_, '_>) -> Vec<FindingBuilder> {
    let mut roots = context.changes.roots();
    context.each_object(|context| {
        let action = context.instance.change?.action;
        if !action.destroys() || context.instance.is_missing() {
            return None;
        }
        let data = context.changes.data_in(context.id)?;
        if action == Action::Replace
            && context.changes.of_replacement(context.id) == Verdict::Follows
        {
            let roots = context.addresses(&roots(Event::Destroyed(context.id)));
            return Some(by_cascade(context, data, &roots));
        }
        Some(by_own_block(context, data, action))
    })
}

fn by_cascade(context: &InstanceContext<'_, '_>, data: &str, roots: &str) -> FindingBuilder {
    let headline = format!(
        "{}, though nobody asked for that in its block",
        loss(context, data)
    );
    let forcing = context.instance.prediction.forcing.first();
    let how = match forcing {
        Some(path) => format!(
            "{} forces the replacement",
            context.name(&path.root().into())
        ),
        None => "its `replace_triggered_by` fires".to_owned(),
    };
    FindingBuilder {
        written_at: forcing.map(|path| path.root().into()),
        detail: format!("{how}, and that only follows from the change of {roots}"),
        help: "`tfaudit show` on this address prints the chain. To keep the data, break the chain: give the argument a \
               value that stays, or make the other change in another way. Else back the data up first. \
               `prevent_destroy` makes Terraform refuse such a plan."
            .into(),
        ..context.finding(Rule::DataLoss, Severity::Error, Effect::Replace, headline)
    }
}

fn by_own_block(context: &InstanceContext<'_, '_>, data: &str, action: Action) -> FindingBuilder {
    let (effect, detail) = match action {
        Action::Replace => (
            Effect::Replace,
            "the plan replaces it, and the new object starts empty",
        ),
        _ => (Effect::Destroy, "the plan deletes it"),
    };
    FindingBuilder {
        detail: detail.into(),
        help: "If the data is still needed, back it up before the apply.".into(),
        cause: Some("resources that hold data are planned to be destroyed".into()),
        ..context.finding(Rule::DataLoss, Severity::Note, effect, loss(context, data))
    }
}

fn loss(context: &InstanceContext<'_, '_>, data: &str) -> String {
    if context.changes.refusals.contains_key(&context.id) {
        format!("would be destroyed with {data} if its delete were not refused")
    } else {
        format!("will be destroyed with {data}")
    }
}
