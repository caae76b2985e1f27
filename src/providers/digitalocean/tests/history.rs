//! When drifted objects were last changed.

use wiremock::MockServer;

use super::{observe, observe_with, refusal, stored};
use crate::model::{Live, Value};
use crate::providers::testing::{Extras, get, requests, serve};
use crate::value;

const DRIFTED: Extras = Extras {
    unmanaged: false,
    drifted: true,
};

fn action(kind: &str, day: u8) -> Value {
    value!({"type": kind, "status": "completed", "started_at": format!("2026-03-0{day}T10:00:00Z"),
        "resource_type": "droplet", "resource_id": 1})
}

async fn with_droplet() -> MockServer {
    let server = MockServer::start().await;
    serve(
        &server,
        "/v2/droplets/1",
        value!({"droplet": {"id": 1, "name": "web"}}),
    )
    .await;
    server
}

/// The day and the person.
async fn last_changed(server: &MockServer, kind: &str) -> Option<String> {
    let mut observed = observe_with(server, &[stored(kind, value!({"id": "1"}))], DRIFTED).await;
    let observation = observed.observations.remove(0);
    assert!(!matches!(observation.live, Live::Unreadable(_)));
    let last = observation.related.last_changed?;
    Some(format!(
        "{} {}",
        last.at.strftime("%d"),
        last.by.unwrap_or_default()
    ))
}

#[tokio::test]
async fn the_latest_action_that_changed_something_counts() {
    let actions = value!([
        action("create", 1),
        action("rename", 2),
        action("resize", 3),
        action("backup", 4)
    ]);
    for (answer, expected) in [
        (value!({"actions": actions}), Some("03 ")),
        (value!({"actions": [action("create", 1)]}), None),
        (
            value!({"actions": actions, "links": {"pages": {"next": "/later"}}}),
            None,
        ),
    ] {
        let server = with_droplet().await;
        serve(&server, "/v2/droplets/1/actions", answer).await;
        assert_eq!(last_changed(&server, "droplet").await.as_deref(), expected);
    }
}

#[tokio::test]
async fn nothing_is_asked_without_drift_and_a_refused_trail_changes_nothing() {
    let server = with_droplet().await;
    observe(&server, &[stored("droplet", value!({"id": "1"}))]).await;
    assert_eq!(requests(&server).await, ["GET /v2/droplets/1"]);

    get("/v2/droplets/1/actions")
        .respond_with(refusal(403, "forbidden"))
        .mount(&server)
        .await;
    assert_eq!(last_changed(&server, "droplet").await, None);
}

#[tokio::test]
async fn the_accounts_actions_date_a_deleted_droplet() {
    let server = MockServer::start().await;
    get("/v2/droplets/1")
        .respond_with(refusal(404, "not_found"))
        .mount(&server)
        .await;
    let other = action("destroy", 6).with([("resource_id", 2.into())]);
    serve(
        &server,
        "/v2/actions",
        value!({"actions": [other, action("destroy", 5)]}),
    )
    .await;
    assert_eq!(last_changed(&server, "droplet").await.unwrap(), "05 ");
}

#[tokio::test]
async fn apps_databases_and_clusters_have_trails_of_their_own() {
    let server = MockServer::start().await;
    let cause = value!({"digitalocean_user_action": {"user": {"email": "ops@example.com"}}});
    let events = value!([{"event_type": "cluster_update", "create_time": "2026-03-02T10:00:00Z"},
        {"event_type": "cluster_maintenance_perform", "create_time": "2026-03-09T10:00:00Z"}]);
    for (path, answer) in [
        ("apps/1", value!({"app": {"id": "1", "spec": {}}})),
        (
            "apps/1/deployments",
            value!({"deployments": [{"created_at": "2026-03-01T10:00:00Z", "cause_details": cause}]}),
        ),
        (
            "databases/1",
            value!({"database": {"id": "1", "name": "a"}}),
        ),
        ("databases/1/events", value!({"events": events})),
        (
            "kubernetes/clusters/1",
            value!({"kubernetes_cluster": {"id": "1", "name": "a", "updated_at": "2026-03-03T10:00:00Z"}}),
        ),
    ] {
        serve(&server, &format!("/v2/{path}"), answer).await;
    }
    assert_eq!(
        last_changed(&server, "app").await.unwrap(),
        "01 ops@example.com"
    );
    assert_eq!(
        last_changed(&server, "database_cluster").await.unwrap(),
        "02 "
    );
    assert_eq!(
        last_changed(&server, "kubernetes_cluster").await.unwrap(),
        "03 "
    );
}
