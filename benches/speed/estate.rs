//! A healthy DigitalOcean estate, and a loopback API that holds it 50 ms away.

use std::collections::HashMap;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;
use wiremock::{Mock, MockServer, Request, ResponseTemplate, matchers};

const LATENCY: Duration = Duration::from_millis(50);
const PAGE: usize = 200;
const PROVIDER: &str = "example.com/digitalocean/digitalocean";
const VERSION: &str = "1.20.0";

pub struct Estate {
    folder: TempDir,
    server: MockServer,
    requests: Arc<AtomicUsize>,
    _runtime: Runtime,
}

/// One resource, as each of the three sides has it.
struct Object {
    type_name: &'static str,
    collection: &'static str,
    /// The keys of a listing and of a single object in the API's answers.
    keys: [&'static str; 2],
    arguments: Value,
    live: Value,
}

/// A fifth are droplets, and the rest DNS records.
fn object(id: usize) -> Object {
    let name = format!("host-{id}");
    if id % 5 == 1 {
        Object {
            type_name: "digitalocean_droplet",
            collection: "/v2/droplets",
            keys: ["droplets", "droplet"],
            arguments: json!({"name": name, "image": "debian", "region": "fra1", "size": "s-1", "tags": ["web"]}),
            live: json!({
                "id": id, "name": name, "image": {"slug": "debian"}, "region": {"slug": "fra1"}, "size_slug": "s-1",
                "size": {"slug": "s-1"}, "tags": ["web"], "status": "active", "features": [], "networks": {"v4": []},
            }),
        }
    } else {
        Object {
            type_name: "digitalocean_record",
            collection: "/v2/domains/example.com/records",
            keys: ["domain_records", "domain_record"],
            arguments: json!({"domain": "example.com", "type": "A", "name": name, "value": "192.0.2.1", "ttl": 300}),
            live: json!({"id": id, "type": "A", "name": name, "data": "192.0.2.1", "ttl": 300}),
        }
    }
}

impl Estate {
    /// The state manages the first objects of the account.
    pub fn start(managed: usize, in_account: usize) -> Self {
        let objects: Vec<_> = (1..=in_account).map(object).collect();
        let folder = TempDir::new().expect("a scratch folder");
        write_files(folder.path(), &objects[..managed]);

        let (answers, requests) = (answers(&objects), Arc::new(AtomicUsize::new(0)));
        let counter = Arc::clone(&requests);
        let respond = move |request: &Request| {
            counter.fetch_add(1, Ordering::Relaxed);
            let page = request
                .url
                .query_pairs()
                .find(|(name, _)| name == "page")
                .map(|(_, page)| page.into_owned());
            let answer = answers.get(&(request.url.path().to_owned(), page));
            let found = |body: &String| {
                ResponseTemplate::new(200).set_body_raw(body.clone(), "application/json")
            };
            answer
                .map_or(ResponseTemplate::new(404), found)
                .set_delay(LATENCY)
        };
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .expect("a runtime");
        let server = runtime.block_on(MockServer::builder().disable_request_recording().start());
        runtime.block_on(
            Mock::given(matchers::any())
                .respond_with(respond)
                .mount(&server),
        );
        Self {
            folder,
            server,
            requests,
            _runtime: runtime,
        }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn environment(&self) -> Vec<(&'static str, String)> {
        vec![
            ("DIGITALOCEAN_API_URL", self.server.uri()),
            ("SPACES_ENDPOINT_URL", self.server.uri()),
            ("DIGITALOCEAN_TOKEN", "bench-token".into()),
            ("CHECKPOINT_DISABLE", "1".into()),
            ("HOME", self.folder().display().to_string()),
        ]
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> usize {
        self.requests.swap(0, Ordering::Relaxed)
    }

    /// Where `terraform init -plugin-dir=plugins` looks for the provider.
    pub fn plugin_path(&self) -> PathBuf {
        let system = std::env::consts::OS.replace("macos", "darwin");
        let machine = std::env::consts::ARCH
            .replace("x86_64", "amd64")
            .replace("aarch64", "arm64");
        let folder = self
            .folder()
            .join(format!("plugins/{PROVIDER}/{VERSION}/{system}_{machine}"));
        fs::create_dir_all(&folder).expect("room for the provider");
        folder.join("terraform-provider-digitalocean")
    }
}

fn write_files(folder: &Path, objects: &[Object]) {
    let mut configuration = format!(
        "terraform {{\n  required_providers {{\n    digitalocean = {{ source = {PROVIDER:?}, version = {VERSION:?} }}\n  }}\n}}\n"
    );
    let mut resources = Vec::new();
    for Object {
        type_name,
        arguments,
        live,
        ..
    } in objects
    {
        let name = format!("r{}", live["id"]);
        let lines = arguments
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, value)| format!("  {name} = {value}\n"));
        _ = write!(
            configuration,
            "\nresource {type_name:?} {name:?} {{\n{}}}\n",
            lines.collect::<String>()
        );
        let mut attributes = arguments.clone();
        attributes["id"] = live["id"].to_string().into();
        resources.push(json!({
            "mode": "managed", "type": type_name, "name": name, "provider": format!("provider[{PROVIDER:?}]"),
            "instances": [{"schema_version": u8::from(*type_name == "digitalocean_droplet"), "attributes": attributes}],
        }));
    }
    let state = json!({"version": 4, "terraform_version": "1.0.0", "serial": 1, "lineage": "bench", "resources": resources});
    fs::write(folder.join("terraform.tfstate"), format!("{state:#}")).expect("room for the state");
    fs::write(folder.join("main.tf"), configuration).expect("room for the configuration");
}

/// Every answer, by its path and page.
fn answers(objects: &[Object]) -> HashMap<(String, Option<String>), String> {
    let mut answers = HashMap::new();
    let mut collections: HashMap<_, Vec<&Value>> = HashMap::new();
    for Object {
        collection,
        keys: [plural, singular],
        live,
        ..
    } in objects
    {
        answers.insert(
            (format!("{collection}/{}", live["id"]), None),
            json!({*singular: live}).to_string(),
        );
        collections
            .entry((collection, plural))
            .or_default()
            .push(live);
    }
    for ((collection, plural), all) in collections {
        for (index, page) in all.chunks(PAGE).enumerate() {
            let body = json!({*plural: page, "meta": {"total": all.len()}});
            answers.insert(
                (collection.to_string(), Some((index + 1).to_string())),
                body.to_string(),
            );
        }
    }
    answers
}
