//! A delete that will be refused destroys nothing, and a note says why the apply will fail.

use serde_json::{Value, json};

use crate::support::{Change, Project, Run, gate, plan};

fn replaced_instance(stored: Value, edits: Value) -> Run {
    let mut instance = json!({"name": "main", "project": "p"});
    instance
        .as_object_mut()
        .unwrap()
        .extend(stored.as_object().unwrap().clone());
    gate(&[
        Change::replace("google_sql_database_instance.main", instance, edits),
        Change::keep(
            "google_sql_database.orders",
            json!({"instance": "main", "project": "p"}),
        ),
    ])
}

#[test]
fn protection_counts_as_it_is_stored_and_not_as_it_is_planned() {
    let protection = |is_on| json!({"deletion_protection": is_on});
    let turned_off = replaced_instance(protection(true), protection(false));
    assert_eq!(
        turned_off.hidden_destroys(),
        ["note google_sql_database.orders"]
    );
    turned_off
        .says("the apply will fail")
        .says("its `deletion_protection` forbids the delete");

    let turned_on = replaced_instance(protection(false), protection(true));
    assert_eq!(
        turned_on.hidden_destroys(),
        ["error google_sql_database.orders"]
    );
}

#[test]
fn protection_has_several_forms_but_a_label_is_none() {
    let judge = |stored| replaced_instance(stored, json!({"region": "b"})).hidden_destroys();
    for stored in [
        json!({"deletion_policy": "PREVENT"}),
        json!({"settings": [{"deletion_protection_enabled": true}]}),
    ] {
        assert_eq!(judge(stored), ["note google_sql_database.orders"]);
    }
    assert_eq!(
        judge(json!({"labels": {"deletion_protection": "true"}})),
        ["error google_sql_database.orders"]
    );
}

#[test]
fn a_lock_that_stays_holds_at_above_and_below_its_scope() {
    let group = "/subscriptions/s/resourceGroups/dns";
    let zone = format!("{group}/providers/Microsoft.Network/dnsZones/z");
    let judge = |lock: fn(&str, Value) -> Change, scope: &str| {
        gate(&[
            Change::delete("azurerm_resource_group.dns", json!({"id": group})),
            Change::keep("azurerm_dns_zone.z", json!({"id": zone})),
            lock("azurerm_management_lock.keep", json!({"scope": scope})),
        ])
        .hidden_destroys()
    };
    for scope in ["/subscriptions/s", &group.to_uppercase(), &zone] {
        assert_eq!(
            judge(Change::keep, scope),
            ["note azurerm_dns_zone.z"],
            "{scope}"
        );
    }
    assert_eq!(
        judge(Change::keep, &format!("{group}-old")),
        ["error azurerm_dns_zone.z"]
    );
    assert_eq!(judge(Change::delete, group), ["error azurerm_dns_zone.z"]);
}

#[test]
fn a_child_blocks_only_while_it_stays_in_that_parent() {
    let place = |region| json!({"name": "batch", "cluster_name": "batch", "region": region});
    let judge = |group: fn(&str, Value) -> Change, region| {
        gate(&[
            Change::delete("aws_eks_cluster.batch", place("eu-west-1")),
            Change::keep("aws_eks_addon.dns", place("eu-west-1")),
            group("aws_eks_node_group.main", place(region)),
        ])
    };
    let blocked = judge(Change::keep, "eu-west-1");
    assert_eq!(
        blocked.hidden_destroys(),
        ["note aws_eks_addon.dns", "note aws_eks_node_group.main"]
    );
    assert_eq!(
        blocked.json()["sources"][0]["plan_size"]["hidden_destroys"],
        0
    );
    blocked.says("cannot be deleted while aws_eks_node_group.main exists");
    for run in [
        judge(Change::delete, "eu-west-1"),
        judge(Change::keep, "us-east-1"),
    ] {
        assert_eq!(run.hidden_destroys(), ["error aws_eks_addon.dns"]);
    }
}

#[test]
fn a_zone_s_own_records_do_not_block_it() {
    let judge = |kind| {
        gate(&[
            Change::delete(
                "aws_route53_zone.main",
                json!({"zone_id": "Z1", "force_destroy": false}),
            ),
            Change::keep(
                "aws_route53_record.one",
                json!({"zone_id": "Z1", "type": kind}),
            ),
        ])
        .hidden_destroys()
    };
    assert_eq!(judge("A"), ["note aws_route53_record.one"]);
    assert!(judge("SOA").is_empty());
}

#[test]
fn a_child_of_two_parents_dies_with_the_one_that_is_not_refused() {
    let run = gate(&[
        Change::delete("postgresql_database.crm", json!({"name": "crm"})),
        Change::keep("postgresql_subscription.feed", json!({"database": "crm"})),
        Change::delete(
            "postgresql_role.app",
            json!({"name": "app", "skip_reassign_owned": false}),
        ),
        Change::keep(
            "postgresql_grant.read",
            json!({"database": "crm", "role": "app"}),
        ),
    ]);
    assert_eq!(
        run.hidden_destroys(),
        [
            "error postgresql_grant.read",
            "note postgresql_subscription.feed"
        ]
    );
}

#[test]
fn an_entry_cannot_say_both_that_a_child_dies_and_that_it_blocks() {
    let entry = "[[reference]]\ntype = 'a_b'\nparent = 'a_c'\nmatch = { c = 'id' }\ndies = true\nblocks = true";
    Project::new()
        .file(
            "plan.json",
            plan(&[Change::keep("a_b.x", json!({"id": "x"}))]),
        )
        .file("own.toml", entry)
        .file(".tfaudit.toml", "catalog = ['own.toml']")
        .check("plan.json --offline")
        .exits(2)
        .says("own.toml:1:")
        .says("either `dies`");
}

#[test]
fn a_child_that_only_gains_another_parent_still_blocks() {
    let judge = |groups: Value| {
        gate(&[
            Change::delete("aws_security_group.old", json!({"id": "sg-1"})),
            Change::update(
                "aws_lb.web",
                json!({"security_groups": ["sg-1"]}),
                json!({"security_groups": groups}),
            ),
        ])
        .hidden_destroys()
    };
    assert_eq!(judge(json!(["sg-1", "sg-2"])), ["note aws_lb.web"]);
    assert!(judge(json!(["sg-2"])).is_empty());
}

#[test]
fn a_rule_blocks_the_group_that_it_refers_to_unless_that_is_its_own() {
    let judge = |group: &str| {
        let rule = json!({"security_group_id": group, "source_security_group_id": "sg-1"});
        gate(&[
            Change::delete("aws_security_group.old", json!({"id": "sg-1"})),
            Change::keep("aws_security_group_rule.peers", rule),
        ])
        .hidden_destroys()
    };
    assert_eq!(judge("sg-2"), ["note aws_security_group_rule.peers"]);
    assert_eq!(judge("sg-1"), ["error aws_security_group_rule.peers"]);
}
