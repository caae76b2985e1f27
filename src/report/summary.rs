//! What several formats say alike, as plain text that each has yet to escape.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

use crate::model::{
    Address, Coverage, Finding, Kind, LastChanged, Location, Remark, Report, Severity, Source,
    Status,
};
use crate::phrase::{count, place, some_of};
use crate::policy::Resolved;

const MOST_NAMES: usize = 3;
pub const FIXABLE: &str = "`tfaudit fix` can make the edit";
pub const COLUMNS: [&str; 6] = [
    "provider",
    "checked",
    "false diffs",
    "drift",
    "hazards",
    "not checked",
];

pub fn label(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    }
}

pub fn position(location: &Location) -> String {
    format!("{}:{}:{}", location.file, location.line, location.column)
}

/// A finding's detail, and the API's record of who last changed the object.
pub fn detail(finding: &Finding) -> String {
    let Some(LastChanged { at, by }) = &finding.last_changed else {
        return finding.detail.clone();
    };
    let by = by.as_ref().map(|user| format!(" by {user}"));
    format!(
        "{}; last changed {}{}",
        finding.detail,
        at.strftime("%F %R UTC"),
        by.unwrap_or_default()
    )
}

/// What follows a finding's headline: that it is unconfirmed, and its source where there are several.
pub fn qualifiers(report: &Report, finding: &Finding) -> String {
    let unconfirmed = if finding.confirmed {
        ""
    } else {
        " (unconfirmed)"
    };
    let attribute = finding
        .attribute
        .as_ref()
        .map(|path| format!(" (`{path}`)"))
        .unwrap_or_default();
    format!(
        "{attribute}{unconfirmed}{}",
        origin(report, &finding.source)
    )
}

fn origin(report: &Report, source: &str) -> String {
    if report.sources.len() > 1 {
        format!(" (in {source})")
    } else {
        String::new()
    }
}

pub fn message(report: &Report, finding: &Finding) -> String {
    format!("{}{}", finding.message(), qualifiers(report, finding))
}

/// A finding in full, line by line, for the formats that have one text for it.
pub fn statement(report: &Report, finding: &Finding) -> Vec<String> {
    let (severity, rule) = (label(finding.severity), finding.rule);
    let first = format!("{severity}[{rule}]: {}", message(report, finding));
    [first].into_iter().chain(help_lines(finding)).collect()
}

pub fn help_lines(finding: &Finding) -> Vec<String> {
    let help = format!("help: {}", finding.help);
    help.lines().map(str::to_owned).collect()
}

/// "a.b.size (in prod)".
pub fn resolved_place(report: &Report, entry: &Resolved) -> String {
    let attribute = entry.attribute.as_ref().map(|path| format!(".{path}"));
    let (attribute, origin) = (attribute.unwrap_or_default(), origin(report, &entry.source));
    format!("{}{attribute}{origin}", entry.address)
}

pub enum Item<'a> {
    Single(&'a Finding),
    /// Notes on several resources, with one cause.
    Folded {
        first: &'a Finding,
        headline: String,
        addresses: String,
        fixable: bool,
        notes: usize,
    },
}

/// The findings in their order, with notes folded by cause.
pub fn items(report: &Report) -> Vec<Item<'_>> {
    let mut groups: IndexMap<_, Vec<&Finding>> = IndexMap::new();
    for (position, finding) in report.findings.iter().enumerate() {
        let cause = finding
            .cause
            .as_deref()
            .filter(|_| finding.severity == Severity::Note);
        groups
            .entry(
                cause
                    .map(|cause| (finding.rule, finding.confirmed, cause))
                    .ok_or(position),
            )
            .or_default()
            .push(finding);
    }
    let mut items = Vec::new();
    for (key, group) in groups {
        let resources: IndexSet<_> = group
            .iter()
            .map(|finding| (&finding.source, &finding.address))
            .collect();
        match key {
            Ok((_, confirmed, cause)) if resources.len() > 1 => items.push(Item::Folded {
                first: group[0],
                headline: format!(
                    "{} {cause}{}",
                    resources.len(),
                    if confirmed { "" } else { " (unconfirmed)" }
                ),
                addresses: addresses(report, resources.into_iter()),
                fixable: group.iter().all(|finding| finding.fixable),
                notes: group.len(),
            }),
            _ => items.extend(group.into_iter().map(Item::Single)),
        }
    }
    items
}

