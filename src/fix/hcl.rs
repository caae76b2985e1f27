//! Values as HCL writes them.

use std::fmt::Write;

use crate::model::Value;
use crate::report::text::is_hidden;

/// On one line. `None` where a part is unknown.
pub fn literal(value: &Value) -> Option<String> {
    Some(match value {
        Value::Unknown => return None,
        Value::Null => "null".into(),
        Value::Bool(_) | Value::Number(_) => value.text().into(),
        Value::Text(text) => quoted(text),
        Value::List(items) => format!(
            "[{}]",
            items
                .iter()
                .map(literal)
                .collect::<Option<Vec<_>>>()?
                .join(", ")
        ),
        Value::Map(_) if value.is_empty() => "{}".into(),
        Value::Map(_) => {
            let entries = value
                .entries()
                .map(|(name, entry)| Some(format!("{} = {}", key(name), literal(entry)?)));
            format!("{{ {} }}", entries.collect::<Option<Vec<_>>>()?.join(", "))
        }
    })
}

pub fn key(name: &str) -> String {
    let is_plain = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name
            .chars()
            .all(|next| next.is_ascii_alphanumeric() || "_-".contains(next));
    if is_plain && name != "for" {
        name.into()
    } else {
        quoted(name)
    }
}

/// A heredoc with the marker of the `old` one, if that is one and the value fits into it.
pub fn heredoc_like(old: &str, value: &Value) -> Option<String> {
    let (opening, text) = (old.lines().next()?, value.as_str()?);
    let marker = opening.strip_prefix("<<")?;
    let fits = text.ends_with('\n')
        && !text.contains(|next| is_hidden(next) && !"\n\t".contains(next))
        && text.lines().all(|line| line.trim() != marker);
    fits.then(|| {
        format!(
            "{opening}\n{}{}",
            without_templates(text),
            old.lines().next_back().unwrap_or(marker)
        )
    })
}

fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for next in without_templates(text).chars() {
        match next {
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(next.escape_default()),
            _ if is_hidden(next) => _ = write!(quoted, "\\u{:04x}", u32::from(next)),
            _ => quoted.push(next),
        }
    }
    quoted + "\""
}

fn without_templates(text: &str) -> String {
    text.replace("${", "$${").replace("%{", "%%{")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value;

    #[test]
    fn a_value_stays_text() {
        let value = value!({"a b": ["${x} %{y} \"\\\n\u{1b}é", 1, true], "for": {}});
        let written = r#"{ "a b" = ["$${x} %%{y} \"\\\n\u001bé", 1, true], "for" = {} }"#;
        assert_eq!(literal(&value).as_deref(), Some(written));
    }

    #[test]
    fn a_heredoc_is_kept_where_it_can_hold_the_value() {
        let written = |text: &str| heredoc_like("<<END\nold\n  END", &text.into());
        assert_eq!(
            written("${new}\n").as_deref(),
            Some("<<END\n$${new}\n  END")
        );
        assert_eq!([written("new"), written("END\n")], [None, None]);
    }
}
