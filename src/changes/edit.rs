//! What explains each difference of an update or a replacement.

use super::differences::is_unset;
use super::drift::is_touched;
use super::fit::Fit;
use super::follows::{Attribute, Following};
use super::group::without_common_elements;
use super::inputs::InputSearch;
use crate::compare::{Difference, Pair};
use crate::graph::InstanceId;
use crate::history::{LastAsked, Repeat};
use crate::model::{Value, Verdict};
use crate::predict::{Basis, Instance};
use crate::quirks;

/// The differences in one top-level attribute.
pub struct Edit<'a> {
    pub attribute: String,
    pub differences: Vec<Explained<'a>>,
    pub following: Following,
}

pub struct Explained<'a> {
    pub difference: Difference<'a>,
    pub verdict: Verdict,
    /// The latest applied plan asked for the same.
    pub repeat: Option<Repeat>,
    /// The refresh brought the old value, and the state had the wanted one.
    pub undoes_refresh: bool,
    /// Another resource manages this value too.
    pub is_contested: bool,
}

impl<'a> Edit<'a> {
    /// `differences` all lie in one attribute. What two owners cause is marked later.
    pub(super) fn explain(
        search: &InputSearch<'_, 'a>,
        id: InstanceId,
        differences: &[Difference<'a>],
        last_asked: Option<&LastAsked<'_>>,
    ) -> Self {
        let instance = &search.old.graph[id];
        let name = differences[0].attribute();
        let undoes_refresh = undoes_refresh(instance, name);
        let is_open =
            |difference: &&Difference<'a>| !difference.is_false() && !undoes_refresh(difference);
        let open: Vec<_> = differences.iter().filter(is_open).collect();
        let attribute = Attribute {
            search,
            id,
            name,
            old_value: &instance.refreshed[name],
        };
        let following = if open.is_empty() {
            Following::default()
        } else {
            attribute.following(&open)
        };
        let explained = |difference: &Difference<'a>| {
            let follows = is_open(&difference)
                && (following.fit == Fit::Yes
                    || open.len() > 1 && attribute.follows_alone(&following, difference));
            let undoes_refresh = undoes_refresh(difference);
            let repeat = last_asked.filter(|_| {
                !difference.is_false() && !follows && !quirks::is_placeholder(difference)
            });
            let repeat =
                repeat.and_then(|asked| asked.repeat(&difference.right_path, &difference.left));
            let verdict = if difference.is_false() {
                Verdict::False
            } else if undoes_refresh {
                Verdict::Drift
            } else if follows {
                Verdict::Follows
            } else if repeat == Some(Repeat::Applied) {
                Verdict::Perpetual
            } else {
                Verdict::Direct
            };
            Explained {
                difference: difference.clone(),
                verdict,
                repeat,
                undoes_refresh,
                is_contested: false,
            }
        };
        Self {
            attribute: name.to_owned(),
            differences: differences.iter().map(explained).collect(),
            following,
        }
    }

    /// The first verdict that one of its differences has.
    pub fn verdict(&self) -> Verdict {
        self.differences
            .iter()
            .map(|it| it.verdict)
            .min()
            .unwrap_or(Verdict::False)
    }

    /// The verdict on those of its differences that force the replacement.
    pub fn forcing_verdict(&self, instance: &Instance<'_>) -> Verdict {
        let forcing = self
            .differences
            .iter()
            .filter(|it| instance.prediction.forces(&it.difference));
        forcing
            .map(|it| it.verdict)
            .min()
            .unwrap_or_else(|| self.verdict())
    }

    pub fn forces_replacement(&self, instance: &Instance<'_>) -> bool {
        instance
            .prediction
            .forcing
            .iter()
            .any(|path| path.root() == self.attribute)
    }
}

impl Explained<'_> {
    /// Whether it takes elements out of a list, and adds none.
    pub(super) fn removes_only(&self) -> bool {
        let [removed, added] =
            without_common_elements(&self.difference.left, &self.difference.right);
        added.is_null() && removed.scalar().is_none()
    }

    /// Whether the configuration leaves the argument out, or both sides are some spelling of "nothing".
    pub fn is_about_unset(&self, instance: &Instance<'_>) -> bool {
        let Difference {
            left,
            right,
            right_path,
            ..
        } = &self.difference;
        let has_one_absent = (left.is_empty() || right.is_empty())
            && is_wholly_blank(left)
            && is_wholly_blank(right);
        has_one_absent || is_unset(instance, right_path)
    }
}

fn is_wholly_blank(value: &Value) -> bool {
    value.is_blank() || value.children().next().is_some() && value.children().all(is_wholly_blank)
}

/// Tells the differences that lead back to what the state held before the refresh.
fn undoes_refresh<'a>(
    instance: &Instance<'a>,
    name: &str,
) -> impl Fn(&Difference<'_>) -> bool + use<'a> {
    let (stored, desired) = (instance.stored(), &instance.prediction.desired);
    let has_drifted = stored[name] != instance.refreshed[name]
        && (stored.get(name).is_some() || desired[name].is_blank())
        && instance.prediction.basis != Basis::State;
    let remaining = has_drifted.then(|| instance.compare(Pair::Refresh, [stored, desired], name));
    move |difference| {
        let is_known = !difference.right.has_unknown();
        remaining
            .as_ref()
            .is_some_and(|remaining| is_known && !is_touched(difference, remaining))
    }
}
