//! The VDCs and VDC groups in which the resources lie, and what the login sees in any of them.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use crate::http::Failure;
use crate::model::{Resource, Value};
use crate::providers::vcd::inventory::Inventory;
use crate::providers::vcd::kind;
use crate::providers::vcd::listing::{Listing, Records};
use crate::providers::vcd::nsxt::vdc_group;
use crate::providers::vcd::session::Version;
use crate::providers::vcd::xml::uuid;

const JSON_NETWORKS: Version = Version(32, 0);
const NSXT_GATEWAYS: Version = Version(34, 0);

/// The attributes that may hold the ID of a listed object, the resource's own first.
const PLACED_BY: [&str; 4] = ["id", "vapp_id", "org_network_id", "edge_gateway_id"];

#[derive(Default)]
pub struct Estate {
    pub vapps: Rc<Records>,
    pub vms: Rc<Records>,
    pub networks: Rc<Records>,
    gateways: Rc<Records>,
    /// By UUID, since the VDCs of two orgs may have one name.
    owners: HashMap<String, Owner>,
}

/// A VDC or a VDC group.
pub struct Owner {
    pub org: String,
    pub name: String,
}

/// A listing that fails is empty, and makes the audit incomplete.
pub async fn list(inventory: &Inventory<'_>, listing: Listing) -> Rc<Records> {
    inventory.api.list(listing).await.unwrap_or_else(|failure| {
        inventory.run.add_unmanaged(Err(failure));
        Rc::default()
    })
}

impl Estate {
    pub async fn list(inventory: &Inventory<'_>) -> Self {
        let session = &inventory.api.session;
        if !session.speaks(JSON_NETWORKS) {
            let failure = format!("networks are listed only from API version {JSON_NETWORKS} on");
            inventory.run.add_unmanaged(Err(Failure::new(failure)));
        }
        let list_since = async |version, listing| match session.speaks(version) {
            true => list(inventory, listing).await,
            false => Rc::default(),
        };
        let (vdcs, vapps, vms, networks, gateways) = tokio::join!(
            list(inventory, kind::VDC.listing()),
            list(inventory, kind::VAPP.listing()),
            list(inventory, kind::VM.listing()),
            list_since(JSON_NETWORKS, kind::NETWORKS.listing()),
            list_since(NSXT_GATEWAYS, kind::GATEWAYS.listing()),
        );
        let estate = Self {
            vapps,
            vms,
            networks,
            gateways,
            owners: HashMap::default(),
        };
        let resources = inventory.run.resources.iter();
        let used = resources
            .filter_map(|it| estate.holder_of(inventory, &vdcs, it))
            .collect();
        let mut owners = estate.groups(inventory, &used).await;
        for (uuid, vdc) in vdcs.iter().filter(|(uuid, _)| used.contains(uuid)) {
            owners.insert(uuid.to_owned(), Owner::new(&vdc["orgName"], &vdc["name"]));
        }
        Self { owners, ..estate }
    }

    /// `None` for an object outside the estate.
    pub fn owner_of(&self, record: &Value) -> Option<&Owner> {
        self.owners.get(owner_uuid(record)?)
    }

    pub fn nsxt_gateways(&self) -> impl Iterator<Item = &Value> {
        let is_nsxt =
            |gateway: &Value| gateway["gatewayBacking"]["gatewayType"].text() == "NSXT_BACKED";
        let all = self.gateways.iter().map(|(_, gateway)| gateway);
        all.filter(move |gateway| is_nsxt(gateway) && self.owner_of(gateway).is_some())
    }

    /// The UUID of the VDC or group that holds a resource: by an ID where there is one, else by name.
    fn holder_of<'a>(
        &'a self,
        inventory: &Inventory<'_>,
        vdcs: &'a Records,
        resource: &'a Resource,
    ) -> Option<&'a str> {
        let state = &resource.attributes;
        let listings = [&self.vapps, &self.vms, &self.networks, &self.gateways];
        let mut placing = PLACED_BY.iter().filter_map(|name| uuid(state[name].text()));
        if let Some(record) = placing.find_map(|uuid| listings.iter().find_map(|it| it.get(uuid))) {
            return owner_uuid(record);
        }
        // A VDC group's firewall bears the group's ID.
        let own_id = Some(resource.id()).filter(|id| kind::is_vdc_group(id));
        let owners = ["owner_id", "context_id"].map(|name| state[name].text());
        if let Some(owner) = own_id.into_iter().chain(owners).find_map(uuid) {
            return Some(owner);
        }
        let scope = inventory.scope(resource);
        let named = vdcs.bearing_where(&scope.vdc, |vdc| scope.has(vdc));
        if named.is_empty() && !scope.vdc.is_empty() && !inventory.api.session.is_system() {
            let failure = format!("the login sees no VDC {} in org {}", scope.vdc, scope.org);
            inventory.run.add_unmanaged(Err(Failure::new(failure)));
        }
        named.first().copied()
    }

    /// The groups that own a network or gateway, and that are `used` or have a VDC that is.
    async fn groups(
        &self,
        inventory: &Inventory<'_>,
        used: &HashSet<&str>,
    ) -> HashMap<String, Owner> {
        let mut groups = HashMap::default();
        for (_, record) in self.networks.iter().chain(self.gateways.iter()) {
            let owner = &record["ownerRef"];
            if let Some(uuid) =
                uuid(owner["id"].text()).filter(|_| kind::is_vdc_group(owner["id"].text()))
            {
                groups.insert(
                    uuid.to_owned(),
                    Owner::new(&record["orgRef"]["name"], &owner["name"]),
                );
            }
        }
        if groups.keys().all(|uuid| used.contains(uuid.as_str())) {
            return groups;
        }
        let listed = list(inventory, kind::VDC_GROUPS.listing()).await;
        let has_used_vdc = |group: &Value| {
            let ids = vdc_group::vdc_ids(group);
            ids.items()
                .iter()
                .filter_map(|id| uuid(id.text()))
                .any(|vdc| used.contains(vdc))
        };
        groups.retain(|uuid, _| {
            used.contains(uuid.as_str()) || listed.get(uuid).is_some_and(has_used_vdc)
        });
        groups
    }
}

impl Owner {
    fn new(org: &Value, name: &Value) -> Self {
        Self {
            org: org.text().to_owned(),
            name: name.text().to_owned(),
        }
    }
}

/// As a query's record, a JSON object, or one from before VDC groups names it.
fn owner_uuid(record: &Value) -> Option<&str> {
    let owners = [
        &record["vdc"],
        &record["ownerRef"]["id"],
        &record["orgVdc"]["id"],
    ];
    owners.into_iter().find_map(|owner| uuid(owner.text()))
}
