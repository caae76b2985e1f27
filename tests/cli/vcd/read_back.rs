//! What the next apply does about drift, where the provider reads an object in its own way.

use super::*;

/// Audits one resource, named `it`, against what the API has. Without `lines` there is no configuration.
fn audit(
    type_name: &str,
    stored: &Value,
    live: Value,
    lines: Option<&[&str]>,
    arguments: &str,
) -> Run {
    let address = format!("{type_name}.it");
    let configuration = block(type_name, "it", lines.unwrap_or_default());
    let project = project(
        &[(&address, with(stored.clone(), "id", "it"))],
        &[&configuration],
    );
    let seen = json!([{"address": address, "status": "found", "attributes": live}]);
    let no_config = if lines.is_none() { "--no-config" } else { "" };
    replayed(
        project,
        seen,
        &format!("{arguments} {no_config} --provider-version vcd=3.14.1"),
    )
}

fn effect(run: &Run) -> Value {
    run.json()["findings"][0]["effect"].clone()
}

#[test]
fn a_description_that_an_old_provider_never_sends_is_not_put_right() {
    let run = |version: &str| {
        let project = project(
            &[("vcd_vapp.shop", with(vapp("shop"), "description", ""))],
            &[VAPP],
        );
        let seen = json!([{"address": "vcd_vapp.shop", "status": "found", "attributes": {"description": "edited"}}]);
        replayed(
            project,
            seen,
            &format!("--allow-revert --provider-version vcd={version}"),
        )
        .findings()
    };
    assert_eq!(run("3.0.0"), ["error changed vcd_vapp.shop description"]);
    assert_eq!(run("3.3.0"), ["note changed vcd_vapp.shop description"]);
}

