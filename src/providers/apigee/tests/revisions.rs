use wiremock::matchers::query_param;

use super::*;
use crate::model::Revisions;
use crate::providers::testing::{found, serve, unreadable};

const NAMES: [&str; 4] = ["a", "b", "c", "d"];

fn edge_bundle(name: &str) -> Value {
    value!({"name": name, "revision": ["1", "10", "2", "9"], "metaData": {"createdAt": 1, "lastModifiedAt": 5}})
}

fn x_bundle(name: &str) -> Value {
    edge_bundle(name).with([(
        "metaData",
        value!({"createdAt": "1", "lastModifiedAt": "5"}),
    )])
}

/// An environment or a proxy in Edge's answers.
fn running(name: &str, revisions: &[&str]) -> Value {
    let revisions = revisions
        .iter()
        .map(|revision| value!({"name": revision, "state": "deployed"}));
    value!({"name": name, "revision": Value::from_iter(revisions)})
}

fn x_deployment(name: &str, environment: &str, revision: &str) -> Value {
    let account = "projects/-/serviceAccounts/run@example.com";
    value!({"apiProxy": name, "environment": environment, "revision": revision, "serviceAccount": account})
}

async fn edge_with(environments: Value) -> MockServer {
    let server = MockServer::start().await;
    serve(&server, &at("apis/a"), edge_bundle("a")).await;
    serve(
        &server,
        &at("apis/a/deployments"),
        value!({"name": "a", "environment": environments}),
    )
    .await;
    server
}

#[tokio::test]
async fn a_deployment_knows_the_newest_revision_and_who_runs_which() {
    let server = edge_with(value!([
        running("dev", &["9"]),
        running("test", &["10", "2"])
    ]))
    .await;
    let resources = [
        with_ids("apigee_proxy", &["a"]),
        with_ids("apigee_proxy_deployment", &["dev:a"]),
    ];
    let observations = observe(&server, &resources.concat()).await;
    assert_eq!(found(&observations[0]), &value!({"revision": 10}));
    assert_eq!(
        found(&observations[1]),
        &value!({"revision": 9, "service_account": ""})
    );
    let Revisions {
        newest,
        listed_last,
        deployed,
        ..
    } = observations[1].related.revisions.clone().unwrap();
    assert_eq!((newest, listed_last), (Some(10), Some(9)));
    assert_eq!(
        deployed,
        [("dev".into(), vec![9]), ("test".into(), vec![2, 10])].into()
    );
    assert_eq!(asked(&server).await, ["apis/a", "apis/a/deployments"]);
}

#[tokio::test]
async fn the_providers_own_path_settles_none_and_several() {
    let server = edge_with(value!([running("test", &["2", "10"])])).await;
    let own = |environment| {
        get(&at(&format!(
            "environments/{environment}/apis/a/deployments"
        )))
    };
    let several = running("a", &["10", "2"]).with([("environment", "test".into())]);
    own("test")
        .respond_with(json(200, several))
        .mount(&server)
        .await;
    own("edge")
        .respond_with(edge_refusal(400, "distribution.ApplicationNotDeployed"))
        .mount(&server)
        .await;
    own("x")
        .respond_with(json(200, value!({})))
        .mount(&server)
        .await;
    own("refused")
        .respond_with(edge_refusal(400, "distribution.Other"))
        .mount(&server)
        .await;
    own("odd")
        .respond_with(json(200, value!({"status": "ok"})))
        .mount(&server)
        .await;
    let ids = ["test:a", "edge:a", "x:a", "refused:a", "odd:a"];
    let observations = observe(&server, &with_ids("apigee_proxy_deployment", &ids)).await;
    assert_eq!(found(&observations[0])["revision"], value!(2));
    assert_eq!(
        [&observations[1].live, &observations[2].live],
        [&Live::Missing; 2]
    );
    assert!(unreadable(&observations[3]).contains("400"));
    assert!(unreadable(&observations[4]).contains("lacks `deployments`"));
}

