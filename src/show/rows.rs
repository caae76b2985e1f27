//! A resource's views, attribute by attribute.

use std::collections::BTreeSet;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::label::{self, RowLabel};
use super::spelling::{masked, spell, without_layout};
use crate::compare::{Difference, DifferenceKind, Pair};
use crate::model::Column::{self, Configuration, Live, Plan, Refreshed, State};
use crate::model::{AttributePath, Row, Step, Value};
use crate::phrase::count;
use crate::predict::{Basis, Instance};
use crate::secrets::{Secrets, only_differences};

const COLUMNS: [Column; 5] = [Configuration, State, Live, Refreshed, Plan];

/// A value for each of [`COLUMNS`], where that view has one.
type Cells = [Option<Value>; 5];

struct Views<'s, 'a> {
    instance: &'s Instance<'a>,
    secrets: &'s Secrets<'s>,
    whole: Cells,
}

/// A row before its values are spelt out. They are masked already.
#[derive(Default)]
struct Draft {
    path: AttributePath,
    /// It is about an element that only one side has.
    is_element: bool,
    cells: Cells,
    labels: Vec<RowLabel>,
    /// For a list in another order: the column that has it, and where each element went.
    shuffle: Option<(Column, Vec<usize>)>,
}

/// The rows of one attribute, its own first.
struct Drafts {
    all: Vec<Draft>,
    /// The positions of those that are not about an element.
    by_path: HashMap<AttributePath, usize>,
    /// The positions of those on which a difference has put a value.
    by_value: HashMap<Value, Vec<usize>>,
}

impl Drafts {
    /// The rows that a difference at `path`, whose left side is `value`, may belong on.
    fn candidates(&self, path: &AttributePath, value: &Value) -> impl Iterator<Item = usize> {
        /// A value that more rows than this share does not tell them apart.
        const MOST_ALIKE: usize = 64;
        let alike = self
            .by_value
            .get(value)
            .into_iter()
            .flatten()
            .take(MOST_ALIKE);
        self.by_path.get(path).into_iter().chain(alike).copied()
    }

    fn push(&mut self, draft: Draft) -> usize {
        if !draft.is_element {
            self.by_path
                .entry(draft.path.clone())
                .or_insert(self.all.len());
        }
        self.all.push(draft);
        self.all.len() - 1
    }
}

pub fn table(instance: &Instance<'_>, secrets: &Secrets<'_>) -> (Vec<Column>, Vec<Row>) {
    let whole = [
        instance
            .prediction
            .configured
            .as_ref()
            .map(|configured| configured.values()),
        Some(instance.stored().clone()),
        instance.found().cloned(),
        Some(instance.refreshed.clone()),
        instance.change.map(|change| change.planned.clone()),
    ];
    let views = Views {
        instance,
        secrets,
        whole: whole.map(|view| view.filter(|it| !it.is_null())),
    };
    let entries = views.whole.iter().flatten().flat_map(Value::entries);
    let set = entries
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, _)| name);
    let names: BTreeSet<_> = set.chain(instance.prediction.attributes()).collect();
    let attributes: Vec<_> = names
        .into_iter()
        .map(|name| views.attribute(name))
        .collect();

    let shows_refresh = attributes.iter().flatten().any(Draft::needs_refreshed);
    let is_shown =
        |column: &Column| views.view(*column).is_some() && (*column != Refreshed || shows_refresh);
    let columns: Vec<_> = COLUMNS.into_iter().filter(is_shown).collect();
    let rows = attributes.iter().flat_map(|drafts| {
        drafts
            .iter()
            .map(|draft| views.row(draft, drafts, &columns))
    });
    let mut rows: Vec<_> = rows.collect();
    // The keys of a secret map are hidden, so that its rows all look alike.
    rows.dedup();
    (columns, rows)
}