fn addresses<'a>(
    report: &Report,
    resources: impl ExactSizeIterator<Item = (&'a String, &'a Address)>,
) -> String {
    some_of(
        resources.map(|(source, address)| format!("{address}{}", origin(report, source))),
        MOST_NAMES,
    )
}

/// The run's own remarks, then each reason why resources were unreadable, then the unsupported types.
pub fn remarks(report: &Report) -> Vec<Remark> {
    let mut reasons: IndexMap<_, Vec<_>> = IndexMap::new();
    for resource in &report.resources {
        if let Status::Unreadable(reason) = &resource.status {
            reasons
                .entry(reason)
                .or_default()
                .push((&resource.source, &resource.address));
        }
    }
    let unreadable = reasons.into_iter().map(|(reason, resources)| {
        let number = count(resources.len(), "resource");
        Remark::warning(format!(
            "{number} could not be read: {reason} ({})",
            addresses(report, resources.into_iter())
        ))
    });
    report
        .remarks
        .iter()
        .cloned()
        .chain(unreadable)
        .chain(unsupported(report).map(Remark::note))
        .collect()
}

fn unsupported(report: &Report) -> Option<String> {
    let skipped = report
        .resources
        .iter()
        .filter(|resource| resource.status == Status::Unsupported && !resource.planned);
    let types: BTreeSet<_> = skipped
        .clone()
        .map(|resource| &resource.address.type_name)
        .collect();
    (!types.is_empty()).then(|| {
        let (resources, kinds) = (
            count(skipped.count(), "resource"),
            count(types.len(), "unsupported type"),
        );
        format!(
            "{resources} of {kinds} ({}) can be audited only with `--plan`",
            some_of(types.iter(), MOST_NAMES)
        )
    })
}

/// The best evidence that a resource was held against.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    Live,
    Plan,
    Configuration,
}

/// Each resource with its evidence, or with `None` if it was not checked.
pub fn coverage(report: &Report) -> impl Iterator<Item = (&Coverage, Option<Evidence>)> {
    let configured = report
        .sources
        .iter()
        .filter(|source| source.configuration.is_some() && !source.unexamined);
    let configured: HashSet<_> = configured.map(|source| &source.name).collect();
    report.resources.iter().map(move |resource| {
        let evidence = match resource.status {
            Status::Checked => Some(Evidence::Live),
            Status::Unreadable(_) => None,
            _ if resource.planned => Some(Evidence::Plan),
            Status::Offline if configured.contains(&resource.source) => {
                Some(Evidence::Configuration)
            }
            Status::Offline | Status::Unsupported => None,
        };
        (resource, evidence)
    })
}

/// For each provider, the numbers under [`COLUMNS`].
pub fn by_provider(report: &Report) -> BTreeMap<&str, [usize; 5]> {
    let mut rows: BTreeMap<&str, [usize; 5]> = BTreeMap::new();
    let mut providers = HashMap::default();
    for (resource, evidence) in coverage(report) {
        let [checked, .., not_checked] = rows.entry(&resource.provider).or_default();
        *(if evidence.is_some() {
            checked
        } else {
            not_checked
        }) += 1;
        providers.insert(
            resource.address.type_name.as_str(),
            resource.provider.as_str(),
        );
    }
    for finding in &report.findings {
        let type_name = finding.address.type_name.as_str();
        let implied = type_name
            .split_once('_')
            .map_or(type_name, |(prefix, _)| prefix);
        let [_, false_diffs, drift, hazards, _] = rows
            .entry(providers.get(type_name).unwrap_or(&implied))
            .or_default();
        *match finding.rule.kind() {
            Kind::FalseDiff => false_diffs,
            Kind::Drift => drift,
            Kind::Hazard => hazards,
        } += 1;
    }
    rows
}

