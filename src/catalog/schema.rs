//! What the catalogue says of each attribute of one type, found by walking down a value.

use std::cell::RefCell;
use std::rc::Rc;

use compact_str::CompactString;
use foldhash::HashMap;

use super::{AttributeEntry, Drift, Grammar, Normaliser, Order, Read, Stores, Update};
use crate::model::{AttributePath, Step, Value};

/// The entries that apply to one attribute, merged.
#[derive(Clone, Copy, Debug, Default)]
pub struct Facts<'a> {
    pub order: Option<Order>,
    pub key: Option<&'a str>,
    pub equal: &'a [Normaliser],
    pub forgiven: &'a [Normaliser],
    pub synonyms: &'a [Vec<Value>],
    pub default: Option<&'a Value>,
    pub irrelevant: bool,
    pub opaque: bool,
    pub grammar: Option<Grammar>,
    pub zone: Option<&'a str>,
    pub masked: Option<&'a str>,
    pub secret: bool,
    pub remedy: Option<&'a str>,
    pub replaces: bool,
    pub update: Update,
    pub computed: bool,
    pub assigned: bool,
    pub hashed_on: &'a [String],
    pub read: Read,
    pub stores: Stores,
    pub drift: Drift,
    /// Some of this holds only for older versions of the provider, and the version is not known.
    pub uncertain: bool,
}

/// An attribute of a type. The elements of a list share its place.
#[derive(Clone)]
pub struct SchemaNode<'a> {
    node: Rc<Node<'a>>,
    pub facts: Facts<'a>,
}

/// Remembers which entries match a path, so that patterns are tried once per type and not once per value.
struct Node<'a> {
    path: String,
    of_type: Rc<[Applicable<'a>]>,
    matching: Vec<Applicable<'a>>,
    children: RefCell<HashMap<CompactString, Rc<Node<'a>>>>,
}

#[derive(Clone, Copy)]
pub(super) struct Applicable<'a> {
    pub entry: &'a AttributeEntry,
    pub uncertain: bool,
}

