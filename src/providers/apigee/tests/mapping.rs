use super::*;
use crate::catalog::Catalog;
use crate::providers::apigee::{google_views, views};
use crate::providers::testing::{found, serve};

#[tokio::test]
async fn every_audited_type_is_asked_for() {
    let (server, catalog) = (MockServer::start().await, Catalog::complete().unwrap());
    let attributes = value!({
        "id": "a:b:c", "org_id": "acme", "env_id": "organizations/acme/environments/a", "name": "b", "proxy_id": "b",
        "sharedflow_id": "b",
    });
    let entries = catalog
        .providers()
        .iter()
        .filter(|entry| ["apigee", "google"].contains(&entry.name.as_str()));
    let types: Vec<_> = entries.flat_map(|entry| &entry.audited).collect();
    for type_name in &types {
        let observations = observe(&server, &[resource(type_name, attributes.clone())]).await;
        assert!(
            testing::unreadable(&observations[0]).contains("404"),
            "{type_name}"
        );
    }
    assert_eq!(asked(&server).await.len(), types.len());
}

#[test]
fn edges_flags_in_text_and_xs_omissions_read_alike() {
    let edge = value!({"host": "h", "port": 1, "isEnabled": false, "sSLInfo": {
        "enabled": "true", "clientAuthEnabled": "false", "ignoreValidationErrors": false, "keyStore": "k", "protocols": [],
    }});
    let view = views::target_server(&edge);
    assert_eq!(
        view,
        views::target_server(
            &value!({"host": "h", "port": 1, "sSLInfo": {"enabled": true, "keyStore": "k"}})
        )
    );
    assert_eq!(
        [
            &view["ssl_enabled"],
            &view["is_enabled"],
            &view["ssl_keystore"]
        ],
        [&true.into(), &false.into(), &"k".into()]
    );
}

#[test]
fn a_products_operations_are_audited_on_x_alone() {
    let config = value!({"apiSource": "a", "operations": [{"resource": "/", "methods": ["GET"]}], "quota": {"limit": "5"}});
    let api = value!({
        "createdAt": "1", "approvalType": "auto", "quota": "10", "attributes": [{"name": "tier", "value": "gold"}],
        "operationGroup": {"operationConfigs": [config]},
    });
    let view = views::product(&api);
    assert_eq!(
        [&view["quota"], &view["quota_interval"]],
        [&10.into(), &Value::Null]
    );
    assert_eq!(
        [&view["auto_approval_type"], &view["attributes"]],
        [&true.into(), &value!({"tier": "gold"})]
    );
    let operation = value!({
        "api_source": "a", "path": "/", "methods": ["GET"], "attributes": {}, "quota": 5, "quota_interval": null,
        "quota_time_unit": "",
    });
    assert_eq!(view["operation"], value!([operation]));
    assert_eq!(
        views::product(&value!({"createdAt": 1})).get("operation"),
        None
    );
}

#[test]
fn an_apps_view_holds_none_of_its_keys() {
    let app = value!({"name": "shop", "credentials": [{"consumerKey": "key", "consumerSecret": "sesame"}]});
    assert_eq!(
        views::app(&app),
        value!({"attributes": {}, "callback_url": ""})
    );
}

#[tokio::test]
async fn googles_blocks_are_lists_of_one_in_snake_case() {
    let server = MockServer::start().await;
    let api = value!({"name": "t", "host": "h", "sSLInfo": {"enabled": true, "commonName": {"wildcardMatch": true}}});
    serve(&server, &at("environments/dev/targetservers/t"), api).await;
    let target = resource(
        "google_apigee_target_server",
        value!({"env_id": "organizations/acme/environments/dev", "name": "t"}),
    );
    let observations = observe_for_google(&server, &[target]).await;
    let view = found(&observations[0]);
    assert_eq!(view["is_enabled"], value!(false));
    assert_eq!(
        view["s_sl_info"].items()[0]["common_name"],
        value!([{"value": "", "wildcard_match": true}])
    );

    let view = google_views::environment(
        &value!({"nodeConfig": {"minNodeCount": "2", "currentAggregateNodeCount": "3"}}),
    );
    assert_eq!(
        view["node_config"],
        value!([{"min_node_count": "2", "max_node_count": ""}])
    );
    assert_eq!(view["properties"], value!([]));
}
