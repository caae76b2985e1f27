//! `tfaudit check`.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use foldhash::HashSet;

use super::common::Common;
use super::output_files::{self, OutputFile};
use super::{ExitStatus, output};
use crate::audit::{self, Audit};
use crate::error::Result;
use crate::files;
use crate::fix;
use crate::model::{Remark, Report, Severity};
use crate::policy::{self, Baseline, FailOn, Resolved, Scope};
use crate::report::{self, Format, Gate};
use crate::secrets::Secrets;
use crate::snapshot::Snapshot;

const EXAMPLES: &str = "\
Examples:
  tfaudit check                 the current folder's state, local or remote
  tfaudit check . --plan plan.bin --fail-on error
                                a gate between plan and apply
  tfaudit check --plan plan.json --offline
                                any provider's plan, with no credentials
  tfaudit check envs/* --report sarif=audit.sarif
                                several folders in one report";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A state or plan file, `-`, or a Terraform folder [default: the current folder]
    #[arg(value_name = "STATE")]
    paths: Vec<PathBuf>,
    /// Audit every root module below the folder, in each workspace; --plan names a file to look for in each
    #[arg(long, conflicts_with = "config_dir", help_heading = "Inputs")]
    recursive: bool,
    #[command(flatten)]
    common: Common,
    /// Save what was seen live, without secrets, for --replay
    #[arg(long, value_name = "FILE", conflicts_with_all = ["offline", "replay"], help_heading = "Live APIs")]
    record: Option<PathBuf>,
    /// Also report live objects that none of the given states holds
    #[arg(long, conflicts_with_all = ["offline", "replay"], help_heading = "Live APIs")]
    unmanaged: bool,

    /// What goes to standard output
    #[arg(
        long,
        value_name = "FORMAT",
        default_value = "human",
        help_heading = "Output"
    )]
    format: Format,
    /// Write the report to a file too
    #[arg(long, value_name = "FORMAT=FILE", value_parser = report_file, help_heading = "Output")]
    report: Vec<(Format, PathBuf)>,

    /// The least severity that gives exit 1 [default: warning]
    #[arg(long, value_name = "SEVERITY", help_heading = "The gate")]
    fail_on: Option<FailOn>,
    /// Do not exit 3 when the audit is incomplete
    #[arg(long, help_heading = "The gate")]
    allow_incomplete: bool,
    /// Take the audit for incomplete if a type of a supported API is not read live
    #[arg(long, help_heading = "The gate")]
    strict: bool,
    /// Make a note of drift that this apply puts right in place
    #[arg(long, help_heading = "The gate")]
    allow_revert: bool,
    /// Audit only these resources or modules; `*` matches anything
    #[arg(long, value_name = "PATTERN", help_heading = "The gate")]
    target: Vec<String>,
    /// Accept the findings that this file holds
    #[arg(long, value_name = "FILE", help_heading = "The gate")]
    baseline: Option<PathBuf>,
    /// Accept today's findings, and save them for --baseline. With that option too, new ones still fail this run
    #[arg(long, value_name = "FILE", help_heading = "The gate")]
    write_baseline: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<ExitStatus> {
    let mut options = arguments
        .common
        .options(&arguments.paths, &arguments.target)?;
    options.unmanaged = arguments.unmanaged;
    options.inputs.recursive = arguments.recursive;
    output_files::vet(&arguments.output_files())?;
    let old_baseline = arguments.old_baseline()?;
    // The process ends with this function, and frees these faster than dropping them would.
    let audit = ManuallyDrop::new(Audit::gather(&options)?);
    let modules = ManuallyDrop::new(audit.modules());
    let changes = ManuallyDrop::new(audit.changes(&modules));
    let secrets = Secrets::new(&modules, &audit.live.credentials);
    let mut report = audit.report(&changes, &secrets);
    if arguments.strict {
        audit::require_live_types(&mut report);
    }
    fix::mark_fixable(&mut report.findings, &modules);

    output_files::vet(&arguments.output_files())?;
    if let Some(path) = &arguments.record {
        let instances = modules.iter().flat_map(|module| module.stored());
        files::write(
            path,
            Snapshot::of(instances, &report.accounts, &secrets)
                .to_json()
                .as_bytes(),
        )?;
    }
    let (new_baseline, mut resolved) = arguments.apply_baselines(old_baseline, &mut report);
    if report.ignored > 0 && !resolved.is_empty() {
        let mut seen = HashSet::default();
        for loaded in &audit.loaded_settings {
            if seen.insert(&loaded.settings.path) {
                policy::drop_ignored(&mut resolved, &loaded.settings);
            }
        }
    }
    // After the baseline, which knows a finding by its severity too.
    if arguments.allow_revert {
        policy::allow_revert(&mut report);
    }

    let fail_on = arguments
        .fail_on
        .unwrap_or_else(|| strictest_setting(&audit));
    let gate = Gate {
        fail_on,
        allow_incomplete: arguments.allow_incomplete,
        resolved: &resolved,
    };
    output::print(&report::render(
        &report,
        arguments.format,
        output::style(),
        gate,
    ))?;
    for (format, path) in &arguments.report {
        files::write(
            path,
            report::render(&report, *format, output::PLAIN, gate).as_bytes(),
        )?;
    }
    // Last, so that a finding is accepted only once it has been reported.
    if let Some((baseline, path)) = new_baseline.zip(arguments.write_baseline.as_ref()) {
        baseline.save(path)?;
    }
    Ok(arguments.verdict(&report, fail_on))
}

impl Arguments {
    /// A baseline that each run rewrites starts empty.
    fn old_baseline(&self) -> Result<Option<Baseline>> {
        match &self.baseline {
            Some(path) if self.baseline == self.write_baseline && !path.exists() => {
                Ok(Some(Baseline::default()))
            }
            path => path.as_deref().map(Baseline::load).transpose(),
        }
    }

    /// Removes the accepted findings. Gives the baseline to write, and the old one's entries that are mended.
    fn apply_baselines(
        &self,
        old: Option<Baseline>,
        report: &mut Report,
    ) -> (Option<Baseline>, Vec<Resolved>) {
        let scope = Scope {
            has_targets: !self.target.is_empty(),
            lists_unmanaged: self.unmanaged,
        };
        let mut new = self.write_baseline.as_ref().map(|_| Baseline::of(report));
        if new.is_some() {
            report.remarks.extend(Baseline::omissions(report));
            if old.is_none() && (report.incomplete().is_some() || scope.has_targets) {
                let message = "this run did not see every resource, so the baseline lacks the findings of the others";
                report.remarks.push(Remark::warning(message));
            }
        }
        let Some(accepting) = old.as_ref().or(new.as_ref()) else {
            return (None, Vec::new());
        };
        let unclaimed = accepting.accept(report, scope);
        if let Some(new) = &mut new {
            new.keep_unexamined(&unclaimed);
        }
        (new, unclaimed.resolved)
    }

    fn verdict(&self, report: &Report, fail_on: FailOn) -> ExitStatus {
        if report
            .findings
            .iter()
            .any(|finding| fail_on.is_met_by(finding.severity))
        {
            ExitStatus::Failed
        } else if report.incomplete().is_some() && !self.allow_incomplete {
            ExitStatus::Incomplete
        } else {
            ExitStatus::Passed
        }
    }

    fn output_files(&self) -> Vec<OutputFile<'_>> {
        let reports = self.report.iter().map(|(_, path)| path);
        let new_files = reports.chain(&self.record).map(|path| OutputFile {
            path,
            earlier_version: None,
        });
        let baseline = self.write_baseline.iter().map(|path| OutputFile {
            path,
            earlier_version: self.baseline.as_deref(),
        });
        new_files.chain(baseline).collect()
    }
}

/// Several root modules may have several settings files.
fn strictest_setting(audit: &Audit) -> FailOn {
    let strictness = |fail_on: &FailOn| {
        [Severity::Error, Severity::Warning, Severity::Note].map(|it| fail_on.is_met_by(it))
    };
    let chosen = audit
        .loaded_settings
        .iter()
        .map(|rules| rules.settings.fail_on.unwrap_or_default());
    chosen.max_by_key(strictness).unwrap_or_default()
}

fn report_file(text: &str) -> Result<(Format, PathBuf), &'static str> {
    let (format, file) = text
        .split_once('=')
        .filter(|(_, file)| !file.is_empty())
        .ok_or("write it as FORMAT=FILE")?;
    let format = Format::from_str(format, true)
        .map_err(|_| "the formats are human, json, markdown, sarif, github, gitlab and junit")?;
    Ok((format, file.into()))
}
