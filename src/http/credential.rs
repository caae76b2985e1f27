//! What proves who is asking, and how a session is obtained.

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::RequestBuilder;
use reqwest::header::{CONTENT_TYPE, HeaderValue};
use secrecy::{ExposeSecret, SecretString};

use super::{Answer, Failure, Request};

/// One header that authenticates a request.
#[derive(Clone, Debug)]
pub struct Credential {
    header: &'static str,
    value: HeaderValue,
    /// To be masked where an API repeats them.
    pub(super) secrets: Vec<SecretString>,
}

impl Credential {
    /// The secret as the whole value of a header, such as `x-token` or `cookie`.
    pub fn header(header: &'static str, secret: &SecretString) -> Result<Self, Failure> {
        Self::new(header, "", secret)
    }

    pub fn bearer(token: &SecretString) -> Result<Self, Failure> {
        Self::new("authorization", "Bearer ", token)
    }

    pub fn basic(user: &str, password: &SecretString) -> Result<Self, Failure> {
        let encoded = BASE64_STANDARD.encode(format!("{user}:{}", password.expose_secret()));
        let mut credential = Self::new("authorization", "Basic ", &encoded.into())?;
        credential.secrets.push(password.clone());
        Ok(credential)
    }

    fn new(header: &'static str, scheme: &str, secret: &SecretString) -> Result<Self, Failure> {
        // A token read from a file often ends in a line break.
        let secret = secret.expose_secret().trim();
        let mut value = HeaderValue::try_from(format!("{scheme}{secret}")).map_err(|_| {
            Failure::new("a credential holds a character that cannot be sent; check its value")
        })?;
        value.set_sensitive(true);
        Ok(Self {
            header,
            value,
            secrets: vec![secret.into()],
        })
    }

    pub(super) fn sign(&self, request: RequestBuilder) -> RequestBuilder {
        request.header(self.header, self.value.clone())
    }
}

/// A POST that opens a session. Unlike a read, it may go to a second origin that the settings name.
pub struct Login {
    pub request: Request,
    pub credential: Option<Credential>,
    pub payload: Payload,
    /// Takes the session's credential from the answer.
    pub session: fn(&Answer) -> Result<Credential, Failure>,
}

/// The body of a login.
pub enum Payload {
    Empty,
    Form(Vec<(&'static str, SecretString)>),
    Json {
        media_type: &'static str,
        fields: Vec<(&'static str, SecretString)>,
    },
}

impl Payload {
    pub(super) fn fields(&self) -> impl Iterator<Item = (&str, &str)> {
        let fields = match self {
            Self::Empty => &[][..],
            Self::Form(fields) | Self::Json { fields, .. } => fields,
        };
        fields
            .iter()
            .map(|(name, value)| (*name, value.expose_secret()))
    }

    pub(super) fn attach(&self, request: RequestBuilder) -> RequestBuilder {
        match self {
            Self::Empty => request,
            Self::Form(_) => request.form(&self.fields().collect::<Vec<_>>()),
            Self::Json { media_type, .. } => request
                .header(CONTENT_TYPE, *media_type)
                .body(serde_json::Value::from_iter(self.fields()).to_string()),
        }
    }
}
