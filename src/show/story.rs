//! The chains of causes, in words.

use foldhash::HashSet;

use super::label;
use super::spelling::{masked, spell};
use crate::changes::{Cause, Changes, Edit, Event, Fit};
use crate::compare::{Difference, DifferenceKind};
use crate::graph::InstanceId;
use crate::model::{Action, Reason, Verdict};
use crate::phrase::{clip_apart, some_of};
use crate::predict::Instance;
use crate::secrets::{Secrets, only_differences};

const MOST_QUOTED: usize = 48;

/// Why an instance is replaced, or what its update follows from, depth first.
pub fn causes(
    changes: &Changes<'_, '_>,
    id: InstanceId,
    secrets: &Secrets<'_>,
) -> Vec<(usize, String)> {
    let graph = &changes.graph;
    let step = |event| Step {
        cause: Cause {
            event,
            is_certain: true,
        },
        above: id,
        depth: 0,
    };
    let mut pending: Vec<_> = match graph[id].prediction.action {
        Action::Replace => vec![step(Event::Destroyed(id))],
        _ => {
            let following = changes
                .edits(id)
                .iter()
                .rev()
                .filter(|edit| !edit.following.inputs.is_empty());
            following
                .map(|edit| step(Event::Edited(id, edit.attribute.clone())))
                .collect()
        }
    };
    let (mut lines, mut told) = (Vec::new(), HashSet::default());
    while let Some(step) = pending.pop() {
        let Step {
            cause: Cause { event, is_certain },
            depth,
            ..
        } = &step;
        let is_new = told.insert(event.clone());
        let causes = changes.causes(event);
        let clause = clause(changes, &step, causes.is_empty(), secrets);
        let opening = match (depth, is_certain) {
            (0, _) => "",
            (_, true) => "because ",
            (_, false) => "probably because ",
        };
        let again = if is_new || causes.is_empty() {
            ""
        } else {
            " (see above)"
        };
        let below = depth + usize::from(clause.is_some());
        lines.extend(clause.map(|clause| (*depth, format!("{opening}{clause}{again}"))));
        let causes = causes.into_iter().rev().filter(|_| is_new);
        pending.extend(causes.map(|cause| Step {
            cause,
            above: event.instance(),
            depth: below,
        }));
    }
    lines
}

/// A cause that is yet to be told.
struct Step {
    cause: Cause,
    /// The instance of the line that it explains.
    above: InstanceId,
    depth: usize,
}

/// `None` where the event goes without saying.
fn clause(
    changes: &Changes<'_, '_>,
    step: &Step,
    is_origin: bool,
    secrets: &Secrets<'_>,
) -> Option<String> {
    let instance = &changes.graph[step.cause.event.instance()];
    let address = instance.address();
    match &step.cause.event {
        Event::Created(_) => Some(format!("{address} is created")),
        Event::Deferred(_) => Some(format!("{address} is read only at apply")),
        Event::Edited(_, name) if name.is_empty() => Some(format!(
            "{address} is updated, though no value of it changes"
        )),
        Event::Edited(id, name) => {
            let whose = if step.above == *id {
                "its".to_owned()
            } else {
                format!("{address}'s")
            };
            let found = changes.edit(*id, name);
            Some(format!(
                "{whose} {}",
                found.map_or_else(
                    || format!("`{name}` forces it, though the plan shows no change there"),
                    |found| edit(instance, found, is_origin, secrets),
                )
            ))
        }
        Event::Destroyed(_) if instance.prediction.action == Action::Delete => {
            Some(format!("{address} is deleted"))
        }
        Event::Destroyed(_) => match (reason(instance, is_origin), step.depth) {
            ("", 0) => None,
            (reason, 0) => Some(format!("it is replaced{reason}")),
            (reason, _) => Some(format!("{address} is replaced{reason}")),
        },
    }
}

/// Follows "is replaced".
fn reason(instance: &Instance<'_>, is_unexplained: bool) -> &'static str {
    let names_paths = instance
        .change
        .is_none_or(|change| change.replace_paths.is_some());
    match instance.prediction.reason {
        Reason::Tainted => ", since it is tainted",
        Reason::Requested => " on request (-replace)",
        Reason::Triggered if instance.prediction.configured.is_none() => {
            " by its `replace_triggered_by`, which only the configuration shows (--config-dir)"
        }
        Reason::Triggered => " by its `replace_triggered_by`",
        _ if is_unexplained => ", and the plan does not say why",
        _ if !names_paths && !instance.audited => {
            " for one or more of these changes; the plan is too old to say which"
        }
        _ => "",
    }
}

/// "`cidr` changes from "a" to "b"". Where the chain ends, it says where the change began.
fn edit(
    instance: &Instance<'_>,
    edit: &Edit<'_>,
    is_origin: bool,
    secrets: &Secrets<'_>,
) -> String {
    let prediction = &instance.prediction;
    let all = edit
        .differences
        .iter()
        .map(|explained| &explained.difference);
    let forces = all.clone().any(|it| prediction.forces(it));
    let differences: Vec<_> = all.filter(|it| !forces || prediction.forces(it)).collect();
    let clause = |difference: &&Difference<'_>| {
        let Difference {
            left_path,
            right_path,
            left,
            right,
            ..
        } = difference;
        let sides = [
            (&instance.refreshed, left_path, left),
            (&prediction.desired, right_path, right),
        ];
        let sides = sides.map(|(view, path, value)| masked(instance, secrets, (view, path), value));
        let sides = only_differences(sides.each_ref().map(Some))
            .map(|side| spell(&side.unwrap_or_default()));
        let clipped = clip_apart(&sides, MOST_QUOTED);
        let (path, old, new) = (
            secrets.visible_path(instance, left_path),
            &clipped[0],
            &clipped[1],
        );
        match difference.kind {
            DifferenceKind::Unknown => {
                format!("`{path}` changes from {old} to a value known after apply")
            }
            DifferenceKind::Real => format!("`{path}` changes from {old} to {new}"),
            DifferenceKind::Reordered { .. } if difference.is_false() => {
                format!("`{path}` only changes its order (false diff)")
            }
            _ if difference.is_false() => {
                format!(
                    "`{path}` changes from {old} to {new} (false diff: {})",
                    label::reason(difference)
                )
            }
            _ => format!(
                "`{path}` changes from {old} to {new} ({})",
                label::reason(difference)
            ),
        }
    };
    let is_written = |it: &&Difference<'_>| instance.sets(&it.right_path) != Some(false);
    let origin = match edit.verdict() {
        Verdict::Drift => ", to undo what the refresh found",
        Verdict::Perpetual => ", as it did in the last apply",
        Verdict::Follows | Verdict::Moved | Verdict::False => "",
        Verdict::Direct if instance.has_drifted(&edit.attribute) => {
            ", after a change outside Terraform"
        }
        Verdict::Direct if !is_origin && edit.following.fit == Fit::No => {
            ", in part by an edit of its own"
        }
        Verdict::Direct if !is_origin || !differences.iter().any(|it| it.is_real()) => "",
        Verdict::Direct if differences.iter().any(is_written) => ", as the configuration asks",
        Verdict::Direct => ", since the configuration does not set it",
    };
    format!("{}{origin}", some_of(differences.iter().map(clause), 2))
}
