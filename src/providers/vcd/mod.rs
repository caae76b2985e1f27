//! VMware Cloud Director's XML API, and its JSON API for the networks that only that one describes.

mod api;
mod inventory;
mod name_lookups;
mod network;
mod query;
mod session;
mod storage;
mod target;
#[cfg(test)]
mod tests;
mod vapp;
mod vdc;
mod vm;
mod xml;

use futures::{FutureExt, StreamExt, stream};

use self::api::Api;
use self::inventory::Inventory;
use self::target::Target;
use super::run::ProviderRun;
use super::settings::Settings;
use super::{Observations, Provider};
use crate::model::{Context, Live, Observation, Resource};

pub const PROVIDER: Provider = Provider {
    names: &["vcd"],
    credentials: &[session::PASSWORD, session::TOKEN, session::API_TOKEN],
    context,
    observe: |run| observe(run).boxed_local(),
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

async fn observe(run: &ProviderRun<'_>) -> Observations {
    let api = Api::new(session::open(run).await?);
    let inventory = Inventory::new(run, &api, context(&run.settings));
    let each = stream::iter(run.resources).map(|resource| observe_one(&inventory, resource));
    let observations = each.buffered(UNDER_WAY).collect().await;
    drop(inventory);
    api.session.close().await;
    Ok(observations)
}

async fn observe_one(inventory: &Inventory<'_>, resource: &Resource) -> Observation {
    let target = Target::new(inventory, resource);
    let view = match resource.type_name().trim_start_matches("vcd_") {
        "catalog" => storage::catalog(&target).await,
        "independent_disk" => storage::independent_disk(&target).await,
        "network_isolated" | "network_routed" => network::in_vdc(&target).await,
        "network_isolated_v2" | "network_routed_v2" => network::v2(&target).await,
        "org_vdc" => vdc::observe(&target).await,
        "vapp" => vapp::observe(&target).await,
        "vapp_network" | "vapp_org_network" => network::in_vapp(&target).await,
        "vapp_vm" | "vm" => vm::observe(&target).await,
        "vm_internal_disk" => storage::internal_disk(&target).await,
        _ => return Live::Unsupported.into(),
    };
    target.conclude(view)
}
