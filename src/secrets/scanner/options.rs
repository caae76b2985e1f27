//! A secret that follows its name after a space: on a command line, or in a directive such as `requirepass X`.

use super::names::is_in_name;
use super::{
    Hit, SecretNames, Span, TextKind, is_in_word, is_quote, lines, run_end, runs, word_at,
};

/// Options that take `user:password`.
pub const LOGIN_OPTIONS: [&str; 5] = ["-u", "--user", "-U", "--proxy-user", "--auth"];

/// Short options that take a password, each after a word that shows it. Elsewhere `-p` is a port or a parent.
const SHORT_OPTIONS: [(&str, &str); 8] = [
    ("login", "-p"),
    ("mysql", "-p"),
    ("mariadb", "-p"),
    ("mongo", "-p"),
    ("sshpass", "-p"),
    ("sqlcmd", "-P"),
    ("redis-cli", "-a"),
    ("ldap", "-w"),
];

/// A line with one of these gives a password, in a place that only its program knows.
const PASSWORD_COMMANDS: [&str; 9] = [
    "chpasswd",
    "htpasswd ",
    "passwd --stdin",
    "password-stdin",
    "convertto-securestring",
    "identified by",
    "identified with",
    "--from-literal",
    "vault login",
];

pub fn find(text: &str, kind: TextKind, names: &SecretNames) -> Vec<Hit> {
    let mut hits = on_command_lines(text, names);
    if kind == TextKind::Value {
        hits.extend(lines(text).filter_map(|(start, line)| {
            let lower_case = line.to_ascii_lowercase();
            let gives_password = PASSWORD_COMMANDS.iter().any(|it| lower_case.contains(it));
            let value = match gives_password {
                true => run_end(line, 0, char::is_whitespace)..line.len(),
                false => directive(line, names)?,
            };
            Some(Hit::likely(start + value.start..start + value.end))
        }));
    }
    hits
}

fn on_command_lines(text: &str, names: &SecretNames) -> Vec<Hit> {
    let mut hits: Vec<Hit> = Vec::new();
    let mut short_option = None;
    let mut previous_end = 0;
    for span in runs(text, is_in_word) {
        let word = text[span.clone()].trim_end_matches('\\');
        let is_new_command =
            text[previous_end..span.start].contains('\n') && !text[..previous_end].ends_with('\\');
        previous_end = span.end;
        let program = word.rsplit('/').next().unwrap_or_default();
        let named = SHORT_OPTIONS
            .iter()
            .find(|(name, _)| program.starts_with(name));
        let earlier = short_option.filter(|_| !is_new_command);
        short_option = named.map(|(_, option)| *option).or(earlier);

        let is_covered = hits.last().is_some_and(|hit| hit.span.end > span.start);
        if is_covered || !word.starts_with('-') {
            continue;
        }
        let short = short_option.filter(|option| word.starts_with(option));
        let login = LOGIN_OPTIONS.iter().find(|option| {
            let attached = word.strip_prefix(**option);
            attached
                .is_some_and(|rest| option.len() == 2 || rest.is_empty() || rest.starts_with('='))
        });
        // Short options may be run together, as in `curl -sSu`.
        let is_cluster =
            word.ends_with('u') && word[1..].chars().all(|it| it.is_ascii_alphabetic());
        let login = login.copied().or(is_cluster.then_some(word));
        if names.is_secret_option(word) {
            hits.extend(argument(text, span.start + word.len()).map(Hit::sure));
        } else if let Some(option) = short {
            hits.extend(argument(text, span.start + option.len()).map(Hit::sure));
        } else if let Some(option) = login {
            let user_and_password = argument(text, span.start + option.len());
            let has_password = |it: &Span| text[it.clone()].contains(':');
            hits.extend(user_and_password.filter(has_password).map(|login| {
                Hit {
                    secret: text[login.clone()]
                        .find(':')
                        .map(|at| login.start + at + 1..login.end),
                    span: login,
                }
            }));
        }
    }
    hits
}

/// The value of the option that ends at `end`: attached, the next word, or the next element of a list.
fn argument(text: &str, end: usize) -> Option<Span> {
    let closed = run_end(text, end, |letter| is_quote(letter) || letter == '\\');
    let is_element = text[closed..].starts_with([',', '\n', '\r']);
    let mut start = run_end(text, if is_element { closed } else { end }, |letter| {
        letter.is_whitespace() || ",=".contains(letter)
    });
    for filler in ["\\\n", "\\\r\n", "- "] {
        if text[start..].starts_with(filler) {
            start = run_end(text, start + filler.len(), char::is_whitespace);
        }
    }
    let rest = &text[start..];
    let closes_quote = start == end && rest.starts_with('`');
    let is_missing = rest.starts_with("--") || rest == "\\" || closes_quote;
    (!is_missing).then(|| word_at(text, start))
}

/// The last word of a line, where the one before it is a secret name and no word of a sentence.
fn directive(line: &str, names: &SecretNames) -> Option<Span> {
    let last = line.trim_end_matches(';');
    let value_start = match last.chars().next_back().filter(|it| is_quote(*it)) {
        Some(quote) => last[..last.len() - 1].rfind(quote)?,
        None => last.rfind([' ', '\t'])? + 1,
    };
    let mut earlier = line[..value_start].split_whitespace().rev();
    let name = earlier.next().filter(|it| it.chars().all(is_in_name))?;
    let is_in_sentence = name.chars().all(|letter| letter.is_ascii_lowercase())
        && earlier.clone().next().is_some()
        && !earlier.any(|word| ["login", "set"].contains(&word));
    let is_value = !line[value_start..].starts_with(['{', '=', '\\']);
    (is_value && !is_in_sentence && names.is_secret(name)).then_some(value_start..line.len())
}
