//! Every URL in these credentials leads to the test's own server.

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{KeyPair, KeySize};
use aws_lc_rs::signature::KeyPair as _;
use base64::prelude::{BASE64_STANDARD, Engine};
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use wiremock::matchers::{
    bearer_token, body_partial_json, body_string_contains, header, query_param,
};

use super::*;
use crate::providers::testing::unreadable;

const ACCOUNT: &str = "audit@acme.iam.gserviceaccount.com";

async fn google_gold(
    server: &MockServer,
    arguments: Value,
    variables: &[(&str, &str)],
) -> Vec<Observation> {
    let product = google("api_product", "apiproducts/gold");
    let arguments = google_address(server).with(
        arguments
            .entries()
            .map(|(name, value)| (name, value.clone())),
    );
    testing::observe("google-beta", arguments, variables, &[product])
        .await
        .observations
}

fn user_key(server: &MockServer) -> String {
    let url = format!("{}/token", server.uri());
    value!({"type": "authorized_user", "client_id": "a", "client_secret": "b", "refresh_token": "c", "token_uri": url})
        .to_string()
}

fn federation(server: &MockServer, source: Value) -> Value {
    value!({
        "type": "external_account", "audience": "//iam.googleapis.com/pool", "credential_source": source,
        "subject_token_type": "urn:ietf:params:oauth:token-type:jwt", "token_url": format!("{}/sts", server.uri()),
    })
}

async fn serve_exchange(server: &MockServer, subject: &str, issued: &str) {
    post("/sts")
        .and(body_string_contains(subject))
        .respond_with(token(issued))
        .mount(server)
        .await;
}

fn impersonation_path() -> String {
    format!("/v1/projects/-/serviceAccounts/{ACCOUNT}:generateAccessToken")
}

/// Gives the bearer of `own` the one token that may read the product.
async fn serve_impersonation(server: &MockServer, own: &str, body: serde_json::Value) {
    let issued = value!({"accessToken": "borrowed", "expireTime": "2999-01-01T00:00:00Z"});
    post(&impersonation_path())
        .and(bearer_token(own))
        .and(body_partial_json(body))
        .respond_with(json(200, issued))
        .mount(server)
        .await;
    serve_gold(server, bearer_token("borrowed")).await;
}

