//! A plan as a short tree of causes, the destructive ones first.

use anstyle::AnsiColor;
use unicode_width::UnicodeWidthStr;

use super::page::{BOLD, Page};
use super::text::printable;
use crate::model::{Action, PlanCause, Report, Verdict};
use crate::phrase::{count, some_of};

const MOST_CAUSES: usize = 60;
/// The margin, and the longest label with its gap.
const INDENT: usize = 2 + "perpetual ".len();

/// One cause in words.
pub struct Branch {
    pub label: &'static str,
    pub subject: String,
    /// What the changes do, and where there are several, which they are.
    pub details: Vec<String>,
    pub followers: Option<String>,
    pub destroys: bool,
}

/// "141 changes, 3 to read". `None` where no plan was given.
pub fn size(report: &Report) -> Option<String> {
    let sizes = report.sources.iter().filter_map(|source| source.plan_size);
    let changes = sizes
        .clone()
        .map(|size| size.changes)
        .reduce(|sum, more| sum + more)?;
    let to_read = report
        .causes
        .iter()
        .filter(|cause| cause.needs_reading())
        .count();
    let listed = match (changes, to_read) {
        (0, _) => "no changes".to_owned(),
        (_, 0) => format!("{}, none to read", count(changes, "change")),
        _ => format!("{}, {to_read} to read", count(changes, "change")),
    };
    Some(match sizes.map(|size| size.hidden_destroys).sum() {
        0 => listed,
        hidden => format!(
            "{listed}, and {} that it does not list",
            count(hidden, "destroy")
        ),
    })
}

pub fn branches(report: &Report) -> impl ExactSizeIterator<Item = Branch> {
    let has_several_plans = report
        .causes
        .iter()
        .any(|cause| cause.source != report.causes[0].source);
    report
        .causes
        .iter()
        .map(move |cause| branch(cause, has_several_plans))
}

fn branch(cause: &PlanCause, names_source: bool) -> Branch {
    let mut details = cause.edits.clone();
    let mut subject = match &cause.addresses[..] {
        [only] => only.to_string(),
        all => {
            details.push(format!("in {}", some_of(all.iter(), 2)));
            count(
                all.len(),
                if cause.verdict == Verdict::Moved {
                    "change"
                } else {
                    "resource"
                },
            )
        }
    };
    if names_source {
        subject = format!("{subject} of {}", cause.source);
    }
    let label = match cause.verdict {
        Verdict::Direct | Verdict::Follows => verbs(cause.action).0,
        Verdict::Drift => "drift",
        Verdict::Perpetual => "perpetual",
        Verdict::Moved => "moved",
        Verdict::False => "false",
    };
    if cause.verdict != Verdict::Direct
        && cause.verdict != Verdict::Moved
        && cause.action != Action::Update
    {
        subject = format!("{subject}, {}", verbs(cause.action).1);
    }
    let destroys =
        cause.action.destroys() || cause.followers.keys().any(|action| action.destroys());
    Branch {
        label,
        subject,
        details,
        followers: followers(cause),
        destroys,
    }
}

/// "2 replaced (1 holds data: a.b), 11 updated".
fn followers(cause: &PlanCause) -> Option<String> {
    let with_data = &cause.followers_with_data;
    let phrase = |(&action, number): (&Action, &usize)| {
        let done = format!("{number} {}", verbs(action).1);
        match with_data.len() {
            holding @ 1.. if action == Action::Replace => {
                let verb = if holding == 1 { "holds" } else { "hold" };
                format!(
                    "{done} ({holding} {verb} data: {})",
                    some_of(with_data.iter(), 3)
                )
            }
            _ => done,
        }
    };
    let phrases: Vec<_> = cause.followers.iter().rev().map(phrase).collect();
    (!phrases.is_empty()).then(|| phrases.join(", "))
}

fn verbs(action: Action) -> (&'static str, &'static str) {
    match action {
        Action::Create => ("create", "created"),
        Action::Replace => ("replace", "replaced"),
        Action::Delete => ("delete", "deleted"),
        Action::Forget => ("forget", "forgotten"),
        Action::Update | Action::NoOp | Action::Read => ("update", "updated"),
    }
}

impl Page {
    pub(super) fn plan_tree(&mut self, report: &Report) {
        let Some(size) = size(report) else {
            return;
        };
        self.headed(BOLD, "plan", &size);
        for branch in branches(report).take(MOST_CAUSES) {
            self.branch(&branch);
        }
        if let Some(rest @ 1..) = report.causes.len().checked_sub(MOST_CAUSES) {
            self.indented(
                2,
                &format!(
                    "and {}; the JSON report lists every change",
                    count(rest, "more cause")
                ),
            );
        }
    }

    fn branch(&mut self, branch: &Branch) {
        let color = if branch.destroys {
            AnsiColor::Red
        } else {
            AnsiColor::Cyan
        };
        let gap = " ".repeat(INDENT - 2 - branch.label.len());
        let lead = format!("  {}{gap}", self.paint(color.on_default(), branch.label));
        let subject = printable(&branch.subject);
        let mut details = branch
            .details
            .iter()
            .map(|detail| printable(detail))
            .peekable();
        let fits = |detail: &std::borrow::Cow<'_, str>| {
            subject.width() + 2 + detail.width() <= self.room(INDENT)
        };
        let first_line = match details.next_if(fits) {
            Some(detail) => format!("{subject}: {detail}"),
            None => subject.into_owned(),
        };
        self.hanging(lead, INDENT, &first_line);
        for detail in details {
            self.indented(INDENT + 2, &detail);
        }
        if let Some(followers) = &branch.followers {
            self.hanging(
                format!("{}└─ ", " ".repeat(INDENT)),
                INDENT + 3,
                &printable(followers),
            );
        }
    }
}
