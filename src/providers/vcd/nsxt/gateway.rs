//! Edge gateways, with their NAT rules and static routes.

use super::{WithFields, block, described, ip_ranges, view_of};
use crate::model::Value;
use crate::providers::vcd::target::Target;
use crate::providers::view::{View, each_of, only};

pub fn view(_: &Target<'_>, gateway: &Value) -> Value {
    let uplinks = gateway["edgeGatewayUplinks"].items();
    let is_segment = |uplink: &&Value| uplink["backingType"].text() == "IMPORTED_T_LOGICAL_SWITCH";
    let tells_backing = uplinks
        .iter()
        .any(|uplink| !uplink["backingType"].is_null());
    let segments = uplinks.iter().filter(is_segment).map(external_network);
    let newer = [
        ("owner_id", "ownerRef.id"),
        ("deployment_mode", "deploymentMode"),
        (
            "edge_cluster_id",
            "edgeClusterConfig.primaryEdgeCluster.backingId",
        ),
        (
            "non_distributed_routing_enabled",
            "nonDistributedRoutingEnabled",
        ),
    ];
    let view = described(gateway, &[])
        .newer_fields(gateway, &newer)
        .set_some(
            "external_network",
            tells_backing.then(|| Value::from_iter(segments)),
        );
    match uplinks.iter().find(|uplink| !is_segment(uplink)) {
        Some(tier_0) => with_uplink(view, tier_0).finish(),
        None => view.finish(),
    }
}

fn with_uplink<'a>(view: View<'a>, uplink: &Value) -> View<'a> {
    let view = view.fields(
        uplink,
        &[
            ("external_network_id", "uplinkId"),
            ("dedicate_external_network", "dedicated"),
        ],
    );
    let subnets = &uplink["subnets"]["values"];
    if uplink["usingIpSpace"].is_true() || subnets.is_null() {
        return view;
    }
    let allocated = subnets
        .items()
        .iter()
        .filter(|it| !it["ipRanges"]["values"].is_empty());
    let allocated = allocated.map(|it| subnet(it).set("allocated_ips", ip_ranges(it)).finish());
    let counts = subnets
        .items()
        .iter()
        .filter_map(|it| it["totalIpCount"].as_u64());
    view.set("subnet", Value::from_iter(allocated))
        .set(
            "subnet_with_ip_count",
            each_of(subnets, |it| counted(it).finish()),
        )
        .set(
            "subnet_with_total_ip_count",
            each_of(subnets, |it| subnet(it).finish()),
        )
        .set(
            "total_allocated_ip_count",
            counts.fold(0, u64::saturating_add),
        )
}

fn subnet(subnet: &Value) -> View<'_> {
    view_of(
        subnet,
        &[
            ("gateway", "gateway"),
            ("prefix_length", "prefixLength"),
            ("primary_ip", "primaryIp"),
        ],
    )
}

fn counted(it: &Value) -> View<'_> {
    subnet(it).fields(it, &[("allocated_ip_count", "totalIpCount")])
}

fn external_network(uplink: &Value) -> Value {
    counted(only(&uplink["subnets"]["values"]))
        .fields(uplink, &[("external_network_id", "uplinkId")])
        .finish()
}

pub fn nat_rule(target: &Target<'_>, rule: &Value) -> Value {
    let fields = [
        ("enabled", "enabled"),
        ("external_address", "externalAddresses"),
        ("internal_address", "internalAddresses"),
        ("snat_destination_address", "snatDestinationAddresses"),
        ("dnat_external_port", "dnatExternalPort"),
        ("app_port_profile_id", "applicationPortProfile.id"),
    ];
    let newer = [
        ("rule_type", "ruleType"),
        ("rule_type", "type"),
        ("firewall_match", "firewallMatch"),
        ("priority", "priority"),
    ];
    // An org's user reads `false` whatever the rule has.
    let tells_logging = target.api.session.is_system() || rule["logging"].is_true();
    described(rule, &fields)
        .newer_fields(rule, &newer)
        .when(tells_logging, |view| view.copy(&["logging"]))
        .finish()
}

pub fn static_route(_: &Target<'_>, route: &Value) -> Value {
    let hop = |hop: &Value| {
        view_of(
            hop,
            &[
                ("ip_address", "ipAddress"),
                ("admin_distance", "adminDistance"),
            ],
        )
        .set(
            "scope",
            block(&hop["scope"], &[("id", "id"), ("type", "scopeType")]),
        )
        .finish()
    };
    described(route, &[("network_cidr", "networkCidr")])
        .set("next_hop", each_of(&route["nextHops"], hop))
        .finish()
}
