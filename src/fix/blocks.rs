//! The resource blocks of a configuration, and the instances that each one serves.

use std::collections::BTreeSet;
use std::path::PathBuf;

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};

use crate::model::Address;
use crate::terraform::config::Evaluator;
use crate::terraform::{RootModule, Stored};

/// One block in the text, however many calls of its module there are.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct BlockId {
    folder: PathBuf,
    type_name: CompactString,
    name: CompactString,
}

impl BlockId {
    pub fn of(root_module: &RootModule, address: &Address) -> Option<Self> {
        let configuration = root_module.configuration.as_ref()?;
        Some(Self {
            folder: configuration.module(&address.module)?.folder.clone(),
            type_name: address.type_name.clone(),
            name: address.name.clone(),
        })
    }
}

/// The instances that the configuration declares, in the state or not.
#[derive(Default)]
pub struct BlockInstances {
    counted: HashMap<BlockId, BTreeSet<Address>>,
    uncounted: HashSet<BlockId>,
}

impl BlockInstances {
    pub fn count(root_module: &RootModule) -> Self {
        let mut blocks = Self::default();
        let Some(configuration) = &root_module.configuration else {
            return blocks;
        };
        let stored = Stored::new(root_module);
        let census = Evaluator::new(configuration, &root_module.variables, &stored).census();
        for address in census.instances {
            if let Some(block) = BlockId::of(root_module, &address) {
                blocks.counted.entry(block).or_default().insert(address);
            }
        }
        for address in &census.uncounted {
            blocks.uncounted.extend(BlockId::of(root_module, address));
        }
        blocks
    }

    /// False too where its block cannot be counted.
    pub fn declares(&self, root_module: &RootModule, address: &Address) -> bool {
        let instances =
            BlockId::of(root_module, address).and_then(|block| self.counted.get(&block));
        instances.is_some_and(|instances| instances.contains(address))
    }

    /// `None` where a `count` or a `for_each` cannot be evaluated.
    pub fn of(&self, block: &BlockId) -> Option<Vec<&Address>> {
        let instances = self.counted.get(block).into_iter().flatten();
        (!self.uncounted.contains(block)).then(|| instances.collect())
    }
}
