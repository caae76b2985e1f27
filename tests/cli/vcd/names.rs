//! Names that lead to another object, or to none.

use wiremock::matchers::{method, path, query_param};
use wiremock::{Mock, ResponseTemplate};

use super::*;
use crate::support::Api;

/// A server whose VDC holds `vapps`, by name and number. The VM is in number 2.
fn cloud(vapps: &[(&str, u8)]) -> Api {
    let api = Api::start();
    let named = |name: &str, number| format!(r#"name="{name}" href="{}""#, uuid(number));
    let serve = |at: &str, body: String| {
        let answer = ResponseTemplate::new(200).set_body_raw(body, "application/xml");
        Mock::given(method("GET"))
            .and(path(format!("/api/{at}")))
            .respond_with(answer)
    };
    let versions =
        "<SupportedVersions><VersionInfo><Version>37.0</Version></VersionInfo></SupportedVersions>";
    api.mount(serve("versions", versions.into()));
    let vdcs = format!(
        r#"<QueryResultRecords total="1"><OrgVdcRecord orgName="acme" {}/></QueryResultRecords>"#,
        named("prod", 1)
    );
    api.mount(
        Mock::given(query_param("type", "orgVdc"))
            .respond_with(ResponseTemplate::new(200).set_body_string(vdcs)),
    );
    api.mount(serve("query", r#"<QueryResultRecords total="0"/>"#.into()));
    let mut held = String::new();
    for &(name, number) in vapps {
        let (identity, vm) = (
            named(name, number),
            format!(
                r#"<Vm {}><Link rel="up" {}/></Vm>"#,
                named("web", 3),
                named("", 2)
            ),
        );
        held += &format!(
            r#"<ResourceEntity type="application/vnd.vmware.vcloud.vApp+xml" {identity}/>"#
        );
        let children = if number == 2 { vm.as_str() } else { "" };
        api.mount(serve(
            &format!("vApp/vapp-{}", uuid(number)),
            format!("<VApp {identity}><Children>{children}</Children></VApp>"),
        ));
        if number == 2 {
            api.mount(serve(&format!("vApp/vm-{}", uuid(3)), vm));
        }
    }
    api.mount(serve(
        &format!("vdc/{}", uuid(1)),
        format!(
            "<Vdc {}><ResourceEntities>{held}</ResourceEntities></Vdc>",
            named("prod", 1)
        ),
    ));
    let gone = ResponseTemplate::new(403)
        .set_body_string(r#"<Error minorErrorCode="ACCESS_TO_RESOURCE_IS_FORBIDDEN"/>"#);
    api.mount(Mock::given(method("GET")).respond_with(gone));
    api
}

/// Checks against the server, and that a replay of it finds the same.
fn live(vapps: &[(&str, u8)], stored: (&str, Value), vapp_block: &str) -> Run {
    let api = cloud(vapps);
    let project = project(
        &[stored, ("vcd_vapp_vm.web", vm("shop"))],
        &[vapp_block, &vm_block("")],
    );
    let project = project
        .env("VCD_URL", api.url())
        .env("VCD_TOKEN", "opensesame");
    let run = project.check("--record seen.json");
    assert_eq!(
        project.check("--replay seen.json").json()["findings"],
        run.json()["findings"]
    );
    run
}

#[test]
fn a_name_leads_to_the_same_vapp_another_or_none() {
    let check = |vapps| live(vapps, ("vcd_vapp.shop", vapp("shop")), VAPP);
    let misled = "error name-reference vcd_vapp_vm.web vapp_name";
    assert_eq!(
        check(&[("shop", 2)]).exits(0).findings(),
        ["note name-reference vcd_vapp_vm.web vapp_name"]
    );
    let renamed = ["error changed vcd_vapp.shop name", misled];
    assert_eq!(
        check(&[("old", 2)]).says("leads nowhere").findings(),
        renamed
    );
    assert_eq!(
        check(&[("old", 2), ("shop", 4)])
            .says("leads to another object")
            .findings(),
        [misled, renamed[0]]
    );
    let gone = [
        "error missing vcd_vapp.shop",
        "error missing vcd_vapp_vm.web",
    ];
    assert_eq!(check(&[]).alarms(), gone);
    assert_eq!(check(&[("shop", 4)]).alarms(), [gone[0], misled, gone[1]]);
}

#[test]
fn a_vm_does_not_die_with_a_vapp_that_only_bears_the_name() {
    let namesake = with(vapp("shop"), "id", format!("urn:vcloud:vapp:{}", uuid(4)));
    let run = live(
        &[("old", 2), ("shop", 4)],
        ("vcd_vapp.shop (tainted)", namesake),
        VAPP,
    );
    assert_eq!(
        run.findings(),
        ["error name-reference vcd_vapp_vm.web vapp_name"]
    );
}

#[test]
fn copying_an_outside_rename_into_the_configuration_still_replaces_the_vapp() {
    let run = live(
        &[("store", 2)],
        ("vcd_vapp.shop", vapp("shop")),
        &VAPP.replace(r#"= "shop""#, r#"= "store""#),
    );
    assert_eq!(
        run.says("destroy and rebuild it to match").alarms()[0],
        "error changed vcd_vapp.shop name"
    );
}

#[test]
fn a_name_that_leads_nowhere_is_a_note_where_apply_brings_its_object_back() {
    let run = |dependencies: &[&str]| {
        let resources = [
            ("vcd_vapp_network.lan", json!({"id": "n", "name": "lan"})),
            (
                "vcd_vapp_vm.web",
                with(vm("shop"), "network", json!([{"name": "lan"}])),
            ),
        ];
        let mut stored: Value = state(&resources).parse().unwrap();
        stored["resources"][1]["instances"][0]["dependencies"] = json!(dependencies);
        let lead = json!({"attribute": "network.name", "name": "lan", "leads_to": []});
        let seen = json!([
            {"address": "vcd_vapp_network.lan", "status": "missing"},
            {"address": "vcd_vapp_vm.web", "status": "found", "attributes": {}, "related": {"leads": [lead]}},
        ]);
        replayed(
            Project::new().file("terraform.tfstate", stored.to_string()),
            seen,
            "",
        )
        .findings()
        .into_iter()
        .find(|it| it.ends_with(" network"))
        .unwrap()
    };
    assert_eq!(
        run(&["vcd_vapp_network.lan"]),
        "note name-reference vcd_vapp_vm.web network"
    );
    assert_eq!(run(&[]), "error name-reference vcd_vapp_vm.web network");
}
