//! Kubernetes clusters, with their default node pool.

use crate::model::{Resource, Value};
use crate::providers::view::{View, each_of, only};

const DEFAULT_POOL_TAG: &str = "terraform:default-node-pool";

/// Blocks that the API fills with its own defaults where none is configured, and the fields of each.
const OPTIONAL_BLOCKS: [(&str, &[&str]); 12] = [
    ("amd_gpu_device_metrics_exporter_plugin", &["enabled"]),
    ("amd_gpu_device_plugin", &["enabled"]),
    ("amd_gpu_dra_driver", &["enabled"]),
    (
        "cluster_autoscaler_configuration",
        &[
            "scale_down_utilization_threshold",
            "scale_down_unneeded_time",
            "expanders",
        ],
    ),
    ("coredns_autoscaler", &["enabled"]),
    ("maintenance_policy", &["day", "start_time"]),
    ("nvidia_gpu_device_plugin", &["enabled"]),
    ("nvidia_gpu_dra_driver", &["enabled"]),
    ("p2p_oci_registry_plugin", &["enabled"]),
    ("rdma_shared_device_plugin", &["enabled"]),
    ("routing_agent", &["enabled"]),
    ("sso", &["enabled", "required", "issuer_url", "client_id"]),
];

pub fn view(api: &Value, stored: &Resource) -> Value {
    let state = &stored.attributes;
    let firewall =
        View::of(&api["control_plane_firewall"]).copy_or_empty(&["enabled", "allowed_addresses"]);
    let view = View::of(api)
        .copy(&[
            "name",
            "region",
            "vpc_uuid",
            "cluster_subnet",
            "service_subnet",
            "worker_subnet_uuid",
        ])
        .copy(&[
            "version",
            "auto_upgrade",
            "surge_upgrade",
            "ha",
            "isolated_workers",
        ])
        .rename("registry_integration", "registry_enabled")
        .set("tags", own_tags(api))
        .set(
            "control_plane_firewall",
            firewall.optional_block(&state["control_plane_firewall"]),
        )
        .set_some(
            "node_pool",
            api.get("node_pools")
                .map(|pools| default_pool(pools.items(), only(&state["node_pool"]))),
        );
    let blocks = OPTIONAL_BLOCKS
        .iter()
        .filter(|(name, _)| !state[name].is_empty() && !api[name].is_null());
    blocks
        .fold(view, |view, (name, fields)| {
            view.set(name, View::of(&api[name]).copy(fields).block())
        })
        .finish()
}

/// The other pools are resources of their own.
fn default_pool(pools: &[Value], stored: &Value) -> Value {
    let tagged = pools
        .iter()
        .find(|pool| pool["tags"].items().contains(&DEFAULT_POOL_TAG.into()));
    let pool = tagged.or_else(|| pools.iter().find(|pool| pool["id"] == stored["id"]));
    pool.map(|pool| pool_view(pool, stored))
        .into_iter()
        .collect()
}

fn pool_view(pool: &Value, stored: &Value) -> Value {
    let fixed_count = !pool["auto_scale"].is_true()
        && stored["node_count"].as_u64().is_some_and(|count| count > 0);
    View::of(pool)
        .copy(&[
            "name",
            "size",
            "auto_scale",
            "min_nodes",
            "max_nodes",
            "gpu_partition_mode",
        ])
        .copy_or_empty(&["labels"])
        .when(fixed_count, |view| view.rename("node_count", "count"))
        .set("tags", own_tags(pool))
        .set(
            "taint",
            each_of(&pool["taints"], |taint| {
                View::of(taint).copy(&["key", "value", "effect"]).finish()
            }),
        )
        .finish()
}

/// Without those that DigitalOcean and the provider add.
fn own_tags(object: &Value) -> Value {
    let is_added =
        |tag: &str| tag == "k8s" || tag.starts_with("k8s:") || tag.starts_with("terraform:");
    object["tags"]
        .items()
        .iter()
        .filter(|tag| !is_added(tag.text()))
        .cloned()
        .collect()
}
