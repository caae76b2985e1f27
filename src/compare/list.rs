//! Lists, whose order may or may not mean something.

use std::fmt::Write;

use foldhash::{HashMap, HashSet};

use super::field_name::FieldName;
use super::{Comparison, Difference, DifferenceKind, Differences, Pair, grammar};
use crate::catalog::{Order, SchemaNode};
use crate::model::{Step, Value};

impl Comparison<'_> {
    pub(super) fn lists<'a>(&self, place: &SchemaNode<'a>, sides: [&Value; 2]) -> Differences<'a> {
        let repeats_key = |key: &str| {
            let has_repeat = |side: &Value| {
                let mut seen = HashSet::default();
                side.items()
                    .iter()
                    .any(|element| !seen.insert(&element[key]))
            };
            sides.into_iter().any(has_repeat)
        };
        match place.facts.order {
            Some(Order::Significant) => self.by_position(place, sides),
            Some(Order::Unordered) if place.facts.key.is_some_and(repeats_key) => {
                self.by_position(place, sides)
            }
            Some(Order::Set) if !self.is_planned() => self.by_content(place, sides, true).0,
            Some(_) => self.unordered(place, sides),
            None => self.of_unknown_order(place, sides),
        }
    }

    pub(super) fn is_planned(&self) -> bool {
        matches!(self.pair, Pair::Update | Pair::Replacement)
    }

    fn by_position<'a>(&self, place: &SchemaNode<'a>, sides: [&Value; 2]) -> Differences<'a> {
        let [left, right] = sides.map(Value::items);
        if left.len() != right.len() {
            return vec![Difference::new(DifferenceKind::Real, sides, place.facts)];
        }
        (0..left.len())
            .flat_map(|index| self.elements(place, sides, [index; 2]))
            .collect()
    }

    pub(super) fn elements<'a>(
        &self,
        place: &SchemaNode<'a>,
        sides: [&Value; 2],
        [i, j]: [usize; 2],
    ) -> Differences<'a> {
        let differences = self.values(place, [&sides[0].items()[i], &sides[1].items()[j]], true);
        let hashed = place.facts.hashed_on;
        // A refresh drops the user's own prefix before Terraform hashes the name.
        let is_stored = |difference: &Difference<'_>| {
            self.pair != Pair::Live || difference.kind != DifferenceKind::Prefix
        };
        let is_hashed = |it: &Difference<'_>| {
            hashed.iter().any(|field| field == it.attribute()) && is_stored(it)
        };
        let hidden = !hashed.is_empty() && !differences.iter().any(is_hashed);
        differences
            .into_iter()
            .map(|it| Difference {
                hidden: it.hidden || hidden,
                ..it.under(i, j)
            })
            .collect()
    }

    fn unordered<'a>(&self, place: &SchemaNode<'a>, sides: [&Value; 2]) -> Differences<'a> {
        let (mut differences, mut partners) = self.by_content(place, sides, false);
        partners.extend(slightly_edited(&differences));
        partners.sort_unstable();
        let positions = on_the_right(&partners);
        // A plan prints a set sorted, so that an element which is respelt, or not yet known, moves others.
        let is_edited = !differences.is_empty();
        let is_set = self.is_planned()
            && match place.facts.order {
                Some(Order::Set) => is_edited || sides[1].has_unknown(),
                _ => is_edited && sides.into_iter().all(is_in_set_order),
            };
        if !positions.is_sorted() && !is_set {
            differences.push(Difference::new(
                DifferenceKind::Reordered {
                    positions,
                    proven: true,
                },
                sides,
                place.facts,
            ));
        }
        differences
    }

    fn of_unknown_order<'a>(&self, place: &SchemaNode<'a>, sides: [&Value; 2]) -> Differences<'a> {
        let in_place = self.by_position(place, sides);
        let [left, right] = sides.map(Value::items);
        let has_no_schema = self.is_planned() || self.pair == Pair::Refresh;
        let may_have_moved =
            left.len() == right.len() && left.len() > 1 && in_place.iter().any(Difference::is_real);
        // An opaque list in another order is never called false, but it does not show that anyone changed it either.
        let keeps_order = place.facts.opaque && self.is_planned();
        if !may_have_moved || !has_no_schema || keeps_order {
            return in_place;
        }
        let texts = left.iter().chain(right).map(Value::text);
        if !place.facts.is_literal() && grammar::are_members(FieldName(place.path()), texts) {
            return self.unordered(place, sides);
        }
        let (mut differences, partners) = self.by_content(place, sides, false);
        if differences.iter().any(Difference::is_real) {
            return in_place;
        }
        // That the elements are respelt too does not show that their order means nothing.
        differences.retain(|difference| !difference.is_false());
        let positions = on_the_right(&partners);
        if differences.is_empty() || !positions.is_sorted() {
            let kind = DifferenceKind::Reordered {
                positions,
                proven: false,
            };
            differences.push(Difference::new(kind, sides, place.facts));
        }
        differences
    }
}

/// The blocks in which a single field really differs. Each is still one element, which may have moved.
fn slightly_edited(differences: &[Difference<'_>]) -> impl Iterator<Item = [usize; 2]> {
    let mut edits: HashMap<[usize; 2], usize> = HashMap::default();
    for difference in differences.iter().filter(|difference| difference.is_real()) {
        if let ([Step::Index(i), _, ..], [Step::Index(j), ..]) =
            (difference.left_path.steps(), difference.right_path.steps())
        {
            *edits.entry([*i, *j]).or_default() += 1;
        }
    }
    edits
        .into_iter()
        .filter_map(|(pair, edits)| (edits == 1).then_some(pair))
}

fn on_the_right(partners: &[[usize; 2]]) -> Vec<usize> {
    partners.iter().map(|[_, right]| *right).collect()
}

/// Whether the list may be a set, as Terraform prints one.
fn is_in_set_order(list: &Value) -> bool {
    /// Terraform orders compound elements by a text of this shape.
    fn sort_key(value: &Value, key: &mut String) {
        match value {
            Value::Null => key.push('~'),
            Value::Unknown => key.push('?'),
            Value::List(_) | Value::Map(_) => {
                key.push('[');
                for child in value.children() {
                    sort_key(child, key);
                    key.push(';');
                }
                key.push(']');
            }
            _ => drop(write!(key, "{value}")),
        }
    }
    list.items().is_sorted_by_key(|element| {
        let mut key = element.as_str().unwrap_or_default().to_owned();
        if element.as_str().is_none() {
            sort_key(element, &mut key);
        }
        key
    })
}
