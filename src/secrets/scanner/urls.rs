//! The parts of a URL that carry credentials, and `user:password@host`.

use super::{Hit, Span, TextKind, is_in_word, runs};

/// What stands before the colon of a principal, such as `user:ann@example.com`.
const PRINCIPAL_KINDS: [&str; 7] = [
    "user",
    "group",
    "serviceaccount",
    "deleted",
    "mailto",
    "sip",
    "email",
];
/// A webhook's path has words too, which are shorter than its token.
const SHORTEST_PATH_TOKEN: usize = 16;
const LONGEST_PASSWORD: usize = 200;

pub fn find(text: &str, kind: TextKind) -> Vec<Hit> {
    let mut hits = Vec::new();
    if !text.contains(['@', '?', '#']) && !text.contains("://") {
        return hits;
    }
    // A single quote may stand in a password.
    for span in runs(text, |letter| is_in_word(letter) || letter == '\'') {
        let word = &text[span.clone()];
        let mut found = match word.contains("://") {
            true => in_urls(word),
            false => Vec::from_iter(without_scheme(word)),
        };
        // A sentence quotes values that are masked already, and tfaudit's own requests, whose queries say what was asked.
        if let (TextKind::Value, Some(slash)) = (kind, word.find('/')) {
            found.extend(query_values(word, slash).map(Hit::likely));
        }
        hits.extend(spaced_password(text, span.clone()).map(Hit::likely));
        let moved = |inner: Span| span.start + inner.start..span.start + inner.end;
        hits.extend(found.into_iter().map(|hit| Hit {
            span: moved(hit.span),
            secret: hit.secret.map(moved),
        }));
    }
    hits
}

fn in_urls(word: &str) -> Vec<Hit> {
    let mut hits = Vec::new();
    let mut url_start = word.find("://").unwrap_or_default() + "://".len();
    for url in word.split("://").skip(1) {
        let host_start = match user_information(url) {
            Some(end) => {
                let password = url[..end]
                    .find(':')
                    .map(|at| url_start + at + 1..url_start + end);
                let span = url_start..url_start + end;
                hits.push(Hit {
                    span,
                    secret: password,
                });
                end + 1
            }
            None => 0,
        };
        let moved =
            |span: Span| url_start + host_start + span.start..url_start + host_start + span.end;
        hits.extend(path_token(&url[host_start..]).map(moved).map(Hit::likely));
        url_start += url.len() + "://".len();
    }
    hits
}

/// A URL that seems to end inside its password goes on to the next `@`.
fn spaced_password(text: &str, word: Span) -> Option<Span> {
    let (_, authority) = text[word.clone()].rsplit_once("://")?;
    let (_, password) = authority.split_once(':')?;
    if authority.contains(['@', '/', '[']) || is_port(password.trim_end_matches([',', '.', ')'])) {
        return None;
    }
    let line = &text[word.end..text.floor_char_boundary(word.end + LONGEST_PASSWORD)];
    let at = line.lines().next()?.find('@')?;
    Some(word.end - authority.len()..word.end + at)
}

fn is_port(text: &str) -> bool {
    text.parse::<u16>().is_ok()
}

/// Its length. People leave `/`, `?` and `@` in a password unescaped, so after a colon that starts no port, any `@` counts.
fn user_information(url: &str) -> Option<usize> {
    let authority = &url[..url.find(['/', '?', '#']).unwrap_or(url.len())];
    let may_be_cut = authority.split_once(':').is_some_and(|(before, after)| {
        let is_host = before.contains('.') && is_port(after) || before.starts_with('[');
        !is_host
    });
    if may_be_cut { url } else { authority }.rfind('@')
}

/// Whoever knows the path of a webhook or a bot can post to it.
fn path_token(url: &str) -> Option<Span> {
    let end = url.find(['?', '#']).unwrap_or(url.len());
    let (host, path) = url[..end].split_once('/')?;
    let is_bot = path.starts_with("bot") && path.contains(':');
    if host.contains("hook") || is_bot {
        return Some(host.len() + 1..end);
    }
    let is_long = |segment: &str| segment.len() >= SHORTEST_PATH_TOKEN;
    let hook = url[..end].find("hook")?;
    let start = hook + url[hook..end].find('/')? + 1;
    url[start..end]
        .split('/')
        .any(is_long)
        .then_some(start..end)
}

/// Also those of a fragment, where OAuth puts its tokens. A part with no name is a value.
fn query_values(word: &str, start: usize) -> impl Iterator<Item = Span> {
    let mark = word[start..].find('?').or_else(|| {
        let at = word[start..].find('#')?;
        word[start + at..].contains('=').then_some(at)
    });
    let query_start = mark.map_or(word.len(), |at| start + at + 1);
    let query = word[query_start..].trim_end_matches(['\'', '\\']);
    runs(query, |letter| letter != '&').map(move |part| {
        let text = &query[part.clone()];
        let name_length = text.trim_end_matches('=').find('=').map_or(0, |at| at + 1);
        query_start + part.start + name_length..query_start + part.end
    })
}

fn without_scheme(word: &str) -> Option<Hit> {
    let at = word.rfind('@')?;
    let host = &word[at + 1..];
    let (before, password) = word[..at].split_once(':')?;
    let user = before
        .rsplit(['=', '[', '(', ',', '\''])
        .next()
        .unwrap_or_default();
    let domain = host.split("?uid=").next().unwrap_or_default();
    let is_principal = PRINCIPAL_KINDS.contains(&user.to_ascii_lowercase().as_str())
        && domain.contains('.')
        && !domain.contains(['/', '('])
        && (!domain.contains(':') || domain.contains(','));
    let is_path = password.starts_with('/') || password.contains(":/");
    let is_name = user == "arn" || host.starts_with("sha256:") || is_path && !host.contains('(');
    let is_login = !host.is_empty() && !is_principal && !is_name;
    is_login.then(|| Hit::sure(before.len() + 1..at))
}
