//! The pipeline: read the files, observe live, predict the next plan, judge it, and apply the policy.

mod coverage;
mod focus;
mod locate;
mod observe;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

pub use observe::LiveSource;

use self::locate::Locator;
use self::observe::Seen;
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::model::{Address, Finding, Pattern, Report, Source};
use crate::policy::{self, Settings};
use crate::predict::Estate;
use crate::providers::Environment;
use crate::rules;
use crate::secrets::Secrets;
use crate::terraform::{Inputs, Stack};

pub struct Options {
    pub inputs: Inputs,
    pub live: LiveSource,
    pub targets: Vec<Pattern>,
    /// In place of the nearest `.tfaudit.toml`.
    pub settings: Option<PathBuf>,
    pub environment: Environment,
}

/// All that was read and asked. From here on there is no I/O.
pub struct Audit {
    pub stacks: Vec<Stack>,
    /// One for each stack.
    pub house_rules: Vec<Rc<HouseRules>>,
    pub seen: Seen,
    targets: Targets,
}

/// A settings file, and the catalogue with its additions.
pub struct HouseRules {
    pub settings: Settings,
    pub catalog: Catalog,
}

impl Audit {
    pub fn gather(options: &Options) -> Result<Self> {
        Self::of(options.inputs.load(&options.environment)?, options)
    }

    pub fn of(stacks: Vec<Stack>, options: &Options) -> Result<Self> {
        let targets = Targets::checked(&options.targets, &stacks)?;
        let house_rules = house_rules(&stacks, options)?;
        let seen = observe::observe(&stacks, &house_rules, &targets, options)?;
        Ok(Self {
            stacks,
            house_rules,
            seen,
            targets,
        })
    }

    pub fn estates(&self) -> Vec<Estate<'_>> {
        let stacks = self
            .stacks
            .iter()
            .zip(&self.house_rules)
            .zip(&self.seen.sightings);
        stacks
            .map(|((stack, rules), sightings)| Estate::predict(stack, &rules.catalog, sightings))
            .collect()
    }

    /// The findings, worst first, without those that the settings ignore.
    pub fn report(&self, estates: &[Estate<'_>], secrets: &Secrets<'_>) -> Report {
        let Seen {
            accounts,
            snapshot,
            remarks,
            requests,
            ..
        } = &self.seen;
        let mut report = Report {
            accounts: accounts.clone(),
            snapshot: snapshot.clone(),
            requests: *requests,
            ..Report::default()
        };
        for estate in estates {
            let locator = Locator::new(estate, secrets);
            let judged = rules::judge(estate, secrets)
                .into_iter()
                .filter(|(_, it)| self.targets.cover(&it.address));
            let findings: Vec<_> = judged
                .map(|(position, finding)| locator.complete(position, finding))
                .collect();
            let resources = coverage::resources(estate, &self.targets, secrets);
            report.sources.push(Source {
                plan_size: rules::plan_size(estate, &findings, |address| {
                    self.targets.cover(address)
                }),
                unexamined: coverage::is_unexamined(estate, &resources),
                ..estate.stack.source.clone()
            });
            report.remarks.extend(
                locator
                    .problems()
                    .chain(coverage::remarks(estate, &self.targets)),
            );
            report.findings.extend(findings);
            report.resources.extend(resources);
        }
        report.remarks.extend(remarks.iter().cloned());
        report.findings.sort_by(|a, b| rank(a).cmp(&rank(b)));
        self.ignore(&mut report);
        report
    }

    fn ignore(&self, report: &mut Report) {
        let narrowed = !self.targets.0.is_empty() || report.incomplete().is_some();
        let today = jiff::tz::Offset::UTC
            .to_datetime(jiff::Timestamp::now())
            .date();
        let mut files: indexmap::IndexMap<_, (&Settings, Vec<&str>)> = indexmap::IndexMap::new();
        for (stack, rules) in self.stacks.iter().zip(&self.house_rules) {
            files
                .entry(&rules.settings.path)
                .or_insert((&rules.settings, Vec::new()))
                .1
                .push(&stack.source.name);
        }
        files.values().for_each(|(settings, sources)| {
            policy::ignore(report, settings, sources, today, narrowed)
        });
    }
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

/// Stacks under one settings file share it, and its catalogue.
fn house_rules(stacks: &[Stack], options: &Options) -> Result<Vec<Rc<HouseRules>>> {
    let planned = stacks
        .iter()
        .flat_map(|stack| &stack.plan)
        .flat_map(|plan| plan.changes.keys());
    let stored = stacks
        .iter()
        .flat_map(|stack| stack.resources.iter().chain(&stack.data))
        .map(|it| &it.address);
    let types: BTreeSet<_> = stored
        .chain(planned)
        .map(|address| address.type_name.as_str())
        .collect();
    let mut loaded: HashMap<Option<PathBuf>, Rc<HouseRules>> = HashMap::new();
    let load = |stack: &Stack| {
        let nearest = || {
            [&stack.workplace, &stack.folder]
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
            loaded.insert(path.clone(), Rc::new(HouseRules { settings, catalog }));
        }
        Ok(Rc::clone(&loaded[&path]))
    };
    stacks.iter().map(load).collect()
}

/// The addresses that the run is about. No pattern means all.
struct Targets(Vec<Pattern>);

impl Targets {
    /// A pattern that matches nothing would make any estate look clean.
    fn checked(patterns: &[Pattern], stacks: &[Stack]) -> Result<Self> {
        let matches = |pattern: &Pattern, stack: &Stack| {
            let planned = stack.plan.iter().flat_map(|plan| plan.changes.keys());
            stack
                .resources
                .iter()
                .map(|it| &it.address)
                .chain(planned)
                .any(|it| pattern.covers(&it.to_string()))
        };
        match patterns
            .iter()
            .find(|pattern| !stacks.iter().any(|stack| matches(pattern, stack)))
        {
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
