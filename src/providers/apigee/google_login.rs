//! The settings of Google's provider: whose credentials to use, and which account to impersonate.

use std::path::{Path, PathBuf};

use super::DIALECT;
use super::google_tokens::{Impersonation, TokenSource};
use crate::files;
use crate::http::{Client, Connection, Credential, Endpoint, Failure};
use crate::model::Value;
use crate::providers::run::ProviderRun;
use crate::providers::settings::{Setting, Settings};

pub const TOKEN: Setting = Setting::new("access_token", &["GOOGLE_OAUTH_ACCESS_TOKEN"]);
pub const KEY: Setting = Setting::new(
    "credentials",
    &[
        "GOOGLE_CREDENTIALS",
        "GOOGLE_CLOUD_KEYFILE_JSON",
        "GCLOUD_KEYFILE_JSON",
        "GOOGLE_APPLICATION_CREDENTIALS",
    ],
);
const ENDPOINT: Setting =
    Setting::new("apigee_custom_endpoint", &["GOOGLE_APIGEE_CUSTOM_ENDPOINT"]);
const UNIVERSE: Setting = Setting::new("universe_domain", &[]);
const IMPERSONATE: Setting = Setting::new(
    "impersonate_service_account",
    &["GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"],
);
const DELEGATES: &str = "impersonate_service_account_delegates";
const IMPERSONATION_ENDPOINT: Setting = Setting::new(
    "iam_credentials_custom_endpoint",
    &["GOOGLE_IAM_CREDENTIALS_CUSTOM_ENDPOINT"],
);
/// A metadata server is asked only where this names one, since elsewhere the attempt would only wait.
const METADATA_HOST: &str = "GCE_METADATA_HOST";

pub async fn connect<'a>(
    run: &ProviderRun<'a>,
    organizations: String,
) -> Result<Client<'a>, Failure> {
    let endpoint = service_endpoint(&run.settings, &ENDPOINT, "apigee")?;
    let source = impersonated(&run.settings, own_source(run)?)?;
    let mut client = run.connect(Connection::new(endpoint, DIALECT), Some(organizations));
    let token = source.token(run, &client).await?;
    client.authorize(Credential::bearer(&token.into())?);
    Ok(client)
}

fn service_endpoint(
    settings: &Settings,
    custom: &Setting,
    service: &str,
) -> Result<Endpoint, Failure> {
    let universe = settings.text(&UNIVERSE)?.unwrap_or("googleapis.com");
    settings.endpoint(custom, Some(&format!("https://{service}.{universe}/v1/")))
}

/// Either argument comes before any variable, and a token before a key.
fn own_source(run: &ProviderRun<'_>) -> Result<TokenSource, Failure> {
    let settings = &run.settings;
    let argument = |setting: &Setting| settings.text(&Setting::new(setting.argument, &[]));
    let token = match argument(&TOKEN)? {
        None if argument(&KEY)?.is_none() => settings.text(&TOKEN)?,
        token => token,
    };
    if let Some(token) = token {
        return Ok(TokenSource::Token(text_or_file(run, token)));
    }
    let given = settings.text(&KEY)?.map(|key| text_or_file(run, key));
    let Some(text) = given.or_else(|| gcloud_login(settings)) else {
        let host = settings.environment.get(METADATA_HOST);
        return match host.filter(|host| !host.is_empty()) {
            Some(host) => Ok(TokenSource::MetadataServer(host.clone())),
            None => Err(settings.missing(&[TOKEN, KEY])),
        };
    };
    let file = serde_json::from_str(&text)
        .map_err(|_| "is neither a key in JSON nor the path of a file that holds one");
    file.and_then(|file| TokenSource::of_file(&file))
        .map_err(|fault| settings.fault(&KEY, fault))
}

fn impersonated(settings: &Settings, own: TokenSource) -> Result<TokenSource, Failure> {
    let Some(account) = settings.text(&IMPERSONATE)? else {
        return Ok(own);
    };
    let delegates = settings.block.arguments.get(DELEGATES);
    let delegates = delegates.unwrap_or(&Value::Null);
    if delegates.has_unknown() {
        let fault = "cannot be evaluated; pass --var or --plan";
        return Err(settings.fault(&Setting::new(DELEGATES, &[]), fault));
    }
    let endpoint = service_endpoint(settings, &IMPERSONATION_ENDPOINT, "iamcredentials")?;
    Ok(Impersonation::by(own, &endpoint, account, delegates))
}

/// The provider takes either for both settings.
fn text_or_file(run: &ProviderRun<'_>, written: &str) -> String {
    let path = match (
        written.strip_prefix("~/"),
        run.settings.environment.get("HOME"),
    ) {
        (Some(below), Some(home)) => Path::new(home).join(below),
        _ => run.folder.join(written),
    };
    read(&path).unwrap_or_else(|| written.to_owned())
}

/// What `gcloud auth application-default login` has saved.
fn gcloud_login(settings: &Settings) -> Option<String> {
    let (variable, folder) = if cfg!(windows) {
        ("APPDATA", "gcloud")
    } else {
        ("HOME", ".config/gcloud")
    };
    read(&PathBuf::from_iter([
        settings.environment.get(variable)?,
        folder,
        "application_default_credentials.json",
    ]))
}

/// The cause of a failure is dropped, since it would quote what may be a secret.
fn read(path: &Path) -> Option<String> {
    path.is_file().then(|| files::read(path).ok())?
}
