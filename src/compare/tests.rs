//! Each shape of a false diff, beside the real change that looks most like it.

use proptest::prelude::*;

use super::normalise::Spelling;
use super::*;
use crate::catalog::{Catalog, Versions};
use crate::value;

const ENTRIES: &str = r#"attribute = [
    { type = "test", path = "hosts", order = "unordered", equal = ["case", "trailing-dot"] },
    { type = "test", path = "rules", order = "unordered" },
    { type = "test", path = "pairs", order = "unordered", key = "name" },
    { type = "test", path = "memory", equal = ["quantity"] },
    { type = "test", path = "cidr", equal = ["host-prefix", "network"] },
    { type = "test", path = "wait", equal = ["seconds"] },
    { type = "test", path = "protocol", equal = ["case"], synonyms = [["tcp", 6]], default = "tcp" },
    { type = "test", path = ["anything", "lookup"], opaque = false },
    { type = "test", path = "manifest.ports", equal = ["empty"] },
    { type = "test", path = "manifest.weight", equal = ["number"] },
    { type = "*_thing", path = "target", grammar = "aws" },
    { type = "google_thing", path = "target", grammar = "google" },
    { type = "opc", path = "*", grammar = "opc" },
]"#;

fn catalog() -> &'static Catalog {
    static CATALOG: std::sync::LazyLock<Catalog> = std::sync::LazyLock::new(|| {
        let mut catalog = Catalog::complete().unwrap();
        catalog.add("test", ENTRIES).unwrap();
        catalog
    });
    &CATALOG
}

fn update(type_name: &str, before: &Value, after: &Value) -> Vec<Difference<'static>> {
    let aws_scope = AwsScope::of(before, |_| false);
    let comparison = Comparison {
        pair: Pair::Update,
        resources: [before, after],
        loosely_typed: false,
        flat: false,
        own_prefix: Some("/Compute-1/me"),
        aws_scope: Some(&aws_scope),
        aliases: &[],
    };
    comparison.all(&catalog().schema(type_name, &Versions::default()))
}

fn is_false_diff(
    type_name: &str,
    attribute: &str,
    before: impl Into<Value>,
    after: impl Into<Value>,
) -> bool {
    let resource = value!({"arn": "arn:aws:ec2:eu-west-1:111111111111:instance/i-1", "project": "own", "zone": "us-east1-b"});
    let [before, after] =
        [before.into(), after.into()].map(|side| resource.with([(attribute, side)]));
    let differences = update(type_name, &before, &after);
    !differences.is_empty() && differences.iter().all(Difference::is_false)
}

/// Each row is a value, another spelling of it, and a look-alike that is another value.
#[track_caller]
fn assert_shapes<V: Into<Value> + Clone + std::fmt::Debug>(
    type_name: &str,
    attribute: &str,
    rows: &[[V; 3]],
) {
    for [value, same, other] in rows {
        assert!(
            is_false_diff(type_name, attribute, value.clone(), same.clone()),
            "{value:?} is {same:?}"
        );
        assert!(
            !is_false_diff(type_name, attribute, value.clone(), other.clone()),
            "{value:?} is not {other:?}"
        );
    }
}

