//! A plan as its causes: the few lines that a reviewer reads in place of all its changes.

use std::collections::BTreeMap;

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::spelling::{masked, spell};
use crate::changes::{Changes, Explained, Group, Judged, without_common_elements};
use crate::compare::{Difference, parse_document};
use crate::model::{Action, Address, AttributePath, PlanCause, Reason, Value, Verdict};
use crate::phrase::{clip, clip_apart, some_of};
use crate::predict::Instance;
use crate::secrets::{Secrets, only_differences};

const MOST_EDITS: usize = 4;
const MOST_QUOTED: usize = 36;

/// What puts changes on one line.
#[derive(PartialEq, Eq, Hash)]
enum Line {
    /// Those of a group with one action. The flag marks a replacement that the shared edit does not force.
    Group(usize, Action, bool),
    /// The instances that one block gains or loses.
    Block(Action, Verdict, Address),
    Moved {
        is_shift: bool,
    },
    False(Action),
}

/// `groups` are those of one plan, in their order.
pub fn plan_causes(
    changes: &Changes<'_, '_>,
    groups: &[Group<'_>],
    secrets: &Secrets<'_>,
) -> Vec<PlanCause> {
    let graph = &changes.graph;
    let shifted: foldhash::HashSet<_> = changes
        .moves
        .values()
        .filter(|found| found.is_shift)
        .flat_map(|found| [found.old, found.new])
        .collect();
    let mut lines: IndexMap<Line, Group<'_>> = IndexMap::new();
    for (number, group) in groups.iter().enumerate() {
        let mut positions = HashMap::default();
        for &change in &group.causes {
            let action = graph[change.id].prediction.action;
            let line = match (change.verdict, action) {
                (Verdict::Moved, _) => Line::Moved {
                    is_shift: shifted.contains(&change.id),
                },
                (Verdict::False, _) => Line::False(action),
                (_, Action::Update | Action::Replace) => {
                    Line::Group(number, action, is_replaced_by_cascade(changes, change))
                }
                _ => Line::Block(action, change.verdict, graph[change.id].address().block()),
            };
            let entry = lines.entry(line);
            positions.insert(change.id, entry.index());
            entry.or_default().causes.push(change);
        }
        for &follower in &group.followers {
            let position = follower.roots.iter().find_map(|root| positions.get(root));
            lines[*position.unwrap_or(&positions[&group.causes[0].id])]
                .followers
                .push(follower);
        }
    }
    let mut causes: Vec<_> = lines
        .iter()
        .map(|(line, members)| cause(changes, line, members, secrets))
        .collect();
    causes.sort_by_key(|cause| {
        let destroys =
            cause.action.destroys() || cause.followers.keys().any(|action| action.destroys());
        (
            !destroys || cause.verdict == Verdict::Moved,
            !cause.needs_reading(),
        )
    });
    causes
}

fn is_replaced_by_cascade(changes: &Changes<'_, '_>, change: &Judged) -> bool {
    changes.graph[change.id].prediction.action == Action::Replace
        && changes.of_replacement(change.id) == Verdict::Follows
}

fn cause(
    changes: &Changes<'_, '_>,
    line: &Line,
    members: &Group<'_>,
    secrets: &Secrets<'_>,
) -> PlanCause {
    let graph = &changes.graph;
    let action = |change: &&Judged| graph[change.id].prediction.action;
    let address = |change: &&Judged| graph[change.id].address().clone();
    let loses_data =
        |change: &&&Judged| action(change).destroys() && changes.data_in(change.id).is_some();
    let mut followers = BTreeMap::new();
    for follower in &members.followers {
        *followers.entry(action(follower)).or_default() += 1;
    }
    let first = members.causes[0];
    let mut edits = match line {
        Line::Moved { is_shift: true } => {
            vec!["a `count` list has shifted; `for_each` ends that".to_owned()]
        }
        Line::Moved { is_shift: false } => {
            vec!["`moved` blocks end these, and `tfaudit fix` writes them".to_owned()]
        }
        Line::False(_) => vec!["no value really differs".to_owned()],
        Line::Group(..) | Line::Block(..) => phrases(changes, first, secrets),
    };
    edits.extend(
        members
            .causes
            .iter()
            .find(loses_data)
            .map(|change| match members.causes.len() {
                1 => format!(
                    "destroys {}",
                    changes.data_in(change.id).unwrap_or_default()
                ),
                _ => format!(
                    "destroys data in {}",
                    some_of(
                        members
                            .causes
                            .iter()
                            .filter(loses_data)
                            .map(address)
                            .collect::<Vec<_>>()
                            .iter(),
                        2
                    )
                ),
            }),
    );
    PlanCause {
        source: graph[first.id].root_module.source.name.clone(),
        verdict: first.verdict,
        action: members
            .causes
            .iter()
            .map(action)
            .find(|action| action.destroys())
            .unwrap_or(action(&first)),
        addresses: members.causes.iter().map(address).collect(),
        edits: edits.iter().map(|phrase| secrets.scrub(phrase)).collect(),
        followers,
        followers_with_data: members
            .followers
            .iter()
            .filter(loses_data)
            .map(address)
            .collect(),
    }
}

/// What one change does of its own, with what forces a replacement first.
fn phrases(changes: &Changes<'_, '_>, change: &Judged, secrets: &Secrets<'_>) -> Vec<String> {
    let instance = &changes.graph[change.id];
    let prediction = &instance.prediction;
    let mut own: Vec<_> = changes.own_differences(change).into_iter().collect();
    own.sort_by_key(|it| (!prediction.forces(&it.difference), it.verdict));
    let phrase = |explained: &&Explained<'_>| {
        let remark = match explained.verdict {
            _ if prediction.forces(&explained.difference) => " (forces replacement)",
            Verdict::Drift if change.verdict != Verdict::Drift => " (drift)",
            Verdict::Perpetual if change.verdict != Verdict::Perpetual => " (perpetual)",
            _ => "",
        };
        format!(
            "{}{remark}",
            edit_phrase(instance, &explained.difference, secrets)
        )
    };
    let shown: IndexSet<_> = own.iter().take(MOST_EDITS).map(phrase).collect();
    let more = (own.len() > MOST_EDITS)
        .then(|| format!("and {} more differences", own.len() - MOST_EDITS));
    let roots = || {
        some_of(
            change
                .roots
                .iter()
                .map(|&root| changes.graph[root].address()),
            2,
        )
    };
    let reason = match (prediction.action, prediction.reason) {
        (Action::Replace, Reason::Tainted) => Some("it is tainted".to_owned()),
        (Action::Replace, Reason::Requested) => Some("-replace asks for it".to_owned()),
        (Action::Replace, _) if is_replaced_by_cascade(changes, change) => {
            Some(format!("replaced because it follows {}", roots()))
        }
        (Action::Replace, Reason::Triggered) => Some("its `replace_triggered_by` fires".to_owned()),
        (Action::Create, _) if instance.is_stored() => Some("the refresh found it gone".to_owned()),
        (Action::Forget, _) => Some("it leaves the state, and lives on".to_owned()),
        _ => None,
    };
    reason.into_iter().chain(shown).chain(more).collect()
}

