//! Complete listings. Absence from one counts, so a doubtful listing is a failure.

use std::collections::{BTreeMap, HashMap};

use futures::future::try_join_all;

use super::session::Session;
use super::xml::{each, to_value, uuid_of};
use crate::http::Failure;
use crate::model::Value;

const PAGE_SIZE: u64 = 128;
const MOST_PAGES: u64 = 1000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Listing {
    /// A type of the query service. The tenant's type gives System an empty list, not an error.
    Query {
        tenant: &'static str,
        system: &'static str,
    },
    /// A collection of the JSON API.
    Collection(&'static str),
}

/// Entities, or references to them, by UUID and by name.
pub struct Records {
    by_uuid: BTreeMap<String, Value>,
    by_name: HashMap<String, Vec<String>>,
}

impl Records {
    pub fn new<'v>(records: impl IntoIterator<Item = &'v Value>) -> Self {
        let identified = records
            .into_iter()
            .filter_map(|record| Some((uuid_of(record)?.to_owned(), record.clone())));
        let (by_uuid, mut by_name) = (BTreeMap::from_iter(identified), HashMap::<_, Vec<_>>::new());
        for (uuid, record) in &by_uuid {
            by_name
                .entry(record["name"].text().to_lowercase())
                .or_default()
                .push(uuid.clone());
        }
        Self { by_uuid, by_name }
    }

    pub fn get(&self, uuid: &str) -> Option<&Value> {
        self.by_uuid.get(uuid)
    }

    /// The UUIDs of those that bear `name` in any case, as an org's name is compared.
    pub fn bearing_any_case(&self, name: &str) -> Vec<&str> {
        self.by_name
            .get(&name.to_lowercase())
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect()
    }

    /// The UUIDs of those that bear `name` and pass `test`. Like the provider, this minds case.
    pub fn bearing_where(&self, name: &str, test: impl Fn(&Value) -> bool) -> Vec<&str> {
        let mut uuids = self.bearing_any_case(name);
        uuids
            .retain(|&uuid| self.by_uuid[uuid]["name"].text() == name && test(&self.by_uuid[uuid]));
        uuids
    }

    pub fn bearing(&self, name: &str) -> Vec<&str> {
        self.bearing_where(name, |_| true)
    }
}

struct Page {
    records: Vec<Value>,
    total: u64,
}

impl Listing {
    pub async fn read(self, session: &Session<'_>) -> Result<Records, Failure> {
        let first = self.page(session, 1).await?;
        // The server may cap the size of a page, and refuses a page past the end.
        let (total, pages) = (
            first.total,
            first.total.div_ceil(first.records.len().max(1) as u64),
        );
        if pages > MOST_PAGES || first.records.is_empty() && total > 0 {
            return Err(Failure::new("a list of the API does not come to its end"));
        }
        let rest = try_join_all((2..=pages).map(|number| self.page(session, number))).await?;
        let is_steady = rest.iter().all(|page| page.total == total);
        let records = Records::new(
            [&first]
                .into_iter()
                .chain(&rest)
                .flat_map(|page| &page.records),
        );
        match is_steady && records.by_uuid.len() as u64 == total {
            true => Ok(records),
            false => Err(Failure::new(
                "a list of the API changed while it was read; try again",
            )),
        }
    }

    /// Pages are counted here, and the API's links never followed.
    async fn page(self, session: &Session<'_>, number: u64) -> Result<Page, Failure> {
        let request = match self {
            Self::Collection(name) => session.json(name),
            Self::Query { tenant, system } => {
                let name = if session.is_system() { system } else { tenant };
                session
                    .xml(["query"])
                    .query("type", name)
                    .query("format", "records")
            }
        };
        let answer = session
            .client
            .get(&request.query("page", number).query("pageSize", PAGE_SIZE))
            .await?;
        let (page, total) = match self {
            Self::Collection(_) => (answer.json()?, "resultTotal"),
            Self::Query { .. } => (
                to_value(answer.xml("QueryResultRecords")?.root_element()),
                "total",
            ),
        };
        let lists = page
            .entries()
            .filter(|(name, _)| name.ends_with("Record") || *name == "values");
        let records: Vec<_> = lists
            .flat_map(|(_, records)| each(records))
            .cloned()
            .collect();
        if records.iter().any(|record| uuid_of(record).is_none()) {
            return Err(Failure::lacking("href"));
        }
        Ok(Page {
            records,
            total: page[total]
                .as_u64()
                .ok_or_else(|| Failure::lacking(total))?,
        })
    }
}
