//! Evaluates the configuration against what each resource will be, so that one change leads to the next.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::{Basis, Outlook, Subject, upload};
use crate::model::{Action, Address, Configured, Reason, Reference, Value};
use crate::terraform::config::{Declared, Evaluator, Outcome, Problem, World};
use crate::terraform::{Stack, Stored};

/// A trigger may replace what another resource refers to, which may be a trigger in turn.
const MOST_ROUNDS: usize = 8;

/// An outlook for each subject, and what the evaluator could not do.
pub fn outlooks<'a>(stack: &Stack, subjects: &[Subject<'a>]) -> (Vec<Outlook<'a>>, Vec<Problem>) {
    let Some(configuration) = &stack.configuration else {
        return (
            subjects
                .iter()
                .map(|subject| Outlook::of(subject, None))
                .collect(),
            Vec::new(),
        );
    };
    let may_delete =
        stack.plan.is_none() && configuration.is_complete() && !configuration.moves_resources();
    let mut world = Forecast {
        stored: Stored::new(stack),
        subjects,
        positions: subjects
            .iter()
            .enumerate()
            .map(|(position, subject)| (subject.address(), position))
            .collect(),
        outlooks: Vec::new(),
        triggered: HashSet::new(),
    };
    for round in 1.. {
        world.outlooks = vec![OnceCell::new(); subjects.len()];
        let evaluator = Evaluator::new(configuration, &stack.variables, &world);
        let declared: Vec<_> = subjects
            .iter()
            .map(|subject| evaluator.resource(subject.address()))
            .collect();
        let problems = evaluator.problems();
        drop(evaluator);
        let outlook = |(position, declared): (usize, Declared)| match declared {
            Declared::Yes(configured) => {
                let known = world.outlooks[position].take();
                let outlook = known.unwrap_or_else(|| world.outlook(position, &configured));
                Outlook {
                    configured: Some(configured),
                    ..outlook
                }
            }
            Declared::No if may_delete => Outlook {
                basis: Basis::Configuration,
                action: Action::Delete,
                ..Outlook::default()
            },
            Declared::No | Declared::Unknown => Outlook::of(&subjects[position], None),
        };
        let outlooks: Vec<_> = declared.into_iter().enumerate().map(outlook).collect();
        if stack.plan.is_some() || round == MOST_ROUNDS || !world.fire_triggers(&outlooks) {
            return (outlooks, problems);
        }
    }
    unreachable!("the last round returns")
}

struct Forecast<'s, 'a> {
    stored: Stored<'s>,
    subjects: &'s [Subject<'a>],
    positions: HashMap<&'a Address, usize>,
    outlooks: Vec<OnceCell<Outlook<'a>>>,
    /// The subjects that `replace_triggered_by` replaces.
    triggered: HashSet<usize>,
}

impl<'a> Forecast<'_, 'a> {
    fn outlook(&self, position: usize, configured: &Configured) -> Outlook<'a> {
        let outlook = Outlook::of(&self.subjects[position], Some(configured));
        match self.triggered.contains(&position) {
            true => Outlook {
                action: Action::Replace,
                reason: Reason::Triggered,
                ..outlook
            },
            false => outlook,
        }
    }

    /// Whether any trigger fires that had not before.
    fn fire_triggers(&mut self, outlooks: &[Outlook<'_>]) -> bool {
        let mut watchers: HashMap<&Address, Vec<(usize, &Reference)>> = HashMap::new();
        for (position, outlook) in outlooks
            .iter()
            .enumerate()
            .filter(|(_, it)| it.action != Action::Create)
        {
            for trigger in outlook.triggers() {
                watchers
                    .entry(&trigger.address)
                    .or_default()
                    .push((position, trigger));
            }
        }
        let before = self.triggered.len();
        let mut changing: Vec<_> = (0..outlooks.len())
            .filter(|at| outlooks[*at].action != Action::NoOp)
            .collect();
        while let Some(position) = changing.pop().filter(|_| !watchers.is_empty()) {
            let (subject, outlook) = (&self.subjects[position], &outlooks[position]);
            let is_new = self.triggered.contains(&position) || outlook.action != Action::Update;
            let changes = |name: &str| {
                let is_kept = outlook
                    .configured
                    .as_ref()
                    .is_some_and(|it| it.arguments.contains_key(name));
                outlook.pending_in(name).next().is_some() || is_new && !is_kept
            };
            let whole = Address {
                key: None,
                ..subject.address().clone()
            };
            let names = [
                Some(subject.address().clone()),
                subject.address().twin(),
                Some(whole),
            ];
            for (watcher, trigger) in names
                .iter()
                .flatten()
                .filter_map(|name| watchers.get(name))
                .flatten()
            {
                let fires = outlook.action != Action::Delete
                    && trigger.attribute.as_deref().is_none_or(changes);
                if fires && self.triggered.insert(*watcher) {
                    changing.push(*watcher);
                }
            }
        }
        self.triggered.len() > before
    }
}

impl World for Forecast<'_, '_> {
    fn outcome(&self, address: &Address, configured: Option<&Configured>) -> Option<Outcome> {
        if let Some(change) = self.stored.stack.change(address) {
            let is_new = matches!(change.action, Action::Create | Action::Replace);
            return Some(Outcome {
                value: change.planned.clone(),
                is_new,
            });
        }
        match (self.positions.get(address), configured) {
            (Some(&position), Some(configured)) => {
                let outlook =
                    self.outlooks[position].get_or_init(|| self.outlook(position, configured));
                Some(outcome(&self.subjects[position], outlook, configured))
            }
            (Some(&position), None) => Some(Outcome {
                value: self.subjects[position].refreshed.clone(),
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
        let by_name = |&position: &usize| self.subjects[position].place(attribute).facts.secret;
        self.positions.get(address).is_some_and(by_name)
            || self.stored.is_secret(address, attribute)
    }
}

/// The object after the apply.
fn outcome(subject: &Subject<'_>, outlook: &Outlook<'_>, configured: &Configured) -> Outcome {
    let refreshed = &subject.refreshed;
    let written = |name: &str| {
        configured
            .arguments
            .get(name)
            .map(|it| &it.value)
            .filter(|value| !value.is_null())
    };
    let is_new = matches!(outlook.action, Action::Create | Action::Replace);
    let value = if is_new || !subject.audited && subject.may_be_replaced(configured) {
        let afresh = |(name, stored): (&str, &Value)| match (
            written(name),
            subject.place(name).facts.default,
        ) {
            (Some(value), _) | (None, Some(value)) => value.clone(),
            (None, None) if stored.is_empty() => stored.clone(),
            (None, None) => Value::Unknown,
        };
        outlook
            .desired
            .with(refreshed.entries().map(|entry| (entry.0, afresh(entry))))
    } else if outlook.pending.is_empty() {
        refreshed.clone()
    } else {
        refreshed.with(
            outlook
                .attributes()
                .map(|name| (name, outlook.desired[name].clone())),
        )
    };
    upload::after_apply(subject, outlook.upload, Outcome { value, is_new })
}