#[tokio::test]
async fn edge_lists_all_deployments_of_proxies_but_not_of_shared_flows() {
    let server = MockServer::start().await;
    for collection in ["apis", "sharedflows"] {
        serve(&server, &at(collection), value!(NAMES)).await;
        for name in NAMES {
            serve(
                &server,
                &at(&format!("{collection}/{name}")),
                edge_bundle(name),
            )
            .await;
        }
    }
    for name in NAMES {
        let answer = value!({"name": name, "environment": [running("dev", &["1"])]});
        serve(
            &server,
            &at(&format!("sharedflows/{name}/deployments")),
            answer,
        )
        .await;
    }
    let all = value!({"name": "acme", "environment": [{"name": "dev", "aPIProxy": NAMES.map(|name| running(name, &["2"]))}]});
    get(&at("deployments"))
        .and(query_param("includeServerStatus", "false"))
        .respond_with(json(200, all))
        .mount(&server)
        .await;
    let ids = ["dev:a", "dev:b", "dev:c", "dev:d"];
    let resources = [
        with_ids("apigee_proxy_deployment", &ids),
        with_ids("apigee_shared_flow_deployment", &ids),
    ];
    let observations = observe(&server, &resources.concat()).await;
    let revisions: String = observations
        .iter()
        .map(|observation| found(observation)["revision"].text())
        .collect();
    assert_eq!(revisions, "22221111");
    assert_eq!(asked(&server).await.len(), (1 + 4 + 1) + (1 + 4 + 4));
}

#[tokio::test]
async fn x_takes_two_requests_for_any_number_of_shared_flows() {
    let server = MockServer::start().await;
    serve(
        &server,
        &at("sharedflows"),
        value!({"sharedFlows": NAMES.map(x_bundle)}),
    )
    .await;
    serve(
        &server,
        &at("deployments"),
        value!({"deployments": NAMES.map(|name| x_deployment(name, "dev", "2"))}),
    )
    .await;
    let deployments = with_ids(
        "apigee_shared_flow_deployment",
        &["dev:a", "dev:b", "dev:c", "dev:d"],
    );
    let observations = observe(
        &server,
        &[deployments, with_ids("apigee_shared_flow", &NAMES)].concat(),
    )
    .await;
    assert!(all_found(&observations));
    assert_eq!(
        found(&observations[0]),
        &value!({"revision": 2, "service_account": "run@example.com"})
    );
    let listings = [
        "deployments?sharedFlows=true",
        "sharedflows?includeRevisions=true&includeMetaData=true",
    ];
    assert_eq!(asked(&server).await, listings);
}

#[tokio::test]
async fn googles_deployment_is_one_of_a_certain_revision() {
    let server = MockServer::start().await;
    serve(&server, &at("apis/a"), x_bundle("a")).await;
    serve(
        &server,
        &at("apis/a/deployments"),
        value!({"deployments": [x_deployment("a", "dev", "2")]}),
    )
    .await;
    let replaced = at("environments/dev/apis/a/revisions/1/deployments");
    get(&replaced)
        .respond_with(x_refusal(404, "NOT_FOUND"))
        .mount(&server)
        .await;
    let deployment = |revision| {
        let id =
            format!("organizations/acme/environments/dev/apis/a/revisions/{revision}/deployments");
        let attributes = value!({"id": id, "revision": revision});
        resource("google_apigee_api_deployment", attributes)
    };
    let proxy = google("api", "apis/a");
    let observations =
        observe_for_google(&server, &[proxy, deployment("2"), deployment("1")]).await;
    assert_eq!(found(&observations[0])["latest_revision_id"], value!("10"));
    assert_eq!(found(&observations[1])["revision"], value!("2"));
    assert_eq!(observations[2].live, Live::Missing);
}

#[tokio::test]
async fn a_deployment_shares_the_fate_of_its_proxy() {
    let server = MockServer::start().await;
    get(&at("apis/gone"))
        .respond_with(x_refusal(404, "NOT_FOUND"))
        .mount(&server)
        .await;
    get(&at("apis/hidden"))
        .respond_with(x_refusal(403, "PERMISSION_DENIED"))
        .mount(&server)
        .await;
    let observations = observe(
        &server,
        &with_ids("apigee_proxy_deployment", &["dev:gone", "dev:hidden"]),
    )
    .await;
    assert_eq!(observations[0].live, Live::Missing);
    assert!(unreadable(&observations[1]).contains("403"));
}
