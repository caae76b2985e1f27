//! Where names are looked up: in the VDCs, as the provider does, and in the state.

use std::rc::Rc;

use foldhash::HashMap;

use super::api::{Api, Memo};
use super::kind::{self, Collection, Kind};
use super::listing::Records;
use super::metadata::IgnoredMetadata;
use super::types::{self, Holder, ResourceType};
use super::xml::{each, uuid};
use crate::http::Failure;
use crate::model::{Context, Resource, Value};
use crate::providers::run::ProviderRun;

pub struct Inventory<'a> {
    pub run: &'a ProviderRun<'a>,
    pub api: &'a Api<'a>,
    /// A failure where the provider's block cannot be evaluated.
    pub ignored_metadata: Result<IgnoredMetadata, Failure>,
    context: Context,
    /// How many resources are objects of each collection.
    counts: HashMap<Collection, usize>,
    /// The UUIDs that the state has for its vApps, VMs and catalogs.
    managed: HashMap<(Scope, Vec<&'a str>, Kind), &'a str>,
    vdcs: Memo<Scope, Option<Rc<Vdc>>>,
    catalogs: Memo<String, Rc<Records>>,
}

/// The names of an org and a VDC. Either is empty where it is not known, or does not apply.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Scope {
    pub org: String,
    pub vdc: String,
}

/// What a VDC holds or may use, by name.
pub struct Vdc {
    pub uuid: String,
    contents: HashMap<Kind, Records>,
}

impl<'a> Inventory<'a> {
    pub fn new(run: &'a ProviderRun<'a>, api: &'a Api<'a>, context: Context) -> Self {
        let mut inventory = Self {
            run,
            api,
            ignored_metadata: IgnoredMetadata::of(&run.settings),
            context,
            counts: HashMap::default(),
            managed: HashMap::default(),
            vdcs: Memo::new(),
            catalogs: Memo::new(),
        };
        for resource in run.resources {
            let row = types::named(resource.type_name());
            if let Some(collection) = row.and_then(ResourceType::collection) {
                *inventory.counts.entry(collection).or_default() += 1;
            }
            let (kind, names): (_, &[_]) = match resource.type_name() {
                "vcd_vapp" => (kind::VAPP, &["name"]),
                "vcd_vapp_vm" | "vcd_vm" => (kind::VM, &["vapp_name", "name"]),
                "vcd_catalog" => (kind::CATALOG, &["name"]),
                _ => continue,
            };
            let names = names
                .iter()
                .map(|name| resource.attributes[name].text())
                .collect();
            let key = (inventory.scope(resource), names, kind);
            inventory
                .managed
                .extend(uuid(resource.id()).map(|uuid| (key, uuid)));
        }
        inventory
    }

    pub fn scope(&self, resource: &Resource) -> Scope {
        let name = |key: &str| match resource.attributes[key].text() {
            "" => self.context.defaults.get(key).cloned().unwrap_or_default(),
            name => name.to_owned(),
        };
        let is_in_vdc =
            types::named(resource.type_name()).is_some_and(|row| row.holder == Holder::Vdc);
        Scope {
            org: name("org").to_lowercase(),
            vdc: if is_in_vdc {
                name("vdc")
            } else {
                String::new()
            },
        }
    }

    pub fn count(&self, collection: Collection) -> usize {
        self.counts.get(&collection).copied().unwrap_or_default()
    }

    /// The UUID of the object that the state knows under these names.
    pub fn managed(&self, scope: &Scope, kind: Kind, names: &[&'a str]) -> Option<&'a str> {
        self.managed
            .get(&(scope.clone(), names.to_vec(), kind))
            .copied()
    }

    /// `None` where the user sees no such VDC.
    pub async fn vdc(&self, scope: &Scope) -> Result<Option<Rc<Vdc>>, Failure> {
        if scope.vdc.is_empty() {
            return Ok(None);
        }
        self.vdcs
            .get(scope.clone(), Box::pin(self.read_vdc(scope)))
            .await
    }

    async fn read_vdc(&self, scope: &Scope) -> Result<Option<Rc<Vdc>>, Failure> {
        let records = self.api.list(kind::VDC.listing()).await?;
        let [uuid] = records.bearing_where(&scope.vdc, |record| scope.has(record))[..] else {
            return Ok(None);
        };
        Ok(Some(Rc::new(Vdc::new(
            uuid,
            &self.api.entity(kind::VDC, uuid).await?,
        ))))
    }

    /// The templates and media in a catalog.
    pub async fn catalog_items(&self, uuid: &str) -> Result<Rc<Records>, Failure> {
        let read = async {
            let catalog = self.api.entity(kind::CATALOG, uuid).await?;
            Ok(Rc::new(Records::new(each(
                &catalog["CatalogItems"]["CatalogItem"],
            ))))
        };
        self.catalogs.get(uuid.to_owned(), Box::pin(read)).await
    }
}

impl Scope {
    pub fn whole_org(&self) -> Self {
        Self {
            org: self.org.clone(),
            vdc: String::new(),
        }
    }

    /// Whether a query's record belongs to this org.
    pub fn has(&self, record: &Value) -> bool {
        record["orgName"].text().to_lowercase() == self.org
    }
}

impl Vdc {
    fn new(uuid: &str, document: &Value) -> Self {
        let entities = each(&document["ResourceEntities"]["ResourceEntity"]);
        let held = |media_type| {
            Records::new(
                entities
                    .iter()
                    .filter(|entity| entity["type"].text() == media_type),
            )
        };
        let contents = [
            (kind::VAPP, held("application/vnd.vmware.vcloud.vApp+xml")),
            (kind::DISK, held("application/vnd.vmware.vcloud.disk+xml")),
            (
                kind::NETWORK,
                Records::new(each(&document["AvailableNetworks"]["Network"])),
            ),
            (
                kind::PROFILE,
                Records::new(each(&document["VdcStorageProfiles"]["VdcStorageProfile"])),
            ),
        ];
        Self {
            uuid: uuid.to_owned(),
            contents: contents.into_iter().collect(),
        }
    }

    pub fn bearing(&self, kind: Kind, name: &str) -> Vec<&str> {
        self.contents
            .get(&kind)
            .map(|records| records.bearing(name))
            .unwrap_or_default()
    }
}
