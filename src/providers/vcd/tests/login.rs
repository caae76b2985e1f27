//! Versions, logins and sessions.

use wiremock::matchers::{basic_auth, body_string, header, path};

use super::*;
use crate::providers::testing::{block, environment, found, json, unreadable};

fn post(at: &str) -> MockBuilder {
    Mock::given(method("POST")).and(path(at))
}

fn session(name: &str, token: &str) -> ResponseTemplate {
    ResponseTemplate::new(200).insert_header(name, token)
}

/// Serves the vApp to those alone who send this header.
async fn admit(cloud: &Cloud, name: &'static str, value: &str) {
    let at = get(&format!("/api/vApp/vapp-{}", uuid(VAPP))).and(header(name, value));
    at.respond_with(xml(200, &vapp("shop", VAPP, "")))
        .mount(&cloud.0)
        .await;
    get("/api/query")
        .and(header(name, value))
        .respond_with(page(0, &[]))
        .mount(&cloud.0)
        .await;
}

async fn assert_reads(cloud: &Cloud, arguments: Value) {
    let observed = cloud.observe_with(arguments, &[stored_vapp()]).await;
    assert_eq!(found(&observed.observations[0])["name"].text(), "shop");
}

async fn reason(cloud: &Cloud, arguments: Value) -> String {
    unreadable(
        &cloud
            .observe_with(arguments, &[stored_vapp()])
            .await
            .observations[0],
    )
    .to_owned()
}

async fn other_than_reads(cloud: &Cloud) -> Vec<String> {
    cloud
        .requests()
        .await
        .into_iter()
        .filter(|line| !line.starts_with("GET"))
        .collect()
}

#[tokio::test]
async fn a_password_opens_a_session_in_the_newest_known_version_and_ends_it() {
    let cloud = Cloud::speaking(&["9.0", "38.1", "99.0", "33.0", "39.0.0-alpha"]).await;
    let login = post("/cloudapi/1.0.0/sessions").and(basic_auth("me@acme", "sesame"));
    let login = login.and(header("accept", "application/json;version=38.1"));
    login
        .respond_with(session(BEARER, "first"))
        .mount(&cloud.0)
        .await;
    admit(&cloud, "authorization", "Bearer first").await;
    assert_reads(&cloud, value!({"url": cloud.0.uri()})).await;
    assert_eq!(
        other_than_reads(&cloud).await,
        ["DELETE /api/session", "POST /cloudapi/1.0.0/sessions"]
    );
}

#[tokio::test]
async fn an_old_server_has_the_old_login_and_no_api_tokens() {
    let cloud = Cloud::speaking(&["31.0", "5.5"]).await;
    let login = post("/api/sessions").and(header("accept", "application/*+xml;version=31.0"));
    login
        .respond_with(session("x-vcloud-authorization", "old"))
        .mount(&cloud.0)
        .await;
    admit(&cloud, "x-vcloud-authorization", "old").await;
    assert_reads(&cloud, Value::Null).await;
    assert!(
        reason(&cloud, value!({"api_token": "key"}))
            .await
            .contains("the server has only 31.0")
    );
}

#[tokio::test]
async fn system_has_its_own_login_and_queries() {
    let cloud = Cloud::speaking(&["37.0"]).await;
    let login = post("/cloudapi/1.0.0/sessions/provider").and(basic_auth("me@system", "sesame"));
    login
        .respond_with(session(BEARER, "first"))
        .mount(&cloud.0)
        .await;
    cloud.list("organization", &[named("Acme", OTHER)]).await;
    admit(&cloud, "authorization", "Bearer first").await;
    assert_reads(&cloud, value!({"sysorg": "system"})).await;
    assert!(
        cloud
            .requests()
            .await
            .iter()
            .any(|line| line.contains("type=adminOrgVdc"))
    );
}

