//! Independent disks, and the disks within a VM.

use super::target::{LookupResult, Mapped, Target};
use super::vm::{self, VmInVapp};
use super::xml::{bearing, holder, uuid_of};
use super::{kind, vapp};
use crate::http::Failure;
use crate::model::Value;
use crate::providers::view::View;

pub async fn independent_disk(target: &Target<'_>, disk: &Value) -> Mapped {
    target.follow_scope(holder(disk)).await?;
    target.follow_profile().await?;
    // Before API 33.0 the size is in bytes.
    let size = disk["sizeMb"]
        .as_u64()
        .or_else(|| Some(disk["size"].as_u64()? >> 20));
    let size_name = if target.state["size_in_mb"].is_blank() {
        "size"
    } else {
        "size_in_mb"
    };
    let (bus, controller) = match (disk["busType"].text(), disk["busSubType"].text()) {
        ("5", _) => (Some("IDE"), Some("IDE")),
        ("6", controller) => (Some("SCSI"), Some(controller)),
        ("20", "vmware.nvme.controller") => (Some("NVME"), Some("nvmecontroller")),
        ("20", _) => (Some("SATA"), Some("ahci")),
        _ => (None, None),
    };
    let view = vapp::described(disk)
        .set_some(size_name, size)
        .set_some("bus_type", bus)
        .set_some("bus_sub_type", controller)
        .rename("sharing_type", "sharingType")
        .rename("storage_profile", "StorageProfile.name");
    target.with_maps(view.finish(), kind::DISK).await
}

pub async fn internal_disk(target: &Target<'_>) -> LookupResult {
    let vm_name = target.state["vm_name"].text();
    let located = owner(target, vm_name).await;
    let found_vm = located.as_ref().ok().and_then(Option::as_ref);
    vapp::follow(target, found_vm.map(|found_vm| &found_vm.vapp)).await?;
    if let Some(vapp) = vapp::named(target).await? {
        let attached = found_vm.and_then(|found_vm| uuid_of(&found_vm.vm));
        target.lookup(
            ("vm_name", vm_name),
            kind::VM,
            &bearing(&vapp["Children"]["Vm"], vm_name),
            attached,
        );
    }
    target.follow_profile().await?;
    let Some(found_vm) = located? else {
        return Ok(None);
    };
    if found_vm.vm.get("VmSpecSection").is_none() {
        return Err(Failure::new(
            "the API describes a VM's disks only from version 32.0 on",
        ));
    }
    let mut slots = found_vm
        .disks()
        .iter()
        .filter(|slot| slot["Disk"].is_null());
    let Some(slot) = slots.find(|slot| slot["DiskId"].text() == target.resource.id()) else {
        return Ok(None);
    };
    let buses = [
        (1, "ide"),
        (3, "parallel"),
        (4, "sas"),
        (5, "paravirtual"),
        (6, "sata"),
        (7, "nvme"),
    ];
    let bus = buses
        .into_iter()
        .find(|(adapter, _)| slot["AdapterType"].as_u64() == Some(*adapter));
    let view = View::of(slot)
        .set_some("bus_type", bus.map(|(_, name)| name))
        .rename("size_in_mb", "SizeMb")
        .rename("bus_number", "BusNumber")
        .rename("unit_number", "UnitNumber")
        .rename("storage_profile", "StorageProfile.name");
    Ok(Some(view.finish()))
}

/// A disk's ID is unique only in its VM, so the VM that the state knows by these names comes first.
async fn owner(target: &Target<'_>, vm_name: &str) -> LookupResult<VmInVapp> {
    if let Some(uuid) = target.inventory.managed(
        &target.scope,
        kind::VM,
        &[target.state["vapp_name"].text(), vm_name],
    ) {
        return vm::locate(target, uuid).await;
    }
    let Some(vapp) = vapp::meant(target).await? else {
        return Ok(None);
    };
    VmInVapp::within(vapp, |vm| vm["name"].text() == vm_name)
        .map(Some)
        .ok_or_else(|| vapp::untraceable("VM", vm_name))
}
