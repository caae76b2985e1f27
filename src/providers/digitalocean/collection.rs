//! Finds objects in as few requests as their number allows.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use futures::future::join_all;
use futures::stream::{FuturesUnordered, StreamExt};

use crate::http::{Client, Failure, Request};
use crate::model::{Live, Resource, Value};
use crate::providers::lookup::{FEW, gone_or_unreadable, identified};

const PER_PAGE: usize = 200;
const MOST_PAGES: usize = 250;

pub const BALANCERS: Collection = Collection::new(&["load_balancers"], "load_balancers", "id");
pub const CERTIFICATES: Collection = Collection::new(&["certificates"], "certificates", "id");
pub const CLUSTERS: Collection =
    Collection::new(&["kubernetes", "clusters"], "kubernetes_clusters", "id");
pub const DATABASES: Collection = Collection {
    paged: false,
    ..Collection::new(&["databases"], "databases", "id")
};
pub const DOMAINS: Collection = Collection::new(&["domains"], "domains", "name");
pub const DROPLETS: Collection = Collection::new(&["droplets"], "droplets", "id");
pub const FIREWALLS: Collection = Collection::new(&["firewalls"], "firewalls", "id");
pub const FLOATING_IPS: Collection = Collection::new(&["floating_ips"], "floating_ips", "ip");
pub const PROJECTS: Collection = Collection::new(&["projects"], "projects", "id");
pub const RESERVED_IPS: Collection = Collection::new(&["reserved_ips"], "reserved_ips", "ip");
pub const SSH_KEYS: Collection = Collection::new(&["account", "keys"], "ssh_keys", "id");
pub const TAGS: Collection = Collection::new(&["tags"], "tags", "name");
pub const VOLUMES: Collection = Collection::new(&["volumes"], "volumes", "id");
pub const VPCS: Collection = Collection::new(&["vpcs"], "vpcs", "id");

/// Gives the live view of an API's object, shaped where need be by what the state holds.
pub type ToView = fn(api: &Value, stored: &Resource) -> Value;

pub struct Collection<'a> {
    /// Below `/v2`.
    path: &'a [&'a str],
    /// The key of the list in an answer. A single object comes under the same without its `s`.
    key: &'static str,
    /// The field that identifies an object.
    id: &'static str,
    paged: bool,
    /// It belongs to another object, and its objects go when that one goes.
    nested: bool,
}

struct Page {
    objects: Value,
    /// Of the whole collection.
    total: Option<usize>,
    has_next: bool,
}

/// The resources of one collection, and what is known of them so far.
struct Search<'a> {
    resources: &'a [&'a Resource],
    view: ToView,
    lives: Vec<Live>,
    /// The positions of the resources that have each ID.
    unseen: HashMap<&'a str, Vec<usize>>,
}

impl Search<'_> {
    fn settle(&mut self, id: &str, object: Result<&Value, &Live>) {
        for position in self.unseen.remove(id).unwrap_or_default() {
            self.lives[position] = object.map_or_else(Live::clone, |object| {
                Live::Found((self.view)(object, self.resources[position]))
            });
        }
    }
}

