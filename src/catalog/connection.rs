//! Which settings of a provider tell one server or account from another.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use serde::Deserialize;

use super::Catalog;
use super::entry::OneOrMore;
use crate::model::{Connection, ProviderBlock, Value};

const USUAL_BOUNDARIES: [&str; 3] = ["account_id", "project", "region"];

/// docs/catalogue.md describes each key.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ConnectionEntry {
    pub provider: OneOrMore<String>,
    within: Option<String>,
    site: OneOrMore<String>,
    login: OneOrMore<String>,
    defaults: OneOrMore<String>,
    files: OneOrMore<String>,
    ignores: OneOrMore<String>,
    variables: BTreeMap<String, OneOrMore<String>>,
    unset: BTreeMap<String, String>,
    account: Option<String>,
    account_in: OneOrMore<String>,
    boundaries: Option<Vec<String>>,
    pub source: Option<String>,
}

/// The values of each setting, by its dotted path. `None` is a value that is not known.
type Settings<'s> = BTreeMap<String, Vec<Option<&'s str>>>;

impl Catalog {
    /// Without `block`, where only a state is at hand, nothing is known of the settings.
    pub fn connection(
        &self,
        provider: &str,
        block: Option<&ProviderBlock>,
        environment: &BTreeMap<String, String>,
    ) -> Connection {
        let is_for_provider =
            |entry: &&ConnectionEntry| entry.provider.0.iter().any(|name| name == provider);
        let general = ConnectionEntry::default();
        let entry = self
            .connections
            .iter()
            .rfind(is_for_provider)
            .unwrap_or(&general);
        let usual = || USUAL_BOUNDARIES.map(String::from).into();
        let mut connection = Connection {
            family: entry
                .provider
                .0
                .first()
                .map_or(provider, String::as_str)
                .into(),
            defaults: entry
                .defaults
                .0
                .iter()
                .map(|name| (name.clone(), None))
                .collect(),
            account_attribute: entry.account.clone(),
            boundaries: entry.boundaries.clone().unwrap_or_else(usual),
            ..Connection::default()
        };
        let Some(block) = block.filter(|block| !block.lost && block.unparsed.is_empty()) else {
            return connection;
        };
        let mut settings = entry.written(block);
        if settings.contains_key("") {
            return connection;
        }
        for (name, default) in &mut connection.defaults {
            *default = settings
                .remove(name)
                .and_then(|values| values[0].map(String::from));
        }
        entry.complete(&mut settings, environment);
        connection.account = entry.account_of(&settings).map(String::from);
        connection.site = entry.site_of(&settings);
        connection.names_login = entry.names_login(&settings);
        let is_known = settings.values().flatten().all(Option::is_some);
        connection.settings = is_known.then(|| hash(&settings));
        connection
    }
}

impl ConnectionEntry {
    pub(super) fn mistake(&self) -> Option<&'static str> {
        self.provider
            .0
            .is_empty()
            .then_some("a connection entry needs a `provider`")
    }

    /// What the block sets. A `within` that is unknown as a whole has the empty path.
    fn written<'s>(&self, block: &'s ProviderBlock) -> Settings<'s> {
        let mut settings = Settings::new();
        match self
            .within
            .as_deref()
            .and_then(|name| block.arguments.get(name))
        {
            Some(inner) => add_leaves(&mut settings, String::new(), inner),
            None => {
                for (name, value) in &block.arguments {
                    add_leaves(&mut settings, name.to_string(), value);
                }
            }
        }
        settings.retain(|path, _| {
            !self
                .ignores
                .0
                .iter()
                .any(|name| path.split('.').next() == Some(name))
        });
        settings
    }

    /// Fills in what the block leaves to the environment, or to the provider.
    fn complete<'s>(
        &'s self,
        settings: &mut Settings<'s>,
        environment: &'s BTreeMap<String, String>,
    ) {
        let from_variables = self.variables.iter().filter_map(|(name, variables)| {
            let mut values = variables
                .0
                .iter()
                .filter_map(|variable| environment.get(variable));
            Some((name, values.find(|value| !value.is_empty())?))
        });
        for (name, value) in from_variables.chain(&self.unset) {
            settings
                .entry(name.clone())
                .or_insert_with(|| vec![Some(value)]);
        }
    }

    fn names_login(&self, settings: &Settings<'_>) -> bool {
        let is_general = self.provider.0.is_empty();
        let has_login = self.login.0.iter().any(|name| settings.contains_key(name));
        let mut files = self
            .files
            .0
            .iter()
            .filter_map(|name| settings.get(name))
            .flatten()
            .flatten();
        let has_relative_file =
            files.any(|file| !file.starts_with('~') && !Path::new(file).has_root());
        (has_login || is_general && !settings.is_empty()) && !has_relative_file
    }

    fn account_of<'s>(&self, settings: &Settings<'s>) -> Option<&'s str> {
        self.account_in
            .0
            .iter()
            .find_map(|name| match settings.get(name)?[..] {
                [Some(only)] if only.starts_with("arn:") => only.split(':').nth(4),
                [only] => only,
                _ => None,
            })
    }

    fn site_of(&self, settings: &Settings<'_>) -> Option<u64> {
        let part = |name: &String| {
            let text = settings.get(name)?[0]?.to_lowercase();
            let without_scheme = text.split_once("://").map_or(&*text, |(_, rest)| rest);
            Some(
                without_scheme
                    .trim_end_matches('/')
                    .trim_end_matches(":443")
                    .to_owned(),
            )
        };
        let parts: Vec<_> = self.site.0.iter().map(part).collect::<Option<_>>()?;
        (!parts.is_empty()).then(|| hash(&parts))
    }
}

/// Indexes are left out, so that a nested block and an object with the same members agree.
fn add_leaves<'s>(settings: &mut Settings<'s>, path: String, value: &'s Value) {
    match value {
        Value::List(_) => {
            for item in value.items() {
                add_leaves(settings, path.clone(), item);
            }
        }
        Value::Map(_) => {
            for (name, member) in value.entries() {
                let dot = if path.is_empty() { "" } else { "." };
                add_leaves(settings, format!("{path}{dot}{name}"), member);
            }
        }
        Value::Unknown => settings.entry(path).or_default().push(None),
        _ if value.text().is_empty() => {}
        _ => settings.entry(path).or_default().push(Some(value.text())),
    }
}

fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
