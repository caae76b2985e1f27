//! Oracle Compute Classic's API, version 3.

mod fields;
mod instance;
mod kinds;
#[cfg(test)]
mod tests;

use futures::FutureExt;

use self::kinds::Kind;
use super::lookup::Lookup;
use super::run::ProviderRun;
use super::settings::{Setting, Settings};
use super::{Observations, Provider};
use crate::http::{
    Answer, ApiError, Client, Connection, Credential, Dialect, Failure, Login, Payload,
};
use crate::model::{Context, Live, Observation, Resource};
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
    let observe_batch = async |(type_name, container): (&str, &str), batch: &[&Resource]| {
        let lives = match Kind::of(type_name) {
            Some(kind) => find(client, kind, container, me, batch).await,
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

/// What is live of resources of one kind, all in one user's `container`.
async fn find(
    client: &Client<'_>,
    kind: &Kind,
    container: &str,
    me: &str,
    resources: &[&Resource],
) -> Vec<Live> {
    let locate = |name: &str| client.at(format!("{}{name}", kind.root).split('/'));
    let listing = locate(container).trailing_slash();
    let lookup = Lookup {
        client,
        listing,
        key: Some("result"),
        id: "name",
        locate: &locate,
    };
    let full_name = |resource: &&Resource| match qualified(name_of(resource), me) {
        name if resource.type_name() == instance::TYPE => format!("{name}/{}", resource.id()),
        name => name,
    };
    let names: Vec<_> = resources.iter().map(full_name).collect();
    lookup
        .find(
            &Vec::from_iter(names.iter().map(String::as_str)),
            |api, _| kind.view(api),
        )
        .await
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
