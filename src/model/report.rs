use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::{Address, Finding, JudgedChange, Location, PlanCause, Severity};

/// All that a run has to say, ready for any format.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub sources: Vec<Source>,
    pub accounts: Vec<Account>,
    /// The snapshot that stood in for the accounts, and when it was recorded.
    pub snapshot: Option<String>,
    /// Worst first.
    pub findings: Vec<Finding>,
    pub changes: Vec<JudgedChange>,
    /// For each plan, the destructive ones first.
    pub causes: Vec<PlanCause>,
    pub resources: Vec<Coverage>,
    pub remarks: Vec<Remark>,
    /// Findings that an ignore removed.
    pub ignored: usize,
    /// Findings that the baseline accepted.
    pub baselined: usize,
    pub requests: usize,
    /// A listing for `--unmanaged` failed.
    pub has_failed_listing: bool,
    /// With `--recursive`, the root modules that were not audited.
    pub skipped_roots: Option<Vec<SkippedRoot>>,
    /// With `--strict`, a resource of a supported API has a type that is not read live.
    pub has_unread_type: bool,
}

impl Report {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .count()
    }

    /// Each state that the user named must be examined. A search also finds states that hold only other types.
    fn is_unexamined(&self) -> bool {
        let unexamined = self.sources.iter().filter(|source| source.unexamined);
        let names: HashSet<_> = unexamined.map(|source| &source.name).collect();
        let is_examined = |resource: &Coverage| !names.contains(&resource.source);
        !names.is_empty()
            && (self.skipped_roots.is_none() || !self.resources.iter().any(is_examined))
    }

    /// Why a run without findings would still not mean "clean".
    pub fn incomplete(&self) -> Option<&'static str> {
        if self
            .resources
            .iter()
            .any(|resource| matches!(resource.status, Status::Unreadable(_)))
        {
            Some("some resources could not be read")
        } else if self
            .skipped_roots
            .iter()
            .flatten()
            .any(SkippedRoot::is_unreadable)
        {
            Some("some root modules could not be read")
        } else if self.has_unread_type {
            Some("some types are not read live")
        } else if self.has_failed_listing {
            Some("some live objects could not be listed")
        } else if self.sources.iter().any(|source| source.plan_errored) {
            Some("the plan stopped at an error")
        } else if self.is_unexamined() {
            Some("no resource could be examined")
        } else {
            None
        }
    }
}

/// One state, with what was read beside it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Source {
    /// What findings and resources call it.
    pub name: String,
    pub state: Option<String>,
    /// The workspace, where `state` is a folder whose state was pulled.
    pub workspace: Option<String>,
    pub plan: Option<String>,
    pub configuration: Option<String>,
    pub plan_size: Option<PlanSize>,
    pub plan_errored: bool,
    /// It has resources, and there was nothing to hold any of them against.
    pub unexamined: bool,
}

/// A root module, or one of its workspaces, that `--recursive` found and could not audit.
#[derive(Clone, Debug)]
pub struct SkippedRoot {
    pub name: String,
    pub reason: SkipReason,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SkipReason {
    NeverApplied,
    Unreadable(String),
}

impl SkippedRoot {
    pub fn unreadable(name: String, reason: String) -> Self {
        Self {
            name,
            reason: SkipReason::Unreadable(reason),
        }
    }

    pub fn is_unreadable(&self) -> bool {
        matches!(self.reason, SkipReason::Unreadable(_))
    }
}

/// A plan's true size. `false_changes` of its `changes` have the verdict `false`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct PlanSize {
    pub changes: usize,
    pub false_changes: usize,
    pub hidden_destroys: usize,
}

/// An API that was asked, or a snapshot that stood in for it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Account {
    pub provider: String,
    pub endpoint: String,
    /// The organization, domain or user, where the settings name one.
    pub identity: Option<String>,
}

/// How far one managed instance was audited.
#[derive(Clone, Debug)]
pub struct Coverage {
    pub source: String,
    pub address: Address,
    pub provider: String,
    pub status: Status,
    /// A plan's change of it was judged, whatever its status.
    pub planned: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// Compared with live or a snapshot.
    Checked,
    Offline,
    Unsupported,
    Unreadable(String),
}

/// Something about the run itself: an input that was skipped, a thing that could not be judged.
#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    /// A note or a warning. It never decides the exit code.
    pub severity: Severity,
    pub message: String,
    pub location: Option<Location>,
}

impl Remark {
    pub fn note(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Note,
            message: message.into(),
            location: None,
        }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Warning,
            ..Self::note(message)
        }
    }
}
