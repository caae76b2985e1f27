//! What the next plan holds: taken from the plan, or worked out from the configuration and live. No I/O of its own.

mod links;
mod lost_owner;
mod outlook;
mod refresh;
mod subject;
mod triggers;
mod upload;
mod world;

use std::collections::HashMap;

pub use links::{Link, are_ids_of_one_kind};
pub use outlook::{Basis, Outlook};
pub use subject::Subject;
pub use triggers::Instance;
pub use upload::{Bundle, Upload, is_disturbed};

use crate::catalog::{Catalog, Place, Versions};
use crate::model::{Resource, Sighting};
use crate::terraform::Stack;
use crate::terraform::config::Problem;

/// One stack, with every view of each resource.
pub struct Estate<'a> {
    pub stack: &'a Stack,
    pub catalog: &'a Catalog,
    /// One for each of the stack's resources, in order.
    pub subjects: Vec<Subject<'a>>,
    pub links: Vec<Link<'a>>,
    /// The cycles and limits that the evaluator met.
    pub problems: Vec<Problem>,
}

/// What the resources of one type share.
#[derive(Clone)]
struct TypeFacts<'a> {
    schema: Place<'a>,
    versions: Versions,
    audited: bool,
}

impl<'a> Estate<'a> {
    /// `sightings` has one entry for each of the stack's resources.
    pub fn predict(stack: &'a Stack, catalog: &'a Catalog, sightings: &'a [Sighting]) -> Self {
        let mut providers = HashMap::new();
        let mut types = HashMap::new();
        let subject = |(resource, sighting): (&'a Resource, &'a Sighting)| {
            let (provider, type_name) = (resource.provider.name.as_str(), resource.type_name());
            let facts = types.entry((provider, type_name)).or_insert_with(|| {
                let versions = providers
                    .entry(provider)
                    .or_insert_with(|| versions(stack, catalog, provider))
                    .clone();
                let audited = catalog.is_audited(provider, type_name);
                TypeFacts {
                    schema: catalog.schema(type_name, &versions),
                    versions,
                    audited,
                }
            });
            Subject::new(stack, resource, sighting, facts.clone())
        };
        let mut subjects: Vec<_> = stack.resources.iter().zip(sightings).map(subject).collect();
        let (outlooks, problems) = world::outlooks(stack, &subjects);
        for (subject, outlook) in subjects.iter_mut().zip(outlooks) {
            subject.conclude(outlook);
        }
        Self {
            stack,
            catalog,
            links: links::find(catalog, &subjects),
            subjects,
            problems,
        }
    }
}

fn versions(stack: &Stack, catalog: &Catalog, provider: &str) -> Versions {
    if let Some(version) = stack.provider_versions.get(provider) {
        return Versions::exactly(version);
    }
    let constraints = match (&stack.configuration, &stack.plan) {
        (Some(configuration), _) => configuration.version_constraints(provider),
        (None, Some(plan)) => plan.configuration.version_constraints(provider),
        (None, None) => Vec::new(),
    };
    let allowed = constraints
        .iter()
        .fold(Versions::default(), |versions, constraint| {
            versions.constrain(constraint)
        });
    let own: Vec<_> = stack
        .resources
        .iter()
        .filter(|resource| resource.provider.name == provider)
        .collect();
    catalog.date(provider, &own, allowed)
}
