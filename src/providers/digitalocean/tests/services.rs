//! From the API's form to the state's: managed services, images and links.

use wiremock::MockServer;

use super::{observe, stored, view};
use crate::model::{Live, Value};
use crate::providers::testing::{found, requests, serve};
use crate::providers::view::only;
use crate::value;

#[tokio::test]
async fn what_is_in_a_database_cluster_gives_no_password() {
    let connection = value!({"password": "hidden"});
    for (kind, path, answer, expected) in [
        (
            "database_db",
            "databases/c/dbs/shop",
            value!({"db": {"name": "shop"}}),
            value!({"name": "shop"}),
        ),
        (
            "database_user",
            "databases/c/users/shop",
            value!({"user": {"name": "shop", "password": "hidden", "mysql_settings": {"auth_plugin": "native"}}}),
            value!({"name": "shop", "mysql_auth_plugin": "native"}),
        ),
        (
            "database_connection_pool",
            "databases/c/pools/shop",
            value!({"pool": {"name": "shop", "mode": "session", "size": 5, "db": "orders", "connection": connection}}),
            value!({"name": "shop", "mode": "session", "size": 5, "db_name": "orders", "user": null}),
        ),
        (
            "database_replica",
            "databases/c/replicas/shop",
            value!({"replica": {"name": "shop", "region": "ams3", "size": "large", "connection": connection}}),
            value!({"name": "shop", "region": "ams3", "size": "large", "tags": null}),
        ),
        (
            "database_firewall",
            "databases/c/firewall",
            value!({"rules": [{"uuid": "u", "type": "tag", "value": "a"}, {"type": "app", "value": "a"}]}),
            value!({"rule": [{"type": "tag", "value": "a"}, {"type": "app", "value": "a"}]}),
        ),
        (
            "database_firewall",
            "databases/c/firewall",
            value!({"rules": null}),
            value!({"rule": []}),
        ),
    ] {
        let state = value!({"cluster_id": "c", "name": "shop", "size": "small"});
        assert_eq!(view(kind, path, state, answer).await, expected, "{kind}");
    }
}

#[tokio::test]
async fn only_a_cache_may_be_upgraded_without_being_asked() {
    for (engines, version, audited) in [
        (["redis", "redis"], "7", false),
        (["redis", "valkey"], "8", false),
        (["redis", "redis"], "5", true),
        (["pg", "pg"], "7", true),
    ] {
        let state = value!({"engine": engines[0], "version": "6"});
        let answer = value!({"database": {"id": "a", "name": "a", "engine": engines[1], "version": version}});
        let view = view("database_cluster", "databases/a", state, answer).await;
        assert_eq!(view.get("version").is_some(), audited, "{view}");
    }
}

#[tokio::test]
async fn images_peerings_and_monitors_keep_their_arguments() {
    let receivers =
        value!({"email": null, "slack": [{"channel": "#ops", "url": "https://hook.example"}]});
    let block =
        value!([{"email": [], "slack": [{"channel": "#ops", "url": "https://hook.example"}]}]);
    let parse = |json: &str| serde_json::from_str::<Value>(json).unwrap();
    for (kind, path, answer, expected) in [
        (
            "custom_image",
            "images/1",
            value!({"image": {"id": 1, "name": "base", "regions": ["ams3"], "distribution": "Debian", "status": "available"}}),
            value!({"name": "base", "regions": ["ams3"], "distribution": "Debian", "description": null, "tags": null}),
        ),
        (
            "droplet_snapshot",
            "snapshots/1",
            value!({"snapshot": {"id": "1", "name": "golden", "regions": ["ams3"], "tags": ["a"]}}),
            value!({"name": "golden"}),
        ),
        (
            "volume_snapshot",
            "snapshots/a",
            value!({"snapshot": {"id": "a", "name": "monday", "regions": ["ams3"], "tags": ["a"]}}),
            value!({"name": "monday", "tags": ["a"]}),
        ),
        (
            "vpc_peering",
            "vpc_peerings/a",
            value!({"vpc_peering": {"id": "a", "name": "sites", "vpc_ids": ["b", "c"], "status": "ACTIVE"}}),
            value!({"name": "sites", "vpc_ids": ["b", "c"]}),
        ),
        (
            "monitor_alert",
            "monitoring/alerts/a",
            value!({"policy": {"uuid": "a", "type": "cpu", "value": parse("0.7"), "entities": ["1"], "alerts": receivers}}),
            value!({"type": "cpu", "value": parse("0.699999988079071"), "entities": ["1"], "tags": null, "alerts": block}),
        ),
        (
            "uptime_check",
            "uptime/checks/a",
            value!({"check": {"id": "a", "name": "shop", "target": "a.example", "regions": ["eu_west"], "enabled": false}}),
            value!({"name": "shop", "target": "a.example", "regions": ["eu_west"], "enabled": false}),
        ),
        (
            "uptime_alert",
            "uptime/checks/c/alerts/a",
            value!({"alert": {"id": "a", "name": "slow", "threshold": 800, "notifications": receivers}}),
            value!({"name": "slow", "threshold": 800, "notifications": block}),
        ),
    ] {
        let state = value!({"check_id": "c"});
        assert_eq!(view(kind, path, state, answer).await, expected, "{kind}");
    }
}

