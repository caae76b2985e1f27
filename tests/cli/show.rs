//! `tfaudit show`.

use serde_json::{Value, json};

use crate::support::{Api, Change, Project, Run, plan, state};

/// The cells of an attribute's row, with those of its further lines joined on.
#[track_caller]
fn row(run: &Run, name: &str) -> Vec<String> {
    let cells = |line: &str| {
        line.trim_matches('│')
            .split('│')
            .map(|it| it.trim().to_owned())
            .collect::<Vec<_>>()
    };
    let mut lines = run
        .stdout
        .lines()
        .filter(|line| line.starts_with('│'))
        .map(cells)
        .skip_while(|it| it[0] != name);
    let first = lines
        .next()
        .unwrap_or_else(|| panic!("no row {name} in:\n{}{}", run.stdout, run.stderr));
    let join = |row: Vec<String>, line: Vec<String>| {
        row.iter()
            .zip(line)
            .map(|(cell, more)| format!("{cell} {more}").trim().to_owned())
            .collect()
    };
    lines
        .take_while(|line| line[0].is_empty())
        .fold(first, join)
        .split_off(1)
}

fn wide() -> Project {
    Project::new().env("COLUMNS", "200")
}

fn shown(changes: &[Change], address: &str) -> Run {
    wide().pipe(&plan(changes), &format!("show {address} --plan -"))
}

fn rule(entry: u16, target: u16) -> Value {
    json!({"entry_port": entry, "entry_protocol": "http", "target_port": target, "target_protocol": "http"})
}

