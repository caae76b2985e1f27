//! The one way to make a finding, so that none leaves the rules with a secret in its text.

use super::context::RuleContext;
use super::help::variables::provenance;
use super::locate::Locator;
use crate::graph::InstanceId;
use crate::model::{Address, AttributePath, Effect, Finding, Kind, Repair, Rule, Severity, Values};
use crate::predict::Instance;

/// What a finding is about.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    Instance(InstanceId),
    Unmanaged { source: String, address: Address },
}

/// What a rule has to say. The fields mean what those of [`Finding`] do.
pub struct FindingBuilder {
    pub subject: Subject,
    pub rule: Rule,
    pub severity: Severity,
    pub confirmed: bool,
    pub effect: Effect,
    pub attribute: Option<AttributePath>,
    pub written_at: Option<AttributePath>,
    pub values: Values,
    pub headline: String,
    pub detail: String,
    pub help: String,
    pub cause: Option<String>,
    pub repair: Option<Repair>,
}

impl FindingBuilder {
    pub fn new(
        subject: Subject,
        rule: Rule,
        severity: Severity,
        effect: Effect,
        headline: String,
    ) -> Self {
        Self {
            subject,
            rule,
            severity,
            confirmed: true,
            effect,
            attribute: None,
            written_at: None,
            values: Values::default(),
            headline,
            detail: String::new(),
            help: String::new(),
            cause: None,
            repair: None,
        }
    }

    /// Scrubs all of its text, and finds its line in the configuration.
    pub fn build(self, context: &RuleContext<'_, '_>, locator: &Locator<'_>) -> Finding {
        let scrub = |text: &str| context.secrets.scrub(text);
        let (source, address, instance) = match self.subject {
            Subject::Instance(id) => {
                let instance = context.changes.graph.instance(id);
                (
                    instance.root_module.source.name.clone(),
                    instance.address().clone(),
                    Some(instance),
                )
            }
            Subject::Unmanaged { source, address } => {
                let name = scrub(&address.name).into();
                (source, Address { name, ..address }, None)
            }
        };
        let written_path = self.written_at.as_ref().or(self.attribute.as_ref());
        let drifted = instance.filter(|_| self.rule.kind() == Kind::Drift);
        let variables = instance.map(|instance| provenance(instance, &self.attribute));
        Finding {
            location: instance.and_then(|instance| locator.of_attribute(instance, written_path)),
            last_changed: drifted.and_then(|instance| instance.related.last_changed.clone()),
            rule: self.rule,
            severity: self.severity,
            confirmed: self.confirmed,
            effect: self.effect,
            source,
            address,
            attribute: self.attribute,
            written_at: self.written_at,
            values: self.values,
            headline: scrub(&self.headline),
            detail: scrub(&(self.detail + &variables.unwrap_or_default())),
            help: scrub(&self.help),
            cause: self.cause.as_deref().map(scrub),
            repair: self.repair,
            fixable: false,
            knows_intent: instance.is_some_and(Instance::knows_intent),
        }
    }
}
