//! Facts about resource types, as data: the built-in files and users' own share one format.

mod connection;
mod entry;
mod refusal;
mod schema;
mod type_entry;
mod versions;

use std::collections::BTreeSet;
use std::path::Path;

use connection::ConnectionEntry;
pub use entry::{
    AttributeEntry, Drift, Grammar, Normaliser, Order, ProviderEntry, Read, ReferenceEntry, Stores,
    Update,
};
use refusal::{LockEntry, ProtectionEntry};
use schema::Applicable;
pub use schema::{ConditionScope, Facts, SchemaNode};
use toml::Spanned;
pub use type_entry::{DataEntry, OwnersEntry, SingletonEntry};
pub use versions::{Holds, Versions};

use crate::error::{Error, Result};
use crate::files;
use crate::model::Pattern;
use crate::model::{Resource, Value};

/// Each file, after the start that all its types share. A run parses only the files that it has types for.
const BUILT_IN: &[(&str, &str)] = &[
    ("", include_str!("facts/general.toml")),
    ("", include_str!("facts/connections.toml")),
    ("apigee_", include_str!("facts/apigee.toml")),
    ("aws_", include_str!("facts/aws.toml")),
    ("aws_", include_str!("facts/aws_blockers.toml")),
    ("aws_", include_str!("facts/aws_owners.toml")),
    ("aws_", include_str!("facts/aws_types.toml")),
    ("azurerm_", include_str!("facts/azure.toml")),
    ("azurerm_", include_str!("facts/azure_types.toml")),
    ("cloudflare_", include_str!("facts/cloudflare.toml")),
    ("digitalocean_", include_str!("facts/digitalocean.toml")),
    (
        "digitalocean_",
        include_str!("facts/digitalocean_services.toml"),
    ),
    (
        "digitalocean_",
        include_str!("facts/digitalocean_types.toml"),
    ),
    ("github_", include_str!("facts/github.toml")),
    ("google_", include_str!("facts/google.toml")),
    ("google_", include_str!("facts/google_iam.toml")),
    ("google_", include_str!("facts/google_types.toml")),
    ("google_apigee_", include_str!("facts/google_apigee.toml")),
    ("kubernetes_", include_str!("facts/kubernetes.toml")),
    ("oneandone_", include_str!("facts/oneandone.toml")),
    ("opc_", include_str!("facts/opc.toml")),
    ("postgresql_", include_str!("facts/postgresql.toml")),
    ("vault_", include_str!("facts/vault.toml")),
    ("vcd_", include_str!("facts/vcd.toml")),
    ("vcd_", include_str!("facts/vcd_nsxt.toml")),
];

const HELP: &str = "see docs/catalogue.md for the format";

#[derive(Debug, Default)]
pub struct Catalog {
    providers: Vec<ProviderEntry>,
    attributes: Vec<AttributeEntry>,
    references: Vec<ReferenceEntry>,
    data: Vec<DataEntry>,
    owners: Vec<OwnersEntry>,
    singletons: Vec<SingletonEntry>,
    connections: Vec<ConnectionEntry>,
    protections: Vec<ProtectionEntry>,
    locks: Vec<LockEntry>,
}

impl Catalog {
    pub fn complete() -> Result<Self> {
        Self::built_in(|_| true)
    }

    pub fn for_types(types: &BTreeSet<&str>) -> Result<Self> {
        Self::built_in(|start| start.is_empty() || types.iter().any(|name| name.starts_with(start)))
    }

    fn built_in(is_wanted: impl Fn(&str) -> bool) -> Result<Self> {
        let mut catalog = Self::default();
        for (start, text) in BUILT_IN.iter().filter(|(start, _)| is_wanted(start)) {
            let file = catalog.add(&format!("the catalogue of {start}*"), text)?;
            catalog.providers.extend(file);
        }
        Ok(catalog)
    }

    pub fn add_file(&mut self, path: &Path) -> Result<()> {
        let name = files::display(path);
        match self.add(&name, &files::read(path)?)?.is_empty() {
            true => Ok(()),
            false => Err(Error::new(
                name,
                "`[[provider]]` needs an API client, so it is for built-in files only",
                HELP,
            )),
        }
    }

