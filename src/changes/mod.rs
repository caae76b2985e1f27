//! Facts about what the next apply does, each found once. Rules, verdicts and `show` read the same ones, so they
//! cannot disagree, and an ignore alters no verdict.

mod causes;
mod drift;
mod drift_outcome;
mod false_diff;
mod hidden_destroys;
mod missing_ids;

use std::collections::BTreeMap;

pub use causes::{EdgeKind, Event};
pub use drift_outcome::{DriftOutcome, drift_outcome, undone_outcome};
pub use false_diff::{Cost, FalseDiff, may_be_false};
pub use hidden_destroys::HiddenDestroy;
pub use missing_ids::MissingIds;

use crate::compare::Difference;
use crate::graph::{Graph, InstanceId};
use crate::predict::{Instance, PredictedModule};

pub struct Changes<'g, 'a> {
    pub graph: Graph<'g, 'a>,
    pub hidden_destroys: BTreeMap<InstanceId, HiddenDestroy<'a>>,
    false_diffs: ByInstance<FalseDiff<'a>>,
    undone: ByInstance<Difference<'a>>,
}

/// Holds no empty list.
type ByInstance<T> = BTreeMap<InstanceId, Vec<T>>;

impl<'g, 'a> Changes<'g, 'a> {
    pub fn find(modules: &'g [PredictedModule<'a>]) -> Self {
        let graph = Graph::new(modules);
        Self {
            hidden_destroys: hidden_destroys::find(&graph),
            false_diffs: by_instance(&graph, false_diff::find),
            undone: by_instance(&graph, drift::undone_by_plan),
            graph,
        }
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
