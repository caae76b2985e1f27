//! The one structural comparison that every rule uses, and the normalisers that it rests on.
//!
//! Two values are the same only where that can be shown. Anything else is a real difference, or an unknown one.

mod difference;
mod document;
mod field_name;
pub mod grammar;
mod list;
mod matching;
mod normalise;
mod policy;
mod scalar;
mod shape;
#[cfg(test)]
mod tests;

pub use difference::{Difference, DifferenceKind, Equivalence};
pub use document::parse as parse_document;
pub use field_name::words;
pub use grammar::aws::{Arn, AwsScope};
pub use shape::{go_duration, is_uuid, scaled};

use crate::catalog::{ConditionScope, Drift, Normaliser, SchemaNode, Update};
use crate::model::{Alias, Value};

/// Which two views are compared. That decides what an absent value means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pair {
    /// The state, and the audited attributes of the live object.
    Live,
    /// The state, and what Terraform's refresh made of it.
    Refresh,
    /// The stored object, and its configuration.
    Configured,
    /// Before and after a planned update.
    Update,
    /// Before and after a planned replacement, which starts from nothing.
    Replacement,
    /// Two JSON documents inside an attribute.
    Document,
}

/// A comparison of two views of one resource. The left one is what is stored.
#[derive(Clone, Copy)]
pub struct Comparison<'v> {
    pub pair: Pair,
    pub resources: [&'v Value; 2],
    /// The provider is known to treat `null`, `""`, `0`, `false` and `[]` alike, and `1` as `"1"`.
    pub loosely_typed: bool,
    /// The state is a flatmap, so `"0"` and `"false"` are blank too.
    pub flat: bool,
    pub own_prefix: Option<&'v str>,
    pub aws_scope: Option<&'v AwsScope>,
    pub aliases: &'v [Alias],
}

type Differences<'a> = Vec<Difference<'a>>;

