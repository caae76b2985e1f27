//! Spaces, which speaks the S3 protocol and has keys of its own.

mod views;

use std::collections::BTreeMap;

use foldhash::HashSet;
use futures::future::{join_all, try_join_all};

use self::views::Part;
use crate::http::{Answer, ApiError, Client, Connection, Dialect, Endpoint, Failure, S3Keys};
use crate::model::{Live, Observation, Remark, Resource, UnmanagedObject, Value};
use crate::providers::run::ProviderRun;
use crate::providers::settings::{Setting, Settings};
use crate::providers::xml::{self, each};

pub const ACCESS_ID: Setting = Setting::new("spaces_access_id", &["SPACES_ACCESS_KEY_ID"]);
pub const SECRET_KEY: Setting = Setting::new("spaces_secret_key", &["SPACES_SECRET_ACCESS_KEY"]);
const ENDPOINT: Setting = Setting::new("spaces_endpoint", &["SPACES_ENDPOINT_URL"]);

const PUBLIC_ENDPOINT: &str = "https://{{.Region}}.digitaloceanspaces.com";
const REGIONS: [&str; 11] = [
    "ams3", "atl1", "blr1", "fra1", "lon1", "nyc3", "sfo2", "sfo3", "sgp1", "syd1", "tor1",
];
/// The provider signs for this one, wherever the bucket is.
const SIGNING_REGION: &str = "us-east-1";
const BUCKET: &str = "digitalocean_spaces_bucket";

/// Each type, and the parts of a bucket that make up its view. The `id` of each is the bucket's name.
pub const KINDS: [(&str, &[Part]); 3] = [
    (
        BUCKET,
        &[
            views::ACL,
            views::VERSIONING,
            views::LIFECYCLE,
            views::INLINE_CORS,
        ],
    ),
    (
        "digitalocean_spaces_bucket_cors_configuration",
        &[views::CORS],
    ),
    ("digitalocean_spaces_bucket_policy", &[views::POLICY]),
];

const DIALECT: Dialect = Dialect {
    accept: "*/*",
    api_error,
    rate_limit_reset: |_| None,
};

/// The code stands for the message too, which is often empty and may quote the request's signature.
fn api_error(answer: &Answer) -> Option<ApiError> {
    let error = xml::to_value(answer.xml("Error").ok()?.root_element());
    let code = error["Code"].as_str()?;
    Some(ApiError {
        code: code.into(),
        message: code.into(),
    })
}

pub struct Spaces<'a> {
    run: &'a ProviderRun<'a>,
    regions: BTreeMap<String, Result<Region<'a>, Failure>>,
}

struct Region<'a> {
    client: Client<'a>,
    keys: S3Keys,
}

impl<'a> Spaces<'a> {
    /// Prepares the regions that the run will ask, and sends nothing.
    pub fn connect(run: &'a ProviderRun<'a>) -> Self {
        let stored = run.resources.iter().filter(|it| parts_of(it).is_some());
        let mut names: Vec<_> = stored.map(|stored| region_of(stored)).collect();
        if lists_buckets(run) {
            names.extend(REGIONS.map(String::from));
        }
        let mut regions = BTreeMap::new();
        for name in names {
            regions
                .entry(name)
                .or_insert_with_key(|name| Region::connect(run, name));
        }
        Self { run, regions }
    }

    pub async fn observe(&self, resources: &[&Resource]) -> Vec<Observation> {
        let one = async |stored: &&Resource| {
            let live = match (parts_of(stored), self.regions.get(&region_of(stored))) {
                (Some(parts), Some(Ok(region))) => region.live(parts, stored).await,
                (Some(_), Some(Err(failure))) => failure.clone().into(),
                _ => Live::Unsupported,
            };
            Observation::from(live)
        };
        join_all(resources.iter().map(one)).await
    }

