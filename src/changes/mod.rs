//! Facts about what the next apply does, each found once. Rules, verdicts and `show` read the same ones, so they
//! cannot disagree, and an ignore alters no verdict.

mod causes;
mod differences;
mod drift;
mod drift_outcome;
mod edit;
mod false_diff;
mod fit;
mod follows;
mod group;
mod hidden_destroys;
mod inputs;
mod missing_ids;
mod moves;
mod old_values;
mod owners;
mod pairing;
mod read_back;
mod refusals;
mod verdict;

use std::collections::BTreeMap;

pub use causes::{Cause, Event};
pub use differences::is_wider_map_of;
pub use drift_outcome::{DriftOutcome, drift_outcome, undone_outcome};
pub use edit::{Edit, Explained};
pub use false_diff::{Cost, FalseDiff, may_be_false};
pub use fit::Fit;
pub use group::{Group, without_common_elements};
pub use hidden_destroys::{DestroyDoubt, HiddenDestroy, HiddenDestroys};
pub use missing_ids::MissingIds;
pub use moves::{Doubt, Move};
pub use owners::{Conflict, Evidence};
pub use read_back::may_be_read_back;
pub use refusals::Refusal;
pub use verdict::Judged;

use self::causes::ModuleEvents;
use self::inputs::InputSearch;
use self::old_values::OldValues;
use crate::compare::Difference;
use crate::graph::{Graph, InstanceId};
use crate::history::{Histories, LastAsked, Repeat};
use crate::model::{Action, Verdict};
use crate::predict::{Instance, PredictedModule};

pub struct Changes<'g, 'a> {
    pub graph: Graph<'g, 'a>,
    pub hidden_destroys: HiddenDestroys<'a>,
    /// Why the delete of an instance will fail.
    pub refusals: BTreeMap<InstanceId, Refusal<'g>>,
    /// What would be a hidden destroy, but for one of `refusals`.
    pub spared: HiddenDestroys<'a>,
    /// By the instance that holds the object now.
    pub moves: BTreeMap<InstanceId, Move>,
    pub conflicts: Vec<Conflict<'a>>,
    histories: &'g Histories,
    false_diffs: ByInstance<FalseDiff<'a>>,
    undone: ByInstance<Difference<'a>>,
    edits: ByInstance<Edit<'a>>,
    /// The instances whose create makes good what another owner undid.
    contested_creates: Vec<InstanceId>,
    module_events: ModuleEvents,
}

/// Holds no empty list.
type ByInstance<T> = BTreeMap<InstanceId, Vec<T>>;

