//! Instances, with their interfaces and volumes.

use super::fields::{Field, flag, list, optional, read, sorted, text};
use crate::model::Value;

pub const TYPE: &str = "opc_compute_instance";

pub const FIELDS: &[Field] = &[
    ("name", "name", |name| {
        Some(name?.text().rsplit_once('/')?.0.into())
    }),
    ("hostname", "hostname", |name| {
        name?.text().split('.').next().map(Value::from)
    }),
    ("shape", "shape", text),
    ("label", "label", text),
    ("desired_state", "desired_state", text),
    ("reverse_dns", "reverse_dns", flag),
    ("image_list", "imagelist", optional),
    ("ssh_keys", "sshkeys", sorted),
    ("tags", "tags", sorted),
    ("boot_order", "boot_order", sorted),
    ("networking_info", "networking", interfaces),
];

const INTERFACE: &[Field] = &[
    ("ip_network", "ipnetwork", optional),
    ("ip_address", "ip", optional),
    ("mac_address", "address", optional),
    ("vnic", "vnic", optional),
    ("vnic_sets", "vnicsets", list),
    ("sec_lists", "seclists", list),
    ("nat", "nat", |nat| {
        Some(
            list(nat)?
                .items()
                .iter()
                .map(|nat| without_tag(nat.text()).into())
                .collect(),
        )
    }),
    ("dns", "dns", list),
    ("name_servers", "name_servers", list),
    ("search_domains", "search_domains", list),
];

const ATTACHMENT: &[Field] = &[
    ("index", "index", |index| index.cloned()),
    ("volume", "storage_volume_name", text),
];

/// An instance that is shut down lets go of its volumes until it starts again.
pub fn with_storage(view: &Value, api: &Value) -> Value {
    let attachments = api["storage_attachments"].items();
    let is_shut_down = [&api["state"], &api["desired_state"]]
        .iter()
        .any(|state| state.text() == "shutdown");
    let storage = attachments
        .iter()
        .map(|attachment| read(attachment, ATTACHMENT))
        .collect();
    view.with((!is_shut_down || !attachments.is_empty()).then_some(("storage", storage)))
}

fn interfaces(networking: Option<&Value>) -> Option<Value> {
    let interface = |(device, api): (&str, &Value)| {
        let index: u64 = device.strip_prefix("eth")?.parse().ok()?;
        Some(read(api, INTERFACE).with([
            ("index", index.into()),
            (
                "is_default_gateway",
                api["is_default_gateway"].is_true().into(),
            ),
            (
                "shared_network",
                (!api["model"].is_empty() && api["vnic"].is_empty()).into(),
            ),
        ]))
    };
    networking?.entries().map(interface).collect()
}

/// The provider drops the tag of a reservation, and keeps that of a public pool.
fn without_tag(nat: &str) -> &str {
    nat.split_once(':')
        .filter(|_| !nat.starts_with("ippool:/oracle"))
        .map_or(nat, |(_, name)| name)
}
