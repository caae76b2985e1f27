//! The objects in the user's own container that no state holds.

use foldhash::HashSet;
use futures::future::join_all;

use super::kinds::{KINDS, Kind};
use super::{Container, full_name, instance};
use crate::http::{Client, Failure};
use crate::model::{Resource, UnmanagedObject, Value};

/// Each kind, with its listing of the container `me`.
pub async fn list(client: &Client<'_>, me: &str) -> Vec<(&'static Kind, Result<Value, Failure>)> {
    let list = async |kind: &'static Kind| {
        let container = Container {
            client,
            kind,
            owner: me,
        };
        (kind, container.list().await)
    };
    join_all(KINDS.iter().map(list)).await
}

pub fn among(kind: &Kind, listed: &Value, me: &str, managed: &[&Resource]) -> Vec<UnmanagedObject> {
    let of_kind = managed.iter().filter(|it| it.type_name() == kind.type_name);
    let held: HashSet<_> = of_kind.map(|resource| full_name(resource, me)).collect();
    let strays = listed
        .items()
        .iter()
        .map(|object| object["name"].text())
        .filter(|name| !held.contains(*name))
        .filter_map(|name| name.strip_prefix(me)?.strip_prefix('/'));
    let orchestrated = orchestrated(managed);
    strays
        .map(|name| describe(kind, name))
        .filter(|object| !orchestrated.contains(object.name.as_deref().unwrap_or_default()))
        .collect()
}

/// The names of the instances that managed orchestrations keep.
fn orchestrated<'a>(managed: &[&'a Resource]) -> HashSet<&'a str> {
    managed
        .iter()
        .filter(|it| it.type_name() == "opc_compute_orchestrated_instance")
        .flat_map(|orchestration| orchestration.attributes["instance"].items())
        .filter_map(|instance| instance["name"].as_str())
        .collect()
}

/// An instance is imported as `NAME/UUID`, and its ID is the UUID.
fn describe(kind: &Kind, name: &str) -> UnmanagedObject {
    let parts = name
        .rsplit_once('/')
        .filter(|_| kind.type_name == instance::TYPE);
    UnmanagedObject {
        type_name: kind.type_name.into(),
        id: parts.map_or(name, |(_, uuid)| uuid).into(),
        import_id: Some(name.into()),
        name: parts.map(|(name, _)| name.into()),
    }
}
