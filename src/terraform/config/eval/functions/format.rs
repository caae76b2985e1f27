//! `format` and `formatlist`.

use super::encoding::json;
use super::text::{MOST_BYTES, width};
use crate::model::{Number, Value};

pub fn call(name: &str, arguments: &[Value]) -> Option<Value> {
    let (pattern, arguments) = arguments.split_first()?;
    match name {
        "format" => format(pattern.scalar()?, arguments).map(Value::from),
        "formatlist" => format_each(pattern.scalar()?, arguments),
        _ => None,
    }
}

fn format_each(pattern: &str, arguments: &[Value]) -> Option<Value> {
    let is_list = |argument: &Value| matches!(argument, Value::List(_));
    let mut lengths = arguments
        .iter()
        .filter(|argument| is_list(argument))
        .map(|list| list.items().len());
    let length = lengths.next().unwrap_or(1);
    let mut room = lengths.all(|other| other == length).then_some(MOST_BYTES)?;
    let row = |position: usize| {
        let row: Vec<_> = arguments
            .iter()
            .map(|argument| argument.items().get(position).unwrap_or(argument).clone())
            .collect();
        let text = format(pattern, &row)?;
        room = room.checked_sub(text.len() + pattern.len() + row.len())?;
        Some(Value::from(text))
    };
    (0..length).map(row).collect()
}

fn format(mut pattern: &str, arguments: &[Value]) -> Option<String> {
    let (mut text, mut next, mut used) = (String::new(), 0, 0);
    while let Some((before, rest)) = pattern.split_once('%') {
        text.push_str(before);
        if let Some(rest) = rest.strip_prefix('%') {
            text.push('%');
            pattern = rest;
            continue;
        }
        let (options, rest) = rest.split_at(rest.find(|c: char| c.is_ascii_alphabetic())?);
        let (options, position) = match options
            .strip_suffix(']')
            .and_then(|options| options.split_once('['))
        {
            Some((options, position)) => (options, position.parse::<usize>().ok()?.checked_sub(1)?),
            None => (options, next),
        };
        let (verb, rest) = rest.split_at(1);
        text.push_str(&render(verb, options, arguments.get(position)?)?);
        (pattern, next, used) = (rest, position + 1, used.max(position + 1));
        if text.len() > MOST_BYTES {
            return None;
        }
    }
    (used == arguments.len()).then(|| text + pattern)
}

fn render(verb: &str, options: &str, value: &Value) -> Option<String> {
    let (options, precision) = match options.split_once('.') {
        Some((options, precision)) => (options, Some(usize::from(precision.parse::<u8>().ok()?))),
        None => (options, None),
    };
    let integer = || {
        Number::parse(value.scalar()?)?
            .as_str()
            .parse::<i128>()
            .ok()
    };
    let natural = || u128::try_from(integer()?).ok();
    let text = match (verb, precision, value) {
        ("s", None, _)
        | ("v", None, Value::Text(_) | Value::Bool(_))
        | ("t", None, Value::Bool(_)) => value.scalar()?.into(),
        ("s", Some(most @ 1..), _) => {
            width(value.scalar()?).map(|_| value.text().chars().take(most).collect())?
        }
        // Larger numbers get an exponent.
        ("v", None, Value::Number(_)) => integer()
            .filter(|number| number.unsigned_abs() < 1_000_000)?
            .to_string(),
        ("v", None, _) => json(value)?,
        ("q", None, _) => json(&value.scalar()?.into())?,
        ("d", None, _) => integer()?.to_string(),
        ("x", None, _) => format!("{:x}", natural()?),
        ("X", None, _) => format!("{:X}", natural()?),
        ("o", None, _) => format!("{:o}", natural()?),
        ("b", None, _) => format!("{:b}", natural()?),
        ("f", _, _) => fixed(&Number::parse(value.scalar()?)?, precision.unwrap_or(6))?,
        _ => return None,
    };
    pad(text, options)
}

/// Only where no digit has to be rounded away.
fn fixed(number: &Number, places: usize) -> Option<String> {
    let (whole, fraction) = number
        .as_str()
        .split_once('.')
        .unwrap_or((number.as_str(), ""));
    let point = if places == 0 { "" } else { "." };
    (fraction.len() <= places && places < 32 && !number.as_str().contains('e'))
        .then(|| format!("{whole}{point}{fraction:0<places$}"))
}

fn pad(text: String, options: &str) -> Option<String> {
    if options.is_empty() {
        return Some(text);
    }
    let digits = options.trim_start_matches(['-', '0', '+']);
    let least = usize::from(digits.parse::<u8>().ok()?);
    width(&text)?;
    match options.strip_suffix(digits)? {
        "" => Some(format!("{text:>least$}")),
        "-" => Some(format!("{text:<least$}")),
        "0" if !text.starts_with('-') => Some(format!("{text:0>least$}")),
        _ => None,
    }
}
