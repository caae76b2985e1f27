//! DigitalOcean's API, version 2.

mod balancer;
mod certificate;
mod collection;
mod database;
mod kubernetes;
mod project;
#[cfg(test)]
mod tests;
mod views;

use futures::FutureExt;

use self::certificate::Certificates;
use self::collection::Collection;
use super::run::ProviderRun;
use super::settings::Setting;
use super::{Observations, Provider};
use crate::http::{Answer, ApiError, Client, Connection, Credential, Dialect, Failure};
use crate::model::{Context, Live, Observation, Resource};

pub const PROVIDER: Provider = Provider {
    names: &["digitalocean"],
    credentials: &[TOKEN, SPACES_SECRET_KEY],
    context: |_| Context::default(),
    observe: |run| observe(run).boxed_local(),
};

const TOKEN: Setting = Setting::new(
    "token",
    &["DIGITALOCEAN_TOKEN", "DIGITALOCEAN_ACCESS_TOKEN"],
);
const SPACES_SECRET_KEY: Setting = Setting::new("spaces_secret_key", &["SPACES_SECRET_ACCESS_KEY"]);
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

async fn observe(run: &ProviderRun<'_>) -> Observations {
    let client = &connect(run)?;
    let certificates = &Certificates::new(client, run.resources);
    let observe_batch = async |(type_name, zone): (&str, &str), batch: &[&Resource]| {
        let lives = match type_name.trim_start_matches("digitalocean_") {
            "loadbalancer" => return balancer::observe(run, client, certificates, batch).await,
            "certificate" => certificates.observe(batch).await,
            "database_cluster" => database::observe(client, batch).await,
            "project" => project::observe(run, client, batch).await,
            "domain" => collection::DOMAINS.find(client, batch, views::named).await,
            "droplet" => {
                collection::DROPLETS
                    .find(client, batch, views::droplet)
                    .await
            }
            "firewall" => {
                collection::FIREWALLS
                    .find(client, batch, views::firewall)
                    .await
            }
            "floating_ip" => {
                collection::FLOATING_IPS
                    .find(client, batch, views::reserved_ip)
                    .await
            }
            "kubernetes_cluster" => {
                collection::CLUSTERS
                    .find(client, batch, kubernetes::view)
                    .await
            }
            "record" => {
                Collection::records(&["domains", zone, "records"])
                    .find(client, batch, views::record)
                    .await
            }
            "reserved_ip" => {
                collection::RESERVED_IPS
                    .find(client, batch, views::reserved_ip)
                    .await
            }
            "ssh_key" => {
                collection::SSH_KEYS
                    .find(client, batch, views::ssh_key)
                    .await
            }
            "tag" => collection::TAGS.find(client, batch, views::named).await,
            "volume" => collection::VOLUMES.find(client, batch, views::volume).await,
            "vpc" => collection::VPCS.find(client, batch, views::vpc).await,
            _ => vec![Live::Unsupported; batch.len()],
        };
        lives.into_iter().map(Observation::from).collect()
    };
    Ok(run
        .in_batches(
            |resource| (resource.type_name(), resource.attributes["domain"].text()),
            observe_batch,
        )
        .await)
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
