//! The patch: its paths, its line ends, and the secrets that it leaves out.

use serde_json::json;

use super::{VOLUME, project, tagged, volume, volume_block};

const SHUFFLED: &str = r#"["c", "a", "b"]"#;

#[test]
fn a_patch_has_the_files_own_bytes_and_changes_nothing() {
    let text = "\u{feff}locals {\r\n  tags = [\"c\", \"a\", \"b\"]\r\n}";
    let project = tagged("local.tags", "").file("my tags.tf", text);
    let patch = "--- a/my tags.tf\t\n+++ b/my tags.tf\t\n@@ -1,3 +1,3 @@\n \u{feff}locals {\r\n\
                 -  tags = [\"c\", \"a\", \"b\"]\r\n+  tags = [\"a\", \"b\", \"c\"]\r\n }\n\\ No newline at end of file\n";
    let run = project.run("fix --offline");
    assert_eq!(
        (
            run.exits(0).stdout.as_str(),
            project.read("my tags.tf").as_str()
        ),
        (patch, text)
    );
    assert!(
        run.stderr
            .starts_with("fix[reordered-list]: opc_compute_storage_volume.data.tags (main.tf)\n"),
        "{}",
        run.stderr
    );
}

#[test]
fn paths_never_lead_upward() {
    let project = tagged(SHUFFLED, "")
        .file("infra/main.tf", volume_block(&format!("tags = {SHUFFLED}")))
        .file("ci/keep", "");
    assert!(
        project
            .run("fix terraform.tfstate --offline --config-dir infra")
            .stdout
            .starts_with("--- a/infra/main.tf\n")
    );

    let mut command = project.command("fix ../terraform.tfstate --offline --config-dir ../infra");
    let output = command.current_dir(project.path("ci")).output().unwrap();
    assert!(output.stdout.starts_with(b"--- a/infra/main.tf\n"));
    assert!(
        String::from_utf8(output.stderr)
            .unwrap()
            .contains("`git -C .. apply`")
    );
}

#[test]
fn context_that_may_hold_a_secret_is_left_out() {
    for neighbour in [
        "locals {\n  db_password = <<-END\n    ${var.unset}\n    m4rk\n  END\n}",
        "locals {\n  login = merge({}, { api_key = [\n    \"m4rk\",\n  ] })\n}",
        "provider \"other\" {\n  pin = \"m4rk\"\n}",
        "variable \"pins\" {\n  sensitive = true\n  default = [\n    4444, # m4rk\n  ]\n}",
        "resource \"other_thing\" \"a\" {\n  credentials {\n    user = \"m4rk\"\n  }\n}",
        "# token: m4rk",
    ] {
        let more = format!("{neighbour}\nlocals {{ tags = {SHUFFLED} }}\n\n");
        let run = tagged("local.tags", "")
            .file("more.tf", more)
            .run("fix --offline");
        assert!(
            run.exits(0)
                .stdout
                .contains("+locals { tags = [\"a\", \"b\", \"c\"] }\n \n"),
            "{run:#?}"
        );
        assert!(
            !format!("{run:?}").contains("m4rk") && !run.stderr.contains("--unidiff-zero"),
            "{run:#?}"
        );
    }
}

#[test]
fn a_secret_right_after_an_edit_or_in_it_is_not_shown() {
    let before = tagged(
        "local.tags",
        &format!("locals {{\n  tags  = {SHUFFLED}\n  token = \"m4rk\"\n}}\n"),
    )
    .run("fix --offline");
    assert!(
        before
            .says("git apply --unidiff-zero")
            .stdout
            .ends_with("+  tags  = [\"a\", \"b\", \"c\"]\n")
    );

    let within = project(
        &volume_block("tags = [\"b\", \"a\"] # password = m4rk"),
        &[(VOLUME, volume(&["a", "b"]))],
    );
    let run = within.run("fix --offline");
    assert_eq!(run.says("main.tf is left out").says("--write").stdout, "");
    assert!(!format!("{before:?} {run:?}").contains("m4rk"));
    within.run("fix --offline --write").exits(0);
    assert_eq!(
        within.read("main.tf"),
        volume_block("tags = [\"a\", \"b\"] # password = m4rk")
    );
}

#[test]
fn reasons_hold_no_terminal_escape() {
    let stored = json!({"id": "data", "name": "data", "size": 1, "image_list": "\u{1b}[2J"});
    let project = project(
        &volume_block(r#"image_list = "/Compute-acme/ci/\u001b[2J""#),
        &[(VOLUME, stored)],
    );
    let run = project.run("fix --offline");
    assert!(
        run.stdout.contains(r#"+  image_list = "\u001b[2J""#),
        "{run:#?}"
    );
    assert!(!run.stdout.contains('\u{1b}') && !run.stderr.contains('\u{1b}'));
}
