//! Turns an API's object into a live view: the audited attributes, under the state's names.

use crate::model::Value;

/// Nothing of the API's object gets into the view unless it is named.
pub struct View<'a> {
    api: &'a Value,
    entries: Vec<(&'a str, Value)>,
}

impl<'a> View<'a> {
    pub fn of(api: &'a Value) -> Self {
        Self {
            api,
            entries: Vec::new(),
        }
    }

    /// Fields with the same name on both sides. One that the API leaves out is not audited.
    pub fn copy(self, names: &[&'a str]) -> Self {
        names
            .iter()
            .fold(self, |view, name| view.rename(name, name))
    }

    /// Like [`Self::copy`], for fields that the API leaves out when they are empty.
    pub fn copy_or_empty(self, names: &[&'a str]) -> Self {
        let api = self.api;
        names
            .iter()
            .fold(self, |view, name| view.set(name, api[name].clone()))
    }

    /// Like [`Self::copy`], but only where `state` has a value: the API's default for an unset argument is no drift.
    pub fn copy_if_stored(self, state: &Value, names: &[&'a str]) -> Self {
        names
            .iter()
            .filter(|name| !state[name].is_empty())
            .fold(self, |view, name| view.rename(name, name))
    }

    /// `field` may lead into nested objects, as `region.slug` does.
    pub fn rename(self, name: &'a str, field: &str) -> Self {
        let value = field.split('.').try_fold(self.api, Value::get).cloned();
        self.set_some(name, value)
    }

    /// A list with the view of each element. One that the API leaves out is not audited.
    pub fn list(self, name: &'a str, field: &str, view: impl Fn(&Value) -> Value) -> Self {
        let list = self.api.get(field).map(|list| each_of(list, view));
        self.set_some(name, list)
    }

    pub fn set(mut self, name: &'a str, value: impl Into<Value>) -> Self {
        self.entries.push((name, value.into()));
        self
    }

    /// With `None`, the attribute is not audited.
    pub fn set_some(mut self, name: &'a str, value: Option<impl Into<Value>>) -> Self {
        self.entries.extend(value.map(|value| (name, value.into())));
        self
    }

    /// Takes the steps of `more` only if `condition` holds.
    pub fn when(self, condition: bool, more: impl FnOnce(Self) -> Self) -> Self {
        if condition { more(self) } else { self }
    }

    pub fn finish(self) -> Value {
        Value::object(self.entries)
    }

    /// As a nested block, which a state holds as a list of one.
    pub fn block(self) -> Value {
        Value::from_iter([self.finish()])
    }

    /// As a block that means the same absent as with nothing set: then it is absent if `stored` is.
    pub fn optional_block(self, stored: &Value) -> Value {
        let unset = stored.is_empty() && self.entries.iter().all(|(_, value)| value.is_blank());
        if unset {
            Value::from_iter([])
        } else {
            self.block()
        }
    }
}

/// The view of each element of a list, in the API's order. A list that the API leaves out is empty.
pub fn each_of(list: &Value, view: impl Fn(&Value) -> Value) -> Value {
    list.items().iter().map(view).collect()
}

/// The one element of a nested block, or null.
pub fn only(block: &Value) -> &Value {
    block.items().first().unwrap_or(&Value::Null)
}
