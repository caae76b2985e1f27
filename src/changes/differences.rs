//! The differences that an update or a replacement has of its own: all that it shows, less what the provider
//! recomputes, empties or repeats by itself.

use foldhash::HashSet;

use crate::compare::{Difference, DifferenceKind};
use crate::model::{Action, AttributePath, Step, Value};
use crate::predict::{Basis, Instance};

/// Sorted by attribute. Empty only where the two sides are equal, or a replacement has a cause outside its values.
pub(super) fn of<'a>(instance: &Instance<'a>) -> Vec<Difference<'a>> {
    let prediction = &instance.prediction;
    let mut differences: Vec<_> = prediction
        .pending
        .iter()
        .flat_map(|it| by_entry(instance, it))
        .collect();
    if prediction.basis == Basis::Plan {
        add_unlisted(instance, &mut differences);
    }
    differences.retain(|it| {
        prediction.forces(it) && !is_blank_beside_forcing(instance, it)
            || !is_left_to_provider(instance, it) && !is_moved_default(instance, &it.left_path)
    });
    drop_repeats(instance, &mut differences);
    // Inside a planned set element `""` becomes null, which only counts where nothing else explains the change.
    if differences
        .iter()
        .any(|it| !it.is_false() && !is_empty_on_both_sides(it))
    {
        differences.retain(|it| !is_empty_on_both_sides(it) || is_only_cause(instance, it));
    }
    if differences.is_empty()
        && prediction.action == Action::Update
        && prediction.basis == Basis::Plan
    {
        differences = unexplained(instance);
    }
    differences.sort_by(|a, b| a.attribute().cmp(b.attribute()));
    differences
}

/// A map that appears or vanishes whole, as one difference for each entry.
fn by_entry<'a>(instance: &Instance<'a>, difference: &Difference<'a>) -> Vec<Difference<'a>> {
    let Difference {
        left,
        right,
        left_path,
        right_path,
        ..
    } = difference;
    let map = if left.is_empty() { right } else { left };
    let is_whole_map = difference.is_real()
        && (left.is_empty() || right.is_empty())
        && map.entries().len() > 0
        && instance.refreshed.at(left_path) == left
        && instance.prediction.desired.at(right_path) == right;
    if !is_whole_map {
        return vec![difference.clone()];
    }
    let entry = |(key, _): (&str, &Value)| Difference {
        left_path: left_path.join(key),
        right_path: right_path.join(key),
        left: left[key].clone(),
        right: right[key].clone(),
        ..difference.clone()
    };
    map.entries().map(entry).collect()
}

/// The comparison takes the unknown of a computed attribute for the provider's, though a block may set it too.
fn add_unlisted<'a>(instance: &Instance<'a>, differences: &mut Vec<Difference<'a>>) {
    let prediction = &instance.prediction;
    let mut unknown = Vec::new();
    unknown_paths(&prediction.desired, &AttributePath::default(), &mut unknown);
    let outline = instance
        .root_module
        .plan
        .as_ref()
        .map(|plan| &plan.configuration);
    let is_beside_constant = |path: &AttributePath| {
        path.steps().len() > 1
            && outline
                .is_some_and(|it| it.leaves_out(instance.address(), path, &prediction.desired))
    };
    unknown.retain(|path| {
        instance.sets(path) == Some(true) && path.root() != "id" && !is_beside_constant(path)
    });
    for path in unknown.iter().chain(&prediction.forcing) {
        let is_listed = differences.iter().any(|it| it.touches(path));
        if !is_listed && instance.refreshed.at(path) != prediction.desired.at(path) {
            differences.push(whole(instance, path));
        }
    }
}

fn unknown_paths(value: &Value, path: &AttributePath, found: &mut Vec<AttributePath>) {
    if *value == Value::Unknown {
        found.push(path.clone());
    }
    for (key, field) in value.entries().filter(|(_, field)| field.has_unknown()) {
        unknown_paths(field, &path.join(key), found);
    }
    for (index, item) in value
        .items()
        .iter()
        .enumerate()
        .filter(|(_, item)| item.has_unknown())
    {
        unknown_paths(item, &path.join(index), found);
    }
}

/// All that differs between the two sides of an update in which nothing else does.
fn unexplained<'a>(instance: &Instance<'a>) -> Vec<Difference<'a>> {
    let (refreshed, desired) = (&instance.refreshed, &instance.prediction.desired);
    let differing = desired
        .entries()
        .filter(|(name, value)| refreshed[*name] != **value);
    differing
        .map(|(name, _)| whole(instance, &name.into()))
        .collect()
}

