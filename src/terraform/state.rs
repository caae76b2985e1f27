//! The state, and its format 4: Terraform 0.12 and later, and OpenTofu.

use std::collections::BTreeMap;

use compact_str::CompactString;
use foldhash::HashMap;
use semver::Version;
use serde::Deserialize;

use super::json::Json;
use super::{flatmap, provider_ref};
use crate::error::Result;
use crate::model::{Address, AttributePath, InstanceKey, Mode, Resource, Step, Value};

#[derive(Clone, Debug, Default)]
pub struct State {
    /// The managed instances, each once.
    pub resources: Vec<Resource>,
    pub data: Vec<Resource>,
    /// The values of outputs that are marked sensitive.
    pub secrets: Vec<Value>,
    /// False for the output of `show -json`, which does not say which provider block serves a resource.
    pub names_aliases: bool,
    pub opentofu: bool,
    /// The release of Terraform that wrote it.
    pub written_by: Option<Version>,
    /// `state pull` and `show -json` print such a stand-in where there is no state at all.
    pub placeholder: bool,
}

impl State {
    /// Sorts objects into instances. A deposed object counts only where its instance has no other.
    pub(super) fn of(mut objects: Vec<Resource>, json: &Json<'_>) -> Result<Self> {
        let mut chosen: HashMap<&Address, usize> = HashMap::default();
        for (position, object) in objects.iter().enumerate() {
            let held = chosen.entry(&object.address).or_insert(position);
            if *held != position && !object.deposed {
                if !objects[*held].deposed {
                    return Err(json.damaged(format_args!("holds {} twice", object.address)));
                }
                *held = position;
            }
        }
        let mut kept = vec![false; objects.len()];
        chosen
            .into_values()
            .for_each(|position| kept[position] = true);
        let mut kept = kept.into_iter();
        objects.retain(|_| kept.next() == Some(true));
        let is_data = |instance: &mut Resource| instance.address.mode == Mode::Data;
        let data = objects.extract_if(.., is_data).collect();
        Ok(Self {
            resources: objects,
            data,
            ..Self::default()
        })
    }
}

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    terraform_version: Value,
    lineage: Option<String>,
    outputs: Option<BTreeMap<String, Output>>,
    resources: Option<Vec<Block>>,
}

#[derive(Deserialize)]
pub(super) struct Output {
    #[serde(default)]
    sensitive: bool,
    #[serde(default)]
    value: Value,
}

pub(super) fn sensitive_values(outputs: Option<BTreeMap<String, Output>>) -> Vec<Value> {
    outputs
        .into_iter()
        .flatten()
        .filter_map(|(_, output)| output.sensitive.then_some(output.value))
        .collect()
}

