//! Oracle Compute Classic's API, version 3.

mod fields;
mod instance;
mod kinds;
#[cfg(test)]
mod tests;
mod unmanaged;

use futures::FutureExt;

use self::kinds::Kind;
use super::lookup::Lookup;
use super::run::ProviderRun;
use super::settings::{Setting, Settings};
use super::{Observations, Provider};
use crate::http::{
    Answer, ApiError, Client, Connection, Credential, Dialect, Failure, Login, Payload, Request,
};
use crate::model::{Context, Live, Observation, Resource, Value};
use crate::quirks::opc::names::{owner, qualified};

pub const PROVIDER: Provider = Provider {
    names: &["opc"],
    credentials: &[PASSWORD],
    context: |settings| Context {
        own_prefix: own_prefix(settings).ok(),
        ..Context::default()
    },
    observe: |run| observe(run).boxed_local(),
};

const USER: Setting = Setting::new("user", &["OPC_USERNAME"]);
const PASSWORD: Setting = Setting::new("password", &["OPC_PASSWORD"]);
const DOMAIN: Setting = Setting::new("identity_domain", &["OPC_IDENTITY_DOMAIN"]);
const ENDPOINT: Setting = Setting::new("endpoint", &["OPC_ENDPOINT"]);
const INSECURE: Setting = Setting::new("insecure", &["OPC_INSECURE"]);

const MEDIA_TYPE: &str = "application/oracle-compute-v3+json";
const SESSION_COOKIE: &str = "nimbula";

const DIALECT: Dialect = Dialect {
    accept: MEDIA_TYPE,
    api_error,
    rate_limit_reset: |_| None,
};

/// The API has no codes for its errors.
fn api_error(answer: &Answer) -> Option<ApiError> {
    Some(ApiError {
        code: String::new(),
        message: answer.json().ok()?["message"].as_str()?.into(),
    })
}

fn own_prefix(settings: &Settings) -> Result<String, Failure> {
    Ok(format!(
        "/Compute-{}/{}",
        settings.required(&DOMAIN)?,
        settings.required(&USER)?
    ))
}

async fn observe(run: &ProviderRun<'_>) -> Observations {
    let me = &own_prefix(&run.settings)?;
    let client = &connect(run, me).await?;
    let mut listings = Vec::new();
    if let Some(managed) = run.all_managed {
        for (kind, listing) in unmanaged::list(client, me).await {
            let strays = listing
                .clone()
                .map(|it| unmanaged::among(kind, &it, me, managed));
            run.add_unmanaged(strays);
            listings.extend(listing.map(|objects| (kind.type_name, objects)));
        }
    }
    let observe_batch = async |(type_name, owner): (&str, &str), batch: &[&Resource]| {
        let listing = listings
            .iter()
            .find(|(listed, _)| *listed == type_name && owner == me);
        let lives = match Kind::of(type_name) {
            Some(kind) => {
                let listed = listing.map(|(_, objects)| objects);
                Container {
                    client,
                    kind,
                    owner,
                }
                .find(batch, me, listed)
                .await
            }
            None => vec![Live::Unsupported; batch.len()],
        };
        lives.into_iter().map(Observation::from).collect()
    };
    Ok(run
        .in_batches(
            |resource| (resource.type_name(), owner(name_of(resource)).unwrap_or(me)),
            observe_batch,
        )
        .await)
}

/// One user's objects of one kind.
struct Container<'a> {
    client: &'a Client<'a>,
    kind: &'a Kind,
    owner: &'a str,
}

impl Container<'_> {
    /// What is live of each resource. `listed` is the container's listing, if that has been read.
    async fn find(&self, resources: &[&Resource], me: &str, listed: Option<&Value>) -> Vec<Live> {
        let names: Vec<_> = resources.iter().map(|it| full_name(it, me)).collect();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let locate = |name: &str| self.locate(name);
        let (lookup, view) = (self.lookup(&locate), |api: &Value, _| self.kind.view(api));
        match listed {
            Some(listed) => lookup.find_beside(listed, &names, view).await,
            None => lookup.find(&names, view).await,
        }
    }

    async fn list(&self) -> Result<Value, Failure> {
        self.lookup(&|name| self.locate(name)).list().await
    }

    fn lookup<'l>(&'l self, locate: &'l dyn Fn(&str) -> Request) -> Lookup<'l> {
        Lookup {
            client: self.client,
            listing: self.locate(self.owner).trailing_slash(),
            key: Some("result"),
            id: "name",
            locate,
        }
    }

    fn locate(&self, name: &str) -> Request {
        self.client
            .at(format!("{}{name}", self.kind.root).split('/'))
    }
}

fn full_name(resource: &Resource, me: &str) -> String {
    match qualified(name_of(resource), me) {
        name if resource.type_name() == instance::TYPE => format!("{name}/{}", resource.id()),
        name => name,
    }
}

/// The ID is the name, but for an instance, whose ID is a UUID below its name.
fn name_of(resource: &Resource) -> &str {
    if resource.type_name() == instance::TYPE {
        resource.attributes["name"].text()
    } else {
        resource.id()
    }
}

async fn connect<'a>(run: &ProviderRun<'a>, me: &str) -> Result<Client<'a>, Failure> {
    let settings = &run.settings;
    // The provider's request paths are absolute, so a path in the endpoint counts for nothing.
    let endpoint = settings.endpoint(&ENDPOINT, None)?.root();
    let fields = vec![
        ("user", me.into()),
        ("password", settings.required_secret(&PASSWORD)?),
    ];
    let insecure = settings.flag(&INSECURE)?.unwrap_or_default();
    let mut client = run.connect(
        Connection {
            insecure,
            ..Connection::new(endpoint, DIALECT)
        },
        Some(me.into()),
    );
    let request = client.at(["authenticate"]).trailing_slash();
    let payload = Payload::Json {
        media_type: MEDIA_TYPE,
        fields,
    };
    client
        .log_in(Login {
            request,
            credential: None,
            payload,
            session,
        })
        .await?;
    Ok(client)
}

fn session(answer: &Answer) -> Result<Credential, Failure> {
    Credential::header(
        "cookie",
        &answer
            .cookie(SESSION_COOKIE)
            .ok_or_else(|| Failure::lacking(SESSION_COOKIE))?,
    )
}
