//! Which requests find the objects, and what their failures come to.

use wiremock::matchers::{any, path_regex, query_param};
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use super::{observe, refusal, stored};
use crate::model::{Live, Resource, Value};
use crate::providers::testing::{self, found, get, json, requests, serve, unreadable};
use crate::value;

fn droplets(ids: impl IntoIterator<Item = u64>) -> Vec<Resource> {
    ids.into_iter()
        .map(|id| stored("droplet", value!({"id": id.to_string()})))
        .collect()
}

/// Droplets 1 to `last` exist. `listed` gives those of a page, under a `total` that may be untrue.
async fn account(
    last: u64,
    total: u64,
    listed: impl Fn(u64) -> Vec<u64> + Send + Sync + 'static,
) -> MockServer {
    let server = MockServer::start().await;
    let droplet = |id: u64| value!({"id": id, "name": format!("web-{id}")});
    let list = move |request: &Request| {
        let page = request
            .url
            .query_pairs()
            .find(|(name, _)| name == "page")
            .unwrap()
            .1
            .parse()
            .unwrap();
        let droplets: Value = listed(page).into_iter().map(droplet).collect();
        json(
            200,
            value!({"droplets": droplets, "links": {"pages": {"next": "/elsewhere"}}, "meta": {"total": total}}),
        )
    };
    let one = move |request: &Request| match request.url.path().rsplit('/').next().unwrap().parse()
    {
        Ok(id) if id <= last => json(200, value!({"droplet": droplet(id)})),
        _ => refusal(404, "not_found"),
    };
    get("/v2/droplets").respond_with(list).mount(&server).await;
    Mock::given(path_regex("^/v2/droplets/"))
        .respond_with(one)
        .mount(&server)
        .await;
    server
}

fn page_of(last: u64, page: u64) -> Vec<u64> {
    (page * 200 - 199..=last.min(page * 200)).collect()
}

/// The requests that it takes to find every one of `ids`.
async fn cost(server: &MockServer, ids: impl IntoIterator<Item = u64>) -> Vec<String> {
    let resources = droplets(ids);
    for (resource, observation) in resources
        .iter()
        .zip(&observe(server, &resources).await.observations)
    {
        assert_eq!(
            found(observation)["name"].text(),
            format!("web-{}", resource.id())
        );
    }
    requests(server).await
}

#[tokio::test]
async fn three_of_ten_thousand_cost_three_requests_with_the_first_token() {
    let server = account(10_000, 10_000, |page| page_of(10_000, page)).await;
    assert_eq!(cost(&server, [9000, 5, 700, 5]).await.len(), 3);
    assert_eq!(
        server.received_requests().await.unwrap()[0].headers["authorization"],
        "Bearer first"
    );
}

#[tokio::test]
async fn many_cost_their_pages_or_their_ids_whichever_are_fewer() {
    for (last, ids, count) in [
        (450, 1..=450, 3),
        (700, 601..=700, 4),
        (10_000, 9001..=9010, 11),
        (900, 1..=10, 1),
    ] {
        let server = account(last, last, move |page| page_of(last, page)).await;
        assert_eq!(cost(&server, ids).await.len(), count, "of {last}");
    }
}

#[tokio::test]
async fn what_slips_between_pages_is_fetched_by_id() {
    let after_deletion = account(300, 300, |page| {
        if page == 1 {
            page_of(300, 1)
        } else {
            (202..=300).collect()
        }
    })
    .await;
    assert_eq!(
        cost(&after_deletion, 1..=300).await[0],
        "GET /v2/droplets/201"
    );
    let after_creation = account(300, 301, |page| {
        if page == 1 {
            page_of(300, 1)
        } else {
            (200..=300).collect()
        }
    })
    .await;
    assert_eq!(cost(&after_creation, 1..=300).await.len(), 2);
}

#[tokio::test]
async fn paging_that_never_ends_is_left() {
    let server = account(300, u64::MAX, |_| page_of(300, 1)).await;
    assert_eq!(cost(&server, 196..=205).await.len(), 6);

    serve(
        &server,
        "/v2/certificates",
        value!({"certificates": [{"id": "a", "name": "a"}], "links": {"pages": {"next": "/"}}}),
    )
    .await;
    let observed = observe(&server, &[stored("certificate", value!({"id": "shop"}))]).await;
    assert!(unreadable(&observed.observations[0]).contains("does not come to its end"));
}

