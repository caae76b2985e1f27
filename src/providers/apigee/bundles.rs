//! Proxies and shared flows with their deployments. Both are bundles, whose revisions belong to the organization.

use std::collections::BTreeMap;

use futures::future::join_all;

use super::deployments::{self, Deployment};
use super::listing::Listing;
use super::organization::{Organization, paths};
use super::{google_views, location};
use crate::http::Failure;
use crate::model::{Live, Observation, Related, Resource, Revisions, Value};

pub async fn observe(
    api: &Organization<'_>,
    listing: &Listing,
    resources: &[&Resource],
) -> Vec<Observation> {
    let bundles = listing.objects(api, paths(resources)).await;
    let deployed = resources
        .iter()
        .filter(|resource| is_deployment(resource))
        .map(|resource| location::path(resource));
    let deployed = deployed
        .filter_map(|path| Some((location::name(&path), bundles[&path].as_ref().ok()?)))
        .collect();
    let deployments = deployments::of_bundles(api, listing.collection, &deployed).await;
    let observe = async |resource: &Resource| -> Result<Observation, Live> {
        let path = location::path(resource);
        let bundle = bundles[&path].as_ref().map_err(Live::clone)?;
        let newest = newest(bundle)?;
        let (live, running) = if is_deployment(resource) {
            let running = deployments[location::name(&path)]
                .as_deref()
                .map_err(Live::clone)?;
            (
                deployments::find(api, resource, running)
                    .await
                    .map_or_else(|live| live, Live::Found),
                running,
            )
        } else if location::is_googles(resource) {
            (Live::Found(google_views::bundle(bundle, newest)), &[][..])
        } else {
            (
                Live::Found(Value::object([("revision", newest.into())])),
                &[][..],
            )
        };
        let revisions = Revisions {
            newest: Some(newest),
            listed_last: bundle["revision"].items().last().and_then(Value::as_u64),
            deployed: by_environment(running),
        };
        Ok(Observation {
            live,
            related: Related {
                revisions: Some(revisions),
                ..Related::default()
            },
        })
    };
    join_all(
        resources
            .iter()
            .map(async |resource| observe(resource).await.unwrap_or_else(Observation::from)),
    )
    .await
}

fn is_deployment(resource: &Resource) -> bool {
    resource.type_name().ends_with("_deployment")
}

/// The API sorts revisions as text: 1, 10, 2.
fn newest(bundle: &Value) -> Result<u64, Failure> {
    bundle["revision"]
        .items()
        .iter()
        .filter_map(Value::as_u64)
        .max()
        .ok_or_else(|| Failure::lacking("revision"))
}

fn by_environment(deployments: &[Deployment]) -> BTreeMap<String, Vec<u64>> {
    let mut environments = BTreeMap::<_, Vec<_>>::new();
    for deployment in deployments {
        environments
            .entry(deployment.environment.clone())
            .or_default()
            .push(deployment.revision);
    }
    environments
        .values_mut()
        .for_each(|revisions| revisions.sort_unstable());
    environments
}
