//! The verdict on each change of a plan, with its roots.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::causes::{Event, Roots};
use super::differences::may_drop_argument;
use super::{Changes, Edit, Move};
use crate::graph::InstanceId;
use crate::history::Repeat;
use crate::model::{Action, Mode, Reason, Verdict};
use crate::predict::Instance;
use crate::quirks;

pub struct Judged {
    pub id: InstanceId,
    pub verdict: Verdict,
    /// Where the chains start that reach it, whatever else it has of its own.
    pub roots: BTreeSet<InstanceId>,
}

impl Changes<'_, '_> {
    /// In the order of the instances.
    pub fn verdicts(&self) -> Vec<Judged> {
        let mut roots = Roots::default();
        let taken_over: HashMap<_, _> = self
            .moves
            .values()
            .map(|found| (found.new, found))
            .collect();
        let mut judged = Vec::new();
        for id in self
            .graph
            .ids()
            .filter(|&id| is_planned_change(&self.graph[id]))
        {
            let mut found = BTreeSet::new();
            for event in self.followed(id) {
                found.extend(roots.of(self, event).iter().filter(|&&root| root != id));
            }
            let verdict = match self.verdict(id, taken_over.get(&id).copied()) {
                // Nothing shows what the change follows, so someone must read it.
                Verdict::Follows if found.is_empty() => Verdict::Direct,
                verdict => verdict,
            };
            judged.push(Judged {
                id,
                verdict,
                roots: found,
            });
        }
        judged
    }

    /// `taken_over` is the move that ends at the instance.
    fn verdict(&self, id: InstanceId, taken_over: Option<&Move>) -> Verdict {
        let instance = &self.graph[id];
        let is_certain = |found: Option<&Move>| found.is_some_and(|found| found.doubt.is_none());
        let (gives_up, takes_over) = (is_certain(self.moves.get(&id)), is_certain(taken_over));
        let of_differences = self.edits(id).iter().map(|edit| edit.verdict()).min();
        match instance.prediction.action {
            Action::Create if takes_over => Verdict::Moved,
            Action::Create => self.of_create(id),
            Action::Delete if gives_up => Verdict::Moved,
            Action::Update | Action::Replace if gives_up && takes_over => Verdict::Moved,
            Action::Update if quirks::is_needless_update(instance) => Verdict::False,
            Action::Update => of_differences.unwrap_or(Verdict::False),
            Action::Replace => match self
                .of_replacement(id)
                .min(of_differences.unwrap_or(Verdict::False))
            {
                Verdict::False if may_drop_argument(instance) => Verdict::Direct,
                verdict => verdict,
            },
            _ => Verdict::Direct,
        }
    }

    fn of_create(&self, id: InstanceId) -> Verdict {
        let is_gone = self.graph[id].is_stored();
        if is_gone && self.is_contested(id, None) {
            Verdict::Perpetual
        } else if is_gone {
            Verdict::Drift
        } else if self.repeated_create(id) == Some(Repeat::Applied) {
            Verdict::Perpetual
        } else {
            Verdict::Direct
        }
    }

    /// The verdict on what makes an instance be replaced, where it could have been updated.
    pub fn of_replacement(&self, id: InstanceId) -> Verdict {
        let instance = &self.graph[id];
        let of_path = |name: &str| match self.edit(id, name) {
            Some(edit) => edit.forcing_verdict(instance),
            None if instance.refreshed[name] == instance.prediction.desired[name] => Verdict::False,
            None => Verdict::Direct,
        };
        let forcing = instance
            .prediction
            .forcing
            .iter()
            .map(|path| of_path(path.root()));
        let shows_cause = self
            .edits(id)
            .iter()
            .any(|edit| edit.forces_replacement(instance));
        match instance.prediction.reason {
            Reason::Triggered if self.fired_triggers(id).is_empty() => Verdict::Direct,
            Reason::Triggered => forcing.fold(Verdict::Follows, Verdict::min),
            Reason::Attributes if shows_cause => forcing.min().unwrap_or(Verdict::Direct),
            _ => Verdict::Direct,
        }
    }

    /// The parts of a change that come from other changes.
    fn followed(&self, id: InstanceId) -> Vec<Event> {
        let has_following = |edit: &&Edit<'_>| {
            edit.differences
                .iter()
                .any(|it| it.verdict == Verdict::Follows)
        };
        let following = self.edits(id).iter().filter(has_following);
        let inputs =
            following.flat_map(|edit| self.causes(&Event::Edited(id, edit.attribute.clone())));
        inputs
            .chain(self.fired_triggers(id))
            .map(|cause| cause.event)
            .collect()
    }

    /// The managed changes that an event comes from.
    pub fn roots(&self) -> impl FnMut(Event) -> Vec<InstanceId> {
        let mut roots = Roots::default();
        move |event| roots.of(self, event).iter().copied().collect()
    }
}

fn is_planned_change(instance: &Instance<'_>) -> bool {
    let is_change = instance
        .change
        .is_some_and(|change| change.action != Action::NoOp);
    is_change && instance.address().mode == Mode::Managed && !instance.resource.deposed
        || instance
            .change
            .is_some_and(|change| change.action == Action::Create)
}