/// What `when` and `unless` look at: the enclosing block and the resource, on both sides of a comparison.
#[derive(Clone, Copy)]
pub struct ConditionScope<'v> {
    pub blocks: [&'v Value; 2],
    pub resources: [&'v Value; 2],
}

impl<'v> ConditionScope<'v> {
    pub fn of(block: &'v Value, resource: &'v Value) -> Self {
        Self {
            blocks: [block; 2],
            resources: [resource; 2],
        }
    }

    fn admit(&self, entry: &AttributeEntry) -> bool {
        self.blocks
            .into_iter()
            .zip(self.resources)
            .all(|(block, resource)| {
                entry.when.hold(block, resource) && !entry.unless.rule_out(block, resource)
            })
    }
}

impl<'a> SchemaNode<'a> {
    pub(super) fn root(of_type: Rc<[Applicable<'a>]>) -> Self {
        let node = Node {
            path: String::new(),
            of_type,
            matching: Vec::new(),
            children: RefCell::default(),
        };
        Self {
            node: Rc::new(node),
            facts: Facts::default(),
        }
    }

    /// With dots and without indexes.
    pub fn path(&self) -> &str {
        &self.node.path
    }

    /// Whether the provider stores any attribute of the type in another form than the API's.
    pub fn respells(&self) -> bool {
        self.node.of_type.iter().any(|Applicable { entry, .. }| {
            entry.stores.is_some()
                || entry.synonyms.is_some()
                || entry.irrelevant.is_some()
                || entry.order == Some(Order::Sorted)
        })
    }

    /// A field of this block.
    pub fn field(&self, name: &str, around: ConditionScope<'_>) -> Self {
        let Facts {
            opaque,
            secret,
            replaces,
            drift,
            uncertain,
            remedy,
            ..
        } = self.facts;
        let read = if self.facts.read == Read::Never {
            Read::Never
        } else {
            Read::Always
        };
        self.child(
            name,
            around,
            Facts {
                opaque,
                secret,
                replaces,
                drift,
                uncertain,
                remedy,
                read,
                ..Facts::default()
            },
        )
    }

    /// An entry of this map, which is spelt as the map is.
    pub fn entry(&self, key: &str, around: ConditionScope<'_>) -> Self {
        let mut place = self.field(key, around);
        place.facts.masked = place.facts.masked.or(self.facts.masked);
        if place.facts.equal.is_empty() && !self.facts.equal.contains(&Normaliser::Empty) {
            place.facts.equal = self.facts.equal;
        }
        place
    }

    /// The place of `path` in `resource`.
    pub fn at(&self, path: &AttributePath, resource: &Value) -> Self {
        let mut value = resource;
        path.steps()
            .iter()
            .fold(self.clone(), |place, step| match step {
                Step::Key(key) => {
                    let block = value;
                    value = &block[key.as_str()];
                    place.field(key, ConditionScope::of(block, resource))
                }
                Step::Index(index) => {
                    value = value.items().get(*index).unwrap_or(&Value::Null);
                    place
                }
            })
    }

    fn child(&self, name: &str, around: ConditionScope<'_>, inherited: Facts<'a>) -> Self {
        let node = self.node.child(name);
        let mut facts = inherited;
        let mut opaque = None;
        for applicable in node
            .matching
            .iter()
            .filter(|applicable| around.admit(applicable.entry))
        {
            let Facts {
                replaces,
                update,
                forgiven,
                ..
            } = facts;
            facts.apply(applicable.entry);
            // No destroy or diff is predicted from what only some older version did.
            if applicable.uncertain {
                facts = Facts {
                    replaces: replaces && facts.replaces,
                    update,
                    forgiven,
                    uncertain: true,
                    ..facts
                };
            }
            opaque = applicable.entry.opaque.or(opaque);
        }
        facts.secret |= inherited.secret;
        facts.opaque = opaque.unwrap_or(inherited.opaque || facts.secret);
        Self { node, facts }
    }
}

impl<'a> Node<'a> {
    fn child(&self, name: &str) -> Rc<Self> {
        if let Some(known) = self.children.borrow().get(name) {
            return Rc::clone(known);
        }
        let path = if self.path.is_empty() {
            name.to_owned()
        } else {
            format!("{}.{name}", self.path)
        };
        let lower_case = name.to_lowercase();
        let applies = |it: &Applicable<'_>| {
            it.entry.path.matches(&path)
                || it.entry.name.matches(name)
                || it.entry.name.matches(&lower_case)
        };
        let matching = self.of_type.iter().copied().filter(applies).collect();
        let node = Rc::new(Self {
            path,
            of_type: Rc::clone(&self.of_type),
            matching,
            children: RefCell::default(),
        });
        self.children
            .borrow_mut()
            .insert(name.into(), Rc::clone(&node));
        node
    }
}

impl<'a> Facts<'a> {
    fn apply(&mut self, entry: &'a AttributeEntry) {
        if entry.opaque == Some(true) {
            (self.order, self.equal, self.synonyms) = (None, &[], &[]);
        }
        *self = Self {
            order: entry.order.or(self.order),
            key: entry.key.as_deref().or(self.key),
            equal: entry.equal.as_deref().unwrap_or(self.equal),
            forgiven: entry.forgiven.as_deref().unwrap_or(self.forgiven),
            synonyms: entry.synonyms.as_deref().unwrap_or(self.synonyms),
            default: entry.default.as_ref().or(self.default),
            irrelevant: entry.irrelevant.unwrap_or(self.irrelevant),
            grammar: entry.grammar.or(self.grammar),
            zone: entry.zone.as_deref().or(self.zone),
            masked: entry.masked.as_deref().or(self.masked),
            secret: entry.secret.unwrap_or(self.secret),
            remedy: entry.remedy.as_deref().or(self.remedy),
            replaces: entry.replaces.unwrap_or(self.replaces),
            update: entry.update.unwrap_or(self.update),
            computed: entry.computed.unwrap_or(self.computed),
            assigned: entry.assigned.unwrap_or(self.assigned),
            hashed_on: entry.hashed_on.as_deref().unwrap_or(self.hashed_on),
            read: entry.read.unwrap_or(self.read),
            stores: entry.stores.unwrap_or(self.stores),
            drift: entry.drift.unwrap_or(self.drift),
            ..*self
        };
    }
}
