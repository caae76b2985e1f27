//! Apigee's management API, Edge and X, for the providers `apigee` and `google`.

mod apps;
mod bundle_files;
mod bundles;
mod collections;
mod deployments;
mod exports;
mod google_login;
mod google_tokens;
mod google_views;
mod kinds;
mod listing;
mod location;
mod login;
mod maps;
mod organization;
#[cfg(test)]
mod tests;
mod unmanaged;
mod views;

use std::collections::{BTreeMap, BTreeSet};

use futures::FutureExt;
use futures::future::{join, join_all};

use self::kinds::Reading;
use self::location::Located;
use self::organization::{Organization, last_changed};
use super::run::ProviderRun;
use super::{Observations, Provider};
use crate::http::{Answer, ApiError, Client, Dialect};
use crate::model::{Context, Live, Observation, Related, Resource, Value};

pub const PROVIDER: Provider = Provider {
    names: &["apigee"],
    credentials: &[login::PASSWORD, login::TOKEN],
    context: |_| Context::default(),
    observe: |run| observe(run).boxed_local(),
};

pub const GOOGLE_PROVIDER: Provider = Provider {
    names: &["google", "google-beta"],
    credentials: &[google_login::TOKEN, google_login::KEY],
    context: |_| Context::default(),
    observe: |run| observe_for_google(run).boxed_local(),
};

const DIALECT: Dialect = Dialect {
    accept: "application/json",
    api_error,
    rate_limit_reset: |_| None,
};

/// Edge, X and the OAuth servers each have a shape of their own.
fn api_error(answer: &Answer) -> Option<ApiError> {
    let body = answer.json().ok()?;
    let shapes = [
        [&body["code"], &body["message"]],
        [&body["error"]["status"], &body["error"]["message"]],
        [&body["error"], &body["error_description"]],
    ];
    shapes.iter().find_map(|[code, message]| {
        Some(ApiError {
            code: code.as_str()?.into(),
            message: message.as_str()?.into(),
        })
    })
}

async fn observe(run: &ProviderRun<'_>) -> Observations {
    let name = run.settings.required(&login::ORGANIZATION)?;
    let client = login::connect(run, name).await?;
    Ok(observe_all(run, &client, name).await)
}

/// Google's provider has no organization of its own: each resource names one.
async fn observe_for_google(run: &ProviderRun<'_>) -> Observations {
    let names: BTreeSet<_> = locate(run.resources)
        .filter_map(|located| located.organization)
        .collect();
    let client = google_login::connect(run, Vec::from_iter(names).join(", ")).await?;
    Ok(observe_all(run, &client, "").await)
}

/// The resources that can be asked for.
fn locate<'a>(resources: &[&'a Resource]) -> impl Iterator<Item = Located<'a>> {
    resources
        .iter()
        .filter_map(|resource| Located::of(resource).ok())
}

/// `configured` is the organization of the resources that do not name theirs.
async fn observe_all<'a>(
    run: &ProviderRun<'a>,
    client: &Client<'_>,
    configured: &'a str,
) -> Vec<Observation> {
    let mut organizations = BTreeMap::new();
    for located in locate(run.resources) {
        let name = located.organization.unwrap_or(configured);
        organizations.insert(name, Organization::new(client, name));
    }
    let batch_of = |resource: &'a Resource| {
        let located = Located::of(resource).ok()?;
        let name = located.organization.unwrap_or(configured);
        Some((name, located.kind.read_from().path))
    };
    let lookups = run.in_batches(batch_of, async |key, batch| match key {
        Some((name, _)) => {
            observe_batch(run, &organizations[name], &Vec::from_iter(locate(batch))).await
        }
        None => batch
            .iter()
            .filter_map(|resource| Located::of(resource).err())
            .map(Observation::from)
            .collect(),
    });
    let listings = organizations.values().map(|api| unmanaged::list(run, api));
    let (mut observations, _) = join(lookups, join_all(listings)).await;
    for (resource, observation) in run.resources.iter().zip(&mut observations) {
        if observation.related.last_changed.is_some() && !(run.has_drifted)(resource, observation) {
            observation.related.last_changed = None;
        }
    }
    observations
}

/// All of `batch` are read from one collection.
async fn observe_batch(
    run: &ProviderRun<'_>,
    api: &Organization<'_>,
    batch: &[Located<'_>],
) -> Vec<Observation> {
    let Some(kind) = batch.first().map(|located| located.kind) else {
        return Vec::new();
    };
    let paths = batch.iter().map(|located| located.path.clone()).collect();
    let objects = match kind.reading {
        Reading::Bundle | Reading::Deployment(_) => {
            return bundles::observe(run, api, kind.read_from(), batch).await;
        }
        Reading::App | Reading::GoogleApp | Reading::Credential => apps::objects(api, paths).await,
        _ => kind.collection.objects(api, paths).await,
    };
    let observe = async |located: &Located<'_>| -> Result<Observation, Live> {
        let object = objects[&located.path].as_ref().map_err(Live::clone)?;
        // The app's record does not say when one of its keys changed.
        let has_own_record = !matches!(located.kind.reading, Reading::Credential);
        Ok(Observation {
            live: Live::Found(view(api, located, object).await?),
            related: Related {
                last_changed: last_changed(object).filter(|_| has_own_record),
                ..Related::default()
            },
        })
    };
    let observations = batch
        .iter()
        .map(async |located| observe(located).await.unwrap_or_else(Observation::from));
    join_all(observations).await
}

async fn view(
    api: &Organization<'_>,
    located: &Located<'_>,
    object: &Value,
) -> Result<Value, Live> {
    match located.kind.reading {
        Reading::Plain(view) => Ok(view(object)),
        Reading::BesideState(view) => Ok(view(object, &located.resource.attributes)),
        Reading::FlowHook => google_views::flow_hook(object).ok_or(Live::Missing),
        Reading::Map => maps::view(api, located, object).await,
        Reading::App => Ok(views::app(object)),
        Reading::GoogleApp => apps::google_view(api, located, object).await,
        Reading::Credential => apps::credential_view(api, located, object).await,
        Reading::Bundle | Reading::Deployment(_) => Err(Live::Unsupported),
    }
}
