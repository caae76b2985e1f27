//! VMware Cloud Director's XML API and JSON API. [`types`] has a row for each resource type.

mod api;
mod audit_trail;
mod catalog;
mod inventory;
mod kind;
mod listing;
mod metadata;
mod name_lookups;
mod network;
mod nsxt;
mod place;
mod session;
mod storage;
mod target;
#[cfg(test)]
mod tests;
mod types;
mod unmanaged;
mod user;
mod vapp;
mod vapp_rules;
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
    let mut observations: Vec<_> = each.buffered(UNDER_WAY).collect().await;
    if let Some(managed) = run.all_managed {
        unmanaged::report(&inventory, managed).await;
    }
    // Last, so that a failing trail cannot make the client give up on other reads.
    audit_trail::add_last_changes(&inventory, &mut observations).await;
    drop(inventory);
    api.session.close().await;
    Ok(observations)
}

async fn observe_one(inventory: &Inventory<'_>, resource: &Resource) -> Observation {
    let Some(row) = types::named(resource.type_name()) else {
        return Live::Unsupported.into();
    };
    let target = Target::new(inventory, resource);
    let view = row.read(&target).await;
    target.conclude(view)
}
