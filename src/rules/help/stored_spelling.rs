//! Where `fix` may write a stored value in place of one that never lasts.
//!
//! The history shows that the written value does not stay, but not why: the API may have respelt it, or refused it.
//! Writing a refused value would give up what the user asked for, so the two must visibly say the same.

use crate::compare::{Difference, go_duration, scaled};
use crate::model::{AttributePath, Repair};
use crate::rules::context::InstanceContext;

const NANOSECONDS: u128 = 1_000_000_000;
/// In an argument with one of these words in its name, case and white space choose what is matched.
const MATCHERS: [&str; 9] = [
    "expression",
    "filter",
    "match",
    "path",
    "pattern",
    "prefix",
    "query",
    "regex",
    "suffix",
];

/// `differences` lie between the refreshed object and the planned one. All of them must be safe to edit.
pub fn stored_spelling(
    context: &InstanceContext<'_, '_>,
    differences: &[Difference<'_>],
) -> Option<Repair> {
    let spelling = |difference: &Difference<'_>| {
        let path = &difference.right_path;
        let (stored, written) = (difference.left.as_str()?, difference.right.as_str()?);
        let is_safe =
            says_the_same(path, stored, written) && is_written_in_public(context, difference);
        is_safe.then(|| (path.clone(), difference.left.clone()))
    };
    let spellings: Option<_> = differences.iter().map(spelling).collect();
    spellings.map(Repair::Respell)
}

/// Neither side is a secret, and the configuration has the planned value at the planned path. It may not, since a
/// plan sorts sets and may be older than the files.
fn is_written_in_public(context: &InstanceContext<'_, '_>, difference: &Difference<'_>) -> bool {
    let Difference {
        left,
        right,
        left_path,
        right_path,
        ..
    } = difference;
    let (Some(configured), Some(argument)) = (
        &context.instance.prediction.configured,
        context.instance.argument(difference.attribute()),
    ) else {
        return false;
    };
    let is_public = !argument.sensitive
        && context.mask(left_path, left) == *left
        && context.mask(right_path, right) == *right;
    is_public && configured.values().at(right_path) == right
}

fn says_the_same(path: &AttributePath, stored: &str, written: &str) -> bool {
    let instant = |text: &str| text.parse::<jiff::Timestamp>().ok();
    let is_same_instant = instant(written).is_some_and(|written| instant(stored) == Some(written));
    // Only the written side needs a unit. Two bare numbers may be versions, as `1.1` and `1.10` are.
    let stored_duration = go_duration(stored).or_else(|| scaled(stored, NANOSECONDS));
    let is_same_duration =
        go_duration(written).is_some_and(|written| stored_duration == Some(written));
    let is_tidied = stored == written.trim() || is_word_in_one_case(stored, written);
    !stored.is_empty() && (is_same_instant || is_same_duration || is_tidied && !is_matcher(path))
}

/// An API that respells a word puts all of it in one case. Mixed case is likelier an old value that it keeps.
fn is_word_in_one_case(stored: &str, written: &str) -> bool {
    let is_word = !written.contains(char::is_whitespace);
    is_word && (stored == written.to_ascii_uppercase() || stored == written.to_ascii_lowercase())
}

fn is_matcher(path: &AttributePath) -> bool {
    let mut words = path.keys().flat_map(|key| key.split('_'));
    words.any(|word| MATCHERS.iter().any(|matcher| word.starts_with(matcher)))
}
