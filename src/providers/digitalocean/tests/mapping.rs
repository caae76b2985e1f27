//! From the API's form to the state's.

use wiremock::MockServer;

use super::{observe, refusal, stored, view};
use crate::model::{Alias, Live, Resource, Value};
use crate::providers::testing::{found, get, requests, serve, unreadable};
use crate::value;

#[tokio::test]
async fn plain_types_keep_their_arguments_and_nothing_else() {
    let region = value!({"slug": "fra1", "name": "Frankfurt 1"});
    for (kind, path, state, answer, expected) in [
        (
            "droplet",
            "droplets/1",
            value!({"public_networking": true}),
            value!({"droplet": {"id": 1, "name": "web", "region": region, "size": {"slug": "s-1"}, "features": ["ipv6"],
                "image": {"slug": "old"}, "networks": {"v4": [{"type": "private"}]}, "volume_ids": []}}),
            value!({"name": "web", "region": "fra1", "size": "s-1", "backups": false, "ipv6": true, "monitoring": false,
                "public_networking": false, "volume_ids": []}),
        ),
        (
            "domain",
            "domains/a.example",
            value!({"name": "A.example"}),
            value!({"domain": {"name": "a.example", "ttl": 1800, "zone_file": "$TTL"}}),
            value!({"name": "A.example"}),
        ),
        (
            "tag",
            "tags/Web",
            value!({}),
            value!({"tag": {"name": "Web", "resources": {}}}),
            value!({"name": "Web"}),
        ),
        (
            "volume",
            "volumes/a",
            value!({"description": "Uploads"}),
            value!({"volume": {"id": "a", "name": "data", "region": region, "size_gigabytes": 9, "description": "", "droplet_ids": [1]}}),
            value!({"name": "data", "region": "fra1", "size": 9}),
        ),
        (
            "vpc",
            "vpcs/a",
            value!({}),
            value!({"vpc": {"id": "a", "name": "site", "region": "fra1", "ip_range": "10.0.0.0/16", "default": true}}),
            value!({"name": "site", "region": "fra1", "ip_range": "10.0.0.0/16", "description": null}),
        ),
        (
            "ssh_key",
            "account/keys/1",
            value!({"public_key": "ssh-rsa AA\n"}),
            value!({"ssh_key": {"id": 1, "name": "deploy", "public_key": "ssh-rsa AA", "fingerprint": "0a"}}),
            value!({"name": "deploy", "public_key": "ssh-rsa AA\n"}),
        ),
        (
            "reserved_ip",
            "reserved_ips/192.0.2.1",
            value!({}),
            value!({"reserved_ip": {"ip": "192.0.2.1", "region": region, "droplet": null}}),
            value!({"region": "fra1", "droplet_id": 0}),
        ),
        (
            "floating_ip",
            "floating_ips/192.0.2.1",
            value!({}),
            value!({"floating_ip": {"ip": "192.0.2.1", "region": region, "droplet": {"id": 7}}}),
            value!({"region": "fra1", "droplet_id": 7}),
        ),
    ] {
        assert_eq!(view(kind, path, state, answer).await, expected, "{kind}");
    }
}

#[tokio::test]
async fn only_host_names_gain_a_final_dot() {
    for (kind, tag, data, expected) in [
        ("CNAME", "", "a.example", "a.example."),
        ("CNAME", "", "@", "@"),
        ("CAA", "issue", "ca.example", "ca.example."),
        (
            "CAA",
            "iodef",
            "mailto:a@example.com",
            "mailto:a@example.com",
        ),
        ("TXT", "", "a.example", "a.example"),
    ] {
        let answer = value!({"domain_record": {"id": 1, "name": "www", "type": kind, "tag": tag, "data": data}});
        let view = view(
            "record",
            "domains/a.example/records/1",
            value!({"domain": "a.example"}),
            answer,
        )
        .await;
        assert_eq!(view["value"].text(), expected);
    }
}

