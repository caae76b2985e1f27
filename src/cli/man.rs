//! `tfaudit man`.

use std::fs;
use std::path::PathBuf;

use clap::{Args, Command, ValueHint};

use super::ExitStatus;
use crate::error::{Error, Result};
use crate::files;

const EXAMPLES: &str = "\
Examples:
  tfaudit man ~/.local/share/man/man1   then `man tfaudit-check` works";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Where the pages go, one for each command
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    folder: PathBuf,
}

pub fn run(Arguments { folder }: &Arguments, command: Command) -> Result<ExitStatus> {
    fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(command, folder))
        .map_err(|cause| {
            Error::new(
                files::display(folder),
                format_args!("cannot be written: {}", cause.kind()),
                "name a folder that may be written to",
            )
        })?;
    Ok(ExitStatus::Passed)
}
