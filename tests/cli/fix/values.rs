//! Orders and spellings.

use serde_json::json;

use super::{VOLUME, assert_fixed, project, tagged, volume, volume_block};
use crate::support::{Change, Project, plan};

#[test]
fn blocks_move_with_their_comments_and_all_else_stays() {
    let rule = |port| json!({"entry_protocol": "tcp", "entry_port": port, "target_protocol": "tcp", "target_port": 1});
    let stored = json!({"id": "lb", "name": "web", "region": "ams3", "forwarding_rule": [rule(80), rule(443)]});
    let block = |port| {
        format!(
            "\tforwarding_rule {{\n\t\tentry_protocol=\"tcp\"\n\t\tentry_port   = {port} // é\n\t\ttarget_protocol = \"tcp\"\n\t\ttarget_port = 1\n\t}}"
        )
    };
    let (plain, secure) = (
        format!("\t/* plain,\n\n\t   for now */\n{} # end", block(80)),
        format!("\t# secure\n\t# too\n{}", block(443)),
    );
    let file = |first: &str, second: &str| {
        let text = format!(
            "\u{feff}provider \"digitalocean\" {{ version = \"1.12.0\" }}\n\
             resource \"digitalocean_loadbalancer\" \"web\" {{ # mine\n\t# Rules\n\n{first}\n\tname=\"web\" # name\n{second}\n\tregion = \"ams3\"\n}}"
        );
        text.replace('\n', "\r\n")
    };
    let project = project(
        &file(&secure, &plain),
        &[("digitalocean_loadbalancer.web", stored)],
    );
    assert_fixed(&project, "", "main.tf", &file(&plain, &secure));
    assert!(project.check("--offline").exits(0).findings().is_empty());
}

