//! `tfaudit man`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::{Args, Command, ValueHint};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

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
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let mut commands = command.get_subcommands().chain([&command]);
    fs::create_dir_all(folder)
        .and_then(|()| commands.try_for_each(|command| write_page(command, folder)))
        .map_err(|cause| {
            Error::new(
                files::display(folder),
                format_args!("cannot be written: {}", cause.kind()),
                "name a folder that may be written to",
            )
        })?;
    Ok(ExitStatus::Passed)
}

fn write_page(command: &Command, folder: &Path) -> io::Result<()> {
    let release = concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"));
    let manual = Man::new(command.clone().after_help(None::<&str>)).source(release);
    let mut page = Vec::new();
    manual.render(&mut page)?;
    if let Some(after_help) = command.get_after_help() {
        page.extend(sections(&after_help.to_string()).render().bytes());
    }
    fs::write(folder.join(manual.get_filename()), page)
}

/// A section for each paragraph, under its first line. The lines stay as they are, since `man` would join commands.
fn sections(after_help: &str) -> Roff {
    let mut roff = Roff::new();
    for (heading, lines) in after_help
        .split("\n\n")
        .filter_map(|it| it.split_once(":\n"))
    {
        roff.control("SH", [heading.to_uppercase().as_str()]);
        roff.control("nf", []);
        for line in lines.lines() {
            roff.text([roman(line.strip_prefix("  ").unwrap_or(line))]);
        }
        roff.control("fi", []);
    }
    roff
}
