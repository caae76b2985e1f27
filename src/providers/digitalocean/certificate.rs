//! Certificates. The API knows them by UUID, and newer states by name.

use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashMap;
use futures::future::join_all;

use super::api::Api;
use super::collection::CERTIFICATES;
use super::kinds::{Kind, Reading};
use super::{scopes, search};
use crate::http::Failure;
use crate::model::{Alias, Live, Observation, Related, Resource, Value};
use crate::providers::lookup::FEW;
use crate::providers::view::{View, each_of};

const KEYS: [&str; 2] = ["certificate_id", "certificate_name"];
/// The attributes of a load balancer whose elements may have a certificate. A CDN endpoint has its own.
const HOLDERS: [&str; 2] = ["forwarding_rule", "domains"];
/// What a CDN endpoint has in place of a UUID where DigitalOcean provides the certificate.
const PROVIDED: &str = "needs-cloudflare-cert";

/// From provider 2.0.0 on, a state knows a certificate by its name, which outlives a renewal as the UUID does not.
pub fn goes_by_name(stored: &Resource) -> bool {
    stored.schema_version >= 1
}

/// Whether a stored resource has a certificate, so that the listing is sure to be needed.
pub fn are_used(resources: &[&Resource]) -> bool {
    resources.iter().any(|stored| {
        Kind::of(stored).is_some_and(|kind| kind.reading == Reading::WithCertificates)
            && used_by(&stored.attributes).next().is_some()
    })
}

/// The certificates in a state or a view.
pub fn used_by(resource: &Value) -> impl Iterator<Item = &str> {
    let blocks = HOLDERS.into_iter().flat_map(|name| resource[name].items());
    blocks
        .chain([resource])
        .filter_map(|holder| {
            let mut texts = KEYS.into_iter().map(|key| holder[key].text());
            texts.find(|text| !text.is_empty())
        })
        .filter(|certificate| *certificate != PROVIDED)
}

pub fn view(api: &Value, _: &Resource) -> Value {
    // The names of an uploaded certificate are read from it, and are no argument.
    let issued = api["type"].text() == "lets_encrypt";
    View::of(api)
        .copy(&["name", "type"])
        .when(issued, |view| view.rename("domains", "dns_names"))
        .finish()
}

pub async fn find(api: &Api<'_>, resources: &[(&'static Kind, &Resource)]) -> Vec<Live> {
    let is_listed =
        resources.len() > FEW || api.run.all_managed.is_some() || are_used(api.run.resources);
    let listed = match is_listed {
        true => api.all(CERTIFICATES.top()).await,
        false => Ok(Rc::default()),
    };
    let listed = match listed {
        Ok(listed) => listed,
        Err(failure) => return vec![failure.into(); resources.len()],
    };
    let [by_name, by_uuid] = ["name", "id"].map(|field| {
        HashMap::<_, _>::from_iter(listed.iter().map(|each| (each[field].text(), each)))
    });
    let one = async |&(kind, stored): &(&'static Kind, &Resource)| {
        let index = if goes_by_name(stored) {
            &by_name
        } else {
            &by_uuid
        };
        match index.get(stored.id()) {
            Some(object) => vec![kind.live(object, stored)],
            None if goes_by_name(stored) => {
                vec![find_by_name(api, stored).await.unwrap_or_else(Live::from)]
            }
            None => search::find(api, CERTIFICATES.top(), &[(kind, stored)]).await,
        }
    };
    join_all(resources.iter().map(one)).await.concat()
}

async fn find_by_name(api: &Api<'_>, stored: &Resource) -> Result<Live, Failure> {
    if stored.id().is_empty() {
        return Err(Failure::new("the state holds no ID for it"));
    }
    let request = CERTIFICATES.top().request(&api.client);
    let named = api
        .list(&CERTIFICATES, &request.query("name", stored.id()))
        .await?;
    let found = named.iter().find(|it| it["name"].text() == stored.id());
    Ok(found.map_or(Live::Missing, |object| Live::Found(view(object, stored))))
}

/// Puts names in place of the UUIDs in a view, if the state has names.
pub async fn name_in(
    api: &Api<'_>,
    view: Value,
    stored: &Resource,
) -> Result<Observation, Failure> {
    let uuids: BTreeSet<_> = used_by(&view).collect();
    let listed = match uuids.is_empty() {
        true => Ok(Rc::default()),
        false => api.all(CERTIFICATES.top()).await,
    };
    let certificates = listed.iter().flat_map(|listed| listed.iter());
    let aliases: Vec<_> = certificates
        .filter(|certificate| uuids.contains(certificate["id"].text()))
        .map(|certificate| Alias {
            id: certificate["id"].text().into(),
            name: certificate["name"].text().into(),
        })
        .collect();
    let view = match listed {
        _ if !goes_by_name(stored) => view,
        Ok(_) if aliases.len() == uuids.len() => with_names(&view, &aliases),
        Ok(_) => {
            return Err(Failure::new(
                "it uses a certificate that the API does not list; try again",
            ));
        }
        Err(failure) if failure.status() == Some(403) => {
            scopes::warn(api, "the certificates in use", &CERTIFICATES);
            with_names(&view, &aliases)
        }
        Err(failure) => return Err(failure),
    };
    Ok(Observation {
        live: Live::Found(view),
        related: Related {
            aliases,
            ..Related::default()
        },
    })
}

/// A certificate whose name is not known is left out of the audit.
fn with_names(view: &Value, aliases: &[Alias]) -> Value {
    let rename = |holder: &Value| {
        let name = match holder["certificate_id"].text() {
            "" => return holder.clone(),
            PROVIDED => Some(PROVIDED),
            uuid => aliases
                .iter()
                .find(|alias| alias.id == uuid)
                .map(|alias| alias.name.as_str()),
        };
        let others = holder.entries().filter(|(key, _)| !KEYS.contains(key));
        let names = name
            .into_iter()
            .flat_map(|name| KEYS.map(|key| (key, name.into())));
        Value::object(others.map(|(key, value)| (key, value.clone())).chain(names))
    };
    let blocks = HOLDERS
        .into_iter()
        .filter_map(|key| Some((key, each_of(view.get(key)?, rename))));
    rename(view).with(blocks)
}
