//! The settings of Google's provider: an access token, or a key that is exchanged for one.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::json;

use super::DIALECT;
use super::login::oauth_session;
use crate::files;
use crate::http::{Client, Connection, Credential, Endpoint, Failure, Login, Payload};
use crate::model::{Remark, Value};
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

const TOKEN_URL: &str = "https://oauth2.googleapis.com/token";
/// Apigee has no narrower scope. The account's role is what limits it to reading.
const SCOPE: &str = "https://www.googleapis.com/auth/cloud-platform";
const ASSERTION_SECONDS: i64 = 3600;

enum Proof {
    Token(Credential),
    Key(Box<Login>),
}

pub async fn connect<'a>(
    run: &ProviderRun<'a>,
    organizations: String,
) -> Result<Client<'a>, Failure> {
    let settings = &run.settings;
    let default = format!(
        "https://apigee.{}/v1/",
        settings.text(&UNIVERSE)?.unwrap_or("googleapis.com")
    );
    let endpoint = settings.endpoint(&ENDPOINT, Some(&default))?;
    let proof = proof(run)?;
    if settings.text(&IMPERSONATE) != Ok(None) {
        run.remark(Remark::note(
            "Apigee is read with the credentials themselves, not as the impersonated account",
        ));
    }
    let mut client = run.connect(Connection::new(endpoint, DIALECT), Some(organizations));
    match proof {
        Proof::Token(credential) => client.authorize(credential),
        Proof::Key(login) => client.log_in(*login).await?,
    }
    Ok(client)
}

/// Either argument comes before any variable, and a token before a key.
fn proof(run: &ProviderRun<'_>) -> Result<Proof, Failure> {
    let settings = &run.settings;
    let argument = |setting: &Setting| settings.text(&Setting::new(setting.argument, &[]));
    let token = match argument(&TOKEN)? {
        None if argument(&KEY)?.is_none() => settings.text(&TOKEN)?,
        token => token,
    };
    if let Some(token) = token {
        return Ok(Proof::Token(Credential::bearer(
            &text_or_file(run, token).into(),
        )?));
    }
    let key = match settings.text(&KEY)? {
        Some(key) => text_or_file(run, key),
        None => gcloud_login(settings).ok_or_else(|| settings.missing(&[TOKEN, KEY]))?,
    };
    let key = serde_json::from_str(&key).map_err(|_| {
        settings.fault(
            &KEY,
            "is neither a key in JSON nor the path of a file that holds one",
        )
    })?;
    Ok(Proof::Key(Box::new(login(settings, &key)?)))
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

fn login(settings: &Settings, key: &Value) -> Result<Login, Failure> {
    let url = key["token_uri"].as_str().unwrap_or(TOKEN_URL);
    let fields = match key["type"].text() {
        "service_account" => {
            let assertion = assertion(key, url)
                .map_err(|_| settings.fault(&KEY, "holds no valid private key"))?;
            vec![
                (
                    "grant_type",
                    "urn:ietf:params:oauth:grant-type:jwt-bearer".into(),
                ),
                ("assertion", assertion.into()),
            ]
        }
        "authorized_user" => {
            let held = ["client_id", "client_secret", "refresh_token"]
                .map(|name| (name, key[name].text().into()));
            [("grant_type", "refresh_token".into())]
                .into_iter()
                .chain(held)
                .collect()
        }
        _ => {
            let fault = "is not the key of a service account or a user; set GOOGLE_OAUTH_ACCESS_TOKEN instead";
            return Err(settings.fault(&KEY, fault));
        }
    };
    let endpoint = Endpoint::parse(url)
        .ok_or_else(|| settings.fault(&KEY, "has a `token_uri` that is no URL"))?;
    let request = endpoint.at([""; 0]);
    Ok(Login {
        request,
        credential: None,
        payload: Payload::Form(fields),
        session: oauth_session,
    })
}

fn assertion(key: &Value, audience: &str) -> jsonwebtoken::errors::Result<String> {
    let now = Timestamp::now().as_second();
    let issuer = key["client_email"].text();
    let claims = json!({"iss": issuer, "scope": SCOPE, "aud": audience, "iat": now, "exp": now + ASSERTION_SECONDS});
    let mut header = Header::new(Algorithm::RS256);
    header.kid = key["private_key_id"].as_str().map(String::from);
    jsonwebtoken::encode(
        &header,
        &claims,
        &EncodingKey::from_rsa_pem(key["private_key"].text().as_bytes())?,
    )
}
