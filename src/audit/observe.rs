//! Finds each resource's provider block, and asks the APIs, or a snapshot, about all stacks at once.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{HouseRules, Options, Targets};
use crate::error::Result;
use crate::files;
use crate::model::{
    Account, Context, Live, ProviderBlock, ProviderRef, Remark, Resource, Sighting,
};
use crate::predict::Bundle;
use crate::providers::{self, Group};
use crate::snapshot::Snapshot;
use crate::terraform::config::Evaluator;
use crate::terraform::{Stack, Stored};

pub enum LiveSource {
    Apis(providers::Options),
    Replay(PathBuf),
    Offline,
}

#[derive(Default)]
pub struct Seen {
    /// For each stack, one for each resource.
    pub sightings: Vec<Vec<Sighting>>,
    pub accounts: Vec<Account>,
    pub snapshot: Option<String>,
    pub remarks: Vec<Remark>,
    pub requests: usize,
    pub credentials: Vec<String>,
}

/// The resources to ask about under one provider configuration, by stack and position.
type Wanted<'s> = IndexMap<(&'s str, ProviderBlock), Vec<(usize, usize)>>;

pub fn observe(
    stacks: &[Stack],
    rules: &[Rc<HouseRules>],
    targets: &Targets,
    options: &Options,
) -> Result<Seen> {
    let mut seen = Seen::default();
    let mut wanted = Wanted::new();
    for (index, (stack, rules)) in stacks.iter().zip(rules).enumerate() {
        let mut accounts: HashMap<&ProviderRef, (usize, Arc<Context>)> = HashMap::new();
        let stored = Stored::new(stack);
        let evaluator = stack
            .configuration
            .as_ref()
            .map(|it| Evaluator::new(it, &stack.variables, &stored));
        // A deployment cannot be judged without the resource that uploads its bundle.
        let deployed = stack
            .resources
            .iter()
            .filter(|it| targets.cover(&it.address))
            .filter_map(Bundle::deployed);
        let bundles: HashSet<_> = deployed
            .map(|(kind, name)| (kind.type_name, name))
            .collect();
        let is_deployed =
            |it: &Resource| bundles.contains(&(it.type_name(), it.attributes["name"].text()));
        let mut sightings = Vec::with_capacity(stack.resources.len());
        for (position, resource) in stack.resources.iter().enumerate() {
            let name = resource.provider.name.as_str();
            let (group, context) = accounts.entry(&resource.provider).or_insert_with(|| {
                let block = provider_block(stack, evaluator.as_ref(), &resource.provider);
                seen.credentials
                    .extend(providers::credentials(name, &block, &options.environment));
                let context = providers::context(name, &block, &options.environment);
                let entry = wanted.entry((name, block));
                let group = entry.index();
                entry.or_default();
                (group, context.into())
            });
            let is_audited = rules.catalog.is_audited(name, resource.type_name());
            if is_audited && (targets.cover(&resource.address) || is_deployed(resource)) {
                wanted[*group].push((index, position));
            }
            let live = if is_audited {
                Live::Offline
            } else {
                Live::Unsupported
            };
            sightings.push(Sighting {
                observation: live.into(),
                context: Arc::clone(context),
            });
        }
        seen.sightings.push(sightings);
    }
    wanted.retain(|_, places| !places.is_empty());
    match &options.live {
        LiveSource::Offline => {}
        LiveSource::Replay(path) => seen.replay(
            stacks,
            &wanted,
            &files::display(path),
            &Snapshot::load(path)?,
        ),
        LiveSource::Apis(network) => seen.ask(stacks, &wanted, network, options)?,
    }
    Ok(seen)
}

fn provider_block(
    stack: &Stack,
    evaluator: Option<&Evaluator<'_>>,
    provider: &ProviderRef,
) -> ProviderBlock {
    match (evaluator, &stack.plan) {
        (Some(evaluator), _) => evaluator.provider(provider),
        (None, Some(plan)) => {
            let is_credential = |argument: &str| providers::is_credential(&provider.name, argument);
            plan.configuration
                .provider_block(provider, &plan.variables, is_credential)
        }
        (None, None) => ProviderBlock {
            lost: provider.alias.is_some(),
            ..ProviderBlock::default()
        },
    }
}

impl Seen {
    fn ask(
        &mut self,
        stacks: &[Stack],
        wanted: &Wanted<'_>,
        network: &providers::Options,
        options: &Options,
    ) -> Result<()> {
        let groups = wanted.iter().map(|((provider, block), places)| Group {
            provider,
            block,
            folder: &stacks[places[0].0].folder.path,
            resources: places
                .iter()
                .map(|&(stack, position)| &stacks[stack].resources[position])
                .collect(),
        });
        let outcome =
            providers::observe(&groups.collect::<Vec<_>>(), &options.environment, network)?;
        self.requests = outcome.requests;
        for (places, observed) in wanted.values().zip(outcome.groups) {
            for (&(stack, position), observation) in places.iter().zip(observed.observations) {
                self.sightings[stack][position].observation = observation;
            }
            self.accounts.extend(
                observed
                    .account
                    .filter(|account| !self.accounts.contains(account)),
            );
            let remarks: Vec<_> = observed
                .remarks
                .into_iter()
                .filter(|it| !self.remarks.contains(it))
                .collect();
            self.remarks.extend(remarks);
        }
        Ok(())
    }

    fn replay(&mut self, stacks: &[Stack], wanted: &Wanted<'_>, name: &str, snapshot: &Snapshot) {
        let read = snapshot.reader();
        let mut contexts = HashMap::new();
        for &(stack, position) in wanted.values().flatten() {
            let (resource, sighting) = (
                &stacks[stack].resources[position],
                &mut self.sightings[stack][position],
            );
            match read(resource) {
                Some(recorded) => {
                    contexts.insert((stack, &resource.provider), Arc::clone(&recorded.context));
                    *sighting = recorded;
                }
                None => {
                    sighting.observation.live =
                        Live::Unreadable(format!("{name} does not hold it; record again"))
                }
            }
        }
        // What the settings were holds for the resources that were not looked up too.
        for (index, (stack, sightings)) in stacks.iter().zip(&mut self.sightings).enumerate() {
            for (resource, sighting) in stack.resources.iter().zip(sightings) {
                if let Some(context) = contexts.get(&(index, &resource.provider)) {
                    sighting.context = Arc::clone(context);
                }
            }
        }
        self.accounts.clone_from(&snapshot.accounts);
        self.snapshot = Some(format!("{name} of {}", snapshot.recorded_at));
    }
}
