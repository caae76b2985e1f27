//! `Value` to and from JSON and TOML, with numbers kept exact.

use std::fmt;

use compact_str::CompactString;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::{Number, Value};

/// With `arbitrary_precision`, serde_json hands over a number as a map with this one key.
const EXACT_NUMBER: &str = "$serde_json::private::Number";

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Unknown => serializer.serialize_str("(known after apply)"),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Number(number) => number
                .as_str()
                .parse::<serde_json::Number>()
                .map_err(ser::Error::custom)?
                .serialize(serializer),
            Self::Text(text) => serializer.serialize_str(text),
            Self::List(items) => serializer.collect_seq(items.iter()),
            Self::Map(_) => serializer.collect_map(self.entries()),
        }
    }
}

/// Compact JSON.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

fn exact<E: de::Error>(text: &str) -> Result<Value, E> {
    Number::parse(text)
        .map(Value::Number)
        .ok_or_else(|| E::custom("number out of range"))
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Number(number.into()))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Value, E> {
        exact(&number.to_string())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element::<Value>().transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        /// Room for the attributes of most resources, so that the list is not copied as it grows.
        const USUAL_ENTRIES: usize = 36;
        let mut entries = Vec::with_capacity(USUAL_ENTRIES);
        while let Some(key) = map.next_key::<CompactString>()? {
            if entries.is_empty() && key == EXACT_NUMBER {
                return exact(&map.next_value::<CompactString>()?);
            }
            entries.push((key, map.next_value()?));
        }
        Ok(Value::object(entries))
    }
}

/// A `Value` from the syntax of `serde_json::json!`.
#[cfg(test)]
#[macro_export]
macro_rules! value {
    ($($json:tt)+) => {
        serde_json::from_str::<$crate::model::Value>(&serde_json::json!($($json)+).to_string()).unwrap()
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_keeps_large_numbers_apart_and_sorts_keys() {
        let value: Value =
            serde_json::from_str(r#"{"b": 18446744073709551617, "a": [1.0, null]}"#).unwrap();
        assert_eq!(
            value.to_string(),
            r#"{"a":[1,null],"b":18446744073709551617}"#
        );
        assert_ne!(
            value["b"],
            serde_json::from_str("18446744073709551616").unwrap()
        );
    }
}
