//! VMs, in a vApp or standing alone in a hidden one.

use super::target::{LookupResult, Target};
use super::xml::{content, each, first, holder, uuid_of};
use super::{kind, network, vapp};
use crate::http::Failure;
use crate::model::Value;
use crate::providers::view::View;

/// The `ResourceType`s of the OVF hardware section.
const PROCESSOR: u64 = 3;
const MEMORY: u64 = 4;

/// The attribute, and its field in `VmSpecSection`.
const SPECIFICATION: [(&str, &str); 13] = [
    ("cpus", "NumCpus"),
    ("cpu_cores", "NumCoresPerSocket"),
    ("cpu_limit", "CpuResourceMhz.Limit"),
    ("cpu_priority", "CpuResourceMhz.SharesLevel"),
    ("cpu_reservation", "CpuResourceMhz.Reservation"),
    ("cpu_shares", "CpuResourceMhz.Shares"),
    ("firmware", "Firmware"),
    ("memory", "MemoryResourceMb.Configured"),
    ("memory_limit", "MemoryResourceMb.Limit"),
    ("memory_priority", "MemoryResourceMb.SharesLevel"),
    ("memory_reservation", "MemoryResourceMb.Reservation"),
    ("memory_shares", "MemoryResourceMb.Shares"),
    ("os_type", "OsType"),
];

pub struct VmInVapp {
    pub vapp: Value,
    pub vm: Value,
}

impl VmInVapp {
    pub fn within(vapp: Value, is_wanted: impl Fn(&Value) -> bool) -> Option<Self> {
        let vm = each(&vapp["Children"]["Vm"])
            .iter()
            .find(|vm| is_wanted(vm))?
            .clone();
        Some(Self { vapp, vm })
    }

    pub fn disks(&self) -> &[Value] {
        each(&self.vm["VmSpecSection"]["DiskSection"]["DiskSettings"])
    }
}

/// Looks in the vApp that the resource names, which serves all its VMs, and only then asks by ID.
pub async fn locate(target: &Target<'_>, uuid: &str) -> LookupResult<VmInVapp> {
    let named = vapp::named(target).await?;
    if let Some(found_vm) =
        named.and_then(|vapp| VmInVapp::within(vapp, |vm| uuid_of(vm) == Some(uuid)))
    {
        return Ok(Some(found_vm));
    }
    let Some(vm) = target.find(kind::VM, uuid).await? else {
        return Ok(None);
    };
    let vapp = target
        .api
        .entity(
            kind::VAPP,
            holder(&vm).ok_or_else(|| Failure::lacking("Link"))?,
        )
        .await?;
    Ok(Some(VmInVapp { vapp, vm }))
}

pub async fn observe(target: &Target<'_>) -> LookupResult {
    let found_vm = locate(target, target.uuid()?).await?;
    vapp::follow(target, found_vm.as_ref().map(|found_vm| &found_vm.vapp)).await?;
    target.follow_catalog().await?;
    target.follow_profile().await?;
    follow_attachments(target, found_vm.as_ref()).await?;
    match found_vm {
        Some(found_vm) => target
            .with_maps(view(&found_vm, target.state), kind::VM)
            .await
            .map(Some),
        None => Ok(None),
    }
}

async fn follow_attachments(
    target: &Target<'_>,
    found_vm: Option<&VmInVapp>,
) -> Result<(), Failure> {
    let state = target.state;
    let nics = state["network"]
        .items()
        .iter()
        .map(|nic| ("network.name", &nic["name"], nic["type"].text()));
    let legacy = [("network_name", "org"), ("vapp_network_name", "vapp")]
        .map(|(name, kind)| (name, &state[name], kind));
    for (attribute, name, kind) in nics.chain(legacy).filter(|(_, name, _)| !name.is_empty()) {
        let config =
            found_vm.and_then(|found_vm| network::config_named(&found_vm.vapp, name.text()));
        if kind == "org" {
            let parent = config.map_or(
                &Value::Null,
                |config| &config["Configuration"]["ParentNetwork"],
            );
            target
                .follow_org_network((attribute, name.text()), parent)
                .await?;
        } else if kind == "vapp" && found_vm.is_some() {
            let found = config.and_then(network::config_uuid);
            if config.is_some() == found.is_some() {
                target.lookup(
                    (attribute, name.text()),
                    kind::VAPP_NETWORK,
                    found.as_slice(),
                    found,
                );
            }
        }
    }
    for name in state["disk"].items().iter().map(|disk| disk["name"].text()) {
        let mut disks = found_vm
            .into_iter()
            .flat_map(VmInVapp::disks)
            .map(|slot| &slot["Disk"]);
        let attached = disks
            .find(|disk| disk["name"].text() == name)
            .and_then(uuid_of);
        target
            .follow_in_vdc(("disk.name", name), kind::DISK, attached)
            .await?;
    }
    for disk in state["override_template_disk"].items() {
        let name = (
            "override_template_disk.storage_profile",
            disk["storage_profile"].text(),
        );
        target.follow_in_vdc(name, kind::PROFILE, None).await?;
    }
    Ok(())
}

