//! Bytes to text and back, for every file that tfaudit touches.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::memory;

const MOST_BYTES: u64 = 1 << 30;

/// Every file that this process has opened to read, so that no output takes the place of one.
static OPENED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub fn open(path: &Path) -> io::Result<File> {
    let file = File::open(path)?;
    let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
    opened.push(path.to_owned());
    Ok(file)
}

/// Whether this process has read the file, under any of its names.
pub fn was_read(path: &Path) -> bool {
    let Some(wanted) = identity(path) else {
        return false;
    };
    let opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
    opened
        .iter()
        .any(|file| identity(file).as_ref() == Some(&wanted))
}

/// Whether both paths lead to one existing file.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    identity(one).is_some_and(|one| identity(other) == Some(one))
}

#[cfg(unix)]
fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}

pub fn read(path: &Path) -> Result<String> {
    decode(&display(path), &read_bytes(path)?).map(Cow::into_owned)
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let name = display(path);
    let file = open(path).map_err(|cause| unreadable(&name, &cause))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    if size > MOST_BYTES {
        return Err(too_large(&name));
    }
    memory::ensure_room_for_file(&name, size)?;
    read_stream(&name, file, size)
}

pub fn read_stream(name: &str, stream: impl Read, expected_size: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected_size as usize);
    stream
        .take(MOST_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| unreadable(name, &cause))?;
    if bytes.len() as u64 > MOST_BYTES {
        return Err(too_large(name));
    }
    Ok(bytes)
}

/// Text in UTF-8 or, after a byte order mark, UTF-16. Other bytes are refused: replacing them would make `£` equal `€`.
pub fn decode<'b>(name: &str, bytes: &'b [u8]) -> Result<Cow<'b, str>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if !is_malformed {
        return Ok(text);
    }
    let first = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
    let (line, column) = line_and_column(&text, first);
    Err(Error::new(
        name,
        format_args!("is not UTF-8 text, from line {line} column {column}"),
        "save it as UTF-8; in PowerShell, write it with `Out-File -Encoding utf8`",
    ))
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
    attempt().map_err(|cause| unwritable(path, &cause))
}

/// Writes into the file itself, which so keeps its owner, mode and hard links. After a failure it holds `old` again.
pub fn overwrite(path: &Path, old: &[u8], new: &[u8]) -> Result<()> {
    let file = File::options().write(true).open(path);
    let mut file = file.map_err(|cause| unwritable(path, &cause))?;
    // The file is cut last, so that its old contents still fit on a full disk.
    let mut fill = |contents: &[u8]| {
        file.rewind()?;
        file.write_all(contents)?;
        file.set_len(contents.len() as u64)?;
        file.sync_all()
    };
    fill(new).map_err(|cause| {
        _ = fill(old);
        unwritable(path, &cause)
    })
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    Error::new(
        display(path),
        format_args!("cannot be written: {}", cause.kind()),
        "check that it and its folder may be written to",
    )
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

/// Resolves `.` and `..` by the text alone, as Terraform does.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut cleaned = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if cleaned.file_name().is_some() => _ = cleaned.pop(),
            other => cleaned.push(other),
        }
    }
    cleaned
}

/// Code hosts match paths as text, so a module's `../../modules/web` would match no file.
fn without_parent_steps(path: &Path, current: &Path) -> PathBuf {
    if !path.components().any(|step| step == Component::ParentDir) {
        return path.to_owned();
    }
    let mut folded = PathBuf::new();
    for step in current.join(path).components() {
        if step != Component::ParentDir {
            folded.push(step);
            continue;
        }
        // The parent of a link is that of its target.
        if folded.is_symlink() {
            folded = folded.canonicalize().unwrap_or(folded);
        }
        folded.pop();
    }
    folded
}

/// A path as reports show it: with forward slashes and no `..`, and relative to the current folder where it lies below that.
pub fn display(path: &Path) -> String {
    let current = std::env::current_dir().unwrap_or_default();
    let path = without_parent_steps(path, &current);
    let shown = path
        .strip_prefix(current)
        .or_else(|_| path.strip_prefix("."))
        .unwrap_or(&path);
    match shown.to_string_lossy() {
        text if text.is_empty() => ".".to_owned(),
        text => text.replace(std::path::MAIN_SEPARATOR, "/"),
    }
}
