//! Bytes to text and back, for every file that tfaudit touches.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

const MOST_BYTES: u64 = 1 << 30;

pub fn read(path: &Path) -> Result<String> {
    let name = display(path);
    let file = File::open(path).map_err(|cause| unreadable(&name, &cause))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    if size > MOST_BYTES {
        Err(too_large(&name))
    } else {
        read_stream(&name, file, size)
    }
}

/// Text in UTF-8 or, after a byte order mark, UTF-16.
pub fn read_stream(name: &str, stream: impl Read, expected_size: u64) -> Result<String> {
    let mut bytes = Vec::with_capacity(expected_size as usize);
    stream
        .take(MOST_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| unreadable(name, &cause))?;
    if bytes.len() as u64 > MOST_BYTES {
        return Err(too_large(name));
    }
    Ok(Cow::into_owned(encoding_rs::UTF_8.decode(&bytes).0))
}

fn unreadable(name: &str, cause: &io::Error) -> Error {
    Error::new(
        name,
        format_args!("cannot be read: {cause}"),
        "check the path and its permissions",
    )
}

fn too_large(name: &str) -> Error {
    Error::new(
        name,
        "is larger than the limit of 1 GiB",
        "check that this is the right file, or split the state",
    )
}

/// Parses TOML, and names the line of a mistake.
pub fn parse_toml<T: DeserializeOwned>(name: &str, text: &str, help: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let (line, column) = line_and_column(text, error.span().map_or(0, |span| span.start));
        Error::new(
            format_args!("{name}:{line}:{column}"),
            error.message(),
            help,
        )
    })
}

/// Parses JSON that tfaudit wrote: a file of one kind, in a format no later than the newest that this release knows.
pub fn parse_versioned<T: DeserializeOwned>(
    name: &str,
    text: &str,
    (kind, newest): (&str, u64),
    help: &str,
) -> Result<T> {
    #[derive(Deserialize)]
    struct Header {
        format_version: u64,
    }
    // The parser's own message would quote the file, which may be a state given by mistake.
    let malformed = |error: serde_json::Error| {
        let place = format!("{name}:{}:{}", error.line(), error.column().max(1));
        Error::new(place, format_args!("is not a tfaudit {kind}"), help)
    };
    let Header { format_version } = serde_json::from_str(text).map_err(malformed)?;
    if format_version > newest {
        let cause =
            format!("is a {kind} of format {format_version}, and this tfaudit reads {newest}");
        return Err(Error::new(name, cause, "upgrade tfaudit"));
    }
    serde_json::from_str(text).map_err(malformed)
}

pub fn pretty_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("our files have only text for keys") + "\n"
}

/// Both from 1; the column counts characters.
pub fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    let line_start = before.rfind('\n').map_or(0, |end| end + 1);
    (
        before.matches('\n').count() + 1,
        before[line_start..].chars().count() + 1,
    )
}

/// Replaces the file whole or not at all. A link is followed, and a device or pipe is simply written to.
pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
    let attempt = || -> io::Result<()> {
        let existing = fs::metadata(path).ok();
        if is_stream(path) {
            return File::options().append(true).open(path)?.write_all(contents);
        }
        let target = if existing.is_some() {
            path.canonicalize()?
        } else {
            std::path::absolute(path)?
        };
        let folder = target.parent().unwrap_or(&target);
        // A file made by `File::create_new` gets the usual permissions, where a temporary one is private.
        let mut draft = tempfile::Builder::new()
            .prefix(".tfaudit")
            .make_in(folder, |path| File::create_new(path))?;
        if let Some(metadata) = existing {
            draft.as_file().set_permissions(metadata.permissions())?;
        }
        draft.write_all(contents)?;
        draft
            .persist(&target)
            .map(drop)
            .map_err(|failure| failure.error)
    };
    attempt().map_err(|cause| {
        let cause = format!("cannot be written: {}", cause.kind());
        Error::new(
            display(path),
            cause,
            "check that its folder exists and may be written to",
        )
    })
}

/// A device or a pipe. `/dev/stdout` counts even where it leads to a file, which is then a log that must be kept.
pub fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd"]
        .iter()
        .any(|stream| path.starts_with(stream))
        || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

/// A folder's path without links. An empty path, the parent of a bare file name, is the current folder.
pub fn real_folder(folder: &Path) -> Option<PathBuf> {
    Path::new(".").join(folder).canonicalize().ok()
}

/// A path as reports show it: with forward slashes, and relative to the current folder where it lies below that.
pub fn display(path: &Path) -> String {
    let current = std::env::current_dir().unwrap_or_default();
    let shown = path
        .strip_prefix(current)
        .or_else(|_| path.strip_prefix("."))
        .unwrap_or(path);
    match shown.to_string_lossy() {
        text if text.is_empty() => ".".to_owned(),
        text => text.replace(std::path::MAIN_SEPARATOR, "/"),
    }
}
