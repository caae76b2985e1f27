//! Secrets under base64, hexadecimal, percent-encoding or backslash escapes.
//!
//! Text is decoded, and not the secrets encoded, since each has many encodings and little text is ever printed.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use super::{Span, lines, run_end, runs};

/// What the shortest secret that is looked for takes.
const SHORTEST_RUN: usize = 6;
/// Encoders wrap their lines at 64 or 76 characters.
const SHORTEST_WRAPPED_LINE: usize = 60;

/// The encoded stretches that hold a secret, apart from what is `found` already.
pub fn find(text: &str, found: &[Span], holds_secret: impl Fn(&str) -> bool) -> Vec<Span> {
    let mut rest = text.to_owned();
    for span in found {
        rest.replace_range(span.clone(), &" ".repeat(span.len()));
    }
    let rest = rest.as_str();
    let mut spans = base64_runs(rest);
    spans.retain(|span| from_base64(&rest[span.clone()]).any(|it| holds_secret(&it)));

    let hexadecimal = runs(rest, |letter| letter.is_ascii_hexdigit());
    spans.extend(hexadecimal.filter(|span| {
        let bytes = hex::decode(&rest[span.clone()]).unwrap_or_default();
        span.len() >= SHORTEST_RUN && str::from_utf8(&bytes).is_ok_and(&holds_secret)
    }));

    let words = runs(rest, |letter| !letter.is_whitespace() && letter != '"');
    spans.extend(words.filter(|span| {
        let word = &rest[span.clone()];
        let decoded = |word: &str| percent_decode_str(word).decode_utf8_lossy().into_owned();
        word.contains('%') && holds_secret(&decoded(word))
            || word.contains('+') && holds_secret(&decoded(&word.replace('+', " ")))
    }));

    let escaped = lines(rest).filter(|(_, line)| line.contains('\\'));
    spans.extend(escaped.filter_map(|(start, line)| {
        holds_secret(&unescaped(line)).then_some(start..start + line.len())
    }));
    spans
}

fn is_base64(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '+' | '/' | '-' | '_')
}

/// Each run with its padding. One that was wrapped goes on in the next line.
fn base64_runs(text: &str) -> Vec<Span> {
    let mut joined: Vec<Span> = Vec::new();
    for run in runs(text, is_base64) {
        match joined.last_mut() {
            Some(last)
                if last.len() >= SHORTEST_WRAPPED_LINE
                    && matches!(
                        text[last.end..run.start].trim_matches([' ', '\r']),
                        "\n" | "\\n"
                    ) =>
            {
                last.end = run.end;
            }
            _ => joined.push(run),
        }
    }
    joined
        .into_iter()
        .filter(|run| run.len() >= SHORTEST_RUN)
        .map(|run| run.start..run_end(text, run.end, |letter| letter == '='))
        .collect()
}

/// The readable stretches in each of the four ways to group the letters, since other text may precede the encoded part.
fn from_base64(run: &str) -> impl Iterator<Item = String> {
    let standard = |letter| match letter {
        '-' => b'+',
        '_' => b'/',
        _ => letter as u8,
    };
    let letters: Vec<_> = run
        .chars()
        .filter(|it| is_base64(*it))
        .map(standard)
        .collect();
    (0..4.min(letters.len())).filter_map(move |skipped| {
        // Zero bits complete the last group, so that any length decodes.
        let mut groups = letters[skipped..].to_vec();
        let length = groups.len() * 3 / 4;
        groups.resize(groups.len().next_multiple_of(4), b'A');
        let bytes = STANDARD_NO_PAD.decode(groups).ok()?;
        let is_text = |it: &u8| it.is_ascii_graphic() || it.is_ascii_whitespace();
        let readable = bytes[..length].iter().filter(|it| is_text(it)).count();
        // Of random bytes, two in five are readable.
        let is_noise = length > 200 && readable * 2 < length;
        (!is_noise && has_text(&bytes[..length]))
            .then(|| String::from_utf8_lossy(&bytes[..length]).into_owned())
    })
}

/// Whether the bytes are text, or hold enough of it for a secret. Nearly every ordinary word decodes to neither.
fn has_text(bytes: &[u8]) -> bool {
    let is_control = |letter: char| letter.is_control() && !letter.is_whitespace();
    let mut stretches = bytes
        .utf8_chunks()
        .flat_map(|chunk| chunk.valid().split(is_control));
    stretches.any(|text| text.len() >= SHORTEST_RUN.min(bytes.len()))
}

/// As JSON and HCL read their escapes.
fn unescaped(line: &str) -> String {
    let mut parts = line.split('\\');
    let mut text = parts.next().unwrap_or_default().to_owned();
    while let Some(part) = parts.next() {
        let code = part.strip_prefix('u').and_then(|rest| rest.get(..4));
        let coded = code.and_then(|hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?));
        let (letter, rest) = match (coded, part.split_at_checked(1)) {
            (Some(letter), _) => (Some(letter), &part[5..]),
            _ if part.is_empty() => (Some('\\'), parts.next().unwrap_or_default()),
            (_, Some(("n", rest))) => (Some('\n'), rest),
            (_, Some(("r", rest))) => (Some('\r'), rest),
            (_, Some(("t", rest))) => (Some('\t'), rest),
            _ => (None, part),
        };
        text.extend(letter);
        text.push_str(rest);
    }
    text
}
