//! Lowers HCL's JSON syntax, in which only the context tells a block from a map.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use compact_str::CompactString;
use serde::Deserializer;
use serde::de::{MapAccess, Visitor};
use serde_json::value::RawValue;

use super::syntax::{Attribute, Block, Body, Expr, Kind};
use super::{Problem, native};
use crate::model::{Span, Value};

const COMMENT: &str = "//";

pub fn parse_configuration(file: &Arc<Path>, text: &str) -> Result<Body, Problem> {
    parse(file, text, "")
}

pub fn parse_variables(file: &Arc<Path>, text: &str) -> Result<Body, Problem> {
    parse(file, text, "tfvars")
}

fn parse(file: &Arc<Path>, text: &str, kind: &str) -> Result<Body, Problem> {
    let invalid = |error: serde_json::Error| {
        let line_start: usize = text
            .split_inclusive('\n')
            .take(error.line().saturating_sub(1))
            .map(str::len)
            .sum();
        let offset = text.floor_char_boundary(line_start + error.column().saturating_sub(1));
        Problem::at(file, offset, "is not valid JSON, or is nested too deeply")
    };
    // Raw values are not held to serde_json's limit on depth, so this comes first.
    match serde_json::from_str(text).map_err(invalid)? {
        Value::Map(_) => {
            Ok(Source { file, text }.body(kind, serde_json::from_str(text).map_err(invalid)?))
        }
        _ => Err(Problem::at(file, 0, "is not a JSON object")),
    }
}

/// How many labels `name` takes, if it is a block inside a block of kind `parent`.
fn label_count(parent: &str, name: &str, value: &RawValue) -> Option<usize> {
    match (parent, name) {
        ("", "resource" | "data") => Some(2),
        ("", "variable" | "output" | "module" | "provider") | ("terraform", "backend") => Some(1),
        ("", _) | ("terraform", "required_providers" | "cloud") | ("dynamic", "content") => Some(0),
        ("resource" | "data" | "removed", "lifecycle") => Some(0),
        ("tfvars" | "locals" | "variable" | "output" | "module" | "dynamic", _) => None,
        (_, "dynamic") if is_dynamic(value) => Some(1),
        _ => holds_dynamic(value).then_some(0),
    }
}

fn is_dynamic(value: &RawValue) -> bool {
    members(value).any(|(_, _, block)| members(block).any(|(name, ..)| name == "for_each"))
}

fn holds_dynamic(value: &RawValue) -> bool {
    value.get().contains("\"dynamic\"")
        && members(value).any(|(name, _, inner)| {
            if name == "dynamic" {
                is_dynamic(inner)
            } else {
                holds_dynamic(inner)
            }
        })
}

struct Source<'t> {
    file: &'t Arc<Path>,
    text: &'t str,
}

impl Source<'_> {
    fn body(&self, kind: &str, object: &RawValue) -> Body {
        let mut body = Body::default();
        for (name, key, value) in members(object) {
            if let Some(count) = label_count(kind, &name, value) {
                self.blocks(&name, &[], count, (key, value), &mut body.blocks);
                continue;
            }
            let is_template = !matches!(kind, "tfvars" | "variable");
            let value = if is_template {
                self.expression(value)
            } else {
                self.literal(value)
            };
            body.attributes.push(Attribute {
                name,
                value,
                file: self.file.clone(),
            });
        }
        body
    }

    fn blocks(
        &self,
        kind: &str,
        labels: &[CompactString],
        count: usize,
        (key, value): (&RawValue, &RawValue),
        blocks: &mut Vec<Block>,
    ) {
        if labels.len() < count {
            for (label, key, inner) in members(value) {
                self.blocks(
                    kind,
                    &[labels, &[label]].concat(),
                    count,
                    (key, inner),
                    blocks,
                );
            }
            return;
        }
        blocks.extend(objects(value).map(|object| Block {
            kind: kind.into(),
            labels: labels.to_vec(),
            body: self.body(kind, object),
            header: Span {
                file: self.file.clone(),
                range: self.range(key),
            },
            end: None,
        }));
    }

    fn expression(&self, raw: &RawValue) -> Expr {
        let kind = if raw.get().starts_with('{') {
            Kind::Object(
                members(raw)
                    .map(|(_, key, value)| (self.expression(key), self.expression(value)))
                    .collect(),
            )
        } else if raw.get().starts_with('[') {
            Kind::Tuple(
                items(raw)
                    .into_iter()
                    .map(|item| self.expression(item))
                    .collect(),
            )
        } else {
            match self.literal(raw).kind {
                Kind::Literal(Value::Text(text)) if text.contains("${") || text.contains("%{") => {
                    native::parse_template(&text).unwrap_or(Kind::Literal(Value::Unknown))
                }
                scalar => scalar,
            }
        };
        Expr {
            kind,
            range: self.range(raw),
        }
    }

    fn literal(&self, raw: &RawValue) -> Expr {
        Expr {
            kind: Kind::Literal(serde_json::from_str(raw.get()).unwrap_or(Value::Unknown)),
            range: self.range(raw),
        }
    }

    fn range(&self, raw: &RawValue) -> Range<usize> {
        let start = raw.get().as_ptr().addr() - self.text.as_ptr().addr();
        start..start + raw.get().len()
    }
}

fn items(raw: &RawValue) -> Vec<&RawValue> {
    if raw.get().starts_with('[') {
        serde_json::from_str(raw.get()).unwrap_or_default()
    } else {
        vec![raw]
    }
}

/// Wherever an object of blocks may stand, so may an array of them.
fn objects(raw: &RawValue) -> impl Iterator<Item = &RawValue> {
    items(raw)
        .into_iter()
        .filter(|item| item.get().starts_with('{'))
}

/// Name, key and value, in the order written, repeats included and comments left out.
fn members(raw: &RawValue) -> impl Iterator<Item = (CompactString, &RawValue, &RawValue)> {
    objects(raw)
        .flat_map(|object| {
            serde_json::Deserializer::from_str(object.get())
                .deserialize_map(Members)
                .unwrap_or_default()
        })
        .filter_map(|(key, value)| {
            Some((
                serde_json::from_str::<CompactString>(key.get()).ok()?,
                key,
                value,
            ))
        })
        .filter(|(name, ..)| name != COMMENT)
}

struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = Vec<(&'de RawValue, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
