//! Which provider block serves a resource, and what it says.

use std::rc::Rc;

use compact_str::CompactString;

use super::super::syntax::{Access, Block, Expr};
use super::arguments::unquoted;
use super::module_instance::{ModuleInstance, Presence};
use super::{Evaluator, Scope};
use crate::model::{Address, InstanceKey, ProviderBlock, ProviderRef};

const META_ARGUMENTS: [&str; 3] = ["alias", "version", "for_each"];

/// A provider as one module names it: `aws.west["eu"]`.
struct LocalProvider<'a> {
    module: Rc<ModuleInstance<'a>>,
    name: CompactString,
    alias: Option<CompactString>,
    key: Option<InstanceKey>,
}

impl<'a> LocalProvider<'a> {
    /// The module's name for the provider whose source address ends in `name`.
    fn by_source(module: Rc<ModuleInstance<'a>>, name: &str, alias: Option<CompactString>) -> Self {
        let declared = &module.node.module;
        let names = || {
            declared
                .requirements
                .keys()
                .filter(|local| declared.provider_name(local) == name)
        };
        let has_block = |local: &&CompactString| {
            declared
                .providers
                .contains_key(&((*local).clone(), alias.clone()))
        };
        let name = names()
            .find(has_block)
            .or_else(|| names().next())
            .cloned()
            .unwrap_or_else(|| name.into());
        Self {
            module,
            name,
            alias,
            key: None,
        }
    }

    fn source(&self) -> &str {
        self.module.node.module.provider_name(&self.name)
    }

    fn block(&self) -> Option<&'a Block> {
        self.module
            .node
            .module
            .providers
            .get(&(self.name.clone(), self.alias.clone()))
    }

    /// An empty block in a child module only stands for one that the caller passes.
    fn is_configured(&self) -> bool {
        self.block().is_some_and(|Block { body, .. }| {
            !body.blocks.is_empty()
                || body
                    .attributes
                    .iter()
                    .any(|given| !META_ARGUMENTS.contains(&given.name.as_str()))
        })
    }
}

impl<'a> Evaluator<'a> {
    pub fn provider(&self, provider: &ProviderRef) -> ProviderBlock {
        self.allow_instance();
        let mut path = provider.module.clone();
        let module = loop {
            match self.module(&path) {
                Presence::Present(module) => break module,
                Presence::Unknown if !self.configuration.is_empty() => {
                    return ProviderBlock {
                        lost: true,
                        ..ProviderBlock::default()
                    };
                }
                _ => path.0.pop(),
            };
        };
        let start = LocalProvider::by_source(module, &provider.name, provider.alias.clone());
        let chain = self.chain(LocalProvider {
            key: provider.key.clone(),
            ..start
        });
        let modules = || chain.iter().map(|local| &local.module.node.module);
        let unparsed = modules()
            .flat_map(|module| &module.unparsed)
            .filter(|text| text.contains("provider"));
        let mut found = ProviderBlock {
            unparsed: unparsed.cloned().collect(),
            lost: modules().any(|module| module.has_unreadable_file),
            ..ProviderBlock::default()
        };
        let Some(last) = chain.last() else {
            return found;
        };
        let instance = last.block().map(|block| {
            (
                block,
                self.expansion(&last.module, block)
                    .instance(last.key.as_ref()),
            )
        });
        if let Some((block, Presence::Present(repetition))) = instance {
            let evaluate =
                |scope: Scope<'_, 'a>| self.arguments(&block.body, &META_ARGUMENTS, scope);
            let arguments = Scope::of(&last.module).with(repetition, evaluate);
            self.report_limit(&block.header);
            found.arguments = arguments
                .into_iter()
                .map(|(name, term)| (name, term.value()))
                .collect();
        } else {
            found.lost |= last.alias.is_some();
        }
        found
    }

    /// The block that serves a resource, by its `provider` argument and the `providers` of the calls above it.
    pub fn provider_of(&self, address: &Address) -> Option<ProviderRef> {
        self.allow_instance();
        let Presence::Present(module) = self.module(&address.module) else {
            return None;
        };
        let block = module.node.module.resource(address)?;
        let start = match block.body.get("provider") {
            Some(written) => {
                let repetition = match self.repetition(&module, block, address) {
                    Presence::Present(repetition) => repetition,
                    Presence::Absent | Presence::Unknown => None,
                };
                Scope::of(&module).with(repetition, |scope| self.local_provider(written, scope))?
            }
            None => LocalProvider {
                module,
                name: address.type_name.split('_').next()?.into(),
                alias: None,
                key: None,
            },
        };
        let last = self.chain(start).pop()?;
        Some(ProviderRef {
            name: last.source().into(),
            module: last.module.path.clone(),
            alias: last.alias,
            key: last.key,
        })
    }

    /// From a provider up through the callers, to the module that configures it.
    fn chain(&self, start: LocalProvider<'a>) -> Vec<LocalProvider<'a>> {
        std::iter::successors(Some(start), |local| self.passed_down(local)).collect()
    }

    fn passed_down(&self, local: &LocalProvider<'a>) -> Option<LocalProvider<'a>> {
        let caller = local
            .module
            .caller
            .as_ref()
            .filter(|_| !local.is_configured())?;
        let is_for_local = |(inner, _): &&(Expr, Expr)| {
            let inner = self.local_provider(inner, Scope::of(&local.module));
            inner.is_some_and(|inner| inner.name == local.name && inner.alias == local.alias)
        };
        match caller
            .call
            .body
            .get("providers")
            .and_then(|passed| passed.entries().iter().find(is_for_local))
        {
            Some((_, outer)) => Scope::of(&caller.module)
                .with(caller.repetition.clone(), |scope| {
                    self.local_provider(outer, scope)
                }),
            None => local
                .alias
                .is_none()
                .then(|| LocalProvider::by_source(caller.module.clone(), local.source(), None)),
        }
    }

    fn local_provider(&self, written: &Expr, scope: Scope<'_, 'a>) -> Option<LocalProvider<'a>> {
        let written = unquoted(written)?;
        let (name, accesses) = written.reference()?;
        let (alias, key) = match accesses {
            [] => (None, None),
            [Access::Attribute(alias)] => (Some(alias.clone()), None),
            [Access::Attribute(alias), Access::Index(key)] => {
                (Some(alias.clone()), self.instance_key(key, scope))
            }
            _ => return None,
        };
        Some(LocalProvider {
            module: scope.module.clone(),
            name: name.into(),
            alias,
            key,
        })
    }
}
