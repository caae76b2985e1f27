//! The provider's settings, the choice of an API version, and the logins.

use std::fmt;
use std::path::Path;

use secrecy::{ExposeSecret, SecretString};

use super::xml::{each, to_value};
use crate::files;
use crate::http::{
    Answer, ApiError, Client, Connection, Credential, Dialect, Endpoint, Failure, Login, Payload,
    Request,
};
use crate::model::Value;
use crate::providers::run::ProviderRun;
use crate::providers::settings::{Setting, Settings};

pub const ORG: Setting = Setting::new("org", &["VCD_ORG"]);
pub const VDC: Setting = Setting::new("vdc", &["VCD_VDC"]);
pub const PASSWORD: Setting = Setting::new("password", &["VCD_PASSWORD"]);
pub const TOKEN: Setting = Setting::new("token", &["VCD_TOKEN"]);
pub const API_TOKEN: Setting = Setting::new("api_token", &["VCD_API_TOKEN"]);
const API_TOKEN_FILE: Setting = Setting::new("api_token_file", &["VCD_API_TOKEN_FILE"]);
const SERVICE_ACCOUNT_FILE: Setting =
    Setting::new("service_account_token_file", &["VCD_SA_TOKEN_FILE"]);
const AUTH_TYPE: Setting = Setting::new("auth_type", &["VCD_AUTH_TYPE"]);
const URL: Setting = Setting::new("url", &["VCD_URL"]);
const USER: Setting = Setting::new("user", &["VCD_USER"]);
const LOGIN_ORG: Setting = Setting::new("sysorg", &["VCD_SYS_ORG"]);
const INSECURE: Setting = Setting::new("allow_unverified_ssl", &["VCD_ALLOW_UNVERIFIED_SSL"]);

const DIALECT: Dialect = Dialect {
    accept: "application/*+xml",
    api_error,
    rate_limit_reset: |_| None,
};

const JSON_LOGIN: Version = Version(33, 0);
const API_TOKENS: Version = Version(36, 1);
/// The newest version whose documents are known.
const NEWEST: Version = Version(39, 1);

const LEGACY_HEADER: &str = "x-vcloud-authorization";
/// A longer token is a bearer token.
const LEGACY_TOKEN_LENGTH: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u16, pub u16);

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

enum Proof<'a> {
    Password {
        user: &'a str,
        password: SecretString,
    },
    Token(SecretString),
    ApiToken(SecretString),
}

pub struct Session<'a> {
    pub client: Client<'a>,
    /// The org that was logged in to.
    pub org: &'a str,
    root: Endpoint,
    version: Version,
    /// Only a password opens a session that is ours alone to end.
    is_ours: bool,
}

pub async fn open<'a>(run: &ProviderRun<'a>) -> Result<Session<'a>, Failure> {
    let settings = &run.settings;
    let endpoint = with_api_path(settings.endpoint(&URL, None)?);
    let org = settings
        .text(&LOGIN_ORG)?
        .map_or_else(|| settings.required(&ORG), Ok)?;
    let proof = proof(settings, run.folder)?;
    let (root, insecure) = (
        endpoint.root(),
        settings.flag(&INSECURE)?.unwrap_or_default(),
    );
    let connection = Connection {
        insecure,
        ..Connection::new(endpoint, DIALECT)
    };
    let client = run.connect(connection, Some(format!("org {org}")));
    let version = negotiate(&client).await?;
    let mut session = Session {
        client,
        org,
        root,
        version,
        is_ours: matches!(proof, Proof::Password { .. }),
    };
    match proof {
        Proof::Password { user, password } => {
            session
                .client
                .log_in(session.password_login(user, &password)?)
                .await?
        }
        Proof::ApiToken(token) => {
            session
                .client
                .log_in(session.api_token_login(token)?)
                .await?
        }
        Proof::Token(token) if token.expose_secret().trim().len() > LEGACY_TOKEN_LENGTH => {
            session.client.authorize(Credential::bearer(&token)?);
        }
        Proof::Token(token) => session
            .client
            .authorize(Credential::header(LEGACY_HEADER, &token)?),
    }
    Ok(session)
}

