//! Who last changed a drifted object, and when.

use std::collections::BTreeSet;

use foldhash::HashMap;
use futures::future::join_all;

use super::inventory::Inventory;
use super::place::Place;
use super::session::{Session, Version};
use super::types::{self, ResourceType};
use super::{kind, xml};
use crate::http::Failure;
use crate::model::{LastChanged, Observation, Resource, Value};

const AUDIT_TRAIL: Version = Version(33, 0);
/// One change leaves several events, and so does each power cycle since.
const NEWEST_EVENTS: u64 = 128;

/// A trail that is empty or refused changes nothing.
pub async fn add_last_changes(inventory: &Inventory<'_>, observations: &mut [Observation]) {
    let (run, session) = (inventory.run, &inventory.api.session);
    if !session.speaks(AUDIT_TRAIL) {
        return;
    }
    let drifted: Vec<_> = run
        .resources
        .iter()
        .zip(observations)
        .filter(|(resource, observation)| (run.has_drifted)(resource, observation))
        .filter_map(|(resource, observation)| Some((entity(inventory, resource)?, observation)))
        .collect();
    let changes = last_changes(
        session,
        drifted.iter().map(|(urn, _)| urn.clone()).collect(),
    )
    .await;
    for (urn, observation) in drifted {
        observation.related.last_changed = changes.get(&urn).cloned();
    }
}

/// The URN under which the trail has changes to the resource. A part has none of its own.
fn entity(inventory: &Inventory<'_>, resource: &Resource) -> Option<String> {
    let state = &resource.attributes;
    if resource.type_name() == "vcd_vm_internal_disk" {
        let names = [state["vapp_name"].text(), state["vm_name"].text()];
        let vm = inventory.managed(&inventory.scope(resource), kind::VM, &names)?;
        return Some(kind::VM.id(vm));
    }
    let id = match types::named(resource.type_name()).and_then(ResourceType::place) {
        Some(Place::OfGateway(_)) => state["edge_gateway_id"].text(),
        _ => resource.id(),
    };
    is_urn(id).then(|| id.to_owned())
}

/// Any other text could change the meaning of a filter.
fn is_urn(id: &str) -> bool {
    let Some((kind, uuid)) = id
        .strip_prefix("urn:vcloud:")
        .and_then(|it| it.split_once(':'))
    else {
        return false;
    };
    kind.bytes().all(|it| it.is_ascii_alphabetic()) && xml::uuid(uuid) == Some(uuid)
}

async fn last_changes(
    session: &Session<'_>,
    mut urns: BTreeSet<String>,
) -> HashMap<String, LastChanged> {
    let ask = async |urn: String| {
        Ok(last_change(session, &urn)
            .await?
            .map(|change| (urn, change)))
    };
    let Some(urn) = urns.pop_first() else {
        return HashMap::default();
    };
    // The first answer shows whether the login may read the trail at all.
    let first: Result<_, Failure> = ask(urn).await;
    if first.is_err() {
        return HashMap::default();
    }
    let rest = join_all(urns.into_iter().map(&ask)).await;
    rest.into_iter()
        .chain([first])
        .filter_map(|answer| answer.ok()?)
        .collect()
}

async fn last_change(session: &Session<'_>, urn: &str) -> Result<Option<LastChanged>, Failure> {
    let request = session
        .json("auditTrail")
        .query("filter", format!("eventEntity.id=={urn}"))
        .query("sortDesc", "timestamp")
        .query("pageSize", NEWEST_EVENTS);
    let page = session.client.get(&request).await?.json()?;
    let own = page["values"]
        .items()
        .iter()
        .filter(|event| event["eventEntity"]["id"].text() == urn);
    Ok(own.filter_map(change).max_by_key(|change| change.at))
}

/// Requests, tasks, changes of power state and failed attempts change no setting.
fn change(event: &Value) -> Option<LastChanged> {
    let event_type = event["eventType"]
        .text()
        .strip_prefix("com/vmware/vcloud/event/")?;
    let (kind, verb) = event_type.rsplit_once('/')?;
    let is_change =
        !kind.to_lowercase().ends_with("task") && matches!(verb, "create" | "modify" | "delete");
    if !is_change || !event["eventStatus"].text().eq_ignore_ascii_case("success") {
        return None;
    }
    let by = event["user"]["name"]
        .as_str()
        .filter(|name| !name.is_empty());
    Some(LastChanged {
        at: event["timestamp"].text().parse().ok()?,
        by: by.map(str::to_owned),
    })
}
