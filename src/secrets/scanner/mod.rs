//! Finds the secrets in any text: those that are known, and those that the text around them gives away.

mod encoded;
mod known;
mod names;
mod options;
mod settings;
#[cfg(test)]
mod tests;
mod tokens;
mod urls;

use std::cell::RefCell;
use std::ops::Range;

use compact_str::CompactString;
use foldhash::HashSet;

use self::known::KnownSecrets;
pub use self::names::{PairField, SecretNames};
use super::MASK;
use crate::model::Value;

/// How many encodings are undone, one inside the other.
const MOST_ENCODINGS: usize = 2;

/// A shorter secret in free text is often a placeholder or a word, such as `admin`, which would be hidden everywhere.
const SHORTEST_LEARNT: usize = 6;

/// Bytes of a text.
type Span = Range<usize>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TextKind {
    /// An attribute's value, or a file.
    Value,
    /// Sentences, in which a colon or a space after a name introduces no value.
    Prose,
}

/// Bytes that may be secret.
struct Hit {
    span: Span,
    /// The part of them that is surely one whole secret, and so worth looking for elsewhere.
    secret: Option<Span>,
}

impl Hit {
    fn likely(span: Span) -> Self {
        Self { span, secret: None }
    }

    fn sure(span: Span) -> Self {
        let secret = Some(span.clone());
        Self { span, secret }
    }
}

pub struct Scanner {
    pub names: SecretNames,
    known: KnownSecrets,
    /// The texts in which nothing was found. Findings repeat their help, and resources their values.
    clean: RefCell<HashSet<(TextKind, CompactString)>>,
}

impl Scanner {
    /// A scanner that knows no secret yet.
    pub fn new(names: SecretNames) -> Self {
        let known = KnownSecrets::new(&[]);
        Self {
            names,
            known,
            clean: RefCell::default(),
        }
    }

    /// Takes the secrets whose copies are to be hidden.
    pub fn learn(&mut self, secrets: &[Value]) {
        self.known = KnownSecrets::new(secrets);
        self.clean.get_mut().clear();
    }

    pub fn mask(&self, text: &str, kind: TextKind) -> String {
        /// The memory of clean texts starts anew at this size, and holds no longer text.
        const MOST_REMEMBERED: usize = 4096;
        if text.len() > MOST_REMEMBERED {
            return masked(text, self.spans(text, kind, 0));
        }
        let key = (kind, CompactString::from(text));
        if self.clean.borrow().contains(&key) {
            return text.to_owned();
        }
        let spans = self.spans(text, kind, 0);
        if spans.is_empty() {
            let mut clean = self.clean.borrow_mut();
            if clean.len() == MOST_REMEMBERED {
                clean.clear();
            }
            clean.insert(key);
        }
        masked(text, spans)
    }

    /// For a text that has been searched part by part.
    pub fn mask_known(&self, text: &str) -> String {
        masked(text, self.known.find(text))
    }

    pub fn finds_any(&self, text: &str) -> bool {
        !self.find(text).is_empty()
    }

    /// The bytes of a file that may be secret.
    pub fn find(&self, text: &str) -> Vec<Span> {
        self.spans(text, TextKind::Value, 0)
    }

    /// Whether an element of a list of arguments is secret, given the one before it.
    pub fn is_secret_argument(&self, option: &str, argument: &str) -> bool {
        let is_login = options::LOGIN_OPTIONS.contains(&option) && argument.contains(':');
        is_login || self.names.is_secret_option(option) && !argument.starts_with("--")
    }

