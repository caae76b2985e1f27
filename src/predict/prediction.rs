//! What the next apply does to one resource, and why.

use std::collections::BTreeSet;
use std::rc::Rc;

use compact_str::CompactString;

use super::Instance;
use crate::catalog::Drift;
use crate::compare::{Difference, DifferenceKind, Pair};
use crate::model::{
    Action, Argument, AttributePath, Change, Configured, Live, Reason, Reference, Value,
};
use crate::quirks;

#[derive(Clone, Default)]
pub struct Prediction<'a> {
    pub basis: Basis,
    pub configured: Option<Rc<Configured>>,
    pub action: Action,
    pub reason: Reason,
    /// What the apply is to make of the object.
    pub desired: Value,
    /// The refreshed object against the desired one, as far as Terraform sees a difference.
    pub pending: Vec<Difference<'a>>,
    /// The paths whose change forces a replacement.
    pub forcing: Vec<AttributePath>,
    /// The root module's variables behind the `count` or `for_each` that leaves the instance out.
    pub dropped_by: Vec<CompactString>,
}

/// Where the desired values come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Basis {
    Plan,
    Configuration,
    /// For want of either, the configuration is taken to say what the state does.
    #[default]
    State,
}

impl<'a> Prediction<'a> {
    pub(super) fn of(instance: &Instance<'a>, configured: Option<&Rc<Configured>>) -> Self {
        quirks::adjust_prediction(
            instance,
            Self::of_arguments(instance, configured),
            configured.map(AsRef::as_ref),
        )
    }

    fn of_arguments(instance: &Instance<'a>, configured: Option<&Rc<Configured>>) -> Self {
        let untouched = |basis| Self {
            basis,
            desired: instance.refreshed.clone(),
            ..Self::default()
        };
        let prediction = match (instance.change, configured) {
            _ if instance.resource.deposed => {
                return Self {
                    action: Action::Delete,
                    ..Self::default()
                };
            }
            (Some(change), _) => return Self::planned(instance, change),
            _ if instance.root_module.plan.is_some() => return untouched(Basis::Plan),
            (None, Some(configured)) if instance.audited => Self::configured(instance, configured),
            (None, Some(configured)) => Self {
                desired: instance.refreshed.with(written(configured)),
                ..untouched(Basis::Configuration)
            },
            (None, None) => Self::assumed(instance),
        };
        if *instance.live == Live::Missing || instance.is_lost_by_name() {
            Self {
                action: Action::Create,
                pending: Vec::new(),
                ..prediction
            }
        } else if instance.resource.tainted {
            Self {
                action: Action::Replace,
                reason: Reason::Tainted,
                ..prediction
            }
        } else {
            prediction
        }
    }