#[tokio::test]
async fn a_pools_count_is_audited_unless_it_scales_by_itself() {
    let pool = async |automatic: bool| {
        let answer = value!({"node_pool": {"id": "p", "name": "jobs", "count": 3, "auto_scale": automatic,
            "tags": ["k8s:worker", "jobs"], "taints": [{"key": "a", "value": "b", "effect": "NoSchedule"}]}});
        let state = value!({"cluster_id": "c", "node_count": 0});
        view(
            "kubernetes_node_pool",
            "kubernetes/clusters/c/node_pools/p",
            state,
            answer,
        )
        .await
    };
    let expected = value!({"name": "jobs", "auto_scale": false, "node_count": 3, "labels": null, "tags": ["jobs"],
        "taint": [{"key": "a", "value": "b", "effect": "NoSchedule"}]});
    assert_eq!(pool(false).await, expected);
    assert_eq!(pool(true).await.get("node_count"), None);
}

#[tokio::test]
async fn a_default_pool_without_a_stored_count_is_held_against_its_actual_one() {
    let state = value!({"node_pool": [{"id": "p", "node_count": 0}], "rdma_shared_device_plugin": [{"enabled": true}]});
    let answer = value!({"kubernetes_cluster": {"id": "a", "name": "a", "node_pools": [{"id": "p", "count": 2}],
        "rdma_shared_dev_plugin": {"enabled": false}}});
    let view = view("kubernetes_cluster", "kubernetes/clusters/a", state, answer).await;
    let pool = only(&view["node_pool"]);
    assert_eq!(
        (pool.get("node_count"), pool["actual_node_count"].text()),
        (None, "2")
    );
    assert_eq!(
        view["rdma_shared_device_plugin"],
        value!([{"enabled": false}])
    );
}

#[tokio::test]
async fn an_apps_objects_become_blocks_and_its_plurals_singulars() {
    let app = async |state: Value| {
        let answer = value!({"app": {"id": "a", "project_id": "p", "spec": {"name": "shop",
            "domains": [{"domain": "a.example", "type": "PRIMARY"}],
            "ingress": {"rules": [{"cors": {"allow_origins": [{"exact": "a"}, {"regex": "b"}]}}]},
            "services": [{"name": "web", "github": {"repo": "a/b"}, "envs": [{"key": "A", "value": "1"}]}]}}});
        only(&view("app", "apps/a", state, answer).await["spec"]).clone()
    };
    let spec = app(value!({})).await;
    let service = only(&spec["service"]);
    assert_eq!(
        service["github"],
        value!([{"repo": "a/b", "branch": null, "deploy_on_push": null}])
    );
    assert_eq!(
        service["env"],
        value!([{"key": "A", "value": "1", "scope": null, "type": null}])
    );
    assert_eq!([&service["image"], &spec["worker"]], [&value!([]); 2]);
    let cors = only(&only(&only(&spec["ingress"])["rule"])["cors"]);
    assert_eq!(
        cors["allow_origins"],
        value!([{"exact": "a", "prefix": null, "regex": "b"}])
    );
    assert_eq!(
        (&spec["domains"], spec.get("domain")),
        (&value!(["a.example"]), None)
    );

    let spec = app(value!({"spec": [{"domain": [{"name": "b.example"}]}]})).await;
    assert_eq!(
        spec["domain"],
        value!([{"name": "a.example", "type": "PRIMARY", "wildcard": null, "zone": null}])
    );
}

