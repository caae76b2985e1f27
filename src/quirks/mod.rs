//! Behaviour of single providers that the catalogue cannot state as data. General code calls only these hooks.

pub mod apigee;
mod apigee_maps;
mod aws;
pub mod opc;
mod vcd;

use foldhash::HashSet;

use crate::catalog::{Facts, Grammar, Stores};
use crate::compare::{Difference, DifferenceKind};
use crate::model::{Configured, Resource, Value};
use crate::predict::{Instance, Prediction};
use crate::terraform::config::Outcome;

/// Tells the resources that must be read live for `targeted` to be judged.
pub fn needed_to_judge<'r>(
    targeted: impl Iterator<Item = &'r Resource>,
) -> impl Fn(&Resource) -> bool {
    let bundles: HashSet<_> = targeted
        .filter_map(apigee::Bundle::deployed)
        .map(|(kind, name)| (kind.type_name, name.to_owned()))
        .collect();
    move |resource| {
        let name = resource.attributes["name"].text();
        bundles.contains(&(resource.type_name(), name.to_owned()))
    }
}

/// Corrects what the catalogue predicts of a refresh.
pub fn adjust_refresh(instance: &Instance<'_>, refreshed: Value) -> Value {
    let refreshed = apigee::as_refreshed(instance, refreshed);
    let refreshed = apigee_maps::as_refreshed(instance, refreshed);
    vcd::as_refreshed(instance, refreshed)
}

/// Corrects the action that the arguments alone predict.
pub fn adjust_prediction<'a>(
    instance: &Instance<'a>,
    prediction: Prediction<'a>,
    configured: Option<&Configured>,
) -> Prediction<'a> {
    apigee::with_upload(instance, prediction, configured)
}

/// Corrects the object as other blocks will see it after the apply.
pub fn adjust_outcome(
    instance: &Instance<'_>,
    prediction: &Prediction<'_>,
    configured: &Configured,
    outcome: Outcome,
) -> Outcome {
    apigee::after_apply(instance, prediction, configured, outcome)
}

/// Whether the provider plans an update that changes nothing, and shows it in no argument.
pub fn is_needless_update(instance: &Instance<'_>) -> bool {
    apigee::only_uploads_again(instance)
}

/// Decides, from a third view, a planned difference that two views leave open.
pub fn settle_pending(instance: &Instance<'_>, difference: &mut Difference<'_>) {
    opc::lost_owner::settle_pending(instance, difference);
    apigee_maps::settle_pending(instance, difference);
    vcd::settle_pending(instance, difference);
}

/// Decides, from a third view, a difference between the state and live that those two leave open.
pub fn settle_drift(instance: &Instance<'_>, difference: &mut Difference<'_>) {
    opc::lost_owner::settle_drift(instance, difference);
    vcd::settle_drift(instance, difference);
}

/// Whether the provider stores the left side of a difference where the API has the right one.
pub fn may_be_misread(instance: &Instance<'_>, difference: &Difference<'_>) -> bool {
    vcd::is_misread(instance, difference)
}

/// Whether the provider certainly plans a difference that is still open.
pub fn is_certainly_planned(difference: &Difference<'_>) -> bool {
    difference.kind != DifferenceKind::LostOwner
        || difference.facts.stores == Stores::WithoutAnyPrefix
}

/// A name without the prefix that the provider drops when it stores it. `is_in_state` tests a spelling.
pub fn without_dropped_prefix(
    instance: &Instance<'_>,
    facts: &Facts<'_>,
    name: &str,
    is_in_state: impl Fn(&String) -> bool,
) -> Option<String> {
    let own_prefix = instance.context.own_prefix.as_deref();
    let without_any = opc::names::unqualified(name, |_| facts.stores == Stores::WithoutAnyPrefix);
    without_any
        .filter(is_in_state)
        .or_else(|| opc::names::unqualified(name, |owner| Some(owner) == own_prefix))
}

/// Whether the stored spelling of a name, sent to the API, would mean what the written one does.
pub fn names_same_object(instance: &Instance<'_>, difference: &Difference<'_>) -> bool {
    if difference.facts.grammar != Some(Grammar::Opc) {
        return true;
    }
    let Some(own_prefix) = &instance.context.own_prefix else {
        return false;
    };
    let [stored, written] = [&difference.left, &difference.right]
        .map(|name| opc::names::qualified(name.text(), own_prefix));
    stored == written
}

/// Whether the written name has a prefix that is not the user's own.
pub fn names_other_owner(instance: &Instance<'_>, difference: &Difference<'_>) -> bool {
    let own_prefix = instance.context.own_prefix.as_deref();
    opc::names::owner(difference.right.text()).is_some_and(|owner| Some(owner) != own_prefix)
}

/// What a provider knows of a missing object beyond its absence.
pub struct Absence {
    pub detail: String,
    /// The way out, where the provider fails on the object in place of creating it anew.
    pub fails_plan: Option<&'static str>,
}

pub fn explain_absence(instance: &Instance<'_>) -> Option<Absence> {
    apigee::undeployed(instance).or_else(|| apigee::detached(instance))
}

/// The result of a data source that makes it from its arguments alone.
pub fn render_read(type_name: &str, arguments: &Value) -> Option<Value> {
    aws::render(type_name, arguments)
}

/// A JSON document in one spelling, where its kind has several.
pub fn canonical_document(document: Value) -> Value {
    aws::canonical(document)
}

/// Whether the planned value only marks that a file has changed, as Google's provider does for a hash. Each new
/// version of the file then asks for the same.
pub fn is_placeholder(difference: &Difference<'_>) -> bool {
    difference.attribute() == "detect_md5hash"
        && difference
            .right
            .text()
            .eq_ignore_ascii_case("different hash")
}
