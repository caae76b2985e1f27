//! Drift in a plan that may be nobody's doing: a provider reads back something else than it was given.

use crate::compare::Difference;
use crate::model::{Number, Value};
use crate::predict::Instance;

/// `drift` is what the refresh found in the top-level attribute `name`.
pub fn may_be_read_back(instance: &Instance<'_>, name: &str, drift: &[Difference<'_>]) -> bool {
    let (stored, refreshed) = (&instance.stored()[name], &instance.refreshed[name]);
    let is_filled = stored.is_blank()
        && instance.writes(name) != Some(true)
        && !is_shown_elsewhere(instance, name);
    refreshed.is_blank() || is_filled || drift.iter().all(may_be_respelt)
}

/// Whether a wider map that already had entries, such as `tags_all`, has gained one of those of `name`.
fn is_shown_elsewhere(instance: &Instance<'_>, name: &str) -> bool {
    let (stored, refreshed) = (instance.stored(), &instance.refreshed);
    let gained = |(other, map): (&str, &Value)| {
        let is_new =
            |(key, value): (&str, &Value)| map[key] == *value && stored[other].get(key).is_none();
        !stored[other].is_empty() && refreshed[name].entries().any(is_new)
    };
    refreshed.entries().any(gained)
}

/// Text that differs only as an API might respell it, where nothing says whether this one does.
fn may_be_respelt(difference: &Difference<'_>) -> bool {
    let (Some(old), Some(new)) = (difference.left.scalar(), difference.right.scalar()) else {
        return false;
    };
    let [old, new] =
        [old, new].map(|text| text.trim().trim_matches('"').trim_end_matches(['.', '/']));
    let is_same_number =
        Number::parse(old).is_some_and(|number| Some(number) == Number::parse(new));
    let instant = |text: &str| text.parse::<jiff::Timestamp>().ok();
    let is_same_instant = instant(old).is_some_and(|old| Some(old) == instant(new));
    // In a value that reaches its reader byte for byte, case and white space are somebody's edit.
    if old.eq_ignore_ascii_case(new) {
        return !difference.facts.opaque;
    }
    is_same_number || is_same_instant || is_qualified(old, new) || is_qualified(new, old)
}

/// Whether `long` is the name `short` in its DNS zone, or at the end of its path.
fn is_qualified(short: &str, long: &str) -> bool {
    let zone = long
        .strip_prefix(short)
        .and_then(|rest| rest.strip_prefix('.'));
    let is_in_zone =
        zone.is_some_and(|zone| zone.contains('.') && zone.ends_with(char::is_alphabetic));
    let is_in_path = long
        .strip_suffix(short)
        .is_some_and(|path| path.ends_with('/'));
    short.contains(char::is_alphabetic) && (is_in_zone || is_in_path)
}
