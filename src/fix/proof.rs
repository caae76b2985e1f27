//! Checks a round of edits: every instance evaluates to just what the repairs say, nothing else changes, and the
//! diffs end.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::blocks::BlockId;
use super::draft::{StoredInstances, stored_instances};
use super::evaluated::{EvaluatedConfig, find};
use super::repaired::repaired;
use super::request::{EditRequest, topic};
use super::skip::{SkipReason, UNPROVEN};
use crate::model::{Address, Configured, Finding, Kind, Reference, Repair, Value};
use crate::predict::{Instance, PredictedModule};
use crate::terraform::RootModule;

/// In place of an argument's name, where the fault lies in no single argument.
const WHOLE_BLOCK: &str = "";

/// The requests that fail, by number.
pub type Rejections = HashMap<usize, SkipReason>;

/// The root module before the edits, or after them.
pub struct Side<'p, 'a> {
    root_module: &'p RootModule,
    stored: StoredInstances<'p, 'a>,
    evaluated: &'p EvaluatedConfig,
}

impl<'p, 'a> Side<'p, 'a> {
    pub fn new(module: &'p PredictedModule<'a>, evaluated: &'p EvaluatedConfig) -> Self {
        Self {
            root_module: module.root_module,
            stored: stored_instances(module),
            evaluated,
        }
    }

    fn configured(&self, address: &Address) -> Option<&'p Configured> {
        self.evaluated.instances.get(address).map(AsRef::as_ref)
    }
}

/// Rejects the requests that give any instance a value which no repair asks for.
pub fn check_values(
    before: Side<'_, '_>,
    after: Side<'_, '_>,
    requests: &[&EditRequest<'_>],
) -> Result<(), Rejections> {
    let sides = [before.evaluated, after.evaluated];
    let addresses: BTreeSet<_> = sides
        .iter()
        .flat_map(|side| side.instances.keys())
        .collect();
    let proof = Proof::new(before, after, requests);
    let mut rejections = Rejections::default();
    let mut is_sound = true;
    for address in addresses {
        for argument in proof.wrong_arguments(address) {
            is_sound = false;
            for request in proof.requests_behind(address, argument) {
                let entry = rejections.entry(request.number);
                entry.or_insert_with(|| wrong_value(request, address));
            }
        }
    }
    if is_sound {
        return Ok(());
    }
    if rejections.is_empty() {
        let numbers = requests.iter().map(|request| request.number);
        rejections.extend(numbers.map(|number| (number, UNPROVEN.into())));
    }
    Err(rejections)
}

/// Rejects the requests after which the audit still finds the false diff, and knows no further edit for it.
pub fn check_diffs_end(requests: &[&EditRequest<'_>], after: &[Finding]) -> Result<(), Rejections> {
    let remaining: HashSet<_> = after
        .iter()
        .filter(|finding| finding.confirmed && finding.rule.kind() == Kind::FalseDiff)
        .filter(|finding| finding.repair.is_none())
        .map(|finding| (finding.rule, topic(finding)))
        .collect();
    let remains = |finding: &&Finding| remaining.contains(&(finding.rule, topic(finding)));
    let rejections: Rejections = requests
        .iter()
        .filter(|request| request.findings.iter().any(remains))
        .map(|request| (request.number, "the edit would not end the diff".into()))
        .collect();
    if rejections.is_empty() {
        Ok(())
    } else {
        Err(rejections)
    }
}

fn wrong_value(request: &EditRequest<'_>, address: &Address) -> SkipReason {
    if request.repairs.iter().any(|(own, _)| own == address) {
        "the edit would not give just the wanted value".into()
    } else {
        format!("the edit would change {address} too")
    }
}

struct Proof<'p, 'b, 'a> {
    before: Side<'p, 'b>,
    after: Side<'p, 'a>,
    requests: HashMap<&'p BlockId, Vec<&'p EditRequest<'p>>>,
    repairs: HashMap<&'p Address, Vec<&'p Repair>>,
}

impl<'p, 'b, 'a> Proof<'p, 'b, 'a> {
    fn new(before: Side<'p, 'b>, after: Side<'p, 'a>, all: &[&'p EditRequest<'p>]) -> Self {
        let mut requests: HashMap<_, Vec<_>> = HashMap::default();
        let mut repairs: HashMap<_, Vec<_>> = HashMap::default();
        for &request in all {
            requests.entry(&request.block).or_default().push(request);
            for (address, repair) in &request.repairs {
                repairs.entry(address).or_default().push(repair);
            }
        }
        Self {
            before,
            after,
            requests,
            repairs,
        }
    }

    /// The requests that edit one argument of the instance's block, or any of it.
    fn requests_for(&self, address: &Address, argument: &str) -> Vec<&'p EditRequest<'p>> {
        let block = BlockId::of(self.before.root_module, address);
        let of_block = block.and_then(|block| self.requests.get(&block));
        let requests = of_block.into_iter().flatten().copied();
        requests
            .filter(|request| argument == WHOLE_BLOCK || request.argument == argument)
            .collect()
    }

    /// The arguments of an instance that do not have the wanted value after the edits.
    fn wrong_arguments(&self, address: &Address) -> BTreeSet<&'p str> {
        let (Some(before), Some(after)) = (
            self.before.configured(address),
            self.after.configured(address),
        ) else {
            return [WHOLE_BLOCK].into();
        };
        let repairs = find(&self.repairs, address).map_or(&[][..], Vec::as_slice);
        let wanted = self.wanted(before, repairs);

        let mut wrong = BTreeSet::new();
        for name in before.arguments.keys().chain(after.arguments.keys()) {
            if !self.is_right(address, name, &wanted[name.as_str()], after) {
                wrong.insert(name.as_str());
            }
        }
        if !repairs.is_empty() {
            wrong.extend(self.new_real_changes(address));
        }
        if !has_wanted_triggers(before, after, repairs) {
            wrong.insert(WHOLE_BLOCK);
        }
        wrong
    }

    fn wanted(&self, before: &Configured, repairs: &[&Repair]) -> Value {
        let id_of = |parent: &Address| {
            let parent = find(&self.before.stored, parent);
            parent.map(|parent| parent.resource.id()).into()
        };
        repairs.iter().fold(before.values(), |arguments, repair| {
            repaired(&arguments, repair, id_of)
        })
    }

    fn is_right(&self, address: &Address, name: &str, wanted: &Value, after: &Configured) -> bool {
        let argument = after.arguments.get(name);
        let value = argument.map_or(&Value::Null, |argument| &argument.value);
        let mut references = argument.iter().flat_map(|argument| &argument.references);
        if value.has_unknown() && references.any(|reference| self.changes_value_of(reference)) {
            return false;
        }
        if is_same(wanted, value) {
            return true;
        }
        // An argument that follows an edited one may change, but only to what its object holds already.
        let stored = find(&self.before.stored, address);
        stored.is_some_and(|instance| is_same(&instance.refreshed[name], value))
            && self.requests_for(address, name).is_empty()
    }

    fn changes_value_of(&self, Reference { address, attribute }: &Reference) -> bool {
        attribute.as_ref().is_some_and(|name| {
            let requests = self.requests_for(address, name);
            requests.iter().any(|request| request.changes_value())
        })
    }

    /// The arguments that the next apply really changes after the edits, and did not touch before.
    fn new_real_changes(&self, address: &Address) -> Vec<&'p str> {
        let (Some(before), Some(after)) = (
            find(&self.before.stored, address),
            find(&self.after.stored, address),
        ) else {
            return Vec::new();
        };
        let known: HashSet<_> = before.prediction.attributes().collect();
        real_changes(after)
            .filter(|name| !known.contains(name))
            .collect()
    }

    /// The requests that edit the argument, or else the nearest one that it takes its value from.
    fn requests_behind(&self, address: &Address, argument: &str) -> Vec<&'p EditRequest<'p>> {
        let mut seen = HashSet::default();
        let mut pending = vec![(address, argument)];
        while let Some((address, name)) = pending.pop() {
            let requests = self.requests_for(address, name);
            if !requests.is_empty() {
                return requests;
            }
            let configured = self.before.configured(address);
            let argument = configured.and_then(|configured| configured.arguments.get(name));
            for reference in argument.into_iter().flat_map(|found| &found.references) {
                if seen.insert(reference) {
                    let attribute = reference.attribute.as_deref().unwrap_or(WHOLE_BLOCK);
                    pending.push((&reference.address, attribute));
                }
            }
        }
        Vec::new()
    }
}

