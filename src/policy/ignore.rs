//! Findings that the settings set aside, each for a reason.

use jiff::civil::Date;
use serde::{Deserialize, Deserializer, de};

use super::Settings;
use crate::model::{Finding, Pattern, Remark, Report, Rule};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Ignore {
    address: Option<Pattern>,
    rule: Option<Rule>,
    attribute: Option<Pattern>,
    reason: String,
    /// The last day on which it holds.
    #[serde(default, deserialize_with = "date")]
    until: Option<Date>,
}

fn date<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Date>, D::Error> {
    let date = match toml::Value::deserialize(deserializer)? {
        toml::Value::Datetime(date) => date.to_string().parse().ok(),
        toml::Value::String(text) => text.parse().ok(),
        _ => None,
    };
    date.map(Some)
        .ok_or_else(|| de::Error::custom("`until` is not a date"))
}

impl Ignore {
    pub(super) fn flaw(&self) -> Option<&'static str> {
        if self.address.is_none() && self.rule.is_none() && self.attribute.is_none() {
            Some("this ignore names no address, rule or attribute, and would hide every finding")
        } else if self.reason.trim().is_empty() {
            Some("this ignore's reason is blank")
        } else {
            None
        }
    }

    fn ended_before(&self, today: Date) -> Option<Date> {
        self.until.filter(|&until| until < today)
    }

    fn matches(&self, finding: &Finding, address: &str) -> bool {
        let mut paths = finding.attribute.iter().chain(&finding.written_at);
        self.rule.is_none_or(|rule| rule == finding.rule)
            && self
                .address
                .as_ref()
                .is_none_or(|pattern| pattern.covers(address))
            && self
                .attribute
                .as_ref()
                .is_none_or(|pattern| paths.any(|path| pattern.covers(&path.to_string())))
    }
}

/// Removes the ignored findings of the named sources and counts them. Remarks on an ignore that has expired, or that
/// matches nothing; a `narrowed` run did not see everything, and so cannot tell the latter.
pub fn ignore(
    report: &mut Report,
    settings: &Settings,
    sources: &[&str],
    today: Date,
    narrowed: bool,
) {
    let mut used = vec![false; settings.ignores.len()];
    let is_ignored = |finding: &mut Finding| {
        if !sources.contains(&finding.source.as_str()) {
            return false;
        }
        let address = finding.address.to_string();
        let mut ignored = false;
        for ((ignore, _), used) in settings.ignores.iter().zip(&mut used) {
            if ignore.ended_before(today).is_none() && ignore.matches(finding, &address) {
                (*used, ignored) = (true, true);
            }
        }
        ignored
    };
    report.ignored += report.findings.extract_if(.., is_ignored).count();

    for ((ignore, location), used) in settings.ignores.iter().zip(used) {
        let name = format!("the ignore \"{}\"", ignore.reason.trim());
        let remark = match ignore.ended_before(today) {
            Some(until) => Remark::warning(format!(
                "{name} expired after {until}; extend it or remove it"
            )),
            None if used || narrowed => continue,
            None => Remark::note(format!(
                "{name} matches no finding; remove it if the fault is mended"
            )),
        };
        report.remarks.push(Remark {
            location: Some(location.clone()),
            ..remark
        });
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use jiff::civil::date;

    use super::*;
    use crate::model::{AttributePath, Severity};
    use crate::policy::samples::{SOURCE, finding, report};

    fn run(keys: &str, sources: &[&str], narrowed: bool) -> Report {
        let settings = Settings::parse(
            Path::new("s.toml"),
            &format!("\n[[ignore]]\nreason = 'r'\n{keys}"),
        )
        .unwrap();
        let port = AttributePath::from("rule").join(1).join("port");
        let mut report = report([
            finding(Rule::ReorderedList, "module.edge[0].lb.a", "rule"),
            Finding {
                attribute: Some(port),
                ..finding(Rule::Changed, "module.edge[0].lb.b", "")
            },
            finding(Rule::Missing, "module.edges.lb.c", ""),
        ]);
        ignore(&mut report, &settings, sources, date(2027, 3, 1), narrowed);
        report
    }

    #[test]
    fn every_key_that_is_given_must_match() {
        for (keys, left) in [
            ("address = 'module.edge'", "c"),
            ("address = '*.lb.c'", "ab"),
            ("rule = 'changed'", "ac"),
            ("attribute = 'rule'", "c"),
            ("attribute = '*'", "c"),
            ("attribute = 'rule[*].port'", "ac"),
            ("address = 'module.edge'\nrule = 'reordered-list'", "bc"),
            ("rule = 'missing'\nuntil = 2027-03-01", "ab"),
            ("rule = 'missing'\nuntil = '2027-03-01'", "ab"),
            (
                "rule = 'missing'\n[[ignore]]\nreason = 'overlaps'\naddress = '*.c'",
                "ab",
            ),
        ] {
            let report = run(keys, &[SOURCE], false);
            assert_eq!(
                report
                    .findings
                    .iter()
                    .map(|f| f.address.name.as_str())
                    .collect::<String>(),
                left,
                "{keys}"
            );
            assert_eq!(
                (report.ignored, report.remarks.len()),
                (3 - left.len(), 0),
                "{keys}"
            );
        }
    }

    #[test]
    fn an_expired_ignore_hides_nothing_and_is_reported_at_its_line() {
        let report = run("rule = 'missing'\nuntil = 2027-02-28", &[SOURCE], true);
        let [remark] = &report.remarks[..] else {
            panic!("{:?}", report.remarks)
        };
        assert_eq!((report.ignored, remark.severity), (0, Severity::Warning));
        assert!(remark.message.contains("expired after 2027-02-28"));
        assert_eq!(
            remark
                .location
                .as_ref()
                .map(|at| (at.file.as_str(), at.line)),
            Some(("s.toml", 2))
        );
    }

    #[test]
    fn an_idle_ignore_is_reported_unless_the_run_was_narrowed() {
        assert!(
            run("rule = 'hidden-destroy'", &[SOURCE], false).remarks[0]
                .message
                .contains("matches no finding")
        );
        assert_eq!(run("rule = 'hidden-destroy'", &[SOURCE], true).remarks, []);
    }

    #[test]
    fn other_sources_are_left_alone() {
        assert_eq!(run("address = '*'", &["other"], false).findings.len(), 3);
    }
}