/// "2 errors, 1 note (besides 1 ignored); 14 of 15 resources checked (3 against the plan alone)".
pub fn outcome(report: &Report) -> String {
    let found = [Severity::Error, Severity::Warning, Severity::Note]
        .map(|severity| (report.count(severity), severity));
    let found = present(found.map(|(number, severity)| (number, count(number, label(severity)))));
    let with = |wanted| {
        coverage(report)
            .filter(|(_, evidence)| *evidence == Some(wanted))
            .count()
    };
    let (live, plan, configuration) = (
        with(Evidence::Live),
        with(Evidence::Plan),
        with(Evidence::Configuration),
    );
    let (checked, all) = (live + plan + configuration, report.resources.len());
    let alone = |(number, what)| {
        let share = if number == checked {
            String::new()
        } else {
            format!("{number} ")
        };
        (number, format!("{share}against the {what} alone"))
    };
    let offline = present([(plan, "plan"), (configuration, "configuration")].map(alone));
    let set_aside = [(report.ignored, "ignored"), (report.baselined, "baselined")];
    let set_aside = present(set_aside.map(|(number, how)| (number, format!("{number} {how}"))));
    format!(
        "{}{}; {}{} checked{}",
        found.as_deref().unwrap_or("no findings"),
        set_aside
            .map(|text| format!(" (besides {text})"))
            .unwrap_or_default(),
        if checked < all {
            format!("{checked} of ")
        } else {
            String::new()
        },
        count(all, "resource"),
        offline.map(|text| format!(" ({text})")).unwrap_or_default(),
    )
}

/// The phrases whose number is not zero, if any.
fn present(phrases: impl IntoIterator<Item = (usize, String)>) -> Option<String> {
    let phrases: Vec<_> = phrases
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(_, phrase)| phrase)
        .collect();
    (!phrases.is_empty()).then(|| phrases.join(", "))
}

/// "state terraform.tfstate, configuration in infra, digitalocean at https://api.digitalocean.com".
pub fn inputs(report: &Report) -> String {
    let named = |what: &str, describe: &dyn Fn(&Source) -> Option<String>| {
        let names: IndexSet<_> = report.sources.iter().filter_map(describe).collect();
        (
            names.len(),
            format!("{what} {}", some_of(names.iter(), MOST_NAMES)),
        )
    };
    let file = |name: &str| {
        if name == "-" {
            format!("from {}", place(name))
        } else {
            name.to_owned()
        }
    };
    let state = |source: &Source| {
        let name = source.state.as_deref()?;
        Some(match source.workspace.as_deref() {
            None => file(name),
            Some("default") => format!("pulled in {}", place(name)),
            Some(workspace) => format!("pulled in {} (workspace {workspace})", place(name)),
        })
    };
    let files = [
        named("state", &state),
        named("plan", &|source| source.plan.as_deref().map(file)),
        named("configuration in", &|source| {
            Some(place(source.configuration.as_deref()?).to_owned())
        }),
    ];
    let snapshot = report
        .snapshot
        .iter()
        .map(|snapshot| (1, format!("snapshot {snapshot}")));
    let accounts = report
        .accounts
        .iter()
        .filter(|_| report.snapshot.is_none())
        .map(|account| {
            let identity = account
                .identity
                .as_ref()
                .map(|identity| format!(" as {identity}"))
                .unwrap_or_default();
            (
                1,
                format!("{} at {}{identity}", account.provider, account.endpoint),
            )
        });
    present(files.into_iter().chain(snapshot).chain(accounts))
        .unwrap_or_else(|| "nothing".to_owned())
}

/// "Terraform plans 141 changes, 3 to read".
pub fn plan_size(report: &Report) -> Option<String> {
    Some(format!(
        "Terraform plans {}",
        super::plan_tree::size(report)?
    ))
}

/// The whole report in one line, where there is nothing more to tell.
pub fn clean(report: &Report) -> Option<String> {
    if report.skipped_roots.is_some() {
        return None;
    }
    (report.findings.is_empty() && report.remarks.is_empty() && report.incomplete().is_none()).then(
        || {
            let parts = [
                Some(outcome(report)),
                Some(format!("read {}", inputs(report))),
                unsupported(report),
                plan_size(report).filter(|_| report.causes.is_empty()),
            ];
            parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Rule;
    use crate::policy::samples::finding;

    #[test]
    fn the_detail_says_when_the_object_last_changed_and_by_whom() {
        let shown = |by: Option<&str>| {
            let at = "2026-03-01T02:15:09Z".parse().unwrap();
            detail(&Finding {
                detail: "it differs".into(),
                last_changed: Some(LastChanged {
                    at,
                    by: by.map(Into::into),
                }),
                ..finding(Rule::Changed, "a.b", "")
            })
        };
        assert_eq!(shown(None), "it differs; last changed 2026-03-01 02:15 UTC");
        assert_eq!(
            shown(Some("ops")),
            "it differs; last changed 2026-03-01 02:15 UTC by ops"
        );
    }
}
