//! Where the API keeps each kind of object.

use crate::http::{Client, Failure, Request};
use crate::model::{Resource, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Collection {
    /// Below `/v2`, or below the parent object.
    pub path: &'static str,
    /// The key of the list in an answer.
    pub plural: &'static str,
    /// The key of one object in an answer.
    pub singular: &'static str,
    /// The field that identifies an object.
    pub key: &'static str,
    /// A field that every whole object has. Without it, what else is absent shows no change.
    pub required: &'static str,
    pub paged: bool,
    /// What a listing must ask for.
    pub query: Option<(&'static str, &'static str)>,
    pub parent: Option<Parent>,
    /// What a token needs to read it, before `:read`.
    pub scope: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Parent {
    pub collection: &'static Collection,
    /// The child's attribute that holds the parent's key.
    pub attribute: &'static str,
}

#[rustfmt::skip]
mod table {
    use super::{Collection, at};

    pub const ALERT_POLICIES: Collection = at("monitoring/alerts", "policies", "policy", "monitoring").by("uuid").with("type");
    pub const APPS: Collection = at("apps", "apps", "app", "app").with("spec").asking("with_projects", "true");
    pub const BALANCERS: Collection = at("load_balancers", "load_balancers", "load_balancer", "load_balancer");
    pub const CDN_ENDPOINTS: Collection = at("cdn/endpoints", "endpoints", "endpoint", "cdn").with("origin");
    pub const CERTIFICATES: Collection = at("certificates", "certificates", "certificate", "certificate");
    pub const CLUSTERS: Collection = at("kubernetes/clusters", "kubernetes_clusters", "kubernetes_cluster", "kubernetes");
    pub const DATABASES: Collection = at("databases", "databases", "database", "database").unpaged();
    pub const DOMAINS: Collection = at("domains", "domains", "domain", "domain").by("name");
    pub const DROPLETS: Collection = at("droplets", "droplets", "droplet", "droplet");
    pub const FIREWALLS: Collection = at("firewalls", "firewalls", "firewall", "firewall");
    pub const FLOATING_IPS: Collection = at("floating_ips", "floating_ips", "floating_ip", "reserved_ip").by("ip").with("region");
    pub const GPU_DROPLETS: Collection = DROPLETS.asking("type", "gpus");
    pub const IMAGES: Collection = at("images", "images", "image", "image").asking("private", "true");
    pub const PEERINGS: Collection = at("vpc_peerings", "vpc_peerings", "vpc_peering", "vpc_peering");
    pub const PROJECTS: Collection = at("projects", "projects", "project", "project");
    pub const REGISTRIES: Collection = at("registries", "registries", "registry", "registry").by("name").unpaged();
    pub const RESERVED_IPS: Collection = at("reserved_ips", "reserved_ips", "reserved_ip", "reserved_ip").by("ip").with("region");
    pub const SNAPSHOTS: Collection = at("snapshots", "snapshots", "snapshot", "snapshot");
    pub const SSH_KEYS: Collection = at("account/keys", "ssh_keys", "ssh_key", "ssh_key");
    pub const TAGS: Collection = at("tags", "tags", "tag", "tag").by("name");
    pub const UPTIME_CHECKS: Collection = at("uptime/checks", "checks", "check", "uptime");
    pub const VOLUMES: Collection = at("volumes", "volumes", "volume", "block_storage");
    pub const VPCS: Collection = at("vpcs", "vpcs", "vpc", "vpc");

    pub const AUTOSCALE_POOLS: Collection = at("droplets/autoscale", "autoscale_pools", "autoscale_pool", "droplet");
    pub const AUTOSCALED: Collection = AUTOSCALE_POOLS.child("members", "droplets", "droplet", "id").by("droplet_id");
    pub const DATABASE_NAMES: Collection = DATABASES.child("dbs", "dbs", "db", "cluster_id").by("name").unpaged();
    pub const DATABASE_POOLS: Collection = DATABASES.child("pools", "pools", "pool", "cluster_id").by("name").with("mode").unpaged();
    pub const DATABASE_REPLICAS: Collection = DATABASES.child("replicas", "replicas", "replica", "cluster_id").by("name").unpaged();
    pub const DATABASE_RULES: Collection = DATABASES.child("firewall", "rules", "rule", "cluster_id").by("value").with("type").unpaged();
    pub const DATABASE_USERS: Collection = DATABASES.child("users", "users", "user", "cluster_id").by("name").unpaged();
    pub const NODE_POOLS: Collection = CLUSTERS.child("node_pools", "node_pools", "node_pool", "cluster_id").unpaged();
    pub const PROJECT_MEMBERS: Collection = PROJECTS.child("resources", "resources", "resource", "project").by("urn");
    pub const RECORDS: Collection = DOMAINS.child("records", "domain_records", "domain_record", "domain");
    pub const UPTIME_ALERTS: Collection = UPTIME_CHECKS.child("alerts", "alerts", "alert", "check_id");
}
pub use table::*;

const fn at(
    path: &'static str,
    plural: &'static str,
    singular: &'static str,
    scope: &'static str,
) -> Collection {
    Collection {
        path,
        plural,
        singular,
        key: "id",
        required: "name",
        paged: true,
        query: None,
        parent: None,
        scope,
    }
}

impl Collection {
    const fn child(
        &'static self,
        path: &'static str,
        plural: &'static str,
        singular: &'static str,
        attribute: &'static str,
    ) -> Self {
        Self {
            parent: Some(Parent {
                collection: self,
                attribute,
            }),
            ..at(path, plural, singular, self.scope)
        }
    }

    const fn by(self, key: &'static str) -> Self {
        Self {
            key,
            required: key,
            ..self
        }
    }

    const fn with(self, required: &'static str) -> Self {
        Self { required, ..self }
    }

    const fn unpaged(self) -> Self {
        Self {
            paged: false,
            ..self
        }
    }

    const fn asking(self, name: &'static str, value: &'static str) -> Self {
        Self {
            query: Some((name, value)),
            ..self
        }
    }

    /// The place of a collection that has no parent.
    pub fn top(&'static self) -> Place<'static> {
        self.below("")
    }

    pub fn below<'a>(&'static self, parent: &'a str) -> Place<'a> {
        Place {
            collection: self,
            parent,
        }
    }

    /// The place that holds a stored resource's object.
    pub fn holding<'a>(&'static self, stored: &'a Resource) -> Place<'a> {
        let parent = self
            .parent
            .map(|parent| stored.attributes[parent.attribute].text());
        self.below(parent.unwrap_or_default())
    }

    pub fn check_whole(&self, object: &Value) -> Result<(), Failure> {
        if object[self.key].text().is_empty() {
            return Err(Failure::lacking(self.key));
        }
        if object[self.required].is_null() {
            return Err(Failure::lacking(self.required));
        }
        Ok(())
    }
}

/// A collection, below one parent object if it has a parent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place<'a> {
    pub collection: &'static Collection,
    pub parent: &'a str,
}

impl Place<'_> {
    pub fn request(&self, client: &Client) -> Request {
        let start = match self.collection.parent {
            Some(parent) => parent.collection.top().request(client).segment(self.parent),
            None => client.at(["v2"]),
        };
        self.collection
            .path
            .split('/')
            .fold(start, Request::segment)
    }

    pub fn listing(&self, client: &Client) -> Request {
        let request = self.request(client);
        match self.collection.query {
            Some((name, value)) => request.query(name, value),
            None => request,
        }
    }
}