#[tokio::test]
async fn only_the_apis_own_404_means_missing() {
    let server = account(4, 4, |page| page_of(4, page)).await;
    let resources = [droplets(1..=5), vec![stored("vpc", value!({"id": "a"}))]].concat();
    let observations = observe(&server, &resources).await.observations;
    assert_eq!(observations[4].live, Live::Missing);
    assert!(unreadable(&observations[5]).contains("404"));
}

#[tokio::test]
async fn records_go_with_their_domain_and_droplets_not_with_their_listing() {
    let server = MockServer::start().await;
    Mock::given(any())
        .respond_with(refusal(404, "not_found"))
        .mount(&server)
        .await;
    let records = (1..=4).map(|id| stored("record", value!({"id": id, "domain": "example.com"})));
    let observations = observe(&server, &records.chain(droplets(1..=4)).collect::<Vec<_>>())
        .await
        .observations;
    assert_eq!(observations[3].live, Live::Missing);
    assert!(unreadable(&observations[4]).contains("404"));
    let expected = [
        "GET /v2/domains/example.com",
        "GET /v2/domains/example.com/records?page=1&per_page=200",
        "GET /v2/droplets?page=1&per_page=200",
    ];
    assert_eq!(requests(&server).await, expected);
}

const ZONE_LISTING: &str = "/v2/domains/example.com/records";

/// A domain and four of its records.
fn zone() -> Vec<Resource> {
    let domain = stored(
        "domain",
        value!({"id": "example.com", "name": "example.com"}),
    );
    let records = (1..=4).map(|id| stored("record", value!({"id": id, "domain": "example.com"})));
    [domain].into_iter().chain(records).collect()
}

#[tokio::test]
async fn a_domain_whose_records_are_found_takes_no_request() {
    let server = MockServer::start().await;
    let records = Vec::from_iter((1..=4).map(|id| value!({"id": id, "name": "www"})));
    let page = value!({"domain_records": records, "meta": {"total": 4}});
    serve(&server, ZONE_LISTING, page).await;
    let observed = observe(&server, &zone()).await;
    assert_eq!(
        *found(&observed.observations[0]),
        value!({"name": "example.com"})
    );
    assert_eq!(
        requests(&server).await,
        [format!("GET {ZONE_LISTING}?page=1&per_page=200")]
    );
}

#[tokio::test]
async fn a_domain_with_no_record_found_is_asked_for() {
    let observe_domain = async |listing: ResponseTemplate, domain: ResponseTemplate| {
        let server = MockServer::start().await;
        get(ZONE_LISTING).respond_with(listing).mount(&server).await;
        get("/v2/domains/example.com")
            .respond_with(domain)
            .mount(&server)
            .await;
        observe(&server, &zone()).await.observations.remove(0)
    };
    let (gone, forbidden) = (|| refusal(404, "not_found"), || refusal(403, "forbidden"));
    let there = json(200, value!({"domain": {"name": "example.com"}}));
    assert_eq!(observe_domain(gone(), gone()).await.live, Live::Missing);
    assert!(unreadable(&observe_domain(forbidden(), forbidden()).await).contains("403"));
    assert_eq!(
        *found(&observe_domain(forbidden(), there).await),
        value!({"name": "example.com"})
    );
}

#[tokio::test]
async fn a_404_for_a_list_whose_parent_answers_shows_nothing_gone() {
    let server = MockServer::start().await;
    serve(
        &server,
        "/v2/databases/c",
        value!({"database": {"id": "c", "name": "shop"}}),
    )
    .await;
    Mock::given(any())
        .respond_with(refusal(404, "not_found"))
        .mount(&server)
        .await;
    let users =
        (1..=4).map(|name| stored("database_user", value!({"cluster_id": "c", "name": name})));
    let firewall = stored("database_firewall", value!({"cluster_id": "c"}));
    let observed = observe(&server, &Vec::from_iter(users.chain([firewall]))).await;
    assert!(
        observed
            .observations
            .iter()
            .all(|each| unreadable(each).contains("404"))
    );
}

