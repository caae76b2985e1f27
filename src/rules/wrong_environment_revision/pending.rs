//! The next apply deploys a revision that this state did not upload.

use super::{Case, MOST_ENVIRONMENTS, REVISION};
use crate::model::{Effect, Rule, Severity, Value};
use crate::phrase::some_of;
use crate::predict::{Basis, Instance};
use crate::quirks::apigee::{Bundle, Upload, is_disturbed};
use crate::rules::FindingBuilder;
use crate::rules::context::InstanceContext;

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

pub(super) fn check<'s, 'a>(
    context: &InstanceContext<'s, 'a>,
    case: &Case<'s, 'a>,
) -> Option<FindingBuilder> {
    let doubt = case.judge()?;
    Some(case.explain(context, doubt))
}

impl<'s, 'a> Case<'s, 'a> {
    /// `None` where all is well, and otherwise any doubt.
    fn judge(&self) -> Option<Option<Doubt>> {
        let Instance { prediction, .. } = self.deployment;
        let is_pending = match self.kind.style.uploads_again {
            true => is_disturbed(self.bundle),
            false => self.newest != self.running,
        };
        if !is_pending {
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
            _ if !is_news && self.environments_with(self.newest).is_empty() => {
                Some(Doubt::Uploader)
            }
            Upload::Nothing | Upload::Again => None,
        };
        Some(doubt.or(follows.is_none().then_some(Doubt::Following)))
    }

    /// A revision that this state has deployed before is not someone else's.
    fn has_deployed_newest(&self) -> bool {
        let mut deployments = self.same_name.iter().filter(|it| Bundle::of(it).is_none());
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
        let whereabouts = match self.environments_with(self.newest) {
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
