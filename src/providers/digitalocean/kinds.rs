//! One row for each resource type of the API. Lookups, `--unmanaged` and `last_changed` all read it.

use super::collection::{self as at, Collection};
use super::history::Trail;
use super::scopes::{self, Guard};
use super::{app, balancer, certificate, database, kubernetes, monitoring, project, views};
use crate::model::{Live, Resource, Value};

pub const PREFIX: &str = "digitalocean_";

pub struct Kind {
    /// After [`PREFIX`].
    pub name: &'static str,
    pub collection: &'static Collection,
    /// The attribute that holds the key of the API's object.
    pub key: &'static str,
    view: ToView,
    /// For a resource that can be gone while its object still answers.
    exists: fn(api: &Value, stored: &Resource) -> bool,
    pub reading: Reading,
    /// What the API empties for a token that lacks a further scope.
    pub guards: &'static [Guard],
    /// `None` for a setting or a link, which `--unmanaged` does not report.
    pub listed: Option<Ids>,
    pub trail: Option<Trail>,
}

/// Gives the live view of an API's object, shaped where need be by what the state holds.
type ToView = fn(api: &Value, stored: &Resource) -> Value;

/// What it takes to read a resource.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reading {
    /// One object tells all.
    Object,
    /// The whole collection is the resource, and the view gets it as a list.
    Listing,
    /// It goes by its name or its UUID, as the state does.
    Certificate,
    /// The object names certificates by UUID.
    WithCertificates,
    WithDatabaseSettings,
    WithMembers,
    WithSubscription,
}

/// How a state and an `import` block name an object. `{key}`, `{name}` and `{parent}` stand for its own.
#[derive(Clone, Copy)]
pub struct Ids {
    pub state: &'static str,
    /// `None` where the type has no importer.
    pub import: Option<&'static str>,
}

use Reading::{
    Certificate, Listing, WithCertificates, WithDatabaseSettings, WithMembers, WithSubscription,
};
use Trail::{Actions, Deployments, Events, UpdatedAt};

const BELOW: Option<&str> = Some("{parent},{key}");

#[rustfmt::skip]
pub static KINDS: &[Kind] = &[
    row("app", &at::APPS, app::view).guarded(scopes::APP).dated(Deployments),
    row("cdn", &at::CDN_ENDPOINTS, views::cdn).read(WithCertificates),
    row("certificate", &at::CERTIFICATES, certificate::view).read(Certificate).ids("{name}", Some("{name}")),
    row("container_registry", &at::REGISTRIES, views::registry).read(WithSubscription),
    row("custom_image", &at::IMAGES, views::image).only_if(views::is_undeleted).ids("{key}", None).dated(Actions),
    row("database_cluster", &at::DATABASES, database::cluster).read(WithDatabaseSettings).guarded(scopes::DATABASE).dated(Events),
    row("database_connection_pool", &at::DATABASE_POOLS, database::pool).by("name").ids("{parent}/{key}", BELOW),
    row("database_db", &at::DATABASE_NAMES, views::name).by("name").ids("{parent}/database/{key}", BELOW),
    link("database_firewall", &at::DATABASE_RULES, database::firewall).read(Listing),
    row("database_replica", &at::DATABASE_REPLICAS, database::replica).by("name").ids("{parent}/replicas/{key}", BELOW).guarded(scopes::DATABASE),
    row("database_user", &at::DATABASE_USERS, database::user).by("name").ids("{parent}/user/{key}", BELOW),
    row("domain", &at::DOMAINS, views::caseless_name),
    row("droplet", &at::DROPLETS, views::droplet).guarded(scopes::DROPLET).dated(Actions),
    row("droplet_snapshot", &at::SNAPSHOTS, views::name),
    row("firewall", &at::FIREWALLS, views::firewall).guarded(scopes::FIREWALL),
    link("floating_ip", &at::FLOATING_IPS, views::reserved_ip).guarded(scopes::ADDRESS).dated(Actions),
    link("floating_ip_assignment", &at::FLOATING_IPS, views::nothing).by("ip_address").only_if(views::is_assigned).guarded(scopes::ASSIGNMENT).dated(Actions),
    row("kubernetes_cluster", &at::CLUSTERS, kubernetes::cluster).guarded(scopes::CLUSTER).dated(UpdatedAt),
    row("kubernetes_node_pool", &at::NODE_POOLS, kubernetes::pool).guarded(scopes::TAGS),
    row("loadbalancer", &at::BALANCERS, balancer::view).read(WithCertificates),
    row("monitor_alert", &at::ALERT_POLICIES, monitoring::alert_policy),
    row("project", &at::PROJECTS, project::view).read(WithMembers).dated(UpdatedAt),
    link("project_resources", &at::PROJECT_MEMBERS, project::own_members).read(Listing),
    row("record", &at::RECORDS, views::record).ids("{key}", BELOW),
    row("reserved_ip", &at::RESERVED_IPS, views::reserved_ip).guarded(scopes::ADDRESS).dated(Actions),
    link("reserved_ip_assignment", &at::RESERVED_IPS, views::nothing).by("ip_address").only_if(views::is_assigned).guarded(scopes::ASSIGNMENT).dated(Actions),
    row("ssh_key", &at::SSH_KEYS, views::ssh_key),
    row("tag", &at::TAGS, views::caseless_name),
    row("uptime_alert", &at::UPTIME_ALERTS, monitoring::uptime_alert).ids("{key}", BELOW),
    row("uptime_check", &at::UPTIME_CHECKS, monitoring::uptime_check),
    row("volume", &at::VOLUMES, views::volume).guarded(scopes::TAGS).dated(Actions),
    link("volume_attachment", &at::VOLUMES, views::nothing).by("volume_id").only_if(views::is_attached).dated(Actions),
    row("volume_snapshot", &at::SNAPSHOTS, views::volume_snapshot).guarded(scopes::TAGS),
    row("vpc", &at::VPCS, views::vpc),
    row("vpc_peering", &at::PEERINGS, views::peering),
];

const fn row(name: &'static str, collection: &'static Collection, view: ToView) -> Kind {
    link(name, collection, view).ids("{key}", Some("{key}"))
}

/// A type whose objects are part of another type's, or the same ones under another name.
const fn link(name: &'static str, collection: &'static Collection, view: ToView) -> Kind {
    Kind {
        name,
        collection,
        key: "id",
        view,
        exists: |_, _| true,
        reading: Reading::Object,
        guards: &[],
        listed: None,
        trail: None,
    }
}

impl Kind {
    pub fn of(resource: &Resource) -> Option<&'static Self> {
        let name = resource.type_name().strip_prefix(PREFIX)?;
        KINDS.iter().find(|kind| kind.name == name)
    }

    pub fn live(&self, api: &Value, stored: &Resource) -> Live {
        if (self.exists)(api, stored) {
            Live::Found((self.view)(api, stored))
        } else {
            Live::Missing
        }
    }

    const fn by(self, key: &'static str) -> Self {
        Self { key, ..self }
    }

    const fn only_if(self, exists: fn(&Value, &Resource) -> bool) -> Self {
        Self { exists, ..self }
    }

    const fn read(self, reading: Reading) -> Self {
        Self { reading, ..self }
    }

    const fn guarded(self, guards: &'static [Guard]) -> Self {
        Self { guards, ..self }
    }

    const fn ids(self, state: &'static str, import: Option<&'static str>) -> Self {
        Self {
            listed: Some(Ids { state, import }),
            ..self
        }
    }

    const fn dated(self, trail: Trail) -> Self {
        Self {
            trail: Some(trail),
            ..self
        }
    }
}
