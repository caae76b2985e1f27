//! Secrets that their own form gives away: private keys, hashes of passwords, the credentials of HTTP, and tokens with a known prefix.

use super::{Hit, Span, is_in_word, run_end, runs};

/// How the tokens of GitHub, GitLab, Slack, Stripe, Google, DigitalOcean, Vault, npm and others begin.
const PREFIXES: [&str; 27] = [
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "glrt-",
    "xoxb-",
    "xoxp-",
    "xapp-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "whsec_",
    "sk-ant-",
    "sk-proj-",
    "AIza",
    "ya29.",
    "GOCSPX-",
    "dop_v1_",
    "doo_v1_",
    "hvs.",
    "npm_",
    "pypi-AgE",
    "SG.",
    "AGE-SECRET-KEY-",
];
/// How crypt(3) and its like begin the hash of a password.
const HASHES: [&str; 9] = [
    "$1$", "$2a$", "$2b$", "$2y$", "$5$", "$6$", "$y$", "$apr1$", "$argon2",
];
const SHORTEST_TOKEN: usize = 24;
/// "Basic plan" and "Bearer token" are no credentials.
const LONGEST_WORD: usize = 14;

pub fn find(text: &str) -> impl Iterator<Item = Hit> {
    let keys = private_keys(text).into_iter().map(Hit::likely);
    let tokens = runs(text, is_in_token).filter(|span| is_token(&text[span.clone()]));
    let with_dollar = runs(text, is_in_word).filter(|word| text[word.clone()].contains('$'));
    let hashes = with_dollar.filter_map(|word| {
        let start = HASHES.iter().find_map(|it| text[word.clone()].find(it))?;
        Some(Hit::likely(word.start + start..word.end))
    });
    keys.chain(hashes)
        .chain(credentials(text).chain(tokens).map(Hit::sure))
}

/// Each block from its first line to its last, or to the end of the text.
fn private_keys(text: &str) -> Vec<Span> {
    if !text.contains("BEGIN ") {
        return Vec::new();
    }
    let (mut keys, mut searched) = (Vec::new(), 0);
    for (start, begin) in text.match_indices("BEGIN ") {
        if start < searched {
            continue;
        }
        let label_end = run_end(text, start + begin.len(), |letter| {
            letter.is_ascii_alphanumeric() || letter == ' '
        });
        let label = &text[start..label_end];
        searched = label_end;
        if !(label.contains("PRIVATE KEY") || label.contains("Static key")) {
            continue;
        }
        let last_line = text[label_end..].find("-END ").map(|at| label_end + at + 1);
        let end = last_line.map_or(text.len(), |at| {
            let label_end = run_end(text, at, |it| it.is_ascii_alphanumeric() || it == ' ');
            run_end(text, label_end, |letter| letter == '-')
        });
        keys.push(text[..start].trim_end_matches('-').len()..end);
        searched = end;
    }
    keys
}

/// What follows `Bearer` or `Basic`.
fn credentials(text: &str) -> impl Iterator<Item = Span> {
    runs(text, |letter| letter.is_ascii_alphabetic()).filter_map(|scheme| {
        let is_scheme = ["bearer", "basic"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(&text[scheme.clone()]));
        let start = run_end(text, scheme.end, |letter| letter == ' ');
        if !is_scheme || start == scheme.end {
            return None;
        }
        let end = run_end(text, start, is_in_word);
        let mut letters = text[start..end].trim_end_matches(['.', ',', ')']).chars();
        let is_word = end - start <= LONGEST_WORD
            && letters.next().is_some_and(char::is_alphabetic)
            && letters.all(char::is_lowercase);
        (!is_word).then_some(start..end)
    })
}

fn is_in_token(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-' | '.')
}

fn is_token(word: &str) -> bool {
    let is_web_token = || word.starts_with("eyJ") && word.contains('.');
    word.len() >= SHORTEST_TOKEN
        && (PREFIXES.iter().any(|prefix| word.starts_with(prefix)) || is_web_token())
}