#[tokio::test]
async fn after_a_404_for_a_later_page_the_rest_is_fetched_by_id() {
    let server = MockServer::start().await;
    get("/v2/droplets")
        .and(query_param("page", "2"))
        .respond_with(refusal(404, "not_found"))
        .mount(&server)
        .await;
    let droplet = |id: u64| value!({"id": id, "name": format!("web-{id}")});
    let first: Value = (1..=200).map(droplet).collect();
    serve(
        &server,
        "/v2/droplets",
        value!({"droplets": first, "meta": {"total": 201}}),
    )
    .await;
    serve(
        &server,
        "/v2/droplets/201",
        value!({"droplet": droplet(201)}),
    )
    .await;
    assert_eq!(cost(&server, 1..=201).await.len(), 3);
}

#[tokio::test]
async fn types_that_share_an_object_share_its_requests() {
    let server = MockServer::start().await;
    let volume = |id: u64| value!({"id": id, "name": "data", "droplet_ids": [7]});
    let volumes: Value = (1..=9).map(volume).collect();
    serve(
        &server,
        "/v2/volumes",
        value!({"volumes": volumes, "meta": {"total": 9}}),
    )
    .await;
    let attached = |id: u64| {
        let attachment = value!({"id": "made-up", "volume_id": id, "droplet_id": 7});
        [
            stored("volume", value!({"id": id})),
            stored("volume_attachment", attachment),
        ]
    };
    let observed = observe(&server, &Vec::from_iter((1..=9).flat_map(attached))).await;
    assert!(
        observed
            .observations
            .iter()
            .all(|each| matches!(each.live, Live::Found(_)))
    );
    assert_eq!(
        requests(&server).await,
        ["GET /v2/volumes?page=1&per_page=200"]
    );
}

#[tokio::test]
async fn an_answer_of_another_shape_is_unreadable() {
    for body in [
        "{}",
        "[]",
        r#"{"droplets": {}, "droplet": {}}"#,
        r#"{"droplets": [{"name": "web"}], "droplet": {"id": 9}}"#,
        r#"{"droplets": [{"id": 1}], "droplet": {"id": 1}}"#,
        "<html>Sign in</html>",
    ] {
        let server = MockServer::start().await;
        Mock::given(any())
            .respond_with(ResponseTemplate::new(200).set_body_string(body))
            .mount(&server)
            .await;
        for wanted in [1, 5] {
            let observations = observe(&server, &droplets(1..=wanted)).await.observations;
            assert!(
                observations
                    .iter()
                    .all(|each| unreadable(each).contains("the API")),
                "{body}"
            );
        }
    }
}

#[tokio::test]
async fn a_failed_page_or_a_forbidden_type_leaves_the_rest_whole() {
    let server = MockServer::start().await;
    let first_page_only = |request: &Request| match request.url.query() {
        Some("page=1&per_page=200") => json(
            200,
            value!({"droplets": [{"id": 1, "name": "web"}], "meta": {"total": 2}}),
        ),
        _ => refusal(500, "server_error"),
    };
    get("/v2/droplets")
        .respond_with(first_page_only)
        .mount(&server)
        .await;
    get("/v2/vpcs/a")
        .respond_with(refusal(403, "forbidden"))
        .mount(&server)
        .await;
    let others = vec![
        stored("vpc", value!({"id": "a"})),
        stored("nfs", value!({"id": "a"})),
    ];
    let observations = observe(&server, &[others, droplets(1..=4)].concat())
        .await
        .observations;
    assert!(unreadable(&observations[0]).contains("403 Forbidden (No.)"));
    assert_eq!(observations[1].live, Live::Unsupported);
    assert!(matches!(observations[2].live, Live::Found(_)));
    assert!(unreadable(&observations[3]).contains("500"));
}

#[tokio::test]
async fn ids_stay_within_their_path_and_the_endpoint_may_end_in_v2() {
    let server = MockServer::start().await;
    let resources = ["../account?x", "..", ""].map(|id| stored("tag", value!({"id": id})));
    let arguments = value!({"token": "word", "api_endpoint": format!("{}/v2", server.uri())});
    let observed = testing::observe("digitalocean", arguments, &[], &resources).await;
    assert_eq!(requests(&server).await, ["GET /v2/tags/..%2Faccount%3Fx"]);
    assert!(unreadable(&observed.observations[1]).contains("cannot be asked"));
    assert_eq!(observed.account.unwrap().endpoint, server.uri());
}
