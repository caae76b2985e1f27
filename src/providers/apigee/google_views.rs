//! What is audited of each type of Google's provider, whose attributes are the API's fields in snake case.

use self::Field::{Block, Blocks, Flag, List, Number, Text};
use super::views::list;
use crate::model::Value;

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

/// A listing has no `latestRevisionId`.
pub fn bundle(api: &Value, newest: u64) -> Value {
    read(api, BUNDLE).with([("latest_revision_id", newest.to_string().into())])
}

pub fn environment(api: &Value) -> Value {
    read(api, ENVIRONMENT)
}

pub fn group(api: &Value) -> Value {
    read(api, &[List("hostnames")])
}

pub fn product(api: &Value) -> Value {
    read(api, PRODUCT)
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
