//! Where secrets stand: by Terraform's marks, by the catalogue, and by what a name looks like.

use std::hash::BuildHasher;

use foldhash::HashSet;

use super::MASK;
use super::scanner::{PairField, Scanner, TextKind};
use crate::catalog::{ConditionScope, SchemaNode};
use crate::compare::parse_document;
use crate::model::{AttributePath, Step, Value};
use crate::predict::Instance;

/// A part of a value that must not be shown as it is.
pub enum Secret<'v> {
    Whole(&'v Value),
    /// A text with secrets in it, and the same without them.
    Within {
        text: &'v Value,
        masked: String,
    },
}

type StandIn<'f> = &'f mut dyn FnMut(Secret<'_>) -> Value;

pub struct Marks<'s, 'a> {
    schema: &'s SchemaNode<'a>,
    resource: &'s Value,
    /// With dots and without indexes, since each view numbers elements in its own way.
    marked: HashSet<String>,
    scanner: &'s Scanner,
}

impl<'s, 'a> Marks<'s, 'a> {
    pub fn of(instance: &'s Instance<'a>, scanner: &'s Scanner) -> Self {
        let planned = instance
            .change
            .into_iter()
            .flat_map(|change| &change.sensitive);
        let mut marks = Self::new(
            &instance.schema,
            instance.stored(),
            instance.resource.sensitive.iter().chain(planned),
            scanner,
        );
        let arguments = instance
            .prediction
            .configured
            .iter()
            .flat_map(|configured| &configured.arguments);
        marks.marked.extend(
            arguments
                .filter(|(_, argument)| argument.sensitive)
                .map(|(name, _)| name.to_string()),
        );
        marks
    }

    pub fn new<'p>(
        schema: &'s SchemaNode<'a>,
        resource: &'s Value,
        paths: impl Iterator<Item = &'p AttributePath>,
        scanner: &'s Scanner,
    ) -> Self {
        Self {
            schema,
            resource,
            marked: paths.map(AttributePath::dotted).collect(),
            scanner,
        }
    }

    pub fn is_secret_name(&self, name: &str) -> bool {
        self.field(self.schema, name, self.resource).facts.secret
            || self
                .marked
                .iter()
                .any(|path| path.rsplit('.').next() == Some(name))
    }

    /// How many steps of the path lead up to its first secret, that one included.
    pub fn visible_steps(&self, path: &AttributePath) -> usize {
        self.places(path)
            .skip(1)
            .position(|place| self.is_secret(&place))
            .map_or(path.steps().len(), |at| at + 1)
    }

    /// `value`, which stands at `path`, with `stand_in` for each secret.
    pub fn replace(&self, path: &AttributePath, value: &Value, stand_in: StandIn<'_>) -> Value {
        let mut places = self.places(path).peekable();
        while let Some(place) = places.next() {
            if self.is_secret(&place) || places.peek().is_none() {
                return self.replace_in(&place, value, stand_in);
            }
        }
        value.clone()
    }

    /// The resource's place, and that of each step.
    fn places<'p>(&'p self, path: &'p AttributePath) -> impl Iterator<Item = SchemaNode<'a>> + 'p {
        let (mut steps, mut block) = (path.steps().iter(), self.resource);
        std::iter::successors(Some(self.schema.clone()), move |place| {
            match steps.next()? {
                Step::Key(key) => {
                    let field = self.field(place, key, block);
                    block = &block[key.as_str()];
                    Some(field)
                }
                Step::Index(index) => {
                    block = block.items().get(*index).unwrap_or(&Value::Null);
                    Some(place.clone())
                }
            }
        })
    }

    fn replace_in(&self, place: &SchemaNode<'a>, value: &Value, stand_in: StandIn<'_>) -> Value {
        match value {
            _ if self.is_secret(place) => replace_whole(value, stand_in),
            Value::List(items) => {
                let options = [&Value::Null].into_iter().chain(items.iter());
                let element = |(option, item): (&Value, &Value)| match self
                    .scanner
                    .is_secret_argument(option.text(), item.text())
                {
                    true => replace_whole(item, stand_in),
                    false => self.replace_in(place, item, stand_in),
                };
                options.zip(items.iter()).map(element).collect()
            }
            Value::Map(_) => {
                let is_secret_pair = self.is_secret_pair(place, value);
                Value::object(value.entries().map(|(key, field)| {
                    let shown = match PairField::of(key) {
                        Some(PairField::Value) if is_secret_pair => replace_whole(field, stand_in),
                        _ => self.replace_in(&self.field(place, key, value), field, stand_in),
                    };
                    (self.scanner.mask(key, TextKind::Value), shown)
                }))
            }
            Value::Text(text) => {
                let masked = self.masked_text(place, text);
                match masked == *text {
                    true => value.clone(),
                    false => stand_in(Secret::Within {
                        text: value,
                        masked,
                    }),
                }
            }
            _ => value.clone(),
        }
    }

    /// A document is searched member by member, and loses its layout only if it holds a secret.
    fn masked_text(&self, place: &SchemaNode<'a>, text: &str) -> String {
        let Some(document) = parse_document(text) else {
            return self.scanner.mask(text, TextKind::Value);
        };
        let masked = self.replace_in(place, &document, &mut |secret| secret.masked());
        let text = if masked == document {
            text
        } else {
            &masked.to_string()
        };
        self.scanner.mask_known(text)
    }

    /// Whether a field such as `header_name` holds the name of a secret, so that `header_value` is one.
    fn is_secret_pair(&self, place: &SchemaNode<'a>, block: &Value) -> bool {
        let is_secret = |name| {
            self.scanner.names.is_secret(name) || self.field(place, name, block).facts.secret
        };
        let mut names = block
            .entries()
            .filter(|(key, _)| PairField::of(key) == Some(PairField::Name));
        block
            .entries()
            .any(|(key, _)| PairField::of(key) == Some(PairField::Value))
            && names.any(|(_, field)| field.as_str().is_some_and(is_secret))
    }

    fn field(&self, place: &SchemaNode<'a>, name: &str, block: &Value) -> SchemaNode<'a> {
        let mut field = place.field(name, ConditionScope::of(block, self.resource));
        // The catalogue speaks in snake case, and the keys of maps and documents come in every style.
        let is_snake_case =
            !name.contains(|letter: char| letter.is_uppercase() || "-. ".contains(letter));
        field.facts.secret |= !is_snake_case && self.scanner.names.is_secret(name);
        field
    }

    fn is_secret(&self, place: &SchemaNode<'_>) -> bool {
        place.facts.secret || self.marked.contains(place.path())
    }

    /// Adds the secrets in a view of the resource.
    pub fn gather(&self, view: &Value, found: &mut Found) {
        self.gather_in(self.schema, view, found);
    }

    /// As `replace_in`, but it builds nothing, since it visits every value of a run.
    fn gather_in(&self, place: &SchemaNode<'a>, value: &Value, found: &mut Found) {
        match value {
            _ if self.is_secret(place) => self.gather_whole(value, found),
            Value::List(items) => {
                let options = [&Value::Null].into_iter().chain(items.iter());
                for (option, item) in options.zip(items.iter()) {
                    if self.scanner.is_secret_argument(option.text(), item.text()) {
                        self.gather_whole(item, found);
                    } else {
                        self.gather_in(place, item, found);
                    }
                }
            }
            Value::Map(_) => {
                let is_secret_pair = self.is_secret_pair(place, value);
                for (key, field) in value.entries().filter(|(_, field)| may_be_secret(field)) {
                    if is_secret_pair && PairField::of(key) == Some(PairField::Value) {
                        self.gather_whole(field, found);
                    } else {
                        self.gather_in(&self.field(place, key, value), field, found);
                    }
                }
            }
            Value::Text(text) if found.is_new(place, text) => {
                self.gather_parts(place, value, found)
            }
            _ => {}
        }
    }

    fn gather_whole(&self, value: &Value, found: &mut Found) {
        if may_be_secret(value) {
            found.secrets.push(value.clone());
            self.gather_parts(self.schema, value, found);
        }
    }

    /// The password in a secret connection string may be copied alone.
    fn gather_parts(&self, place: &SchemaNode<'a>, value: &Value, found: &mut Found) {
        match value.as_str().map(|text| (text, parse_document(text))) {
            Some((_, Some(document))) => self.gather_in(place, &document, found),
            Some((text, None)) => found
                .secrets
                .extend(self.scanner.secrets_in(text).map(Value::from)),
            None => value
                .children()
                .for_each(|part| self.gather_parts(place, part, found)),
        }
    }
}

/// The secrets that have been gathered so far.
#[derive(Default)]
pub struct Found {
    pub secrets: Vec<Value>,
    /// A hash of each long text that has been searched, with its place. Estates repeat their policies and scripts.
    searched: HashSet<u64>,
}

impl Found {
    fn is_new(&mut self, place: &SchemaNode<'_>, text: &str) -> bool {
        const SHORTEST_REMEMBERED: usize = 64;
        if text.len() < SHORTEST_REMEMBERED {
            return true;
        }
        let hash = self
            .searched
            .hasher()
            .hash_one((place.path().as_ptr(), text));
        self.searched.insert(hash)
    }
}

impl Secret<'_> {
    pub fn masked(self) -> Value {
        match self {
            Self::Whole(_) => MASK.into(),
            Self::Within { masked, .. } => masked.into(),
        }
    }
}

/// That a secret is unset, unknown or a switch tells nothing of it.
fn may_be_secret(value: &Value) -> bool {
    !matches!(value, Value::Unknown | Value::Bool(_)) && !value.is_empty()
}

fn replace_whole(value: &Value, stand_in: StandIn<'_>) -> Value {
    if may_be_secret(value) {
        stand_in(Secret::Whole(value))
    } else {
        value.clone()
    }
}
