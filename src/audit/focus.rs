//! An audit of one resource, which asks the APIs about nothing that it can do without.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::{Audit, LiveSource, Options, Targets, observe};
use crate::error::Result;
use crate::model::{Address, Pattern, Value};
use crate::predict::Estate;
use crate::terraform::{Inputs, Stack};

impl Audit {
    /// An instance that a plan only creates joins its stack, with null for its attributes.
    pub fn about(address: &Address, mut stacks: Vec<Stack>, options: &Options) -> Result<Self> {
        let is_stored = |stack: &Stack| {
            stack
                .resources
                .iter()
                .any(|resource| resource.address == *address)
        };
        let exists = stacks.iter().any(is_stored);
        for stack in stacks.iter_mut().filter(|_| !exists) {
            let created = stack
                .plan
                .as_ref()
                .and_then(|plan| plan.changes.get(address));
            stack
                .resources
                .extend(created.map(|created| created.resource(address, Value::Null)));
        }
        let offline = Options {
            inputs: Inputs::default(),
            live: LiveSource::Offline,
            targets: vec![exactly(address)],
            settings: options.settings.clone(),
            environment: options.environment.clone(),
        };
        let mut audit = Self::of(stacks, &offline)?;
        if exists {
            let needed = audit
                .estates()
                .iter()
                .flat_map(|estate| with_upstream(estate, address))
                .collect();
            audit.seen =
                observe::observe(&audit.stacks, &audit.house_rules, &Targets(needed), options)?;
        }
        Ok(audit)
    }
}

/// Without a plan, what becomes of a resource depends on what has become of all that it rests on.
fn with_upstream(estate: &Estate<'_>, address: &Address) -> Vec<Pattern> {
    if estate.stack.plan.is_some() {
        return vec![exactly(address)];
    }
    let subjects = &estate.subjects;
    let mut blocks: HashMap<_, Vec<_>> = HashMap::new();
    for (position, subject) in subjects.iter().enumerate() {
        blocks
            .entry(subject.address().block())
            .or_default()
            .push(position);
    }
    let mut needed = IndexSet::<_>::from_iter(
        subjects
            .iter()
            .position(|subject| subject.address() == address),
    );
    let mut done = 0;
    while let Some(&position) = needed.get_index(done) {
        if let Some(configured) = &subjects[position].next.configured {
            let references = configured
                .arguments
                .values()
                .flat_map(|argument| &argument.references);
            for named in references
                .chain(&configured.lifecycle.replace_triggered_by)
                .map(|it| &it.address)
            {
                let instances = blocks.get(&named.block()).into_iter().flatten();
                let is_meant = |other: &Address| {
                    other.module == named.module && (named.key.is_none() || other.key == named.key)
                };
                needed.extend(instances.filter(|&&it| is_meant(subjects[it].address())));
            }
        }
        needed.extend(
            estate
                .links
                .iter()
                .filter(|link| link.child == position)
                .map(|link| link.parent),
        );
        done += 1;
    }
    needed
        .into_iter()
        .map(|position| exactly(subjects[position].address()))
        .collect()
}

fn exactly(address: &Address) -> Pattern {
    address.to_string().as_str().into()
}