    /// Adds a file's facts, and gives back its providers.
    pub fn add(&mut self, name: &str, text: &str) -> Result<Vec<ProviderEntry>> {
        let file: entry::File = files::parse_toml(name, text, HELP)?;
        let mistake = first_mistake(&file.attribute, AttributeEntry::mistake)
            .or_else(|| first_mistake(&file.reference, ReferenceEntry::mistake))
            .or_else(|| first_mistake(&file.connection, ConnectionEntry::mistake))
            .or_else(|| first_mistake(&file.owners, OwnersEntry::mistake))
            .or_else(|| first_mistake(&file.singleton, SingletonEntry::mistake));
        if let Some((offset, mistake)) = mistake {
            let (line, column) = files::line_and_column(text, offset);
            return Err(Error::new(
                format_args!("{name}:{line}:{column}"),
                mistake,
                HELP,
            ));
        }
        self.attributes
            .extend(file.attribute.into_iter().map(Spanned::into_inner));
        self.references
            .extend(file.reference.into_iter().map(Spanned::into_inner));
        self.data.extend(file.data);
        self.owners
            .extend(file.owners.into_iter().map(Spanned::into_inner));
        self.singletons
            .extend(file.singleton.into_iter().map(Spanned::into_inner));
        self.connections
            .extend(file.connection.into_iter().map(Spanned::into_inner));
        self.protections.extend(file.protection);
        self.locks.extend(file.lock);
        Ok(file.provider)
    }

    pub fn providers(&self) -> &[ProviderEntry] {
        &self.providers
    }

    /// Whether a client reads this type live. The catalogue then knows its schema well enough to predict a plan.
    pub fn is_audited(&self, provider: &str, type_name: &str) -> bool {
        let entries = self
            .providers
            .iter()
            .filter(|entry| entry.name == provider.trim_end_matches("-beta"));
        entries
            .flat_map(|entry| &entry.audited)
            .any(|audited| audited == type_name)
    }

    /// The names that are secret, or are not, in every type. Of those that match, the last decides.
    pub fn secret_names(&self) -> impl Iterator<Item = (Pattern, bool)> {
        let is_general = |entry: &&AttributeEntry| entry.types.matches("") && entry.when.is_empty();
        self.attributes.iter().filter(is_general).flat_map(|entry| {
            let names = entry.name.0.iter();
            names.filter_map(|name| Some((name.clone(), entry.secret?)))
        })
    }

    /// The place of a whole resource.
    pub fn schema(&self, type_name: &str, versions: &Versions) -> SchemaNode<'_> {
        let applicable = self
            .attributes
            .iter()
            .filter(|entry| entry.types.matches(type_name))
            .filter_map(|entry| {
                let holds = entry
                    .versions
                    .as_ref()
                    .map_or(Holds::Yes, |requirement| versions.satisfy(requirement));
                (holds != Holds::No).then_some(Applicable {
                    entry,
                    uncertain: holds == Holds::Perhaps,
                })
            });
        SchemaNode::root(applicable.collect())
    }

    /// The ways in which a type may refer to another. A later `dies = false` withdraws those before it.
    pub fn references<'c>(
        &'c self,
        child: &str,
    ) -> impl Fn(&str) -> Vec<&'c ReferenceEntry> + use<'c> {
        let own: Vec<_> = self
            .references
            .iter()
            .rev()
            .filter(|entry| entry.types.matches(child))
            .collect();
        move |parent| {
            let entries = own
                .iter()
                .copied()
                .filter(|entry| entry.parent.matches(parent));
            let mut withdrawn = false;
            entries
                .take_while(|entry| !std::mem::replace(&mut withdrawn, entry.dies == Some(false)))
                .collect()
        }
    }

    /// What an object of the type holds that a replacement does not bring back: "its objects".
    pub fn data_in(&self, type_name: &str, object: &Value) -> Option<&str> {
        let applies = |entry: &&DataEntry| {
            entry.types.matches(type_name)
                && entry.when.hold(object, object)
                && !entry.unless.rule_out(object, object)
        };
        self.data.iter().rfind(applies)?.holds.as_deref()
    }

    /// The attributes of a type that other types manage too.
    pub fn owners_of(&self, type_name: &str) -> impl Iterator<Item = &OwnersEntry> {
        self.owners
            .iter()
            .filter(move |entry| entry.types.matches(type_name))
    }

    /// The paths that name the parent, where it can have only one object of the type.
    pub fn singleton_per(&self, type_name: &str) -> Option<&[String]> {
        let entry = self
            .singletons
            .iter()
            .rfind(|entry| entry.types.matches(type_name))?;
        Some(&entry.per.0)
    }

    /// The references of a type that hold a name.
    pub fn names_in(&self, child: &str) -> Vec<&ReferenceEntry> {
        self.references
            .iter()
            .filter(|entry| entry.by_name.is_some() && entry.types.matches(child))
            .collect()
    }

    /// Narrows `versions` by the attributes that the provider wrote into the state.
    pub fn date(&self, provider: &str, resources: &[&Resource], versions: Versions) -> Versions {
        let hints = self
            .providers
            .iter()
            .filter(|entry| entry.name == provider)
            .flat_map(|entry| &entry.hints);
        hints.fold(versions, |versions, hint| {
            let (parent, name) = hint.path.rsplit_once('.').unwrap_or(("", &hint.path));
            let of_type = resources
                .iter()
                .filter(|resource| resource.type_name() == hint.type_name);
            match of_type
                .flat_map(|resource| values_at(&resource.attributes, parent))
                .next()
            {
                Some(block) if block.get(name).is_some() => {
                    versions.narrow(Versions::since(&hint.since))
                }
                Some(_) => versions.narrow(Versions::before(&hint.since)),
                None => versions,
            }
        })
    }
}

