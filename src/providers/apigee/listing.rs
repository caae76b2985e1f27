//! Listings that give their objects' contents, and how each is paged.

use std::collections::{BTreeMap, BTreeSet};

use futures::future::join_all;

use super::collections::Collection;
use super::location::{self, Path};
use super::organization::{Objects, Organization, Product};
use crate::http::{Failure, Request};
use crate::model::Value;
use crate::providers::lookup::FEW;

pub const PAGE_SIZE: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Listing {
    /// The key of the list in an answer.
    pub key: &'static str,
    /// The parameters that ask for contents as well as names.
    pub flags: &'static [&'static str],
    /// A field that a listed object has only if its contents are there.
    pub contents_field: &'static str,
    pub paging: Paging,
}

/// Whatever the kind, a `nextPageToken` in an answer is followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Paging {
    None,
    Token,
    /// The API's reference names no larger page than the default.
    TokenOfDefaultSize,
    /// A page begins with the last object of the one before. The named parameter sets its size.
    StartKey(&'static str),
    /// X gives no contents beyond the first page.
    StartKeyOnEdge(&'static str),
}

impl Listing {
    pub const fn expanded(key: &'static str, paging: Paging) -> Self {
        Self {
            key,
            flags: &["expand"],
            contents_field: "createdAt",
            paging,
        }
    }

    pub const fn by_token(key: &'static str) -> Self {
        Self {
            key,
            flags: &[],
            contents_field: "name",
            paging: Paging::Token,
        }
    }

    /// Edge answers with the names alone.
    pub const fn of_bundles(key: &'static str) -> Self {
        Self {
            key,
            flags: &["includeRevisions", "includeMetaData"],
            contents_field: "revision",
            paging: Paging::None,
        }
    }

    fn first_page(&self, mut request: Request) -> Request {
        for flag in self.flags {
            request = request.query(flag, true);
        }
        if self.paging == Paging::Token {
            request = request.query("pageSize", PAGE_SIZE);
        }
        request
    }

    fn page_after(&self, page: &Value, name_field: &str, first: Request) -> Option<Request> {
        let objects = page[self.key].items();
        let token = page["nextPageToken"].text();
        if !token.is_empty() {
            return Some(first.query("pageToken", token));
        }
        let last = objects.last()?;
        match self.paging {
            Paging::None | Paging::Token | Paging::TokenOfDefaultSize => None,
            Paging::StartKeyOnEdge(_) if Product::of(last) != Some(Product::Edge) => None,
            // On premises Edge does not page, so a longer answer is the whole.
            Paging::StartKey(_) | Paging::StartKeyOnEdge(_) if objects.len() != PAGE_SIZE => None,
            Paging::StartKey(size) | Paging::StartKeyOnEdge(size) => {
                let start = last[name_field].text();
                Some(first.query(size, PAGE_SIZE).query("startKey", start))
            }
        }
    }
}

impl Collection {
    /// The object at each path: from a listing of its parent where that is cheaper, and otherwise by name.
    pub async fn objects<'p>(
        &self,
        api: &Organization<'_>,
        paths: BTreeSet<Path<'p>>,
    ) -> Objects<'p> {
        let mut by_parent = BTreeMap::<_, BTreeSet<_>>::new();
        for path in &paths {
            if let Some((_, parent)) = path.split_last() {
                by_parent.entry(parent).or_default().insert(path.clone());
            }
        }
        let listings = by_parent
            .iter()
            .map(|(parent, siblings)| self.listed_objects(api, parent, siblings));
        let listed = join_all(listings).await.into_iter().flatten().collect();
        api.complete(self, listed, paths).await
    }

    async fn listed_objects<'p>(
        &self,
        api: &Organization<'_>,
        parent: &[&str],
        paths: &BTreeSet<Path<'p>>,
    ) -> Objects<'p> {
        let names: BTreeSet<_> = paths.iter().map(location::name).collect();
        let is_wanted = |object: &Value| {
            self.name_of(object)
                .is_some_and(|name| names.contains(name))
        };
        match self.scan(api, parent, names.len(), is_wanted).await {
            Ok(listed) => paths
                .iter()
                .filter_map(|path| {
                    let object = listed.get(location::name(path))?;
                    Some((path.clone(), Ok(object.clone())))
                })
                .collect(),
            Err(failure) => all_unreadable(paths, &failure),
        }
    }

    /// Some of the `wanted` objects below `parent`, by name. It lists only while that is cheaper than asking for each.
    pub async fn scan(
        &self,
        api: &Organization<'_>,
        parent: &[&str],
        wanted: usize,
        is_wanted: impl Fn(&Value) -> bool,
    ) -> Result<BTreeMap<String, Value>, Failure> {
        let mut found = BTreeMap::new();
        let Some(listing) = self.listing.filter(|_| wanted > FEW) else {
            return Ok(found);
        };
        let first = listing.first_page(api.at(parent));
        let (mut next, mut pages) = (Some(first.clone()), 0);
        while let Some(request) = next.filter(|_| pages + found.len() < wanted) {
            let page = match api.read_once(&request).await {
                Err(failure) if is_refused_listing(&failure) => break,
                page => page?,
            };
            for object in page[listing.key].items() {
                if object.get(listing.contents_field).is_some() && is_wanted(object) {
                    let name = self.name_of(object).unwrap_or_default();
                    found.insert(name.to_owned(), object.clone());
                }
            }
            next = listing.page_after(&page, self.name_field, first.clone());
            pages += 1;
        }
        Ok(found)
    }
}

/// A role may read an object and not what lies beside it, an installation may not know a parameter, and a parent or a
/// later page may be gone. Each object then answers for itself.
pub fn is_refused_listing(failure: &Failure) -> bool {
    matches!(failure.status(), Some(400 | 403 | 404))
}

pub fn all_unreadable<'p>(paths: &BTreeSet<Path<'p>>, failure: &Failure) -> Objects<'p> {
    paths
        .iter()
        .map(|path| (path.clone(), Err(failure.clone().into())))
        .collect()
}
