//! The wording and the edit that the three rules about spelling and order share.

use crate::catalog::Stores;
use crate::changes::{Cost, FalseDiff, may_be_false, without_common_elements};
use crate::compare::{Difference, DifferenceKind, Pair};
use crate::model::{AttributePath, Effect, Repair, Rule, Severity, Value, View};
use crate::phrase::some_of;
use crate::predict::Instance;
use crate::quirks;
use crate::rules::FindingBuilder;
use crate::rules::context::{InstanceContext, sentences};

impl<'a> FalseDiff<'a> {
    /// The finding, but for its detail and help.
    pub fn finding(&self, context: &InstanceContext<'_, 'a>, rule: Rule) -> FindingBuilder {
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
        let finding = FindingBuilder {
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
            false => FindingBuilder {
                severity: Severity::Note,
                confirmed: false,
                effect: Effect::None,
                headline: "may have a false diff".into(),
                repair: None,
                ..finding
            },
        }
    }

    /// "`ttl` is "1h" in the state and "60m" in the plan", for each difference that passes `test`.
    pub fn contrasts(
        &self,
        context: &InstanceContext<'_, 'a>,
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
        let name = self.attribute();
        let Some(argument) = instance.argument(name) else {
            return Vec::new();
        };
        let configured = self.stored.with([(name, argument.value.clone())]);
        let mut differences = instance.compare(Pair::Configured, [&self.stored, &configured], name);
        differences.retain(|difference| may_be_false(difference) && !difference.hidden);
        differences
    }

    /// Spellings come first, since their paths count elements in the present order.
    fn repair(
        &self,
        context: &InstanceContext<'_, 'a>,
        written: &[Difference<'a>],
    ) -> Option<Repair> {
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

/// Where the API was asked, a difference that looks real may yet be made by the refresh.
fn has_real_change(instance: &Instance<'_>) -> bool {
    instance.found().is_none() && instance.prediction.pending.iter().any(Difference::is_real)
}

/// Whether the stored spelling, sent to the API, would mean what the written one does.
fn keeps_meaning(instance: &Instance<'_>, difference: &Difference<'_>) -> bool {
    difference.is_false()
        && difference.facts.stores != Stores::FinalDot
        && quirks::names_same_object(instance, difference)
}

/// One difference, in a clause.
pub fn contrast(
    context: &InstanceContext<'_, '_>,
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
    let [old, new] = context.quote_views(path, [left, right]);
    let is_secret_entry = context.secrets.visible_path(context.instance, path) != *path;
    match (left, right) {
        (Value::Null, _) if is_secret_entry => format!("{name} has an entry only {there}"),
        (_, Value::Null) if is_secret_entry => format!("{name} has an entry only {here}"),
        (Value::List(_), Value::List(_))
            if let [lost, Value::Null] = without_common_elements(left, right)
                && !lost.is_null()
                && !right.is_empty() =>
        {
            format!("{name} has {} only {here}", elements(context, path, &lost))
        }
        (Value::List(_), Value::List(_))
            if let [Value::Null, gained] = without_common_elements(left, right)
                && !gained.is_null()
                && !left.is_empty() =>
        {
            format!(
                "{name} has {} only {there}",
                elements(context, path, &gained)
            )
        }
        (Value::List(_), _) | (_, Value::List(_)) => {
            format!("{name} is {old} {here} and {new} {there}")
        }
        (Value::Null, _) if in_list => format!("{name} has {new} only {there}"),
        (_, Value::Null) if in_list => format!("{name} has {old} only {here}"),
        _ if old == new || old.contains('…') || new.contains('…') => {
            format!("{name} has one text {here} and another {there}")
        }
        _ => format!("{name} is {old} {here} and {new} {there}"),
    }
}

fn elements(context: &InstanceContext<'_, '_>, path: &AttributePath, list: &Value) -> String {
    some_of(
        list.items()
            .iter()
            .map(|element| context.quote(path, element)),
        3,
    )
}
