//! Standard output and standard error.

use std::io::{self, ErrorKind, Write};

use anstream::{AutoStream, ColorChoice};
use terminal_size::{Height, Width, terminal_size_of};

use crate::error::{Error, Result};
use crate::report::{self, Style};
use crate::secrets;

pub const PLAIN: Style = Style {
    color: false,
    width: Style::LOG,
};

/// How text for standard output should look: in colour only on a terminal, unless the environment says otherwise.
pub fn style() -> Style {
    Style {
        color: AutoStream::choice(&io::stdout()) != ColorChoice::Never,
        width: width(terminal_size_of(io::stdout())),
    }
}

fn error_style() -> Style {
    Style {
        color: AutoStream::choice(&io::stderr()) != ColorChoice::Never,
        width: width(terminal_size_of(io::stderr())),
    }
}

fn width(terminal: Option<(Width, Height)>) -> usize {
    let asked = std::env::var("COLUMNS").ok();
    asked
        .and_then(|columns| columns.parse().ok())
        .or(terminal.map(|(width, _)| width.0.into()))
        .unwrap_or(Style::LOG)
}

/// A reader that has left, as `head` does, is no error.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = AutoStream::always(io::stdout().lock());
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::new(
            "standard output",
            format_args!("cannot be written: {cause}"),
            "check the space on the disk",
        )),
        _ => Ok(()),
    }
}

/// Writes printable lines to standard error, wrapped to its width.
pub fn tell(text: &str) {
    write_to_stderr(&report::render_message(text, error_style()));
}

pub fn complain(error: &Error) {
    let [subject, cause, help] =
        [&error.subject, &error.cause, &error.help].map(|it| secrets::scrub(it));
    write_to_stderr(&report::render_error(
        &Error::new(subject, cause, help),
        error_style(),
    ));
}

/// clap wraps its help, but not its errors, which quote the arguments.
pub fn exit_with_usage(error: &clap::Error) -> ! {
    let (text, width) = (secrets::scrub(&error.to_string()), error_style().width);
    let fits = text.lines().all(|line| line.chars().count() <= width);
    if fits && text == error.to_string() || !error.use_stderr() {
        error.exit();
    }
    let lines: Vec<_> = text.lines().map(report::text::printable).collect();
    tell(&lines.join("\n"));
    std::process::exit(error.exit_code())
}

/// If that fails, there is nobody left to tell.
fn write_to_stderr(text: &str) {
    _ = AutoStream::always(io::stderr().lock()).write_all(text.as_bytes());
}

/// Only our own events, since a library's might quote a header.
pub fn log_requests() {
    use tracing_subscriber::prelude::*;
    let ours = tracing_subscriber::filter::Targets::new()
        .with_target(env!("CARGO_CRATE_NAME"), tracing::Level::INFO);
    let lines = tracing_subscriber::fmt()
        .without_time()
        .with_target(false)
        .with_level(false)
        .with_writer(|| Log);
    lines.log_internal_errors(false).finish().with(ours).init();
}

/// Standard error, without secrets. Each event comes in one write.
struct Log;

impl Write for Log {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        write_to_stderr(&secrets::scrub(&String::from_utf8_lossy(event)));
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
