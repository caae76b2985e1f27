//! `--unmanaged`: the objects that no state holds, in the VDCs and VDC groups where one holds something.

mod estate;

use foldhash::HashSet;
use futures::future::join_all;

use self::estate::{Estate, Owner};
use super::inventory::Inventory;
use super::kind;
use super::listing::Listing;
use super::types::TYPES;
use super::xml::uuid;
use crate::model::{Remark, Resource, UnmanagedObject, Value};
use crate::providers::settings::Setting;

const SEPARATOR: Setting = Setting::new("import_separator", &["VCD_IMPORT_SEPARATOR"]);

#[derive(Clone, Copy)]
pub struct Import {
    pub objects: Objects,
    /// The parts of the `id` in an `import` block.
    pub id: &'static [ImportPart],
}

/// The live objects that a type would manage.
#[derive(Clone, Copy)]
pub enum Objects {
    Vapps,
    VmsInVapps,
    StandaloneVms,
    /// Those of this `networkType`.
    Networks(&'static str),
    NatRules,
    IpSets,
}

#[derive(Clone, Copy)]
pub enum ImportPart {
    Org,
    /// The name of the VDC or VDC group.
    Owner,
    Vapp,
    Gateway,
    Name,
    Id,
}

/// A live object within the estate.
struct Candidate<'a> {
    /// As a state would hold it.
    id: String,
    record: Value,
    owner: &'a Owner,
    gateway: Option<&'a Value>,
}

pub async fn report(inventory: &Inventory<'_>, managed: &[&Resource]) {
    let estate = Estate::list(inventory).await;
    let managed = Managed::new(managed);
    for (row, import) in TYPES.iter().filter_map(|row| Some((row, row.import?))) {
        let candidates = import.objects.candidates(inventory, &estate).await;
        let objects = candidates
            .into_iter()
            .filter(|it| !managed.covers(it))
            .map(|it| UnmanagedObject {
                type_name: row.name.to_owned(),
                import_id: import_id(inventory, import.id, &it),
                name: it.record["name"].scalar().map(str::to_owned),
                id: it.id,
            });
        inventory.run.add_unmanaged(Ok(objects.collect()));
    }
}

/// The UUIDs that the states answer for.
struct Managed<'a> {
    objects: HashSet<&'a str>,
    /// The vApps that come with their VMs.
    whole_vapps: HashSet<&'a str>,
}

impl<'a> Managed<'a> {
    fn new(resources: &[&'a Resource]) -> Self {
        let uuids = |test: fn(&Resource) -> bool| {
            let chosen = resources
                .iter()
                .filter(|it| it.type_name().starts_with("vcd_") && test(it));
            chosen.filter_map(|resource| uuid(resource.id())).collect()
        };
        Self {
            objects: uuids(|resource| !is_setting(resource)),
            whole_vapps: uuids(|resource| match resource.type_name() {
                "vcd_vapp" => !resource.attributes["template_name"].is_empty(),
                other => other == "vcd_cloned_vapp",
            }),
        }
    }

    fn covers(&self, candidate: &Candidate<'_>) -> bool {
        let vapp = uuid(candidate.record["container"].text());
        uuid(&candidate.id).is_some_and(|uuid| self.objects.contains(uuid))
            || vapp.is_some_and(|uuid| self.whole_vapps.contains(uuid))
    }
}

/// A setting of a network or vApp bears that object's ID, and does not manage it.
fn is_setting(resource: &Resource) -> bool {
    ["org_network_id", "vapp_id"]
        .iter()
        .any(|parent| resource.attributes[parent].text() == resource.id())
}

impl Objects {
    async fn candidates<'e>(
        self,
        inventory: &Inventory<'_>,
        estate: &'e Estate,
    ) -> Vec<Candidate<'e>> {
        match self {
            Self::Vapps => vapps(estate),
            Self::VmsInVapps => vms(estate, false),
            Self::StandaloneVms => vms(estate, true),
            Self::Networks(network_type) => networks(estate, network_type),
            Self::NatRules => nat_rules(inventory, estate).await,
            Self::IpSets => ip_sets(inventory, estate).await,
        }
    }
}

impl<'e> Candidate<'e> {
    fn within(estate: &'e Estate, id: String, record: &Value) -> Option<Self> {
        Some(Self {
            id,
            record: record.clone(),
            owner: estate.owner_of(record)?,
            gateway: None,
        })
    }

    fn on_gateway(estate: &'e Estate, gateway: &'e Value, record: &Value) -> Option<Self> {
        Some(Self {
            id: record["id"].text().to_owned(),
            record: record.clone(),
            owner: estate.owner_of(gateway)?,
            gateway: Some(gateway),
        })
    }
}

