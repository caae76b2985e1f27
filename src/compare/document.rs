//! Attributes that hold a JSON document as text.

use std::collections::HashSet;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use super::{Comparison, Difference, Equivalence, Pair, policy};
use crate::catalog::SchemaNode;
use crate::model::Value;

impl Comparison<'_> {
    /// The catalogue's paths go on into the document, so entries can say which of its arrays have no order.
    pub(super) fn documents(
        &self,
        place: &SchemaNode<'_>,
        a: &str,
        b: &str,
    ) -> Option<Equivalence> {
        let (left, right) = (parse(a)?, parse(b)?);
        if left == right {
            return Some(Equivalence::Json);
        }
        if let (Some(left), Some(right)) = (policy::canonical(&left), policy::canonical(&right)) {
            return (left == right).then_some(Equivalence::AwsPolicy);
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
    serde_json::from_str(text).ok()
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
        let mut seen = HashSet::new();
        while let Some((key, Self)) = map.next_entry::<String, Self>()? {
            if !seen.insert(key) {
                return Err(de::Error::custom("a key is repeated"));
            }
        }
        Ok(self)
    }
}
