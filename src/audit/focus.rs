//! An audit of one resource, which asks the APIs about nothing that it can do without.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::{Audit, LiveSource, Options, Targets, observe};
use crate::error::Result;
use crate::model::{Address, Pattern, Value};
use crate::predict::PredictedModule;
use crate::terraform::{Inputs, RootModule};

impl Audit {
    /// An instance that a plan only creates joins its root module, with null for its attributes.
    pub fn about(
        address: &Address,
        mut root_modules: Vec<RootModule>,
        options: &Options,
    ) -> Result<Self> {
        let is_stored = |root_module: &RootModule| {
            root_module
                .resources
                .iter()
                .any(|resource| resource.address == *address)
        };
        let exists = root_modules.iter().any(is_stored);
        for root_module in root_modules.iter_mut().filter(|_| !exists) {
            let created = root_module
                .plan
                .as_ref()
                .and_then(|plan| plan.changes.get(address));
            root_module
                .resources
                .extend(created.map(|created| created.resource(address, Value::Null)));
        }
        let offline = Options {
            inputs: Inputs::default(),
            live: LiveSource::Offline,
            targets: vec![exactly(address)],
            unmanaged: false,
            settings: options.settings.clone(),
            environment: options.environment.clone(),
        };
        let mut audit = Self::of(root_modules, &offline)?;
        if exists {
            let needed = audit
                .modules()
                .iter()
                .flat_map(|module| with_upstream(module, address))
                .collect();
            audit.live = observe::observe(
                &audit.root_modules,
                &audit.loaded_settings,
                &Targets(needed),
                options,
            )?;
        }
        Ok(audit)
    }
}

/// Without a plan, what becomes of a resource depends on what has become of all that it rests on.
fn with_upstream(module: &PredictedModule<'_>, address: &Address) -> Vec<Pattern> {
    if module.root_module.plan.is_some() {
        return vec![exactly(address)];
    }
    let instances = &module.instances;
    let mut blocks: HashMap<_, Vec<_>> = HashMap::new();
    for (position, instance) in instances.iter().enumerate() {
        blocks
            .entry(instance.address().block())
            .or_default()
            .push(position);
    }
    let mut needed = IndexSet::<_>::from_iter(
        instances
            .iter()
            .position(|instance| instance.address() == address),
    );
    let mut done = 0;
    while let Some(&position) = needed.get_index(done) {
        if let Some(configured) = &instances[position].prediction.configured {
            let references = configured
                .arguments
                .values()
                .flat_map(|argument| &argument.references);
            for named in references
                .chain(&configured.lifecycle.replace_triggered_by)
                .map(|it| &it.address)
            {
                let in_block = blocks.get(&named.block()).into_iter().flatten();
                let is_meant = |other: &Address| {
                    other.module == named.module && (named.key.is_none() || other.key == named.key)
                };
                needed.extend(in_block.filter(|&&it| is_meant(instances[it].address())));
            }
        }
        needed.extend(
            module
                .links
                .iter()
                .filter(|link| link.child == position)
                .map(|link| link.parent),
        );
        done += 1;
    }
    needed
        .into_iter()
        .map(|position| exactly(instances[position].address()))
        .collect()
}

fn exactly(address: &Address) -> Pattern {
    address.to_string().as_str().into()
}