    fn planned(instance: &Instance<'a>, change: &Change) -> Self {
        let Change {
            action,
            reason,
            refreshed,
            planned,
            ..
        } = change;
        let prediction = Self {
            basis: Basis::Plan,
            action: *action,
            reason: *reason,
            desired: planned.clone(),
            ..Self::default()
        };
        let pair = match action {
            Action::Update => Pair::Update,
            Action::Replace => Pair::Replacement,
            _ => return prediction,
        };
        let mut pending = instance
            .comparison(pair, [refreshed, planned])
            .all(&instance.schema);
        let outline = instance
            .root_module
            .plan
            .as_ref()
            .map(|plan| &plan.configuration);
        let is_computed = |it: &Difference<'_>| {
            let is_left_out = || {
                outline.is_some_and(|plan| {
                    plan.leaves_out(instance.address(), &it.right_path, planned)
                })
            };
            it.kind == DifferenceKind::Unknown && (it.attribute() == "id" || is_left_out())
        };
        pending.retain(|difference| !is_computed(difference));
        // The plan shows what Terraform sees, whatever the catalogue says of a hash.
        for difference in &mut pending {
            difference.hidden = false;
            quirks::settle_pending(instance, difference);
        }
        let forcing = match &change.replace_paths {
            Some(paths) => paths
                .iter()
                .filter(|path| **path != "id".into())
                .cloned()
                .collect(),
            None if *action == Action::Update || *reason != Reason::Attributes => Vec::new(),
            None if instance.audited => {
                forcing_paths(instance, pending.iter().filter(|it| it.replaces()))
            }
            // An old plan does not say, so any of its changes may be the cause.
            None => roots(&pending).map(Into::into).collect(),
        };
        Self {
            pending,
            forcing,
            ..prediction
        }
    }

    fn configured(instance: &Instance<'a>, configured: &Rc<Configured>) -> Self {
        let agreed = instance
            .agreement
            .and_then(|agreement| agreement.desired(configured, &instance.refreshed));
        let (desired, mut pending) = match agreed {
            Some(desired) => (desired.clone(), Vec::new()),
            None => compare_with_block(instance, configured),
        };
        pending.retain(|it| {
            ![&it.left_path, &it.right_path]
                .into_iter()
                .any(|at| configured.lifecycle.ignores(at))
        });
        // Such a value tends to follow a data source that gives the newest, of which the state has an older reading.
        let is_outdated = |it: &Difference<'_>| {
            it.facts.drift == Drift::IfUndone
                && configured
                    .arguments
                    .get(it.attribute())
                    .is_some_and(Argument::reads_data)
        };
        pending.retain(|difference| !is_outdated(difference));
        let is_deferred = |name: &str| {
            configured
                .arguments
                .get(name)
                .is_some_and(|argument| argument.deferred)
        };
        Self::judged(
            instance,
            Basis::Configuration,
            desired,
            pending,
            is_deferred,
        )
    }

    fn assumed(instance: &Instance<'a>) -> Self {
        let views = [&instance.refreshed, instance.stored()];
        let mut pending = match views[0] == views[1] {
            true => Vec::new(),
            false => instance
                .comparison(Pair::Configured, views)
                .all(&instance.schema),
        };
        pending.retain(|it| {
            !instance.place(it.attribute()).facts.computed && it.facts.drift != Drift::IfUndone
        });
        Self::judged(
            instance,
            Basis::State,
            instance.stored().clone(),
            pending,
            |_| false,
        )
    }

    /// `is_deferred` tells an argument that will be known after apply from one that the evaluator cannot follow.
    fn judged(
        instance: &Instance<'a>,
        basis: Basis,
        desired: Value,
        mut pending: Vec<Difference<'a>>,
        is_deferred: impl Fn(&str) -> bool,
    ) -> Self {
        pending.retain(|difference| !difference.hidden);
        for difference in &mut pending {
            quirks::settle_pending(instance, difference);
        }
        let certain = pending.iter().filter(|difference| match difference.kind {
            DifferenceKind::Unknown => is_deferred(difference.attribute()),
            DifferenceKind::Reordered { .. } => !difference.facts.uncertain,
            _ => quirks::is_certainly_planned(difference),
        });
        let forcing = forcing_paths(
            instance,
            certain.clone().filter(|difference| difference.replaces()),
        );
        let action = match (forcing.is_empty(), certain.count()) {
            (false, _) => Action::Replace,
            (true, 0) => Action::NoOp,
            (true, _) => Action::Update,
        };
        Self {
            basis,
            action,
            desired,
            pending,
            forcing,
            ..Self::default()
        }
    }

    pub fn forces(&self, difference: &Difference<'_>) -> bool {
        self.forcing.iter().any(|path| difference.touches(path))
    }

    pub fn ignores(&self, path: &AttributePath) -> bool {
        self.configured
            .as_ref()
            .is_some_and(|configured| configured.lifecycle.ignores(path))
    }

    pub fn prevents_destroy(&self) -> bool {
        self.configured
            .as_ref()
            .is_some_and(|configured| configured.lifecycle.prevent_destroy)
    }

    pub fn triggers(&self) -> impl Iterator<Item = &Reference> {
        self.configured
            .iter()
            .flat_map(|configured| &configured.lifecycle.replace_triggered_by)
    }

    /// The top-level attributes that change.
    pub fn attributes(&self) -> impl Iterator<Item = &str> {
        roots(&self.pending)
    }

    pub fn pending_in<'s>(
        &'s self,
        name: &'s str,
    ) -> impl Iterator<Item = &'s Difference<'a>> + Clone {
        self.pending
            .iter()
            .filter(move |difference| difference.attribute() == name)
    }
}

/// The object that the block asks for, and how the refreshed one differs from it.
pub(super) fn compare_with_block<'a>(
    instance: &Instance<'a>,
    configured: &Configured,
) -> (Value, Vec<Difference<'a>>) {
    let refreshed = &instance.refreshed;
    let unwritten = refreshed
        .entries()
        .filter(|(name, _)| !configured.arguments.contains_key(*name));
    let unwritten =
        unwritten.filter_map(|(name, value)| Some((name, left_out(instance, name, value)?)));
    let wanted: Vec<_> = written(configured).chain(unwritten).collect();
    let desired = refreshed.with(wanted.iter().cloned());
    let compare =
        |(name, _): &(&str, Value)| instance.compare(Pair::Configured, [refreshed, &desired], name);
    let differences = wanted.iter().flat_map(compare).collect();
    (desired, differences)
}

fn written(configured: &Configured) -> impl Iterator<Item = (&str, Value)> {
    configured
        .arguments
        .iter()
        .map(|(name, argument)| (name.as_str(), argument.value.clone()))
}

/// What an attribute that the block leaves out is to become, where that can be told.
fn left_out(instance: &Instance<'_>, name: &str, refreshed: &Value) -> Option<Value> {
    let (facts, stored) = (instance.place(name).facts, &instance.stored()[name]);
    match refreshed {
        _ if facts.computed => None,
        _ if facts.replaces || facts.default.or(facts.api_default).is_some() => Some(Value::Null),
        _ if refreshed == stored => None,
        Value::List(_) | Value::Map(_) => Some(Value::Null),
        // The last apply left the provider's default there.
        _ => Some(stored.clone()),
    }
}

fn roots<'d>(differences: &'d [Difference<'_>]) -> impl Iterator<Item = &'d str> {
    differences
        .iter()
        .map(Difference::attribute)
        .collect::<BTreeSet<_>>()
        .into_iter()
}

fn forcing_paths<'d>(
    instance: &Instance<'_>,
    forcing: impl Iterator<Item = &'d Difference<'d>>,
) -> Vec<AttributePath> {
    let path =
        |difference: &Difference<'_>| match instance.place(difference.attribute()).facts.replaces {
            true => difference.attribute().into(),
            false => difference.left_path.clone(),
        };
    forcing
        .map(path)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}
