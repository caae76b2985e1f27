//! The proof: after an edit, every instance evaluates to just what the repairs say, and nothing else moves.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::SkipReason;
use super::draft::{Subjects, instances};
use super::request::{self, BlockId, EditRequest, block_id};
use crate::model::{Address, Configured, Reference, Repair, Step, Value};
use crate::predict::{Instance, PredictedModule};
use crate::terraform::config::{Declared, Evaluator, Outcome, World};
use crate::terraform::{RootModule, Stored};

/// A configuration, evaluated for every instance that it declares or the state holds.
pub struct EvaluatedConfig {
    instances: HashMap<Address, Rc<Configured>>,
    pub uncounted: HashSet<BlockId>,
}

impl EvaluatedConfig {
    pub fn of(module: &PredictedModule<'_>) -> Self {
        let root_module = module.root_module;
        let world = AsWritten {
            stored: Stored::new(root_module),
            instances: instances(module),
        };
        let evaluator = root_module
            .configuration
            .as_ref()
            .map(|it| Evaluator::new(it, &root_module.variables, &world));
        let census = evaluator
            .as_ref()
            .map(Evaluator::census)
            .unwrap_or_default();
        let addresses = census
            .instances
            .into_iter()
            .chain(module.stored().iter().map(|it| it.address().clone()));
        let evaluate = |address: Address| match evaluator.as_ref()?.resource(&address) {
            Declared::Yes(configured) => Some((address, configured)),
            Declared::No | Declared::Unknown => None,
        };
        let uncounted = census
            .uncounted
            .iter()
            .filter_map(|address| block_id(root_module, address))
            .collect();
        Self {
            instances: addresses.filter_map(evaluate).collect(),
            uncounted,
        }
    }
}

fn find<'m, T>(map: &'m HashMap<&Address, T>, address: &Address) -> Option<&'m T> {
    map.get(address).or_else(|| map.get(&address.twin()?))
}

/// Each object is its refreshed self with the configuration laid over it. A plan's values would hide the edit.
struct AsWritten<'e, 'a> {
    stored: Stored<'e>,
    instances: Subjects<'e, 'a>,
}

impl World for AsWritten<'_, '_> {
    fn outcome(&self, address: &Address, configured: Option<&Configured>) -> Option<Outcome> {
        let Some(configured) = configured else {
            return self.stored.outcome(address, None);
        };
        let written = configured
            .arguments
            .iter()
            .filter(|(_, argument)| !argument.value.is_null());
        let refreshed = find(&self.instances, address).map(|instance| &instance.refreshed);
        let value = refreshed
            .unwrap_or(&Value::Null)
            .with(written.map(|(name, it)| (name.clone(), it.value.clone())));
        Some(Outcome {
            value,
            is_new: refreshed.is_none(),
        })
    }

    fn is_secret(&self, _: &Address, _: &str) -> bool {
        false
    }
}

