//! On X the provider `apigee` reads one page of an environment's key value map, and nothing of other maps.

use crate::compare::{Difference, DifferenceKind};
use crate::model::Value;
use crate::predict::Instance;

/// X encrypts every map.
const ENTRIES: &str = "sensitive_entry";
const PAGE: usize = 100;

/// The plan's refresh shows which entries the provider reads.
pub(super) fn as_refreshed(instance: &Instance<'_>, refreshed: Value) -> Value {
    let Some(read) = partly_read(instance) else {
        return refreshed;
    };
    let entries = refreshed[ENTRIES].entries();
    let kept = entries.filter(|(name, _)| read.get(name).is_some());
    let kept = Value::object(kept.map(|(name, value)| (name, value.clone())));
    refreshed.with([(ENTRIES, kept)])
}

/// The plan adds an entry that the refresh missed: does the API have it?
pub(super) fn settle_pending(instance: &Instance<'_>, pending: &mut Difference<'_>) {
    let adds_entries =
        pending.is_real() && pending.attribute() == ENTRIES && pending.left.is_empty();
    let has_them = |live: &Value| *live.at(&pending.right_path) == pending.right;
    if adds_entries && partly_read(instance).is_some() && instance.found().is_some_and(has_them) {
        pending.kind = DifferenceKind::Unread;
    }
}

/// The entries that the plan's refresh read, where the API has more than the provider asks for.
fn partly_read<'a>(instance: &Instance<'a>) -> Option<&'a Value> {
    let most = match instance.resource.type_name() {
        "apigee_environment_kvm" => PAGE,
        "apigee_organization_kvm" | "apigee_proxy_kvm" => 0,
        _ => return None,
    };
    let (read, live) = (
        &instance.change?.refreshed[ENTRIES],
        &instance.found()?[ENTRIES],
    );
    (read.entries().len() == most && live.entries().len() > most).then_some(read)
}
