//! The vCD provider reads a vApp's firewall rule for TCP and UDP back as one for TCP.

use crate::compare::{Difference, DifferenceKind, Equivalence};
use crate::model::Value;
use crate::predict::Instance;

const FIREWALL: &str = "vcd_vapp_firewall_rules";
const BOTH: &str = "tcp&udp";
const READ_BACK: &str = "tcp";

pub(super) fn as_refreshed(instance: &Instance<'_>, refreshed: Value) -> Value {
    let rules = refreshed["rule"].items();
    if instance.resource.type_name() != FIREWALL || rules.is_empty() {
        return refreshed;
    }
    let read_back = |rule: &Value| match is_both(&rule["protocol"]) {
        true => rule.with([("protocol", READ_BACK.into())]),
        false => rule.clone(),
    };
    refreshed.with([("rule", rules.iter().map(read_back).collect())])
}

pub(super) fn is_misread(instance: &Instance<'_>, difference: &Difference<'_>) -> bool {
    instance.resource.type_name() == FIREWALL
        && difference.left_path.dotted() == "rule.protocol"
        && difference.left.text() == READ_BACK
        && is_both(&difference.right)
}

/// A plan that asks for both protocols changes nothing where the API has both.
pub(super) fn settle_pending(instance: &Instance<'_>, difference: &mut Difference<'_>) {
    settle(instance, difference, instance.found());
}

/// The API's having both protocols is no drift where the configuration asks for both.
pub(super) fn settle_drift(instance: &Instance<'_>, difference: &mut Difference<'_>) {
    let desired = instance
        .knows_intent()
        .then_some(&instance.prediction.desired);
    settle(instance, difference, desired);
}

fn settle(instance: &Instance<'_>, difference: &mut Difference<'_>, third_view: Option<&Value>) {
    if is_misread(instance, difference)
        && third_view.is_some_and(|view| is_both(view.at(&difference.right_path)))
    {
        difference.kind = DifferenceKind::Respelt(vec![Equivalence::Misread]);
    }
}

fn is_both(protocol: &Value) -> bool {
    protocol.text().eq_ignore_ascii_case(BOTH)
}
