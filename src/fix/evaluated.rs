//! A configuration's values as its text gives them, whatever a plan says.

use std::rc::Rc;

use foldhash::HashMap;

use super::draft::{StoredInstances, stored_instances};
use crate::model::{Address, Configured, Value};
use crate::predict::PredictedModule;
use crate::terraform::Stored;
use crate::terraform::config::{Declared, Evaluator, Outcome, World};

/// The arguments of every instance that the configuration declares.
#[derive(Default)]
pub struct EvaluatedConfig {
    pub instances: HashMap<Address, Rc<Configured>>,
}

impl EvaluatedConfig {
    pub fn of(module: &PredictedModule<'_>) -> Self {
        let root_module = module.root_module;
        let Some(configuration) = &root_module.configuration else {
            return Self::default();
        };
        let world = AsWritten {
            stored: Stored::new(root_module),
            instances: stored_instances(module),
        };
        let evaluator = Evaluator::new(configuration, &root_module.variables, &world);
        let mut addresses = evaluator.census().instances;
        // The state knows the instances of a block that cannot be counted.
        let stored = module.stored().iter();
        addresses.extend(stored.map(|instance| instance.address().clone()));

        let mut instances = HashMap::default();
        for address in addresses {
            if let Declared::Yes(configured) = evaluator.resource(&address) {
                instances.insert(address, configured);
            }
        }
        Self { instances }
    }
}

/// The entry for an instance, which the state may hold with or without the index 0.
pub fn find<'m, T>(map: &'m HashMap<&Address, T>, address: &Address) -> Option<&'m T> {
    map.get(address).or_else(|| map.get(&address.twin()?))
}

/// Resolves a reference to the refreshed object with its arguments laid over it. A plan's values would hide the edit.
struct AsWritten<'e, 'a> {
    stored: Stored<'e>,
    instances: StoredInstances<'e, 'a>,
}

impl World for AsWritten<'_, '_> {
    fn outcome(&self, address: &Address, configured: Option<&Rc<Configured>>) -> Option<Outcome> {
        let Some(configured) = configured else {
            return self.stored.outcome(address, None);
        };
        let written = configured
            .arguments
            .iter()
            .filter(|(_, argument)| !argument.value.is_null())
            .map(|(name, argument)| (name.clone(), argument.value.clone()));
        let refreshed = find(&self.instances, address).map(|instance| &instance.refreshed);
        Some(Outcome {
            value: refreshed.unwrap_or(&Value::Null).with(written),
            is_new: refreshed.is_none(),
        })
    }

    fn is_secret(&self, _: &Address, _: &str) -> bool {
        false
    }
}
