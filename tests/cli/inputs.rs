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

#[test]
fn a_null_field_is_absent_and_the_last_of_a_repeated_key_counts() {
    let text = r#"{"version": 3, "version": 4, "lineage": null, "backend": null, "resources": [
        {"module": null, "mode": "managed", "type": "a_b", "name": "first", "name": "last", "instances": [
            {"schema_version": null, "dependencies": 1, "dependencies": [], "attributes": {"id": "1"}}]},
        {"mode": "managed", "type": "a_b", "name": "none", "instances": null}]}"#;
    let report = Project::new().file("given", text).check("given").json();
    assert_eq!(report["resources"].as_array().unwrap().len(), 1);
    assert_eq!(report["resources"][0]["address"], "a_b.last");
}

#[test]
fn a_refusal_names_the_field_and_not_its_value() {
    let wrong = tag().replace(r#""status":null"#, r#""dependencies":"hunter22""#);
    let run = Project::new().file("given", wrong).run("check given");
    run.exits(2)
        .says("`resources[0].instances[0].dependencies`");
    assert!(!run.stderr.contains("hunter22"));
    let nameless = tag().replace(r#""mode":"managed","#, "");
    let run = Project::new().file("given", nameless).run("check given");
    run.exits(2).says("`resources[0]` lacks `mode`");
}

#[test]
fn what_cannot_be_read_whole_is_refused() {
    let wrapped = format!(
        "[command]terraform state pull\n{}\n::debug::exitcode: 0\n",
        tag()
    );
    let as_terraform_writes = tag().replacen('{', "{\n  \"version\": 4,\n", 1);
    let latin = tag().replace("web", "caf?");
    let latin = latin
        .bytes()
        .map(|byte| if byte == b'?' { 0xe9 } else { byte });
    for (contents, words) in [
        (latin.collect(), "is not UTF-8"),
        (tag().repeat(2).into_bytes(), "a second document"),
        (
            as_terraform_writes.repeat(2).into_bytes(),
            "a second document",
        ),
        (wrapped.repeat(2).into_bytes(), "a second document"),
        (format!("{wrapped}Done.").into_bytes(), "goes on after"),
        (
            format!("16:38:48.572 INFO   terraform: x\n{}", tag()).into_bytes(),
            "Terragrunt",
        ),
        (
            format!("Acquiring state lock\n{}", tag()).into_bytes(),
            "other lines before",
        ),
    ] {
        let run = Project::new()
            .file("given", contents)
            .run("check given --offline");
        run.exits(2).says(words);
    }
    let project = Project::new().file("given", wrapped);
    project
        .run("check given --offline --allow-incomplete")
        .exits(0);
}

#[test]
fn a_configuration_may_hold_other_bytes_than_utf8_in_a_comment_alone() {
    let check = |main: &[u8]| {
        let project = Project::new().file("terraform.tfstate", tag());
        project.file("main.tf", main).run("check --offline")
    };
    check(b"# \"caf\xe9\"\nresource \"digitalocean_tag\" \"web\" { name = \"web\" }").says("clean");
    check(b"resource \"digitalocean_tag\" \"web\" { name = \"caf\xe9\" }").says("is not UTF-8");
}

#[cfg(unix)]
#[test]
fn no_output_takes_the_place_of_a_file_that_matters_through_a_link_or_not() {
    let files = [
        ("terraform.tfstate", tag()),
        ("pulled.json", tag()),
        ("terraform.tfstate.1700000000.backup", String::new()),
        (".terraform.lock.hcl", String::new()),
        ("prod.tfvars.json", "{}".to_owned()),
        (".tfaudit-history.json", "{}".to_owned()),
        (".tfaudit.toml", String::new()),
        ("settings", "catalog = ['facts']".to_owned()),
        ("facts", String::new()),
    ];
    let project = Project::new();
    for (name, contents) in &files {
        project.write(name, contents);
        std::os::unix::fs::symlink(name, project.path("link")).unwrap();
        for output in [
            format!("--report json={name}"),
            "--write-baseline link".to_owned(),
        ] {
            let settings = if ["settings", "facts"].contains(name) {
                "--settings settings"
            } else {
                ""
            };
            project.write("facts", "");
            let run = project.run(&format!("check --offline {settings} {output}"));
            run.exits(2).says("write to another file");
            assert_eq!(project.read(name), *contents);
        }
        std::fs::remove_file(project.path("link")).unwrap();
    }
}

#[test]
fn an_earlier_report_may_be_written_over() {
    let project = Project::new().file("terraform.tfstate", tag());
    for _ in 0..2 {
        let line =
            "check --offline --allow-incomplete --report json=out.json --write-baseline base.json";
        project.run(line).exits(0);
    }
}
