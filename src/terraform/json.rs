//! Reads the JSON of a state or a plan as leniently as Terraform does, and names the field that it cannot read.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Display;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Error as _, IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};
use serde_json::error::Category;
use serde_json::value::RawValue;

use crate::error::{Error, Result};
use crate::model::AttributePath;

/// The limit of serde_json, which does not hold raw values to it.
const MOST_DEPTH: usize = 128;

/// The text of one JSON document, with the name that errors call it by.
pub(super) struct Json<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

impl Json<'_> {
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        // Reading field by field takes a pass for each level, so a file as Terraform wrote it is spared that.
        match serde_json::from_str(self.text) {
            Ok(parsed) => Ok(parsed),
            Err(error) if error.is_data() => self.parse_by_field(),
            Err(error) => Err(self.malformed(&error)),
        }
    }

    fn parse_by_field<T: DeserializeOwned>(&self) -> Result<T> {
        let fault = RefCell::default();
        let document = Field {
            raw: serde_json::from_str(self.text).map_err(|error| self.malformed(&error))?,
            path: AttributePath::default(),
            fault: &fault,
        };
        T::deserialize(document).map_err(|error| {
            let subject = match fault.take().filter(|path| !path.steps().is_empty()) {
                Some(path) => format!("the field `{path}`"),
                None => "the JSON".to_owned(),
            };
            // Serde's other messages quote the value, which may be a secret.
            match error.to_string().strip_prefix("missing field ") {
                Some(name) => self.damaged(format_args!("{subject} lacks {name}")),
                None => self.damaged(format_args!("{subject} is not what Terraform writes there")),
            }
        })
    }

    pub fn damaged(&self, cause: impl Display) -> Error {
        Error::new(
            self.name,
            cause,
            "get a fresh copy from Terraform, or restore the file from its backup",
        )
    }

    /// For an error of syntax, whose message quotes no value.
    pub fn malformed(&self, error: &serde_json::Error) -> Error {
        if error.classify() == Category::Eof {
            let (line, column) = (error.line(), error.column());
            return self.damaged(format_args!(
                "the JSON stops part-way, at line {line} column {column}"
            ));
        }
        self.damaged(format_args!("the JSON cannot be read: {error}"))
    }
}

/// A deserializer for which a struct's null field is an absent one, and the last of a repeated key counts.
struct Field<'t> {
    raw: &'t RawValue,
    path: AttributePath,
    /// The innermost field that could not be read.
    fault: &'t RefCell<Option<AttributePath>>,
}

impl<'t> Field<'t> {
    fn child(&self, path: AttributePath, raw: &'t RawValue) -> Self {
        Self {
            raw,
            path,
            fault: self.fault,
        }
    }

    /// Runs `read`, and notes this field if it fails.
    fn noting<T>(&self, read: impl FnOnce() -> serde_json::Result<T>) -> serde_json::Result<T> {
        let result = if self.path.steps().len() > MOST_DEPTH {
            Err(serde_json::Error::custom("nested too deeply"))
        } else {
            read()
        };
        if result.is_err() {
            let mut fault = self.fault.borrow_mut();
            fault.get_or_insert_with(|| self.path.clone());
        }
        result
    }
}

impl<'t> Deserializer<'t> for Field<'t> {
    type Error = serde_json::Error;

    fn deserialize_any<V: Visitor<'t>>(self, visitor: V) -> serde_json::Result<V::Value> {
        self.noting(|| self.raw.deserialize_any(visitor))
    }

    fn deserialize_ignored_any<V: Visitor<'t>>(self, visitor: V) -> serde_json::Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_option<V: Visitor<'t>>(self, visitor: V) -> serde_json::Result<V::Value> {
        if self.raw.get() == "null" {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_enum<V: Visitor<'t>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> serde_json::Result<V::Value> {
        self.noting(|| self.raw.deserialize_enum(name, variants, visitor))
    }

    fn deserialize_seq<V: Visitor<'t>>(self, visitor: V) -> serde_json::Result<V::Value> {
        self.noting(|| {
            let items = Vec::<&RawValue>::deserialize(self.raw)?.into_iter();
            let items = items
                .enumerate()
                .map(|(index, raw)| self.child(self.path.join(index), raw));
            visitor.visit_seq(SeqDeserializer::new(items))
        })
    }

    fn deserialize_map<V: Visitor<'t>>(self, visitor: V) -> serde_json::Result<V::Value> {
        self.noting(|| {
            let members = BTreeMap::<String, &RawValue>::deserialize(self.raw)?.into_iter();
            let members = members
                .filter(|(_, raw)| raw.get() != "null")
                .map(|(key, raw)| {
                    let field = self.child(self.path.join(key.as_str()), raw);
                    (key, field)
                });
            visitor.visit_map(MapDeserializer::new(members))
        })
    }

    fn deserialize_struct<V: Visitor<'t>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> serde_json::Result<V::Value> {
        self.deserialize_map(visitor)
    }

    forward_to_deserialize_any! {
        <V: Visitor<'t>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct tuple tuple_struct identifier
    }
}

impl<'t> IntoDeserializer<'t, serde_json::Error> for Field<'t> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
