//! Where the order of a list counts, and how its elements are matched.

use super::*;

#[test]
fn order_counts_unless_an_entry_or_the_elements_say_otherwise() {
    assert_shapes(
        "test",
        "hosts",
        &[[
            value!(["a", "b", "a"]),
            value!(["B.", "a", "a"]),
            value!(["b", "a", "b"]),
        ]],
    );
    let groups = ["sg-0000000a", "sg-0000000b"];
    assert_shapes(
        "any",
        "x",
        &[[
            value!(groups),
            value!([groups[1], groups[0]]),
            value!([groups[1], "sg-0000000c"]),
        ]],
    );
    let unproven = update(
        "any",
        &value!({"x": ["a", "b"]}),
        &value!({"x": ["b", "a"]}),
    );
    assert_eq!(
        unproven[0].kind,
        DifferenceKind::Reordered {
            positions: vec![1, 0],
            proven: false
        }
    );
    let [first, second] = [value!({"name": "a", "v": 1}), value!({"name": "a", "v": 2})];
    assert!(!is_false_diff(
        "test",
        "pairs",
        value!([first, second]),
        value!([second, first])
    ));
}

#[test]
fn a_list_that_happens_to_be_sorted_is_no_set() {
    let moved = update(
        "any",
        &value!({"delays": ["30m", "60m"]}),
        &value!({"delays": ["1h", "30m"]}),
    );
    let kinds: Vec<_> = moved
        .into_iter()
        .map(|difference| difference.kind)
        .collect();
    assert_eq!(
        kinds,
        [DifferenceKind::Reordered {
            positions: vec![1, 0],
            proven: false
        }]
    );
}

#[test]
fn principals_have_no_order_only_as_members() {
    let [a, b] = ["user:a@example.com", "user:b@example.com"];
    let is_unordered = |name| is_false_diff("any", name, value!([a, b]), value!([b, a]));
    assert!(is_unordered("members") && !is_unordered("escalation_chain"));
    assert!(
        !is_unordered("escalation_users")
            && !is_unordered("chained_roles")
            && !is_unordered("delegate_accounts")
    );
}

#[test]
fn statements_of_another_language_keep_their_order() {
    let is_unordered = |member: &str| {
        let [deny, allow] = ["Deny", "Allow"].map(|effect| value!({"Effect": effect, member: "*"}));
        let [before, after] =
            [[&deny, &allow], [&allow, &deny]].map(|it| value!({"Statement": it}).to_string());
        is_false_diff("any", "policy", before, after)
    };
    assert!(is_unordered("Action") && !is_unordered("Path"));
}

#[test]
fn an_edit_among_shuffled_elements_is_that_one_edit() {
    let rule = |port: u64, target: u64| value!({"port": port, "target": target});
    let before = value!({"rules": [rule(1, 1), rule(2, 2), rule(3, 3)]});
    let differences = update(
        "test",
        &before,
        &value!({"rules": [rule(3, 3), rule(1, 1), rule(2, 9)]}),
    );
    let real: Vec<_> = differences
        .iter()
        .filter(|it| it.is_real())
        .map(|it| it.left_path.to_string())
        .collect();
    assert_eq!(real, ["rules[1].target"]);
}

#[test]
fn thousands_of_respelt_elements_all_find_their_partners() {
    let rule = |index: u64, wait: &str| value!({"ip": format!("2001:db8::{index:x}"), "ttl": wait});
    let before: Value = (0..5000).map(|index| rule(index, "1h")).collect();
    let after: Value = (0..5000).rev().map(|index| rule(index, "60m")).collect();
    assert!(is_false_diff("test", "rules", before, after));
}

#[test]
fn an_unknown_proves_nothing() {
    assert!(!is_false_diff(
        "test",
        "hosts",
        value!(["a", "b"]),
        Value::from_iter(["b".into(), Value::Unknown])
    ));
}
