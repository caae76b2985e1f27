//! Runs Terraform for what only it can read: a remote state, and a binary plan.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

use super::folder::Folder;
use crate::error::{Error, Result};
use crate::files;
use crate::phrase::place;

/// The programs to try, in order.
pub struct Terraform(Vec<OsString>);

impl Terraform {
    pub fn new(chosen: Option<&Path>, folder: &Folder) -> Self {
        Self(match chosen {
            // The program runs in the folder, where a relative path would mean something else.
            Some(path) if path.components().count() > 1 => {
                vec![std::path::absolute(path).unwrap_or_default().into()]
            }
            Some(name) => vec![name.into()],
            None if folder.is_opentofu() => vec!["tofu".into(), "terraform".into()],
            None => vec!["terraform".into(), "tofu".into()],
        })
    }

    pub fn pull_state(&self, folder: &Folder) -> Result<Vec<u8>> {
        let help = (
            "it needs a finished `init` and the backend's credentials",
            "a state file",
        );
        self.run(
            folder,
            &folder.path,
            &["state".as_ref(), "pull".as_ref()],
            "state pull",
            help,
        )
    }

    pub fn show_plan(&self, folder: &Folder, plan: &Path) -> Result<Vec<u8>> {
        let help = (
            "a binary plan opens only in its own folder, after `init`",
            "the output of `terraform show -json`",
        );
        let absolute = std::path::absolute(plan).unwrap_or_default();
        self.run(
            folder,
            plan,
            &["show".as_ref(), "-json".as_ref(), absolute.as_os_str()],
            "show -json",
            help,
        )
    }

    /// `need` says what the command needs, and `instead` what the user can give in its place.
    fn run(
        &self,
        folder: &Folder,
        subject: &Path,
        arguments: &[&OsStr],
        task: &str,
        (need, instead): (&str, &str),
    ) -> Result<Vec<u8>> {
        let subject = place(&files::display(subject)).to_owned();
        let help = format!("give the program's path with --tf-binary, or give {instead}");
        for program in &self.0 {
            let shown = format!("{} {task}", program.to_string_lossy());
            tracing::info!("running `{shown}` for {subject}");
            // What Terraform says of a failure may quote the configuration or the backend's settings, secrets included.
            let output = Command::new(program)
                .args(arguments)
                .current_dir(&folder.path)
                .env("CHECKPOINT_DISABLE", "1")
                .stdin(Stdio::null())
                .output();
            match output {
                Ok(output) if output.status.success() => {
                    return Ok(output.stdout);
                }
                Ok(output) => {
                    let cause = format!(
                        "`{shown}` failed{}",
                        headline(&String::from_utf8_lossy(&output.stderr))
                    );
                    return Err(Error::new(
                        subject,
                        cause,
                        format_args!(
                            "run it in {} to see why ({need}), or give {instead}",
                            place(&files::display(&folder.path))
                        ),
                    ));
                }
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => {
                    return Err(Error::new(
                        subject,
                        format_args!("`{shown}` did not start: {error}"),
                        help,
                    ));
                }
            }
        }
        let programs: Vec<_> = self
            .0
            .iter()
            .map(|program| program.to_string_lossy())
            .collect();
        let cause = format!(
            "needs `{task}`, but found no program {}",
            programs.join(" or ")
        );
        Err(Error::new(subject, cause, help))
    }
}

/// The plain words that begin Terraform's first error, up to where it might quote something.
fn headline(stderr: &str) -> String {
    let error = stderr
        .split_once("Error: ")
        .map_or(stderr, |(_, error)| error);
    let error = error.trim_start_matches(|c: char| !c.is_ascii_uppercase());
    let plain = error
        .split(|c: char| !c.is_ascii_alphabetic() && c != ' ')
        .next()
        .unwrap_or_default()
        .trim();
    if plain.contains(' ') {
        format!(" ({plain})")
    } else {
        String::new()
    }
}
