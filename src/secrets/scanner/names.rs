//! Whether a name, in the style of any language, is that of a secret.

use std::cell::RefCell;

use compact_str::CompactString;
use foldhash::HashMap;

use crate::catalog::Catalog;
use crate::compare::words;
use crate::model::Pattern;

/// A longer run of letters is data.
const LONGEST: usize = 100;

#[derive(Clone, Default)]
pub struct SecretNames {
    /// The last that matches decides.
    patterns: Vec<(Pattern, bool)>,
    decided: RefCell<HashMap<CompactString, bool>>,
}

impl SecretNames {
    /// What these catalogues say of names in every type.
    pub fn of<'c>(catalogs: impl IntoIterator<Item = &'c Catalog>) -> Self {
        let mut patterns = Vec::new();
        for pattern in catalogs.into_iter().flat_map(Catalog::secret_names) {
            if !patterns.contains(&pattern) {
                patterns.push(pattern);
            }
        }
        Self {
            patterns,
            ..Self::default()
        }
    }

    /// For text that is printed with no settings at hand.
    pub fn built_in() -> Self {
        let catalog = Catalog::for_types(&[].into()).expect("the built-in catalogue is valid");
        Self::of([&catalog])
    }

    pub fn is_secret(&self, name: &str) -> bool {
        if name.len() > LONGEST {
            return false;
        }
        if let Some(decided) = self.decided.borrow().get(name) {
            return *decided;
        }
        let is_secret = self.decide(name);
        self.decided.borrow_mut().insert(name.into(), is_secret);
        is_secret
    }

    fn decide(&self, name: &str) -> bool {
        // The earlier parts of a dotted name are a host or a namespace: `token.actions.example.com`.
        let start = name.rmatch_indices('.').nth(1).map_or(0, |(at, _)| at + 1);
        let spellings = [name[start..].to_owned(), words(&name[start..]).join("_")];
        let matches = |pattern: &Pattern| spellings.iter().any(|it| pattern.matches(it));
        let last = self.patterns.iter().rfind(|(pattern, _)| matches(pattern));
        last.is_some_and(|(_, is_secret)| *is_secret)
    }

    /// `--password` or `-token`, with nothing attached.
    pub fn is_secret_option(&self, word: &str) -> bool {
        let name = word.trim_start_matches('-');
        name.len() < word.len() && name.chars().all(is_in_name) && self.is_secret(name)
    }
}

pub fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-' | '.')
}

/// One side of a pair such as `header_name` and `header_value`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PairField {
    Name,
    Value,
}

impl PairField {
    pub fn of(field: &str) -> Option<Self> {
        let ends_in = |end: &str| {
            let tail = field.get(field.len().saturating_sub(end.len())..);
            tail.is_some_and(|tail| tail.eq_ignore_ascii_case(end))
        };
        if ends_in("value") || ends_in("values") {
            Some(Self::Value)
        } else {
            (ends_in("name") || ends_in("key") || ends_in("header")).then_some(Self::Name)
        }
    }
}
