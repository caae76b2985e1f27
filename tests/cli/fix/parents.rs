//! Tying a resource to its parent's ID.

use serde_json::{Value, json};

use super::{assert_fixed, project, refusal};
use crate::support::{Change, Project, plan};

const VAPP: &str = "resource \"vcd_vapp\" \"shop\" { name = \"shop\" }\n";

fn vapp(name: &str) -> Value {
    json!({"id": format!("urn:vcloud:vapp:{name}"), "name": name})
}

fn vm(vapp: &str) -> Value {
    json!({"id": format!("urn:vcloud:vm:{vapp}"), "vapp_name": vapp})
}

fn with_vm(body: &str) -> String {
    format!("{VAPP}resource \"vcd_vapp_vm\" \"web\" {{{body}}}\n")
}

fn shop(configuration: &str) -> Project {
    project(
        configuration,
        &[
            ("vcd_vapp.shop", vapp("shop")),
            ("vcd_vapp_vm.web", vm("shop")),
        ],
    )
}

#[test]
fn a_trigger_joins_what_the_block_has() {
    let named = |lifecycle: &str| {
        with_vm(&format!(
            "\n  vapp_name = \"shop\"\n\n  lifecycle {{{lifecycle}}}\n"
        ))
    };
    let triggers = |list: &str| named(&format!("\n    replace_triggered_by = [{list}]\n  "));
    let merged = named(
        "\n    prevent_destroy      = true\n    replace_triggered_by = [vcd_vapp.shop.id]\n  ",
    );
    for [before, after] in [
        [
            with_vm("\n  vapp_name = \"shop\"\n"),
            triggers("vcd_vapp.shop.id"),
        ],
        [
            with_vm(" vapp_name = \"shop\" "),
            triggers("vcd_vapp.shop.id"),
        ],
        [named(""), triggers("vcd_vapp.shop.id")],
        [named(" prevent_destroy = true "), merged.clone()],
        [named("\n    prevent_destroy = true\n  "), merged],
        [triggers(""), triggers("vcd_vapp.shop.id")],
        [triggers("a.b"), triggers("a.b, vcd_vapp.shop.id")],
        [
            triggers("\n      a.b # why\n    "),
            triggers("\n      a.b, # why\n      vcd_vapp.shop.id\n    "),
        ],
    ] {
        let [before, after] = [before, after].map(|text| text.replace('\n', "\r\n"));
        assert_fixed(&shop(&before), "", "main.tf", &after);
    }
}

#[test]
fn a_hidden_destroy_ends_at_every_level() {
    let disk = "resource \"vcd_vm_internal_disk\" \"logs\" {\n  vapp_name = \"shop\"\n  vm_name   = \"web\"\n}\n";
    let resources = [
        ("vcd_vapp.shop (tainted)", vapp("shop")),
        (
            "vcd_vapp_vm.web",
            json!({"id": "urn:vcloud:vm:1", "name": "web", "vapp_name": "shop"}),
        ),
        (
            "vcd_vm_internal_disk.logs",
            json!({"id": "2001", "vapp_name": "shop", "vm_name": "web"}),
        ),
    ];
    let project = project(
        &(with_vm("\n  name = \"web\"\n  vapp_name = \"shop\"\n") + disk),
        &resources,
    );
    assert_eq!(project.check("--offline").alarms().len(), 2);
    project.run("fix --offline --write").exits(0);
    assert_eq!(
        project.check("--offline").findings(),
        [""; 0],
        "{}",
        project.read("main.tf")
    );
}

