//! Projects and their members.

use std::collections::BTreeSet;

use super::collection::{self, Collection, PROJECTS, complete};
use crate::http::{Client, Failure};
use crate::model::{Live, Remark, Resource, Value};
use crate::providers::run::ProviderRun;
use crate::providers::view::View;

/// How the URNs of each collection's objects begin.
const MEMBER_KINDS: [(&str, Collection); 9] = [
    ("do:app:", Collection::new(&["apps"], "apps", "id")),
    ("do:dbaas:", collection::DATABASES),
    ("do:domain:", collection::DOMAINS),
    ("do:droplet:", collection::DROPLETS),
    ("do:floatingip:", collection::FLOATING_IPS),
    ("do:kubernetes:", collection::CLUSTERS),
    ("do:loadbalancer:", collection::BALANCERS),
    ("do:reservedip:", collection::RESERVED_IPS),
    ("do:volume:", collection::VOLUMES),
];

pub async fn observe(
    run: &ProviderRun<'_>,
    client: &Client<'_>,
    resources: &[&Resource],
) -> Vec<Live> {
    let add_members = async |view: Value, stored: &Resource| {
        Ok(view.with([("resources", members(run, client, stored).await?)]))
    };
    complete(
        PROJECTS.find(client, resources, view).await,
        resources,
        add_members,
    )
    .await
}

fn view(api: &Value, _: &Resource) -> Value {
    let purpose = api["purpose"]
        .as_str()
        .map(|purpose| purpose.strip_prefix("Other: ").unwrap_or(purpose));
    View::of(api)
        .copy(&["name", "description", "environment", "is_default"])
        .set_some("purpose", purpose)
        .finish()
}

async fn members(
    run: &ProviderRun<'_>,
    client: &Client<'_>,
    stored: &Resource,
) -> Result<Value, Failure> {
    let path = ["projects", stored.id(), "resources"];
    let listing = Collection::new(&path, "resources", "urn");
    let mut urns: BTreeSet<_> = listing
        .all(client, &listing.request(client))
        .await?
        .into_keys()
        .collect();
    // The API silently leaves out the kinds that the token may not read, which must not look like members leaving.
    for (prefix, collection) in &MEMBER_KINDS {
        let stored = stored.attributes["resources"]
            .items()
            .iter()
            .map(Value::text);
        let of_kind: Vec<_> = stored
            .filter(|urn| urn.starts_with(prefix))
            .map(String::from)
            .collect();
        if of_kind.is_empty() || urns.iter().any(|urn| urn.starts_with(prefix)) {
            continue;
        }
        match client
            .get(&collection.request(client).query("per_page", 1))
            .await
        {
            Ok(_) => {}
            Err(failure) if failure.status() == Some(403) => {
                let message = format!(
                    "project members {prefix}* were not checked: the token may not read them"
                );
                run.remark(Remark::warning(message));
                urns.extend(of_kind);
            }
            Err(failure) => return Err(failure),
        }
    }
    Ok(urns.into_iter().map(Value::from).collect())
}
