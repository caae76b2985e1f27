//! What `fix` leaves alone, and how it fails.

use serde_json::json;
use wiremock::matchers::method;
use wiremock::{Mock, Request, ResponseTemplate};

use super::{VOLUME, assert_fixed, fixable, project, refusal, tagged, volume, volume_block};
use crate::support::{Api, Project, state};

const SHUFFLED: &str = r#"["c", "a", "b"]"#;
const STEP: &str = r#"Write the elements in this order: "a", "b", "c"."#;

#[test]
fn expressions_and_shared_names_get_the_step_instead() {
    let local =
        format!("locals {{ tags = {SHUFFLED} }}\noutput \"first\" {{ value = local.tags[0] }}");
    for (tags, more, arguments, why) in [
        (r#"split(",", "c,a,b")"#, "", "", "comes from an expression"),
        (
            "local.tags",
            &local,
            "",
            "`local.tags`, which has other uses",
        ),
        (
            "var.tags",
            "variable \"tags\" { type = list(string) }",
            r#"--var tags=["c","a","b"]"#,
            "no file at hand sets",
        ),
        (
            "[\"c\", \"a\", # whose?\n\"b\"]",
            "",
            "",
            "comments that may belong to any of them",
        ),
    ] {
        refusal(&tagged(tags, more), arguments).says(why).says(STEP);
    }
    let stored = json!({"id": "data", "name": "data", "size": 1, "image_list": "base"});
    let project = project(
        &volume_block(r#"image_list = "/Compute-acme/ci/${lower("BASE")}""#),
        &[(VOLUME, stored)],
    );
    refusal(&project, "").says(r#"Make `image_list` come out as "base"."#);
}

#[test]
fn an_edit_must_be_right_for_every_instance() {
    let [first, second] = [0, 1].map(|index| format!("{VOLUME}[{index}]"));
    let counted = |count: &str| volume_block(&format!("count = {count}\ntags = [\"b\", \"a\"]"));
    let both = [
        (first.as_str(), volume(&["a", "b"])),
        (second.as_str(), volume(&["a", "b"])),
    ];
    refusal(&project(&counted("2"), &both), &format!("--target {first}"))
        .says(&format!("would change {second} too"));
    refusal(&project(&counted("2"), &both[..1]), "").says(&format!("would change {second} too"));
    refusal(
        &project(&(counted("var.n") + "variable \"n\" {}"), &both[..1]),
        "",
    )
    .says("cannot be counted");
}

#[test]
fn an_edit_that_would_reach_another_resource_is_dropped_and_the_others_are_kept() {
    let other = |tags| {
        format!(
            "resource \"opc_compute_ip_reservation\" \"ip\" {{\nname = {VOLUME}.tags[0]\ntags = [{tags}]\n}}\n"
        )
    };
    let reservation = json!({"id": "c", "name": "c", "tags": ["x", "y"]});
    let resources = [
        (VOLUME, volume(&["a", "b", "c"])),
        ("opc_compute_ip_reservation.ip", reservation),
    ];
    let block = volume_block(&format!("tags = {SHUFFLED}"));
    let project = project(&(block.clone() + &other(r#""y", "x""#)), &resources);
    project
        .run("fix --offline --write")
        .exits(0)
        .says("would change opc_compute_ip_reservation.ip too");
    assert_eq!(project.read("main.tf"), block + &other(r#""x", "y""#));
}

#[test]
fn files_that_are_not_the_users_own_stay() {
    let block = volume_block(&format!("tags = {SHUFFLED}"));
    let overridden = tagged(SHUFFLED, "").file(
        "override.tf",
        "resource \"opc_compute_storage_volume\" \"data\" { size = 1 }",
    );
    refusal(&overridden, "")
        .says("an override file changes its block")
        .says(STEP);

    let generated = json!({"resource": {"opc_compute_storage_volume": {"data": {"name": "data", "size": 1, "tags": ["c", "a", "b"]}}}});
    refusal(
        &tagged(SHUFFLED, "")
            .file("main.tf", "")
            .file("main.tf.json", generated.to_string()),
        "",
    )
    .says("is JSON");

    let cached = tagged(SHUFFLED, "").file(".terragrunt-cache/x/main.tf", &block);
    refusal(
        &cached,
        "terraform.tfstate --config-dir .terragrunt-cache/x",
    )
    .says("is a copy in a cache");

    let utf16: Vec<_> = format!("\u{feff}{block}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    refusal(&tagged(SHUFFLED, "").file("main.tf", utf16), "").says("is not in UTF-8");

    let calling = |source: &str| {
        let call = format!("module \"disk\" {{ source = \"{source}\" }}");
        project(
            &call,
            &[(&format!("module.disk.{VOLUME}"), volume(&["a", "b", "c"]))],
        )
        .file("disk/main.tf", &block)
    };
    let manifest = json!({"Modules": [{"Key": "disk", "Dir": "disk"}]}).to_string();
    refusal(
        &calling("acme/disk/opc").file(".terraform/modules/modules.json", manifest),
        "",
    )
    .says("is downloaded");
    let native = "module \"disk\" {\n  source = \"../disk\"\n}";
    let json = r#"{"module": {"disk": {"source": "../disk"}}}"#;
    for (ending, call) in [
        ("tf", native),
        ("tofu", native),
        ("tf.json", json),
        ("tofu.json", json),
    ] {
        let shared = calling("./disk").file(&format!("staging/main.{ending}"), call);
        refusal(&shared, "").says("another configuration calls the module in disk too");
    }
    assert_fixed(
        &calling("./disk"),
        "",
        "disk/main.tf",
        &volume_block(r#"tags = ["a", "b", "c"]"#),
    );
}

#[test]
fn a_module_that_two_audited_roots_call_is_fixable_for_neither() {
    let stored = state(&[(&format!("module.disk.{VOLUME}"), volume(&["a", "b", "c"]))]);
    let root = |project: Project, name: &str, module: &str| {
        let call = format!("module \"disk\" {{ source = \"../{module}\" }}");
        project
            .file(&format!("{name}/main.tf"), call)
            .file(&format!("{name}/terraform.tfstate"), &stored)
            .file(
                &format!("{module}/main.tf"),
                volume_block(&format!("tags = {SHUFFLED}")),
            )
    };
    let project = root(project("", &[]), "prod", "shared");
    let project = root(root(project, "staging", "shared"), "lab", "own");
    assert_eq!(fixable(&project, "prod staging"), 0);
    assert_eq!(fixable(&project, "prod staging lab"), 1);
}

#[test]
fn ignored_and_untargeted_findings_stay() {
    let ignoring = tagged(SHUFFLED, "").file(
        ".tfaudit.toml",
        "[[ignore]]\nrule = \"reordered-list\"\nreason = \"later\"",
    );
    refusal(&ignoring, "").says("Nothing to edit.");

    let blocks = |data, logs| {
        volume_block(data) + &volume_block(logs).replacen("\"data\" {", "\"logs\" {", 1)
    };
    let (shuffled, sorted) = (r#"tags = ["b", "a"]"#, r#"tags = ["a", "b"]"#);
    let resources =
        [VOLUME, "opc_compute_storage_volume.logs"].map(|address| (address, volume(&["a", "b"])));
    assert_fixed(
        &project(&blocks(shuffled, shuffled), &resources),
        "--target *.logs",
        "main.tf",
        &blocks(shuffled, sorted),
    );
}

#[test]
fn a_real_change_is_never_edited_away() {
    refusal(&tagged(r#"["c", "a", "d"]"#, ""), "");
}

#[test]
fn no_configuration_is_bad_input_and_an_unread_resource_is_an_incomplete_audit() {
    tagged(SHUFFLED, "")
        .run("fix --no-config")
        .exits(2)
        .says("has no configuration to edit")
        .says("--config-dir");
    tagged(SHUFFLED, "")
        .run("fix")
        .exits(3)
        .says("incomplete: some resources could not be read")
        .says("OPC_");
}

#[test]
fn an_edit_after_which_the_audit_still_finds_the_diff_is_dropped() {
    let rule = |port, field: &str, source| json!({"id": port, "protocol": "TCP", "port_from": port, "port_to": port, field: source});
    let block = |(port, source)| {
        format!(
            "rules {{\nprotocol = \"TCP\"\nport_from = {port}\nport_to = {port}\nsource_ip = \"{source}\"\n}}\n"
        )
    };
    let rules = [("443", "0.0.0.0"), ("22", "192.0.2.10")];
    let configuration = format!(
        "resource \"oneandone_firewall_policy\" \"fw\" {{\nname = \"fw\"\n{}}}\n",
        rules.map(block).concat()
    );
    let stored = json!({"id": "F1", "name": "fw", "rules": rules.map(|(port, source)| rule(port, "source_ip", source))});
    let live = [rules[1], rules[0]].map(|(port, source)| rule(port, "source", source));
    let api = Api::start();
    api.serve(
        "/v1/firewall_policies/F1",
        json!({"id": "F1", "name": "fw", "rules": live}),
    );
    // The provider's refresh keeps the state's order, so the API's order would be a new diff.
    let project = project(&configuration, &[("oneandone_firewall_policy.fw", stored)]);
    let run = project
        .env("ONEANDONE_ENDPOINT", api.url() + "/v1")
        .env("ONEANDONE_TOKEN", "test-token")
        .run("fix");
    assert_eq!(
        run.exits(0).says("the edit would not end the diff").stdout,
        ""
    );
}

/// A record that the API spells in lower case. `meanwhile` runs while the API is asked.
fn record(meanwhile: impl Fn(&std::path::Path) + Send + Sync + 'static) -> (Project, Api) {
    let block = "resource \"digitalocean_record\" \"a\" {\ndomain = \"example.com\"\ntype = \"A\"\nname = \"WWW\"\nvalue = \"192.0.2.1\"\n}\n";
    let stored = json!({"id": "1", "domain": "example.com", "type": "A", "name": "www", "value": "192.0.2.1"});
    let api = Api::start();
    let project = project(block, &[("digitalocean_record.a", stored)]);
    let file = project.path("main.tf");
    api.mount(Mock::given(method("GET")).respond_with(move |_: &Request| {
        meanwhile(&file);
        ResponseTemplate::new(200).set_body_json(
            json!({"domain_record": {"id": 1, "type": "A", "name": "www", "data": "192.0.2.1"}}),
        )
    }));
    (
        project
            .env("DIGITALOCEAN_API_URL", api.url())
            .env("DIGITALOCEAN_TOKEN", "test-token"),
        api,
    )
}

#[test]
fn the_api_is_asked_once_and_the_state_stays() {
    let (project, api) = record(|_| {});
    let state = project.read("terraform.tfstate");
    project
        .run("fix --write")
        .exits(0)
        .says("Fixed 1 finding in 1 file.");
    assert!(project.read("main.tf").contains("name = \"www\""));
    assert_eq!(
        (api.requests(), project.read("terraform.tfstate")),
        (vec!["GET /v2/domains/example.com/records/1".into()], state)
    );
}

#[test]
fn a_file_that_changed_after_it_was_read_is_refused() {
    let (project, _api) = record(|file| std::fs::write(file, "# newer work\n").unwrap());
    project
        .run("fix --write")
        .exits(2)
        .says("main.tf: changed after it was read");
    assert_eq!(project.read("main.tf"), "# newer work\n");
}
