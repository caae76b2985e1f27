//! Key value maps. Edge gives the entries with the map, and X in pages of their own.

use futures::future::join_all;

use super::collections::MAP_ENTRIES;
use super::listing::PAGE_SIZE;
use super::location::{Located, Path};
use super::organization::Organization;
use super::views::by_name;
use crate::http::Failure;
use crate::model::{Live, Value};

const MOST_PAGES: usize = 500;

pub async fn view(
    api: &Organization<'_>,
    located: &Located<'_>,
    map: &Value,
) -> Result<Value, Live> {
    let Located { path, resource, .. } = located;
    let encrypted = map["encrypted"].is_true();
    let attribute = if encrypted {
        "sensitive_entry"
    } else {
        "entry"
    };
    let entries = match map.get("entry").map(Value::items) {
        None => paged_entries(api, path).await?,
        Some(first) if first.len() == PAGE_SIZE => {
            with_stored(api, path, first, &resource.attributes[attribute]).await?
        }
        Some(all) => all.to_vec(),
    };
    Ok(Value::object([
        ("encrypted", encrypted.into()),
        (attribute, by_name(&entries)),
    ]))
}

/// Absence from these counts, so a list that does not end is a failure.
async fn paged_entries(api: &Organization<'_>, map: &Path<'_>) -> Result<Vec<Value>, Failure> {
    let first = api.at(map).segment("entries");
    let (mut entries, mut request, mut previous) = (Vec::new(), first.clone(), Value::Null);
    for _ in 0..MOST_PAGES {
        let page = api.read(&request).await?;
        let (listed, token) = (&page["keyValueEntries"], &page["nextPageToken"]);
        // X leaves an empty list out.
        let is_bare = matches!(page, Value::Map(_))
            && page.entries().all(|(name, _)| name == "nextPageToken");
        if !matches!(listed, Value::List(_)) && !is_bare {
            return Err(Failure::lacking("keyValueEntries"));
        }
        entries.extend_from_slice(listed.items());
        if token.is_empty() {
            return Ok(entries);
        }
        if *token == previous {
            break;
        }
        (request, previous) = (
            first.clone().query("pageToken", token.text()),
            token.clone(),
        );
    }
    Err(Failure::new(
        "the API's list of a map's entries does not come to its end",
    ))
}

/// Edge cuts a long map short without a word, so each stored key that it left out is asked for.
async fn with_stored(
    api: &Organization<'_>,
    map: &Path<'_>,
    first: &[Value],
    stored: &Value,
) -> Result<Vec<Value>, Live> {
    let seen = by_name(first);
    let unseen = stored
        .entries()
        .map(|(key, _)| key)
        .filter(|key| seen.get(key).is_none());
    let fetched = join_all(unseen.map(async |key| {
        api.fetch(&MAP_ENTRIES, &[map, &["entries", key][..]].concat())
            .await
    }));
    let present = fetched
        .await
        .into_iter()
        .filter(|entry| *entry != Err(Live::Missing));
    first.iter().cloned().map(Ok).chain(present).collect()
}
