use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{KeyPair, KeySize};
use aws_lc_rs::signature::KeyPair as _;
use base64::prelude::{BASE64_STANDARD, Engine};
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use wiremock::matchers::{basic_auth, bearer_token, body_string, method, path};
use wiremock::{Mock, MockBuilder};

use super::*;
use crate::providers::testing::{get, unreadable};

const USER: [(&str, &str); 2] = [
    ("APIGEE_USERNAME", "me@example.com"),
    ("APIGEE_PASSWORD", "open&sesame"),
];

fn post(at: &str) -> MockBuilder {
    Mock::given(method("POST")).and(path(at))
}

fn token(text: &str) -> ResponseTemplate {
    json(200, value!({"access_token": text}))
}

async fn serve_gold(server: &MockServer, to: impl wiremock::Match + 'static) {
    get(&at("apiproducts/gold"))
        .and(to)
        .respond_with(json(200, value!({"name": "gold"})))
        .mount(server)
        .await;
}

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

async fn google_gold(
    server: &MockServer,
    arguments: Value,
    variables: &[(&str, &str)],
) -> Vec<Observation> {
    let product = resource(
        "google_apigee_api_product",
        value!({"org_id": "organizations/acme", "name": "gold"}),
    );
    let arguments = google_address(server).with(
        arguments
            .entries()
            .map(|(name, value)| (name, value.clone())),
    );
    testing::observe("google-beta", arguments, variables, &[product])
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

fn user_key(server: &MockServer) -> String {
    let url = format!("{}/token", server.uri());
    value!({"type": "authorized_user", "client_id": "a", "client_secret": "b", "refresh_token": "c", "token_uri": url})
        .to_string()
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

#[tokio::test]
async fn a_service_accounts_key_signs_an_assertion() {
    let (server, pair) = (
        MockServer::start().await,
        KeyPair::generate(KeySize::Rsa2048).unwrap(),
    );
    let encoded = BASE64_STANDARD.encode(pair.as_der().unwrap().as_ref());
    let url = format!("{}/token", server.uri());
    let key = value!({
        "type": "service_account", "client_email": "audit@example.com", "token_uri": url,
        "private_key": format!("-----BEGIN PRIVATE KEY-----\n{encoded}\n-----END PRIVATE KEY-----\n"),
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, key.to_string()).unwrap();
    post("/token")
        .respond_with(token("issued"))
        .mount(&server)
        .await;
    serve_gold(&server, bearer_token("issued")).await;
    for written in [&key.to_string(), file.path().to_str().unwrap()] {
        assert!(all_found(
            &google_gold(&server, value!({}), &[("GOOGLE_CREDENTIALS", written)]).await
        ));
    }

    let form = String::from_utf8(server.received_requests().await.unwrap().remove(0).body).unwrap();
    let assertion = form.strip_prefix(
        "grant_type=urn%3Aietf%3Aparams%3Aoauth%3Agrant-type%3Ajwt-bearer&assertion=",
    );
    let mut validation = Validation::new(Algorithm::RS256);
    validation.set_audience(&[url]);
    validation.set_issuer(&["audit@example.com"]);
    let public = DecodingKey::from_rsa_der(pair.public_key().as_ref());
    let claims =
        jsonwebtoken::decode::<serde_json::Value>(assertion.unwrap(), &public, &validation)
            .unwrap()
            .claims;
    assert_eq!(
        claims["scope"],
        "https://www.googleapis.com/auth/cloud-platform"
    );
}

#[tokio::test]
async fn googles_arguments_precede_its_variables_and_a_token_a_key() {
    let server = MockServer::start().await;
    let form = "grant_type=refresh_token&client_id=a&client_secret=b&refresh_token=c";
    post("/token")
        .and(body_string(form))
        .respond_with(token("issued"))
        .mount(&server)
        .await;
    serve_gold(&server, bearer_token("issued")).await;
    let key = user_key(&server);
    let token_and_key = [
        ("GOOGLE_OAUTH_ACCESS_TOKEN", "issued"),
        ("GOOGLE_CREDENTIALS", "unused"),
    ];
    assert!(all_found(
        &google_gold(&server, value!({}), &token_and_key).await
    ));
    let stale_token = [("GOOGLE_OAUTH_ACCESS_TOKEN", "stale")];
    assert!(all_found(
        &google_gold(&server, value!({"credentials": key}), &stale_token).await
    ));
}

#[cfg(unix)]
#[tokio::test]
async fn gclouds_saved_login_is_the_last_resort() {
    let (server, home) = (MockServer::start().await, tempfile::tempdir().unwrap());
    post("/token")
        .respond_with(token("issued"))
        .mount(&server)
        .await;
    serve_gold(&server, bearer_token("issued")).await;
    let (variables, folder) = (
        [("HOME", home.path().to_str().unwrap())],
        home.path().join(".config/gcloud"),
    );
    assert!(
        unreadable(&google_gold(&server, value!({}), &variables).await[0])
            .contains("GOOGLE_OAUTH_ACCESS_TOKEN")
    );
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(
        folder.join("application_default_credentials.json"),
        user_key(&server),
    )
    .unwrap();
    assert!(all_found(
        &google_gold(&server, value!({}), &variables).await
    ));
}

#[tokio::test]
async fn a_key_that_cannot_be_used_is_not_quoted() {
    let server = MockServer::start().await;
    let key = |kind| {
        value!({"type": kind, "private_key": "sesame", "token_uri": server.uri()}).to_string()
    };
    for (key, expected) in [
        ("{\"private_key\": \"sesame".into(), "neither a key"),
        (key("service_account"), "no valid private key"),
        (key("external_account"), "set GOOGLE_OAUTH_ACCESS_TOKEN"),
    ] {
        let observations = google_gold(&server, value!({"credentials": key}), &[]).await;
        let reason = unreadable(&observations[0]);
        assert!(
            reason.contains(expected) && !reason.contains("sesame"),
            "{reason}"
        );
    }
    assert!(asked(&server).await.is_empty());
}
