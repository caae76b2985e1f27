//! One `moved` block, and the ways to write one for a pair of addresses.

use std::path::Path;

use crate::model::{Address, Finding, InstanceKey, ModulePath, Repair};
use crate::terraform::config::{Configuration, Endpoint, EndpointPart, endpoint_of};

/// An object that is stored at one address and wanted at another.
pub struct Move<'f> {
    pub old: &'f Address,
    pub new: &'f Address,
}

impl<'f> Move<'f> {
    pub fn of(finding: &'f Finding) -> Option<Self> {
        match &finding.repair {
            Some(Repair::Move(new)) if finding.confirmed => Some(Self {
                old: &finding.address,
                new,
            }),
            _ => None,
        }
    }
}

/// It applies to every instance of every call of the module in `folder`, to which its endpoints are relative.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MovedBlock<'d> {
    pub folder: &'d Path,
    pub from: Endpoint,
    pub to: Endpoint,
}

impl MovedBlock<'_> {
    /// A block with no key at the end of either side moves all instances, and they keep their keys.
    pub fn moves_all_instances(&self) -> bool {
        last_key(&self.from).is_none() && last_key(&self.to).is_none()
    }

    pub fn names_modules(&self) -> bool {
        self.from.last().is_some_and(|(kind, _)| kind == "module")
    }

    /// As `terraform fmt` has them, after a blank line.
    pub fn lines(&self) -> [String; 5] {
        [
            String::new(),
            "moved {".into(),
            format!("  from = {}", written(&self.from)),
            format!("  to   = {}", written(&self.to)),
            "}".into(),
        ]
    }
}

/// A block that makes one move, and perhaps others with it.
pub struct Candidate<'d> {
    pub block: MovedBlock<'d>,
    /// The module instance in which it makes that move.
    pub module: ModulePath,
    /// How many parts at the end of both addresses it leaves out, by naming the module that holds them.
    pub parts_left_out: usize,
}

pub fn candidates<'d>(configuration: &'d Configuration, one: &Move<'_>) -> Vec<Candidate<'d>> {
    let (old, new) = (endpoint_of(one.old), endpoint_of(one.new));
    let shortest = old.len().min(new.len());
    let common_start = common_length(old.iter(), new.iter());
    let common_end = common_length(old.iter().rev(), new.iter().rev());

    let mut candidates = Vec::new();
    for parts_left_out in 0..=common_end.min(shortest - 1) {
        for depth in 0..=common_start.min(shortest - 1 - parts_left_out) {
            let module = ModulePath(one.new.module.0[..depth].to_vec());
            let Some(holder) = configuration.module(&module) else {
                continue;
            };
            let [from, to] = [&old, &new].map(|parts| &parts[depth..parts.len() - parts_left_out]);
            let mut endpoints = vec![[from.to_vec(), to.to_vec()]];
            if last_key(from).is_some() && last_key(from) == last_key(to) {
                endpoints.push([with_key(from, None), with_key(to, None)]);
            }
            for [from, to] in endpoints {
                let folder = &holder.folder;
                candidates.push(Candidate {
                    block: MovedBlock { folder, from, to },
                    module: module.clone(),
                    parts_left_out,
                });
            }
        }
    }
    candidates
}

/// A copy with another key at its end.
pub fn with_key(endpoint: &[EndpointPart], key: Option<InstanceKey>) -> Endpoint {
    let mut endpoint = endpoint.to_vec();
    if let Some((_, last)) = endpoint.last_mut() {
        last.key = key;
    }
    endpoint
}

fn last_key(endpoint: &[EndpointPart]) -> Option<&InstanceKey> {
    endpoint.last()?.1.key.as_ref()
}

fn common_length<T: PartialEq>(a: impl Iterator<Item = T>, b: impl Iterator<Item = T>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

fn written(endpoint: &[EndpointPart]) -> String {
    let part = |(kind, step): &EndpointPart| match &step.key {
        Some(key) => format!("{kind}.{}{key}", step.name),
        None => format!("{kind}.{}", step.name),
    };
    endpoint.iter().map(part).collect::<Vec<_>>().join(".")
}
