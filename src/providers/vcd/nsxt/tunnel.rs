//! IPsec VPN tunnels.

use super::{WithFields, described, texts, view_of};
use crate::model::Value;
use crate::providers::vcd::kind::{GATEWAYS, TUNNELS};
use crate::providers::vcd::target::{Mapped, Target};

/// The listing has neither the key nor the security profile, so each takes a request.
pub async fn view(target: &Target<'_>, listed: &Value) -> Mapped {
    let gateway = (GATEWAYS, target.state["edge_gateway_id"].text());
    let path = format!("{TUNNELS}/{}", target.uuid()?);
    let tunnel = target.api.part(gateway, &path, "localEndpoint").await?;
    let profile = match listed["securityType"].text() {
        "DEFAULT" => Value::from_iter([]),
        _ => {
            let path = format!("{path}/connectionProperties");
            security_profile(&target.api.part(gateway, &path, "securityType").await?)
        }
    };
    let fields = [
        ("enabled", "enabled"),
        ("logging", "logging"),
        ("local_ip_address", "localEndpoint.localAddress"),
        ("remote_ip_address", "remoteEndpoint.remoteAddress"),
        ("certificate_id", "certificateRef.id"),
        ("ca_certificate_id", "caCertificateRef.id"),
    ];
    let newer = [
        ("authentication_mode", "authenticationMode"),
        ("remote_id", "remoteEndpoint.remoteId"),
    ];
    // A key that is withheld, or starred out, says nothing.
    let key = Some(tunnel["preSharedKey"].text()).filter(|key| key.chars().any(|it| it != '*'));
    Ok(described(&tunnel, &fields)
        .newer_fields(&tunnel, &newer)
        .set_some("pre_shared_key", key)
        .set(
            "local_networks",
            texts(&tunnel["localEndpoint"]["localNetworks"]),
        )
        .set(
            "remote_networks",
            texts(&tunnel["remoteEndpoint"]["remoteNetworks"]),
        )
        .set("security_profile_customization", profile)
        .finish())
}

fn security_profile(properties: &Value) -> Value {
    if properties["securityType"].text() == "DEFAULT" {
        return Value::from_iter([]);
    }
    let (ike, tunnel) = (
        &properties["ikeConfiguration"],
        &properties["tunnelConfiguration"],
    );
    let tunnel_fields = [
        ("tunnel_pfs_enabled", "perfectForwardSecrecyEnabled"),
        ("tunnel_df_policy", "dfPolicy"),
        ("tunnel_sa_lifetime", "saLifeTime"),
    ];
    view_of(
        properties,
        &[("dpd_probe_internal", "dpdConfiguration.probeInterval")],
    )
    .fields(
        ike,
        &[
            ("ike_version", "ikeVersion"),
            ("ike_sa_lifetime", "saLifeTime"),
        ],
    )
    .set(
        "ike_encryption_algorithms",
        texts(&ike["encryptionAlgorithms"]),
    )
    .set("ike_digest_algorithms", texts(&ike["digestAlgorithms"]))
    .set("ike_dh_groups", texts(&ike["dhGroups"]))
    .fields(tunnel, &tunnel_fields)
    .set(
        "tunnel_encryption_algorithms",
        texts(&tunnel["encryptionAlgorithms"]),
    )
    .set(
        "tunnel_digest_algorithms",
        texts(&tunnel["digestAlgorithms"]),
    )
    .set("tunnel_dh_groups", texts(&tunnel["dhGroups"]))
    .block()
}
