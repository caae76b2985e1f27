//! What the three rules about spelling and order share: whether a diff is false, and what it costs.

use std::collections::BTreeSet;

use super::context::{RuleContext, View, sentences};
use crate::catalog::{Grammar, Stores};
use crate::compare::grammar::opc;
use crate::compare::{Difference, DifferenceKind, Pair};
use crate::model::{Action, AttributePath, Effect, Finding, Reason, Repair, Rule, Severity, Value};
use crate::predict::{Basis, Instance};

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

pub fn find<'a>(context: &RuleContext<'_, 'a>) -> Vec<FalseDiff<'a>> {
    let instance = context.instance;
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
        pending(context, name, is_needless)
            .or_else(|| made_by_the_refresh(context, name))
            .or_else(|| beside_drift(context, name))
            .or_else(|| burying_edits(context, name))
    };
    names.into_iter().filter_map(judge).collect()
}

/// Real neither for certain, nor for want of a value.
fn may_be_false(difference: &Difference<'_>) -> bool {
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

fn is_needless_replacement(instance: &Instance<'_>) -> bool {
    let prediction = &instance.prediction;
    prediction.action == Action::Replace
        && prediction.reason == Reason::Attributes
        && prediction
            .forcing
            .iter()
            .all(|path| is_explained(instance, path, |difference| difference.is_false()))
}

/// Where the API was asked, a difference that looks real may yet be made by the refresh.
fn has_real_change(instance: &Instance<'_>) -> bool {
    instance.found().is_none() && instance.prediction.pending.iter().any(Difference::is_real)
}

/// The plan, real or predicted, shows a diff, and nothing in it is real.
fn pending<'a>(
    context: &RuleContext<'_, 'a>,
    name: &str,
    is_needless: bool,
) -> Option<FalseDiff<'a>> {
    let Instance {
        prediction,
        refreshed,
        audited,
        ..
    } = context.instance;
    let mut forcing = prediction
        .forcing
        .iter()
        .filter(|path| path.root() == name)
        .peekable();
    let mut differences: Vec<_> = prediction.pending_in(name).cloned().collect();
    let cost = match prediction.action {
        Action::Replace if forcing.peek().is_some() => {
            forcing
                .all(|path| is_explained(context.instance, path, may_be_false))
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
    let is_stored = refreshed[name] == context.instance.stored()[name];
    let sides = [
        if is_stored {
            View::State
        } else {
            View::Refreshed
        },
        context.desired_view(),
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
fn made_by_the_refresh<'a>(context: &RuleContext<'_, 'a>, name: &str) -> Option<FalseDiff<'a>> {
    let instance = context.instance;
    let looks_real = instance
        .prediction
        .pending_in(name)
        .any(Difference::is_real);
    instance
        .found()?
        .get(name)
        .filter(|_| looks_real && instance.prediction.action == Action::Update)?;
    against_desired(
        context,
        name,
        (View::Live, instance.faithful_refresh()),
        Cost::Update,
    )
}

fn beside_drift<'a>(context: &RuleContext<'_, 'a>, name: &str) -> Option<FalseDiff<'a>> {
    let instance = context.instance;
    (instance.has_drifted(name)
        && instance.knows_intent()
        && instance.prediction.pending_in(name).next().is_some())
    .then_some(())?;
    against_desired(
        context,
        name,
        (View::State, instance.stored().clone()),
        Cost::BesideDrift,
    )
}

fn against_desired<'a>(
    context: &RuleContext<'_, 'a>,
    name: &str,
    (view, stored): (View, Value),
    cost: Cost<'a>,
) -> Option<FalseDiff<'a>> {
    let mut differences = context.instance.compare(
        Pair::Configured,
        [&stored, &context.instance.prediction.desired],
        name,
    );
    differences
        .retain(|it| !(it.hidden || it.kind == DifferenceKind::Unknown && it.facts.computed));
    all_false(&differences).then(|| FalseDiff {
        differences,
        sides: [view, context.desired_view()],
        stored,
        cost,
    })
}

/// The plan shows every shuffled element as changed, and only some are.
fn burying_edits<'a>(context: &RuleContext<'_, 'a>, name: &str) -> Option<FalseDiff<'a>> {
    let instance = context.instance;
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
        let sides = [View::State, context.desired_view()];
        FalseDiff {
            differences,
            sides,
            stored: instance.refreshed.clone(),
            cost: Cost::Buries(edits),
        }
    })
}

