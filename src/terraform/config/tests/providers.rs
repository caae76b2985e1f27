use super::*;
use crate::model::{InstanceKey, ProviderRef};
use crate::value;

const ROOT: &str = r#"terraform {
      required_providers { ocean = { source = "x/cloud" } }
    }
    provider "ocean" {
      url     = "default"
      version = "1"
      token   = timestamp()
    }
    provider "ocean" {
      alias    = "region"
      for_each = toset(["eu"])
      url      = each.key
    }
    module "inherits" { source = "./m" }
    module "passed" {
      source    = "./m"
      providers = { cloud = ocean.region["eu"], cloud.other = ocean }
    }"#;

const MODULE: &str = r#"provider "cloud" { alias = "other" }
    resource "cloud_t" "plain" {}
    resource "cloud_t" "aliased" { provider = "cloud.other" }"#;

fn cloud() -> ProviderRef {
    ProviderRef {
        name: "cloud".into(),
        ..ProviderRef::default()
    }
}

#[test]
fn a_resource_is_served_through_the_calls_above_it() {
    let project = Project::new(&[("main.tf", ROOT), ("m/m.tf", MODULE)]);
    let evaluator = project.evaluator();
    let regional = ProviderRef {
        alias: Some("region".into()),
        key: Some(InstanceKey::Name("eu".into())),
        ..cloud()
    };
    assert_eq!(
        evaluator.provider_of(&address("module.inherits.cloud_t.plain")),
        Some(cloud())
    );
    assert_eq!(
        evaluator.provider_of(&address("module.passed.cloud_t.aliased")),
        Some(cloud())
    );
    assert_eq!(
        evaluator.provider_of(&address("module.passed.cloud_t.plain")),
        Some(regional.clone())
    );

    let arguments = |provider| Value::object(evaluator.provider(&provider).arguments);
    assert_eq!(arguments(regional), value!({"url": "eu"}));
    let inherited = ProviderRef {
        module: "module.inherits".parse().unwrap(),
        ..cloud()
    };
    assert_eq!(
        arguments(inherited),
        value!({"url": "default"}).with([("token", Value::Unknown)])
    );
}

#[test]
fn a_block_that_may_exist_unseen_is_never_taken_for_none() {
    let project = Project::new(&[
        ("a.tf", "module \"far\" { source = \"a/b/c\" }"),
        ("b.tf", "provider {{"),
        ("c.tf", "{"),
    ]);
    let evaluator = project.evaluator();
    let default = evaluator.provider(&cloud());
    assert!(default.arguments.is_empty() && !default.lost);
    assert_eq!(default.unparsed, ["provider {{".into()]);
    assert!(
        evaluator
            .provider(&ProviderRef {
                alias: Some("west".into()),
                ..cloud()
            })
            .lost
    );
    assert!(
        evaluator
            .provider(&ProviderRef {
                module: "module.far".parse().unwrap(),
                ..cloud()
            })
            .lost
    );
}
