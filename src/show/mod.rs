//! Changes in words: one resource in all its views with its causes, and a whole plan as its causes. No I/O.

mod also_destroyed;
mod label;
mod plan;
mod rows;
mod spelling;
mod story;

pub use plan::plan_causes;

use crate::changes::Changes;
use crate::graph::InstanceId;
use crate::model::{Action, Live, ResourceDetail};
use crate::predict::{Basis, Instance};
use crate::secrets::Secrets;

pub fn detail(changes: &Changes<'_, '_>, id: InstanceId, secrets: &Secrets<'_>) -> ResourceDetail {
    let instance = &changes.graph[id];
    let (columns, rows) = rows::table(instance, secrets);
    ResourceDetail {
        address: instance.address().clone(),
        action: is_foreseen(instance).then_some(instance.prediction.action),
        predicted: instance.change.is_none(),
        unseen: match instance.live {
            _ if instance.stored().is_null() => None,
            Live::Found(_) => None,
            Live::Missing => Some("the object is gone"),
            Live::Offline => Some("the API was not asked"),
            Live::Unsupported => Some("tfaudit does not read this type from its API"),
            Live::Unreadable(_) => Some("the object could not be read"),
        },
        columns,
        rows,
        causes: story::causes(changes, id, secrets),
        also_destroyed: also_destroyed::lines(changes, id),
        guarded: instance.prediction.prevents_destroy(),
    }
}

fn is_foreseen(instance: &Instance<'_>) -> bool {
    let prediction = &instance.prediction;
    let is_whole = !prediction.pending.iter().any(|it| it.right.has_unknown());
    match prediction.basis {
        Basis::Plan => instance.change.is_some(),
        Basis::Configuration => prediction.action != Action::NoOp || instance.audited && is_whole,
        Basis::State => instance.resource.tainted || instance.resource.deposed,
    }
}
