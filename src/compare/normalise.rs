//! The normalisers that a catalogue entry can name. Each leaves alone what it cannot parse.

use std::borrow::Cow;

use super::shape::{go_duration, ip_network, scaled};
use super::{document, policy};
use crate::catalog::Normaliser;
use crate::model::{Alias, Number, Value};

/// What some normalisers need to know.
#[derive(Clone, Copy, Default)]
pub struct Spelling<'a> {
    pub zone: &'a str,
    pub synonyms: &'a [Vec<Value>],
    pub aliases: &'a [Alias],
}

impl Spelling<'_> {
    pub fn normalise<'t>(&self, text: &'t str, normalisers: &[Normaliser]) -> Cow<'t, str> {
        let ignores_case = normalisers.contains(&Normaliser::Case);
        normalisers
            .iter()
            .fold(Cow::Borrowed(text), |text, normaliser| {
                self.apply(*normaliser, &text, ignores_case)
                    .map_or(text, Cow::Owned)
            })
    }

    fn apply(&self, normaliser: Normaliser, text: &str, ignores_case: bool) -> Option<String> {
        match normaliser {
            Normaliser::Whitespace => Some(text.trim().to_owned()),
            Normaliser::Alias => self
                .aliases
                .iter()
                .find(|alias| alias.id == text)
                .map(|alias| alias.name.clone()),
            Normaliser::Case => Some(text.to_ascii_lowercase()),
            Normaliser::Location => Some(text.to_ascii_lowercase().replace(' ', "")),
            Normaliser::InZone => self.relative(text).map(str::to_owned),
            Normaliser::TrailingDot => without_dot(text).map(str::to_owned),
            Normaliser::Network => text
                .contains('/')
                .then(|| Some(ip_network(text)?.trunc().to_string()))?,
            Normaliser::HostPrefix => ip_network(text).map(|network| network.to_string()),
            Normaliser::Number => Number::parse(text).map(|number| number.to_string()),
            Normaliser::Float32 => text
                .parse::<f32>()
                .ok()
                .filter(|it| it.is_finite())
                .map(|it| it.to_string()),
            Normaliser::Policy => Some(policy::canonical(&document::parse(text)?)?.to_string()),
            Normaliser::Quantity => quantity(text),
            Normaliser::Seconds => go_duration(text)
                .or_else(|| scaled(text, NANO))
                .or_else(|| scaled(text.strip_suffix('d')?, DAY))
                .map(|nanos| format!("{nanos}ns")),
            Normaliser::Timestamp => text
                .parse::<jiff::Timestamp>()
                .ok()
                .map(|instant| instant.to_string()),
            Normaliser::Clock => {
                (text.len() == 5 && text.find(':') == Some(2)).then(|| format!("{text}:00"))
            }
            Normaliser::Synonyms => self.first_synonym(text, ignores_case),
            // These have no canonical text; the comparison applies them to the pair.
            Normaliser::Sha1 | Normaliser::Empty => None,
        }
    }

    fn first_synonym(&self, text: &str, ignores_case: bool) -> Option<String> {
        // A word that ends in `*` stands for any text that starts so. The rest of that text stays.
        let rest_after = |word: &Value| match word.text().strip_suffix('*') {
            Some(start) if !start.is_empty() => text.strip_prefix(start),
            _ => (word.text() == text || ignores_case && word.text().eq_ignore_ascii_case(text))
                .then_some(""),
        };
        self.synonyms.iter().find_map(|group| {
            let (rest, first) = (group.iter().find_map(rest_after)?, group.first()?.text());
            let start = first.strip_suffix('*').filter(|start| !start.is_empty());
            Some(format!("{}{rest}", start.unwrap_or(first)))
        })
    }

    fn relative<'t>(&self, name: &'t str) -> Option<&'t str> {
        let zone = Some(self.zone.trim_end_matches('.')).filter(|zone| !zone.is_empty())?;
        match name.strip_suffix('.')?.strip_suffix(zone)? {
            "" => Some("@"),
            host => without_dot(host),
        }
    }
}

const NANO: u128 = 1_000_000_000;
const DAY: u128 = 24 * 60 * 60 * NANO;

fn without_dot(name: &str) -> Option<&str> {
    name.strip_suffix('.')
        .filter(|rest| !rest.is_empty() && !rest.ends_with('.'))
}

/// A Kubernetes quantity, in billionths.
fn quantity(text: &str) -> Option<String> {
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let power = |letters: &str, letter: &str| {
        letters
            .find(letter)
            .filter(|_| letter.len() == 1)
            .map(|at| at as u32)
    };
    let unit = match &text[number.len()..] {
        "" => NANO,
        suffix => match suffix.strip_suffix('i') {
            Some(letter) => NANO * 1024_u128.pow(power("KMGTPE", letter)? + 1),
            None => 1000_u128.pow(power("num kMGTPE", suffix)?),
        },
    };
    scaled(number, unit).map(|billionths| format!("{billionths}n"))
}
