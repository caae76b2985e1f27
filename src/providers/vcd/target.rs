//! One resource while it is observed: how its object is found, and when it counts as gone.

use std::cell::RefCell;
use std::rc::Rc;

use super::api::{Api, is_forbidden};
use super::inventory::{Inventory, Scope, Vdc};
use super::kind::Kind;
use super::listing::Listing;
use super::metadata;
use super::xml::{each, uuid};
use crate::http::Failure;
use crate::model::{Live, NameLookup, Observation, Related, Remark, Resource, Value};

/// `None` is an object that is confirmed gone.
pub type LookupResult<T = Value> = Result<Option<T>, Failure>;

/// An object in the state's names.
pub type Mapped = Result<Value, Failure>;

pub struct Target<'a> {
    pub inventory: &'a Inventory<'a>,
    pub api: &'a Api<'a>,
    pub resource: &'a Resource,
    pub state: &'a Value,
    pub scope: Scope,
    name_lookups: RefCell<Vec<NameLookup>>,
}

impl<'a> Target<'a> {
    pub fn new(inventory: &'a Inventory<'a>, resource: &'a Resource) -> Self {
        let (api, state, scope) = (
            inventory.api,
            &resource.attributes,
            inventory.scope(resource),
        );
        Self {
            inventory,
            api,
            resource,
            state,
            scope,
            name_lookups: RefCell::default(),
        }
    }

    pub fn conclude(self, view: LookupResult) -> Observation {
        let live = view.map_or_else(Live::from, |view| view.map_or(Live::Missing, Live::Found));
        let mut name_lookups = self.name_lookups.into_inner();
        name_lookups.sort_by(|a, b| (&a.attribute, &a.name).cmp(&(&b.attribute, &b.name)));
        name_lookups.dedup();
        Observation {
            live,
            related: Related {
                name_lookups,
                ..Related::default()
            },
        }
    }

    /// Records that `name` leads to the entities with the UUIDs `found`.
    pub fn lookup(
        &self,
        (attribute, name): (&str, &str),
        kind: Kind,
        found: &[&str],
        attached: Option<&str>,
    ) {
        self.name_lookups.borrow_mut().push(NameLookup {
            attribute: attribute.into(),
            name: name.into(),
            leads_to: found.iter().map(|uuid| kind.id(uuid)).collect(),
            attached_to: attached.map(|uuid| kind.id(uuid)),
        });
    }

    pub fn uuid(&self) -> Result<&'a str, Failure> {
        uuid(self.resource.id()).ok_or_else(|| {
            Failure::new("its ID holds no UUID; refresh the state with provider 2.5 or later")
        })
    }

    pub async fn vdc(&self) -> Result<Option<Rc<Vdc>>, Failure> {
        Ok(self
            .optional("names within a VDC", self.inventory.vdc(&self.scope).await)?
            .flatten())
    }

    pub async fn find(&self, kind: Kind, uuid: &str) -> LookupResult {
        self.confirm(self.api.entity(kind, uuid).await, kind.listing(), uuid)
            .await
    }

    /// The administrator's view, which extends the user's, or the user's where that is refused.
    pub async fn find_as_administrator(&self, kind: Kind, uuid: &str) -> LookupResult {
        match self.api.admin_entity(kind, uuid).await {
            Err(failure) if is_forbidden(&failure) => {
                Ok(self.find(kind, uuid).await?.inspect(|_| {
                    self.go_without(&format!(
                        "the administrator's settings of {}",
                        self.resource.type_name()
                    ));
                }))
            }
            entity => entity.map(Some),
        }
    }

    /// A refusal means gone only if a listing that would have shown the object lacks it too.
    pub async fn confirm<T>(
        &self,
        fetched: Result<T, Failure>,
        listing: Listing,
        uuid: &str,
    ) -> LookupResult<T> {
        match fetched {
            Err(failure) if is_forbidden(&failure) => {
                self.require_sight().await?;
                if self.api.list(listing).await?.get(uuid).is_some() {
                    Err(failure)
                } else {
                    Ok(None)
                }
            }
            fetched => fetched.map(Some),
        }
    }

    /// Fails unless the user sees the org and the VDC where the object should be.
    pub async fn require_sight(&self) -> Result<(), Failure> {
        let (session, Scope { org, vdc }) = (&self.api.session, &self.scope);
        let unseen = if session.is_system() {
            return Ok(());
        } else if *org != session.org.to_lowercase() {
            format!("org {org}")
        } else if !vdc.is_empty() && self.inventory.vdc(&self.scope).await?.is_none() {
            format!("VDC {vdc}")
        } else {
            return Ok(());
        };
        Err(Failure::new(format!(
            "the login to org {} sees no {unseen}; check what it may read",
            session.org
        )))
    }

    /// Goes on, with a warning, without what the API declines to tell this user. Any other failure stands.
    pub fn optional<T>(&self, what: &str, read: Result<T, Failure>) -> Result<Option<T>, Failure> {
        match read {
            Err(failure) if is_forbidden(&failure) => {
                self.go_without(what);
                Ok(None)
            }
            read => read.map(Some),
        }
    }

    pub fn go_without(&self, what: &str) {
        let warning =
            format!("provider vcd: {what} could not be checked, as the login may not read them");
        self.inventory.run.remark(Remark::warning(warning));
    }

    /// Adds to a view the maps that take a request each, where the resource's version has them.
    pub async fn with_maps(&self, view: Value, kind: Kind) -> Mapped {
        let section =
            async |attribute: &str, section: &str, root: &str| match self.state.get(attribute) {
                Some(_) => self
                    .api
                    .section(kind, self.uuid()?, section, root)
                    .await
                    .map(Some),
                None => Ok(None),
            };
        let (metadata, products) = tokio::try_join!(
            section("metadata", "metadata", "Metadata"),
            section("guest_properties", "productSections", "ProductSectionList"),
        )?;
        let metadata =
            metadata.map(|it| metadata::attributes(self, kind, view["name"].text(), &it));
        let properties = products.map(|products| ("guest_properties", guest_properties(&products)));
        Ok(view.with(metadata.into_iter().flatten().chain(properties)))
    }
}

fn guest_properties(products: &Value) -> Value {
    let properties = each(&products["ProductSection"])
        .iter()
        .flat_map(|section| each(&section["Property"]));
    Value::object(
        properties
            .filter_map(|it| Some((it["key"].text(), it.get("Value")?["value"].text().into()))),
    )
}
