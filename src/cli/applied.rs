//! `tfaudit applied`.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use foldhash::HashMap;

use super::output_files::{self, OutputFile};
use super::{ExitStatus, common, output};
use crate::audit::{self, Audit, HistoryOptions, LiveSource, Options};
use crate::error::{Error, Result};
use crate::files;
use crate::history::{HistoryFile, SECRET};
use crate::model::Value;
use crate::phrase::count;
use crate::predict::Instance;
use crate::report::text::printable;
use crate::secrets::Secrets;
use crate::terraform::Inputs;

const EXAMPLES: &str = "\
Examples:
  tfaudit applied plan.bin      after `terraform apply plan.bin`
  tfaudit applied plan.json --history h.json
                                keep the file elsewhere";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The plan that was applied: saved, as `terraform show -json` prints it, or `-`
    plan: PathBuf,
    /// The file to keep [default: .tfaudit-history.json, beside the .tf files]
    #[arg(long, value_name = "FILE")]
    history: Option<PathBuf>,
    /// The program that shows a saved plan [default: terraform or tofu]
    #[arg(long, value_name = "PROGRAM", value_hint = ValueHint::CommandName)]
    tf_binary: Option<PathBuf>,
    /// In place of the nearest .tfaudit.toml, whose catalogues may name secrets
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<ExitStatus> {
    let audit = Audit::gather(&arguments.options())?;
    let modules = audit.modules();
    let root_module = modules[0].root_module;
    let name = &root_module.source.name;
    let Some(plan) = &root_module.plan else {
        return Err(Error::new(
            name,
            "is not a plan",
            "give the plan that was applied",
        ));
    };
    audit::refuse_errored(name, plan)?;

    let path = arguments
        .history
        .clone()
        .unwrap_or_else(|| audit::default_history_file(root_module));
    output_files::vet(&[OutputFile {
        path: &path,
        earlier_version: Some(&path),
    }])?;
    let mut file = if path.exists() {
        HistoryFile::load(&path)?
    } else {
        HistoryFile::default()
    };
    let history = file
        .workspaces
        .entry(root_module.working_dir.workspace.clone())
        .or_default();
    if history.is_ahead_of(plan) {
        let cause = format!(
            "is older than a plan that {} already holds",
            files::display(&path)
        );
        return Err(Error::new(
            name,
            cause,
            "note plans in the order in which they were applied",
        ));
    }

    let secrets = Secrets::new(&modules, &audit.live.credentials);
    let instances: HashMap<_, _> = modules[0]
        .instances
        .iter()
        .map(|it| (it.address(), it))
        .collect();
    let file_name = arguments
        .plan
        .file_name()
        .map_or(name.into(), |it| it.to_string_lossy());
    history.add(
        &secrets.scrub(&file_name),
        plan,
        |address, change| match instances.get(address) {
            Some(instance) => without_secrets(instance, &change.planned, &secrets),
            None => Value::Null,
        },
    );
    let objects = count(history.len(), "object");
    file.save(&path)?;
    output::tell(&format!(
        "{} now holds {objects}\n",
        printable(&files::display(&path))
    ));
    Ok(ExitStatus::Passed)
}

impl Arguments {
    fn options(&self) -> Options {
        Options {
            inputs: Inputs {
                plan: Some(self.plan.clone()),
                tf_binary: self.tf_binary.clone(),
                ..Inputs::default()
            },
            live: LiveSource::Offline,
            history: HistoryOptions {
                is_off: true,
                ..HistoryOptions::default()
            },
            targets: Vec::new(),
            unmanaged: false,
            settings: self.settings.clone(),
            environment: common::environment(),
        }
    }
}

fn without_secrets(instance: &Instance<'_>, planned: &Value, secrets: &Secrets<'_>) -> Value {
    let sensitive = instance.change.iter().flat_map(|change| &change.sensitive);
    // A report shows `true` whatever its marks, but a digest of it would be one of a secret.
    let marked_flags: Vec<_> = sensitive
        .filter(|path| *planned.at(path) == Value::Bool(true))
        .collect();
    Value::object(planned.entries().map(|(name, value)| {
        if marked_flags.iter().any(|path| path.root() == name) {
            return (name, SECRET.into());
        }
        (
            name,
            secrets.replace(instance, &name.into(), value, &|_| SECRET.into()),
        )
    }))
}
