//! What `moved` and `removed` blocks, and `destroy = false`, mean for the next apply, without a plan.

use serde_json::json;

use crate::support::{Project, state};

const LOST_RECORD: &str = "error hidden-destroy digitalocean_record.www";

/// A domain `old` and its record, which spells the domain's name out.
fn project(blocks: &str) -> Project {
    let record = json!({"id": "1", "domain": "example.com", "type": "A", "name": "www", "value": "192.0.2.1"});
    let stored = state(&[
        (
            "digitalocean_domain.old",
            json!({"id": "example.com", "name": "example.com"}),
        ),
        ("digitalocean_record.www", record),
    ]);
    let main = format!(
        r#"resource "digitalocean_record" "www" {{
          domain = "example.com"
          type   = "A"
          name   = "www"
          value  = "192.0.2.1"
        }}
        {blocks}"#
    );
    let project = Project::new().file("terraform.tfstate", stored);
    project.file("main.tf", main)
}

fn alarms(blocks: &str) -> Vec<String> {
    project(blocks).check("--offline").alarms()
}

fn renamed(from: &str, more: &str) -> String {
    format!(
        r#"resource "digitalocean_domain" "new" {{
          name = "example.com"
          {more}
        }}
        moved {{
          from = digitalocean_domain.{from}
          to   = digitalocean_domain.new
        }}"#
    )
}

#[test]
fn a_moved_block_spares_the_object_that_it_names_and_no_other() {
    assert!(alarms(&renamed("old", "")).is_empty());
    assert_eq!(alarms(&renamed("other", "")), [LOST_RECORD]);
}

#[test]
fn a_moved_object_is_held_against_its_new_block() {
    let edited = renamed("old", r#"ip_address = "192.0.2.9""#);
    assert_eq!(alarms(&edited), [LOST_RECORD]);
}

#[test]
fn an_object_that_is_forgotten_takes_no_child_with_it() {
    let removed = |destroy: bool| {
        format!(
            "removed {{\n from = digitalocean_domain.old\n lifecycle {{ destroy = {destroy} }}\n}}"
        )
    };
    assert!(alarms(&removed(false)).is_empty());
    assert_eq!(alarms(&removed(true)), [LOST_RECORD]);
    let replaced = |destroy: bool| {
        format!(
            "resource \"digitalocean_domain\" \"old\" {{\n name = \"example.net\"\n lifecycle {{ destroy = {destroy} }}\n}}"
        )
    };
    assert!(alarms(&replaced(false)).is_empty());
    assert_eq!(alarms(&replaced(true)), [LOST_RECORD]);
}

#[test]
fn a_predicted_destroy_says_where_the_variable_behind_it_came_from() {
    let domain =
        "variable \"name\" {}\nresource \"digitalocean_domain\" \"old\" { name = var.name }";
    let run = project(domain)
        .env("TF_VAR_name", "example.net")
        .run("check --offline");
    run.exits(1).says("(var.name is from TF_VAR_name)");
}
