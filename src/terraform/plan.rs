//! A plan as `terraform show -json` prints it.

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};

use super::json::Json;
use super::shown_state::{Shown, marked_paths};
use super::state::{StoredMode, instance_key, path_step};
use super::{PlanConfiguration, State, provider_ref};
use crate::error::Result;
use crate::model::{Action, Address, Change, Mode, ProviderRef, Reason, Resource, Value};

#[derive(Clone, Debug)]
pub struct Plan {
    /// The state after the plan's refresh, moves and imports.
    pub prior: State,
    pub changes: HashMap<Address, PlannedChange>,
    /// The data sources that are read only at apply.
    pub reads: HashMap<Address, PlannedChange>,
    /// The creates and deferred reads, with null for their attributes. Sorted.
    pub added: Vec<Resource>,
    /// When it was made; Terraform says so since 1.5.
    pub made_at: Option<jiff::Timestamp>,
    /// Deposed objects that the plan deletes.
    pub cleanups: usize,
    pub configuration: PlanConfiguration,
    /// The root module's variables, by name.
    pub variables: Value,
    pub errored: bool,
    /// It leaves resources out, as after `-target`.
    pub partial: bool,
    /// It is new enough to say what its refresh found.
    pub lists_drift: bool,
}

#[derive(Clone, Debug)]
pub struct PlannedChange {
    pub provider: ProviderRef,
    pub change: Change,
}

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    terraform_version: String,
    #[serde(default)]
    variables: Value,
    prior_state: Option<Shown>,
    resource_changes: Option<Vec<Entry>>,
    resource_drift: Option<Vec<Entry>>,
    #[serde(default)]
    configuration: Value,
    #[serde(default)]
    errored: bool,
    complete: Option<bool>,
    timestamp: Option<String>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    module_address: String,
    mode: StoredMode,
    #[serde(rename = "type")]
    type_name: CompactString,
    name: CompactString,
    #[serde(default)]
    index: Value,
    #[serde(default)]
    provider_name: String,
    deposed: Option<CompactString>,
    previous_address: Option<String>,
    #[serde(default)]
    action_reason: CompactString,
    #[serde(deserialize_with = "change")]
    change: Change,
}

#[derive(Deserialize)]
struct Values {
    actions: Vec<Verb>,
    #[serde(default)]
    before: Value,
    #[serde(default)]
    after: Value,
    #[serde(default)]
    after_unknown: Value,
    #[serde(default)]
    before_sensitive: Value,
    #[serde(default)]
    after_sensitive: Value,
    replace_paths: Option<Vec<Vec<Value>>>,
    importing: Option<IgnoredAny>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Verb {
    NoOp,
    Create,
    Read,
    Open,
    Update,
    Delete,
    Forget,
}

pub(super) fn read(json: &Json<'_>) -> Result<Plan> {
    let file: File = json.parse()?;
    let mut prior = file.prior_state.unwrap_or_default().into_state(json)?;
    prior.written_by = file.terraform_version.parse().ok();
    let since = |least| {
        prior
            .written_by
            .as_ref()
            .is_some_and(|version| *version >= least)
    };
    let lists_drift = file.resource_drift.is_some() || since(semver::Version::new(0, 15, 4));
    let tainted: HashSet<_> = prior
        .resources
        .iter()
        .filter(|it| it.tainted)
        .map(|it| &it.address)
        .collect();

    let (mut changes, mut reads, mut cleanups) = (HashMap::default(), HashMap::default(), 0);
    for entry in file.resource_changes.into_iter().flatten() {
        if entry.deposed.is_some() {
            cleanups += 1;
        } else if let Some(address) = entry.address(json)? {
            let mut planned = entry.into_change();
            if tainted.contains(&address) {
                planned.change.reason = Reason::Tainted;
            }
            if address.mode == Mode::Managed {
                changes.insert(address, planned);
            } else if planned.change.action == Action::Read {
                reads.insert(address, planned);
            }
        }
    }
    let unplanned = prior
        .resources
        .iter()
        .any(|it| !it.deposed && !changes.contains_key(&it.address));
    for entry in file
        .resource_drift
        .into_iter()
        .flatten()
        .filter(|entry| entry.deposed.is_none())
    {
        let Some(address) = entry
            .address(json)?
            .filter(|address| address.mode == Mode::Managed)
        else {
            continue;
        };
        let PlannedChange {
            provider,
            change: drift,
        } = entry.into_change();
        let untouched = || {
            let (refreshed, planned) = (drift.planned.clone(), drift.planned.clone());
            PlannedChange {
                provider,
                change: Change {
                    action: Action::NoOp,
                    refreshed,
                    planned,
                    ..drift.clone()
                },
            }
        };
        let change = &mut changes.entry(address).or_insert_with(untouched).change;
        change.gone = drift.action == Action::Delete;
        change.before_refresh = Some(drift.refreshed);
        change.sensitive.extend(drift.sensitive);
    }
    share_values(&mut prior, &changes);
    restore_dropped(&mut prior, &changes);
    let configuration = PlanConfiguration::new(&file.configuration);
    Ok(Plan {
        added: added(changes.iter().chain(&reads), &configuration),
        reads,
        made_at: file.timestamp.and_then(|text| text.parse().ok()),
        prior,
        changes,
        cleanups,
        configuration,
        variables: Value::object(
            file.variables
                .entries()
                .map(|(name, given)| (name, given["value"].clone())),
        ),
        errored: file.errored,
        partial: unplanned || file.complete == Some(false),
        lists_drift,
    })
}

fn added<'p>(
    changes: impl Iterator<Item = (&'p Address, &'p PlannedChange)>,
    configuration: &PlanConfiguration,
) -> Vec<Resource> {
    let mut added = Vec::new();
    for (address, planned) in changes {
        if matches!(planned.change.action, Action::Create | Action::Read) {
            let mut resource = planned.resource(address, Value::Null);
            resource.provider = configuration
                .provider_of(address)
                .unwrap_or(resource.provider);
            added.push(resource);
        }
    }
    added.sort_by(|a, b| a.address.cmp(&b.address));
    added
}

