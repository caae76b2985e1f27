//! Finds the objects of one place in as few requests as their number allows.

use std::ops::RangeInclusive;

use foldhash::HashMap;
use futures::stream::{FuturesUnordered, StreamExt};

use super::api::{Api, PER_PAGE};
use super::collection::Place;
use super::kinds::Kind;
use crate::http::Failure;
use crate::model::{Live, Resource, Value};
use crate::providers::lookup::{FEW, gone_or_unreadable};

/// The resources of one place, of whatever kinds, and what is known of them so far.
struct Search<'a> {
    api: &'a Api<'a>,
    place: Place<'a>,
    resources: &'a [(&'static Kind, &'a Resource)],
    lives: Vec<Live>,
    /// The positions of the resources that have each key.
    unseen: HashMap<&'a str, Vec<usize>>,
}

/// What is live of each resource, in order.
pub async fn find(
    api: &Api<'_>,
    place: Place<'_>,
    resources: &[(&'static Kind, &Resource)],
) -> Vec<Live> {
    let mut unseen = HashMap::<_, Vec<_>>::default();
    for (position, (kind, stored)) in resources.iter().enumerate() {
        let key = stored.attributes[kind.key].text();
        unseen.entry(key).or_default().push(position);
    }
    let mut search = Search {
        api,
        place,
        resources,
        lives: vec![Live::Offline; resources.len()],
        unseen,
    };
    // `--unmanaged` needs the whole listing anyway, and reports it if it fails.
    let is_listed = |(kind, _): &(&Kind, _)| kind.listed.is_some();
    let scanned = if api.run.all_managed.is_some()
        && resources.iter().any(is_listed)
        && let Ok(objects) = api.all(place).await
    {
        search.take(&objects);
        Ok(())
    } else if search.unseen.len() > FEW {
        search.scan().await
    } else {
        Ok(())
    };
    match scanned {
        Ok(()) => search.fetch_rest().await,
        Err(failure) => {
            let live = api.unlisted(place, failure).await;
            for position in search.unseen.into_values().flatten() {
                search.lives[position] = live.clone();
            }
        }
    }
    search.lives
}

impl Search<'_> {
    fn take(&mut self, objects: &[Value]) {
        for object in objects {
            self.settle(object[self.place.collection.key].text(), Ok(object));
        }
    }

    fn settle(&mut self, key: &str, object: Result<&Value, &Live>) {
        for position in self.unseen.remove(key).unwrap_or_default() {
            let (kind, stored) = self.resources[position];
            self.lives[position] = match object {
                Ok(object) => kind.live(object, stored),
                Err(live) => live.clone(),
            };
        }
    }

    /// Lists the pages that the wanted objects must fill, and the others only if that is cheaper than asking by key.
    async fn scan(&mut self) -> Result<(), Failure> {
        let certain = if self.place.collection.paged {
            self.unseen.len().div_ceil(PER_PAGE)
        } else {
            1
        };
        let last = self.scan_pages(1..=certain).await?;
        if last.saturating_sub(certain) < self.unseen.len() {
            self.scan_pages(certain + 1..=last).await?;
        }
        Ok(())
    }

    /// Gives the number of the collection's last page, as far as these tell it.
    async fn scan_pages(&mut self, numbers: RangeInclusive<usize>) -> Result<usize, Failure> {
        let (api, collection) = (self.api, self.place.collection);
        let request = &self.place.listing(&api.client);
        let mut pages: FuturesUnordered<_> = numbers
            .map(|number| async move { (number, api.page(collection, request, number).await) })
            .collect();
        let (mut total, mut page_size, mut outcome) = (0, 1, Ok(()));
        while let Some((number, page)) = pages.next().await {
            match page {
                Ok(page) => {
                    self.take(page.objects.items());
                    total = total.max(page.total.unwrap_or_default());
                    page_size = page_size.max(page.objects.items().len());
                }
                // The list may have shrunk. What it has not shown is asked for by key.
                Err(failure) if number > 1 && failure.status() == Some(404) => {}
                Err(failure) => outcome = Err(failure),
            }
        }
        outcome.map(|()| total.div_ceil(page_size))
    }

    /// A listing proves no absence: it omits GPU droplets, and whatever moved between pages meanwhile.
    async fn fetch_rest(&mut self) {
        let (api, place) = (self.api, self.place);
        let mut fetches: FuturesUnordered<_> = self
            .unseen
            .keys()
            .map(|&key| async move { (key, api.fetch(place, key).await) })
            .collect();
        while let Some((key, object)) = fetches.next().await {
            self.settle(key, object.map_err(gone_or_unreadable).as_ref());
        }
    }
}
