//! What is audited of each plain type of the provider `apigee`. X leaves out whatever is false or empty.

use super::organization::Product;
use crate::model::{Number, Value};
use crate::providers::view::{View, each_of};

/// For an object of which only its existence is audited.
pub fn nothing(api: &Value) -> Value {
    View::of(api).finish()
}

pub fn app(api: &Value) -> Value {
    with_attributes(api)
        .set("callback_url", api["callbackUrl"].text())
        .finish()
}

pub fn cache(api: &Value) -> Value {
    let expiry = |way: &str| &api["expirySettings"][way]["value"];
    View::of(api)
        .set("description", api["description"].text())
        .set("expiry_timeout_in_sec", number(expiry("timeoutInSec")))
        .set("expiry_time_of_day", expiry("timeOfDay").text())
        .set("expiry_date", expiry("expiryDate").text())
        .set(
            "skip_cache_if_element_size_in_kb_exceeds",
            number(&api["skipCacheIfElementSizeInKBExceeds"]),
        )
        .finish()
}

pub fn credential(api: &Value) -> Value {
    let products = each_of(&api["apiProducts"], |grant| grant["apiproduct"].clone());
    with_attributes(api)
        .rename("consumer_secret", "consumerSecret")
        .set("api_products", products)
        .set("scopes", list(&api["scopes"]))
        .finish()
}

pub fn developer(api: &Value) -> Value {
    with_attributes(api)
        .set("first_name", api["firstName"].text())
        .set("last_name", api["lastName"].text())
        .set("user_name", api["userName"].text())
        .finish()
}

pub fn product(api: &Value) -> Value {
    let group = &api["operationGroup"];
    let operations = group["operationConfigs"].items().iter().flat_map(|config| {
        config["operations"]
            .items()
            .iter()
            .map(move |operation| product_operation(config, operation))
    });
    with_attributes(api)
        .set("display_name", api["displayName"].text())
        .set("description", api["description"].text())
        .set("auto_approval_type", api["approvalType"].text() == "auto")
        .set("quota", number(&api["quota"]))
        .set("quota_interval", number(&api["quotaInterval"]))
        .set("quota_time_unit", api["quotaTimeUnit"].text())
        .set("api_resources", list(&api["apiResources"]))
        .set("environments", list(&api["environments"]))
        .set("proxies", list(&api["proxies"]))
        .set("scopes", list(&api["scopes"]))
        .set_some(
            "operation_config_type",
            group["operationConfigType"].as_str(),
        )
        // Edge has no operations, and drops those that it is sent.
        .when(Product::of(api) == Some(Product::X), |view| {
            view.set("operation", Value::from_iter(operations))
        })
        .finish()
}

fn product_operation(config: &Value, operation: &Value) -> Value {
    with_attributes(config)
        .set("api_source", config["apiSource"].text())
        .set("path", operation["resource"].text())
        .set("methods", list(&operation["methods"]))
        .set("quota", number(&config["quota"]["limit"]))
        .set("quota_interval", number(&config["quota"]["interval"]))
        .set("quota_time_unit", config["quota"]["timeUnit"].text())
        .finish()
}

pub fn reference(api: &Value) -> Value {
    View::of(api)
        .copy(&["refers"])
        .rename("resource_type", "resourceType")
        .finish()
}

pub fn target_server(api: &Value) -> Value {
    let ssl = &api["sSLInfo"];
    let common_name = ssl["commonName"].get("value").map(|value| {
        View::of(ssl).set("value", value.text()).set(
            "wildcard_match",
            ssl["commonName"]["wildcardMatch"].is_true(),
        )
    });
    with_tls(api)
        .copy(&["host", "port"])
        .set("is_enabled", api["isEnabled"].is_true())
        .set_some("ssl_common_name", common_name.map(View::block))
        .when(!ssl.is_null(), |view| {
            view.set("protocols", list(&ssl["protocols"]))
        })
        .finish()
}

pub fn virtual_host(api: &Value) -> Value {
    with_tls(api)
        .set("host_aliases", list(&api["hostAliases"]))
        .set_some("port", api.get("port").map(number))
        .set("base_url", api["baseUrl"].text())
        .finish()
}

fn with_tls(api: &Value) -> View<'_> {
    let ssl = &api["sSLInfo"];
    View::of(api)
        .set("ssl_enabled", ssl["enabled"].is_true())
        .set(
            "ssl_client_auth_enabled",
            ssl["clientAuthEnabled"].is_true(),
        )
        .set(
            "ssl_ignore_validation_errors",
            ssl["ignoreValidationErrors"].is_true(),
        )
        .set("ssl_keystore", ssl["keyStore"].text())
        .set("ssl_keyalias", ssl["keyAlias"].text())
        .set("ssl_truststore", ssl["trustStore"].text())
}

/// A map made from `[{name, value}]`.
pub fn by_name(pairs: &[Value]) -> Value {
    Value::object(
        pairs
            .iter()
            .map(|pair| (pair["name"].text(), pair["value"].text().into())),
    )
}

pub fn list(field: &Value) -> Value {
    each_of(field, Value::clone)
}

fn with_attributes(api: &Value) -> View<'_> {
    View::of(api).set("attributes", by_name(api["attributes"].items()))
}

/// The API holds some numbers as text.
fn number(field: &Value) -> Value {
    Number::parse(field.text()).map_or_else(|| field.clone(), Value::Number)
}
