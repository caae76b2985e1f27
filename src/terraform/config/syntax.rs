//! The compact tree that both of Terraform's syntaxes are lowered to.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use compact_str::CompactString;
use hcl_edit::expr::{BinaryOperator, UnaryOperator};

use crate::model::{Span, Step, Value};

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: CompactString,
    pub value: Expr,
    /// Not always its block's file, since an override may have put it there.
    pub file: Arc<Path>,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: CompactString,
    pub labels: Vec<CompactString>,
    pub body: Body,
    pub header: Span,
    /// Where a block in native syntax ends.
    pub end: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: Kind,
    pub range: Range<usize>,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Literal(Value),
    Name(CompactString),
    Tuple(Box<[Expr]>),
    Object(Box<[(Expr, Expr)]>),
    Template(Box<[Expr]>),
    /// `"${x}"`, which is `x` itself, whatever its type.
    Quoted(Box<Expr>),
    /// A template that cannot be rendered faithfully, with the expressions that it holds.
    Opaque(Box<[Expr]>),
    Traversal(Box<Expr>, Box<[Access]>),
    Call(Box<Call>),
    Unary(UnaryOperator, Box<Expr>),
    Binary(BinaryOperator, Box<[Expr; 2]>),
    Conditional(Box<[Expr; 3]>),
    For(Box<For>),
}

#[derive(Clone, Debug)]
pub enum Access {
    Attribute(CompactString),
    Index(Expr),
    /// With the accesses that apply to each element.
    Splat(Box<[Access]>),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub name: CompactString,
    pub arguments: Box<[Expr]>,
    /// The last argument is followed by `...`.
    pub expands: bool,
}

#[derive(Clone, Debug)]
pub struct For {
    pub key_name: Option<CompactString>,
    pub value_name: CompactString,
    pub collection: Expr,
    pub key: Option<Expr>,
    pub value: Expr,
    pub condition: Option<Expr>,
    pub groups: bool,
}

impl Access {
    /// The step that it takes, where that is written out.
    pub fn step(&self) -> Option<Step> {
        match self {
            Self::Attribute(key)
            | Self::Index(Expr {
                kind: Kind::Literal(Value::Text(key)),
                ..
            }) => Some(Step::Key(key.clone())),
            Self::Index(index) => index.text()?.parse().ok().map(Step::Index),
            Self::Splat(_) => None,
        }
    }
}

impl Body {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes
            .iter()
            .find(|attribute| attribute.name == name)
    }

    pub fn get(&self, name: &str) -> Option<&Expr> {
        self.attribute(name).map(|attribute| &attribute.value)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.text()
    }

    pub fn is_set(&self, flag: &str) -> bool {
        self.text(flag) == Some("true")
    }

    pub fn block(&self, kind: &str) -> Option<&Block> {
        self.blocks.iter().find(|block| block.kind == kind)
    }
}

impl Attribute {
    pub fn span(&self) -> Span {
        Span {
            file: self.file.clone(),
            range: self.value.range.clone(),
        }
    }
}

impl Block {
    /// The whole block, if it is in native syntax.
    pub fn span(&self) -> Option<Span> {
        Some(Span {
            file: self.header.file.clone(),
            range: self.header.range.start..self.end?,
        })
    }

    pub fn label(&self) -> &str {
        self.labels.first().map_or("", CompactString::as_str)
    }

    pub fn is_dynamic(&self) -> bool {
        self.kind == "dynamic"
    }

    /// The argument that this nested block adds to.
    pub fn argument(&self) -> &str {
        if self.is_dynamic() {
            self.label()
        } else {
            &self.kind
        }
    }
}

impl Expr {
    /// A literal scalar, as text.
    pub fn text(&self) -> Option<&str> {
        match &self.kind {
            Kind::Literal(value) => value.scalar(),
            Kind::Quoted(inner) => inner.text(),
            _ => None,
        }
    }

    pub fn items(&self) -> &[Expr] {
        if let Kind::Tuple(items) = &self.kind {
            items
        } else {
            &[]
        }
    }

    pub fn entries(&self) -> &[(Expr, Expr)] {
        if let Kind::Object(entries) = &self.kind {
            entries
        } else {
            &[]
        }
    }

    /// The expressions that it is made of, but for the entries of an object.
    pub fn operands(&self) -> Vec<&Expr> {
        match &self.kind {
            Kind::Literal(_) | Kind::Name(_) | Kind::Object(_) => Vec::new(),
            Kind::Tuple(parts) | Kind::Template(parts) | Kind::Opaque(parts) => {
                parts.iter().collect()
            }
            Kind::Quoted(inner) | Kind::Traversal(inner, _) | Kind::Unary(_, inner) => vec![inner],
            Kind::Call(call) => call.arguments.iter().collect(),
            Kind::Binary(_, sides) => sides.iter().collect(),
            Kind::Conditional(parts) => parts.iter().collect(),
            Kind::For(each) => [&each.collection, &each.value]
                .into_iter()
                .chain(&each.key)
                .chain(&each.condition)
                .collect(),
        }
    }

    /// It is written out, with no name, call or operator in it.
    pub fn is_literal(&self) -> bool {
        match &self.kind {
            Kind::Literal(_) => true,
            Kind::Tuple(parts) | Kind::Template(parts) => parts.iter().all(Self::is_literal),
            Kind::Object(entries) => entries
                .iter()
                .all(|(key, value)| key.is_literal() && value.is_literal()),
            _ => false,
        }
    }

    pub fn entry(&self, name: &str) -> Option<&Expr> {
        self.entries()
            .iter()
            .rfind(|(key, _)| key.text() == Some(name))
            .map(|(_, value)| value)
    }

    /// The parts of a static reference such as `aws.west`.
    pub fn reference(&self) -> Option<(&str, &[Access])> {
        match &self.kind {
            Kind::Name(name) => Some((name, &[])),
            Kind::Quoted(inner) => inner.reference(),
            Kind::Traversal(start, accesses) => match &start.kind {
                Kind::Name(name) => Some((name, accesses)),
                _ => None,
            },
            _ => None,
        }
    }
}
