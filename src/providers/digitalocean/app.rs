//! App Platform. The API leaves out whatever is empty, and the state holds each object as a list of one.

use super::monitoring::as_float32;
use crate::model::{Resource, Value};
use crate::providers::view::{View, each_of, only};

/// A part of the state's block, and where the API's object has it.
enum Part {
    /// Fields with the same name on both sides.
    Same(&'static [&'static str]),
    /// A nested object of the same name.
    Block(&'static str, &'static [Part]),
    /// A list of objects: the state's name, and the API's.
    Blocks(&'static str, &'static str, &'static [Part]),
    /// A field of the same name, in another form.
    Converted(&'static str, fn(&Value) -> Value),
}

use Part::{Block, Blocks, Converted, Same};

#[rustfmt::skip]
mod parts {
    use super::{Block, Blocks, Converted, Part, Same, as_float32, origins};

    pub const SPEC: &[Part] = &[
        Same(&["name", "region", "disable_edge_cache", "disable_email_obfuscation", "enhanced_threat_control_enabled"]),
        Blocks("service", "services", COMPONENT),
        Blocks("static_site", "static_sites", COMPONENT),
        Blocks("worker", "workers", COMPONENT),
        Blocks("job", "jobs", COMPONENT),
        Blocks("function", "functions", COMPONENT),
        Blocks("database", "databases", &[Same(&["name", "engine", "version", "production", "cluster_name", "db_name", "db_user"])]),
        ENV,
        ALERTS,
        Block("egress", &[Same(&["type"])]),
        Block("ingress", &[Blocks("rule", "rules", INGRESS_RULE), Block("secure_header", &[Same(&["key", "value"])])]),
        Block("maintenance", &[Same(&["enabled", "archive", "offline_page_url"])]),
        Block("vpc", &[Same(&["id"])]),
    ];

    /// What any kind of component may have. Of these, only what the state's block has is audited.
    const COMPONENT: &[Part] = &[
        Same(&["name", "kind", "source_dir", "environment_slug", "dockerfile_path", "build_command", "run_command"]),
        Same(&["instance_size_slug", "instance_count", "http_port", "internal_ports"]),
        Same(&["output_dir", "index_document", "error_document", "catchall_document"]),
        Block("git", &[Same(&["repo_clone_url", "branch"])]),
        Block("github", REPOSITORY),
        Block("gitlab", REPOSITORY),
        Block("bitbucket", REPOSITORY),
        Block("image", &[
            Same(&["registry_type", "registry", "repository", "tag", "digest", "registry_credentials"]),
            Block("deploy_on_push", &[Same(&["enabled"])]),
        ]),
        Block("health_check", HEALTH_CHECK),
        Block("liveness_health_check", HEALTH_CHECK),
        Block("autoscaling", &[
            Same(&["min_instance_count", "max_instance_count"]),
            Block("metrics", &[Block("cpu", &[Same(&["percent"])])]),
        ]),
        Block("termination", &[Same(&["grace_period_seconds", "drain_seconds"])]),
        Blocks("log_destination", "log_destinations", LOG_DESTINATION),
        ENV,
        ALERTS,
        CORS,
    ];

    const INGRESS_RULE: &[Part] = &[
        Block("match", &[Block("path", &[Same(&["prefix"])]), Block("authority", &[Same(&["exact"])])]),
        Block("component", &[Same(&["name", "preserve_path_prefix", "rewrite"])]),
        Block("redirect", &[Same(&["uri", "authority", "port", "scheme", "redirect_code"])]),
        CORS,
    ];

    const LOG_DESTINATION: &[Part] = &[
        Same(&["name"]),
        Block("datadog", &[Same(&["endpoint", "api_key"])]),
        Block("logtail", &[Same(&["token"])]),
        Block("open_search", &[Same(&["endpoint", "index_name", "cluster_name"]), Block("basic_auth", &[Same(&["user"])])]),
        Block("papertrail", &[Same(&["endpoint"])]),
    ];

    const HEALTH_CHECK: &[Part] = &[
        Same(&["port", "http_path", "initial_delay_seconds", "period_seconds", "timeout_seconds"]),
        Same(&["success_threshold", "failure_threshold"]),
    ];

    const ALERTS: Part = Blocks("alert", "alerts", &[Same(&["rule", "disabled", "operator", "window"]), Converted("value", as_float32)]);
    const CORS: Part = Block("cors", &[
        Same(&["allow_methods", "allow_headers", "expose_headers", "max_age", "allow_credentials"]),
        Converted("allow_origins", origins),
    ]);
    const ENV: Part = Blocks("env", "envs", &[Same(&["key", "value", "scope", "type"])]);
    const REPOSITORY: &[Part] = &[Same(&["repo", "branch", "deploy_on_push"])];
}

pub fn view(api: &Value, stored: &Resource) -> Value {
    let domains = &api["spec"]["domains"];
    // The provider reads the `domain` blocks only if it has some, and otherwise just the names.
    let domains = if only(&stored.attributes["spec"])["domain"].is_empty() {
        ("domains", each_of(domains, |it| it["domain"].clone()))
    } else {
        ("domain", each_of(domains, domain))
    };
    let spec = block(&api["spec"], parts::SPEC).with([domains]);
    View::of(api)
        .copy(&["project_id"])
        .set("spec", Value::from_iter([spec]))
        .finish()
}

fn block(api: &Value, parts: &[Part]) -> Value {
    let add = |view, part: &Part| match *part {
        Same(names) => View::copy_or_empty(view, names),
        Block(name, parts) => {
            let present = Some(&api[name]).filter(|object| !object.is_null());
            let blocks = present.map(|object| block(object, parts));
            View::set(view, name, Value::from_iter(blocks))
        }
        Blocks(name, field, parts) => {
            View::set(view, name, each_of(&api[field], |it| block(it, parts)))
        }
        Converted(name, convert) => View::set(view, name, convert(&api[name])),
    };
    parts.iter().fold(View::of(api), add).finish()
}

fn domain(api: &Value) -> Value {
    View::of(api)
        .rename("name", "domain")
        .copy_or_empty(&["type", "wildcard", "zone"])
        .finish()
}

/// The API lists one way of matching in each element, and the state has the last of each way in one block.
fn origins(api: &Value) -> Value {
    let last = |way| {
        let values = api.items().iter().map(|origin| &origin[way]);
        let last = values.rev().find(|value| !value.is_empty());
        (way, last.cloned().unwrap_or_default())
    };
    let merged = Value::object(["exact", "prefix", "regex"].map(last));
    Value::from_iter((!api.is_empty()).then_some(merged))
}