/// The wishes to give up, by number. Each pair is from before and after the edits.
pub fn faults(
    meanings: [&EvaluatedConfig; 2],
    modules: (&PredictedModule<'_>, &PredictedModule<'_>),
    requests: &[&EditRequest<'_>],
) -> HashMap<usize, SkipReason> {
    let (root_module, before, after) = (
        modules.0.root_module,
        instances(modules.0),
        instances(modules.1),
    );
    let mut proof = Proof {
        root_module,
        before,
        after,
        meanings,
        requests: HashMap::new(),
        repairs: HashMap::new(),
    };
    for request in requests {
        proof
            .requests
            .entry(&request.block)
            .or_default()
            .push(request);
        request
            .repairs
            .iter()
            .for_each(|(address, repair)| proof.repairs.entry(address).or_default().push(repair));
    }
    let addresses: BTreeSet<_> = meanings
        .iter()
        .flat_map(|evaluated| evaluated.instances.keys())
        .collect();
    let (mut faults, mut is_sound) = (HashMap::new(), true);
    for address in addresses {
        for argument in proof.strays(address) {
            is_sound = false;
            for request in proof.blame(address, argument) {
                let skip_reason = || match request.repairs.iter().any(|(own, _)| own == address) {
                    true => "the edit would not give just the wanted value".to_owned(),
                    false => format!("the edit would change {address} too"),
                };
                faults.entry(request.number).or_insert_with(skip_reason);
            }
        }
    }
    if !is_sound && faults.is_empty() {
        faults.extend(requests.iter().map(|request| {
            (
                request.number,
                "the edit could not be shown to keep the meaning".into(),
            )
        }));
    }
    faults
}

struct Proof<'p, 'b, 'a> {
    root_module: &'p RootModule,
    before: Subjects<'p, 'b>,
    after: Subjects<'p, 'a>,
    meanings: [&'p EvaluatedConfig; 2],
    requests: HashMap<&'p BlockId, Vec<&'p EditRequest<'p>>>,
    repairs: HashMap<&'p Address, Vec<&'p Repair>>,
}

impl<'p> Proof<'p, '_, '_> {
    fn wishes_for(&self, address: &Address) -> &[&'p EditRequest<'p>] {
        block_id(self.root_module, address)
            .and_then(|block| self.requests.get(&block))
            .map_or(&[], Vec::as_slice)
    }

    /// The arguments of an instance that are not as they should be. An empty name stands for the whole.
    fn strays(&self, address: &Address) -> BTreeSet<&'p str> {
        let [Some(before), Some(after)] = self.meanings.map(|it| it.instances.get(address)) else {
            return [""].into();
        };
        let repairs = find(&self.repairs, address).map_or(&[][..], Vec::as_slice);
        let [old, new] = [before, after].map(|it| it.values());
        let wanted = repairs
            .iter()
            .fold(old, |arguments, repair| self.repaired(&arguments, repair));
        let (was, is) = (find(&self.before, address), find(&self.after, address));
        let is_stray = |name: &&str| {
            let is_edited = || {
                self.wishes_for(address)
                    .iter()
                    .any(|request| request.argument == *name)
            };
            let is_as_stored =
                || was.is_some_and(|it| plain(&it.refreshed[name]) == plain(&new[name]));
            let mut sources = after
                .arguments
                .get(*name)
                .into_iter()
                .flat_map(|argument| &argument.references);
            let may_follow_edit =
                new[name].has_unknown() && sources.any(|source| self.is_respelt(source));
            may_follow_edit
                || plain(&wanted[name]) != plain(&new[name]) && (is_edited() || !is_as_stored())
        };
        let names: BTreeSet<_> = before
            .arguments
            .keys()
            .chain(after.arguments.keys())
            .map(|it| it.as_str())
            .collect();
        let mut strays: BTreeSet<_> = names.into_iter().filter(is_stray).collect();
        if let (Some(was), Some(is), [_, ..]) = (was, is, repairs) {
            let known: HashSet<_> = was.prediction.attributes().collect();
            strays.extend(real_changes(is).filter(|name| !known.contains(name)));
        }
        strays.extend((!has_wanted_triggers([before, after], repairs)).then_some(""));
        strays
    }

    fn is_respelt(&self, Reference { address, attribute }: &Reference) -> bool {
        let edits = |request: &&EditRequest<'_>| {
            attribute.as_deref() == Some(request.argument)
                && request::repair(request.findings[0]).parent().is_none()
        };
        self.wishes_for(address).iter().any(edits)
    }

    fn repaired(&self, arguments: &Value, repair: &Repair) -> Value {
        match repair {
            Repair::Respell(all) => replaced(
                arguments,
                all.iter()
                    .map(|(path, it)| (path.steps(), it.clone()))
                    .collect(),
            ),
            Repair::Reorder(all) => {
                let in_order = |list: &Value, order: &[usize]| {
                    order
                        .iter()
                        .filter_map(|at| list.items().get(*at).cloned())
                        .collect()
                };
                let lists = request::innermost(all)
                    .map(|(path, order)| (path.steps(), in_order(arguments.at(path), order)));
                replaced(arguments, lists.collect())
            }
            Repair::ReferById {
                drop,
                argument,
                parent,
            } => {
                let id = find(&self.before, parent).map(|parent| parent.resource.id());
                arguments.with(
                    drop.iter()
                        .map(|name| (name, Value::Null))
                        .chain([(argument, id.into())]),
                )
            }
            Repair::TriggerOn(_) => arguments.clone(),
        }
    }

    /// The edits of the instance's own block, or else of those that the argument takes its value from.
    fn blame(&self, address: &Address, argument: &str) -> Vec<&'p EditRequest<'p>> {
        let (mut seen, mut places, mut blamed) =
            (HashSet::new(), vec![(address, argument)], Vec::new());
        while let Some((address, name)) = places.pop() {
            let own = self
                .wishes_for(address)
                .iter()
                .filter(|request| name.is_empty() || request.argument == name);
            blamed.extend(own);
            if !blamed.is_empty() {
                break;
            }
            let argument = self.meanings[0]
                .instances
                .get(address)
                .and_then(|it| it.arguments.get(name));
            let sources = argument
                .into_iter()
                .flat_map(|argument| &argument.references)
                .filter(|it| seen.insert(*it));
            places.extend(sources.map(|source| {
                (
                    &source.address,
                    source.attribute.as_deref().unwrap_or_default(),
                )
            }));
        }
        blamed
    }
}

