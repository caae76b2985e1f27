use std::fmt;

use serde::Deserialize;

/// Text in which only `*` is special, since addresses hold brackets and dots.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(transparent)]
pub struct Pattern(String);

impl Pattern {
    pub fn matches(&self, text: &str) -> bool {
        let mut parts = self.0.split('*');
        let Some(rest) = parts.next().and_then(|first| text.strip_prefix(first)) else {
            return false;
        };
        let Some(last) = parts.next_back() else {
            return rest.is_empty();
        };
        parts
            .try_fold(rest, |rest, part| {
                rest.split_once(part).map(|(_, after)| after)
            })
            .is_some_and(|rest| rest.ends_with(last))
    }

    /// Whether it matches an address or attribute path, or something that contains it: `module.a` covers
    /// `module.a[0].x.y`, and `rule` covers `rule[1].port`.
    pub fn covers(&self, path: &str) -> bool {
        self.matches(path)
            || path
                .match_indices(['.', '['])
                .any(|(end, _)| self.matches(&path[..end]))
    }
}

impl From<&str> for Pattern {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_star_is_special() {
        assert!(Pattern::from("a.b[*]").matches("a.b[10]"));
        assert!(Pattern::from("*a*a").matches("aa"));
        assert!(!Pattern::from("a*a").matches("a"));
        assert!(!Pattern::from("a.b").matches("axb"));
    }

    #[test]
    fn covering_stops_at_a_boundary() {
        assert!(Pattern::from("module.web").covers("module.web[0].a.b"));
        assert!(!Pattern::from("module.web").covers("module.website.a.b"));
    }
}
