use std::ops::Range;

use wiremock::matchers::{query_param, query_param_is_missing};

use super::*;
use crate::providers::testing::{found, serve, unreadable};

/// Objects whose `field` is `n0`, `n1` and so on. The type of `created` tells Edge from X.
fn numbered(field: &str, numbers: Range<usize>, created: &Value) -> Value {
    numbers
        .map(|n| {
            Value::object([
                (field, format!("n{n}").into()),
                ("createdAt", created.clone()),
            ])
        })
        .collect()
}

async fn serve_pages(
    server: &MockServer,
    path: &str,
    (parameter, start): (&str, &str),
    [first, second]: [Value; 2],
) {
    get(&at(path))
        .and(query_param_is_missing(parameter))
        .respond_with(json(200, first))
        .mount(server)
        .await;
    get(&at(path))
        .and(query_param(parameter, start))
        .respond_with(json(200, second))
        .mount(server)
        .await;
}

#[tokio::test]
async fn only_the_apis_own_404_means_missing() {
    for (answer, is_missing) in [
        (
            edge_refusal(404, "keymanagement.service.apiproduct_doesnot_exist"),
            true,
        ),
        (x_refusal(404, "NOT_FOUND"), true),
        (ResponseTemplate::new(404), false),
        (
            json(404, value!({"code": "NoRoute", "message": "No."})),
            false,
        ),
        (
            edge_refusal(404, "organizations.OrganizationDoesNotExist"),
            false,
        ),
        (x_refusal(403, "PERMISSION_DENIED"), false),
        (json(200, value!({})), false),
        (json(200, value!({"name": "silver"})), false),
    ] {
        let server = MockServer::start().await;
        get(&at("apiproducts/gold"))
            .respond_with(answer)
            .mount(&server)
            .await;
        let live = observe(&server, &with_ids("apigee_product", &["gold"]))
            .await
            .remove(0)
            .live;
        assert!(
            if is_missing {
                live == Live::Missing
            } else {
                matches!(live, Live::Unreadable(_))
            },
            "{live:?}"
        );
    }
}

#[tokio::test]
async fn pages_overlap_and_an_absence_is_confirmed_by_name() {
    let server = MockServer::start().await;
    let page = |numbers| value!({"apiProduct": numbered("name", numbers, &1.into())});
    serve_pages(
        &server,
        "apiproducts",
        ("startKey", "n999"),
        [page(0..1000), page(999..1200)],
    )
    .await;
    get(&at("apiproducts/gone"))
        .respond_with(x_refusal(404, "NOT_FOUND"))
        .mount(&server)
        .await;
    let observations = observe(
        &server,
        &with_ids("apigee_product", &["gone", "n0", "n999", "n1000", "n1199"]),
    )
    .await;
    assert!(observations[0].live == Live::Missing && all_found(&observations[1..]));
    let pages = [
        "apiproducts/gone",
        "apiproducts?expand=true",
        "apiproducts?expand=true&count=1000&startKey=n999",
    ];
    assert_eq!(asked(&server).await, pages);
}

#[tokio::test]
async fn a_listing_that_never_ends_costs_no_more_than_asking_by_name() {
    let server = MockServer::start().await;
    serve(
        &server,
        &at("apiproducts"),
        value!({"apiProduct": numbered("name", 0..1000, &1.into())}),
    )
    .await;
    observe(&server, &with_ids("apigee_product", &["a", "b", "c", "d"])).await;
    assert_eq!(asked(&server).await.len(), 2 + 4);
}

#[tokio::test]
async fn x_is_asked_for_one_page_of_developers() {
    let server = MockServer::start().await;
    serve(
        &server,
        &at("developers"),
        value!({"developer": numbered("email", 0..1000, &"1".into())}),
    )
    .await;
    for email in ["y", "z"] {
        serve(
            &server,
            &at(&format!("developers/{email}")),
            value!({"email": email}),
        )
        .await;
    }
    assert!(all_found(
        &observe(
            &server,
            &with_ids("apigee_developer", &["n0", "n1", "y", "z"])
        )
        .await
    ));
    assert_eq!(
        asked(&server).await,
        ["developers/y", "developers/z", "developers?expand=true"]
    );
}

#[tokio::test]
async fn groups_are_paged_by_token() {
    let server = MockServer::start().await;
    let page = |numbers, token| value!({"environmentGroups": numbered("name", numbers, &"1".into()), "nextPageToken": token});
    serve_pages(
        &server,
        "envgroups",
        ("pageToken", "a&b"),
        [page(0..2, "a&b"), page(2..4, "")],
    )
    .await;
    let group = |n| google("envgroup", &format!("envgroups/n{n}"));
    assert!(all_found(
        &observe_for_google(&server, &[0, 1, 2, 3].map(group)).await
    ));
    assert_eq!(
        asked(&server).await,
        [
            "envgroups?pageSize=1000",
            "envgroups?pageSize=1000&pageToken=a%26b"
        ]
    );
}

#[tokio::test]
async fn a_listing_that_is_refused_or_holds_only_names_gives_way_to_fetching() {
    let names = ["a", "b", "c", "d"];
    let bare = value!({"apiProduct": names.map(|name| value!({"name": name}))});
    for answer in [
        x_refusal(403, "PERMISSION_DENIED"),
        json(200, bare),
        json(200, value!(names)),
    ] {
        let server = MockServer::start().await;
        get(&at("apiproducts"))
            .respond_with(answer)
            .mount(&server)
            .await;
        for name in names {
            serve(
                &server,
                &at(&format!("apiproducts/{name}")),
                value!({"name": name, "displayName": "Whole"}),
            )
            .await;
        }
        let observations = observe(&server, &with_ids("apigee_product", &names)).await;
        assert!(
            observations
                .iter()
                .all(|observation| found(observation)["display_name"].text() == "Whole")
        );
    }
}

