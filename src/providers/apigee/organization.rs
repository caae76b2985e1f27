//! Reads the objects of one organization by name.

use std::collections::{BTreeSet, HashMap};

use futures::future::join_all;

use super::location::{self, Path};
use crate::http::{Client, Failure, Request};
use crate::model::{Live, Resource, Value};
use crate::providers::lookup::{gone_or_unreadable, identified};

/// Each object, or what is live in its place.
pub type Objects<'a> = HashMap<Path<'a>, Result<Value, Live>>;

pub struct Organization<'a> {
    pub client: &'a Client<'a>,
    pub name: &'a str,
}

impl Organization<'_> {
    pub fn at(&self, path: &[&str]) -> Request {
        self.client
            .at(["organizations", self.name].iter().chain(path))
    }

    pub async fn read(&self, request: &Request) -> Result<Value, Failure> {
        self.client.get(request).await?.json()
    }

    /// The object at `path`, which its `field` identifies.
    pub async fn fetch(&self, path: &Path<'_>, field: &str) -> Result<Value, Live> {
        let object = self
            .read(&self.at(path))
            .await
            .map_err(absent_or_unreadable)?;
        Ok(identified(&object, field, location::name(path))?)
    }

    /// Fetches what `objects` lacks, since a listing proves no absence.
    pub async fn complete<'p>(
        &self,
        mut objects: Objects<'p>,
        paths: BTreeSet<Path<'p>>,
        field: &str,
    ) -> Objects<'p> {
        let unseen = paths.into_iter().filter(|path| !objects.contains_key(path));
        let fetched =
            join_all(unseen.map(async |path| (path.clone(), self.fetch(&path, field).await))).await;
        objects.extend(fetched);
        objects
    }

    /// For objects of which the API lists only the names.
    pub async fn find(&self, resources: &[&Resource], view: fn(&Value) -> Value) -> Vec<Live> {
        lives(
            &self
                .complete(Objects::new(), paths(resources), "name")
                .await,
            resources,
            view,
        )
    }
}

pub fn paths<'a>(resources: &[&'a Resource]) -> BTreeSet<Path<'a>> {
    resources
        .iter()
        .map(|resource| location::path(resource))
        .collect()
}

pub fn lives<'a>(
    objects: &Objects<'a>,
    resources: &[&'a Resource],
    view: fn(&Value) -> Value,
) -> Vec<Live> {
    let object = |resource| objects[&location::path(resource)].as_ref();
    resources
        .iter()
        .map(|resource| object(resource).map_or_else(Live::clone, |api| Live::Found(view(api))))
        .collect()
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
