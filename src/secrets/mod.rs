//! Keeps secrets out of all that tfaudit prints or stores.
//!
//! Marks and names say *where* a secret stands. They miss copies, so the values found there are hidden everywhere.

mod lines;
mod marks;
mod texts;

use std::cell::OnceCell;

pub use lines::SecretLines;

use self::marks::Marks;
use self::texts::Texts;
use crate::model::{AttributePath, Step, Value};
use crate::predict::{Instance, PredictedModule};
use crate::terraform::config::words;

pub const MASK: &str = "(sensitive)";

/// The secrets of one run. They are gathered on first use, which a clean run never pays for.
pub struct Secrets<'e> {
    gather: Box<dyn Fn() -> Texts + 'e>,
    texts: OnceCell<Texts>,
}

impl<'e> Secrets<'e> {
    pub fn new(modules: &'e [PredictedModule<'_>], credentials: &'e [String]) -> Self {
        let gather = move || {
            let mut found: Vec<_> = credentials
                .iter()
                .map(|text| Value::from(text.as_str()))
                .collect();
            modules
                .iter()
                .for_each(|module| marks::gather(module, &mut found));
            Texts::new(&found)
        };
        Self {
            gather: Box::new(gather),
            texts: OnceCell::new(),
        }
    }

    /// `value`, which stands at `path` in some view of the instance, fit to show.
    pub fn mask(&self, instance: &Instance<'_>, path: &AttributePath, value: &Value) -> Value {
        self.replace(instance, path, value, &|_| MASK.into())
    }

    /// As [`mask`](Self::mask), with `stand_in` for each part that is or holds a secret.
    pub fn replace(
        &self,
        instance: &Instance<'_>,
        path: &AttributePath,
        value: &Value,
        stand_in: &dyn Fn(&Value) -> Value,
    ) -> Value {
        self.without_copies(
            &Marks::of(instance).replace(path, value, &mut |secret| stand_in(secret)),
            stand_in,
        )
    }

    /// The path up to its first secret, since even the keys of a secret map are secret.
    pub fn visible_path(&self, instance: &Instance<'_>, path: &AttributePath) -> AttributePath {
        let is_copy = |step: &Step| matches!(step, Step::Key(key) if self.texts().is_in(key));
        let steps = path
            .steps()
            .iter()
            .take(Marks::of(instance).visible_steps(path))
            .enumerate();
        steps
            .take_while(|(position, step)| *position == 0 || !is_copy(step))
            .map(|(_, step)| step.clone())
            .collect()
    }

    /// Prose, with each secret in it masked.
    pub fn scrub(&self, text: &str) -> String {
        self.texts().scrub(text)
    }

    /// Whether a line of the instance's configuration holds a secret, or sets something that looks like one.
    pub fn is_in_line(&self, instance: &Instance<'_>, line: &str) -> bool {
        let marks = Marks::of(instance);
        assigned_names(line).any(|name| marks.is_secret_name(name)) || self.is_copied_in(line)
    }

    fn is_copied_in(&self, line: &str) -> bool {
        let mut quoted = line.split('"').skip(1).step_by(2);
        self.texts().is_in(line) || quoted.any(|text| self.texts().is_in(text))
    }

    fn without_copies(&self, value: &Value, stand_in: &dyn Fn(&Value) -> Value) -> Value {
        match value {
            Value::Text(text) if self.texts().is_in(text) => stand_in(value),
            Value::List(items) => items
                .iter()
                .map(|item| self.without_copies(item, stand_in))
                .collect(),
            Value::Map(_) => Value::object(
                value
                    .entries()
                    .map(|(key, it)| (self.scrub(key), self.without_copies(it, stand_in))),
            ),
            _ => value.clone(),
        }
    }

    fn texts(&self) -> &Texts {
        self.texts.get_or_init(&self.gather)
    }
}

/// The word before each `=` and `:`.
fn assigned_names(line: &str) -> impl Iterator<Item = &str> {
    line.split(['=', ':'])
        .rev()
        .skip(1)
        .filter_map(|text| words(text).last())
}
