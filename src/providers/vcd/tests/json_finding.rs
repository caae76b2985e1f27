//! How many requests an object of the JSON API takes, and what it takes to call one missing.

use wiremock::matchers::query_param_is_missing;

use super::*;
use crate::model::Live;
use crate::providers::testing::unreadable;

fn objects(kind: &str, numbers: std::ops::Range<u64>) -> Value {
    numbers
        .map(|it| value!({"id": urn(kind, it), "name": "it"}))
        .collect()
}

fn imported(number: u64) -> Resource {
    resource(
        "vcd_nsxt_network_imported",
        &urn("network", number),
        Value::Null,
    )
}

fn nat_rule(number: u64) -> Resource {
    on_gateway("vcd_nsxt_nat_rule", &uuid(number))
}

/// Lists the networks numbered from 100 on, in pages of 32 and no other size.
async fn with_networks(total: u64) -> Cloud {
    let cloud = Cloud::with_vdc("").await;
    for page in 0..total.div_ceil(32) {
        let values = objects("network", 100 + page * 32..100 + total.min(page * 32 + 32));
        get_json("orgVdcNetworks")
            .and(query_param("pageSize", "32"))
            .and(query_param("page", (page + 1).to_string()))
            .respond_with(json(200, value!({"resultTotal": total, "values": values})))
            .mount(&cloud.0)
            .await;
    }
    cloud
}

#[tokio::test]
async fn many_networks_take_one_listing_in_pages_of_32() {
    let cloud = with_networks(40).await;
    let observations = cloud
        .observe(&Vec::from_iter((100..141).map(imported)))
        .await;
    assert!(
        observations[..40]
            .iter()
            .all(|it| matches!(it.live, Live::Found(_)))
    );
    assert_eq!(observations[40].live, Live::Missing);
    assert_eq!(
        cloud.json_reads().await,
        [
            &format!("orgVdcNetworks/{}", urn("network", 140)),
            "orgVdcNetworks?page=1&pageSize=32",
            "orgVdcNetworks?page=2&pageSize=32",
        ]
    );
}

#[tokio::test]
async fn a_few_networks_and_those_among_very_many_are_read_by_id() {
    for (wanted, reads) in [(3, 3), (4, 5)] {
        let cloud = with_networks(200).await;
        for network in objects("network", 100..104).items() {
            cloud
                .serve_json(
                    &format!("orgVdcNetworks/{}", network["id"].text()),
                    network.clone(),
                )
                .await;
        }
        let observations = cloud
            .observe(&Vec::from_iter((100..100 + wanted).map(imported)))
            .await;
        assert!(
            observations
                .iter()
                .all(|it| matches!(it.live, Live::Found(_)))
        );
        assert_eq!(cloud.json_reads().await.len(), reads);
    }
}

