use std::fmt;

use serde::Deserialize;

/// Text in which only `*` is special, since addresses hold brackets and dots.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub struct Pattern {
    /// The text before, between and after the stars.
    parts: Vec<String>,
}

impl Pattern {
    pub fn matches(&self, text: &str) -> bool {
        let [first, inner @ .., last] = self.parts.as_slice() else {
            return self.parts == [text];
        };
        let middle = text
            .strip_prefix(first.as_str())
            .and_then(|rest| rest.strip_suffix(last.as_str()));
        let past_inner = |middle| {
            inner
                .iter()
                .try_fold(middle, |rest, part| after(rest, part))
        };
        middle.and_then(past_inner).is_some()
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

fn after<'t>(text: &'t str, part: &str) -> Option<&'t str> {
    // Most texts lack the part, which `contains` finds out much faster.
    if !text.contains(part) {
        return None;
    }
    Some(text.split_once(part)?.1)
}

impl From<&str> for Pattern {
    fn from(text: &str) -> Self {
        let parts = text.split('*').map(str::to_owned).collect();
        Self { parts }
    }
}

impl From<String> for Pattern {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.parts.join("*"))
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
        assert!(!Pattern::from("*a*b*").matches("ba"));
        assert_eq!(Pattern::from("*a**b").to_string(), "*a**b");
    }

    #[test]
    fn covering_stops_at_a_boundary() {
        assert!(Pattern::from("module.web").covers("module.web[0].a.b"));
        assert!(!Pattern::from("module.web").covers("module.website.a.b"));
    }
}
