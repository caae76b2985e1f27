//! Which of a baseline's entries a run looked at. Only those can be called mended.

use foldhash::HashMap;
use serde::Serialize;

use crate::model::{Coverage, Report, Rule, Source, Status};

/// An entry of the baseline that was looked at, and is no longer found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Resolved {
    pub rule: String,
    pub source: String,
    pub address: String,
    pub attribute: Option<String>,
}

/// What the options asked a run to look at.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    pub has_targets: bool,
    pub lists_unmanaged: bool,
}

/// What a run examined, by source and address.
pub(super) struct Examined<'r> {
    sources: HashMap<&'r str, &'r Source>,
    resources: HashMap<(&'r str, String), &'r Coverage>,
    /// The run was neither narrowed nor incomplete.
    pub is_whole: bool,
    lists_unmanaged: bool,
}

impl<'r> Examined<'r> {
    pub fn new(report: &'r Report, scope: Scope) -> Self {
        let sources = report.sources.iter().map(|source| (&*source.name, source));
        let resources = report
            .resources
            .iter()
            .map(|resource| ((&*resource.source, resource.address.to_string()), resource));
        Self {
            sources: sources.collect(),
            resources: resources.collect(),
            is_whole: !scope.has_targets && report.incomplete().is_none(),
            lists_unmanaged: scope.lists_unmanaged,
        }
    }

    pub fn has_source(&self, name: &str) -> bool {
        self.sources.contains_key(name)
    }

    /// Whether the run had each view in which the finding was once seen.
    pub fn could_find(
        &self,
        source: &str,
        address: &str,
        rule: &str,
        had_view: impl Fn(&str) -> bool,
    ) -> bool {
        let Some(source) = self.sources.get(source) else {
            return false;
        };
        let is_known_rule = <Rule as clap::ValueEnum>::from_str(rule, false).is_ok();
        let Some(resource) = self.resources.get(&(&*source.name, address.to_owned())) else {
            // The resource has left the state, or was never in one.
            let needs_listing = rule == Rule::Unmanaged.id();
            return is_known_rule && self.is_whole && (self.lists_unmanaged || !needs_listing);
        };
        let live = resource.status == Status::Checked;
        let planned = resource.planned && !source.plan_errored;
        let configured = planned || source.configuration.is_some();
        let needs_plan = had_view("planned") || (had_view("refreshed") && !had_view("live"));
        let offline = resource.status == Status::Offline && had_view("config");
        is_known_rule
            && (live || planned || offline)
            && (live || !had_view("live"))
            && (planned || !needs_plan)
            && (configured || !had_view("config"))
    }
}
