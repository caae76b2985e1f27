//! DigitalOcean's API, version 2, and Spaces.

mod api;
mod app;
mod balancer;
mod certificate;
mod collection;
mod database;
mod history;
mod kinds;
mod kubernetes;
mod monitoring;
mod project;
mod reading;
mod scopes;
mod search;
mod spaces;
#[cfg(test)]
mod tests;
mod unmanaged;
mod views;
mod zones;

use futures::FutureExt;
use futures::future::join3;

use self::api::Api;
use self::kinds::Kind;
use self::spaces::Spaces;
use self::zones::Zones;
use super::run::ProviderRun;
use super::settings::Setting;
use super::{Observations, Provider};
use crate::http::{Answer, ApiError, Client, Connection, Credential, Dialect, Failure};
use crate::model::{Context, Live, Observation, Resource};

pub const PROVIDER: Provider = Provider {
    names: &["digitalocean"],
    credentials: &[TOKEN, spaces::ACCESS_ID, spaces::SECRET_KEY],
    context: |_| Context::default(),
    observe: |run| observe(run).boxed_local(),
};

const TOKEN: Setting = Setting::new(
    "token",
    &["DIGITALOCEAN_TOKEN", "DIGITALOCEAN_ACCESS_TOKEN"],
);
const ENDPOINT: Setting = Setting::new("api_endpoint", &["DIGITALOCEAN_API_URL"]);
const PACE: Setting = Setting::new("requests_per_second", &["DIGITALOCEAN_REQUESTS_PER_SECOND"]);

const DIALECT: Dialect = Dialect {
    accept: "application/json",
    api_error,
    rate_limit_reset: |answer| answer.wait_until("ratelimit-reset"),
};

fn api_error(answer: &Answer) -> Option<ApiError> {
    let error = answer.json().ok()?;
    Some(ApiError {
        code: error["id"].as_str()?.into(),
        message: error["message"].as_str()?.into(),
    })
}

async fn observe<'a>(run: &'a ProviderRun<'a>) -> Observations {
    // Each of the two services has credentials of its own, and is read without the other's.
    let spaces = Spaces::connect(run);
    let is_needed =
        run.all_managed.is_some() || run.resources.iter().any(|it| Kind::of(it).is_some());
    let api = is_needed.then(|| connect(run).map(|client| Api::new(run, client)));

    let zones = Zones::of(run.resources);
    let batch_of = |stored| (reading::Batch::of(stored), zones.holds(stored));
    let observe_batch = async |(batch, follows_records), resources: &[&Resource]| {
        let all = |live: Live| vec![Observation::from(live); resources.len()];
        match (batch, &api) {
            (None, _) | (_, None) => spaces.observe(resources).await,
            (Some(_), Some(Ok(_))) if follows_records => all(Live::Offline),
            (Some(batch), Some(Ok(api))) => reading::observe(api, batch, resources).await,
            (Some(_), Some(Err(failure))) => all(failure.clone().into()),
        }
    };
    let list_objects = async {
        match (run.all_managed, &api) {
            (Some(managed), Some(Ok(api))) => unmanaged::report(api, managed).await,
            (Some(_), Some(Err(failure))) => run.add_unmanaged(Err(failure.clone())),
            _ => {}
        }
    };
    let (mut observations, (), ()) = join3(
        run.in_batches(batch_of, observe_batch),
        list_objects,
        spaces.report_unmanaged(),
    )
    .await;
    if let Some(Ok(api)) = &api {
        zones.observe(api, &mut observations).await;
        history::date_drift(api, &mut observations).await;
    }
    Ok(observations)
}

fn connect<'a>(run: &ProviderRun<'a>) -> Result<Client<'a>, Failure> {
    let settings = &run.settings;
    let mut endpoint = settings.endpoint(&ENDPOINT, Some("https://api.digitalocean.com"))?;
    // The provider forgives this slip. Asked below `/v2/v2`, the API would say that everything is gone.
    if endpoint.to_string() == format!("{}/v2", endpoint.root()) {
        endpoint = endpoint.root();
    }
    let credential = Credential::bearer(&settings.required_secret(&TOKEN)?)?;
    let requests_per_second = settings.number(&PACE)?.unwrap_or_default();
    let mut client = run.connect(
        Connection {
            requests_per_second,
            ..Connection::new(endpoint, DIALECT)
        },
        None,
    );
    client.authorize(credential);
    Ok(client)
}
