//! The work that is done from the state alone while the APIs answer. Each part is used only if what they say leaves
//! its inputs as they were, so it alters no result.

use std::rc::Rc;

use super::evaluation::{Block, Evaluation};
use super::{Instance, prediction, world};
use crate::catalog::Catalog;
use crate::model::{Configured, LiveInstance, Value};
use crate::terraform::RootModule;

pub struct Provisional {
    pub(super) evaluation: Evaluation,
    /// One for each instance.
    pub(super) agreements: Vec<Option<Agreement>>,
}

/// A block, and an object in which it asks for no difference at all.
pub(super) struct Agreement {
    configured: Rc<Configured>,
    refreshed: Value,
    desired: Value,
}

impl Provisional {
    /// `None` without a configuration. `unobserved` has one entry for each of the root module's resources.
    pub fn of(
        root_module: &RootModule,
        catalog: &Catalog,
        unobserved: &[LiveInstance],
    ) -> Option<Self> {
        let configuration = root_module.configuration.as_ref()?;
        let instances = super::instances(root_module, catalog, unobserved);
        let evaluation = world::first_evaluation(root_module, configuration, &instances);
        let blocks = instances.iter().zip(&evaluation.blocks);
        let agreements = blocks.map(|(instance, block)| Agreement::of(instance, block));
        Some(Self {
            agreements: agreements.collect(),
            evaluation,
        })
    }
}

impl Agreement {
    fn of(instance: &Instance<'_>, block: &Block) -> Option<Self> {
        let Block::Declared(configured) = block else {
            return None;
        };
        // Nothing else is compared with its block.
        if !instance.audited || instance.root_module.plan.is_some() {
            return None;
        }
        let (desired, differences) = prediction::compare_with_block(instance, configured);
        differences.is_empty().then(|| Self {
            configured: Rc::clone(configured),
            refreshed: instance.refreshed.clone(),
            desired,
        })
    }

    /// The desired object, if these are still the block and the object that agree. The aliases that an API adds only
    /// explain differences, and so do not count.
    pub fn desired(&self, configured: &Rc<Configured>, refreshed: &Value) -> Option<&Value> {
        (self.configured == *configured && self.refreshed == *refreshed).then_some(&self.desired)
    }
}
