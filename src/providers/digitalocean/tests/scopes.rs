//! What a token with few scopes is not shown.

use wiremock::{MockServer, ResponseTemplate};

use super::{observe, refusal, stored};
use crate::providers::Observed;
use crate::providers::testing::{found, get, json, requests, serve, unreadable};
use crate::value;

/// Two clusters whose tags come back empty, with this answer from the tags' own endpoint.
async fn untagged_clusters(of_tags: ResponseTemplate) -> (Observed, usize) {
    let server = MockServer::start().await;
    get("/v2/tags").respond_with(of_tags).mount(&server).await;
    let mut resources = Vec::new();
    for id in ["a", "b"] {
        let cluster = value!({"id": id, "name": id, "tags": [], "node_pools": [{"id": "p", "size": "s", "tags": []}]});
        serve(
            &server,
            &format!("/v2/kubernetes/clusters/{id}"),
            value!({"kubernetes_cluster": cluster}),
        )
        .await;
        let state =
            value!({"id": id, "tags": ["web"], "node_pool": [{"id": "p", "tags": ["web"]}]});
        resources.push(stored("kubernetes_cluster", state));
    }
    let observed = observe(&server, &resources).await;
    (observed, requests(&server).await.len())
}

#[tokio::test]
async fn hidden_fields_are_left_out_with_a_warning_after_one_request() {
    let (observed, requests) = untagged_clusters(refusal(403, "forbidden")).await;
    let view = found(&observed.observations[1]);
    let pool = &view["node_pool"].items()[0];
    assert_eq!(
        (view.get("tags"), pool.get("tags"), pool["size"].text()),
        (None, None, "s")
    );
    assert!(observed.remarks[0].message.contains("lacks tag:read"));
    assert_eq!(requests, 3);
}

#[tokio::test]
async fn with_the_scope_an_empty_field_is_a_change_and_a_failure_is_neither() {
    let (observed, _) = untagged_clusters(json(200, value!({"tags": []}))).await;
    assert_eq!(found(&observed.observations[0])["tags"], value!([]));
    assert!(observed.remarks.is_empty());

    let (observed, _) = untagged_clusters(refusal(500, "server_error")).await;
    assert!(unreadable(&observed.observations[0]).contains("500"));
}

#[tokio::test]
async fn an_assignment_whose_droplet_is_hidden_is_not_gone() {
    let server = MockServer::start().await;
    let address = value!({"ip": "192.0.2.1", "region": {"slug": "ams3"}, "droplet": null});
    serve(
        &server,
        "/v2/reserved_ips/192.0.2.1",
        value!({"reserved_ip": address}),
    )
    .await;
    get("/v2/droplets")
        .respond_with(refusal(403, "forbidden"))
        .mount(&server)
        .await;
    let state = value!({"ip_address": "192.0.2.1", "droplet_id": 7});
    let observed = observe(&server, &[stored("reserved_ip_assignment", state)]).await;
    assert!(unreadable(&observed.observations[0]).contains("droplet:read"));
}
