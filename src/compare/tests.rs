//! Each shape of a false diff, beside the real change that looks most like it.

mod names;
mod order;
mod properties;
mod shapes;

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
