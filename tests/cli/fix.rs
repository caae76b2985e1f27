//! `tfaudit fix`: the edits, what is left alone, and the patch.

mod limits;
mod moved;
mod parents;
mod patches;
mod perpetual;
mod values;

use serde_json::{Value, json};

use crate::support::{Project, Run, state};

const VOLUME: &str = "opc_compute_storage_volume.data";

fn project(configuration: &str, resources: &[(&str, Value)]) -> Project {
    let project = Project::new()
        .env("OPC_IDENTITY_DOMAIN", "acme")
        .env("OPC_USERNAME", "ci");
    project
        .env("VCD_ORG", "acme")
        .env("VCD_VDC", "prod")
        .file("main.tf", configuration)
        .file("terraform.tfstate", state(resources))
}

/// The provider sorts a volume's tags.
fn volume(tags: &[&str]) -> Value {
    json!({"id": "data", "name": "data", "size": 1, "tags": tags})
}

fn volume_block(arguments: &str) -> String {
    format!(
        "resource \"opc_compute_storage_volume\" \"data\" {{\n  name = \"data\"\n  size = 1\n  {arguments}\n}}\n"
    )
}

/// A volume whose state has the tags `a`, `b` and `c`.
fn tagged(tags: &str, more: &str) -> Project {
    project(
        &(volume_block(&format!("tags = {tags}")) + more),
        &[(VOLUME, volume(&["a", "b", "c"]))],
    )
}

fn fixable(project: &Project, arguments: &str) -> usize {
    let report = project.check(&format!("--offline {arguments}")).json();
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["fixable"] == true)
        .count()
}

/// Asserts that `check` promises an edit, that `fix` makes it, and that nothing is left for a second run.
#[track_caller]
fn assert_fixed(project: &Project, arguments: &str, file: &str, expected: &str) {
    let promised = fixable(project, arguments);
    let run = project.run(&format!("fix --offline --write {arguments}"));
    assert_eq!(project.read(file), expected, "{}", run.stderr);
    assert!(run.exits(0).stdout.is_empty() && promised > 0);
    assert_eq!(
        project
            .run(&format!("fix --offline {arguments}"))
            .exits(0)
            .says("Nothing to edit.")
            .stdout,
        ""
    );
    assert_eq!(fixable(project, arguments), 0);
}

/// Asserts that `check` promises no edit, and that `fix` has none.
#[track_caller]
fn refusal(project: &Project, arguments: &str) -> Run {
    let run = project.run(&format!("fix --offline {arguments}"));
    assert_eq!(
        (run.exits(0).stdout.as_str(), fixable(project, arguments)),
        ("", 0)
    );
    run
}
