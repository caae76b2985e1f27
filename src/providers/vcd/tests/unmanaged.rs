//! The objects that no state holds.

use super::*;

const UNMANAGED: Extras = Extras {
    unmanaged: true,
    drifted: false,
};
const GROUP: u64 = 6;
const OTHER_VDC: u64 = 7;

fn record(name: &str, number: u64, vdc: u64, more: &str) -> String {
    format!(r#"{} vdc="{}" {more}"#, named(name, number), uuid(vdc))
}

fn vm_record(name: &str, number: u64, vapp: u64, more: &str) -> String {
    let vapp = format!(
        r#"container="{}" containerName="vapp{vapp}" {more}"#,
        uuid(vapp)
    );
    record(name, number, VDC, &vapp)
}

fn owned(kind: &str, number: u64, owner: &str, more: Value) -> Value {
    let common = value!({
        "id": urn(kind, number), "name": format!("{kind}{number}"), "orgRef": {"name": "acme"}, "ownerRef": {"id": owner, "name": "shared"},
    });
    more.with(common.entries().map(|(name, value)| (name, value.clone())))
}

/// The VDC `prod`, its group, and a VDC that no state uses. What is numbered from 90 on is never to be reported.
async fn estate() -> Cloud {
    let cloud = Cloud::with_vapp("").await;
    let (prod, group, other) = (
        urn("vdc", VDC),
        urn("vdcGroup", GROUP),
        urn("vdc", OTHER_VDC),
    );
    let vapps = [
        ("shop", VAPP, VDC),
        ("shop", 10, VDC),
        ("hidden", 90, VDC),
        ("elsewhere", 91, OTHER_VDC),
    ];
    cloud
        .list(
            "vApp",
            &vapps.map(|(name, number, vdc)| record(name, number, vdc, "")),
        )
        .await;
    cloud
        .list(
            "vm",
            &[
                vm_record("web", 11, 10, ""),
                vm_record("alone", 12, 90, r#"isAutoNature="true""#),
                vm_record("image", 92, 93, r#"isVAppTemplate="true""#),
            ],
        )
        .await;
    let network =
        |number, owner, kind: &str| owned("network", number, owner, value!({"networkType": kind}));
    let foreign_group = urn("vdcGroup", 94);
    cloud
        .list_json(
            "orgVdcNetworks",
            &[
                network(13, &prod, "ISOLATED"),
                network(14, &group, "NAT_ROUTED"),
                network(15, &prod, "OPAQUE"),
                network(16, &prod, "DIRECT"),
                network(95, &other, "ISOLATED"),
                network(96, &foreign_group, "ISOLATED"),
            ],
        )
        .await;
    let group_of =
        |id: &str, vdc: &str| value!({"id": id, "participatingOrgVdcs": [{"vdcRef": {"id": vdc}}]});
    cloud
        .list_json(
            "vdcGroups",
            &[group_of(&group, &prod), group_of(&foreign_group, &other)],
        )
        .await;
    let gateway = |number, owner, backing: &str| {
        owned(
            "gateway",
            number,
            owner,
            value!({"gatewayBacking": {"gatewayType": backing}}),
        )
    };
    cloud
        .list_json(
            "edgeGateways",
            &[
                gateway(GATEWAY, &group, "NSXT_BACKED"),
                gateway(97, &prod, "NSXV_BACKED"),
                gateway(98, &other, "NSXT_BACKED"),
            ],
        )
        .await;
    let firewall_group = |number, owner, kind: &str| {
        owned("firewallGroup", number, owner, value!({"typeValue": kind}))
    };
    let other_gateway = urn("gateway", 98);
    cloud
        .list_json(
            "firewallGroups/summaries",
            &[
                firewall_group(17, &group, "IP_SET"),
                firewall_group(99, &group, "STATIC_MEMBERS"),
                firewall_group(100, &other_gateway, "IP_SET"),
            ],
        )
        .await;
    cloud
}

fn imports(observed: &Observed) -> Vec<String> {
    let objects = observed.unmanaged.iter();
    objects
        .map(|it| format!("{} {}", it.type_name, it.import_id.as_deref().unwrap()))
        .collect()
}

#[tokio::test]
async fn each_kind_is_listed_once_and_reported_with_its_import_id() {
    let cloud = estate().await;
    let rules = [
        value!({"id": uuid(18)}),
        value!({"id": uuid(101)}),
        value!({"id": uuid(102), "systemRule": true}),
    ];
    cloud.list_json(&below_gateway("nat/rules"), &rules).await;
    let resources = [stored_vapp(), on_gateway("vcd_nsxt_nat_rule", &uuid(101))];
    let observed = cloud
        .observe_extras(Value::Null, &resources, UNMANAGED)
        .await;
    assert_eq!(
        imports(&observed),
        [
            "vcd_network_direct acme.prod.network16",
            "vcd_network_isolated_v2 acme.prod.network13",
            "vcd_network_routed_v2 acme.shared.network14",
            "vcd_nsxt_ip_set acme.shared.gateway5.firewallGroup17",
            &format!("vcd_nsxt_nat_rule acme.shared.gateway5.{}", uuid(18)),
            "vcd_nsxt_network_imported acme.prod.network15",
            "vcd_vapp acme.prod.shop",
            "vcd_vapp_vm acme.prod.vapp10.web",
            &format!("vcd_vm acme.prod.{}", urn("vm", 12)),
        ]
    );
    assert_eq!(observed.unmanaged[6].id, urn("vapp", 10));
    assert_eq!(observed.failed_listings, [""; 0]);
    let requests = cloud.requests().await;
    assert!(requests.windows(2).all(|pair| pair[0] != pair[1]));
    assert_eq!(cloud.json_reads().await.len(), 5);
}

#[tokio::test]
async fn a_listing_that_fails_is_told_and_the_others_still_count() {
    let cloud = estate().await;
    let observed = cloud
        .observe_extras(Value::Null, &[stored_vapp()], UNMANAGED)
        .await;
    assert!(observed.failed_listings[0].contains("403"));
    assert_eq!(observed.unmanaged.len(), 8);
}

#[tokio::test]
async fn a_clone_answers_for_its_vms_and_a_dhcp_service_not_for_its_network() {
    let (cloud, network) = (estate().await, urn("network", 13));
    let resources = [
        resource("vcd_cloned_vapp", &urn("vapp", 10), Value::Null),
        resource(
            "vcd_nsxt_network_dhcp",
            &network,
            value!({"org_network_id": network}),
        ),
    ];
    let observed = cloud
        .observe_extras(Value::Null, &resources, UNMANAGED)
        .await;
    let is_reported = |id| observed.unmanaged.iter().any(|it| it.id == id);
    assert_eq!(
        [urn("vapp", 10), urn("vm", 11), network].map(is_reported),
        [false, false, true]
    );
}

#[tokio::test]
async fn an_import_id_has_the_providers_separator_and_a_name_that_holds_it_a_warning() {
    for (separator, warnings) in [("/", 0), ("1", 1)] {
        let arguments = value!({"import_separator": separator});
        let observed = estate()
            .await
            .observe_extras(arguments, &[stored_vapp()], UNMANAGED)
            .await;
        assert!(
            imports(&observed).contains(&format!("vcd_vapp acme{separator}prod{separator}shop"))
        );
        assert_eq!(observed.remarks.len(), warnings);
    }
}
