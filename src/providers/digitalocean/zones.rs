//! Domains whose records are listed. A record that is found shows that its domain exists, and a domain has nothing
//! else to audit, so it needs no request of its own.

use foldhash::{HashMap, HashSet};

use super::api::Api;
use super::collection::{DOMAINS, RECORDS};
use super::kinds::Kind;
use super::search;
use crate::model::{Live, Observation, Resource, Value};
use crate::providers::lookup::FEW;

/// The names of those domains.
pub struct Zones<'a>(HashSet<&'a str>);

impl<'a> Zones<'a> {
    pub fn of(resources: &[&'a Resource]) -> Self {
        let mut records = HashMap::<_, usize>::default();
        for domain in resources.iter().filter_map(|it| domain_of_record(it)) {
            *records.entry(domain).or_default() += 1;
        }
        records.retain(|_, count| *count > FEW);
        Self(records.into_keys().collect())
    }

    /// Whether the resource is one of the domains.
    pub fn holds(&self, stored: &Resource) -> bool {
        self.kind_of(stored).is_some()
    }

    fn kind_of(&self, stored: &Resource) -> Option<&'static Kind> {
        Kind::of(stored).filter(|kind| *kind.collection == DOMAINS && self.0.contains(stored.id()))
    }

    /// Fills in the domains, given the observations of their records. One with no record found is asked for.
    pub async fn observe(&self, api: &Api<'_>, observations: &mut [Observation]) {
        let resources = api.run.resources;
        let existing: HashSet<_> = resources
            .iter()
            .zip(&*observations)
            .filter(|(_, observation)| matches!(observation.live, Live::Found(_)))
            .filter_map(|(stored, _)| domain_of_record(stored))
            .collect();
        let (mut in_doubt, mut to_fill) = (Vec::new(), Vec::new());
        for (&stored, observation) in resources.iter().zip(observations) {
            let Some(kind) = self.kind_of(stored) else {
                continue;
            };
            if existing.contains(stored.id()) {
                let domain = Value::object([(DOMAINS.key, stored.id().into())]);
                observation.live = kind.live(&domain, stored);
            } else {
                in_doubt.push((kind, stored));
                to_fill.push(observation);
            }
        }
        let lives = search::find(api, DOMAINS.top(), &in_doubt).await;
        for (observation, live) in to_fill.into_iter().zip(lives) {
            observation.live = live;
        }
    }
}

fn domain_of_record(stored: &Resource) -> Option<&str> {
    let is_record = Kind::of(stored).is_some_and(|kind| *kind.collection == RECORDS);
    is_record.then(|| RECORDS.holding(stored).parent)
}
