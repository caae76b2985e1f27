//! Finds the folders that call a local module.

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use crate::files;
use crate::terraform::folder::is_configuration;

const MOST_ENTRIES: usize = 200_000;
const SKIPPED: [&str; 2] = ["node_modules", "target"];

/// The folders whose files name a module as their `source`, by that module's folder.
type Calls = HashMap<PathBuf, HashSet<PathBuf>>;

/// Searches each repository once, however many root modules ask. All paths are canonical.
#[derive(Default)]
pub struct Callers {
    /// By the folder that was searched. `None` where it holds too much.
    searched: RefCell<HashMap<PathBuf, Option<Calls>>>,
}

impl Callers {
    /// Whether a folder other than the `own` folders of `root` calls the module. `None` where there is too much to
    /// search.
    pub fn has_other(&self, module: &Path, root: &Path, own: &HashSet<PathBuf>) -> Option<bool> {
        let top = search_folder(root, module);
        let mut searched = self.searched.borrow_mut();
        let calls = searched
            .entry(top.into())
            .or_insert_with(|| calls_below(top));
        let callers = calls.as_ref()?.get(module);
        Some(callers.is_some_and(|callers| !callers.is_subset(own)))
    }
}

/// The module's repository, or else the nearest folder that holds both it and the root module.
fn search_folder<'p>(root: &Path, module: &'p Path) -> &'p Path {
    let mut common = module.ancestors().filter(|folder| root.starts_with(folder));
    let repository = common.clone().find(|folder| folder.join(".git").exists());
    repository.or(common.next()).unwrap_or(module)
}

fn calls_below(top: &Path) -> Option<Calls> {
    let mut calls = Calls::default();
    let mut folders = vec![top.to_owned()];
    let mut entries_left = MOST_ENTRIES;
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            entries_left = entries_left.checked_sub(1)?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with('.') || SKIPPED.contains(&name.as_str()) {
                continue;
            }
            let path = entry.path();
            let is_terragrunt = name.ends_with(".hcl") && !name.ends_with(".tftest.hcl");
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(path);
            } else if (is_configuration(&path) || is_terragrunt) && path.is_file() {
                let text = files::read(&path).unwrap_or_default();
                for module in sources(&text).flat_map(|source| folder.join(source).canonicalize()) {
                    calls.entry(module).or_default().insert(folder.clone());
                }
            }
        }
    }
    Some(calls)
}

/// The local paths that follow `source =`, or `"source":` in JSON.
fn sources(text: &str) -> impl Iterator<Item = &str> {
    text.split("source").skip(1).filter_map(|after| {
        let assignment = after.trim_start_matches(['"', ' ', '\t']);
        let value = assignment.strip_prefix(['=', ':'])?.trim_start();
        let (source, _) = value.strip_prefix('"')?.split_once('"')?;
        source.starts_with('.').then_some(source)
    })
}
