//! Developer apps, and the credentials that they hold.

use std::collections::{BTreeSet, HashMap};

use futures::future::join_all;

use super::listing::{APPS, DEVELOPERS, all_unreadable};
use super::location::{self, Path};
use super::organization::{Objects, Organization, absent_or_unreadable, paths};
use super::views;
use crate::http::Failure;
use crate::model::{Live, Resource, Value};
use crate::providers::lookup::{FEW, identified};

pub async fn observe(api: &Organization<'_>, resources: &[&Resource]) -> Vec<Live> {
    let paths = paths(resources);
    let listed = list(api, &paths)
        .await
        .unwrap_or_else(|failure| all_unreadable(&paths, &failure));
    let apps = api.complete(listed, paths, "name").await;
    let view = async |resource: &Resource| {
        let app = apps[&location::path(resource)].clone()?;
        match resource.type_name() {
            "apigee_developer_app" => Ok(views::app(&app)),
            _ => credential(api, &app, resource)
                .await
                .map(|credential| views::credential(&credential)),
        }
    };
    join_all(
        resources
            .iter()
            .map(async |resource| view(resource).await.map_or_else(|live| live, Live::Found)),
    )
    .await
}

/// The organization's list names an app's owner by ID, and the state by address, so the owners are found first.
async fn list<'p>(
    api: &Organization<'_>,
    paths: &BTreeSet<Path<'p>>,
) -> Result<Objects<'p>, Failure> {
    if paths.len() <= FEW {
        return Ok(Objects::new());
    }
    let owner_of = |path: &Path<'p>| vec![DEVELOPERS.collection, path[1]];
    let owners = DEVELOPERS
        .objects(api, paths.iter().map(owner_of).collect())
        .await;
    let owner_id = |path| owners[&owner_of(path)].as_ref().ok()?["developerId"].as_str();
    let wanted: HashMap<_, _> = paths
        .iter()
        .filter_map(|path| Some(((owner_id(path)?, location::name(path)), path)))
        .collect();
    let path_of = |app: &Value| {
        wanted
            .get(&(app["developerId"].text(), app["name"].text()))
            .map(|&path| path.clone())
    };
    let apps = APPS
        .scan(api, wanted.len(), |app| path_of(app).is_some())
        .await?;
    Ok(apps
        .into_values()
        .filter_map(|app| Some((path_of(&app)?, Ok(app))))
        .collect())
}

async fn credential(
    api: &Organization<'_>,
    app: &Value,
    resource: &Resource,
) -> Result<Value, Live> {
    let [_, _, key] = location::id_parts(resource);
    if let Some(held) = app["credentials"]
        .items()
        .iter()
        .find(|held| held["consumerKey"].as_str() == Some(key))
    {
        return Ok(held.clone());
    }
    let request = api
        .at(&location::path(resource))
        .segment("keys")
        .secret_segment(&key.into());
    Ok(identified(
        &api.read(&request).await.map_err(absent_or_unreadable)?,
        "consumerKey",
        key,
    )?)
}
