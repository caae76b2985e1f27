//! The outline of the configuration that a plan carries: constants and references, but no functions, locals,
//! `dynamic` blocks or `lifecycle`.

mod references;

use foldhash::HashMap;

use super::provider_ref;
use crate::model::{
    Address, AttributePath, Mode, ModulePath, ModuleStep, ProviderBlock, ProviderRef, Resource,
    Step, Value,
};

#[derive(Clone, Debug, Default)]
pub struct PlanConfiguration {
    blocks: HashMap<Address, Value>,
    /// The root module's calls, each with its module inside.
    calls: Value,
    providers: Value,
    variables: Value,
}

impl PlanConfiguration {
    pub(super) fn new(configuration: &Value) -> Self {
        let mut blocks = HashMap::default();
        let mut modules = vec![(ModulePath::default(), &configuration["root_module"])];
        while let Some((path, module)) = modules.pop() {
            for block in module["resources"].items() {
                let mode = match block["mode"].text() {
                    "managed" => Mode::Managed,
                    "data" => Mode::Data,
                    _ => continue,
                };
                let (type_name, name) = (block["type"].text().into(), block["name"].text().into());
                let address = Address {
                    module: path.clone(),
                    mode,
                    type_name,
                    name,
                    key: None,
                };
                blocks.insert(address, block.clone());
            }
            for (name, call) in module["module_calls"].entries() {
                let steps = path.0.iter().cloned().chain([ModuleStep {
                    name: name.into(),
                    key: None,
                }]);
                modules.push((ModulePath(steps.collect()), &call["module"]));
            }
        }
        let variables = configuration["root_module"]["variables"].clone();
        let calls = configuration["root_module"]["module_calls"].clone();
        Self {
            blocks,
            calls,
            providers: configuration["provider_config"].clone(),
            variables,
        }
    }

    /// Whether the block sets a top-level argument; `None` where the plan does not show the block.
    pub fn writes(&self, address: &Address, argument: &str) -> Option<bool> {
        self.blocks
            .get(&address.block())
            .map(|block| block["expressions"].get(argument).is_some())
    }

    /// Whether the block sets `path` in any of its nested blocks, or sets an expression above it. `None` where
    /// `planned` has elements that a `dynamic` block, which the outline omits, may have made.
    pub fn sets(&self, address: &Address, path: &AttributePath, planned: &Value) -> Option<bool> {
        let mut bodies = vec![&self.blocks.get(&address.block())?["expressions"]];
        let mut blocks = vec![planned];
        for key in path.keys() {
            let written: Vec<_> = bodies.iter().filter_map(|body| body.get(key)).collect();
            if written.iter().any(|part| is_expression(part)) {
                return Some(true);
            }
            bodies = written.into_iter().flat_map(Value::members).collect();
            let lists = blocks.iter().flat_map(|block| block[key].items());
            let planned_blocks = lists
                .filter(|element| matches!(element, Value::Map(_)))
                .count();
            if planned_blocks > bodies.len() {
                return None;
            }
            blocks = blocks
                .into_iter()
                .flat_map(|block| block[key].members())
                .collect();
        }
        Some(!bodies.is_empty())
    }

    /// Whether a top-level argument is a constant, or is made from the root module's variables alone.
    pub fn is_given(&self, address: &Address, argument: &str) -> bool {
        self.blocks.get(&address.block()).is_some_and(|block| {
            let is_input =
                |name: &Value| address.module.0.is_empty() && name.text().starts_with("var.");
            block["expressions"][argument]["references"]
                .items()
                .iter()
                .all(is_input)
        })
    }

    /// Whether the configuration certainly leaves `path` to the provider. `planned` shows whether a `dynamic`
    /// block, which the outline omits, has added elements that may set it.
    pub fn leaves_out(&self, address: &Address, path: &AttributePath, planned: &Value) -> bool {
        let Some(block) = self.blocks.get(&address.block()) else {
            return false;
        };
        let mut bodies = vec![&block["expressions"]];
        let mut value = planned;
        let mut steps = path.steps().iter();
        while let Some(Step::Key(key)) = steps.next() {
            let written: Vec<_> = bodies.iter().filter_map(|body| body.get(key)).collect();
            // No part of a constant is unknown, so the provider has added this one.
            if written.len() == bodies.len()
                && written.iter().all(|it| it.get("constant_value").is_some())
            {
                return true;
            }
            let Some(Step::Index(index)) = steps.next() else {
                return written.is_empty() && value[key.as_str()] == Value::Unknown;
            };
            let elements = value[key.as_str()].items();
            if written.len() != bodies.len()
                || written.iter().any(|it| it.items().len() != elements.len())
            {
                return false;
            }
            bodies = written.into_iter().flat_map(Value::items).collect();
            value = elements.get(*index).unwrap_or(&Value::Null);
        }
        false
    }