/// The arguments that the audit expects the next apply really to change.
fn real_changes<'s>(instance: &'s Instance<'_>) -> impl Iterator<Item = &'s str> {
    instance
        .prediction
        .pending
        .iter()
        .filter(|difference| difference.is_real())
        .map(|difference| difference.attribute())
}

fn has_wanted_triggers(configured: [&Rc<Configured>; 2], repairs: &[&Repair]) -> bool {
    let [before, after] = configured.map(|it| &it.lifecycle.replace_triggered_by);
    let mut wanted = repairs
        .iter()
        .filter(|it| matches!(it, Repair::TriggerOn(_)))
        .filter_map(|it| it.parent());
    let names = |added: &Reference, parent: &Address| {
        added.address == *parent || added.address.twin().as_ref() == Some(parent)
    };
    after.strip_prefix(&before[..]).is_some_and(|added| {
        added
            .iter()
            .all(|added| wanted.next().is_some_and(|parent| names(added, parent)))
            && wanted.next().is_none()
    })
}

/// A copy with a new part at each path.
fn replaced(value: &Value, parts: Vec<(&[Step], Value)>) -> Value {
    let mut below: HashMap<&Step, Vec<_>> = HashMap::new();
    for (path, part) in &parts {
        match (path.split_first(), value) {
            (None, _) => return part.clone(),
            // Terraform 0.11 writes a map as a block.
            (Some((Step::Key(_), _)), Value::List(blocks)) => {
                return blocks
                    .iter()
                    .map(|block| replaced(block, parts.clone()))
                    .collect();
            }
            (Some((step, rest)), _) => below.entry(step).or_default().push((rest, part.clone())),
        }
    }
    let (mut items, mut entries) = (value.items().to_vec(), Vec::new());
    for (step, parts) in below {
        match step {
            Step::Key(key) => entries.push((key.clone(), replaced(&value[key.as_str()], parts))),
            Step::Index(index) => items
                .get_mut(*index)
                .into_iter()
                .for_each(|it| *it = replaced(it, parts.clone())),
        }
    }
    if entries.is_empty() {
        Value::List(items.into())
    } else {
        value.with(entries)
    }
}

/// Without what Terraform converts freely: the types of scalars, and null against absent.
fn plain(value: &Value) -> Value {
    match value {
        Value::List(items) => items.iter().map(plain).collect(),
        Value::Map(_) => Value::object(
            value
                .entries()
                .filter(|(_, it)| !it.is_null())
                .map(|(key, it)| (key, plain(it))),
        ),
        _ => value.scalar().map_or_else(|| value.clone(), Value::from),
    }
}
