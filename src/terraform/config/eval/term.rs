//! A value under evaluation: it knows more of its type than a [`Value`] does, and each part knows its origin.

use std::collections::BTreeMap;
use std::rc::Rc;

use compact_str::CompactString;

use super::origin::Origin;
use crate::model::{Address, ModulePath, Reference, Value};

/// Parts are shared, so a few lines could otherwise describe a value that no memory holds.
pub const MOST_WEIGHT: usize = 1 << 20;
pub const BYTES_PER_WEIGHT: usize = 16;
const MOST_DEPTH: usize = 128;

/// Terraform certainly reports an error here. Where that is in doubt the result is unknown, or `try` would guess.
#[derive(Clone, Copy, Debug)]
pub struct Invalid;

pub type Evaluated<T = Term> = Result<T, Invalid>;

#[derive(Clone, Debug)]
pub struct Term {
    pub data: Data,
    /// Of the term as a whole; its parts may have more.
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub enum Data {
    /// Never a list or a map.
    Scalar(Value),
    Collection(Rc<Collection>),
    /// An instance of a resource or a module, which is evaluated only once an attribute is asked for.
    Resource(Rc<Address>),
    Module(Rc<ModulePath>),
}

#[derive(Debug)]
pub struct Collection {
    pub shape: Shape,
    /// Sorted. `None` for a sequence.
    pub keys: Option<Vec<CompactString>>,
    pub items: Vec<Term>,
    inner: Origin,
    weight: usize,
    depth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A tuple or an object, whose elements each have their own type.
    Structural,
    /// A list or a map.
    Uniform,
    /// Wholly known, and in Terraform's order.
    Set,
    /// From a resource. Without its schema a list may be a set, and a key may only seem to be absent.
    Stored { is_new: bool },
}

impl Collection {
    pub fn get(&self, key: &str) -> Option<&Term> {
        self.items.get(
            self.keys
                .as_ref()?
                .binary_search_by(|name| name.as_str().cmp(key))
                .ok()?,
        )
    }

    pub fn uses_variables(&self) -> bool {
        self.inner.variables().next().is_some()
    }

    pub fn is_stored(&self) -> bool {
        matches!(self.shape, Shape::Stored { .. })
    }
}

impl Term {
    pub fn unknown() -> Self {
        Value::Unknown.into()
    }

    /// An unknown that was computed from `inputs`.
    pub fn unknown_from<'a>(inputs: impl IntoIterator<Item = &'a Term>) -> Self {
        Self::unknown().computed_from(inputs)
    }

    pub fn new(data: Data) -> Self {
        Self {
            data,
            origin: Origin::default(),
        }
    }

    pub fn sequence(shape: Shape, items: Vec<Term>) -> Self {
        Self::collection(shape, None, items)
    }

    /// Of two entries with one key, the later stands.
    pub fn mapping(shape: Shape, entries: impl IntoIterator<Item = (CompactString, Term)>) -> Self {
        let (keys, items) = BTreeMap::from_iter(entries).into_iter().unzip();
        Self::collection(shape, Some(keys), items)
    }

    pub fn collection(shape: Shape, keys: Option<Vec<CompactString>>, items: Vec<Term>) -> Self {
        let key_bytes: usize = keys.iter().flatten().map(CompactString::len).sum();
        let weight = items
            .iter()
            .map(Self::weight)
            .fold(1 + key_bytes / BYTES_PER_WEIGHT, usize::saturating_add);
        let depth = 1 + items
            .iter()
            .filter_map(Self::parts)
            .map(|parts| parts.depth)
            .max()
            .unwrap_or(0);
        if weight > MOST_WEIGHT || depth > MOST_DEPTH {
            return Self::unknown();
        }
        let inner = items.iter().map(Self::whole_origin).collect();
        Self::new(Data::Collection(Rc::new(Collection {
            shape,
            keys,
            items,
            inner,
            weight,
            depth,
        })))
    }

    pub fn from_value(value: &Value, shape: Shape) -> Self {
        let items = || {
            value
                .children()
                .map(|child| Self::from_value(child, shape))
                .collect()
        };
        match value {
            Value::List(_) => Self::sequence(shape, items()),
            Value::Map(_) => Self::collection(
                shape,
                Some(value.entries().map(|(key, _)| key.into()).collect()),
                items(),
            ),
            scalar => {
                let mut term = Self::new(Data::Scalar(scalar.clone()));
                term.origin.deferred = term.is_unknown() && shape == Shape::Stored { is_new: true };
                term
            }
        }
    }

