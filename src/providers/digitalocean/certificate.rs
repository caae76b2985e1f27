//! Certificates, listed once for their own resources and for load balancers.

use std::collections::{BTreeMap, HashMap};

use futures::future::join_all;
use tokio::sync::OnceCell;

use super::collection::CERTIFICATES;
use crate::http::{Client, Failure};
use crate::model::{Live, Resource, Value};
use crate::providers::lookup::FEW;
use crate::providers::view::View;

pub struct Certificates<'a> {
    client: &'a Client<'a>,
    /// A stored load balancer has one, so the listing is sure to be needed.
    pub expected: bool,
    listing: OnceCell<Result<BTreeMap<String, Value>, Failure>>,
}

/// From provider 2.0.0 on, a state knows a certificate by its name, which outlives a renewal as the UUID does not.
pub fn goes_by_name(stored: &Resource) -> bool {
    stored.schema_version >= 1
}

impl<'a> Certificates<'a> {
    pub fn new(client: &'a Client<'a>, resources: &[&Resource]) -> Self {
        let mut balancers = resources
            .iter()
            .filter(|resource| resource.type_name() == "digitalocean_loadbalancer");
        let expected = balancers.any(|balancer| used_by(&balancer.attributes).next().is_some());
        Self {
            client,
            expected,
            listing: OnceCell::new(),
        }
    }

    pub async fn by_uuid(&self) -> Result<&BTreeMap<String, Value>, Failure> {
        let list = async || {
            CERTIFICATES
                .all(self.client, &CERTIFICATES.request(self.client))
                .await
        };
        self.listing
            .get_or_init(list)
            .await
            .as_ref()
            .map_err(Failure::clone)
    }

    pub async fn observe(&self, resources: &[&Resource]) -> Vec<Live> {
        let mut listed = HashMap::new();
        if self.expected || resources.len() > FEW {
            match self.by_uuid().await {
                Ok(all) => listed.extend(all.iter().flat_map(|(uuid, each)| {
                    [
                        ((false, uuid.as_str()), each),
                        ((true, each["name"].text()), each),
                    ]
                })),
                Err(failure) => return vec![failure.into(); resources.len()],
            }
        }
        let one = async |stored: &Resource| match listed.get(&(goes_by_name(stored), stored.id())) {
            Some(api) => vec![Live::Found(view(api, stored))],
            None if goes_by_name(stored) => {
                vec![self.find_by_name(stored).await.unwrap_or_else(Live::from)]
            }
            None => CERTIFICATES.find(self.client, &[stored], view).await,
        };
        join_all(resources.iter().map(|stored| one(stored)))
            .await
            .concat()
    }

    async fn find_by_name(&self, stored: &Resource) -> Result<Live, Failure> {
        if stored.id().is_empty() {
            return Err(Failure::new("the state holds no ID for it"));
        }
        let named = CERTIFICATES
            .all(
                self.client,
                &CERTIFICATES.request(self.client).query("name", stored.id()),
            )
            .await?;
        let found = named.values().find(|api| api["name"].text() == stored.id());
        Ok(found.map_or(Live::Missing, |api| Live::Found(view(api, stored))))
    }
}

/// The attributes of a load balancer whose elements may have a certificate.
pub const HOLDERS: [&str; 2] = ["forwarding_rule", "domains"];

/// The certificates of a load balancer's state or view.
pub fn used_by(balancer: &Value) -> impl Iterator<Item = &str> {
    let holders = HOLDERS.into_iter().flat_map(|name| balancer[name].items());
    holders.filter_map(|holder| {
        [
            holder["certificate_id"].text(),
            holder["certificate_name"].text(),
        ]
        .into_iter()
        .find(|text| !text.is_empty())
    })
}

fn view(api: &Value, _: &Resource) -> Value {
    // The names of an uploaded certificate are read from it, and are no argument.
    let issued = api["type"].text() == "lets_encrypt";
    View::of(api)
        .copy(&["name", "type"])
        .when(issued, |view| view.rename("domains", "dns_names"))
        .finish()
}
