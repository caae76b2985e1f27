//! The table of resource types: where each is read, how it is mapped, and how it is imported.

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::kind::{self, Collection};
use super::nsxt::{balancer, firewall, gateway, org_network, tunnel, vdc_group};
use super::place::Place;
use super::target::{LookupResult, Mapped, Target};
use super::unmanaged::ImportPart::{Gateway, Id, Name, Org, Owner, Vapp};
use super::unmanaged::{Import, ImportPart, Objects};
use super::{catalog, network, storage, user, vapp, vapp_rules, vdc, vm};
use crate::model::Value;

#[rustfmt::skip]
pub const TYPES: &[ResourceType] = &[
    // vApps and their contents
    following("vcd_vapp", Place::Entity(kind::VAPP), |target, it| vapp::view(target, it).boxed_local())
        .in_vdc()
        .imported(Objects::Vapps, &[Org, Owner, Name]),
    in_vapp("vcd_vapp_vm", |target| vm::observe(target).boxed_local())
        .imported(Objects::VmsInVapps, &[Org, Owner, Vapp, Name]),
    in_vapp("vcd_vm", |target| vm::observe(target).boxed_local())
        .imported(Objects::StandaloneVms, &[Org, Owner, Id]),
    in_vapp("vcd_vm_internal_disk", |target| storage::internal_disk(target).boxed_local()),
    in_vapp("vcd_vapp_network", |target| network::in_vapp(target).boxed_local()),
    in_vapp("vcd_vapp_org_network", |target| network::in_vapp(target).boxed_local()),
    in_vapp("vcd_vapp_firewall_rules", |target| vapp_rules::firewall(target).boxed_local()),
    in_vapp("vcd_vapp_nat_rules", |target| vapp_rules::nat(target).boxed_local()),

    // What else the XML API has
    following("vcd_independent_disk", Place::Entity(kind::DISK), |target, it| storage::independent_disk(target, it).boxed_local())
        .in_vdc(),
    following("vcd_network_direct", Place::Entity(kind::NETWORK), |target, it| network::direct(target, it).boxed_local())
        .in_vdc()
        .imported(Objects::Networks("DIRECT"), &[Org, Owner, Name]),
    following("vcd_network_isolated", Place::Entity(kind::NETWORK), |target, it| network::in_vdc(target, it).boxed_local())
        .in_vdc(),
    following("vcd_network_routed", Place::Entity(kind::NETWORK), |target, it| network::in_vdc(target, it).boxed_local())
        .in_vdc(),
    following("vcd_catalog", Place::AdminEntity(kind::CATALOG), |target, it| catalog::view(target, it).boxed_local()),
    following("vcd_catalog_media", Place::Entity(kind::MEDIA), |target, it| catalog::media(target, it).boxed_local()),
    following("vcd_catalog_vapp_template", Place::Entity(kind::TEMPLATE), |target, it| catalog::template(target, it).boxed_local()),
    following("vcd_org_vdc", Place::AdminEntity(kind::VDC), |target, it| vdc::view(target, it).boxed_local()),
    plain("vcd_org_user", Place::User, user::view),

    // Networks in the JSON API
    following("vcd_network_isolated_v2", Place::Object(kind::NETWORKS), |target, it| org_network::isolated(target, it).boxed_local())
        .imported(Objects::Networks("ISOLATED"), &[Org, Owner, Name]),
    following("vcd_network_routed_v2", Place::Object(kind::NETWORKS), |target, it| org_network::routed(target, it).boxed_local())
        .imported(Objects::Networks("NAT_ROUTED"), &[Org, Owner, Name]),
    plain("vcd_nsxt_network_imported", Place::Object(kind::NETWORKS), org_network::imported)
        .imported(Objects::Networks("OPAQUE"), &[Org, Owner, Name]),
    plain("vcd_nsxt_network_dhcp", Place::part(kind::NETWORKS, "dhcp", "enabled"), org_network::dhcp),

    // Gateways
    plain("vcd_nsxt_edgegateway", Place::Object(kind::GATEWAYS), gateway::view),
    plain("vcd_nsxt_edgegateway_static_route", Place::OfGateway(kind::STATIC_ROUTES), gateway::static_route),
    plain("vcd_nsxt_nat_rule", Place::OfGateway(kind::NAT_RULES), gateway::nat_rule)
        .imported(Objects::NatRules, &[Org, Owner, Gateway, Id]),
    following("vcd_nsxt_ipsec_vpn_tunnel", Place::OfGateway(kind::TUNNELS), |target, it| tunnel::view(target, it).boxed_local()),
    plain("vcd_nsxt_alb_pool", Place::GatewayObject("loadBalancer/pools", "loadBalancer/poolSummaries"), balancer::pool),
    plain("vcd_nsxt_alb_virtual_service", Place::GatewayObject("loadBalancer/virtualServices", "loadBalancer/virtualServiceSummaries"), balancer::virtual_service),

    // Firewalls, and what their rules name
    plain("vcd_nsxt_firewall", Place::part(kind::GATEWAYS, "firewall/rules", "userDefinedRules"), firewall::of_gateway),
    plain("vcd_nsxt_distributed_firewall", Place::part(kind::VDC_GROUPS, "dfwPolicies/default/rules", "values"), firewall::distributed),
    plain("vcd_nsxt_ip_set", Place::Object(kind::FIREWALL_GROUPS), firewall::ip_set)
        .imported(Objects::IpSets, &[Org, Owner, Gateway, Name]),
    plain("vcd_nsxt_security_group", Place::Object(kind::FIREWALL_GROUPS), firewall::security_group),
    plain("vcd_nsxt_app_port_profile", Place::Object(kind::PORT_PROFILES), firewall::port_profile),
    following("vcd_vdc_group", Place::Object(kind::VDC_GROUPS), |target, it| vdc_group::view(target, it).boxed_local()),
];