impl<'a> Views<'_, 'a> {
    fn view(&self, column: Column) -> Option<&Value> {
        self.whole[column as usize].as_ref()
    }

    /// The attribute's own row, and then one for each difference inside it.
    fn attribute(&self, name: &str) -> Vec<Draft> {
        let instance = self.instance;
        let mut drafts = Drafts {
            all: Vec::new(),
            by_path: HashMap::default(),
            by_value: HashMap::default(),
        };
        drafts.push(self.draft(&name.into()));
        for difference in instance.drift.iter().filter(|it| it.attribute() == name) {
            self.add(
                &mut drafts,
                difference,
                [State, Live],
                Some(label::of_drift(instance, difference)),
            );
        }
        if instance.stored().is_null() {
            return drafts.all;
        }
        if instance.change.is_some() && instance.found().is_none_or(|live| live.get(name).is_none())
        {
            for difference in instance.compare(
                Pair::Refresh,
                [instance.stored(), &instance.refreshed],
                name,
            ) {
                self.add(
                    &mut drafts,
                    &difference,
                    [State, Refreshed],
                    Some(label::of_drift(instance, &difference)),
                );
            }
        }
        let pending: Vec<_> = instance
            .prediction
            .pending_in(name)
            .filter(|_| instance.knows_intent())
            .collect();
        let desired = if instance.prediction.basis == Basis::Plan {
            Plan
        } else {
            Configuration
        };
        for difference in &pending {
            self.add(
                &mut drafts,
                difference,
                [Refreshed, desired],
                Some(label::of_pending(instance, difference)),
            );
        }
        for difference in self.against_configuration(name) {
            let is_pending = pending.iter().any(|it| it.touches(&difference.left_path));
            if is_pending && desired == Plan {
                self.add(&mut drafts, &difference, [Refreshed, Configuration], None);
            } else if !is_pending && (desired != Plan || difference.kind != DifferenceKind::Unknown)
            {
                let label = label::of_unplanned(instance, &difference);
                self.add(
                    &mut drafts,
                    &difference,
                    [Refreshed, Configuration],
                    Some(label),
                );
            }
        }
        drafts.all[1..].sort_by(|a, b| a.path.cmp(&b.path));
        drafts.all
    }

    fn against_configuration(&self, name: &str) -> Vec<Difference<'a>> {
        let Instance {
            refreshed, audited, ..
        } = self.instance;
        let Some(argument) = self.instance.argument(name) else {
            return Vec::new();
        };
        let configured = refreshed.with([(name, argument.value.clone())]);
        let mut differences =
            self.instance
                .compare(Pair::Configured, [refreshed, &configured], name);
        // Without the schema, what a block leaves out may be a default, and Terraform converts between types.
        let is_telling = |it: &Difference<'_>| {
            !it.right.is_null()
                && it
                    .left
                    .scalar()
                    .is_none_or(|text| it.right.scalar() != Some(text))
        };
        differences.retain(|difference| *audited || is_telling(difference));
        differences
    }

    /// A row with the value of every view in which `path` means the same place.
    fn draft(&self, path: &AttributePath) -> Draft {
        let cell = |view: &Option<Value>| {
            let view = view
                .as_ref()
                .filter(|view| view.get(path.root()).is_some() && is_unambiguous(view, path))?;
            Some(masked(
                self.instance,
                self.secrets,
                (view, path),
                view.at(path),
            ))
        };
        Draft {
            path: path.clone(),
            cells: self.whole.each_ref().map(cell),
            ..Draft::default()
        }
    }

    /// Puts a difference on the row that is about the same value, or on a new one. Without a label it only fills in.
    fn add(
        &self,
        drafts: &mut Drafts,
        difference: &Difference<'_>,
        sides: [Column; 2],
        label: Option<RowLabel>,
    ) {
        let Difference {
            left_path: path,
            right_path,
            left,
            right,
            ..
        } = difference;
        let [from, to] = sides.map(|column| self.view(column).unwrap_or(&Value::Null));
        let is_element =
            from.at(path) != left || right.is_null() && matches!(to.at(right_path), Value::List(_));
        let is_element = is_element || left.is_null() && to.at(right_path) != right;
        let shown_left = Some(masked(self.instance, self.secrets, (from, path), left));
        let shown_right = Some(masked(self.instance, self.secrets, (to, right_path), right));
        let is_same_place = |draft: &Draft| {
            let holds =
                |column: Column, shown: &Option<Value>| draft.cells[column as usize] == *shown;
            let is_undone = holds(Live, &shown_left) && holds(State, &shown_right);
            let is_free = draft.cells[sides[1] as usize].is_none();
            match () {
                () if draft.is_element != is_element || !draft.path.keys().eq(path.keys()) => false,
                () if !is_element && draft.path == *path && !path.has_index() => true,
                () if sides[0] == Refreshed && is_undone && is_free => true,
                () => {
                    draft.path == *path && holds(sides[0], &shown_left) && (is_free || !is_element)
                }
            }
        };
        let candidates = drafts.candidates(path, shown_left.as_ref().unwrap_or(&Value::Null));
        let position = match candidates
            .filter(|&at| is_same_place(&drafts.all[at]))
            .min()
        {
            Some(position) => position,
            None if label.is_none() => return,
            None => {
                let lone = Draft {
                    path: path.clone(),
                    is_element,
                    ..Draft::default()
                };
                drafts.push(if is_element { lone } else { self.draft(path) })
            }
        };
        for shown in [&shown_left, &shown_right].into_iter().flatten() {
            drafts
                .by_value
                .entry(shown.clone())
                .or_default()
                .push(position);
        }
        let draft = &mut drafts.all[position];
        for column in [State, Live, Refreshed] {
            let agrees =
                |view: &Value| view.at(path) == from.at(path) && view.get(path.root()).is_some();
            if draft.cells[column as usize].is_none() && self.view(column).is_some_and(agrees) {
                draft.cells[column as usize].clone_from(&shown_left);
            }
        }
        draft.cells[sides[0] as usize] = shown_left;
        draft.cells[sides[1] as usize] = shown_right;
        if let DifferenceKind::Reordered { positions, .. } = &difference.kind {
            draft.shuffle = Some((sides[1], positions.clone()));
        }
        draft.labels.extend(label);
    }

    fn row(&self, draft: &Draft, family: &[Draft], columns: &[Column]) -> Row {
        let is_top = std::ptr::eq(draft, &family[0]);
        let path = self.secrets.visible_path(self.instance, &draft.path);
        let is_summary = !draft.is_element && (draft.labels.is_empty() || draft.shuffle.is_some());
        let documents = without_layout(draft.cells.clone());
        let values = only_differences(documents.each_ref().map(Option::as_ref));
        let cell = |&column: &Column| match &values[column as usize] {
            None => String::new(),
            Some(Value::Null) if draft.is_element => "(none)".to_owned(),
            Some(Value::List(items)) if is_summary && matches!(**items, [Value::Map(_), _, ..]) => {
                let order = draft
                    .shuffle
                    .as_ref()
                    .filter(|(shuffled, _)| *shuffled == column);
                count(items.len(), "block")
                    + &order
                        .map(|(_, positions)| shuffled(positions))
                        .unwrap_or_default()
            }
            Some(value) => spell(value),
        };
        let words: IndexSet<_> = draft
            .labels
            .iter()
            .map(|label| label.words.as_str())
            .collect();
        Row {
            name: format!("{path}{}", if draft.is_element { "[…]" } else { "" }),
            nested: !is_top,
            cells: columns.iter().map(cell).collect(),
            label: match words.is_empty() {
                true if family.len() > 1 => "see below".to_owned(),
                true => self.without_difference(draft).to_owned(),
                false => words.into_iter().collect::<Vec<_>>().join("; "),
            },
            weight: draft.labels.iter().map(|label| label.weight).max(),
        }
    }

    fn without_difference(&self, draft: &Draft) -> &'static str {
        let [configured, stored, live, _, planned] = &draft.cells;
        let others: Vec<_> = [configured, live, planned].into_iter().flatten().collect();
        let is_other = |live: &Value| {
            stored
                .as_ref()
                .is_some_and(|stored| live.text() != stored.text() && !live.is_blank())
        };
        match stored {
            _ if self.instance.stored().is_null() => "new",
            _ if planned.as_ref().is_some_and(Value::has_unknown) => "known after apply",
            _ if others.is_empty() || self.instance.is_missing() => "",
            None => "not in the state",
            Some(stored) if others.iter().all(|other| *other == stored) => "same",
            _ if live.as_ref().is_some_and(is_other) => "not counted as drift",
            _ if configured.as_ref().is_some_and(Value::has_unknown) => "no known diff",
            _ => "no diff",
        }
    }
}

impl Draft {
    fn needs_refreshed(&self) -> bool {
        let [_, stored, live, refreshed, _] = &self.cells;
        !self.labels.is_empty()
            && refreshed.is_some()
            && refreshed != stored
            && live.as_ref().is_none_or(|live| {
                live.children().next().is_none() && Some(live) != refreshed.as_ref()
            })
    }
}

/// Views number the elements of a list differently, unless there is only one.
fn is_unambiguous(view: &Value, path: &AttributePath) -> bool {
    let list_at = |end: usize| {
        view.at(&path.steps()[..end].iter().cloned().collect())
            .items()
    };
    let mut indexes = path
        .steps()
        .iter()
        .enumerate()
        .filter(|(_, step)| matches!(step, Step::Index(_)));
    indexes.all(|(end, step)| *step == Step::Index(0) && list_at(end).len() == 1)
}

/// " as 2, 1, 3": the other side's elements, in this side's order.
fn shuffled(positions: &[usize]) -> String {
    let mut order: Vec<_> = (0..positions.len()).collect();
    order.sort_by_key(|&element| positions[element]);
    format!(
        " as {}",
        order
            .iter()
            .map(|element| (element + 1).to_string())
            .collect::<Vec<_>>()
            .join(", ")
    )
}