/// `size 1 → 2`, or `ports gains 443`.
fn edit_phrase(
    instance: &Instance<'_>,
    difference: &Difference<'_>,
    secrets: &Secrets<'_>,
) -> String {
    let Difference {
        left_path,
        right_path,
        left,
        right,
        ..
    } = difference;
    let path = secrets.visible_path(instance, left_path);
    let shown = |[left, right]: [&Value; 2]| {
        let sides = [
            (&instance.refreshed, left_path, left),
            (&instance.prediction.desired, right_path, right),
        ];
        sides.map(|(view, path, value)| masked(instance, secrets, (view, path), value))
    };
    let is_element = |side: &Value| {
        matches!(instance.refreshed.at(left_path), Value::List(_)) && side.items().is_empty()
    };
    let [lost, gained] = without_common_elements(left, right);
    let is_list_edit = !left.items().is_empty() && !right.items().is_empty()
        || instance.refreshed.at(left_path) != left && is_element(left) && is_element(right);
    let [old, new] = shown([&lost, &gained]).map(|value| value.without_blank_fields());
    let elements = |list: &Value| {
        some_of(
            list.members()
                .iter()
                .map(|it| clip(&spell(it), 2 * MOST_QUOTED).into_owned()),
            2,
        )
    };
    match (&lost, &gained) {
        (Value::Null, _) if is_list_edit && !gained.is_null() => {
            format!("{path} gains {}", elements(&new))
        }
        (_, Value::Null) if is_list_edit && !lost.is_null() => {
            format!("{path} loses {}", elements(&old))
        }
        _ => {
            let (inside, sides) = edit_in_documents(shown([left, right]));
            let sides = only_differences(sides.each_ref().map(Some));
            let clipped = clip_apart(
                &sides.map(|side| spell(&side.unwrap_or_default())),
                MOST_QUOTED,
            );
            let inside = if inside.steps().is_empty() {
                String::new()
            } else {
                format!(" at {inside}")
            };
            format!("{path}{inside} {} → {}", clipped[0], clipped[1])
        }
    }
}

/// For two JSON texts, the smallest part that holds all that differs. Other values are kept.
fn edit_in_documents(sides: [Value; 2]) -> (AttributePath, [Value; 2]) {
    let mut path = AttributePath::default();
    let [Some(old), Some(new)] = sides.each_ref().map(|side| parse_document(side.text())) else {
        return (path, sides);
    };
    if old == new {
        return (path, sides);
    }
    loop {
        let (left, right) = (old.at(&path), new.at(&path));
        let keys = left
            .entries()
            .chain(right.entries())
            .map(|(key, _)| path.join(key));
        let is_same_length = left.items().len() == right.items().len();
        let indexes = (0..left.items().len())
            .filter(|_| is_same_length)
            .map(|index| path.join(index));
        let differing: IndexSet<_> = keys
            .chain(indexes)
            .filter(|part| old.at(part) != new.at(part))
            .collect();
        match differing.first() {
            Some(only) if differing.len() == 1 && !left.is_null() && !right.is_null() => {
                path = only.clone()
            }
            _ => return (path, [left.clone(), right.clone()]),
        }
    }
}
