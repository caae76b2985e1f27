//! The collections that the API lists with their objects' contents, and how each is paged.

use std::collections::{BTreeMap, BTreeSet};

use super::location::{self, Path};
use super::organization::{Objects, Organization, Product, lives, paths};
use crate::http::{Failure, Request};
use crate::model::{Live, Resource, Value};
use crate::providers::lookup::FEW;

pub const PAGE_SIZE: usize = 1000;

pub const APPS: Listing = Listing {
    flags: &["expand", "includeCred"],
    ..Listing::new("apps", "app", "appId", Paging::StartKey("rows"))
};
pub const DEVELOPERS: Listing = Listing::new(
    "developers",
    "developer",
    "email",
    Paging::StartKeyOnEdge("count"),
);
pub const GROUPS: Listing = Listing {
    flags: &[],
    ..Listing::new("envgroups", "environmentGroups", "name", Paging::Token)
};
pub const PRODUCTS: Listing = Listing::new(
    "apiproducts",
    "apiProduct",
    "name",
    Paging::StartKey("count"),
);
pub const PROXIES: Listing = Listing::of_bundles("apis", "proxies");
pub const SHARED_FLOWS: Listing = Listing::of_bundles("sharedflows", "sharedFlows");

pub struct Listing {
    pub collection: &'static str,
    /// The key of the list in an answer.
    key: &'static str,
    /// The field that identifies an object.
    id: &'static str,
    /// The parameters that ask for contents as well as names.
    flags: &'static [&'static str],
    /// A field that a listed object has only if its contents are there.
    proof: &'static str,
    paging: Paging,
}

enum Paging {
    None,
    Token,
    /// A page begins with the last object of the one before. The named parameter sets its size.
    StartKey(&'static str),
    /// X gives no contents beyond the first page.
    StartKeyOnEdge(&'static str),
}

impl Listing {
    const fn new(
        collection: &'static str,
        key: &'static str,
        id: &'static str,
        paging: Paging,
    ) -> Self {
        Self {
            collection,
            key,
            id,
            flags: &["expand"],
            proof: "createdAt",
            paging,
        }
    }

    /// Edge answers with the names alone.
    const fn of_bundles(collection: &'static str, key: &'static str) -> Self {
        let flags = &["includeRevisions", "includeMetaData"];
        Self {
            flags,
            proof: "revision",
            ..Self::new(collection, key, "name", Paging::None)
        }
    }

    /// What is live of each resource, in order.
    pub async fn find(
        &self,
        api: &Organization<'_>,
        resources: &[&Resource],
        view: fn(&Value) -> Value,
    ) -> Vec<Live> {
        lives(&self.objects(api, paths(resources)).await, resources, view)
    }

    pub async fn objects<'p>(
        &self,
        api: &Organization<'_>,
        paths: BTreeSet<Path<'p>>,
    ) -> Objects<'p> {
        let names: BTreeSet<_> = paths.iter().map(location::name).collect();
        let listed = self
            .scan(api, names.len(), |object| {
                names.contains(object[self.id].text())
            })
            .await;
        let objects = match listed {
            Ok(listed) => {
                let object = |path: &Path<'p>| {
                    Some((path.clone(), Ok(listed.get(location::name(path))?.clone())))
                };
                paths.iter().filter_map(object).collect()
            }
            Err(failure) => all_unreadable(&paths, &failure),
        };
        api.complete(objects, paths, self.id).await
    }

    /// Some of the `wanted` objects, by ID. It lists only while that is cheaper than asking for each.
    pub async fn scan(
        &self,
        api: &Organization<'_>,
        wanted: usize,
        is_wanted: impl Fn(&Value) -> bool,
    ) -> Result<BTreeMap<String, Value>, Failure> {
        let first = self
            .flags
            .iter()
            .fold(api.at(&[self.collection]), |request, flag| {
                request.query(flag, true)
            });
        let first = if matches!(self.paging, Paging::Token) {
            first.query("pageSize", PAGE_SIZE)
        } else {
            first
        };
        let (mut found, mut pages) = (BTreeMap::new(), 0);
        let mut next = (wanted > FEW).then(|| first.clone());
        while let Some(request) = next.filter(|_| pages + found.len() < wanted) {
            let page = match api.read(&request).await {
                Err(failure) if is_refused_listing(&failure) => break,
                page => page?,
            };
            let whole = page[self.key]
                .items()
                .iter()
                .filter(|object| object.get(self.proof).is_some());
            found.extend(
                whole
                    .filter(|it| is_wanted(it))
                    .map(|it| (it[self.id].text().to_owned(), it.clone())),
            );
            (next, pages) = (self.after(&page, first.clone()), pages + 1);
        }
        Ok(found)
    }

    fn after(&self, page: &Value, first: Request) -> Option<Request> {
        let objects = page[self.key].items();
        let (last, token) = (objects.last()?, page["nextPageToken"].text());
        match self.paging {
            Paging::None => None,
            Paging::Token => (!token.is_empty()).then(|| first.query("pageToken", token)),
            Paging::StartKeyOnEdge(_) if Product::of(last) != Some(Product::Edge) => None,
            // On premises Edge does not page, so a longer answer is the whole.
            Paging::StartKey(size) | Paging::StartKeyOnEdge(size) => (objects.len() == PAGE_SIZE)
                .then(|| {
                    first
                        .query(size, PAGE_SIZE)
                        .query("startKey", last[self.id].text())
                }),
        }
    }
}

/// A role may read an object and not what lies beside it, and an installation may not know a parameter.
pub fn is_refused_listing(failure: &Failure) -> bool {
    matches!(failure.status(), Some(400 | 403))
}

pub fn all_unreadable<'p>(paths: &BTreeSet<Path<'p>>, failure: &Failure) -> Objects<'p> {
    paths
        .iter()
        .map(|path| (path.clone(), Err(failure.clone().into())))
        .collect()
}