fn whole<'a>(instance: &Instance<'a>, path: &AttributePath) -> Difference<'a> {
    let right = instance.prediction.desired.at(path).clone();
    Difference {
        kind: if right.has_unknown() {
            DifferenceKind::Unknown
        } else {
            DifferenceKind::Real
        },
        left_path: path.clone(),
        right_path: path.clone(),
        left: instance.refreshed.at(path).clone(),
        right,
        facts: instance.schema.at(path, &instance.refreshed).facts,
        hidden: false,
    }
}

/// An argument that the block leaves out becomes unknown where the provider computes it. A replacement starts from
/// nothing, so there it may become empty too.
fn is_left_to_provider(instance: &Instance<'_>, difference: &Difference<'_>) -> bool {
    // A provider fills in many an argument, but not a map such as `tags`.
    let is_map_entry = matches!(difference.left_path.steps(), [_, Step::Key(_)]);
    let is_emptied = instance.prediction.action == Action::Replace
        && difference.right.is_blank()
        && !is_map_entry;
    (difference.right == Value::Unknown || is_emptied) && is_unset(instance, &difference.right_path)
}

/// Whether a replacement empties a value that the block may have set until now. That is no difference of its own, but
/// it keeps the change from being called false.
pub(super) fn may_drop_argument(instance: &Instance<'_>) -> bool {
    instance.prediction.pending.iter().any(|difference| {
        let Difference {
            left, right, facts, ..
        } = difference;
        difference.is_real()
            && right.is_blank()
            && !left.without_blank_fields().is_blank()
            && !facts.computed
    })
}

/// A path that forces a replacement may be a whole list, in whose elements the provider computes some fields.
fn is_blank_beside_forcing(instance: &Instance<'_>, difference: &Difference<'_>) -> bool {
    let mut others = instance.prediction.pending_in(difference.attribute());
    is_left_to_provider(instance, difference)
        && others.any(|other| !is_left_to_provider(instance, other))
}

fn is_empty_on_both_sides(difference: &Difference<'_>) -> bool {
    difference.left.is_empty() && difference.right.is_empty()
}

fn is_only_cause(instance: &Instance<'_>, difference: &Difference<'_>) -> bool {
    instance.prediction.forces(difference)
        && instance
            .prediction
            .pending_in(difference.attribute())
            .all(is_empty_on_both_sides)
}

/// Whether the block certainly leaves out the argument at `path`. An entry that has left a map belongs to the map.
pub(super) fn is_unset(instance: &Instance<'_>, path: &AttributePath) -> bool {
    if let [above @ .., Step::Key(_), Step::Key(key)] = path.steps() {
        let map_path: AttributePath = path.steps()[..=above.len()].iter().cloned().collect();
        let map = instance.prediction.desired.at(&map_path);
        if map.get(key).is_none() {
            return is_unset(instance, &map_path);
        }
    }
    instance.sets(path) == Some(false)
}

/// When a default tag gets another value, the refresh copies the old pair from the wider map into the narrower one,
/// and the plan takes it out again. Only the wider map tells what happens to the object.
pub(super) fn is_moved_default(instance: &Instance<'_>, path: &AttributePath) -> bool {
    let [Step::Key(name), Step::Key(key)] = path.steps() else {
        return false;
    };
    let (stored, refreshed) = (instance.stored(), &instance.refreshed);
    let value = refreshed.at(path);
    let held_it_before = |wider: &str| {
        is_wider_map_of(wider, name)
            && [stored, refreshed]
                .iter()
                .all(|view| view[wider][key.as_str()] == *value)
    };
    !value.is_null()
        && stored.at(path).is_null()
        && instance.prediction.desired.at(path).is_null()
        && refreshed.entries().any(|(other, _)| held_it_before(other))
}

/// Providers name a map that adds their defaults after the one that users write: `tags_all`, `effective_labels`.
pub fn is_wider_map_of(wider: &str, name: &str) -> bool {
    let has_suffix = wider
        .strip_prefix(name)
        .is_some_and(|rest| rest.starts_with('_'));
    has_suffix
        || wider
            .strip_suffix(name)
            .is_some_and(|rest| rest.ends_with('_'))
}

/// An entry that changes alike in several maps counts once, in the map that users write or else the first.
fn drop_repeats(instance: &Instance<'_>, differences: &mut Vec<Difference<'_>>) {
    let is_written =
        |difference: &Difference<'_>| instance.writes(difference.attribute()) == Some(true);
    differences.sort_by_cached_key(|it| (!is_written(it), it.attribute().len()));
    let mut seen = HashSet::default();
    differences.retain(|difference| match difference.left_path.steps() {
        [_, key @ Step::Key(_)] => {
            seen.insert((
                key.clone(),
                difference.left.clone(),
                difference.right.clone(),
            )) || is_written(difference)
        }
        _ => true,
    });
}
