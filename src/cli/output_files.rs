//! Refuses an output file that would take the place of something that the user needs.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::error::{Error, Result};
use crate::files;
use crate::terraform::folder::is_configuration;
use crate::terraform::is_state_or_plan;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// A file that an option asks to have written.
pub struct OutputFile<'a> {
    pub path: &'a Path,
    /// The earlier baseline or history, which the run reads in order to write the next.
    pub earlier_version: Option<&'a Path>,
}

/// Call it before the work, so that a slip does not cost a whole audit, and again before writing, when it is known
/// which files the run reads.
pub fn vet(outputs: &[OutputFile<'_>]) -> Result<()> {
    let mut taken = HashSet::default();
    for output in outputs {
        let refuse = |cause: &str, help| Err(Error::new(files::display(output.path), cause, help));
        if output.path.is_dir() {
            return refuse("is a folder", "name a file in it");
        }
        if files::is_stream(output.path) {
            continue;
        }
        if let Some(kind) = output.protected_kind() {
            return refuse(&format!("is {kind}"), "write to another file");
        }
        let Some(real_path) = real_path(output.path) else {
            return refuse("lies in a folder that does not exist", "create the folder");
        };
        if !taken.insert(real_path) {
            return refuse("is named for two outputs", "give each a file of its own");
        }
    }
    Ok(())
}

impl OutputFile<'_> {
    /// What the file is, if it must not be written.
    fn protected_kind(&self) -> Option<&'static str> {
        let is_next_version = self
            .earlier_version
            .is_some_and(|earlier| earlier == self.path || files::is_same_file(earlier, self.path));
        for path in link_chain(self.path) {
            // Some file systems ignore case.
            let name = path.file_name()?.to_string_lossy().to_lowercase();
            if is_terraforms(&name) {
                return Some("a file of Terraform's");
            }
            if name == ".tfaudit.toml" {
                return Some("a settings file");
            }
            if name == ".tfaudit-history.json" && !is_next_version {
                return Some("a history file");
            }
        }
        if is_state_or_plan(self.path) {
            Some("a file of Terraform's")
        } else if files::was_read(self.path) && !is_next_version {
            Some("a file that this run reads")
        } else {
            None
        }
    }
}

fn is_terraforms(name: &str) -> bool {
    const ENDINGS: [&str; 9] = [
        ".tfstate",
        ".tflock",
        ".tfstate.lock.info",
        ".terraform.lock.hcl",
        ".tfvars",
        ".tfvars.json",
        ".tfbackend",
        "terragrunt.hcl",
        "terragrunt.hcl.json",
    ];
    let is_backup = name.contains(".tfstate.") && name.ends_with(".backup");
    is_backup
        || is_configuration(Path::new(name))
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// The path, and each that a link leads to, whether or not the last exists.
fn link_chain(path: &Path) -> impl Iterator<Item = PathBuf> {
    let target = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), target).take(MOST_LINKS)
}

/// The path without links, of a file that need not exist yet.
fn real_path(path: &Path) -> Option<PathBuf> {
    if let Ok(existing) = path.canonicalize() {
        return Some(existing);
    }
    let folder = files::real_folder(path.parent()?).filter(|folder| folder.is_dir())?;
    Some(folder.join(path.file_name()?))
}