    pub fn provider_of(&self, address: &Address) -> Option<ProviderRef> {
        let key = self.blocks.get(&address.block())?["provider_config_key"].as_str()?;
        let inherited =
            || provider_ref::parse(key.rsplit(':').next().unwrap_or(key), &address.type_name);
        Some(
            self.providers
                .get(key)
                .map_or_else(inherited, provider_named),
        )
    }

    /// The block's constants. The outline drops the literal parts of a template, so a lone variable stands for the
    /// whole value only where `is_credential`: a wrong guess there fails to log in, and reaches no other account.
    pub fn provider_block(
        &self,
        provider: &ProviderRef,
        variables: &Value,
        is_credential: impl Fn(&str) -> bool,
    ) -> ProviderBlock {
        let Some(block) = self
            .providers
            .children()
            .find(|block| provider_named(block) == *provider)
        else {
            return ProviderBlock {
                lost: provider.alias.is_some(),
                ..ProviderBlock::default()
            };
        };
        let value = |name: &str, expression: &Value| {
            if let Value::List(blocks) = expression {
                return blocks.iter().map(constant_arguments).collect();
            }
            let variable = match expression["references"].items() {
                [only] if is_credential(name) => only
                    .text()
                    .strip_prefix("var.")
                    .and_then(|name| variables.get(name)),
                _ => None,
            };
            let variable = variable.filter(|_| provider.module.0.is_empty());
            variable.cloned().unwrap_or_else(|| constants(expression))
        };
        let arguments = block["expressions"]
            .entries()
            .map(|(name, expression)| (name.into(), value(name, expression)));
        ProviderBlock {
            arguments: arguments.collect(),
            ..ProviderBlock::default()
        }
    }

    /// Whether the provider has several blocks, and the resource is no longer there to say which is its own.
    pub fn leaves_provider_open(&self, resource: &Resource) -> bool {
        let is_alias = |provider: ProviderRef| {
            provider.name == resource.provider.name && provider != resource.provider
        };
        !self.blocks.contains_key(&resource.address.block())
            && self.providers.children().map(provider_named).any(is_alias)
    }

    pub fn version_constraints(&self, provider: &str) -> Vec<String> {
        let blocks = self
            .providers
            .children()
            .filter(|block| provider_named(block).name == provider);
        blocks
            .filter_map(|block| block["version_constraint"].as_str())
            .map(str::to_owned)
            .collect()
    }

    pub fn is_sensitive(&self, variable: &str) -> bool {
        self.variables[variable]["sensitive"].is_true()
    }

    /// The constant arguments of every provider block, by name.
    pub fn provider_constants(&self) -> impl Iterator<Item = (&str, &Value)> {
        let arguments = self
            .providers
            .children()
            .flat_map(|block| block["expressions"].entries());
        arguments.map(|(name, expression)| (name, &expression["constant_value"]))
    }
}

/// A nested block, in which all but a constant is unknown.
fn constant_arguments(block: &Value) -> Value {
    let constant = |expression: &Value| {
        expression
            .get("constant_value")
            .cloned()
            .unwrap_or(Value::Unknown)
    };
    Value::object(block.entries().map(|(name, it)| (name, constant(it))))
}

fn provider_named(block: &Value) -> ProviderRef {
    let source = block["full_name"].as_str().unwrap_or(block["name"].text());
    ProviderRef {
        module: block["module_address"].text().parse().unwrap_or_default(),
        alias: block["alias"].as_str().map(Into::into),
        ..provider_ref::parse(source, "")
    }
}

/// An expression or nested blocks, with each part that is no constant as unknown.
fn constants(part: &Value) -> Value {
    let body =
        |block: &Value| Value::object(block.entries().map(|(name, part)| (name, constants(part))));
    match part {
        Value::List(blocks) => Value::List(blocks.iter().map(body).collect()),
        _ if is_expression(part) => part
            .get("constant_value")
            .cloned()
            .unwrap_or(Value::Unknown),
        _ => body(part),
    }
}

/// Tells an expression from nested blocks. One with neither references nor a constant value is empty.
fn is_expression(part: &Value) -> bool {
    part.get("references").is_some()
        || part.get("constant_value").is_some()
        || *part == Value::object::<&str>([])
}
