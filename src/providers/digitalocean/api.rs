//! Reads of one account. What several resources need is asked for once.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;
use tokio::sync::OnceCell;

use super::collection::{Collection, Place};
use crate::http::{Client, Failure, Request};
use crate::model::{Live, Value};
use crate::providers::lookup::{gone_or_unreadable, identified};
use crate::providers::run::ProviderRun;

pub const PER_PAGE: usize = 200;
const MOST_PAGES: usize = 250;

pub struct Api<'a> {
    pub run: &'a ProviderRun<'a>,
    pub client: Client<'a>,
    listings: ByRequest<Rc<[Value]>>,
    answers: ByRequest<Value>,
}

pub struct Page {
    pub objects: Value,
    /// Of the whole collection.
    pub total: Option<usize>,
    has_next: bool,
}

impl<'a> Api<'a> {
    pub fn new(run: &'a ProviderRun<'a>, client: Client<'a>) -> Self {
        Self {
            run,
            client,
            listings: ByRequest::default(),
            answers: ByRequest::default(),
        }
    }

    /// An answer that is kept for the rest of the run.
    pub async fn shared(&self, request: &Request) -> Result<Value, Failure> {
        let read = async { self.client.get(request).await?.json() };
        self.answers.once(request, read).await
    }

    /// Every object of a place, kept for the rest of the run.
    pub async fn all(&self, place: Place<'_>) -> Result<Rc<[Value]>, Failure> {
        let request = place.listing(&self.client);
        let list = self.list(place.collection, &request);
        self.listings.once(&request, list).await
    }

    /// Since absence from it counts, a doubtful listing is a failure.
    pub async fn list(
        &self,
        collection: &Collection,
        request: &Request,
    ) -> Result<Rc<[Value]>, Failure> {
        let mut page = self.page(collection, request, 1).await?;
        if !collection.paged {
            return Ok(page.objects.items().into());
        }
        let (mut objects, total) = (BTreeMap::new(), page.total);
        for next in 2..=MOST_PAGES {
            let before = objects.len();
            for object in page.objects.items() {
                objects.insert(object[collection.key].clone(), object.clone());
            }
            if total.map_or(!page.has_next, |total| objects.len() >= total) {
                return Ok(objects.into_values().collect());
            }
            if objects.len() == before {
                break;
            }
            page = self.page(collection, request, next).await?;
            if page.total != total {
                return Err(Failure::new(format!(
                    "the list of {} changed while it was read; try again",
                    collection.plural
                )));
            }
        }
        Err(Failure::new(format!(
            "the API's list of {} does not come to its end",
            collection.plural
        )))
    }

    /// Pages are counted here, and the API's links never followed.
    pub async fn page(
        &self,
        collection: &Collection,
        request: &Request,
        number: usize,
    ) -> Result<Page, Failure> {
        let mut request = request.clone();
        if collection.paged {
            request = request.query("page", number).query("per_page", PER_PAGE);
        }
        let answer = self.client.get(&request).await?.json()?;
        let total = answer["meta"]["total"].text().parse().ok();
        let objects = match answer.get(collection.plural) {
            Some(objects @ (Value::List(_) | Value::Null)) => objects.clone(),
            // The specification requires only `meta`, so an empty list may be left out.
            None if total == Some(0) => Value::Null,
            _ => return Err(Failure::lacking(collection.plural)),
        };
        for object in objects.items() {
            collection.check_whole(object)?;
        }
        Ok(Page {
            objects,
            total: total.filter(|_| collection.paged),
            has_next: !answer["links"]["pages"]["next"].is_empty(),
        })
    }

    pub async fn fetch(&self, place: Place<'_>, key: &str) -> Result<Value, Failure> {
        let collection = place.collection;
        let request = place.request(&self.client).segment(key);
        let answer = self.client.get(&request).await?.json()?;
        let object = answer
            .get(collection.singular)
            .ok_or_else(|| Failure::lacking(collection.singular))?;
        collection.check_whole(object)?;
        identified(object, collection.key, key)
    }

    /// What a listing's failure shows of the objects in it: they are gone only if their parent is.
    pub async fn unlisted(&self, place: Place<'_>, failure: Failure) -> Live {
        let (Some(parent), Some(404)) = (place.collection.parent, failure.status()) else {
            return failure.into();
        };
        let request = parent.collection.top().request(&self.client);
        match self.shared(&request.segment(place.parent)).await {
            Ok(_) => failure.into(),
            Err(failure) => gone_or_unreadable(failure),
        }
    }
}

type Outcome<T> = Rc<OnceCell<Result<T, Failure>>>;

/// The outcome of each request, which those who ask at the same time wait for together.
struct ByRequest<T>(RefCell<HashMap<String, Outcome<T>>>);

impl<T> Default for ByRequest<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T: Clone> ByRequest<T> {
    async fn once(
        &self,
        request: &Request,
        read: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let outcome = Rc::clone(self.0.borrow_mut().entry(request.to_string()).or_default());
        outcome.get_or_init(|| Box::pin(read)).await.clone()
    }
}
