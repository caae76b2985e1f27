//! A secret name and its value, as YAML, INI, dotenv, XML, headers and connection strings write them.

use super::names::{PairField, is_in_name};
use super::{Hit, SecretNames, Span, TextKind, is_quote, lines, run_end, word_at};

/// Values that switch something, or that only refer to a secret.
const SWITCHES: [&str; 8] = ["true", "false", "yes", "no", "on", "off", "null", "none"];
const REFERENCES: [&str; 2] = ["var.", "local."];

/// `name = value`, `name: value` or `<name>value`.
struct Setting<'t> {
    name: &'t str,
    /// How deep its line is indented, with the dash of a list's element.
    indent: usize,
    /// From the value's start to the end of its line.
    rest: Span,
    /// `name=value`, with no space.
    is_tight: bool,
    /// Settings with one number belong to one element of a list.
    element: usize,
}

pub fn find(text: &str, kind: TextKind, names: &SecretNames) -> Vec<Hit> {
    let settings = settings(text);
    let is_kubernetes_secret = settings
        .iter()
        .any(|it| it.name == "kind" && it.leading_name(text) == "Secret");
    let mut hits: Vec<Hit> = Vec::new();
    for element in settings.chunk_by(|a, b| a.element == b.element) {
        let is_secret_pair = element.iter().any(|setting| {
            PairField::of(setting.name) == Some(PairField::Name)
                && names.is_secret(setting.leading_name(text))
        });
        for setting in element {
            let is_secret = names.is_secret(setting.name)
                || is_kubernetes_secret && setting.name == "data"
                || is_secret_pair && PairField::of(setting.name) == Some(PairField::Value);
            let is_covered = hits
                .last()
                .is_some_and(|hit| hit.span.end > setting.rest.start);
            if is_secret && !is_covered {
                hits.extend(setting.value(text, kind));
            }
        }
    }
    hits
}

fn settings(text: &str) -> Vec<Setting<'_>> {
    let mut settings = Vec::new();
    let mut element = 0;
    for (line_start, line) in lines(text) {
        element += usize::from(line.is_empty() || line.trim_start().starts_with("- "));
        let indent = run_end(line, 0, |letter| " \t-".contains(letter));
        for (at, sign) in line.match_indices(['=', ':', '>', ',', '{']) {
            element += usize::from(sign == "{" && !line[..at].ends_with('$'));
            element += usize::from(sign == ">" && line[..at].ends_with('/'));
            let Some(name) = name_before(line, at) else {
                continue;
            };
            let after_sign = run_end(line, at + 1, |letter| sign != ">" && "=>".contains(letter));
            let value_start = run_end(line, after_sign, char::is_whitespace);
            settings.push(Setting {
                name: &line[name.clone()],
                indent,
                rest: line_start + value_start..line_start + line.len(),
                is_tight: matches!(sign, "=" | ">") && name.end == at && value_start == at + 1,
                element,
            });
        }
    }
    settings
}

/// The name that the sign at `at` gives a value.
fn name_before(line: &str, at: usize) -> Option<Span> {
    let is_padding = |letter: char| is_quote(letter) || " \t\\]".contains(letter);
    let end = line[..at].trim_end_matches(is_padding).len();
    let start = line[..end].trim_end_matches(is_in_name).len();
    let (before, after) = (&line[..start], &line[at + 1..]);
    let is_setting = match line.as_bytes()[at] {
        b'=' => true,
        // A call such as `define('NAME', 'value')`.
        b',' => before.trim_end_matches(is_quote).ends_with('(') && before.ends_with(is_quote),
        b'>' => before.ends_with('<'),
        // Colons also join the parts of an ARN, a URL, an image's name and an IAM action.
        b':' => {
            let is_spaced = end < at || after.is_empty() || after.starts_with([' ', '\t', '=']);
            let is_port = after.starts_with(|letter: char| letter.is_ascii_digit())
                && after.chars().take(6).any(|letter| "/ ".contains(letter));
            is_spaced || !(before.ends_with([':', '/', '@']) || after.starts_with('/') || is_port)
        }
        _ => false,
    };
    (is_setting && start < end).then_some(start..end)
}

impl Setting<'_> {
    /// The name with which the value begins.
    fn leading_name<'t>(&self, text: &'t str) -> &'t str {
        let value = text[self.rest.clone()].trim_start_matches(|it| is_quote(it) || it == '\\');
        &value[..run_end(value, 0, is_in_name)]
    }

    fn value(&self, text: &str, kind: TextKind) -> Option<Hit> {
        let rest = &text[self.rest.clone()];
        let is_reference =
            REFERENCES.iter().any(|start| rest.starts_with(start)) && rest.chars().all(is_in_name);
        let bare = rest.trim_matches(|letter| is_quote(letter) || letter == ',');
        let is_switch = SWITCHES.iter().any(|it| it.eq_ignore_ascii_case(bare));
        if is_reference || is_switch {
            return None;
        }
        let word = match rest {
            "" => self.rest.clone(),
            _ => word_at(text, self.rest.start),
        };
        let is_quoted = word.start > self.rest.start;
        if kind == TextKind::Prose {
            let is_given = self.is_tight || is_quoted && !rest.starts_with('`');
            return is_given.then(|| Hit::likely(word));
        }
        // No reader agrees on where a value ends, so all that may belong to it is hidden.
        let end = self.end_of_block(text).max(word.end);
        let start = run_end(text, self.rest.start, char::is_whitespace).min(end);
        let length = text[word.clone()]
            .find([';', '&', '<'])
            .filter(|_| !is_quoted);
        let secret = word.start..length.map_or(word.end, |length| word.start + length);
        let is_whole = is_quoted || self.is_tight || word.end == self.rest.end;
        Some(Hit {
            span: start..end,
            secret: is_whole.then_some(secret),
        })
    }

    /// The end of the line, and of the heredoc or the deeper lines that follow it.
    fn end_of_block(&self, text: &str) -> usize {
        let rest = &text[self.rest.clone()];
        let heredoc = rest.split_once("<<").map(|(_, marker)| {
            let marker = marker.trim_start_matches(|it| is_quote(it) || it == '-');
            &marker[..run_end(marker, 0, is_in_name)]
        });
        let (mut end, mut is_continued) = (self.rest.end, rest.ends_with('\\'));
        for (start, line) in lines(&text[self.rest.end..]).skip(1) {
            let content = line.trim_start();
            let indent = line.len() - content.len();
            // YAML lets a list stand as deep as its name.
            let is_element = rest.is_empty() && indent == self.indent && content.starts_with("- ");
            let is_deeper = indent > self.indent || is_element;
            match heredoc {
                _ if content.is_empty() => continue,
                Some(marker) if content == marker => break,
                None if !is_deeper && !is_continued => break,
                _ => end = self.rest.end + start + line.len(),
            }
            is_continued = line.ends_with('\\');
        }
        end
    }
}
