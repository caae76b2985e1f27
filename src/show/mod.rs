//! One resource under the glass: its views side by side, why it is replaced, and what dies with it. No I/O.

mod chain;
mod label;
mod rows;
mod spelling;
mod story;

use self::chain::Chains;
use crate::model::{Action, Live, ResourceDetail};
use crate::predict::{Basis, Instance, PredictedModule};
use crate::secrets::Secrets;

pub fn detail(
    module: &PredictedModule<'_>,
    position: usize,
    secrets: &Secrets<'_>,
) -> ResourceDetail {
    let instance = &module.instances[position];
    let (columns, rows) = rows::table(instance, secrets);
    let chains = Chains::new(module);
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
        causes: story::causes(&chains, position, secrets),
        also_destroyed: story::also_destroyed(&chains, position),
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
