//! DigitalOcean: rule order, spellings, drift, and records that die with their domain.

use serde_json::{Value, json};

use crate::support::{Api, Change, Project, plan, state};

const BALANCER: &str = "digitalocean_loadbalancer.web";

fn rules(ports: &[(u16, u16)]) -> Value {
    let rule = |(entry, target): &(u16, u16)| json!({"entry_protocol": "tcp", "entry_port": entry, "target_protocol": "tcp", "target_port": target});
    ports.iter().map(rule).collect()
}

fn stored_balancer(ports: &[(u16, u16)]) -> Value {
    json!({"id": "lb", "name": "web", "region": "ams3", "forwarding_rule": rules(ports)})
}

fn with_api(project: Project) -> (Project, Api) {
    let api = Api::start();
    (
        project
            .env("DIGITALOCEAN_API_URL", api.url())
            .env("DIGITALOCEAN_TOKEN", "test-token"),
        api,
    )
}

/// A load balancer under provider 1.12.0, with its rules in the configuration, the state and the API.
fn balancer([configured, stored, live]: [&[(u16, u16)]; 3], lifecycle: &str) -> (Project, Api) {
    let block = |(entry, target): &(u16, u16)| {
        format!(
            "forwarding_rule {{\nentry_protocol = \"tcp\"\nentry_port = {entry}\ntarget_protocol = \"tcp\"\ntarget_port = {target}\n}}\n"
        )
    };
    let blocks: String = configured.iter().map(block).collect();
    let configuration = format!(
        "provider \"digitalocean\" {{ version = \"1.12.0\" }}\n\
         resource \"digitalocean_loadbalancer\" \"web\" {{\nname = \"web\"\nregion = \"ams3\"\n{blocks}{lifecycle}\n}}\n"
    );
    let state = state(&[(BALANCER, stored_balancer(stored))]);
    let (project, api) = with_api(
        Project::new()
            .file("main.tf", configuration)
            .file("terraform.tfstate", state),
    );
    let live = json!({"id": "lb", "name": "web", "region": {"slug": "ams3"}, "forwarding_rules": rules(live)});
    api.serve("/v2/load_balancers/lb", json!({"load_balancer": live}));
    (project, api)
}

const KEPT: &[(u16, u16)] = &[(80, 8080), (443, 8443), (25, 25)];
const SHUFFLED: &[(u16, u16)] = &[(443, 8443), (25, 25), (80, 8080)];
const EDITED: &[(u16, u16)] = &[(443, 8443), (25, 25), (80, 9090)];
const REORDERED: &str = "warning reordered-list digitalocean_loadbalancer.web forwarding_rule";

#[test]
fn rule_order_is_a_false_diff_only_under_a_provider_that_compares_lists() {
    for views in [[SHUFFLED, KEPT, KEPT], [KEPT, KEPT, SHUFFLED]] {
        let (project, _api) = balancer(views, "");
        assert_eq!(project.check("").exits(1).findings(), [REORDERED]);
        assert!(
            project
                .check("--provider-version digitalocean=1.17.0")
                .exits(0)
                .findings()
                .is_empty()
        );
    }
    let (project, _api) = balancer(
        [SHUFFLED, KEPT, KEPT],
        "lifecycle { ignore_changes = [forwarding_rule] }",
    );
    assert_eq!(project.run("check").exits(0).stdout.lines().count(), 1);
}

#[test]
fn rules_that_swap_their_targets_are_no_reordering() {
    let (project, _api) = balancer([&[(80, 8443), (443, 8080), (25, 25)], KEPT, KEPT], "");
    assert!(project.check("").exits(0).findings().is_empty());
}

