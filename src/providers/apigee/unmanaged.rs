//! `--unmanaged`: the deployments and target servers of the environments in use, and the bundles deployed there.
//! Other environments belong to others.

use std::collections::BTreeSet;

use foldhash::HashSet;
use futures::future::join_all;

use super::collections::{
    Collection, ENVIRONMENTS, FLOW_DEPLOYMENTS, PROXY_DEPLOYMENTS, TARGET_SERVERS,
};
use super::kinds::{KINDS, Kind, Reading};
use super::location::{self, Located, Path};
use super::organization::Organization;
use super::{deployments, locate};
use crate::http::Failure;
use crate::model::{Live, UnmanagedObject, Value};
use crate::providers::run::ProviderRun;

const SCOPE: [&Collection; 3] = [&PROXY_DEPLOYMENTS, &FLOW_DEPLOYMENTS, &TARGET_SERVERS];

pub async fn list(run: &ProviderRun<'_>, api: &Organization<'_>) {
    let Some(all_managed) = run.all_managed else {
        return;
    };
    // A state of the provider `apigee` does not name its organization, so it may be this one.
    let may_be_here =
        |located: &Located<'_>| located.organization.is_none_or(|name| name == api.name);
    let managed: Vec<_> = locate(all_managed).filter(may_be_here).collect();
    let own: Vec<_> = locate(run.resources).filter(may_be_here).collect();
    let for_google = own.iter().any(|located| located.kind.is_googles());

    let mut environments: BTreeSet<_> = own.iter().filter_map(Located::environment).collect();
    if !for_google {
        // An environment that both providers use is listed once, for Google's.
        let googles = managed.iter().filter(|located| located.kind.is_googles());
        for environment in googles.filter_map(Located::environment) {
            environments.remove(environment);
        }
    }
    let search = &Search {
        api,
        for_google,
        managed: managed.into_iter().map(|located| located.path).collect(),
    };
    let listings = environments
        .into_iter()
        .flat_map(|environment| SCOPE.map(|collection| search.list(collection, environment)));
    for listing in join_all(listings).await {
        run.add_unmanaged(listing);
    }
}

struct Search<'a> {
    api: &'a Organization<'a>,
    /// Whose types name the objects.
    for_google: bool,
    /// A deployment's path has no revision, so one that runs another revision is managed too.
    managed: HashSet<Path<'a>>,
}

impl Search<'_> {
    async fn list(
        &self,
        collection: &Collection,
        environment: &str,
    ) -> Result<Vec<UnmanagedObject>, Failure> {
        let listing = match self.kind_in(collection).map(|kind| kind.reading) {
            Some(Reading::Deployment(bundles)) => {
                self.deployed(collection, bundles, environment).await
            }
            _ => self.named(collection, environment).await,
        };
        match listing {
            // The state's own resources are then reported as missing, and nothing else is left.
            Err(failure) if failure.status() == Some(404) && self.is_gone(environment).await => {
                Ok(Vec::new())
            }
            listing => listing,
        }
    }

    async fn is_gone(&self, environment: &str) -> bool {
        let path = ENVIRONMENTS.path_of(&[environment]);
        self.api.fetch(&ENVIRONMENTS, &path).await == Err(Live::Missing)
    }

    async fn deployed(
        &self,
        collection: &Collection,
        bundles: &Collection,
        environment: &str,
    ) -> Result<Vec<UnmanagedObject>, Failure> {
        let mut objects = Vec::new();
        for deployment in deployments::in_environment(self.api, bundles, environment).await? {
            let (name, revision) = (deployment.bundle.as_str(), deployment.revision.to_string());
            objects.extend(self.if_unmanaged(collection, &[environment, name, &revision]));
            objects.extend(self.if_unmanaged(bundles, &[name]));
        }
        Ok(objects)
    }

    /// Of a collection that the API lists as bare names.
    async fn named(
        &self,
        collection: &Collection,
        environment: &str,
    ) -> Result<Vec<UnmanagedObject>, Failure> {
        let mut parent = collection.path_of(&[environment]);
        parent.pop();
        let names = match self.api.read(&self.api.at(&parent)).await? {
            Value::List(names) if names.iter().all(|name| name.as_str().is_some()) => names,
            _ => {
                let reason = "the API's answer is not a list of names; check the endpoint";
                return Err(Failure::new(reason));
            }
        };
        let unmanaged = |name: &Value| self.if_unmanaged(collection, &[environment, name.text()]);
        Ok(names.iter().filter_map(unmanaged).collect())
    }

    fn if_unmanaged(&self, collection: &Collection, names: &[&str]) -> Option<UnmanagedObject> {
        let path = collection.path_of(names);
        if self.managed.contains(&path) {
            return None;
        }
        let kind = self.kind_in(collection)?;
        let id = location::id(kind, self.api.name, names);
        Some(UnmanagedObject {
            type_name: kind.type_name.into(),
            import_id: Some(id.clone()),
            id,
            name: Some(location::name(&path).into()),
        })
    }

    fn kind_in(&self, collection: &Collection) -> Option<&'static Kind> {
        KINDS
            .iter()
            .find(|kind| kind.collection == collection && kind.is_googles() == self.for_google)
    }
}
