//! The configuration as one round of edits finds it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;

use super::SkipReason;
use super::guard::Guard;
use crate::model::{Address, ModulePath};
use crate::predict::{Instance, PredictedModule};
use crate::terraform::RootModule;
use crate::terraform::config::syntax::Block;
use crate::terraform::config::{Configuration, Module, words};

/// How often each pair of words, such as `local` and `ports`, stands in a module.
type Mentions<'d> = HashMap<[&'d str; 2], usize>;

pub type Subjects<'e, 'a> = HashMap<&'e Address, &'e Instance<'a>>;

pub struct Draft<'d, 'a> {
    pub root_module: &'d RootModule,
    pub configuration: &'d Configuration,
    pub guard: &'d Guard<'d>,
    pub instances: Subjects<'d, 'a>,
    mentions: RefCell<HashMap<&'d Path, Mentions<'d>>>,
}

impl<'d, 'a> Draft<'d, 'a> {
    pub fn new(module: &'d PredictedModule<'a>, guard: &'d Guard<'d>) -> Option<Self> {
        let instances = instances(module);
        let configuration = module.root_module.configuration.as_ref()?;
        Some(Self {
            root_module: module.root_module,
            configuration,
            guard,
            instances,
            mentions: RefCell::default(),
        })
    }

    /// The block of a resource, unless other files have a say in it.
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
        self.guard.admit_file(file)?;
        self.root_module
            .text(file)
            .ok_or_else(|| "its file was not read".into())
    }

    /// Counts in the text, since the tree leaves out some kinds of block. A comment can only make the count too high.
    pub fn mentions(&self, module: &'d Module, name: [&'d str; 2]) -> usize {
        let count = || {
            let mut mentions = Mentions::new();
            let named = module
                .texts
                .values()
                .flat_map(|text| pairs(text))
                .filter(|[it, _]| ["local", "var"].contains(it));
            named.for_each(|pair| *mentions.entry(pair).or_default() += 1);
            mentions
        };
        self.mentions
            .borrow_mut()
            .entry(&module.folder)
            .or_insert_with(count)
            .get(&name)
            .copied()
            .unwrap_or_default()
    }
}

pub fn instances<'e, 'a>(module: &'e PredictedModule<'a>) -> Subjects<'e, 'a> {
    module
        .stored()
        .iter()
        .map(|instance| (instance.address(), instance))
        .collect()
}

/// Each word with the next, which covers every reference in the text.
pub fn pairs(text: &str) -> impl Iterator<Item = [&str; 2]> {
    words(text).zip(words(text).skip(1)).map(Into::into)
}
