//! One root module's state, plan and configuration, brought together.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use semver::Version;

use super::config::{Configuration, Texts, Variables};
use super::document::Named;
use super::folder::Folder;
use super::{Plan, State};
use crate::model::{Action, Address, Change, Mode, Remark, Resource, Source, Value};
use crate::phrase::{count, place};

#[derive(Debug)]
pub struct RootModule {
    pub source: Source,
    pub folder: Folder,
    /// Where Terraform runs, which under a wrapper is not where the configuration is.
    pub working_dir: Folder,
    /// As they were stored before any refresh, at the addresses that the plan moves them to.
    pub resources: Vec<Resource>,
    /// How many of them are in the state. The others are known only as objects that the plan's refresh found gone.
    pub listed: usize,
    pub data: Vec<Resource>,
    /// The values of sensitive outputs.
    pub secrets: Vec<Value>,
    /// Its resources say which provider block serves them.
    pub names_aliases: bool,
    pub opentofu: bool,
    /// The release of Terraform that made the plan, or else the state.
    pub written_by: Option<Version>,
    pub plan: Option<Plan>,
    pub configuration: Option<Configuration>,
    pub variables: Variables,
    /// Those that are known exactly, by provider.
    pub provider_versions: BTreeMap<String, Version>,
    pub remarks: Vec<Remark>,
}

impl RootModule {
    /// One root module; or one of each, where the plan was not made from the state.
    pub(super) fn pair(
        folder: &Folder,
        state: Option<Named<State>>,
        plan: Option<Named<Plan>>,
    ) -> Vec<Self> {
        let state = state.map(|Named { name, document }| {
            Self::new(
                folder,
                Source {
                    name: name.clone(),
                    state: Some(name),
                    ..Source::default()
                },
                document,
            )
        });
        match (state, plan.map(|plan| Self::of_plan(folder, plan))) {
            (Some(state), Some(plan)) => state.joined(plan),
            (state, plan) => state.into_iter().chain(plan).collect(),
        }
    }

    fn new(folder: &Folder, source: Source, state: State) -> Self {
        let State {
            resources,
            data,
            secrets,
            names_aliases,
            opentofu,
            written_by,
            placeholder,
        } = state;
        let stand_in = source.state.iter().filter(|_| placeholder).map(|name| {
            Remark::warning(format!(
                "{name} is what Terraform prints where it finds no state; check the workspace"
            ))
        });
        let remarks = stand_in.collect();
        Self {
            source,
            folder: folder.clone(),
            working_dir: folder.clone(),
            listed: resources.len(),
            resources,
            data,
            secrets,
            names_aliases,
            opentofu,
            written_by,
            plan: None,
            configuration: None,
            variables: Variables::default(),
            provider_versions: BTreeMap::new(),
            remarks,
        }
    }

    fn of_plan(
        folder: &Folder,
        Named {
            name,
            document: mut plan,
        }: Named<Plan>,
    ) -> Self {
        let source = Source {
            name: name.clone(),
            plan: Some(name),
            plan_errored: plan.errored,
            ..Source::default()
        };
        let mut root_module = Self::new(folder, source, std::mem::take(&mut plan.prior));
        for resource in &mut root_module.resources {
            if let Some(stored) = plan
                .changes
                .get(&resource.address)
                .and_then(|it| it.change.before_refresh.as_ref())
            {
                resource.attributes = stored.clone();
            }
        }
        let held: HashSet<_> = root_module
            .resources
            .iter()
            .map(|resource| &resource.address)
            .collect();
        let gone = plan
            .changes
            .iter()
            .filter(|(address, it)| it.change.gone && !held.contains(address));
        let gone = gone.filter_map(|(address, it)| {
            Some(it.resource(address, it.change.before_refresh.clone()?))
        });
        let mut gone: Vec<_> = gone.collect();
        gone.sort_by(|a, b| a.address.cmp(&b.address));
        root_module.resources.extend(gone);
        if plan.partial && !plan.errored {
            let message = "is partial, as after -target or -refresh-only: what it leaves out has no planned change to judge";
            root_module.remarks.push(Remark::warning(format!(
                "the plan in {} {message}",
                place(&root_module.source.name)
            )));
        }
        Self {
            plan: Some(plan),
            ..root_module
        }
    }

