//! Judges what was predicted: one file for each rule, and no I/O.

mod changed;
mod context;
mod equivalent_value;
mod false_diff;
mod hidden_destroy;
mod lost_computed_value;
mod missing;
mod name_reference;
mod parent_id;
mod plan_size;
mod reordered_list;
mod stripped_prefix;
mod undone;
pub mod unmanaged;
mod wrong_environment_revision;

pub use hidden_destroy::unlisted_destroys;
pub use plan_size::plan_size;

use self::context::RuleContext;
use crate::compare::DifferenceKind;
use crate::model::Finding;
use crate::predict::PredictedModule;
use crate::secrets::Secrets;

/// Every finding, with the position of its instance.
pub fn judge<'a>(module: &PredictedModule<'a>, secrets: &Secrets<'_>) -> Vec<(usize, Finding)> {
    let unlisted = hidden_destroy::unlisted(module);
    let all_missing = missing::wholly_missing(module);
    let bundles = wrong_environment_revision::BundleIndex::of(module);
    let mut findings = Vec::new();
    for (position, instance) in module
        .instances
        .iter()
        .enumerate()
        .filter(|(_, instance)| !instance.resource.deposed)
    {
        let context = RuleContext {
            module,
            position,
            instance,
            secrets,
        };
        let mut found = Vec::from_iter(missing::check(&context, &all_missing));
        if found.is_empty() {
            found.extend(false_diff::find(&context).iter().map(|diff| {
                let has = |wanted: fn(&DifferenceKind) -> bool| {
                    diff.differences.iter().any(|it| wanted(&it.kind))
                };
                if has(|kind| matches!(kind, DifferenceKind::Prefix | DifferenceKind::LostOwner)) {
                    stripped_prefix::explain(&context, diff)
                } else if has(|kind| {
                    matches!(kind, DifferenceKind::Respelt(_) | DifferenceKind::Masked)
                }) {
                    equivalent_value::explain(&context, diff)
                } else {
                    reordered_list::explain(&context, diff)
                }
            }));
            found.extend(stripped_prefix::lost_owners(&context, &found));
            found.extend(lost_computed_value::check(&context, &found));
            found.extend(reordered_list::unjudged(&context, &found));
            found.extend(wrong_environment_revision::check(&context, &bundles));
            found.extend(changed::check(&context));
            found.extend(
                unlisted
                    .get(&position)
                    .map(|destroy| hidden_destroy::explain(&context, destroy)),
            );
        }
        found.extend(name_reference::check(
            &context,
            unlisted.contains_key(&position),
        ));
        findings.extend(found.into_iter().map(|finding| (position, finding)));
    }
    findings
}
