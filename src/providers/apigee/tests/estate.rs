//! Many objects at once: what they cost, who changed them last, and what no state holds.

use wiremock::matchers::{query_param, query_param_is_missing};

use super::*;
use crate::model::UnmanagedObject;
use crate::providers::testing::serve;

const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];
const UNMANAGED: Extras = Extras {
    unmanaged: true,
    drifted: false,
};

#[tokio::test]
async fn each_collection_is_listed_once() {
    let (server, mut resources) = (MockServer::start().await, Vec::new());
    let collections = [
        (
            "endpoint_attachment",
            "endpointAttachments",
            "endpointAttachments",
        ),
        (
            "envgroup_attachment",
            "envgroups/g/attachments",
            "environmentGroupAttachments",
        ),
        (
            "environment_keyvaluemaps_entries",
            "environments/dev/keyvaluemaps/m/entries",
            "keyValueEntries",
        ),
        (
            "instance_attachment",
            "instances/i/attachments",
            "attachments",
        ),
        ("nat_address", "instances/i/natAddresses", "natAddresses"),
        ("instance", "instances", "instances"),
    ];
    for (type_name, path, key) in collections {
        let objects = value!(NAMES.map(|name| value!({"name": name})));
        serve(&server, &at(path), Value::object([(key, objects)])).await;
        resources.extend(NAMES.map(|name| google(type_name, &format!("{path}/{name}"))));
    }
    assert!(all_found(&observe_for_google(&server, &resources).await));
    assert_eq!(asked(&server).await.len(), collections.len());
}

#[tokio::test]
async fn developers_are_listed_once_for_themselves_and_for_apps_that_x_pages_by_token() {
    let server = MockServer::start().await;
    let developer = |name| value!({"email": name, "developerId": name, "createdAt": "1"});
    serve(
        &server,
        &at("developers"),
        value!({"developer": NAMES.map(developer)}),
    )
    .await;
    let app =
        |owner| value!({"appId": owner, "name": "shop", "developerId": owner, "createdAt": "1"});
    get(&at("apps"))
        .and(query_param_is_missing("pageToken"))
        .respond_with(json(
            200,
            value!({"app": [app("a")], "nextPageToken": "next"}),
        ))
        .mount(&server)
        .await;
    serve(&server, &at("apps"), value!({"app": NAMES.map(app)})).await;
    let resources = [
        NAMES.map(|name| google("developer", &format!("developers/{name}"))),
        NAMES.map(|name| google("developer_app", &format!("developers/{name}/apps/shop"))),
    ];
    assert!(all_found(
        &observe_for_google(&server, &resources.concat()).await
    ));
    let listings = [
        "apps?expand=true&includeCred=true",
        "apps?expand=true&includeCred=true&pageToken=next",
        "developers?expand=true",
    ];
    assert_eq!(asked(&server).await, listings);
}

#[tokio::test]
async fn only_what_has_drifted_has_a_last_change_and_that_costs_no_request() {
    let server = MockServer::start().await;
    let product =
        value!({"name": "gold", "lastModifiedAt": 86_400_000, "lastModifiedBy": "ops@example.com"});
    serve(&server, &at("apiproducts/gold"), product).await;
    let gold = [google("api_product", "apiproducts/gold")];
    assert_eq!(
        observe_for_google(&server, &gold).await[0]
            .related
            .last_changed,
        None
    );

    let drifted = Extras {
        drifted: true,
        ..Extras::default()
    };
    let observed = observe_for_google_with(&server, &gold, drifted).await;
    let last = observed.observations[0]
        .related
        .last_changed
        .as_ref()
        .unwrap();
    assert_eq!(last.at.to_string(), "1970-01-02T00:00:00Z");
    assert_eq!(last.by.as_deref(), Some("ops@example.com"));
    assert_eq!(asked(&server).await, ["apiproducts/gold"; 2]);
}

/// The environment `dev` has the target servers `kept` and `old`, and these deployments.
async fn with_dev(proxies: Value, shared_flows: Value) -> MockServer {
    let server = MockServer::start().await;
    let deployments = at("environments/dev/deployments");
    get(&deployments)
        .and(query_param("sharedFlows", "true"))
        .respond_with(json(200, shared_flows))
        .mount(&server)
        .await;
    serve(&server, &deployments, proxies).await;
    serve(
        &server,
        &at("environments/dev/targetservers"),
        value!(["kept", "old"]),
    )
    .await;
    server
}

fn imports(observed: &Observed) -> Vec<String> {
    let import = |object: &UnmanagedObject| {
        format!(
            "{} {}",
            object.type_name,
            object.import_id.as_ref().unwrap()
        )
    };
    observed.unmanaged.iter().map(import).collect()
}

#[tokio::test]
async fn what_no_state_holds_in_an_environment_in_use_is_unmanaged() {
    let running = |name| value!({"apiProxy": name, "environment": "dev", "revision": "2"});
    let server = with_dev(
        value!({"deployments": [running("own"), running("stray")]}),
        value!({}),
    )
    .await;
    let resources = [
        google("target_server", "environments/dev/targetservers/kept"),
        google("api", "apis/own"),
        // That it now runs another revision is drift, not an unmanaged object.
        google(
            "api_deployment",
            "environments/dev/apis/own/revisions/1/deployments",
        ),
    ];
    let observed = observe_for_google_with(&server, &resources, UNMANAGED).await;
    let expected = [
        "google_apigee_api organizations/acme/apis/stray",
        "google_apigee_api_deployment organizations/acme/environments/dev/apis/stray/revisions/2/deployments",
        "google_apigee_target_server organizations/acme/environments/dev/targetservers/old",
    ];
    assert_eq!(imports(&observed), expected);
    assert!(observed.failed_listings.is_empty());
}

#[tokio::test]
async fn on_edge_unmanaged_objects_have_the_ids_of_the_provider_apigee() {
    let flow = value!({"name": "auth", "revision": [{"name": "1", "state": "deployed"}]});
    let server = with_dev(
        value!({"name": "dev", "aPIProxy": []}),
        value!({"name": "dev", "aPIProxy": [flow]}),
    )
    .await;
    let (token, kept) = (
        [("APIGEE_ACCESS_TOKEN", "token")],
        with_ids("apigee_target_server", &["dev:kept"]),
    );
    let observed =
        testing::observe_with("apigee", address(&server), &token, &kept, UNMANAGED).await;
    let expected = [
        "apigee_shared_flow auth",
        "apigee_shared_flow_deployment dev:auth",
        "apigee_target_server dev:old",
    ];
    assert_eq!(imports(&observed), expected);
    assert_eq!(asked(&server).await.len(), 1 + 3);
}

#[tokio::test]
async fn a_listing_that_fails_is_told_unless_its_environment_is_gone() {
    let dev = [google("environment", "environments/dev")];
    for (status, code, failures) in [(403, "PERMISSION_DENIED", 1), (404, "NOT_FOUND", 0)] {
        let server = MockServer::start().await;
        Mock::given(method("GET"))
            .respond_with(x_refusal(status, code))
            .mount(&server)
            .await;
        let observed = observe_for_google_with(&server, &dev, UNMANAGED).await;
        assert_eq!(observed.failed_listings.len(), failures);
        assert!(observed.unmanaged.is_empty());
    }
}
