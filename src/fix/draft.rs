//! The configuration that one round of edits is drafted against.

use std::cell::RefCell;
use std::path::Path;

use foldhash::HashMap;

use super::guard::Guard;
use super::skip::SkipReason;
use crate::model::{Address, ModulePath};
use crate::predict::{Instance, PredictedModule};
use crate::terraform::RootModule;
use crate::terraform::config::syntax::Block;
use crate::terraform::config::{Configuration, Module, words};

/// How often each pair of words, such as `local` and `ports`, stands in a module.
type Mentions<'d> = HashMap<[&'d str; 2], usize>;

pub type StoredInstances<'e, 'a> = HashMap<&'e Address, &'e Instance<'a>>;

pub struct Draft<'d, 'a> {
    pub predicted: &'d PredictedModule<'a>,
    pub root_module: &'d RootModule,
    pub configuration: &'d Configuration,
    pub guard: &'d Guard<'d>,
    pub instances: StoredInstances<'d, 'a>,
    mentions: RefCell<HashMap<&'d Path, Mentions<'d>>>,
}

impl<'d, 'a> Draft<'d, 'a> {
    pub fn new(module: &'d PredictedModule<'a>, guard: &'d Guard<'d>) -> Option<Self> {
        let instances = stored_instances(module);
        let configuration = module.root_module.configuration.as_ref()?;
        Some(Self {
            predicted: module,
            root_module: module.root_module,
            configuration,
            guard,
            instances,
            mentions: RefCell::default(),
        })
    }

    /// The block of a resource, if it may be edited and no override file changes it.
    pub fn block(&self, address: &Address) -> Result<&'d Block, SkipReason> {
        let block = self
            .configuration
            .block(address)
            .ok_or("its block was not found")?;
        if self.configuration.is_downloaded(address) {
            Err("its module is downloaded, so the edit belongs in that module's source".into())
        } else if self.configuration.is_overridden(address) {
            Err("an override file changes its block".into())
        } else {
            self.text(&block.header.file).map(|_| block)
        }
    }

    pub fn module(&self, path: &ModulePath) -> Result<&'d Module, SkipReason> {
        let module = self
            .configuration
            .module(path)
            .filter(|module| module.is_parsed());
        module.ok_or_else(|| "a file of its module does not parse".into())
    }

    /// The text of a file that may be edited.
    pub fn text(&self, file: &Path) -> Result<&'d str, SkipReason> {
        self.guard.check_file(file)?;
        self.root_module
            .text(file)
            .ok_or_else(|| "its file was not read".into())
    }

    /// How often a module names a local or a variable.
    pub fn mentions(&self, module: &'d Module, name: [&'d str; 2]) -> usize {
        let mut by_folder = self.mentions.borrow_mut();
        let mentions = by_folder
            .entry(&module.folder)
            .or_insert_with(|| count_mentions(module));
        mentions.get(&name).copied().unwrap_or_default()
    }
}

/// Counts in the text, since the syntax tree leaves out some kinds of block. A comment can only make a count too high.
fn count_mentions(module: &Module) -> Mentions<'_> {
    let mut mentions = Mentions::default();
    for pair in module.texts.values().flat_map(|text| word_pairs(text)) {
        if matches!(pair, ["local" | "var", _]) {
            *mentions.entry(pair).or_default() += 1;
        }
    }
    mentions
}

pub fn stored_instances<'e, 'a>(module: &'e PredictedModule<'a>) -> StoredInstances<'e, 'a> {
    module
        .stored()
        .iter()
        .map(|instance| (instance.address(), instance))
        .collect()
}

/// Each word with the next, which covers every reference in the text.
pub fn word_pairs(text: &str) -> impl Iterator<Item = [&str; 2]> {
    words(text).zip(words(text).skip(1)).map(Into::into)
}
