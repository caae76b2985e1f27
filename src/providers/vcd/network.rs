//! The networks of a VDC and of a vApp, as the XML API has them.

use super::target::{LookupResult, Mapped, Target};
use super::xml::{each, first, holder, uuid, uuid_of};
use super::{kind, vapp};
use crate::model::Value;
use crate::providers::view::View;

pub async fn direct(target: &Target<'_>, network: &Value) -> Mapped {
    target.follow_scope(holder(network)).await?;
    let view = vapp::described(network).set("shared", network["IsShared"].is_true());
    target.with_maps(view.finish(), kind::NETWORK).await
}

pub async fn in_vdc(target: &Target<'_>, network: &Value) -> Mapped {
    target.follow_scope(holder(network)).await?;
    target
        .follow_reference("edge_gateway", kind::EDGE, &network["EdgeGateway"])
        .await?;
    let settings = &network["Configuration"];
    let view =
        addressing(vapp::described(network), settings).set("shared", network["IsShared"].is_true());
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
    target.with_maps(view.finish(), kind::NETWORK).await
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
    let pools: Value = each(&scope["IpRanges"]["IpRange"])
        .iter()
        .map(range)
        .collect();
    view.when(!scope.is_null(), |view| {
        view.set("gateway", scope["Gateway"].text())
            .set_some("netmask", scope.get("Netmask").cloned())
            .set("dns1", scope["Dns1"].text())
            .set("dns2", scope["Dns2"].text())
            .set("dns_suffix", scope["DnsSuffix"].text())
            .set("static_ip_pool", pools)
    })
}

fn range(range: &Value) -> Value {
    View::of(range)
        .rename("start_address", "StartAddress")
        .rename("end_address", "EndAddress")
        .finish()
}

fn configs(vapp: &Value) -> impl Iterator<Item = &Value> {
    each(&vapp["NetworkConfigSection"]["NetworkConfig"]).iter()
}

pub fn config_named<'a>(vapp: &'a Value, name: &str) -> Option<&'a Value> {
    configs(vapp).find(|config| config["networkName"].text() == name)
}

pub fn config_with_uuid<'a>(vapp: &'a Value, uuid: &str) -> Option<&'a Value> {
    configs(vapp).find(|config| config_uuid(config) == Some(uuid))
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
        let config = config_with_uuid(&vapp, wanted)?.clone();
        Some((vapp, config))
    };
    let named = vapp::named(target).await?;
    if let Some(found) = named.clone().and_then(within) {
        return Ok(Some(found));
    }
    let listed = target.api.list(kind::VAPP_NETWORK.listing()).await?;
    if let Some(home) = listed
        .get(wanted)
        .and_then(|record| uuid(record["vApp"].text()))
    {
        return target.api.entity(kind::VAPP, home).await.map(within);
    }
    target.require_sight().await?;
    let is_managed = target
        .inventory
        .managed(
            &target.scope,
            kind::VAPP,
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
