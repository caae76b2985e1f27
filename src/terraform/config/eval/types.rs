//! Type constraints, and conversion to them.

use compact_str::CompactString;

use super::super::native;
use super::super::syntax::{Expr, Kind};
use super::term::{Data, Evaluated, Invalid, Shape, Term};
use super::{Evaluator, Scope, unify};
use crate::model::{Number, Value};

#[derive(Debug)]
pub enum Type {
    Any,
    String,
    Number,
    Bool,
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>),
    Tuple(Vec<Type>),
    Object(Vec<Field>),
}

#[derive(Debug)]
pub struct Field {
    name: CompactString,
    kind: Type,
    is_optional: bool,
    default: Option<Expr>,
}

impl Type {
    /// JSON and Terraform 0.11 put a type in quotes.
    pub fn parse(written: &Expr) -> Option<Self> {
        match written.text() {
            Some(text) => Self::parse_bare(&native::parse_expression(text)?),
            None => Self::parse_bare(written),
        }
    }

    pub fn is_scalar(written: &Expr) -> bool {
        matches!(
            Self::parse(written),
            Some(Self::String | Self::Number | Self::Bool)
        )
    }

    fn parse_bare(written: &Expr) -> Option<Self> {
        let (name, inner) = match &written.kind {
            Kind::Name(name) => (name, None),
            Kind::Call(call) => (&call.name, call.arguments.first()),
            _ => return None,
        };
        let element = || {
            inner
                .map_or(Some(Self::Any), Self::parse_bare)
                .map(Box::new)
        };
        Some(match name.as_str() {
            "any" => Self::Any,
            "string" => Self::String,
            "number" => Self::Number,
            "bool" => Self::Bool,
            "list" => Self::List(element()?),
            "set" => Self::Set(element()?),
            "map" => Self::Map(element()?),
            "tuple" => Self::Tuple(
                inner?
                    .items()
                    .iter()
                    .map(Self::parse_bare)
                    .collect::<Option<_>>()?,
            ),
            "object" => Self::Object(
                inner?
                    .entries()
                    .iter()
                    .map(Field::parse)
                    .collect::<Option<_>>()?,
            ),
            _ => return None,
        })
    }

    fn has_any(&self) -> bool {
        match self {
            Self::Any => true,
            Self::String | Self::Number | Self::Bool => false,
            Self::List(element) | Self::Set(element) | Self::Map(element) => element.has_any(),
            Self::Tuple(elements) => elements.iter().any(Self::has_any),
            Self::Object(fields) => fields.iter().any(|field| field.kind.has_any()),
        }
    }
}

impl Field {
    fn parse((name, written): &(Expr, Expr)) -> Option<Self> {
        let (kind, is_optional, default) = match &written.kind {
            Kind::Call(call) if call.name == "optional" => {
                (call.arguments.first()?, true, call.arguments.get(1))
            }
            _ => (written, false, None),
        };
        Some(Self {
            name: name.text()?.into(),
            kind: Type::parse_bare(kind)?,
            is_optional,
            default: default.cloned(),
        })
    }
}

impl Evaluator<'_> {
    pub(super) fn convert(&self, term: &Term, wanted: &Type) -> Evaluated {
        if term.is_null() || term.is_unknown() || matches!(wanted, Type::Any) {
            return Ok(term.clone());
        }
        let converted = match wanted {
            _ if !self.spend(1) => None,
            Type::String => Some(Value::from(term.text().ok_or(Invalid)?).into()),
            Type::Number => to_number(term.text().ok_or(Invalid)?)?.map(Term::from),
            Type::Bool => Some(Value::from(to_bool(term.scalar().ok_or(Invalid)?)?).into()),
            _ if matches!(term.data, Data::Scalar(_)) => return Err(Invalid),
            Type::Object(fields) => {
                let entries = fields
                    .iter()
                    .map(|field| Ok((field.name.clone(), self.field(term, field)?)));
                Some(Term::mapping(
                    Shape::Structural,
                    entries.collect::<Evaluated<Vec<_>>>()?,
                ))
            }
            _ => self.convert_elements(term, wanted)?,
        };
        Ok(converted.map_or_else(
            || Term::unknown_from([term]),
            |converted| converted.with(&term.origin),
        ))
    }

    fn convert_elements(&self, term: &Term, wanted: &Type) -> Evaluated<Option<Term>> {
        let Some(parts) = term.parts() else {
            return Ok(None);
        };
        let elements = |element: &Type| {
            let items = parts
                .items
                .iter()
                .map(|item| self.convert(item, element))
                .collect::<Evaluated<Vec<_>>>()?;
            Ok(if element.has_any() {
                unify::unify(&items)
            } else {
                Some(items)
            })
        };
        Ok(match (wanted, &parts.keys) {
            (Type::List(element), None) | (Type::Map(element), Some(_)) => elements(element)?
                .map(|items| Term::collection(Shape::Uniform, parts.keys.clone(), items)),
            (Type::Set(element), None) => elements(element)?.map(unify::set),
            (Type::Tuple(kinds), None) if kinds.len() == parts.items.len() => {
                let items = parts
                    .items
                    .iter()
                    .zip(kinds)
                    .map(|(item, kind)| self.convert(item, kind));
                Some(Term::sequence(
                    Shape::Structural,
                    items.collect::<Evaluated<_>>()?,
                ))
            }
            _ => return Err(Invalid),
        })
    }

    fn field(&self, object: &Term, field: &Field) -> Evaluated {
        let given = match self.attribute(object, &field.name) {
            Err(Invalid) if field.is_optional => Value::Null.into(),
            given => given?,
        };
        match &field.default {
            Some(default) if given.is_null() => self.convert(
                &self.evaluate(default, Scope::of(&self.root).passing())?,
                &field.kind,
            ),
            _ => self.convert(&given, &field.kind),
        }
    }
}

/// `None` for the spellings that only Terraform may take for a number, such as `+1` and `Inf`.
fn to_number(text: &str) -> Evaluated<Option<Value>> {
    match Number::parse(text) {
        Some(number) => Ok(Some(Value::Number(number))),
        None if text.parse::<f64>().is_ok()
            || text.contains(['p', 'P']) && text.contains(char::is_numeric) =>
        {
            Ok(None)
        }
        None => Err(Invalid),
    }
}

fn to_bool(value: &Value) -> Evaluated<bool> {
    match (value, value.text()) {
        (Value::Number(_), _) => Err(Invalid),
        (_, "true" | "1") => Ok(true),
        (_, "false" | "0") => Ok(false),
        _ => Err(Invalid),
    }
}
