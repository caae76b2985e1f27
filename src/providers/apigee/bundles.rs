//! Proxies and shared flows with their deployments. Both are bundles, whose revisions belong to the organization.

use std::collections::BTreeMap;

use foldhash::HashSet;
use futures::future::join_all;

use super::collections::Collection;
use super::deployments::{self, Deployment};
use super::kinds::Reading;
use super::location::{self, Located};
use super::organization::{Organization, last_changed};
use super::{exports, google_views};
use crate::http::Failure;
use crate::model::{Live, Observation, Related, Revisions, Value};
use crate::providers::run::ProviderRun;

pub async fn observe(
    run: &ProviderRun<'_>,
    api: &Organization<'_>,
    collection: &Collection,
    batch: &[Located<'_>],
) -> Vec<Observation> {
    let name_of = |located: &Located<'_>| location::name(&located.path).to_owned();
    let names: Vec<_> = batch.iter().map(name_of).collect();
    let paths = names.iter().map(|name| collection.path_of(&[name]));
    let bundles = collection.objects(api, paths.collect()).await;

    let (mut deployed_bundles, mut deployed_revisions) = (BTreeMap::new(), HashSet::default());
    for (located, name) in batch.iter().zip(&names) {
        if is_deployment(located)
            && let Ok(bundle) = &bundles[&collection.path_of(&[name])]
        {
            deployed_bundles.insert(name.as_str(), bundle);
            deployed_revisions.insert((name, located.resource.attributes["revision"].as_u64()));
        }
    }
    let deployments = deployments::of_bundles(api, collection, &deployed_bundles).await;

    let observe = async |located: &Located<'_>, name: &String| -> Result<Observation, Live> {
        let bundle = bundles[&collection.path_of(&[name])]
            .as_ref()
            .map_err(Live::clone)?;
        if is_deployment(located) {
            let running = deployments[name.as_str()].as_deref().map_err(Live::clone)?;
            observe_deployment(api, located, bundle, running).await
        } else {
            let is_deployed = |revision| deployed_revisions.contains(&(name, Some(revision)));
            let mismatch = exports::compare(run, api, located, bundle, is_deployed).await;
            let revisions = Revisions {
                mismatch,
                ..revisions(bundle)?
            };
            Ok(observe_bundle(located, bundle, revisions))
        }
    };
    let observations = batch.iter().zip(&names).map(async |(located, name)| {
        observe(located, name)
            .await
            .unwrap_or_else(Observation::from)
    });
    join_all(observations).await
}

fn is_deployment(located: &Located<'_>) -> bool {
    matches!(located.kind.reading, Reading::Deployment(_))
}

fn observe_bundle(located: &Located<'_>, bundle: &Value, revisions: Revisions) -> Observation {
    let newest = revisions.newest.unwrap_or_default();
    let view = if located.kind.is_googles() {
        google_views::bundle(bundle, newest)
    } else {
        Value::object([("revision", newest.into())])
    };
    Observation {
        live: Live::Found(view),
        related: Related {
            revisions: Some(revisions),
            last_changed: last_changed(bundle),
            ..Related::default()
        },
    }
}

async fn observe_deployment(
    api: &Organization<'_>,
    located: &Located<'_>,
    bundle: &Value,
    running: &[Deployment],
) -> Result<Observation, Live> {
    let revisions = Revisions {
        deployed: by_environment(running),
        ..revisions(bundle)?
    };
    let view = deployments::find(api, located, running).await;
    Ok(Observation {
        live: view.map_or_else(|live| live, Live::Found),
        related: Related {
            revisions: Some(revisions),
            last_changed: deployments::last_changed(located, running),
            ..Related::default()
        },
    })
}

/// The API sorts revisions as text: 1, 10, 2.
fn revisions(bundle: &Value) -> Result<Revisions, Failure> {
    let listed = bundle["revision"].items();
    let newest = listed.iter().filter_map(Value::as_u64).max();
    Ok(Revisions {
        newest: Some(newest.ok_or_else(|| Failure::lacking("revision"))?),
        listed_last: listed.last().and_then(Value::as_u64),
        ..Revisions::default()
    })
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
