//! The general shapes, and the spellings that entries make equal.

use super::*;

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
