//! Which revision runs where. Edge nests its answers, in another way for each path, and X gives one flat list.

use std::collections::BTreeMap;

use foldhash::HashMap;
use futures::future::join_all;
use jiff::Timestamp;

use super::collections::{Collection, PROXIES};
use super::listing::is_refused_listing;
use super::location::Located;
use super::organization::{Organization, Product, absent_or_unreadable, timestamp};
use crate::http::{Failure, Request};
use crate::model::{LastChanged, Live, Value};
use crate::providers::lookup::FEW;

#[derive(Clone)]
pub struct Deployment {
    pub bundle: String,
    pub environment: String,
    pub revision: u64,
    service_account: String,
    /// Only X tells.
    started: Option<Timestamp>,
}

impl Deployment {
    fn new(
        bundle: &Value,
        environment: &Value,
        revision: &Value,
        service_account: &str,
    ) -> Result<Self, Failure> {
        Ok(Self {
            bundle: bundle
                .as_str()
                .ok_or_else(|| Failure::lacking("name"))?
                .into(),
            environment: environment
                .as_str()
                .ok_or_else(|| Failure::lacking("environment"))?
                .into(),
            revision: revision
                .as_u64()
                .ok_or_else(|| Failure::lacking("revision"))?,
            service_account: service_account
                .trim_start_matches("projects/-/serviceAccounts/")
                .into(),
            started: None,
        })
    }

    fn of_x(api: &Value) -> Result<Self, Failure> {
        let deployment = Self::new(
            &api["apiProxy"],
            &api["environment"],
            &api["revision"],
            api["serviceAccount"].text(),
        )?;
        Ok(Self {
            started: timestamp(&api["deployStartTime"]),
            ..deployment
        })
    }
}

/// Where each of `bundles` runs, by its name.
pub async fn of_bundles<'n>(
    api: &Organization<'_>,
    collection: &Collection,
    bundles: &BTreeMap<&'n str, &Value>,
) -> HashMap<&'n str, Result<Vec<Deployment>, Live>> {
    let product = bundles
        .values()
        .find_map(|bundle| Product::of(&bundle["metaData"]));
    if let Some(request) = listing(api, collection, product).filter(|_| bundles.len() > FEW) {
        match list(api, &request).await {
            Err(failure) if is_refused_listing(&failure) => {}
            Err(failure) => {
                return bundles
                    .keys()
                    .map(|&name| (name, Err(failure.clone().into())))
                    .collect();
            }
            Ok(all) => {
                let of = |name: &str| {
                    all.iter()
                        .filter(|deployment| deployment.bundle == name)
                        .cloned()
                        .collect()
                };
                return bundles.keys().map(|&name| (name, Ok(of(name)))).collect();
            }
        }
    }
    let of = async |name| {
        list(
            api,
            &api.at(&collection.path_of(&[name])).segment("deployments"),
        )
        .await
        .map_err(absent_or_unreadable)
    };
    join_all(bundles.keys().map(async |&name| (name, of(name).await)))
        .await
        .into_iter()
        .collect()
}

/// The request for all of an organization's deployments. Edge has none for shared flows.
fn listing(
    api: &Organization<'_>,
    collection: &Collection,
    product: Option<Product>,
) -> Option<Request> {
    let all = api.at(&["deployments"]);
    match (product?, *collection == PROXIES) {
        (Product::Edge, true) => Some(
            all.query("includeServerStatus", false)
                .query("includeApiConfig", false),
        ),
        (Product::Edge, false) => None,
        (Product::X, true) => Some(all),
        (Product::X, false) => Some(all.query("sharedFlows", true)),
    }
}

