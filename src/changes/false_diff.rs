//! The differences in spelling and order that a plan shows or will show, and what each costs.

use std::collections::BTreeSet;

use crate::compare::{Difference, DifferenceKind, Pair};
use crate::model::{Action, AttributePath, Reason, Rule, Value, View};
use crate::predict::{Basis, Instance};

/// Differences in one top-level attribute, none of which is real.
pub struct FalseDiff<'a> {
    pub differences: Vec<Difference<'a>>,
    /// The two views that differ.
    pub sides: [View; 2],
    /// The whole resource in the first of them.
    pub stored: Value,
    pub cost: Cost<'a>,
}

pub enum Cost<'a> {
    Rebuild,
    /// The resource is replaced, and would be without this.
    RebuildAnyway,
    Update,
    /// It will show once the attribute's real drift is undone.
    BesideDrift,
    /// It buries these intended edits.
    Buries(Vec<Difference<'a>>),
}

impl FalseDiff<'_> {
    pub fn attribute(&self) -> &str {
        self.differences.first().map_or("", Difference::attribute)
    }

    /// The rule that reports it.
    pub fn rule(&self) -> Rule {
        let kinds = || self.differences.iter().map(|difference| &difference.kind);
        if kinds().any(|kind| matches!(kind, DifferenceKind::Prefix | DifferenceKind::LostOwner)) {
            Rule::StrippedPrefix
        } else if kinds().any(|kind| *kind == DifferenceKind::Unread) {
            Rule::LostComputedValue
        } else if kinds()
            .any(|kind| matches!(kind, DifferenceKind::Respelt(_) | DifferenceKind::Masked))
        {
            Rule::EquivalentValue
        } else {
            Rule::ReorderedList
        }
    }

    pub fn is_confirmed(&self, instance: &Instance<'_>) -> bool {
        let basis = instance.prediction.basis;
        self.differences
            .iter()
            .all(|difference| match difference.kind {
                DifferenceKind::Reordered { proven, .. } => {
                    proven && (basis == Basis::Plan || !difference.facts.uncertain)
                }
                // A configuration that nobody has seen may well use the other spelling.
                _ => difference.is_false() && basis != Basis::State,
            })
    }
}

pub(super) fn find<'a>(instance: &Instance<'a>) -> Vec<FalseDiff<'a>> {
    let drifted = instance
        .drift
        .iter()
        .filter(|it| it.is_real() && instance.knows_intent())
        .map(Difference::attribute);
    let names: BTreeSet<_> = instance.prediction.attributes().chain(drifted).collect();
    if names.is_empty()
        || !matches!(
            instance.prediction.action,
            Action::NoOp | Action::Update | Action::Replace
        )
    {
        return Vec::new();
    }
    let is_needless = is_needless_replacement(instance);
    let judge = |name| {
        pending(instance, name, is_needless)
            .or_else(|| made_by_the_refresh(instance, name))
            .or_else(|| beside_drift(instance, name))
            .or_else(|| burying_edits(instance, name))
    };
    names.into_iter().filter_map(judge).collect()
}

/// True unless the difference is known to be real, or one side is unknown.
pub fn may_be_false(difference: &Difference<'_>) -> bool {
    !matches!(
        difference.kind,
        DifferenceKind::Real | DifferenceKind::Unknown
    )
}

