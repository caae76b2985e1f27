//! `tfaudit fix`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::Args;
use indexmap::IndexSet;

use super::common::Common;
use super::{ExitStatus, output};
use crate::audit::Audit;
use crate::error::{Error, Result};
use crate::fix::{Fixer, Patch};
use crate::model::{Remark, Report, Status};
use crate::report::severity_label;
use crate::report::text::{printable, wrap};
use crate::secrets::{SecretLines, Secrets};

const EXAMPLES: &str = "\
Examples:
  tfaudit fix                               show the edits for the current folder
  tfaudit fix --write                       make them
  tfaudit fix --plan plan.json | git apply  the same for any provider's plan

Exit codes:
  0  done, or nothing to do    2  bad usage or input    3  the audit is incomplete";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A state or plan file, `-`, or a Terraform folder [default: the current folder]
    #[arg(value_name = "STATE")]
    path: Option<PathBuf>,
    /// Edit the files, in place of printing a patch
    #[arg(long)]
    write: bool,
    /// Fix only these resources or modules; `*` matches anything
    #[arg(long, value_name = "PATTERN")]
    target: Vec<String>,
    #[command(flatten)]
    common: Common,
}

pub fn run(arguments: &Arguments) -> Result<ExitStatus> {
    let options = arguments
        .common
        .options(arguments.path.as_slice(), &arguments.target)?;
    let root_modules = options.inputs.load(&options.environment)?;
    match root_modules.as_slice() {
        [only] if only.configuration.is_some() => {}
        [only] => {
            let help = "name the folder of its .tf files with --config-dir";
            return Err(Error::new(
                &only.source.name,
                "has no configuration to edit",
                help,
            ));
        }
        _ => {
            return Err(Error::new(
                "--plan",
                "was not made from this state",
                "plan again, or give the plan alone",
            ));
        }
    }
    let audit = Audit::of(root_modules, &options)?;
    let modules = audit.modules();
    let secrets = Secrets::new(&modules, &audit.live.credentials);
    let (module, mut report) = (
        &modules[0],
        audit.report(&audit.changes(&modules), &secrets),
    );
    let findings = std::mem::take(&mut report.findings);
    let fixes = Fixer::new(
        &audit,
        module.root_module,
        &audit.live.live_instances[0],
        &secrets,
    )
    .run(module, findings);

    let rewrites = fixes.rewrites(module.root_module)?;
    if arguments.write {
        rewrites.iter().try_for_each(|rewrite| rewrite.write())?;
    } else if !rewrites.is_empty() {
        let patch = Patch::of(&rewrites, &SecretLines::new(module, &secrets));
        output::print(&if io::stdout().is_terminal() {
            for_terminal(&patch.text)
        } else {
            patch.text
        })?;
        report
            .remarks
            .extend(patch.notes.into_iter().map(Remark::warning));
    }
    if module.root_module.plan.is_some() && !rewrites.is_empty() {
        report.remarks.push(Remark::note(
            "the plan does not have these edits; plan again before you apply",
        ));
    }

    let paragraphs = fixes
        .reasons(arguments.write)
        .into_iter()
        .chain(caveats(&report));
    let paragraphs = paragraphs.chain([(fixes.tally(arguments.write), String::new())]);
    output::tell(
        &paragraphs
            .map(|(heading, body)| paragraph(&heading, &secrets.scrub(&body)))
            .collect::<String>(),
    );
    Ok(if report.incomplete().is_some() {
        ExitStatus::Incomplete
    } else {
        ExitStatus::Passed
    })
}

/// What the audit could not see, so that "nothing to edit" does not pass for "clean".
fn caveats(report: &Report) -> impl Iterator<Item = (String, String)> {
    let remarks = report.remarks.iter().map(
        |Remark {
             severity,
             message,
             location,
         }| {
            let place = location
                .as_ref()
                .map(|it| format!("{}:{}: ", it.file, it.line))
                .unwrap_or_default();
            (
                format!("{}: {place}{message}", severity_label(*severity)),
                String::new(),
            )
        },
    );
    let reasons = report
        .resources
        .iter()
        .filter_map(|resource| match &resource.status {
            Status::Unreadable(reason) => Some(reason.as_str()),
            _ => None,
        });
    let reasons = Vec::from_iter(reasons.collect::<IndexSet<_>>().into_iter().take(5)).join("\n");
    remarks.chain(
        report
            .incomplete()
            .map(|why| (format!("incomplete: {why}"), reasons)),
    )
}

fn paragraph(heading: &str, body: &str) -> String {
    let body = wrap(body, output::PLAIN.width)
        .into_iter()
        .map(|line| format!("  {line}"));
    wrap(heading, usize::MAX)
        .into_iter()
        .chain(body)
        .map(|line| line + "\n")
        .collect()
}

/// A file may hold escapes that a patch must keep and a terminal must not get.
fn for_terminal(patch: &str) -> String {
    patch
        .lines()
        .map(|line| {
            line.split('\t')
                .map(printable)
                .collect::<Vec<_>>()
                .join("\t")
                + "\n"
        })
        .collect()
}
