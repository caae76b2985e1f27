//! Reads the objects of one organization by name.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashMap;
use futures::future::join_all;
use jiff::Timestamp;
use tokio::sync::OnceCell;

use super::collections::Collection;
use super::location::Path;
use crate::http::{Client, Failure, Request};
use crate::model::{LastChanged, Live, Value};
use crate::providers::lookup::{gone_or_unreadable, identified};

/// Each object, or what is live in its place.
pub type Objects<'a> = HashMap<Path<'a>, Result<Value, Live>>;

type SharedAnswer = Rc<OnceCell<Result<Value, Failure>>>;

pub struct Organization<'a> {
    pub client: &'a Client<'a>,
    pub name: &'a str,
    /// By URL.
    listings: RefCell<HashMap<String, SharedAnswer>>,
}

impl<'a> Organization<'a> {
    pub fn new(client: &'a Client<'a>, name: &'a str) -> Self {
        Self {
            client,
            name,
            listings: RefCell::default(),
        }
    }

    pub fn at(&self, path: &[&str]) -> Request {
        self.client
            .at(["organizations", self.name].iter().chain(path))
    }

    pub async fn read(&self, request: &Request) -> Result<Value, Failure> {
        self.client.get(request).await?.json()
    }

    /// For a listing that several types may need.
    pub async fn read_once(&self, request: &Request) -> Result<Value, Failure> {
        let url = request.to_string();
        let answer = Rc::clone(self.listings.borrow_mut().entry(url).or_default());
        answer.get_or_init(|| self.read(request)).await.clone()
    }

    pub async fn fetch(&self, collection: &Collection, path: &Path<'_>) -> Result<Value, Live> {
        let object = self
            .read(&self.at(path))
            .await
            .map_err(absent_or_unreadable)?;
        let field = collection.name_field;
        let answered = Value::object([(field, collection.name_of(&object).into())]);
        identified(&answered, field, path.last().unwrap_or(&self.name))?;
        Ok(object)
    }

    /// Fetches what `objects` lacks, since a listing proves no absence.
    pub async fn complete<'p>(
        &self,
        collection: &Collection,
        mut objects: Objects<'p>,
        paths: BTreeSet<Path<'p>>,
    ) -> Objects<'p> {
        let unseen = paths.into_iter().filter(|path| !objects.contains_key(path));
        let fetch = async |path: Path<'p>| (path.clone(), self.fetch(collection, &path).await);
        let fetched = join_all(unseen.map(fetch)).await;
        objects.extend(fetched);
        objects
    }
}

/// From an object's own metadata. Only Edge names the author.
pub fn last_changed(object: &Value) -> Option<LastChanged> {
    let metadata = object.get("metaData").unwrap_or(object);
    Some(LastChanged {
        at: timestamp(&metadata["lastModifiedAt"])?,
        by: metadata["lastModifiedBy"].as_str().map(String::from),
    })
}

pub fn timestamp(milliseconds: &Value) -> Option<Timestamp> {
    Timestamp::from_millisecond(milliseconds.text().parse().ok()?).ok()
}

/// X has one code for absence, and Edge a dotted one for each kind of object.
pub fn absent_or_unreadable(failure: Failure) -> Live {
    let code = failure.code().unwrap_or_default();
    match code.rsplit_once('.') {
        // Edge says with a 400 that something is not deployed.
        Some((_, "ApplicationNotDeployed" | "RevisionNotDeployed"))
            if failure.status() == Some(400) =>
        {
            Live::Missing
        }
        // That is a mistake in the settings, and says nothing of the object.
        Some((_, "OrganizationDoesNotExist")) => failure.into(),
        None if code != "NOT_FOUND" => failure.into(),
        _ => gone_or_unreadable(failure),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Product {
    Edge,
    X,
}

impl Product {
    /// Edge writes a time as a number, and X as text. A host's name would not tell: X has regional ones.
    pub fn of(stamped: &Value) -> Option<Self> {
        match stamped["createdAt"] {
            Value::Number(_) => Some(Self::Edge),
            Value::Text(_) => Some(Self::X),
            _ => None,
        }
    }
}
