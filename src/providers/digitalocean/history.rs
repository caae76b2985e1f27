//! When a drifted object was last changed, from the few trails that the API keeps.

use futures::future::join_all;
use jiff::Timestamp;

use super::api::{Api, PER_PAGE};
use super::collection::DROPLETS;
use super::kinds::Kind;
use crate::model::{LastChanged, Live, Observation, Resource, Value};

/// A date is worth a request each, but not the token's hourly limit.
const MOST_DATED: usize = 100;
/// Actions that change no setting of an existing object.
const NO_CHANGE: [&str; 3] = ["create", "backup", "snapshot"];

#[derive(Clone, Copy)]
pub enum Trail {
    Actions,
    /// Of a database cluster.
    Events,
    /// Of an app. The only trail that names a person.
    Deployments,
    /// The object's own field.
    UpdatedAt,
}

/// A trail that cannot be read leaves the observation as it is.
pub async fn date_drift(api: &Api<'_>, observations: &mut [Observation]) {
    let drifted = (api.run.resources.iter().zip(observations))
        .filter_map(|(stored, observation)| {
            let kind = Kind::of(stored)?;
            let trail = kind.trail?;
            (api.run.has_drifted)(stored, observation).then_some((kind, trail, stored, observation))
        })
        .take(MOST_DATED);
    join_all(
        drifted.map(|(kind, trail, stored, observation)| async move {
            // An object takes its own trail with it. A link's trail is that of the object which had it.
            let is_gone = observation.live == Live::Missing && kind.key == "id";
            observation.related.last_changed = match is_gone {
                true => deletion(api, kind, stored).await,
                false => last_change(api, kind, trail, stored).await,
            };
        }),
    )
    .await;
}

async fn last_change(
    api: &Api<'_>,
    kind: &Kind,
    trail: Trail,
    stored: &Resource,
) -> Option<LastChanged> {
    let place = kind.collection.holding(stored);
    let object = place
        .request(&api.client)
        .segment(stored.attributes[kind.key].text());
    match trail {
        Trail::Actions => {
            let request = object.segment("actions").query("per_page", PER_PAGE);
            let answer = api.shared(&request).await.ok()?;
            latest(&answer, "actions", "started_at", |action| {
                action["status"].text() != "errored" && !NO_CHANGE.contains(&action["type"].text())
            })
        }
        Trail::Events => {
            let answer = api.shared(&object.segment("events")).await.ok()?;
            latest(&answer, "events", "create_time", |event| {
                event["event_type"].text() == "cluster_update"
            })
        }
        Trail::Deployments => {
            let answer = api.shared(&object.segment("deployments")).await.ok()?;
            latest(&answer, "deployments", "created_at", |_| true)
        }
        Trail::UpdatedAt => {
            let answer = api.shared(&object).await.ok()?;
            let object = &answer[kind.collection.singular];
            let at = object["updated_at"].text().parse().ok()?;
            (object["updated_at"] != object["created_at"]).then_some(LastChanged { at, by: None })
        }
    }
}

/// The account's list of actions has no filter, and tells only droplets apart. Only its first page is read.
async fn deletion(api: &Api<'_>, kind: &Kind, stored: &Resource) -> Option<LastChanged> {
    if *kind.collection != DROPLETS {
        return None;
    }
    let request = api.client.at(["v2", "actions"]).query("per_page", PER_PAGE);
    let answer = api.shared(&request).await.ok()?;
    latest(&answer, "actions", "started_at", |action| {
        action["type"].text() == "destroy"
            && action["resource_type"].text() == "droplet"
            && action["resource_id"].text() == stored.id()
    })
}

/// The latest entry that counts. The first of several pages shows it only if it runs from new to old.
fn latest(
    answer: &Value,
    list: &str,
    field: &str,
    counts: impl Fn(&Value) -> bool,
) -> Option<LastChanged> {
    let entries = answer[list].items();
    let time = |entry: &Value| entry[field].text().parse::<Timestamp>().ok();
    let is_whole = answer["links"]["pages"]["next"].is_empty();
    if !is_whole && time(entries.first()?) <= time(entries.last()?) {
        return None;
    }
    let entry = entries
        .iter()
        .filter(|entry| counts(entry))
        .max_by_key(|entry| time(entry))?;
    let user = &entry["cause_details"]["digitalocean_user_action"]["user"];
    Some(LastChanged {
        at: time(entry)?,
        by: user["email"].as_str().map(String::from),
    })
}
