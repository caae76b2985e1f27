//! The settings of the provider `apigee`, and its three ways to log in.

use super::DIALECT;
use crate::http::{Answer, Client, Connection, Credential, Endpoint, Failure, Login, Payload};
use crate::providers::run::ProviderRun;
use crate::providers::settings::{Setting, Settings};

pub const ORGANIZATION: Setting = Setting::new("organization", &["APIGEE_ORGANIZATION"]);
pub const PASSWORD: Setting = Setting::new("password", &["APIGEE_PASSWORD"]);
pub const TOKEN: Setting = Setting::new("access_token", &["APIGEE_ACCESS_TOKEN"]);
const USER: Setting = Setting::new("username", &["APIGEE_USERNAME"]);
/// The provider has no variable for this. Ours serves runs without a configuration.
const USE_SSL: Setting = Setting::new("use_ssl", &["APIGEE_USE_SSL"]);

const API: Server = Server {
    host: Setting::new("server", &["APIGEE_SERVER"]),
    port: Setting::new("port", &["APIGEE_PORT"]),
    path: Setting::new("server_path", &["APIGEE_SERVER_PATH"]),
    default_path: "v1",
};
const OAUTH: Server = Server {
    host: Setting::new("oauth_server", &["APIGEE_OAUTH_SERVER"]),
    port: Setting::new("oauth_port", &["APIGEE_OAUTH_PORT"]),
    path: Setting::new("oauth_server_path", &["APIGEE_OAUTH_SERVER_PATH"]),
    default_path: "",
};

const EDGE_HOST: &str = "api.enterprise.apigee.com";
/// The published OAuth client that all of Edge's tools share.
const EDGE_CLIENT: [&str; 2] = ["edgecli", "edgeclisecret"];

struct Server {
    host: Setting,
    port: Setting,
    path: Setting,
    default_path: &'static str,
}

impl Server {
    fn endpoint(&self, settings: &Settings, host: &str) -> Result<Endpoint, Failure> {
        let scheme = if settings.flag(&USE_SSL)?.unwrap_or(true) {
            "https"
        } else {
            "http"
        };
        let port: u16 = settings.number(&self.port)?.unwrap_or(443);
        let path = settings
            .text(&self.path)?
            .unwrap_or(self.default_path)
            .trim_matches('/');
        // Joined as it is, a URL in this place would name another host than was meant.
        let endpoint = Endpoint::parse(&format!("{scheme}://{}:{port}/{path}", host.trim()));
        endpoint
            .filter(|_| !host.contains(['/', '\\', '@', '?', '#']))
            .ok_or_else(|| {
                settings.fault(
                    &self.host,
                    "is not a host name; leave out the scheme, port and path",
                )
            })
    }
}

pub async fn connect<'a>(run: &ProviderRun<'a>, organization: &str) -> Result<Client<'a>, Failure> {
    let settings = &run.settings;
    let endpoint = API.endpoint(settings, settings.text(&API.host)?.unwrap_or(EDGE_HOST))?;
    let connect = || {
        run.connect(
            Connection::new(endpoint, DIALECT),
            Some(organization.into()),
        )
    };
    if let Some(host) = settings.text(&OAUTH.host)? {
        let login = oauth_login(settings, host)?;
        let mut client = connect();
        client.log_in(login).await?;
        return Ok(client);
    }
    let credential = match settings.secret(&TOKEN)? {
        Some(token) => Credential::bearer(&token)?,
        None => {
            let user = settings
                .text(&USER)?
                .ok_or_else(|| settings.missing(&[TOKEN, USER]))?;
            Credential::basic(user, &settings.required_secret(&PASSWORD)?)?
        }
    };
    let mut client = connect();
    client.authorize(credential);
    Ok(client)
}

fn oauth_login(settings: &Settings, host: &str) -> Result<Login, Failure> {
    Ok(Login {
        request: OAUTH.endpoint(settings, host)?.at(["oauth", "token"]),
        credential: Some(Credential::basic(EDGE_CLIENT[0], &EDGE_CLIENT[1].into())?),
        payload: Payload::Form(vec![
            ("grant_type", "password".into()),
            ("username", settings.required_secret(&USER)?),
            ("password", settings.required_secret(&PASSWORD)?),
        ]),
        session: oauth_session,
    })
}

fn oauth_session(answer: &Answer) -> Result<Credential, Failure> {
    match answer.json()?["access_token"].text() {
        "" => Err(Failure::lacking("access_token")),
        token => Credential::bearer(&token.into()),
    }
}
