//! Two resources of one type that stand for one object.

use std::collections::BTreeMap;

use super::{Conflict, Evidence, texts, wanted};
use crate::changes::fit::{Fit, fit};
use crate::changes::{Changes, Edit};
use crate::graph::InstanceId;
use crate::model::{Action, Value};
use crate::predict::Instance;

impl<'a> Changes<'_, 'a> {
    /// Resources of one type that stand for one object: by the paths `per` which it exists once, or by their ID.
    pub(super) fn by_same_object(
        &self,
        ids: &[InstanceId],
        per: Option<&[String]>,
    ) -> Vec<Conflict<'a>> {
        let mut objects: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &id in ids {
            if let Some(identity) = identity(&self.graph[id], per) {
                objects.entry(identity).or_default().push(id);
            }
        }
        let mut conflicts = Vec::new();
        for twins in objects.values().filter(|twins| twins.len() > 1) {
            for &id in twins {
                // A conflict has two sides, and a few are enough to find the other.
                let others = twins.iter().copied().filter(|&other| other != id).take(8);
                conflicts.extend(
                    others
                        .filter_map(|other| self.overwriting(id, other, per.is_some()))
                        .next(),
                );
            }
        }
        conflicts
    }

    fn overwriting(
        &self,
        id: InstanceId,
        other: InstanceId,
        is_singleton: bool,
    ) -> Option<Conflict<'a>> {
        let (instance, rival) = (&self.graph[id], &self.graph[other]);
        let is_certainly_one = is_singleton && self.are_in_one_account(id, other);
        let overwrites = |edit: &&Edit<'_>| {
            let name = edit.attribute.as_str();
            let (wanted, rival_wants) = (
                &instance.prediction.desired[name],
                &rival.prediction.desired[name],
            );
            let read_the_same =
                instance.refreshed == rival.refreshed && *rival_wants == instance.refreshed[name];
            let undoes_rival = read_the_same && edit.differences.iter().any(|it| it.undoes_refresh);
            let is_rival = match rival.writes(name) {
                Some(true) => is_certainly_one || undoes_rival,
                Some(false) => false,
                None => is_certainly_one || is_singleton && undoes_rival,
            };
            is_rival && fit(wanted, rival_wants, wanted) == Fit::No
        };
        let attribute = match instance.prediction.action {
            Action::Create if is_certainly_one && !instance.is_stored() => None,
            _ => Some(self.edits(id).iter().find(overwrites)?.attribute.clone()),
        };
        Some(Conflict {
            id,
            other,
            attribute,
            evidence: Evidence::SameObject,
            is_whole: true,
        })
    }
}

fn identity(instance: &Instance<'_>, per: Option<&[String]>) -> Option<Vec<Value>> {
    let object = wanted(instance);
    let Some(per) = per else {
        return (!object["id"].text().is_empty()).then(|| vec![object["id"].clone()]);
    };
    // One provider configuration may reach several regions.
    let paths = per.iter().map(String::as_str).chain(["region"]);
    let values: Vec<Value> = paths
        .map(|path| texts(object, path).map(Value::from).collect())
        .collect();
    let is_known = per
        .iter()
        .all(|path| !object[path.split('.').next().unwrap_or_default()].has_unknown());
    (is_known && values[..per.len()].iter().any(|value| !value.is_empty())).then_some(values)
}
