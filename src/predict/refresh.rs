//! What a provider stores when it reads an object, by the catalogue's account of it.

use foldhash::{HashMap, HashSet};

use super::Instance;
use crate::catalog::{ConditionScope, Drift, Facts, Order, Read, SchemaNode, Stores, values_at};
use crate::compare::Difference;
use crate::model::{Step, Value};
use crate::quirks;

pub fn by_provider(instance: &Instance<'_>) -> Value {
    let refresh = Refresh {
        instance,
        is_faithful: false,
    };
    let read = refresh.read();
    if !instance.schema.respells() {
        return read;
    }
    refresh
        .respelt_block(&instance.schema, &read, true)
        .unwrap_or(read)
}

pub fn faithfully(instance: &Instance<'_>) -> Value {
    Refresh {
        instance,
        is_faithful: true,
    }
    .read()
}

impl Instance<'_> {
    /// Whether the state's side of some drift is what a refresh by position took from another element: the stored
    /// element has both that value and the assigned ID of the one that the API lists in its place.
    pub fn is_copied_by_position(&self, drift: &Difference<'_>) -> bool {
        let (Some(live), [_, Step::Index(index), Step::Key(field)]) =
            (self.found(), drift.left_path.steps())
        else {
            return false;
        };
        let (name, list) = (drift.attribute(), self.place(drift.attribute()));
        let [Some(stored), Some(in_its_place)] =
            [self.stored(), live].map(|it| it[name].items().get(*index))
        else {
            return false;
        };
        let is_assigned = |name: &str| {
            list.field(name, ConditionScope::of(stored, self.stored()))
                .facts
                .assigned
        };
        list.facts.read == Read::ByPosition
            && drift.facts.read != Read::Never
            && !drift.left.is_empty()
            && in_its_place[field.as_str()] == drift.left
            && in_its_place
                .entries()
                .any(|(name, value)| is_assigned(name) && stored[name] == *value)
    }
}

struct Refresh<'s, 'a> {
    instance: &'s Instance<'a>,
    /// Reads everything, whatever the provider leaves out.
    is_faithful: bool,
}

impl Refresh<'_, '_> {
    /// Where live does not differ, the state already shows how the provider spells it.
    fn read(&self) -> Value {
        let Instance { drift, .. } = self.instance;
        let stored = self.instance.stored();
        let differing: HashSet<_> = drift
            .iter()
            .map(|difference| difference.attribute())
            .collect();
        let live = self.instance.found().unwrap_or(&Value::Null);
        let read = live
            .entries_beside(stored)
            .filter(|(_, live, stored)| stored.unwrap_or(&Value::Null) != *live)
            .filter_map(|(name, live, _)| {
                let place = self.instance.place(name);
                let is_news = differing.contains(name) || place.facts.drift == Drift::Never;
                is_news.then(|| (name, self.merged(&place, &stored[name], live)))
            });
        let read: Vec<_> = read.collect();
        if read.is_empty() {
            stored.clone()
        } else {
            stored.with(read)
        }
    }

    fn merged(&self, place: &SchemaNode<'_>, stored: &Value, live: &Value) -> Value {
        let read = if self.is_faithful {
            Read::Always
        } else {
            place.facts.read
        };
        let is_unset = live.is_blank()
            || place
                .facts
                .default
                .is_some_and(|default| default.text() == live.text());
        match (read, live) {
            (Read::Never, _) | (_, Value::Unknown) => stored.clone(),
            (Read::IfStored, _) if stored.is_null() => Value::Null,
            (Read::IfSet, _) if is_unset => stored.clone(),
            (Read::ByPosition, Value::List(elements)) => {
                let element = |(index, stored): (usize, &Value)| match elements.get(index) {
                    Some(live) => self.merged_element(place, stored, live),
                    None => stored.clone(),
                };
                stored.items().iter().enumerate().map(element).collect()
            }
            (_, Value::List(elements)) => {
                let fields = elements.first().unwrap_or(&Value::Null);
                let identity = |element| identity(place.facts.key, fields, element);
                let twins: HashMap<_, _> = stored
                    .items()
                    .iter()
                    .map(|element| (identity(element), element))
                    .collect();
                let element = |(index, live)| {
                    let twin = twins
                        .get(&identity(live))
                        .copied()
                        .or(stored.items().get(index));
                    self.merged_element(place, twin.unwrap_or(&Value::Null), live)
                };
                elements.iter().enumerate().map(element).collect()
            }
            _ => live.clone(),
        }
    }

