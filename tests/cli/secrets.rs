//! A marker in every kind of secret, and no output that holds it.

mod planted;

use serde_json::{Value, json};

use crate::support::{Api, Change, Project, plan, state};

const MARKER: &str = "MARKER";
const FORMATS: [&str; 6] = ["human", "json", "markdown", "sarif", "github", "junit"];

const CONFIGURATION: &str = r#"
variable "label" {
  default   = "MARKER-variable"
  sensitive = true
}
provider "digitalocean" { token = "MARKER-block" }
resource "digitalocean_droplet" "web" {
  name      = var.label
  user_data = "MARKER-user-data"
  region    = "AMS3"
}
resource "digitalocean_record" "www" {
  domain = "example.com"
  type   = "CNAME"
  # password = "MARKER-comment"
  name   = "WWW" # was MARKER-variable
  value  = "MARKER-marked.example.net."
}
resource "acme_app" "a" {
  password = "MARKER-neighbour"
  ttl      = "60m"
  api_key  = <<-TEXT
    MARKER-heredoc
  TEXT
}
"#;

/// Every secret here has drifted, or is respelt, or stands beside something that is reported.
fn project() -> (Project, Api) {
    let droplet = json!({"id": "1", "name": "MARKER-variable", "user_data": "MARKER-user-data", "region": "ams3"});
    let record = json!({"id": "2", "domain": "example.com", "type": "CNAME", "name": "www", "value": "marker-marked.example.net."});
    let app = |age: &str| {
        let secret = |name: &str| format!("MARKER-{name}-{age}");
        json!({
            "id": "3", "ttl": "1h", "password": secret("named"), "marked": secret("marked"), "copy": secret("marked"),
            "own": secret("catalogue"), "pin_token": format!("M{}", &age[..1]), "hidden_map": {secret("key"): age},
            "url": format!("postgres://app:{}@db/app", secret("url")), "nested": [{"client_secret": secret("nested")}],
            "settings": json!({"db": {"Password": secret("json")}}).to_string(), "output": format!("is MARKER-output {age}"),
            "env": [{"name": "API_TOKEN", "value": secret("pair")}],
        })
    };
    let mut planned = app("old");
    planned["ttl"] = json!("60m");
    let marks = json!({"before_sensitive": {"marked": true, "hidden_map": true}});
    let plan = plan(&[
        Change::keep("digitalocean_droplet.web", droplet.clone()),
        Change::update(
            "digitalocean_record.www",
            record.clone(),
            json!({"name": "WWW", "value": "MARKER-marked.example.net."}),
        )
        .and(json!({"after_sensitive": {"value": true}})),
        Change::update("acme_app.a", app("new"), planned)
            .and(marks)
            .drifted_from(app("old")),
    ]);
    let state = state(&[
        ("digitalocean_droplet.web", droplet),
        ("digitalocean_record.www", record),
        ("acme_app.a", app("old")),
    ]);
    let mut state: Value = serde_json::from_str(&state).unwrap();
    state["resources"][1]["instances"][0]["sensitive_attributes"] =
        json!([[{"type": "get_attr", "value": "value"}]]);
    state["outputs"] = json!({"o": {"value": "MARKER-output", "sensitive": true}});

    let api = Api::start();
    api.serve(
        "/v2/droplets/1",
        json!({"droplet": {"id": 1, "name": "MARKER-renamed", "region": {"slug": "ams3"}}}),
    );
    let live =
        json!({"id": 2, "type": "CNAME", "name": "www", "data": "marker-marked.example.net"});
    api.serve(
        "/v2/domains/example.com/records/2",
        json!({"domain_record": live}),
    );
    let project = Project::new()
        .file("main.tf", CONFIGURATION)
        .file("terraform.tfstate", state.to_string())
        .file("plan.json", plan)
        .file(
            "own.toml",
            "[[attribute]]\ntype = 'acme_app'\npath = 'own'\nsecret = true",
        )
        .file(".tfaudit.toml", "catalog = ['own.toml']")
        .env("DIGITALOCEAN_API_URL", api.url())
        .env("DIGITALOCEAN_TOKEN", "MARKER-environment");
    (project, api)
}

#[track_caller]
fn assert_clear(text: &str) {
    let leaks: Vec<_> = text
        .lines()
        .filter(|line| line.to_uppercase().contains(MARKER) || line.contains("\"Mo\""))
        .collect();
    assert!(leaks.is_empty(), "{leaks:#?}");
}

#[test]
fn no_format_log_snapshot_baseline_or_patch_holds_a_secret() {
    let (project, _api) = project();
    let reports = FORMATS
        .map(|format| format!("--report {format}=out.{format}"))
        .join(" ");
    for (inputs, findings) in [
        (". --plan plan.json", 15),
        ("plan.json --no-config", 14),
        (".", 3),
    ] {
        let run = project.check(&format!(
            "{inputs} -v {reports} --record out.live --write-baseline out.baseline"
        ));
        assert_clear(&(run.stdout + &run.stderr));
        let reported = project.run(&format!("check {inputs} {reports}"));
        assert!(
            project.check(inputs).alarms().len() >= findings,
            "{}",
            reported.stdout
        );
        for name in FORMATS
            .iter()
            .chain(&["live", "baseline"])
            .filter(|_| !inputs.contains("--no-config"))
        {
            assert_clear(&project.read(&format!("out.{name}")));
        }
    }
    for address in [
        "digitalocean_droplet.web",
        "digitalocean_record.www",
        "acme_app.a",
    ] {
        let run = project.run(&format!("show {address} . --plan plan.json -v"));
        assert_clear(&(run.exits(0).stdout.clone() + &run.stderr));
    }
    let patch = project.run("fix . --plan plan.json --target acme_app.a -v");
    assert_clear(&(patch.says("+ ttl = \"1h\"").stdout.clone() + &patch.stderr));
}

