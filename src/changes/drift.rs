//! The drift that a plan shows by itself: what its refresh found changed, and its apply changes back.

use foldhash::HashSet;

use super::differences::is_moved_default;
use crate::compare::{Difference, DifferenceKind, Pair};
use crate::model::Value;
use crate::predict::{Basis, Instance};

/// Drift that the plan's refresh found and its apply reverts. Skips attributes that were read from the API.
pub(super) fn undone_by_plan<'a>(instance: &Instance<'a>) -> Vec<Difference<'a>> {
    let Instance {
        refreshed,
        prediction,
        ..
    } = instance;
    if prediction.basis != Basis::Plan {
        return Vec::new();
    }
    let is_news = |name: &&str| {
        instance.stored()[*name] != refreshed[*name]
            && instance.found().is_none_or(|live| live.get(name).is_none())
            && (prediction.pending_in(name).any(Difference::is_real)
                || is_set_to_unknown(instance, name))
    };
    let planned = prediction.desired.entries().map(|(name, _)| name);
    let mut names: Vec<_> = planned
        .chain(prediction.attributes())
        .filter(is_news)
        .collect();
    names.sort_unstable();
    names.dedup();
    // Providers repeat a map in wider ones, such as `tags` in `tags_all`. The one that users write stands for all.
    names.sort_by_key(|name| (instance.writes(name) != Some(true), name.len()));
    let (mut undone, mut told) = (Vec::new(), HashSet::default());
    for name in names {
        let entries = changed_entries(&instance.stored()[name], &refreshed[name]);
        let is_repeat =
            !entries.is_empty() && entries.is_subset(&told) && instance.writes(name) != Some(true);
        let drift = if is_repeat {
            Vec::new()
        } else {
            undone_in(instance, name)
        };
        if !drift.is_empty() {
            told.extend(entries);
            undone.extend(drift);
        }
    }
    undone
}

fn changed_entries<'v>(old: &'v Value, new: &'v Value) -> HashSet<(&'v str, &'v Value, &'v Value)> {
    let entries = old
        .entries()
        .chain(new.entries())
        .map(|(key, _)| (key, &old[key], &new[key]));
    entries.filter(|(_, old, new)| old != new).collect()
}

fn undone_in<'a>(instance: &Instance<'a>, name: &str) -> Vec<Difference<'a>> {
    let plain = |value: &Value| {
        if value.is_blank() {
            Value::Null
        } else {
            value.clone()
        }
    };
    let step = |it: &Difference<'_>, from: &Value, to: &Value| {
        (it.left_path.dotted(), plain(from), plain(to))
    };
    let planned: HashSet<_> = instance
        .prediction
        .pending_in(name)
        .map(|it| step(it, &it.left, &it.right))
        .collect();
    let remaining = instance.compare(
        Pair::Refresh,
        [instance.stored(), &instance.prediction.desired],
        name,
    );
    let is_undone = |drift: &Difference<'_>| {
        planned.contains(&step(drift, &drift.right, &drift.left))
            || !is_touched(drift, &remaining)
            || is_undone_in_part(instance, drift)
            || is_set_to_unknown(instance, name)
    };
    let drift = instance.compare(
        Pair::Refresh,
        [instance.stored(), &instance.refreshed],
        name,
    );
    let mut drift: Vec<_> = drift
        .iter()
        .flat_map(|it| without_moved_defaults(instance, it))
        .collect();
    drift.retain(|it| it.is_real() && !is_withheld(instance, it) && is_undone(it));
    drift
}

/// `None` where all of the drift is default tags that the refresh has copied.
fn without_moved_defaults<'a>(
    instance: &Instance<'a>,
    drift: &Difference<'a>,
) -> Option<Difference<'a>> {
    let is_moved = |key: &str| is_moved_default(instance, &drift.left_path.join(key));
    if !drift.right.entries().any(|(key, _)| is_moved(key)) {
        return (!is_moved_default(instance, &drift.left_path)).then(|| drift.clone());
    }
    let others = drift.right.entries().filter(|(key, _)| !is_moved(key));
    let right = Value::object(others.map(|(key, value)| (key, value.clone())));
    (!right.is_empty()).then(|| Difference {
        right,
        ..drift.clone()
    })
}

/// Whether something in `others` that may be real concerns the same field, in whichever element.
pub fn is_touched(difference: &Difference<'_>, others: &[Difference<'_>]) -> bool {
    let is_left_to_api =
        |other: &Difference<'_>| other.kind == DifferenceKind::Unknown && other.facts.computed;
    let is_open = |other: &&Difference<'_>| !other.is_false() && !is_left_to_api(other);
    others
        .iter()
        .filter(is_open)
        .any(|other| share_a_field(difference, other))
}

/// Whether the configuration sets the attribute, or a member of it, to a value that is not known. An unknown field of
/// a block may be the provider's own.
pub(super) fn is_set_to_unknown(instance: &Instance<'_>, name: &str) -> bool {
    instance.prediction.desired[name]
        .members()
        .contains(&Value::Unknown)
        && instance.writes(name) == Some(true)
}

pub fn share_a_field(one: &Difference<'_>, other: &Difference<'_>) -> bool {
    one.left_path
        .keys()
        .zip(other.left_path.keys())
        .all(|(a, b)| a == b)
}

/// A list has gained or lost members, and the plan undoes some of that beside an edit of its own. A block that was
/// added is not judged, since the edit may be to adopt it.
fn is_undone_in_part(instance: &Instance<'_>, drift: &Difference<'_>) -> bool {
    let (path, stored, refreshed) = (&drift.left_path, &drift.left, &drift.right);
    let desired = instance.prediction.desired.at(path);
    if path.has_index() || desired.has_unknown() || !matches!(refreshed, Value::List(_)) {
        return false;
    }
    let place = instance.schema.at(path, &instance.refreshed);
    let comparison = instance.comparison(Pair::Refresh, [instance.stored(), &instance.refreshed]);
    let shared = |list: &Value, other: &Value| -> HashSet<usize> {
        comparison
            .partners(&place, [list, other])
            .into_iter()
            .map(|[own, _]| own)
            .collect()
    };
    let is_restored = !shared(stored, desired).is_subset(&shared(stored, refreshed));
    let accepted = &shared(refreshed, stored) | &shared(refreshed, desired);
    let is_dropped =
        |(index, member): (usize, &Value)| member.scalar().is_some() && !accepted.contains(&index);
    is_restored || refreshed.items().iter().enumerate().any(is_dropped)
}

/// The refresh has put a blank, a mask or a hash in place of a secret, which says nothing of the object.
fn is_withheld(instance: &Instance<'_>, drift: &Difference<'_>) -> bool {
    let is_marked = || {
        instance
            .change
            .is_some_and(|change| change.sensitive.iter().any(|path| drift.touches(path)))
    };
    // An entry that has left a map is gone, not blanked.
    let is_blanked = drift.right.as_str() == Some("")
        || drift.right.is_null() && drift.left_path.steps().len() == 1;
    let is_disguised = is_disguise(drift.right.text()) && !is_disguise(drift.left.text());
    (is_blanked || is_disguised) && (drift.facts.secret || is_marked())
}

fn is_disguise(text: &str) -> bool {
    const MASKS: [&str; 6] = ["***", "•••", "redacted", "masked", "hidden", "sensitive"];
    let is_password_hash = text.starts_with('$') && text.matches('$').count() >= 3;
    let text = text.to_lowercase();
    is_password_hash || MASKS.iter().any(|mask| text.contains(mask))
}
