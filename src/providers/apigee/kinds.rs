//! One row for each resource type. Lookups and `--unmanaged` both read it.

use super::collections::{self as at, Collection};
use super::{google_views as google, views};
use crate::model::Value;

pub struct Kind {
    pub type_name: &'static str,
    /// Where the object is, and how it is listed.
    pub collection: &'static Collection,
    pub reading: Reading,
    /// What follows the object's own part in the ID, which is also the import ID. `*` stands for a name.
    pub id_ending: &'static str,
}

/// How the API's answers become the live view.
#[derive(Clone, Copy)]
pub enum Reading {
    Plain(fn(&Value) -> Value),
    /// The view also takes the state's attributes.
    BesideState(fn(&Value, &Value) -> Value),
    /// The hook exists always, and the resource only while a shared flow is attached.
    FlowHook,
    /// A map together with its entries.
    Map,
    /// A proxy or a shared flow.
    Bundle,
    /// Of a bundle in this collection.
    Deployment(&'static Collection),
    App,
    GoogleApp,
    /// One key of an app.
    Credential,
}

use Reading::{App, BesideState, Bundle, Credential, Deployment, FlowHook, GoogleApp, Map, Plain};

const EXISTENCE: Reading = Plain(views::nothing);
const OF_PROXY: Reading = Deployment(&at::PROXIES);
const OF_FLOW: Reading = Deployment(&at::SHARED_FLOWS);
const DEPLOYED_REVISION: &str = "/revisions/*/deployments";

/// Where two types manage one kind of object, `--unmanaged` names the first.
#[rustfmt::skip]
pub static KINDS: &[Kind] = &[
    row("apigee_alias", &at::ALIASES, EXISTENCE),
    row("apigee_cache", &at::CACHES, Plain(views::cache)),
    row("apigee_developer", &at::DEVELOPERS, Plain(views::developer)),
    row("apigee_developer_app", &at::APPS, App),
    row("apigee_developer_app_credential", &at::APPS, Credential).ending(":*"),
    row("apigee_environment_kvm", &at::ENVIRONMENT_MAPS, Map),
    row("apigee_keystore", &at::KEYSTORES, EXISTENCE),
    row("apigee_organization_kvm", &at::ORGANIZATION_MAPS, Map),
    row("apigee_product", &at::PRODUCTS, Plain(views::product)),
    row("apigee_proxy", &at::PROXIES, Bundle),
    row("apigee_proxy_deployment", &at::PROXY_DEPLOYMENTS, OF_PROXY),
    row("apigee_proxy_kvm", &at::PROXY_MAPS, Map),
    row("apigee_reference", &at::REFERENCES, Plain(views::reference)),
    row("apigee_shared_flow", &at::SHARED_FLOWS, Bundle),
    row("apigee_shared_flow_deployment", &at::FLOW_DEPLOYMENTS, OF_FLOW),
    row("apigee_target_server", &at::TARGET_SERVERS, Plain(views::target_server)),
    row("apigee_virtual_host", &at::VIRTUAL_HOSTS, Plain(views::virtual_host)),

    row("google_apigee_api", &at::PROXIES, Bundle),
    row("google_apigee_api_deployment", &at::PROXY_DEPLOYMENTS, OF_PROXY).ending(DEPLOYED_REVISION),
    row("google_apigee_api_product", &at::PRODUCTS, Plain(google::product)),
    row("google_apigee_developer", &at::DEVELOPERS, Plain(google::developer)),
    row("google_apigee_developer_app", &at::APPS, GoogleApp),
    row("google_apigee_endpoint_attachment", &at::ENDPOINT_ATTACHMENTS, Plain(google::endpoint_attachment)),
    row("google_apigee_env_keystore", &at::KEYSTORES, EXISTENCE),
    row("google_apigee_env_references", &at::REFERENCES, Plain(google::reference)),
    row("google_apigee_envgroup", &at::GROUPS, Plain(google::group)),
    row("google_apigee_envgroup_attachment", &at::GROUP_ATTACHMENTS, Plain(google::attachment)),
    row("google_apigee_environment", &at::ENVIRONMENTS, Plain(google::environment)),
    row("google_apigee_environment_api_revision_deployment", &at::PROXY_DEPLOYMENTS, OF_PROXY).ending("/revisions/*"),
    row("google_apigee_environment_keyvaluemaps", &at::ENVIRONMENT_MAPS, EXISTENCE),
    row("google_apigee_environment_keyvaluemaps_entries", &at::MAP_ENTRIES, Plain(google::map_entry)),
    row("google_apigee_flowhook", &at::FLOW_HOOKS, FlowHook),
    row("google_apigee_instance", &at::INSTANCES, Plain(google::instance)),
    row("google_apigee_instance_attachment", &at::INSTANCE_ATTACHMENTS, Plain(google::attachment)),
    row("google_apigee_keystores_aliases_key_cert_file", &at::ALIASES, EXISTENCE),
    row("google_apigee_keystores_aliases_pkcs12", &at::ALIASES, EXISTENCE),
    row("google_apigee_keystores_aliases_self_signed_cert", &at::ALIASES, EXISTENCE),
    row("google_apigee_nat_address", &at::NAT_ADDRESSES, Plain(google::nat_address)),
    row("google_apigee_organization", &at::ORGANIZATION, BesideState(google::organization)),
    row("google_apigee_sharedflow", &at::SHARED_FLOWS, Bundle),
    row("google_apigee_sharedflow_deployment", &at::FLOW_DEPLOYMENTS, OF_FLOW).ending(DEPLOYED_REVISION),
    row("google_apigee_target_server", &at::TARGET_SERVERS, Plain(google::target_server)),
];

const fn row(type_name: &'static str, collection: &'static Collection, reading: Reading) -> Kind {
    Kind {
        type_name,
        collection,
        reading,
        id_ending: "",
    }
}

impl Kind {
    const fn ending(self, id_ending: &'static str) -> Self {
        Self { id_ending, ..self }
    }

    pub fn named(type_name: &str) -> Option<&'static Self> {
        KINDS.iter().find(|kind| kind.type_name == type_name)
    }

    pub fn is_googles(&self) -> bool {
        self.type_name.starts_with("google_")
    }

    /// The collection that is read first. Types that share it are observed together.
    pub fn read_from(&self) -> &'static Collection {
        match self.reading {
            Deployment(bundles) => bundles,
            _ => self.collection,
        }
    }

    /// Google's ID is the object's path. That of the provider `apigee` is the names in the path, joined by colons.
    pub fn id_pattern(&self) -> String {
        let path = self.collection.path;
        let own = if self.is_googles() {
            [&["organizations", "*"], path].concat().join("/")
        } else {
            let names = path.iter().copied().filter(|segment| *segment == "*");
            Vec::from_iter(names).join(":")
        };
        own + self.id_ending
    }
}