#[test]
fn each_instance_refers_to_its_own_parent() {
    let configuration = |repetition: &str, name: &str, parent: &str, lifecycle: &str| {
        format!(
            "resource \"vcd_vapp\" \"shop\" {{\n{repetition}\nname = {name}\n}}\n\
             resource \"vcd_vapp_vm\" \"web\" {{\n{repetition}\nvapp_name = vcd_vapp.shop[{parent}].name\n{lifecycle}}}\n"
        )
    };
    let estate = |configuration: &str, keys: [&str; 2], parents: [&str; 2]| {
        let [a, b, first, second] = [
            ("vcd_vapp.shop", 0),
            ("vcd_vapp.shop", 1),
            ("vcd_vapp_vm.web", 0),
            ("vcd_vapp_vm.web", 1),
        ]
        .map(|(block, at)| format!("{block}[{}]", keys[at]));
        project(
            configuration,
            &[
                (&a, vapp("a")),
                (&b, vapp("b")),
                (&first, vm(parents[0])),
                (&second, vm(parents[1])),
            ],
        )
    };
    let (counted, named) = (
        ("count = 2", r#"["a", "b"][count.index]"#),
        (r#"for_each = toset(["a", "b"])"#, "each.key"),
    );
    for ((repetition, name), keys, parent, parents) in [
        (counted, ["0", "1"], "count.index", ["a", "b"]),
        (counted, ["0", "1"], "1", ["b", "b"]),
        (named, ["\"a\"", "\"b\""], "each.key", ["a", "b"]),
    ] {
        let lifecycle = format!(
            "\n  lifecycle {{\n    replace_triggered_by = [vcd_vapp.shop[{parent}].id]\n  }}\n"
        );
        let project = estate(&configuration(repetition, name, parent, ""), keys, parents);
        assert_fixed(
            &project,
            "",
            "main.tf",
            &configuration(repetition, name, parent, &lifecycle),
        );
    }
    let crossed = estate(
        &configuration(counted.0, counted.1, "1 - count.index", ""),
        ["0", "1"],
        ["b", "a"],
    );
    refusal(&crossed, "").says("replace_triggered_by");
}

#[test]
fn a_trigger_needs_terraform_1_2_and_must_not_close_a_cycle() {
    let configuration = with_vm(" vapp_name = \"shop\" ");
    let pinned = shop(&format!(
        "terraform {{ required_version = \"~> 1.1.0\" }}\n{configuration}"
    ));
    refusal(&pinned, "")
        .says("`required_version` rules out Terraform 1.2")
        .says("[vcd_vapp.shop.id]");

    let old = shop(&configuration);
    old.write(
        "terraform.tfstate",
        old.read("terraform.tfstate").replace("1.9.0", "0.12.31"),
    );
    refusal(&old, "").says("Terraform 0.12.31 has no `replace_triggered_by`");
    old.write("versions.tf", "terraform { required_version = \">= 1.2\" }");
    old.run("fix --offline")
        .exits(0)
        .says("+ replace_triggered_by = [vcd_vapp.shop.id]");

    let circular = configuration.replacen(
        "{ name = \"shop\" }",
        "{\nname = \"shop\"\ndepends_on = [vcd_vapp_vm.web]\n}",
        1,
    );
    refusal(&shop(&circular), "").says("would make a cycle");
}

#[test]
fn the_id_takes_the_place_of_the_name_where_the_provider_has_an_argument_for_it() {
    let configuration = |attribute| {
        format!(
            "resource \"digitalocean_domain\" \"main\" {{\nname = \"example.com\"\nip_address = \"192.0.2.2\"\n}}\n\
             resource \"digitalocean_record\" \"www\" {{\nname = \"www\"\ndomain = {attribute}\n}}\n"
        )
    };
    let domain = json!({"id": "example.com", "name": "example.com", "ip_address": "192.0.2.1"});
    let record = json!({"id": "1", "name": "www", "domain": "example.com"});
    let planned = plan(&[
        Change::replace(
            "digitalocean_domain.main",
            domain.clone(),
            json!({"ip_address": "192.0.2.2"}),
        ),
        Change::keep("digitalocean_record.www", record.clone()),
    ]);
    let resources = [
        ("digitalocean_domain.main", domain),
        ("digitalocean_record.www", record),
    ];
    for (name, arguments) in [
        ("digitalocean_domain.main.name", ""),
        ("\"example.com\"", "--plan plan.json"),
    ] {
        let project = project(&configuration(name), &resources).file("plan.json", &planned);
        assert_fixed(
            &project,
            arguments,
            "main.tf",
            &configuration("digitalocean_domain.main.id"),
        );
    }
}

#[test]
fn an_id_that_would_rebuild_the_resource_is_left_to_the_user() {
    let configuration = "resource \"vcd_catalog_vapp_template\" \"base\" { name = \"base\" }\n\
                         resource \"vcd_vm\" \"web\" { template_name = \"base\" }";
    let resources = [
        (
            "vcd_catalog_vapp_template.base",
            json!({"id": "urn:vcloud:vapptemplate:1", "name": "base"}),
        ),
        (
            "vcd_vm.web",
            json!({"id": "urn:vcloud:vm:1", "template_name": "base", "vapp_template_id": null}),
        ),
    ];
    refusal(
        &project(configuration, &resources),
        "--provider-version vcd=3.14.0",
    )
    .says("vapp_template_id");
}

#[test]
fn instances_that_are_not_at_risk_today_are_edited_with_the_one_that_is() {
    let configuration = |attribute| {
        format!(
            "resource \"digitalocean_domain\" \"all\" {{\nfor_each = toset([\"a.example\", \"b.example\"])\nname = each.key\n}}\n\
             resource \"digitalocean_record\" \"www\" {{\nfor_each = toset([\"a.example\", \"b.example\"])\n\
             domain = digitalocean_domain.all[each.key].{attribute}\n}}\n"
        )
    };
    let (domain, record) = (
        |name| json!({"id": name, "name": name}),
        |name| json!({"id": name, "domain": name}),
    );
    let resources = [
        (
            r#"digitalocean_domain.all["a.example"] (tainted)"#,
            domain("a.example"),
        ),
        (
            r#"digitalocean_domain.all["b.example"]"#,
            domain("b.example"),
        ),
        (
            r#"digitalocean_record.www["a.example"]"#,
            record("a.example"),
        ),
        (
            r#"digitalocean_record.www["b.example"]"#,
            record("b.example"),
        ),
    ];
    assert_fixed(
        &project(&configuration("name"), &resources),
        "",
        "main.tf",
        &configuration("id"),
    );
}

#[test]
fn a_name_that_two_objects_bear_gets_a_reference_to_neither() {
    let configuration =
        with_vm(" vapp_name = \"shop\" ") + &VAPP.replacen("\"shop\" {", "\"twin\" {", 1);
    let twin = json!({"id": "urn:vcloud:vapp:twin", "name": "shop"});
    let resources = [
        ("vcd_vapp.shop", vapp("shop")),
        ("vcd_vapp.twin", twin),
        ("vcd_vapp_vm.web", vm("shop")),
    ];
    refusal(&project(&configuration, &resources), "");
}
