//! The firewalls of a gateway and of a VDC group, and the groups and profiles that their rules name.

use super::{WithFields, described, ids, texts, view_of};
use crate::model::Value;
use crate::providers::vcd::session::Version;
use crate::providers::vcd::target::Target;
use crate::providers::view::{View, each_of};

const RULE_COMMENTS_AND_EXCLUSIONS: Version = Version(36, 2);

pub fn of_gateway(_: &Target<'_>, firewall: &Value) -> Value {
    let rules = each_of(&firewall["userDefinedRules"], |it| rule(it).finish());
    Value::object([("rule", rules)])
}

pub fn distributed(target: &Target<'_>, firewall: &Value) -> Value {
    let newer = [
        ("comment", "comments"),
        ("source_groups_excluded", "sourceGroupsExcluded"),
        ("destination_groups_excluded", "destinationGroupsExcluded"),
    ];
    let has_newer = target.api.session.speaks(RULE_COMMENTS_AND_EXCLUSIONS);
    let view = |it: &Value| {
        rule(it)
            .copy_or_empty(&["description"])
            .set(
                "network_context_profile_ids",
                ids(&it["networkContextProfiles"]),
            )
            .when(has_newer, |view| view.fields(it, &newer))
            .finish()
    };
    Value::object([("rule", each_of(&firewall["values"], view))])
}

/// Without its ID, which each apply renews. Before `actionValue`, a rule that rejects has no action.
fn rule(rule: &Value) -> View<'_> {
    view_of(rule, &[("ip_protocol", "ipProtocol")])
        .newer_fields(rule, &[("action", "action"), ("action", "actionValue")])
        .copy_or_empty(&["name", "direction", "enabled", "logging"])
        .set("source_ids", ids(&rule["sourceFirewallGroups"]))
        .set("destination_ids", ids(&rule["destinationFirewallGroups"]))
        .set(
            "app_port_profile_ids",
            ids(&rule["applicationPortProfiles"]),
        )
}

pub fn ip_set(_: &Target<'_>, group: &Value) -> Value {
    described(group, &[])
        .set("ip_addresses", texts(&group["ipAddresses"]))
        .finish()
}

pub fn security_group(_: &Target<'_>, group: &Value) -> Value {
    described(group, &[])
        .set("member_org_network_ids", ids(&group["members"]))
        .finish()
}

pub fn port_profile(_: &Target<'_>, profile: &Value) -> Value {
    let app_port = |it: &Value| {
        let ports = match it["destinationPorts"].items() {
            // So a server with API 38.0 spells no ports.
            [only] if only.text().eq_ignore_ascii_case("any") => &[],
            ports => ports,
        };
        view_of(it, &[("protocol", "protocol")])
            .set("port", Value::from_iter(ports.iter().cloned()))
            .finish()
    };
    described(profile, &[])
        .copy(&["scope"])
        .set("app_port", each_of(&profile["applicationPorts"], app_port))
        .finish()
}
