//! Whether a value as a block writes it is the value that a provider stored.

use std::mem::discriminant;

use crate::compare::parse_document;
use crate::model::Value;
use crate::quirks;

/// Stands for the old result of a deferred read where that is not at hand. It survives templates and `jsonencode`,
/// and fits any text.
pub const OPEN: &str = "\u{E000}";

/// The weakest first, so that the fit of a whole is the least of its parts'.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    #[default]
    No,
    Unproven,
    Yes,
}

impl From<bool> for Fit {
    fn from(fits: bool) -> Self {
        if fits { Self::Yes } else { Self::No }
    }
}

/// `planned` is the same attribute in the plan, which shows the keys that the provider adds to a map.
pub fn fit(written: &Value, stored: &Value, planned: &Value) -> Fit {
    Place::Attribute(planned).fit(written, stored)
}

#[derive(Clone, Copy)]
enum Place<'v> {
    Attribute(&'v Value),
    /// An element of a list, whose unwritten fields the provider fills in.
    Block(&'v Value),
    /// Inside a JSON text, where nothing is filled in.
    Document,
}

impl<'v> Place<'v> {
    fn fit(self, written: &Value, stored: &Value) -> Fit {
        match (written, stored) {
            _ if written == stored && !written.has_unknown() => Fit::Yes,
            (_, Value::Unknown) => Fit::Yes,
            (Value::Unknown, _) => Fit::Unproven,
            (Value::Text(text), _) if text == OPEN => Fit::Yes,
            (Value::List(_), Value::List(_)) => self.lists(written.items(), stored.items()),
            (Value::Map(_), Value::Map(_)) => self.maps(written, stored),
            // A block may be written as an object, and the reverse.
            (Value::Map(_), Value::List(_)) | (Value::List(_), Value::Map(_))
                if !self.is_document() =>
            {
                self.lists(written.members(), stored.members())
            }
            _ if self.is_document() && discriminant(written) != discriminant(stored) => Fit::No,
            _ => match (written.scalar(), stored.scalar()) {
                (Some(written), Some(stored)) => texts(written, stored),
                _ => (!self.is_document() && written.is_blank() && stored.is_blank()).into(),
            },
        }
    }

    fn maps(self, written: &Value, stored: &Value) -> Fit {
        let is_given = |key: &str| {
            written
                .get(key)
                .is_some_and(|value| self.is_document() || !value.is_null())
        };
        let is_filled_in = |key: &str| match self {
            Self::Attribute(planned) => stored[key].is_blank() || !planned[key].is_null(),
            Self::Block(_) => true,
            Self::Document => false,
        };
        if stored
            .entries()
            .any(|(key, _)| !is_given(key) && !is_filled_in(key))
        {
            return Fit::No;
        }
        // Where the plan shows nothing of a block, a field that is only stored may have been taken out of it.
        let may_have_lost_field = matches!(self, Self::Block(Value::Unknown))
            && stored
                .entries()
                .any(|(key, value)| !is_given(key) && !value.is_blank());
        let given = written.entries().filter(|(key, _)| is_given(key));
        let fits = given.map(|(key, value)| self.field(key).fit(value, &stored[key]));
        least(fits.chain(may_have_lost_field.then_some(Fit::Unproven)))
    }

    fn lists(self, written: &[Value], stored: &[Value]) -> Fit {
        if written.len() != stored.len() {
            return Fit::No;
        }
        let element = self.element();
        let in_place = least(
            written
                .iter()
                .zip(stored)
                .map(|(one, other)| element.fit(one, other)),
        );
        let may_be_set = match self {
            Self::Attribute(planned) | Self::Block(planned) => {
                is_in_set_order(planned.items()) && is_in_set_order(stored)
            }
            Self::Document => false,
        };
        if in_place == Fit::Yes || !may_be_set {
            return in_place;
        }
        let mut sorted: Vec<_> = written.iter().collect();
        sorted.sort_by_key(|element| (element.text().contains(OPEN), element.text()));
        let mut free: Vec<_> = stored.iter().rev().collect();
        for item in sorted {
            match free
                .iter()
                .rposition(|other| element.fit(item, other) == Fit::Yes)
            {
                Some(position) => free.remove(position),
                None if written.iter().any(Value::has_unknown) => return Fit::Unproven,
                None => return in_place,
            };
        }
        Fit::Yes
    }

    fn element(self) -> Self {
        match self {
            Self::Attribute(unknown @ Value::Unknown) => Self::Block(unknown),
            Self::Attribute(planned) | Self::Block(planned) => {
                Self::Block(planned.items().first().unwrap_or(&Value::Null))
            }
            Self::Document => self,
        }
    }

    fn field(self, key: &str) -> Self {
        match self {
            Self::Attribute(planned) | Self::Block(planned) => Self::Attribute(&planned[key]),
            Self::Document => self,
        }
    }

    fn is_document(self) -> bool {
        matches!(self, Self::Document)
    }
}

/// Terraform prints a set of scalars sorted, with its unknowns last. Its order for blocks is not checked, and two
/// unknown elements may have changed places.
pub fn is_in_set_order(elements: &[Value]) -> bool {
    if elements
        .iter()
        .filter(|element| **element == Value::Unknown)
        .count()
        > 1
    {
        return false;
    }
    elements
        .is_sorted_by_key(|element| (*element == Value::Unknown, element.as_u64(), element.text()))
        || elements.is_sorted_by_key(|element| (*element == Value::Unknown, element.text()))
}

fn least(fits: impl Iterator<Item = Fit>) -> Fit {
    fits.min().unwrap_or(Fit::Yes)
}

fn texts(written: &str, stored: &str) -> Fit {
    match [written, stored].map(parse_document) {
        [Some(written), Some(stored)] => {
            let [written, stored] = [written, stored].map(quirks::canonical_document);
            Place::Document.fit(&written, &stored)
        }
        _ => matches_with_open_parts(written, stored).into(),
    }
}

fn matches_with_open_parts(written: &str, stored: &str) -> bool {
    let parts: Vec<_> = written.split(OPEN).collect();
    let mut parts = parts.into_iter();
    let Some(rest) = parts.next().and_then(|first| stored.strip_prefix(first)) else {
        return false;
    };
    let Some(last) = parts.next_back() else {
        return rest.is_empty();
    };
    let after_middle = parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1));
    after_middle.is_some_and(|rest| rest.ends_with(last))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value;

    fn of(written: Value, stored: Value) -> Fit {
        fit(&written, &stored, &Value::Null)
    }

    #[test]
    fn a_block_may_gain_fields_and_a_map_may_not() {
        assert_eq!(
            of(
                value!([{"port": 80}]),
                value!([{"port": "80", "id": "r-1"}])
            ),
            Fit::Yes
        );
        assert_eq!(
            of(value!({"A": "1"}), value!({"A": "1", "B": "2"})),
            Fit::No
        );
    }

    #[test]
    fn only_what_may_be_a_set_fits_in_another_order() {
        assert_eq!(of(value!(["b", "a"]), value!(["a", "b"])), Fit::Yes);
        assert_eq!(of(value!(["a", "b"]), value!(["b", "a"])), Fit::No);
        assert_eq!(
            fit(
                &value!(["b", "a"]),
                &value!(["a", "b"]),
                &value!(["b", "a"])
            ),
            Fit::No
        );
        assert_eq!(of(value!("[1]"), value!(r#"["1"]"#)), Fit::No);
        assert_eq!(of(value!(r#"["b","a"]"#), value!(r#"["a","b"]"#)), Fit::No);
    }

    #[test]
    fn an_open_part_fits_any_text_and_the_rest_must_agree() {
        let written = || Value::from(format!("logs-{OPEN}-eu"));
        assert_eq!(of(written(), value!("logs-1234-eu")), Fit::Yes);
        assert_eq!(of(written(), value!("logs-1234-us")), Fit::No);
    }

    #[test]
    fn a_document_fits_whatever_its_layout_and_gains_nothing() {
        assert_eq!(
            of(value!(r#"{"a":1,"b":2}"#), value!(r#"{ "b": 2, "a": 1 }"#)),
            Fit::Yes
        );
        assert_eq!(
            of(value!(r#"[{"a":1}]"#), value!(r#"[{"a":1,"b":2}]"#)),
            Fit::No
        );
    }
}
