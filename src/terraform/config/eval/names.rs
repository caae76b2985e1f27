//! What `var.x`, `local.x`, `module.x` and the names of resources stand for.

use std::rc::Rc;

use compact_str::CompactString;

use super::super::syntax::{Access, Block};
use super::module_instance::{Expansion, ModuleInstance, Named, Presence};
use super::origin::Origin;
use super::term::{Data, Evaluated, Invalid, Shape, Term};
use super::{Declared, Evaluator, Scope, Type};
use crate::model::{Address, InstanceKey, Mode, ModulePath, ModuleStep, Reference, Value};

/// Whether a variable or an output is declared secret.
pub fn is_secret(block: &Block) -> bool {
    block.body.is_set("sensitive") || block.body.is_set("ephemeral")
}

impl<'a> Evaluator<'a> {
    /// The value that a reference starts with, and the accesses that are left to apply to it.
    pub(super) fn resolve<'e>(
        &self,
        name: &str,
        accesses: &'e [Access],
        scope: Scope<'_, 'a>,
    ) -> (Term, &'e [Access]) {
        if let Some(bound) = scope.read(name) {
            return (bound, accesses);
        }
        let [Access::Attribute(second), rest @ ..] = accesses else {
            return (Term::unknown(), &[]);
        };
        let module = scope.module;
        let (found, rest) = match (name, rest) {
            ("var", _) => (self.variable(module, second), rest),
            ("local", _) => (self.local(module, second), rest),
            ("module", _) => (self.call_instances(module, second), rest),
            ("path" | "terraform" | "tofu", _) => (
                self.setting(module, name, second)
                    .map(|text| Value::from(text).into()),
                rest,
            ),
            ("ephemeral", _) => (Some(Term::unknown().with(&Origin::secret(true))), rest),
            ("data", [Access::Attribute(third), rest @ ..]) => (
                self.resource_instances(module, Mode::Data, second, third),
                rest,
            ),
            _ => (
                self.resource_instances(module, Mode::Managed, name, second),
                rest,
            ),
        };
        (found.unwrap_or_else(Term::unknown), rest)
    }

    fn setting(&self, module: &ModuleInstance<'_>, object: &str, name: &str) -> Option<String> {
        let folder = &self.configuration.folder;
        let path = match (object, name) {
            ("terraform" | "tofu", "workspace" | "env") => return Some(folder.workspace.clone()),
            ("path", "module") if !module.node.directory.as_os_str().is_empty() => {
                module.node.directory.clone()
            }
            ("path", "module" | "root") => ".".into(),
            ("path", "cwd") => std::path::absolute(folder.path.join("."))
                .ok()?
                .components()
                .collect(),
            _ => return None,
        };
        Some(path.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
    }

    fn variable(&self, module: &Rc<ModuleInstance<'a>>, name: &CompactString) -> Option<Term> {
        let block = module.node.module.variables.get(name)?;
        self.memoised(
            &module.named,
            &Named::Variable(name.clone()),
            &block.header,
            || {
                let given = match &module.caller {
                    None => Some(
                        self.variables
                            .get(name)
                            .map_or_else(Term::unknown, |value| value.clone().into())
                            .with(&Origin::root_variable(name)),
                    ),
                    Some(_) if module.node.module.is_doubtful(name) => Some(Term::unknown()),
                    Some(caller) => caller.call.body.get(name).map(|input| {
                        Scope::of(&caller.module)
                            .with(caller.repetition.clone(), |scope| self.term(input, scope))
                    }),
                };
                self.accept(block, given)
                    .with(&Origin::secret(is_secret(block)))
            },
        )
    }

    /// What a variable holds when it is given this, or nothing.
    pub(super) fn accept(&self, variable: &Block, given: Option<Term>) -> Term {
        let refuses_null = variable.body.text("nullable") == Some("false");
        let given = given.filter(|given| !(refuses_null && given.is_null()));
        let default = || {
            variable
                .body
                .get("default")
                .map(|default| self.term(default, Scope::of(&self.root)))
        };
        let value = given.or_else(default).unwrap_or_else(Term::unknown);
        let wanted = variable
            .body
            .get("type")
            .map_or(Some(Type::Any), Type::parse);
        wanted
            .and_then(|wanted| self.convert(&value, &wanted).ok())
            .unwrap_or_else(|| Term::unknown_from([&value]))
    }

    fn local(&self, module: &Rc<ModuleInstance<'a>>, name: &CompactString) -> Option<Term> {
        let local = module
            .node
            .module
            .locals
            .get(name)
            .filter(|_| !module.node.module.is_doubtful(name))?;
        self.memoised(
            &module.named,
            &Named::Local(name.clone()),
            &local.span(),
            || self.term(&local.value, Scope::of(module)),
        )
    }

    fn call_instances(
        &self,
        module: &Rc<ModuleInstance<'a>>,
        name: &CompactString,
    ) -> Option<Term> {
        let call = module
            .node
            .module
            .calls
            .get(name)
            .filter(|_| !module.node.module.is_doubtful(name))?;
        self.memoised(
            &module.named,
            &Named::Call(name.clone()),
            &call.header,
            || {
                let instance = |key| {
                    let steps = module.path.0.iter().cloned().chain([ModuleStep {
                        name: name.clone(),
                        key,
                    }]);
                    Term::new(Data::Module(ModulePath(steps.collect()).into()))
                };
                self.all_instances(&self.expansion(module, call), instance)
                    .unwrap_or_else(Term::unknown)
            },
        )
    }

    fn resource_instances(
        &self,
        module: &Rc<ModuleInstance<'a>>,
        mode: Mode,
        type_name: &str,
        name: &str,
    ) -> Option<Term> {
        let address = Address {
            module: module.path.clone(),
            mode,
            type_name: type_name.into(),
            name: name.into(),
            key: None,
        };
        let block = module
            .node
            .module
            .resource(&address)
            .filter(|_| !module.node.module.is_doubtful(name))?;
        self.memoised(
            &module.named,
            &Named::Resource(mode, type_name.into(), name.into()),
            &block.header,
            || {
                let instance = |key| {
                    Term::new(Data::Resource(
                        Address {
                            key,
                            ..address.clone()
                        }
                        .into(),
                    ))
                };
                self.all_instances(&self.expansion(module, block), instance)
                    .unwrap_or_else(|| Term::unknown_from([&instance(None)]))
            },
        )
    }

    fn all_instances(
        &self,
        expansion: &Expansion,
        instance: impl Fn(Option<InstanceKey>) -> Term,
    ) -> Option<Term> {
        /// An instance takes more memory than other elements do.
        const STEPS_EACH: usize = 8;
        expansion
            .collect(instance)
            .filter(|all| self.spend(all.weight() * STEPS_EACH))
    }

    pub(super) fn output(&self, path: &ModulePath, name: &str) -> Evaluated {
        let Presence::Present(module) = self.module(path) else {
            return Ok(Term::unknown());
        };
        let Some(block) = module.node.module.outputs.get(name) else {
            return if module.node.module.is_parsed() {
                Err(Invalid)
            } else {
                Ok(Term::unknown())
            };
        };
        let compute = || {
            let written = block
                .body
                .get("value")
                .filter(|_| !module.node.module.is_doubtful(name));
            let value = written.map(|value| self.term(value, Scope::of(&module)));
            self.accept(block, value)
                .with(&Origin::secret(is_secret(block)))
        };
        Ok(self
            .memoised(
                &module.named,
                &Named::Output(name.into()),
                &block.header,
                compute,
            )
            .unwrap_or_else(Term::unknown))
    }

    pub(super) fn resource_attribute(&self, address: &Address, name: &str) -> Term {
        let found = self.outcome(address);
        let was_given_secret = match self.resources.borrow().get(address) {
            Some(Some(Declared::Yes(configured))) => configured
                .arguments
                .get(name)
                .is_some_and(|given| given.sensitive),
            _ => false,
        };
        let (address, value, is_new) = match found.as_deref() {
            Some((address, outcome)) => (address, outcome.value.get(name), outcome.is_new),
            None => (address, None, false),
        };
        let mut origin = Origin::of(Reference {
            address: address.clone(),
            attribute: Some(name.into()),
        });
        origin.sensitive = was_given_secret || self.world.is_secret(address, name);
        let term = Term::from_value(value.unwrap_or(&Value::Unknown), Shape::Stored { is_new });
        if self.spend(term.weight()) {
            term
        } else {
            Term::unknown()
        }
        .with(&origin)
    }
}
