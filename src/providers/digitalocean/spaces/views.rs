//! The parts of a bucket, each of which takes one request.

use crate::http::{Answer, Failure};
use crate::model::{Live, Value};
use crate::providers::view::View;
use crate::providers::xml::{self, each};

pub struct Part {
    pub attribute: &'static str,
    /// What to ask the bucket for.
    pub query: &'static str,
    pub view: fn(&Answer) -> Result<Value, Failure>,
    pub unset: Option<Unset>,
    pub only_if_stored: bool,
}

/// How the API says that a part was never set.
pub struct Unset {
    pub code: &'static str,
    /// The attribute's value then, or what became of the whole resource.
    pub means: fn() -> Result<Value, Live>,
}

const NO_CORS: &str = "NoSuchCORSConfiguration";

pub const ACL: Part = part("acl", "acl", acl);
pub const CORS: Part = part("cors_rule", "cors", cors).unset(NO_CORS, || Err(Live::Missing));
/// Without rules of its own, a bucket leaves them to a resource of their own.
pub const INLINE_CORS: Part = Part {
    only_if_stored: true,
    ..CORS.unset(NO_CORS, || Ok(Value::from_iter([])))
};
pub const LIFECYCLE: Part = part("lifecycle_rule", "lifecycle", lifecycle)
    .unset("NoSuchLifecycleConfiguration", || Ok(Value::from_iter([])));
/// The provider reads a deleted policy as an empty one, and so plans an update.
pub const POLICY: Part =
    part("policy", "policy", policy).unset("NoSuchBucketPolicy", || Ok("".into()));
pub const VERSIONING: Part = part("versioning", "versioning", versioning);

const fn part(
    attribute: &'static str,
    query: &'static str,
    view: fn(&Answer) -> Result<Value, Failure>,
) -> Part {
    Part {
        attribute,
        query,
        view,
        unset: None,
        only_if_stored: false,
    }
}

impl Part {
    const fn unset(self, code: &'static str, means: fn() -> Result<Value, Live>) -> Self {
        Self {
            unset: Some(Unset { code, means }),
            ..self
        }
    }
}

pub fn document(answer: &Answer, root: &str) -> Result<Value, Failure> {
    Ok(xml::to_value(answer.xml(root)?.root_element()))
}

/// The name of the canned ACL that gives these grants to groups.
fn acl(answer: &Answer) -> Result<Value, Failure> {
    let policy = document(answer, "AccessControlPolicy")?;
    let list = policy
        .get("AccessControlList")
        .ok_or_else(|| Failure::lacking("AccessControlList"))?;
    let may = |group: &str, permission: &str| {
        each(&list["Grant"]).iter().any(|grant| {
            grant["Grantee"]["URI"].text().ends_with(group)
                && [permission, "FULL_CONTROL"].contains(&grant["Permission"].text())
        })
    };
    let name = if may("/AllUsers", "WRITE") {
        "public-read-write"
    } else if may("/AllUsers", "READ") {
        "public-read"
    } else if may("/AuthenticatedUsers", "READ") {
        "authenticated-read"
    } else {
        "private"
    };
    Ok(name.into())
}

fn cors(answer: &Answer) -> Result<Value, Failure> {
    let rule = |api: &Value| {
        let texts = |field| Value::from_iter(each(&api[field]).iter().map(|it| it.text().into()));
        View::of(api)
            .set("id", api["ID"].text())
            .set("allowed_headers", texts("AllowedHeader"))
            .set("allowed_methods", texts("AllowedMethod"))
            .set("allowed_origins", texts("AllowedOrigin"))
            .set("expose_headers", texts("ExposeHeader"))
            .set("max_age_seconds", api["MaxAgeSeconds"].clone())
            .finish()
    };
    let configuration = document(answer, "CORSConfiguration")?;
    Ok(each(&configuration["CORSRule"]).iter().map(rule).collect())
}

fn lifecycle(answer: &Answer) -> Result<Value, Failure> {
    let configuration = document(answer, "LifecycleConfiguration")?;
    let rules = each(&configuration["Rule"]);
    Ok(rules.iter().map(lifecycle_rule).collect())
}

fn lifecycle_rule(api: &Value) -> Value {
    let prefixes = [&api["Filter"]["And"], &api["Filter"], api].map(|it| it["Prefix"].text());
    let prefix = prefixes.into_iter().find(|prefix| !prefix.is_empty());
    let expiration = api.get("Expiration").map(|api| {
        let day = api["Date"].text().split('T').next().unwrap_or_default();
        View::of(api)
            .set("date", day)
            .set("days", api["Days"].clone())
            .set(
                "expired_object_delete_marker",
                api["ExpiredObjectDeleteMarker"].is_true(),
            )
            .finish()
    });
    let noncurrent = api
        .get("NoncurrentVersionExpiration")
        .map(|api| Value::object([("days", api["NoncurrentDays"].clone())]));
    View::of(api)
        .set("id", api["ID"].text())
        .set("prefix", prefix.unwrap_or_default())
        .set("enabled", api["Status"].text() == "Enabled")
        .set(
            "abort_incomplete_multipart_upload_days",
            api["AbortIncompleteMultipartUpload"]["DaysAfterInitiation"].clone(),
        )
        .set("expiration", Value::from_iter(expiration))
        .set(
            "noncurrent_version_expiration",
            Value::from_iter(noncurrent),
        )
        .finish()
}

fn policy(answer: &Answer) -> Result<Value, Failure> {
    let policy = answer.json()?;
    match policy.get("Statement") {
        Some(_) => Ok(policy.to_string().into()),
        None => Err(Failure::lacking("Statement")),
    }
}

fn versioning(answer: &Answer) -> Result<Value, Failure> {
    let configuration = document(answer, "VersioningConfiguration")?;
    let enabled = configuration["Status"].text() == "Enabled";
    Ok(View::of(&configuration).set("enabled", enabled).block())
}
