//! A short name beside the same name under another owner is a lost prefix, or else another object. A third view
//! tells which. Where none does, the difference stays [`DifferenceKind::LostOwner`].

use crate::catalog::{Stores, values_at};
use crate::compare::{Difference, DifferenceKind};
use crate::model::Value;
use crate::predict::{Basis, Instance};

/// The refreshed object has the short name, and the user wants another owner's: does live have that?
pub fn settle_pending(instance: &Instance<'_>, difference: &mut Difference<'_>) {
    if let (DifferenceKind::LostOwner, Some(live)) = (&difference.kind, instance.found()) {
        difference.kind = if holds_name(live, difference) {
            DifferenceKind::Prefix
        } else {
            DifferenceKind::Real
        };
    }
}

/// The state has the short name, and live another owner's: did the user ask for something else?
pub fn settle_drift(instance: &Instance<'_>, difference: &mut Difference<'_>) {
    if difference.kind != DifferenceKind::LostOwner {
        return;
    }
    let is_other_object = match instance.wanted_owner(difference) {
        Some(is_wanted) => !is_wanted,
        // A provider that writes JSON states and keeps owners would have stored the full name.
        None => difference.facts.stores != Stores::WithoutAnyPrefix && !instance.resource.flat,
    };
    if is_other_object {
        difference.kind = DifferenceKind::Real;
    }
}

impl Instance<'_> {
    /// Whether the user asks for the name that live has; `None` where nothing tells.
    pub fn wanted_owner(&self, drift: &Difference<'_>) -> Option<bool> {
        let name = drift.attribute();
        let wanted = match self
            .argument(name)
            .filter(|argument| !argument.value.has_unknown())
        {
            Some(argument) => &argument.value,
            // A plan that repeats the short name may ignore the attribute, or be blind to it.
            None if self.prediction.basis == Basis::Plan
                && self.prediction.desired[name] != self.stored()[name] =>
            {
                &self.prediction.desired[name]
            }
            None => return None,
        };
        let is_wanted = holds_name(&Value::object([(name, wanted.clone())]), drift);
        (is_wanted || !wanted.has_unknown()).then_some(is_wanted)
    }
}

fn holds_name(view: &Value, difference: &Difference<'_>) -> bool {
    values_at(view, &difference.right_path.dotted()).contains(&&difference.right)
}
