//! What `--unmanaged` reports, and what it costs.

use std::collections::BTreeSet;

use wiremock::matchers::{any, query_param};
use wiremock::{Mock, MockServer};

use super::{observe_with, refusal, stored};
use crate::model::{Resource, UnmanagedObject, Value};
use crate::providers::Observed;
use crate::providers::testing::{Extras, get, json, requests, serve};
use crate::value;

/// Every collection is empty but those in `listings`, and those that `server` already serves.
async fn survey(
    server: &MockServer,
    listings: &[(&str, Value)],
    resources: &[Resource],
) -> Observed {
    for (path, answer) in listings {
        serve(server, &format!("/v2/{path}"), answer.clone()).await;
    }
    let empty = json(200, value!({"meta": {"total": 0}}));
    Mock::given(any()).respond_with(empty).mount(server).await;
    observe_with(
        server,
        resources,
        Extras {
            unmanaged: true,
            drifted: false,
        },
    )
    .await
}

/// `TYPE.ID IMPORT-ID` of each unmanaged object.
fn lines(observed: &Observed) -> Vec<String> {
    let line = |object: &UnmanagedObject| {
        let name = object.type_name.trim_start_matches("digitalocean_");
        format!(
            "{name}.{} {}",
            object.id,
            object.import_id.as_deref().unwrap_or("-")
        )
    };
    observed.unmanaged.iter().map(line).collect()
}

async fn strays(listings: &[(&str, Value)], resources: &[Resource]) -> Vec<String> {
    let observed = survey(&MockServer::start().await, listings, resources).await;
    assert_eq!(observed.failed_listings, [""; 0]);
    lines(&observed)
}

#[tokio::test]
async fn each_collection_is_listed_once_for_the_audit_and_the_search_alike() {
    let server = MockServer::start().await;
    let gpus = json(200, value!({"droplets": [{"id": 3, "name": "train"}]}));
    get("/v2/droplets")
        .and(query_param("type", "gpus"))
        .respond_with(gpus)
        .mount(&server)
        .await;
    let droplets = value!({"droplets": [{"id": 1, "name": "web"}, {"id": 2, "name": "web"}]});
    let observed = survey(
        &server,
        &[("droplets", droplets)],
        &[stored("droplet", value!({"id": "1"}))],
    )
    .await;
    assert_eq!(lines(&observed), ["droplet.2 2", "droplet.3 3"]);
    let requests = requests(&server).await;
    assert_eq!(
        (requests.len(), BTreeSet::from_iter(&requests).len()),
        (22, 22)
    );
    assert!(
        observed.remarks[0]
            .message
            .contains("Spaces buckets were not listed")
    );
}

#[tokio::test]
async fn defaults_and_objects_held_under_another_name_are_managed() {
    let address = |ip: &str| value!({"ip": ip, "region": {"slug": "ams3"}});
    let listings = [
        (
            "vpcs",
            value!({"vpcs": [{"id": "d", "name": "d", "default": true}, {"id": "v", "name": "v"}]}),
        ),
        (
            "projects",
            value!({"projects": [{"id": "p", "name": "p", "is_default": true}]}),
        ),
        (
            "reserved_ips",
            value!({"reserved_ips": [address("192.0.2.1"), address("192.0.2.2")]}),
        ),
        (
            "certificates",
            value!({"certificates": [{"id": "renewed", "name": "shop"}, {"id": "c", "name": "{key}"}]}),
        ),
        (
            "tags",
            value!({"tags": [{"name": "Web"}, {"name": "k8s:worker"}, {"name": "old"}]}),
        ),
        (
            "images",
            value!({"images": [{"id": 1, "name": "a", "type": "backup"}, {"id": 2, "name": "b", "type": "custom"},
            {"id": 3, "name": "c", "type": "snapshot"}]}),
        ),
        (
            "snapshots",
            value!({"snapshots": [{"id": "3", "name": "c", "resource_type": "droplet"}]}),
        ),
    ];
    let resources = [
        stored("floating_ip", value!({"id": "192.0.2.1"})),
        stored("certificate", value!({"id": "shop"})),
        stored(
            "firewall",
            value!({"id": "f", "inbound_rule": [{"source_tags": ["web"]}]}),
        ),
    ];
    let expected = [
        "certificate.{key} {key}",
        "custom_image.2 -",
        "droplet_snapshot.3 3",
        "reserved_ip.192.0.2.2 192.0.2.2",
        "tag.old old",
        "vpc.v v",
    ];
    assert_eq!(strays(&listings, &resources).await, expected);
}

