//! The functions on strings.

use super::super::term::{BYTES_PER_WEIGHT, MOST_WEIGHT};
use crate::model::Value;

pub const MOST_BYTES: usize = MOST_WEIGHT * BYTES_PER_WEIGHT;

pub fn call(name: &str, arguments: &[Value]) -> Option<Value> {
    if let ("join", [separator, lists @ ..]) = (name, arguments) {
        return join(separator.scalar()?, lists);
    }
    let texts: Vec<_> = arguments.iter().map(Value::scalar).collect::<Option<_>>()?;
    Some(match (name, texts.as_slice()) {
        ("length", [text]) => (width(text)? as u64).into(),
        ("lower", [text]) => text
            .chars()
            .map(|c| single(c.to_lowercase()))
            .collect::<Option<String>>()?
            .into(),
        ("upper", [text]) => text
            .chars()
            .map(|c| single(c.to_uppercase()))
            .collect::<Option<String>>()?
            .into(),
        ("title", [text]) if text.is_ascii() => title(text).into(),
        ("strrev", [text]) => width(text)
            .map(|_| text.chars().rev().collect::<String>())?
            .into(),
        ("chomp", [text]) => text.trim_end_matches(['\r', '\n']).into(),
        ("trimspace", [text]) => text.trim().into(),
        ("trim", [text, cut]) if cut.len() < 256 => text.trim_matches(|c| cut.contains(c)).into(),
        ("trimprefix", [text, prefix]) => text.strip_prefix(prefix).unwrap_or(text).into(),
        ("trimsuffix", [text, suffix]) => text.strip_suffix(suffix).unwrap_or(text).into(),
        ("startswith", [text, prefix]) => text.starts_with(prefix).into(),
        ("endswith", [text, suffix]) => text.ends_with(suffix).into(),
        ("strcontains", [text, part]) => text.contains(part).into(),
        ("split", [_, text]) if text.len() > MOST_WEIGHT => return None,
        ("split", ["", text]) => text.chars().map(|c| c.to_string().into()).collect(),
        ("split", [separator, text]) => text.split(separator).map(Value::from).collect(),
        // Between slashes stands a regular expression.
        ("replace", [_, old, _]) if old.len() > 1 && old.starts_with('/') && old.ends_with('/') => {
            return None;
        }
        ("replace", [text, old, new]) => replace(text, old, new)?,
        ("indent", [spaces, text]) => replace(
            text,
            "\n",
            &format!("\n{}", " ".repeat(spaces.parse::<u8>().ok()?.into())),
        )?,
        ("substr", [text, offset, length]) => {
            substring(text, offset.parse().ok()?, length.parse().ok()?)?.into()
        }
        ("basename", [path]) => path
            .rsplit('/')
            .find(|part| !part.is_empty())
            .filter(|_| !path.contains('\\'))?
            .into(),
        _ => return None,
    })
}

/// Terraform counts grapheme clusters, which are single characters as long as none can combine.
pub fn width(text: &str) -> Option<usize> {
    let stands_alone = |c| c != '\r' && (c < '\u{300}' || ('\u{4e00}'..='\u{9fff}').contains(&c));
    text.chars().all(stands_alone).then(|| text.chars().count())
}

/// Go changes case one character for one, where Rust may give several.
fn single(mut mapped: impl ExactSizeIterator<Item = char>) -> Option<char> {
    mapped.next().filter(|_| mapped.len() == 0)
}

fn title(text: &str) -> String {
    let starts_word = [' ']
        .into_iter()
        .chain(text.chars())
        .map(|before| !before.is_alphanumeric() && before != '_');
    text.chars()
        .zip(starts_word)
        .map(|(c, starts_word)| {
            if starts_word {
                c.to_ascii_uppercase()
            } else {
                c
            }
        })
        .collect()
}

fn join(separator: &str, lists: &[Value]) -> Option<Value> {
    let are_lists = !lists.is_empty() && lists.iter().all(|list| matches!(list, Value::List(_)));
    let items: Vec<_> = lists
        .iter()
        .flat_map(Value::items)
        .map(Value::scalar)
        .collect::<Option<_>>()?;
    (are_lists && items.len().checked_mul(separator.len())? <= MOST_BYTES)
        .then(|| items.join(separator).into())
}

fn replace(text: &str, old: &str, new: &str) -> Option<Value> {
    (text.matches(old).count().checked_mul(new.len())? <= MOST_BYTES)
        .then(|| text.replace(old, new).into())
}

fn substring(text: &str, offset: i64, length: i64) -> Option<String> {
    let start = if offset < 0 {
        offset + width(text)? as i64
    } else {
        width(text).and(Some(offset))?
    };
    let length = usize::try_from(length).unwrap_or(usize::MAX);
    Some(
        text.chars()
            .skip(start.try_into().ok()?)
            .take(length)
            .collect(),
    )
}
