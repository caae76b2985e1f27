//! Finds the provider block of each resource, where the state does not name it.

use super::config::Evaluator;
use super::{RootModule, Stored};
use crate::model::Resource;

impl RootModule {
    /// The output of `show -json` does not say which provider block serves a resource, but a configuration does.
    pub(super) fn resolve_aliases(&mut self) {
        if self.names_aliases {
            return;
        }
        let providers: Vec<_> = {
            let stored = Stored::new(self);
            let evaluator = self
                .configuration
                .as_ref()
                .map(|it| Evaluator::new(it, &self.variables, &stored));
            let provider = |Resource { address, .. }: &Resource| {
                let outlined = || self.plan.as_ref()?.configuration.provider_of(address);
                evaluator
                    .as_ref()
                    .and_then(|evaluator| evaluator.provider_of(address))
                    .or_else(outlined)
            };
            self.resources.iter().map(provider).collect()
        };
        for (resource, provider) in self.resources.iter_mut().zip(providers) {
            if let Some(provider) = provider {
                resource.provider = provider;
            }
        }
    }
}