impl<'a> Collection<'a> {
    pub const fn new(path: &'a [&'a str], key: &'static str, id: &'static str) -> Self {
        Self {
            path,
            key,
            id,
            paged: true,
            nested: false,
        }
    }

    pub fn records(path: &'a [&'a str]) -> Self {
        Self {
            nested: true,
            ..Self::new(path, "domain_records", "id")
        }
    }

    pub fn request(&self, client: &Client) -> Request {
        client.at(["v2"].iter().chain(self.path))
    }

    /// What is live of each resource, in order.
    pub async fn find(
        &self,
        client: &Client<'_>,
        resources: &[&Resource],
        view: ToView,
    ) -> Vec<Live> {
        let mut search = Search {
            resources,
            view,
            lives: vec![Live::Offline; resources.len()],
            unseen: HashMap::new(),
        };
        for (position, resource) in resources.iter().enumerate() {
            search
                .unseen
                .entry(resource.id())
                .or_default()
                .push(position);
        }
        let listed = if search.unseen.len() > FEW {
            self.scan(client, &mut search).await
        } else {
            Ok(())
        };
        let unseen: Vec<_> = search.unseen.keys().copied().collect();
        if let Err(failure) = listed {
            let live = if self.nested {
                gone_or_unreadable(failure)
            } else {
                failure.into()
            };
            unseen.iter().for_each(|id| search.settle(id, Err(&live)));
            return search.lives;
        }
        // A listing proves no absence: it omits GPU droplets, and whatever moved between pages meanwhile.
        let mut fetches: FuturesUnordered<_> = unseen
            .into_iter()
            .map(|id| async move { (id, self.fetch(client, id).await) })
            .collect();
        while let Some((id, object)) = fetches.next().await {
            search.settle(id, object.map_err(gone_or_unreadable).as_ref());
        }
        search.lives
    }

    /// Lists the pages that the wanted objects must fill, and the others only if that is cheaper than asking by ID.
    async fn scan(&self, client: &Client<'_>, search: &mut Search<'_>) -> Result<(), Failure> {
        let certain = if self.paged {
            search.unseen.len().div_ceil(PER_PAGE)
        } else {
            1
        };
        let last = self.scan_pages(client, search, 1..=certain).await?;
        if last.saturating_sub(certain) < search.unseen.len() {
            self.scan_pages(client, search, certain + 1..=last).await?;
        }
        Ok(())
    }

    /// Gives the number of the collection's last page, as far as these tell it.
    async fn scan_pages(
        &self,
        client: &Client<'_>,
        search: &mut Search<'_>,
        numbers: RangeInclusive<usize>,
    ) -> Result<usize, Failure> {
        let request = &self.request(client);
        let mut pages: FuturesUnordered<_> = numbers
            .map(|number| self.page(client, request, number))
            .collect();
        let (mut total, mut page_size, mut outcome) = (0, 1, Ok(()));
        while let Some(page) = pages.next().await {
            match page {
                Ok(page) => {
                    page.objects
                        .items()
                        .iter()
                        .for_each(|object| search.settle(object[self.id].text(), Ok(object)));
                    total = total.max(page.total.unwrap_or_default());
                    page_size = page_size.max(page.objects.items().len());
                }
                Err(failure) => outcome = Err(failure),
            }
        }
        outcome.map(|()| total.div_ceil(page_size))
    }

    /// Every object that `request` lists, by ID. Since absence from it counts, a doubtful listing is a failure.
    pub async fn all(
        &self,
        client: &Client<'_>,
        request: &Request,
    ) -> Result<BTreeMap<String, Value>, Failure> {
        let (mut objects, mut first_total) = (BTreeMap::new(), None);
        for number in 1..=MOST_PAGES {
            let (page, before) = (self.page(client, request, number).await?, objects.len());
            if *first_total.get_or_insert(page.total) != page.total {
                return Err(Failure::new(format!(
                    "the list of {} changed while it was read; try again",
                    self.key
                )));
            }
            objects.extend(
                page.objects
                    .items()
                    .iter()
                    .map(|object| (object[self.id].text().into(), object.clone())),
            );
            if page
                .total
                .map_or(!page.has_next, |total| objects.len() >= total)
            {
                return Ok(objects);
            }
            if objects.len() == before {
                break;
            }
        }
        Err(Failure::new(format!(
            "the API's list of {} does not come to its end",
            self.key
        )))
    }

    pub async fn fetch(&self, client: &Client<'_>, id: &str) -> Result<Value, Failure> {
        let key = self.key.trim_end_matches('s');
        let answer = client
            .get(&self.request(client).segment(id))
            .await?
            .json()?;
        identified(
            answer.get(key).ok_or_else(|| Failure::lacking(key))?,
            self.id,
            id,
        )
    }

    /// Pages are counted here, and the API's links never followed.
    async fn page(
        &self,
        client: &Client<'_>,
        request: &Request,
        number: usize,
    ) -> Result<Page, Failure> {
        let request = request.clone();
        let request = if self.paged {
            request.query("page", number).query("per_page", PER_PAGE)
        } else {
            request
        };
        let answer = client.get(&request).await?.json()?;
        let Some(objects @ (Value::List(_) | Value::Null)) = answer.get(self.key) else {
            return Err(Failure::lacking(self.key));
        };
        if objects
            .items()
            .iter()
            .any(|object| object[self.id].text().is_empty())
        {
            return Err(Failure::lacking(self.id));
        }
        Ok(Page {
            objects: objects.clone(),
            total: answer["meta"]["total"]
                .text()
                .parse()
                .ok()
                .filter(|_| self.paged),
            has_next: !answer["links"]["pages"]["next"].is_empty(),
        })
    }
}

/// Adds to each view that was found what takes further requests.
pub async fn complete(
    lives: Vec<Live>,
    resources: &[&Resource],
    add: impl AsyncFn(Value, &Resource) -> Result<Value, Failure>,
) -> Vec<Live> {
    let one = async |(live, resource): (Live, &&Resource)| match live {
        Live::Found(view) => add(view, resource)
            .await
            .map_or_else(Live::from, Live::Found),
        other => other,
    };
    join_all(lives.into_iter().zip(resources).map(one)).await
}