    /// A plan holds no lineage, so only addresses and IDs tie it to a state.
    fn joined(mut self, mut planned: Self) -> Vec<Self> {
        let stored: HashMap<_, _> = self
            .resources
            .iter()
            .enumerate()
            .map(|(at, it)| (&it.address, at))
            .collect();
        let origin = |resource: &Resource| {
            let moved_from = planned
                .change(&resource.address)
                .and_then(|change| change.previous_address.clone());
            let mut addresses = [
                moved_from,
                Some(resource.address.clone()),
                resource.address.twin(),
            ]
            .into_iter();
            addresses.find_map(|address| stored.get(&address?).copied())
        };
        let origins: Vec<_> = planned.resources.iter().map(origin).collect();
        let is_same = |at: usize, resource: &Resource| self.resources[at].id() == resource.id();
        let pairs = || {
            origins
                .iter()
                .zip(&planned.resources)
                .filter_map(|(at, resource)| Some(((*at)?, resource)))
        };
        let (shared, agreeing) = (
            pairs().count(),
            pairs()
                .filter(|(at, resource)| is_same(*at, resource))
                .count(),
        );
        let (state_name, plan_name) = (place(&self.source.name), place(&planned.source.name));
        if agreeing * 2 < shared
            || agreeing == 0 && !self.resources.is_empty() && !planned.resources.is_empty()
        {
            let message = format!(
                "the plan in {plan_name} does not belong to the state in {state_name}, so each was audited alone"
            );
            self.remarks.push(Remark::warning(message));
            return vec![self, planned];
        }
        if let Some(plan) = &mut planned.plan {
            plan.add_gone_if_destroying(&self.resources);
        }
        // An old plan does not say that its refresh found an object gone, but it creates one in its place.
        let is_unknown = |resource: &&Resource| planned.change(&resource.address).is_none();
        let claimed: HashSet<_> = origins.iter().flatten().collect();
        let unclaimed = self
            .resources
            .iter()
            .enumerate()
            .filter(|(at, _)| !claimed.contains(at))
            .map(|(_, it)| it);
        let differing = shared - agreeing + unclaimed.filter(is_unknown).count();
        if differing > 0 {
            self.remarks.push(Remark::warning(format!(
                "the plan in {plan_name} was made from another version of the state in {state_name}, which differs in \
                 {}; plan again",
                count(differing, "resource")
            )));
        }
        for (origin, resource) in origins
            .into_iter()
            .zip(std::mem::take(&mut planned.resources))
        {
            match origin.map(|at| &mut self.resources[at]) {
                Some(stored) if stored.id() == resource.id() => stored.address = resource.address,
                Some(stored) => {
                    *stored = Resource {
                        provider: stored.provider.clone(),
                        ..resource
                    }
                }
                None => self.resources.push(resource),
            }
        }
        self.listed = self.resources.len();
        self.secrets.append(&mut planned.secrets);
        self.remarks.append(&mut planned.remarks);
        self.data.append(&mut planned.data);
        let source = Source {
            name: self.source.name,
            state: self.source.state,
            ..planned.source
        };
        vec![Self {
            source,
            plan: planned.plan,
            written_by: planned.written_by.or(self.written_by),
            ..self
        }]
    }

    /// The text of a file of the configuration, or of a file of variables.
    pub fn text(&self, file: &Path) -> Option<&str> {
        self.configuration
            .as_ref()?
            .text(file)
            .or_else(|| self.variables.text(file))
    }

    /// The root module as it would be if some of its files had these texts.
    pub fn edited(&self, texts: &Texts) -> Self {
        let configuration = self.configuration.as_ref().map(|it| it.edited(texts));
        Self {
            variables: configuration
                .as_ref()
                .map(|it| self.variables.edited(it, texts))
                .unwrap_or_default(),
            configuration,
            source: self.source.clone(),
            folder: self.folder.clone(),
            working_dir: self.working_dir.clone(),
            resources: self.resources.clone(),
            data: self.data.clone(),
            secrets: self.secrets.clone(),
            written_by: self.written_by.clone(),
            plan: self.plan.clone(),
            provider_versions: self.provider_versions.clone(),
            remarks: self.remarks.clone(),
            ..*self
        }
    }

    pub fn change(&self, address: &Address) -> Option<&Change> {
        let plan = self.plan.as_ref()?;
        let planned = match address.mode {
            Mode::Managed => plan.changes.get(address),
            Mode::Data => plan.reads.get(address),
        };
        Some(&planned?.change)
    }

    /// The instances that only the plan holds: its creates and its deferred reads.
    pub fn added(&self) -> Vec<&Resource> {
        let Some(plan) = self.plan.as_ref().filter(|plan| !plan.added.is_empty()) else {
            return Vec::new();
        };
        let stored: HashSet<_> = self
            .resources
            .iter()
            .map(|resource| &resource.address)
            .collect();
        plan.added
            .iter()
            .filter(|resource| !stored.contains(&resource.address))
            .collect()
    }

    /// Whether the configuration declares at least half of the blocks that are to stay. One that did not parse whole
    /// gets the benefit of the doubt, since it may name the endpoint.
    pub(super) fn is_declared_by(&self, configuration: &Configuration) -> bool {
        let blocks: HashSet<_> = match &self.plan {
            Some(plan) => {
                let stays =
                    |change: &Change| !change.planned.is_null() && change.action != Action::Forget;
                plan.changes
                    .iter()
                    .filter(|(_, it)| stays(&it.change))
                    .map(|(address, _)| address.block())
                    .collect()
            }
            None => self
                .resources
                .iter()
                .map(|resource| resource.address.block())
                .collect(),
        };
        let half = blocks.len().div_ceil(2);
        let declared = blocks.iter().filter(|block| configuration.declares(block));
        let is_moved = |resource: &Resource| configuration.moves_or_removes(&resource.address);
        declared.take(half).count() == half
            || !configuration.is_complete()
            || self.resources.iter().any(is_moved)
    }
}
