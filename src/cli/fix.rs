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
use crate::terraform::RootModule;

const MOST_REASONS: usize = 5;
const EXAMPLES: &str = "\
Examples:
  tfaudit fix                   show the edits for the current folder
  tfaudit fix --write           make them
  tfaudit fix --plan plan.json | git apply
                                the same for any provider's plan

Exit codes:
  0  done, or nothing to do
  2  bad usage or input
  3  the audit is incomplete";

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
    require_one_configuration(&root_modules)?;
    let audit = Audit::of(root_modules, &options)?;
    let modules = audit.modules();
    let secrets = Secrets::new(&modules, &audit.live.credentials);
    let module = &modules[0];
    let mut report = audit.report(&audit.changes(&modules), &secrets);
    let fixer = Fixer {
        audit: &audit,
        module,
        live_instances: &audit.live.live_instances[0],
        secrets: &secrets,
    };
    let fixes = fixer.run(std::mem::take(&mut report.findings));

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

    let mut paragraphs = fixes.reasons(arguments.write);
    paragraphs.extend(caveats(&report));
    paragraphs.push((fixes.tally(arguments.write), String::new()));
    let render = |(heading, body): &(String, String)| paragraph(heading, &secrets.scrub(body));
    output::tell(&paragraphs.iter().map(render).collect::<String>());
    Ok(if report.incomplete().is_some() {
        ExitStatus::Incomplete
    } else {
        ExitStatus::Passed
    })
}

fn require_one_configuration(root_modules: &[RootModule]) -> Result<()> {
    match root_modules {
        [only] if only.configuration.is_some() => Ok(()),
        [only] => Err(Error::new(
            &only.source.name,
            "has no configuration to edit",
            "name the folder of its .tf files with --config-dir",
        )),
        _ => Err(Error::new(
            "--plan",
            "was not made from this state",
            "plan again, or give the plan alone",
        )),
    }
}

/// What the audit could not see, so that "nothing to edit" does not pass for "clean".
fn caveats(report: &Report) -> Vec<(String, String)> {
    let mut caveats = Vec::new();
    for remark in &report.remarks {
        let label = severity_label(remark.severity);
        let heading = match &remark.location {
            Some(at) => format!("{label}: {}:{}: {}", at.file, at.line, remark.message),
            None => format!("{label}: {}", remark.message),
        };
        caveats.push((heading, String::new()));
    }
    if let Some(why) = report.incomplete() {
        let mut reasons = IndexSet::new();
        for resource in &report.resources {
            if let Status::Unreadable(reason) = &resource.status {
                reasons.insert(reason.as_str());
            }
        }
        let first = Vec::from_iter(reasons.into_iter().take(MOST_REASONS));
        caveats.push((format!("incomplete: {why}"), first.join("\n")));
    }
    caveats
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
