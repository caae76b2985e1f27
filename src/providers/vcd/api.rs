//! The kinds of entity, and their documents and listings, each fetched once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::Hash;
use std::rc::Rc;

use tokio::sync::OnceCell;

use super::query::{Listing, Records};
use super::session::Session;
use super::xml::{to_value, uuid_of};
use crate::http::{Failure, Request};
use crate::model::Value;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Kind {
    /// As in `urn:vcloud:vapp:UUID`.
    urn: &'static str,
    /// Below `/api`, up to the UUID.
    path: &'static str,
    /// The root element of its document.
    root: &'static str,
    pub listing: Listing,
}

pub const CATALOG: Kind = Kind::new(
    "catalog",
    "catalog/",
    "Catalog",
    ["catalog", "adminCatalog"],
);
pub const DISK: Kind = Kind::new("disk", "disk/", "Disk", ["disk", "adminDisk"]);
pub const EDGE: Kind = Kind::new(
    "gateway",
    "admin/edgeGateway/",
    "EdgeGateway",
    ["edgeGateway"; 2],
);
pub const ITEM: Kind = Kind::new(
    "catalogitem",
    "catalogItem/",
    "CatalogItem",
    ["catalogItem", "adminCatalogItem"],
);
pub const NETWORK: Kind = Kind::new("network", "network/", "OrgVdcNetwork", ["orgVdcNetwork"; 2]);
pub const NETWORK_POOL: Kind = Kind::new(
    "networkpool",
    "admin/extension/networkPool/",
    "VMWNetworkPool",
    ["networkPool"; 2],
);
pub const ORG: Kind = Kind::new("org", "org/", "Org", ["organization"; 2]);
pub const PROFILE: Kind = Kind::new(
    "vdcstorageProfile",
    "vdcStorageProfile/",
    "VdcStorageProfile",
    ["orgVdcStorageProfile", "adminOrgVdcStorageProfile"],
);
pub const PROVIDER_VDC: Kind = Kind::new(
    "providervdc",
    "admin/providervdc/",
    "ProviderVdc",
    ["providerVdc"; 2],
);
pub const TEMPLATE: Kind = Kind::new(
    "vapptemplate",
    "vAppTemplate/vappTemplate-",
    "VAppTemplate",
    ["vAppTemplate", "adminVAppTemplate"],
);
pub const VAPP: Kind = Kind::new("vapp", "vApp/vapp-", "VApp", ["vApp", "adminVApp"]);
pub const VAPP_NETWORK: Kind = Kind::new(
    "network",
    "network/",
    "VAppNetwork",
    ["vAppNetwork", "adminVAppNetwork"],
);
pub const VDC: Kind = Kind::new("vdc", "vdc/", "Vdc", ["orgVdc", "adminOrgVdc"]);
pub const VM: Kind = Kind::new("vm", "vApp/vm-", "Vm", ["vm", "adminVM"]);

impl Kind {
    const fn new(
        urn: &'static str,
        path: &'static str,
        root: &'static str,
        types: [&'static str; 2],
    ) -> Self {
        Self {
            urn,
            path,
            root,
            listing: Listing::Query {
                tenant: types[0],
                system: types[1],
            },
        }
    }

    /// The ID as a state spells it.
    pub fn id(self, uuid: &str) -> String {
        format!("urn:vcloud:{}:{uuid}", self.urn)
    }

    fn path(self, uuid: &str) -> String {
        format!("{}{uuid}", self.path)
    }
}

/// Answers that many resources need. Those who ask while one is under way wait for it.
pub struct Memo<K, V>(RefCell<HashMap<K, Slot<V>>>);

type Slot<V> = Rc<OnceCell<Result<V, Failure>>>;

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub fn new() -> Self {
        Self(RefCell::default())
    }

    pub async fn get(
        &self,
        key: K,
        fetch: impl Future<Output = Result<V, Failure>>,
    ) -> Result<V, Failure> {
        let slot = Rc::clone(self.0.borrow_mut().entry(key).or_default());
        slot.get_or_init(|| fetch).await.clone()
    }
}

pub struct Api<'a> {
    pub session: Session<'a>,
    documents: Memo<String, Value>,
    listings: Memo<Listing, Rc<Records>>,
}

impl<'a> Api<'a> {
    pub fn new(session: Session<'a>) -> Self {
        Self {
            session,
            documents: Memo::new(),
            listings: Memo::new(),
        }
    }

    pub async fn list(&self, listing: Listing) -> Result<Rc<Records>, Failure> {
        self.listings
            .get(
                listing,
                Box::pin(async { listing.read(&self.session).await.map(Rc::new) }),
            )
            .await
    }

    pub async fn entity(&self, kind: Kind, uuid: &str) -> Result<Value, Failure> {
        let path = kind.path(uuid);
        let fetch = async {
            identified(
                self.document(self.session.xml(path.split('/')), &[kind.root])
                    .await?,
                uuid,
            )
        };
        self.documents.get(path.clone(), Box::pin(fetch)).await
    }

    pub async fn admin_entity(&self, kind: Kind, uuid: &str) -> Result<Value, Failure> {
        let request = self
            .session
            .xml(format!("admin/{}", kind.path(uuid)).split('/'));
        identified(
            self.document(request, &[kind.root, &format!("Admin{}", kind.root)])
                .await?,
            uuid,
        )
    }

    /// A part of an entity that its document leaves out.
    pub async fn section(
        &self,
        kind: Kind,
        uuid: &str,
        section: &str,
        root: &str,
    ) -> Result<Value, Failure> {
        self.document(
            self.session
                .xml(kind.path(uuid).split('/'))
                .segment(section),
            &[root],
        )
        .await
    }

    async fn document(&self, request: Request, roots: &[&str]) -> Result<Value, Failure> {
        let answer = self.session.client.get(&request).await?;
        let readings = roots.iter().map(|root| {
            answer
                .xml(root)
                .map(|document| to_value(document.root_element()))
        });
        readings.reduce(Result::or).unwrap_or(Ok(Value::Null))
    }
}

/// The API's one answer for an entity that is gone, and for one that the user may not see.
pub fn is_forbidden(failure: &Failure) -> bool {
    failure.status() == Some(403) && failure.code().is_some()
}

pub fn identified(entity: Value, uuid: &str) -> Result<Value, Failure> {
    match uuid_of(&entity) {
        Some(found) if found == uuid && entity.get("name").is_some() => Ok(entity),
        Some(found) if found != uuid => Err(Failure::new(
            "the API answered with another object than the one asked for",
        )),
        _ => Err(Failure::lacking("name")),
    }
}
