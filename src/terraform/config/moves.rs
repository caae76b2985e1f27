//! The `moved` and `removed` blocks of one module.

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};

use super::native;
use super::syntax::{Access, Block, Expr, Kind};
use crate::model::{Address, InstanceKey, ModulePath, ModuleStep, Value};

#[derive(Debug, Default)]
pub struct Moves {
    /// By `from`.
    moved: HashMap<Endpoint, Endpoint>,
    /// Each `to`.
    targets: HashSet<Endpoint>,
    removed: HashMap<Names, Removal>,
    /// A block's `from` or `to` is no address, so it may name any.
    pub has_unreadable_block: bool,
}

#[derive(Debug)]
pub struct Removal {
    /// `None` where the block does not say.
    pub destroy: Option<bool>,
}

/// A module or a resource, as pairs such as `module.net["eu"]` and `aws_vpc.main`.
pub type Endpoint = Vec<EndpointPart>;
pub type EndpointPart = (CompactString, ModuleStep);
/// An endpoint without its keys.
type Names = Vec<(CompactString, CompactString)>;

impl Moves {
    pub(super) fn add(&mut self, block: &Block) {
        let [from, to] = ["from", "to"].map(|name| block.body.get(name).and_then(endpoint));
        match (block.kind.as_str(), from, to) {
            ("moved", Some(from), Some(to)) => {
                self.targets.insert(to.clone());
                self.moved.insert(from, to);
            }
            ("removed", Some(from), _) => {
                let lifecycle = block.body.block("lifecycle");
                let destroy = lifecycle.and_then(|lifecycle| lifecycle.body.get("destroy"));
                let destroy = destroy.map(|flag| flag.text() == Some("true"));
                self.removed.insert(names(&from), Removal { destroy });
            }
            _ => self.has_unreadable_block = true,
        }
    }

    /// The `from` of each `moved` block.
    pub fn sources(&self) -> impl Iterator<Item = &Endpoint> {
        self.moved.keys()
    }

    pub fn has_target(&self, to: &[EndpointPart]) -> bool {
        self.targets.contains(to)
    }

    /// Where one `moved` block takes the instance. Both addresses are relative to this module.
    pub fn next_address(&self, address: &Address) -> Option<Address> {
        if self.moved.is_empty() {
            return None;
        }
        let path = endpoint_of(address);
        (1..=path.len()).rev().find_map(|length| {
            let (from, below) = path.split_at(length);
            let mut moved = self.target(from)?;
            moved.extend_from_slice(below);
            let (type_name, resource) = moved.pop()?;
            Some(Address {
                module: ModulePath(moved.into_iter().map(|(_, step)| step).collect()),
                mode: address.mode,
                type_name,
                name: resource.name,
                key: resource.key,
            })
        })
    }

    /// A block with a key on either side moves one instance. One with none moves all, and they keep their keys.
    fn target(&self, instance: &[EndpointPart]) -> Option<Endpoint> {
        if let Some(to) = self.moved.get(instance) {
            return Some(to.clone());
        }
        let mut whole = instance.to_vec();
        let key = whole.last_mut()?.1.key.take();
        let mut to = self.moved.get(&whole)?.clone();
        let is_one_instance = std::mem::replace(&mut to.last_mut()?.1.key, key).is_some();
        (!is_one_instance).then_some(to)
    }

    /// The `removed` block that names the resource, or else the nearest module above it.
    pub fn removal(&self, address: &Address) -> Option<&Removal> {
        let path = names(&endpoint_of(address));
        (1..=path.len())
            .rev()
            .find_map(|length| self.removed.get(&path[..length]))
    }
}

pub fn endpoint_of(address: &Address) -> Endpoint {
    let resource = ModuleStep {
        name: address.name.clone(),
        key: address.key.clone(),
    };
    let modules = address.module.0.iter();
    modules
        .map(|step| ("module".into(), step.clone()))
        .chain([(address.type_name.clone(), resource)])
        .collect()
}

fn names(endpoint: &[EndpointPart]) -> Names {
    endpoint
        .iter()
        .map(|(kind, step)| (kind.clone(), step.name.clone()))
        .collect()
}

fn endpoint(written: &Expr) -> Option<Endpoint> {
    // JSON puts the address in quotes.
    let unquoted = written.text().and_then(native::parse_expression);
    let (first, accesses) = unquoted.as_ref().unwrap_or(written).reference()?;
    let mut endpoint = Endpoint::new();
    // `resource.TYPE.NAME` is another spelling of `TYPE.NAME`.
    let mut kind = (first != "resource").then(|| CompactString::from(first));
    for access in accesses {
        match (access, kind.take()) {
            (Access::Attribute(name), None) => kind = Some(name.clone()),
            (Access::Attribute(name), Some(kind)) => {
                let name = name.clone();
                endpoint.push((kind, ModuleStep { name, key: None }));
            }
            (Access::Index(key), None) => endpoint.last_mut()?.1.key = Some(instance_key(key)?),
            _ => return None,
        }
    }
    kind.is_none().then_some(endpoint)
}

fn instance_key(written: &Expr) -> Option<InstanceKey> {
    match &written.kind {
        Kind::Literal(Value::Text(name)) => Some(InstanceKey::Name(name.clone())),
        Kind::Literal(number) => number.as_u64().map(InstanceKey::Index),
        _ => None,
    }
}
