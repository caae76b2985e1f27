//! Complete listings. Absence from one counts, so a doubtful listing is a failure.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use futures::future::try_join_all;
use reqwest::Url;

use super::kind::GATEWAYS;
use super::session::Session;
use super::xml::{each, to_value, uuid_of};
use crate::http::{Answer, Failure, Request};
use crate::model::Value;

pub const LARGEST_PAGE: u64 = 128;
const MOST_PAGES: u64 = 1000;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Listing {
    /// A type of the query service. The tenant's type gives System an empty list, not an error.
    Query {
        tenant: &'static str,
        system: &'static str,
    },
    /// A collection of the JSON API.
    Collection { path: &'static str, page_size: u64 },
    /// A list below the gateway with this URN.
    OfGateway { gateway: String, path: &'static str },
}

/// Entities, or references to them, by UUID and by name.
#[derive(Default)]
pub struct Records {
    by_uuid: BTreeMap<String, Value>,
    by_name: HashMap<String, Vec<String>>,
}

impl Records {
    pub fn new<'v>(records: impl IntoIterator<Item = &'v Value>) -> Self {
        let identified = records
            .into_iter()
            .filter_map(|record| Some((key(record)?.to_owned(), record.clone())));
        let (by_uuid, mut by_name) = (
            BTreeMap::from_iter(identified),
            HashMap::<_, Vec<_>>::default(),
        );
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

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.by_uuid
            .iter()
            .map(|(uuid, record)| (uuid.as_str(), record))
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

/// A record's UUID. What NSX-T puts in a gateway's lists by itself may have another sort of ID.
fn key(record: &Value) -> Option<&str> {
    uuid_of(record).or_else(|| record["id"].as_str().filter(|id| !id.is_empty()))
}

pub struct Page {
    records: Vec<Value>,
    /// The lists below a gateway may not tell it.
    total: Option<u64>,
    next: Option<Position>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Position {
    Number(u64),
    Cursor(String),
}

impl Page {
    /// How many pages a listing with this first page has, where they can be asked for by number.
    pub fn count(&self) -> Option<u64> {
        if matches!(self.next, Some(Position::Cursor(_))) {
            return None;
        }
        // The server may cap the size of a page, and refuses a page past the end.
        Some(self.total?.div_ceil(self.records.len().max(1) as u64))
    }
}

impl Listing {
    pub fn of_gateway(gateway: &str, path: &'static str) -> Self {
        Self::OfGateway {
            gateway: gateway.to_owned(),
            path,
        }
    }

    pub async fn first_page(&self, session: &Session<'_>) -> Result<Page, Failure> {
        // A list that goes by cursor takes no page number.
        let position = (!matches!(self, Self::OfGateway { .. })).then_some(Position::Number(1));
        self.page(session, position).await
    }

    pub async fn complete(&self, session: &Session<'_>, first: &Page) -> Result<Records, Failure> {
        let rest = match first.count() {
            Some(count) if count > MOST_PAGES || count > 0 && first.records.is_empty() => {
                return Err(endless());
            }
            Some(count) => {
                let pages = (2..=count).map(|it| self.later_page(session, Position::Number(it)));
                try_join_all(pages).await?
            }
            None => self.linked_pages(session, first).await?,
        };
        let pages = || [first].into_iter().chain(&rest);
        let records = Records::new(pages().flat_map(|page| &page.records));
        let found = records.by_uuid.len();
        let has_repeats = pages().map(|page| page.records.len()).sum::<usize>() > found;
        let mut totals = pages().filter_map(|page| page.total);
        if has_repeats || totals.any(|total| total != found as u64) {
            return Err(Failure::new(
                "a list of the API changed while it was read; try again",
            ));
        }
        Ok(records)
    }

    async fn linked_pages(
        &self,
        session: &Session<'_>,
        first: &Page,
    ) -> Result<Vec<Page>, Failure> {
        let (mut pages, mut visited) = (Vec::new(), HashSet::default());
        let mut next = first.next.clone();
        while let Some(position) = next {
            if !visited.insert(position.clone()) || visited.len() as u64 > MOST_PAGES {
                return Err(endless());
            }
            let page = self.later_page(session, position).await?;
            next = page.next.clone();
            pages.push(page);
        }
        Ok(pages)
    }

    /// Its failure has no status, since a refusal here says nothing of what holds the list.
    async fn later_page(&self, session: &Session<'_>, position: Position) -> Result<Page, Failure> {
        let page = self.page(session, Some(position)).await;
        page.map_err(|failure| Failure::new(format!("a list of the API broke off: {failure}")))
    }

    async fn page(
        &self,
        session: &Session<'_>,
        position: Option<Position>,
    ) -> Result<Page, Failure> {
        let (request, page_size) = self.request(session);
        let request = match position {
            Some(Position::Number(number)) => request.query("page", number),
            Some(Position::Cursor(cursor)) => request.query("cursor", cursor),
            None => request,
        };
        let answer = session
            .client
            .get(&request.query("pageSize", page_size))
            .await?;
        match self {
            Self::Query { .. } => query_page(&answer),
            Self::Collection { .. } | Self::OfGateway { .. } => json_page(&answer),
        }
    }

    fn request(&self, session: &Session<'_>) -> (Request, u64) {
        match self {
            Self::Query { tenant, system } => {
                let name = if session.is_system() { system } else { tenant };
                let request = session.xml(["query"]).query("type", name);
                (request.query("format", "records"), LARGEST_PAGE)
            }
            Self::Collection { path, page_size } => (session.json(path), *page_size),
            Self::OfGateway { gateway, path } => {
                let gateway = session.json(GATEWAYS.path).segment(gateway);
                (
                    path.split('/').fold(gateway, Request::segment),
                    LARGEST_PAGE,
                )
            }
        }
    }
}

fn endless() -> Failure {
    Failure::new("a list of the API does not come to its end")
}

fn query_page(answer: &Answer) -> Result<Page, Failure> {
    let page = to_value(answer.xml("QueryResultRecords")?.root_element());
    let lists = page.entries().filter(|(name, _)| name.ends_with("Record"));
    let records: Vec<_> = lists.flat_map(|(_, it)| each(it)).cloned().collect();
    if records.iter().any(|record| key(record).is_none()) {
        return Err(Failure::lacking("href"));
    }
    let total = page["total"]
        .as_u64()
        .ok_or_else(|| Failure::lacking("total"))?;
    Ok(Page {
        records,
        total: Some(total),
        next: None,
    })
}

fn json_page(answer: &Answer) -> Result<Page, Failure> {
    let page = answer.json()?;
    let total = page["resultTotal"].as_u64();
    let records = match page.get("values") {
        Some(Value::List(records)) => records.to_vec(),
        Some(Value::Null) => Vec::new(),
        None if total == Some(0) => Vec::new(),
        _ => return Err(Failure::lacking("values")),
    };
    if records.iter().any(|record| key(record).is_none()) {
        return Err(Failure::lacking("id"));
    }
    let next = answer.headers("link").find_map(next_link);
    Ok(Page {
        records,
        total,
        next: next.map(position).transpose()?,
    })
}

/// The target of the link whose `rel` has `nextPage` among its words.
fn next_link(header: &str) -> Option<&str> {
    let mut links = header.split('<').filter_map(|link| link.split_once('>'));
    let is_next = |parameters: &str| {
        let mut relations = parameters
            .split(';')
            .filter_map(|it| it.trim().strip_prefix("rel="));
        relations.any(|words| words.split(['"', ' ', ',']).any(|word| word == "nextPage"))
    };
    links.find_map(|(target, parameters)| is_next(parameters).then_some(target))
}

/// Only this much of a link is used: behind a proxy, it may name another host.
fn position(link: &str) -> Result<Position, Failure> {
    let parameter = |wanted: &str| {
        let url = Url::parse(link).ok()?;
        let (_, value) = url.query_pairs().find(|(name, _)| name == wanted)?;
        Some(value.into_owned()).filter(|value| !value.is_empty())
    };
    let number = || parameter("page")?.parse().ok().map(Position::Number);
    let position = parameter("cursor").map(Position::Cursor).or_else(number);
    position.ok_or_else(|| Failure::new("the API's link to a next page names no page"))
}
