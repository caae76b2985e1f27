//! Objects that need no resource: the account's defaults, and what a managed object makes by itself.

use foldhash::HashSet;

use super::super::api::Api;
use super::super::certificate;
use super::super::collection::{AUTOSCALED, DROPLETS};
use super::super::kinds::{Kind, PREFIX};
use super::super::kubernetes::{DEFAULT_POOL_TAG, is_added_tag};
use crate::catalog::values_at;
use crate::http::Failure;
use crate::model::{Live, Resource, Value};

/// Where a resource names tags. Naming one makes it.
const TAG_PATHS: [&str; 6] = [
    "tags",
    "droplet_tag",
    "droplet_template.tags",
    "node_pool.tags",
    "inbound_rule.source_tags",
    "outbound_rule.destination_tags",
];
const MONGODB_DATABASES: [&str; 3] = ["admin", "config", "local"];

#[derive(Default)]
pub struct Implied<'a> {
    /// In lower case.
    tags: HashSet<String>,
    default_pools: HashSet<&'a str>,
    mongodb_clusters: HashSet<&'a str>,
    /// A replica is a cluster too.
    replicas: HashSet<&'a str>,
    autoscale_pools: Vec<&'a str>,
    /// The domain and address of each record that a domain's `ip_address` made.
    first_addresses: HashSet<(String, &'a str)>,
    /// Of load balancers that point their certificate's domain at themselves.
    balancer_addresses: HashSet<&'a str>,
    /// The host names for which an app keeps a record in its `zone`.
    app_hosts: HashSet<String>,
}

impl<'a> Implied<'a> {
    pub fn by(managed: &[&'a Resource]) -> Self {
        let mut implied = Self::default();
        for resource in managed {
            if let Some(name) = resource.type_name().strip_prefix(PREFIX) {
                implied.add(name, &resource.attributes);
            }
        }
        implied
    }

    fn add(&mut self, name: &str, state: &'a Value) {
        let texts = |path| values_at(state, path).into_iter().map(Value::text);
        let tags = TAG_PATHS.into_iter().flat_map(texts);
        self.tags.extend(tags.map(str::to_lowercase));
        match name {
            "app" => {
                let domains = values_at(state, "spec.domain").into_iter();
                let in_zone = domains.filter(|domain| !domain["zone"].is_empty());
                self.app_hosts
                    .extend(in_zone.map(|domain| domain["name"].text().to_lowercase()));
            }
            "database_cluster" if state["engine"].text() == "mongodb" => {
                self.mongodb_clusters.extend(texts("id"))
            }
            "database_firewall" => {
                let rules = state["rule"].items().iter();
                let by_tag = rules.filter(|rule| rule["type"].text() == "tag");
                self.tags
                    .extend(by_tag.map(|rule| rule["value"].text().to_lowercase()));
            }
            "database_replica" => self.replicas.extend(texts("uuid")),
            "domain" => {
                let domain = state["id"].text().to_lowercase();
                self.first_addresses
                    .insert((domain, state["ip_address"].text()));
            }
            "droplet_autoscale" => self.autoscale_pools.extend(texts("id")),
            "kubernetes_cluster" => self.default_pools.extend(texts("node_pool.id")),
            "loadbalancer"
                if certificate::used_by(state).next().is_some()
                    && !state["disable_lets_encrypt_dns_records"].is_true() =>
            {
                self.balancer_addresses
                    .extend(texts("ip").chain(texts("ipv6")));
            }
            _ => {}
        }
    }

    /// Whether an object of `kind`'s collection is implied, or is of another kind.
    pub fn covers(&self, kind: &Kind, parent: &str, object: &Value) -> bool {
        let (id, name) = (object["id"].text(), object["name"].text());
        match kind.name {
            "custom_image" => {
                object["type"].text() != "custom" || object["status"].text() == "deleted"
            }
            "database_cluster" => self.replicas.contains(id),
            "database_db" if self.mongodb_clusters.contains(parent) => {
                MONGODB_DATABASES.contains(&name)
            }
            "database_db" => name == "defaultdb",
            "database_user" => object["role"].text() == "primary",
            "droplet_snapshot" => object["resource_type"].text() != "droplet",
            "kubernetes_node_pool" => {
                self.default_pools.contains(id)
                    || object["tags"].items().contains(&DEFAULT_POOL_TAG.into())
            }
            "project" => object["is_default"].is_true(),
            "record" => self.covers_record(parent, object),
            "tag" => is_added_tag(name) || self.tags.contains(&name.to_lowercase()),
            "volume_snapshot" => object["resource_type"].text() != "volume",
            "vpc" => object["default"].is_true(),
            _ => false,
        }
    }

    fn covers_record(&self, domain: &str, record: &Value) -> bool {
        let (name, data) = (record["name"].text(), record["data"].text());
        let host = match name {
            "@" => domain.to_lowercase(),
            _ => format!("{name}.{domain}").to_lowercase(),
        };
        match record["type"].text() {
            "SOA" | "NS" => name == "@",
            "A" | "AAAA" | "CNAME" if self.app_hosts.contains(&host) => true,
            "A" | "AAAA" if name == "@" => {
                self.balancer_addresses.contains(data)
                    || self.first_addresses.contains(&(host, data))
            }
            _ => false,
        }
    }

    /// The IDs of the droplets that managed autoscale pools keep.
    pub async fn autoscaled(&self, api: &Api<'_>, kind: &Kind) -> Result<HashSet<String>, Failure> {
        let mut droplets = HashSet::default();
        if *kind.collection != DROPLETS {
            return Ok(droplets);
        }
        for pool in &self.autoscale_pools {
            let place = AUTOSCALED.below(pool);
            match api.all(place).await {
                Ok(members) => {
                    droplets.extend(members.iter().map(|it| it["droplet_id"].text().to_owned()));
                }
                // The pool is gone, or in another account.
                Err(failure) if api.unlisted(place, failure.clone()).await == Live::Missing => {}
                Err(failure) => return Err(failure),
            }
        }
        Ok(droplets)
    }
}