#[tokio::test]
async fn registries_share_the_accounts_subscription() {
    let server = MockServer::start().await;
    for name in ["a", "b"] {
        let registry =
            value!({"registry": {"name": name, "region": "ams3", "storage_usage_bytes": 9}});
        serve(&server, &format!("/v2/registries/{name}"), registry).await;
    }
    serve(
        &server,
        "/v2/registries/subscription",
        value!({"subscription": {"tier": {"slug": "basic"}}}),
    )
    .await;
    let resources = ["a", "b"].map(|id| stored("container_registry", value!({"id": id})));
    let observed = observe(&server, &resources).await;
    let expected = value!({"name": "b", "region": "ams3", "subscription_tier_slug": "basic"});
    assert_eq!(found(&observed.observations[1]), &expected);
    assert_eq!(requests(&server).await.len(), 3);
}

#[tokio::test]
async fn a_cdn_endpoint_names_its_certificate() {
    for (id, name) in [
        ("uuid", "shop"),
        ("needs-cloudflare-cert", "needs-cloudflare-cert"),
    ] {
        let server = MockServer::start().await;
        let endpoint = value!({"id": "a", "origin": "a.example", "ttl": 60, "certificate_id": id});
        serve(
            &server,
            "/v2/cdn/endpoints/a",
            value!({"endpoint": endpoint}),
        )
        .await;
        serve(
            &server,
            "/v2/certificates",
            value!({"certificates": [{"id": "uuid", "name": "shop"}]}),
        )
        .await;
        let observed = observe(&server, &[stored("cdn", value!({"id": "a"}))]).await;
        let expected = value!({"origin": "a.example", "ttl": 60, "custom_domain": null, "certificate_id": name,
            "certificate_name": name});
        assert_eq!(found(&observed.observations[0]), &expected);
    }
}

#[tokio::test]
async fn project_resources_hold_only_their_own_members() {
    let state = value!({"project": "p", "resources": ["do:droplet:1", "do:droplet:2", "do:reservedip:192.0.2.1"]});
    let answer = value!({"resources": [{"urn": "do:droplet:1"}, {"urn": "do:droplet:9"}, {"urn": "do:floatingip:192.0.2.1"}]});
    assert_eq!(
        view("project_resources", "projects/p/resources", state, answer).await,
        value!({"resources": ["do:droplet:1", "do:floatingip:192.0.2.1"]})
    );
}

#[tokio::test]
async fn a_link_is_gone_once_it_leads_elsewhere_and_an_image_once_it_says_so() {
    let server = MockServer::start().await;
    let address = value!({"ip": "192.0.2.1", "region": {"slug": "ams3"}, "droplet": {"id": 7}});
    serve(
        &server,
        "/v2/reserved_ips/192.0.2.1",
        value!({"reserved_ip": address}),
    )
    .await;
    serve(
        &server,
        "/v2/floating_ips/192.0.2.1",
        value!({"floating_ip": address}),
    )
    .await;
    serve(
        &server,
        "/v2/volumes/v",
        value!({"volume": {"id": "v", "name": "data", "droplet_ids": [7]}}),
    )
    .await;
    serve(
        &server,
        "/v2/images/1",
        value!({"image": {"id": 1, "name": "base", "status": "deleted"}}),
    )
    .await;
    serve(&server, "/v2/droplets", value!({"droplets": []})).await;
    let live = async |kind, state| {
        observe(&server, &[stored(kind, state)])
            .await
            .observations
            .remove(0)
            .live
    };
    for kind in [
        "reserved_ip_assignment",
        "floating_ip_assignment",
        "volume_attachment",
    ] {
        let state = |droplet: u64| value!({"ip_address": "192.0.2.1", "volume_id": "v", "droplet_id": droplet});
        assert_eq!(live(kind, state(7)).await, Live::Found(value!({})));
        assert_eq!(live(kind, state(8)).await, Live::Missing);
    }
    assert_eq!(
        live("custom_image", value!({"id": "1"})).await,
        Live::Missing
    );
}