/// The gateway's NAT rule 10 is on a first page, which links to `second`.
async fn with_nat_pages(second: ResponseTemplate) -> Cloud {
    let (cloud, at) = (Cloud::with_vdc("").await, below_gateway("nat/rules"));
    let first = json(
        200,
        value!({"values": [{"id": uuid(10)}, {"id": "made-by-nsx"}]}),
    )
    .append_header("link", r#"<unfollowable:?page=1>;rel="firstPage""#)
    .append_header(
        "link",
        r#"<unfollowable:?cursor=Mg%3D%3D>;rel="lastPage nextPage";type="application/json""#,
    );
    get_json(&at)
        .and(query_param_is_missing("cursor"))
        .respond_with(first)
        .mount(&cloud.0)
        .await;
    get_json(&at)
        .and(query_param("cursor", "Mg=="))
        .respond_with(second)
        .mount(&cloud.0)
        .await;
    cloud
}

#[tokio::test]
async fn a_gateways_rules_take_one_listing_that_follows_its_cursor() {
    let cloud = with_nat_pages(json(200, value!({"values": [{"id": uuid(11)}]}))).await;
    let observations = cloud.observe(&[10, 11, 12].map(nat_rule)).await;
    assert!(
        observations[..2]
            .iter()
            .all(|it| matches!(it.live, Live::Found(_)))
    );
    assert_eq!(observations[2].live, Live::Missing);
    // Beside the two pages: the versions, the login and the logout.
    assert_eq!(cloud.requests().await.len(), 5);
}

#[tokio::test]
async fn a_listing_that_breaks_off_shows_nothing_missing() {
    let linking = |link| json(200, value!({"values": []})).append_header("link", link);
    for (second, expected) in [
        (
            json(404, value!({"minorErrorCode": "NOT_FOUND"})),
            "broke off: the API answered 404",
        ),
        (forbidden(), "broke off: the API answered 403"),
        (json(200, value!({})), "lacks `values`"),
        (
            json(200, value!({"values": [{"id": uuid(10)}]})),
            "changed while it was read",
        ),
        (
            linking("<unfollowable:?cursor=Mg%3D%3D>;rel=nextPage"),
            "does not come to its end",
        ),
        (linking("<unfollowable:>;rel=nextPage"), "names no page"),
    ] {
        let cloud = with_nat_pages(second).await;
        cloud.list_json("edgeGateways", &[]).await;
        let observations = cloud.observe(&[nat_rule(11)]).await;
        assert!(
            unreadable(&observations[0]).contains(expected),
            "{observations:?}"
        );
    }
}

#[tokio::test]
async fn what_is_refused_on_a_gateway_is_gone_only_with_the_gateway() {
    let resources = [
        nat_rule(10),
        on_gateway("vcd_nsxt_firewall", &urn("gateway", GATEWAY)),
        on_gateway("vcd_nsxt_alb_pool", &urn("loadBalancerPool", 10)),
    ];
    for (listed, is_gone) in [(GATEWAY, false), (OTHER, true)] {
        let cloud = Cloud::with_vdc("").await;
        cloud
            .list_json(
                "edgeGateways",
                objects("gateway", listed..listed + 1).items(),
            )
            .await;
        for observation in cloud.observe(&resources).await {
            assert!(if is_gone {
                observation.live == Live::Missing
            } else {
                unreadable(&observation).contains("403")
            });
        }
    }
}

#[tokio::test]
async fn summaries_tell_a_refused_object_from_one_that_is_gone() {
    for (type_name, kind, summaries) in [
        (
            "vcd_nsxt_ip_set",
            "firewallGroup",
            "firewallGroups/summaries".to_owned(),
        ),
        (
            "vcd_nsxt_alb_pool",
            "loadBalancerPool",
            below_gateway("loadBalancer/poolSummaries"),
        ),
        (
            "vcd_nsxt_alb_virtual_service",
            "loadBalancerVirtualService",
            below_gateway("loadBalancer/virtualServiceSummaries"),
        ),
    ] {
        let cloud = Cloud::with_vdc("").await;
        cloud
            .list_json(&summaries, objects(kind, 10..14).items())
            .await;
        let resources = Vec::from_iter((10..15).map(|it| on_gateway(type_name, &urn(kind, it))));
        let observations = cloud.observe(&resources).await;
        assert!(
            observations[..4]
                .iter()
                .all(|it| unreadable(it).contains("403"))
        );
        assert_eq!(observations[4].live, Live::Missing);
        assert_eq!(cloud.json_reads().await.len(), resources.len() + 1);
    }
}

#[tokio::test]
async fn another_document_is_no_firewall_without_rules() {
    let cloud = Cloud::with_vdc("").await;
    cloud
        .serve_json(&below_gateway("firewall/rules"), value!({"status": "ok"}))
        .await;
    let observations = cloud
        .observe(&[on_gateway("vcd_nsxt_firewall", &urn("gateway", GATEWAY))])
        .await;
    assert!(unreadable(&observations[0]).contains("lacks `userDefinedRules`"));
}