/// A plan holds each object twice. One copy takes half the memory, and compares equal to itself at once.
fn share_values(prior: &mut State, changes: &HashMap<Address, PlannedChange>) {
    for resource in &mut prior.resources {
        let before = changes
            .get(&resource.address)
            .map(|planned| &planned.change.refreshed);
        if let Some(same) = before.filter(|before| **before == resource.attributes) {
            resource.attributes = same.clone();
        }
    }
}

/// Terraform 0.13 leaves some modules out of `prior_state`; their changes still hold the objects.
fn restore_dropped(prior: &mut State, changes: &HashMap<Address, PlannedChange>) {
    let held: HashSet<_> = prior
        .resources
        .iter()
        .map(|resource| &resource.address)
        .collect();
    let dropped = changes
        .iter()
        .filter(|(address, it)| !it.change.refreshed.is_null() && !held.contains(address));
    let mut dropped: Vec<_> = dropped
        .map(|(address, it)| it.resource(address, it.change.refreshed.clone()))
        .collect();
    dropped.sort_by(|a, b| a.address.cmp(&b.address));
    prior.resources.extend(dropped);
}

impl Plan {
    /// A `-destroy` plan lists no drift, and leaves out what its refresh found gone. This marks those of the state's
    /// resources as gone.
    pub(super) fn add_gone_if_destroying(&mut self, stored: &[Resource]) {
        let leaves = |planned: &PlannedChange| planned.change.action.leaves_state();
        if self.partial || self.changes.is_empty() || !self.changes.values().all(leaves) {
            return;
        }
        let planned = self.changes.values();
        let moved: HashSet<_> = planned
            .filter_map(|planned| planned.change.previous_address.clone())
            .collect();
        for resource in stored
            .iter()
            .filter(|resource| !resource.deposed && !moved.contains(&resource.address))
        {
            let twin = resource.address.twin();
            if twin.is_none_or(|twin| !self.changes.contains_key(&twin)) {
                self.changes
                    .entry(resource.address.clone())
                    .or_insert_with(|| PlannedChange {
                        provider: resource.provider.clone(),
                        change: Change {
                            gone: true,
                            ..Change::default()
                        },
                    });
            }
        }
    }
}

