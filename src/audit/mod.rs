//! The pipeline: read the files, observe live, predict the next plan, judge it, and apply the policy.

mod ask;
mod coverage;
mod focus;
mod history;
mod observe;
mod verdicts;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

use foldhash::HashMap;

pub use coverage::require_live_types;
pub use history::{HistoryOptions, default_history_file, refuse_errored};
pub use observe::LiveSource;

use self::observe::LiveResults;
use crate::catalog::Catalog;
use crate::changes::Changes;
use crate::error::{Error, Result};
use crate::history::Histories;
use crate::memory;
use crate::model::{Address, Finding, Pattern, Remark, Report, Rule, SkippedRoot, Source};
use crate::policy::{self, Settings};
use crate::predict::PredictedModule;
use crate::providers::Environment;
use crate::rules::{self, Locator, RuleContext};
use crate::secrets::Secrets;
use crate::terraform::{Inputs, RootModule};

#[derive(Clone)]
pub struct Options {
    pub inputs: Inputs,
    pub live: LiveSource,
    pub history: HistoryOptions,
    pub targets: Vec<Pattern>,
    /// Also list the live objects that no state holds.
    pub unmanaged: bool,
    /// In place of the nearest `.tfaudit.toml`.
    pub settings: Option<PathBuf>,
    pub environment: Environment,
}

/// All that was read and asked. From here on there is no I/O.
pub struct Audit {
    pub root_modules: Vec<RootModule>,
    /// One for each root module.
    pub loaded_settings: Vec<Rc<LoadedSettings>>,
    pub live: LiveResults,
    histories: Histories,
    targets: Targets,
    /// With `--recursive`.
    skipped_roots: Option<Vec<SkippedRoot>>,
}

/// A settings file, and the catalogue with its additions.
pub struct LoadedSettings {
    pub settings: Settings,
    pub catalog: Catalog,
}

impl Audit {
    pub fn gather(options: &Options) -> Result<Self> {
        if !options.inputs.recursive {
            return Self::of(options.inputs.load(&options.environment)?, options);
        }
        let (root_modules, skipped) = options.inputs.load_recursively(&options.environment)?;
        // The objects of a state that could not be read would all pass for unmanaged.
        let cannot_list = options.unmanaged && skipped.iter().any(SkippedRoot::is_unreadable);
        let options = Options {
            unmanaged: options.unmanaged && !cannot_list,
            ..options.clone()
        };
        let mut audit = Self::of(root_modules, &options)?;
        if cannot_list {
            let reason = "a root module that could not be read may hold any of them";
            audit.live.failed_listings.push(reason.into());
        }
        audit.skipped_roots = Some(skipped);
        Ok(audit)
    }

    pub fn of(mut root_modules: Vec<RootModule>, options: &Options) -> Result<Self> {
        ensure_room(&root_modules)?;
        let targets = Targets::checked(&options.targets, &root_modules)?;
        let loaded_settings = loaded_settings(&root_modules, options)?;
        let histories = history::load(&mut root_modules, options)?;
        let live = observe::observe(&root_modules, &loaded_settings, &targets, options)?;
        Ok(Self {
            root_modules,
            loaded_settings,
            live,
            histories,
            targets,
            skipped_roots: None,
        })
    }

    pub fn modules(&self) -> Vec<PredictedModule<'_>> {
        let root_modules = self
            .root_modules
            .iter()
            .zip(&self.loaded_settings)
            .zip(&self.live.live_instances)
            .enumerate();
        root_modules
            .map(|(index, ((root_module, rules), live_instances))| {
                let provisional = self.live.provisional.get(&index);
                PredictedModule::predict(root_module, &rules.catalog, live_instances, provisional)
            })
            .collect()
    }

    pub fn changes<'g, 'a>(&'g self, modules: &'g [PredictedModule<'a>]) -> Changes<'g, 'a> {
        Changes::find(modules, &self.histories)
    }

    /// The findings, worst first, without those that the settings ignore.
    pub fn report(&self, changes: &Changes<'_, '_>, secrets: &Secrets<'_>) -> Report {
        let LiveResults {
            accounts,
            snapshot,
            remarks,
            requests,
            ..
        } = &self.live;
        let mut report = Report {
            accounts: accounts.clone(),
            snapshot: snapshot.clone(),
            requests: *requests,
            has_failed_listing: !self.live.failed_listings.is_empty(),
            ..Report::default()
        };
        let locator = Locator::new(secrets);
        report.findings = self.findings(changes, secrets, &locator);
        for (module, _) in changes.graph.modules() {
            let resources = coverage::resources(module, &self.targets, secrets);
            report.sources.push(Source {
                unexamined: coverage::is_unexamined(module, &resources),
                ..module.root_module.source.clone()
            });
            report.remarks.extend(
                locator
                    .problems(module)
                    .chain(coverage::remarks(module, &self.targets)),
            );
            report.resources.extend(resources);
        }
        verdicts::add(&mut report, changes, &self.targets, secrets);
        report.remarks.extend(remarks.iter().cloned());
        if let Some(skipped) = &self.skipped_roots {
            coverage::add_skipped_roots(&mut report, skipped, secrets);
        }
        for reason in &self.live.failed_listings {
            let message = format!("unmanaged objects could not all be listed: {reason}");
            report
                .remarks
                .push(Remark::warning(secrets.scrub(&message)));
        }
        self.ignore(&mut report);
        report
    }

    fn findings(
        &self,
        changes: &Changes<'_, '_>,
        secrets: &Secrets<'_>,
        locator: &Locator<'_>,
    ) -> Vec<Finding> {
        let source_name = |position: usize| self.root_modules[position].source.name.as_str();
        let unmanaged = self.live.unmanaged.iter();
        let unmanaged: Vec<_> = unmanaged
            .map(|(object, &position)| (object, source_name(position)))
            .collect();
        let mut findings = rules::judge(
            &RuleContext {
                changes,
                secrets,
                unmanaged: &unmanaged,
            },
            locator,
        );
        findings.retain(|finding| {
            finding.rule == Rule::Unmanaged || self.targets.cover(&finding.address)
        });
        findings.sort_by(|a, b| rank(a).cmp(&rank(b)));
        findings
    }

    fn ignore(&self, report: &mut Report) {
        let narrowed = !self.targets.0.is_empty() || report.incomplete().is_some();
        let today = jiff::tz::Offset::UTC
            .to_datetime(jiff::Timestamp::now())
            .date();
        let mut files: indexmap::IndexMap<_, (&Settings, Vec<&str>)> = indexmap::IndexMap::new();
        for (root_module, rules) in self.root_modules.iter().zip(&self.loaded_settings) {
            files
                .entry(&rules.settings.path)
                .or_insert((&rules.settings, Vec::new()))
                .1
                .push(&root_module.source.name);
        }
        files.values().for_each(|(settings, sources)| {
            policy::ignore(report, settings, sources, today, narrowed)
        });
    }
}