impl Comparison<'_> {
    /// Every difference between the two resources, by attribute.
    pub fn all<'a>(&self, schema: &SchemaNode<'a>) -> Differences<'a> {
        self.fields(schema, self.resources, false)
    }

    pub fn attribute<'a>(&self, schema: &SchemaNode<'a>, name: &str) -> Differences<'a> {
        let sides = self.resources.map(|resource| resource.get(name));
        self.field(schema, self.resources, name, sides, false)
    }

    /// Compares two blocks, or two maps, key by key.
    fn fields<'a>(
        &self,
        place: &SchemaNode<'a>,
        blocks: [&Value; 2],
        is_map: bool,
    ) -> Differences<'a> {
        let [left, right] = blocks;
        let on_the_left = left
            .entries_beside(right)
            .map(|(name, left, right)| (name, [Some(left), right]));
        let only_on_the_right = right
            .entries_beside(left)
            .filter(|(.., left)| left.is_none())
            .map(|(name, right, _)| (name, [None, Some(right)]));
        let mut differences = Vec::new();
        for (name, sides) in on_the_left.chain(only_on_the_right) {
            differences.append(&mut self.field(place, blocks, name, sides, is_map));
        }
        differences
    }

    fn field<'a>(
        &self,
        parent: &SchemaNode<'a>,
        blocks: [&Value; 2],
        name: &str,
        [left, right]: [Option<&Value>; 2],
        is_map: bool,
    ) -> Differences<'a> {
        if left == right || (self.pair == Pair::Live && !is_map && right.is_none()) {
            return Vec::new();
        }
        let around = ConditionScope {
            blocks,
            resources: self.resources,
        };
        let place = if is_map {
            parent.entry(name, around)
        } else {
            parent.field(name, around)
        };
        let is_audited = match (self.pair, place.facts.drift) {
            (Pair::Live, Drift::Never) => false,
            (Pair::Live, Drift::IfSet) if !is_map => {
                left.is_some_and(|stored| !self.is_blank(stored))
            }
            (Pair::Live, Drift::Always) => true,
            (Pair::Live | Pair::Refresh, _) => is_map || left.is_some(),
            _ => true,
        };
        if !is_audited || place.facts.assigned {
            return Vec::new();
        }
        let sides = [left, right].map(|side| side.unwrap_or(&Value::Null));
        // In a document `null` is a value: it deletes a default, or removes a member in a merge patch.
        let is_null_against_absent = self.pair == Pair::Document && sides[0] == sides[1];
        let may_be_unset =
            place.facts.default.is_some() || place.facts.equal.contains(&Normaliser::Empty);
        let differences = if is_null_against_absent && !may_be_unset {
            vec![Difference::new(DifferenceKind::Real, sides, place.facts)]
        } else if self.spells_out_default_field(&place, blocks, sides) {
            let kind = DifferenceKind::Respelt(vec![Equivalence::Default]);
            vec![Difference::new(kind, sides, place.facts)]
        } else {
            self.values(&place, sides, false)
        };
        differences
            .into_iter()
            .map(|difference| difference.under(name, name))
            .collect()
    }

    /// Whether one side is unset, and the other has the value that this stands for in both blocks.
    fn spells_out_default_field(
        &self,
        place: &SchemaNode<'_>,
        blocks: [&Value; 2],
        sides: [&Value; 2],
    ) -> bool {
        let Some(field) = place.facts.default_field else {
            return false;
        };
        let spelt_out = match sides.map(|side| self.is_blank(side)) {
            [true, false] => sides[1].scalar(),
            [false, true] => sides[0].scalar(),
            _ => None,
        };
        spelt_out.is_some()
            && blocks
                .iter()
                .all(|block| block[field].scalar() == spelt_out)
    }

    /// `is_element` tells a block, which stands in a list, from a map.
    fn values<'a>(
        &self,
        place: &SchemaNode<'a>,
        sides: [&Value; 2],
        is_element: bool,
    ) -> Differences<'a> {
        let [left, right] = sides;
        if left == right {
            return Vec::new();
        }
        let one = |kind: Option<DifferenceKind>| {
            kind.map(|it| Difference::new(it, sides, place.facts))
                .into_iter()
                .collect()
        };
        if let Some(verdict) = self.by_presence(place, sides, is_element) {
            return one(verdict);
        }
        match (left, right) {
            (Value::List(left), Value::List(right)) => {
                let is_unseen =
                    place.facts.update == Update::OnlyIfResized && left.len() == right.len();
                let mut differences = self.lists(place, sides);
                differences.iter_mut().for_each(|it| it.hidden |= is_unseen);
                differences
            }
            (Value::Map(_), Value::Map(_)) => self.fields(place, sides, !is_element),
            // Terraform 0.11 writes maps as blocks, and in `.tf.json` a block looks like a map.
            (Value::Map(_), Value::List(only))
                if self.pair == Pair::Configured && only.len() == 1 =>
            {
                self.values(place, [left, &only[0]], is_element)
            }
            (Value::List(_), Value::Map(_)) if self.pair == Pair::Configured => {
                self.lists(place, [left, &Value::from_iter([right.clone()])])
            }
            _ => one(self.scalars(place, sides)),
        }
    }

    /// The verdict where a side is unknown, absent, masked or beside the point. `Some(None)` is no difference.
    fn by_presence(
        &self,
        place: &SchemaNode<'_>,
        [left, right]: [&Value; 2],
        is_element: bool,
    ) -> Option<Option<DifferenceKind>> {
        let facts = &place.facts;
        let respelt = |way| Some(Some(DifferenceKind::Respelt(vec![way])));
        if *right == Value::Unknown || *left == Value::Unknown {
            return Some(
                (!(self.is_planned() && facts.computed)).then_some(DifferenceKind::Unknown),
            );
        }
        if right.is_null() && facts.computed && self.pair == Pair::Configured {
            return Some(None);
        }
        if self.is_filled_by_api(place, [left, right]) {
            return respelt(Equivalence::Default);
        }
        if let Some(default) = facts.default.filter(|_| !is_element) {
            let is_unset = |side: &Value| {
                if self.loosely_typed {
                    side.is_empty()
                } else {
                    side.is_null()
                }
            };
            let [a, b] = [left, right].map(|side| if is_unset(side) { default } else { side });
            if is_unset(left) || is_unset(right) {
                let same = self
                    .values(place, [a, b], true)
                    .iter()
                    .all(Difference::is_false);
                return match same {
                    true if self.loosely_typed => Some(None),
                    true => respelt(Equivalence::Default),
                    false => Some(Some(DifferenceKind::Real)),
                };
            }
        }
        let both_blank = self.is_blank(left) && self.is_blank(right);
        if both_blank && (self.loosely_typed || self.pair == Pair::Replacement && right.is_null()) {
            return Some(None);
        }
        if facts.irrelevant {
            return respelt(Equivalence::Irrelevant);
        }
        let is_emptied_collection =
            matches!(left, Value::List(_) | Value::Map(_)) && right.is_null();
        if left.is_empty() && right.is_empty() {
            let is_general =
                self.pair == Pair::Update && is_emptied_collection && !facts.is_literal();
            if is_general || facts.equal.contains(&Normaliser::Empty) {
                return respelt(Equivalence::Normaliser(Normaliser::Empty));
            }
        }
        let is_masked = match self.pair {
            // Whatever the provider, a secret that a refresh blanks or stars out says nothing of the object.
            // Only text counts: a list that is merely named like a secret is emptied by people.
            Pair::Refresh => {
                facts.secret && left.as_str().is_some() && right.is_empty()
                    || is_starred(right)
                    || facts.masked == Some(right.text())
            }
            Pair::Live => facts.masked == Some(right.text()) && !left.is_null(),
            _ => facts.masked == Some(left.text()) && !right.is_null(),
        };
        (is_masked || self.is_encrypted(place, [left, right]))
            .then_some(Some(DifferenceKind::Masked))
    }

    /// The stored value is the API's own default, and what is asked for leaves it out.
    fn is_filled_by_api(&self, place: &SchemaNode<'_>, [stored, asked]: [&Value; 2]) -> bool {
        let is_asked = self.pair == Pair::Configured || self.is_planned();
        let Some(default) = place.facts.api_default.filter(|_| is_asked) else {
            return false;
        };
        let is_default = stored == default || self.is_blank(stored) && self.is_blank(default);
        is_default && !stored.is_empty() && asked.is_blank()
    }

    /// The API's side is cipher text, and the other side is plain text that may or may not be in it.
    fn is_encrypted(&self, place: &SchemaNode<'_>, [left, right]: [&Value; 2]) -> bool {
        let (of_api, sent) = match self.pair {
            Pair::Live | Pair::Refresh => (right, left),
            _ => (left, right),
        };
        place.facts.encrypted.is_some_and(|start| {
            of_api.text().starts_with(start) && !sent.is_empty() && !sent.text().starts_with(start)
        })
    }

    fn is_blank(&self, value: &Value) -> bool {
        match value {
            Value::List(blocks) if self.loosely_typed => blocks.iter().all(|block| {
                matches!(block, Value::Map(_)) && block.children().all(|it| self.is_blank(it))
            }),
            _ => value.is_blank() || self.flat && matches!(value.text(), "0" | "false"),
        }
    }
}

fn is_starred(value: &Value) -> bool {
    value.text().len() >= 3 && value.text().bytes().all(|byte| byte == b'*')
}
