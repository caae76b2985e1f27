//! Each type's document becomes what the provider stores for it.

use super::*;
use crate::catalog::{Catalog, Versions};
use crate::compare::{Comparison, Pair};
use crate::providers::testing::{found, serve};

const SUBNET: &str =
    "<IpScopes><IpScope><Gateway>10.0.0.1</Gateway><Netmask>255.255.255.0</Netmask><Dns1>10.0.0.2</Dns1>
    <IpRanges><IpRange><StartAddress>10.0.0.10</StartAddress><EndAddress>10.0.0.20</EndAddress></IpRange></IpRanges>
    </IpScope></IpScopes>";

fn with_subnet(attributes: Value) -> Value {
    let pool = value!([{"start_address": "10.0.0.10", "end_address": "10.0.0.20"}]);
    let texts = [("gateway", "10.0.0.1"), ("dns1", "10.0.0.2"), ("dns2", "")]
        .map(|(name, text)| (name, text.into()));
    attributes.with(texts.into_iter().chain([("static_ip_pool", pool)]))
}

/// Every attribute of `stored`, but for those that say where it is, is audited and shows no drift.
async fn assert_agrees(cloud: &Cloud, stored: Resource) -> Value {
    let view = found(&cloud.observe(std::slice::from_ref(&stored)).await[0]).clone();
    for (name, _) in stored
        .attributes
        .entries()
        .filter(|(name, _)| !["id", "vapp_name", "vm_name"].contains(name))
    {
        assert!(view.get(name).is_some(), "{name} is not in {view}");
    }
    let catalog = Catalog::for_types(&[stored.type_name()].into()).unwrap();
    let resources = [&stored.attributes, &view];
    let comparison = Comparison {
        pair: Pair::Live,
        resources,
        loosely_typed: true,
        flat: false,
        own_prefix: None,
        aws_scope: None,
        aliases: &[],
    };
    let differences = comparison.all(&catalog.schema(stored.type_name(), &Versions::default()));
    let drifted: Vec<_> = differences
        .iter()
        .filter(|it| it.is_real())
        .map(|it| it.attribute())
        .collect();
    assert!(drifted.is_empty(), "{drifted:?} in {view}");
    view
}

#[tokio::test]
async fn a_vapp_with_its_maps() {
    let lease = "<DeploymentLeaseInSeconds>60</DeploymentLeaseInSeconds><StorageLeaseInSeconds>0</StorageLeaseInSeconds>";
    let cloud = Cloud::with_vapp(&format!(
        "<Description>007</Description><LeaseSettingsSection>{lease}</LeaseSettingsSection>"
    ))
    .await;
    let entry = |key| {
        format!(
            "<MetadataEntry><Key>{key}</Key><TypedValue><Value>a &amp; b</Value></TypedValue></MetadataEntry>"
        )
    };
    let at = format!("vApp/vapp-{}", uuid(VAPP));
    cloud
        .serve(
            &format!("{at}/metadata"),
            &format!(
                "<Metadata>{}{}</Metadata>",
                entry("team"),
                entry("vapp.origin.id")
            ),
        )
        .await;
    let products = r#"<ProductSectionList><ProductSection><Property key="host"><Value value="web"/></Property>
        <Property key="unset"/></ProductSection></ProductSectionList>"#;
    cloud
        .serve(&format!("{at}/productSections"), products)
        .await;
    let stored = value!({
        "name": "shop", "description": "007", "metadata": {"team": "a & b"}, "guest_properties": {"host": "web"},
        "lease": [{"runtime_lease_in_sec": 60, "storage_lease_in_sec": 0}],
    });
    assert_agrees(&cloud, resource("vcd_vapp", &urn("vapp", VAPP), stored)).await;
}

