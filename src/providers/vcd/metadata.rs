//! An entity's metadata, less what the provider is told to ignore and what the login cannot see.

use regex_lite::Regex;

use super::kind::{self, Kind};
use super::target::Target;
use super::xml::{content, each};
use crate::http::Failure;
use crate::model::{Remark, Value};
use crate::providers::settings::{Setting, Settings};
use crate::providers::view::View;

const IGNORE: Setting = Setting::new("ignore_metadata_changes", &[]);

/// The provider's `ignore_metadata_changes` blocks.
pub struct IgnoredMetadata(Vec<IgnoreBlock>);

/// An entry is ignored if all that the block sets matches.
struct IgnoreBlock {
    resource_type: Option<String>,
    resource_name: Option<String>,
    key: Option<Regex>,
    value: Option<Regex>,
}

impl IgnoredMetadata {
    pub fn of(settings: &Settings<'_>) -> Result<Self, Failure> {
        let blocks = settings
            .block
            .arguments
            .get(IGNORE.argument)
            .unwrap_or(&Value::Null);
        if blocks.has_unknown() {
            return Err(settings.fault(&IGNORE, "cannot be evaluated; pass --var or --config-dir"));
        }
        let blocks = each(blocks)
            .iter()
            .map(IgnoreBlock::new)
            .collect::<Result<_, _>>();
        blocks
            .map(Self)
            .map_err(|_| settings.fault(&IGNORE, "has a pattern that tfaudit cannot read"))
    }
}

impl IgnoreBlock {
    fn new(block: &Value) -> Result<Self, regex_lite::Error> {
        let set = |name| Some(block[name].text()).filter(|text| !text.is_empty());
        Ok(Self {
            resource_type: set("resource_type").map(str::to_owned),
            resource_name: set("resource_name").map(str::to_owned),
            key: set("key_regex").map(Regex::new).transpose()?,
            value: set("value_regex").map(Regex::new).transpose()?,
        })
    }

    fn covers_object(&self, type_name: &str, name: &str) -> bool {
        let has_type = |wanted: &str| api_type(wanted) == api_type(type_name);
        self.resource_type.as_deref().is_none_or(has_type)
            && self
                .resource_name
                .as_deref()
                .is_none_or(|wanted| wanted == name)
    }

    fn covers_entry(&self, key: &str, value: &str) -> bool {
        let matches =
            |pattern: &Option<Regex>, text| pattern.as_ref().is_none_or(|it| it.is_match(text));
        (self.key.is_some() || self.value.is_some())
            && matches(&self.key, key)
            && matches(&self.value, value)
    }
}

/// The provider tells types apart only as far as their paths in the API do.
fn api_type(type_name: &str) -> &str {
    match type_name {
        "vcd_vapp_vm" | "vcd_vm" => "vcd_vapp",
        _ if type_name.starts_with("vcd_network_") => "vcd_network",
        _ => type_name,
    }
}

/// `metadata` and `metadata_entry` of the entity called `name`. What is not audited is taken from the state.
pub fn attributes(
    target: &Target<'_>,
    kind: Kind,
    name: &str,
    document: &Value,
) -> Vec<(&'static str, Value)> {
    let blocks = match &target.inventory.ignored_metadata {
        Ok(IgnoredMetadata(blocks)) => blocks,
        Err(failure) => {
            target.inventory.run.remark(Remark::warning(format!(
                "metadata was not checked: {failure}"
            )));
            return Vec::new();
        }
    };
    let (type_name, stored_map) = (target.resource.type_name(), &target.state["metadata"]);
    let is_ignored = |key: &str, value: &Value| {
        let mut own = blocks.iter().filter(|it| it.covers_object(type_name, name));
        own.any(|block| block.covers_entry(key, value.text()))
    };
    let is_ignored_entry = |entry: &Value| is_ignored(entry["key"].text(), &entry["value"]);
    let is_inherited = |key: &str| is_origin(kind, key) && stored_map.get(key).is_none();

    let live = each(&document["MetadataEntry"]).iter().map(entry);
    let mut entries: Vec<_> = live.filter(|it| !is_inherited(it["key"].text())).collect();
    entries.extend(hidden(target, &entries));
    entries.retain(|entry| !is_ignored_entry(entry));

    let ignored_pairs = stored_map
        .entries()
        .filter(|(key, value)| is_ignored(key, value));
    let pairs = entries.iter().map(|it| (it["key"].text(), &it["value"]));
    let map = Value::object(
        ignored_pairs
            .chain(pairs)
            .map(|(key, value)| (key, value.clone())),
    );
    // Where the last entry has gone, the provider empties the map and leaves the set as it was.
    if entries.is_empty()
        && stored_map
            .entries()
            .all(|(key, value)| is_ignored(key, value))
    {
        return vec![("metadata", map)];
    }
    let stored_entries = target.state["metadata_entry"].items().iter();
    entries.extend(stored_entries.filter(|it| is_ignored_entry(it)).cloned());
    vec![
        ("metadata", map),
        ("metadata_entry", Value::from_iter(entries)),
    ]
}

fn entry(entry: &Value) -> Value {
    let (domain, typed) = (&entry["Domain"], &entry["TypedValue"]);
    View::of(typed)
        .set("key", entry["Key"].text())
        .set("value", typed["Value"].text())
        .copy(&["type"])
        .set("is_system", content(domain) == Some("SYSTEM".into()))
        .set(
            "user_access",
            domain["visibility"].as_str().unwrap_or("READWRITE"),
        )
        .finish()
}

/// The server notes by itself where a vApp, VM or template came from.
fn is_origin(kind: Kind, key: &str) -> bool {
    let field = key
        .strip_prefix("vapp.origin.")
        .or_else(|| key.strip_prefix("vm.origin."));
    [kind::VAPP, kind::VM, kind::TEMPLATE].contains(&kind)
        && matches!(field, Some("id" | "name" | "type"))
}

/// The state's private entries, whose absence from `live` shows nothing to an org's user.
fn hidden(target: &Target<'_>, live: &[Value]) -> Vec<Value> {
    let is_seen = |stored: &Value| {
        live.iter()
            .any(|it| it["key"] == stored["key"] && it["is_system"].is_true())
    };
    let is_hidden = |stored: &&Value| {
        !target.api.session.is_system()
            && stored["user_access"].text() == "PRIVATE"
            && !is_seen(stored)
    };
    let stored = target.state["metadata_entry"].items().iter();
    let hidden: Vec<_> = stored.filter(is_hidden).cloned().collect();
    if !hidden.is_empty() {
        target.go_without("private metadata entries");
    }
    hidden
}
