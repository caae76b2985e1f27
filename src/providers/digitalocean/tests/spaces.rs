//! Buckets, their policies and their CORS rules.

use wiremock::matchers::{any, query_param};
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::stored;
use crate::model::{Live, Resource, Value};
use crate::providers::Observed;
use crate::providers::testing::{self, Extras, found, get, requests, unreadable};
use crate::value;

const KEYS: [(&str, &str); 2] = [
    ("SPACES_ACCESS_KEY_ID", "KEYID"),
    ("SPACES_SECRET_ACCESS_KEY", "sesame"),
];

/// There is no token, and so no request to the API.
async fn observe(server: &MockServer, resources: &[Resource], unmanaged: bool) -> Observed {
    let arguments =
        value!({"spaces_endpoint": server.uri() + "/{{ .Region }}", "api_endpoint": server.uri()});
    let extras = Extras {
        unmanaged,
        drifted: false,
    };
    testing::observe_with("digitalocean", arguments, &KEYS, resources, extras).await
}

fn of_shop(kind: &str) -> Resource {
    stored(kind, value!({"id": "shop", "region": "AMS3"}))
}

fn text(status: u16, body: &str) -> ResponseTemplate {
    ResponseTemplate::new(status).set_body_string(body)
}

fn error(status: u16, code: &str) -> ResponseTemplate {
    text(status, &format!("<Error><Code>{code}</Code></Error>"))
}

async fn serve(server: &MockServer, part: &str, answer: ResponseTemplate) {
    get("/ams3/shop")
        .and(query_param(part, ""))
        .respond_with(answer)
        .mount(server)
        .await;
}

#[tokio::test]
async fn a_bucket_takes_three_signed_requests() {
    let server = MockServer::start().await;
    let acl = "<AccessControlPolicy><AccessControlList>\
        <Grant><Grantee><ID>1</ID></Grantee><Permission>FULL_CONTROL</Permission></Grant>\
        <Grant><Grantee><URI>http://acs.amazonaws.com/groups/global/AllUsers</URI></Grantee><Permission>READ</Permission></Grant>\
        </AccessControlList></AccessControlPolicy>";
    let lifecycle = "<LifecycleConfiguration><Rule><ID>old</ID><Filter><Prefix>2024</Prefix></Filter><Status>Enabled</Status>\
        <Expiration><Date>2030-01-02T00:00:00Z</Date></Expiration>\
        <NoncurrentVersionExpiration><NoncurrentDays>7</NoncurrentDays></NoncurrentVersionExpiration></Rule></LifecycleConfiguration>";
    serve(&server, "acl", text(200, acl)).await;
    serve(&server, "lifecycle", text(200, lifecycle)).await;
    serve(
        &server,
        "versioning",
        text(200, "<VersioningConfiguration/>"),
    )
    .await;
    let observed = observe(&server, &[of_shop("spaces_bucket")], false).await;
    let expected = value!({"acl": "public-read", "versioning": [{"enabled": false}], "lifecycle_rule": [{
        "id": "old", "prefix": "2024", "enabled": true, "abort_incomplete_multipart_upload_days": null,
        "expiration": [{"date": "2030-01-02", "days": null, "expired_object_delete_marker": false}],
        "noncurrent_version_expiration": [{"days": 7}]}]});
    assert_eq!(found(&observed.observations[0]), &expected);

    let sent = server.received_requests().await.unwrap();
    let authorization = sent[0].headers["authorization"].to_str().unwrap();
    assert!(authorization.starts_with("AWS4-HMAC-SHA256 Credential=KEYID/"));
    assert!(
        authorization.contains("/us-east-1/s3/aws4_request") && !authorization.contains("sesame")
    );
    assert_eq!(sent.len(), 3);
}

async fn settings(policy: ResponseTemplate, cors: ResponseTemplate) -> Vec<Live> {
    let server = MockServer::start().await;
    serve(&server, "policy", policy).await;
    serve(&server, "cors", cors).await;
    let resources = ["spaces_bucket_policy", "spaces_bucket_cors_configuration"].map(of_shop);
    let observations = observe(&server, &resources, false).await.observations;
    observations.into_iter().map(|it| it.live).collect()
}

#[tokio::test]
async fn a_policy_is_a_document_and_cors_rules_are_blocks() {
    let cors = "<CORSConfiguration><CORSRule><AllowedOrigin>*</AllowedOrigin><AllowedMethod>GET</AllowedMethod>\
        <AllowedMethod>HEAD</AllowedMethod><MaxAgeSeconds>60</MaxAgeSeconds></CORSRule></CORSConfiguration>";
    let rule = value!({"id": "", "allowed_origins": ["*"], "allowed_methods": ["GET", "HEAD"], "allowed_headers": [],
        "expose_headers": [], "max_age_seconds": 60});
    assert_eq!(
        settings(text(200, "{ \"Statement\": [] }"), text(200, cors)).await,
        [
            value!({"policy": "{\"Statement\":[]}"}),
            value!({"cors_rule": [rule]})
        ]
        .map(Live::Found)
    );
}

#[tokio::test]
async fn only_the_services_own_codes_show_that_something_is_gone() {
    assert_eq!(
        settings(
            error(404, "NoSuchBucketPolicy"),
            error(404, "NoSuchCORSConfiguration")
        )
        .await,
        [
            Live::Found(Value::object([("policy", "".into())])),
            Live::Missing
        ]
    );
    assert_eq!(
        settings(error(404, "NoSuchBucket"), error(404, "NoSuchBucket")).await,
        [Live::Missing, Live::Missing]
    );
    for answer in [
        error(403, "AccessDenied"),
        error(404, "Other"),
        text(404, "Not found"),
        text(200, "{}"),
    ] {
        let lives = settings(answer.clone(), answer).await;
        assert!(
            lives.iter().all(|live| matches!(live, Live::Unreadable(_))),
            "{lives:?}"
        );
    }
}

#[tokio::test]
async fn a_region_is_only_ever_a_name() {
    let server = MockServer::start().await;
    let bucket = stored(
        "spaces_bucket",
        value!({"id": "shop", "region": "ams3/other"}),
    );
    let observed = observe(&server, &[bucket], false).await;
    assert!(unreadable(&observed.observations[0]).contains("`region`"));
    assert!(requests(&server).await.is_empty());
}

#[tokio::test]
async fn each_region_is_listed_for_unmanaged_buckets() {
    let server = MockServer::start().await;
    let listing = |buckets: &str| {
        text(
            200,
            &format!(
                "<ListAllMyBucketsResult><Buckets>{buckets}</Buckets></ListAllMyBucketsResult>"
            ),
        )
    };
    let two = listing("<Bucket><Name>shop</Name></Bucket><Bucket><Name>logs</Name></Bucket>");
    get("/ams3/").respond_with(two).mount(&server).await;
    Mock::given(any())
        .respond_with(listing(""))
        .mount(&server)
        .await;
    let observed = observe(&server, &[of_shop("spaces_bucket")], true).await;
    let imports: Vec<_> = observed
        .unmanaged
        .iter()
        .map(|it| it.import_id.as_deref())
        .collect();
    assert_eq!(imports, [Some("ams3,logs")]);
    assert!(observed.failed_listings[0].contains("has no `token`"));
    assert_eq!(
        requests(&server)
            .await
            .iter()
            .filter(|line| line.ends_with('/'))
            .count(),
        11
    );
}
