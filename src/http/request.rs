//! URLs in which a name stays one segment, and a secret stays out of the log.

use std::fmt;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Url;
use reqwest::header::HeaderMap;
use secrecy::{ExposeSecret, SecretString};

use super::Failure;

/// `@` and `:` may stand in a path, and some APIs know names only with them unescaped.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'@')
    .remove(b':');

/// Where an API is, without user, password, query or fragment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint(Url);

impl Endpoint {
    /// `None` for anything but an `http` or `https` URL.
    pub fn parse(text: &str) -> Option<Self> {
        let mut url = Url::parse(text)
            .ok()
            .filter(|url| ["http", "https"].contains(&url.scheme()))?;
        url.set_username("").and(url.set_password(None)).ok()?;
        url.set_query(None);
        url.set_fragment(None);
        Some(Self(url))
    }

    /// The same origin without a path.
    pub fn root(&self) -> Self {
        let mut url = self.0.clone();
        url.set_path("");
        Self(url)
    }

    /// A request for the path `segments` below this endpoint.
    pub fn at(&self, segments: impl IntoIterator<Item = impl AsRef<str>>) -> Request {
        let path = self.0.path().trim_end_matches('/').to_owned();
        let start = Request {
            endpoint: self.clone(),
            shown_path: path.clone(),
            path,
            query: Vec::new(),
            accept: None,
            signature: None,
            secrets: Vec::new(),
            malformed: false,
        };
        segments.into_iter().fold(start, Request::segment)
    }

    pub(super) fn url(&self) -> &Url {
        &self.0
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_str().trim_end_matches('/'))
    }
}

/// What to ask for. It displays as its URL, with secret segments masked.
#[derive(Clone)]
pub struct Request {
    pub(super) endpoint: Endpoint,
    path: String,
    shown_path: String,
    query: Vec<(&'static str, String)>,
    pub(super) accept: Option<String>,
    /// Headers that authenticate this one request.
    pub(super) signature: Option<Box<HeaderMap>>,
    pub(super) secrets: Vec<SecretString>,
    /// A segment would lead to another object than the one that it names.
    malformed: bool,
}

impl Request {
    pub fn segment(self, segment: impl AsRef<str>) -> Self {
        self.push(segment.as_ref(), None)
    }

    /// A segment that no log or reason shows.
    pub fn secret_segment(mut self, segment: &SecretString) -> Self {
        self.secrets.push(segment.clone());
        self.push(segment.expose_secret(), Some("***"))
    }

    pub fn trailing_slash(mut self) -> Self {
        self.path.push('/');
        self.shown_path.push('/');
        self
    }

    pub fn query(mut self, name: &'static str, value: impl ToString) -> Self {
        self.query.push((name, value.to_string()));
        self
    }

    /// In place of the connection's media type.
    pub fn accept(self, media_type: impl Into<String>) -> Self {
        Self {
            accept: Some(media_type.into()),
            ..self
        }
    }

    fn push(mut self, segment: &str, mask: Option<&str>) -> Self {
        self.malformed |= ["", ".", ".."].contains(&segment);
        let encoded = utf8_percent_encode(segment, ESCAPED).to_string();
        self.path.extend(["/", &encoded]);
        self.shown_path.extend(["/", mask.unwrap_or(&encoded)]);
        self
    }

    pub(super) fn url(&self) -> Result<Url, Failure> {
        if self.malformed {
            return Err(Failure::new(
                "an ID or name is empty, `.` or `..`, so the API cannot be asked for it",
            ));
        }
        Ok(self.url_with(&self.path))
    }

    fn url_with(&self, path: &str) -> Url {
        let mut url = self.endpoint.0.clone();
        url.set_path(path);
        if !self.query.is_empty() {
            url.query_pairs_mut().extend_pairs(&self.query);
        }
        url
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.url_with(&self.shown_path).fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn endpoint() -> Endpoint {
        Endpoint::parse("https://user:word@api.example/v1/?key=word#part").unwrap()
    }

    #[test]
    fn names_stay_text() {
        let request = endpoint()
            .at(["a/../b?c#d", "%2e%2e", "e\\f@g"])
            .trailing_slash()
            .query("name", "a&b=c");
        let url = "https://api.example/v1/a%2F..%2Fb%3Fc%23d/%252e%252e/e%5Cf@g/?name=a%26b%3Dc";
        assert_eq!(request.url().unwrap().as_str(), url);
    }

    #[test]
    fn segments_that_lead_elsewhere_are_refused() {
        for segment in ["", ".", ".."] {
            assert!(
                endpoint().at(["things", segment]).url().is_err(),
                "{segment}"
            );
        }
    }

    #[test]
    fn a_secret_segment_is_sent_and_not_shown() {
        let request = endpoint()
            .root()
            .at(["keys"])
            .secret_segment(&"hidden".into());
        assert_eq!(request.url().unwrap().path(), "/keys/hidden");
        assert_eq!(request.to_string(), "https://api.example/keys/***");
    }

    #[test]
    fn an_endpoint_is_an_http_url() {
        assert_eq!(endpoint().to_string(), "https://api.example/v1");
        for text in ["", "api.example", "api.example:443", "file:///state"] {
            assert_eq!(Endpoint::parse(text), None, "{text}");
        }
    }
}
