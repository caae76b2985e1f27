//! Developer apps, and the credentials that they hold.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::collections::{ALL_APPS, APPS, DEVELOPERS};
use super::listing::all_unreadable;
use super::location::{self, Located, Path};
use super::organization::{Objects, Organization, absent_or_unreadable};
use super::{google_views, views};
use crate::http::Failure;
use crate::model::{Live, Value};
use crate::providers::lookup::{FEW, identified};

pub async fn objects<'p>(api: &Organization<'_>, paths: BTreeSet<Path<'p>>) -> Objects<'p> {
    let listed = list(api, &paths)
        .await
        .unwrap_or_else(|failure| all_unreadable(&paths, &failure));
    api.complete(&APPS, listed, paths).await
}

/// The organization's list names an app's owner by ID, and the state by address, so the owners are found first.
async fn list<'p>(
    api: &Organization<'_>,
    paths: &BTreeSet<Path<'p>>,
) -> Result<Objects<'p>, Failure> {
    if paths.len() <= FEW {
        return Ok(Objects::default());
    }
    let owner_of = |path: &Path<'p>| DEVELOPERS.path_of(&[path[1]]);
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
    let apps = ALL_APPS
        .scan(api, &["apps"], wanted.len(), |app| path_of(app).is_some())
        .await?;
    Ok(apps
        .into_values()
        .filter_map(|app| Some((path_of(&app)?, Ok(app))))
        .collect())
}

/// A listing may leave out keys that are revoked, so an app that lacks a key of the state's is asked for by name.
pub async fn google_view(
    api: &Organization<'_>,
    located: &Located<'_>,
    app: &Value,
) -> Result<Value, Live> {
    let stored = &located.resource.attributes;
    let mut stored_keys = stored["credentials"].items().iter();
    if stored_keys.all(|key| credential(app, key["consumer_key"].text()).is_some()) {
        Ok(google_views::app(app, stored))
    } else {
        let whole = api.fetch(&APPS, &located.path).await?;
        Ok(google_views::app(&whole, stored))
    }
}

pub async fn credential_view(
    api: &Organization<'_>,
    located: &Located<'_>,
    app: &Value,
) -> Result<Value, Live> {
    let key = located.last_name;
    if let Some(held) = credential(app, key) {
        return Ok(views::credential(held));
    }
    let request = api
        .at(&located.path)
        .segment("keys")
        .secret_segment(&key.into());
    let answer = api.read(&request).await.map_err(absent_or_unreadable)?;
    Ok(views::credential(&identified(&answer, "consumerKey", key)?))
}

fn credential<'v>(app: &'v Value, key: &str) -> Option<&'v Value> {
    let mut credentials = app["credentials"].items().iter();
    credentials.find(|held| held["consumerKey"].as_str() == Some(key))
}
