use super::*;
use crate::model::{AttributePath, Rule, Severity, Source, Values};
use crate::policy::samples::{finding, report};
use crate::value;

const VERSION_1: &str = include_str!("../../../fixtures/formats/baseline-v1.json");

fn drift() -> Finding {
    let values = Values {
        state: Some(value!([{"ports": [80, 443]}])),
        live: Some(value!([{"ports": [80, 443]}, {"ports": [22]}])),
        config: Some(value!([{"ports": [80, 443]}])),
        ..Values::default()
    };
    Finding {
        severity: Severity::Error,
        values,
        ..finding(Rule::Changed, "digitalocean_firewall.web", "inbound_rule")
    }
}

fn accepts(edit: impl FnOnce(&mut Finding)) -> bool {
    let mut later = report([drift()]);
    edit(&mut later.findings[0]);
    Baseline::of(&report([drift()])).accept(&mut later, Scope::default());
    assert_eq!(later.baselined + later.findings.len(), 1);
    later.findings.is_empty()
}

#[test]
fn the_same_finding_is_accepted_however_it_is_seen() {
    assert!(accepts(|f| f.detail = "other words".into()));
    assert!(accepts(
        |f| f.values.live = Some(value!([{"ports": [22]}, {"ports": [443, 80]}]))
    ));
    assert!(accepts(|f| f.values.config = None));
    assert!(accepts(|f| f.values.planned = f.values.config.clone()));
    assert!(accepts(|f| f.values.refreshed = f.values.live.take()));
    assert!(accepts(|f| f.source = "-".into()));
}

#[test]
fn a_different_finding_gets_through() {
    assert!(!accepts(|f| f.values.live = Some(value!([{"ports": [23]}]))));
    assert!(!accepts(
        |f| (f.values.live, f.values.refreshed) = (None, Some(value!([])))
    ));
    assert!(!accepts(|f| f.values = Values {
        planned: Some(value!([])),
        ..Values::default()
    }));
    assert!(!accepts(|f| f.severity = Severity::Warning));
    assert!(!accepts(|f| f.effect = Effect::None));
    assert!(!accepts(|f| f.rule = Rule::EquivalentValue));
    assert!(!accepts(|f| f.attribute = Some("outbound_rule".into())));
    assert!(!accepts(|f| f.address.name = "db".into()));
}

#[test]
fn an_element_may_move_but_a_second_one_is_new() {
    let at = |index: usize| Finding {
        attribute: Some(AttributePath::from("rule").join(index)),
        ..drift()
    };
    let baseline = Baseline::of(&report([at(1)]));
    let (mut moved, mut doubled) = (report([at(0)]), report([at(0), at(1)]));
    baseline.accept(&mut moved, Scope::default());
    baseline.accept(&mut doubled, Scope::default());
    assert_eq!((moved.baselined, doubled.baselined), (1, 1));
    assert_eq!(doubled.findings[0].attribute, at(0).attribute);
}

#[test]
fn among_several_sources_the_name_counts() {
    let mut later = report([
        Finding {
            source: "prod".into(),
            ..drift()
        },
        drift(),
    ]);
    later.sources.push(Source {
        name: "prod".into(),
        ..Source::default()
    });
    Baseline::of(&report([drift()])).accept(&mut later, Scope::default());
    assert_eq!(
        later.findings.iter().map(|f| &f.source).collect::<Vec<_>>(),
        ["prod"]
    );
}

#[test]
fn what_cannot_be_undone_is_never_written_or_accepted() {
    for effect in [Effect::Destroy, Effect::Replace, Effect::Deploy] {
        let report = report([Finding { effect, ..drift() }]);
        assert_eq!(Baseline::of(&report).findings, []);
        assert!(
            Baseline::omissions(&report)
                .unwrap()
                .message
                .contains("leaves out 1 ")
        );
        assert!(!accepts(|f| f.effect = effect));
    }
    assert_eq!(Baseline::omissions(&report([drift()])), None);
}

#[test]
fn version_1_opens_and_is_written_alike_in_any_order() {
    let gone = Finding {
        effect: Effect::Create,
        ..finding(Rule::Missing, "digitalocean_tag.old", "")
    };
    let mut later = report([gone.clone(), drift()]);
    assert_eq!(Baseline::of(&later).to_json(), VERSION_1);
    assert_eq!(Baseline::of(&report([drift(), gone])).to_json(), VERSION_1);
    Baseline::parse("b.json", VERSION_1)
        .unwrap()
        .accept(&mut later, Scope::default());
    assert_eq!(later.baselined, 2);
}

#[test]
fn other_files_are_refused_unquoted() {
    assert_eq!(
        Baseline::parse("b.json", r#"{"format_version": 2}"#)
            .unwrap_err()
            .help,
        "upgrade tfaudit"
    );
    for text in [
        "",
        "{}",
        r#"{"format_version": "hunter2"}"#,
        r#"{"format_version": 1}"#,
    ] {
        assert_eq!(
            Baseline::parse("b.json", text).unwrap_err().cause,
            "is not a tfaudit baseline"
        );
    }
}
