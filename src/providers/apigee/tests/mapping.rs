use super::*;
use crate::providers::apigee::{google_views, views};
use crate::providers::testing::{found, serve};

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
    let target = google("target_server", "environments/dev/targetservers/t");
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

#[test]
fn an_app_has_the_products_of_the_keys_that_its_provider_reads() {
    let key = |product| value!({"consumerKey": "sesame", "apiProducts": [{"apiproduct": product}]});
    let api = value!({"credentials": [key("gold"), key("silver")]});
    for (stored, products) in [
        (value!({"api_products": ["gold"]}), value!(["gold"])),
        (
            value!({"api_products": ["silver", "gold"]}),
            value!(["gold", "silver"]),
        ),
        (
            value!({"api_products": ["gold"], "consumer_key": null}),
            value!(["gold", "silver"]),
        ),
    ] {
        let view = google_views::app(&api, &stored);
        assert_eq!(view["api_products"], products);
        assert!(!view.to_string().contains("sesame"));
    }
}

#[test]
fn an_organizations_properties_keep_the_states_order() {
    let properties = |names: &[&str]| {
        let property = |name| value!({"name": name, "value": "true"});
        value!({"property": Value::from_iter(names.iter().map(property))})
    };
    let api = value!({"properties": properties(&["new", "a", "b"])});
    let view = google_views::organization(&api, &value!({"properties": [properties(&["b", "a"])]}));
    assert_eq!(view["properties"], value!([properties(&["b", "a", "new"])]));
}

#[test]
fn a_flow_hook_without_a_shared_flow_is_not_there() {
    assert_eq!(
        google_views::flow_hook(&value!({"flowHookPoint": "PreProxyFlowHook"})),
        None
    );
}
