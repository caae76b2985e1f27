//! What earlier applies asked for. A value that was applied, and is asked for again, will not stick.

mod asked;
mod file;

use std::cell::OnceCell;
use std::collections::BTreeMap;

use foldhash::HashMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use asked::SECRET;
pub use file::{DEFAULT_NAME, HistoryFile};

use self::asked::{Agreement, Asked, Leaves};
use crate::model::{Action, Address, AttributePath, Change, Step, Value};
use crate::terraform::{Plan, RootModule};

/// The history of each root module that has one, by the name of its source.
#[derive(Default)]
pub struct Histories(pub HashMap<String, History>);

impl Histories {
    pub fn of(&self, root_module: &RootModule) -> Option<&History> {
        self.0.get(&root_module.source.name)
    }
}

/// What was last applied to each object of one workspace. It grows with the estate, and not with the applies.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct History {
    applies: u64,
    objects: BTreeMap<String, Record>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Record {
    /// The name of the applied plan's file.
    plan: String,
    made_at: Option<Timestamp>,
    action: Action,
    /// The number of the latest apply that undid drift on the object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    last_revert: Option<u64>,
    asked: Leaves,
}

/// How an applied plan asked for what a plan asks for again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeat {
    /// It wrote the value.
    Applied,
    /// It found the value in place, and had nothing to do.
    Held,
    /// It wrote a secret, which may have been another.
    Secret,
}

impl History {
    /// Takes in a plan that was applied. `planned` gives what is to be kept of each object's planned value.
    pub fn add(&mut self, name: &str, plan: &Plan, planned: impl Fn(&Address, &Change) -> Value) {
        self.applies += 1;
        let mut earlier = std::mem::take(&mut self.objects);
        for (address, change) in plan
            .changes
            .iter()
            .map(|(address, it)| (address, &it.change))
        {
            let previous = earlier.remove(
                &change
                    .previous_address
                    .as_ref()
                    .unwrap_or(address)
                    .to_string(),
            );
            if change.planned.is_null() {
                continue;
            }
            let last_revert = previous.as_ref().and_then(|record| record.last_revert);
            let record = Record {
                plan: name.to_owned(),
                made_at: plan.made_at,
                action: change.action,
                last_revert: if undoes_drift(change) {
                    Some(self.applies)
                } else {
                    last_revert
                },
                asked: Asked::of(plan, address, &planned(address, change)).leaves,
            };
            // An object that is left alone again keeps its lines, so that a review of the file shows what was applied.
            let says_the_same = |old: &Record| {
                [old.action, record.action] == [Action::NoOp; 2] && old.asked == record.asked
            };
            let kept = previous.filter(says_the_same);
            self.objects
                .insert(address.to_string(), kept.unwrap_or(record));
        }
        if plan.partial {
            earlier.append(&mut self.objects);
            self.objects = earlier;
        }
    }

    /// Whether an applied plan in it was made after this one.
    pub fn is_ahead_of(&self, plan: &Plan) -> bool {
        let latest = self
            .objects
            .values()
            .filter_map(|record| record.made_at)
            .max();
        latest
            .zip(plan.made_at)
            .is_some_and(|(latest, made_at)| latest > made_at)
    }

    pub fn len(&self) -> usize {
        self.objects.len()
    }

    /// `None` where no applied plan holds the object that `plan` has at `address`.
    pub fn last_asked<'h>(&'h self, plan: &'h Plan, address: &'h Address) -> Option<LastAsked<'h>> {
        let change = &plan.changes.get(address)?.change;
        let addresses = [Some(address), change.previous_address.as_ref()];
        let record = addresses
            .into_iter()
            .flatten()
            .find_map(|address| self.objects.get(&address.to_string()))?;
        // A plan that is held against itself would repeat all that it asks for.
        let is_earlier = match record.made_at.zip(plan.made_at) {
            Some((then, now)) => then < now || then == now && record.action != change.action,
            None => true,
        };
        let is_same_object = !change.is_import && !has_other_identity(record, address, change);
        (is_earlier && is_same_object).then(|| LastAsked {
            record,
            plan,
            address,
            change,
            now: OnceCell::new(),
            stored: OnceCell::new(),
        })
    }
}

fn undoes_drift(change: &Change) -> bool {
    let Some(stored) = change
        .before_refresh
        .as_ref()
        .filter(|_| change.action != Action::NoOp)
    else {
        return false;
    };
    let is_undone =
        |(name, value): (&str, &Value)| *value != stored[name] && *value != change.planned[name];
    change.gone || change.refreshed.entries().any(is_undone)
}

/// A replacement may change the ID each time, so a new one counts only where the applied plan kept the object.
fn has_other_identity(record: &Record, address: &Address, change: &Change) -> bool {
    let kubernetes_uid = [Step::from("metadata"), Step::Index(0), Step::from("uid")];
    let paths = [
        AttributePath::from("id"),
        kubernetes_uid.into_iter().collect(),
    ];
    matches!(record.action, Action::NoOp | Action::Update)
        && !change.refreshed.is_null()
        && paths.iter().any(|path| {
            record
                .asked
                .contradict(&address.type_name, path, &change.refreshed)
        })
}

/// What the latest applied plan asked of an object, beside what a plan asks of it now.
pub struct LastAsked<'h> {
    record: &'h Record,
    plan: &'h Plan,
    address: &'h Address,
    change: &'h Change,
    now: OnceCell<Asked>,
    stored: OnceCell<Leaves>,
}

impl LastAsked<'_> {
    /// Whether both plans ask the same at `path`, where the object has `stored`.
    pub fn repeat(&self, path: &AttributePath, stored: &Value) -> Option<Repeat> {
        let before = self
            .stored
            .get_or_init(|| Asked::of(self.plan, self.address, &self.change.refreshed).leaves);
        match self.now().agreement(&self.record.asked, before, path) {
            Agreement::Different => None,
            // A secret that the state holds has been stored, so this is another.
            Agreement::Secret => {
                let is_masked = stored
                    .as_str()
                    .is_some_and(|text| text.bytes().all(|byte| byte == b'*'));
                (stored.is_blank() || is_masked).then_some(Repeat::Secret)
            }
            Agreement::Same if self.record.action == Action::NoOp => Some(Repeat::Held),
            Agreement::Same => Some(Repeat::Applied),
        }
    }

    pub fn repeated_create(&self) -> Option<Repeat> {
        let are_creates = [self.record.action, self.change.action] == [Action::Create; 2];
        (are_creates && self.now().repeats_whole(&self.record.asked)).then_some(Repeat::Applied)
    }

    pub fn last_revert(&self) -> Option<u64> {
        self.record.last_revert
    }

    /// "plan.json of 2027-01-05 09:30 UTC".
    pub fn plan_name(&self) -> String {
        match self.record.made_at {
            Some(made_at) => format!(
                "{} of {}",
                self.record.plan,
                made_at.strftime("%Y-%m-%d %H:%M UTC")
            ),
            None => self.record.plan.clone(),
        }
    }

    fn now(&self) -> &Asked {
        self.now
            .get_or_init(|| Asked::of(self.plan, self.address, &self.change.planned))
    }
}
