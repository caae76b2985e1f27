//! `tfaudit completions`.

use clap::{Args, Command};
use clap_complete::Shell;

use super::{ExitStatus, output};
use crate::error::Result;

const EXAMPLES: &str = "\
Examples:
  tfaudit completions bash \\
    > ~/.local/share/bash-completion/completions/tfaudit
  tfaudit completions zsh > ~/.zfunc/_tfaudit  # with ~/.zfunc in fpath
  tfaudit completions fish > ~/.config/fish/completions/tfaudit.fish
  tfaudit completions powershell >> $PROFILE";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    shell: Shell,
}

pub fn run(arguments: &Arguments, mut command: Command) -> Result<ExitStatus> {
    // The generator panics if it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(
        arguments.shell,
        &mut command,
        env!("CARGO_BIN_NAME"),
        &mut script,
    );
    output::print(&String::from_utf8_lossy(&script))?;
    Ok(ExitStatus::Passed)
}
