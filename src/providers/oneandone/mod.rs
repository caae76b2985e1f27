//! The 1&1 Cloud Server API, version 1.

mod firewall;
#[cfg(test)]
mod tests;
mod views;

use futures::FutureExt;

use super::lookup::Lookup;
use super::run::ProviderRun;
use super::settings::{Setting, Settings};
use super::{Observations, Provider};
use crate::http::{Answer, ApiError, Client, Connection, Credential, Dialect, Endpoint, Failure};
use crate::model::{Context, Live, Observation, Remark, Resource, Value};

pub const PROVIDER: Provider = Provider {
    names: &["oneandone"],
    credentials: &[TOKEN],
    context: |_| Context::default(),
    observe: |run| observe(run).boxed_local(),
};

const TOKEN: Setting = Setting::new("token", &["ONEANDONE_TOKEN"]);
/// The provider declares this variable and then disregards it. Whoever sets it does not mean the public host.
const ENDPOINT: Setting = Setting::new("endpoint", &["ONEANDONE_ENDPOINT"]);
const PUBLIC_ENDPOINT: &str = "https://cloudpanel-api.1and1.com/v1";

const DIALECT: Dialect = Dialect {
    accept: "application/json",
    api_error,
    rate_limit_reset: |answer| answer.wait_for("x-rate-limit-reset"),
};

fn api_error(answer: &Answer) -> Option<ApiError> {
    let error = answer.json().ok()?;
    Some(ApiError {
        code: error["type"].as_str()?.into(),
        message: error["message"].as_str()?.into(),
    })
}

async fn observe(run: &ProviderRun<'_>) -> Observations {
    if run.all_managed.is_some() {
        run.remark(Remark::warning(
            "--unmanaged does not list the objects of 1&1, so some may be in no state",
        ));
    }
    let client = &connect(run)?;
    let observe_batch = async |type_name: &str, batch: &[&Resource]| {
        let lives = match type_name.trim_start_matches("oneandone_") {
            "firewall_policy" => find(client, "firewall_policies", batch, firewall::view).await,
            "loadbalancer" => find(client, "load_balancers", batch, views::balancer).await,
            "monitoring_policy" => {
                find(
                    client,
                    "monitoring_policies",
                    batch,
                    views::monitoring_policy,
                )
                .await
            }
            _ => vec![Live::Unsupported; batch.len()],
        };
        lives.into_iter().map(Observation::from).collect()
    };
    Ok(run.in_batches(Resource::type_name, observe_batch).await)
}

async fn find(
    client: &Client<'_>,
    collection: &str,
    resources: &[&Resource],
    view: fn(api: &Value, stored: &Resource) -> Value,
) -> Vec<Live> {
    let locate = |id: &str| client.at([collection, id]);
    let lookup = Lookup {
        client,
        listing: client.at([collection]),
        key: None,
        id: "id",
        locate: &locate,
    };
    let ids: Vec<_> = resources.iter().map(|resource| resource.id()).collect();
    let lives = lookup
        .find(&ids, |api, position| view(api, resources[position]))
        .await;
    if !lives.iter().all(|live| *live == Live::Missing) {
        return lives;
    }
    // Below a wrong path, such as an endpoint without `/v1`, the API says of everything that it does not exist.
    let sample = Lookup {
        listing: client
            .at([collection])
            .query("page", 1)
            .query("per_page", 1),
        ..lookup
    };
    let doubt =
        |failure: Failure| Live::Unreadable(format!("{failure}; the endpoint must end in /v1"));
    match sample.list().await {
        Ok(_) => lives,
        Err(failure) if failure.status() == Some(404) => vec![doubt(failure); lives.len()],
        Err(failure) => vec![failure.into(); lives.len()],
    }
}

fn connect<'a>(run: &ProviderRun<'a>) -> Result<Client<'a>, Failure> {
    let endpoint = endpoint(&run.settings)?;
    let credential = Credential::header("x-token", &run.settings.required_secret(&TOKEN)?)?;
    let mut client = run.connect(Connection::new(endpoint, DIALECT), None);
    client.authorize(credential);
    Ok(client)
}

fn endpoint(settings: &Settings) -> Result<Endpoint, Failure> {
    let origin = |url: &str| Endpoint::parse(url.trim()).as_ref().map(Endpoint::root);
    let (endpoint, public) = (
        settings.endpoint(&ENDPOINT, Some(PUBLIC_ENDPOINT))?,
        origin(PUBLIC_ENDPOINT),
    );
    if Some(endpoint.root()) == public
        && settings
            .candidates(&ENDPOINT)
            .any(|url| origin(url) != public)
    {
        return Err(Failure::new(
            "`endpoint` of provider oneandone is the public API, but ONEANDONE_ENDPOINT names another; \
             make them agree, or unset the variable",
        ));
    }
    Ok(endpoint)
}