fn all_false(differences: &[Difference<'_>]) -> bool {
    !differences.is_empty() && differences.iter().all(Difference::is_false)
}

/// The differences behind one path that forces a replacement. Where elements moved, any in the list may be.
fn behind<'s, 'a>(
    instance: &'s Instance<'a>,
    path: &'s AttributePath,
) -> impl Iterator<Item = &'s Difference<'a>> {
    let pending = instance.prediction.pending_in(path.root());
    let moved = pending
        .clone()
        .filter(|it| it.is_reordering() && it.touches(path))
        .map(|it| &it.left_path);
    let widest = moved
        .chain([path])
        .min_by_key(|path| path.steps().len())
        .unwrap_or(path);
    pending.filter(move |difference| difference.touches(widest))
}

/// Whether a path that forces the replacement does so for differences that all pass `test`.
fn is_explained(
    instance: &Instance<'_>,
    path: &AttributePath,
    test: fn(&Difference<'_>) -> bool,
) -> bool {
    let mut differences = behind(instance, path).peekable();
    match differences.peek() {
        Some(_) => differences.all(test),
        None => instance.refreshed.at(path) == instance.prediction.desired.at(path),
    }
}

pub(super) fn is_needless_replacement(instance: &Instance<'_>) -> bool {
    let prediction = &instance.prediction;
    prediction.action == Action::Replace
        && prediction.reason == Reason::Attributes
        && prediction
            .forcing
            .iter()
            .all(|path| is_explained(instance, path, |difference| difference.is_false()))
}

/// The plan, real or predicted, shows a diff, and nothing in it is real.
fn pending<'a>(instance: &Instance<'a>, name: &str, is_needless: bool) -> Option<FalseDiff<'a>> {
    let Instance {
        prediction,
        refreshed,
        audited,
        ..
    } = instance;
    let mut forcing = prediction
        .forcing
        .iter()
        .filter(|path| path.root() == name)
        .peekable();
    let mut differences: Vec<_> = prediction.pending_in(name).cloned().collect();
    let cost = match prediction.action {
        Action::Replace if forcing.peek().is_some() => {
            forcing
                .all(|path| is_explained(instance, path, may_be_false))
                .then_some(())?;
            differences
                .retain(|difference| may_be_false(difference) && prediction.forces(difference));
            if is_needless {
                Cost::Rebuild
            } else {
                Cost::RebuildAnyway
            }
        }
        // Without the schema, the rest of a replacement cannot be told from what is merely built anew.
        Action::Replace if !audited => return None,
        Action::Replace if !is_needless => Cost::RebuildAnyway,
        _ => Cost::Update,
    };
    let is_stored = refreshed[name] == instance.stored()[name];
    let sides = [
        if is_stored {
            View::State
        } else {
            View::Refreshed
        },
        desired_view(instance),
    ];
    let is_false = !differences.is_empty() && differences.iter().all(may_be_false);
    is_false.then(|| FalseDiff {
        differences,
        sides,
        stored: refreshed.clone(),
        cost,
    })
}

/// The API holds what the user wants, yet the provider's way of reading it leaves a diff that looks real.
fn made_by_the_refresh<'a>(instance: &Instance<'a>, name: &str) -> Option<FalseDiff<'a>> {
    let looks_real = instance
        .prediction
        .pending_in(name)
        .any(Difference::is_real);
    instance
        .found()?
        .get(name)
        .filter(|_| looks_real && instance.prediction.action == Action::Update)?;
    against_desired(
        instance,
        name,
        (View::Live, instance.faithful_refresh()),
        Cost::Update,
    )
}

fn beside_drift<'a>(instance: &Instance<'a>, name: &str) -> Option<FalseDiff<'a>> {
    (instance.has_drifted(name)
        && instance.knows_intent()
        && instance.prediction.pending_in(name).next().is_some())
    .then_some(())?;
    against_desired(
        instance,
        name,
        (View::State, instance.stored().clone()),
        Cost::BesideDrift,
    )
}

fn against_desired<'a>(
    instance: &Instance<'a>,
    name: &str,
    (view, stored): (View, Value),
    cost: Cost<'a>,
) -> Option<FalseDiff<'a>> {
    let mut differences = instance.compare(
        Pair::Configured,
        [&stored, &instance.prediction.desired],
        name,
    );
    differences
        .retain(|it| !(it.hidden || it.kind == DifferenceKind::Unknown && it.facts.computed));
    all_false(&differences).then(|| FalseDiff {
        differences,
        sides: [view, desired_view(instance)],
        stored,
        cost,
    })
}

/// The plan shows every shuffled element as changed, and only some are.
fn burying_edits<'a>(instance: &Instance<'a>, name: &str) -> Option<FalseDiff<'a>> {
    let pending = instance.prediction.pending_in(name);
    let differences: Vec<_> = pending
        .clone()
        .filter(|it| it.is_reordering() && it.is_false())
        .cloned()
        .collect();
    let edits: Vec<_> = pending.filter(|it| it.is_real()).cloned().collect();
    (!differences.is_empty()
        && !edits.is_empty()
        && !instance.has_drifted(name)
        && instance.knows_intent())
    .then(|| {
        let sides = [View::State, desired_view(instance)];
        FalseDiff {
            differences,
            sides,
            stored: instance.refreshed.clone(),
            cost: Cost::Buries(edits),
        }
    })
}

/// The view that holds the desired values.
fn desired_view(instance: &Instance<'_>) -> View {
    match instance.prediction.basis {
        Basis::Plan => View::Planned,
        Basis::Configuration => View::Config,
        Basis::State => View::State,
    }
}
