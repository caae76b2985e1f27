//! Load balancers.

use super::certificate::goes_by_name;
use crate::model::{Resource, Value};
use crate::providers::view::{View, each_of, only};

/// With certificates still as UUIDs.
pub fn view(api: &Value, stored: &Resource) -> Value {
    let state = &stored.attributes;
    let sticky = |api| {
        View::of(api)
            .copy(&["type"])
            .copy_or_empty(&["cookie_name", "cookie_ttl_seconds"])
            .block()
    };
    let firewall = View::of(&api["firewall"]).copy_or_empty(&["allow", "deny"]);
    let by_tag = !api["tag"].is_empty() || !state["droplet_tag"].is_empty();
    let units = api["size_unit"].as_u64().filter(|units| *units > 0);
    let view = View::of(api)
        .copy(&[
            "name",
            "algorithm",
            "vpc_uuid",
            "subnet_uuid",
            "project_id",
            "http_idle_timeout_seconds",
        ])
        .copy(&[
            "redirect_http_to_https",
            "enable_proxy_protocol",
            "enable_backend_keepalive",
        ])
        .copy(&["disable_lets_encrypt_dns_records"])
        .copy_or_empty(&["target_load_balancer_ids"])
        .copy_if_stored(
            state,
            &["type", "network", "network_stack", "tls_cipher_policy"],
        )
        .rename("region", "region.slug")
        .set("droplet_tag", api["tag"].text())
        .when(!by_tag, |view| view.copy_or_empty(&["droplet_ids"]))
        .list("forwarding_rule", "forwarding_rules", |rule| {
            forwarding_rule(rule, stored)
        })
        .set("domains", each_of(&api["domains"], domain))
        .set_some(
            "healthcheck",
            present(&api["health_check"]).map(health_check),
        )
        .set_some(
            "sticky_sessions",
            present(&api["sticky_sessions"]).map(sticky),
        )
        .set_some(
            "glb_settings",
            present(&api["glb_settings"]).map(|api| global_settings(api, &state["glb_settings"])),
        )
        .set("firewall", firewall.optional_block(&state["firewall"]));
    match units {
        None => view.copy_if_stored(state, &["size"]),
        Some(units) if state["size_unit"].as_u64().is_some_and(|stored| stored > 0) => {
            view.set("size_unit", units)
        }
        Some(units) => view.when(!state["size"].is_empty(), |view| {
            view.set("size", size_name(units))
        }),
    }
    .finish()
}

fn present(object: &Value) -> Option<&Value> {
    Some(object).filter(|object| !object.is_empty())
}

/// What states called a size before there were units.
fn size_name(units: u64) -> String {
    match units {
        1 => "lb-small".into(),
        3 => "lb-medium".into(),
        6 => "lb-large".into(),
        _ => format!("{units} units"),
    }
}

fn forwarding_rule(api: &Value, stored: &Resource) -> Value {
    View::of(api)
        .copy(&[
            "entry_protocol",
            "entry_port",
            "target_protocol",
            "target_port",
        ])
        .set("tls_passthrough", api["tls_passthrough"].is_true())
        .set("certificate_id", api["certificate_id"].text())
        .when(goes_by_name(stored), |view| {
            view.set("certificate_name", "")
        })
        .finish()
}

fn domain(api: &Value) -> Value {
    // DigitalOcean issues and replaces the certificate of a managed domain by itself.
    let managed = api["is_managed"].is_true();
    View::of(api)
        .copy(&["name"])
        .set("is_managed", managed)
        .when(!managed, |view| {
            view.set("certificate_id", api["certificate_id"].text())
                .set("certificate_name", "")
        })
        .finish()
}

fn health_check(api: &Value) -> Value {
    View::of(api)
        .copy(&[
            "protocol",
            "port",
            "check_interval_seconds",
            "response_timeout_seconds",
        ])
        .copy(&["healthy_threshold", "unhealthy_threshold"])
        .copy_or_empty(&["path"])
        .block()
}

fn global_settings(api: &Value, stored: &Value) -> Value {
    let cdn = View::of(&api["cdn"]).copy_or_empty(&["is_enabled"]);
    View::of(api)
        .copy(&["target_port"])
        .copy_or_empty(&["region_priorities"])
        .set_some(
            "target_protocol",
            api["target_protocol"].as_str().map(str::to_lowercase),
        )
        .when(!api["region_priorities"].is_empty(), |view| {
            view.copy(&["failover_threshold"])
        })
        .set("cdn", cdn.optional_block(&only(stored)["cdn"]))
        .block()
}