    /// A whole resource or module reads as unknown.
    pub fn value(&self) -> Value {
        match &self.data {
            Data::Scalar(value) => value.clone(),
            Data::Collection(parts) => {
                let items = parts.items.iter().map(Self::value);
                match &parts.keys {
                    Some(keys) => Value::object(keys.iter().cloned().zip(items)),
                    None => items.collect(),
                }
            }
            Data::Resource(_) | Data::Module(_) => Value::Unknown,
        }
    }

    pub fn known(&self) -> Option<Value> {
        Some(self.value()).filter(|value| !value.has_unknown())
    }

    pub fn scalar(&self) -> Option<&Value> {
        if let Data::Scalar(value) = &self.data {
            Some(value)
        } else {
            None
        }
    }

    /// A string, or a number or boolean converted to one.
    pub fn text(&self) -> Option<&str> {
        self.scalar()?.scalar()
    }

    pub fn flag(&self) -> Option<bool> {
        self.text()?.parse().ok()
    }

    pub fn integer(&self) -> Option<i64> {
        self.text()?.parse().ok()
    }

    pub fn is_unknown(&self) -> bool {
        self.scalar() == Some(&Value::Unknown)
    }

    pub fn is_null(&self) -> bool {
        self.scalar() == Some(&Value::Null)
    }

    pub fn parts(&self) -> Option<&Collection> {
        if let Data::Collection(parts) = &self.data {
            Some(parts)
        } else {
            None
        }
    }

    pub fn as_sequence(&self) -> Option<&Collection> {
        self.parts().filter(|parts| parts.keys.is_none())
    }

    /// A part of this collection, which inherits the origin of the whole.
    pub fn lend(&self, part: &Term) -> Term {
        part.clone().with(&self.origin)
    }

    pub fn items(&self) -> Option<Vec<Term>> {
        Some(
            self.as_sequence()?
                .items
                .iter()
                .map(|item| self.lend(item))
                .collect(),
        )
    }

    pub fn entries(&self) -> Option<Vec<(CompactString, Term)>> {
        let parts = self.parts()?;
        Some(
            parts
                .keys
                .as_ref()?
                .iter()
                .cloned()
                .zip(parts.items.iter().map(|item| self.lend(item)))
                .collect(),
        )
    }

    /// The keys and values that `for` and `dynamic` go through.
    pub fn pairs(&self) -> Option<Vec<(Term, Term)>> {
        let parts = self.parts()?;
        let pair = |(position, item): (usize, &Term)| {
            let key = match (&parts.keys, parts.shape) {
                (Some(keys), _) => {
                    Value::from(keys.get(position).map(CompactString::as_str)).into()
                }
                (None, Shape::Set) => item.clone(),
                (None, Shape::Stored { .. }) => Self::unknown(),
                (None, _) => Value::from(position as u64).into(),
            };
            (self.lend(&key), self.lend(item))
        };
        Some(parts.items.iter().enumerate().map(pair).collect())
    }

    /// Roughly, the work of visiting all of it.
    pub fn weight(&self) -> usize {
        self.parts().map_or_else(
            || 1 + self.text().map_or(0, str::len) / BYTES_PER_WEIGHT,
            |parts| parts.weight,
        )
    }

    pub fn whole_origin(&self) -> Origin {
        let inner = match &self.data {
            Data::Collection(parts) => parts.inner.clone(),
            Data::Resource(address) => Origin::of(Reference {
                address: Address::clone(address),
                attribute: None,
            }),
            Data::Scalar(_) | Data::Module(_) => return self.origin.clone(),
        };
        [self.origin.clone(), inner].into_iter().collect()
    }

    pub fn with(mut self, origin: &Origin) -> Self {
        let is_unknown = self.is_unknown();
        self.origin = [self.origin, origin.clone()].into_iter().collect();
        self.origin.deferred &= is_unknown;
        self
    }

    pub fn computed_from<'a>(self, inputs: impl IntoIterator<Item = &'a Term>) -> Self {
        self.with(&inputs.into_iter().map(Self::whole_origin).collect())
    }

    /// A condition or a key only picks the value, so it passes on its secrecy and variables, and not its references.
    pub fn chosen_by(mut self, chooser: &Term) -> Self {
        self.origin.sensitive |= chooser.origin.sensitive;
        self.origin.add_variables_of(&chooser.origin);
        self
    }
}

impl From<Value> for Term {
    fn from(value: Value) -> Self {
        Self::from_value(&value, Shape::Structural)
    }
}