#[tokio::test]
async fn a_listing_that_fails_leaves_other_types_whole() {
    let server = MockServer::start().await;
    get(&at("apiproducts"))
        .respond_with(ResponseTemplate::new(200).set_body_string("<html>"))
        .mount(&server)
        .await;
    serve(
        &server,
        &at("environments/dev/references/trust"),
        value!({"name": "trust", "refers": "store"}),
    )
    .await;
    let resources = [
        with_ids("apigee_reference", &["dev:trust"]),
        with_ids("apigee_product", &["a", "b", "c", "d"]),
    ];
    let observations = observe(&server, &resources.concat()).await;
    assert_eq!(found(&observations[0]), &value!({"refers": "store"}));
    assert!(
        observations[1..]
            .iter()
            .all(|observation| unreadable(observation).contains("web page"))
    );
}

#[tokio::test]
async fn many_apps_and_their_credentials_take_two_requests() {
    let (server, owners) = (MockServer::start().await, ["a", "b", "c", "d"]);
    let developer =
        |owner| value!({"email": owner, "developerId": format!("id-{owner}"), "createdAt": 1});
    let app = |owner| {
        let credential = value!({"consumerKey": "key", "scopes": [owner]});
        value!({"appId": owner, "name": "shop", "developerId": format!("id-{owner}"), "createdAt": 1,
                "callbackUrl": owner, "credentials": [credential]})
    };
    serve(
        &server,
        &at("developers"),
        value!({"developer": owners.map(developer)}),
    )
    .await;
    serve(&server, &at("apps"), value!({"app": owners.map(app)})).await;
    let apps = with_ids(
        "apigee_developer_app",
        &["a:shop", "b:shop", "c:shop", "d:shop"],
    );
    let observations = observe(
        &server,
        &[
            apps,
            with_ids("apigee_developer_app_credential", &["c:shop:key"]),
        ]
        .concat(),
    )
    .await;
    assert_eq!(
        [0, 1, 2, 3].map(|n| found(&observations[n])["callback_url"].text()),
        owners
    );
    assert_eq!(found(&observations[4])["scopes"], value!(["c"]));
    assert_eq!(
        asked(&server).await,
        [
            "apps?expand=true&includeCred=true",
            "developers?expand=true"
        ]
    );
}

#[tokio::test]
async fn a_key_that_its_app_lacks_is_asked_for_and_never_told() {
    let server = MockServer::start().await;
    serve(
        &server,
        &at("developers/a/apps/shop"),
        value!({"name": "shop"}),
    )
    .await;
    let echo = json(403, value!({"code": "a.Denied", "message": "not sesame"}));
    get(&at("developers/a/apps/shop/keys/sesame"))
        .respond_with(echo)
        .mount(&server)
        .await;
    get(&at("developers/a/apps/shop/keys/old"))
        .respond_with(x_refusal(404, "NOT_FOUND"))
        .mount(&server)
        .await;
    let observations = observe(
        &server,
        &with_ids(
            "apigee_developer_app_credential",
            &["a:shop:sesame", "a:shop:old"],
        ),
    )
    .await;
    assert!(unreadable(&observations[0]).contains("(not ***)"));
    assert_eq!(observations[1].live, Live::Missing);
}

#[tokio::test]
async fn xs_entries_are_read_to_their_end_or_not_at_all() {
    let page = |name, token| value!({"keyValueEntries": [{"name": name, "value": "v"}], "nextPageToken": token});
    let whole = value!({"encrypted": true, "sensitive_entry": {"a": "v", "b": "v"}});
    for (second, expected) in [
        (page("b", ""), Some(whole)),
        (page("b", "next"), None),
        (value!({"ok": true}), None),
    ] {
        let server = MockServer::start().await;
        serve(
            &server,
            &at("environments/dev/keyvaluemaps/m"),
            value!({"name": "m", "encrypted": true}),
        )
        .await;
        let entries = "environments/dev/keyvaluemaps/m/entries";
        serve_pages(
            &server,
            entries,
            ("pageToken", "next"),
            [page("a", "next"), second],
        )
        .await;
        let live = observe(&server, &with_ids("apigee_environment_kvm", &["dev:m"]))
            .await
            .remove(0)
            .live;
        assert!(
            expected.map_or(matches!(live, Live::Unreadable(_)), |view| live
                == Live::Found(view)),
            "{live:?}"
        );
        assert_eq!(asked(&server).await.len(), 3);
    }
}

#[tokio::test]
async fn keys_beyond_edges_limit_are_asked_for() {
    let server = MockServer::start().await;
    serve(
        &server,
        &at("keyvaluemaps/m"),
        value!({"name": "m", "entry": numbered("name", 0..1000, &1.into())}),
    )
    .await;
    serve(
        &server,
        &at("keyvaluemaps/m/entries/late"),
        value!({"name": "late", "value": "v"}),
    )
    .await;
    get(&at("keyvaluemaps/m/entries/gone"))
        .respond_with(edge_refusal(404, "a.Absent"))
        .mount(&server)
        .await;
    let map = resource(
        "apigee_organization_kvm",
        value!({"id": "m", "entry": {"n0": "", "late": "v", "gone": "v"}}),
    );
    let observations = observe(&server, &[map]).await;
    let entries = &found(&observations[0])["entry"];
    assert_eq!(
        (entries.entries().len(), entries["late"].text()),
        (1001, "v")
    );
}
