//! VMware Cloud Director's XML API, and its JSON API for the networks that only that one describes.

mod api;
mod estate;
mod leads;
mod network;
mod query;
mod session;
mod storage;
mod subject;
#[cfg(test)]
mod tests;
mod vapp;
mod vdc;
mod vm;
mod xml;

use futures::{FutureExt, StreamExt, stream};

use self::api::Api;
use self::estate::Estate;
use self::subject::Subject;
use super::settings::Settings;
use super::visit::Visit;
use super::{Observations, Provider};
use crate::model::{Context, Live, Observation, Resource};

pub const PROVIDER: Provider = Provider {
    names: &["vcd"],
    credentials: &[session::PASSWORD, session::TOKEN, session::API_TOKEN],
    context,
    observe: |visit| observe(visit).boxed_local(),
};

/// Enough resources under way to keep the client's slots full.
const UNDER_WAY: usize = 256;

fn context(settings: &Settings) -> Context {
    let defaults = [session::ORG, session::VDC]
        .into_iter()
        .filter_map(|setting| {
            Some((
                setting.argument.to_owned(),
                settings.text(&setting).ok()??.to_owned(),
            ))
        });
    Context {
        defaults: defaults.collect(),
        ..Context::default()
    }
}

async fn observe(visit: &Visit<'_>) -> Observations {
    let api = Api::new(session::open(visit).await?);
    let estate = Estate::new(visit, &api, context(&visit.settings));
    let each = stream::iter(visit.resources).map(|resource| observe_one(&estate, resource));
    let observations = each.buffered(UNDER_WAY).collect().await;
    drop(estate);
    api.session.close().await;
    Ok(observations)
}

async fn observe_one(estate: &Estate<'_>, resource: &Resource) -> Observation {
    let subject = Subject::new(estate, resource);
    let view = match resource.type_name().trim_start_matches("vcd_") {
        "catalog" => storage::catalog(&subject).await,
        "independent_disk" => storage::independent_disk(&subject).await,
        "network_isolated" | "network_routed" => network::in_vdc(&subject).await,
        "network_isolated_v2" | "network_routed_v2" => network::v2(&subject).await,
        "org_vdc" => vdc::observe(&subject).await,
        "vapp" => vapp::observe(&subject).await,
        "vapp_network" | "vapp_org_network" => network::in_vapp(&subject).await,
        "vapp_vm" | "vm" => vm::observe(&subject).await,
        "vm_internal_disk" => storage::internal_disk(&subject).await,
        _ => return Live::Unsupported.into(),
    };
    subject.conclude(view)
}
