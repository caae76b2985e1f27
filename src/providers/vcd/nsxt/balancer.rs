//! A gateway's load balancer pools and virtual services.

use super::{WithFields, block, described, ids, texts, view_of};
use crate::model::Value;
use crate::providers::vcd::session::Version;
use crate::providers::vcd::target::Target;
use crate::providers::view::each_of;

const IPV6_SERVICES: Version = Version(37, 0);

pub fn pool(_: &Target<'_>, pool: &Value) -> Value {
    let fields = [
        ("edge_gateway_id", "gatewayRef.id"),
        ("enabled", "enabled"),
        ("algorithm", "algorithm"),
        ("default_port", "defaultPort"),
        ("graceful_timeout_period", "gracefulTimeoutPeriod"),
        ("passive_monitoring_enabled", "passiveMonitoringEnabled"),
        ("member_group_id", "memberGroupRef.id"),
        ("cn_check_enabled", "commonNameCheckEnabled"),
    ];
    let member = |it: &Value| {
        view_of(it, &[("ip_address", "ipAddress")])
            .copy_or_empty(&["port", "ratio", "enabled"])
            .finish()
    };
    let monitor = |it: &Value| view_of(it, &[("type", "type")]).finish();
    let persistence = block(
        &pool["persistenceProfile"],
        &[("type", "type"), ("value", "value")],
    );
    described(pool, &fields)
        .newer_fields(pool, &[("ssl_enabled", "sslEnabled")])
        .set("member", each_of(&pool["members"], member))
        .set("health_monitor", each_of(&pool["healthMonitors"], monitor))
        .set("persistence_profile", persistence)
        .set("ca_certificate_ids", ids(&pool["caCertificateRefs"]))
        .set("domain_names", texts(&pool["domainNames"]))
        .finish()
}

pub fn virtual_service(target: &Target<'_>, service: &Value) -> Value {
    let fields = [
        ("edge_gateway_id", "gatewayRef.id"),
        ("enabled", "enabled"),
        ("pool_id", "loadBalancerPoolRef.id"),
        ("service_engine_group_id", "serviceEngineGroupRef.id"),
        ("application_profile_type", "applicationProfile.type"),
        ("ca_certificate_id", "certificateRef.id"),
        ("virtual_ip_address", "virtualIpAddress"),
    ];
    described(service, &fields)
        .when(target.api.session.speaks(IPV6_SERVICES), |view| {
            view.fields(
                service,
                &[("ipv6_virtual_ip_address", "ipv6VirtualIpAddress")],
            )
        })
        .newer_fields(
            service,
            &[("is_transparent_mode_enabled", "transparentModeEnabled")],
        )
        .set(
            "service_port",
            each_of(&service["servicePorts"], service_port),
        )
        .finish()
}

fn service_port(port: &Value) -> Value {
    let fields = [
        ("start_port", "portStart"),
        ("ssl_enabled", "sslEnabled"),
        ("type", "tcpUdpProfile.type"),
    ];
    let end = port["portEnd"]
        .as_u64()
        .filter(|_| port["portEnd"] != port["portStart"]);
    view_of(port, &fields)
        .set("end_port", end.unwrap_or_default())
        .finish()
}