#[test]
fn an_edit_among_shuffled_rules_is_shown_as_that_one_edit() {
    let (project, _api) = balancer([EDITED, KEPT, KEPT], "");
    project.run("check").exits(0).says(
        "`forwarding_rule[0].target_port` is 8080 in the state and 9090 in the configuration",
    );

    let (project, _api) = balancer([KEPT, KEPT, EDITED], "");
    let run = project.check("");
    assert_eq!(
        run.findings(),
        ["error changed digitalocean_loadbalancer.web forwarding_rule[0].target_port"]
    );
    assert_eq!(
        run.json()["findings"][0]["values"],
        json!({"state": 8080, "live": 9090})
    );
    project
        .run("check")
        .says("main.tf:9:15")
        .says(r#""entry_port": 80"#)
        .says(r#"+ "target_port": 9090"#);
}

#[test]
fn with_the_state_alone_the_order_is_left_open() {
    let (project, _api) = balancer([SHUFFLED, KEPT, KEPT], "");
    assert_eq!(
        project.check("--no-config").exits(0).findings(),
        [REORDERED.replace("warning", "note?")]
    );
    project
        .run("check --no-config --offline")
        .exits(3)
        .says("no resource could be examined");
}

#[test]
fn drift_says_what_apply_does_with_it() {
    let fate = |configured, lifecycle, plan: Option<String>| {
        let (project, _api) = balancer([configured, &[(80, 8080)], &[(80, 9090)]], lifecycle);
        let arguments = plan.map_or("", |plan| {
            project.write("plan.json", plan);
            ". --plan plan.json"
        });
        let finding = project.check(arguments).json()["findings"][0].clone();
        let sequel = finding["message"]
            .as_str()
            .unwrap()
            .split_once(", and ")
            .unwrap()
            .1
            .split(':')
            .next()
            .unwrap();
        format!(
            "{} {} {sequel}",
            finding["severity"].as_str().unwrap(),
            finding["effect"].as_str().unwrap()
        )
    };
    assert_eq!(
        fate(&[(80, 8080)], "", None),
        "error update apply will change it back"
    );
    assert_eq!(
        fate(&[(80, 9090)], "", None),
        "note none the configuration already agrees"
    );
    assert_eq!(
        fate(&[(80, 8080)], "lifecycle { ignore_changes = all }", None),
        "note none the configuration ignores that"
    );
    let earlier = plan(&[Change::keep(BALANCER, stored_balancer(&[(80, 8080)]))]);
    assert_eq!(
        fate(&[(80, 8080)], "", Some(earlier)),
        "error none the plan is stale"
    );
}

fn record(id: u8, kind: &str, value: &str) -> Value {
    json!({"id": id.to_string(), "domain": "example.com", "type": kind, "name": "www", "value": value})
}

fn record_block(name: &str, domain: &str, kind: &str, value: &str) -> String {
    format!(
        "resource \"digitalocean_record\" \"{name}\" {{\ndomain = {domain}\ntype = \"{kind}\"\nname = \"www\"\nvalue = \"{value}\"\n}}\n"
    )
}

#[test]
fn case_means_nothing_in_a_host_name_and_something_in_a_text_record() {
    let blocks = ["CNAME", "TXT"]
        .map(|kind| record_block(kind, "\"example.com\"", kind, "Pages.Example.NET."));
    let records = [
        ("digitalocean_record.CNAME", "CNAME"),
        ("digitalocean_record.TXT", "TXT"),
    ];
    let state =
        state(&records.map(|(address, kind)| (address, record(1, kind, "pages.example.net."))));
    let project = Project::new()
        .file("main.tf", blocks.concat())
        .file("terraform.tfstate", state);
    assert_eq!(
        project.check("--offline").findings(),
        ["warning equivalent-value digitalocean_record.CNAME value"]
    );
}

#[test]
fn only_the_apis_own_404_means_missing() {
    let run = |status, body| {
        let state = state(&[("digitalocean_record.www", record(7, "A", "192.0.2.1"))]);
        let (project, api) = with_api(Project::new().file("terraform.tfstate", state));
        api.answer("/v2/domains/example.com/records/7", status, body);
        project.check("")
    };
    let gone = run(404, json!({"id": "not_found", "message": "Not found."}));
    assert_eq!(gone.findings(), ["error missing digitalocean_record.www"]);
    gone.says("check that this is the right account");
    for failed in [
        run(404, json!("no such page")),
        run(403, json!({"id": "forbidden"})),
        run(200, json!({})),
    ] {
        assert!(failed.exits(3).findings().is_empty());
    }
}

#[test]
fn a_record_that_names_its_domain_dies_with_it_and_one_that_takes_its_id_is_in_the_plan() {
    let check = |address: &str| {
        let configuration = [
            format!(
                "resource \"digitalocean_domain\" \"main\" {{\nname = \"example.com\"\nip_address = \"{address}\"\n}}\n"
            ),
            record_block("by_name", "digitalocean_domain.main.name", "A", "192.0.2.9"),
            record_block("by_id", "digitalocean_domain.main.id", "A", "192.0.2.9"),
        ];
        let state = state(&[
            (
                "digitalocean_domain.main",
                json!({"id": "example.com", "name": "example.com", "ip_address": "192.0.2.1"}),
            ),
            ("digitalocean_record.by_name", record(1, "A", "192.0.2.9")),
            ("digitalocean_record.by_id", record(2, "A", "192.0.2.9")),
        ]);
        Project::new()
            .file("main.tf", configuration.concat())
            .file("terraform.tfstate", state)
            .check("--offline")
    };
    assert!(check("192.0.2.1").exits(0).findings().is_empty());
    let replaced = check("192.0.2.2");
    assert_eq!(
        replaced.findings(),
        ["error hidden-destroy digitalocean_record.by_name"]
    );
    replaced.says("domain = digitalocean_domain.main.id");
}

#[test]
fn without_a_plan_a_child_of_an_unknown_type_may_be_in_it() {
    let check = |cluster_id: &str| {
        let configuration = format!(
            "resource \"digitalocean_database_cluster\" \"main\" {{}}\n\
             resource \"digitalocean_database_kafka_topic\" \"shop\" {{ cluster_id = {cluster_id} }}"
        );
        let state = state(&[
            (
                "digitalocean_database_cluster.main (tainted)",
                json!({"id": "c1"}),
            ),
            (
                "digitalocean_database_kafka_topic.shop",
                json!({"id": "d1", "cluster_id": "c1"}),
            ),
        ]);
        Project::new()
            .file("main.tf", configuration)
            .file("terraform.tfstate", state)
            .check("--offline")
            .findings()
    };
    assert_eq!(
        check("\"c1\""),
        ["error hidden-destroy digitalocean_database_kafka_topic.shop"]
    );
    assert_eq!(
        check("digitalocean_database_cluster.main.id"),
        ["note? hidden-destroy digitalocean_database_kafka_topic.shop"]
    );
}
