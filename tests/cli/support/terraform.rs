//! States and plans in Terraform's formats, from the few values that a test cares about.

use serde_json::{Value, json};

/// The members that name a resource, from `[module.NAME.]TYPE.NAME[[INDEX]]`.
fn identity(address: &str) -> Value {
    let (block, index) = address
        .strip_suffix(']')
        .and_then(|it| it.rsplit_once('['))
        .unwrap_or((address, "null"));
    let parts: Vec<_> = block.split('.').collect();
    let [module @ .., type_name, name] = parts.as_slice() else {
        panic!("not an address: {address}")
    };
    let (module, mode) = match module {
        [module @ .., "data"] => (module, "data"),
        _ => (module, "managed"),
    };
    json!({
        "address": address, "module_address": module.join("."), "mode": mode, "type": type_name, "name": name,
        "index": index.parse::<Value>().unwrap(), "provider_name": type_name.split('_').next(),
    })
}

fn with(mut object: Value, more: Value) -> Value {
    object
        .as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    object
}

/// A state of format 4. An address that ends in ` (tainted)` is.
pub fn state(resources: &[(&str, Value)]) -> String {
    let resource = |(address, attributes): &(&str, Value)| {
        let tainted = address.strip_suffix(" (tainted)");
        let it = identity(tainted.unwrap_or(address));
        let instance = json!({"index_key": it["index"], "status": tainted.map(|_| "tainted"), "attributes": attributes});
        json!({
            "module": it["module_address"], "mode": it["mode"], "type": it["type"], "name": it["name"],
            "provider": format!("provider.{}", it["provider_name"].as_str().unwrap()), "instances": [instance],
        })
    };
    let resources: Vec<_> = resources.iter().map(resource).collect();
    json!({"version": 4, "terraform_version": "1.9.0", "serial": 1, "lineage": "test", "resources": resources})
        .to_string()
}

/// One resource in a plan.
pub struct Change {
    address: String,
    entry: Value,
    change: Value,
    stored: Option<Value>,
    block: Option<Value>,
}

impl Change {
    fn new(address: &str, actions: &[&str], before: Value, after: Value) -> Self {
        let change = json!({"actions": actions, "before": before, "after": after});
        Self {
            address: address.into(),
            entry: identity(address),
            change,
            stored: None,
            block: None,
        }
    }

    pub fn keep(address: &str, values: Value) -> Self {
        Self::new(address, &["no-op"], values.clone(), values)
    }

    pub fn create(address: &str, values: Value) -> Self {
        Self::new(address, &["create"], Value::Null, values)
    }

    pub fn delete(address: &str, values: Value) -> Self {
        Self::new(address, &["delete"], values, Value::Null)
    }

    /// A data source that is read only at apply, though it has these known arguments.
    pub fn read(address: &str, arguments: Value, results: &[&str]) -> Self {
        let read = Self::new(address, &["read"], Value::Null, arguments);
        read.because(json!({"action_reason": "read_because_dependency_pending"}))
            .unknown(results)
    }

    /// These top-level attributes are known only after apply.
    pub fn unknown(mut self, names: &[&str]) -> Self {
        for name in names {
            self.change["after"].as_object_mut().unwrap().remove(*name);
            self.change["after_unknown"][name] = true.into();
        }
        self
    }

    /// Puts its block into the plan's outline. Each argument is a list of references, or else a constant.
    pub fn written(self, arguments: Value) -> Self {
        let expression = |(name, value): (&String, &Value)| match value {
            Value::Array(references) => (name.clone(), json!({"references": references})),
            constant => (name.clone(), json!({"constant_value": constant})),
        };
        let mut expressions: serde_json::Map<_, _> = arguments
            .as_object()
            .unwrap()
            .iter()
            .map(expression)
            .collect();
        let depends_on = expressions
            .remove("depends_on")
            .map(|list| list["references"].clone());
        let block = json!({"expressions": expressions, "depends_on": depends_on});
        Self {
            block: Some(with(identity(&self.address), block)),
            ..self
        }
    }

    /// `edits` are laid over `before`.
    pub fn update(address: &str, before: Value, edits: Value) -> Self {
        Self::new(address, &["update"], before.clone(), with(before, edits))
    }

    /// Every edited attribute forces the replacement, and the ID becomes unknown.
    pub fn replace(address: &str, before: Value, edits: Value) -> Self {
        let paths: Vec<_> = edits
            .as_object()
            .unwrap()
            .keys()
            .map(|name| [name.clone()])
            .collect();
        let replace = Self::new(
            address,
            &["delete", "create"],
            before.clone(),
            with(before, edits),
        );
        replace.and(json!({"replace_paths": paths, "after_unknown": {"id": true}}))
    }

    /// Sets members of `change`, such as `after_sensitive`.
    pub fn and(self, members: Value) -> Self {
        Self {
            change: with(self.change, members),
            ..self
        }
    }

    /// Sets members beside `change`, such as `action_reason`.
    pub fn because(self, members: Value) -> Self {
        Self {
            entry: with(self.entry, members),
            ..self
        }
    }

    pub fn depending_on(self, block: &str) -> Self {
        self.because(json!({"depends_on": [block]}))
    }

    /// The state held these values, before the refresh found others or nothing.
    pub fn drifted_from(self, stored: Value) -> Self {
        let whole = if self.change["before"].is_null() {
            stored
        } else {
            with(self.change["before"].clone(), stored)
        };
        Self {
            stored: Some(whole),
            ..self
        }
    }
}

/// A plan as `terraform show -json` prints it.
pub fn plan(changes: &[Change]) -> String {
    let listed = changes
        .iter()
        .map(|it| with(it.entry.clone(), json!({"change": it.change})));
    let drift = changes.iter().filter_map(|it| {
        let action = if it.change["before"].is_null() { "delete" } else { "update" };
        let change = json!({"actions": [action], "before": it.stored.as_ref()?, "after": it.change["before"]});
        Some(with(identity(&it.address), json!({"change": change})))
    });
    let existing = changes.iter().filter(|it| !it.change["before"].is_null());
    let modules = existing.map(|it| {
        let resource = with(
            identity(&it.address),
            json!({"values": it.change["before"]}),
        );
        let resource = with(
            resource,
            json!({"depends_on": it.entry.get("depends_on").unwrap_or(&json!([]))}),
        );
        json!({"address": it.entry["module_address"], "resources": [resource]})
    });
    json!({
        "configuration": {"root_module": {"resources": changes.iter().filter_map(|it| it.block.as_ref()).collect::<Vec<_>>()}},
        "format_version": "1.2", "terraform_version": "1.9.0", "planned_values": {},
        "resource_changes": listed.collect::<Vec<_>>(), "resource_drift": drift.collect::<Vec<_>>(),
        "prior_state": {"values": {"root_module": {"child_modules": modules.collect::<Vec<_>>()}}},
    })
    .to_string()
}
