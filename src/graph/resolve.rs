//! Which instances a reference means, whether it comes from the `.tf` files or from a plan's outline.

use std::slice;

use foldhash::HashMap;

use super::{Graph, InstanceId, walk};
use crate::model::{Address, ModulePath, Reference};

/// Whether `named`, which may leave out keys, means the instance at `address`.
pub fn means(named: &Address, address: &Address) -> bool {
    let is_key = named.key.is_none()
        || named.key == address.key
        || named.twin().is_some_and(|twin| twin.key == address.key);
    (named.mode, &named.type_name, &named.name) == (address.mode, &address.type_name, &address.name)
        && named.module.0.len() == address.module.0.len()
        && lies_in(&named.module, address)
        && is_key
}

/// Whether the instance at `address` is in the module `named` or below it. A step without a key means all instances.
pub fn lies_in(named: &ModulePath, address: &Address) -> bool {
    let mut steps = named.0.iter().zip(&address.module.0);
    named.0.len() <= address.module.0.len()
        && steps.all(|(named, step)| {
            named.name == step.name && (named.key.is_none() || named.key == step.key)
        })
}

/// The addresses by which a block of its own module may mean an instance.
pub fn spellings(address: &Address) -> Vec<Address> {
    let whole = Address {
        key: None,
        ..address.clone()
    };
    let mut spellings: Vec<_> = [address.clone()]
        .into_iter()
        .chain(address.twin())
        .chain([whole])
        .collect();
    spellings.sort();
    spellings.dedup();
    spellings
}

/// Each key begins with the position of a root module.
#[derive(Default)]
pub(super) struct AddressIndex<'a> {
    exact: HashMap<(usize, &'a Address), InstanceId>,
    /// The instances that have a key, by their address without it.
    repeated: HashMap<(usize, Address), Vec<InstanceId>>,
    blocks: HashMap<(usize, Address), Vec<InstanceId>>,
}

impl<'a> Graph<'_, 'a> {
    /// The instance at exactly this address, in the root module of `near`.
    pub fn find(&self, near: InstanceId, address: &Address) -> Option<InstanceId> {
        let (index, module) = (self.address_index(), self.nodes[near.0].module);
        index.exact.get(&(module, address)).copied()
    }

    /// The instances of a block, in all instances of its module, in the root module of `near`.
    pub fn block(&self, near: InstanceId, address: &Address) -> &[InstanceId] {
        let key = (self.nodes[near.0].module, address.block());
        self.address_index()
            .blocks
            .get(&key)
            .map_or(&[], Vec::as_slice)
    }

    /// The instances that `named` means in the root module of `near`. It takes one lookup, however many they are.
    pub fn resolve(&self, near: InstanceId, named: &Address) -> &[InstanceId] {
        let (index, module) = (self.address_index(), self.nodes[near.0].module);
        if let Some(all) = index.repeated.get(&(module, named.clone())) {
            return all;
        }
        let found = self
            .find(near, named)
            .or_else(|| self.find(near, &named.twin()?));
        match found {
            Some(id) => slice::from_ref(&index.exact[&(module, self[id].address())]),
            None => &[],
        }
    }

    /// What a top-level argument is made from: by the `.tf` files where they show it, else by the plan.
    pub fn references(&self, id: InstanceId, argument: &str) -> Vec<Reference> {
        let instance = &self[id];
        match (instance.argument(argument), &instance.root_module.plan) {
            (Some(written), _) if !written.references.is_empty() => written.references.clone(),
            (_, Some(plan)) => plan.configuration.references(instance.address(), argument),
            (_, None) => Vec::new(),
        }
    }

    /// An instance, and all that it rests on through references, triggers and containment.
    pub fn with_upstream(&self, id: InstanceId) -> impl Iterator<Item = InstanceId> {
        let upstream = |&id: &InstanceId| {
            let prediction = &self[id].prediction;
            let arguments = prediction
                .configured
                .iter()
                .flat_map(|configured| configured.arguments.values());
            let references = arguments
                .flat_map(|argument| &argument.references)
                .chain(prediction.triggers());
            let named = references.flat_map(move |reference| self.resolve(id, &reference.address));
            named
                .copied()
                .chain(self.parents(id).iter().map(|link| link.parent))
        };
        walk::reachable([id], upstream).into_iter()
    }

    fn address_index(&self) -> &AddressIndex<'a> {
        self.addresses.get_or_init(|| {
            let mut index = AddressIndex::default();
            for id in self.ids() {
                let (module, address) = (self.nodes[id.0].module, self[id].address());
                index.exact.insert((module, address), id);
                index
                    .blocks
                    .entry((module, address.block()))
                    .or_default()
                    .push(id);
                if address.key.is_some() {
                    let whole = Address {
                        key: None,
                        ..address.clone()
                    };
                    index.repeated.entry((module, whole)).or_default().push(id);
                }
            }
            index
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_without_keys_means_every_instance() {
        let means =
            |named: &str, address: &str| means(&named.parse().unwrap(), &address.parse().unwrap());
        assert!(means("a.b", "a.b[3]"));
        assert!(means("a.b[0]", "a.b"));
        assert!(means("module.m.a.b", r#"module.m["x"].a.b"#));
        assert!(!means("a.b[1]", "a.b[3]"));
        assert!(!means("a.b", "data.a.b"));
        assert!(!means("a.b", "module.m.a.b"));
        assert!(!means(r#"module.m["y"].a.b"#, r#"module.m["x"].a.b"#));
    }
}
