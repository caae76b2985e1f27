//! How many requests it takes to find an object, and what it takes to call one missing.

use super::*;
use crate::model::Live;
use crate::providers::testing::{found, unreadable};

fn others(numbers: std::ops::Range<u64>) -> Vec<String> {
    numbers.map(|number| named("other", number)).collect()
}

#[tokio::test]
async fn one_request_serves_a_vapp_and_all_its_vms() {
    let vms: String = (100..200)
        .map(|number| format!("<Vm {}/>", named("web", number)))
        .collect();
    let cloud = Cloud::with_vapp(&format!("<Children>{vms}</Children>")).await;
    let resources: Vec<_> = (100..200).map(stored_vm).chain([stored_vapp()]).collect();
    assert!(
        cloud
            .observe(&resources)
            .await
            .iter()
            .all(|it| matches!(it.live, Live::Found(_)))
    );
    assert_eq!(
        cloud.requests().await,
        [
            "DELETE /api/session",
            "GET /api/query?type=orgVdc&format=records&page=1&pageSize=128",
            &format!("GET /api/vApp/vapp-{}", uuid(VAPP)),
            &format!("GET /api/vdc/{}", uuid(VDC)),
            "GET /api/versions",
            "POST /cloudapi/1.0.0/sessions",
        ]
    );
}

#[tokio::test]
async fn an_absence_is_confirmed_on_every_page_of_one_listing() {
    let cloud = Cloud::with_vapp("").await;
    for (number, records) in [
        ("1", others(10..12)),
        ("2", others(12..14)),
        ("3", others(14..15)),
    ] {
        query("vm")
            .and(query_param("page", number))
            .respond_with(page(5, &records))
            .expect(1)
            .mount(&cloud.0)
            .await;
    }
    let observations = cloud
        .observe(&[stored_vm(VM), stored_vm(OTHER), stored_vm(14)])
        .await;
    assert_eq!(
        [&observations[0].live, &observations[1].live],
        [&Live::Missing; 2]
    );
    assert!(unreadable(&observations[2]).contains("403 Forbidden (No access.)"));
}

#[tokio::test]
async fn a_doubtful_listing_confirms_nothing() {
    for (listing, expected) in [
        (forbidden(), "403"),
        (xml(500, ""), "500"),
        (page(4, &others(10..12)), "changed while it was read"),
        (page(4, &[]), "does not come to its end"),
        (page(1, &[r#"name="nameless""#.into()]), "lacks `href`"),
        (xml(200, "<QueryResultRecords/>"), "lacks `total`"),
    ] {
        let cloud = Cloud::with_vdc("").await;
        query("vApp").respond_with(listing).mount(&cloud.0).await;
        let observations = cloud.observe(&[stored_vapp()]).await;
        assert!(
            unreadable(&observations[0]).contains(expected),
            "{observations:?}"
        );
    }
}

#[tokio::test]
async fn only_the_apis_own_refusal_can_mean_gone() {
    for (answer, expected) in [
        (xml(403, "<html>Blocked</html>"), "403"),
        (
            xml(404, r#"<Error minorErrorCode="RESOURCE_NOT_FOUND"/>"#),
            "404",
        ),
        (xml(200, &vapp("shop", OTHER, "")), "another object"),
        (xml(200, "<html/>"), "lacks `VApp`"),
    ] {
        let cloud = Cloud::with_vdc("").await;
        cloud.list("vApp", &[]).await;
        get(&format!("/api/vApp/vapp-{}", uuid(VAPP)))
            .respond_with(answer)
            .mount(&cloud.0)
            .await;
        let observations = cloud.observe(&[stored_vapp()]).await;
        assert!(
            unreadable(&observations[0]).contains(expected),
            "{observations:?}"
        );
    }
}

#[tokio::test]
async fn nothing_is_missing_from_an_org_or_vdc_that_the_login_does_not_see() {
    let cloud = Cloud::with_vdc("").await;
    cloud.list("vApp", &[]).await;
    let elsewhere = |place| resource("vcd_vapp", &urn("vapp", VAPP), place);
    let observations = cloud
        .observe(&[value!({"org": "rival"}), value!({"vdc": "Prod"})].map(elsewhere))
        .await;
    assert!(unreadable(&observations[0]).contains("sees no org rival"));
    assert!(unreadable(&observations[1]).contains("sees no VDC Prod"));
}

#[tokio::test]
async fn refused_metadata_is_no_pass() {
    let cloud = Cloud::with_vapp("").await;
    let stored = resource(
        "vcd_vapp",
        &urn("vapp", VAPP),
        value!({"metadata": {"team": "retail"}}),
    );
    assert!(unreadable(&cloud.observe(&[stored]).await[0]).contains("403"));
}

#[tokio::test]
async fn a_user_who_is_no_administrator_is_told_what_was_left_out() {
    let cloud = Cloud::with_vdc("").await;
    let observed = cloud
        .observe_with(
            Value::Null,
            &[resource("vcd_org_vdc", &urn("vdc", VDC), Value::Null)],
        )
        .await;
    assert_eq!(
        found(&observed.observations[0]),
        &value!({"name": "prod", "description": ""})
    );
    assert!(
        observed.remarks[0]
            .message
            .contains("the administrator's settings of vcd_org_vdc")
    );
}

#[tokio::test]
async fn an_internal_disk_is_sought_in_its_own_vm_alone() {
    let disks = "<VmSpecSection><DiskSection><DiskSettings><DiskId>2001</DiskId></DiskSettings></DiskSection></VmSpecSection>";
    let vms = format!(
        "<Vm {}><VmSpecSection/></Vm><Vm {}>{disks}</Vm>",
        named("web", VM),
        named("db", OTHER)
    );
    let cloud = Cloud::with_vapp(&format!("<Children>{vms}</Children>")).await;
    let disk = |vm| {
        resource(
            "vcd_vm_internal_disk",
            "2001",
            value!({"vapp_name": "shop", "vm_name": vm}),
        )
    };
    let observations = cloud.observe(&["web", "db", "renamed"].map(disk)).await;
    assert_eq!(observations[0].live, Live::Missing);
    assert!(matches!(observations[1].live, Live::Found(_)));
    assert!(unreadable(&observations[2]).contains(r#"sees no VM named "renamed""#));
}
