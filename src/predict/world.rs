//! Evaluates the configuration against what each resource will be, so that one change leads to the next.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::evaluation::{Block, Evaluation};
use super::{Basis, Instance, Prediction};
use crate::graph::spellings;
use crate::model::{Action, Address, Configured, Reason, Reference, Value};
use crate::quirks;
use crate::terraform::config::{Configuration, Outcome, Problem, World};
use crate::terraform::{RootModule, Stored};

/// A trigger may replace what another resource refers to, which may be a trigger in turn.
const MOST_ROUNDS: usize = 8;

/// A prediction for each instance, and what the evaluator could not do. `earlier` is used where it still holds.
pub fn predictions<'a>(
    root_module: &RootModule,
    instances: &[Instance<'a>],
    earlier: Option<&Evaluation>,
) -> (Vec<Prediction<'a>>, Vec<Problem>) {
    let Some(configuration) = &root_module.configuration else {
        return (
            instances
                .iter()
                .map(|instance| Prediction::of(instance, None))
                .collect(),
            Vec::new(),
        );
    };
    let addresses = declared_addresses(root_module, configuration, instances);
    let mut world = PredictedValues::new(root_module, instances, &addresses);
    for round in 1.. {
        let evaluation = match earlier.filter(|earlier| earlier.holds_in(&world)) {
            Some(earlier) => Cow::Borrowed(earlier),
            None => Cow::Owned(Evaluation::of(
                root_module,
                configuration,
                &addresses,
                &world,
            )),
        };
        let prediction = |(position, block): (usize, &Block)| match block {
            Block::Declared(configured) => {
                let known = world.predictions[position].take();
                let prediction = known.unwrap_or_else(|| world.prediction(position, configured));
                Prediction {
                    configured: Some(Rc::clone(configured)),
                    ..prediction
                }
            }
            Block::Dropped { action, variables } => Prediction {
                basis: Basis::Configuration,
                action: *action,
                dropped_by: variables.clone(),
                ..Prediction::default()
            },
            Block::Unknown => Prediction::of(&instances[position], None),
        };
        let predictions: Vec<_> = evaluation
            .blocks
            .iter()
            .enumerate()
            .map(prediction)
            .collect();
        if root_module.plan.is_some() || round == MOST_ROUNDS || !world.fire_triggers(&predictions)
        {
            return (predictions, evaluation.problems.clone());
        }
        world.predictions.fill(OnceCell::new());
    }
    unreachable!("the last round returns")
}

/// The evaluation that [`predictions`] starts with.
pub fn first_evaluation(
    root_module: &RootModule,
    configuration: &Configuration,
    instances: &[Instance<'_>],
) -> Evaluation {
    let addresses = declared_addresses(root_module, configuration, instances);
    let world = PredictedValues::new(root_module, instances, &addresses);
    Evaluation::of(root_module, configuration, &addresses, &world)
}

/// Each instance's address after the `moved` blocks, which a plan has followed already. An object stays where it is
/// if the state holds another at its new address.
fn declared_addresses<'a>(
    root_module: &RootModule,
    configuration: &Configuration,
    instances: &[Instance<'a>],
) -> Vec<Cow<'a, Address>> {
    let stored = instances.iter().map(Instance::address);
    if root_module.plan.is_some() {
        return stored.map(Cow::Borrowed).collect();
    }
    let taken: HashSet<_> = stored.clone().collect();
    let after_moves = |address| match configuration.moved_address(address) {
        Some(moved) if !taken.contains(&moved) => Cow::Owned(moved),
        _ => Cow::Borrowed(address),
    };
    stored.map(after_moves).collect()
}

struct PredictedValues<'s, 'a> {
    stored: Stored<'s>,
    instances: &'s [Instance<'a>],
    positions: HashMap<&'s Address, usize>,
    /// Those that a reference has asked for in this round.
    predictions: Vec<OnceCell<Prediction<'a>>>,
    /// The instances that `replace_triggered_by` replaces.
    triggered: HashSet<usize>,
}