/// The view of a deployment resource. Where `running` does not settle it, the path that the provider reads does.
pub async fn find(
    api: &Organization<'_>,
    located: &Located<'_>,
    running: &[Deployment],
) -> Result<Value, Live> {
    let environment = located.environment().unwrap_or_default();
    let here: Vec<_> = running
        .iter()
        .filter(|deployment| deployment.environment == environment)
        .collect();
    let own = api.at(&located.path);
    // For Google's provider the revision is part of what a deployment is: another one is not this one, changed.
    let (deployment, revision) = if located.kind.is_googles() {
        let revision = &located.resource.attributes["revision"];
        let deployment = match here
            .into_iter()
            .find(|deployment| Some(deployment.revision) == revision.as_u64())
        {
            Some(listed) => listed.clone(),
            None => {
                let request = own
                    .segment("revisions")
                    .segment(revision.text())
                    .segment("deployments");
                Deployment::of_x(&api.read(&request).await.map_err(absent_or_unreadable)?)?
            }
        };
        (deployment, revision.clone())
    } else {
        let deployment = match here[..] {
            [only] => only.clone(),
            // Edge can run several revisions side by side, and the provider takes the last that this path lists.
            _ => {
                let listed = list(api, &own.segment("deployments")).await;
                listed
                    .map_err(absent_or_unreadable)?
                    .pop()
                    .ok_or(Live::Missing)?
            }
        };
        let revision = deployment.revision.into();
        (deployment, revision)
    };
    Ok(Value::object([
        ("revision", revision),
        ("service_account", deployment.service_account.into()),
    ]))
}

/// When the environment last began to deploy the bundle.
pub fn last_changed(located: &Located<'_>, running: &[Deployment]) -> Option<LastChanged> {
    let here = running
        .iter()
        .filter(|deployment| Some(deployment.environment.as_str()) == located.environment());
    let at = here.filter_map(|deployment| deployment.started).max()?;
    Some(LastChanged { at, by: None })
}

/// All that one environment runs of a collection of bundles.
pub async fn in_environment(
    api: &Organization<'_>,
    collection: &Collection,
    environment: &str,
) -> Result<Vec<Deployment>, Failure> {
    let mut request = api.at(&["environments", environment, "deployments"]);
    if *collection != PROXIES {
        request = request.query("sharedFlows", true);
    }
    list(api, &request).await
}

async fn list(api: &Organization<'_>, request: &Request) -> Result<Vec<Deployment>, Failure> {
    let answer = api.read(request).await?;
    match (answer.get("name"), answer.get("deployments")) {
        (Some(_), _) => of_edge(&answer),
        (None, Some(Value::List(deployments))) => {
            deployments.iter().map(Deployment::of_x).collect()
        }
        // X leaves an empty list out.
        _ if matches!(answer, Value::Map(_)) && answer.is_empty() => Ok(Vec::new()),
        _ => Err(Failure::lacking("deployments")),
    }
}

fn of_edge(answer: &Value) -> Result<Vec<Deployment>, Failure> {
    let mut groups = Vec::new();
    match &answer["environment"] {
        Value::List(environments) => {
            for environment in environments.iter() {
                groups.push([
                    &answer["name"],
                    &environment["name"],
                    &environment["revision"],
                ]);
                let bundles = environment["aPIProxy"].items().iter();
                groups
                    .extend(bundles.map(|bundle| {
                        [&bundle["name"], &environment["name"], &bundle["revision"]]
                    }));
            }
        }
        environment if matches!(answer["revision"], Value::List(_)) => {
            groups.push([&answer["name"], environment, &answer["revision"]]);
        }
        // The answer is one environment.
        _ if matches!(answer["aPIProxy"], Value::List(_)) => {
            for bundle in answer["aPIProxy"].items() {
                groups.push([&bundle["name"], &answer["name"], &bundle["revision"]]);
            }
        }
        _ => return Err(Failure::lacking("environment")),
    }
    let deployments = groups
        .into_iter()
        .flat_map(|[bundle, environment, revisions]| {
            let running = revisions
                .items()
                .iter()
                .filter(|revision| revision["state"].text() != "undeployed");
            running.map(move |revision| Deployment::new(bundle, environment, &revision["name"], ""))
        });
    deployments.collect()
}
