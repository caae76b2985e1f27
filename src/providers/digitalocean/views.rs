//! The live views of the types that one object tells all about.

use crate::model::{Resource, Value};
use crate::providers::view::{View, each_of};

const HOST_RECORDS: [&str; 5] = ["CNAME", "MX", "NS", "SRV", "CAA"];

/// The kinds of member of a firewall rule: in the API, in an inbound rule and in an outbound rule.
const MEMBERS: [[&str; 3]; 5] = [
    ["addresses", "source_addresses", "destination_addresses"],
    [
        "droplet_ids",
        "source_droplet_ids",
        "destination_droplet_ids",
    ],
    [
        "kubernetes_ids",
        "source_kubernetes_ids",
        "destination_kubernetes_ids",
    ],
    [
        "load_balancer_uids",
        "source_load_balancer_uids",
        "destination_load_balancer_uids",
    ],
    ["tags", "source_tags", "destination_tags"],
];

/// For a resource that exists or not, and has nothing else to audit.
pub fn nothing(api: &Value, _: &Resource) -> Value {
    View::of(api).finish()
}

pub fn name(api: &Value, _: &Resource) -> Value {
    View::of(api).copy(&["name"]).finish()
}

/// A domain or a tag. Its name is all that can be set, and has no case.
pub fn caseless_name(api: &Value, stored: &Resource) -> Value {
    let name = &stored.attributes["name"];
    let same = name.text().eq_ignore_ascii_case(api["name"].text());
    View::of(api)
        .set("name", if same { name } else { &api["name"] }.clone())
        .finish()
}

/// With its certificate still as a UUID.
pub fn cdn(api: &Value, _: &Resource) -> Value {
    View::of(api)
        .copy(&["origin", "ttl"])
        .copy_or_empty(&["custom_domain", "certificate_id"])
        .finish()
}

pub fn droplet(api: &Value, stored: &Resource) -> Value {
    let has = |feature: &str| {
        api.get("features")
            .map(|features| features.items().contains(&feature.into()))
    };
    let is_public = |networks: &Value| {
        networks["v4"]
            .items()
            .iter()
            .any(|network| network["type"].text() == "public")
    };
    let public = api
        .get("networks")
        .filter(|_| !stored.attributes["public_networking"].is_empty())
        .map(is_public);
    View::of(api)
        .copy(&["name", "tags", "vpc_uuid"])
        .copy_or_empty(&["volume_ids"])
        .rename("region", "region.slug")
        .rename("size", "size.slug")
        .set_some("backups", has("backups"))
        .set_some("ipv6", has("ipv6"))
        .set_some("monitoring", has("monitoring"))
        .set_some("public_networking", public)
        .finish()
}

pub fn firewall(api: &Value, _: &Resource) -> Value {
    let inbound = MEMBERS.map(|[field, name, _]| (name, field));
    let outbound = MEMBERS.map(|[field, _, name]| (name, field));
    View::of(api)
        .copy(&["name"])
        .copy_or_empty(&["droplet_ids", "tags"])
        .set(
            "inbound_rule",
            firewall_rules(&api["inbound_rules"], "sources", &inbound),
        )
        .set(
            "outbound_rule",
            firewall_rules(&api["outbound_rules"], "destinations", &outbound),
        )
        .finish()
}

fn firewall_rules(rules: &Value, side: &str, members: &[(&'static str, &str)]) -> Value {
    let view = |rule: &Value| {
        let action = rule["action"].as_str().unwrap_or("allow");
        let start = View::of(rule).copy(&["protocol"]).set("action", action);
        let ports = match (rule["protocol"].text(), rule["ports"].text()) {
            ("icmp", "0") => "",
            (_, "0") => "all",
            (_, ports) => ports,
        };
        let members_of = |field: &str| {
            rule[side]
                .get(field)
                .cloned()
                .unwrap_or_else(|| Value::from_iter([]))
        };
        members
            .iter()
            .fold(start.set("port_range", ports), |view, (name, field)| {
                view.set(name, members_of(field))
            })
            .finish()
    };
    each_of(rules, view)
}

pub fn image(api: &Value, _: &Resource) -> Value {
    View::of(api)
        .copy(&["name", "regions", "distribution"])
        .copy_or_empty(&["description", "tags"])
        .finish()
}

/// A deleted image may still answer.
pub fn is_undeleted(image: &Value, _: &Resource) -> bool {
    !image["status"].text().eq_ignore_ascii_case("deleted")
}

pub fn peering(api: &Value, _: &Resource) -> Value {
    View::of(api).copy(&["name", "vpc_ids"]).finish()
}

pub fn record(api: &Value, _: &Resource) -> Value {
    let names_host = HOST_RECORDS.contains(&api["type"].text()) && api["tag"].text() != "iodef";
    let value = api["data"].as_str().map(|data| {
        if names_host && data != "@" && !data.ends_with('.') {
            format!("{data}.")
        } else {
            data.to_owned()
        }
    });
    View::of(api)
        .copy(&[
            "type", "name", "ttl", "priority", "port", "weight", "flags", "tag",
        ])
        .set_some("value", value)
        .finish()
}

pub fn registry(api: &Value, _: &Resource) -> Value {
    View::of(api).copy(&["name", "region"]).finish()
}

pub fn reserved_ip(api: &Value, _: &Resource) -> Value {
    let droplet = api["droplet"]["id"].as_u64().unwrap_or(0);
    View::of(api)
        .rename("region", "region.slug")
        .set("droplet_id", droplet)
        .finish()
}

pub fn is_assigned(address: &Value, stored: &Resource) -> bool {
    address["droplet"]["id"].text() == stored.attributes["droplet_id"].text()
}

pub fn ssh_key(api: &Value, stored: &Resource) -> Value {
    let stored_key = stored.attributes["public_key"].text();
    let key = api["public_key"].as_str().map(|key| {
        if key.trim() == stored_key.trim() {
            stored_key
        } else {
            key
        }
    });
    View::of(api)
        .copy(&["name"])
        .set_some("public_key", key)
        .finish()
}

pub fn volume(api: &Value, stored: &Resource) -> Value {
    // Neither can be cleared, so an empty one means only that the API does not tell.
    let told = |field: &str| !api[field].is_empty();
    View::of(api)
        .copy(&["name", "tags"])
        .rename("region", "region.slug")
        .rename("size", "size_gigabytes")
        .when(told("description"), |view| view.copy(&["description"]))
        .when(told("filesystem_type"), |view| {
            view.copy_if_stored(&stored.attributes, &["filesystem_type"])
        })
        .finish()
}

pub fn is_attached(volume: &Value, stored: &Resource) -> bool {
    let droplet = stored.attributes["droplet_id"].text();
    let holders = volume["droplet_ids"].items();
    holders.iter().any(|holder| holder.text() == droplet)
}

pub fn volume_snapshot(api: &Value, _: &Resource) -> Value {
    View::of(api)
        .copy(&["name"])
        .copy_or_empty(&["tags"])
        .finish()
}

pub fn vpc(api: &Value, _: &Resource) -> Value {
    View::of(api)
        .copy(&["name", "region", "ip_range"])
        .copy_or_empty(&["description"])
        .finish()
}
