//! Who last changed a drifted object.

use super::*;
use crate::model::{LastChanged, Live};

const DRIFTED: Extras = Extras {
    drifted: true,
    unmanaged: false,
};

/// Two NAT rules on one gateway and an IP set, all of which are gone.
async fn estate() -> (Cloud, [Resource; 3]) {
    let cloud = Cloud::with_vdc("").await;
    cloud.list_json(&below_gateway("nat/rules"), &[]).await;
    cloud.list_json("firewallGroups/summaries", &[]).await;
    let nat_rule = |number| on_gateway("vcd_nsxt_nat_rule", &uuid(number));
    (
        cloud,
        [
            nat_rule(10),
            nat_rule(11),
            on_gateway("vcd_nsxt_ip_set", &urn("firewallGroup", 12)),
        ],
    )
}

async fn trail_reads(cloud: &Cloud) -> usize {
    cloud
        .json_reads()
        .await
        .iter()
        .filter(|it| it.starts_with("auditTrail"))
        .count()
}

#[tokio::test]
async fn the_newest_change_that_succeeded_counts_and_a_gateways_parts_share_it() {
    let (cloud, resources) = estate().await;
    let event = |day: u64, verb: &str, status: &str| {
        value!({
            "eventEntity": {"id": urn("gateway", GATEWAY)}, "eventType": format!("com/vmware/vcloud/event/{verb}"),
            "eventStatus": status, "timestamp": format!("2030-01-0{day}T01:00:00.000+01:00"), "user": {"name": format!("user{day}")},
        })
    };
    cloud
        .list_json(
            "auditTrail",
            &[
                event(5, "task/create", "SUCCESS"),
                event(4, "gateway/modify_request", "SUCCESS"),
                event(3, "gateway/modify", "FAILURE"),
                event(2, "gateway/modify", "SUCCESS"),
                event(1, "gateway/create", "SUCCESS"),
            ],
        )
        .await;
    let observed = cloud.observe_extras(Value::Null, &resources, DRIFTED).await;
    let change = Some(LastChanged {
        at: "2030-01-02T00:00:00Z".parse().unwrap(),
        by: Some("user2".into()),
    });
    let changes: Vec<_> = observed
        .observations
        .into_iter()
        .map(|it| it.related.last_changed)
        .collect();
    assert_eq!(changes, [change.clone(), change, None]);
    assert_eq!(trail_reads(&cloud).await, 2);
}

#[tokio::test]
async fn nothing_is_asked_without_drift_and_nothing_more_after_a_refusal() {
    for (extras, reads) in [(Extras::default(), 0), (DRIFTED, 1)] {
        let (cloud, resources) = estate().await;
        let observed = cloud.observe_extras(Value::Null, &resources, extras).await;
        assert_eq!(observed.observations, vec![Live::Missing.into(); 3]);
        assert!(observed.remarks.is_empty());
        assert_eq!(trail_reads(&cloud).await, reads);
    }
}