#[tokio::test]
async fn firewall_rules_take_the_states_ports_and_names() {
    let answer = value!({"firewall": {"id": "a", "name": "web",
        "inbound_rules": [{"protocol": "icmp", "ports": "0", "sources": {"tags": ["web"]}}],
        "outbound_rules": [{"protocol": "tcp", "ports": "0", "destinations": {"addresses": ["::/0"]}}]}});
    let view = view("firewall", "firewalls/a", value!({}), answer).await;
    let inbound = value!([{"protocol": "icmp", "action": "allow", "port_range": "", "source_tags": ["web"], "source_addresses": [],
        "source_droplet_ids": [], "source_kubernetes_ids": [], "source_load_balancer_uids": []}]);
    assert_eq!(view["inbound_rule"], inbound);
    let outbound = &view["outbound_rule"].items()[0];
    assert_eq!(
        (
            outbound["port_range"].text(),
            &outbound["destination_addresses"]
        ),
        ("all", &value!(["::/0"]))
    );
}

#[tokio::test]
async fn a_cluster_may_scale_by_itself_only_if_it_is_set_to() {
    let cluster = async |automatic: bool, version: &str| {
        let state = value!({"version": "1.9.1-do.0", "node_pool": [{"node_count": "2"}]});
        let answer = value!({"kubernetes_cluster": {"id": "a", "name": "jobs", "version": version, "auto_upgrade": automatic,
            "tags": ["k8s", "k8s:a", "jobs"], "routing_agent": {"enabled": true},
            "node_pools": [{"id": "b", "count": 9},
                {"id": "c", "count": 3, "auto_scale": automatic, "tags": ["terraform:default-node-pool"]}]}});
        view("kubernetes_cluster", "kubernetes/clusters/a", state, answer).await
    };
    let expected = value!({"name": "jobs", "version": "1.10.0-do.0", "auto_upgrade": true, "tags": ["jobs"], "control_plane_firewall": [],
        "node_pool": [{"auto_scale": true, "labels": null, "tags": [], "taint": []}]});
    assert_eq!(cluster(true, "1.10.0-do.0").await, expected);
    let manual = cluster(false, "1.10.0-do.0").await;
    assert_eq!(
        (
            manual["version"].text(),
            manual["node_pool"].items()[0]["node_count"].text()
        ),
        ("1.10.0-do.0", "3")
    );
}

#[tokio::test]
async fn a_database_gives_no_password_and_is_asked_only_for_what_is_stored() {
    let server = MockServer::start().await;
    let database = value!({"id": "a", "name": "blog", "engine": "mysql", "num_nodes": 2, "connection": {"password": "hidden"},
        "maintenance_window": {"day": "monday", "hour": "03:00:00"}});
    serve(&server, "/v2/databases/a", value!({"database": database})).await;
    serve(
        &server,
        "/v2/databases/a/sql_mode",
        value!({"sql_mode": "ANSI"}),
    )
    .await;
    let state = value!({"id": "a", "sql_mode": "TRADITIONAL", "eviction_policy": "", "maintenance_window": []});
    let observed = observe(&server, &[stored("database_cluster", state)]).await;
    let expected = value!({"name": "blog", "engine": "mysql", "node_count": 2, "sql_mode": "ANSI", "tags": null});
    assert_eq!(found(&observed.observations[0]), &expected);
}

#[tokio::test]
async fn project_members_that_the_token_cannot_see_have_not_left() {
    let server = MockServer::start().await;
    serve(
        &server,
        "/v2/projects/a",
        value!({"project": {"id": "a", "name": "shop", "purpose": "Other: Selling"}}),
    )
    .await;
    serve(
        &server,
        "/v2/projects/a/resources",
        value!({"resources": [{"urn": "do:domain:b"}], "meta": {"total": 1}}),
    )
    .await;
    serve(&server, "/v2/volumes", value!({"volumes": []})).await;
    get("/v2/droplets")
        .respond_with(refusal(403, "forbidden"))
        .mount(&server)
        .await;
    let state = value!({"id": "a", "resources": ["do:droplet:1", "do:volume:c"]});
    let observed = observe(&server, &[stored("project", state)]).await;
    let expected = value!({"name": "shop", "purpose": "Selling", "resources": ["do:domain:b", "do:droplet:1"]});
    assert_eq!(found(&observed.observations[0]), &expected);
    assert_eq!(observed.remarks.len(), 1);
}

