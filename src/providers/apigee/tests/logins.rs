use wiremock::matchers::{basic_auth, bearer_token, body_string};

use super::*;
use crate::providers::testing::unreadable;

const USER: [(&str, &str); 2] = [
    ("APIGEE_USERNAME", "me@example.com"),
    ("APIGEE_PASSWORD", "open&sesame"),
];

async fn gold(arguments: Value, variables: &[(&str, &str)]) -> Vec<Observation> {
    testing::observe(
        "apigee",
        arguments,
        variables,
        &with_ids("apigee_product", &["gold"]),
    )
    .await
    .observations
}

fn with_oauth(server: &MockServer, oauth: &MockServer) -> Value {
    let port = u64::from(oauth.address().port()).into();
    address(server).with([
        ("oauth_server", "127.0.0.1".into()),
        ("oauth_port", port),
        ("oauth_server_path", "sso".into()),
    ])
}

#[tokio::test]
async fn a_password_goes_as_basic_unless_there_is_a_token() {
    let (basic, bearer) = (MockServer::start().await, MockServer::start().await);
    serve_gold(&basic, basic_auth("me@example.com", "open&sesame")).await;
    serve_gold(&bearer, bearer_token("token")).await;
    assert!(all_found(&gold(address(&basic), &USER).await));
    assert!(all_found(
        &gold(
            address(&bearer).with([("access_token", "token".into())]),
            &USER
        )
        .await
    ));
}

#[tokio::test]
async fn an_oauth_session_is_opened_again_when_it_expires() {
    let (server, oauth) = (MockServer::start().await, MockServer::start().await);
    let form = "grant_type=password&username=me%40example.com&password=open%26sesame";
    let login = || {
        post("/sso/oauth/token")
            .and(basic_auth("edgecli", "edgeclisecret"))
            .and(body_string(form))
    };
    login()
        .respond_with(token("first"))
        .up_to_n_times(1)
        .mount(&oauth)
        .await;
    login().respond_with(token("second")).mount(&oauth).await;
    serve_gold(&server, bearer_token("second")).await;
    Mock::given(bearer_token("first"))
        .respond_with(ResponseTemplate::new(401))
        .mount(&server)
        .await;
    assert!(all_found(&gold(with_oauth(&server, &oauth), &USER).await));
    assert_eq!(
        [asked(&oauth).await.len(), asked(&server).await.len()],
        [2, 2]
    );
}

#[tokio::test]
async fn a_login_that_fails_ends_the_visit_and_tells_no_password() {
    let wrong = json(
        401,
        value!({"error": "unauthorized", "error_description": "open&sesame is wrong"}),
    );
    for (answer, reason) in [
        (wrong, "(*** is wrong)"),
        (json(200, value!({})), "lacks `access_token`"),
    ] {
        let server = MockServer::start().await;
        post("/sso/oauth/token")
            .respond_with(answer)
            .mount(&server)
            .await;
        assert!(unreadable(&gold(with_oauth(&server, &server), &USER).await[0]).contains(reason));
        assert_eq!(asked(&server).await, ["POST /sso/oauth/token"]);
    }
}

#[tokio::test]
async fn settings_that_fall_short_say_what_to_set_and_ask_nothing() {
    let server = MockServer::start().await;
    let with = |name, value| address(&server).with([(name, value)]);
    for (arguments, variables, reason) in [
        (
            address(&server),
            &[][..],
            "APIGEE_ACCESS_TOKEN or APIGEE_USERNAME",
        ),
        (address(&server), &USER[..1], "APIGEE_PASSWORD"),
        (
            with("organization", Value::Null),
            &USER,
            "APIGEE_ORGANIZATION",
        ),
        (
            with("server", "127.0.0.1/v1".into()),
            &USER,
            "is not a host name",
        ),
        (
            with("server_path", Value::Unknown),
            &USER,
            "cannot be evaluated",
        ),
    ] {
        assert!(
            unreadable(&gold(arguments, variables).await[0]).contains(reason),
            "{reason}"
        );
    }
    assert!(asked(&server).await.is_empty());
}
