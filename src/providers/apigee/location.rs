//! Where a resource's object is. The provider `apigee` goes by the ID, and Google's by the arguments.

use crate::model::Resource;

/// Segments below an organization. The last is the object's name.
pub type Path<'a> = Vec<&'a str>;

/// For a deployment this is what it deploys, and for a credential its app.
pub fn path(resource: &Resource) -> Path<'_> {
    let (id, argument) = (resource.id(), |name| resource.attributes[name].text());
    let [parent, name, _] = id_parts(resource);
    match resource.type_name() {
        "apigee_developer" => vec!["developers", id],
        "apigee_developer_app" | "apigee_developer_app_credential" => {
            vec!["developers", parent, "apps", name]
        }
        "apigee_environment_kvm" => vec!["environments", parent, "keyvaluemaps", name],
        "apigee_organization_kvm" => vec!["keyvaluemaps", id],
        "apigee_product" => vec!["apiproducts", id],
        "apigee_proxy" => vec!["apis", id],
        "apigee_proxy_deployment" => vec!["apis", name],
        "apigee_reference" => vec!["environments", parent, "references", name],
        "apigee_shared_flow" => vec!["sharedflows", id],
        "apigee_shared_flow_deployment" => vec!["sharedflows", name],
        "apigee_target_server" => vec!["environments", parent, "targetservers", name],
        "google_apigee_api" => vec!["apis", argument("name")],
        "google_apigee_api_deployment" => vec!["apis", argument("proxy_id")],
        "google_apigee_api_product" => vec!["apiproducts", argument("name")],
        "google_apigee_envgroup" => vec!["envgroups", argument("name")],
        "google_apigee_environment" => vec!["environments", argument("name")],
        "google_apigee_sharedflow" => vec!["sharedflows", argument("name")],
        "google_apigee_sharedflow_deployment" => vec!["sharedflows", argument("sharedflow_id")],
        "google_apigee_target_server" => vec![
            "environments",
            environment(resource),
            "targetservers",
            argument("name"),
        ],
        _ => Vec::new(),
    }
}

pub fn name<'a>(path: &Path<'a>) -> &'a str {
    path.last().copied().unwrap_or_default()
}

pub fn is_googles(resource: &Resource) -> bool {
    resource.type_name().starts_with("google_")
}

/// Of a resource of Google's provider, which writes it with or without `organizations/`.
pub fn organization(resource: &Resource) -> &str {
    let written = resource
        .attributes
        .get("org_id")
        .unwrap_or(&resource.attributes["env_id"])
        .text();
    written
        .strip_prefix("organizations/")
        .unwrap_or(written)
        .split('/')
        .next()
        .unwrap_or_default()
}

pub fn environment(resource: &Resource) -> &str {
    match resource.attributes["env_id"]
        .text()
        .split_once("/environments/")
    {
        Some((_, name)) => name,
        None if is_googles(resource) => resource.attributes["environment"].text(),
        None => id_parts(resource)[0],
    }
}

/// Of `environment:name`, or of `email:app:key`.
pub fn id_parts(resource: &Resource) -> [&str; 3] {
    let mut parts = resource.id().splitn(3, ':');
    [(); 3].map(|()| parts.next().unwrap_or_default())
}
