//! A state as `terraform show -json` prints it, alone or as a plan's `prior_state`.

use std::collections::BTreeMap;

use compact_str::CompactString;
use serde::Deserialize;

use super::json::Json;
use super::state::{Output, StoredMode, instance_key, sensitive_values};
use super::{State, provider_ref};
use crate::error::Result;
use crate::model::{Address, AttributePath, ModulePath, Resource, Value};

#[derive(Default, Deserialize)]
pub(super) struct Shown {
    #[serde(default)]
    terraform_version: Value,
    values: Option<Values>,
}

#[derive(Deserialize)]
struct Values {
    outputs: Option<BTreeMap<String, Output>>,
    #[serde(default)]
    root_module: Module,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Module {
    address: String,
    resources: Vec<Object>,
    child_modules: Vec<Module>,
}

#[derive(Deserialize)]
struct Object {
    mode: StoredMode,
    #[serde(rename = "type")]
    type_name: CompactString,
    name: CompactString,
    #[serde(default)]
    index: Value,
    #[serde(default)]
    provider_name: String,
    #[serde(default)]
    schema_version: u64,
    #[serde(default)]
    values: Value,
    #[serde(default)]
    sensitive_values: Value,
    #[serde(default)]
    depends_on: Vec<String>,
    #[serde(default)]
    tainted: bool,
    deposed_key: Option<CompactString>,
}

pub(super) fn read(json: &Json<'_>) -> Result<State> {
    json.parse::<Shown>()?.into_state(json)
}

impl Shown {
    pub fn into_state(self, json: &Json<'_>) -> Result<State> {
        let Some(values) = self.values else {
            return Ok(State {
                placeholder: true,
                ..State::default()
            });
        };
        let (mut objects, mut opentofu) = (Vec::new(), false);
        let mut modules = vec![values.root_module];
        while let Some(module) = modules.pop() {
            let path: ModulePath = module
                .address
                .parse()
                .map_err(|_| json.damaged("a module has no valid address"))?;
            opentofu |= module
                .resources
                .iter()
                .any(|object| provider_ref::is_opentofu(&object.provider_name));
            objects.extend(
                module
                    .resources
                    .into_iter()
                    .filter_map(|object| object.into_resource(&path)),
            );
            modules.extend(module.child_modules.into_iter().rev());
        }
        let written_by = self.terraform_version.text().parse().ok();
        Ok(State {
            secrets: sensitive_values(values.outputs),
            opentofu,
            written_by,
            ..State::of(objects, json)?
        })
    }
}

impl Object {
    /// Its `address` is not used: Terraform 0.12 leaves the module and the index out of it.
    fn into_resource(self, module: &ModulePath) -> Option<Resource> {
        let Self {
            type_name, name, ..
        } = self;
        Some(Resource {
            provider: provider_ref::parse(&self.provider_name, &type_name),
            address: Address {
                module: module.clone(),
                mode: self.mode.lasting()?,
                type_name,
                name,
                key: instance_key(&self.index),
            },
            attributes: self.values,
            flat: false,
            schema_version: self.schema_version,
            tainted: self.tainted,
            deposed: self.deposed_key.is_some(),
            dependencies: self
                .depends_on
                .iter()
                .filter_map(|text| text.parse().ok())
                .collect(),
            sensitive: marked_paths(&self.sensitive_values),
        })
    }
}

/// The paths at which a value's shadow, such as `sensitive_values`, is `true`.
pub(super) fn marked_paths(shadow: &Value) -> Vec<AttributePath> {
    fn has_mark(shadow: &Value) -> bool {
        shadow.is_true() || shadow.children().any(has_mark)
    }
    fn collect(shadow: &Value, path: &AttributePath, paths: &mut Vec<AttributePath>) {
        if shadow.is_true() {
            paths.push(path.clone());
        }
        for (key, field) in shadow.entries().filter(|(_, field)| has_mark(field)) {
            collect(field, &path.join(key), paths);
        }
        for (index, item) in shadow
            .items()
            .iter()
            .enumerate()
            .filter(|(_, item)| has_mark(item))
        {
            collect(item, &path.join(index), paths);
        }
    }
    let mut paths = Vec::new();
    collect(shadow, &AttributePath::default(), &mut paths);
    paths
}