impl<'a> FalseDiff<'a> {
    /// The finding, but for its detail and help.
    pub fn finding(&self, context: &RuleContext<'_, 'a>, rule: Rule) -> Finding {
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
            Cost::Update if has_real_change(context.instance) => (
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
        let (attribute, values) = context.pinpoint(&self.differences, self.sides);
        let written = self.against_configuration(context.instance);
        let finding = Finding {
            written_at: written.first().map(|it| {
                context
                    .secrets
                    .visible_path(context.instance, &it.right_path)
            }),
            repair: self.repair(context, &written),
            attribute: Some(attribute),
            values,
            ..context.finding(rule, severity, effect, headline)
        };
        match self.is_confirmed(context.instance) {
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

    fn is_confirmed(&self, instance: &Instance<'_>) -> bool {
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

    /// "`ttl` is "1h" in the state and "60m" in the plan", for each difference that passes `test`.
    pub fn contrasts(
        &self,
        context: &RuleContext<'_, 'a>,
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
                .map(|difference| contrast(context, difference, self.sides)),
        )
    }

    /// The catalogue's remedy, if it has one.
    pub fn remedy(&self) -> Option<&'a str> {
        self.differences
            .iter()
            .find_map(|difference| difference.facts.remedy)
    }

    /// A plan sorts sets and fills in defaults, so only the configuration itself says where to edit.
    fn against_configuration(&self, instance: &Instance<'a>) -> Vec<Difference<'a>> {
        let name = self.differences.first().map_or("", Difference::attribute);
        let Some(argument) = instance.argument(name) else {
            return Vec::new();
        };
        let configured = self.stored.with([(name, argument.value.clone())]);
        let mut differences = instance.compare(Pair::Configured, [&self.stored, &configured], name);
        differences.retain(|difference| may_be_false(difference) && !difference.hidden);
        differences
    }

    /// Spellings come first, since their paths count elements in the present order.
    fn repair(&self, context: &RuleContext<'_, 'a>, written: &[Difference<'a>]) -> Option<Repair> {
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
                .all(|side| context.mask(&it.left_path, side) == *side);
            (is_public && keeps_meaning(context.instance, it))
                .then(|| (it.right_path.clone(), value))
        };
        let order = |it: &&Difference<'a>| match &it.kind {
            DifferenceKind::Reordered {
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
fn keeps_meaning(instance: &Instance<'_>, difference: &Difference<'_>) -> bool {
    let means_the_same = |own: &str| {
        opc::qualified(difference.left.text(), own) == opc::qualified(difference.right.text(), own)
    };
    difference.is_false()
        && difference.facts.stores != Stores::FinalDot
        && (difference.facts.grammar != Some(Grammar::Opc)
            || instance
                .context
                .own_prefix
                .as_deref()
                .is_some_and(means_the_same))
}

/// One difference, in a clause.
pub fn contrast(
    context: &RuleContext<'_, '_>,
    difference: &Difference<'_>,
    sides: [View; 2],
) -> String {
    let Difference {
        left_path: path,
        left,
        right,
        ..
    } = difference;
    let (name, [here, there]) = (context.name(path), sides.map(View::whereabouts));
    let is_list = |view: &Value| matches!(view.at(path), Value::List(_));
    let in_list = is_list(context.instance.stored()) || is_list(&context.instance.refreshed);
    let [old, new] = [left, right].map(|value| context.quote(path, value));
    let is_secret_entry = context.secrets.visible_path(context.instance, path) != *path;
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
