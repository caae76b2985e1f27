//! Built-in facts about providers that are not read live, each with a look-alike that stays quiet.

use serde_json::{Value, json};

use crate::support::{Change, gate};

type Resource<'a> = (&'a str, Value);

/// The addresses that die unlisted when `parent` is deleted and `others` stay.
fn destroyed_with(parent: Resource<'_>, others: &[Resource<'_>]) -> Vec<String> {
    let mut changes = vec![Change::delete(parent.0, parent.1)];
    for (address, values) in others {
        changes.push(Change::keep(address, values.clone()));
    }
    let mut addresses: Vec<_> = gate(&changes)
        .alarms()
        .iter()
        .filter_map(|alarm| alarm.strip_prefix("error hidden-destroy "))
        .filter_map(|rest| rest.split(' ').next())
        .map(str::to_owned)
        .collect();
    addresses.sort();
    addresses
}

fn is_one_value(type_name: &str, attribute: &str, stored: &str, configured: &str) -> bool {
    let address = format!("{type_name}.x");
    let change = Change::update(
        &address,
        json!({"id": "x", attribute: stored}),
        json!({attribute: configured}),
    );
    gate(&[change]).alarms() == [format!("warning equivalent-value {address} {attribute}")]
}

#[test]
fn a_postgresql_database_takes_what_is_in_it() {
    let destroyed = destroyed_with(
        (
            "postgresql_database.crm",
            json!({"id": "crm", "name": "crm"}),
        ),
        &[
            ("postgresql_function.own", json!({"database": "crm"})),
            ("postgresql_publication.own", json!({"database": "crm"})),
            ("postgresql_schema.other", json!({"database": "crm_old"})),
            ("postgresql_schema.capital", json!({"database": "CRM"})),
            ("postgresql_role.namesake", json!({"name": "crm"})),
        ],
    );
    assert_eq!(
        destroyed,
        ["postgresql_function.own", "postgresql_publication.own"]
    );
}

#[test]
fn a_postgresql_schema_takes_its_functions_only_in_a_cascade() {
    let place = json!({"database": "crm", "schema": "api"});
    let others = [
        ("postgresql_function.own", place.clone()),
        ("postgresql_grant.own", place),
        (
            "postgresql_grant.other",
            json!({"database": "hr", "schema": "api"}),
        ),
    ];
    let destroyed = |cascade| {
        let schema = json!({"database": "crm", "name": "api", "drop_cascade": cascade});
        destroyed_with(("postgresql_schema.api", schema), &others)
    };
    assert_eq!(
        destroyed(true),
        ["postgresql_function.own", "postgresql_grant.own"]
    );
    assert!(destroyed(false).is_empty(), "the function blocks the drop");
}

#[test]
fn a_postgresql_role_takes_its_grants_but_not_what_it_owns() {
    let others = [
        ("postgresql_grant.own", json!({"role": "app"})),
        (
            "postgresql_grant_role.member",
            json!({"role": "ann", "grant_role": "app"}),
        ),
        (
            "postgresql_database.owned",
            json!({"name": "crm", "owner": "app"}),
        ),
    ];
    let destroyed = |is_kept| {
        let role =
            json!({"name": "app", "skip_drop_role": is_kept, "skip_reassign_owned": is_kept});
        destroyed_with(("postgresql_role.app", role), &others)
    };
    assert_eq!(
        destroyed(false),
        ["postgresql_grant.own", "postgresql_grant_role.member"]
    );
    assert!(destroyed(true).is_empty());
}

#[test]
fn a_vault_mount_takes_what_lies_below_its_path() {
    let destroyed = destroyed_with(
        (
            "vault_mount.team",
            json!({"id": "org/team", "path": "org/team"}),
        ),
        &[
            ("vault_kv_secret.own", json!({"path": "org/team/db"})),
            ("vault_kv_secret_v2.own", json!({"mount": "org/team"})),
            (
                "vault_pki_secret_backend_role.own",
                json!({"backend": "org/team"}),
            ),
            ("vault_kv_secret.capital", json!({"path": "Org/Team/db"})),
            ("vault_kv_secret.longer", json!({"path": "org/team-2/db"})),
            ("vault_kv_secret_v2.shorter", json!({"mount": "team"})),
            (
                "vault_kv_secret_v2.namespace",
                json!({"mount": "org/team", "namespace": "eu"}),
            ),
            (
                "vault_jwt_auth_backend_role.auth",
                json!({"backend": "org/team"}),
            ),
        ],
    );
    assert_eq!(
        destroyed,
        [
            "vault_kv_secret.own",
            "vault_kv_secret_v2.own",
            "vault_pki_secret_backend_role.own"
        ]
    );
}

