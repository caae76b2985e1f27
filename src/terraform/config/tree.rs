//! Follows module calls from the root folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use compact_str::CompactString;
use foldhash::HashMap;

use super::module::Module;
use super::syntax::Block;
use super::{Problem, Texts, source};
use crate::files;
use crate::model::Value;
use crate::terraform::folder::Folder;

const MOST_CALLS: usize = 20_000;
const MOST_NESTED_CALLS: usize = 64;

/// A module at one place in the tree of calls.
#[derive(Clone, Debug, Default)]
pub struct Node {
    pub module: Arc<Module>,
    /// From the root folder, as `path.module` has it; empty for the root.
    pub directory: PathBuf,
    pub is_downloaded: bool,
    /// Without the calls whose module was not found.
    pub children: BTreeMap<CompactString, Node>,
}

/// The modules that a root folder leads to.
pub struct Tree {
    pub root: Node,
    pub modules: Vec<Arc<Module>>,
    pub problems: Vec<Problem>,
    pub is_complete: bool,
}

/// What `earlier` modules have read is not read again, and `edited` texts take the place of their files.
pub fn load(folder: &Folder, opentofu: bool, earlier: &[Arc<Module>], edited: &Texts) -> Tree {
    let mut loader = Loader {
        root: folder.path.clone(),
        opentofu,
        installed: installed(folder),
        ..Loader::default()
    };
    for module in earlier {
        match files::real_folder(&module.folder)
            .filter(|_| !module.texts.keys().any(|file| edited.contains_key(file)))
        {
            Some(identity) => _ = loader.modules.insert(identity, module.clone()),
            None => loader.texts.extend(module.texts.clone()),
        }
    }
    loader.texts.extend(edited.clone());
    let root = loader.node(PathBuf::new(), "", false).unwrap_or_default();
    let modules: Vec<_> = loader.modules.into_values().collect();
    let is_complete = !loader.misses_module && modules.iter().all(|module| module.is_parsed());
    loader.problems.sort_by(|a, b| {
        (&a.span.file, a.span.range.start).cmp(&(&b.span.file, b.span.range.start))
    });
    loader.problems.dedup();
    Tree {
        root,
        modules,
        problems: loader.problems,
        is_complete,
    }
}

#[derive(Default)]
struct Loader {
    root: PathBuf,
    opentofu: bool,
    texts: Texts,
    /// The folders that `init` filled, by the names of the calls that lead to them: `net.subnet`.
    installed: HashMap<String, PathBuf>,
    /// By canonical path, as are `callers`.
    modules: BTreeMap<PathBuf, Arc<Module>>,
    callers: Vec<PathBuf>,
    calls: usize,
    misses_module: bool,
    problems: Vec<Problem>,
}

impl Loader {
    fn node(
        &mut self,
        directory: PathBuf,
        key: &str,
        is_downloaded: bool,
    ) -> Result<Node, &'static str> {
        const NOT_FOUND: &str = "the folder of this module cannot be read";
        self.calls += 1;
        if self.calls > MOST_CALLS || self.callers.len() > MOST_NESTED_CALLS {
            return Err(
                "this call passes the limit of 20,000 module calls, nested at most 64 deep",
            );
        }
        let folder: PathBuf = self.root.join(&directory).components().collect();
        let identity = files::real_folder(&folder).ok_or(NOT_FOUND)?;
        if self.callers.contains(&identity) {
            return Err("this module calls itself, in a cycle");
        }
        let module = match self.modules.get(&identity) {
            Some(module) => module.clone(),
            None => Arc::new(
                Module::load(&folder, self.opentofu, &self.texts, &mut self.problems)
                    .map_err(|_| NOT_FOUND)?,
            ),
        };
        if module.is_empty() && !key.is_empty() {
            return Err("the folder of this module holds no configuration");
        }
        self.modules.insert(identity.clone(), module.clone());
        let mut node = Node {
            module: module.clone(),
            directory,
            is_downloaded,
            children: BTreeMap::new(),
        };
        self.callers.push(identity);
        for (name, call) in &module.calls {
            let key = if key.is_empty() {
                name.to_string()
            } else {
                format!("{key}.{name}")
            };
            match self.child(&node, call, &key) {
                Ok(child) => _ = node.children.insert(name.clone(), child),
                Err(message) => {
                    self.misses_module = true;
                    self.problems.push(Problem {
                        span: call.header.clone(),
                        message: message.into(),
                    });
                }
            }
        }
        self.callers.pop();
        Ok(node)
    }

    fn child(&mut self, parent: &Node, call: &Block, key: &str) -> Result<Node, &'static str> {
        let source = call
            .body
            .text("source")
            .unwrap_or_default()
            .replace('\\', "/");
        if matches!(source.split('/').next(), Some("." | "..")) {
            return self.node(
                files::without_dots(&parent.directory.join(source)),
                key,
                parent.is_downloaded,
            );
        }
        let directory = self
            .installed
            .get(key)
            .ok_or("this module is not installed; run `terraform init`")?;
        self.node(files::without_dots(directory), key, true)
    }
}

fn installed(folder: &Folder) -> HashMap<String, PathBuf> {
    let text = source::read_found(&folder.data_dir().join("modules/modules.json").into())
        .unwrap_or_default();
    let manifest: Value = serde_json::from_str(&text).unwrap_or_default();
    let entry = |module: &Value| {
        let key = module["Key"].text();
        // 0.11 writes `1.net;./net|subnet;./subnet`, and names a module's folder inside its package apart.
        let key = match key.strip_prefix("1.") {
            Some(calls) => calls
                .split('|')
                .filter_map(|call| call.split(';').next())
                .collect::<Vec<_>>()
                .join("."),
            None => key.to_owned(),
        };
        (
            key,
            Path::new(&module["Dir"].text().replace('\\', "/")).join(module["Root"].text()),
        )
    };
    manifest["Modules"].items().iter().map(entry).collect()
}
