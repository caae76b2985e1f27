//! The few lines that differ between two views of a value that is too large to quote.

use foldhash::HashMap;
use similar::{Algorithm, DiffTag};

use super::text::printable;
use crate::model::{Finding, Kind, Rule, Value};
use crate::phrase::clip;
use crate::secrets::only_differences;

const CONTEXT_LINES: usize = 3;
const MOST_LINES: usize = 16;
/// A finding's own words quote a scalar up to this length.
const SHORT: usize = 100;
/// The characters kept before the first difference in a line that is too long.
const LEAD_IN: usize = 16;

/// The pairs of views that best show each kind of finding, best first.
const DRIFT: &[[&str; 2]] = &[
    ["state", "live"],
    ["state", "refreshed"],
    ["refreshed", "planned"],
];
const OTHER: &[[&str; 2]] = &[
    ["state", "config"],
    ["state", "live"],
    ["refreshed", "config"],
    ["live", "config"],
    ["refreshed", "planned"],
    ["state", "planned"],
    ["state", "refreshed"],
    ["live", "planned"],
];

/// Printable lines of at most `width` characters. Each begins with `-`, `+` or `·`; the first two name the sides.
pub fn lines(finding: &Finding, width: usize) -> Option<Vec<String>> {
    let pairs = match finding.rule {
        Rule::ReorderedList | Rule::LostComputedValue => return None,
        rule if rule.kind() == Kind::Drift => DRIFT,
        _ => OTHER,
    };
    let values = finding.values.element.as_deref().unwrap_or(&finding.values);
    let view = |name| {
        values
            .views()
            .find(|&(view, value)| view == name && *value != Value::Unknown)
    };
    let (sides, old, new) = pairs.iter().find_map(|&[old, new]| {
        let (before, after) = (decoded(view(old)?.1), decoded(view(new)?.1));
        let is_partial = matches!(new, "live" | "config") && view(new)?.1.as_str().is_none();
        let after = aligned(&before, &after);
        let before = if is_partial {
            without_extras(&before, &after)
        } else {
            before
        };
        (before != after).then(|| ([format!("--- {old}"), format!("+++ {new}")], before, after))
    })?;
    let is_short = |value| matches!(&spelt(value)[..], [line] if line.chars().count() <= SHORT);
    if is_short(&old) && is_short(&new) {
        return None;
    }
    let [old, new] =
        only_differences([Some(&old), Some(&new)]).map(|it| spelt(&it.unwrap_or_default()));
    let mut lines = hunks(&old, &new, width.saturating_sub(2));
    if lines.len() > MOST_LINES + 1 {
        let more = lines.len() - MOST_LINES;
        lines.splice(MOST_LINES.., [format!("· … and {more} more lines")]);
    }
    (!lines.is_empty()).then(|| sides.into_iter().chain(lines).collect())
}

/// A document in JSON text, such as a policy, is compared as the structure that it spells.
fn decoded(value: &Value) -> Value {
    let document = value
        .as_str()
        .and_then(|text| serde_json::from_str::<Value>(text).ok());
    document
        .filter(|document| document.children().next().is_some())
        .unwrap_or_else(|| value.clone())
}

/// `old`, less the fields of its blocks that `new` does not speak of: an API or a configuration leaves many out.
fn without_extras(old: &Value, new: &Value) -> Value {
    let block = |(old, new): (&Value, Option<&Value>)| match (old, new) {
        (Value::Map(_), Some(new @ Value::Map(_))) => Value::object(
            old.entries()
                .filter_map(|(key, field)| Some((key, without_extras(field, new.get(key)?)))),
        ),
        _ => old.clone(),
    };
    let others = new.items().iter().map(Some).chain(std::iter::repeat(None));
    if old.items().is_empty() {
        old.clone()
    } else {
        old.items().iter().zip(others).map(block).collect()
    }
}

/// `new`, with its lists in the order of `old`'s, so that one edit among shuffled elements shows as that edit.
fn aligned(old: &Value, new: &Value) -> Value {
    match (old, new) {
        (Value::Map(_), Value::Map(_)) => Value::object(
            new.entries()
                .map(|(key, value)| (key, aligned(&old[key], value))),
        ),
        (Value::List(old), Value::List(new)) => {
            let mut added = new
                .iter()
                .zip(also_in(new, old))
                .filter(|(_, kept)| !kept)
                .map(|(item, _)| item);
            let in_place = |(item, kept): (&Value, bool)| {
                if kept {
                    Some(item.clone())
                } else {
                    added.next().map(|edited| aligned(item, edited))
                }
            };
            let placed: Vec<_> = old
                .iter()
                .zip(also_in(old, new))
                .filter_map(in_place)
                .collect();
            placed.into_iter().chain(added.cloned()).collect()
        }
        // A flatmap holds every scalar as text.
        (Value::Text(text), _) if new.scalar() == Some(text) => old.clone(),
        _ => new.clone(),
    }
}

