//! The chains of causes, in words.

use std::collections::HashSet;

use super::label;
use super::spelling::{masked, spell};
use crate::changes::{Changes, EdgeKind, Event};
use crate::compare::{Difference, DifferenceKind, Pair};
use crate::graph::InstanceId;
use crate::model::{Action, Reason};
use crate::phrase::{clip_apart, some_of};
use crate::predict::Instance;
use crate::secrets::Secrets;

const MOST_QUOTED: usize = 48;

/// Why an instance is replaced, depth first.
pub fn causes(
    changes: &Changes<'_, '_>,
    id: InstanceId,
    secrets: &Secrets<'_>,
) -> Vec<(usize, String)> {
    let graph = &changes.graph;
    if graph[id].prediction.action != Action::Replace {
        return Vec::new();
    }
    let mut lines = Vec::new();
    let mut told = HashSet::new();
    let mut pending = vec![(Event::Destroyed(id), EdgeKind::Follows, Some(id), 0)];
    while let Some((event, edge, above, depth)) = pending.pop() {
        let is_new = told.insert(event.clone());
        let causes = changes.causes(&event);
        let whose = |at: InstanceId| {
            if above == Some(at) {
                "its".to_owned()
            } else {
                format!("{}'s", graph[at].address())
            }
        };
        let clause = match &event {
            Event::Created(at) => Some(format!("{} is created", graph[*at].address())),
            Event::Edited(at, name) => Some(format!(
                "{} {}",
                whose(*at),
                edit(&graph[*at], name, causes.is_empty(), secrets)
            )),
            Event::Destroyed(at) => match (reason(&graph[*at], causes.is_empty()), depth) {
                ("", 0) => None,
                (reason, 0) => Some(format!("it is replaced{reason}")),
                (reason, _) => Some(format!("{} is replaced{reason}", graph[*at].address())),
            },
        };
        let opening = match edge {
            _ if depth == 0 => "",
            EdgeKind::ProbablyFollows => "probably because ",
            _ => "because ",
        };
        let below = depth + usize::from(clause.is_some());
        let again = if is_new || causes.is_empty() {
            ""
        } else {
            " (see above)"
        };
        lines.extend(clause.map(|clause| (depth, format!("{opening}{clause}{again}"))));
        let causes = causes.into_iter().rev().filter(|_| is_new);
        pending.extend(causes.map(|(cause, edge)| (cause, edge, Some(event.instance()), below)));
    }
    lines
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
fn edit(instance: &Instance<'_>, name: &str, is_origin: bool, secrets: &Secrets<'_>) -> String {
    let prediction = &instance.prediction;
    let forces = prediction.pending_in(name).any(|it| prediction.forces(it));
    let differences: Vec<_> = prediction
        .pending_in(name)
        .filter(|it| !forces || prediction.forces(it))
        .collect();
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
        let sides =
            sides.map(|(view, path, value)| spell(&masked(instance, secrets, (view, path), value)));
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
    let has_drifted = instance.has_drifted(name)
        || instance
            .compare(
                Pair::Refresh,
                [instance.stored(), &instance.refreshed],
                name,
            )
            .iter()
            .any(Difference::is_real);
    let origin = match () {
        () if differences.is_empty() => {
            return format!("`{name}` forces it, though the plan shows no change there");
        }
        () if !is_origin || !differences.iter().any(|it| it.is_real()) => "",
        () if has_drifted => ", after a change outside Terraform",
        () => ", as the configuration asks",
    };
    format!("{}{origin}", some_of(differences.iter().map(clause), 2))
}

/// What is destroyed because an instance is, the unlisted first.
pub fn also_destroyed(changes: &Changes<'_, '_>, id: InstanceId) -> Vec<String> {
    let graph = &changes.graph;
    let mut also_destroyed = changes.also_destroyed(id);
    also_destroyed.sort_by_cached_key(|_, (_, edge)| !matches!(edge, EdgeKind::Hidden { .. }));
    let line = |(at, (source, edge)): (InstanceId, (InstanceId, EdgeKind))| {
        let instance = &graph[at];
        let source = if source == id {
            "this resource".to_owned()
        } else {
            graph[source].address().to_string()
        };
        let listed = if instance.prediction.action == Action::Replace {
            "replaced"
        } else {
            "deleted"
        };
        let unguarded = if instance.prediction.prevents_destroy() {
            "; its `prevent_destroy` does not stop that"
        } else {
            ""
        };
        let outcome = match edge {
            EdgeKind::Hidden { is_certain: true } => {
                format!("is destroyed with no line in the plan: it lies in {source}{unguarded}")
            }
            EdgeKind::Hidden { is_certain: false } => {
                format!("may be destroyed with no line in the plan, if it lies in {source}")
            }
            EdgeKind::LiesIn => format!("is {listed} too: it lies in {source}"),
            EdgeKind::Follows => format!("is {listed} too: it follows {source}"),
            EdgeKind::ProbablyFollows => format!("is {listed} too: it probably follows {source}"),
        };
        format!("{} {outcome}", instance.address())
    };
    also_destroyed.into_iter().map(line).collect()
}
