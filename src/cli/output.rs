//! Standard output and standard error.

use std::io::{self, ErrorKind, Write};

use anstream::{AutoStream, ColorChoice};

use crate::error::{Error, Result};
use crate::report::{self, Style};

const WIDTH: usize = 110;
pub const PLAIN: Style = Style {
    color: false,
    width: WIDTH,
};

/// How text for standard output should look: in colour only on a terminal, unless the environment says otherwise.
pub fn style() -> Style {
    let of_terminal =
        || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
    let width = std::env::var("COLUMNS")
        .ok()
        .and_then(|columns| columns.parse().ok())
        .or_else(of_terminal);
    Style {
        color: AutoStream::choice(&io::stdout()) != ColorChoice::Never,
        width: width.unwrap_or(WIDTH),
    }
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

/// Writes to standard error. If that fails, there is nobody left to tell.
pub fn tell(text: &str) {
    _ = AutoStream::always(io::stderr().lock()).write_all(text.as_bytes());
}

pub fn complain(error: &Error) {
    tell(&report::render_error(
        error,
        Style {
            color: AutoStream::choice(&io::stderr()) != ColorChoice::Never,
            ..PLAIN
        },
    ));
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
        .with_writer(io::stderr);
    lines.log_internal_errors(false).finish().with(ours).init();
}
