//! Cloud Director: what dies unlisted with a vApp.

mod estate;
mod names;
mod read_back;

use serde_json::{Value, json};

use crate::support::{Change, Project, Run, plan, state};

const VAPP: &str = r#"resource "vcd_vapp" "shop" { name = "shop" }"#;

fn block(type_name: &str, name: &str, lines: &[&str]) -> String {
    format!(
        "resource {type_name:?} {name:?} {{\n{}\n}}\n",
        lines.join("\n")
    )
}

fn vm_block(more: &str) -> String {
    block(
        "vcd_vapp_vm",
        "web",
        &[r#"name = "web""#, "vapp_name = vcd_vapp.shop.name", more],
    )
}

fn disk_block(more: &str) -> String {
    block(
        "vcd_vm_internal_disk",
        "logs",
        &[
            "vapp_name = vcd_vapp.shop.name",
            "vm_name = vcd_vapp_vm.web.name",
            more,
        ],
    )
}

fn trigger(on: &str) -> String {
    format!("lifecycle {{ replace_triggered_by = [{on}] }}")
}

fn uuid(number: u8) -> String {
    format!("00000000-0000-0000-0000-{number:012}")
}

fn vapp(name: &str) -> Value {
    json!({"id": format!("urn:vcloud:vapp:{}", uuid(2)), "name": name, "vdc": null})
}

fn vm(vapp: &str) -> Value {
    json!({"id": format!("urn:vcloud:vm:{}", uuid(3)), "name": "web", "vapp_name": vapp, "vdc": null})
}

fn disk() -> Value {
    json!({"id": "2001", "vapp_name": "shop", "vm_name": "web"})
}

fn with(mut object: Value, name: &str, value: impl Into<Value>) -> Value {
    object[name] = value.into();
    object
}

fn project(resources: &[(&str, Value)], blocks: &[&str]) -> Project {
    let project = Project::new().env("VCD_ORG", "acme").env("VCD_VDC", "prod");
    project
        .file("terraform.tfstate", state(resources))
        .file("main.tf", blocks.join("\n"))
}

/// A vApp, a VM in it and a disk in that, checked offline.
fn nested(vapp_address: &str, blocks: &[&str]) -> Run {
    let resources = [
        (vapp_address, vapp("shop")),
        ("vcd_vapp_vm.web", vm("shop")),
        ("vcd_vm_internal_disk.logs", disk()),
    ];
    project(&resources, blocks).check("--offline")
}

#[test]
fn a_taint_takes_every_level_and_each_gets_the_trigger_on_its_own_parent() {
    let run = nested(
        "vcd_vapp.shop (tainted)",
        &[VAPP, &vm_block(""), &disk_block("")],
    );
    assert_eq!(
        run.findings(),
        [
            "error hidden-destroy vcd_vapp_vm.web",
            "error hidden-destroy vcd_vm_internal_disk.logs"
        ]
    );
    run.exits(1)
        .says("untaint vcd_vapp.shop")
        .says("vcd_vapp_vm.web, which dies with vcd_vapp.shop");
    run.says("`replace_triggered_by = [vcd_vapp.shop.id]` to the `lifecycle` of vcd_vapp_vm.web");
    run.says("`replace_triggered_by = [vcd_vapp_vm.web.id]` to the `lifecycle` of vcd_vm_internal_disk.logs");

    let guarded = [
        VAPP,
        &vm_block(&trigger("vcd_vapp.shop.id")),
        &disk_block(&trigger("vcd_vapp_vm.web.id")),
    ];
    for address in ["vcd_vapp.shop (tainted)", "vcd_vapp.shop"] {
        assert_eq!(nested(address, &guarded).findings(), [""; 0]);
    }
}

#[test]
fn a_trigger_on_the_name_guards_nothing() {
    let blocks = [
        VAPP,
        &vm_block(&trigger("vcd_vapp.shop.name")),
        &disk_block(&trigger("vcd_vapp_vm.web.id")),
    ];
    let run = nested("vcd_vapp.shop (tainted)", &blocks);
    assert_eq!(
        run.says("will fire once vcd_vapp_vm.web is in the plan")
            .alarms()
            .len(),
        2
    );
    assert!(
        nested("vcd_vapp.shop", &blocks)
            .findings()
            .contains(&"note name-reference vcd_vapp_vm.web vapp_name".into())
    );
}

#[test]
fn prevent_destroy_helps_on_the_parent_alone() {
    let guard = "lifecycle { prevent_destroy = true }";
    let on_child = nested(
        "vcd_vapp.shop (tainted)",
        &[VAPP, &vm_block(guard), &disk_block("")],
    );
    assert_eq!(
        on_child
            .says("Its `prevent_destroy` does not stop that")
            .alarms()
            .len(),
        2
    );
    let vapp = block("vcd_vapp", "shop", &[r#"name = "shop""#, guard]);
    assert!(
        nested(
            "vcd_vapp.shop (tainted)",
            &[&vapp, &vm_block(""), &disk_block("")]
        )
        .alarms()
        .is_empty()
    );
}

#[test]
fn only_a_forcing_argument_takes_the_children() {
    let edited = |line| {
        let vapp = block("vcd_vapp", "shop", &[r#"name = "shop""#, line]);
        nested("vcd_vapp.shop", &[&vapp, &vm_block(""), &disk_block("")])
    };
    let moved = edited(r#"vdc = "test""#);
    assert_eq!(
        moved
            .says("because of `vdc`")
            .says("take it from `vcd_vapp.shop.vdc`")
            .alarms()
            .len(),
        2
    );
    let pinned = edited(r#"vdc = "prod""#);
    assert!(pinned.alarms().len() == 2 && !pinned.stdout.contains("must follow"));
    assert!(edited(r#"description = "new""#).alarms().is_empty());
}

#[test]
fn a_rename_rebuilds_those_that_follow_it_and_destroys_those_that_do_not() {
    let renamed = r#"resource "vcd_vapp" "shop" { name = "store" }"#;
    let run = nested(
        "vcd_vapp.shop",
        &[
            renamed,
            &vm_block("").replace(r#"= "web""#, r#"= "www""#),
            &disk_block(""),
        ],
    );
    assert_eq!(
        run.alarms(),
        [
            "error name-reference vcd_vm_internal_disk.logs vapp_name",
            "error name-reference vcd_vm_internal_disk.logs vm_name",
            "warning name-reference vcd_vapp_vm.web vapp_name",
        ]
    );
    let literal = vm_block("").replace("vcd_vapp.shop.name", r#""shop""#);
    assert_eq!(
        nested("vcd_vapp.shop", &[renamed, &literal, &disk_block("")])
            .says("take it from `vcd_vapp.shop.name`")
            .alarms(),
        [
            "error hidden-destroy vcd_vapp_vm.web",
            "error name-reference vcd_vm_internal_disk.logs vapp_name"
        ]
    );
    let elsewhere = vm_block("").replace("vcd_vapp.shop.name", r#""other""#);
    let resources = [
        ("vcd_vapp.shop", vapp("shop")),
        ("vcd_vapp_vm.web", vm("shop")),
    ];
    assert!(
        project(&resources, &[VAPP, &elsewhere])
            .check("--offline")
            .alarms()
            .is_empty()
    );
}

#[test]
fn without_a_configuration_a_taint_is_only_a_doubt() {
    let resources = [
        ("vcd_vapp.shop (tainted)", vapp("shop")),
        ("vcd_vapp_vm.web", vm("shop")),
    ];
    let run = project(&resources, &[]).check("terraform.tfstate --offline --no-config");
    assert_eq!(
        run.says("Give --config-dir or --plan").findings(),
        ["note? hidden-destroy vcd_vapp_vm.web"]
    );
}

fn gate(changes: &[Change], default_vdc: &str) -> Run {
    let project = Project::new()
        .env("VCD_ORG", "acme")
        .env("VCD_VDC", default_vdc);
    project.pipe(&plan(changes), "check --plan - --offline --format json")
}

#[test]
fn a_name_resolves_within_its_vdc() {
    let west = || {
        Change::replace(
            "vcd_vapp.west",
            with(vapp("shop"), "vdc", "west"),
            json!({}),
        )
    };
    let vm = || Change::keep("vcd_vapp_vm.web", vm("shop"));
    assert_eq!(
        gate(&[west(), vm()], "west").findings(),
        ["error hidden-destroy vcd_vapp_vm.web"]
    );
    assert_eq!(
        gate(&[west(), vm()], "").findings(),
        ["note? hidden-destroy vcd_vapp_vm.web"]
    );
    let quiet = ["note name-reference vcd_vapp_vm.web vapp_name"];
    assert_eq!(
        gate(&[west(), vm()], "east")
            .says("which this state does not manage")
            .findings(),
        quiet
    );
    assert_eq!(
        gate(
            &[west(), vm(), Change::keep("vcd_vapp.east", vapp("shop"))],
            ""
        )
        .findings(),
        quiet
    );
}

#[test]
fn a_vdc_takes_what_is_in_it_only_if_it_deletes_recursively() {
    let vdc = |recursive| json!({"id": "v", "name": "prod", "delete_recursive": recursive});
    let deleted = |recursive| {
        let changes = [
            Change::delete("vcd_org_vdc.prod", vdc(recursive)),
            Change::keep("vcd_vapp.shop", vapp("shop")),
        ];
        gate(&changes, "prod").alarms()
    };
    assert_eq!(deleted(true), ["error hidden-destroy vcd_vapp.shop"]);
    assert!(deleted(false).is_empty());

    let renamed = Change::update("vcd_org_vdc.prod", vdc(false), json!({"name": "live"}));
    let run = gate(
        &[
            renamed,
            Change::keep("vcd_vapp.shop", with(vapp("shop"), "vdc", "prod")),
        ],
        "",
    );
    assert_eq!(
        run.says("still says").alarms(),
        ["error name-reference vcd_vapp.shop vdc"]
    );
}

#[test]
fn another_provider_block_is_another_site_unless_its_settings_agree() {
    let alarms = |settings: &str| {
        let resources = [
            ("vcd_vapp.shop (tainted)", vapp("shop")),
            ("vcd_vapp_vm.web", vm("shop")),
        ];
        let mut state: Value = serde_json::from_str(&state(&resources)).unwrap();
        state["resources"][1]["provider"] = json!("provider.vcd.second");
        state["resources"][1]["instances"][0]["dependencies"] = json!(["vcd_vapp.shop"]);
        let blocks = [
            &format!("provider \"vcd\" {{\n alias = \"second\"\n {settings}\n}}"),
            VAPP,
            &vm_block("provider = vcd.second"),
        ];
        project(&[], &blocks)
            .file("terraform.tfstate", state.to_string())
            .check("--offline")
            .alarms()
    };
    assert_eq!(alarms(""), ["error hidden-destroy vcd_vapp_vm.web"]);
    assert!(alarms(r#"url = "https://second.example/api""#).is_empty());
}

#[test]
fn the_trigger_is_right_for_every_instance_of_the_block() {
    let advice = |keys: [&str; 2], homes: [&str; 2]| {
        let run = gate(
            &[
                Change::replace(&format!("vcd_vapp.app[{}]", keys[0]), vapp("a"), json!({})),
                Change::keep(&format!("vcd_vapp.app[{}]", keys[1]), vapp("b")),
                Change::keep(&format!("vcd_vapp_vm.web[{}]", keys[0]), vm(homes[0])),
                Change::keep(&format!("vcd_vapp_vm.web[{}]", keys[1]), vm(homes[1])),
            ],
            "prod",
        );
        assert_eq!(
            run.alarms().len(),
            homes.iter().filter(|home| **home == "a").count()
        );
        run
    };
    advice(["0", "1"], ["a", "b"]).says("[vcd_vapp.app[count.index].id]");
    advice([r#""x""#, r#""y""#], ["a", "b"]).says("[vcd_vapp.app[each.key].id]");
    advice(["0", "1"], ["a", "a"]).says("[vcd_vapp.app[0].id]");
    advice(["0", "1"], ["b", "a"]).says("[terraform_data.web_parent[count.index]]");
    advice(["0", "1"], ["a", "unmanaged"]).says("[terraform_data.web_parent[count.index]]");
}

#[test]
fn the_advice_for_a_child_in_a_module_ends_the_finding() {
    let call = "module \"app\" {\nsource = \"./app\"\nvapp = vcd_vapp.shop.name\nvapp_id = vcd_vapp.shop.id\n}";
    let check = |relay: &str, lifecycle: &str| {
        let vm_block = vm_block(lifecycle).replace("vcd_vapp.shop.name", "var.vapp");
        let mut resources = vec![
            ("vcd_vapp.shop (tainted)", vapp("shop")),
            ("module.app.vcd_vapp_vm.web", vm("shop")),
        ];
        resources.extend(
            (!relay.is_empty())
                .then(|| ("module.app.terraform_data.web_parent", json!({"id": "r"}))),
        );
        let module =
            format!("variable \"vapp\" {{}}\nvariable \"vapp_id\" {{}}\n{relay}\n{vm_block}");
        project(&resources, &[VAPP, call])
            .file("app/main.tf", module)
            .check("--offline")
    };
    let run = check("", "");
    assert_eq!(
        run.says("[terraform_data.web_parent]").findings(),
        ["error hidden-destroy module.app.vcd_vapp_vm.web"]
    );
    let relayed = |input| {
        check(
            &block("terraform_data", "web_parent", &[input]),
            &trigger("terraform_data.web_parent"),
        )
    };
    assert_eq!(relayed("input = var.vapp_id").findings(), [""; 0]);
    assert_eq!(relayed("input = var.vapp").alarms().len(), 1);
}

#[test]
fn an_argument_for_the_id_is_named_with_its_version_and_its_cost() {
    let template = Change::keep(
        "vcd_catalog_vapp_template.os",
        json!({"id": "t", "name": "ubuntu"}),
    );
    let plan = plan(&[
        template,
        Change::keep("vcd_vm.web", json!({"id": "v", "template_name": "ubuntu"})),
    ]);
    let check = |version| {
        Project::new().pipe(
            &plan,
            &format!("check --plan - --offline --format json --provider-version vcd={version}"),
        )
    };
    check("3.9.0").says(
        "`vapp_template_id = vcd_catalog_vapp_template.os.id`. That edit replaces this resource",
    );
    check("3.7.0").says("`vapp_template_id` takes an ID instead, with provider >=3.8.0");
}

/// Audits against a snapshot that says this of each resource, in order.
fn replayed(project: Project, seen: Value, arguments: &str) -> Run {
    let snapshot = json!({"format_version": 1, "recorded_at": "2030-01-01T00:00:00Z", "accounts": [], "resources": seen});
    project
        .file("live.json", snapshot.to_string())
        .check(&format!("--replay live.json {arguments}"))
}
