//! What the three rules about spelling and order share: whether a diff is false, and what it costs.

use std::collections::BTreeSet;

use super::scene::{Scene, View, sentences};
use crate::catalog::{Grammar, Stores};
use crate::compare::grammar::opc;
use crate::compare::{Difference, Nature, Pair};
use crate::model::{Action, AttributePath, Effect, Finding, Reason, Repair, Rule, Severity, Value};
use crate::predict::{Basis, Subject};

/// Differences in one top-level attribute, none of which is real.
pub struct FalseDiff<'a> {
    pub differences: Vec<Difference<'a>>,
    /// The two views that differ.
    pub sides: [View; 2],
    /// The whole resource in the first of them.
    stored: Value,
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

pub fn find<'a>(scene: &Scene<'_, 'a>) -> Vec<FalseDiff<'a>> {
    let subject = scene.subject;
    let drifted = subject
        .drift
        .iter()
        .filter(|it| it.is_real() && subject.knows_intent())
        .map(Difference::attribute);
    let names: BTreeSet<_> = subject.next.attributes().chain(drifted).collect();
    if names.is_empty()
        || !matches!(
            subject.next.action,
            Action::NoOp | Action::Update | Action::Replace
        )
    {
        return Vec::new();
    }
    let is_needless = is_needless_replacement(subject);
    let judge = |name| {
        pending(scene, name, is_needless)
            .or_else(|| made_by_the_refresh(scene, name))
            .or_else(|| beside_drift(scene, name))
            .or_else(|| burying_edits(scene, name))
    };
    names.into_iter().filter_map(judge).collect()
}

/// Real neither for certain, nor for want of a value.
fn may_be_false(difference: &Difference<'_>) -> bool {
    !matches!(difference.nature, Nature::Real | Nature::Unknown)
}

