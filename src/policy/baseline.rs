//! The findings that a team has accepted for now, so that only new ones fail a run.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::resolved::{Examined, Resolved, Scope};
use crate::error::Result;
use crate::files;
use crate::model::{Effect, Finding, Remark, Report, Value};
use crate::secrets::MASK;

const FORMAT_VERSION: u64 = 1;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    format_version: u64,
    sources: Vec<String>,
    findings: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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

/// The entries that accepted no finding.
#[derive(Default)]
pub struct Unclaimed {
    pub resolved: Vec<Resolved>,
    /// The run could not have found these.
    unexamined: Vec<Entry>,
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
        let baseline = Self::parse(&files::display(path), &files::read(path)?)?;
        Ok(baseline.with_sources_renamed(|name| {
            if name.contains("..") {
                files::display(Path::new(name))
            } else {
                name.to_owned()
            }
        }))
    }

    pub fn save(self, path: &Path) -> Result<()> {
        let portable = self.with_sources_renamed(relative_name);
        files::write(path, portable.to_json().as_bytes())
    }

    fn with_sources_renamed(mut self, rename: impl Fn(&str) -> String) -> Self {
        let of_entries = self.findings.iter_mut().map(|entry| &mut entry.source);
        for name in self.sources.iter_mut().chain(of_entries) {
            *name = rename(name);
        }
        self.sources.sort();
        self.sources.dedup();
        self.findings.sort();
        self
    }

    /// Adds what an older baseline held and this run did not look at, lest it come back as new.
    pub fn keep_unexamined(&mut self, older: &Unclaimed) {
        for entry in &older.unexamined {
            self.sources.push(entry.source.clone());
            self.findings.push(entry.clone());
        }
    }

    fn parse(name: &str, text: &str) -> Result<Self> {
        let help = "write one with `tfaudit check --write-baseline FILE`";
        files::parse_versioned(name, text, ("baseline", FORMAT_VERSION), help)
    }

    fn to_json(&self) -> String {
        files::pretty_json(self)
    }

    /// Removes the findings that it holds, and counts them. An entry accepts one finding at most.
    pub fn accept(&self, report: &mut Report, scope: Scope) -> Unclaimed {
        // One state goes by many names: its file, its folder, `-`.
        let by_source = self.sources.len() > 1 || report.sources.len() > 1;
        let mut unused: Vec<&Entry> = self.findings.iter().collect();
        // An element may have moved in its list, but a finding that has not moved has the first claim.
        for by_index in [true, false] {
            let mut places: HashMap<_, Vec<&Entry>> = HashMap::default();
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
                let entries = [Entry::of(finding), Entry::as_first_released(finding)];
                entries.into_iter().flatten().any(|it| claim(it).is_some())
            });
            report.baselined += accepted.count();
            unused = places.into_values().flatten().collect();
            unused.sort();
        }
        let mut unused: Vec<Entry> = unused.into_iter().cloned().collect();
        if let (false, [only]) = (by_source, &report.sources[..]) {
            for entry in &mut unused {
                entry.source.clone_from(&only.name);
            }
        }
        Unclaimed::sort_out(unused, report, scope)
    }
}

impl Unclaimed {
    fn sort_out(entries: Vec<Entry>, report: &Report, scope: Scope) -> Self {
        let examined = Examined::new(report, scope);
        // A finding that has changed its value or its rule is not mended, nor is one on a resource that is now gone.
        let still_found: HashSet<_> = report
            .findings
            .iter()
            .map(|finding| {
                let root = finding.attribute.as_ref().map(|path| path.root());
                (&finding.source, finding.address.to_string(), root)
            })
            .collect();
        let mut unclaimed = Self::default();
        for entry in entries {
            let root = entry
                .attribute
                .as_deref()
                .and_then(|path| path.split(['.', '[']).next());
            let is_found =
                |root| still_found.contains(&(&entry.source, entry.address.clone(), root));
            let is_retired = examined.is_whole && !examined.has_source(&entry.source);
            if is_found(root) || is_found(None) || is_retired {
                continue;
            }
            let had_view = |view: &str| entry.views.contains_key(view);
            if examined.could_find(&entry.source, &entry.address, &entry.rule, had_view) {
                unclaimed.resolved.push(Resolved {
                    rule: entry.rule,
                    source: entry.source,
                    address: entry.address,
                    attribute: entry.attribute,
                });
            } else {
                unclaimed.unexamined.push(entry);
            }
        }
        unclaimed
    }
}

/// A report names a state outside the current folder by its absolute path, which differs in another checkout.
fn relative_name(name: &str) -> String {
    let current = std::env::current_dir().unwrap_or_default();
    let below_root = current
        .ancestors()
        .filter(|folder| folder.parent().is_some());
    for (levels, folder) in below_root.enumerate() {
        if let Ok(rest) = Path::new(name).strip_prefix(folder) {
            return format!("{}{}", "../".repeat(levels), rest.display());
        }
    }
    name.to_owned()
}

fn is_irreversible(finding: &Finding) -> bool {
    matches!(
        finding.effect,
        Effect::Destroy | Effect::Replace | Effect::Deploy
    )
}

impl Entry {
    fn of(finding: &Finding) -> Option<Self> {
        Self::with_views(finding, Value::clone)
    }

    /// Version 0.1 masked the whole of a text that holds a secret.
    fn as_first_released(finding: &Finding) -> Option<Self> {
        fn wholly_masked(value: &Value) -> Value {
            match value {
                Value::Text(text) if text.contains(MASK) => MASK.into(),
                Value::List(items) => items.iter().map(wholly_masked).collect(),
                Value::Map(_) => {
                    Value::object(value.entries().map(|(key, it)| (key, wholly_masked(it))))
                }
                _ => value.clone(),
            }
        }
        Self::with_views(finding, wholly_masked)
    }

    fn with_views(finding: &Finding, shown: fn(&Value) -> Value) -> Option<Self> {
        if is_irreversible(finding) {
            return None;
        }
        let address = finding.address.to_string();
        let digest = |text: String| hex::encode(&Sha256::digest(format!("{address}\n{text}"))[..8]);
        let views = finding
            .values
            .views()
            .map(|(view, value)| (view.to_owned(), digest(shown(value).sorted().to_string())));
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
mod tests;
