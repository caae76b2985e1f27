//! The ways in which states and plans have named a provider.

use crate::model::{InstanceKey, ProviderRef};

/// Reads `a.west`, `module.m.provider.a.west`, `provider["host/space/a"].west["key"]` or `host/space/a`.
pub fn parse(text: &str, type_name: &str) -> ProviderRef {
    let (module, text) = split_module(text);
    let quoted = text
        .strip_prefix("provider[\"")
        .and_then(|rest| rest.split_once("\"]"));
    let (source, alias) = match quoted {
        Some((source, alias)) => (source, alias.trim_start_matches('.')),
        None if text.contains('/') => (text, ""),
        None => {
            let text = text.strip_prefix("provider.").unwrap_or(text);
            text.split_once('.').unwrap_or((text, ""))
        }
    };
    let (alias, key) = alias.split_at(alias.find('[').unwrap_or(alias.len()));
    let name = match source.rsplit('/').next() {
        Some("") | None => type_name.split('_').next().unwrap_or_default(),
        Some(name) => name,
    };
    ProviderRef {
        name: name.into(),
        module: module.parse().unwrap_or_default(),
        alias: Some(alias.into()).filter(|_| !alias.is_empty()),
        key: InstanceKey::scan(key).map(|(key, _)| key),
    }
}

/// The modules that hold provider blocks have no instance keys.
fn split_module(text: &str) -> (&str, &str) {
    let mut rest = text;
    while let Some((_, after)) = rest
        .strip_prefix("module.")
        .and_then(|name| name.split_once('.'))
    {
        rest = after;
    }
    (text[..text.len() - rest.len()].trim_end_matches('.'), rest)
}

pub fn is_opentofu(text: &str) -> bool {
    text.contains("opentofu")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_name_module_and_alias() {
        for (text, modules, alias) in [
            ("", 0, None),
            ("acme.west", 0, Some("west")),
            ("module.provider.provider.acme", 1, None),
            (
                r#"module.a.module.b.provider["example.com/x/acme"].west"#,
                2,
                Some("west"),
            ),
            (
                r#"provider["example.com/x/acme"].west["eu.1"]"#,
                0,
                Some("west"),
            ),
            ("example.com/x/acme", 0, None),
        ] {
            let parsed = parse(text, "acme_thing");
            assert_eq!(
                (
                    parsed.name.as_str(),
                    parsed.module.0.len(),
                    parsed.alias.as_deref()
                ),
                ("acme", modules, alias)
            );
            assert_eq!(parsed.key.is_some(), text.contains("eu.1"));
        }
    }
}
