//! What a provider works with while it observes one group.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use futures::future::join_all;

use super::settings::Settings;
use super::{Environment, Group, Observed};
use crate::http::{Client, Connection, Failure, Network};
use crate::model::{Account, Observation, Remark, Resource, UnmanagedObject};

pub struct ProviderRun<'a> {
    pub settings: Settings<'a>,
    /// Where relative files in the settings are looked for.
    pub folder: &'a Path,
    pub resources: &'a [&'a Resource],
    /// With `--unmanaged`, every managed resource of every given state. Without it, nothing is to be listed.
    pub all_managed: Option<&'a [&'a Resource]>,
    /// Whether an observation shows a resource gone or really changed, and so is worth a `last_changed`.
    pub has_drifted: &'a dyn Fn(&Resource, &Observation) -> bool,
    folders: &'a [&'a Path],
    unmanaged: RefCell<BTreeSet<UnmanagedObject>>,
    failed_listings: RefCell<BTreeSet<String>>,
    network: &'a Network,
    account: RefCell<Option<Account>>,
    remarks: RefCell<Vec<Remark>>,
}

impl<'a> ProviderRun<'a> {
    pub fn new(group: &'a Group, environment: &'a Environment, network: &'a Network) -> Self {
        Self {
            settings: Settings {
                provider: group.provider,
                block: group.block,
                environment,
            },
            folder: group.folders.first().copied().unwrap_or(Path::new(".")),
            folders: &group.folders,
            resources: &group.resources,
            all_managed: group.all_managed,
            has_drifted: group.has_drifted,
            unmanaged: RefCell::default(),
            failed_listings: RefCell::default(),
            network,
            account: RefCell::default(),
            remarks: RefCell::default(),
        }
    }

    /// A client, yet without credentials. The report will name the endpoint and `identity` as what was asked.
    pub fn connect(&self, connection: Connection, identity: Option<String>) -> Client<'a> {
        let (provider, endpoint) = (
            self.settings.provider.to_owned(),
            connection.endpoint.to_string(),
        );
        if connection.insecure && endpoint.starts_with("https:") {
            self.remark(Remark::warning(format!(
                "the TLS certificate of {endpoint} is not verified, as the settings of provider {provider} ask; \
                 --ca-cert trusts a private authority safely"
            )));
        }
        self.account.replace(Some(Account {
            provider,
            endpoint,
            identity,
        }));
        Client::new(self.network, connection)
    }

    /// Where the relative files that a resource names are looked for.
    pub fn folder_of(&self, resource: &Resource) -> &'a Path {
        let mut resources = self.resources.iter();
        let position = resources.position(|other| std::ptr::eq(*other, resource));
        position.map_or(self.folder, |position| self.folders[position])
    }

    /// Says it once, however many resources it concerns.
    pub fn remark(&self, remark: Remark) {
        let mut remarks = self.remarks.borrow_mut();
        if !remarks.contains(&remark) {
            remarks.push(remark);
        }
    }

    /// Takes the objects of one listing that no state holds. A failure makes the audit incomplete.
    pub fn add_unmanaged(&self, listing: Result<Vec<UnmanagedObject>, Failure>) {
        match listing {
            Ok(objects) => self.unmanaged.borrow_mut().extend(objects),
            Err(failure) => {
                _ = self
                    .failed_listings
                    .borrow_mut()
                    .insert(failure.to_string())
            }
        }
    }

    /// Observes the resources in batches of equal `key`, side by side, and restores their order.
    pub async fn in_batches<K: Ord>(
        &self,
        key: impl Fn(&'a Resource) -> K,
        observe: impl AsyncFn(K, &[&'a Resource]) -> Vec<Observation>,
    ) -> Vec<Observation> {
        let mut batches = BTreeMap::<K, (Vec<usize>, Vec<&Resource>)>::new();
        for (position, &resource) in self.resources.iter().enumerate() {
            batches
                .entry(key(resource))
                .or_default()
                .extend([(position, resource)]);
        }
        let observe = &observe;
        let batches = batches
            .into_iter()
            .map(|(key, (positions, batch))| async move {
                positions.into_iter().zip(observe(key, &batch).await)
            });
        let mut observations = vec![Observation::default(); self.resources.len()];
        for (position, observation) in join_all(batches).await.into_iter().flatten() {
            observations[position] = observation;
        }
        observations
    }

    pub(super) fn conclude(&self, observations: Vec<Observation>) -> Observed {
        let mut remarks = self.remarks.take();
        // They were made in the order in which answers happened to arrive.
        remarks.sort_by(|a, b| a.message.cmp(&b.message));
        Observed {
            account: self.account.take(),
            observations,
            remarks,
            unmanaged: self.unmanaged.take().into_iter().collect(),
            failed_listings: self.failed_listings.take().into_iter().collect(),
        }
    }
}