/// For each item, whether it has a counterpart of its own among the others.
fn also_in(items: &[Value], others: &[Value]) -> Vec<bool> {
    let mut spare: HashMap<Value, usize> = HashMap::default();
    for other in others {
        *spare.entry(other.sorted()).or_default() += 1;
    }
    let mut claim = |item: &Value| {
        spare
            .get_mut(&item.sorted())
            .filter(|left| **left > 0)
            .map(|left| *left -= 1)
    };
    items.iter().map(|item| claim(item).is_some()).collect()
}

/// Text by its own lines, and anything else as indented JSON.
fn spelt(value: &Value) -> Vec<String> {
    let text = match value {
        Value::Text(text) if text.contains('\n') => {
            return text
                .split('\n')
                .map(|line| printable(line).into())
                .collect();
        }
        _ => serde_json::to_string_pretty(value).unwrap_or_default(),
    };
    // Without commas, an added last element leaves the line before it unchanged.
    text.lines()
        .map(|line| printable(line.trim_end_matches(',')).into())
        .collect()
}

fn hunks(old: &[String], new: &[String], width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for group in similar::group_diff_ops(
        similar::capture_diff_slices(Algorithm::Myers, old, new),
        CONTEXT_LINES,
    ) {
        if !lines.is_empty() {
            lines.push("· …".to_owned());
        }
        for (tag, removed, added) in group.iter().map(similar::DiffOp::as_tag_tuple) {
            let (removed, added) = (&old[removed], &new[added]);
            let sides = match tag {
                DiffTag::Equal => [('·', removed, &[][..]), ('·', &[], &[])],
                _ => [('-', removed, added), ('+', added, removed)],
            };
            for (sign, ours, theirs) in sides {
                let shown = ours
                    .iter()
                    .enumerate()
                    .map(|(at, line)| window(line, theirs.get(at), width));
                lines.extend(shown.map(|line| format!("{sign} {line}")));
            }
        }
    }
    lines
}

/// The line, clipped so that its first difference from its counterpart stays in sight.
fn window(line: &str, counterpart: Option<&String>, width: usize) -> String {
    let alike = counterpart.map_or(0, |other| {
        line.chars()
            .zip(other.chars())
            .take_while(|(a, b)| a == b)
            .count()
    });
    if alike + LEAD_IN <= width {
        return clip(line, width).into();
    }
    let rest: String = ['…']
        .into_iter()
        .chain(line.chars().skip(alike.saturating_sub(LEAD_IN)))
        .collect();
    clip(&rest, width).into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Values;
    use crate::policy::samples::finding;
    use crate::value;

    fn drift(state: Value, live: Value) -> Option<Vec<String>> {
        let values = Values {
            state: Some(state),
            live: Some(live),
            ..Values::default()
        };
        lines(
            &Finding {
                values,
                ..finding(Rule::Changed, "a.b", "c")
            },
            50,
        )
        .map(|lines| lines[2..].to_vec())
    }

    #[test]
    fn one_edit_among_shuffled_elements_is_that_edit() {
        let rules = |ports: [u64; 4]| {
            ports
                .into_iter()
                .map(|port| value!({"port": port}))
                .collect()
        };
        let diff = drift(rules([1, 2, 3, 4]), rules([4, 9, 1, 3])).unwrap();
        let changed: Vec<_> = diff.iter().filter(|line| !line.starts_with('·')).collect();
        assert_eq!(changed, ["-     \"port\": 2", "+     \"port\": 9"]);
    }

    #[test]
    fn a_lost_duplicate_shows() {
        assert!(
            drift(value!([1, 1]), value!([1]))
                .unwrap()
                .contains(&"-   1".to_owned())
        );
    }

    #[test]
    fn reorderings_masks_and_short_scalars_have_no_diff() {
        assert_eq!(drift(value!([[1, 2], [3]]), value!([[3], [2, 1]])), None);
        assert_eq!(drift("(sensitive)".into(), "(sensitive)".into()), None);
        assert_eq!(drift("small".into(), "large".into()), None);
    }

    #[test]
    fn a_long_line_is_shown_where_it_differs() {
        let text = |end| format!("{}{end}", "a".repeat(500)).into();
        assert_eq!(
            drift(text("x"), text("y")).unwrap(),
            ["- \"…aaaaaaaaaaaaaaaax\"", "+ \"…aaaaaaaaaaaaaaaay\""]
        );
    }

    #[test]
    fn json_text_is_compared_as_a_document() {
        let diff = drift(r#"{"a":1,"b":2}"#.into(), r#"{ "b": 3, "a": 1 }"#.into()).unwrap();
        assert_eq!(
            diff,
            ["· {", "·   \"a\": 1", "-   \"b\": 2", "+   \"b\": 3", "· }"]
        );
    }

    #[test]
    fn a_large_diff_is_cut_short() {
        let diff = drift(
            (0..5000).map(Value::from).collect(),
            (5000..10_000).map(Value::from).collect(),
        )
        .unwrap();
        assert_eq!(diff[MOST_LINES..], ["· … and 9986 more lines"]);
    }
}
