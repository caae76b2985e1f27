//! Exchanges Google's credentials for an access token. The crate `reqsign` conducts each login, over our own client.

mod host;

use std::time::Duration;

use reqsign_core::{ProvideCredential, StaticEnv};
use reqsign_google::{
    AuthorizedUserCredentialProvider, Credential, OAuth2Credentials, ServiceAccount,
    ServiceAccountImpersonationCredentialProvider, ServiceAccountImpersonationGrant,
    ServiceAccountTokenCredentialProvider, StaticCredentialProvider, TokenCredentialProvider,
    VmMetadataCredentialProvider,
};

use self::host::{Files, Requests};
use crate::http::{Client, Crypto, Endpoint, Failure};
use crate::model::Value;
use crate::providers::run::ProviderRun;

const TOKEN_URL: &str = "https://oauth2.googleapis.com/token";
/// Apigee has no narrower scope. The account's role is what limits it to reading.
const SCOPE: &str = "https://www.googleapis.com/auth/cloud-platform";
/// The crate wants to know when a token expires. One that has already is refused by the API.
const ASSUMED_LIFETIME: Duration = Duration::from_secs(3600);
const ACCOUNTS: &str = "projects/-/serviceAccounts/";

pub enum TokenSource {
    Token(String),
    ServiceAccount(ServiceAccountTokenCredentialProvider),
    User(AuthorizedUserCredentialProvider),
    /// Workload identity federation.
    ExternalAccount(StaticCredentialProvider),
    /// Its host and port.
    MetadataServer(String),
    Impersonation(Box<Impersonation>),
}

pub struct Impersonation {
    source: TokenSource,
    grant: ServiceAccountImpersonationGrant,
    url: String,
}

impl Impersonation {
    pub fn by(
        source: TokenSource,
        endpoint: &Endpoint,
        account: &str,
        delegates: &Value,
    ) -> TokenSource {
        let method = format!("{account}:generateAccessToken");
        let url = endpoint.at(["projects", "-", "serviceAccounts", &method]);
        let delegates = delegates.items().iter().map(Value::text);
        let grant = ServiceAccountImpersonationGrant::new(account, [SCOPE])
            .with_delegates(delegates.map(|delegate| delegate.trim_start_matches(ACCOUNTS)));
        TokenSource::Impersonation(Box::new(Self {
            source,
            grant,
            url: url.to_string(),
        }))
    }

    /// What `gcloud auth application-default login --impersonate-service-account` saves.
    fn of_file(file: &Value) -> Result<TokenSource, &'static str> {
        const FAULT: &str = "has no valid `service_account_impersonation_url`";
        let url = file["service_account_impersonation_url"].text();
        let (endpoint, method) = url.split_once(ACCOUNTS).ok_or(FAULT)?;
        Ok(Self::by(
            TokenSource::of_file(&file["source_credentials"])?,
            &Endpoint::parse(endpoint).ok_or(FAULT)?,
            method.strip_suffix(":generateAccessToken").ok_or(FAULT)?,
            &file["delegates"],
        ))
    }
}

impl TokenSource {
    /// Of a credentials file. The error says what is wrong with it, and quotes nothing.
    pub fn of_file(file: &Value) -> Result<Self, &'static str> {
        let field = |name: &str| file[name].text().to_owned();
        let token_url = file["token_uri"].as_str().unwrap_or(TOKEN_URL);
        let source = match file["type"].text() {
            "service_account" => ServiceAccountTokenCredentialProvider::new(ServiceAccount {
                private_key: field("private_key"),
                client_email: field("client_email"),
            })
            .with_scope(SCOPE)
            .with_token_uri(token_url)
            .map(Self::ServiceAccount),
            "authorized_user" => AuthorizedUserCredentialProvider::new(OAuth2Credentials {
                client_id: field("client_id"),
                client_secret: field("client_secret"),
                refresh_token: field("refresh_token"),
            })
            .with_token_uri(token_url)
            .map(Self::User),
            "external_account" if file["credential_source"].get("executable").is_some() => {
                return Err(
                    "names a program, which tfaudit does not run; set GOOGLE_OAUTH_ACCESS_TOKEN instead",
                );
            }
            "external_account" => Ok(Self::ExternalAccount(
                StaticCredentialProvider::new(file.to_string()).with_scope(SCOPE),
            )),
            "impersonated_service_account" => return Impersonation::of_file(file),
            _ => {
                return Err(
                    "is of a type that tfaudit does not know; set GOOGLE_OAUTH_ACCESS_TOKEN instead",
                );
            }
        };
        source.map_err(|_| "has a `token_uri` that is no URL")
    }

    pub async fn token(
        self,
        run: &ProviderRun<'_>,
        client: &Client<'_>,
    ) -> Result<String, Failure> {
        match self {
            Self::Token(token) => Ok(token),
            Self::ServiceAccount(login) => conduct(run, client, login, None).await,
            Self::User(login) => conduct(run, client, login, None).await,
            Self::ExternalAccount(login) => conduct(run, client, login, None).await,
            Self::MetadataServer(host) => {
                let login = VmMetadataCredentialProvider::new().with_endpoint(host);
                conduct(run, client, login.with_scope(SCOPE), None).await
            }
            Self::Impersonation(impersonation) => {
                let Impersonation { source, grant, url } = *impersonation;
                let own = Box::pin(source.token(run, client)).await?;
                let own = TokenCredentialProvider::new(own).with_expires_in(ASSUMED_LIFETIME);
                let login = ServiceAccountImpersonationCredentialProvider::new(own, grant);
                conduct(run, client, login, Some(&url)).await
            }
        }
    }
}

/// `url` replaces the one that the crate asks for, which for an impersonation is always the public host.
async fn conduct(
    run: &ProviderRun<'_>,
    client: &Client<'_>,
    login: impl ProvideCredential<Credential = Credential>,
    url: Option<&str>,
) -> Result<String, Failure> {
    // The crate puts variables into the URLs and headers of a credentials file, so it gets only those for AWS.
    let mut variables = run.settings.environment.clone();
    variables.retain(|name, _| name.starts_with("AWS_"));
    let (sender, requests) = Requests::channel();
    let context = reqsign_core::Context::new()
        .with_http_send(sender)
        .with_file_read(Files(run.folder.to_owned()))
        .with_crypto(Crypto)
        .with_env(StaticEnv {
            home_dir: None,
            envs: variables.into_iter().collect(),
        });
    let credential = tokio::select! {
        biased;
        failure = requests.relay_until_failure(client, url) => return Err(failure),
        credential = login.provide_credential(&context) => credential,
    };
    let credential = credential.map_err(|error| {
        Failure::new(format!(
            "the login to Google failed: {error}; check the credentials"
        ))
    })?;
    let token = credential.and_then(|credential| credential.token);
    token
        .map(|token| token.access_token)
        .ok_or_else(|| Failure::lacking("access_token"))
}
