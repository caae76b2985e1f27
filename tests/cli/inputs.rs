//! Files that people hand over, by design or by mistake.

use serde_json::json;

use crate::support::{Project, state};

fn tag() -> String {
    state(&[("digitalocean_tag.web", json!({"id": "web", "name": "web"}))])
}

#[test]
fn a_wrong_file_is_refused_with_its_cause_and_the_way_out() {
    let pointer = r#"{"version": 3, "backend": {"type": "s3", "config": {}}, "modules": []}"#;
    for (contents, words) in [
        ("", "terraform state pull"),
        (pointer, "terraform state pull"),
        (
            r#"{"serial": 1, "encrypted_data": "AA", "encryption_version": "v0"}"#,
            "tofu state pull",
        ),
        ("PK\x03\x04", "terraform show -json"),
        (&tag()[..60], "stops part-way"),
        (&format!("{{\n<<<<<<< HEAD\n{}", tag()), "conflict"),
        (
            r#"{"name": "a package"}"#,
            "neither a Terraform state nor a plan",
        ),
        (
            &format!(
                "{}{}",
                r#"{"version":4,"lineage":"a","resources":[{"instances":[{"attributes":"#,
                "[".repeat(100_000)
            ),
            "given.json",
        ),
    ] {
        let run = Project::new()
            .file("given.json", contents)
            .run("check given.json --offline");
        assert!(
            run.exits(2)
                .says("given.json")
                .says(words)
                .stdout
                .is_empty()
        );
    }
}

#[test]
fn a_state_reads_the_same_however_it_was_saved() {
    let utf16: Vec<u8> = format!("\u{feff}{}\r\n", tag())
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let project = Project::new()
        .file("utf16", utf16)
        .file("bom", format!("\u{feff}{}", tag()));
    for run in [
        project.check("utf16 --offline"),
        project.check("bom --offline"),
        project.pipe(&tag(), "check - --offline --format json"),
    ] {
        assert_eq!(
            run.json()["resources"][0]["address"],
            "digitalocean_tag.web"
        );
    }
}

#[test]
fn a_pull_that_found_no_state_does_not_pass_for_a_clean_one() {
    let pulled = r#"{"version": 4, "serial": 0, "lineage": "", "resources": []}"#;
    let project = Project::new().file("pulled.json", pulled);
    project
        .pipe(pulled, "check -")
        .exits(2)
        .says("holds no state");
    project
        .run("check pulled.json")
        .says("where it finds no state");
}

#[test]
fn cycles_and_endless_nesting_end_in_a_message() {
    let resource = "resource \"digitalocean_tag\" \"web\" { name = local.a }\n";
    for (rest, words) in [
        (
            "locals {\na = local.b\nb = local.a\n}".to_owned(),
            "in a cycle",
        ),
        (
            "locals { a = 1 }\nmodule \"again\" { source = \"./\" }".to_owned(),
            "calls itself",
        ),
        (
            format!(
                "locals {{ a = {}1{} }}",
                "[".repeat(50_000),
                "]".repeat(50_000)
            ),
            "main.tf:2",
        ),
    ] {
        let project = Project::new()
            .file("terraform.tfstate", tag())
            .file("main.tf", format!("{resource}{rest}"));
        project
            .run("check --offline --allow-incomplete")
            .exits(0)
            .says(words);
    }
}

#[test]
fn a_var_that_names_no_variable_is_a_warning_that_does_not_repeat_it() {
    let configuration =
        "variable \"name\" {}\nresource \"digitalocean_tag\" \"web\" { name = var.name }\n";
    let project = Project::new()
        .file("terraform.tfstate", tag())
        .file("main.tf", configuration);
    let check = |flags| project.run(&format!("check --offline --allow-incomplete {flags}"));
    let run = check("--var name=web --var c2VjcmV0==");
    assert!(
        !run.exits(0)
            .says("--var number 2 has no effect")
            .stdout
            .contains("c2VjcmV0")
    );
    assert!(!check("--var name=web").stdout.contains("no effect"));
}
