//! The attributes of states up to Terraform 0.11: one map of dotted keys, such as `rule.0.ports.#`.

use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::model::Value;

const UNKNOWN: &str = "74D93920-ED26-11E3-AC10-0800200C9A66";
/// Keys below this depth stay dotted, so that no input can exhaust the stack.
const DEEPEST: usize = 64;

type Entry<'a> = (&'a str, &'a Value);

pub fn expand(flat: &BTreeMap<String, Value>) -> Value {
    block(
        flat.iter()
            .map(|(key, value)| (key.as_str(), value))
            .collect(),
        0,
    )
}

/// Groups entries by the first part of their keys. An entry that ends there stands apart, as its group's scalar.
fn by_head(entries: Vec<Entry<'_>>) -> BTreeMap<&str, (Option<&Value>, Vec<Entry<'_>>)> {
    let mut groups: BTreeMap<_, (Option<_>, Vec<_>)> = BTreeMap::new();
    for (key, value) in entries {
        match key.split_once('.') {
            Some((head, rest)) => groups.entry(head).or_default().1.push((rest, value)),
            None => groups.entry(key).or_default().0 = Some(value),
        }
    }
    groups
}

fn block(entries: Vec<Entry<'_>>, depth: usize) -> Value {
    let fields = by_head(entries)
        .into_iter()
        .filter(|(name, _)| *name != "%");
    Value::object(fields.map(|(name, (own, below))| match own {
        Some(value) if below.is_empty() => (name, scalar(value)),
        _ => (name, collection(below, depth + 1)),
    }))
}

fn collection(mut entries: Vec<Entry<'_>>, depth: usize) -> Value {
    let is_map = entries.iter().any(|(key, _)| *key == "%");
    let count = entries
        .iter()
        .find(|(key, _)| matches!(*key, "#" | "%"))
        .map(|(_, count)| *count);
    entries.retain(|(key, _)| !matches!(*key, "#" | "%"));
    if count.is_some_and(|count| count.text() == UNKNOWN) {
        return Value::Unknown;
    }
    // Old formats count maps with `#` too, so only the keys tell.
    if is_map || depth > DEEPEST || !entries.iter().all(|(key, _)| position(head(key)).is_some()) {
        return map(entries, depth);
    }
    let mut elements: Vec<_> = by_head(entries).into_iter().collect();
    elements.sort_by_key(|(key, _)| position(key));
    // Terraform leaves the elements of a shortened list behind at times; the count is the truth.
    let length = count.and_then(Value::as_u64);
    if length == Some(0)
        || elements
            .iter()
            .zip(0..)
            .all(|((key, _), index)| position(key) == Some(index))
    {
        elements.truncate(length.map_or(usize::MAX, |length| length as usize));
    }
    let element = |(_, (own, below)): (&str, (Option<&Value>, Vec<Entry<'_>>))| match own {
        Some(value) if below.is_empty() => scalar(value),
        _ if below.iter().any(|(key, _)| matches!(*key, "#" | "%")) => collection(below, depth + 1),
        _ => block(below, depth + 1),
    };
    elements.into_iter().map(element).collect()
}

/// All the rest of a key is the map's key, dots included, unless a count shows a collection below it.
fn map(entries: Vec<Entry<'_>>, depth: usize) -> Value {
    let counted = entries.iter().filter_map(|(key, _)| {
        key.split_once('.')
            .filter(|(_, rest)| matches!(*rest, "#" | "%"))
    });
    let nested: HashSet<&str> = counted
        .map(|(head, _)| head)
        .filter(|_| depth <= DEEPEST)
        .collect();
    let (deep, plain): (Vec<_>, Vec<_>) = entries
        .into_iter()
        .partition(|(key, _)| nested.contains(head(key)));
    block(deep, depth).with(plain.into_iter().map(|(key, value)| (key, scalar(value))))
}

fn head(key: &str) -> &str {
    key.split_once('.').map_or(key, |(head, _)| head)
}

/// A list's index, or a set's hash.
fn position(key: &str) -> Option<i64> {
    key.trim_start_matches('~').parse().ok()
}

fn scalar(value: &Value) -> Value {
    if value.text() == UNKNOWN {
        Value::Unknown
    } else {
        value.clone()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::value;

    fn expanded(flat: Value) -> Value {
        expand(
            &flat
                .entries()
                .map(|(key, value)| (key.to_owned(), value.clone()))
                .collect(),
        )
    }

    #[test]
    fn sets_blocks_and_dotted_map_keys_take_their_shapes() {
        let flat = value!({
            "rule.#": "1", "rule.2538405361.ports.#": "1", "rule.2538405361.ports.0": "80",
            "tags.%": "2", "tags.www.example.com": "a", "tags.0": "b",
            "old.#": "1", "old.name": "c", "none.#": "0", "none.0": "stale",
        });
        let expected = value!({
            "rule": [{"ports": ["80"]}], "tags": {"www.example.com": "a", "0": "b"}, "old": {"name": "c"}, "none": [],
        });
        assert_eq!(expanded(flat), expected);
    }

    #[test]
    fn a_key_of_any_depth_is_kept() {
        let flat = Value::object([(format!("a{}", ".0.a".repeat(50_000)), "leaf".into())]);
        assert!(expanded(flat).to_string().contains("leaf"));
    }

    fn flatten(prefix: &str, value: &Value, flat: &mut BTreeMap<String, Value>) {
        match value {
            Value::List(items) => {
                flat.insert(format!("{prefix}.#"), items.len().to_string().into());
                for (index, item) in items.iter().enumerate() {
                    flatten(&format!("{prefix}.{index}"), item, flat);
                }
            }
            Value::Map(_) => value
                .entries()
                .for_each(|(key, field)| flatten(&format!("{prefix}.{key}"), field, flat)),
            _ => drop(flat.insert(prefix.to_owned(), value.clone())),
        }
    }

    fn attribute() -> impl Strategy<Value = Value> {
        "[a-z.]{0,3}"
            .prop_map(Value::from)
            .prop_recursive(3, 60, 12, |inner| {
                let block = prop::collection::btree_map("[a-c]", inner.clone(), 1..3)
                    .prop_map(Value::object);
                prop::collection::vec(prop_oneof![inner, block], 0..12).prop_map(Value::from_iter)
            })
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn expanding_undoes_flattening(value in attribute()) {
            let mut flat = BTreeMap::new();
            flatten("x", &value, &mut flat);
            prop_assert_eq!(&expand(&flat)["x"], &value);
        }

        #[test]
        fn any_keys_make_a_block(keys in prop::collection::vec("[a01#%~.]{0,8}", 0..8)) {
            let flat = keys.into_iter().map(|key| (key, "1".into())).collect();
            prop_assert!(matches!(expand(&flat), Value::Map(_)));
        }
    }
}
