//! Every instance that a configuration declares, in the state or not.

use std::rc::Rc;

use super::super::syntax::Block;
use super::super::tree::Node;
use super::Evaluator;
use super::module_instance::{Expansion, ModuleInstance, Presence};
use crate::model::{Address, InstanceKey, Mode, ModulePath, ModuleStep};

#[derive(Default)]
pub struct Census {
    pub instances: Vec<Address>,
    /// The blocks whose instances cannot be told.
    pub uncounted: Vec<Address>,
}

impl<'a> Evaluator<'a> {
    pub fn census(&self) -> Census {
        let mut census = Census::default();
        self.count_module(&self.root, &mut census);
        census
    }

    fn count_module(&self, module: &Rc<ModuleInstance<'a>>, census: &mut Census) {
        for (address, block) in managed(module.node, &module.path) {
            match self.keys(module, block) {
                Some(keys) => census.instances.extend(keys.into_iter().map(|key| Address {
                    key,
                    ..address.clone()
                })),
                None => census.uncounted.push(address),
            }
        }
        for (name, child) in &module.node.children {
            let Some(keys) = self.keys(module, &module.node.module.calls[name]) else {
                census.give_up(child, &below(&module.path, name, None));
                continue;
            };
            for path in keys.into_iter().map(|key| below(&module.path, name, key)) {
                match self.module(&path) {
                    Presence::Present(instance) => self.count_module(&instance, census),
                    _ => census.give_up(child, &path),
                }
            }
        }
    }

    fn keys(
        &self,
        module: &Rc<ModuleInstance<'a>>,
        block: &Block,
    ) -> Option<Vec<Option<InstanceKey>>> {
        let keys = match self.expansion(module, block) {
            Expansion::Single | Expansion::Optional { is_disabled: false } => vec![None],
            Expansion::Optional { is_disabled: true } => Vec::new(),
            Expansion::Count(count) => (0..count.filter(|_| self.spend(1))?)
                .map(InstanceKey::Index)
                .map(Some)
                .collect(),
            Expansion::ForEach(all) => all
                .parts()?
                .keys
                .as_ref()?
                .iter()
                .cloned()
                .map(InstanceKey::Name)
                .map(Some)
                .collect(),
        };
        self.spend(keys.len()).then_some(keys)
    }
}

impl Census {
    fn give_up(&mut self, node: &Node, path: &ModulePath) {
        self.uncounted
            .extend(managed(node, path).map(|(address, _)| address));
        node.children
            .iter()
            .for_each(|(name, child)| self.give_up(child, &below(path, name, None)));
    }
}

fn managed<'n>(node: &'n Node, path: &ModulePath) -> impl Iterator<Item = (Address, &'n Block)> {
    let blocks = node
        .module
        .resources
        .iter()
        .filter(|((mode, ..), _)| *mode == Mode::Managed);
    blocks.map(|((mode, type_name, name), block)| {
        (
            Address {
                module: path.clone(),
                mode: *mode,
                type_name: type_name.clone(),
                name: name.clone(),
                key: None,
            },
            block,
        )
    })
}

fn below(path: &ModulePath, name: &str, key: Option<InstanceKey>) -> ModulePath {
    ModulePath(
        path.0
            .iter()
            .cloned()
            .chain([ModuleStep {
                name: name.into(),
                key,
            }])
            .collect(),
    )
}
