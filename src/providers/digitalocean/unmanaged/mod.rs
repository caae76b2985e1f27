//! Lists every collection, and reports the objects that no state holds.

mod clusters;
mod implied;

use foldhash::HashSet;
use futures::future::join_all;

use self::implied::Implied;
use super::api::Api;
use super::collection::{self as at, Collection, Place};
use super::database;
use super::kinds::{Ids, KINDS, Kind, PREFIX};
use crate::http::Failure;
use crate::model::{Resource, UnmanagedObject, Value};

/// Types that hold the same objects as another, whose name `--unmanaged` uses.
const OTHER_NAMES: [(&str, &str); 2] = [
    ("container_registries", "container_registry"),
    ("floating_ip", "reserved_ip"),
];

pub async fn report(api: &Api<'_>, managed: &[&Resource]) {
    let (held, implied) = (&Held::of(managed), &Implied::by(managed));
    let report_kind = async |(kind, ids): (&'static Kind, Ids)| {
        let report_below = async |parent: String| {
            let place = kind.collection.below(&parent);
            let listing = strays(api, kind, place, held, implied).await;
            let described = |objects: Vec<Value>| {
                let describe = |object| describe(kind, ids, place, object);
                objects.iter().map(describe).collect()
            };
            api.run.add_unmanaged(named(kind, listing).map(described));
        };
        match parents(api, kind.collection, held).await {
            Ok(parents) => drop(join_all(parents.into_iter().map(report_below)).await),
            Err(failure) => api.run.add_unmanaged(named(kind, Err(failure))),
        }
    };
    let listed = KINDS.iter().filter_map(|kind| Some((kind, kind.listed?)));
    join_all(listed.map(report_kind)).await;
}

/// A failure that every listing shares, such as a wrong token, is said once.
fn named<T>(kind: &Kind, listing: Result<T, Failure>) -> Result<T, Failure> {
    listing.map_err(|failure| match failure.status() {
        None | Some(401) => failure,
        Some(_) => Failure::new(format!("{PREFIX}{}: {failure}", kind.name)),
    })
}

/// The managed objects of this account that may have children in `collection`. One empty key if it has no parent.
async fn parents(
    api: &Api<'_>,
    collection: &Collection,
    held: &Held,
) -> Result<Vec<String>, Failure> {
    let Some(parent) = collection.parent.map(|parent| parent.collection) else {
        return Ok(vec![String::new()]);
    };
    let kind = KINDS.iter().find(|kind| kind.collection == parent);
    let is_held = |key| kind.is_some_and(|kind| held.contains(kind, key));
    let objects = api.all(parent.top()).await?;
    let keys = objects
        .iter()
        .filter(|object| *parent != at::DATABASES || engine_offers(object, collection))
        .map(|object| object[parent.key].text());
    Ok(keys.filter(|key| is_held(key)).map(String::from).collect())
}

/// The API refuses to list what an engine does not have.
fn engine_offers(cluster: &Value, collection: &Collection) -> bool {
    let engine = cluster["engine"].text().trim_start_matches("advanced_");
    match *collection {
        at::DATABASE_POOLS => engine == "pg",
        at::DATABASE_REPLICAS => matches!(engine, "pg" | "mysql"),
        at::DATABASE_NAMES => matches!(engine, "pg" | "mysql" | "mongodb"),
        _ => !database::is_cache(cluster),
    }
}

/// The objects of a kind in one place that are neither held nor implied.
async fn strays(
    api: &Api<'_>,
    kind: &Kind,
    place: Place<'_>,
    held: &Held,
    implied: &Implied<'_>,
) -> Result<Vec<Value>, Failure> {
    let mut objects = api.all(place).await?.to_vec();
    if *kind.collection == at::DROPLETS {
        objects.extend_from_slice(&api.all(at::GPU_DROPLETS.top()).await?);
    }
    let id = kind.listed.map_or("{key}", |ids| ids.state);
    let is_held = |object: &Value| {
        // An old state holds a certificate by its key, and a new one by its name.
        let by_key = kind.collection.parent.is_none();
        held.contains(kind, &fill(id, place, object))
            || by_key && held.contains(kind, object[kind.collection.key].text())
    };
    objects.retain(|object| !is_held(object) && !implied.covers(kind, place.parent, object));
    if !objects.is_empty() {
        let owned = clusters::owned(api, kind).await?;
        let scaled = implied.autoscaled(api, kind).await?;
        objects.retain(|object| !owned.covers(object) && !scaled.contains(object["id"].text()));
    }
    Ok(objects)
}

fn describe(kind: &Kind, ids: Ids, place: Place, object: &Value) -> UnmanagedObject {
    let id = fill(ids.state, place, object);
    let name = match kind.name {
        "app" => object["spec"]["name"].text().to_owned(),
        "cdn" => object["origin"].text().to_owned(),
        "monitor_alert" => object["description"].text().to_owned(),
        "record" => format!("{} {}", object["name"].text(), object["type"].text()),
        _ => object["name"].text().to_owned(),
    };
    UnmanagedObject {
        type_name: format!("{PREFIX}{}", kind.name),
        import_id: ids.import.map(|import| fill(import, place, object)),
        name: Some(name).filter(|name| !name.is_empty() && *name != id),
        id,
    }
}

/// In one pass, so that braces in a name stay text.
fn fill(template: &str, place: Place, object: &Value) -> String {
    let part = |part| match part {
        "key" => object[place.collection.key].text(),
        "name" => object["name"].text(),
        "parent" => place.parent,
        literal => literal,
    };
    template.split(['{', '}']).map(part).collect()
}

/// The type and `id` of every resource in the states.
struct Held(HashSet<(String, String)>);

impl Held {
    fn of(managed: &[&Resource]) -> Self {
        let mut held = HashSet::default();
        for resource in managed {
            let Some(name) = resource.type_name().strip_prefix(PREFIX) else {
                continue;
            };
            let other = OTHER_NAMES.iter().find(|(other, _)| *other == name);
            held.insert(entry(other.map_or(name, |(_, usual)| usual), resource.id()));
        }
        Self(held)
    }

    fn contains(&self, kind: &Kind, id: &str) -> bool {
        self.0.contains(&entry(kind.name, id))
    }
}

fn entry(name: &str, id: &str) -> (String, String) {
    match name {
        "domain" | "tag" => (name.into(), id.to_lowercase()),
        _ => (name.into(), id.into()),
    }
}