impl PlannedChange {
    /// The instance, for want of a state that holds it.
    pub fn resource(&self, address: &Address, attributes: Value) -> Resource {
        Resource {
            address: address.clone(),
            provider: self.provider.clone(),
            attributes,
            flat: false,
            schema_version: 0,
            tainted: self.change.reason == Reason::Tainted,
            deposed: false,
            dependencies: Vec::new(),
            sensitive: self.change.sensitive.clone(),
        }
    }
}

impl Entry {
    /// `None` for an ephemeral resource.
    fn address(&self, json: &Json<'_>) -> Result<Option<Address>> {
        let module = self
            .module_address
            .parse()
            .map_err(|_| json.damaged("a change has no valid module address"))?;
        let (type_name, name, key) = (
            self.type_name.clone(),
            self.name.clone(),
            instance_key(&self.index),
        );
        let mode = self.mode.lasting();
        Ok(mode.map(|mode| Address {
            module,
            mode,
            type_name,
            name,
            key,
        }))
    }

    fn into_change(self) -> PlannedChange {
        PlannedChange {
            provider: provider_ref::parse(&self.provider_name, &self.type_name),
            change: Change {
                reason: reason(&self.action_reason),
                previous_address: self.previous_address.and_then(|text| text.parse().ok()),
                ..self.change
            },
        }
    }
}

/// Converts each change as it is read, so that the copies and shadows of a whole plan are never in memory at once.
fn change<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Change, D::Error> {
    let values = Values::deserialize(deserializer)?;
    let action = action(&values.actions);
    let path = |steps: &Vec<Value>| steps.iter().map_while(path_step).collect();
    let marks = [&values.before_sensitive, &values.after_sensitive];
    Ok(Change {
        action,
        reason: Reason::default(),
        is_import: values.importing.is_some(),
        planned: match action {
            Action::NoOp => values.before.clone(),
            _ => with_unknowns(&values.after, &values.after_unknown),
        },
        refreshed: values.before,
        replace_paths: values
            .replace_paths
            .map(|paths| paths.iter().map(path).collect()),
        before_refresh: None,
        gone: false,
        previous_address: None,
        sensitive: marks.into_iter().flat_map(marked_paths).collect(),
    })
}

fn action(verbs: &[Verb]) -> Action {
    match verbs {
        _ if verbs.contains(&Verb::Forget) => Action::Forget,
        [Verb::Create, Verb::Delete] | [Verb::Delete, Verb::Create] => Action::Replace,
        [Verb::Create] => Action::Create,
        [Verb::Delete] => Action::Delete,
        [Verb::Update] => Action::Update,
        [Verb::Read] => Action::Read,
        _ => Action::NoOp,
    }
}

fn reason(action_reason: &str) -> Reason {
    match action_reason {
        "replace_because_tainted" => Reason::Tainted,
        "replace_by_request" => Reason::Requested,
        "replace_by_triggers" => Reason::Triggered,
        "delete_because_no_resource_config" | "delete_because_no_move_target" => Reason::NoBlock,
        "delete_because_no_module" => Reason::NoModule,
        "delete_because_each_key" => Reason::NoKey,
        "delete_because_count_index" => Reason::NoIndex,
        "delete_because_wrong_repetition" => Reason::WrongRepetition,
        "read_because_dependency_pending" => Reason::DependencyPending,
        "read_because_config_unknown" => Reason::ArgumentsUnknown,
        _ => Reason::Attributes,
    }
}

/// An unknown is missing or null in `after`, and `true` in its shadow.
fn with_unknowns(after: &Value, shadow: &Value) -> Value {
    match (after, shadow) {
        (_, Value::Bool(true)) => Value::Unknown,
        (Value::List(items), Value::List(marks)) => {
            let item = |index| {
                with_unknowns(
                    items.get(index).unwrap_or(&Value::Null),
                    marks.get(index).unwrap_or(&Value::Null),
                )
            };
            (0..items.len().max(marks.len())).map(item).collect()
        }
        (Value::Map(_), Value::Map(_)) if !shadow.is_empty() => {
            let marked = shadow
                .entries()
                .filter(|(key, mark)| mark.is_true() || after.get(key).is_some());
            after.with(marked.map(|(key, mark)| (key, with_unknowns(&after[key], mark))))
        }
        _ => after.clone(),
    }
}