#[derive(Deserialize)]
struct Block {
    #[serde(default)]
    module: String,
    mode: StoredMode,
    #[serde(rename = "type")]
    type_name: CompactString,
    name: CompactString,
    provider: Option<String>,
    #[serde(default)]
    /// Not a `Vec`, which would keep room for four.
    instances: Box<[StoredInstance]>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum StoredMode {
    Managed,
    Data,
    Ephemeral,
}

impl StoredMode {
    pub fn lasting(self) -> Option<Mode> {
        match self {
            Self::Managed => Some(Mode::Managed),
            Self::Data => Some(Mode::Data),
            Self::Ephemeral => None,
        }
    }
}

#[derive(Deserialize)]
struct StoredInstance {
    #[serde(default)]
    index_key: Value,
    /// OpenTofu puts it here where the provider block has `for_each`.
    provider: Option<String>,
    #[serde(default)]
    schema_version: u64,
    status: Option<CompactString>,
    deposed: Option<CompactString>,
    #[serde(default)]
    attributes: Value,
    attributes_flat: Option<BTreeMap<String, Value>>,
    #[serde(default)]
    sensitive_attributes: Value,
    dependencies: Option<Vec<String>>,
}

pub(super) fn instance_key(key: &Value) -> Option<InstanceKey> {
    match key {
        Value::Text(name) => Some(InstanceKey::Name(name.clone())),
        _ => key.as_u64().map(InstanceKey::Index),
    }
}

pub(super) fn read(json: &Json<'_>) -> Result<State> {
    let file: File = json.parse()?;
    let blocks = file.resources.unwrap_or_default();
    let mut objects = Vec::with_capacity(blocks.iter().map(|it| it.instances.len()).sum());
    let mut opentofu = false;
    for block in blocks {
        let Some(mode) = block.mode.lasting() else {
            continue;
        };
        let (type_name, name) = (&block.type_name, &block.name);
        let bad_module = |_| {
            json.damaged(format_args!(
                "the module of {type_name}.{name} is not an address"
            ))
        };
        let module = block.module.parse().map_err(bad_module)?;
        let address = Address {
            module,
            mode,
            type_name: type_name.clone(),
            name: name.clone(),
            key: None,
        };
        for instance in block.instances {
            let address = Address {
                key: instance_key(&instance.index_key),
                ..address.clone()
            };
            let provider = instance
                .provider
                .as_deref()
                .or(block.provider.as_deref())
                .unwrap_or_default();
            opentofu |= provider_ref::is_opentofu(provider);
            let attributes = match (&instance.attributes_flat, &instance.attributes) {
                (Some(flat), Value::Null) => flatmap::expand(flat),
                (_, Value::Map(_)) => without_type_tags(instance.attributes.clone(), type_name),
                _ => return Err(json.damaged(format_args!("{address} has no attributes"))),
            };
            objects.push(Resource {
                provider: provider_ref::parse(provider, type_name),
                address,
                attributes,
                flat: instance.attributes.is_null(),
                schema_version: instance.schema_version,
                tainted: instance.status.is_some_and(|status| status == "tainted"),
                deposed: instance.deposed.is_some_and(|key| !key.is_empty()),
                dependencies: instance
                    .dependencies
                    .iter()
                    .flatten()
                    .filter_map(|text| text.parse().ok())
                    .collect(),
                sensitive: instance
                    .sensitive_attributes
                    .items()
                    .iter()
                    .map(marked_path)
                    .collect(),
            });
        }
    }
    let placeholder = objects.is_empty() && file.lineage.is_some_and(|lineage| lineage.is_empty());
    let secrets = sensitive_values(file.outputs);
    let written_by = file.terraform_version.text().parse().ok();
    Ok(State {
        secrets,
        names_aliases: true,
        opentofu,
        written_by,
        placeholder,
        ..State::of(objects, json)?
    })
}

/// A step that cannot be read ends the path, so that the mark covers more and never less.
fn marked_path(steps: &Value) -> AttributePath {
    let steps = steps
        .items()
        .iter()
        .map(|step| step["value"].get("value").unwrap_or(&step["value"]));
    steps.map_while(path_step).collect()
}

pub(super) fn path_step(step: &Value) -> Option<Step> {
    match step {
        Value::Text(key) => Some(Step::Key(key.clone())),
        _ => step.scalar()?.parse().ok().map(Step::Index),
    }
}

/// A state wraps a dynamically typed attribute as `{"value": …, "type": …}`; a plan does not.
fn without_type_tags(attributes: Value, type_name: &str) -> Value {
    let is_wrapped = |attribute: &Value| match (attribute.get("type"), attribute.get("value")) {
        _ if attribute.entries().len() != 2 => false,
        // A map of strings may look just like this.
        (Some(Value::Text(_)), Some(Value::Text(_))) => type_name.starts_with("terraform_"),
        (Some(Value::Text(tag)), Some(_)) => matches!(tag.as_str(), "number" | "bool"),
        (Some(Value::List(tag)), Some(_)) => {
            tag.len() == 2 && matches!(tag[0].text(), "list" | "set" | "map" | "object" | "tuple")
        }
        _ => false,
    };
    let wrapped = attributes
        .entries()
        .filter(|(_, attribute)| is_wrapped(attribute));
    let bare: Vec<_> = wrapped
        .map(|(name, attribute)| (name, attribute["value"].clone()))
        .collect();
    if bare.is_empty() {
        attributes.clone()
    } else {
        attributes.with(bare)
    }
}