#[tokio::test]
async fn a_balancers_size_and_members_follow_what_the_state_uses() {
    let balancer = async |state: Value, tag: &str| {
        let answer = value!({"load_balancer": {"id": "a", "name": "web", "size_unit": 3, "tag": tag, "droplet_ids": [1], "firewall": {}}});
        let view = view("loadbalancer", "load_balancers/a", state, answer).await;
        ["size", "size_unit", "droplet_ids", "firewall"]
            .iter()
            .map(|key| view[key].clone())
            .collect::<Value>()
    };
    assert_eq!(
        balancer(value!({"size": "lb-small"}), "").await,
        value!(["lb-medium", null, [1], []])
    );
    assert_eq!(
        balancer(value!({"size": "lb-small", "size_unit": 1}), "web").await,
        value!([null, 3, null, []])
    );
}

async fn secured_balancer() -> (MockServer, Resource) {
    let server = MockServer::start().await;
    let rules = value!([{"entry_port": 443, "certificate_id": "uuid"}]);
    serve(
        &server,
        "/v2/load_balancers/a",
        value!({"load_balancer": {"id": "a", "name": "web", "forwarding_rules": rules}}),
    )
    .await;
    (
        server,
        stored(
            "loadbalancer",
            value!({"id": "a", "forwarding_rule": [{"certificate_id": "shop"}]}),
        ),
    )
}

#[tokio::test]
async fn certificates_are_listed_once_and_go_by_name_or_uuid_as_the_state_does() {
    let (server, balancer) = secured_balancer().await;
    let certificate =
        value!({"id": "uuid", "name": "shop", "type": "lets_encrypt", "dns_names": ["a.example"]});
    serve(
        &server,
        "/v2/certificates",
        value!({"certificates": [certificate], "meta": {"total": 1}}),
    )
    .await;
    let old = |resource: Resource| Resource {
        schema_version: 0,
        ..resource
    };
    let certificate = |id: &str| stored("certificate", value!({"id": id}));
    let resources = [
        balancer.clone(),
        old(balancer),
        certificate("shop"),
        old(certificate("uuid")),
        certificate("x"),
    ];
    let observations = observe(&server, &resources).await.observations;

    let rule =
        |position: usize| found(&observations[position])["forwarding_rule"].items()[0].clone();
    assert_eq!(
        [
            rule(0)["certificate_id"].text(),
            rule(0)["certificate_name"].text()
        ],
        ["shop", "shop"]
    );
    assert_eq!(
        rule(1),
        value!({"entry_port": 443, "certificate_id": "uuid", "tls_passthrough": false})
    );
    assert_eq!(
        observations[1].related.aliases,
        [Alias {
            id: "uuid".into(),
            name: "shop".into()
        }]
    );
    assert_eq!(
        found(&observations[2]),
        &value!({"name": "shop", "type": "lets_encrypt", "domains": ["a.example"]})
    );
    assert_eq!(observations[3], observations[2]);
    assert_eq!(observations[4].live, Live::Missing);
    let expected = [
        "certificates?name=x&page=1&per_page=200",
        "certificates?page=1&per_page=200",
        "load_balancers/a",
    ];
    assert_eq!(
        requests(&server).await,
        expected.map(|path| format!("GET /v2/{path}"))
    );
}

#[tokio::test]
async fn forbidden_certificates_are_left_out_with_a_warning_and_failing_ones_are_no_pass() {
    let (server, balancer) = secured_balancer().await;
    get("/v2/certificates")
        .respond_with(refusal(403, "forbidden"))
        .up_to_n_times(1)
        .mount(&server)
        .await;
    get("/v2/certificates")
        .respond_with(refusal(500, "server_error"))
        .mount(&server)
        .await;
    let resources = [balancer];
    let observed = observe(&server, &resources).await;
    assert_eq!(
        found(&observed.observations[0])["forwarding_rule"],
        value!([{"entry_port": 443, "tls_passthrough": false}])
    );
    assert!(observed.remarks[0].message.contains("certificate:read"));
    assert!(unreadable(&observe(&server, &resources).await.observations[0]).contains("500"));
}
