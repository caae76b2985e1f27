//! Finds each resource's provider block, and takes what is live from the APIs or from a snapshot.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::ask::Questions;
use super::{LoadedSettings, Options, Targets};
use crate::error::Result;
use crate::files;
use crate::model::{
    Account, Connection, Context, Live, LiveInstance, ProviderBlock, ProviderRef, Remark,
    UnmanagedObject, Value,
};
use crate::predict::Provisional;
use crate::snapshot::Snapshot;
use crate::terraform::config::Evaluator;
use crate::terraform::{Plan, RootModule, Stored};
use crate::{providers, quirks};

#[derive(Clone)]
pub enum LiveSource {
    Apis(providers::Options),
    Replay(PathBuf),
    Offline,
}

#[derive(Default)]
pub struct LiveResults {
    /// For each root module, one for each resource.
    pub live_instances: Vec<Vec<LiveInstance>>,
    /// What was worked out during the wait for the APIs, by the position of its root module.
    pub provisional: HashMap<usize, Provisional>,
    pub accounts: Vec<Account>,
    pub snapshot: Option<String>,
    pub remarks: Vec<Remark>,
    pub requests: usize,
    pub credentials: Vec<String>,
    /// Each with the first root module whose provider configuration listed it.
    pub unmanaged: BTreeMap<UnmanagedObject, usize>,
    pub failed_listings: Vec<String>,
}

/// The resources to ask about under one provider configuration, by root module and position.
pub(super) type Wanted<'s> = IndexMap<(&'s str, ProviderBlock, KeyFiles), Vec<(usize, usize)>>;
/// The files that a provider block names. One relative path may mean another account in each folder.
type KeyFiles = Vec<PathBuf>;

pub fn observe(
    root_modules: &[RootModule],
    rules: &[Rc<LoadedSettings>],
    targets: &Targets,
    options: &Options,
) -> Result<LiveResults> {
    let mut live = LiveResults::default();
    let mut wanted = Wanted::new();
    for (index, (root_module, rules)) in root_modules.iter().zip(rules).enumerate() {
        let mut accounts: HashMap<&ProviderRef, (usize, Arc<Context>, Arc<Connection>)> =
            HashMap::default();
        let stored = Stored::new(root_module);
        let evaluator = root_module
            .configuration
            .as_ref()
            .map(|it| Evaluator::new(it, &root_module.variables, &stored));
        let targeted = root_module
            .resources
            .iter()
            .filter(|resource| targets.cover(&resource.address));
        let is_needed = quirks::needed_to_judge(targeted);
        let mut live_instances = Vec::with_capacity(root_module.resources.len());
        for (position, resource) in root_module.resources.iter().enumerate() {
            let name = resource.provider.name.as_str();
            let (group, context, connection) =
                accounts.entry(&resource.provider).or_insert_with(|| {
                    let block = provider_block(root_module, evaluator.as_ref(), &resource.provider);
                    live.credentials.extend(providers::credentials(
                        name,
                        &block,
                        &options.environment,
                    ));
                    let context = providers::context(name, &block, &options.environment);
                    let is_seen = evaluator.is_some() || root_module.plan.is_some();
                    let seen = is_seen.then_some(&block);
                    let connection = rules.catalog.connection(name, seen, &options.environment);
                    let key_files = key_files(&block, &root_module.folder.path);
                    let entry = wanted.entry((name, block, key_files));
                    let group = entry.index();
                    entry.or_default();
                    (group, context.into(), connection.into())
                });
            let is_audited = rules.catalog.is_audited(name, resource.type_name());
            if is_audited && (targets.cover(&resource.address) || is_needed(resource)) {
                wanted[*group].push((index, position));
            }
            let live = if is_audited {
                Live::Offline
            } else {
                Live::Unsupported
            };
            let is_open = |plan: &Plan| plan.configuration.leaves_provider_open(resource);
            let connection = match !root_module.names_aliases
                && root_module.plan.as_ref().is_some_and(is_open)
            {
                true => Arc::new(Connection {
                    is_one_of_several: true,
                    ..rules.catalog.connection(name, None, &options.environment)
                }),
                false => Arc::clone(connection),
            };
            live_instances.push(LiveInstance {
                observation: live.into(),
                context: Arc::clone(context),
                connection,
            });
        }
        live.live_instances.push(live_instances);
    }
    wanted.retain(|_, places| !places.is_empty());
    match &options.live {
        LiveSource::Offline => {}
        LiveSource::Replay(path) => live.replay(
            root_modules,
            &wanted,
            &files::display(path),
            &Snapshot::load(path)?,
        ),
        LiveSource::Apis(network) => {
            let questions = Questions {
                root_modules,
                catalogs: rules.iter().map(|rules| &rules.catalog).collect(),
                wanted: &wanted,
                network,
                options,
            };
            questions.answer_into(&mut live)?;
        }
    }
    Ok(live)
}

fn key_files(block: &ProviderBlock, folder: &Path) -> KeyFiles {
    let texts = block.arguments.values().filter_map(Value::as_str);
    let files = texts
        .map(|text| folder.join(text))
        .filter(|path| path.is_file());
    files.filter_map(|file| file.canonicalize().ok()).collect()
}

fn provider_block(
    root_module: &RootModule,
    evaluator: Option<&Evaluator<'_>>,
    provider: &ProviderRef,
) -> ProviderBlock {
    match (evaluator, &root_module.plan) {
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

impl LiveResults {
    fn replay(
        &mut self,
        root_modules: &[RootModule],
        wanted: &Wanted<'_>,
        name: &str,
        snapshot: &Snapshot,
    ) {
        let read = snapshot.reader();
        let mut contexts = HashMap::default();
        for &(root_module, position) in wanted.values().flatten() {
            let (resource, live_instance) = (
                &root_modules[root_module].resources[position],
                &mut self.live_instances[root_module][position],
            );
            match read(resource) {
                Some(recorded) => {
                    contexts.insert(
                        (root_module, &resource.provider),
                        Arc::clone(&recorded.context),
                    );
                    live_instance.observation = recorded.observation;
                }
                None => {
                    live_instance.observation.live =
                        Live::Unreadable(format!("{name} does not hold it; record again"))
                }
            }
        }
        // What the settings were holds for the resources that were not looked up too.
        for (index, (root_module, live_instances)) in root_modules
            .iter()
            .zip(&mut self.live_instances)
            .enumerate()
        {
            for (resource, live_instance) in root_module.resources.iter().zip(live_instances) {
                if let Some(context) = contexts.get(&(index, &resource.provider)) {
                    live_instance.context = Arc::clone(context);
                }
            }
        }
        self.accounts.clone_from(&snapshot.accounts);
        self.snapshot = Some(format!("{name} of {}", snapshot.recorded_at));
    }
}
