//! Finds known secrets in any text.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use foldhash::HashSet;

use super::Span;
use crate::model::Value;

/// A shorter secret is hidden only where it stands, since it would be found in ordinary words.
const LEAST_WHOLE: usize = 4;
const LEAST_WITHIN: usize = 6;
/// A long secret is looked for by its lines, and of each by this many bytes at a time.
const PIECE: usize = 64;

pub struct KnownSecrets {
    whole: HashSet<String>,
    /// `None` only if there are too many to search for, and then all text counts as secret.
    within: Option<AhoCorasick>,
}

impl KnownSecrets {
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
        let mut whole = HashSet::default();
        secrets
            .iter()
            .for_each(|secret| collect(secret, &mut whole));
        // A secret that is kept in base64 is used without it.
        let decoded = whole
            .iter()
            .filter_map(|text| String::from_utf8(STANDARD.decode(text).ok()?).ok());
        let decoded = Value::from_iter(decoded.map(Value::from));
        collect(&decoded, &mut whole);
        let pieces: HashSet<_> = whole.iter().flat_map(|text| pieces(text)).collect();
        let mut builder = AhoCorasick::builder();
        builder.kind(Some(AhoCorasickKind::NoncontiguousNFA));
        Self {
            within: builder.build(pieces).ok(),
            whole,
        }
    }

    /// Secrets may overlap, and each is found whole.
    pub(super) fn find(&self, text: &str) -> Vec<Span> {
        match &self.within {
            Some(search) if !self.whole.contains(text.trim()) => search
                .find_overlapping_iter(text)
                .map(|it| it.range())
                .collect(),
            _ => Vec::from_iter(Some(0..text.len())),
        }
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