pub struct ResourceType {
    pub name: &'static str,
    pub holder: Holder,
    reader: Reader,
    /// For the types that `--unmanaged` reports.
    pub import: Option<Import>,
}

/// What the provider looks up by name before it reads the object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    /// The type has no `vdc`, or one that follows the owner and may name a VDC group.
    Org,
    Vdc,
}

#[derive(Clone, Copy)]
enum Reader {
    Plain(Place, Mapping),
    /// The mapping follows names, or asks for what the object's document leaves out.
    Following(Place, FollowingMapping),
    /// The object is a part of its vApp's document. Its names are followed even where it is gone.
    InVapp(VappReader),
}

type Mapping = fn(&Target<'_>, &Value) -> Value;
type FollowingMapping = for<'a> fn(&'a Target<'_>, &'a Value) -> LocalBoxFuture<'a, Mapped>;
type VappReader = for<'a> fn(&'a Target<'_>) -> LocalBoxFuture<'a, LookupResult>;

pub fn named(name: &str) -> Option<&'static ResourceType> {
    TYPES.iter().find(|row| row.name == name)
}

const fn plain(name: &'static str, place: Place, mapping: Mapping) -> ResourceType {
    ResourceType::new(name, Reader::Plain(place, mapping))
}

const fn following(name: &'static str, place: Place, mapping: FollowingMapping) -> ResourceType {
    ResourceType::new(name, Reader::Following(place, mapping))
}

const fn in_vapp(name: &'static str, reader: VappReader) -> ResourceType {
    ResourceType::new(name, Reader::InVapp(reader)).in_vdc()
}

impl ResourceType {
    const fn new(name: &'static str, reader: Reader) -> Self {
        Self {
            name,
            holder: Holder::Org,
            reader,
            import: None,
        }
    }

    const fn in_vdc(self) -> Self {
        Self {
            holder: Holder::Vdc,
            ..self
        }
    }

    const fn imported(self, objects: Objects, id: &'static [ImportPart]) -> Self {
        Self {
            import: Some(Import { objects, id }),
            ..self
        }
    }

    pub fn place(&self) -> Option<Place> {
        match self.reader {
            Reader::Plain(place, _) | Reader::Following(place, _) => Some(place),
            Reader::InVapp(_) => None,
        }
    }

    /// The collection of which each resource of this type is one object.
    pub fn collection(&self) -> Option<Collection> {
        match self.place()? {
            Place::Object(collection) => Some(collection),
            _ => None,
        }
    }

    pub async fn read(&self, target: &Target<'_>) -> LookupResult {
        match self.reader {
            Reader::Plain(place, mapping) => Ok(place
                .find(target)
                .await?
                .map(|object| mapping(target, &object))),
            Reader::Following(place, mapping) => match place.find(target).await? {
                Some(object) => mapping(target, &object).await.map(Some),
                None => Ok(None),
            },
            Reader::InVapp(reader) => reader(target).await,
        }
    }
}
