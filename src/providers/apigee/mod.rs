//! Apigee's management API, Edge and X, for the providers `apigee` and `google`.

mod apps;
mod bundles;
mod deployments;
mod google_login;
mod google_views;
mod listing;
mod location;
mod login;
mod maps;
mod organization;
#[cfg(test)]
mod tests;
mod views;

use std::collections::BTreeSet;

use futures::FutureExt;

use self::organization::Organization;
use super::run::ProviderRun;
use super::{Observations, Provider};
use crate::http::{Answer, ApiError, Client, Dialect};
use crate::model::{Context, Live, Observation, Resource};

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
    let organization = run.settings.required(&login::ORGANIZATION)?;
    let client = login::connect(run, organization).await?;
    Ok(observe_all(run, &client, |_| organization).await)
}

/// Google's provider has no organization of its own: each resource names one.
async fn observe_for_google(run: &ProviderRun<'_>) -> Observations {
    let organizations: BTreeSet<_> = run
        .resources
        .iter()
        .map(|resource| location::organization(resource))
        .collect();
    let identity = Vec::from_iter(organizations).join(", ");
    let client = google_login::connect(run, identity).await?;
    Ok(observe_all(run, &client, location::organization).await)
}

async fn observe_all<'a>(
    run: &ProviderRun<'a>,
    client: &Client<'_>,
    organization_of: impl Fn(&'a Resource) -> &'a str,
) -> Vec<Observation> {
    let observe_batch = async |(name, family): (&str, &str), batch: &[&Resource]| {
        let organization = &Organization { client, name };
        let lives = match family {
            "apis" => return bundles::observe(organization, &listing::PROXIES, batch).await,
            "sharedflows" => {
                return bundles::observe(organization, &listing::SHARED_FLOWS, batch).await;
            }
            "apps" => apps::observe(organization, batch).await,
            "keyvaluemaps" => maps::observe(organization, batch).await,
            "apigee_developer" => {
                listing::DEVELOPERS
                    .find(organization, batch, views::developer)
                    .await
            }
            "apigee_product" => {
                listing::PRODUCTS
                    .find(organization, batch, views::product)
                    .await
            }
            "apigee_reference" => organization.find(batch, views::reference).await,
            "apigee_target_server" => organization.find(batch, views::target_server).await,
            "google_apigee_api_product" => {
                listing::PRODUCTS
                    .find(organization, batch, google_views::product)
                    .await
            }
            "google_apigee_envgroup" => {
                listing::GROUPS
                    .find(organization, batch, google_views::group)
                    .await
            }
            "google_apigee_environment" => {
                organization.find(batch, google_views::environment).await
            }
            "google_apigee_target_server" => {
                organization.find(batch, google_views::target_server).await
            }
            _ => vec![Live::Unsupported; batch.len()],
        };
        lives.into_iter().map(Observation::from).collect()
    };
    run.in_batches(
        |resource| (organization_of(resource), family(resource.type_name())),
        observe_batch,
    )
    .await
}

/// Types that are read from the same answers are observed together.
fn family(type_name: &str) -> &str {
    match type_name {
        "apigee_proxy"
        | "apigee_proxy_deployment"
        | "google_apigee_api"
        | "google_apigee_api_deployment" => "apis",
        "apigee_shared_flow" | "apigee_shared_flow_deployment" => "sharedflows",
        "google_apigee_sharedflow" | "google_apigee_sharedflow_deployment" => "sharedflows",
        "apigee_developer_app" | "apigee_developer_app_credential" => "apps",
        "apigee_environment_kvm" | "apigee_organization_kvm" => "keyvaluemaps",
        other => other,
    }
}
