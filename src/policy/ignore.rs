//! Findings that the settings set aside, each for a reason.

use aho_corasick::AhoCorasick;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use jiff::civil::Date;
use serde::{Deserialize, Deserializer, de};

use super::{Resolved, Settings};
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

    fn matches(&self, rule: &str, address: &str, paths: &[String]) -> bool {
        let covers_a_path = |pattern: &Pattern| paths.iter().any(|path| pattern.covers(path));
        self.rule.is_none_or(|own| own.id() == rule)
            && self.address.as_ref().is_none_or(|own| own.covers(address))
            && self.attribute.as_ref().is_none_or(covers_a_path)
    }

    /// The texts between the stars. Whatever it matches holds each of them.
    fn literals(&self) -> Vec<String> {
        let mut literals = Vec::new();
        for pattern in self.address.iter().chain(&self.attribute) {
            literals.extend(pattern.to_string().split('*').map(str::to_owned));
        }
        literals.retain(|literal| !literal.is_empty());
        literals
    }
}

/// The ignores, each filed under its rarest literal, so that a finding is tried against few of them.
struct Index<'s> {
    ignores: Vec<&'s Ignore>,
    literals: AhoCorasick,
    /// For each of `literals`, positions in `ignores`.
    filed: Vec<Vec<usize>>,
    /// Those with no literal, which any finding may match.
    unfiled: Vec<usize>,
}

impl<'s> Index<'s> {
    fn new(settings: &'s Settings) -> Self {
        let ignores: Vec<_> = settings.ignores.iter().map(|(ignore, _)| ignore).collect();
        let literals: Vec<_> = ignores.iter().map(|ignore| ignore.literals()).collect();
        let mut uses: HashMap<&String, usize> = HashMap::default();
        for literal in literals.iter().flatten() {
            *uses.entry(literal).or_default() += 1;
        }
        let mut filed: IndexMap<&String, Vec<usize>> = IndexMap::new();
        let mut unfiled = Vec::new();
        for (position, own) in literals.iter().enumerate() {
            match own.iter().min_by_key(|literal| uses[literal]) {
                Some(rarest) => filed.entry(rarest).or_default().push(position),
                None => unfiled.push(position),
            }
        }
        Self {
            ignores,
            literals: AhoCorasick::new(filed.keys()).expect("a settings file is at most 1 GiB"),
            filed: filed.into_values().collect(),
            unfiled,
        }
    }

    /// The positions of the ignores that match, perhaps repeated.
    fn matching(&self, rule: &str, address: &str, paths: &[String]) -> Vec<usize> {
        let mut candidates = self.unfiled.clone();
        for text in paths.iter().map(String::as_str).chain([address]) {
            for found in self.literals.find_overlapping_iter(text) {
                candidates.extend(&self.filed[found.pattern().as_usize()]);
            }
        }
        candidates.retain(|&position| self.ignores[position].matches(rule, address, paths));
        candidates
    }
}

/// A finding that an ignore covers is absent from the report without being mended.
pub fn drop_ignored(resolved: &mut Vec<Resolved>, settings: &Settings) {
    let index = Index::new(settings);
    resolved.retain(|entry| {
        let paths = entry.attribute.as_slice();
        index
            .matching(&entry.rule, &entry.address, paths)
            .is_empty()
    });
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
    if settings.ignores.is_empty() {
        return;
    }
    let index = Index::new(settings);
    let sources: HashSet<_> = sources.iter().copied().collect();
    let mut used = vec![false; settings.ignores.len()];
    let is_ignored = |finding: &mut Finding| {
        if !sources.contains(finding.source.as_str()) {
            return false;
        }
        let paths = finding.attribute.iter().chain(&finding.written_at);
        let paths: Vec<_> = paths.map(ToString::to_string).collect();
        let mut ignored = false;
        for position in index.matching(finding.rule.id(), &finding.address.to_string(), &paths) {
            if index.ignores[position].ended_before(today).is_none() {
                (used[position], ignored) = (true, true);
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
