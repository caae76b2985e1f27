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
    pub default_field: Option<&'a str>,
    pub api_default: Option<&'a Value>,
    pub inherited: Option<&'a super::entry::Inherited>,
    pub irrelevant: bool,
    pub opaque: bool,
    /// It lies in a map, whose keys are the user's, or in a nested attribute, which a plan writes alike.
    pub in_map: bool,
    /// An entry says that the API parses it, so every general shape applies, whatever its name.
    pub parsed: bool,
    pub grammar: Option<Grammar>,
    /// The entry that gives the grammar names this attribute, and not every attribute of the type.
    pub holds_name: bool,
    pub zone: Option<&'a str>,
    pub masked: Option<&'a str>,
    pub encrypted: Option<&'a str>,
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
    pub restates: Option<&'a str>,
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

    /// Whether the API assigns any value of the type.
    pub fn has_assigned(&self) -> bool {
        let mut of_type = self.node.of_type.iter();
        of_type.any(|applicable| applicable.entry.assigned == Some(true))
    }

    /// Whether an entry says what is equal below this attribute, which shows that a text here is a document.
    pub fn has_entries_inside(&self) -> bool {
        let inside = format!("{}.", self.path());
        self.node.of_type.iter().any(|Applicable { entry, .. }| {
            let says_what_is_equal =
                entry.order.is_some() || entry.equal.is_some() || entry.default.is_some();
            let mut paths = entry.path.0.iter();
            says_what_is_equal && paths.any(|path| path.to_string().starts_with(&inside))
        })
    }

    /// A field of this block.
    pub fn field(&self, name: &str, around: ConditionScope<'_>) -> Self {
        self.child(name, around, self.facts.inherited())
    }

    /// An entry of this map, which is spelt as the map is.
    pub fn entry(&self, key: &str, around: ConditionScope<'_>) -> Self {
        let map = self.facts;
        let inherited = Facts {
            in_map: true,
            parsed: map.parsed,
            holds_name: map.holds_name,
            grammar: map.grammar.filter(|_| map.holds_name),
            masked: map.masked,
            ..map.inherited()
        };
        let mut place = self.child(key, around, inherited);
        if place.facts.equal.is_empty() && !map.equal.contains(&Normaliser::Empty) {
            place.facts.equal = map.equal;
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
                || lower_case != name && it.entry.name.matches(&lower_case)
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
    /// Whether the value may reach its reader byte for byte, so that no general shape or grammar applies.
    pub fn is_literal(&self) -> bool {
        self.opaque || self.in_map && !self.parsed && !self.holds_name
    }

    /// What also holds for all that lies below.
    fn inherited(&self) -> Self {
        Self {
            opaque: self.opaque,
            in_map: self.in_map,
            secret: self.secret,
            replaces: self.replaces,
            drift: self.drift,
            uncertain: self.uncertain,
            remedy: self.remedy,
            read: if self.read == Read::Never {
                Read::Never
            } else {
                Read::Always
            },
            ..Self::default()
        }
    }

    fn apply(&mut self, entry: &'a AttributeEntry) {
        if entry.opaque == Some(true) {
            (self.order, self.equal, self.synonyms) = (None, &[], &[]);
        }
        let is_for_every_attribute = || entry.path.matches("") || entry.name.matches("");
        self.holds_name |= entry.grammar.is_some() && !is_for_every_attribute();
        *self = Self {
            parsed: entry.opaque.map_or(self.parsed, |opaque| !opaque),
            order: entry.order.or(self.order),
            key: entry.key.as_deref().or(self.key),
            equal: entry.equal.as_deref().unwrap_or(self.equal),
            forgiven: entry.forgiven.as_deref().unwrap_or(self.forgiven),
            synonyms: entry.synonyms.as_deref().unwrap_or(self.synonyms),
            default: entry.default.as_ref().or(self.default),
            default_field: entry.default_field.as_deref().or(self.default_field),
            api_default: entry.api_default.as_ref().or(self.api_default),
            inherited: entry.inherited.as_ref().or(self.inherited),
            irrelevant: entry.irrelevant.unwrap_or(self.irrelevant),
            grammar: entry.grammar.or(self.grammar),
            zone: entry.zone.as_deref().or(self.zone),
            masked: entry.masked.as_deref().or(self.masked),
            encrypted: entry.encrypted.as_deref().or(self.encrypted),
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
            restates: entry.restates.as_deref().or(self.restates),
            ..*self
        };
    }
}
