//! What holds for any generated spelling, list or policy.

use super::*;

fn spelling() -> impl Strategy<Value = String> {
    prop_oneof![
        "[ aA.@]{0,4}(zone\\.?){0,2}",
        "[0-9]{1,3}(\\.[0-9])?(m|h|s|Mi|k|e2|)",
        "(10\\.0\\.0\\.[0-9]|2001:0?db8::[0-9A-F])(/[0-9]{1,2})?",
        "(2026-01-0[1-9]T)?0[0-9]:00(:00(Z|\\+01:00)?)?",
    ]
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn each_normaliser_is_idempotent(text in spelling()) {
        use Normaliser::*;
        let synonyms = [vec!["a".into(), "A".into()]];
        let aliases = [crate::model::Alias { id: "a".into(), name: "b".into() }];
        let spelling = Spelling { zone: "zone", synonyms: &synonyms, aliases: &aliases };
        for normaliser in [Whitespace, Alias, Case, Location, InZone, TrailingDot, Network, HostPrefix, Number, Quantity, Seconds, Timestamp, Clock, Synonyms] {
            let once = spelling.normalise(&text, &[normaliser]);
            prop_assert_eq!(&spelling.normalise(&once, &[normaliser]), &once, "{:?}", normaliser);
        }
    }

    #[test]
    fn a_real_edit_to_a_shuffled_and_respelt_list_is_never_false(
        minutes in prop::collection::vec(1_u64..6, 1..30),
        order in Just((0..30).collect::<Vec<usize>>()).prop_shuffle(),
        edited in any::<prop::sample::Index>(),
    ) {
        let rule = |wait: String, index: usize| value!({"delay": wait, "ip": format!("2001:db8::{}", index % 3)});
        let before: Value = minutes.iter().enumerate().map(|(index, it)| rule(format!("{it}m"), index)).collect();
        let after = |extra: u64| -> Value {
            let seconds = |index: usize| minutes[index] * 60 + if index == edited.index(minutes.len()) { extra } else { 0 };
            order.iter().filter(|index| **index < minutes.len()).map(|&index| rule(format!("{}s", seconds(index)), index)).collect()
        };
        prop_assert!(is_false_diff("test", "rules", before.clone(), after(0)));
        for type_name in ["test", "any"] {
            prop_assert!(!is_false_diff(type_name, "rules", before.clone(), after(60)));
        }
    }

    #[test]
    fn a_real_edit_to_a_shuffled_policy_is_never_false(
        actions in prop::collection::btree_set("[a-c]{1,2}", 1..6),
        extra in "[a-c]{3}",
    ) {
        let policy = |actions: Vec<&String>| value!({"Statement": [{"Effect": "Allow", "Action": actions}]}).to_string();
        let edited = policy(actions.iter().rev().chain([&extra]).collect());
        prop_assert!(!is_false_diff("any", "policy", policy(actions.iter().collect()), edited));
    }
}
