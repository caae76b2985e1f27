//! What the next plan holds: taken from the plan, or worked out from the configuration and live. No I/O of its own.

mod aws_scope;
mod evaluation;
mod inherited;
mod instance;
mod prediction;
mod provisional;
mod refresh;
mod world;

use std::cell::RefCell;
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;

pub use instance::Instance;
pub use prediction::{Basis, Prediction};
pub use provisional::Provisional;

use crate::catalog::{Catalog, SchemaNode, Versions};
use crate::compare::{Comparison, Difference, Pair};
use crate::model::{Context, Live, LiveInstance, Observation, Resource};
use crate::terraform::RootModule;
use crate::terraform::config::Problem;

static NOT_OBSERVED: LazyLock<LiveInstance> = LazyLock::new(LiveInstance::default);

/// One root module, with every view of each resource.
pub struct PredictedModule<'a> {
    pub root_module: &'a RootModule,
    pub catalog: &'a Catalog,
    /// One for each of the root module's resources, in order, and then those that only its plan holds.
    pub instances: Vec<Instance<'a>>,
    /// The cycles and limits that the evaluator met.
    pub problems: Vec<Problem>,
}

/// What the resources of one type share.
#[derive(Clone)]
struct TypeFacts<'a> {
    schema: SchemaNode<'a>,
    versions: Versions,
    audited: bool,
}

impl<'a> PredictedModule<'a> {
    /// `live_instances` has one entry for each of the root module's resources. `provisional` must be of this very root
    /// module.
    pub fn predict(
        root_module: &'a RootModule,
        catalog: &'a Catalog,
        live_instances: &'a [LiveInstance],
        provisional: Option<&'a Provisional>,
    ) -> Self {
        let mut instances = instances(root_module, catalog, live_instances);
        let agreements = provisional.into_iter().flat_map(|it| &it.agreements);
        for (instance, agreement) in instances.iter_mut().zip(agreements) {
            instance.agreement = agreement.as_ref();
        }
        let evaluation = provisional.map(|it| &it.evaluation);
        let (predictions, problems) = world::predictions(root_module, &instances, evaluation);
        for (instance, prediction) in instances.iter_mut().zip(predictions) {
            instance.conclude(prediction);
        }
        inherited::settle(&mut instances);
        Self {
            root_module,
            catalog,
            instances,
            problems,
        }
    }

    /// The instances that have an object in the state.
    pub fn stored(&self) -> &[Instance<'a>] {
        &self.instances[..self.root_module.resources.len()]
    }
}

/// The instances, yet without their predictions.
fn instances<'a>(
    root_module: &'a RootModule,
    catalog: &'a Catalog,
    live_instances: &'a [LiveInstance],
) -> Vec<Instance<'a>> {
    let mut providers = HashMap::default();
    let mut types = HashMap::default();
    let instance = |(resource, live_instance): (&'a Resource, &'a LiveInstance)| {
        let (provider, type_name) = (resource.provider.name.as_str(), resource.type_name());
        let facts = types.entry((provider, type_name)).or_insert_with(|| {
            let versions = providers
                .entry(provider)
                .or_insert_with(|| versions(root_module, catalog, provider))
                .clone();
            let audited = catalog.is_audited(provider, type_name);
            TypeFacts {
                schema: catalog.schema(type_name, &versions),
                versions,
                audited,
            }
        });
        Instance::new(root_module, resource, live_instance, facts.clone())
    };
    let mut instances: Vec<_> = root_module
        .resources
        .iter()
        .zip(live_instances)
        .chain(
            root_module
                .added()
                .into_iter()
                .zip(std::iter::repeat(&*NOT_OBSERVED)),
        )
        .map(instance)
        .collect();
    aws_scope::assign(&mut instances);
    instances
}

/// Tells whether an observation shows a resource gone or really changed, before anything is predicted.
pub fn drift_test(
    catalog: &Catalog,
    context: Arc<Context>,
) -> impl Fn(&Resource, &Observation) -> bool {
    let schemas = RefCell::new(HashMap::default());
    move |resource, observation| {
        let Live::Found(live) = &observation.live else {
            return observation.live == Live::Missing;
        };
        let comparison = Comparison {
            pair: Pair::Live,
            resources: [&resource.attributes, live],
            loosely_typed: true,
            flat: resource.flat,
            own_prefix: context.own_prefix.as_deref(),
            aws_scope: None,
            aliases: &observation.related.aliases,
        };
        let mut schemas = schemas.borrow_mut();
        let schema = schemas
            .entry(resource.address.type_name.clone())
            .or_insert_with(|| catalog.schema(resource.type_name(), &Versions::default()));
        comparison.all(schema).iter().any(Difference::is_real)
    }
}

fn versions(root_module: &RootModule, catalog: &Catalog, provider: &str) -> Versions {
    if let Some(version) = root_module.provider_versions.get(provider) {
        return Versions::exactly(version);
    }
    let constraints = match (&root_module.configuration, &root_module.plan) {
        (Some(configuration), _) => configuration.version_constraints(provider),
        (None, Some(plan)) => plan.configuration.version_constraints(provider),
        (None, None) => Vec::new(),
    };
    let allowed = constraints
        .iter()
        .fold(Versions::default(), |versions, constraint| {
            versions.constrain(constraint)
        });
    let own: Vec<_> = root_module
        .resources
        .iter()
        .filter(|resource| resource.provider.name == provider)
        .collect();
    catalog.date(provider, &own, allowed)
}
