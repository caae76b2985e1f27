//! Attributes that hold a JSON document as text.

use std::fmt;

use foldhash::HashSet;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use super::{Comparison, Difference, Equivalence, Pair, policy, shape};
use crate::catalog::SchemaNode;
use crate::model::{Number, Value};

impl Comparison<'_> {
    /// The catalogue's paths go on into the document, so entries can say which of its arrays have no order.
    pub(super) fn documents(
        &self,
        place: &SchemaNode<'_>,
        a: &str,
        b: &str,
    ) -> Option<Equivalence> {
        let (left, right) = (parse(a)?, parse(b)?);
        if let (Some(first), Some(second)) = (policy::canonical(&left), policy::canonical(&right)) {
            let way = if left == right {
                Equivalence::Json
            } else {
                Equivalence::AwsPolicy
            };
            return (first == second).then_some(way);
        }
        if !shape::is_expected(Equivalence::Json, place) && !place.has_entries_inside() {
            return None;
        }
        if left == right {
            return Some(Equivalence::Json);
        }
        let inside = Comparison {
            pair: Pair::Document,
            loosely_typed: false,
            flat: false,
            ..*self
        };
        inside
            .values(place, [&left, &right], true)
            .iter()
            .all(Difference::is_false)
            .then_some(Equivalence::JsonDetails)
    }
}

/// An object or array. One that repeats a key is refused, since readers disagree on which of the two counts.
pub fn parse(text: &str) -> Option<Value> {
    if !text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    serde_json::from_str::<UniqueKeys>(text).ok()?;
    serde_json::from_str(text).ok().map(as_written)
}

/// Some readers match or type a number by its text, so `1.0` stays apart from `1`.
fn as_written(json: serde_json::Value) -> Value {
    use serde_json::Value as Json;
    match json {
        Json::Null => Value::Null,
        Json::Bool(flag) => flag.into(),
        Json::Number(number) => Value::Number(Number::as_written(number.as_str())),
        Json::String(text) => text.into(),
        Json::Array(items) => items.into_iter().map(as_written).collect(),
        Json::Object(members) => Value::object(
            members
                .into_iter()
                .map(|(key, member)| (key, as_written(member))),
        ),
    }
}

struct UniqueKeys;

impl<'de> Deserialize<'de> for UniqueKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

impl<'de> Visitor<'de> for UniqueKeys {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E>(self, _: &str) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
        let mut seen = HashSet::default();
        while let Some((key, Self)) = map.next_entry::<String, Self>()? {
            if !seen.insert(key) {
                return Err(de::Error::custom("a key is repeated"));
            }
        }
        Ok(self)
    }
}