#[test]
fn elements_move_with_their_comments_and_commas_stay() {
    for [before, after] in [
        [r#"[ "c","a" ,  "b" ] # all"#, r#"[ "a","b" ,  "c" ] # all"#],
        [
            r#"["c" /* last */, /* first */ "a", lower("B")]"#,
            r#"[/* first */ "a", lower("B"), "c" /* last */]"#,
        ],
        [
            "[ # all\n    # last\n    \"c\", # three\n    \"b\", # two\n    \"a\"  # one\n  ]",
            "[ # all\n    \"a\",   # one\n    \"b\",   # two\n    # last\n    \"c\" # three\n  ]",
        ],
        [
            "[\n    (\"b\"),\n\n    \"a\",\n    \"c\",\n  ]",
            "[\n    \"a\",\n\n    (\"b\"),\n    \"c\",\n  ]",
        ],
    ] {
        assert_fixed(
            &tagged(before, ""),
            "",
            "main.tf",
            &volume_block(&format!("tags = {after}")),
        );
    }
}

#[test]
fn a_list_is_respelt_and_then_put_in_order() {
    let block = |acls| {
        format!(
            "resource \"opc_compute_vnic_set\" \"db\" {{\nname = \"db\"\napplied_acls = [{acls}]\n}}"
        )
    };
    let stored = json!({"id": "db", "name": "db", "applied_acls": ["${a}\"", "b"]});
    let project = project(
        &block(r#""b", "/Compute-acme/ci/$${a}\"""#),
        &[("opc_compute_vnic_set.db", stored)],
    );
    assert_fixed(
        &project,
        "--provider-version opc=1.4.1",
        "main.tf",
        &block(r#""$${a}\"", "b""#),
    );
}

#[test]
fn neighbours_are_aligned_again_only_where_they_were() {
    let stored = json!({"id": "f", "name": "ping", "inbound_rule": [{"protocol": "icmp", "port_range": ""}]});
    let block = |rule| {
        format!(
            "resource \"digitalocean_firewall\" \"ping\" {{\n  name  = \"ping\"\n\n  inbound_rule {{\n{rule}  }}\n}}\n"
        )
    };
    for [before, after] in [
        [
            "    protocol   = \"icmp\"\n    port_range = \"1-65535\"\n",
            "    protocol = \"icmp\"\n",
        ],
        [
            "    protocol  = \"icmp\"\n    port_range = \"1-65535\" # all\n",
            "    protocol  = \"icmp\"\n    # all\n",
        ],
    ] {
        let project = project(
            &block(before),
            &[("digitalocean_firewall.ping", stored.clone())],
        );
        assert_fixed(&project, "", "main.tf", &block(after));
    }
}

#[test]
fn a_literal_behind_a_name_with_one_use_is_edited_where_it_stands() {
    let (shuffled, sorted) = (r#"["c", "a", "b"]"#, r#"["a", "b", "c"]"#);
    for (tags, file, text) in [
        (
            "local.all.tags",
            "more.tf",
            "locals {\n  all = { tags = local.tags }\n  tags = LIST\n}\n",
        ),
        (
            "var.tags",
            "variables.tf",
            "variable \"tags\" { default = LIST }\n",
        ),
        ("var.tags", "terraform.tfvars", "tags = LIST"),
    ] {
        let declaration = "variable \"tags\" { default = [\"b\", \"a\"] }";
        let project = tagged(tags, "")
            .file("variables.tf", declaration)
            .file(file, text.replace("LIST", shuffled));
        assert_fixed(&project, "", file, &text.replace("LIST", sorted));
    }
}

#[test]
fn each_call_of_a_module_gets_its_own_edit() {
    let calls = |[one, two]: [&str; 2]| {
        format!(
            "module \"one\" {{\nsource = \"./disk\"\ntags = [{one}]\n}}\nmodule \"two\" {{\nsource = \"./disk\"\ntags = [{two}]\n}}\n"
        )
    };
    let addresses = ["one", "two"].map(|call| format!("module.{call}.{VOLUME}"));
    let resources = [
        (addresses[0].as_str(), volume(&["a", "b"])),
        (addresses[1].as_str(), volume(&["x", "y"])),
    ];
    let project = project(&calls([r#""b", "a""#, r#""y", "x""#]), &resources).file(
        "disk/main.tf",
        volume_block("tags = var.tags") + "variable \"tags\" {}",
    );
    assert_fixed(
        &project,
        "",
        "main.tf",
        &calls([r#""a", "b""#, r#""x", "y""#]),
    );
}

#[test]
fn one_edit_serves_all_instances_and_dynamic_blocks_follow_their_list() {
    let rule = |port| json!({"entry_protocol": "tcp", "entry_port": port, "target_protocol": "tcp", "target_port": 1});
    let stored = json!({"id": "lb", "name": "web", "region": "ams3", "forwarding_rule": [rule(80), rule(443)]});
    let block = |ports| {
        format!(
            "resource \"digitalocean_loadbalancer\" \"web\" {{\ncount = 2\nname = \"web\"\nregion = \"ams3\"\n\
             dynamic \"forwarding_rule\" {{\nfor_each = [{ports}]\ncontent {{\nentry_protocol = \"tcp\"\n\
             entry_port = forwarding_rule.value\ntarget_protocol = \"tcp\"\ntarget_port = 1\n}}\n}}\n}}\n"
        )
    };
    let resources = [
        "digitalocean_loadbalancer.web[0]",
        "digitalocean_loadbalancer.web[1]",
    ]
    .map(|it| (it, stored.clone()));
    assert_fixed(
        &project(&block("443, 80"), &resources),
        "--provider-version digitalocean=1.12.0",
        "main.tf",
        &block("80, 443"),
    );
}

#[test]
fn any_providers_plan_is_enough_and_need_not_be_made_again_for_a_second_run() {
    let stored = json!({"id": "r", "ipv6_cidr_block": "2001:db8::/56"});
    let change = Change::replace(
        "aws_subnet.a",
        stored,
        json!({"ipv6_cidr_block": "2001:0db8::/56"}),
    );
    let mut planned: serde_json::Value = plan(&[change]).parse().unwrap();
    planned["variables"] = json!({"block": {"value": "2001:0db8::/56"}});
    let project = Project::new()
        .file("plan.json", planned.to_string())
        .file(
            "main.tf",
            "variable \"block\" {}\nresource \"aws_subnet\" \"a\" { ipv6_cidr_block = var.block }",
        )
        .file("terraform.tfvars", "block = \"2001:0db8::/56\"\n");
    project
        .run("fix --plan plan.json --offline --write")
        .exits(0)
        .says("Fixed 1 finding")
        .says("plan again");
    assert_eq!(
        project.read("terraform.tfvars"),
        "block = \"2001:db8::/56\"\n"
    );
    project
        .run("fix --plan plan.json --offline --write")
        .exits(0)
        .says("Nothing to edit");

    let block = |cidr| format!("resource \"aws_subnet\" \"a\" {{ ipv6_cidr_block = \"{cidr}\" }}");
    project.write("main.tf", block("2001:0db8::/56"));
    assert_fixed(
        &project,
        "--plan plan.json",
        "main.tf",
        &block("2001:db8::/56"),
    );
}
