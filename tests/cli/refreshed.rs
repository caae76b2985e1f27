//! What the APIs say reaches the prediction, though part of it is worked out before they answer.

use serde_json::json;

use crate::support::{Api, Project, Run, state};

const CONFIGURATION: &str = r#"
resource "digitalocean_droplet" "web" {
  name = "web"
  lifecycle { ignore_changes = [name] }
}
locals {
  host = digitalocean_droplet.web.name
}
resource "digitalocean_record" "web" {
  domain = "example.com"
  type   = "A"
  name   = local.host
}
"#;
const UPDATED: &str = "digitalocean_record.web will be updated in place";
const KEPT: &str = "digitalocean_record.web stays as it is";

/// Shows the record, where the state names both objects `web` and the API names them thus.
fn show_record(droplet_name: &str, record_name: &str) -> Run {
    let api = Api::start();
    let droplet = json!({"droplet": {"id": 1, "name": droplet_name}});
    let record = json!({"domain_record": {"id": 2, "type": "A", "name": record_name}});
    api.serve("/v2/droplets/1", droplet)
        .serve("/v2/domains/example.com/records/2", record);
    let stored = state(&[
        (
            "digitalocean_droplet.web",
            json!({"id": "1", "name": "web"}),
        ),
        (
            "digitalocean_record.web",
            json!({"id": "2", "domain": "example.com", "type": "A", "name": "web"}),
        ),
    ]);
    Project::new()
        .env("DIGITALOCEAN_API_URL", api.url())
        .env("DIGITALOCEAN_TOKEN", "test-token")
        .file("main.tf", CONFIGURATION)
        .file("terraform.tfstate", stored)
        .run("show digitalocean_record.web")
}

#[test]
fn drift_in_what_a_block_refers_to_changes_the_block() {
    show_record("shop", "web").says(UPDATED);
}

#[test]
fn drift_in_an_object_ends_its_agreement_with_its_block() {
    show_record("web", "shop").says(UPDATED);
}

#[test]
fn objects_that_drift_together_or_not_at_all_still_agree() {
    show_record("web", "web").says(KEPT);
    show_record("shop", "shop").says(KEPT);
}
