//! Bad usage or input: all that ends a run with exit code 2.

use std::fmt::Display;

/// Names the file, the cause and the way out. It never quotes a state, plan or configuration, which hold secrets.
#[derive(Debug, thiserror::Error, miette::Diagnostic)]
#[error("{subject}: {cause}")]
#[diagnostic(help("{help}"))]
pub struct Error {
    /// A file, perhaps with `:line:column`, or an option.
    pub subject: String,
    pub cause: String,
    pub help: String,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn new(subject: impl Display, cause: impl Display, help: impl Display) -> Self {
        Self {
            subject: subject.to_string(),
            cause: cause.to_string(),
            help: help.to_string(),
        }
    }
}
