//! The command line: one file for each subcommand, and one place that maps outcomes to exit codes.

mod applied;
mod check;
mod common;
mod completions;
mod explain;
mod fix;
mod man;
mod output;
mod output_files;
mod show;

use std::convert::Infallible;
use std::process;
use std::thread::{self, JoinHandle};

use clap::{CommandFactory, Parser, Subcommand};

use crate::error::{Error, Result};

/// The evaluator recurses, up to its limit of depth. Only the pages that it touches take memory.
const STACK_BYTES: usize = if cfg!(debug_assertions) {
    256 << 20
} else {
    96 << 20
};

const EXAMPLES: &str = "\
Examples:
  tfaudit check                   audit this folder against the live APIs
  terraform show -json plan.bin | tfaudit check --plan - --offline
                                  gate any plan, with no credentials
  tfaudit show aws_instance.web --plan plan.bin
                                  learn why a resource is replaced
  tfaudit explain hidden-destroy  read about a rule

Exit codes of check:
  0  nothing at or above --fail-on     2  bad usage or input
  1  something at or above it          3  the audit is incomplete";

/// Finds false diffs, real drift and hidden destroys in Terraform state and plans
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, max_term_width = 120)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Log each request with its status and time
    #[arg(short, long, global = true)]
    verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Audit states, plans or Terraform folders
    Check(check::Arguments),
    /// Print the edits that end false diffs and hidden destroys, as a patch
    Fix(fix::Arguments),
    /// Show one resource in all its views, and why it is replaced
    Show(show::Arguments),
    /// Note what an applied plan asked for, so that `check` finds what comes back
    Applied(applied::Arguments),
    /// Explain a rule, or list the rules and the supported types
    Explain(explain::Arguments),
    /// Print a completion script for a shell
    Completions(completions::Arguments),
    /// Write the man pages into a folder
    Man(man::Arguments),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ExitStatus {
    Passed,
    Failed,
    Incomplete,
}

pub fn main() -> ! {
    let cli = Cli::try_parse().unwrap_or_else(|error| output::exit_with_usage(&error));
    if cli.verbose {
        output::log_requests();
    }
    // The process ends on that thread, which is faster than ending the thread first.
    let worker = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(|| exit(run(cli.command)));
    match worker.map(JoinHandle::<Infallible>::join) {
        Ok(Err(panic)) => std::panic::resume_unwind(panic),
        Err(cause) => exit(Err(Error::new(
            "tfaudit",
            format_args!("cannot start: {cause}"),
            "raise the memory limit",
        ))),
    }
}

fn exit(outcome: Result<ExitStatus>) -> ! {
    process::exit(match outcome {
        Ok(ExitStatus::Passed) => 0,
        Ok(ExitStatus::Failed) => 1,
        Err(error) => {
            output::complain(&error);
            2
        }
        Ok(ExitStatus::Incomplete) => 3,
    })
}

fn run(command: Command) -> Result<ExitStatus> {
    match command {
        Command::Check(arguments) => check::run(&arguments),
        Command::Fix(arguments) => fix::run(&arguments),
        Command::Show(arguments) => show::run(&arguments),
        Command::Applied(arguments) => applied::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Completions(arguments) => completions::run(&arguments, Cli::command()),
        Command::Man(arguments) => man::run(&arguments, Cli::command()),
    }
}
