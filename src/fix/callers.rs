//! Finds the local modules that other configurations call.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::files;
use crate::terraform::folder::is_configuration;

const MOST_ENTRIES: usize = 200_000;
const SKIPPED: [&str; 2] = ["node_modules", "target"];

/// Where other callers of a module may be: in its repository, or else in the folder that holds it and the root module.
pub fn top<'p>(root: &Path, module: &'p Path) -> &'p Path {
    let mut shared = module.ancestors().filter(|folder| root.starts_with(folder));
    shared
        .clone()
        .find(|folder| folder.join(".git").exists())
        .or(shared.next())
        .unwrap_or(module)
}

/// The folders that a `source` below `top` names, outside the `own` folders. `None` where there is too much to search.
pub fn called_from(top: &Path, own: &HashSet<PathBuf>) -> Option<HashSet<PathBuf>> {
    let (mut called, mut folders, mut entries_left) =
        (HashSet::new(), vec![top.to_owned()], MOST_ENTRIES);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            entries_left = entries_left.checked_sub(1)?;
            let (name, path) = (
                entry.file_name().to_string_lossy().into_owned(),
                entry.path(),
            );
            let may_call =
                is_configuration(&path) || name.ends_with(".hcl") && !name.ends_with(".tftest.hcl");
            if name.starts_with('.') || SKIPPED.contains(&name.as_str()) {
                continue;
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(path);
            } else if may_call && !own.contains(&folder) && path.is_file() {
                let text = files::read(&path).unwrap_or_default();
                called.extend(
                    sources(&text).filter_map(|source| folder.join(source).canonicalize().ok()),
                );
            }
        }
    }
    Some(called)
}

/// The local paths that follow `source =`, or `"source":` in JSON.
fn sources(text: &str) -> impl Iterator<Item = &str> {
    text.split("source").skip(1).filter_map(|after| {
        let value = after
            .trim_start_matches(['"', ' ', '\t'])
            .strip_prefix(['=', ':'])?
            .trim_start();
        value
            .strip_prefix('"')?
            .split('"')
            .next()
            .filter(|source| source.starts_with('.'))
    })
}
