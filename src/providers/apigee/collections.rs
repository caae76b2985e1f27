//! Where the API keeps each kind of object, and how it lists them.

use super::listing::{Listing, Paging};
use crate::model::Value;

#[derive(PartialEq, Eq)]
pub struct Collection {
    /// An object's segments below the organization. `*` stands for a name.
    pub path: &'static [&'static str],
    /// The field that holds the object's name.
    pub name_field: &'static str,
    /// `None` where the API lists only the names, or nothing.
    pub listing: Option<Listing>,
}

pub const ORGANIZATION: Collection = at(&[]);

pub const PROXIES: Collection = at(&["apis", "*"]).listed(Listing::of_bundles("proxies"));
pub const SHARED_FLOWS: Collection =
    at(&["sharedflows", "*"]).listed(Listing::of_bundles("sharedFlows"));
pub const PROXY_DEPLOYMENTS: Collection = at(&["environments", "*", "apis", "*"]);
pub const FLOW_DEPLOYMENTS: Collection = at(&["environments", "*", "sharedflows", "*"]);

pub const PRODUCTS: Collection =
    at(&["apiproducts", "*"]).listed(Listing::expanded("apiProduct", Paging::StartKey("count")));
pub const DEVELOPERS: Collection =
    at(&["developers", "*"])
        .named_by("email")
        .listed(Listing::expanded(
            "developer",
            Paging::StartKeyOnEdge("count"),
        ));
pub const APPS: Collection = at(&["developers", "*", "apps", "*"]);
/// The apps of all developers, which only a listing needs.
pub const ALL_APPS: Collection = at(&["apps", "*"]).named_by("appId").listed(Listing {
    flags: &["expand", "includeCred"],
    ..Listing::expanded("app", Paging::StartKey("rows"))
});

pub const ENVIRONMENTS: Collection = at(&["environments", "*"]);
pub const CACHES: Collection = at(&["environments", "*", "caches", "*"]);
pub const FLOW_HOOKS: Collection =
    at(&["environments", "*", "flowhooks", "*"]).named_by("flowHookPoint");
pub const KEYSTORES: Collection = at(&["environments", "*", "keystores", "*"]);
pub const ALIASES: Collection =
    at(&["environments", "*", "keystores", "*", "aliases", "*"]).named_by("alias");
pub const REFERENCES: Collection = at(&["environments", "*", "references", "*"]);
pub const TARGET_SERVERS: Collection = at(&["environments", "*", "targetservers", "*"]);
pub const VIRTUAL_HOSTS: Collection = at(&["environments", "*", "virtualhosts", "*"]);

pub const ORGANIZATION_MAPS: Collection = at(&["keyvaluemaps", "*"]);
pub const PROXY_MAPS: Collection = at(&["apis", "*", "keyvaluemaps", "*"]);
pub const ENVIRONMENT_MAPS: Collection = at(&["environments", "*", "keyvaluemaps", "*"]);
pub const MAP_ENTRIES: Collection = at(&["environments", "*", "keyvaluemaps", "*", "entries", "*"])
    .listed(Listing {
        paging: Paging::TokenOfDefaultSize,
        ..Listing::by_token("keyValueEntries")
    });

pub const GROUPS: Collection =
    at(&["envgroups", "*"]).listed(Listing::by_token("environmentGroups"));
pub const GROUP_ATTACHMENTS: Collection = at(&["envgroups", "*", "attachments", "*"])
    .listed(Listing::by_token("environmentGroupAttachments"));
pub const INSTANCES: Collection = at(&["instances", "*"]).listed(Listing::by_token("instances"));
pub const INSTANCE_ATTACHMENTS: Collection =
    at(&["instances", "*", "attachments", "*"]).listed(Listing::by_token("attachments"));
pub const NAT_ADDRESSES: Collection =
    at(&["instances", "*", "natAddresses", "*"]).listed(Listing::by_token("natAddresses"));
pub const ENDPOINT_ATTACHMENTS: Collection =
    at(&["endpointAttachments", "*"]).listed(Listing::by_token("endpointAttachments"));

const fn at(path: &'static [&'static str]) -> Collection {
    Collection {
        path,
        name_field: "name",
        listing: None,
    }
}

impl Collection {
    const fn named_by(self, name_field: &'static str) -> Self {
        Self { name_field, ..self }
    }

    const fn listed(self, listing: Listing) -> Self {
        Self {
            listing: Some(listing),
            ..self
        }
    }

    /// The last segment of the object's path.
    pub fn name_of<'v>(&self, object: &'v Value) -> Option<&'v str> {
        let name = object[self.name_field].scalar()?;
        // An endpoint attachment alone gives its whole path.
        if *self == ENDPOINT_ATTACHMENTS {
            name.rsplit('/').next()
        } else {
            Some(name)
        }
    }

    /// The path of the object with these names, the outermost first.
    pub fn path_of<'a>(&self, names: &[&'a str]) -> Vec<&'a str> {
        let mut names = names.iter().copied();
        let fill = |segment: &'static str| match segment {
            "*" => names.next().unwrap_or_default(),
            fixed => fixed,
        };
        self.path.iter().copied().map(fill).collect()
    }
}
