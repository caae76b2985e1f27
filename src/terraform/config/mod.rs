//! The `.tf` files of a folder, and their evaluation.

mod eval;
mod json;
mod locate;
mod module;
mod native;
mod source;
pub mod syntax;
#[cfg(test)]
mod tests;
mod tree;
mod variables;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

pub use eval::{Declared, Evaluator, Outcome, World, is_secret};
pub use module::Module;
pub use native::parse_body;
pub use source::{is_json, is_override, words};
pub use variables::{Assignment, Origin, VariableOptions, Variables};

use self::syntax::Block;
use self::tree::Node;
use super::folder::Folder;
use crate::model::{Address, AttributePath, ModulePath, Span};

/// Decoded files, by the paths that spans hold.
pub type Texts = BTreeMap<Arc<Path>, Arc<str>>;

/// A root module and all that it calls, parsed.
#[derive(Debug)]
pub struct Configuration {
    folder: Folder,
    opentofu: bool,
    root: Node,
    /// Each folder once, however often it is called.
    modules: Vec<Arc<Module>>,
    problems: Vec<Problem>,
    is_complete: bool,
}

/// Something that the audit had to go on without. The message never quotes a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub span: Span,
    pub message: String,
}

impl Problem {
    fn at(file: &Arc<Path>, offset: usize, message: impl Into<String>) -> Self {
        Self {
            span: Span {
                file: file.clone(),
                range: offset..offset,
            },
            message: message.into(),
        }
    }
}

impl Configuration {
    /// A bad file becomes a [`Problem`], and the rest is used. With `opentofu`, `x.tofu` hides `x.tf`.
    pub fn load(folder: &Folder, opentofu: bool) -> Self {
        tree::load(folder, opentofu, &[], &Texts::new())
    }

    /// The configuration as it would be if some of its files had these texts.
    pub fn edited(&self, texts: &Texts) -> Self {
        tree::load(&self.folder, self.opentofu, &self.modules, texts)
    }

    /// The root folder holds no configuration file.
    pub fn is_empty(&self) -> bool {
        self.root.module.is_empty()
    }

    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Every file parsed, and every called module was found.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// A block exists for the address, whatever its keys.
    pub fn declares(&self, address: &Address) -> bool {
        self.block(address).is_some()
    }

    /// There is a `moved` or `removed` block.
    pub fn moves_resources(&self) -> bool {
        self.modules.iter().any(|module| module.moves_resources)
    }

    /// The state is kept somewhere other than in a local file.
    pub fn has_backend(&self) -> bool {
        self.root.module.has_backend
    }

    /// What all modules ask of a provider, named by the last part of its source address.
    pub fn version_constraints(&self, provider: &str) -> Vec<String> {
        let constraints = self.modules.iter().flat_map(|module| {
            let required = module
                .requirements
                .values()
                .filter(|required| required.name == provider);
            let blocks = module
                .providers
                .values()
                .filter(|block| module.provider_name(block.label()) == provider);
            let required = required.filter_map(|required| required.version.as_deref());
            required.chain(blocks.filter_map(|block| block.body.text("version")))
        });
        constraints.map(String::from).collect()
    }

    /// What all modules ask of Terraform itself.
    pub fn required_versions(&self) -> Vec<String> {
        self.modules
            .iter()
            .flat_map(|module| module.required_versions.clone())
            .collect()
    }

    pub fn is_overridden(&self, address: &Address) -> bool {
        self.node(&address.module)
            .is_some_and(|node| node.module.is_overridden(address))
    }

    /// Its module, or one above it, is not a local path.
    pub fn is_downloaded(&self, address: &Address) -> bool {
        self.node(&address.module)
            .is_some_and(|node| node.is_downloaded)
    }

    pub fn module(&self, path: &ModulePath) -> Option<&Module> {
        Some(&self.node(path)?.module)
    }

    pub fn modules(&self) -> impl Iterator<Item = &Module> {
        self.modules.iter().map(AsRef::as_ref)
    }

    /// The deepest part of `path` that is written out: a value, or a block's header.
    pub fn locate(&self, address: &Address, path: Option<&AttributePath>) -> Option<Span> {
        Some(locate::in_block(
            self.block(address)?,
            path.map_or(&[], AttributePath::steps),
        ))
    }

    /// The decoded text that spans index into.
    pub fn text(&self, file: &Path) -> Option<&str> {
        self.modules
            .iter()
            .find_map(|module| module.texts.get(file))
            .map(AsRef::as_ref)
    }

    fn node(&self, path: &ModulePath) -> Option<&Node> {
        path.0
            .iter()
            .try_fold(&self.root, |node, step| node.children.get(&step.name))
    }

    pub fn block(&self, address: &Address) -> Option<&Block> {
        self.node(&address.module)?.module.resource(address)
    }
}
