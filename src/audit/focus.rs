//! An audit of one resource, which asks the APIs about nothing that it can do without.

use super::{Audit, LiveSource, Options, Targets, observe};
use crate::error::Result;
use crate::graph::Graph;
use crate::model::{Address, Pattern};
use crate::terraform::RootModule;

impl Audit {
    pub fn about(
        address: &Address,
        root_modules: Vec<RootModule>,
        options: &Options,
    ) -> Result<Self> {
        let offline = Options {
            inputs: options.inputs.clone(),
            history: options.history.clone(),
            live: LiveSource::Offline,
            targets: vec![exactly(address)],
            unmanaged: false,
            settings: options.settings.clone(),
            environment: options.environment.clone(),
        };
        let mut audit = Self::of(root_modules, &offline)?;
        let needed = needed(&Graph::new(&audit.modules()), address);
        if !needed.is_empty() {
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
fn needed(graph: &Graph<'_, '_>, address: &Address) -> Vec<Pattern> {
    let mut needed = Vec::new();
    for id in graph
        .ids()
        .filter(|&id| graph[id].is_stored() && graph[id].address() == address)
    {
        if graph[id].root_module.plan.is_some() {
            needed.push(exactly(address));
        } else {
            needed.extend(
                graph
                    .with_upstream(id)
                    .map(|id| exactly(graph[id].address())),
            );
        }
    }
    needed
}

fn exactly(address: &Address) -> Pattern {
    address.to_string().as_str().into()
}