#[tokio::test]
async fn a_vm_with_its_networks_and_disks_and_without_its_password() {
    let contents = format!(
        r#"<NetworkConfigSection>
          <NetworkConfig networkName="private"><Link {private}/>
            <Configuration>{SUBNET}<FenceMode>isolated</FenceMode></Configuration></NetworkConfig>
          <NetworkConfig networkName="office"><Link {office}/>
            <Configuration><ParentNetwork {parent}/><FenceMode>bridged</FenceMode></Configuration></NetworkConfig>
        </NetworkConfigSection>
        <Children><Vm {vm}>
          <VmSpecSection><NumCpus>4</NumCpus><MemoryResourceMb><Configured>2048</Configured></MemoryResourceMb>
            <HardwareVersion href="any">vmx-19</HardwareVersion>
            <DiskSection>
              <DiskSettings><DiskId>2001</DiskId><SizeMb>512</SizeMb><BusNumber>0</BusNumber><UnitNumber>1</UnitNumber>
                <AdapterType>5</AdapterType></DiskSettings>
              <DiskSettings><DiskId>2002</DiskId><BusNumber>1</BusNumber><UnitNumber>0</UnitNumber><Disk {disk}/></DiskSettings>
            </DiskSection></VmSpecSection>
          <NetworkConnectionSection><PrimaryNetworkConnectionIndex>1</PrimaryNetworkConnectionIndex>
            <NetworkConnection network="office"><NetworkConnectionIndex>1</NetworkConnectionIndex>
              <IpAddressAllocationMode>DHCP</IpAddressAllocationMode><IpAddress>192.0.2.9</IpAddress></NetworkConnection>
            <NetworkConnection network="private"><NetworkConnectionIndex>0</NetworkConnectionIndex>
              <IpAddressAllocationMode>POOL</IpAddressAllocationMode><IpAddress>10.0.0.10</IpAddress></NetworkConnection>
          </NetworkConnectionSection>
          <GuestCustomizationSection><Enabled>true</Enabled><AdminPassword>sesame</AdminPassword>
            <ComputerName>web-1</ComputerName></GuestCustomizationSection>
        </Vm></Children>"#,
        private = named("", 10),
        office = named("", 11),
        parent = named("office", 12),
        disk = named("data", 13),
        vm = named("web", VM),
    );
    let cloud = Cloud::with_vapp(&contents).await;
    let inside = |type_name, id: &str, it: Value| {
        resource(type_name, id, it.with([("vapp_name", "shop".into())]))
    };
    let vm = value!({
        "name": "web", "computer_name": "web-1", "cpus": 4, "memory": 2048, "hardware_version": "vmx-19",
        "customization": [{"enabled": true, "admin_password": "sesame"}],
        "disk": [{"name": "data", "bus_number": "1", "unit_number": "0", "size_in_mb": 64}],
        "network": [{"type": "vapp", "name": "private", "ip": "10.0.0.10", "is_primary": false},
                    {"type": "org", "name": "office", "ip": "192.0.2.1", "is_primary": true}],
    });
    for type_name in ["vcd_vapp_vm", "vcd_vm"] {
        let view = assert_agrees(&cloud, inside(type_name, &urn("vm", VM), vm.clone())).await;
        assert!(!view.to_string().contains("sesame"));
    }
    let disk = value!({"vm_name": "web", "bus_type": "paravirtual", "size_in_mb": 512, "bus_number": 0, "unit_number": 1});
    assert_agrees(&cloud, inside("vcd_vm_internal_disk", "2001", disk)).await;
    for id in ["private", &uuid(10), &urn("network", 10)] {
        assert_agrees(
            &cloud,
            inside(
                "vcd_vapp_network",
                id,
                with_subnet(value!({"name": "private"})),
            ),
        )
        .await;
    }
    assert_agrees(
        &cloud,
        inside(
            "vcd_vapp_org_network",
            &urn("network", 11),
            value!({"is_fenced": false}),
        ),
    )
    .await;
}

