//! `wrong-environment-revision`: a deployment follows a revision that this state did not upload.

use std::collections::HashMap;

use super::FindingBuilder;
use super::context::{InstanceContext, RuleContext};
use crate::model::{Effect, Reference, Revisions, Rule, Severity, Value};
use crate::phrase::some_of;
use crate::predict::{Basis, Instance, PredictedModule};
use crate::quirks::apigee::{Bundle, Upload, is_disturbed};

const REVISION: &str = "revision";
const MOST_ENVIRONMENTS: usize = 4;

/// Bundles and deployments, by the bundle's type and name.
struct BundleIndex<'s, 'a>(HashMap<(&'static str, &'a str), Vec<&'s Instance<'a>>>);

impl<'s, 'a> BundleIndex<'s, 'a> {
    fn of(module: &'s PredictedModule<'a>) -> Self {
        let mut bundles: HashMap<_, Vec<_>> = HashMap::new();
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

/// What keeps a finding from being confirmed.
#[derive(Clone, Copy)]
enum Doubt {
    /// There is neither a configuration nor a plan.
    Intent,
    /// The same, and the deployment is behind its bundle in the state: it is pinned, or a refresh has been saved.
    Behind,
    /// A plan alone does not show what lies behind a local value or a module's variable.
    Following,
    Bundle,
    /// The state already holds the revision, from a refresh or from an upload of its own.
    Uploader,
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
    let doubt = case.judge()?;
    Some(case.explain(context, doubt))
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

    /// `None` where all is well, and otherwise any doubt.
    fn judge(&self) -> Option<Option<Doubt>> {
        let Instance { prediction, .. } = self.deployment;
        let is_pending = match self.kind.style.uploads_again {
            true => is_disturbed(self.bundle),
            false => self.newest != self.running,
        };
        if !is_pending || prediction.action.leaves_state() {
            return None;
        }
        let deployed = self.deployment.stored()[REVISION].as_u64();
        let is_news = self.kind.style.uploads_again || self.newest != self.stored;
        if prediction.basis == Basis::State {
            let is_level = deployed == Some(self.stored);
            return match (is_level, self.kind.style.uploads_again) {
                (true, _) if is_news => Some(Some(Doubt::Intent)),
                (false, false) if !self.has_deployed_newest() => Some(Some(Doubt::Behind)),
                _ => None,
            };
        }
        let wanted = &prediction.desired[REVISION];
        let takes_newest = *wanted == Value::Unknown || wanted.as_u64() == Some(self.newest);
        let follows = self.follows();
        if !takes_newest
            || follows == Some(false)
            || prediction.pending_in(REVISION).next().is_none()
        {
            return None;
        }
        let doubt = match Upload::of(self.bundle) {
            Upload::Changed => return None,
            Upload::Nothing if self.kind.style.uploads_again || *wanted == Value::Unknown => {
                return None;
            }
            _ if !is_news && self.has_deployed_newest() => return None,
            Upload::Perhaps | Upload::ChangedOrAgain => Some(Doubt::Bundle),
            _ if !is_news && self.elsewhere().is_empty() => Some(Doubt::Uploader),
            Upload::Nothing | Upload::Again => None,
        };
        Some(doubt.or(follows.is_none().then_some(Doubt::Following)))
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

    /// A revision that this state has deployed before is no stranger.
    fn has_deployed_newest(&self) -> bool {
        let mut deployments = self
            .same_name
            .iter()
            .filter(|it| it.resource.type_name() == self.kind.deployed_by);
        deployments.any(|deployment| deployment.stored()[REVISION].as_u64() == Some(self.newest))
    }

    /// Whether the refresh takes the last revision in the order of texts, where 9 comes after 10.
    fn is_missorted(&self) -> bool {
        let highest = self
            .revisions()
            .and_then(|revisions| revisions.newest)
            .unwrap_or(self.stored);
        !self.kind.style.uploads_again
            && self.newest < highest
            && self.newest.to_string() > highest.to_string()
    }

    fn revisions(&self) -> Option<&'a Revisions> {
        self.deployment.related.revisions.as_ref()
    }

    /// The environments that run the newest revision.
    fn elsewhere(&self) -> Vec<&'a str> {
        let deployed = self
            .revisions()
            .into_iter()
            .flat_map(|revisions| &revisions.deployed);
        deployed
            .filter(|(_, running)| running.contains(&self.newest))
            .map(|(name, _)| name.as_str())
            .collect()
    }

    fn explain(&self, context: &InstanceContext<'s, 'a>, doubt: Option<Doubt>) -> FindingBuilder {
        let Self {
            running, newest, ..
        } = *self;
        let style = self.kind.style;
        let will = if doubt.is_some() { "may" } else { "will" };
        let (effect, headline) = match (
            style.uploads_again,
            self.deployment.place(REVISION).facts.replaces,
        ) {
            (true, true) => (
                Effect::Replace,
                format!("{will} be undeployed and deployed again for nothing"),
            ),
            (true, false) => (
                Effect::Deploy,
                format!("{will} deploy a copy of its unchanged bundle"),
            ),
            _ if newest < running => (
                Effect::Deploy,
                format!("{will} fall back to revision {newest}"),
            ),
            _ if doubt.is_some() => (
                Effect::Deploy,
                format!("may deploy someone else's revision {newest}"),
            ),
            _ => (
                Effect::Deploy,
                format!("will deploy revision {newest}, which is not from its own bundle"),
            ),
        };
        let has_witness = self.revisions().is_some() || self.deployment.change.is_some();
        let severity = match doubt {
            None => Severity::Error,
            Some(Doubt::Behind) => Severity::Note,
            Some(_) if has_witness => Severity::Warning,
            Some(_) => Severity::Note,
        };
        let environment = self.deployment.stored()[style.environment].text();
        FindingBuilder {
            confirmed: doubt.is_none(),
            attribute: Some(REVISION.into()),
            values: context.values(&REVISION.into()),
            detail: format!(
                "{environment} runs revision {running}. {} {}",
                self.cause(),
                self.sequel(doubt)
            ),
            help: format!("{}{}", doubt.map_or("", Doubt::way_out), self.remedy()),
            cause: Some(
                "deployments are behind the revision that their bundle has in the state".into(),
            ),
            ..context.finding(Rule::WrongEnvironmentRevision, severity, effect, headline)
        }
    }

    fn cause(&self) -> String {
        let (newest, bundle) = (self.newest, self.bundle.address());
        let whereabouts = match self.elsewhere() {
            _ if self.revisions().is_none() => String::new(),
            none if none.is_empty() => ", a draft that runs nowhere".into(),
            some => format!(
                ", which runs in {}",
                some_of(some.iter(), MOST_ENVIRONMENTS)
            ),
        };
        match (self.kind.style.uploads_again, newest.cmp(&self.stored)) {
            (true, order) if order.is_gt() => {
                format!("Someone else has uploaded revision {newest}{whereabouts}.")
            }
            (true, _) => format!("Someone else has modified {bundle}."),
            _ if self.is_missorted() => {
                format!("A refresh of {bundle} takes revision {newest}{whereabouts}.")
            }
            (false, order) if order.is_lt() => {
                format!(
                    "Revision {} was deleted, so {bundle} takes {newest}{whereabouts}.",
                    self.stored
                )
            }
            (false, _) => format!(
                "{bundle} takes the newest revision in the organization: {newest}{whereabouts}."
            ),
        }
    }

    fn sequel(&self, doubt: Option<Doubt>) -> String {
        let (followed, outcome) = match self.kind.style.uploads_again {
            true => (
                self.bundle.address().to_string(),
                "the provider uploads it again and deploys the copy".into(),
            ),
            false => ("that".into(), format!("apply deploys {} here", self.newest)),
        };
        let premise = format!("deployment follows {followed} and the bundle is unchanged");
        match doubt {
            None => format!("The {premise}, so {outcome}"),
            Some(Doubt::Intent | Doubt::Behind) => {
                format!(
                    "If the {premise}, {outcome}; if the revision is pinned or the bundle has changed, all is well"
                )
            }
            Some(Doubt::Following) => {
                format!(
                    "The bundle is unchanged, and {outcome}: either the deployment follows {followed}, or someone \
                 chose so"
                )
            }
            Some(Doubt::Bundle) => {
                format!(
                    "If the bundle is unchanged, {outcome}; if it has changed, apply rightly deploys the new one"
                )
            }
            Some(Doubt::Uploader) => format!(
                "So {outcome}: either a refresh saved someone else's upload, or this state made it and has yet \
                 to deploy it"
            ),
        }
    }

    fn remedy(&self) -> String {
        let (style, pin) = (self.kind.style, &self.deployment.refreshed[REVISION]);
        if self.is_missorted() {
            return format!(
                "Before 0.1.43 the provider sorts revisions as text: upgrade it. Until then, write `{REVISION} = {pin}`."
            );
        }
        let lasting = match style.uploads_again {
            true => {
                "To end the needless uploads too, give each environment a proxy or shared flow of its own name"
            }
            false => {
                "To keep environments apart for good, give each a proxy or shared flow of its own name"
            }
        };
        format!(
            "To stay on what runs now, write `{REVISION} = {pin}`, and raise that with each release. {lasting}."
        )
    }
}

impl Doubt {
    fn way_out(self) -> &'static str {
        match self {
            Self::Intent | Self::Behind => {
                "The configuration (--config-dir) or a plan (--plan) settles it. "
            }
            Self::Following => "The configuration (--config-dir) settles it. ",
            Self::Bundle => "A plan (--plan) settles it, with the bundle's file in place. ",
            Self::Uploader => "The revision's author and time in Apigee settle it. ",
        }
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