impl<'s, 'a> PredictedValues<'s, 'a> {
    fn new(
        root_module: &'s RootModule,
        instances: &'s [Instance<'a>],
        addresses: &'s [Cow<'_, Address>],
    ) -> Self {
        Self {
            stored: Stored::new(root_module),
            instances,
            positions: addresses.iter().map(AsRef::as_ref).zip(0..).collect(),
            predictions: vec![OnceCell::new(); instances.len()],
            triggered: HashSet::default(),
        }
    }

    fn prediction(&self, position: usize, configured: &Rc<Configured>) -> Prediction<'a> {
        let prediction = Prediction::of(&self.instances[position], Some(configured));
        match self.triggered.contains(&position) {
            true => Prediction {
                action: Action::Replace,
                reason: Reason::Triggered,
                ..prediction
            },
            false => prediction,
        }
    }

    /// Whether any trigger fires that had not before.
    fn fire_triggers(&mut self, predictions: &[Prediction<'_>]) -> bool {
        let mut watchers: HashMap<&Address, Vec<(usize, &Reference)>> = HashMap::default();
        for (position, prediction) in predictions
            .iter()
            .enumerate()
            .filter(|(_, it)| it.action != Action::Create)
        {
            for trigger in prediction.triggers() {
                watchers
                    .entry(&trigger.address)
                    .or_default()
                    .push((position, trigger));
            }
        }
        let before = self.triggered.len();
        let mut changing: Vec<_> = (0..predictions.len())
            .filter(|at| predictions[*at].action != Action::NoOp)
            .collect();
        while let Some(position) = changing.pop().filter(|_| !watchers.is_empty()) {
            let (instance, prediction) = (&self.instances[position], &predictions[position]);
            let is_new = self.triggered.contains(&position) || prediction.action != Action::Update;
            let changes = |name: &str| {
                let is_kept = prediction
                    .configured
                    .as_ref()
                    .is_some_and(|it| it.arguments.contains_key(name));
                prediction.pending_in(name).next().is_some() || is_new && !is_kept
            };
            let names = spellings(instance.address());
            for (watcher, trigger) in names.iter().filter_map(|name| watchers.get(name)).flatten() {
                let fires = prediction.action != Action::Delete
                    && trigger.attribute.as_deref().is_none_or(changes);
                if fires && self.triggered.insert(*watcher) {
                    changing.push(*watcher);
                }
            }
        }
        self.triggered.len() > before
    }
}

impl World for PredictedValues<'_, '_> {
    fn outcome(&self, address: &Address, configured: Option<&Rc<Configured>>) -> Option<Outcome> {
        if let Some(change) = self.stored.root_module.change(address) {
            let is_new = matches!(
                change.action,
                Action::Create | Action::Replace | Action::Read
            );
            return Some(Outcome {
                value: change.planned.clone(),
                is_new,
            });
        }
        match (self.positions.get(address), configured) {
            (Some(&position), Some(configured)) => {
                let prediction = self.predictions[position]
                    .get_or_init(|| self.prediction(position, configured));
                Some(outcome(&self.instances[position], prediction, configured))
            }
            (Some(&position), None) => Some(Outcome {
                value: self.instances[position].refreshed.clone(),
                is_new: false,
            }),
            (None, Some(configured))
                if address
                    .twin()
                    .is_none_or(|twin| !self.positions.contains_key(&twin)) =>
            {
                Some(Outcome {
                    value: configured.values(),
                    is_new: true,
                })
            }
            (None, _) => self.stored.outcome(address, None),
        }
    }

    fn is_secret(&self, address: &Address, attribute: &str) -> bool {
        let by_name = |&position: &usize| self.instances[position].place(attribute).facts.secret;
        self.positions.get(address).is_some_and(by_name)
            || self.stored.is_secret(address, attribute)
    }
}

/// The object after the apply.
fn outcome(
    instance: &Instance<'_>,
    prediction: &Prediction<'_>,
    configured: &Configured,
) -> Outcome {
    let refreshed = &instance.refreshed;
    let written = |name: &str| {
        configured
            .arguments
            .get(name)
            .map(|it| &it.value)
            .filter(|value| !value.is_null())
    };
    let is_new = matches!(prediction.action, Action::Create | Action::Replace);
    let value = if is_new || !instance.audited && instance.may_be_replaced(configured) {
        let afresh = |(name, stored): (&str, &Value)| match (
            written(name),
            instance.place(name).facts.default,
        ) {
            (Some(value), _) | (None, Some(value)) => value.clone(),
            (None, None) if stored.is_empty() => stored.clone(),
            (None, None) => Value::Unknown,
        };
        prediction
            .desired
            .with(refreshed.entries().map(|entry| (entry.0, afresh(entry))))
    } else if prediction.pending.is_empty() {
        refreshed.clone()
    } else {
        refreshed.with(
            prediction
                .attributes()
                .map(|name| (name, prediction.desired[name].clone())),
        )
    };
    quirks::adjust_outcome(instance, prediction, configured, Outcome { value, is_new })
}