fn ensure_room(root_modules: &[RootModule]) -> Result<()> {
    let size = |root_module: &RootModule| root_module.resources.len();
    let configured = root_modules.iter().filter(|it| it.configuration.is_some());
    memory::ensure_room_for_resources(
        root_modules.iter().map(size).sum(),
        configured.map(size).sum(),
    )
}

fn rank(finding: &Finding) -> impl Ord {
    let Finding {
        severity,
        effect,
        source,
        address,
        rule,
        attribute,
        ..
    } = finding;
    (
        Reverse((severity, effect)),
        source,
        address,
        rule,
        attribute,
    )
}

/// Root modules under one settings file share it, and its catalogue.
fn loaded_settings(
    root_modules: &[RootModule],
    options: &Options,
) -> Result<Vec<Rc<LoadedSettings>>> {
    let planned = root_modules
        .iter()
        .flat_map(|root_module| &root_module.plan)
        .flat_map(|plan| plan.changes.keys());
    let stored = root_modules
        .iter()
        .flat_map(|root_module| root_module.resources.iter().chain(&root_module.data))
        .map(|it| &it.address);
    let types: BTreeSet<_> = stored
        .chain(planned)
        .map(|address| address.type_name.as_str())
        .collect();
    let mut loaded: HashMap<Option<PathBuf>, Rc<LoadedSettings>> = HashMap::default();
    let load = |root_module: &RootModule| {
        let nearest = || {
            [&root_module.working_dir, &root_module.folder]
                .into_iter()
                .find_map(|it| Settings::find(&it.path))
        };
        let path = options.settings.clone().or_else(nearest);
        if !loaded.contains_key(&path) {
            let settings = path
                .as_deref()
                .map(Settings::load)
                .transpose()?
                .unwrap_or_default();
            let mut catalog = Catalog::for_types(&types)?;
            settings
                .catalogs
                .iter()
                .try_for_each(|file| catalog.add_file(file))?;
            loaded.insert(path.clone(), Rc::new(LoadedSettings { settings, catalog }));
        }
        Ok(Rc::clone(&loaded[&path]))
    };
    root_modules.iter().map(load).collect()
}

/// The addresses that the run is about. No pattern means all.
struct Targets(Vec<Pattern>);

impl Targets {
    /// A pattern that matches nothing would make any estate look clean.
    fn checked(patterns: &[Pattern], root_modules: &[RootModule]) -> Result<Self> {
        let matches = |pattern: &Pattern, root_module: &RootModule| {
            let planned = root_module.plan.iter().flat_map(|plan| plan.changes.keys());
            root_module
                .resources
                .iter()
                .map(|it| &it.address)
                .chain(planned)
                .any(|it| pattern.covers(&it.to_string()))
        };
        match patterns.iter().find(|pattern| {
            !root_modules
                .iter()
                .any(|root_module| matches(pattern, root_module))
        }) {
            Some(idle) => Err(Error::new(
                format_args!("--target {idle}"),
                "matches no resource",
                "give an address as `terraform state list` prints it; only `*` is special",
            )),
            None => Ok(Self(patterns.to_vec())),
        }
    }

    fn cover(&self, address: &Address) -> bool {
        self.0.is_empty() || {
            let address = address.to_string();
            self.0.iter().any(|pattern| pattern.covers(&address))
        }
    }
}
