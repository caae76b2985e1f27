//! Pairs the elements of two lists by their content, in time close to linear.

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use foldhash::{HashMap, HashSet};

use super::scalar::normalisers;
use super::{Comparison, Difference, DifferenceKind, Differences, document, shape};
use crate::catalog::{ConditionScope, SchemaNode};
use crate::model::Value;

/// How many pairs are tried for elements that found no equal. Past that, they count as removed and added.
const MOST_TRIES: usize = 20_000;

/// The positions on each side that have no partner yet, and the pairs made so far.
struct Matching {
    free: [Vec<usize>; 2],
    pairs: Vec<[usize; 2]>,
}

impl Matching {
    /// Pairs free elements that share a key and that `accept` takes, each with the earliest that will do.
    fn pair_by<K: Hash + Eq>(
        &mut self,
        key: impl Fn(usize, usize) -> K,
        mut accept: impl FnMut([usize; 2]) -> bool,
    ) {
        if self.free.iter().any(Vec::is_empty) {
            return;
        }
        let mut buckets: HashMap<K, VecDeque<usize>> = HashMap::default();
        self.free[1]
            .iter()
            .for_each(|&j| buckets.entry(key(1, j)).or_default().push_back(j));
        self.free[0].retain(|&i| {
            let Some(bucket) = buckets.get_mut(&key(0, i)) else {
                return true;
            };
            let partner = bucket
                .iter()
                .position(|&j| accept([i, j]))
                .and_then(|position| bucket.remove(position));
            self.pairs.extend(partner.map(|j| [i, j]));
            partner.is_none()
        });
        self.free[1] = buckets.into_values().flatten().collect();
        self.free[1].sort_unstable();
    }
}

impl Comparison<'_> {
    /// The positions, on each side, of the elements that both lists have.
    pub fn partners(&self, place: &SchemaNode<'_>, sides: [&Value; 2]) -> Vec<[usize; 2]> {
        self.by_content(place, sides, false).1
    }

    /// The differences apart from order, and the [`partners`](Self::partners).
    pub(super) fn by_content<'a>(
        &self,
        place: &SchemaNode<'a>,
        sides: [&Value; 2],
        is_set: bool,
    ) -> (Differences<'a>, Vec<[usize; 2]>) {
        let items = sides.map(Value::items);
        let free = items.map(|items| {
            let mut seen = HashSet::default();
            (0..items.len())
                .filter(|&index| !is_set || seen.insert(&items[index]))
                .collect()
        });
        let mut matching = Matching {
            free,
            pairs: Vec::new(),
        };
        matching.pair_by(|side, index| &items[side][index], |_| true);

        let mut differences = Vec::new();
        let mut accept = |pair| {
            let found = self.elements(place, sides, pair);
            let is_same = found.iter().all(|difference| {
                !matches!(
                    difference.kind,
                    DifferenceKind::Real | DifferenceKind::Unknown
                )
            });
            is_same.then(|| differences.extend(found)).is_some()
        };
        let field = self.most_telling_field(place, items, &matching.free);
        let mut tries = 0..MOST_TRIES * 20;
        let outline =
            |side: usize, index: usize| self.outline_of(place, &items[side][index], field);
        matching.pair_by(outline, |pair| tries.next().is_some() && accept(pair));
        if matching.free[0].len() * matching.free[1].len() <= MOST_TRIES {
            matching.pair_by(|_, _| (), accept);
        }
        matching.pairs.sort_unstable();
        let partners = matching.pairs.clone();

        differences.extend(self.edits(place, sides, &mut matching));
        let [removed, added] = matching.free;
        let lone = |sides| Difference::new(DifferenceKind::Real, sides, place.facts);
        differences.extend(
            removed
                .into_iter()
                .map(|i| lone([&items[0][i], &Value::Null])),
        );
        differences.extend(
            added
                .into_iter()
                .map(|j| lone([&Value::Null, &items[1][j]])),
        );
        (differences, partners)
    }

    /// Pairs each element that is left with the one most like it, so that an edit shows as that one edit.
    fn edits<'a>(
        &self,
        place: &SchemaNode<'a>,
        sides: [&Value; 2],
        matching: &mut Matching,
    ) -> Differences<'a> {
        let items = sides.map(Value::items);
        let mut differences = Vec::new();
        if let Some(key) = place.facts.key {
            let accept = |pair| {
                differences.extend(self.elements(place, sides, pair));
                true
            };
            matching.pair_by(|side, index| items[side][index][key].text(), accept);
            return differences;
        }
        let [left, right] = &mut matching.free;
        if left.len() * right.len() > MOST_TRIES {
            return differences;
        }
        let pairs = left
            .iter()
            .flat_map(|&i| right.iter().map(move |&j| [i, j]));
        let mut candidates: Vec<_> = pairs
            .map(|pair| (pair, self.elements(place, sides, pair)))
            .collect();
        candidates.sort_by_key(|(_, found)| {
            found
                .iter()
                .filter(|difference| difference.is_real())
                .count()
        });
        for ([i, j], found) in candidates {
            if left.contains(&i) && right.contains(&j) {
                left.retain(|&other| other != i);
                right.retain(|&other| other != j);
                differences.extend(found);
            }
        }
        differences
    }

    /// The field of a block with the most values that both sides have.
    fn most_telling_field<'v>(
        &self,
        place: &SchemaNode<'_>,
        items: [&'v [Value]; 2],
        free: &[Vec<usize>; 2],
    ) -> Option<&'v str> {
        let shared_values = |field: &&str| {
            let [left, right] = [0, 1].map(|side| {
                let outlines = free[side]
                    .iter()
                    .map(|&index| self.outline_of(place, &items[side][index], Some(field)));
                outlines.collect::<HashSet<_>>()
            });
            left.intersection(&right).count()
        };
        let sample = &items[1][*free[1].first().filter(|_| free[0].len() > 8)?];
        sample
            .entries()
            .map(|(field, _)| field)
            .max_by_key(shared_values)
    }

    fn outline_of(&self, place: &SchemaNode<'_>, element: &Value, field: Option<&str>) -> u64 {
        match (element, field) {
            (Value::Map(_), None) => 0,
            (Value::Map(_), Some(name)) => self.outline(
                &place.field(name, ConditionScope::of(element, self.resources[0])),
                &element[name],
            ),
            _ => self.outline(place, element),
        }
    }

    /// A hash that spellings of one value nearly always share. It only picks candidates, and decides nothing.
    fn outline(&self, place: &SchemaNode<'_>, value: &Value) -> u64 {
        let Some(text) = value.scalar() else {
            return value
                .children()
                .fold(0, |sum, child| sum.wrapping_add(self.outline(place, child)));
        };
        if self.is_blank(value) || document::parse(text).is_some() {
            return 0;
        }
        let text = self
            .spelling(&place.facts)
            .normalise(text, &normalisers(&place.facts));
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        match (shape::ip_network(&text), shape::go_duration(&text)) {
            (Some(network), _) => hasher.hash_one(network),
            (_, Some(length)) => hasher.hash_one(length),
            _ => hasher.hash_one(
                text.trim()
                    .rsplit(['/', ':'])
                    .next()
                    .map(str::to_ascii_lowercase),
            ),
        }
    }
}