impl Session<'_> {
    /// A System administrator sees every org.
    pub fn is_system(&self) -> bool {
        self.org.eq_ignore_ascii_case("system")
    }

    /// Whether the API version in use has what came with `version`.
    pub fn speaks(&self, version: Version) -> bool {
        self.version >= version
    }

    /// A request below `/api`.
    pub fn xml(&self, segments: impl IntoIterator<Item = impl AsRef<str>>) -> Request {
        self.client
            .at(segments)
            .accept(format!("application/*+xml;version={}", self.version))
    }

    /// A request below `/cloudapi/1.0.0`.
    pub fn json(&self, path: &str) -> Request {
        self.root
            .at(["cloudapi", "1.0.0"].into_iter().chain(path.split('/')))
            .accept(format!("application/json;version={}", self.version))
    }

    pub async fn close(self) {
        if self.is_ours {
            let request = self.xml(["session"]);
            self.client.log_out(&request).await;
        }
    }

    fn password_login(&self, user: &str, password: &SecretString) -> Result<Login, Failure> {
        let request = match self.version >= JSON_LOGIN {
            true if self.is_system() => self.json("sessions").segment("provider"),
            true => self.json("sessions"),
            false => self.xml(["sessions"]),
        };
        let credential = Some(Credential::basic(
            &format!("{user}@{}", self.org),
            password,
        )?);
        let session = |answer: &Answer| match ["x-vmware-vcloud-access-token", LEGACY_HEADER]
            .map(|it| answer.header(it))
        {
            [_, Some(token)] => Credential::header(LEGACY_HEADER, &token.into()),
            [Some(token), None] => Credential::bearer(&token.into()),
            [None, None] => Err(Failure::lacking("X-VMWARE-VCLOUD-ACCESS-TOKEN")),
        };
        Ok(Login {
            request,
            credential,
            payload: Payload::Empty,
            session,
        })
    }

    fn api_token_login(&self, token: SecretString) -> Result<Login, Failure> {
        if self.version < API_TOKENS {
            return Err(Failure::new(format!(
                "API tokens need API version {API_TOKENS}, and the server has only {}; use a password or a token",
                self.version
            )));
        }
        let realm: &[&str] = if self.is_system() {
            &["oauth", "provider"]
        } else {
            &["oauth", "tenant", self.org]
        };
        Ok(Login {
            request: self
                .root
                .at(realm)
                .segment("token")
                .accept("application/json"),
            credential: None,
            payload: Payload::Form(vec![
                ("grant_type", "refresh_token".into()),
                ("refresh_token", token),
            ]),
            session: |answer| match answer.json()?["access_token"].as_str() {
                Some(token) => Credential::bearer(&token.into()),
                None => Err(Failure::lacking("access_token")),
            },
        })
    }
}

fn with_api_path(endpoint: Endpoint) -> Endpoint {
    let url = endpoint.to_string();
    Endpoint::parse(&format!("{}/api", url.strip_suffix("/api").unwrap_or(&url)))
        .unwrap_or(endpoint)
}

/// In the provider's order of precedence.
fn proof<'a>(settings: &Settings<'a>, folder: &Path) -> Result<Proof<'a>, Failure> {
    let auth_type = settings.text(&AUTH_TYPE)?.unwrap_or_default();
    let refuse = |reason: &str| {
        Err(Failure::new(format!(
            "{reason}; give tfaudit an API token (VCD_API_TOKEN) instead"
        )))
    };
    if auth_type == SERVICE_ACCOUNT_FILE.argument || settings.text(&SERVICE_ACCOUNT_FILE)?.is_some()
    {
        return refuse(
            "a service account's token is not used: each use invalidates the token in its file, \
             which would lock Terraform out",
        );
    }
    if let Some(file) = settings.text(&API_TOKEN_FILE)? {
        return refresh_token(&folder.join(file)).map(Proof::ApiToken);
    }
    if let Some(token) = settings.secret(&API_TOKEN)? {
        return Ok(Proof::ApiToken(token));
    }
    if let Some(token) = settings.secret(&TOKEN)? {
        return Ok(Proof::Token(token));
    }
    if let Some(wanted) = [TOKEN, API_TOKEN, API_TOKEN_FILE]
        .into_iter()
        .find(|it| it.argument == auth_type)
    {
        return Err(settings.missing(&[wanted]));
    }
    if auth_type == "saml_adfs" {
        return refuse("logging in through ADFS is not supported");
    }
    let password = settings
        .secret(&PASSWORD)?
        .ok_or_else(|| settings.missing(&[PASSWORD, TOKEN, API_TOKEN]))?;
    Ok(Proof::Password {
        user: settings.required(&USER)?,
        password,
    })
}

fn refresh_token(file: &Path) -> Result<SecretString, Failure> {
    let fault = |fault: &str| {
        Failure::new(format!(
            "the API token file {} {fault}",
            files::display(file)
        ))
    };
    let text = files::read(file).map_err(|error| fault(&error.cause))?;
    let contents: Value = serde_json::from_str(&text).unwrap_or_default();
    if contents["token_type"]
        .text()
        .eq_ignore_ascii_case("service account")
    {
        return Err(fault(
            "holds a service account's token, which each use invalidates; use an API token",
        ));
    }
    contents["refresh_token"]
        .as_str()
        .map(SecretString::from)
        .ok_or_else(|| fault("is not JSON with a `refresh_token`"))
}

/// The newest version that both sides know, or else the server's oldest.
async fn negotiate(client: &Client<'_>) -> Result<Version, Failure> {
    let answer = client.get(&client.at(["versions"])).await?;
    let supported = to_value(answer.xml("SupportedVersions")?.root_element());
    let versions = each(&supported["VersionInfo"]).iter().filter_map(|info| {
        let (major, minor) = info["Version"].text().split_once('.')?;
        Some(Version(major.parse().ok()?, minor.parse().ok()?))
    });
    let known = versions.clone().filter(|version| *version <= NEWEST).max();
    known
        .or_else(|| versions.min())
        .ok_or_else(|| Failure::lacking("VersionInfo"))
}

fn api_error(answer: &Answer) -> Option<ApiError> {
    let error = answer
        .xml("Error")
        .map(|error| to_value(error.root_element()))
        .or_else(|_| answer.json())
        .ok()?;
    [
        ("minorErrorCode", "message"),
        ("error", "error_description"),
    ]
    .into_iter()
    .find_map(|(code, message)| {
        Some(ApiError {
            code: error[code].as_str()?.into(),
            message: error[message].text().into(),
        })
    })
}
