//! NSX-T against a server, and what dies with a gateway.

use wiremock::matchers::path;
use wiremock::{Mock, ResponseTemplate};

use super::*;
use crate::support::Api;

fn gateway_id() -> String {
    format!("urn:vcloud:gateway:{}", uuid(5))
}

fn serve_xml(api: &Api, at: &str, body: &str) {
    api.mount(Mock::given(path(at)).respond_with(ResponseTemplate::new(200).set_body_string(body)));
}

fn connected(project: Project) -> (Api, Project) {
    let api = Api::start();
    let versions =
        "<SupportedVersions><VersionInfo><Version>37.0</Version></VersionInfo></SupportedVersions>";
    serve_xml(&api, "/api/versions", versions);
    let project = project
        .env("VCD_URL", api.url())
        .env("VCD_TOKEN", "opensesame");
    (api, project)
}

#[test]
fn a_changed_vpn_key_is_told_with_who_and_when_and_never_shown() {
    let stored =
        json!({"id": uuid(6), "edge_gateway_id": gateway_id(), "pre_shared_key": "old-tunnel-key"});
    let (api, project) = connected(project(
        &[("vcd_nsxt_ipsec_vpn_tunnel.office", stored)],
        &[],
    ));
    let tunnels = format!(
        "/cloudapi/1.0.0/edgeGateways/{}/ipsec/tunnels",
        gateway_id()
    );
    api.serve(
        &tunnels,
        json!({"values": [{"id": uuid(6), "securityType": "DEFAULT"}]}),
    );
    api.serve(
        &format!("{tunnels}/{}", uuid(6)),
        json!({"localEndpoint": {}, "preSharedKey": "new-tunnel-key"}),
    );
    let event = json!({
        "eventEntity": {"id": gateway_id()}, "eventType": "com/vmware/vcloud/event/gateway/modify", "eventStatus": "SUCCESS",
        "timestamp": "2030-01-02T03:04:05.000Z", "user": {"name": "night-shift"},
    });
    api.serve("/cloudapi/1.0.0/auditTrail", json!({"values": [event]}));

    let run = project.check("--no-config --record seen.json");
    assert_eq!(
        run.findings(),
        ["error changed vcd_nsxt_ipsec_vpn_tunnel.office pre_shared_key"]
    );
    let last_changed = json!({"at": "2030-01-02T03:04:05Z", "by": "night-shift"});
    assert_eq!(run.json()["findings"][0]["last_changed"], last_changed);
    let shown = project.run("show vcd_nsxt_ipsec_vpn_tunnel.office --no-config");
    for text in [run.stdout, shown.stdout, project.read("seen.json")] {
        assert!(
            text.contains("pre_shared_key") && !text.contains("tunnel-key"),
            "{text}"
        );
    }
}

#[test]
fn a_plan_alone_tells_which_metadata_the_provider_ignores() {
    let findings = |pattern: &str| {
        let stored = with(
            json!({"id": uuid(7), "name": "rescue"}),
            "metadata",
            json!({}),
        );
        let mut plan: Value = plan(&[Change::keep("vcd_catalog_media.rescue", stored)])
            .parse()
            .unwrap();
        let blocks =
            json!({"ignore_metadata_changes": [{"key_regex": {"constant_value": pattern}}]});
        plan["configuration"]["provider_config"] =
            json!({"vcd": {"name": "vcd", "expressions": blocks}});
        let (api, project) = connected(
            Project::new()
                .env("VCD_ORG", "acme")
                .file("plan.json", plan.to_string()),
        );
        let media = format!("/api/media/{}", uuid(7));
        serve_xml(
            &api,
            &media,
            &format!(r#"<Media name="rescue" href="{media}"/>"#),
        );
        let entry = "<Key>scan</Key><TypedValue><Value>passed</Value></TypedValue>";
        serve_xml(
            &api,
            &format!("{media}/metadata"),
            &format!("<Metadata><MetadataEntry>{entry}</MetadataEntry></Metadata>"),
        );
        project.check("--plan plan.json").findings()
    };
    assert_eq!(findings("^scan$"), [""; 0]);
    assert_eq!(
        findings("^backup"),
        ["error changed vcd_catalog_media.rescue metadata.scan"]
    );
}

#[test]
fn a_gateway_takes_its_own_rules_and_leaves_its_ip_sets() {
    let on = |id: &str, gateway: &str| json!({"id": id, "edge_gateway_id": gateway});
    let plan = plan(&[
        Change::delete("vcd_nsxt_edgegateway.main", json!({"id": gateway_id()})),
        Change::keep("vcd_nsxt_nat_rule.own", on("own", &gateway_id())),
        Change::keep(
            "vcd_nsxt_nat_rule.other",
            on("other", "urn:vcloud:gateway:other"),
        ),
        Change::keep("vcd_nsxt_ip_set.offices", on("offices", &gateway_id())),
    ]);
    let run = Project::new()
        .file("plan.json", plan)
        .check("--plan plan.json --offline");
    assert_eq!(run.alarms(), ["error hidden-destroy vcd_nsxt_nat_rule.own"]);
}
