use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Index;
use std::sync::Arc;

use compact_str::CompactString;

use super::{AttributePath, Number, Step};

/// Any attribute, in any view. Clones share their contents.
///
/// `==` is structural, and so holds between two unknowns. Whether values *mean* the same is for `compare` to say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    #[default]
    Null,
    /// Known only after apply, or beyond what the evaluator can tell.
    Unknown,
    Bool(bool),
    Number(Number),
    Text(CompactString),
    List(Arc<[Value]>),
    Map(Map),
}

/// Entries sorted by key. Of two with one key, the later stands.
#[derive(Clone, Debug, Default, Eq, PartialOrd, Ord)]
pub struct Map(Arc<[(CompactString, Value)]>);

/// The views of an unchanged resource share one map, which `Arc` would compare entry by entry.
impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl Hash for Map {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl Map {
    fn of(mut entries: Vec<(CompactString, Value)>) -> Self {
        if !entries.is_sorted_by(|a, b| key_order(&a.0, &b.0).is_lt()) {
            entries.reverse();
            entries.sort_by(|a, b| key_order(&a.0, &b.0));
            entries.dedup_by(|a, b| a.0 == b.0);
        }
        Self(entries.into())
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        /// Up to this many keys, a scan is faster, since most differ in length.
        const FEW: usize = 48;
        let position = match self.0.len() {
            ..=FEW => self.0.iter().position(|(name, _)| is_same_key(name, key))?,
            _ => self
                .0
                .binary_search_by(|(name, _)| key_order(name, key))
                .ok()?,
        };
        Some(&self.0[position].1)
    }
}

impl<K: Into<CompactString>> FromIterator<(K, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(entries: I) -> Self {
        let entries = entries
            .into_iter()
            .map(|(key, value)| (key.into(), value))
            .collect();
        Self::of(entries)
    }
}

/// The length and the first byte mostly settle it, without a call.
fn is_same_key(a: &str, b: &str) -> bool {
    a.len() == b.len() && a.bytes().next() == b.bytes().next() && a == b
}

/// The order of texts. The first byte mostly settles it, without a call.
fn key_order(a: &str, b: &str) -> Ordering {
    let first = |key: &str| key.bytes().next();
    first(a).cmp(&first(b)).then_with(|| a.cmp(b))
}

impl Value {
    pub fn object<K: Into<CompactString>>(entries: impl IntoIterator<Item = (K, Value)>) -> Self {
        Self::Map(entries.into_iter().collect())
    }

    /// Unlike indexing, tells an absent key from a null one.
    pub fn get(&self, key: &str) -> Option<&Value> {
        match self {
            Self::Map(map) => map.get(key),
            _ => None,
        }
    }

    pub fn at(&self, path: &AttributePath) -> &Value {
        path.steps().iter().fold(self, |value, step| match step {
            _ if *value == Self::Unknown => value,
            Step::Key(key) => &value[key.as_str()],
            Step::Index(index) => value.items().get(*index).unwrap_or(&Self::Null),
        })
    }

    /// A copy of this map with `entries` added or replaced.
    pub fn with<K: Into<CompactString>>(
        &self,
        entries: impl IntoIterator<Item = (K, Value)>,
    ) -> Self {
        let mut all: Vec<_> = self
            .entries()
            .map(|(key, value)| (CompactString::from(key), value.clone()))
            .collect();
        let sorted = all.len();
        for (key, value) in entries {
            let key = key.into();
            match all[..sorted].binary_search_by(|(name, _)| key_order(name, &key)) {
                Ok(position) => all[position].1 = value,
                Err(_) => all.push((key, value)),
            }
        }
        Self::Map(Map::of(all))
    }

    /// A copy with every list sorted, at any depth.
    pub fn sorted(&self) -> Self {
        match self {
            Self::List(items) => {
                let mut items: Vec<_> = items.iter().map(Self::sorted).collect();
                items.sort();
                Self::List(items.into())
            }
            Self::Map(_) => Self::object(self.entries().map(|(key, value)| (key, value.sorted()))),
            _ => self.clone(),
        }
    }

    /// A copy of a block without the fields that nobody set, which a plan spells in several ways.
    pub fn without_blank_fields(&self) -> Self {
        match self {
            Self::List(items) => items.iter().map(Self::without_blank_fields).collect(),
            Self::Map(_) => {
                let set = self.entries().filter(|(_, field)| !field.is_blank());
                Self::object(set.map(|(key, field)| (key, field.without_blank_fields())))
            }
            _ => self.clone(),
        }
    }

    /// The elements of a list; anything else as a list of one.
    pub fn members(&self) -> &[Value] {
        if let Self::List(items) = self {
            items
        } else {
            std::slice::from_ref(self)
        }
    }

    /// The elements of a list; none for anything else.
    pub fn items(&self) -> &[Value] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    /// The entries of a map, by key; none for anything else.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> + Clone {
        let entries: &[_] = match self {
            Self::Map(map) => &map.0,
            _ => &[],
        };
        entries.iter().map(|(key, value)| (key.as_str(), value))
    }

    /// Each entry, with what `other` has under its key. Both are sorted, so this takes one pass.
    pub fn entries_beside<'v>(
        &'v self,
        other: &'v Self,
    ) -> impl Iterator<Item = (&'v str, &'v Value, Option<&'v Value>)> {
        let mut others = other.entries().peekable();
        self.entries().map(move |(key, value)| {
            while let Some(&(other_key, other_value)) = others.peek() {
                match key_order(other_key, key) {
                    Ordering::Greater => break,
                    Ordering::Less => _ = others.next(),
                    Ordering::Equal => {
                        others.next();
                        return (key, value, Some(other_value));
                    }
                }
            }
            (key, value, None)
        })
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A scalar as Terraform converts it to a string, and as a flatmap holds it.
    pub fn scalar(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Number(number) => Some(number.as_str()),
            Self::Bool(true) => Some("true"),
            Self::Bool(false) => Some("false"),
            _ => None,
        }
    }

    /// The scalar, or `""` where there is none.
    pub fn text(&self) -> &str {
        self.scalar().unwrap_or_default()
    }

    pub fn as_u64(&self) -> Option<u64> {
        self.scalar()?.parse().ok()
    }

    pub fn is_true(&self) -> bool {
        self.scalar() == Some("true")
    }

    pub fn is_null(&self) -> bool {
        *self == Self::Null
    }

    /// Null, `""`, `[]` or `{}`.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Null => true,
            Self::Text(text) => text.is_empty(),
            Self::List(items) => items.is_empty(),
            Self::Map(map) => map.0.is_empty(),
            Self::Unknown | Self::Bool(_) | Self::Number(_) => false,
        }
    }

    /// Empty, `0` or `false`: what Terraform's plugin SDK stores for an argument that nobody set.
    pub fn is_blank(&self) -> bool {
        match self {
            Self::Bool(set) => !set,
            Self::Number(number) => number.as_str() == "0",
            _ => self.is_empty(),
        }
    }

    pub fn has_unknown(&self) -> bool {
        *self == Self::Unknown || self.children().any(Self::has_unknown)
    }

    /// Each text and number at any depth that is not blank.
    pub fn scalars(&self) -> Vec<&str> {
        let (mut pending, mut scalars) = (vec![self], Vec::new());
        while let Some(value) = pending.pop() {
            match value {
                Self::Text(_) | Self::Number(_) if !value.is_blank() => scalars.push(value.text()),
                _ => pending.extend(value.children()),
            }
        }
        scalars
    }

    /// The elements of a list, or the values of a map.
    pub fn children(&self) -> impl Iterator<Item = &Value> {
        self.items()
            .iter()
            .chain(self.entries().map(|(_, value)| value))
    }
}

/// An absent key, or a key of something that is no map, reads as null.
impl Index<&str> for Value {
    type Output = Value;

    fn index(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(&Self::Null)
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        Self::List(items.into_iter().collect())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<u64> for Value {
    fn from(number: u64) -> Self {
        Self::Number(number.into())
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Values are most of a run's memory.
    #[test]
    fn a_value_is_no_wider_than_its_text() {
        assert_eq!(size_of::<Value>(), size_of::<CompactString>());
    }
}
