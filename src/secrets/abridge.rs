//! Prints only what differs, since no scanner finds every secret in free text.
//!
//! Values are masked first, because a line alone may not show that it belongs to a secret.

use foldhash::HashSet;
use similar::{Algorithm, DiffOp};

use crate::compare::parse_document;
use crate::model::{Value, Values};
use crate::phrase::count;

/// A line of up to this many bytes is printed whole.
const LONGEST_WHOLE: usize = 200;
/// The bytes that are kept on each side of a difference within a longer line.
const CONTEXT: usize = 16;

/// Views of one value, in which each long text keeps only what another view lacks. The rest is counted: "… 12 lines".
///
/// One line of JSON that differs stays whole, so that it can be read as a document.
pub fn only_differences<const N: usize>(views: [Option<&Value>; N]) -> [Option<Value>; N] {
    std::array::from_fn(|own| {
        let others = (0..N).filter(|at| *at != own).filter_map(|at| views[at]);
        Some(abridge(views[own]?, &Vec::from_iter(others)))
    })
}

/// [`only_differences`], for the values of a finding.
pub fn abridged(values: &Values) -> Values {
    let views = [
        &values.state,
        &values.live,
        &values.config,
        &values.refreshed,
        &values.planned,
    ];
    let [state, live, config, refreshed, planned] = only_differences(views.map(Option::as_ref));
    Values {
        state,
        live,
        config,
        refreshed,
        planned,
        element: None,
    }
}

fn abridge(value: &Value, others: &[&Value]) -> Value {
    if let Some(document) = document_with_long_text(value) {
        let others = Vec::from_iter(others.iter().filter_map(|it| parse_document(it.as_str()?)));
        return abridge(&document, &Vec::from_iter(&others))
            .to_string()
            .into();
    }
    match value {
        Value::Text(text) if is_long(text) => {
            let mut differing = Vec::from_iter(others.iter().filter_map(|other| other.as_str()));
            // Where no other view has a text, all of this one differs.
            if differing.is_empty() && others.iter().any(|other| **other != Value::Unknown) {
                differing.push("");
            }
            differing.retain(|other| other != text);
            match text.contains('\n') {
                true => differing_lines(text, &differing).into(),
                false => differing_stretch(text, &differing).into(),
            }
        }
        Value::List(items) if has_long_text(value) => {
            let members: Vec<HashSet<_>> = others
                .iter()
                .map(|it| it.items().iter().collect())
                .collect();
            let element = |(index, item): (usize, &Value)| {
                // An element that only moved does not differ.
                let changed = others
                    .iter()
                    .zip(&members)
                    .filter(|(_, it)| !it.contains(item));
                let counterparts = changed.filter_map(|(other, _)| other.items().get(index));
                abridge(item, &Vec::from_iter(counterparts))
            };
            items.iter().enumerate().map(element).collect()
        }
        Value::Map(_) => Value::object(value.entries().map(|(key, entry)| {
            let counterparts = others.iter().filter_map(|other| other.get(key));
            (key, abridge(entry, &Vec::from_iter(counterparts)))
        })),
        _ => value.clone(),
    }
}

fn is_long(text: &str) -> bool {
    text.len() > LONGEST_WHOLE || text.trim_end().contains('\n')
}

fn has_long_text(value: &Value) -> bool {
    value.as_str().is_some_and(is_long)
        || value.children().any(has_long_text)
        || document_with_long_text(value).is_some()
}

/// One line of JSON may hold a whole script.
fn document_with_long_text(value: &Value) -> Option<Value> {
    parse_document(value.as_str()?).filter(has_long_text)
}

