//! The demo estate: five APIs in one run, and the snapshot that stands in for them.

use serde_json::Value;
use wiremock::matchers::{method, path};
use wiremock::{Mock, Request, ResponseTemplate};

use crate::support::{Api, Project};

pub const FINDINGS: [&str; 6] = [
    "error hidden-destroy vcd_vapp_vm.jump",
    "error stripped-prefix opc_compute_storage_volume.boot image_list",
    "error wrong-environment-revision apigee_proxy_deployment.orders revision",
    "error changed digitalocean_record.docs value",
    "warning reordered-list digitalocean_loadbalancer.public forwarding_rule",
    "warning lost-computed-value oneandone_firewall_policy.mail rules",
];

/// The demo, and one server with the answers of every API but `broken`.
fn live(broken: &str) -> (Project, Api) {
    let (project, api) = (Project::from_fixture("demo"), Api::start());
    let answers: Value = serde_json::from_str(&project.read("answers.json")).unwrap();
    for (name, answers) in answers.as_object().unwrap() {
        for answer in answers.as_array().unwrap() {
            let text = |field: &str| answer[field].as_str().unwrap_or_default().to_owned();
            let status = if name == broken {
                401
            } else {
                answer["status"].as_u64().unwrap() as u16
            };
            let body = if answer["body"].is_object() {
                answer["body"].to_string()
            } else {
                text("body")
            };
            let headers = answer["headers"]
                .as_object()
                .unwrap()
                .iter()
                .map(|(name, it)| (name, it.as_str().unwrap()));
            let (query, response) = (
                text("query"),
                ResponseTemplate::new(status).set_body_bytes(body),
            );
            let has_query =
                move |request: &Request| request.url.query().unwrap_or_default() == query;
            let request = Mock::given(method(&*text("method")))
                .and(path(text("path")))
                .and(has_query);
            api.mount(request.respond_with(response.append_headers(headers)));
        }
    }
    let url = api.url();
    let variables = format!(
        "DIGITALOCEAN_API_URL={url} DIGITALOCEAN_TOKEN=demo-token \
         APIGEE_SERVER=127.0.0.1 APIGEE_PORT={port} APIGEE_USE_SSL=false APIGEE_ORGANIZATION=acme \
         APIGEE_USERNAME=ci@example.com APIGEE_PASSWORD=demo-password \
         OPC_ENDPOINT={url} OPC_IDENTITY_DOMAIN=acme OPC_USERNAME=ci@example.com OPC_PASSWORD=demo-password \
         VCD_URL={url}/api VCD_ORG=acme VCD_VDC=prod VCD_USER=terraform VCD_PASSWORD=demo-password \
         TF_VAR_oneandone_endpoint={url}/v1 ONEANDONE_TOKEN=demo-token",
        port = url.rsplit(':').next().unwrap()
    );
    let variables = variables.split(' ').filter_map(|pair| pair.split_once('='));
    (
        variables.fold(project, |project, (name, value)| project.env(name, value)),
        api,
    )
}

#[test]
fn recording_the_demo_gives_its_snapshot() {
    let (project, _api) = live("");
    let run = project.check("--record new.json -v");
    assert_eq!(run.exits(1).alarms(), FINDINGS);
    let [new, kept] = ["new.json", "live.json"]
        .map(|name| serde_json::from_str::<Value>(&project.read(name)).unwrap());
    assert_eq!(new["resources"], kept["resources"]);
    assert_eq!(
        project.check("--replay new.json").json()["findings"],
        run.json()["findings"]
    );
    let all = [run.stdout, run.stderr, project.read("new.json")].concat();
    assert!(
        !["demo-token", "demo-password", "demo-session"]
            .iter()
            .any(|secret| all.contains(secret))
    );
}

#[test]
fn one_failing_api_leaves_the_others_whole() {
    let (project, _api) = live("digitalocean");
    let run = project.check("");
    assert_eq!(
        run.alarms(),
        FINDINGS
            .into_iter()
            .filter(|line| !line.contains("changed"))
            .collect::<Vec<_>>()
    );
    for resource in run.json()["resources"].as_array().unwrap() {
        let is_broken = resource["address"]
            .as_str()
            .unwrap()
            .starts_with("digitalocean");
        assert_eq!(
            resource["status"],
            if is_broken { "unreadable" } else { "checked" }
        );
    }
    project.check("--fail-on never").exits(3);
}

#[test]
fn a_snapshot_speaks_only_for_the_objects_that_it_saw() {
    let project = Project::from_fixture("demo");
    project.write(
        "terraform.tfstate",
        project
            .read("terraform.tfstate")
            .replace("1700000313", "1700000999"),
    );
    let run = project.check("--replay live.json --target digitalocean_record.docs");
    assert!(run.exits(3).findings().is_empty());
    run.says("live.json does not hold it");
}

#[test]
fn a_wrong_or_newer_snapshot_is_refused_and_no_input_is_overwritten() {
    let project = Project::from_fixture("demo").file("newer.json", r#"{"format_version": 2}"#);
    project
        .run("check --replay terraform.tfstate")
        .exits(2)
        .says("is not a tfaudit snapshot");
    project
        .run("check --replay newer.json")
        .exits(2)
        .says("upgrade tfaudit");
    let state = project.read("terraform.tfstate");
    project.run("check --record terraform.tfstate").exits(2);
    assert_eq!(project.read("terraform.tfstate"), state);
}

#[test]
fn a_narrowed_replay_judges_as_a_whole_one_does() {
    let run = Project::from_fixture("demo").check("--replay live.json --target vcd_vapp_vm.jump");
    assert_eq!(run.alarms(), FINDINGS[..1]);
}