fn real_changes<'i>(instance: &'i Instance<'_>) -> impl Iterator<Item = &'i str> {
    let pending = instance.prediction.pending.iter();
    pending
        .filter(|difference| difference.is_real())
        .map(|difference| difference.attribute())
}

/// Whether `replace_triggered_by` has gained just the parents that the repairs name.
fn has_wanted_triggers(before: &Configured, after: &Configured, repairs: &[&Repair]) -> bool {
    let [before, after] = [before, after].map(|side| &side.lifecycle.replace_triggered_by);
    let Some(added) = after.strip_prefix(before.as_slice()) else {
        return false;
    };
    let parents: Vec<_> = repairs
        .iter()
        .filter(|repair| matches!(repair, Repair::TriggerOn(_)))
        .filter_map(|repair| repair.parent())
        .collect();
    let names = |(trigger, parent): (&Reference, &Address)| {
        trigger.address == *parent || trigger.address.twin().as_ref() == Some(parent)
    };
    added.len() == parents.len() && added.iter().zip(parents).all(names)
}

/// Equal but for what Terraform converts freely: the types of scalars, and null against absent.
fn is_same(a: &Value, b: &Value) -> bool {
    untyped(a) == untyped(b)
}

fn untyped(value: &Value) -> Value {
    match value {
        Value::List(items) => items.iter().map(untyped).collect(),
        Value::Map(_) => {
            let set = value.entries().filter(|(_, entry)| !entry.is_null());
            Value::object(set.map(|(key, entry)| (key, untyped(entry))))
        }
        _ => value.scalar().map_or_else(|| value.clone(), Value::from),
    }
}
