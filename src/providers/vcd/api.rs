//! Documents and listings, each fetched once.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use foldhash::HashMap;
use tokio::sync::OnceCell;

use super::kind::{Collection, Kind};
use super::listing::{Listing, Page, Records};
use super::session::Session;
use super::xml::{to_value, uuid, uuid_of};
use crate::http::{Failure, Request};
use crate::model::Value;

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
    first_pages: Memo<Listing, Rc<Page>>,
    listings: Memo<Listing, Rc<Records>>,
}

impl<'a> Api<'a> {
    pub fn new(session: Session<'a>) -> Self {
        Self {
            session,
            documents: Memo::new(),
            first_pages: Memo::new(),
            listings: Memo::new(),
        }
    }

    pub async fn list(&self, listing: Listing) -> Result<Rc<Records>, Failure> {
        let read = async {
            let first = self.first_page(&listing).await?;
            listing.complete(&self.session, &first).await.map(Rc::new)
        };
        self.listings.get(listing.clone(), Box::pin(read)).await
    }

    /// The listing, unless it takes more than `most` requests or fails.
    pub async fn list_within(&self, listing: Listing, most: usize) -> Option<Rc<Records>> {
        let pages = self.first_page(&listing).await.ok()?.count()?;
        if pages > most as u64 {
            return None;
        }
        self.list(listing).await.ok()
    }

    async fn first_page(&self, listing: &Listing) -> Result<Rc<Page>, Failure> {
        let read = async { listing.first_page(&self.session).await.map(Rc::new) };
        self.first_pages.get(listing.clone(), Box::pin(read)).await
    }

    pub async fn object(&self, path: &str, id: &str) -> Result<Value, Failure> {
        let request = self.session.json(path).segment(id);
        identified(self.json(request).await?, uuid(id).unwrap_or(id))
    }

    /// What lies at `path` below an object. Only an answer with `field` is the one asked for.
    pub async fn part(
        &self,
        (collection, id): (Collection, &str),
        path: &str,
        field: &str,
    ) -> Result<Value, Failure> {
        let object = self.session.json(collection.path).segment(id);
        let part = self
            .json(path.split('/').fold(object, Request::segment))
            .await?;
        match part.get(field) {
            Some(_) => Ok(part),
            None => Err(Failure::lacking(field)),
        }
    }

    async fn json(&self, request: Request) -> Result<Value, Failure> {
        let fetch = async { self.session.client.get(&request).await?.json() };
        self.documents
            .get(request.to_string(), Box::pin(fetch))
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
        let path = format!("admin/{}", kind.path(uuid));
        let fetch = async {
            let roots = [kind.root, &format!("Admin{}", kind.root)];
            let request = self.session.xml(path.split('/'));
            identified(self.document(request, &roots).await?, uuid)
        };
        self.documents.get(path.clone(), Box::pin(fetch)).await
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

fn identified(entity: Value, uuid: &str) -> Result<Value, Failure> {
    match uuid_of(&entity) {
        Some(found) if found == uuid && entity.get("name").is_some() => Ok(entity),
        Some(found) if found != uuid => Err(Failure::new(
            "the API answered with another object than the one asked for",
        )),
        _ => Err(Failure::lacking("name")),
    }
}
