//! The chains of causes, in words.

use std::collections::HashSet;

use super::chain::{Chains, Event, Tie};
use super::spelling::{masked, spell};
use super::verdict;
use crate::compare::{Difference, Nature, Pair};
use crate::model::{Action, Reason};
use crate::phrase::{clip_apart, some_of};
use crate::predict::Subject;
use crate::secrets::Secrets;

const MOST_QUOTED: usize = 48;

/// Why a subject is replaced, depth first.
pub fn causes(
    chains: &Chains<'_, '_>,
    position: usize,
    secrets: &Secrets<'_>,
) -> Vec<(usize, String)> {
    let subjects = &chains.estate.subjects;
    if subjects[position].next.action != Action::Replace {
        return Vec::new();
    }
    let mut lines = Vec::new();
    let mut told = HashSet::new();
    let mut pending = vec![(Event::Destroyed(position), Tie::Follows, Some(position), 0)];
    while let Some((event, tie, above, depth)) = pending.pop() {
        let is_new = told.insert(event.clone());
        let causes = chains.causes(&event);
        let whose = |at: usize| {
            if above == Some(at) {
                "its".to_owned()
            } else {
                format!("{}'s", subjects[at].address())
            }
        };
        let clause = match &event {
            Event::Created(address) => Some(format!("{address} is created")),
            Event::Edited(at, name) => Some(format!(
                "{} {}",
                whose(*at),
                edit(&subjects[*at], name, causes.is_empty(), secrets)
            )),
            Event::Destroyed(at) => match (reason(&subjects[*at], causes.is_empty()), depth) {
                ("", 0) => None,
                (reason, 0) => Some(format!("it is replaced{reason}")),
                (reason, _) => Some(format!("{} is replaced{reason}", subjects[*at].address())),
            },
        };
        let lead = match tie {
            _ if depth == 0 => "",
            Tie::ProbablyFollows => "probably because ",
            _ => "because ",
        };
        let below = depth + usize::from(clause.is_some());
        let again = if is_new || causes.is_empty() {
            ""
        } else {
            " (see above)"
        };
        lines.extend(clause.map(|clause| (depth, format!("{lead}{clause}{again}"))));
        let causes = causes.into_iter().rev().filter(|_| is_new);
        pending.extend(causes.map(|(cause, tie)| (cause, tie, event.position(), below)));
    }
    lines
}

/// Follows "is replaced".
fn reason(subject: &Subject<'_>, is_unexplained: bool) -> &'static str {
    let names_paths = subject
        .change
        .is_none_or(|change| change.replace_paths.is_some());
    match subject.next.reason {
        Reason::Tainted => ", since it is tainted",
        Reason::Requested => " on request (-replace)",
        Reason::Triggered if subject.next.configured.is_none() => {
            " by its `replace_triggered_by`, which only the configuration shows (--config-dir)"
        }
        Reason::Triggered => " by its `replace_triggered_by`",
        Reason::Attributes if is_unexplained => ", and the plan does not say why",
        Reason::Attributes if !names_paths && !subject.audited => {
            " for one or more of these changes; the plan is too old to say which"
        }
        Reason::Attributes => "",
    }
}

/// "`cidr` changes from "a" to "b"". Where the chain ends, it says where the change began.
fn edit(subject: &Subject<'_>, name: &str, is_origin: bool, secrets: &Secrets<'_>) -> String {
    let next = &subject.next;
    let forces = next.pending_in(name).any(|it| next.forces(it));
    let differences: Vec<_> = next
        .pending_in(name)
        .filter(|it| !forces || next.forces(it))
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
            (&subject.refreshed, left_path, left),
            (&next.desired, right_path, right),
        ];
        let sides =
            sides.map(|(view, path, value)| spell(&masked(subject, secrets, (view, path), value)));
        let clipped = clip_apart(&sides, MOST_QUOTED);
        let (path, old, new) = (
            secrets.visible_path(subject, left_path),
            &clipped[0],
            &clipped[1],
        );
        match difference.nature {
            Nature::Unknown => format!("`{path}` changes from {old} to a value known after apply"),
            Nature::Real => format!("`{path}` changes from {old} to {new}"),
            Nature::Reordered { .. } if difference.is_false() => {
                format!("`{path}` only changes its order (false diff)")
            }
            _ if difference.is_false() => {
                format!(
                    "`{path}` changes from {old} to {new} (false diff: {})",
                    verdict::reason(difference)
                )
            }
            _ => format!(
                "`{path}` changes from {old} to {new} ({})",
                verdict::reason(difference)
            ),
        }
    };
    let has_drifted = subject.has_drifted(name)
        || subject
            .compare(Pair::Refresh, [subject.stored(), &subject.refreshed], name)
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

/// What is destroyed because a subject is, the unlisted first.
pub fn casualties(chains: &Chains<'_, '_>, position: usize) -> Vec<String> {
    let subjects = &chains.estate.subjects;
    let mut casualties = chains.casualties(position);
    casualties.sort_by_cached_key(|_, (_, tie)| !matches!(tie, Tie::Hidden { .. }));
    let line = |(at, (source, tie)): (usize, (usize, Tie))| {
        let subject = &subjects[at];
        let source = if source == position {
            "this resource".to_owned()
        } else {
            subjects[source].address().to_string()
        };
        let listed = if subject.next.action == Action::Replace {
            "replaced"
        } else {
            "deleted"
        };
        let unguarded = if subject.next.prevents_destroy() {
            "; its `prevent_destroy` does not stop that"
        } else {
            ""
        };
        let fate = match tie {
            Tie::Hidden { is_certain: true } => {
                format!("is destroyed with no line in the plan: it lies in {source}{unguarded}")
            }
            Tie::Hidden { is_certain: false } => {
                format!("may be destroyed with no line in the plan, if it lies in {source}")
            }
            Tie::LiesIn => format!("is {listed} too: it lies in {source}"),
            Tie::Follows => format!("is {listed} too: it follows {source}"),
            Tie::ProbablyFollows => format!("is {listed} too: it probably follows {source}"),
        };
        format!("{} {fate}", subject.address())
    };
    casualties.into_iter().map(line).collect()
}
