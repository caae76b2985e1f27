//! What the rest of the program asks of a parsed configuration.

use std::path::Path;
use std::sync::Arc;

use super::syntax::Block;
use super::tree::{self, Node, Tree};
use super::{Module, Problem, Texts, locate};
use crate::model::{Action, Address, AttributePath, ModulePath, Span};
use crate::terraform::backend::Backend;
use crate::terraform::folder::Folder;

/// Terraform refuses a cycle of `moved` blocks, so only a faulty configuration gets this far.
const MOST_MOVES: usize = 100;

/// A root module and all that it calls, parsed.
#[derive(Clone, Debug)]
pub struct Configuration {
    pub(super) folder: Folder,
    opentofu: bool,
    pub(super) root: Node,
    /// Each folder once, however often it is called.
    modules: Vec<Arc<Module>>,
    problems: Vec<Problem>,
    is_complete: bool,
}

impl Configuration {
    /// A bad file becomes a [`Problem`], and the rest is used. With `opentofu`, `x.tofu` hides `x.tf`.
    pub fn load(folder: &Folder, opentofu: bool) -> Self {
        Self::of(
            folder,
            opentofu,
            tree::load(folder, opentofu, &[], &Texts::new()),
        )
    }

    fn of(folder: &Folder, opentofu: bool, tree: Tree) -> Self {
        Self {
            folder: folder.clone(),
            opentofu,
            root: tree.root,
            modules: tree.modules,
            problems: tree.problems,
            is_complete: tree.is_complete,
        }
    }

    /// The configuration as it would be if some of its files had these texts.
    pub fn edited(&self, texts: &Texts) -> Self {
        let tree = tree::load(&self.folder, self.opentofu, &self.modules, texts);
        Self::of(&self.folder, self.opentofu, tree)
    }

    pub fn in_workspace(&self, workspace: &str) -> Self {
        let mut configuration = self.clone();
        workspace.clone_into(&mut configuration.folder.workspace);
        configuration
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

    /// Where `moved` blocks take a stored instance, if any names it.
    pub fn moved_address(&self, address: &Address) -> Option<Address> {
        let next = |address: &Address| {
            let mut modules = self.enclosing_modules(address).enumerate();
            modules.find_map(|(depth, (module, relative))| {
                let mut moved = module.moves.next_address(&relative)?;
                let above = address.module.0[..depth].iter().cloned();
                moved.module.0.splice(..0, above);
                Some(moved)
            })
        };
        let chain = std::iter::successors(next(address), next);
        chain.take(MOST_MOVES).last()
    }

    /// What apply does with a stored instance that no block declares: `Delete` or `Forget`. `None` where a block
    /// that could not be read may spare it.
    pub fn action_if_undeclared(&self, address: &Address) -> Option<Action> {
        let mut action = Action::Delete;
        for (module, relative) in self.enclosing_modules(address) {
            if module.moves.has_unreadable_block {
                return None;
            }
            // With no `lifecycle` block, Terraform destroys and OpenTofu forgets.
            let removal = module.moves.removal(&relative);
            if removal.is_some_and(|removal| !removal.destroy.unwrap_or(!self.opentofu)) {
                action = Action::Forget;
            }
        }
        Some(action)
    }

    /// Whether a `moved` or `removed` block names the address, or a module above it.
    pub fn moves_or_removes(&self, address: &Address) -> bool {
        self.enclosing_modules(address).any(|(module, relative)| {
            module.moves.next_address(&relative).is_some()
                || module.moves.removal(&relative).is_some()
        })
    }

    /// The modules from the root down to the address, each with the address as that module writes it.
    pub fn enclosing_modules(&self, address: &Address) -> impl Iterator<Item = (&Module, Address)> {
        let steps = &address.module.0;
        (0..=steps.len()).map_while(move |depth| {
            let (above, below) = steps.split_at(depth);
            let relative = Address {
                module: ModulePath(below.to_vec()),
                ..address.clone()
            };
            Some((self.module(&ModulePath(above.to_vec()))?, relative))
        })
    }

    pub fn backend(&self) -> &Backend {
        &self.root.module.backend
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
