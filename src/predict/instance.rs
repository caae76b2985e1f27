//! One resource in all its views.

use std::collections::BTreeSet;

use super::provisional::Agreement;
use super::{Basis, Prediction, TypeFacts, refresh};
use crate::catalog::{ConditionScope, Drift, Read, SchemaNode, Versions};
use crate::compare::{AwsScope, Comparison, Difference, Pair};
use crate::model::{
    Action, Address, Argument, AttributePath, Change, Configured, Connection, Context, Live,
    LiveInstance, Related, Resource, Value,
};
use crate::quirks;
use crate::terraform::RootModule;

pub struct Instance<'a> {
    pub root_module: &'a RootModule,
    pub resource: &'a Resource,
    pub live: &'a Live,
    pub related: &'a Related,
    pub context: &'a Context,
    pub aws_scope: AwsScope,
    pub connection: &'a Connection,
    pub schema: SchemaNode<'a>,
    pub versions: Versions,
    /// The catalogue knows the type well enough to predict its plan.
    pub audited: bool,
    pub change: Option<&'a Change>,
    /// What Terraform's refresh makes of the object: what the plan says, else a prediction.
    pub refreshed: Value,
    /// The state against live.
    pub drift: Vec<Difference<'a>>,
    pub prediction: Prediction<'a>,
    pub(super) agreement: Option<&'a Agreement>,
}

impl<'a> Instance<'a> {
    pub(super) fn new(
        root_module: &'a RootModule,
        resource: &'a Resource,
        live_instance: &'a LiveInstance,
        facts: TypeFacts<'a>,
    ) -> Self {
        let mut instance = Self {
            root_module,
            resource,
            live: &live_instance.observation.live,
            related: &live_instance.observation.related,
            context: &live_instance.context,
            aws_scope: AwsScope::default(),
            connection: &live_instance.connection,
            schema: facts.schema,
            versions: facts.versions,
            audited: facts.audited,
            change: root_module.change(&resource.address),
            refreshed: resource.attributes.clone(),
            drift: Vec::new(),
            prediction: Prediction::default(),
            agreement: None,
        };
        if let Some(live) = instance.found() {
            instance.drift = instance
                .comparison(Pair::Live, [instance.stored(), live])
                .all(&instance.schema);
        }
        instance.refreshed = match instance
            .change
            .map(|change| &change.refreshed)
            .filter(|it| !it.is_null())
        {
            Some(refreshed) => refreshed.clone(),
            None => instance.predicted_refresh(),
        };
        instance
    }

    /// Takes the prediction, and with it settles what the state and live leave open.
    pub(super) fn conclude(&mut self, prediction: Prediction<'a>) {
        self.prediction = prediction;
        let configured = self.prediction.configured.as_ref();
        if self.prediction.action == Action::Replace
            && self.prediction.basis == Basis::Configuration
            && configured.is_some_and(|configured| configured.lifecycle.forgets)
        {
            self.prediction.action = Action::Forget;
        }
        let mut drift = std::mem::take(&mut self.drift);
        drift.retain(|difference| match difference.facts.drift {
            Drift::IfConfigured => self.writes(difference.attribute()) == Some(true),
            Drift::IfUndone => self
                .prediction
                .pending_in(difference.attribute())
                .any(Difference::lowers),
            _ => true,
        });
        for difference in &mut drift {
            quirks::settle_drift(self, difference);
        }
        let repeated = self.repeated_drift(&drift);
        drift.retain(|difference| !repeated.iter().any(|name| name == difference.attribute()));
        self.drift = drift;
    }

    /// Of two drifted attributes that hold the same thing, the one that the configuration does not use.
    fn repeated_drift(&self, drift: &[Difference<'_>]) -> Vec<String> {
        let real = drift.iter().filter(|difference| difference.is_real());
        let drifted: BTreeSet<_> = real.map(Difference::attribute).collect();
        let repeated = drifted.iter().filter_map(|&name| {
            let restated = self
                .place(name)
                .facts
                .restates
                .filter(|it| drifted.contains(it))?;
            Some(if self.writes(name) == Some(true) {
                restated
            } else {
                name
            })
        });
        repeated.map(str::to_owned).collect()
    }

    /// Whether the name by which the provider finds the object has changed, so that a refresh drops it from the state.
    pub fn is_lost_by_name(&self) -> bool {
        self.drift
            .iter()
            .any(|it| it.is_real() && it.facts.read == Read::FindsBy)
    }

    pub fn address(&self) -> &'a Address {
        &self.resource.address
    }

