//! What the expressions in a plan's outline refer to.

use foldhash::HashSet;

use super::PlanConfiguration;
use crate::model::{Address, ModulePath, Reference, Value};

/// What a data source waits for.
#[derive(Default)]
pub struct Dependencies {
    pub resources: Vec<Address>,
    /// Any change in one of these, or below it, defers the read.
    pub modules: Vec<ModulePath>,
}

impl PlanConfiguration {
    /// The resources that an argument names, directly or through the variables and outputs of modules. Before
    /// Terraform 1.0.1, without attributes.
    pub fn references(&self, address: &Address, argument: &str) -> Vec<Reference> {
        let names = self.names_behind(address, argument);
        let mut references: Vec<_> = names
            .iter()
            .filter_map(|(module, text)| self.resource_named(module, text))
            .collect();
        // Each reference is followed by its shorter prefixes.
        references.dedup_by(|later, earlier| {
            *later == *earlier
                || later.attribute.is_none() && later.address.block() == earlier.address.block()
        });
        references
    }

    /// Whether an argument passes through something that the outline does not follow, such as a local value.
    pub fn hides_references(&self, address: &Address, argument: &str) -> bool {
        let is_hidden = |text: &str| {
            ["local.", "each.", "count.", "module."]
                .iter()
                .any(|start| text.starts_with(start))
        };
        self.writes(address, argument) != Some(true)
            || self
                .names_behind(address, argument)
                .iter()
                .any(|(_, text)| is_hidden(text))
    }

    /// Terraform defers a read for what its block names directly, and for each `depends_on` on it or above it.
    pub fn dependencies(&self, read: &Address) -> Dependencies {
        let mut dependencies = Dependencies::default();
        let Some(block) = self.blocks.get(&read.block()) else {
            return dependencies;
        };
        for text in named_in(&block["expressions"]) {
            let named = self.resource_named(&read.module, text);
            dependencies
                .resources
                .extend(named.map(|reference| Address {
                    key: None,
                    ..reference.address
                }));
        }
        let mut lists = vec![(read.module.clone(), &block["depends_on"])];
        for depth in 0..read.module.0.len() {
            let call = self.call(&ModulePath(read.module.0[..=depth].to_vec()));
            lists.push((
                ModulePath(read.module.0[..depth].to_vec()),
                &call["depends_on"],
            ));
        }
        for (module, list) in lists {
            for text in list.items().iter().map(Value::text) {
                match text.parse::<ModulePath>() {
                    Ok(called) => dependencies
                        .modules
                        .push(ModulePath([module.0.clone(), called.0].concat())),
                    Err(_) => dependencies.resources.extend(
                        self.resource_named(&module, text)
                            .map(|named| named.address),
                    ),
                }
            }
        }
        dependencies.resources.sort();
        dependencies.resources.dedup();
        dependencies
    }

    /// Every name that an argument's value passes through, with the module in which it stands.
    fn names_behind(&self, address: &Address, argument: &str) -> Vec<(ModulePath, &str)> {
        let Some(block) = self.blocks.get(&address.block()) else {
            return Vec::new();
        };
        let mut pending = vec![(address.module.clone(), &block["expressions"][argument])];
        let (mut names, mut seen) = (Vec::new(), HashSet::default());
        while let Some((module, expression)) = pending.pop() {
            for text in named_in(expression) {
                if seen.insert((module.clone(), text)) {
                    names.push((module.clone(), text));
                    pending.extend(self.passed_as(&module, text));
                }
            }
        }
        names
    }

    fn resource_named(&self, module: &ModulePath, text: &str) -> Option<Reference> {
        let (target, attribute) = match text.parse::<Address>() {
            Ok(target) => (target, None),
            Err(_) => text.rsplit_once('.').and_then(|(target, name)| {
                Some((target.parse().ok()?, Some(name.split('[').next()?.into())))
            })?,
        };
        let address = Address {
            module: module.clone(),
            ..target
        };
        self.blocks
            .contains_key(&address.block())
            .then_some(Reference { address, attribute })
    }

    /// The expression behind `var.NAME` or `module.NAME.OUTPUT`, and the module in which it stands.
    fn passed_as(&self, module: &ModulePath, text: &str) -> Option<(ModulePath, &Value)> {
        if let Some(variable) = text.strip_prefix("var.") {
            let caller = ModulePath(module.0.split_last()?.1.to_vec());
            let name = variable.split(['.', '[']).next()?;
            return Some((caller, self.call(module)["expressions"].get(name)?));
        }
        let (called, output) = text.rsplit_once('.')?;
        let called = ModulePath([module.0.clone(), called.parse::<ModulePath>().ok()?.0].concat());
        let expression = self.call(&called)["module"]["outputs"][output].get("expression")?;
        Some((called, expression))
    }

    /// The `module` block that calls the module at `path`; null for the root module.
    fn call(&self, path: &ModulePath) -> &Value {
        let (mut calls, mut call) = (&self.calls, &Value::Null);
        for step in &path.0 {
            call = &calls[step.name.as_str()];
            calls = &call["module"]["module_calls"];
        }
        call
    }
}

/// What an expression, or any in a nested block, refers to.
fn named_in(expression: &Value) -> Vec<&str> {
    let own = expression["references"]
        .items()
        .iter()
        .filter_map(Value::as_str);
    let nested = expression
        .children()
        .filter(|_| expression.get("constant_value").is_none());
    own.chain(nested.flat_map(named_in)).collect()
}
