//! Where a report goes, and what else reaches standard output and standard error.

use std::time::Duration;

use serde_json::json;
use wiremock::matchers::any;
use wiremock::{Mock, ResponseTemplate};

use crate::support::{Api, Change, Project, plan, state};

const FORMATS: [&str; 7] = [
    "human", "json", "markdown", "sarif", "github", "gitlab", "junit",
];

fn with_a_warning() -> Project {
    let change = Change::update(
        "acme_vm.web",
        json!({"id": "1", "ttl": "1h0m0s"}),
        json!({"ttl": "60m"}),
    );
    let configuration = "resource \"acme_vm\" \"web\" {\n  ttl = \"60m\"\n}\n";
    Project::new()
        .file("infra/plan.json", plan(&[change]))
        .file("infra/main.tf", configuration)
}

/// An API that asks for a second's patience before it answers.
fn with_a_busy_api() -> (Project, Api) {
    let api = Api::start();
    let busy = ResponseTemplate::new(429).insert_header("retry-after", "1");
    api.mount(Mock::given(any()).respond_with(busy).up_to_n_times(1));
    let tag = ResponseTemplate::new(200).set_body_json(json!({"tag": {"name": "web"}}));
    api.mount(Mock::given(any()).respond_with(tag.set_delay(Duration::from_millis(50))));
    let project = Project::new()
        .env("DIGITALOCEAN_API_URL", api.url())
        .env("DIGITALOCEAN_TOKEN", "hunter22");
    let stored = state(&[("digitalocean_tag.web", json!({"id": "web", "name": "web"}))]);
    (
        project
            .env("TERM", "xterm")
            .file("terraform.tfstate", stored),
        api,
    )
}

#[test]
fn every_format_points_at_the_line_from_where_tfaudit_runs() {
    let project = with_a_warning();
    let report = |format: &str| project.run(&format!("check infra/plan.json --format {format}"));
    report("human")
        .exits(1)
        .says("warning[equivalent-value]")
        .says("infra/main.tf:2:9");
    report("markdown")
        .exits(1)
        .says("acme_vm.web")
        .says("infra/main.tf:2");
    report("github")
        .exits(1)
        .says("::warning file=infra/main.tf,line=2");
    assert_eq!(
        report("json").json()["findings"][0]["location"],
        json!({"file": "infra/main.tf", "line": 2, "column": 9})
    );
    let sarif = report("sarif").json();
    let place = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(
        [
            &place["artifactLocation"]["uri"],
            &place["region"]["startLine"]
        ],
        [&json!("infra/main.tf"), &json!(2)]
    );
    let failures = |xml: &str| {
        roxmltree::Document::parse(xml)
            .unwrap()
            .descendants()
            .filter(|it| it.has_tag_name("failure"))
            .count()
    };
    assert_eq!(
        [
            failures(&report("junit").stdout),
            failures(&report("junit --fail-on error").stdout)
        ],
        [1, 0]
    );
}

#[test]
fn one_run_writes_every_format_and_no_colour_into_a_file() {
    let project = with_a_warning();
    let expected = FORMATS.map(|format| {
        project
            .run(&format!("check infra/plan.json --format {format}"))
            .stdout
    });
    let project = project.env("CLICOLOR_FORCE", "1");
    let options = FORMATS
        .map(|format| format!("--report {format}=report.{format}"))
        .join(" ");
    assert!(
        project
            .run(&format!("check infra/plan.json {options}"))
            .exits(1)
            .stdout
            .contains('\u{1b}')
    );
    assert_eq!(
        FORMATS.map(|format| project.read(&format!("report.{format}"))),
        expected
    );
    assert!(!expected[0].contains('\u{1b}'));
}

#[test]
fn an_output_that_cannot_or_must_not_be_written_is_refused_before_the_audit() {
    let project = with_a_warning();
    let before = project.read("infra/plan.json");
    for (options, words) in [
        (
            "--report json=./infra/plan.json",
            "is a file of Terraform's",
        ),
        ("--record terraform.tfstate", "is a file of Terraform's"),
        ("--write-baseline infra/main.tf", "is a file of Terraform's"),
        (
            "--report json=out/report.json",
            "lies in a folder that does not exist",
        ),
        ("--report json=infra", "is a folder"),
        (
            "--report json=report --report sarif=./report",
            "is named for two outputs",
        ),
        ("--report report.json", "FORMAT=FILE"),
        ("--report yaml=report", "the formats are"),
    ] {
        assert_eq!(
            project
                .run(&format!("check infra/plan.json {options}"))
                .exits(2)
                .says(words)
                .stdout,
            ""
        );
    }
    assert_eq!(project.read("infra/plan.json"), before);
}

#[cfg(unix)]
#[test]
fn a_report_to_standard_error_joins_the_log_that_it_leads_to() {
    let project = with_a_warning().file("log", "earlier\n");
    let log = std::fs::File::options()
        .append(true)
        .open(project.path("log"))
        .unwrap();
    project
        .command("check infra/plan.json --report github=/dev/stderr")
        .stderr(log)
        .output()
        .unwrap();
    assert!(
        project.read("log").starts_with("earlier\n::warning"),
        "{}",
        project.read("log")
    );
}

#[test]
fn verbose_logs_each_request_with_its_status_and_time_and_no_secret() {
    let (project, _api) = with_a_busy_api();
    let run = project.check("-v");
    assert_eq!(run.exits(0).json()["summary"]["requests"], 2);
    let requests: Vec<_> = run
        .stderr
        .lines()
        .filter(|line| line.starts_with("GET") && line.ends_with(" ms"))
        .collect();
    assert!(
        matches!(requests[..], [a, b] if a.contains("/v2/tags/web 429") && b.contains("/v2/tags/web 200")),
        "{run:?}"
    );
    assert!(!run.stderr.contains("hunter22"));
}

#[test]
fn no_progress_goes_into_a_pipe() {
    let (project, _api) = with_a_busy_api();
    assert_eq!(project.run("check").exits(0).stderr, "");
}

#[cfg(unix)]
#[test]
fn a_terminal_shows_the_wait_for_a_rate_limit() {
    use std::fs::File;
    use std::io::Read;

    use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

    let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
    let name = ptsname(&screen, Vec::new()).unwrap().into_string().unwrap();
    let terminal = File::options().write(true).open(name).unwrap();
    let watcher = std::thread::spawn(move || {
        let mut shown = Vec::new();
        // Once its other end has closed, a terminal gives an error in place of an end of file.
        _ = File::from(screen).read_to_end(&mut shown);
        String::from_utf8_lossy(&shown).into_owned()
    });
    let (project, _api) = with_a_busy_api();
    let output = project.command("check").stderr(terminal).output().unwrap();
    assert!(output.status.success() && !output.stdout.contains(&0x1b));
    let shown = watcher.join().unwrap();
    assert!(shown.contains("for a rate limit"), "{shown:?}");
}

#[test]
fn a_closed_pipe_is_a_quiet_exit_that_keeps_the_verdict_and_the_files() {
    let project = with_a_warning();
    for (line, exit) in [
        ("check infra/plan.json --report json=report.json", 1),
        ("show acme_vm.web infra/plan.json", 0),
        ("explain", 0),
        ("completions bash", 0),
    ] {
        let (_, writer) = std::io::pipe().unwrap();
        let output = project.command(line).stdout(writer).output().unwrap();
        assert_eq!(
            (
                output.status.code(),
                String::from_utf8(output.stderr).unwrap()
            ),
            (Some(exit), String::new())
        );
    }
    assert!(project.read("report.json").contains("acme_vm.web"));
}