const GENERAL: &[[&str; 3]] = &[
    [
        r#"{"a":1,"b":[1,2]}"#,
        r#"{ "b": [1, 2], "a": 1 }"#,
        r#"{"a":1,"b":[2,1]}"#,
    ],
    [r#"{"a":1}"#, r#"{"a": 1}"#, r#"{"a":"1"}"#],
    [r#"{"a":1.0}"#, r#"{"a": 1.0}"#, r#"{"a":1}"#],
    [r#"{"a":null}"#, r#"{"a": null}"#, "{}"],
    [r#"[{"a":{}}]"#, r#"[{"a": {}}]"#, r#"[{"a":{"b":null}}]"#],
    [r#"{"a":2}"#, r#" {"a":2}"#, r#"{"a":1,"a":2}"#],
    [
        "[18446744073709551616]",
        "[ 18446744073709551616 ]",
        "[18446744073709551617]",
    ],
    ["2001:db8::/32", "2001:0DB8:0::/32", "2001:db8::1/32"],
    ["2001:db8::1", "2001:db8:0::1", "2001:db8::1/128"],
    ["12h", "12h0m0s", "12m"],
    ["90m", "1.5h", "5400"],
    ["PT60M", "PT1H", "P60M"],
    ["P1Y", "P12M", "P365D"],
    [
        "ssh-ed25519 AAAAC3 a@b",
        "ssh-ed25519 AAAAC3 a@b\n",
        "ssh-ed25519 AAAAC4 a@b",
    ],
    [
        "/subscriptions/1/resourceGroups/rg",
        "/subscriptions/1/resourcegroups/RG",
        "/subscriptions/2/resourceGroups/rg",
    ],
];

#[test]
fn general_shapes_need_no_entry() {
    assert_shapes("any", "policy_ip_ttl_key_id", GENERAL);
    assert_shapes("any", "setting", &[[value!([]), Value::Null, value!([{}])]]);
    assert!(!is_false_diff("any", "setting", "", Value::Null));
}

#[test]
fn a_general_shape_needs_a_name_or_an_entry_that_says_so() {
    assert_shapes("test", "anything", GENERAL);
    for [value, same, _] in GENERAL {
        for name in [
            "search_string",
            "path_part",
            "exact_match",
            "zip_page_valid",
        ] {
            assert!(!is_false_diff("any", name, *value, *same), "{name} {value}");
        }
    }
    for name in ["policies", "eventPattern", "container_definitions"] {
        assert!(is_false_diff("any", name, "[1]", "[ 1 ]"), "{name}");
        assert!(!is_false_diff("any", name, "1h", "60m"), "{name}");
    }
    assert!(is_false_diff("any", "addresses", "::1", "0::1"));
}

#[test]
fn the_entries_of_a_map_are_text_at_any_depth() {
    let is_same = |attribute: &str, nest: fn(&str) -> Value| {
        is_false_diff("test", attribute, nest("1h"), nest("60m"))
    };
    assert!(is_same("options", |ttl| value!([{"ttl": ttl}])));
    assert!(!is_same("options", |ttl| value!({"ttl": ttl})));
    assert!(!is_same("options", |ttl| value!({"a": [{"ttl": ttl}]})));
    assert!(!is_same("options", |ttl| value!([{"a": {"ttl": ttl}}])));
    assert!(is_same("lookup", |ttl| value!({"a": ttl})));
}

#[test]
fn an_entry_inside_a_document_says_what_null_and_numbers_mean_there() {
    let rows = [
        ["{}", r#"{"ports":null}"#, r#"{"other":null}"#],
        [
            r#"{"weight":1,"a":1}"#,
            r#"{"weight":1.0,"a":1}"#,
            r#"{"weight":1,"a":1.0}"#,
        ],
    ];
    assert_shapes("test", "manifest", &rows);
}

#[test]
fn a_grammar_applies_where_the_field_is_named_for_the_kind() {
    let arn =
        |service: &str, rest: &str| format!("arn:aws:{service}:eu-west-1:111111111111:{rest}");
    let path = |rest: &str| format!("projects/own/global/{rest}");
    for (type_name, long, holds_it, holds_text) in [
        ("aws_a", arn("kms", "key/x"), "kms_key_id", "key_prefix"),
        (
            "aws_a",
            arn("events", "event-bus/x"),
            "event_bus_name",
            "event_source",
        ),
        (
            "aws_a",
            arn("iam", "role/x"),
            "role_arns",
            "role_session_id",
        ),
        ("aws_a", arn("sqs", "x"), "queue", "topic"),
        ("aws_a", "arn:aws:s3:::x".into(), "bucket", "pattern"),
        ("google_a", path("networks/x"), "network", "audience"),
        (
            "google_a",
            path("sslPolicies/x"),
            "ssl_policy",
            "policy_filter",
        ),
    ] {
        assert!(
            is_false_diff(type_name, holds_it, "x", long.as_str()),
            "{holds_it}"
        );
        assert!(
            !is_false_diff(type_name, holds_text, "x", long.as_str()),
            "{holds_text}"
        );
    }
}

#[test]
fn no_general_shape_applies_to_an_opaque_attribute() {
    for [value, same, _] in GENERAL {
        assert!(!is_false_diff(
            "any",
            "policy_ip_ttl_key_id_content",
            *value,
            *same
        ));
        assert!(!is_false_diff("any", "admin_password", *value, *same));
        for map in [
            "tags",
            "freeform_tags",
            "metadata",
            "config_vars",
            "build_args",
            "parameters",
        ] {
            assert!(
                !is_false_diff("any", map, value!({"a": value}), value!({"a": same})),
                "{map}"
            );
        }
    }
}

#[test]
fn an_address_is_parsed_in_an_address_record_but_not_in_a_text_record() {
    let is_same = |kind: &str| {
        let record = |text: &str| value!([{"type": kind, "records": [text]}]);
        is_false_diff("any", "set", record("::1"), record("0::1"))
    };
    assert!(is_same("AAAA") && !is_same("TXT"));
}

#[test]
fn a_policy_is_its_grants() {
    let policy = |statement: Value| {
        value!({"Statement": value!({"Effect": "Allow"}).with(statement.entries().map(|(k, v)| (k, v.clone())))})
            .to_string()
    };
    let rows = [
        [
            value!({"Action": ["a", "b"]}),
            value!({"Action": ["b", "a"]}),
            value!({"Action": ["b", "c", "a"]}),
        ],
        [
            value!({"Action": "a"}),
            value!({"Action": ["a"], "Sid": ""}),
            value!({"NotAction": "a"}),
        ],
        [
            value!({"Resource": "a"}),
            value!({"Resource": ["a"]}),
            value!({"Resource": "A"}),
        ],
        [
            value!({"Principal": {"AWS": "*"}}),
            value!({"Principal": {"AWS": ["*"]}}),
            value!({"Principal": "*"}),
        ],
    ];
    assert_shapes("any", "policy", &rows.map(|row| row.map(policy)));
}

#[test]
fn names_are_parsed_and_never_compared_by_suffix() {
    let rows = [
        [
            "k1",
            "arn:aws:kms:eu-west-1:111111111111:key/k1",
            "arn:aws:kms:eu-west-1:222222222222:key/k1",
        ],
        [
            "k1",
            "arn:aws:kms:eu-west-1:111111111111:key/k1",
            "arn:aws:kms:eu-west-1:111111111111:alias/k1",
        ],
        [
            "f",
            "arn:aws:lambda:eu-west-1:111111111111:function:f",
            "arn:aws:lambda:eu-west-1:111111111111:function:f:2",
        ],
        ["b", "arn:aws:s3:::b", "arn:aws:s3:::other/b"],
    ];
    assert_shapes("aws_thing", "target", &rows);
    let link = "https://www.googleapis.com/compute/v1/projects/own/global/networks/n";
    let rows = [
        ["n", link, "projects/other/global/networks/n"],
        [link, "global/networks/n", "projects/own/global/images/n"],
        [
            "s",
            "projects/own/regions/us-east1/subnetworks/s",
            "projects/own/regions/us-west1/subnetworks/s",
        ],
    ];
    assert_shapes("google_thing", "target", &rows);
    let rows = [
        ["a/b", "/Compute-1/me/a/b", "/Compute-1/you/a/b"],
        [
            "seclist:a",
            "seclist:/Compute-1/me/a",
            "seciplist:/Compute-1/me/a",
        ],
    ];
    assert_shapes("opc", "target", &rows);
}

#[test]
fn a_slash_alone_makes_no_google_path() {
    for (long, short) in [
        ("ci/build.yaml", "build.yaml"),
        ("bitnami/nginx", "nginx"),
        ("10.0.0.0/8", "8"),
        ("projects/own/roles/viewer", "roles/viewer"),
    ] {
        assert!(
            !is_false_diff("google_thing", "target", long, short),
            "{long}"
        );
        assert!(
            !is_false_diff("google_thing", "target", short, long),
            "{long}"
        );
    }
    let rows = [
        ["12", "folders/12", "reports/12"],
        ["own", "projects/own", "projects/other"],
    ];
    assert_shapes("google_thing", "target", &rows);
    assert!(!is_false_diff(
        "google_thing",
        "object_name_prefix",
        "b/logs",
        "logs"
    ));
}

#[test]
fn a_short_name_moves_with_its_resource() {
    let is_same_target = |type_name, before: Value, after: Value| {
        update(type_name, &before, &after)
            .iter()
            .any(|it| it.attribute() == "target" && it.is_false())
    };
    let in_zone = |zone: &str| {
        let before = value!({"project": "p", "zone": "us-east1-b", "target": "projects/p/regions/us-east1/networks/n"});
        let after = value!({"zone": zone, "target": "n"}).with([("project", Value::Unknown)]);
        is_same_target("google_thing", before, after)
    };
    assert!(in_zone("us-east1-c") && !in_zone("us-west1-a"));

    let with = |field: &str, value: &str| {
        let before = value!({"target": "arn:aws:kms:eu-west-1:111111111111:alias/a"});
        let [before, after] =
            [before, value!({"target": "alias/a"})].map(|it| it.with([(field, value.into())]));
        is_same_target("aws_thing", before, after)
    };
    assert!(!with("region", "eu-west-1"), "the account is not known");
    assert!(!with("id", "arn:aws:ecs:us-east-1:111111111111:service/s"));
    assert!(
        !with("id", "arn:aws:iam::111111111111:role/r"),
        "nor is the region"
    );
    assert!(with("id", "arn:aws:ecs:eu-west-1:111111111111:service/s"));
    assert!(!with("id", "arn:aws:ecs:eu-west-1:222222222222:service/s"));
}

#[test]
fn an_account_is_its_root_in_any_partition() {
    let rows = [
        [
            "222222222222",
            "arn:aws:iam::222222222222:root",
            "arn:aws:iam::333333333333:root",
        ],
        [
            "222222222222",
            "arn:aws-cn:iam::222222222222:root",
            "arn:aws-cn:iam::222222222222:user/root",
        ],
    ];
    assert_shapes("aws_thing", "principal", &rows);
    let policy =
        |name| value!({"Statement": {"Effect": "Allow", "Principal": {"AWS": name}}}).to_string();
    assert_shapes("any", "policy", &rows.map(|row| row.map(policy)));
}

#[test]
fn a_web_path_is_no_azure_id() {
    let ignores_case = |id: &str| is_false_diff("any", "scope", id, id.to_uppercase());
    assert!(ignores_case(
        "/subscriptions/7c1e5a90-3b2d-4f68-9a41-0d5e6f7a8b9c"
    ));
    assert!(ignores_case(
        "/providers/Microsoft.Management/managementGroups/corp"
    ));
    assert!(!ignores_case("/subscriptions/health") && !ignores_case("/providers/list/by/name"));
}

#[test]
fn entries_make_spellings_equal() {
    assert_shapes(
        "test",
        "memory",
        &[
            ["1Gi", "1024Mi", "1G"],
            ["500m", "0.5", "500M"],
            ["1k", "1e3", "1Ki"],
        ],
    );
    assert_shapes(
        "test",
        "cidr",
        &[
            ["10.0.0.1", "10.0.0.1/32", "10.0.0.1/24"],
            ["10.0.0.0/24", "10.0.0.5/24", "10.0.0.0/25"],
        ],
    );
    assert_shapes("test", "wait", &[["300", "5m", "5"]]);
    assert_shapes(
        "test",
        "protocol",
        &[
            ["6".into(), "TCP".into(), "17".into()],
            [Value::Null, "tcp".into(), "udp".into()],
        ],
    );
}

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
fn a_name_that_also_says_text_has_no_shape() {
    let group = "/subscriptions/1/resourceGroups/";
    for (shaped, text, before, after) in [
        ("event_pattern", "regex_pattern", "[1, 2]", "[1,2]"),
        ("rule", "rule_name", "[1, 2]", "[1,2]"),
        ("mapping", "mapping_template", "[1, 2]", "[1,2]"),
        ("period", "cpu_per_period", "60m", "1h"),
        ("window", "window_label", "60m", "1h"),
        (
            "address_prefix",
            "server_name",
            "2001:db8::1",
            "2001:0db8::1",
        ),
        (
            "scope",
            "id_prefix",
            &format!("{group}A"),
            &format!("{group}a"),
        ),
        (
            "kms_key",
            "cache_key",
            "k",
            "arn:aws:kms:eu-west-1:111111111111:key/k",
        ),
    ] {
        assert!(is_false_diff("aws_any", shaped, before, after), "{shaped}");
        assert!(!is_false_diff("aws_any", text, before, after), "{text}");
    }
}

#[test]
fn the_name_of_a_file_in_azure_keeps_its_case() {
    let is_one = |kind: &str| {
        let [a, b] =
            ["A", "a"].map(|name| format!("/subscriptions/1/resourceGroups/r/{kind}/{name}"));
        is_false_diff("any", "parent_id", a, b)
    };
    assert!(is_one("shares") && !is_one("files"));
}

#[test]
fn a_bare_image_may_be_a_public_one() {
    let path = "projects/own/global/images/a";
    assert!(is_false_diff(
        "google_any",
        "image",
        path,
        "global/images/a"
    ));
    assert!(!is_false_diff("google_any", "image", path, "a"));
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
