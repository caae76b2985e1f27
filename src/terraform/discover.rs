//! Finds the folders that may be root modules.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::backend::{STATE_FILE, WORKSPACES};
use super::config::parse_body;
use super::folder::{Folder, is_configuration};
use crate::files;
use crate::model::SkippedRoot;

pub(super) struct Candidate {
    pub path: PathBuf,
    /// It has configuration or is a Terragrunt unit, and does not merely hold a state.
    pub is_configured: bool,
    /// The local module that a Terragrunt unit applies.
    pub unit_source: Option<PathBuf>,
}

/// The candidates at and below each of `tops`, in order of their paths, and the folders that could not be listed.
pub(super) fn candidates(tops: &[PathBuf]) -> (Vec<Candidate>, Vec<SkippedRoot>) {
    let (mut found, mut unlisted) = (Vec::new(), Vec::new());
    let mut pending = tops.to_vec();
    while let Some(path) = pending.pop() {
        match visit(&path, &mut pending) {
            Ok(candidate) => found.extend(candidate),
            Err(cause) => {
                let reason = format!("the folder cannot be listed: {}", cause.kind());
                unlisted.push(SkippedRoot::unreadable(files::display(&path), reason));
            }
        }
    }
    found.sort_by(|a, b| a.path.cmp(&b.path));
    found.dedup_by(|a, b| a.path == b.path);
    (found, unlisted)
}

/// Adds the folder's subfolders to `pending`. Links to folders are not followed.
fn visit(path: &Path, pending: &mut Vec<PathBuf>) -> io::Result<Option<Candidate>> {
    let (mut has_configuration, mut has_state) = (false, false);
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        let name = entry.file_name();
        let name = name.to_string_lossy();
        if name == STATE_FILE || name == WORKSPACES {
            has_state = true;
        } else if entry.file_type()?.is_dir() {
            pending.extend(is_searched(&name).then(|| entry.path()));
        } else {
            has_configuration |= !name.starts_with('.') && is_configuration(Path::new(&*name));
        }
    }
    let unit = Folder::at(path)
        .terragrunt_file()
        .and_then(|file| Unit::read(file.into()));
    let is_configured = has_configuration || unit.is_some();
    Ok((is_configured || has_state).then(|| Candidate {
        path: path.to_owned(),
        is_configured,
        unit_source: unit
            .and_then(|unit| unit.source)
            .map(|source| path.join(source)),
    }))
}

/// Hidden folders hold caches and copies, but for the one in which Terragrunt generates a stack's units.
fn is_searched(name: &str) -> bool {
    name == ".terragrunt-stack" || !name.starts_with('.') && name != "node_modules"
}

#[derive(Default)]
struct Unit {
    source: Option<String>,
}

impl Unit {
    /// `None` for a file that names no module and includes no other, such as the parent that units include.
    fn read(file: Arc<Path>) -> Option<Self> {
        let body = files::read(&file)
            .ok()
            .and_then(|text| parse_body(&file, &text).ok());
        // Terragrunt will say what is wrong with it.
        let Some(body) = body else {
            return Some(Self::default());
        };
        let source = body
            .block("terraform")
            .and_then(|block| block.body.get("source"));
        (source.is_some() || body.block("include").is_some()).then(|| Self {
            source: source.and_then(|source| source.text()).map(String::from),
        })
    }
}
