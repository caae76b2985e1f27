//! Where the objects of each type are, and what is audited of them. Names stay in full, as the API has them.

use super::fields::{Field, flag, list, number, optional, read, sorted, text};
use super::instance;
use crate::model::Value;

pub struct Kind {
    pub type_name: &'static str,
    /// An object's path is this, and then its full name.
    pub root: &'static str,
    fields: &'static [Field],
}

impl Kind {
    pub fn of(type_name: &str) -> Option<&'static Self> {
        KINDS.iter().find(|kind| kind.type_name == type_name)
    }

    pub fn view(&self, api: &Value) -> Value {
        let view = read(api, self.fields);
        if self.type_name == instance::TYPE {
            instance::with_storage(&view, api)
        } else {
            view
        }
    }
}

const NAME: Field = ("name", "name", text);
const DESCRIPTION: Field = ("description", "description", optional);
const TAGS: Field = ("tags", "tags", sorted);

pub const KINDS: &[Kind] = &[
    Kind {
        type_name: instance::TYPE,
        root: "instance",
        fields: instance::FIELDS,
    },
    Kind {
        type_name: "opc_compute_acl",
        root: "network/v1/acl",
        fields: &[NAME, DESCRIPTION, TAGS, ("enabled", "enabledFlag", flag)],
    },
    Kind {
        type_name: "opc_compute_image_list",
        root: "imagelist",
        fields: &[NAME, DESCRIPTION, ("default", "default", number)],
    },
    Kind {
        type_name: "opc_compute_ip_network",
        root: "network/v1/ipnetwork",
        fields: &[
            NAME,
            DESCRIPTION,
            TAGS,
            ("ip_address_prefix", "ipAddressPrefix", text),
            ("ip_network_exchange", "ipNetworkExchange", optional),
            ("public_napt_enabled", "publicNaptEnabledFlag", flag),
        ],
    },
    Kind {
        type_name: "opc_compute_ip_reservation",
        root: "ip/reservation",
        fields: &[
            NAME,
            TAGS,
            ("permanent", "permanent", flag),
            ("parent_pool", "parentpool", text),
        ],
    },
    Kind {
        type_name: "opc_compute_sec_rule",
        root: "secrule",
        fields: &[
            NAME,
            DESCRIPTION,
            ("source_list", "src_list", text),
            ("destination_list", "dst_list", text),
            ("application", "application", text),
            ("action", "action", text),
            ("disabled", "disabled", flag),
        ],
    },
    Kind {
        type_name: "opc_compute_security_list",
        root: "seclist",
        fields: &[
            NAME,
            DESCRIPTION,
            ("policy", "policy", text),
            ("outbound_cidr_policy", "outbound_cidr_policy", text),
        ],
    },
    Kind {
        type_name: "opc_compute_security_rule",
        root: "network/v1/secrule",
        fields: &[
            NAME,
            DESCRIPTION,
            TAGS,
            ("flow_direction", "flowDirection", text),
            ("enabled", "enabledFlag", flag),
            ("acl", "acl", optional),
            ("src_vnic_set", "srcVnicSet", optional),
            ("dst_vnic_set", "dstVnicSet", optional),
            ("src_ip_address_prefixes", "srcIpAddressPrefixSets", sorted),
            ("dst_ip_address_prefixes", "dstIpAddressPrefixSets", sorted),
            ("security_protocols", "secProtocols", sorted),
        ],
    },
    Kind {
        type_name: "opc_compute_ssh_key",
        root: "sshkey",
        fields: &[NAME, ("key", "key", text), ("enabled", "enabled", flag)],
    },
    Kind {
        type_name: "opc_compute_storage_volume",
        root: "storage/volume",
        fields: &[
            NAME,
            DESCRIPTION,
            TAGS,
            ("size", "size", |bytes| {
                Some((bytes?.as_u64()? >> 30).into())
            }),
            ("storage_type", "properties", |properties| {
                list(properties)?.items().first().cloned()
            }),
            ("bootable", "bootable", flag),
            ("image_list", "imagelist", optional),
            ("image_list_entry", "imagelist_entry", number),
            ("snapshot", "snapshot", optional),
            ("snapshot_id", "snapshot_id", optional),
            ("snapshot_account", "snapshot_account", optional),
        ],
    },
    Kind {
        type_name: "opc_compute_vnic_set",
        root: "network/v1/vnicset",
        fields: &[
            NAME,
            DESCRIPTION,
            TAGS,
            ("applied_acls", "appliedAcls", sorted),
            ("virtual_nics", "vnics", sorted),
        ],
    },
];
