//! Which instances of modules and resources exist, by `count` and `for_each`.

use std::rc::Rc;

use compact_str::CompactString;

use super::super::syntax::Block;
use super::module_instance::{Caller, Expansion, ModuleInstance, Presence, Repetition};
use super::term::{Shape, Term};
use super::{Declared, Evaluator, Outcome, Scope};
use crate::model::{Address, InstanceKey, Mode, ModulePath, Value};

const MOST_INSTANCES: u64 = 100_000;

impl Expansion {
    /// An instance is taken to exist where the expansion is unknown.
    pub fn instance(&self, key: Option<&InstanceKey>) -> Presence<Repetition> {
        let bind = |name, entries: Vec<(&str, Term)>| {
            let entries = entries.into_iter().map(|(key, value)| (key.into(), value));
            Presence::Present(Some((name, Term::mapping(Shape::Structural, entries))))
        };
        match (self, key) {
            (Self::Single | Self::Optional { is_disabled: false }, None) => Presence::Present(None),
            (Self::Count(count), Some(InstanceKey::Index(index)))
                if count.is_none_or(|count| *index < count) =>
            {
                bind("count", vec![("index", Value::from(*index).into())])
            }
            (Self::ForEach(all), Some(InstanceKey::Name(name))) => {
                let key = Term::from(Value::from(name.as_str()));
                match all.parts().map(|parts| (parts.shape, parts.get(name))) {
                    Some((_, None)) => Presence::Absent,
                    Some((Shape::Set, Some(value))) => bind(
                        "each",
                        vec![("key", all.lend(value)), ("value", all.lend(value))],
                    ),
                    Some((_, Some(value))) => {
                        bind("each", vec![("key", key), ("value", all.lend(value))])
                    }
                    None => bind("each", vec![("key", key), ("value", all.clone())]),
                }
            }
            _ => Presence::Absent,
        }
    }

    /// All the instances, as a reference to the block has them.
    pub fn collect(&self, instance: impl Fn(Option<InstanceKey>) -> Term) -> Option<Term> {
        Some(match self {
            Self::Single => instance(None),
            Self::Optional { .. } => return None,
            Self::Count(count) => Term::sequence(
                Shape::Structural,
                (0..(*count)?)
                    .map(|index| instance(Some(InstanceKey::Index(index))))
                    .collect(),
            ),
            Self::ForEach(all) => {
                let keys = all.parts()?.keys.clone()?;
                let items = keys
                    .iter()
                    .map(|key| instance(Some(InstanceKey::Name(key.clone()))))
                    .collect();
                Term::collection(Shape::Structural, Some(keys), items)
            }
        })
    }
}

impl<'a> Evaluator<'a> {
    /// The root module's variables behind the `count` or `for_each` of the block, and of the module calls above it.
    pub fn repetition_variables(&self, address: &Address) -> Vec<CompactString> {
        let (steps, mut names) = (&address.module.0, Vec::new());
        for depth in 0..=steps.len() {
            let Presence::Present(module) = self.module(&ModulePath(steps[..depth].to_vec()))
            else {
                break;
            };
            let block = match steps.get(depth) {
                Some(step) => module.node.module.calls.get(&step.name),
                None => module.node.module.resource(address),
            };
            if let Some(block) = block {
                self.expansion(&module, block);
                let known = module.repetition_variables.borrow();
                names.extend(
                    known
                        .get(&std::ptr::from_ref(block))
                        .into_iter()
                        .flatten()
                        .cloned(),
                );
            }
        }
        names
    }

    pub(super) fn expansion(&self, module: &Rc<ModuleInstance<'a>>, block: &Block) -> Expansion {
        let (count, for_each) = (block.body.get("count"), block.body.get("for_each"));
        let enabled = || block.body.block("lifecycle")?.body.get("enabled");
        let Some(written) = count.or(for_each).or_else(enabled) else {
            return Expansion::Single;
        };
        let expand = |value: Term| match (count, for_each) {
            (Some(_), _) => Expansion::Count(
                value
                    .scalar()
                    .and_then(Value::as_u64)
                    .filter(|count| *count <= MOST_INSTANCES),
            ),
            (_, Some(_)) => Expansion::ForEach(
                by_key(&value).unwrap_or_else(|| Term::unknown().with(&value.origin)),
            ),
            _ if value.flag() == Some(true) => Expansion::Single,
            _ => Expansion::Optional {
                is_disabled: value.flag().is_some(),
            },
        };
        let compute = || {
            let value = self.term(written, Scope::of(module));
            let names = value.whole_origin().variables().cloned().collect();
            module
                .repetition_variables
                .borrow_mut()
                .insert(block, names);
            expand(value)
        };
        self.memoised(
            &module.expansions,
            &std::ptr::from_ref(block),
            &block.header,
            compute,
        )
        .unwrap_or_else(|| expand(Term::unknown()))
    }