/// Where the first faulty entry begins, and what is wrong with it.
fn first_mistake<T>(
    entries: &[Spanned<T>],
    mistake: fn(&T) -> Option<&'static str>,
) -> Option<(usize, &'static str)> {
    entries
        .iter()
        .find_map(|entry| Some((entry.span().start, mistake(entry.get_ref())?)))
}

/// Every value at a dotted path, through any lists on the way or at its end.
pub fn values_at<'v>(value: &'v Value, path: &str) -> Vec<&'v Value> {
    path.split('.')
        .filter(|key| !key.is_empty())
        .fold(vec![value], |values, key| {
            values
                .into_iter()
                .filter_map(|value| value.get(key))
                .flat_map(Value::members)
                .collect()
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value;

    #[test]
    fn every_built_in_entry_names_its_source_and_lies_in_the_right_file() {
        for (start, text) in BUILT_IN {
            let mut catalog = Catalog::default();
            catalog.add(start, text).unwrap();
            let attributes = catalog
                .attributes
                .iter()
                .map(|entry| (&entry.types, &entry.source));
            let references = catalog
                .references
                .iter()
                .map(|entry| (&entry.types, &entry.source));
            let data = catalog
                .data
                .iter()
                .map(|entry| (&entry.types, &entry.source));
            let owners = catalog
                .owners
                .iter()
                .map(|entry| (&entry.types, &entry.source));
            let singletons = catalog
                .singletons
                .iter()
                .map(|entry| (&entry.types, &entry.source));
            let protections = catalog
                .protections
                .iter()
                .map(|entry| (&entry.types, &entry.source));
            let locks = catalog
                .locks
                .iter()
                .map(|entry| (&entry.types, &entry.source));
            assert!(
                catalog
                    .connections
                    .iter()
                    .all(|entry| entry.source.is_some())
            );
            for (types, source) in attributes
                .chain(references)
                .chain(data)
                .chain(owners)
                .chain(singletons)
                .chain(protections)
                .chain(locks)
            {
                assert!(source.is_some(), "{types:?} has no source");
                assert!(
                    types
                        .0
                        .iter()
                        .all(|name| name.to_string().starts_with(start)),
                    "{types:?} is not {start}*"
                );
            }
        }
    }

    fn with(text: &str) -> Catalog {
        let mut catalog = Catalog::complete().unwrap();
        catalog.add("own.toml", text).unwrap();
        catalog
    }

    #[test]
    fn a_later_entry_replaces_only_the_keys_that_it_sets() {
        let catalog = with(
            r#"attribute = [{ type = "a_*", path = "hosts", order = "set", equal = ["case"] },
                            { type = "a_b", name = "hosts", order = "significant", when = { kind = "x*" } }]"#,
        );
        let facts = |resource| {
            catalog
                .schema("a_b", &Versions::default())
                .at(&"hosts".into(), &resource)
                .facts
        };
        assert_eq!(
            facts(value!({"kind": "xy"})).order,
            Some(Order::Significant)
        );
        assert_eq!(facts(value!({"kind": "xy"})).equal, [Normaliser::Case]);
        assert_eq!(facts(value!({"kind": "y"})).order, Some(Order::Set));
    }

    #[test]
    fn a_user_can_withdraw_a_containment() {
        let pair = ("google_sql_user", "google_sql_database_instance");
        let dies = |catalog: Catalog| {
            catalog.references(pair.0)(pair.1)
                .iter()
                .any(|entry| entry.dies == Some(true))
        };
        assert!(dies(with("")));
        assert!(!dies(with(&format!(
            "[[reference]]\ntype = {:?}\nparent = {:?}\ndies = false",
            pair.0, pair.1
        ))));
    }

    #[test]
    fn a_mistake_is_shown_at_its_line() {
        for (text, subject) in [
            (
                "[[attribute]]\ntype = 'a'\npath = 'b'\nequal = ['cases']",
                "own.toml:4:",
            ),
            ("[[attribute]]\ntype = 'a'\npth = 'b'", "own.toml:3:"),
            ("\n[[attribute]]\ntype = 'a'", "own.toml:2:"),
        ] {
            let error = Catalog::default().add("own.toml", text).unwrap_err();
            assert!(error.subject.starts_with(subject), "{error}");
        }
    }
}
