//! Judges what was predicted: one file for each rule, and no I/O.

mod changed;
mod equivalent_value;
mod false_diff;
mod hidden_destroy;
mod lost_computed_value;
mod missing;
mod name_reference;
mod parent_id;
mod plan_size;
mod reordered_list;
mod scene;
mod stripped_prefix;
mod undone;
mod wrong_environment_revision;

pub use hidden_destroy::unlisted_destroys;
pub use plan_size::plan_size;

use self::scene::Scene;
use crate::compare::Nature;
use crate::model::Finding;
use crate::predict::Estate;
use crate::secrets::Secrets;

/// Every finding, with the position of its subject.
pub fn judge<'a>(estate: &Estate<'a>, secrets: &Secrets<'_>) -> Vec<(usize, Finding)> {
    let doomed = hidden_destroy::doomed(estate);
    let all_missing = missing::wholly_missing(estate);
    let namesakes = wrong_environment_revision::Namesakes::of(estate);
    let mut findings = Vec::new();
    for (position, subject) in estate
        .subjects
        .iter()
        .enumerate()
        .filter(|(_, subject)| !subject.resource.deposed)
    {
        let scene = Scene {
            estate,
            position,
            subject,
            secrets,
        };
        let mut found = Vec::from_iter(missing::check(&scene, &all_missing));
        if found.is_empty() {
            found.extend(false_diff::find(&scene).iter().map(|diff| {
                let has = |wanted: fn(&Nature) -> bool| {
                    diff.differences.iter().any(|it| wanted(&it.nature))
                };
                if has(|nature| matches!(nature, Nature::Prefix | Nature::LostOwner)) {
                    stripped_prefix::explain(&scene, diff)
                } else if has(|nature| matches!(nature, Nature::Respelt(_) | Nature::Masked)) {
                    equivalent_value::explain(&scene, diff)
                } else {
                    reordered_list::explain(&scene, diff)
                }
            }));
            found.extend(stripped_prefix::lost_owners(&scene, &found));
            found.extend(lost_computed_value::check(&scene, &found));
            found.extend(reordered_list::unjudged(&scene, &found));
            found.extend(wrong_environment_revision::check(&scene, &namesakes));
            found.extend(changed::check(&scene));
            found.extend(
                doomed
                    .get(&position)
                    .map(|doom| hidden_destroy::explain(&scene, doom)),
            );
        }
        found.extend(name_reference::check(
            &scene,
            doomed.contains_key(&position),
        ));
        findings.extend(found.into_iter().map(|finding| (position, finding)));
    }
    findings
}
