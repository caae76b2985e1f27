//! What is audited of each type of Google's provider, whose attributes are the API's fields in snake case.

use std::collections::BTreeSet;

use self::Field::{Block, Blocks, Flag, List, Number, Text};
use super::views::list;
use crate::model::Value;
use crate::providers::view::{View, only};

/// X leaves out whatever is false or empty, so each kind of field says what its absence means.
enum Field {
    Text(&'static str),
    Number(&'static str),
    Flag(&'static str),
    List(&'static str),
    Block(&'static str, &'static [Field]),
    Blocks(&'static str, &'static [Field]),
}

const PAIR: &[Field] = &[Text("name"), Text("value")];
const ATTRIBUTES: Field = Blocks("attributes", PAIR);
const QUOTA: Field = Block(
    "quota",
    &[Text("limit"), Text("interval"), Text("time_unit")],
);
const SOURCE: Field = Text("api_source");
const CONFIG_TYPE: Field = Text("operation_config_type");

const REST: &[Field] = &[
    SOURCE,
    ATTRIBUTES,
    QUOTA,
    Blocks("operations", &[Text("resource"), List("methods")]),
];
const GRAPHQL: &[Field] = &[
    SOURCE,
    ATTRIBUTES,
    QUOTA,
    Blocks("operations", &[Text("operation"), List("operation_types")]),
];
const GRPC: &[Field] = &[SOURCE, ATTRIBUTES, QUOTA, Text("service"), List("methods")];

const PRODUCT: &[Field] = &[
    Text("display_name"),
    Text("description"),
    Text("approval_type"),
    Text("space"),
    Text("quota"),
    Text("quota_interval"),
    Text("quota_time_unit"),
    Text("quota_counter_scope"),
    List("api_resources"),
    List("environments"),
    List("proxies"),
    List("scopes"),
    ATTRIBUTES,
    Block(
        "operation_group",
        &[CONFIG_TYPE, Blocks("operation_configs", REST)],
    ),
    Block(
        "graphql_operation_group",
        &[CONFIG_TYPE, Blocks("operation_configs", GRAPHQL)],
    ),
    Block("grpc_operation_group", &[Blocks("operation_configs", GRPC)]),
];

const ENVIRONMENT: &[Field] = &[
    Text("display_name"),
    Text("description"),
    Text("type"),
    Text("deployment_type"),
    Text("api_proxy_type"),
    Text("forward_proxy_uri"),
    Block(
        "node_config",
        &[Text("min_node_count"), Text("max_node_count")],
    ),
    Block("properties", &[Blocks("property", PAIR)]),
    Block(
        "client_ip_resolution_config",
        &[Block(
            "header_index_algorithm",
            &[Text("ip_header_name"), Number("ip_header_index")],
        )],
    ),
];

const TLS: &[Field] = &[
    Flag("enabled"),
    Flag("enforce"),
    Flag("client_auth_enabled"),
    Flag("ignore_validation_errors"),
    Text("key_store"),
    Text("key_alias"),
    Text("trust_store"),
    List("protocols"),
    List("ciphers"),
    Block("common_name", &[Text("value"), Flag("wildcard_match")]),
];

const TARGET_SERVER: &[Field] = &[
    Text("host"),
    Number("port"),
    Text("protocol"),
    Text("description"),
    Flag("is_enabled"),
    Block("s_sl_info", TLS),
];

const ORGANIZATION: &[Field] = &[
    Text("display_name"),
    Text("description"),
    Text("analytics_region"),
    Text("authorized_network"),
    Flag("disable_vpc_peering"),
    Text("runtime_type"),
    Text("billing_type"),
    Text("api_consumer_data_location"),
    Text("api_consumer_data_encryption_key_name"),
    Text("control_plane_encryption_key_name"),
    Text("runtime_database_encryption_key_name"),
];

const INSTANCE: &[Field] = &[
    Text("location"),
    Text("display_name"),
    Text("description"),
    Text("peering_cidr_range"),
    Text("disk_encryption_key_name"),
    List("consumer_accept_list"),
    Block("access_logging_config", &[Flag("enabled"), Text("filter")]),
];

const DEVELOPER: &[Field] = &[
    Text("first_name"),
    Text("last_name"),
    Text("user_name"),
    ATTRIBUTES,
];

const BUNDLE: &[Field] = &[
    List("revision"),
    Block(
        "meta_data",
        &[
            Text("created_at"),
            Text("last_modified_at"),
            Text("sub_type"),
        ],
    ),
];

/// The API keeps an app's products and scopes on its keys, of which nothing else enters the view.
pub fn app(api: &Value, stored: &Value) -> Value {
    let keys = api["credentials"].items();
    // Newer providers, which also have `consumer_key`, read all keys, and older ones the first.
    let reads_all = stored.get("consumer_key").is_some();
    let granted = |name: &'static str, of_key: fn(&Value) -> Vec<&Value>| {
        let of_all: BTreeSet<_> = keys.iter().flat_map(of_key).collect();
        let granted = if reads_all || of_all == stored[name].items().iter().collect() {
            of_all
        } else {
            keys.iter().take(1).flat_map(of_key).collect()
        };
        (name, granted.into_iter().cloned().collect())
    };
    read(api, &[Text("callback_url"), Text("status"), ATTRIBUTES]).with([
        granted("api_products", |key| {
            let grants = key["apiProducts"].items().iter();
            grants.map(|grant| &grant["apiproduct"]).collect()
        }),
        granted("scopes", |key| key["scopes"].items().iter().collect()),
    ])
}

/// Of an environment, to an instance or to a group.
pub fn attachment(api: &Value) -> Value {
    read(api, &[Text("environment")])
}

/// A listing has no `latestRevisionId`.
pub fn bundle(api: &Value, newest: u64) -> Value {
    read(api, BUNDLE).with([("latest_revision_id", newest.to_string().into())])
}

pub fn developer(api: &Value) -> Value {
    read(api, DEVELOPER)
}

pub fn endpoint_attachment(api: &Value) -> Value {
    read(api, &[Text("location"), Text("service_attachment")])
}

pub fn environment(api: &Value) -> Value {
    read(api, ENVIRONMENT)
}

/// `None` where no shared flow is attached.
pub fn flow_hook(api: &Value) -> Option<Value> {
    // The default is true and X may leave out a false, so an absent one says nothing.
    let view = View::of(api)
        .rename("continue_on_error", "continueOnError")
        .rename("sharedflow", "sharedFlow")
        .set("description", api["description"].text());
    (!api["sharedFlow"].is_empty()).then(|| view.finish())
}

pub fn group(api: &Value) -> Value {
    read(api, &[List("hostnames")])
}

pub fn instance(api: &Value) -> Value {
    read(api, INSTANCE)
}

pub fn map_entry(api: &Value) -> Value {
    read(api, &[Text("value")])
}

pub fn nat_address(api: &Value) -> Value {
    let is_active = api["state"].text() == "ACTIVE";
    read(api, &[Text("ip_address")]).with([("activate", is_active.into())])
}

/// Like the provider, this puts the properties into the state's order, with new ones last.
pub fn organization(api: &Value, stored: &Value) -> Value {
    let stored = only(&stored["properties"])["property"].items();
    let position = |property: &Value| {
        let same_name = |held: &Value| held["name"] == property["name"];
        stored.iter().position(same_name).unwrap_or(stored.len())
    };
    let listed = api["properties"]["property"].items().iter();
    let mut properties: Vec<_> = listed.map(|property| read(property, PAIR)).collect();
    properties.sort_by_key(position);
    let block = (!properties.is_empty())
        .then(|| Value::object([("property", Value::from_iter(properties))]));
    read(api, ORGANIZATION).with([("properties", Value::from_iter(block))])
}

pub fn product(api: &Value) -> Value {
    read(api, PRODUCT)
}

pub fn reference(api: &Value) -> Value {
    let fields = [Text("refers"), Text("resource_type"), Text("description")];
    read(api, &fields)
}

pub fn target_server(api: &Value) -> Value {
    read(api, TARGET_SERVER)
}

fn read(api: &Value, fields: &[Field]) -> Value {
    Value::object(fields.iter().map(|field| {
        let (Text(name)
        | Number(name)
        | Flag(name)
        | List(name)
        | Block(name, _)
        | Blocks(name, _)) = field;
        let found = &api[&api_name(name)];
        let value = match field {
            Text(_) => found.text().into(),
            Number(_) if found.is_null() => 0.into(),
            Number(_) => found.clone(),
            Flag(_) => found.is_true().into(),
            List(_) => list(found),
            Block(_, fields) => (!found.is_empty())
                .then(|| read(found, fields))
                .into_iter()
                .collect(),
            Blocks(_, fields) => found
                .items()
                .iter()
                .map(|block| read(block, fields))
                .collect(),
        };
        (*name, value)
    }))
}

fn api_name(attribute: &str) -> String {
    if attribute == "s_sl_info" {
        return "sSLInfo".into();
    }
    let mut words = attribute.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| {
        name + &word[..1].to_ascii_uppercase() + &word[1..]
    })
}
