//! `tfaudit explain`.

use clap::Args;

use super::{ExitStatus, output};
use crate::catalog::Catalog;
use crate::error::Result;
use crate::model::Rule;
use crate::report::manual;

const EXAMPLES: &str = "\
Examples:
  tfaudit explain                 the rules, and the types read live
  tfaudit explain hidden-destroy  a rule's cause, severity and remedy";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// As a finding names it
    rule: Option<Rule>,
}

pub fn run(arguments: &Arguments) -> Result<ExitStatus> {
    output::print(&match arguments.rule {
        Some(rule) => manual::rule(rule, output::style()),
        None => manual::index(Catalog::complete()?.providers(), output::style()),
    })?;
    Ok(ExitStatus::Passed)
}
