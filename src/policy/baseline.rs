//! The findings that a team has accepted for now, so that only new ones fail a run.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::Result;
use crate::files;
use crate::model::{Effect, Finding, Remark, Report};

const FORMAT_VERSION: u64 = 1;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    format_version: u64,
    sources: Vec<String>,
    findings: Vec<Entry>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    source: String,
    address: String,
    attribute: Option<String>,
    /// Text, so that a file that names a later release's rule still opens.
    rule: String,
    /// A digest of the severity and the effect.
    consequence: String,
    /// A digest for each view, since another run may hold more views or fewer.
    views: BTreeMap<String, String>,
}

impl Baseline {
    pub fn of(report: &Report) -> Self {
        let mut sources: Vec<_> = report
            .sources
            .iter()
            .map(|source| source.name.clone())
            .collect();
        let mut findings: Vec<_> = report.findings.iter().filter_map(Entry::of).collect();
        sources.sort();
        findings.sort();
        Self {
            format_version: FORMAT_VERSION,
            sources,
            findings,
        }
    }

    /// What to tell whoever writes a baseline of this report, if some of its findings cannot go in.
    pub fn omissions(report: &Report) -> Option<Remark> {
        let omitted = report
            .findings
            .iter()
            .filter(|finding| is_irreversible(finding))
            .count();
        (omitted > 0).then(|| {
            Remark::warning(format!(
                "the baseline leaves out {omitted} of the findings: a pending destroy, replacement or wrong deployment \
                 is never accepted; mend it, or ignore it with a reason"
            ))
        })
    }

    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&files::display(path), &files::read(path)?)
    }

    fn parse(name: &str, text: &str) -> Result<Self> {
        let help = "write one with `tfaudit check --write-baseline FILE`";
        files::parse_versioned(name, text, ("baseline", FORMAT_VERSION), help)
    }

    pub fn to_json(&self) -> String {
        files::pretty_json(self)
    }

    /// Removes the findings that it holds, and counts them. An entry accepts one finding at most.
    pub fn accept(&self, report: &mut Report) {
        // One state goes by many names: its file, its folder, `-`.
        let by_source = self.sources.len() > 1 || report.sources.len() > 1;
        let mut unused: Vec<&Entry> = self.findings.iter().collect();
        // An element may have moved in its list, but a finding that has not moved has the first claim.
        for by_index in [true, false] {
            let mut places: HashMap<_, Vec<&Entry>> = HashMap::new();
            for entry in unused {
                places
                    .entry(entry.place(by_source, by_index))
                    .or_default()
                    .push(entry);
            }
            let mut claim = |found: Entry| {
                let entries = places.get_mut(&found.place(by_source, by_index))?;
                let position = entries.iter().position(|entry| entry.agrees_with(&found))?;
                Some(entries.remove(position))
            };
            let accepted = report.findings.extract_if(.., |finding| {
                Entry::of(finding).and_then(&mut claim).is_some()
            });
            report.baselined += accepted.count();
            unused = places.into_values().flatten().collect();
            unused.sort();
        }
    }
}

fn is_irreversible(finding: &Finding) -> bool {
    matches!(
        finding.effect,
        Effect::Destroy | Effect::Replace | Effect::Deploy
    )
}

impl Entry {
    fn of(finding: &Finding) -> Option<Self> {
        if is_irreversible(finding) {
            return None;
        }
        let address = finding.address.to_string();
        let digest = |text: String| hex::encode(&Sha256::digest(format!("{address}\n{text}"))[..8]);
        let views = finding
            .values
            .views()
            .map(|(view, value)| (view.to_owned(), digest(value.sorted().to_string())));
        Some(Self {
            source: finding.source.clone(),
            attribute: finding.attribute.as_ref().map(ToString::to_string),
            rule: finding.rule.id().to_owned(),
            consequence: digest(serde_json::json!([finding.severity, finding.effect]).to_string()),
            views: views.collect(),
            address,
        })
    }

    fn place(&self, by_source: bool, by_index: bool) -> [String; 4] {
        let source = if by_source { &self.source } else { "" };
        let is_index = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        let parts = self
            .attribute
            .as_deref()
            .unwrap_or_default()
            .split(['[', ']']);
        let attribute = parts
            .filter(|part| by_index || !is_index(part))
            .collect::<Vec<_>>()
            .join("\n");
        [
            source.to_owned(),
            self.address.clone(),
            attribute,
            self.rule.clone(),
        ]
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let mut shared = self
            .views
            .iter()
            .filter_map(|(view, digest)| Some(other.views.get(view)? == digest))
            .peekable();
        let comparable =
            shared.peek().is_some() || (self.views.is_empty() && other.views.is_empty());
        // One run may see the live object through the API, and the other through a plan's refresh.
        let saw_the_same = self.observed().next().is_none()
            || other.observed().next().is_none()
            || self
                .observed()
                .any(|ours| other.observed().any(|theirs| ours == theirs));
        self.consequence == other.consequence
            && comparable
            && shared.all(|same| same)
            && saw_the_same
    }

    fn observed(&self) -> impl Iterator<Item = &String> {
        ["live", "refreshed"]
            .into_iter()
            .filter_map(|view| self.views.get(view))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{AttributePath, Rule, Severity, Source, Values};
    use crate::policy::samples::{finding, report};
    use crate::value;

    const VERSION_1: &str = include_str!("../../fixtures/formats/baseline-v1.json");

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
        Baseline::of(&report([drift()])).accept(&mut later);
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
        baseline.accept(&mut moved);
        baseline.accept(&mut doubled);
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
        Baseline::of(&report([drift()])).accept(&mut later);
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
            .accept(&mut later);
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
}
