//! An org's VDC as a resource. Most of its settings are only in the administrator's view.

use futures::future::try_join_all;

use super::target::{Mapped, Target};
use super::xml::{each, uuid_of};
use super::{kind, vapp};
use crate::http::Failure;
use crate::model::Value;
use crate::providers::view::View;

pub async fn view(target: &Target<'_>, vdc: &Value) -> Mapped {
    target.follow_scope(None).await?;
    target
        .follow_reference(
            "provider_vdc_name",
            kind::PROVIDER_VDC,
            &vdc["ProviderVdcReference"],
        )
        .await?;
    target
        .follow_reference(
            "network_pool_name",
            kind::NETWORK_POOL,
            &vdc["NetworkPoolReference"],
        )
        .await?;
    let profiles = match vdc.get("ProviderVdcReference") {
        Some(_) => target.optional("storage profiles", storage_profiles(target, vdc).await)?,
        None => None,
    };
    let view = vapp::described(vdc)
        .rename("allocation_model", "AllocationModel")
        .rename("cpu_guaranteed", "ResourceGuaranteedCpu")
        .rename("cpu_speed", "VCpuInMhz")
        .rename("default_compute_policy_id", "DefaultComputePolicy.id")
        .rename("elasticity", "IsElastic")
        .rename("enabled", "IsEnabled")
        .rename("enable_fast_provisioning", "UsesFastProvisioning")
        .rename("enable_thin_provisioning", "IsThinProvision")
        .rename("enable_vm_discovery", "VmDiscoveryEnabled")
        .rename("include_vm_memory_overhead", "IncludeMemoryOverhead")
        .rename("memory_guaranteed", "ResourceGuaranteedMemory")
        .rename("network_quota", "NetworkQuota")
        .rename("nic_quota", "NicQuota")
        .rename("vm_quota", "VmQuota")
        .set_some(
            "network_pool_name",
            vdc["NetworkPoolReference"]["name"]
                .scalar()
                .filter(|name| !name.is_empty()),
        )
        .rename("provider_vdc_name", "ProviderVdcReference.name")
        .set_some("compute_capacity", vdc.get("ComputeCapacity").map(capacity))
        .set_some("storage_profile", profiles);
    target.with_maps(view.finish(), kind::VDC).await
}

fn capacity(capacity: &Value) -> Value {
    let part = |name| {
        View::of(&capacity[name])
            .rename("allocated", "Allocated")
            .rename("limit", "Limit")
            .block()
    };
    View::of(capacity)
        .set("cpu", part("Cpu"))
        .set("memory", part("Memory"))
        .block()
}

async fn storage_profiles(target: &Target<'_>, vdc: &Value) -> Result<Value, Failure> {
    let view = async |reference| {
        let uuid = uuid_of(reference).ok_or_else(|| Failure::lacking("href"))?;
        let profile = target.api.admin_entity(kind::PROFILE, uuid).await?;
        let name = profile["name"].text();
        if target.state["storage_profile"]
            .items()
            .iter()
            .any(|stored| stored["name"].text() == name)
        {
            target.lookup(
                ("storage_profile.name", name),
                kind::PROFILE,
                &[uuid],
                Some(uuid),
            );
        }
        let view = View::of(&profile)
            .set("name", name)
            .rename("enabled", "Enabled");
        Ok(view
            .rename("limit", "Limit")
            .rename("default", "Default")
            .finish())
    };
    try_join_all(
        each(&vdc["VdcStorageProfiles"]["VdcStorageProfile"])
            .iter()
            .map(view),
    )
    .await
    .map(Value::from_iter)
}
