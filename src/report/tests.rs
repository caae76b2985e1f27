//! Every format, on one ordinary report and on one whose every string is hostile.

mod layout;

use super::*;
use crate::error::Error;
use crate::model::{
    Account, Address, Coverage, Effect, Excerpt, Finding, InstanceKey, Location, PlanSize, Remark,
    Rule, Severity, Source, Status, Values,
};
use crate::policy::samples::{SOURCE, finding, report};
use crate::value;

const PLAIN: Style = Style {
    color: false,
    width: Style::LOG,
};
const NARROW: Style = Style { width: 80, ..PLAIN };
const HOSTILE: &str = "x\x1b[2J\u{9b}\u{202e}\0\u{ffff}\r\n::error::a ##[error]b ]]></details><img src=x> ```\n@team #12 [a](b) | {0} %0A,\"&";

fn shown(report: &Report, format: Format) -> String {
    render(report, format, PLAIN, Gate::default())
}

fn resource(address: &str, status: Status) -> Coverage {
    let provider = address.split('_').next().unwrap().to_owned();
    Coverage {
        source: SOURCE.into(),
        address: address.parse().unwrap(),
        provider,
        status,
        planned: false,
    }
}

fn at(line: usize, text: &str, marked: &str) -> Option<Location> {
    let start = text.find(marked).unwrap();
    let excerpt = Some(Excerpt {
        text: text.into(),
        mark: start..start + marked.len(),
    });
    Some(Location {
        file: "main.tf".into(),
        line,
        column: start + 1,
        excerpt,
    })
}

fn ordinary() -> Report {
    let image = "/Compute-1/first@example.com/OL76";
    let rule = |port: &str, from: &str| value!({"port_range": port, "protocol": "tcp", "source_addresses": [from]});
    let by_name = |address: &str| Finding {
        severity: Severity::Note,
        effect: Effect::None,
        headline: "names its vApp".into(),
        detail: "a rename would mislead it".into(),
        help: "refer to the vApp by `vapp_id`".into(),
        cause: Some("VMs name their vApp".into()),
        fixable: true,
        ..finding(Rule::NameReference, address, "vapp_name")
    };
    let mut report = report([
        Finding {
            severity: Severity::Error,
            effect: Effect::Replace,
            values: Values { state: Some("OL76".into()), config: Some(image.into()), ..Values::default() },
            headline: "will be destroyed and rebuilt for nothing".into(),
            detail: "the API has exactly this; the state has \"OL76\"".into(),
            help: "opc 1.3.3 drops another user's prefix when it reads. Upgrade to 1.3.4 or later; the next refresh \
                   restores it."
                .into(),
            location: at(12, &format!("  image_list = \"{image}\""), &format!("\"{image}\"")),
            ..finding(Rule::StrippedPrefix, "opc_compute_storage_volume.boot", "image_list")
        },
        Finding {
            severity: Severity::Error,
            values: Values {
                state: Some([rule("22", "10.0.0.0/8"), rule("443", "::/0")].into_iter().collect()),
                live: Some([rule("443", "::/0"), rule("22", "0.0.0.0/0")].into_iter().collect()),
                ..Values::default()
            },
            headline: "was changed outside Terraform, and apply will revert it".into(),
            detail: "one element of `inbound_rule` differs".into(),
            help: "apply to revert it, or write the change into the configuration".into(),
            location: Some(Location { file: "net.tf".into(), line: 4, column: 3, excerpt: None }),
            ..finding(Rule::Changed, "digitalocean_firewall.web", "inbound_rule")
        },
        by_name("vcd_vapp_vm.a"),
        Finding {
            severity: Severity::Note,
            confirmed: false,
            ..finding(Rule::EquivalentValue, "aws_iam_role.ci", "path")
        },
        by_name("vcd_vapp_vm.b"),
    ]);
    let refused = || Status::Unreadable("the API answered 403".into());
    report.resources = report
        .findings
        .iter()
        .map(|f| resource(&f.address.to_string(), Status::Checked))
        .collect();
    report.resources[3] = Coverage {
        planned: true,
        ..resource("aws_iam_role.ci", Status::Unsupported)
    };
    report.resources.extend([
        resource("digitalocean_vpc.a", refused()),
        resource("digitalocean_vpc.b", refused()),
        resource("random_id.suffix", Status::Unsupported),
    ]);
    report.sources[0].plan = Some("plan.json".into());
    report.sources[0].configuration = Some(".".into());
    report.sources[0].plan_size = Some(PlanSize {
        changes: 14,
        false_changes: 9,
        hidden_destroys: 2,
    });
    report.accounts = vec![Account {
        provider: "opc".into(),
        endpoint: "https://opc.example".into(),
        identity: Some("acme".into()),
    }];
    report.remarks = vec![Remark::warning("old.tf does not parse, and was skipped")];
    Report {
        ignored: 1,
        baselined: 2,
        requests: 7,
        ..report
    }
}

fn hostile() -> Report {
    let text = || HOSTILE.to_owned();
    let address = |name: &str| Address {
        name: name.into(),
        key: Some(InstanceKey::Name(HOSTILE.into())),
        .."a.b".parse().unwrap()
    };
    let location = at(1, HOSTILE, "[error]").map(|at| Location { file: text(), ..at });
    let error = Finding {
        severity: Severity::Error,
        source: text(),
        address: address(HOSTILE),
        values: Values {
            state: Some(HOSTILE.into()),
            live: Some(value!({HOSTILE: HOSTILE})),
            ..Values::default()
        },
        headline: text(),
        detail: text(),
        help: text(),
        cause: Some(text()),
        location: location.clone(),
        ..finding(Rule::Changed, "a.b", HOSTILE)
    };
    let note = |name| Finding {
        severity: Severity::Note,
        address: address(name),
        ..error.clone()
    };
    let source = Source {
        name: text(),
        state: Some(text()),
        plan: Some(text()),
        configuration: Some(text()),
        ..Source::default()
    };
    let status = Status::Unreadable(text());
    Report {
        findings: vec![error.clone(), note("a"), note("b")],
        sources: vec![source.clone(), source],
        accounts: vec![Account {
            provider: text(),
            endpoint: text(),
            identity: Some(text()),
        }],
        resources: vec![Coverage {
            source: text(),
            address: address("c"),
            provider: text(),
            status,
            planned: false,
        }],
        remarks: vec![Remark {
            location,
            ..Remark::note(HOSTILE)
        }],
        ..Report::default()
    }
}

