//! Which drift may pass the gate as a note, and which only looks as if it might.

use serde_json::{Value, json};

use crate::support::{Api, Change, Project, plan, state};

const BALANCER: &str = "digitalocean_loadbalancer.web";

fn account(api: &Api) -> Project {
    Project::new()
        .env("DIGITALOCEAN_API_URL", api.url())
        .env("DIGITALOCEAN_TOKEN", "test-token")
}

/// A load balancer whose stored and live fields are these, and whose block has this body.
fn balancer(api: &Api, [mut stored, mut live]: [Value; 2], body: &str) -> Project {
    (stored["id"], live["id"]) = ("a".into(), "a".into());
    api.serve("/v2/load_balancers/a", json!({"load_balancer": live}));
    let block = format!("resource \"digitalocean_loadbalancer\" \"web\" {{\n{body}\n}}\n");
    account(api)
        .file("main.tf", block)
        .file("terraform.tfstate", state(&[(BALANCER, stored)]))
}

fn renamed(api: &Api, body: &str) -> Project {
    balancer(api, ["old", "new"].map(|name| json!({"name": name})), body)
}

#[test]
fn a_default_that_the_state_contradicts_shows_no_agreement() {
    let api = Api::start();
    let project = renamed(&api, "name = var.name")
        .file("variables.tf", "variable \"name\" { default = \"new\" }");
    project
        .run("check")
        .exits(1)
        .says("apply may undo that")
        .says("(var.name is taken to have its default)");
    project.run("check --allow-revert").exits(1);
    project
        .run("check --var name=new")
        .exits(0)
        .says("already agrees")
        .says("(var.name is from --var)");
    let project = project.file("terraform.tfvars", "name = \"new\"");
    project
        .run("check")
        .exits(0)
        .says("(var.name is from terraform.tfvars)");
}

#[test]
fn a_default_that_the_state_bears_out_does_not_spoil_an_agreement() {
    let api = Api::start();
    let views = [
        json!({"droplet_ids": [1]}),
        json!({"name": "web", "droplet_ids": [1, 2]}),
    ];
    let project = balancer(&api, views, "droplet_ids = [var.id, 2]");
    for (default, exit) in [(1, 0), (2, 1)] {
        let other = 3 - default;
        let main = project
            .read("main.tf")
            .replace("var.id, 2", &format!("var.id, {other}"));
        project.write("main.tf", main);
        project.write(
            "variables.tf",
            format!("variable \"id\" {{ default = {default} }}"),
        );
        project.run("check").exits(exit);
    }
}

#[test]
fn an_unknown_planned_value_shows_no_agreement() {
    let api = Api::start();
    let views = [
        json!({"droplet_ids": [1]}),
        json!({"name": "web", "droplet_ids": [1, 2]}),
    ];
    let change = Change::update(
        BALANCER,
        json!({"id": "a", "droplet_ids": [1, 2]}),
        json!({"droplet_ids": null}),
    )
    .and(json!({"after_unknown": {"droplet_ids": true}}))
    .drifted_from(json!({"droplet_ids": [1]}));
    let project = balancer(&api, views, "droplet_ids = digitalocean_droplet.web[*].id")
        .file("plan.json", plan(&[change]));
    for arguments in ["", "--offline"] {
        let run = project.run(&format!(
            "check . --plan plan.json --allow-revert {arguments}"
        ));
        run.exits(1).says("apply may undo that");
    }
}

#[test]
fn only_a_revert_that_is_shown_to_be_in_place_is_allowed() {
    let api = Api::start();
    let project = renamed(&api, "name = \"old\"");
    project.run("check --allow-revert").exits(0);
    project.run("check --allow-revert --no-config").exits(1);
    let stored = json!({"id": "a", "name": "old"});
    let project = project.file(
        "terraform.tfstate",
        state(&[(&format!("{BALANCER} (tainted)"), stored)]),
    );
    project
        .run("check --allow-revert")
        .exits(1)
        .says("rebuild it for another reason");
}

#[test]
fn a_plan_that_destroys_everything_is_not_stale() {
    let api = Api::start();
    api.serve(
        "/v2/tags",
        json!({"tags": [{"name": "kept"}], "meta": {"total": 1}}),
    );
    api.serve("/v2/tags/kept", json!({"tag": {"name": "kept"}}));
    api.answer(
        "/v2/tags/gone",
        404,
        json!({"id": "not_found", "message": "not found"}),
    );
    let [kept, gone] = ["kept", "gone"].map(|name| json!({"id": name, "name": name}));
    let stored = state(&[
        ("digitalocean_tag.kept", kept.clone()),
        ("digitalocean_tag.gone", gone),
    ]);
    let project = account(&api).file("terraform.tfstate", stored);
    let check = |change: Change| {
        project.write("plan.json", plan(&[change]));
        project.run("check . --plan plan.json")
    };
    let run = check(Change::delete("digitalocean_tag.kept", kept.clone()));
    assert!(!run.exits(0).stdout.contains("plan again"));
    check(Change::keep("digitalocean_tag.kept", kept))
        .exits(1)
        .says("plan again");
}

#[test]
fn a_list_that_only_lost_the_id_of_a_missing_object_is_a_note() {
    let findings = |gone: &str, attribute: &str, remaining: Value| {
        let changes = [
            Change::create(gone, json!({})).drifted_from(json!({"id": "2"})),
            Change::update(
                "acme_pool.web",
                json!({"id": "p", attribute: remaining}),
                json!({attribute: [1, 2]}),
            )
            .drifted_from(json!({attribute: [1, 2]})),
        ];
        crate::support::gate(&changes).findings()
    };
    let missing = "error missing acme_server.web";
    assert_eq!(
        findings("acme_server.web", "server_ids", json!([1])),
        [missing, "note changed acme_pool.web server_ids"]
    );
    for (attribute, remaining) in [("server_ids", json!([1, 3])), ("ports", json!([1]))] {
        let found = findings("acme_server.web", attribute, remaining);
        assert!(found[1].starts_with("error changed"), "{found:?}");
    }
}

#[test]
fn a_default_that_drops_an_instance_does_not_excuse_its_drift_or_its_absence() {
    let api = Api::start();
    let variable = "variable \"copies\" { default = 0 }";
    let project =
        renamed(&api, "count = var.copies\nname = \"old\"").file("variables.tf", variable);
    project
        .run("check")
        .exits(1)
        .says("(var.copies is taken to have its default)");
    project
        .run("check --var copies=0")
        .exits(0)
        .says("apply will destroy it");

    api.answer(
        "/v2/load_balancers/gone",
        404,
        json!({"id": "not_found", "message": "not found"}),
    );
    project.write(
        "terraform.tfstate",
        state(&[(BALANCER, json!({"id": "gone"}))]),
    );
    project
        .run("check")
        .exits(1)
        .says("is gone, and may still be wanted");
    project.run("check --var copies=0").exits(0);
}