#[test]
fn a_netmask_that_left_its_default_rebuilds_the_network() {
    let stored = json!({"id": "n", "name": "lan", "netmask": "255.255.255.0"});
    let project = project(
        &[("vcd_vapp_network.lan", stored)],
        &[&block("vcd_vapp_network", "lan", &[r#"name = "lan""#])],
    );
    let seen = json!([{"address": "vcd_vapp_network.lan", "status": "found", "attributes": {"netmask": "255.255.0.0"}}]);
    let run = replayed(project, seen, "--provider-version vcd=3.0.0");
    assert_eq!(
        run.findings(),
        ["error changed vcd_vapp_network.lan netmask"]
    );
    assert_eq!(run.json()["findings"][0]["effect"], "replace");
}

#[test]
fn a_value_that_was_emptied_stays_so_and_one_that_changed_is_put_back() {
    let run = |live: Value| {
        let lines = [r#"app_port_profile_id = "ssh""#];
        let (stored, live) = (
            json!({"app_port_profile_id": "ssh"}),
            json!({"app_port_profile_id": live}),
        );
        audit(
            "vcd_nsxt_nat_rule",
            &stored,
            live,
            Some(&lines),
            "--allow-revert",
        )
    };
    run(Value::Null).exits(1).says("apply will leave it so");
    run(json!("ftp")).exits(0).says("apply will change it back");
}

#[test]
fn a_vdc_that_was_renamed_is_lost_and_one_that_was_described_anew_is_not() {
    let stored = json!({"name": "sales", "description": ""});
    let run = |live| {
        audit(
            "vcd_org_vdc",
            &stored,
            live,
            Some(&[r#"name = "sales""#]),
            "--allow-revert",
        )
    };
    let renamed = run(json!({"name": "sales-emea"}));
    assert_eq!(renamed.findings(), ["error changed vcd_org_vdc.it name"]);
    assert_eq!(effect(&renamed), "create");
    assert_eq!(
        effect(run(json!({"description": "EMEA"})).exits(0)),
        "update"
    );
}

#[test]
fn a_plan_fails_on_some_objects_that_are_gone_and_on_some_whose_parent_is() {
    let effects = |vapp_status: &str| {
        let resources = [
            ("vcd_nsxt_ip_set.a", json!({"id": "set"})),
            ("vcd_nsxt_nat_rule.b", json!({"id": "rule"})),
            (
                "vcd_vapp_nat_rules.c",
                json!({"id": "network", "vapp_id": "vapp"}),
            ),
            ("vcd_vapp.d", json!({"id": "vapp"})),
        ];
        let seen = resources.iter().map(|(address, _)| {
            let status = if *address == "vcd_vapp.d" {
                vapp_status
            } else {
                "missing"
            };
            json!({"address": address, "status": status, "attributes": {}})
        });
        let report = replayed(project(&resources, &[]), seen.collect(), "--no-config").json();
        let findings = report["findings"].as_array().unwrap();
        let effect_on = |address| {
            findings.iter().find(|it| it["address"] == address).unwrap()["effect"].clone()
        };
        [0, 1, 2].map(|index| effect_on(resources[index].0))
    };
    assert_eq!(effects("found"), ["create", "none", "create"]);
    assert_eq!(effects("missing"), ["create", "none", "none"]);
}

#[test]
fn a_rule_for_tcp_and_udp_is_a_false_diff_only_where_the_api_and_the_configuration_have_both() {
    let rules = |protocol| json!({"rule": [{"protocol": protocol}]});
    let run = |live, written: Option<&str>| {
        let rule = written.map(|protocol| format!("rule {{ protocol = {protocol:?} }}"));
        let lines = rule.as_deref().map(|rule| [rule]);
        audit(
            "vcd_vapp_firewall_rules",
            &rules("tcp"),
            rules(live),
            lines.as_ref().map(|it| &it[..]),
            "",
        )
    };
    let at = "vcd_vapp_firewall_rules.it rule[0].protocol";
    let misread = run("tcp&udp", Some("tcp&udp"));
    assert_eq!(
        misread.findings(),
        [format!("warning equivalent-value {at}")]
    );
    assert_eq!(
        misread.says("one rule for tcp and one for udp").json()["findings"][0]["fixable"],
        false
    );
    assert_eq!(run("tcp", Some("tcp&udp")).findings(), [""; 0]);
    let widened = run("tcp&udp", Some("tcp"));
    assert_eq!(
        widened.says("apply will leave it so").findings(),
        [format!("error changed {at}")]
    );
    assert_eq!(
        run("tcp&udp", None).findings(),
        [format!("warning? changed {at}")]
    );
}

#[test]
fn an_end_port_is_a_false_diff_only_where_it_equals_the_start_port() {
    let stored = json!({"service_port": [{"start_port": 443, "end_port": 0}]});
    let run = |start: u16, end: u16| {
        let port = format!("service_port {{\nstart_port = {start}\nend_port = {end}\n}}");
        audit(
            "vcd_nsxt_alb_virtual_service",
            &stored,
            stored.clone(),
            Some(&[&port]),
            "",
        )
        .findings()
    };
    assert_eq!(
        run(443, 443),
        ["warning equivalent-value vcd_nsxt_alb_virtual_service.it service_port[0].end_port"]
    );
    assert_eq!(
        [run(443, 444), run(444, 444), run(400, 443)].concat(),
        [""; 0]
    );
}

#[test]
fn a_change_to_metadata_is_reported_once_where_the_configuration_sets_it() {
    let both = |value: &str, kind: &str| json!({"metadata": {"tier": value}, "metadata_entry": [{"key": "tier", "value": value, "type": kind}]});
    let (map, entry) = (
        r#"metadata = { tier = "1" }"#,
        "metadata_entry {\nkey = \"tier\"\nvalue = \"1\"\ntype = \"Number\"\n}",
    );
    let run = |live, lines: Option<&[&str]>| {
        audit(
            "vcd_vapp",
            &both("1", "Number"),
            live,
            lines,
            "--allow-revert",
        )
        .findings()
    };
    assert_eq!(
        run(both("2", "Number"), Some(&[map])),
        ["note changed vcd_vapp.it metadata.tier"]
    );
    assert_eq!(
        run(both("2", "Number"), Some(&[entry])),
        ["note changed vcd_vapp.it metadata_entry[0].value"]
    );
    assert_eq!(
        run(both("2", "Number"), None),
        ["error changed vcd_vapp.it metadata.tier"]
    );
    assert_eq!(
        run(both("1", "String"), None),
        ["error changed vcd_vapp.it metadata_entry[0].type"]
    );
}

#[test]
fn the_order_of_a_firewalls_rules_is_drift_and_that_of_a_rules_sources_is_not() {
    let rule = |name, sources: [&str; 2]| json!({"name": name, "source_ids": sources});
    let stored = json!({"rule": [rule("block", ["a", "b"]), rule("allow", ["a", "b"])]});
    let run = |rules: [Value; 2]| {
        audit(
            "vcd_nsxt_firewall",
            &stored,
            json!({"rule": rules}),
            None,
            "",
        )
    };
    assert_eq!(
        run([rule("block", ["b", "a"]), rule("allow", ["a", "b"])]).findings(),
        [""; 0]
    );
    assert_eq!(
        run([rule("allow", ["a", "b"]), rule("block", ["a", "b"])])
            .alarms()
            .len(),
        1
    );
}
