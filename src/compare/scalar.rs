//! Whether two scalars are spellings of one value.

use sha1::{Digest, Sha1};

use super::normalise::Spelling;
use super::{Comparison, DifferenceKind, Equivalence, Pair, shape};
use crate::catalog::{Facts, Normaliser, SchemaNode};
use crate::model::Value;

impl Comparison<'_> {
    /// `None` where Terraform itself sees no difference.
    pub(super) fn scalars(
        &self,
        place: &SchemaNode<'_>,
        [left, right]: [&Value; 2],
    ) -> Option<DifferenceKind> {
        let facts = &place.facts;
        let (Some(a), Some(b)) = (left.scalar(), right.scalar()) else {
            return Some(DifferenceKind::Real);
        };
        let same_type = std::mem::discriminant(left) == std::mem::discriminant(right);
        if !same_type && !self.loosely_typed && !facts.equal.contains(&Normaliser::Number) {
            return Some(DifferenceKind::Real);
        }
        let equal_under = |normalisers: &[Normaliser]| {
            let spelling = self.spelling(facts);
            spelling.normalise(a, normalisers) == spelling.normalise(b, normalisers)
                || normalisers.contains(&Normaliser::Sha1) && (is_sha1_of(a, b) || is_sha1_of(b, a))
        };
        // An update that shows a forgiven spelling proves that this provider does not forgive it.
        let forgiven = if self.pair == Pair::Update {
            &[]
        } else {
            facts.forgiven
        };
        if (same_type || self.loosely_typed) && equal_under(forgiven) {
            return None;
        }
        let mut needed = normalisers(facts);
        if equal_under(&needed) {
            for candidate in needed.clone() {
                let without: Vec<_> = needed
                    .iter()
                    .copied()
                    .filter(|other| *other != candidate)
                    .collect();
                if equal_under(&without) && !without.is_empty() {
                    needed = without;
                }
            }
            return Some(DifferenceKind::Respelt(
                needed.into_iter().map(Equivalence::Normaliser).collect(),
            ));
        }
        if facts.is_literal() || self.pair == Pair::Document {
            return Some(DifferenceKind::Real);
        }
        let respelt = shape::shared(a, b)
            .filter(|shape| shape::is_expected(*shape, place))
            .or_else(|| self.documents(place, a, b))
            .map(|way| DifferenceKind::Respelt(vec![way]));
        let related = || self.names(place, [a, b]);
        Some(respelt.or_else(related).unwrap_or(DifferenceKind::Real))
    }

    pub(super) fn spelling<'s>(&'s self, facts: &Facts<'s>) -> Spelling<'s> {
        let zone = facts
            .zone
            .map_or("", |attribute| self.resources[0][attribute].text());
        Spelling {
            zone,
            synonyms: facts.synonyms,
            aliases: self.aliases,
        }
    }
}

/// All that the API or the provider takes for the same, in the order in which they apply.
pub(super) fn normalisers(facts: &Facts<'_>) -> Vec<Normaliser> {
    let synonyms = (!facts.synonyms.is_empty()).then_some(Normaliser::Synonyms);
    let mut all: Vec<_> = facts
        .equal
        .iter()
        .chain(facts.forgiven)
        .copied()
        .chain(synonyms)
        .collect();
    all.sort();
    all.dedup();
    all
}

fn is_sha1_of(digest: &str, text: &str) -> bool {
    digest.len() == 40 && digest == hex::encode(Sha1::digest(text))
}