impl<'g, 'a> Changes<'g, 'a> {
    pub fn find(modules: &'g [PredictedModule<'a>], histories: &'g Histories) -> Self {
        let graph = Graph::new(modules);
        let refusals = refusals::find(&graph);
        let (hidden_destroys, spared) = hidden_destroys::find(&graph, &refusals);
        let mut changes = Self {
            hidden_destroys,
            refusals,
            spared,
            false_diffs: by_instance(&graph, false_diff::find),
            undone: by_instance(&graph, drift::undone_by_plan),
            moves: BTreeMap::new(),
            conflicts: Vec::new(),
            edits: ByInstance::new(),
            contested_creates: Vec::new(),
            module_events: ModuleEvents::default(),
            histories,
            graph,
        };
        let by_module: Vec<_> = changes.graph.modules().map(|(_, ids)| ids).collect();
        for ids in &by_module {
            let moves = moves::find(&changes.graph, ids);
            let edits = changes.explain(ids, &moves);
            changes.moves.extend(moves);
            changes.edits.extend(edits);
        }
        changes.conflicts = changes.find_conflicts();
        changes.mark_contested();
        changes
    }

    /// Explains the updates and replacements of one root module.
    fn explain(
        &self,
        ids: &[InstanceId],
        moves: &BTreeMap<InstanceId, Move>,
    ) -> ByInstance<Edit<'a>> {
        let graph = &self.graph;
        let mut differing = Vec::new();
        for &id in ids.iter().filter(|&&id| {
            matches!(
                graph[id].prediction.action,
                Action::Update | Action::Replace
            )
        }) {
            differing.push((id, differences::of(&graph[id])));
        }
        let has_references = |(id, differences): &&(InstanceId, Vec<Difference<'_>>)| {
            differences
                .iter()
                .any(|it| !it.is_false() && !graph.references(*id, it.attribute()).is_empty())
        };
        let referring: Vec<_> = differing
            .iter()
            .filter(has_references)
            .map(|(id, _)| *id)
            .collect();
        let created = moves
            .values()
            .filter(|it| it.doubt.is_none() && !graph[it.new].is_stored());
        let predecessors = created.map(|found| (found.new, found.old)).collect();
        let changing: Vec<_> = differing.iter().map(|(id, _)| *id).collect();
        let has_files = ids
            .first()
            .is_some_and(|&id| graph[id].root_module.configuration.is_some());
        let old_values = OldValues::new(
            graph,
            ids,
            if has_files { &referring } else { &changing },
            &predecessors,
        );
        let search = InputSearch::new(&old_values, ids);

        let mut edits = ByInstance::new();
        for (id, differences) in &differing {
            let last_asked = self.last_asked(*id);
            for of_attribute in differences.chunk_by(|a, b| a.attribute() == b.attribute()) {
                edits.entry(*id).or_default().push(Edit::explain(
                    &search,
                    *id,
                    of_attribute,
                    last_asked.as_ref(),
                ));
            }
        }
        edits
    }

    /// What two owners cause is perpetual, and no drift.
    fn mark_contested(&mut self) {
        for conflict in self.conflicts.iter().filter(|conflict| conflict.is_whole) {
            let Some(attribute) = &conflict.attribute else {
                self.contested_creates.push(conflict.id);
                continue;
            };
            let edits = self.edits.get_mut(&conflict.id).into_iter().flatten();
            let contested = edits.filter(|edit| edit.attribute == *attribute);
            for explained in contested.flat_map(|edit| &mut edit.differences) {
                // An edit beside the conflict is still to be read.
                if explained.undoes_refresh
                    || explained.verdict == Verdict::Direct && explained.removes_only()
                {
                    explained.verdict = Verdict::Perpetual;
                    explained.is_contested = true;
                }
            }
        }
        self.contested_creates.sort_unstable();
    }

    /// The differences of an update or a replacement, by attribute.
    pub fn edits(&self, id: InstanceId) -> &[Edit<'a>] {
        self.edits.get(&id).map_or(&[], Vec::as_slice)
    }

    pub fn edit(&self, id: InstanceId, attribute: &str) -> Option<&Edit<'a>> {
        self.edits(id)
            .iter()
            .find(|edit| edit.attribute == attribute)
    }

    /// The differences that tell a change from others: not what it follows, nor a false diff beside something else.
    pub fn own_differences(&self, change: &Judged) -> Vec<&Explained<'a>> {
        let all = self
            .edits(change.id)
            .iter()
            .flat_map(|edit| &edit.differences);
        all.filter(|it| it.verdict <= change.verdict.max(Verdict::Perpetual))
            .collect()
    }

    /// Whether another owner accounts for all that changes in an attribute or, without one, for a create.
    pub fn is_contested(&self, id: InstanceId, attribute: Option<&str>) -> bool {
        match attribute {
            Some(name) => self.edit(id, name).is_some_and(|edit| {
                let mut open = edit
                    .differences
                    .iter()
                    .filter(|it| it.verdict != Verdict::False)
                    .peekable();
                open.peek().is_some() && open.all(|it| it.is_contested)
            }),
            None => self.contested_creates.binary_search(&id).is_ok(),
        }
    }

    /// What the latest applied plan that holds the instance's object asked for.
    pub fn last_asked(&self, id: InstanceId) -> Option<LastAsked<'g>> {
        let instance = self.graph.instance(id);
        self.histories
            .of(instance.root_module)?
            .last_asked(instance.root_module.plan.as_ref()?, instance.address())
    }

    /// Whether the plan creates what the latest applied plan created too.
    pub fn repeated_create(&self, id: InstanceId) -> Option<Repeat> {
        self.last_asked(id)?.repeated_create()
    }

    /// What is lost with the instance's object: "its objects".
    pub fn data_in(&self, id: InstanceId) -> Option<&'a str> {
        let instance = &self.graph[id];
        self.graph
            .module(id)
            .catalog
            .data_in(instance.resource.type_name(), &instance.refreshed)
    }

    pub fn false_diffs(&self, id: InstanceId) -> &[FalseDiff<'a>] {
        self.false_diffs.get(&id).map_or(&[], Vec::as_slice)
    }

    /// What the plan's refresh found changed, and its apply changes back.
    pub fn undone(&self, id: InstanceId) -> &[Difference<'a>] {
        self.undone.get(&id).map_or(&[], Vec::as_slice)
    }
}

fn by_instance<'a, T>(graph: &Graph<'_, 'a>, find: fn(&Instance<'a>) -> Vec<T>) -> ByInstance<T> {
    let objects = graph.ids().filter(|&id| graph.has_object(id));
    objects
        .map(|id| (id, find(&graph[id])))
        .filter(|(_, found)| !found.is_empty())
        .collect()
}
