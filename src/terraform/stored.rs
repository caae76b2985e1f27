//! What references resolve to before any API is asked.

use std::cell::OnceCell;
use std::rc::Rc;

use foldhash::HashMap;

use super::RootModule;
use super::config::{Outcome, World};
use crate::model::{Address, Configured, Resource};

/// The objects as the state holds them, which is all that provider blocks may rest on.
pub struct Stored<'a> {
    pub root_module: &'a RootModule,
    index: OnceCell<HashMap<&'a Address, &'a Resource>>,
}

impl<'a> Stored<'a> {
    pub fn new(root_module: &'a RootModule) -> Self {
        Self {
            root_module,
            index: OnceCell::new(),
        }
    }

    fn get(&self, address: &Address) -> Option<&'a Resource> {
        let all = || {
            self.root_module
                .resources
                .iter()
                .chain(&self.root_module.data)
                .map(|it| (&it.address, it))
                .collect()
        };
        self.index.get_or_init(all).get(address).copied()
    }
}

impl World for Stored<'_> {
    fn outcome(&self, address: &Address, _: Option<&Rc<Configured>>) -> Option<Outcome> {
        Some(Outcome {
            value: self.get(address)?.attributes.clone(),
            is_new: false,
        })
    }

    fn is_secret(&self, address: &Address, attribute: &str) -> bool {
        self.get(address).is_some_and(|resource| {
            resource
                .sensitive
                .iter()
                .any(|path| path.root() == attribute)
        })
    }
}
