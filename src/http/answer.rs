//! A complete answer, and strict readings of it: what does not parse is a failure, never an empty result.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use quick_xml::events::Event;
use reqwest::StatusCode;
use reqwest::header::{HeaderMap, SET_COOKIE};
use roxmltree::{Document, ParsingOptions};
use secrecy::SecretString;

use super::Failure;
use crate::model::Value;

const DEEPEST_XML: usize = 64;
/// A node takes many times the memory of the four bytes that can spell it.
const MOST_XML_NODES: u32 = 1_000_000;

pub struct Answer {
    pub(super) status: StatusCode,
    pub(super) headers: HeaderMap,
    pub(super) body: Vec<u8>,
}

impl Answer {
    pub fn json(&self) -> Result<Value, Failure> {
        serde_json::from_slice(&self.body).map_err(|_| self.malformed("JSON"))
    }

    /// The document, if its root element has the local name `root`.
    pub fn xml(&self, root: &str) -> Result<Document<'_>, Failure> {
        let text = str::from_utf8(&self.body)
            .ok()
            .filter(|text| is_shallow(text));
        let options = ParsingOptions {
            allow_dtd: false,
            nodes_limit: MOST_XML_NODES,
            ..ParsingOptions::default()
        };
        let document = text.and_then(|text| Document::parse_with_options(text, options).ok());
        let document = document.ok_or_else(|| self.malformed("XML"))?;
        if document.root_element().tag_name().name() == root {
            Ok(document)
        } else {
            Err(Failure::lacking(root))
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.body
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// Each value of a header that may be repeated.
    pub fn headers(&self, name: &'static str) -> impl Iterator<Item = &str> {
        let values = self.headers.get_all(name).iter();
        values.filter_map(|value| value.to_str().ok())
    }

    /// `name=value` of a cookie that the answer sets, as a `cookie` header sends it back.
    pub fn cookie(&self, name: &str) -> Option<SecretString> {
        let cookies = self.headers.get_all(SET_COOKIE).iter();
        let mut pairs = cookies.filter_map(|cookie| cookie.to_str().ok()?.split(';').next());
        pairs
            .find(|pair| pair.split_once('=').is_some_and(|(found, _)| found == name))
            .map(SecretString::from)
    }

    /// A header that counts the seconds to wait.
    pub fn wait_for(&self, header: &str) -> Option<Duration> {
        Duration::try_from_secs_f64(self.header(header)?.parse().ok()?).ok()
    }

    /// A header that names the Unix second at which a wait ends.
    pub fn wait_until(&self, header: &str) -> Option<Duration> {
        Timestamp::from_second(self.header(header)?.parse().ok()?)
            .ok()
            .map(time_until)
    }

    pub(super) fn retry_after(&self) -> Option<Duration> {
        let date = || {
            DateTimeParser::new()
                .parse_timestamp(self.header("retry-after")?)
                .ok()
        };
        self.wait_for("retry-after")
            .or_else(|| date().map(time_until))
    }

    /// A parser's own message would quote the body.
    fn malformed(&self, format: &str) -> Failure {
        let found = match self.body.trim_ascii_start() {
            [] => "is empty",
            [b'<', ..] if format == "JSON" => "is a web page",
            _ => "is cut off or malformed",
        };
        Failure::new(format!(
            "the API's answer {found}, where {format} was expected; check the endpoint and any proxy"
        ))
    }
}

fn time_until(moment: Timestamp) -> Duration {
    moment
        .duration_since(Timestamp::now())
        .try_into()
        .unwrap_or_default()
}

/// The tree parser recurses, so a streaming one measures the depth first.
pub fn is_shallow(xml: &str) -> bool {
    let (mut reader, mut depth) = (quick_xml::Reader::from_str(xml), 0_usize);
    while depth <= DEEPEST_XML {
        match reader.read_event() {
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::Eof) => return true,
            Ok(_) => {}
            Err(_) => break,
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answer(headers: &[(&'static str, &str)], body: &str) -> Answer {
        let headers = headers
            .iter()
            .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
        Answer {
            status: StatusCode::OK,
            headers: headers.collect(),
            body: body.into(),
        }
    }

    #[test]
    fn xml_must_be_whole_shallow_and_the_document_asked_for() {
        assert!(
            answer(
                &[],
                r#"<?xml version="1.0"?><Org xmlns="urn:a"><Link/></Org>"#
            )
            .xml("Org")
            .is_ok()
        );
        let deep = format!("<Org>{}", "<a>".repeat(100_000));
        let wide = format!("<Org>{}</Org>", "<a/>".repeat(MOST_XML_NODES as usize));
        let entities = r#"<!DOCTYPE Org [<!ENTITY a "b">]><Org>&a;</Org>"#;
        for body in [
            "",
            "<Org><Link>",
            "<html><body>Sign in</body></html>",
            &deep,
            &wide,
            entities,
        ] {
            assert!(answer(&[], body).xml("Org").is_err());
        }
    }

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let wait = |text| answer(&[("retry-after", text)], "").retry_after();
        assert_eq!(wait("7"), Some(Duration::from_secs(7)));
        assert_eq!(wait("Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
        assert!(wait("Fri, 01 Jan 2100 00:00:00 GMT") > Some(Duration::from_secs(3600)));
        assert_eq!([wait("soon"), wait("-1"), wait("1e99")], [None; 3]);
    }
}