    /// The secrets that the text spells out, whose copies are to be hidden too.
    pub fn secrets_in<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> + use<'t> {
        let hits = self.hits(text, TextKind::Value);
        hits.into_iter()
            .filter_map(|hit| Some(&text[hit.secret?]))
            .filter(|secret| secret.len() >= SHORTEST_LEARNT && !is_pointer(secret))
    }

    fn spans(&self, text: &str, kind: TextKind, encodings: usize) -> Vec<Span> {
        let mut spans = self.known.find(text);
        spans.extend(self.hits(text, kind).into_iter().map(|hit| hit.span));
        if encodings < MOST_ENCODINGS {
            let holds_secret = |decoded: &str| !self.spans(decoded, kind, encodings + 1).is_empty();
            spans = merged(spans);
            spans.extend(encoded::find(text, &spans, holds_secret));
        }
        spans
    }

    fn hits(&self, text: &str, kind: TextKind) -> Vec<Hit> {
        // Most values are one plain word, which sets nothing and is no URL.
        let is_one_word = text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_-./".contains(&byte));
        let mut hits = Vec::new();
        if !is_one_word {
            hits.extend(settings::find(text, kind, &self.names));
            hits.extend(options::find(text, kind, &self.names));
            hits.extend(urls::find(text, kind));
        }
        hits.extend(tokens::find(text));
        hits.retain(|hit| !hit.span.is_empty() && !is_masked(&text[hit.span.clone()], kind));
        hits
    }
}

fn masked(text: &str, spans: Vec<Span>) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut end = 0;
    for span in merged(spans) {
        masked.push_str(&text[end..span.start]);
        masked.push_str(MASK);
        end = span.end;
    }
    masked + &text[end..]
}

/// In order, and apart.
fn merged(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, earlier| {
        let touches = next.start <= earlier.end;
        if touches {
            earlier.end = earlier.end.max(next.end);
        }
        touches
    });
    spans
}

/// A sentence goes on after a value that is masked already.
fn is_masked(text: &str, kind: TextKind) -> bool {
    text == MASK || kind == TextKind::Prose && text.starts_with(MASK)
}

/// A path, an address or a variable says where a secret is kept.
fn is_pointer(text: &str) -> bool {
    ["/", "./", "~", "$", "{{", "arn:", "http", "projects/"]
        .iter()
        .any(|start| text.starts_with(start))
}

/// Each line without its line break, and where it starts.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        Some((start, line.trim_end()))
    })
}

/// Each longest run of characters that `belongs` takes.
fn runs(text: &str, belongs: impl Fn(char) -> bool) -> impl Iterator<Item = Span> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from + text[from..].find(&belongs)?;
        from = run_end(text, start, &belongs);
        Some(start..from)
    })
}

/// Where the characters that `belongs` takes end, going on from `start`.
fn run_end(text: &str, start: usize, belongs: impl Fn(char) -> bool) -> usize {
    text.len() - text[start..].trim_start_matches(belongs).len()
}

fn is_quote(letter: char) -> bool {
    matches!(letter, '"' | '\'' | '`')
}

fn is_in_word(letter: char) -> bool {
    !letter.is_whitespace() && !is_quote(letter)
}

/// The inside of the quotes that open at `start`, or else the word there.
fn word_at(text: &str, start: usize) -> Span {
    let rest = &text[start..];
    if let Some(quotes) = ["\"\"\"", "'''"]
        .into_iter()
        .find(|it| rest.starts_with(it))
    {
        let inside = start + quotes.len();
        return inside
            ..text[inside..]
                .find(quotes)
                .map_or(text.len(), |at| inside + at);
    }
    let unescaped = rest.trim_start_matches('\\');
    let Some(quote) = unescaped.chars().next().filter(|it| is_quote(*it)) else {
        return start..run_end(text, start, |letter| !letter.is_whitespace());
    };
    // Inside another quoted text, the closing quote is escaped as the opening one is.
    let escapes = rest.len() - unescaped.len();
    let inside = start + escapes + 1;
    let closes = |at: &usize| {
        let before = &text[inside..*at];
        let backslashes = before.len() - before.trim_end_matches('\\').len();
        backslashes % (2 * escapes + 2) == escapes
    };
    let mut quotes = text[inside..]
        .match_indices(quote)
        .map(|(at, _)| inside + at);
    inside..quotes.find(closes).map_or(text.len(), |at| at - escapes)
}