#[tokio::test]
async fn a_token_is_sent_as_its_length_says_and_never_logged_out() {
    let (short, long) = ("s".repeat(32), "l".repeat(33));
    for (token, name, value) in [
        (&short, "x-vcloud-authorization", &short),
        (&long, "authorization", &format!("Bearer {long}")),
    ] {
        let cloud = Cloud::speaking(&["37.0"]).await;
        admit(&cloud, name, value).await;
        assert_reads(&cloud, value!({"token": token})).await;
        assert!(other_than_reads(&cloud).await.is_empty());
    }
}

#[tokio::test]
async fn an_api_token_precedes_a_token_and_its_file_precedes_both() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &file,
        r#"{"token_type": "API Token", "refresh_token": "filed"}"#,
    )
    .unwrap();
    for (arguments, at, sent) in [
        (
            value!({"api_token": "a&b", "token": "t", "org": "a/b"}),
            "/oauth/tenant/a%2Fb/token",
            "a%26b",
        ),
        (
            value!({"api_token": "a", "api_token_file": file.path(), "sysorg": "System"}),
            "/oauth/provider/token",
            "filed",
        ),
    ] {
        let cloud = Cloud::speaking(&["37.0"]).await;
        let login = post(at).and(body_string(format!(
            "grant_type=refresh_token&refresh_token={sent}"
        )));
        login
            .respond_with(json(200, value!({"access_token": "first"})))
            .mount(&cloud.0)
            .await;
        admit(&cloud, "authorization", "Bearer first").await;
        assert_reads(&cloud, arguments).await;
        assert_eq!(other_than_reads(&cloud).await, [format!("POST {at}")]);
    }
}

#[tokio::test]
async fn settings_that_cannot_serve_are_refused_before_any_request() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &file,
        r#"{"token_type": "Service Account", "refresh_token": "once"}"#,
    )
    .unwrap();
    let cloud = Cloud::speaking(&["37.0"]).await;
    for (arguments, expected) in [
        (
            value!({"service_account_token_file": file.path(), "api_token": "key"}),
            "each use invalidates",
        ),
        (
            value!({"api_token_file": file.path()}),
            "each use invalidates",
        ),
        (value!({"auth_type": "saml_adfs"}), "ADFS is not supported"),
        (value!({"auth_type": "token"}), "set VCD_TOKEN"),
        (value!({"url": null}), "set VCD_URL"),
    ] {
        let reason = reason(&cloud, arguments).await;
        assert!(reason.contains(expected), "{reason}");
    }
    assert!(cloud.requests().await.is_empty());
}

#[tokio::test]
async fn a_login_that_fails_tells_no_password() {
    let cloud = Cloud::speaking(&["37.0"]).await;
    let wrong = json(
        401,
        value!({"minorErrorCode": "UNAUTHORIZED", "message": "sesame is wrong"}),
    );
    post("/cloudapi/1.0.0/sessions")
        .respond_with(wrong)
        .mount(&cloud.0)
        .await;
    assert!(reason(&cloud, Value::Null).await.contains("(*** is wrong)"));
    assert_eq!(cloud.requests().await.len(), 2);
}

#[tokio::test]
async fn an_expired_session_is_opened_again() {
    let cloud = Cloud::speaking(&["37.0"]).await;
    let login = |token| post("/cloudapi/1.0.0/sessions").respond_with(session(BEARER, token));
    login("first").up_to_n_times(1).mount(&cloud.0).await;
    login("second").expect(1).mount(&cloud.0).await;
    Mock::given(header("authorization", "Bearer first"))
        .respond_with(ResponseTemplate::new(401))
        .mount(&cloud.0)
        .await;
    admit(&cloud, "authorization", "Bearer second").await;
    assert_reads(&cloud, Value::Null).await;
}

#[test]
fn the_defaults_are_known_without_a_request() {
    let block = block(value!({"vdc": "test", "sysorg": "System"}));
    let defaults = crate::providers::context("vcd", &block, &environment(&VARIABLES)).defaults;
    assert_eq!(
        defaults,
        [("org".into(), "acme".into()), ("vdc".into(), "test".into())].into()
    );
}