fn differing_lines(text: &str, others: &[&str]) -> String {
    let lines = Vec::from_iter(text.split_inclusive('\n'));
    let mut differs = vec![false; lines.len()];
    for other in others {
        let other_lines = Vec::from_iter(other.split_inclusive('\n'));
        for operation in similar::capture_diff_slices(Algorithm::Myers, &lines, &other_lines) {
            if !matches!(operation, DiffOp::Equal { .. }) {
                differs[operation.old_range()].fill(true);
            }
        }
    }
    let judged = Vec::from_iter(lines.into_iter().zip(differs));
    let stretches = judged
        .chunk_by(|a, b| a.1 == b.1)
        .map(|stretch| match stretch {
            [(_, true), ..] => stretch.iter().map(|(line, _)| *line).collect(),
            _ => format!("… {}\n", count(stretch.len(), "line")),
        });
    let mut abridged: String = stretches.collect();
    if judged.last().is_some_and(|(_, differs)| !differs) {
        abridged.pop();
    }
    abridged
}

fn differing_stretch(text: &str, others: &[&str]) -> String {
    let alike_at_start = others
        .iter()
        .map(|other| alike(text.bytes(), other.bytes()));
    let alike_at_end = others
        .iter()
        .map(|other| alike(text.bytes().rev(), other.bytes().rev()));
    let (Some(first), Some(after_last)) = (alike_at_start.min(), alike_at_end.min()) else {
        return format!("… {}", count(text.chars().count(), "character"));
    };
    if parse_document(text).is_some() {
        return text.into();
    }
    let last = (text.len() - after_last).max(first);
    let start = text.floor_char_boundary(first.saturating_sub(CONTEXT));
    let end = text.ceil_char_boundary(last + CONTEXT);
    let mark = |is_cut| if is_cut { "…" } else { "" };
    [mark(start > 0), &text[start..end], mark(end < text.len())].concat()
}

fn alike(a: impl Iterator<Item = u8>, b: impl Iterator<Item = u8>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value;

    fn texts<const N: usize>(texts: [&str; N]) -> [String; N] {
        let values = texts.map(Value::from);
        only_differences(values.each_ref().map(Some)).map(|it| it.unwrap().text().to_owned())
    }

    #[test]
    fn lines_that_every_view_has_are_counted() {
        assert_eq!(
            texts(["a\nb\nc\nd\n", "a\nb\nC\nd\n"]),
            ["… 2 lines\nc\n… 1 line", "… 2 lines\nC\n… 1 line"]
        );
        assert_eq!(
            texts(["a\nb\n", "a\nb\nc\n", "a\nb\n"]),
            ["… 2 lines", "… 2 lines\nc\n", "… 2 lines"]
        );
    }

    #[test]
    fn a_last_line_break_is_a_difference() {
        assert_eq!(texts(["a\nb", "a\nb\n"]), ["… 1 line\nb", "… 1 line\nb\n"]);
    }

    #[test]
    fn a_long_line_keeps_the_stretch_that_differs() {
        let line = |middle| format!("{0}{middle}{0}", "é".repeat(100));
        let kept = |middle| format!("…{0}{middle}{0}…", "é".repeat(8));
        assert_eq!(texts([&line("x"), &line("yz")]), [kept("x"), kept("yz")]);
        assert_eq!(texts([&line("x")]), ["… 201 characters"]);
    }

    #[test]
    fn short_texts_and_documents_that_differ_stay_whole() {
        assert_eq!(texts(["small\n", "large"]), ["small\n", "large"]);
        let [a, b] = [1, 2].map(|last| format!("[{}{last}]", "0,".repeat(150)));
        assert_eq!(texts([&a, &b]), [a, b]);
    }

    #[test]
    fn a_long_text_in_a_document_is_counted() {
        let [a, b] = [1, 2].map(|v| value!({"script": "a\nb", "v": v}).to_string());
        assert_eq!(texts([&a, &b])[0], r#"{"script":"… 2 lines","v":1}"#);
    }

    #[test]
    fn an_element_that_only_moved_is_counted() {
        let [old, new] = [
            value!([{"a": "1\n2"}, {"a": "x"}]),
            value!([{"a": "y"}, {"a": "1\n2"}]),
        ];
        let [old, _] = only_differences([Some(&old), Some(&new)]);
        assert_eq!(old, Some(value!([{"a": "… 2 lines"}, {"a": "x"}])));
    }
}
