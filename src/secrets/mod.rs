//! Keeps secrets out of all that tfaudit prints or stores.
//!
//! Marks and names say *where* a secret stands. They miss copies and free text, so all that is printed also passes
//! the scanner, and of a long text only what differs is printed at all.

mod abridge;
mod gather;
mod lines;
mod marks;
mod scanner;
mod unmarked;

use std::cell::OnceCell;

pub use abridge::{abridged, only_differences};
pub use lines::SecretLines;

use self::marks::{Found, Marks, Secret};
use self::scanner::{Scanner, SecretNames, TextKind};
use crate::model::{AttributePath, Step, Value};
use crate::predict::{Instance, PredictedModule};
use crate::terraform::config::words;

pub const MASK: &str = "(sensitive)";

/// As [`Secrets::scrub`], for errors and logs, which may come before any secret is known.
pub fn scrub(text: &str) -> String {
    thread_local! {
        static SCANNER: Scanner = Scanner::new(SecretNames::built_in());
    }
    SCANNER.with(|scanner| scanner.mask(text, TextKind::Prose))
}

/// The secrets of one run. They are gathered on first use, which a clean run never pays for.
pub struct Secrets<'e> {
    gather: Box<dyn Fn() -> Scanner + 'e>,
    scanner: OnceCell<Scanner>,
}

impl<'e> Secrets<'e> {
    pub fn new(modules: &'e [PredictedModule<'_>], credentials: &'e [String]) -> Self {
        let gather = move || {
            let mut scanner = Scanner::new(SecretNames::of(modules.iter().map(|it| it.catalog)));
            let mut found = Found::default();
            found
                .secrets
                .extend(credentials.iter().map(|it| Value::from(it.as_str())));
            for module in modules {
                gather::gather(module, &scanner, &mut found);
            }
            scanner.learn(&found.secrets);
            scanner
        };
        Self {
            gather: Box::new(gather),
            scanner: OnceCell::new(),
        }
    }

    /// `value`, which stands at `path` in some view of the instance, fit to show.
    pub fn mask(&self, instance: &Instance<'_>, path: &AttributePath, value: &Value) -> Value {
        self.marks(instance)
            .replace(path, value, &mut |secret| secret.masked())
    }

    /// As [`mask`](Self::mask), with `stand_in` for each part that is or holds a secret.
    pub fn replace(
        &self,
        instance: &Instance<'_>,
        path: &AttributePath,
        value: &Value,
        stand_in: &dyn Fn(&Value) -> Value,
    ) -> Value {
        self.marks(instance)
            .replace(path, value, &mut |secret| match secret {
                Secret::Whole(value) | Secret::Within { text: value, .. } => stand_in(value),
            })
    }

    /// As [`mask`](Self::mask), for output that lists every attribute. Of a type such as `random_password`, it hides more.
    pub fn mask_for_listing(
        &self,
        instance: &Instance<'_>,
        path: &AttributePath,
        value: &Value,
    ) -> Value {
        let masked = self.mask(instance, path, value);
        match unmarked::may_hold_secret(instance.resource.type_name()) {
            true => unmarked::public_part(instance, path, &masked),
            false => masked,
        }
    }

    /// The path up to its first secret, since even the keys of a secret map are secret.
    pub fn visible_path(&self, instance: &Instance<'_>, path: &AttributePath) -> AttributePath {
        let is_copy = |step: &Step| matches!(step, Step::Key(key) if self.scanner().finds_any(key));
        let steps = path
            .steps()
            .iter()
            .take(self.marks(instance).visible_steps(path))
            .enumerate();
        steps
            .take_while(|(position, step)| *position == 0 || !is_copy(step))
            .map(|(_, step)| step.clone())
            .collect()
    }

    /// Prose, with each secret in it masked.
    pub fn scrub(&self, text: &str) -> String {
        self.scanner().mask(text, TextKind::Prose)
    }

    /// Whether a line of the instance's configuration holds a secret, or sets something that looks like one.
    pub fn is_in_line(&self, instance: &Instance<'_>, line: &str) -> bool {
        let marks = self.marks(instance);
        assigned_names(line).any(|name| marks.is_secret_name(name))
            || self.scanner().finds_any(line)
            || self.is_quoted_in(line)
    }

    /// A short secret is found only where it is a whole text.
    fn is_quoted_in(&self, line: &str) -> bool {
        let mut quoted = line.split('"').skip(1).step_by(2);
        quoted.any(|text| self.scanner().finds_any(text))
    }

    fn marks<'s, 'a>(&'s self, instance: &'s Instance<'a>) -> Marks<'s, 'a> {
        Marks::of(instance, self.scanner())
    }

    fn scanner(&self) -> &Scanner {
        self.scanner.get_or_init(&self.gather)
    }
}

/// The word before each `=` and `:`.
fn assigned_names(line: &str) -> impl Iterator<Item = &str> {
    line.split(['=', ':'])
        .rev()
        .skip(1)
        .filter_map(|text| words(text).last())
}
