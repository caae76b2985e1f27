//! Finds known secrets in any text.

use std::collections::HashSet;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::MASK;
use crate::model::Value;

/// A shorter secret is hidden only where it stands, since it would be found in ordinary words.
const LEAST_WHOLE: usize = 4;
const LEAST_WITHIN: usize = 6;
/// A long secret is looked for by its lines, and of each by this many bytes at a time.
const PIECE: usize = 64;

pub struct Texts {
    whole: HashSet<String>,
    /// `None` only if there are too many to search for, and then all text counts as secret.
    within: Option<AhoCorasick>,
}

impl Texts {
    pub fn new(secrets: &[Value]) -> Self {
        fn collect(value: &Value, texts: &mut HashSet<String>) {
            let is_telling = |text: &&str| {
                text.len() >= LEAST_WHOLE && !["true", "false", "null"].contains(text)
            };
            texts.extend(
                value
                    .as_str()
                    .map(str::trim)
                    .filter(is_telling)
                    .map(str::to_owned),
            );
            value.children().for_each(|child| collect(child, texts));
        }
        let mut whole = HashSet::new();
        secrets
            .iter()
            .for_each(|secret| collect(secret, &mut whole));
        let pieces: HashSet<_> = whole.iter().flat_map(|text| pieces(text)).collect();
        let mut builder = AhoCorasick::builder();
        builder
            .match_kind(MatchKind::LeftmostLongest)
            .kind(Some(AhoCorasickKind::NoncontiguousNFA));
        Self {
            within: builder.build(pieces).ok(),
            whole,
        }
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.whole.contains(text.trim())
            || self
                .within
                .as_ref()
                .is_none_or(|search| search.is_match(text))
    }

    pub fn scrub(&self, text: &str) -> String {
        let Some(search) = self.within.as_ref().filter(|_| !self.whole.contains(text)) else {
            return MASK.into();
        };
        let mut scrubbed = String::new();
        search.replace_all_with(text, &mut scrubbed, |_, _, scrubbed| {
            if !scrubbed.ends_with(MASK) {
                scrubbed.push_str(MASK);
            }
            true
        });
        scrubbed
    }
}

fn pieces(secret: &str) -> impl Iterator<Item = &str> {
    // A short line of a long secret, such as `"a": [`, says nothing and stands in many other texts.
    let least = if secret.contains('\n') {
        PIECE / 4
    } else {
        LEAST_WITHIN
    };
    secret
        .lines()
        .map(str::trim)
        .filter(move |line| line.len() >= least)
        .flat_map(|mut line| {
            std::iter::from_fn(move || {
                let end = if line.len() < 2 * PIECE {
                    line.len()
                } else {
                    line.floor_char_boundary(PIECE)
                };
                let piece;
                (piece, line) = line.split_at(end);
                (!piece.is_empty()).then_some(piece)
            })
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value;

    #[test]
    fn a_secret_is_found_whole_within_other_text_and_by_its_lines() {
        let long = "k".repeat(150) + "é";
        let texts = Texts::new(&[
            value!({"a": ["hunter22", "pin1", "x"]}),
            long.as_str().into(),
        ]);
        assert_eq!(
            texts.scrub(&format!("a hunter22, {long}!")),
            "a (sensitive), (sensitive)!"
        );
        assert!(texts.is_in("pin1") && !texts.is_in("spin1") && !texts.is_in("x"));
        let key = Texts::new(&["-----\nMIIEvQIBADANBgkqhkiG\n-----".into()]);
        assert!(key.is_in("  MIIEvQIBADANBgkqhkiG") && !key.is_in("-----"));
    }
}
