//! Short names against ARNs, Google paths and qualified OPC names.

use super::*;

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