    pub async fn report_unmanaged(&self) {
        let Some(managed) = self.run.all_managed else {
            return;
        };
        if !lists_buckets(self.run) {
            return self.run.remark(Remark::warning(
                "Spaces buckets were not listed: set SPACES_ACCESS_KEY_ID and SPACES_SECRET_ACCESS_KEY",
            ));
        }
        let buckets = managed.iter().filter(|it| it.type_name() == BUCKET);
        let held: HashSet<_> = buckets.map(|bucket| bucket.id()).collect();
        let strays = async |(name, region): (&String, &Result<Region, Failure>)| {
            let mut buckets = region.as_ref().map_err(Failure::clone)?.buckets().await?;
            buckets.retain(|bucket| !held.contains(bucket.as_str()));
            let describe = |bucket: String| UnmanagedObject {
                type_name: BUCKET.into(),
                import_id: Some(format!("{name},{bucket}")),
                id: bucket,
                name: None,
            };
            Ok(buckets.into_iter().map(describe).collect())
        };
        for listing in join_all(self.regions.iter().map(strays)).await {
            let named = |failure: Failure| Failure::new(format!("{BUCKET}: {failure}"));
            self.run.add_unmanaged(listing.map_err(named));
        }
    }
}

/// An account that does not use Spaces has no keys, and its audit is complete without them.
fn lists_buckets(run: &ProviderRun) -> bool {
    let is_unset = |setting| matches!(run.settings.text(setting), Ok(None));
    run.all_managed.is_some() && !(is_unset(&ACCESS_ID) && is_unset(&SECRET_KEY))
}

fn parts_of(stored: &Resource) -> Option<&'static [Part]> {
    let kind = KINDS.iter().find(|(name, _)| *name == stored.type_name());
    kind.map(|(_, parts)| *parts)
}

fn region_of(stored: &Resource) -> String {
    stored.attributes["region"].text().to_lowercase()
}

/// The region comes from a state, and must not be able to name another host.
fn endpoint(settings: &Settings, region: &str) -> Result<Endpoint, Failure> {
    if region.is_empty() || !region.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Err(Failure::new("its `region` is not the name of a region"));
    }
    let template = settings.text(&ENDPOINT)?.unwrap_or(PUBLIC_ENDPOINT);
    let url = template.replace(' ', "").replace("{{.Region}}", region);
    Endpoint::parse(&url)
        .filter(|_| !url.contains("{{"))
        .ok_or_else(|| {
            let fault = "is not an http or https URL, with at most {{.Region}} to fill in";
            settings.fault(&ENDPOINT, fault)
        })
}

impl<'a> Region<'a> {
    fn connect(run: &ProviderRun<'a>, name: &str) -> Result<Self, Failure> {
        let keys = S3Keys {
            id: run.settings.required_secret(&ACCESS_ID)?,
            secret: run.settings.required_secret(&SECRET_KEY)?,
            region: SIGNING_REGION,
        };
        let connection = Connection::new(endpoint(&run.settings, name)?, DIALECT);
        let client = run.connect(connection, None);
        Ok(Self { client, keys })
    }

    async fn live(&self, parts: &[Part], stored: &Resource) -> Live {
        let audited = parts
            .iter()
            .filter(|part| !part.only_if_stored || !stored.attributes[part.attribute].is_empty());
        let read = audited.map(async |part| Ok((part.attribute, self.read(part, stored).await?)));
        match try_join_all(read).await {
            Ok(entries) => Live::Found(Value::object(entries)),
            Err(live) => live,
        }
    }

    /// The bucket stands in the path, so that the keys go to the endpoint's host alone.
    async fn read(&self, part: &Part, stored: &Resource) -> Result<Value, Live> {
        let request = self.client.at([stored.id()]).query(part.query, "");
        let failure = match self.client.get(&self.keys.sign(request).await?).await {
            Ok(answer) => return Ok((part.view)(&answer)?),
            Err(failure) => failure,
        };
        match (failure.status(), failure.code(), &part.unset) {
            (Some(404), Some("NoSuchBucket"), _) => Err(Live::Missing),
            (Some(404), Some(code), Some(unset)) if code == unset.code => (unset.means)(),
            _ => Err(failure.into()),
        }
    }

    async fn buckets(&self) -> Result<Vec<String>, Failure> {
        let request = self.client.at([""; 0]).trailing_slash();
        let answer = self.client.get(&self.keys.sign(request).await?).await?;
        let listing = views::document(&answer, "ListAllMyBucketsResult")?;
        let buckets = each(&listing["Buckets"]["Bucket"]).iter();
        buckets
            .map(|bucket| match bucket["Name"].text() {
                "" => Err(Failure::lacking("Name")),
                name => Ok(name.to_owned()),
            })
            .collect()
    }
}
