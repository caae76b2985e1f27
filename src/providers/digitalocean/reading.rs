//! Reads resources as their rows say.

use futures::future::{OptionFuture, join, join_all};

use super::api::Api;
use super::collection::{CERTIFICATES, PROJECT_MEMBERS, Place, REGISTRIES};
use super::kinds::{Kind, Reading};
use super::{certificate, database, project, scopes, search};
use crate::http::Failure;
use crate::model::{Live, Observation, Resource, Value};

/// Resources that are looked up together. A volume and its attachment share their requests.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Batch<'a> {
    place: Place<'a>,
    reading: Reading,
}

impl<'a> Batch<'a> {
    /// `None` for a type that the API's table lacks.
    pub fn of(stored: &'a Resource) -> Option<Self> {
        Kind::of(stored).map(|kind| Self {
            place: kind.collection.holding(stored),
            reading: kind.reading,
        })
    }
}

pub async fn observe(api: &Api<'_>, batch: Batch<'_>, resources: &[&Resource]) -> Vec<Observation> {
    let resources: Vec<_> = resources
        .iter()
        .filter_map(|&stored| Some((Kind::of(stored)?, stored)))
        .collect();
    let lives = match batch.reading {
        Reading::Listing => listed(api, batch.place, &resources).await,
        Reading::Certificate => certificate::find(api, &resources).await,
        Reading::WithCertificates => {
            let is_needed = certificate::are_used(api.run.resources);
            let prefetch = OptionFuture::from(is_needed.then(|| api.all(CERTIFICATES.top())));
            join(search::find(api, batch.place, &resources), prefetch)
                .await
                .0
        }
        _ => search::find(api, batch.place, &resources).await,
    };
    // Boxed, since few of many thousand resources ever wait here.
    let complete = async |(live, (kind, stored))| {
        Box::pin(complete(api, kind, live, stored))
            .await
            .unwrap_or_else(|failure| Live::from(failure).into())
    };
    join_all(lives.into_iter().zip(resources).map(complete)).await
}

async fn listed(api: &Api<'_>, place: Place<'_>, resources: &[(&Kind, &Resource)]) -> Vec<Live> {
    match api.all(place).await {
        Ok(objects) => {
            let list = Value::from_iter(objects.iter().cloned());
            let live = |(kind, stored): &(&Kind, &Resource)| kind.live(&list, stored);
            resources.iter().map(live).collect()
        }
        Err(failure) => vec![api.unlisted(place, failure).await; resources.len()],
    }
}

/// Adds what takes further requests.
async fn complete(
    api: &Api<'_>,
    kind: &Kind,
    live: Live,
    stored: &Resource,
) -> Result<Observation, Failure> {
    let view = match scopes::without_hidden(api, kind.guards, live, stored).await? {
        Live::Found(view) => view,
        other => return Ok(other.into()),
    };
    let view = match kind.reading {
        Reading::WithCertificates => return certificate::name_in(api, view, stored).await,
        Reading::WithDatabaseSettings => database::with_settings(api, view, stored).await?,
        Reading::WithMembers => project::with_members(api, view, stored).await?,
        Reading::WithSubscription => with_subscription(api, view).await?,
        Reading::Listing if *kind.collection == PROJECT_MEMBERS => {
            project::with_hidden_members(api, view, stored).await?
        }
        Reading::Object | Reading::Listing | Reading::Certificate => view,
    };
    Ok(Live::Found(view).into())
}

/// The subscription is the account's, and not one registry's.
async fn with_subscription(api: &Api<'_>, view: Value) -> Result<Value, Failure> {
    let request = REGISTRIES.top().request(&api.client);
    let answer = api.shared(&request.segment("subscription")).await?;
    let tier = answer["subscription"]["tier"]["slug"]
        .as_str()
        .ok_or_else(|| Failure::lacking("subscription"))?;
    Ok(view.with([("subscription_tier_slug", tier.into())]))
}