#[test]
fn each_format_of_an_ordinary_report() {
    for &format in Format::value_variants() {
        let output = shown(&ordinary(), format)
            .replace(concat!('"', env!("CARGO_PKG_VERSION"), '"'), "\"VERSION\"");
        insta::assert_snapshot!(format!("{format:?}").to_lowercase(), output);
    }
}

#[test]
fn hostile_text_neither_acts_nor_begins_a_command() {
    let outputs = Format::value_variants()
        .iter()
        .map(|&format| shown(&hostile(), format));
    let narrow = render(
        &hostile(),
        Format::Human,
        Style { width: 0, ..PLAIN },
        Gate::default(),
    );
    for output in outputs.chain([
        narrow,
        render_error(&Error::new(HOSTILE, HOSTILE, HOSTILE), PLAIN),
    ]) {
        for line in output.split('\n') {
            assert!(
                !line.contains(text::is_hidden) && !line.contains("##["),
                "{line:?}"
            );
            let properties = line
                .trim_start()
                .strip_prefix("::")
                .and_then(|rest| rest.split("::").next());
            assert!(
                properties.is_none_or(|properties| properties.contains("title=tfaudit")),
                "{line:?}"
            );
        }
    }
}

#[test]
fn hostile_text_is_escaped_for_markdown_and_annotations() {
    insta::assert_snapshot!("hostile_markdown", shown(&hostile(), Format::Markdown));
    let properties = shown(&hostile(), Format::Github)
        .lines()
        .nth(1)
        .unwrap()
        .split("::")
        .nth(1)
        .unwrap()
        .to_owned();
    assert_eq!(properties.split(',').count(), 4, "{properties}");
    assert!(properties.contains("%250A%2C"));
}

#[test]
fn hostile_text_survives_in_json_and_leaves_xml_well_formed() {
    let json: serde_json::Value = serde_json::from_str(&shown(&hostile(), Format::Json)).unwrap();
    assert_eq!(json["findings"][0]["values"]["state"], HOSTILE);
    let xml = shown(&hostile(), Format::Junit);
    let document = roxmltree::Document::parse(&xml).unwrap();
    let error = document
        .descendants()
        .find(|node| node.has_tag_name("error"))
        .unwrap();
    assert_eq!(error.attribute("message"), Some(&*text::printable(HOSTILE)));
}

#[test]
fn a_clean_run_is_one_line() {
    let resources = vec![
        resource("opc_a.b", Status::Checked),
        resource("opc_a.c", Status::Offline),
        resource("random_id.a", Status::Unsupported),
    ];
    let mut report = Report {
        findings: vec![],
        remarks: vec![],
        resources,
        ignored: 0,
        ..ordinary()
    };
    report.sources[0] = Source {
        plan: None,
        plan_size: None,
        ..report.sources[0].clone()
    };
    insta::assert_snapshot!("clean", shown(&report, Format::Human));
    assert_eq!(shown(&report, Format::Markdown).lines().count(), 1);
}

#[test]
fn an_incomplete_run_says_so_in_every_format() {
    let mut report = Report {
        resources: vec![resource("aws_a.b", Status::Offline)],
        ..report([])
    };
    report.sources[0].unexamined = true;
    for &format in Format::value_variants() {
        let output = shown(&report, format);
        assert!(
            output.contains("no resource could be examined") && !output.contains("clean"),
            "{output}"
        );
    }
}

#[test]
fn colour_adds_nothing_but_colour() {
    let coloured = render(
        &ordinary(),
        Format::Human,
        Style {
            color: true,
            ..PLAIN
        },
        Gate::default(),
    );
    assert!(coloured.contains('\x1b'));
    assert_eq!(
        anstream::adapter::strip_str(&coloured).to_string(),
        shown(&ordinary(), Format::Human)
    );
}

#[test]
fn junit_fails_at_the_threshold() {
    let failures = |fail_on| {
        render(
            &ordinary(),
            Format::Junit,
            PLAIN,
            Gate {
                fail_on,
                ..Gate::default()
            },
        )
        .matches("<failure")
        .count()
    };
    assert_eq!(
        [FailOn::Never, FailOn::Error, FailOn::Note].map(failures),
        [0, 2, 5]
    );
}

#[test]
fn an_error_in_a_log_is_never_wrapped() {
    let cause = "word ".repeat(40) + "end";
    let error = Error::new("a.tfstate", &cause, "run `terraform state pull`");
    assert_eq!(
        render_error(&error, PLAIN),
        format!("error: a.tfstate: {cause}\nhelp: run `terraform state pull`\n")
    );
}

#[test]
fn sarif_fails_only_an_incomplete_run_that_has_nothing_to_show() {
    let succeeds = |report: &Report, allow_incomplete| {
        sarif::render(report, allow_incomplete).contains("\"executionSuccessful\": true")
    };
    let mut report = ordinary();
    assert!(report.incomplete().is_some() && succeeds(&report, false));
    report.findings.clear();
    assert!(!succeeds(&report, false) && succeeds(&report, true));
}
