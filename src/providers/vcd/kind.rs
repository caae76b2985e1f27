//! The kinds of object in the two APIs: where each is read, and where it is listed.

use super::listing::{LARGEST_PAGE, Listing};

/// A kind of entity in the XML API.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Kind {
    /// As in `urn:vcloud:vapp:UUID`.
    urn: &'static str,
    /// Below `/api`, up to the UUID.
    path: &'static str,
    /// The root element of its document.
    pub root: &'static str,
    /// Its types in the query service, for a tenant and for System.
    queries: [&'static str; 2],
}

pub const CATALOG: Kind = Kind::new(
    "catalog",
    "catalog/",
    "Catalog",
    ["catalog", "adminCatalog"],
);
pub const DISK: Kind = Kind::new("disk", "disk/", "Disk", ["disk", "adminDisk"]);
pub const EDGE: Kind = Kind::new(
    "gateway",
    "admin/edgeGateway/",
    "EdgeGateway",
    ["edgeGateway"; 2],
);
pub const ITEM: Kind = Kind::new(
    "catalogitem",
    "catalogItem/",
    "CatalogItem",
    ["catalogItem", "adminCatalogItem"],
);
pub const MEDIA: Kind = Kind::new("media", "media/", "Media", ["media", "adminMedia"]);
pub const NETWORK: Kind = Kind::new("network", "network/", "OrgVdcNetwork", ["orgVdcNetwork"; 2]);
pub const NETWORK_POOL: Kind = Kind::new(
    "networkpool",
    "admin/extension/networkPool/",
    "VMWNetworkPool",
    ["networkPool"; 2],
);
pub const ORG: Kind = Kind::new("org", "org/", "Org", ["organization"; 2]);
pub const PROFILE: Kind = Kind::new(
    "vdcstorageProfile",
    "vdcStorageProfile/",
    "VdcStorageProfile",
    ["orgVdcStorageProfile", "adminOrgVdcStorageProfile"],
);
pub const PROVIDER_VDC: Kind = Kind::new(
    "providervdc",
    "admin/providervdc/",
    "ProviderVdc",
    ["providerVdc"; 2],
);
pub const TEMPLATE: Kind = Kind::new(
    "vapptemplate",
    "vAppTemplate/vappTemplate-",
    "VAppTemplate",
    ["vAppTemplate", "adminVAppTemplate"],
);
pub const USER: Kind = Kind::new("user", "user/", "User", ["user", "adminUser"]);
pub const VAPP: Kind = Kind::new("vapp", "vApp/vapp-", "VApp", ["vApp", "adminVApp"]);
pub const VAPP_NETWORK: Kind = Kind::new(
    "network",
    "network/",
    "VAppNetwork",
    ["vAppNetwork", "adminVAppNetwork"],
);
pub const VDC: Kind = Kind::new("vdc", "vdc/", "Vdc", ["orgVdc", "adminOrgVdc"]);
pub const VM: Kind = Kind::new("vm", "vApp/vm-", "Vm", ["vm", "adminVM"]);

impl Kind {
    const fn new(
        urn: &'static str,
        path: &'static str,
        root: &'static str,
        queries: [&'static str; 2],
    ) -> Self {
        Self {
            urn,
            path,
            root,
            queries,
        }
    }

    pub fn listing(self) -> Listing {
        let [tenant, system] = self.queries;
        Listing::Query { tenant, system }
    }

    /// The ID as a state spells it.
    pub fn id(self, uuid: &str) -> String {
        format!("urn:vcloud:{}:{uuid}", self.urn)
    }

    pub fn path(self, uuid: &str) -> String {
        format!("{}{uuid}", self.path)
    }
}

/// A kind of object in the JSON API.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Collection {
    /// Below `/cloudapi/1.0.0`, up to the URN.
    pub path: &'static str,
    /// Where the listing lacks some fields, it has a path of its own.
    summaries: Option<&'static str>,
    page_size: u64,
}

pub const FIREWALL_GROUPS: Collection = Collection {
    summaries: Some("firewallGroups/summaries"),
    ..Collection::new("firewallGroups")
};
pub const GATEWAYS: Collection = Collection::new("edgeGateways");
/// This listing refuses a larger page.
pub const NETWORKS: Collection = Collection {
    page_size: 32,
    ..Collection::new("orgVdcNetworks")
};
pub const PORT_PROFILES: Collection = Collection::new("applicationPortProfiles");
pub const VDC_GROUPS: Collection = Collection::new("vdcGroups");

/// The lists below a gateway.
pub const NAT_RULES: &str = "nat/rules";
pub const STATIC_ROUTES: &str = "routing/staticRoutes";
pub const TUNNELS: &str = "ipsec/tunnels";

impl Collection {
    const fn new(path: &'static str) -> Self {
        Self {
            path,
            summaries: None,
            page_size: LARGEST_PAGE,
        }
    }

    pub fn is_listed_whole(self) -> bool {
        self.summaries.is_none()
    }

    pub fn listing(self) -> Listing {
        Listing::Collection {
            path: self.summaries.unwrap_or(self.path),
            page_size: self.page_size,
        }
    }
}

pub fn is_vdc_group(urn: &str) -> bool {
    urn.starts_with("urn:vcloud:vdcGroup:")
}
