//! Kubernetes clusters and their node pools.

use crate::model::{Resource, Value};
use crate::providers::view::{View, each_of, only};

pub const DEFAULT_POOL_TAG: &str = "terraform:default-node-pool";

/// The one block that the API names otherwise.
const RDMA_PLUGIN: &str = "rdma_shared_device_plugin";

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
    (RDMA_PLUGIN, &["enabled"]),
    ("routing_agent", &["enabled"]),
    ("sso", &["enabled", "required", "issuer_url", "client_id"]),
];

pub fn cluster(api: &Value, stored: &Resource) -> Value {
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
    let block = |name| match name {
        RDMA_PLUGIN => &api["rdma_shared_dev_plugin"],
        _ => &api[name],
    };
    let blocks = OPTIONAL_BLOCKS
        .iter()
        .filter(|(name, _)| !state[name].is_empty() && !block(name).is_null());
    blocks
        .fold(view, |view, (name, fields)| {
            view.set(name, View::of(block(name)).copy(fields).block())
        })
        .finish()
}

/// The other pools are resources of their own.
fn default_pool(pools: &[Value], stored: &Value) -> Value {
    let tagged = pools
        .iter()
        .find(|pool| pool["tags"].items().contains(&DEFAULT_POOL_TAG.into()));
    let pool = tagged.or_else(|| pools.iter().find(|pool| pool["id"] == stored["id"]));
    // The provider reads `node_count` only while it is above zero, and zeroes it if another pool is listed first.
    let count = match stored["node_count"].as_u64() {
        Some(1..) => "node_count",
        _ => "actual_node_count",
    };
    pool.map(|pool| pool_view(pool, count))
        .into_iter()
        .collect()
}

pub fn pool(api: &Value, _: &Resource) -> Value {
    pool_view(api, "node_count")
}

/// `count` is the attribute that the number of nodes is held against, unless that moves by itself.
fn pool_view(pool: &Value, count: &str) -> Value {
    let fixed_count = !pool["auto_scale"].is_true();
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
        .when(fixed_count, |view| {
            view.set(count, pool["count"].as_u64().unwrap_or(0))
        })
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
    object["tags"]
        .items()
        .iter()
        .filter(|tag| !is_added_tag(tag.text()))
        .cloned()
        .collect()
}

pub fn is_added_tag(tag: &str) -> bool {
    tag == "k8s" || tag.starts_with("k8s:") || tag.starts_with("terraform:")
}
