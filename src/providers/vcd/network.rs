//! The networks of a VDC, and those of a vApp.

use super::api::{self, identified};
use super::query::Listing;
use super::target::{LookupResult, Target};
use super::vapp;
use super::xml::{each, first, holder, uuid, uuid_of};
use crate::model::Value;
use crate::providers::view::View;

const V2: &str = "orgVdcNetworks";

pub async fn in_vdc(target: &Target<'_>) -> LookupResult {
    let Some(network) = target.find(api::NETWORK, target.uuid()?).await? else {
        return Ok(None);
    };
    target.follow_scope(holder(&network)).await?;
    target
        .follow_reference("edge_gateway", api::EDGE, &network["EdgeGateway"])
        .await?;
    let settings = &network["Configuration"];
    let view = addressing(vapp::described(&network), settings)
        .set("shared", network["IsShared"].is_true());
    let view = if target.resource.type_name() == "vcd_network_routed" {
        let interfaces = [
            ("SubInterface", "subinterface"),
            ("DistributedInterface", "distributed"),
        ];
        let interface = interfaces
            .into_iter()
            .find(|(flag, _)| settings[flag].is_true());
        view.rename("edge_gateway", "EdgeGateway.name").when(
            !target.state["interface_type"].is_empty(),
            |view| {
                view.set(
                    "interface_type",
                    interface.map_or("internal", |(_, name)| name),
                )
            },
        )
    } else {
        view.set_some(
            "dhcp_pool",
            network.get("ServiceConfig").map(isolated_dhcp_pools),
        )
    };
    target.with_maps(view.finish(), api::NETWORK).await
}

fn isolated_dhcp_pools(services: &Value) -> Value {
    let view = |pool: &Value| {
        leases(pool)
            .rename("start_address", "LowIpAddress")
            .rename("end_address", "HighIpAddress")
            .finish()
    };
    each(&services["GatewayDhcpService"]["Pool"])
        .iter()
        .filter(|pool| pool["IsEnabled"].is_true())
        .map(view)
        .collect()
}

fn leases(pool: &Value) -> View<'_> {
    View::of(pool)
        .rename("default_lease_time", "DefaultLeaseTime")
        .rename("max_lease_time", "MaxLeaseTime")
}

fn addressing<'a>(view: View<'a>, settings: &Value) -> View<'a> {
    let scope = first(&settings["IpScopes"]["IpScope"]);
    let pools = ranges(
        each(&scope["IpRanges"]["IpRange"]),
        ["StartAddress", "EndAddress"],
    );
    view.when(!scope.is_null(), |view| {
        view.set("gateway", scope["Gateway"].text())
            .set_some("netmask", scope.get("Netmask").cloned())
            .set("dns1", scope["Dns1"].text())
            .set("dns2", scope["Dns2"].text())
            .set("dns_suffix", scope["DnsSuffix"].text())
            .set("static_ip_pool", pools)
    })
}

fn ranges(ranges: &[Value], [start, end]: [&str; 2]) -> Value {
    ranges
        .iter()
        .map(|it| {
            View::of(it)
                .rename("start_address", start)
                .rename("end_address", end)
                .finish()
        })
        .collect()
}

pub async fn v2(target: &Target<'_>) -> LookupResult {
    let (session, uuid) = (&target.api.session, target.uuid()?);
    let answer = session
        .client
        .get(&session.json(V2).segment(api::NETWORK.id(uuid)))
        .await;
    let fetched = answer.and_then(|answer| identified(answer.json()?, uuid));
    let Some(network) = target
        .confirm(fetched, Listing::Collection(V2), uuid)
        .await?
    else {
        return Ok(None);
    };
    target.follow_scope(None).await?;
    let subnet = |position: usize| {
        network["subnets"]["values"]
            .items()
            .get(position)
            .unwrap_or(&Value::Null)
    };
    let pools = |subnet: &Value| {
        ranges(
            subnet["ipRanges"]["values"].items(),
            ["startAddress", "endAddress"],
        )
    };
    let (primary, secondary) = (subnet(0), subnet(1));
    let view = View::of(&network)
        .copy_or_empty(&["name", "description"])
        .set(
            "guest_vlan_allowed",
            network["guestVlanTaggingAllowed"].is_true(),
        )
        .set(
            "dual_stack_enabled",
            network["enableDualSubnetNetwork"].is_true(),
        )
        .when(!primary.is_null(), |view| {
            view.set("gateway", primary["gateway"].text())
                .set("prefix_length", primary["prefixLength"].clone())
                .set("dns1", primary["dnsServer1"].text())
                .set("dns2", primary["dnsServer2"].text())
                .set("dns_suffix", primary["dnsSuffix"].text())
                .set("static_ip_pool", pools(primary))
                .set("secondary_gateway", secondary["gateway"].text())
                .set("secondary_prefix_length", secondary["prefixLength"].text())
                .set("secondary_static_ip_pool", pools(secondary))
        });
    let view = if target.resource.type_name() == "vcd_network_routed_v2" {
        view.rename("edge_gateway_id", "connection.routerRef.id")
            .rename("interface_type", "connection.connectionType")
            .rename("interface_type", "connection.connectionTypeValue")
            .set(
                "route_advertisement_enabled",
                network["routeAdvertised"].is_true(),
            )
    } else {
        view.rename("owner_id", "ownerRef.id")
            .rename("is_shared", "shared")
    };
    // The XML API, which holds the metadata, does not serve the networks of a VDC group.
    match network["ownerRef"]["id"]
        .text()
        .starts_with("urn:vcloud:vdcGroup:")
    {
        true => Ok(Some(view.finish())),
        false => target.with_maps(view.finish(), api::NETWORK).await,
    }
}

