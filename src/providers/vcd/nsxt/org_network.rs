//! The networks of a VDC or a VDC group, and their DHCP service.

use super::{WithFields, described, ip_range, ip_ranges, texts, view_of};
use crate::model::Value;
use crate::providers::vcd::kind;
use crate::providers::vcd::session::Version;
use crate::providers::vcd::target::{Mapped, Target};
use crate::providers::view::{View, only};

const DHCP_DNS_SERVERS: Version = Version(36, 1);

pub async fn routed(target: &Target<'_>, network: &Value) -> Mapped {
    let view = addressed(network)
        .rename("edge_gateway_id", "connection.routerRef.id")
        .newer_fields(
            &network["connection"],
            &[
                ("interface_type", "connectionType"),
                ("interface_type", "connectionTypeValue"),
            ],
        )
        .set(
            "route_advertisement_enabled",
            network["routeAdvertised"].is_true(),
        );
    with_metadata(target, network, view).await
}

pub async fn isolated(target: &Target<'_>, network: &Value) -> Mapped {
    let view = addressed(network)
        .rename("owner_id", "ownerRef.id")
        .rename("is_shared", "shared");
    with_metadata(target, network, view).await
}

pub fn imported(_: &Target<'_>, network: &Value) -> Value {
    let backing = match network["backingNetworkType"].text() {
        "DV_PORTGROUP" => "dvpg_id",
        _ => "nsxt_logical_switch_id",
    };
    addressed(network)
        .rename("owner_id", "ownerRef.id")
        .newer_fields(network, &[(backing, "backingNetworkId")])
        .finish()
}

fn addressed(network: &Value) -> View<'_> {
    let subnets = &network["subnets"]["values"];
    let (primary, secondary) = (
        only(subnets),
        subnets.items().get(1).unwrap_or(&Value::Null),
    );
    let addressing = [
        ("gateway", "gateway"),
        ("prefix_length", "prefixLength"),
        ("dns1", "dnsServer1"),
        ("dns2", "dnsServer2"),
        ("dns_suffix", "dnsSuffix"),
    ];
    described(network, &[])
        .set(
            "guest_vlan_allowed",
            network["guestVlanTaggingAllowed"].is_true(),
        )
        .set(
            "dual_stack_enabled",
            network["enableDualSubnetNetwork"].is_true(),
        )
        .when(!primary.is_null(), |view| {
            view.fields(primary, &addressing)
                .set("static_ip_pool", ip_ranges(primary))
                .set("secondary_gateway", secondary["gateway"].text())
                .set("secondary_prefix_length", secondary["prefixLength"].text())
                .set("secondary_static_ip_pool", ip_ranges(secondary))
        })
}

async fn with_metadata(target: &Target<'_>, network: &Value, view: View<'_>) -> Mapped {
    target.follow_scope(None).await?;
    // The XML API, which holds the metadata, does not serve the networks of a VDC group.
    if kind::is_vdc_group(network["ownerRef"]["id"].text()) {
        return Ok(view.finish());
    }
    target.with_maps(view.finish(), kind::NETWORK).await
}

pub fn dhcp(target: &Target<'_>, service: &Value) -> Value {
    // The resource has no switch, so a service or pool that is off shows as a pool less.
    let is_on = |it: &Value| it["enabled"] != Value::Bool(false);
    let pools = service["dhcpPools"]
        .items()
        .iter()
        .filter(|pool| is_on(service) && is_on(pool));
    let dns_servers = target
        .api
        .session
        .speaks(DHCP_DNS_SERVERS)
        .then(|| texts(&service["dnsServers"]));
    view_of(service, &[("listener_ip_address", "ipAddress")])
        .newer_fields(service, &[("mode", "mode"), ("lease_time", "leaseTime")])
        .set(
            "pool",
            Value::from_iter(pools.map(|pool| ip_range(&pool["ipRange"]))),
        )
        .set_some("dns_servers", dns_servers)
        .finish()
}