#[tokio::test]
async fn an_independent_disk_in_bytes_or_megabytes() {
    for (size, attribute) in [
        (r#"size="1073741824""#, "size"),
        (r#"sizeMb="1024""#, "size_in_mb"),
    ] {
        let cloud = Cloud::with_vdc("").await;
        let disk = format!(
            r#"<Disk {} {size} busType="20" busSubType="vmware.sata.ahci"/>"#,
            named("data", OTHER)
        );
        cloud.entity("disk/", OTHER, &disk).await;
        let stored =
            value!({"name": "data", "bus_type": "SATA", "bus_sub_type": "ahci", attribute: 1024});
        assert_agrees(
            &cloud,
            resource("vcd_independent_disk", &urn("disk", OTHER), stored),
        )
        .await;
    }
}

#[tokio::test]
async fn networks_in_either_api() {
    let (cloud, id) = (Cloud::with_vdc("").await, urn("network", OTHER));
    let network = format!(
        "<OrgVdcNetwork {}><Configuration>{SUBNET}<SubInterface>true</SubInterface></Configuration><EdgeGateway {}/></OrgVdcNetwork>",
        named("office", OTHER),
        named("edge", 10),
    );
    cloud.entity("network/", OTHER, &network).await;
    let network = value!({
        "id": id, "name": "office", "ownerRef": {"id": urn("vdcGroup", 11)},
        "connection": {"routerRef": {"id": urn("gateway", 10)}, "connectionType": "INTERNAL"},
        "subnets": {"values": [{"gateway": "10.0.0.1", "prefixLength": 24, "dnsServer1": "10.0.0.2",
                                "ipRanges": {"values": [{"startAddress": "10.0.0.10", "endAddress": "10.0.0.20"}]}}]},
    });
    serve(
        &cloud.0,
        &format!("/cloudapi/1.0.0/orgVdcNetworks/{id}"),
        network,
    )
    .await;
    for (type_name, stored) in [
        (
            "vcd_network_isolated",
            value!({"name": "office", "netmask": "255.255.255.0", "shared": false}),
        ),
        (
            "vcd_network_routed",
            value!({"edge_gateway": "edge", "interface_type": "subinterface"}),
        ),
        (
            "vcd_network_isolated_v2",
            value!({"name": "office", "prefix_length": 24, "owner_id": urn("vdcGroup", 11)}),
        ),
        (
            "vcd_network_routed_v2",
            value!({"edge_gateway_id": urn("gateway", 10), "interface_type": "internal"}),
        ),
    ] {
        assert_agrees(&cloud, resource(type_name, &id, with_subnet(stored))).await;
    }
}

#[tokio::test]
async fn a_catalog_and_a_vdc_in_the_administrators_view() {
    let cloud = Cloud::with_vdc("").await;
    let profile = format!("<VdcStorageProfile {}/>", named("Fast", 10));
    let catalog = format!(
        "<AdminCatalog {}><CatalogStorageProfiles>{profile}</CatalogStorageProfiles></AdminCatalog>",
        named("images", OTHER)
    );
    cloud.entity("admin/catalog/", OTHER, &catalog).await;
    let stored = value!({"name": "images", "storage_profile_id": urn("vdcstorageProfile", 10)});
    assert_agrees(
        &cloud,
        resource("vcd_catalog", &urn("catalog", OTHER), stored),
    )
    .await;

    let vdc = format!(
        "<AdminVdc {}><AllocationModel>Flex</AllocationModel><VmQuota>5</VmQuota><IsEnabled>true</IsEnabled>
          <ComputeCapacity><Cpu><Limit>100</Limit><Used>7</Used></Cpu><Memory><Limit>200</Limit></Memory></ComputeCapacity>
          <ResourceGuaranteedCpu>1.0</ResourceGuaranteedCpu><ProviderVdcReference {}/>
          <VdcStorageProfiles>{profile}</VdcStorageProfiles></AdminVdc>",
        named("prod", VDC),
        named("rack", 11),
    );
    cloud.entity("admin/vdc/", VDC, &vdc).await;
    let limits = "<Enabled>true</Enabled><Limit>9</Limit><Default>true</Default>";
    let profile = format!(
        "<AdminVdcStorageProfile {}>{limits}</AdminVdcStorageProfile>",
        named("Fast", 10)
    );
    cloud.entity("admin/vdcStorageProfile/", 10, &profile).await;
    let stored = value!({
        "name": "prod", "allocation_model": "Flex", "vm_quota": 5, "enabled": true, "cpu_guaranteed": 1,
        "provider_vdc_name": "rack", "compute_capacity": [{"cpu": [{"limit": 100, "used": 0}], "memory": [{"limit": 200}]}],
        "storage_profile": [{"name": "Fast", "enabled": true, "limit": 9, "default": true, "storage_used_in_mb": 3}],
    });
    assert_agrees(&cloud, resource("vcd_org_vdc", &urn("vdc", VDC), stored)).await;
}
