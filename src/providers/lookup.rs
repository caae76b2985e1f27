//! Finds objects in a collection that an API lists whole, in one answer.

use std::collections::BTreeSet;

use foldhash::HashMap;
use futures::future::join_all;

use crate::http::{Client, Failure, Request};
use crate::model::{Live, Value};

/// Up to this many objects are fetched one by one, which is cheap however large the account is.
pub const FEW: usize = 3;

pub struct Lookup<'a> {
    pub client: &'a Client<'a>,
    pub listing: Request,
    /// The key of the list in the listing's answer. `None` where the answer is the list.
    pub key: Option<&'static str>,
    /// The field that identifies an object.
    pub id: &'static str,
    /// Where the object with an ID is.
    pub locate: &'a dyn Fn(&str) -> Request,
}

impl Lookup<'_> {
    /// What is live under each ID, in order. `view` gets an object and the position of its ID.
    pub async fn find(&self, ids: &[&str], view: impl Fn(&Value, usize) -> Value) -> Vec<Live> {
        let listed = match if BTreeSet::from_iter(ids).len() > FEW {
            self.list().await
        } else {
            Ok(Value::Null)
        } {
            Ok(listed) => listed,
            // One may be allowed to read an object, and not what else lies beside it.
            Err(failure) if failure.status() == Some(403) => Value::Null,
            Err(failure) => return vec![failure.into(); ids.len()],
        };
        self.find_beside(&listed, ids, view).await
    }

    /// Like [`Self::find`], given what a listing has shown.
    pub async fn find_beside(
        &self,
        listed: &Value,
        ids: &[&str],
        view: impl Fn(&Value, usize) -> Value,
    ) -> Vec<Live> {
        let mut unseen: BTreeSet<_> = ids.iter().copied().collect();
        let wanted = listed
            .items()
            .iter()
            .filter_map(|object| Some((unseen.take(object[self.id].text())?, object)));
        let mut objects: HashMap<_, _> = wanted
            .map(|(id, object)| (id, Ok(object.clone())))
            .collect();
        // A listing proves no absence: an API may cut it short without a word.
        objects.extend(
            join_all(
                unseen
                    .into_iter()
                    .map(async |id| (id, self.fetch(id).await)),
            )
            .await,
        );
        let live = |(position, id)| match &objects[id] {
            Ok(object) => Live::Found(view(object, position)),
            Err(failure) => gone_or_unreadable(failure.clone()),
        };
        ids.iter().enumerate().map(live).collect()
    }

    pub async fn list(&self) -> Result<Value, Failure> {
        let answer = self.client.get(&self.listing).await?.json()?;
        match self.key.map_or(&answer, |key| &answer[key]) {
            list @ Value::List(objects)
                if objects.iter().all(|object| !object[self.id].is_empty()) =>
            {
                Ok(list.clone())
            }
            Value::List(_) => Err(Failure::lacking(self.id)),
            _ => Err(Failure::new(
                "the API's answer is not a list of objects; check the endpoint",
            )),
        }
    }

    async fn fetch(&self, id: &str) -> Result<Value, Failure> {
        identified(
            &self.client.get(&(self.locate)(id)).await?.json()?,
            self.id,
            id,
        )
    }
}

/// The object, if its `field` shows that it is the one asked for.
pub fn identified(object: &Value, field: &str, id: &str) -> Result<Value, Failure> {
    match object[field].scalar() {
        Some(found) if found.eq_ignore_ascii_case(id) => Ok(object.clone()),
        Some(_) => Err(Failure::new(
            "the API answered with another object than the one asked for",
        )),
        None => Err(Failure::lacking(field)),
    }
}

/// Only the API's own 404 means gone: a proxy or another server may send one too.
pub fn gone_or_unreadable(failure: Failure) -> Live {
    if failure.status() == Some(404) && failure.code().is_some() {
        Live::Missing
    } else {
        failure.into()
    }
}