fn all_false(differences: &[Difference<'_>]) -> bool {
    !differences.is_empty() && differences.iter().all(Difference::is_false)
}

/// The differences behind one path that forces a replacement. Where elements moved, any in the list may be.
fn behind<'s, 'a>(
    subject: &'s Subject<'a>,
    path: &'s AttributePath,
) -> impl Iterator<Item = &'s Difference<'a>> {
    let pending = subject.next.pending_in(path.root());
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
    subject: &Subject<'_>,
    path: &AttributePath,
    test: fn(&Difference<'_>) -> bool,
) -> bool {
    let mut differences = behind(subject, path).peekable();
    match differences.peek() {
        Some(_) => differences.all(test),
        None => subject.refreshed.at(path) == subject.next.desired.at(path),
    }
}

fn is_needless_replacement(subject: &Subject<'_>) -> bool {
    let next = &subject.next;
    next.action == Action::Replace
        && next.reason == Reason::Attributes
        && next
            .forcing
            .iter()
            .all(|path| is_explained(subject, path, |difference| difference.is_false()))
}

/// Where the API was asked, a difference that looks real may yet be made by the refresh.
fn has_real_change(subject: &Subject<'_>) -> bool {
    subject.found().is_none() && subject.next.pending.iter().any(Difference::is_real)
}

/// The plan, real or predicted, shows a diff, and nothing in it is real.
fn pending<'a>(scene: &Scene<'_, 'a>, name: &str, is_needless: bool) -> Option<FalseDiff<'a>> {
    let Subject {
        next,
        refreshed,
        audited,
        ..
    } = scene.subject;
    let mut forcing = next
        .forcing
        .iter()
        .filter(|path| path.root() == name)
        .peekable();
    let mut differences: Vec<_> = next.pending_in(name).cloned().collect();
    let cost = match next.action {
        Action::Replace if forcing.peek().is_some() => {
            forcing
                .all(|path| is_explained(scene.subject, path, may_be_false))
                .then_some(())?;
            differences.retain(|difference| may_be_false(difference) && next.forces(difference));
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
    let is_stored = refreshed[name] == scene.subject.stored()[name];
    let sides = [
        if is_stored {
            View::State
        } else {
            View::Refreshed
        },
        scene.desired_view(),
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
fn made_by_the_refresh<'a>(scene: &Scene<'_, 'a>, name: &str) -> Option<FalseDiff<'a>> {
    let subject = scene.subject;
    let looks_real = subject.next.pending_in(name).any(Difference::is_real);
    subject
        .found()?
        .get(name)
        .filter(|_| looks_real && subject.next.action == Action::Update)?;
    against_desired(
        scene,
        name,
        (View::Live, subject.faithful_refresh()),
        Cost::Update,
    )
}

fn beside_drift<'a>(scene: &Scene<'_, 'a>, name: &str) -> Option<FalseDiff<'a>> {
    let subject = scene.subject;
    (subject.has_drifted(name)
        && subject.knows_intent()
        && subject.next.pending_in(name).next().is_some())
    .then_some(())?;
    against_desired(
        scene,
        name,
        (View::State, subject.stored().clone()),
        Cost::BesideDrift,
    )
}

fn against_desired<'a>(
    scene: &Scene<'_, 'a>,
    name: &str,
    (view, stored): (View, Value),
    cost: Cost<'a>,
) -> Option<FalseDiff<'a>> {
    let mut differences = scene.subject.compare(
        Pair::Configured,
        [&stored, &scene.subject.next.desired],
        name,
    );
    differences.retain(|it| !(it.hidden || it.nature == Nature::Unknown && it.facts.computed));
    all_false(&differences).then(|| FalseDiff {
        differences,
        sides: [view, scene.desired_view()],
        stored,
        cost,
    })
}

/// The plan shows every shuffled element as changed, and only some are.
fn burying_edits<'a>(scene: &Scene<'_, 'a>, name: &str) -> Option<FalseDiff<'a>> {
    let subject = scene.subject;
    let pending = subject.next.pending_in(name);
    let differences: Vec<_> = pending
        .clone()
        .filter(|it| it.is_reordering() && it.is_false())
        .cloned()
        .collect();
    let edits: Vec<_> = pending.filter(|it| it.is_real()).cloned().collect();
    (!differences.is_empty()
        && !edits.is_empty()
        && !subject.has_drifted(name)
        && subject.knows_intent())
    .then(|| {
        let sides = [View::State, scene.desired_view()];
        FalseDiff {
            differences,
            sides,
            stored: subject.refreshed.clone(),
            cost: Cost::Buries(edits),
        }
    })
}

impl<'a> FalseDiff<'a> {
    /// The finding, but for its detail and help.
    pub fn finding(&self, scene: &Scene<'_, 'a>, rule: Rule) -> Finding {
        let (severity, effect, headline) = match self.cost {
            Cost::Rebuild => (
                Severity::Error,
                Effect::Replace,
                "will be destroyed and rebuilt for nothing",
            ),
            Cost::RebuildAnyway => (
                Severity::Warning,
                Effect::Update,
                "has a false diff in a replacement that happens anyway",
            ),
            Cost::Update if has_real_change(scene.subject) => (
                Severity::Warning,
                Effect::Update,
                "has a false diff beside a real change",
            ),
            Cost::Update => (
                Severity::Warning,
                Effect::Update,
                "shows an update that changes nothing",
            ),
            Cost::BesideDrift => (
                Severity::Warning,
                Effect::Update,
                "has a false diff beside its drift",
            ),
            Cost::Buries(_) => (
                Severity::Note,
                Effect::None,
                "has a real edit among elements that only moved",
            ),
        };
        let (attribute, values) = scene.pinpoint(&self.differences, self.sides);
        let written = self.against_configuration(scene.subject);
        let finding = Finding {
            written_at: written
                .first()
                .map(|it| scene.secrets.visible_path(scene.subject, &it.right_path)),
            repair: self.repair(scene, &written),
            attribute: Some(attribute),
            values,
            ..scene.finding(rule, severity, effect, headline)
        };
        match self.is_confirmed(scene.subject) {
            true => finding,
            false => Finding {
                severity: Severity::Note,
                confirmed: false,
                effect: Effect::None,
                headline: "may have a false diff".into(),
                repair: None,
                ..finding
            },
        }
    }

    fn is_confirmed(&self, subject: &Subject<'_>) -> bool {
        let basis = subject.next.basis;
        self.differences
            .iter()
            .all(|difference| match difference.nature {
                Nature::Reordered { proven, .. } => {
                    proven && (basis == Basis::Plan || !difference.facts.uncertain)
                }
                // A configuration that nobody has seen may well use the other spelling.
                _ => difference.is_false() && basis != Basis::State,
            })
    }

    /// "`ttl` is "1h" in the state and "60m" in the plan", for each difference that passes `test`.
    pub fn contrasts(
        &self,
        scene: &Scene<'_, 'a>,
        test: impl Fn(&Difference<'a>) -> bool,
    ) -> String {
        let chosen: Vec<_> = self
            .differences
            .iter()
            .filter(|difference| test(difference))
            .collect();
        sentences(
            chosen
                .into_iter()
                .map(|difference| contrast(scene, difference, self.sides)),
        )
    }

    /// The catalogue's remedy, if it has one.
    pub fn remedy(&self) -> Option<&'a str> {
        self.differences
            .iter()
            .find_map(|difference| difference.facts.remedy)
    }

    /// A plan sorts sets and fills in defaults, so only the configuration itself says where to edit.
    fn against_configuration(&self, subject: &Subject<'a>) -> Vec<Difference<'a>> {
        let name = self.differences.first().map_or("", Difference::attribute);
        let Some(argument) = subject.argument(name) else {
            return Vec::new();
        };
        let configured = self.stored.with([(name, argument.value.clone())]);
        let mut differences = subject.compare(Pair::Configured, [&self.stored, &configured], name);
        differences.retain(|difference| may_be_false(difference) && !difference.hidden);
        differences
    }

    /// Spellings come first, since their paths count elements in the present order.
    fn repair(&self, scene: &Scene<'_, 'a>, written: &[Difference<'a>]) -> Option<Repair> {
        let (moved, respelt): (Vec<_>, Vec<_>) = written
            .iter()
            .partition(|difference| difference.is_reordering());
        let spelling = |it: &&Difference<'a>| {
            let value = if it.left.is_empty() && it.facts.irrelevant {
                Value::Null
            } else {
                it.left.clone()
            };
            let is_public = [&it.left, &it.right]
                .into_iter()
                .all(|side| scene.mask(&it.left_path, side) == *side);
            (is_public && keeps_meaning(scene.subject, it)).then(|| (it.right_path.clone(), value))
        };
        let order = |it: &&Difference<'a>| match &it.nature {
            Nature::Reordered {
                positions,
                proven: true,
            } if positions.len() == it.right.items().len() => {
                Some((it.right_path.clone(), positions.clone()))
            }
            _ => None,
        };
        match (respelt.is_empty(), moved.is_empty()) {
            _ if matches!(self.cost, Cost::Buries(_)) => None,
            (false, _) => respelt
                .iter()
                .map(spelling)
                .collect::<Option<_>>()
                .map(Repair::Respell),
            (true, false) => moved
                .iter()
                .map(order)
                .collect::<Option<_>>()
                .map(Repair::Reorder),
            (true, true) => None,
        }
    }
}

/// Whether the stored spelling, sent to the API, would mean what the written one does.
fn keeps_meaning(subject: &Subject<'_>, difference: &Difference<'_>) -> bool {
    let means_the_same = |own: &str| {
        opc::qualified(difference.left.text(), own) == opc::qualified(difference.right.text(), own)
    };
    difference.is_false()
        && difference.facts.stores != Stores::FinalDot
        && (difference.facts.grammar != Some(Grammar::Opc)
            || subject
                .context
                .own_prefix
                .as_deref()
                .is_some_and(means_the_same))
}

/// One difference, in a clause.
pub fn contrast(scene: &Scene<'_, '_>, difference: &Difference<'_>, sides: [View; 2]) -> String {
    let Difference {
        left_path: path,
        left,
        right,
        ..
    } = difference;
    let (name, [here, there]) = (scene.name(path), sides.map(View::whereabouts));
    let is_list = |view: &Value| matches!(view.at(path), Value::List(_));
    let in_list = is_list(scene.subject.stored()) || is_list(&scene.subject.refreshed);
    let [old, new] = [left, right].map(|value| scene.quote(path, value));
    let is_secret_entry = scene.secrets.visible_path(scene.subject, path) != *path;
    match (left, right) {
        (Value::Null, _) if is_secret_entry => format!("{name} has an entry only {there}"),
        (_, Value::Null) if is_secret_entry => format!("{name} has an entry only {here}"),
        (Value::List(_), _) | (_, Value::List(_)) => {
            format!("{name} is {old} {here} and {new} {there}")
        }
        (Value::Null, _) if in_list => format!("{name} has {new} only {there}"),
        (_, Value::Null) if in_list => format!("{name} has {old} only {here}"),
        _ if old == new || old.ends_with('…') || new.ends_with('…') => {
            format!("{name} has one text {here} and another {there}")
        }
        _ => format!("{name} is {old} {here} and {new} {there}"),
    }
}
