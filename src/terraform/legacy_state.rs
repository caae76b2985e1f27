//! State formats 1 to 3: Terraform up to 0.11.

use std::collections::BTreeMap;

use compact_str::CompactString;
use serde::Deserialize;

use super::json::Json;
use super::{State, flatmap, provider_ref};
use crate::error::Result;
use crate::model::{Address, InstanceKey, Mode, ModulePath, ModuleStep, Resource, Value};

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    terraform_version: Value,
    modules: Vec<Module>,
}

#[derive(Deserialize)]
struct Module {
    #[serde(default)]
    path: Vec<CompactString>,
    #[serde(default)]
    outputs: Value,
    resources: Option<BTreeMap<String, Entry>>,
}

#[derive(Deserialize)]
struct Entry {
    provider: Option<String>,
    depends_on: Option<Vec<String>>,
    primary: Option<Object>,
    /// Format 1 keeps tainted objects beside the primary one.
    tainted: Option<Vec<Object>>,
    deposed: Option<Vec<Object>>,
}

#[derive(Deserialize)]
struct Object {
    #[serde(default)]
    id: Value,
    attributes: Option<BTreeMap<String, Value>>,
    #[serde(default)]
    meta: Value,
    #[serde(default)]
    tainted: bool,
}

pub(super) fn read(json: &Json<'_>) -> Result<State> {
    let (mut objects, mut secrets) = (Vec::new(), Vec::new());
    let file: File = json.parse()?;
    for module in file.modules {
        let sensitive = module
            .outputs
            .children()
            .filter(|output| output["sensitive"].is_true());
        secrets.extend(sensitive.map(|output| output["value"].clone()));
        let path = ModulePath(
            module
                .path
                .into_iter()
                .skip(1)
                .map(|name| ModuleStep { name, key: None })
                .collect(),
        );
        for (key, entry) in module.resources.into_iter().flatten() {
            let bad_key = || json.damaged(format_args!("`{key}` is not the key of a resource"));
            objects.extend(entry.into_resource(address(&path, &key).ok_or_else(bad_key)?));
        }
    }
    objects.sort_by(|a, b| a.address.cmp(&b.address));
    // Terraform has signed its states since 0.7.
    let written_by = Some(
        file.terraform_version
            .text()
            .parse()
            .unwrap_or(semver::Version::new(0, 6, 0)),
    );
    Ok(State {
        secrets,
        names_aliases: true,
        written_by,
        ..State::of(objects, json)?
    })
}

impl Entry {
    fn into_resource(self, address: Address) -> Option<Resource> {
        let tainted = self.tainted.into_iter().flatten().map(|object| Object {
            tainted: true,
            ..object
        });
        let current = self.primary.into_iter().chain(tainted).next();
        let deposed = current.is_none();
        let object = current.or_else(|| self.deposed.into_iter().flatten().next())?;
        let mut attributes = object.attributes.unwrap_or_default();
        attributes.entry("id".to_owned()).or_insert(object.id);
        let dependencies = self.depends_on.iter().flatten();
        let dependencies = dependencies
            .filter_map(|key| self::address(&address.module, key.trim_end_matches(".*")));
        Some(Resource {
            provider: provider_ref::parse(
                self.provider.as_deref().unwrap_or_default(),
                &address.type_name,
            ),
            attributes: flatmap::expand(&attributes),
            flat: true,
            schema_version: object.meta["schema_version"].as_u64().unwrap_or_default(),
            tainted: object.tainted,
            deposed,
            dependencies: dependencies.map(|dependency| dependency.block()).collect(),
            sensitive: Vec::new(),
            address,
        })
    }
}

/// `[data.]type.name[.N]`
fn address(module: &ModulePath, key: &str) -> Option<Address> {
    let (mode, key) = key
        .strip_prefix("data.")
        .map_or((Mode::Managed, key), |rest| (Mode::Data, rest));
    let (type_name, rest) = key.split_once('.')?;
    let (name, key) = match rest.split_once('.') {
        Some((name, index)) => (name, Some(InstanceKey::Index(index.parse().ok()?))),
        None => (rest, None),
    };
    Some(Address {
        module: module.clone(),
        mode,
        type_name: type_name.into(),
        name: name.into(),
        key,
    })
}