    pub fn stored(&self) -> &'a Value {
        &self.resource.attributes
    }

    /// Whether the state holds an object for it, as it does not for a create or a deferred read.
    pub fn is_stored(&self) -> bool {
        !self.stored().is_null()
    }

    /// The audited attributes of the live object.
    pub fn found(&self) -> Option<&'a Value> {
        if let Live::Found(live) = self.live {
            Some(live)
        } else {
            None
        }
    }

    /// What a refresh would store now, whatever a plan says.
    pub fn predicted_refresh(&self) -> Value {
        if self.audited {
            quirks::adjust_refresh(self, refresh::by_provider(self))
        } else {
            self.stored().clone()
        }
    }

    /// What a provider that lost nothing would store.
    pub fn faithful_refresh(&self) -> Value {
        refresh::faithfully(self)
    }

    /// The plan's refresh did not find the object.
    pub fn is_lost_to_plan(&self) -> bool {
        let is_old_plan = self
            .root_module
            .plan
            .as_ref()
            .is_some_and(|plan| !plan.lists_drift);
        self.change
            .is_some_and(|change| change.gone || is_old_plan && change.action == Action::Create)
    }

    pub fn is_missing(&self) -> bool {
        *self.live == Live::Missing || self.found().is_none() && self.is_lost_to_plan()
    }

    /// Whether live really differs from the state in a top-level attribute.
    pub fn has_drifted(&self, name: &str) -> bool {
        self.drift
            .iter()
            .any(|difference| difference.is_real() && difference.attribute() == name)
    }

    pub fn argument(&self, name: &str) -> Option<&Argument> {
        self.prediction.configured.as_ref()?.arguments.get(name)
    }

    /// The root module's variables behind the value that is predicted at `path`. A plan needs none.
    pub fn variables_at(&self, path: &AttributePath) -> impl Iterator<Item = &str> {
        let argument = self
            .argument(path.root())
            .filter(|_| self.prediction.basis == Basis::Configuration);
        argument
            .into_iter()
            .flat_map(|argument| argument.variables_at(path))
    }

    /// Whether `count` or `for_each` leaves it out through a root variable's default, which the state so contradicts.
    pub fn is_dropped_by_default(&self) -> bool {
        let mut names = self.prediction.dropped_by.iter();
        names.any(|name| self.root_module.variables.has_default(name))
    }

    /// Whether the configuration sets a top-level argument; `None` where nothing tells.
    pub fn writes(&self, name: &str) -> Option<bool> {
        match &self.prediction.configured {
            Some(configured) => Some(
                configured
                    .arguments
                    .get(name)
                    .is_some_and(|it| !it.value.is_null()),
            ),
            None => self
                .root_module
                .plan
                .as_ref()?
                .configuration
                .writes(self.address(), name),
        }
    }

    /// Whether the configuration sets `path`, in any element of the lists on its way; `None` where nothing tells.
    pub fn sets(&self, path: &AttributePath) -> Option<bool> {
        if self.prediction.configured.is_some() {
            let mut values =
                Vec::from_iter(self.argument(path.root()).map(|argument| &argument.value));
            for key in path.keys().skip(1) {
                let blocks = values.into_iter().flat_map(Value::members);
                values = blocks
                    .map(|block| {
                        if *block == Value::Unknown {
                            block
                        } else {
                            &block[key]
                        }
                    })
                    .collect();
            }
            return Some(values.iter().any(|value| !value.is_null()));
        }
        let outline = &self.root_module.plan.as_ref()?.configuration;
        outline.sets(self.address(), path, &self.prediction.desired)
    }

    /// Whether the block may force a replacement that no prediction shows: by a value that is not known or, where the
    /// catalogue does not know the type, by any edit.
    pub fn may_be_replaced(&self, configured: &Configured) -> bool {
        configured
            .arguments
            .iter()
            .any(|(name, Argument { value, .. })| match self.audited {
                true => value.has_unknown() && self.place(name).facts.replaces,
                false => {
                    value.has_unknown()
                        || value
                            .scalar()
                            .is_some_and(|text| text != self.refreshed[name.as_str()].text())
                }
            })
    }

    /// What the user asks for is known, and not merely taken to be what the state holds.
    pub fn knows_intent(&self) -> bool {
        self.prediction.basis != Basis::State
    }

    pub fn comparison<'v>(&'v self, pair: Pair, resources: [&'v Value; 2]) -> Comparison<'v> {
        Comparison {
            pair,
            resources,
            loosely_typed: self.audited || pair == Pair::Refresh,
            flat: self.resource.flat,
            own_prefix: self.context.own_prefix.as_deref(),
            aws_scope: Some(&self.aws_scope),
            aliases: &self.related.aliases,
        }
    }

    /// The differences in one top-level attribute.
    pub fn compare(&self, pair: Pair, resources: [&Value; 2], name: &str) -> Vec<Difference<'a>> {
        self.comparison(pair, resources)
            .attribute(&self.schema, name)
    }

    /// The place of a top-level attribute.
    pub fn place(&self, name: &str) -> SchemaNode<'a> {
        self.schema
            .field(name, ConditionScope::of(self.stored(), self.stored()))
    }
}
