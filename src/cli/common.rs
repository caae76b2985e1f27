//! The options that say what to read and whom to ask, which `check`, `show` and `fix` share.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgMatches, Args, Command, FromArgMatches, ValueHint};
use semver::Version;

use crate::audit::{HistoryOptions, LiveSource, Options};
use crate::error::{Error, Result};
use crate::providers;
use crate::terraform::config::{Assignment, VariableOptions};
use crate::terraform::{ConfigChoice, Inputs};

#[derive(Args)]
pub struct Common {
    /// A saved plan, the output of `terraform show -json`, or `-`. Without a STATE, the state inside it is used
    #[arg(long, value_name = "FILE", help_heading = "Inputs")]
    plan: Option<PathBuf>,
    /// A plan that was applied before, to find what comes back; repeat it, oldest first
    #[arg(long, value_name = "PLAN", help_heading = "Inputs")]
    applied: Vec<PathBuf>,
    /// What `tfaudit applied` has kept [default: .tfaudit-history.json]
    #[arg(long, value_name = "FILE", help_heading = "Inputs")]
    history: Option<PathBuf>,
    /// Where the .tf files are [default: beside the state or plan]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Inputs")]
    config_dir: Option<PathBuf>,
    /// Read no .tf files
    #[arg(long, conflicts_with = "config_dir", help_heading = "Inputs")]
    no_config: bool,
    #[command(flatten)]
    variables: Variables,
    /// The version of a provider, where no lock file tells
    #[arg(long, value_name = "NAME=VERSION", value_parser = provider_version, help_heading = "Inputs")]
    provider_version: Vec<(String, Version)>,
    /// The program that pulls a remote state and shows a saved plan [default: terraform or tofu]
    #[arg(long, value_name = "PROGRAM", value_hint = ValueHint::CommandName, help_heading = "Inputs")]
    tf_binary: Option<PathBuf>,
    /// In place of the nearest .tfaudit.toml
    #[arg(long, value_name = "FILE", help_heading = "Inputs")]
    settings: Option<PathBuf>,

    /// Make no request at all
    #[arg(long, help_heading = "Live APIs")]
    offline: bool,
    /// Audit against a snapshot that --record saved, in place of the APIs
    #[arg(long, value_name = "FILE", help_heading = "Live APIs")]
    replay: Option<PathBuf>,
    /// Stop asking after this long, such as 90s or 5m; what is left counts as unreadable
    #[arg(long, value_name = "DURATION", value_parser = duration, help_heading = "Live APIs")]
    timeout: Option<Duration>,
    /// Trust these certificates (PEM) too
    #[arg(long, value_name = "FILE", help_heading = "Live APIs")]
    ca_cert: Option<PathBuf>,
}

impl Common {
    pub fn options(&self, paths: &[PathBuf], targets: &[String]) -> Result<Options> {
        let config = match &self.config_dir {
            Some(folder) => ConfigChoice::At(folder.clone()),
            None if self.no_config => ConfigChoice::Without,
            None => ConfigChoice::Beside,
        };
        let inputs = Inputs {
            paths: paths.to_vec(),
            plan: self.plan.clone(),
            recursive: false,
            config,
            variables: self.variables.options()?,
            provider_versions: self.provider_version.iter().cloned().collect(),
            tf_binary: self.tf_binary.clone(),
        };
        let live = match &self.replay {
            Some(snapshot) => LiveSource::Replay(snapshot.clone()),
            None if self.offline => LiveSource::Offline,
            None => LiveSource::Apis(providers::Options {
                timeout: self.timeout,
                ca_cert: self.ca_cert.clone(),
            }),
        };
        Ok(Options {
            inputs,
            live,
            history: HistoryOptions {
                applied: self.applied.clone(),
                file: self.history.clone(),
                is_off: false,
            },
            targets: targets
                .iter()
                .map(|target| target.as_str().into())
                .collect(),
            unmanaged: false,
            settings: self.settings.clone(),
            environment: environment(),
        })
    }
}

/// The variables that are text.
pub fn environment() -> providers::Environment {
    let text =
        |(name, value): (OsString, OsString)| name.into_string().ok().zip(value.into_string().ok());
    env::vars_os().filter_map(text).collect()
}

/// `--var` and `--var-file` in the order given, since the later one wins.
struct Variables(Vec<Given>);

enum Given {
    Var(String),
    File(PathBuf),
}

#[derive(Args)]
struct VariableFlags {
    /// Set a variable, as for Terraform
    #[arg(long, value_name = "NAME=VALUE", help_heading = "Inputs")]
    var: Vec<String>,
    /// Set variables from a file, as for Terraform
    #[arg(long, value_name = "FILE", help_heading = "Inputs")]
    var_file: Vec<PathBuf>,
}

impl Variables {
    /// Not left to clap, whose error would repeat the value.
    fn options(&self) -> Result<VariableOptions> {
        let assignment = |given: &Given| match given {
            Given::File(path) => Ok(Assignment::File(path.clone())),
            Given::Var(text) => match text.split_once('=') {
                Some((name, text)) => Ok(Assignment::Var {
                    name: name.to_owned(),
                    text: text.to_owned(),
                }),
                None => Err(Error::new(
                    "--var",
                    "has no `=`",
                    "write it as --var NAME=VALUE",
                )),
            },
        };
        Ok(VariableOptions {
            assignments: self.0.iter().map(assignment).collect::<Result<_>>()?,
        })
    }
}

impl FromArgMatches for Variables {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let VariableFlags { var, var_file } = VariableFlags::from_arg_matches(matches)?;
        let positions = |flag| matches.indices_of(flag).into_iter().flatten();
        let vars = positions("var").zip(var.into_iter().map(Given::Var));
        let mut all: Vec<_> = vars
            .chain(positions("var_file").zip(var_file.into_iter().map(Given::File)))
            .collect();
        all.sort_by_key(|(position, _)| *position);
        Ok(Self(all.into_iter().map(|(_, given)| given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|updated| *self = updated)
    }
}

impl Args for Variables {
    fn augment_args(command: Command) -> Command {
        VariableFlags::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        VariableFlags::augment_args_for_update(command)
    }
}

fn provider_version(text: &str) -> Result<(String, Version), String> {
    let (source, version) = text
        .split_once('=')
        .ok_or("write it as NAME=VERSION, such as digitalocean=1.12.0")?;
    let version = Version::parse(version.trim_start_matches('v'))
        .map_err(|_| "a version has three parts, as in 1.12.0")?;
    Ok((
        source.rsplit('/').next().unwrap_or(source).to_owned(),
        version,
    ))
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let spelt = || text.parse::<jiff::SignedDuration>().ok()?.try_into().ok();
    seconds
        .or_else(spelt)
        .filter(|length| !length.is_zero())
        .ok_or("give seconds, or a length such as 90s or 5m")
}
