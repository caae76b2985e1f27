//! The firewall and the NAT service of a vApp's network.

use super::target::{LookupResult, Target};
use super::xml::{each, uuid, uuid_of};
use super::{kind, network};
use crate::http::Failure;
use crate::model::Value;
use crate::providers::view::View;

pub async fn firewall(target: &Target<'_>) -> LookupResult {
    let Some((vapp, service)) = service(target, "FirewallService").await? else {
        return Ok(None);
    };
    let rules = each(&service["FirewallRule"])
        .iter()
        .map(|rule| firewall_rule(&vapp, rule));
    let view = View::of(&service)
        .set("enabled", service["IsEnabled"].is_true())
        .rename("default_action", "DefaultAction")
        .rename("log_default_action", "LogDefaultAction")
        .set("rule", Value::from_iter(rules));
    Ok(Some(view.finish()))
}

fn firewall_rule(vapp: &Value, rule: &Value) -> Value {
    let lower = |field| rule[field].text().to_lowercase();
    let (source, destination) = (&rule["SourceVm"], &rule["DestinationVm"]);
    View::of(rule)
        .set("name", rule["Description"].text())
        .set("enabled", rule["IsEnabled"].is_true())
        .set("enable_logging", rule["EnableLogging"].is_true())
        .set("policy", rule["Policy"].text())
        .set("protocol", protocol(&rule["Protocols"]))
        .set("source_ip", lower("SourceIp"))
        .set("source_port", lower("SourcePortRange"))
        .set("source_vm_id", vm_id(vapp, source))
        .set("source_vm_ip_type", source["IpType"].text())
        .set("source_vm_nic_id", source["VmNicId"].clone())
        .set("destination_ip", lower("DestinationIp"))
        .set("destination_port", lower("DestinationPortRange"))
        .set("destination_vm_id", vm_id(vapp, destination))
        .set("destination_vm_ip_type", destination["IpType"].text())
        .set("destination_vm_nic_id", destination["VmNicId"].clone())
        .finish()
}

fn protocol(flags: &Value) -> &'static str {
    match ["Tcp", "Udp", "Icmp"].map(|flag| flags[flag].is_true()) {
        [true, true, _] => "tcp&udp",
        [true, false, _] => "tcp",
        [false, true, _] => "udp",
        [false, false, true] => "icmp",
        [false, false, false] => "any",
    }
}

pub async fn nat(target: &Target<'_>) -> LookupResult {
    let Some((vapp, service)) = service(target, "NatService").await? else {
        return Ok(None);
    };
    let rules = each(&service["NatRule"])
        .iter()
        .map(|rule| nat_rule(&vapp, rule));
    let forwards_ports = service["NatType"].text() == "portForwarding";
    let masquerades = forwards_ports.then(|| service["Policy"].text() == "allowTraffic");
    let view = View::of(&service)
        .set("enabled", service["IsEnabled"].is_true())
        .rename("nat_type", "NatType")
        .set_some("enable_ip_masquerade", masquerades)
        .set("rule", Value::from_iter(rules));
    Ok(Some(view.finish()))
}

/// A rule forwards a port, or maps an address.
fn nat_rule(vapp: &Value, rule: &Value) -> Value {
    let rule = rule.get("VmRule").unwrap_or(&rule["OneToOneVmRule"]);
    View::of(rule)
        .set("vm_id", vm_id(vapp, rule))
        .rename("vm_nic_id", "VmNicId")
        .rename("external_port", "ExternalPort")
        .rename("forward_to_port", "InternalPort")
        .rename("protocol", "Protocol")
        .rename("mapping_mode", "MappingMode")
        .when(rule["MappingMode"].text() == "manual", |view| {
            view.rename("external_ip", "ExternalIpAddress")
        })
        .finish()
}

/// A rule names a VM by an ID that holds only within the vApp.
fn vm_id(vapp: &Value, selection: &Value) -> Option<String> {
    let local_id = selection.get("VAppScopedVmId")?;
    let mut vms = each(&vapp["Children"]["Vm"]).iter();
    let vm = vms.find(|vm| vm["VAppScopedLocalId"] == *local_id)?;
    Some(kind::VM.id(uuid_of(vm)?))
}

/// The vApp, and the service of the resource's network in it: null where the network no longer has that.
async fn service(target: &Target<'_>, name: &str) -> LookupResult<(Value, Value)> {
    let vapp = uuid(target.state["vapp_id"].text())
        .ok_or_else(|| Failure::new("its `vapp_id` holds no UUID"))?;
    let Some(vapp) = target.find(kind::VAPP, vapp).await? else {
        return Ok(None);
    };
    let wanted = target.uuid()?;
    let config = match network::config_with_uuid(&vapp, wanted) {
        Some(config) => config,
        None => {
            // The link that holds the UUID may be withheld.
            let listed = target.api.list(kind::VAPP_NETWORK.listing()).await?;
            let Some(record) = listed.get(wanted) else {
                return Ok(None);
            };
            network::config_named(&vapp, record["name"].text())
                .ok_or_else(|| Failure::lacking("NetworkConfig"))?
        }
    };
    let service = config["Configuration"]["Features"][name].clone();
    Ok(Some((vapp, service)))
}