async fn assert_logs_in(server: &MockServer, arguments: Value, variables: &[(&str, &str)]) {
    let observations = google_gold(server, arguments, variables).await;
    assert!(all_found(&observations), "{observations:?}");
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
    post("/token")
        .and(body_string_contains("refresh_token"))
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
        let (url, program) = (server.uri(), value!({"executable": {"command": "sesame"}}));
        value!({"type": kind, "client_email": ACCOUNT, "private_key": "sesame", "token_uri": url, "credential_source": program}).to_string()
    };
    for (key, expected) in [
        ("{\"private_key\": \"sesame".into(), "neither a key"),
        (key("service_account"), "no valid private key"),
        (key("external_account"), "names a program"),
        (
            key("impersonated_service_account"),
            "service_account_impersonation_url",
        ),
        (
            federation(&server, value!({"file": "sesame"})).to_string(),
            "cannot be read",
        ),
        (
            federation(&server, "sesame".into()).to_string(),
            "check the credentials",
        ),
        (key("other"), "set GOOGLE_OAUTH_ACCESS_TOKEN"),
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

#[tokio::test]
async fn a_pipelines_identity_is_fetched_exchanged_and_used_to_impersonate() {
    let server = MockServer::start().await;
    get("/identity")
        .and(bearer_token("job"))
        .and(query_param("audience", "pool"))
        .respond_with(json(200, value!({"value": "who-i-am"})))
        .mount(&server)
        .await;
    serve_exchange(&server, "subject_token=who-i-am", "federated").await;
    serve_impersonation(&server, "federated", serde_json::json!({})).await;
    let source = value!({
        "url": format!("{}/identity?audience=pool", server.uri()), "headers": {"Authorization": "Bearer job"},
        "format": {"type": "json", "subject_token_field_name": "value"},
    });
    let url = server.uri() + &impersonation_path();
    let file =
        federation(&server, source).with([("service_account_impersonation_url", url.into())]);
    assert_logs_in(&server, value!({"credentials": file.to_string()}), &[]).await;
    assert_eq!(asked(&server).await.len(), 4);
}

#[tokio::test]
async fn an_identity_in_a_file_is_exchanged_as_it_was_saved() {
    let (server, identity) = (
        MockServer::start().await,
        tempfile::NamedTempFile::new().unwrap(),
    );
    serve_exchange(&server, "subject_token=who-i-am&", "federated").await;
    serve_gold(&server, bearer_token("federated")).await;
    let file = federation(&server, value!({"file": identity.path().to_str()})).to_string();
    for saved in ["who-i-am", "\u{feff}who-i-am\r\n"] {
        std::fs::write(&identity, saved).unwrap();
        assert_logs_in(
            &server,
            value!({}),
            &[("GOOGLE_APPLICATION_CREDENTIALS", &file)],
        )
        .await;
    }
}

#[tokio::test]
async fn an_aws_identity_is_signed_with_the_keys_in_the_environment() {
    let server = MockServer::start().await;
    serve_exchange(&server, "AWS4-HMAC-SHA256", "federated").await;
    serve_gold(&server, bearer_token("federated")).await;
    let source = value!({"environment_id": "aws1", "regional_cred_verification_url": format!("{}/caller", server.uri())});
    let signed_request = "urn:ietf:params:aws:token-type:aws4_request";
    let file = federation(&server, source).with([("subject_token_type", signed_request.into())]);
    let variables = [
        ("AWS_REGION", "eu-west-1"),
        ("AWS_ACCESS_KEY_ID", "id"),
        ("AWS_SECRET_ACCESS_KEY", "sesame"),
    ];
    assert_logs_in(
        &server,
        value!({"credentials": file.to_string()}),
        &variables,
    )
    .await;
}

#[tokio::test]
async fn the_provider_block_impersonates_through_its_delegates() {
    let server = MockServer::start().await;
    let delegate = "projects/-/serviceAccounts/between@acme.iam.gserviceaccount.com";
    serve_impersonation(&server, "own", serde_json::json!({"delegates": [delegate]})).await;
    let arguments = value!({
        "access_token": "own", "impersonate_service_account_delegates": [delegate],
        "iam_credentials_custom_endpoint": format!("{}/v1/", server.uri()),
    });
    assert_logs_in(
        &server,
        arguments,
        &[("GOOGLE_IMPERSONATE_SERVICE_ACCOUNT", ACCOUNT)],
    )
    .await;
}

#[tokio::test]
async fn a_saved_impersonation_starts_from_its_source() {
    let server = MockServer::start().await;
    post("/token")
        .respond_with(token("own"))
        .mount(&server)
        .await;
    serve_impersonation(&server, "own", serde_json::json!({})).await;
    let source: Value = serde_json::from_str(&user_key(&server)).unwrap();
    let file = value!({
        "type": "impersonated_service_account", "source_credentials": source,
        "service_account_impersonation_url": server.uri() + &impersonation_path(),
    });
    assert_logs_in(&server, value!({"credentials": file.to_string()}), &[]).await;
}

#[tokio::test]
async fn the_metadata_server_is_the_one_that_the_environment_names() {
    let server = MockServer::start().await;
    get("/computeMetadata/v1/instance/service-accounts/default/token")
        .and(header("Metadata-Flavor", "Google"))
        .respond_with(token("attached"))
        .mount(&server)
        .await;
    serve_gold(&server, bearer_token("attached")).await;
    let host = server.address().to_string();
    assert_logs_in(&server, value!({}), &[("GCE_METADATA_HOST", &host)]).await;
}

#[tokio::test]
async fn a_login_is_retried_only_while_it_may_pass_and_its_refusal_is_not_quoted() {
    let server = MockServer::start().await;
    post("/token")
        .respond_with(ResponseTemplate::new(503))
        .up_to_n_times(1)
        .mount(&server)
        .await;
    let echo = value!({"error": "invalid_grant", "error_description": "sesame has expired"});
    post("/token")
        .respond_with(json(400, echo))
        .mount(&server)
        .await;
    let observations = google_gold(&server, value!({"credentials": user_key(&server)}), &[]).await;
    let reason = unreadable(&observations[0]);
    assert!(
        reason.contains("400 Bad Request; check the credentials") && !reason.contains("sesame"),
        "{reason}"
    );
    assert_eq!(asked(&server).await, ["POST /token"; 2]);
}
