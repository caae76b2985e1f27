//! Runs Terraform, OpenTofu or Terragrunt for what only they can read.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::folder::Folder;
use crate::error::{Error, Result};
use crate::files;
use crate::model::Value;
use crate::phrase::place;

/// The program that serves one workspace of one folder.
pub struct Terraform<'f> {
    folder: &'f Folder,
    /// To try in order.
    programs: Vec<OsString>,
    environment: Vec<(&'static str, OsString)>,
}

/// A subcommand, and the words for its failure.
struct Task {
    subcommand: &'static str,
    needs: &'static str,
    /// What the user can give in its place.
    instead: &'static str,
}

const PULL: Task = Task {
    subcommand: "state pull",
    needs: "it needs a finished `init` and the backend's credentials",
    instead: "a state file",
};
const LIST: Task = Task {
    subcommand: "workspace list",
    ..PULL
};
const INFO: Task = Task {
    subcommand: "info print",
    ..PULL
};
const SHOW: Task = Task {
    subcommand: "show -json",
    needs: "a saved plan opens only in its own folder, after `init`",
    instead: "the output of `terraform show -json`",
};

impl<'f> Terraform<'f> {
    pub fn new(chosen: Option<&Path>, folder: &'f Folder) -> Self {
        let mut environment = vec![("CHECKPOINT_DISABLE", "1".into())];
        if folder.workspace != Folder::at(&folder.path).workspace {
            environment.push(("TF_WORKSPACE", folder.workspace.as_str().into()));
        }
        let is_wrapper = |program: &Path| {
            !program
                .file_stem()
                .is_some_and(|name| name == "terraform" || name == "tofu")
        };
        let programs = match chosen {
            _ if folder.needs_terragrunt() && !chosen.is_some_and(is_wrapper) => {
                environment.extend(chosen.map(|path| ("TG_TF_PATH", program(path))));
                vec!["terragrunt".into()]
            }
            Some(path) => vec![program(path)],
            None if folder.is_opentofu() => vec!["tofu".into(), "terraform".into()],
            None => vec!["terraform".into(), "tofu".into()],
        };
        Self {
            folder,
            programs,
            environment,
        }
    }

    /// For a file that OpenTofu has encrypted, which Terraform cannot open.
    pub fn for_encrypted(chosen: Option<&Path>, folder: &'f Folder) -> Self {
        Self::new(chosen.or(Some(Path::new("tofu"))), folder)
    }

    pub fn pull_state(&self) -> Result<Vec<u8>> {
        self.run(&PULL, None)
    }

    pub fn show(&self, file: &Path) -> Result<Vec<u8>> {
        self.run(&SHOW, Some(file))
    }

    pub fn workspaces(&self) -> Result<Vec<String>> {
        let listing = self.run(&LIST, None)?;
        let listing = String::from_utf8_lossy(&listing);
        // A warning may stand around the list, whose lines are a mark for the current workspace and one word.
        let names = listing
            .lines()
            .filter_map(|line| line.strip_prefix("* ").or(line.strip_prefix("  ")));
        let names = names
            .map(str::trim_end)
            .filter(|name| !name.is_empty() && !name.contains(' '));
        Ok(names.map(String::from).collect())
    }

    /// The folder in which Terragrunt runs Terraform, with the unit's module and the files that it generates.
    pub fn terragrunt_working_dir(&self) -> Option<PathBuf> {
        let info: Value = serde_json::from_slice(&self.run(&INFO, None).ok()?).ok()?;
        Some(self.folder.path.join(info["working_dir"].as_str()?)).filter(|path| path.is_dir())
    }

    fn run(&self, task: &Task, file: Option<&Path>) -> Result<Vec<u8>> {
        let Task {
            subcommand,
            needs,
            instead,
        } = task;
        let subject = place(&files::display(file.unwrap_or(&self.folder.path))).to_owned();
        let help = format!("give the program's path with --tf-binary, or give {instead}");
        for program in &self.programs {
            let shown = format!("{} {subcommand}", program.to_string_lossy());
            tracing::info!("running `{shown}` for {subject}");
            let output = Command::new(program)
                .args(subcommand.split(' '))
                .args(file.map(|file| std::path::absolute(file).unwrap_or_default()))
                .current_dir(&self.folder.path)
                .envs(self.environment.iter().cloned())
                .stdin(Stdio::null())
                .output();
            match output {
                Ok(output) if output.status.success() => return Ok(output.stdout),
                Ok(output) => {
                    let headline = headline(&String::from_utf8_lossy(&output.stderr));
                    let folder = files::display(&self.folder.path);
                    let help = format!(
                        "run it in {} to see why ({needs}), or give {instead}",
                        place(&folder)
                    );
                    return Err(Error::new(
                        subject,
                        format!("`{shown}` failed{headline}"),
                        help,
                    ));
                }
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => {
                    return Err(Error::new(
                        subject,
                        format!("`{shown}` did not start: {error}"),
                        help,
                    ));
                }
            }
        }
        let programs = self.programs.join(OsStr::new(" or "));
        let cause = format!(
            "needs `{subcommand}`, but found no program {}",
            programs.display()
        );
        Err(Error::new(subject, cause, help))
    }
}

/// The program runs in the root module's folder, where a relative path would mean something else.
fn program(chosen: &Path) -> OsString {
    if chosen.components().count() > 1 {
        std::path::absolute(chosen).unwrap_or_default().into()
    } else {
        chosen.into()
    }
}

/// The plain words that begin Terraform's first error. What follows may quote the configuration or the backend's
/// settings, secrets included.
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
