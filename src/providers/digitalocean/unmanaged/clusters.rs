//! What Kubernetes clusters, managed or not, keep in the account.

use foldhash::HashSet;

use super::super::api::Api;
use super::super::collection::CLUSTERS;
use super::super::kinds::Kind;
use crate::catalog::values_at;
use crate::http::Failure;
use crate::model::Value;

/// The signs by which objects of one kind belong to a cluster.
#[derive(Default)]
pub struct Owned {
    ids: HashSet<String>,
    names: HashSet<String>,
    tags: HashSet<String>,
}

impl Owned {
    pub fn covers(&self, object: &Value) -> bool {
        let mut tags = object["tags"].items().iter();
        self.ids.contains(object["id"].text())
            || self.names.contains(object["name"].text())
            || tags.any(|tag| self.tags.contains(tag.text()))
    }
}

pub async fn owned(api: &Api<'_>, kind: &Kind) -> Result<Owned, Failure> {
    let mut owned = Owned::default();
    let associated = match kind.name {
        "droplet" | "firewall" => None,
        "loadbalancer" => Some("load_balancers.id"),
        "volume" => Some("volumes.id"),
        "volume_snapshot" => Some("volume_snapshots.id"),
        _ => return Ok(owned),
    };
    let texts = |value: &Value, path| -> Vec<String> {
        let values = values_at(value, path).into_iter();
        values.map(|id| id.text().to_owned()).collect()
    };
    for cluster in api.all(CLUSTERS.top()).await?.iter() {
        let id = cluster["id"].text();
        if kind.name == "firewall" {
            // The tag proves nothing here: users put it on firewalls of their own.
            let names = [
                format!("k8s-{id}-worker"),
                format!("k8s-public-access-{id}"),
            ];
            owned.names.extend(names);
            continue;
        }
        owned.tags.insert(format!("k8s:{id}"));
        owned.ids.extend(match associated {
            None => texts(cluster, "node_pools.nodes.droplet_id"),
            // Despite its name, a GET of this path only lists.
            Some(path) => {
                let request = CLUSTERS.top().request(&api.client).segment(id);
                let request = request.segment("destroy_with_associated_resources");
                texts(&api.shared(&request).await?, path)
            }
        });
    }
    Ok(owned)
}
