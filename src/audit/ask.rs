//! Asks the APIs about all root modules at once, and uses the wait.

use std::sync::Arc;

use foldhash::HashMap;

use super::Options;
use super::observe::{LiveResults, Wanted};
use crate::catalog::Catalog;
use crate::error::Result;
use crate::model::LiveInstance;
use crate::parallel;
use crate::predict::{self, Provisional};
use crate::providers::{self, Group, Outcome};
use crate::terraform::RootModule;

pub struct Questions<'a> {
    pub root_modules: &'a [RootModule],
    /// One for each root module.
    pub catalogs: Vec<&'a Catalog>,
    pub wanted: &'a Wanted<'a>,
    pub network: &'a providers::Options,
    pub options: &'a Options,
}

impl Questions<'_> {
    /// `live` holds an instance for each resource, yet without its observation.
    pub fn answer_into(&self, live: &mut LiveResults) -> Result<()> {
        let unobserved = &live.live_instances;
        let (outcome, provisional) = if self.wanted.is_empty() {
            (self.ask(unobserved), HashMap::default())
        } else {
            parallel::join(|| self.ask(unobserved), || self.provisional(unobserved))
        };
        live.provisional = provisional;
        self.record(outcome?, live);
        Ok(())
    }

    fn ask(&self, unobserved: &[Vec<LiveInstance>]) -> Result<Outcome> {
        let (root_modules, wanted) = (self.root_modules, self.wanted);
        let all_managed: Vec<_> = root_modules
            .iter()
            .flat_map(|root_module| &root_module.resources)
            .collect();
        let drift_tests: Vec<_> = wanted
            .values()
            .map(|places| {
                let (root_module, position) = places[0];
                let context = Arc::clone(&unobserved[root_module][position].context);
                predict::drift_test(self.catalogs[root_module], context)
            })
            .collect();
        let groups =
            wanted
                .iter()
                .zip(&drift_tests)
                .map(|(((provider, block, _), places), has_drifted)| Group {
                    all_managed: self.options.unmanaged.then_some(&all_managed),
                    has_drifted,
                    provider,
                    block,
                    folders: places
                        .iter()
                        .map(|&(root_module, _)| root_modules[root_module].folder.path.as_path())
                        .collect(),
                    resources: places
                        .iter()
                        .map(|&(root_module, position)| {
                            &root_modules[root_module].resources[position]
                        })
                        .collect(),
                });
        providers::observe(
            &groups.collect::<Vec<_>>(),
            &self.options.environment,
            self.network,
        )
    }

    fn provisional(&self, unobserved: &[Vec<LiveInstance>]) -> HashMap<usize, Provisional> {
        let of = |(index, root_module): (usize, _)| {
            let provisional =
                Provisional::of(root_module, self.catalogs[index], &unobserved[index]);
            Some((index, provisional?))
        };
        self.root_modules
            .iter()
            .enumerate()
            .filter_map(of)
            .collect()
    }

    fn record(&self, outcome: Outcome, live: &mut LiveResults) {
        live.requests = outcome.requests;
        for (places, observed) in self.wanted.values().zip(outcome.groups) {
            for (&(root_module, position), observation) in places.iter().zip(observed.observations)
            {
                live.live_instances[root_module][position].observation = observation;
            }
            for object in observed.unmanaged {
                live.unmanaged.entry(object).or_insert(places[0].0);
            }
            live.failed_listings.extend(observed.failed_listings);
            live.accounts.extend(
                observed
                    .account
                    .filter(|account| !live.accounts.contains(account)),
            );
            let remarks: Vec<_> = observed
                .remarks
                .into_iter()
                .filter(|it| !live.remarks.contains(it))
                .collect();
            live.remarks.extend(remarks);
        }
    }
}