/// Without the hidden vApp of each standalone VM.
fn vapps(estate: &Estate) -> Vec<Candidate<'_>> {
    let standalone = estate
        .vms
        .iter()
        .filter(|(_, vm)| vm["isAutoNature"].is_true());
    let hidden: HashSet<_> = standalone
        .filter_map(|(_, vm)| uuid(vm["container"].text()))
        .collect();
    let shown = estate
        .vapps
        .iter()
        .filter(|(uuid, vapp)| !hidden.contains(uuid) && !vapp["isAutoNature"].is_true());
    shown
        .filter_map(|(uuid, vapp)| Candidate::within(estate, kind::VAPP.id(uuid), vapp))
        .collect()
}

fn vms(estate: &Estate, is_standalone: bool) -> Vec<Candidate<'_>> {
    let is_wanted = |vm: &Value| {
        vm["isAutoNature"].is_true() == is_standalone
            && !vm["isVAppTemplate"].is_true()
            && !vm["isDeleted"].is_true()
    };
    let wanted = estate.vms.iter().filter(|(_, vm)| is_wanted(vm));
    wanted
        .filter_map(|(uuid, vm)| Candidate::within(estate, kind::VM.id(uuid), vm))
        .collect()
}

fn networks<'e>(estate: &'e Estate, network_type: &str) -> Vec<Candidate<'e>> {
    let wanted = estate
        .networks
        .iter()
        .filter(|(_, it)| it["networkType"].text() == network_type);
    wanted
        .filter_map(|(uuid, network)| Candidate::within(estate, kind::NETWORK.id(uuid), network))
        .collect()
}

async fn nat_rules<'e>(inventory: &Inventory<'_>, estate: &'e Estate) -> Vec<Candidate<'e>> {
    let of_gateway = async |gateway: &'e Value| {
        let listing = Listing::of_gateway(gateway["id"].text(), kind::NAT_RULES);
        let rules = estate::list(inventory, listing).await;
        let by_users = rules
            .iter()
            .filter(|(_, rule)| !rule["systemRule"].is_true());
        by_users
            .filter_map(|(_, rule)| Candidate::on_gateway(estate, gateway, rule))
            .collect::<Vec<_>>()
    };
    let rules = join_all(estate.nsxt_gateways().map(of_gateway)).await;
    rules.into_iter().flatten().collect()
}

/// The provider reaches an IP set only through a gateway: its own, or one of the VDC group that owns it.
async fn ip_sets<'e>(inventory: &Inventory<'_>, estate: &'e Estate) -> Vec<Candidate<'e>> {
    let gateways: Vec<_> = estate.nsxt_gateways().collect();
    if gateways.is_empty() {
        return Vec::new();
    }
    let is_ip_set = |group: &Value| {
        ["typeValue", "type"]
            .iter()
            .any(|it| group[it].text() == "IP_SET")
    };
    let candidate = |group: &Value| {
        let owner = &group["ownerRef"]["id"];
        let gateway = gateways
            .iter()
            .find(|it| it["id"] == *owner || it["ownerRef"]["id"] == *owner)?;
        Candidate::on_gateway(estate, gateway, group)
    };
    let groups = estate::list(inventory, kind::FIREWALL_GROUPS.listing()).await;
    groups
        .iter()
        .map(|(_, group)| group)
        .filter(|it| is_ip_set(it))
        .filter_map(candidate)
        .collect()
}

fn import_id(
    inventory: &Inventory<'_>,
    parts: &[ImportPart],
    candidate: &Candidate<'_>,
) -> Option<String> {
    let text = |part: &ImportPart| match part {
        ImportPart::Org => Some(candidate.owner.org.as_str()),
        ImportPart::Owner => Some(candidate.owner.name.as_str()),
        ImportPart::Vapp => candidate.record["containerName"].scalar(),
        ImportPart::Gateway => candidate.gateway?["name"].scalar(),
        ImportPart::Name => candidate.record["name"].scalar(),
        ImportPart::Id => Some(candidate.id.as_str()),
    };
    let parts: Vec<_> = parts.iter().map(text).collect::<Option<_>>()?;
    let separator = inventory
        .run
        .settings
        .text(&SEPARATOR)
        .ok()
        .flatten()
        .unwrap_or(".");
    if parts.iter().any(|part| part.contains(separator)) {
        inventory.run.remark(Remark::warning(format!(
            "provider vcd cannot import an object whose names hold {separator:?}; set another \
             `import_separator` and audit again"
        )));
    }
    Some(parts.join(separator))
}