fn configs(vapp: &Value) -> impl Iterator<Item = &Value> {
    each(&vapp["NetworkConfigSection"]["NetworkConfig"]).iter()
}

pub fn config_named<'a>(vapp: &'a Value, name: &str) -> Option<&'a Value> {
    configs(vapp).find(|config| config["networkName"].text() == name)
}

/// A vApp network's UUID shows only in its links.
pub fn config_uuid(config: &Value) -> Option<&str> {
    uuid_of(first(&config["Link"]))
}

pub async fn in_vapp(target: &Target<'_>) -> LookupResult {
    let state = target.state;
    let is_own = target.resource.type_name() == "vcd_vapp_network";
    let located = locate(
        target,
        state[if is_own { "name" } else { "org_network_name" }].text(),
    )
    .await;
    let home = located.as_ref().ok().and_then(Option::as_ref);
    vapp::follow(target, home.map(|(vapp, _)| vapp)).await?;
    let settings = home.map_or(&Value::Null, |(_, config)| &config["Configuration"]);
    let (parent, org_network) = (&settings["ParentNetwork"], state["org_network_name"].text());
    // A vApp's own network can be connected to another org network, which is drift and no fault of the name.
    let attached = if is_own && parent["name"].text() != org_network {
        &Value::Null
    } else {
        parent
    };
    target
        .follow_org_network(("org_network_name", org_network), attached)
        .await?;
    let Some((_, config)) = home else {
        return located.map(|_| None);
    };
    let view = View::of(settings).set(
        "retain_ip_mac_enabled",
        settings["RetainNetInfoAcrossDeployments"].is_true(),
    );
    if !is_own {
        return Ok(Some(
            view.set("is_fenced", settings["FenceMode"].text() == "natRouted")
                .finish(),
        ));
    }
    let prefix_length = first(&settings["IpScopes"]["IpScope"])
        .get("SubnetPrefixLength")
        .map(Value::text);
    let view = addressing(view, settings)
        .set("name", config["networkName"].text())
        .set("description", config["Description"].text())
        .set("org_network_name", parent["name"].text())
        .set_some("prefix_length", prefix_length)
        .rename("guest_vlan_allowed", "GuestVlanAllowed")
        .set_some(
            "dhcp_pool",
            settings["Features"].get("DhcpService").map(vapp_dhcp_pool),
        );
    Ok(Some(view.finish()))
}

fn vapp_dhcp_pool(service: &Value) -> Value {
    let range = &service["IpRange"];
    leases(service)
        .rename("enabled", "IsEnabled")
        .rename("start_address", "IpRange.StartAddress")
        .when(range["StartAddress"] != range["EndAddress"], |view| {
            view.rename("end_address", "IpRange.EndAddress")
        })
        .block()
}

/// The vApp and the network's part of it: by ID wherever that is, and failing that by name, as the provider does.
async fn locate(target: &Target<'_>, name: &str) -> LookupResult<(Value, Value)> {
    let named_in = |vapp: Value| {
        config_named(&vapp, name)
            .cloned()
            .map(|config| (vapp, config))
    };
    // Provider 2.6 has the name for an ID.
    let Some(wanted) = uuid(target.resource.id()).filter(|_| target.resource.id() != name) else {
        return Ok(vapp::meant(target).await?.and_then(named_in));
    };
    let within = |vapp: Value| {
        let config = configs(&vapp)
            .find(|config| config_uuid(config) == Some(wanted))?
            .clone();
        Some((vapp, config))
    };
    let named = vapp::named(target).await?;
    if let Some(found) = named.clone().and_then(within) {
        return Ok(Some(found));
    }
    let listed = target.api.list(api::VAPP_NETWORK.listing).await?;
    if let Some(home) = listed
        .get(wanted)
        .and_then(|record| uuid(record["vApp"].text()))
    {
        return target.api.entity(api::VAPP, home).await.map(within);
    }
    target.require_sight().await?;
    let is_managed = target
        .inventory
        .managed(
            &target.scope,
            api::VAPP,
            &[target.state["vapp_name"].text()],
        )
        .is_some();
    let home = if is_managed {
        vapp::meant(target).await?
    } else {
        named
    };
    Ok(home.and_then(|vapp| within(vapp.clone()).or_else(|| named_in(vapp))))
}
