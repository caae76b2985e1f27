//! Where names are looked up: in the VDCs, as the provider does, and in the state.

use std::collections::HashMap;
use std::rc::Rc;

use super::api::{self, Api, Kind, Memo};
use super::query::Records;
use super::xml::{each, uuid};
use crate::http::Failure;
use crate::model::{Context, Resource, Value};
use crate::providers::run::ProviderRun;

pub struct Inventory<'a> {
    pub run: &'a ProviderRun<'a>,
    pub api: &'a Api<'a>,
    context: Context,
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
            context,
            managed: HashMap::new(),
            vdcs: Memo::new(),
            catalogs: Memo::new(),
        };
        for resource in run.resources {
            let (kind, names): (_, &[_]) = match resource.type_name() {
                "vcd_vapp" => (api::VAPP, &["name"]),
                "vcd_vapp_vm" | "vcd_vm" => (api::VM, &["vapp_name", "name"]),
                "vcd_catalog" => (api::CATALOG, &["name"]),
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
        // The `vdc` of a `_v2` network may name a VDC group.
        let type_name = resource.type_name();
        let is_in_vdc =
            !["vcd_catalog", "vcd_org_vdc"].contains(&type_name) && !type_name.ends_with("_v2");
        Scope {
            org: name("org").to_lowercase(),
            vdc: if is_in_vdc {
                name("vdc")
            } else {
                String::new()
            },
        }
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
        let records = self.api.list(api::VDC.listing).await?;
        let [uuid] = records.bearing_where(&scope.vdc, |record| scope.has(record))[..] else {
            return Ok(None);
        };
        Ok(Some(Rc::new(Vdc::new(
            uuid,
            &self.api.entity(api::VDC, uuid).await?,
        ))))
    }

    /// The templates and media in a catalog.
    pub async fn catalog_items(&self, uuid: &str) -> Result<Rc<Records>, Failure> {
        let read = async {
            let catalog = self.api.entity(api::CATALOG, uuid).await?;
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
            (api::VAPP, held("application/vnd.vmware.vcloud.vApp+xml")),
            (api::DISK, held("application/vnd.vmware.vcloud.disk+xml")),
            (
                api::NETWORK,
                Records::new(each(&document["AvailableNetworks"]["Network"])),
            ),
            (
                api::PROFILE,
                Records::new(each(&document["VdcStorageProfiles"]["VdcStorageProfile"])),
            ),
        ];
        Self {
            uuid: uuid.to_owned(),
            contents: contents.into(),
        }
    }

    pub fn bearing(&self, kind: Kind, name: &str) -> Vec<&str> {
        self.contents
            .get(&kind)
            .map(|records| records.bearing(name))
            .unwrap_or_default()
    }
}
