//! `wrong-environment-revision`: a deployment follows, or has followed, a revision that this state did not upload.

mod pending;
mod running;

use foldhash::HashMap;

use super::FindingBuilder;
use super::context::{InstanceContext, RuleContext};
use crate::model::{Reference, Revisions};
use crate::predict::{Instance, PredictedModule};
use crate::quirks::apigee::Bundle;

const REVISION: &str = "revision";
const MOST_ENVIRONMENTS: usize = 4;

/// Bundles and deployments, by the bundle's type and name.
struct BundleIndex<'s, 'a>(HashMap<(&'static str, &'a str), Vec<&'s Instance<'a>>>);

impl<'s, 'a> BundleIndex<'s, 'a> {
    fn of(module: &'s PredictedModule<'a>) -> Self {
        let mut bundles: HashMap<_, Vec<_>> = HashMap::default();
        for instance in module
            .stored()
            .iter()
            .filter(|instance| !instance.resource.deposed)
        {
            let as_bundle =
                Bundle::of(instance).map(|kind| (kind, instance.stored()["name"].text()));
            if let Some((kind, name)) = as_bundle.or_else(|| Bundle::deployed(instance.resource)) {
                bundles
                    .entry((kind.type_name, name))
                    .or_default()
                    .push(instance);
            }
        }
        Self(bundles)
    }
}

/// A deployment, and the resource that uploads what it deploys.
struct Case<'s, 'a> {
    kind: &'static Bundle,
    deployment: &'s Instance<'a>,
    bundle: &'s Instance<'a>,
    /// All that the state has of that name.
    same_name: &'s [&'s Instance<'a>],
    /// The revision that runs here.
    running: u64,
    /// The bundle's revision in the state, and after a refresh.
    stored: u64,
    newest: u64,
}

pub fn check(context: &RuleContext<'_, '_>) -> Vec<FindingBuilder> {
    let mut findings = Vec::new();
    for (module, ids) in context.changes.graph.modules() {
        let bundles = BundleIndex::of(module);
        let objects = ids
            .into_iter()
            .filter(|&id| context.changes.graph.has_object(id));
        findings.extend(objects.filter_map(|id| of_instance(&context.of(id), &bundles)));
    }
    findings
}

fn of_instance<'s, 'a>(
    context: &InstanceContext<'s, 'a>,
    bundles: &'s BundleIndex<'s, 'a>,
) -> Option<FindingBuilder> {
    let case = Case::of(context.instance, bundles)?;
    if case.deployment.prediction.action.leaves_state() {
        return None;
    }
    match (
        pending::check(context, &case),
        running::check(context, &case),
    ) {
        (Some(pending), Some(running)) if running.confirmed && !pending.confirmed => Some(running),
        (pending, running) => pending.or(running),
    }
}

impl<'s, 'a> Case<'s, 'a> {
    fn of(deployment: &'s Instance<'a>, bundles: &'s BundleIndex<'s, 'a>) -> Option<Self> {
        let (kind, name) = Bundle::deployed(deployment.resource)?;
        let same_name = bundles.0.get(&(kind.type_name, name))?;
        let references = references(deployment);
        let ties = |bundle: &Instance<'_>| {
            let other = bundle.address();
            [
                references
                    .iter()
                    .any(|it| it.address == *other || it.address == other.block()),
                deployment.resource.dependencies.contains(&other.block()),
                deployment.resource.provider == bundle.resource.provider,
            ]
        };
        let bundles = same_name
            .iter()
            .copied()
            .filter(|it| it.resource.type_name() == kind.type_name);
        let bundles =
            bundles.filter(|bundle| bundle.stored()["org_id"] == deployment.stored()["org_id"]);
        // One state may manage a proxy once for each environment.
        let own = deployment.address();
        let nearness = |it: &&Instance<'_>| {
            (
                ties(it),
                own.module == it.address().module,
                own.key == it.address().key,
            )
        };
        let bundle = bundles
            .filter(|bundle| ties(bundle).contains(&true))
            .max_by_key(nearness)?;
        Some(Self {
            kind,
            deployment,
            bundle,
            same_name,
            running: deployment.refreshed[REVISION].as_u64()?,
            stored: bundle.stored()[kind.style.newest].as_u64()?,
            newest: bundle.refreshed[kind.style.newest].as_u64()?,
        })
    }

    /// Whether the deployment takes its revision from the bundle; `None` where that cannot be told.
    fn follows(&self) -> Option<bool> {
        let is_revision = |name: &str| [REVISION, self.kind.style.newest].contains(&name);
        let follows = references(self.deployment)
            .iter()
            .any(|Reference { address, attribute }| {
                address.block() == self.bundle.address().block()
                    && attribute.as_deref().is_none_or(is_revision)
            });
        let is_given = || {
            let plan = self.deployment.root_module.plan.as_ref();
            plan.is_some_and(|plan| {
                plan.configuration
                    .is_given(self.deployment.address(), REVISION)
            })
        };
        (follows || self.deployment.prediction.configured.is_some() || is_given())
            .then_some(follows)
    }

    fn revisions(&self) -> Option<&'a Revisions> {
        self.deployment.related.revisions.as_ref()
    }

    /// The environments that run a revision.
    fn environments_with(&self, revision: u64) -> Vec<&'a str> {
        let deployed = self
            .revisions()
            .into_iter()
            .flat_map(|revisions| &revisions.deployed);
        deployed
            .filter(|(_, running)| running.contains(&revision))
            .map(|(name, _)| name.as_str())
            .collect()
    }
}

/// What the deployment's revision is made from.
fn references(deployment: &Instance<'_>) -> Vec<Reference> {
    match (deployment.argument(REVISION), &deployment.root_module.plan) {
        (Some(argument), _) => argument.references.clone(),
        (None, Some(plan)) => plan
            .configuration
            .references(deployment.address(), REVISION),
        (None, None) => Vec::new(),
    }
}