#[test]
fn a_secret_that_changed_is_still_drift_on_replay() {
    let (project, _api) = project();
    let live = project.check("--record live.json").findings();
    assert!(live.contains(&"error changed digitalocean_droplet.web name".to_owned()));
    assert_eq!(project.check("--replay live.json").findings(), live);
}

#[test]
fn no_error_quotes_a_secret() {
    let (project, _api) = project();
    project.write("broken.tf", "locals { password = \"MARKER-broken\" oops }");
    project.write("broken.tfvars", "password = \"MARKER-broken\" oops");
    project.write(
        "broken.json",
        r#"{"version": 4, "lineage": "a", "resources": "MARKER-broken"}"#,
    );
    for line in [
        "check --offline",
        "check --var-file broken.tfvars",
        "check broken.json",
        "check --var MARKER",
        "check --baseline broken.json",
    ] {
        let run = project.run(line);
        assert!(
            run.stdout.contains("broken.tf:1") || run.exit == 2,
            "{run:#?}"
        );
        assert_clear(&(run.stdout + &run.stderr));
    }

    let echo = Api::start();
    echo.answer(
        "/v2/droplets/1",
        400,
        json!({"id": "bad", "message": "MARKER-block, MARKER-user-data"}),
    );
    let run = self::project()
        .0
        .env("DIGITALOCEAN_API_URL", echo.url())
        .run("check -v");
    assert_clear(&(run.says("could not be read").stdout.clone() + &run.stderr));
}

/// A plan that undoes an edit of `script`.
fn edited_by_hand(stored: &str, found: &str) -> Project {
    let [stored, found] = [stored, found].map(|script| json!({"id": "1", "script": script}));
    let change = Change::update("acme_job.a", found, stored.clone()).drifted_from(stored);
    Project::new().file("plan.json", plan(&[change]))
}

#[test]
fn only_the_lines_that_differ_are_printed() {
    let script = |version| format!("echo MARKER\ninstall {version}\necho MARKER\necho MARKER\n");
    let project = edited_by_hand(&script("v1"), &script("v2"));
    let values = &project.check("plan.json --offline").json()["findings"][0]["values"];
    assert_eq!(values["state"], "… 1 line\ninstall v1\n… 2 lines");
    for command in ["check", "show acme_job.a"] {
        let run = project.run(&format!("{command} plan.json --offline"));
        assert_clear(&run.says("- install v1 + install v2").stdout);
    }
}

#[test]
fn a_baseline_tells_the_public_part_of_a_text_from_its_secret() {
    let url = |host: &str, password: &str| format!("https://app:{password}@{host}/");
    let first = edited_by_hand(&url("a", "first"), &url("b", "first"));
    first.check("plan.json --offline --write-baseline baseline.json");
    let exit = |stored: &str, found: &str, baseline: String| {
        let project = edited_by_hand(stored, found).file("baseline.json", baseline);
        project
            .check("plan.json --offline --baseline baseline.json")
            .exit
    };
    let baseline = || first.read("baseline.json");
    assert_eq!(exit(&url("a", "first"), &url("b", "other"), baseline()), 0);
    assert_eq!(exit(&url("a", "first"), &url("c", "first"), baseline()), 1);

    // The first release made its digests from texts that were masked whole.
    let whole = edited_by_hand("Bearer 1", "Bearer 2");
    whole.write(
        "own.toml",
        "[[attribute]]\ntype = '*'\npath = 'script'\nsecret = true",
    );
    whole.write(".tfaudit.toml", "catalog = ['own.toml']");
    whole.check("plan.json --offline --write-baseline baseline.json");
    assert_eq!(
        exit(
            &url("a", "first"),
            &url("b", "first"),
            whole.read("baseline.json")
        ),
        0
    );
}

#[test]
fn show_hides_what_an_old_state_may_have_left_unmarked() {
    let attributes = json!({
        "id": "id-1", "name": "deploy", "created": "2026-01-02T03:04:05Z", "size": "large", "material": "MARKER",
    });
    let project = Project::new()
        .file(
            "main.tf",
            "resource \"acme_signing_key\" \"a\" {\n  size = \"large\"\n}\n",
        )
        .file(
            "terraform.tfstate",
            state(&[("acme_signing_key.a", attributes)]),
        )
        .env("COLUMNS", "200");
    let run = project.run("show acme_signing_key.a --offline");
    for public in ["id-1", "deploy", "2026-01-02", "large"] {
        run.says(public);
    }
    assert_clear(&run.stdout);
}

#[test]
fn an_argument_that_is_refused_is_not_echoed_with_its_secret() {
    for line in [
        "check https://app:MARKER@example.com/state",
        "check --fail-on password=MARKER",
    ] {
        assert_clear(&Project::new().run(line).exits(2).stderr);
    }
}

#[test]
fn no_help_quotes_the_lines_that_do_not_differ() {
    let script = |version| json!({"script": format!("echo MARKER\ninstall {version}\n")});
    let change = Change::update("acme_job.a", script("v1"), script("v2"));
    let project = Project::new().file("plan.json", plan(&[change]));
    let run = project.run("check --plan plan.json --applied plan.json --offline");
    assert_clear(&run.says("perpetual-diff").stdout);
}
