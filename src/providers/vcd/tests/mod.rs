//! The client against a server that answers as the API does.

mod audit_trail;
mod finding;
mod json_finding;
mod login;
mod mapping;
mod metadata;
mod name_lookups;
mod nsxt_mapping;
mod table;
mod tenant_mapping;
mod unmanaged;

use wiremock::matchers::{method, query_param};
use wiremock::{Mock, MockBuilder, MockServer, ResponseTemplate};

use crate::model::{Resource, Value};
use crate::providers::Observed;
use crate::providers::testing::{self, Extras, found, get, json};
use crate::value;

const VARIABLES: [(&str, &str); 4] = [
    ("VCD_USER", "me"),
    ("VCD_PASSWORD", "sesame"),
    ("VCD_ORG", "acme"),
    ("VCD_VDC", "prod"),
];
const BEARER: &str = "X-VMWARE-VCLOUD-ACCESS-TOKEN";

const VDC: u64 = 1;
const VAPP: u64 = 2;
const VM: u64 = 3;
const OTHER: u64 = 4;
const GATEWAY: u64 = 5;

fn uuid(number: u64) -> String {
    format!("00000000-0000-0000-0000-{number:012}")
}

fn urn(kind: &str, number: u64) -> String {
    format!("urn:vcloud:{kind}:{}", uuid(number))
}

/// The attributes that identify an entity. No test passes if the href is followed.
fn named(name: &str, number: u64) -> String {
    format!(r#"name="{name}" href="unfollowable:{}""#, uuid(number))
}

fn up(number: u64) -> String {
    format!(r#"<Link rel="up" {}/>"#, named("", number))
}

fn xml(status: u16, body: &str) -> ResponseTemplate {
    ResponseTemplate::new(status).set_body_raw(body, "application/*+xml")
}

fn forbidden() -> ResponseTemplate {
    xml(
        403,
        r#"<Error minorErrorCode="ACCESS_TO_RESOURCE_IS_FORBIDDEN" message="No access."/>"#,
    )
}

fn query(type_name: &str) -> MockBuilder {
    get("/api/query").and(query_param("type", type_name))
}

fn page(total: usize, records: &[String]) -> ResponseTemplate {
    let records: String = records
        .iter()
        .map(|record| format!("<AnyRecord {record}/>"))
        .collect();
    xml(
        200,
        &format!(r#"<QueryResultRecords total="{total}">{records}</QueryResultRecords>"#),
    )
}

fn vapp(name: &str, number: u64, contents: &str) -> String {
    format!("<VApp {}>{}{contents}</VApp>", named(name, number), up(VDC))
}

fn held(kind: &str, name: &str, number: u64) -> String {
    format!(
        r#"<ResourceEntity type="application/vnd.vmware.vcloud.{kind}+xml" {}/>"#,
        named(name, number)
    )
}

fn resource(type_name: &str, id: &str, attributes: Value) -> Resource {
    testing::resource(type_name, attributes.with([("id", id.into())]))
}

fn stored_vapp() -> Resource {
    resource("vcd_vapp", &urn("vapp", VAPP), value!({"name": "shop"}))
}

fn stored_vm(number: u64) -> Resource {
    resource(
        "vcd_vapp_vm",
        &urn("vm", number),
        value!({"name": "web", "vapp_name": "shop"}),
    )
}

fn below_gateway(path: &str) -> String {
    format!("edgeGateways/{}/{path}", urn("gateway", GATEWAY))
}

fn on_gateway(type_name: &str, id: &str) -> Resource {
    resource(
        type_name,
        id,
        value!({"edge_gateway_id": urn("gateway", GATEWAY)}),
    )
}

fn get_json(path: &str) -> MockBuilder {
    get(&format!("/cloudapi/1.0.0/{path}"))
}

struct Cloud(MockServer);

impl Cloud {
    async fn speaking(versions: &[&str]) -> Self {
        let cloud = Self(MockServer::start().await);
        let infos: String = versions
            .iter()
            .map(|it| format!("<VersionInfo><Version>{it}</Version></VersionInfo>"))
            .collect();
        cloud
            .serve(
                "versions",
                &format!("<SupportedVersions>{infos}</SupportedVersions>"),
            )
            .await;
        cloud
    }

    /// Lets anyone in, shows the VDC `prod` with `contents`, and refuses whatever else it is not told of.
    async fn with_vdc(contents: &str) -> Self {
        let cloud = Self::speaking(&["37.0"]).await;
        let session = ResponseTemplate::new(200).insert_header(BEARER, "session");
        Mock::given(method("POST"))
            .respond_with(session)
            .mount(&cloud.0)
            .await;
        Mock::given(method("GET"))
            .respond_with(forbidden())
            .with_priority(9)
            .mount(&cloud.0)
            .await;
        cloud
            .list(
                "orgVdc",
                &[format!(r#"orgName="acme" {}"#, named("prod", VDC))],
            )
            .await;
        cloud
            .entity(
                "vdc/",
                VDC,
                &format!("<Vdc {}>{contents}</Vdc>", named("prod", VDC)),
            )
            .await;
        cloud
    }

    /// The VDC holds the vApp `shop` with `contents`.
    async fn with_vapp(contents: &str) -> Self {
        let cloud = Self::with_vdc(&format!(
            "<ResourceEntities>{}</ResourceEntities>",
            held("vApp", "shop", VAPP)
        ))
        .await;
        cloud
            .entity("vApp/vapp-", VAPP, &vapp("shop", VAPP, contents))
            .await;
        cloud
    }

    async fn serve(&self, path: &str, body: &str) {
        get(&format!("/api/{path}"))
            .respond_with(xml(200, body))
            .mount(&self.0)
            .await;
    }

    async fn entity(&self, path: &str, number: u64, body: &str) {
        self.serve(&format!("{path}{}", uuid(number)), body).await;
    }

    async fn list(&self, type_name: &str, records: &[String]) {
        query(type_name)
            .respond_with(page(records.len(), records))
            .mount(&self.0)
            .await;
    }

    async fn serve_json(&self, path: &str, body: Value) {
        get_json(path)
            .respond_with(json(200, body))
            .mount(&self.0)
            .await;
    }

    async fn list_json(&self, path: &str, objects: &[Value]) {
        let values = Value::from_iter(objects.iter().cloned());
        self.serve_json(
            path,
            value!({"resultTotal": objects.len() as u64, "values": values}),
        )
        .await;
    }

    async fn observe_with(&self, arguments: Value, resources: &[Resource]) -> Observed {
        self.observe_extras(arguments, resources, Extras::default())
            .await
    }

    async fn observe_extras(
        &self,
        arguments: Value,
        resources: &[Resource],
        extras: Extras,
    ) -> Observed {
        let arguments = value!({"url": format!("{}/api", self.0.uri())}).with(
            arguments
                .entries()
                .map(|(name, value)| (name, value.clone())),
        );
        testing::observe_with("vcd", arguments, &VARIABLES, resources, extras).await
    }

    async fn view(&self, resource: Resource) -> Value {
        found(&self.observe(&[resource]).await[0]).clone()
    }

    /// The reads of the JSON API so far, without their common start.
    async fn json_reads(&self) -> Vec<String> {
        let requests = self.requests().await;
        let reads = requests
            .iter()
            .filter_map(|it| it.strip_prefix("GET /cloudapi/1.0.0/"));
        reads.map(str::to_owned).collect()
    }

    async fn observe(&self, resources: &[Resource]) -> Vec<crate::model::Observation> {
        self.observe_with(Value::Null, resources).await.observations
    }

    async fn requests(&self) -> Vec<String> {
        testing::requests(&self.0).await
    }
}