#[test]
fn the_views_stand_side_by_side_and_a_nested_difference_has_its_own_row() {
    let api = Api::start();
    let live = json!({"id": "b1", "name": "web", "region": {"slug": "lon1"}, "forwarding_rules": [rule(80, 9090), rule(81, 81)]});
    api.serve("/v2/load_balancers/b1", json!({"load_balancer": live}));
    let stored = json!({"id": "b1", "name": "web", "region": "lon1", "forwarding_rule": [rule(80, 8080), rule(81, 81)]});
    let configuration = json!({"resource": {"digitalocean_loadbalancer": {"web": {
        "name": "www", "region": "lon1", "forwarding_rule": [rule(81, 81), rule(80, 8080)],
    }}, "digitalocean_tag": {"other": {"name": "other"}}}});
    let other = (
        "digitalocean_tag.other",
        json!({"id": "other", "name": "other"}),
    );
    let run = wide()
        .env("DIGITALOCEAN_API_URL", api.url())
        .env("DIGITALOCEAN_TOKEN", "test-token")
        .file(
            "terraform.tfstate",
            state(&[("digitalocean_loadbalancer.web", stored), other]),
        )
        .file("main.tf.json", configuration.to_string())
        .run("show digitalocean_loadbalancer.web --provider-version digitalocean=1.12.0");

    run.exits(0)
        .says("will be updated in place (predicted without a plan)")
        .says("error[changed]");
    assert_eq!(
        row(&run, "attribute"),
        ["configuration", "state", "live", "verdict"]
    );
    assert_eq!(
        row(&run, "region"),
        [r#""lon1""#, r#""lon1""#, r#""lon1""#, "same"]
    );
    assert_eq!(
        row(&run, "name"),
        [r#""www""#, r#""web""#, r#""web""#, "will change"]
    );
    assert_eq!(
        row(&run, "forwarding_rule"),
        [
            "2 blocks as 2, 1",
            "2 blocks",
            "2 blocks",
            "false diff: order"
        ]
    );
    assert_eq!(
        row(&run, "· forwarding_rule[0].target_port"),
        ["8080", "8080", "9090", "drift; will change"]
    );
    assert_eq!(api.requests(), ["GET /v2/load_balancers/b1"]);
}

#[test]
fn without_a_plan_it_also_asks_about_what_the_resource_rests_on() {
    let api = Api::start();
    api.answer(
        "/v2/domains/example.com",
        404,
        json!({"id": "not_found", "message": "not found"}),
    );
    api.serve("/v2/tags/web", json!({"tag": {"name": "web"}}));
    let resources = [
        (
            "digitalocean_domain.main",
            json!({"id": "example.com", "name": "example.com"}),
        ),
        ("digitalocean_tag.web", json!({"id": "web", "name": "web"})),
        (
            "acme_site.main",
            json!({"id": "1", "domain": "example.com"}),
        ),
    ];
    let configuration = r#"
        resource "digitalocean_domain" "main" { name = "example.com" }
        resource "digitalocean_tag" "web" { name = "web" }
        resource "acme_site" "main" { domain = digitalocean_domain.main.id }"#;
    let project = wide()
        .env("DIGITALOCEAN_API_URL", api.url())
        .env("DIGITALOCEAN_TOKEN", "test-token");
    let run = project
        .file("terraform.tfstate", state(&resources))
        .file("main.tf", configuration)
        .run("show acme_site.main");
    assert_eq!(row(&run, "domain")[..2], ["(unknown)", r#""example.com""#]);
    assert!(
        api.requests()
            .iter()
            .all(|request| request.contains("/domains"))
            && !api.requests().is_empty()
    );
}

#[test]
fn the_verdict_names_the_normalisation_and_tells_drift_from_an_edit() {
    let before = json!({"id": "1", "ttl": "1h0m0s", "size": 3, "zones": ["a"]});
    let change = Change::update("acme_thing.x", before, json!({"ttl": "60m", "size": 2}))
        .drifted_from(json!({"size": 2}));
    let run = shown(&[change], "acme_thing.x");
    assert_eq!(
        row(&run, "attribute"),
        ["state", "refreshed", "plan", "verdict"]
    );
    assert_eq!(
        row(&run, "ttl")[3],
        "false diff: the spelling of one duration"
    );
    assert_eq!(row(&run, "size"), ["2", "3", "2", "drift; will change"]);
    assert_eq!(row(&run, "zones")[3], "same");
}

#[test]
fn a_difference_deep_in_a_long_value_stays_visible_in_a_narrow_terminal() {
    let text = |middle: &str| format!("{}{middle}{}", "a".repeat(5000), "b".repeat(5000));
    let document =
        |port: u16, gap: &str| format!("{{{gap}\"about\": \"{}\", \"port\": {port}}}", text(""));
    let before = json!({"id": text(""), "script": text("X"), "setting": document(7, "")});
    let change = Change::update(
        "acme_thing.x",
        before,
        json!({"script": text("Y"), "setting": document(9, " ")}),
    );
    let run = Project::new()
        .env("COLUMNS", "80")
        .pipe(&plan(&[change]), "show acme_thing.x --plan -");
    for (name, old, new) in [("script", 'X', 'Y'), ("setting", '7', '9')] {
        let cells = row(&run, name);
        assert!(
            cells[0].contains(old) && cells[1].contains(new),
            "{cells:?}"
        );
    }
    assert!(
        run.stdout.lines().all(|line| line.chars().count() <= 80) && run.stdout.len() < 4000,
        "{}",
        run.stdout
    );
}

#[test]
fn a_replacement_is_traced_to_its_origin_with_the_configuration_or_without() {
    let project = Project::from_fixture("chain");
    for (arguments, link) in [
        ("record", "- because"),
        ("probe --no-config", "- because"),
        ("record --no-config", "- probably because"),
    ] {
        let run = project.run(&format!("show terraform_data.{arguments} --plan plan.json"));
        run.exits(0).says(&format!(
            "{link} module.app.terraform_data.server is replaced"
        ));
        run.says("because terraform_data.subnet[1] is replaced")
            .says("because terraform_data.network is replaced");
        run.says(r#"`triggers_replace` changes from "10.0.0.0/16" to "10.1.0.0/16", as the configuration asks"#);
        assert!(!run.stdout.contains("subnet[0]"), "{}", run.stdout);
    }
    let triggered = project.run("show terraform_data.cache --plan plan.json");
    triggered.says("by its `replace_triggered_by` - because terraform_data.network is replaced");
}

#[test]
fn what_the_plan_replaces_in_its_wake_dies_with_it() {
    let run = Project::from_fixture("chain").run("show terraform_data.network --plan plan.json");
    run.says("terraform_data.cache is replaced too: it follows this resource");
    run.says("terraform_data.record is replaced too: it follows module.app.terraform_data.server");
    assert!(!run.stdout.contains("bystander"), "{}", run.stdout);
}

#[test]
fn what_lies_in_it_dies_with_it_listed_or_not() {
    let child = |name: &str, instance: &str| json!({"id": name, "name": name, "instance": instance, "project": "p"});
    let instance = json!({"id": "main", "name": "main", "project": "p"});
    let changes = [
        Change::replace("google_sql_database_instance.main", instance, json!({}))
            .because(json!({"action_reason": "replace_by_request"})),
        Change::keep("google_sql_database.orders", child("orders", "main")),
        Change::delete("google_sql_database.old", child("old", "main")),
        Change::keep("google_sql_database.apart", child("apart", "other")),
    ];
    let configuration = r#"
        resource "google_sql_database_instance" "main" {}
        resource "google_sql_database" "orders" {
          lifecycle { prevent_destroy = true }
        }"#;
    let project = wide()
        .file("plan.json", plan(&changes))
        .file("main.tf", configuration);
    let run = project.run("show google_sql_database_instance.main --plan plan.json");
    run.says("it is replaced on request")
        .says("google_sql_database.old is deleted too: it lies in this resource");
    run.says("orders is destroyed with no line in the plan: it lies in this resource; its `prevent_destroy` does not");
    assert!(!run.stdout.contains("apart"), "{}", run.stdout);
    project
        .run("show google_sql_database.orders --plan plan.json")
        .says("error[hidden-destroy]");
}

#[test]
fn a_plan_needs_no_credentials_even_for_a_provider_with_an_api() {
    let change = Change::replace(
        "digitalocean_tag.web",
        json!({"id": "a", "name": "a"}),
        json!({"name": "b"}),
    );
    shown(&[change], "digitalocean_tag.web")
        .exits(0)
        .says(r#"`name` changes from "a" to "b""#)
        .says("DIGITALOCEAN_TOKEN");
}

#[test]
fn a_resource_that_the_plan_only_creates_is_shown_without_a_request() {
    let run = shown(
        &[Change::create(
            "digitalocean_tag.web",
            json!({"name": "web"}),
        )],
        "digitalocean_tag.web",
    );
    run.exits(0).says("digitalocean_tag.web will be created");
    assert_eq!(row(&run, "name"), [r#""web""#, "new"]);
    assert!(!run.stdout.contains("could not be read"), "{}", run.stdout);
}

#[test]
fn an_address_that_names_no_one_instance_gets_those_that_it_may_mean() {
    let keep = |address| Change::keep(address, json!({"id": "1"}));
    let moved = keep("acme_disk.new").because(json!({"previous_address": "acme_disk.old"}));
    let changes = [
        keep("acme_vm.web[0]"),
        keep("acme_vm.web[1]"),
        keep("module.db.acme_vm.main[0]"),
        moved,
    ];
    shown(&changes, "acme_vm.web")
        .exits(2)
        .says("has 2 instances")
        .says("'acme_vm.web[0]' 'acme_vm.web[1]'");
    shown(&changes, "acme_vm.mian[0]")
        .exits(2)
        .says("the nearest addresses are: 'module.db.acme_vm.main[0]'");
    shown(&changes, "[")
        .exits(2)
        .says("is not the address of a managed resource");
    shown(&changes, "module.db.acme_vm.main")
        .exits(0)
        .says("module.db.acme_vm.main[0] stays as it is");
    shown(&changes, "acme_disk.old")
        .exits(0)
        .says("acme_disk.new stays as it is");
}

#[test]
fn no_secret_and_no_escape_reaches_the_terminal() {
    let values = |n: u8| {
        json!({
            "password": format!("hunter-{n}-pass"), "copy": format!("pre hunter-{n}-pass"), "marked": {format!("hush{n}"): n},
            "env": [{"name": "DB_TOKEN", "value": format!("q{n}z")}], "note": {"\u{1b}[2J": format!("\u{202e}##[{n}\u{9b}")},
            "setting": json!({"api_key": format!("inner-{n}-key"), "n": n}).to_string(),
        })
    };
    let marks = json!({"before_sensitive": {"marked": true}, "after_sensitive": {"marked": true}});
    let changes = [
        Change::replace("acme_thing.old", values(1), values(2)).and(marks.clone()),
        Change::create("acme_thing.new", values(3)).and(marks),
    ];
    for address in ["acme_thing.old", "acme_thing.new"] {
        let run = shown(&changes, address);
        assert!(row(&run, "password").contains(&"(sensitive)".to_owned()));
        for banned in [
            "hunter", "hush", "q1z", "q2z", "q3z", "inner", "\u{1b}", "\u{202e}", "\u{9b}", "##[",
        ] {
            assert!(
                !run.stdout.contains(banned),
                "{banned:?} is in:\n{}",
                run.stdout
            );
        }
    }
}