#[test]
fn a_vault_auth_method_takes_its_roles_but_not_those_of_an_engine_at_the_same_path() {
    let destroyed = destroyed_with(
        (
            "vault_auth_backend.aws",
            json!({"id": "aws", "path": "aws"}),
        ),
        &[
            ("vault_aws_auth_backend_role.own", json!({"backend": "aws"})),
            (
                "vault_aws_secret_backend_role.engine",
                json!({"backend": "aws"}),
            ),
            (
                "vault_generic_secret.engine",
                json!({"path": "aws/config/root"}),
            ),
        ],
    );
    assert_eq!(destroyed, ["vault_aws_auth_backend_role.own"]);
}

#[test]
fn an_aws_parent_takes_its_settings_in_its_own_region() {
    for (parent, name, child, attribute) in [
        (
            "backup_vault",
            "name",
            "backup_vault_policy",
            "backup_vault_name",
        ),
        (
            "cloudwatch_event_bus",
            "name",
            "cloudwatch_event_permission",
            "event_bus_name",
        ),
        (
            "dynamodb_table",
            "name",
            "dynamodb_contributor_insights",
            "table_name",
        ),
        (
            "ecs_cluster",
            "name",
            "ecs_cluster_capacity_providers",
            "cluster_name",
        ),
        (
            "opensearch_domain",
            "domain_name",
            "opensearch_domain_policy",
            "domain_name",
        ),
    ] {
        let (own, far) = (format!("aws_{child}.own"), format!("aws_{child}.far"));
        let destroyed = destroyed_with(
            (
                &format!("aws_{parent}.x"),
                json!({name: "main", "region": "eu-west-1"}),
            ),
            &[
                (&own, json!({attribute: "main", "region": "eu-west-1"})),
                (&far, json!({attribute: "main", "region": "us-east-1"})),
            ],
        );
        assert_eq!(destroyed, [own]);
    }
}

#[test]
fn an_aws_role_leaves_its_instance_profiles_empty() {
    let destroyed = destroyed_with(
        ("aws_iam_role.web", json!({"name": "web"})),
        &[
            (
                "aws_iam_instance_profile.own",
                json!({"name": "a", "role": "web"}),
            ),
            (
                "aws_iam_instance_profile.namesake",
                json!({"name": "web", "role": "b"}),
            ),
        ],
    );
    assert_eq!(destroyed, ["aws_iam_instance_profile.own"]);
}

#[test]
fn an_azure_nat_gateway_takes_its_own_associations() {
    let gateway = |name| {
        format!(
            "/subscriptions/1/resourceGroups/net/providers/Microsoft.Network/natGateways/{name}"
        )
    };
    let destroyed = destroyed_with(
        ("azurerm_nat_gateway.a", json!({"id": gateway("a")})),
        &[
            (
                "azurerm_nat_gateway_public_ip_association.own",
                json!({"nat_gateway_id": gateway("a")}),
            ),
            (
                "azurerm_nat_gateway_public_ip_association.other",
                json!({"nat_gateway_id": gateway("ab")}),
            ),
        ],
    );
    assert_eq!(destroyed, ["azurerm_nat_gateway_public_ip_association.own"]);
}

#[test]
fn a_firestore_database_takes_its_indexes_unless_it_is_abandoned() {
    let index = [(
        "google_firestore_index.own",
        json!({"database": "shop", "project": "p"}),
    )];
    let destroyed = |policy| {
        let database = json!({"name": "shop", "project": "p", "deletion_policy": policy});
        destroyed_with(("google_firestore_database.shop", database), &index)
    };
    assert_eq!(destroyed("DELETE"), ["google_firestore_index.own"]);
    assert!(destroyed("ABANDON").is_empty());
}

#[test]
fn postgresql_respells_encodings_and_instants() {
    let encoding = |configured| is_one_value("postgresql_database", "encoding", "UTF8", configured);
    assert!(encoding("utf8") && encoding("utf-8") && encoding("Unicode"));
    assert!(!encoding("LATIN1"));

    let stored = "2030-05-01 08:00:00+00";
    let expiry = |configured| is_one_value("postgresql_role", "valid_until", stored, configured);
    assert!(expiry("2030-05-01T10:00:00+02:00"));
    assert!(!expiry("2030-05-01T08:00:00+02:00"));
    assert!(
        !expiry("2030-05-01 08:00:00"),
        "the server's zone is not known"
    );
}

#[test]
fn vault_gives_a_ttl_back_in_seconds() {
    let ttl =
        |configured| is_one_value("vault_ssh_secret_backend_role", "ttl", "172800", configured);
    assert!(ttl("48h") && ttl("2d"));
    assert!(!ttl("48m") && !ttl("3d") && !ttl("d"));
}