#[tokio::test]
async fn children_are_listed_below_managed_parents_whose_engine_has_them() {
    let server = MockServer::start().await;
    let cluster = |id: &str, engine: &str| value!({"id": id, "name": id, "engine": engine});
    let listings = [
        (
            "databases",
            value!({"databases": [cluster("c", "mysql"), cluster("cache", "valkey"), cluster("stray", "pg")]}),
        ),
        (
            "databases/c/users",
            value!({"users": [{"name": "doadmin", "role": "primary"}, {"name": "api"}, {"name": "bi"}]}),
        ),
        (
            "databases/c/dbs",
            value!({"dbs": [{"name": "defaultdb"}, {"name": "api"}]}),
        ),
    ];
    let resources = [
        stored("database_cluster", value!({"id": "c"})),
        stored("database_cluster", value!({"id": "cache"})),
        stored(
            "database_user",
            value!({"id": "c/user/api", "cluster_id": "c", "name": "api"}),
        ),
    ];
    let observed = survey(&server, &listings, &resources).await;
    let expected = [
        "database_cluster.stray stray",
        "database_db.c/database/api c,api",
        "database_user.c/user/bi c,bi",
    ];
    assert_eq!(lines(&observed), expected);
    let mut below = requests(&server).await;
    below.retain(|line| line.contains("/databases/"));
    assert_eq!(
        below,
        ["dbs", "replicas", "users"].map(|name| format!("GET /v2/databases/c/{name}"))
    );
}

#[tokio::test]
async fn records_that_managed_objects_make_are_managed() {
    let record = |id: u64, kind: &str, name: &str, data: &str| value!({"id": id, "type": kind, "name": name, "data": data});
    let records = value!([
        record(1, "NS", "@", "ns1.example"),
        record(2, "A", "@", "192.0.2.1"),
        record(3, "A", "@", "192.0.2.2"),
        record(4, "CNAME", "shop", "app.example"),
        record(5, "NS", "lab", "ns1.example"),
        record(6, "A", "www", "192.0.2.1")
    ]);
    let listings = [
        ("domains", value!({"domains": [{"name": "a.example"}]})),
        (
            "domains/a.example/records",
            value!({"domain_records": records}),
        ),
    ];
    let resources = [
        stored(
            "domain",
            value!({"id": "a.example", "ip_address": "192.0.2.1"}),
        ),
        stored(
            "loadbalancer",
            value!({"id": "l", "ip": "192.0.2.2", "forwarding_rule": [{"certificate_name": "shop"}]}),
        ),
        stored(
            "app",
            value!({"id": "a", "spec": [{"domain": [{"name": "shop.a.example", "zone": "a.example"}]}]}),
        ),
    ];
    assert_eq!(
        strays(&listings, &resources).await,
        ["record.5 a.example,5", "record.6 a.example,6"]
    );
}

#[tokio::test]
async fn what_a_living_cluster_or_an_autoscale_pool_keeps_is_not_reported() {
    let tagged = |id: &str, name: &str, cluster: &str| value!({"id": id, "name": name, "tags": [format!("k8s:{cluster}")]});
    let cluster =
        value!({"id": "c", "name": "c", "node_pools": [{"nodes": [{"droplet_id": "1"}]}]});
    let listings = [
        (
            "kubernetes/clusters",
            value!({"kubernetes_clusters": [cluster]}),
        ),
        (
            "kubernetes/clusters/c/destroy_with_associated_resources",
            value!({"load_balancers": [{"id": "l"}]}),
        ),
        (
            "droplets",
            value!({"droplets": [{"id": 1, "name": "node"}, {"id": 2, "name": "scaled"}]}),
        ),
        (
            "droplets/autoscale/p/members",
            value!({"droplets": [{"droplet_id": 2}]}),
        ),
        (
            "load_balancers",
            value!({"load_balancers": [{"id": "l", "name": "l"}]}),
        ),
        (
            "volumes",
            value!({"volumes": [tagged("own", "a", "c"), tagged("left", "b", "deleted")]}),
        ),
        (
            "firewalls",
            value!({"firewalls": [tagged("own", "k8s-c-worker", "c"), tagged("added", "office", "c")]}),
        ),
    ];
    let resources = [stored("droplet_autoscale", value!({"id": "p"}))];
    let expected = [
        "firewall.added added",
        "kubernetes_cluster.c c",
        "volume.left left",
    ];
    assert_eq!(strays(&listings, &resources).await, expected);
}

#[tokio::test]
async fn without_the_clusters_their_nodes_are_not_called_unmanaged() {
    let server = MockServer::start().await;
    get("/v2/kubernetes/clusters")
        .respond_with(refusal(403, "forbidden"))
        .mount(&server)
        .await;
    let listings = [
        (
            "droplets",
            value!({"droplets": [{"id": 1, "name": "node"}]}),
        ),
        ("vpcs", value!({"vpcs": [{"id": "v", "name": "v"}]})),
    ];
    let observed = survey(&server, &listings, &[]).await;
    assert_eq!(lines(&observed), ["vpc.v v"]);
    assert!(observed.failed_listings[0].starts_with("digitalocean_droplet: the API answered 403"));
}
