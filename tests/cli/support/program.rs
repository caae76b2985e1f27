//! A shell script that stands in for Terraform, OpenTofu or Terragrunt.

use super::Project;

/// Puts a program on the path. It notes its name, its folder's name and its arguments in `calls`.
pub fn with_program(project: Project, name: &str, body: &str) -> Project {
    let calls = project.path("calls");
    let script = format!(
        "#!/bin/sh\necho \"{name} ${{PWD##*/}} $1 $2\" >> '{}'\n{body}\n",
        calls.display()
    );
    // A file that this process has written may still be open in another test's child, and then cannot be run.
    let project = project.file("script", script).file("bin/.keep", "");
    let mut install = std::process::Command::new("install");
    assert!(
        install
            .arg(project.path("script"))
            .arg(project.path("bin").join(name))
            .status()
            .unwrap()
            .success()
    );
    let bin = project.path("bin").display().to_string();
    project.env("PATH", bin)
}
