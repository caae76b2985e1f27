//! The small pieces of wording that all messages share.

use std::borrow::Cow;
use std::collections::BTreeSet;

/// At most `chars` characters, the last of them `…` where some were cut.
pub fn clip(text: &str, chars: usize) -> Cow<'_, str> {
    match text.chars().nth(chars) {
        None => text.into(),
        Some(_) => text
            .chars()
            .take(chars.saturating_sub(1))
            .chain(['…'])
            .collect(),
    }
}

/// Each text in about `chars` characters, clipped so that those that differ still look different.
pub fn clip_apart(texts: &[String], chars: usize) -> Vec<String> {
    let texts: Vec<Vec<char>> = texts.iter().map(|text| text.chars().collect()).collect();
    let pairs = texts
        .iter()
        .enumerate()
        .flat_map(|(at, a)| texts[..at].iter().map(move |b| (a, b)));
    let parting =
        |(a, b): (&Vec<char>, &Vec<char>)| a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let partings: BTreeSet<_> = pairs
        .filter(|(a, b)| a != b && !a.is_empty() && !b.is_empty())
        .map(parting)
        .collect();
    let size = (chars / partings.len().max(1)).max(1);
    let window = |&at: &usize| {
        if at < size * 3 / 4 {
            0..size
        } else {
            at - size / 3..at - size / 3 + size
        }
    };
    let windows: Vec<_> = partings
        .iter()
        .map(window)
        .chain(partings.is_empty().then_some(0..size))
        .collect();
    let clipped = |text: &Vec<char>| {
        let is_shown =
            |at: usize| text.len() <= chars || windows.iter().any(|window| window.contains(&at));
        let mark = |at: usize| (at == 0 || is_shown(at - 1)).then_some('…');
        (0..text.len())
            .filter_map(|at| {
                if is_shown(at) {
                    Some(text[at])
                } else {
                    mark(at)
                }
            })
            .collect()
    };
    texts.iter().map(clipped).collect()
}

/// "1 change", "2 changes".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A path that the user gave, for use in a sentence.
pub fn place(name: &str) -> &str {
    match name {
        "." => "the current folder",
        "-" => "standard input",
        name => name,
    }
}

/// "a, b, c and 4 more".
pub fn some_of(items: impl ExactSizeIterator<Item = impl ToString>, most: usize) -> String {
    let more = items.len().saturating_sub(most);
    let shown = items
        .take(most)
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(", ");
    if more == 0 {
        shown
    } else {
        format!("{shown} and {more} more")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_counts_characters() {
        assert_eq!([clip("ééé", 3), clip("éééé", 3)], ["ééé", "éé…"]);
    }

    #[test]
    fn texts_that_differ_are_clipped_apart() {
        let with = |at: usize| format!("{}é{}", "a".repeat(at), "a".repeat(300 - at));
        let clipped = clip_apart(
            &[with(100), with(200), "a".repeat(301), "a".repeat(302)],
            24,
        );
        assert_eq!(BTreeSet::from_iter(&clipped).len(), 4, "{clipped:?}");
        assert!(
            clipped.iter().all(|text| text.chars().count() <= 28),
            "{clipped:?}"
        );
    }
}
