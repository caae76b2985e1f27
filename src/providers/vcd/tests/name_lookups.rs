//! Where names lead.

use super::*;
use crate::model::{Live, Observation};

/// The numbers of the objects to which the name leads, and of the one that is really meant.
fn lookup(observation: &Observation, attribute: &str) -> Option<(Vec<u64>, Option<u64>)> {
    let number = |id: &String| id.rsplit('-').next().unwrap().parse().unwrap();
    let lookup = observation
        .related
        .name_lookups
        .iter()
        .find(|lookup| lookup.attribute == attribute)?;
    Some((
        lookup.leads_to.iter().map(number).collect(),
        lookup.attached_to.as_ref().map(number),
    ))
}

#[tokio::test]
async fn a_vapp_name_leads_to_the_same_vapp_another_or_none() {
    for (bearer, expected) in [
        (("shop", VAPP), vec![VAPP]),
        (("shop", OTHER), vec![OTHER]),
        (("Shop", VAPP), vec![]),
    ] {
        let entities = held("vApp", bearer.0, bearer.1) + &held("vAppTemplate", "shop", 9);
        let cloud =
            Cloud::with_vdc(&format!("<ResourceEntities>{entities}</ResourceEntities>")).await;
        let vm = format!("<Vm {}>{}</Vm>", named("web", VM), up(VAPP));
        cloud.entity("vApp/vm-", VM, &vm).await;
        cloud
            .entity(
                "vApp/vapp-",
                VAPP,
                &vapp("any", VAPP, &format!("<Children>{vm}</Children>")),
            )
            .await;
        cloud
            .entity("vApp/vapp-", OTHER, &vapp("shop", OTHER, ""))
            .await;
        let observations = cloud.observe(&[stored_vm(VM)]).await;
        assert!(matches!(observations[0].live, Live::Found(_)));
        assert_eq!(
            lookup(&observations[0], "vapp_name"),
            Some((expected, Some(VAPP)))
        );
        assert_eq!(
            lookup(&observations[0], "vdc"),
            Some((vec![VDC], Some(VDC)))
        );
    }
}

#[tokio::test]
async fn system_resolves_a_vdc_within_its_org() {
    let cloud = Cloud::with_vapp("").await;
    let vdc = |org, number| format!(r#"orgName="{org}" {}"#, named("prod", number));
    cloud
        .list("adminOrgVdc", &[vdc("rival", 0), vdc("Acme", VDC)])
        .await;
    cloud
        .list("organization", &[named("rival", 7), named("Acme", 8)])
        .await;
    let observed = cloud
        .observe_with(value!({"sysorg": "System"}), &[stored_vapp()])
        .await;
    assert_eq!(
        lookup(&observed.observations[0], "org"),
        Some((vec![8], None))
    );
    assert_eq!(
        lookup(&observed.observations[0], "vdc"),
        Some((vec![VDC], Some(VDC)))
    );

    let unknown_org = value!({"sysorg": "System"}).with([("org", Value::Unknown)]);
    assert_eq!(
        cloud
            .observe_with(unknown_org, &[stored_vapp()])
            .await
            .observations[0]
            .related
            .name_lookups,
        []
    );
}

#[tokio::test]
async fn a_vms_other_names_are_followed_where_the_lookup_sees_them() {
    let contents = format!(
        "<ResourceEntities>{}{}{}</ResourceEntities><VdcStorageProfiles><VdcStorageProfile {}/></VdcStorageProfiles>",
        held("vApp", "shop", VAPP),
        held("disk", "data", 10),
        held("disk", "data", 11),
        named("Fast", 12),
    );
    let cloud = Cloud::with_vdc(&contents).await;
    let disks = format!(
        "<DiskSection><DiskSettings><Disk {}/></DiskSettings></DiskSection>",
        named("data", 11)
    );
    let vm = format!(
        "<Children><Vm {}><VmSpecSection>{disks}</VmSpecSection></Vm></Children>",
        named("web", VM)
    );
    cloud
        .entity("vApp/vapp-", VAPP, &vapp("shop", VAPP, &vm))
        .await;
    cloud
        .list(
            "orgVdcNetwork",
            &[format!(
                r#"isShared="true" vdc="other" {}"#,
                named("shared", 13)
            )],
        )
        .await;
    cloud
        .list(
            "catalog",
            &[format!(r#"orgName="acme" {}"#, named("images", 14))],
        )
        .await;
    let items = format!(
        "<CatalogItems><CatalogItem {}/></CatalogItems>",
        named("boot.iso", 15)
    );
    cloud
        .entity(
            "catalog/",
            14,
            &format!("<Catalog {}>{items}</Catalog>", named("images", 14)),
        )
        .await;
    let vm = |catalog, network| {
        let attributes = value!({
            "vapp_name": "shop", "catalog_name": catalog, "template_name": "retired", "boot_image": "boot.iso",
            "storage_profile": "Fast", "disk": [{"name": "data"}], "network": [{"type": "org", "name": network}],
        });
        resource("vcd_vapp_vm", &urn("vm", VM), attributes)
    };
    let [seen, unseen] = &cloud
        .observe(&[vm("images", "gone"), vm("public", "shared")])
        .await[..]
    else {
        panic!()
    };
    assert_eq!(lookup(seen, "disk.name"), Some((vec![10, 11], Some(11))));
    assert_eq!(lookup(seen, "storage_profile"), Some((vec![12], None)));
    assert_eq!(lookup(seen, "catalog_name"), Some((vec![14], None)));
    assert_eq!(lookup(seen, "boot_image"), Some((vec![15], None)));
    assert_eq!(lookup(seen, "template_name"), Some((vec![], None)));
    assert_eq!(lookup(seen, "network.name"), Some((vec![], None)));
    assert_eq!(
        [
            lookup(unseen, "catalog_name"),
            lookup(unseen, "network.name")
        ],
        [None, None]
    );
}

#[tokio::test]
async fn a_vapp_network_is_found_by_its_id_after_its_vapp_was_renamed() {
    let cloud = Cloud::with_vdc("").await;
    let config = format!(
        r#"<NetworkConfig networkName="private"><Link {}/></NetworkConfig>"#,
        named("", OTHER)
    );
    let section = format!("<NetworkConfigSection>{config}</NetworkConfigSection>");
    cloud
        .entity("vApp/vapp-", VAPP, &vapp("renamed", VAPP, &section))
        .await;
    cloud
        .list(
            "vAppNetwork",
            &[format!(
                r#"vApp="{}" {}"#,
                urn("vapp", VAPP),
                named("private", OTHER)
            )],
        )
        .await;
    let stored = resource(
        "vcd_vapp_network",
        &urn("network", OTHER),
        value!({"name": "private", "vapp_name": "shop"}),
    );
    let observations = cloud.observe(&[stored]).await;
    assert!(matches!(observations[0].live, Live::Found(_)));
    assert_eq!(
        lookup(&observations[0], "vapp_name"),
        Some((vec![], Some(VAPP)))
    );
}
