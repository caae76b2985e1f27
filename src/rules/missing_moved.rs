//! `missing-moved`: an object is destroyed at one address and created, the same, at another.

use super::FindingBuilder;
use super::context::{InstanceContext, RuleContext};
use super::help::moved::{moved_block, with_data};
use crate::changes::{Doubt, Move};
use crate::model::{Effect, Repair, Rule, Severity};
use crate::phrase::some_of;

pub fn check(context: &RuleContext<'_, '_>) -> Vec<FindingBuilder> {
    let moves = context
        .changes
        .moves
        .values()
        .filter(|found| !found.is_shift);
    moves
        .map(|found| explain(&context.of(found.old), found))
        .collect()
}

fn explain(context: &InstanceContext<'_, '_>, found: &Move) -> FindingBuilder {
    let new = context.graph[found.new].address();
    let block = moved_block(context.instance.address(), new);
    let Some(doubt) = &found.doubt else {
        let headline = format!(
            "will be destroyed{} only to be created at another address",
            with_data(context)
        );
        return FindingBuilder {
            detail: format!(
                "{new} is created with the same arguments, and no `moved` block joins the two. Terraform does not \
                 order the delete and the create, so the apply may fail on the name or leave neither object"
            ),
            help: format!("Add this block, and Terraform keeps the object:\n{block}"),
            repair: Some(Repair::Move(new.clone())),
            ..context.finding(
                Rule::MissingMoved,
                Severity::Error,
                Effect::Destroy,
                headline,
            )
        };
    };
    let evidence = match doubt {
        Doubt::Edited(names) => {
            let names = some_of(names.iter().map(|name| format!("`{name}`")), 3);
            format!("{new} is created for the same object, but is not shown to agree in {names}")
        }
        Doubt::Ambiguous(askers) => format!(
            "it has the same arguments as the new {}, but several pairings fit",
            context.addresses(askers)
        ),
        Doubt::NoArguments => {
            format!("{new} is created in its place, but no argument tells one object from another")
        }
    };
    let headline = format!(
        "may be destroyed{} only to be created at another address",
        with_data(context)
    );
    FindingBuilder {
        confirmed: false,
        detail: format!(
            "{evidence}: a move without its `moved` block, or one object retired and another added"
        ),
        help: format!(
            "Only the author of the change can settle it. If the object is to be kept, add a block like this:\n{block}"
        ),
        ..context.finding(
            Rule::MissingMoved,
            Severity::Note,
            Effect::Destroy,
            headline,
        )
    }
}