fn view(found_vm: &VmInVapp, state: &Value) -> Value {
    let vm = &found_vm.vm;
    let item = |kind| {
        let mut items = each(&vm["VirtualHardwareSection"]["Item"]).iter();
        items
            .find(|item| item["ResourceType"].as_u64() == Some(kind))
            .unwrap_or(&Value::Null)
    };
    let policy = |name: &str| {
        vm.get("ComputePolicy")
            .map(|policies| policies[name]["id"].text())
    };
    let has_legacy_nics =
        !(state["network_name"].is_empty() && state["vapp_network_name"].is_empty());
    let view = vapp::described(vm)
        .set_some("cpus", content(&item(PROCESSOR)["VirtualQuantity"]))
        .set_some("cpu_cores", content(&item(PROCESSOR)["CoresPerSocket"]))
        .set_some("memory", content(&item(MEMORY)["VirtualQuantity"]))
        .set_some(
            "hardware_version",
            content(&vm["VmSpecSection"]["HardwareVersion"]),
        )
        .rename("computer_name", "GuestCustomizationSection.ComputerName")
        .rename("storage_profile", "StorageProfile.name")
        .rename("expose_hardware_virtualization", "nestedHypervisorEnabled")
        .rename("cpu_hot_add_enabled", "VmCapabilities.CpuHotAddEnabled")
        .rename(
            "memory_hot_add_enabled",
            "VmCapabilities.MemoryHotAddEnabled",
        )
        .set_some("sizing_policy_id", policy("VmSizingPolicy"))
        .set_some("placement_policy_id", policy("VmPlacementPolicy"))
        .set_some(
            "network",
            vm.get("NetworkConnectionSection")
                .filter(|_| !has_legacy_nics)
                .map(|it| nics(it, found_vm)),
        )
        .set_some(
            "disk",
            vm.get("VmSpecSection").map(|_| independent_disks(found_vm)),
        )
        .when(!state["boot_options"].is_empty(), |view| {
            view.set("boot_options", boot_options(&vm["BootOptions"]))
        })
        .when(!state["customization"].is_empty(), |view| {
            view.set(
                "customization",
                customization(&vm["GuestCustomizationSection"]),
            )
        });
    let specified = SPECIFICATION
        .iter()
        .fold(View::of(&vm["VmSpecSection"]), |it, (name, field)| {
            it.rename(name, field)
        });
    view.finish().with(
        specified
            .finish()
            .entries()
            .map(|(name, value)| (name, value.clone())),
    )
}

fn nics(section: &Value, found_vm: &VmInVapp) -> Value {
    let mut nics: Vec<_> = each(&section["NetworkConnection"]).iter().collect();
    nics.sort_by_key(|nic| nic["NetworkConnectionIndex"].as_u64());
    let view = |nic: &Value| {
        let name = Some(nic["network"].text())
            .filter(|name| *name != "none")
            .unwrap_or_default();
        let kind = network::config_named(&found_vm.vapp, name).map_or("none", |config| {
            let settings = &config["Configuration"];
            let has_own_subnet = !first(&settings["IpScopes"]["IpScope"])["IsInherited"].is_true();
            match settings["FenceMode"].text() {
                "isolated" => "vapp",
                "natRouted" if has_own_subnet => "vapp",
                _ => "org",
            }
        });
        View::of(nic)
            .set("name", name)
            .set("type", kind)
            .set(
                "is_primary",
                nic["NetworkConnectionIndex"] == section["PrimaryNetworkConnectionIndex"],
            )
            .rename("ip_allocation_mode", "IpAddressAllocationMode")
            .when(nic["IpAddressAllocationMode"].text() != "DHCP", |view| {
                view.rename("ip", "IpAddress")
            })
            .rename(
                "secondary_ip_allocation_mode",
                "SecondaryIpAddressAllocationMode",
            )
            .when(
                nic["SecondaryIpAddressAllocationMode"].text() != "DHCP",
                |view| view.rename("secondary_ip", "SecondaryIpAddress"),
            )
            .rename("mac", "MACAddress")
            .rename("adapter_type", "NetworkAdapterType")
            .rename("connected", "IsConnected")
            .finish()
    };
    nics.into_iter().map(view).collect()
}

fn independent_disks(found_vm: &VmInVapp) -> Value {
    let view = |slot: &Value| {
        let names = [
            ("name", &slot["Disk"]["name"]),
            ("bus_number", &slot["BusNumber"]),
            ("unit_number", &slot["UnitNumber"]),
        ];
        Value::object(names.map(|(name, value)| (name, value.text().into())))
    };
    found_vm
        .disks()
        .iter()
        .filter(|slot| !slot["Disk"].is_null())
        .map(view)
        .collect()
}

fn boot_options(options: &Value) -> Value {
    View::of(options)
        .rename("boot_delay", "BootDelay")
        .rename("boot_retry_delay", "BootRetryDelay")
        .rename("boot_retry_enabled", "BootRetryEnabled")
        .rename("efi_secure_boot", "EfiSecureBootEnabled")
        .block()
}

/// Without the passwords and the script, which are not to leave the API's answer.
fn customization(section: &Value) -> Value {
    View::of(section)
        .rename("enabled", "Enabled")
        .rename("change_sid", "ChangeSid")
        .rename("allow_local_admin_password", "AdminPasswordEnabled")
        .rename(
            "must_change_password_on_first_login",
            "ResetPasswordRequired",
        )
        .rename("auto_generate_password", "AdminPasswordAuto")
        .rename("number_of_auto_logons", "AdminAutoLogonCount")
        .rename("join_domain", "JoinDomainEnabled")
        .rename("join_org_domain", "UseOrgSettings")
        .rename("join_domain_name", "DomainName")
        .rename("join_domain_user", "DomainUserName")
        .rename("join_domain_account_ou", "MachineObjectOU")
        .block()
}