    pub(super) fn module(&self, path: &ModulePath) -> Presence<Rc<ModuleInstance<'a>>> {
        let Some((step, above)) = path.0.split_last() else {
            return Presence::Present(self.root.clone());
        };
        if let Some(found) = self.modules.borrow().get(path) {
            return found.clone();
        }
        let parent = match self
            .nested(|| self.module(&ModulePath(above.to_vec())))
            .unwrap_or(Presence::Unknown)
        {
            Presence::Present(parent) => parent,
            other => return other,
        };
        let Some(call) = parent.node.module.calls.get(&step.name) else {
            return parent.lacking();
        };
        let found = match (
            self.expansion(&parent, call).instance(step.key.as_ref()),
            parent.node.children.get(&step.name),
        ) {
            _ if parent.node.module.is_doubtful(&step.name) => Presence::Unknown,
            (Presence::Present(repetition), Some(node)) => {
                let caller = Caller {
                    module: parent,
                    call,
                    repetition,
                };
                Presence::Present(Rc::new(ModuleInstance::new(
                    node,
                    path.clone(),
                    Some(caller),
                )))
            }
            (Presence::Absent, _) => Presence::Absent,
            _ => Presence::Unknown,
        };
        self.modules
            .borrow_mut()
            .entry(path.clone())
            .or_insert(found)
            .clone()
    }

    pub(super) fn declared(&self, address: &Address) -> Declared {
        let found = match self.module(&address.module) {
            Presence::Present(module) => match module.node.module.resource(address) {
                Some(_) if module.node.module.is_doubtful(&address.name) => Presence::Unknown,
                Some(block) => Presence::Present((module, block)),
                None => module.lacking(),
            },
            Presence::Absent => Presence::Absent,
            Presence::Unknown => Presence::Unknown,
        };
        let (module, block) = match found {
            Presence::Present(found) => found,
            Presence::Absent => return Declared::No,
            Presence::Unknown => return Declared::Unknown,
        };
        let compute = || match self.repetition(&module, block, address) {
            Presence::Present(repetition) => Declared::Yes(
                Scope::of(&module)
                    .with(repetition, |scope| self.configure(block, scope))
                    .into(),
            ),
            Presence::Absent => Declared::No,
            Presence::Unknown => Declared::Unknown,
        };
        self.memoised(&self.resources, address, &block.header, compute)
            .unwrap_or(Declared::Unknown)
    }

    pub(super) fn repetition(
        &self,
        module: &Rc<ModuleInstance<'a>>,
        block: &Block,
        address: &Address,
    ) -> Presence<Repetition> {
        let expansion = self.expansion(module, block);
        match (expansion.instance(address.key.as_ref()), address.twin()) {
            (Presence::Absent, Some(twin)) => expansion.instance(twin.key.as_ref()),
            (found, _) => found,
        }
    }

    pub(super) fn outcome(&self, address: &Address) -> Option<Rc<(Address, Outcome)>> {
        let header = &self.configuration.block(address)?.header;
        let compute = || {
            // What the state holds of a data source does not depend on its block.
            let declared = if address.mode == Mode::Managed {
                self.declared(address)
            } else {
                Declared::Unknown
            };
            let configured = if let Declared::Yes(configured) = &declared {
                Some(configured)
            } else {
                None
            };
            let ask = |address: Address| {
                self.world
                    .outcome(&address, configured)
                    .map(|outcome| Rc::new((address, outcome)))
            };
            ask(address.clone()).or_else(|| ask(address.twin()?))
        };
        self.memoised(&self.outcomes, address, header, compute)
            .flatten()
    }
}

/// The value of `for_each` as a map. One made from a set keeps that shape, since its keys are its values.
fn by_key(written: &Term) -> Option<Term> {
    let parts = written.parts()?;
    if parts.keys.is_some() {
        return Some(written.clone());
    }
    // A list is an error, but an empty one may be what is left of an empty set after a conditional.
    if parts.shape != Shape::Set && !parts.is_stored() && !parts.items.is_empty() {
        return None;
    }
    let entries = written
        .items()?
        .into_iter()
        .map(|item| Some((item.scalar()?.as_str()?.into(), item)));
    Some(Term::mapping(
        Shape::Set,
        entries.collect::<Option<Vec<_>>>()?,
    ))
}