    /// A block keeps the fields that the API does not tell.
    fn merged_element(&self, place: &SchemaNode<'_>, stored: &Value, live: &Value) -> Value {
        let Value::Map(_) = live else {
            return live.clone();
        };
        let around = ConditionScope::of(live, self.instance.stored());
        stored.with(live.entries().map(|(name, live)| {
            (
                name,
                self.merged(&place.field(name, around), &stored[name], live),
            )
        }))
    }

    /// The block in the provider's spelling. `None` where that changes nothing, so that most resources are never copied.
    fn respelt_block(&self, place: &SchemaNode<'_>, block: &Value, is_root: bool) -> Option<Value> {
        let around = ConditionScope::of(block, self.instance.stored());
        let set = block
            .entries()
            .filter(|(_, value)| matches!(value, Value::Text(_) | Value::List(_)));
        let changed = set
            .filter(|(_, value)| !value.is_empty())
            .filter_map(|(name, value)| {
                let field = place.field(name, around);
                let is_read = field.facts.read != Read::Never && !(is_root && name == "id");
                Some((name, is_read.then(|| self.respelt(&field, value))??))
            });
        let changed: Vec<_> = changed.collect();
        (!changed.is_empty()).then(|| block.with(changed))
    }

    fn respelt(&self, place: &SchemaNode<'_>, value: &Value) -> Option<Value> {
        match value {
            Value::Text(_) if place.facts.irrelevant => Some("".into()),
            Value::Text(text) => self
                .spelling(place, text)
                .filter(|spelt| spelt != text.as_str())
                .map(Value::from),
            Value::Map(_) => self.respelt_block(place, value, false),
            Value::List(items) => {
                let item = |item: &Value| self.respelt(place, item).unwrap_or_else(|| item.clone());
                let mut respelt: Vec<_> = items.iter().map(item).collect();
                if place.facts.order == Some(Order::Sorted) {
                    self.sort(&mut respelt);
                }
                (respelt != **items).then(|| respelt.into_iter().collect())
            }
            _ => None,
        }
    }

    /// Texts sort as texts, but a flatmap holds its numbers as texts too.
    fn sort(&self, items: &mut [Value]) {
        match items.first() {
            Some(Value::Text(_)) if !self.instance.resource.flat => items.sort(),
            _ => items.sort_by(|a, b| (a.as_u64(), a.text()).cmp(&(b.as_u64(), b.text()))),
        }
    }

    fn spelling(&self, place: &SchemaNode<'_>, text: &str) -> Option<String> {
        let Facts {
            stores,
            uncertain,
            synonyms,
            ..
        } = place.facts;
        // What only an old version does counts where the state bears its mark.
        let is_shown = |spelt: &String| {
            let held = || values_at(self.instance.stored(), place.path());
            !uncertain || held().iter().any(|stored| stored.text() == spelt)
        };
        match stores {
            Stores::AsIs => {
                let group = synonyms
                    .iter()
                    .find(|group| group.iter().any(|word| word.text() == text))?;
                Some(group.first()?.text().to_owned())
            }
            Stores::FinalDot => {
                Some(format!("{text}.")).filter(|dotted| !text.ends_with('.') && is_shown(dotted))
            }
            Stores::WithoutOwnPrefix | Stores::WithoutAnyPrefix => {
                quirks::without_dropped_prefix(self.instance, &place.facts, text, is_shown)
            }
        }
    }
}

/// What tells an element from the others: its key, or else those of its fields that the API has too.
fn identity<'v>(key: Option<&str>, fields: &Value, element: &'v Value) -> Vec<&'v str> {
    let text = |name: &str| {
        if element[name].is_blank() {
            ""
        } else {
            element[name].text()
        }
    };
    match key {
        Some(key) => vec![element[key].text()],
        None => fields.entries().map(|(name, _)| text(name)).collect(),
    }
}
