//! What was seen live, saved for a later audit. It holds the live view and not HTTP, and no secret.

use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::files;
use crate::model::{
    Account, AttributePath, Context, Live, LiveInstance, Observation, Related, Resource, Value,
};
use crate::predict::Instance;
use crate::secrets::{MASK, Secrets};

const FORMAT_VERSION: u64 = 1;
/// Stands for a secret that had not changed. It is read back as unknown; one that had changed is merely masked.
const WITHHELD: &str = "(withheld)";

#[derive(Debug, Serialize, Deserialize)]
pub struct Snapshot {
    format_version: u64,
    pub recorded_at: jiff::Timestamp,
    pub accounts: Vec<Account>,
    resources: Vec<Entry>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Entry {
    address: String,
    /// Absent where it is a secret.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    attributes: Value,
    #[serde(default, skip_serializing_if = "is_default")]
    related: Related,
    #[serde(default, skip_serializing_if = "is_default")]
    context: Arc<Context>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Status {
    Found,
    Missing,
    Unreadable,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Snapshot {
    pub fn of<'s>(
        instances: impl Iterator<Item = &'s Instance<'s>>,
        accounts: &[Account],
        secrets: &Secrets<'_>,
    ) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            recorded_at: jiff::Timestamp::from_second(jiff::Timestamp::now().as_second())
                .unwrap_or_default(),
            accounts: accounts.to_vec(),
            resources: instances
                .filter_map(|instance| Entry::of(instance, secrets))
                .collect(),
        }
    }

    pub fn load(path: &Path) -> Result<Self> {
        let help = "make one with `tfaudit check --record FILE`";
        files::parse_versioned(
            &files::display(path),
            &files::read(path)?,
            ("snapshot", FORMAT_VERSION),
            help,
        )
    }

    pub fn to_json(&self) -> String {
        files::pretty_json(self)
    }

    /// Looks up what was seen of a resource. Another object at the same address is not the one that was seen.
    pub fn reader(&self) -> impl Fn(&Resource) -> Option<LiveInstance> {
        let entries: HashMap<_, _> = self
            .resources
            .iter()
            .map(|it| ((it.address.clone(), it.id.clone()), it))
            .collect();
        move |resource| {
            let entry = |id| entries.get(&(resource.address.to_string(), id));
            Some(
                entry(Some(resource.id().to_owned()))
                    .or_else(|| entry(None))?
                    .live_instance(),
            )
        }
    }
}

impl Entry {
    fn of(instance: &Instance<'_>, secrets: &Secrets<'_>) -> Option<Self> {
        let (status, reason, attributes) = match instance.live {
            Live::Offline | Live::Unsupported => return None,
            Live::Unreadable(reason) => {
                (Status::Unreadable, Some(secrets.scrub(reason)), Value::Null)
            }
            Live::Missing => (Status::Missing, None, Value::Null),
            Live::Found(live) => (
                Status::Found,
                None,
                without_secrets(instance, live, secrets),
            ),
        };
        let id = &instance.stored()["id"];
        let is_public = |text: &str| secrets.scrub(text) == text;
        let mut related = instance.related.clone();
        related
            .aliases
            .retain(|alias| is_public(&alias.id) && is_public(&alias.name));
        related
            .name_lookups
            .retain(|lookup| is_public(&lookup.name));
        let mut context = instance.context.clone();
        context.own_prefix.take_if(|prefix| !is_public(prefix));
        context.defaults.retain(|_, default| is_public(default));
        Some(Self {
            address: instance.address().to_string(),
            id: (secrets.mask(instance, &"id".into(), id) == *id).then(|| id.text().to_owned()),
            status,
            reason,
            attributes,
            related,
            context: context.into(),
        })
    }

    fn live_instance(&self) -> LiveInstance {
        let live = match self.status {
            Status::Found => Live::Found(restored(&self.attributes)),
            Status::Missing => Live::Missing,
            Status::Unreadable => Live::Unreadable(self.reason.clone().unwrap_or_default()),
        };
        LiveInstance {
            connection: Default::default(),
            observation: Observation {
                live,
                related: self.related.clone(),
            },
            context: self.context.clone(),
        }
    }
}

fn without_secrets(instance: &Instance<'_>, live: &Value, secrets: &Secrets<'_>) -> Value {
    let attribute = |(name, value): (&str, &Value)| {
        let drift = || {
            instance
                .drift
                .iter()
                .filter(move |difference| difference.attribute() == name)
        };
        let changed: HashSet<_> = drift()
            .filter(|it| it.is_real())
            .flat_map(|it| leaves(&it.right))
            .collect();
        let lost_an_entry = drift().any(|it| it.is_real() && it.right.is_empty());
        let api_masks: HashSet<_> = drift()
            .filter_map(|difference| difference.facts.masked)
            .collect();
        let stand_in = |secret: &Value| match leaves(secret) {
            parts if parts.iter().all(|part| api_masks.contains(part.text())) => secret.clone(),
            parts if parts.iter().any(|part| changed.contains(part)) => MASK.into(),
            _ if lost_an_entry && secret.scalar().is_none() => MASK.into(),
            _ => WITHHELD.into(),
        };
        secrets.replace(instance, &AttributePath::from(name), value, &stand_in)
    };
    Value::object(live.entries().map(|entry| (entry.0, attribute(entry))))
}

fn leaves(value: &Value) -> Vec<&Value> {
    if value.scalar().is_some() {
        vec![value]
    } else {
        value.children().flat_map(leaves).collect()
    }
}

fn restored(value: &Value) -> Value {
    match value {
        Value::Text(text) if text == WITHHELD => Value::Unknown,
        Value::List(items) => items.iter().map(restored).collect(),
        Value::Map(_) => Value::object(value.entries().map(|(key, value)| (key, restored(value)))),
        _ => value.clone(),
    }
}
