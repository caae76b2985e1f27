//! VDC groups.

use super::described;
use crate::model::Value;
use crate::providers::vcd::kind::VDC_GROUPS;
use crate::providers::vcd::target::{Mapped, Target};
use crate::providers::view::each_of;

pub async fn view(target: &Target<'_>, group: &Value) -> Mapped {
    let default_policy_status = if group["dfwEnabled"].is_true() {
        let group = (VDC_GROUPS, target.resource.id());
        let policies = target.api.part(group, "dfwPolicies", "enabled").await;
        let policies = target.optional("the firewall policies of VDC groups", policies)?;
        policies.map(|policies| policies["defaultPolicy"]["enabled"].is_true())
    } else {
        Some(false)
    };
    Ok(described(group, &[("dfw_enabled", "dfwEnabled")])
        .set("participating_vdc_ids", vdc_ids(group))
        .set_some("default_policy_status", default_policy_status)
        .finish())
}

pub fn vdc_ids(group: &Value) -> Value {
    each_of(&group["participatingOrgVdcs"], |member| {
        member["vdcRef"]["id"].clone()
    })
}
