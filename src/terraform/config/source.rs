//! Finds and reads the files of one folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use super::Problem;
use crate::files;

/// Decoded files, by the paths that spans hold.
pub type Texts = BTreeMap<Arc<Path>, Arc<str>>;

pub const MOST_FILE_BYTES: u64 = 16 << 20;

/// The names in a folder, in order, without those that Terraform skips.
pub fn names(folder: &Path) -> io::Result<BTreeSet<String>> {
    let entries = fs::read_dir(Path::new(".").join(folder))?;
    let names = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    Ok(names.filter(|name| !name.starts_with('.')).collect())
}

/// The stem of a configuration file's name, and whether the file is for OpenTofu alone.
pub fn classify(name: &str) -> Option<(&str, bool)> {
    let (stem, extension) = name
        .strip_suffix(".json")
        .unwrap_or(name)
        .rsplit_once('.')?;
    matches!(extension, "tf" | "tofu").then_some((stem, extension == "tofu"))
}

pub fn is_override(name: &str) -> bool {
    classify(name).is_some_and(|(stem, _)| stem == "override" || stem.ends_with("_override"))
}

pub fn is_json(file: &Path) -> bool {
    file.extension()
        .is_some_and(|extension| extension == "json")
}

/// The names of a module's files, in the order of loading.
pub fn configuration_files(folder: &Path, opentofu: bool) -> io::Result<Vec<String>> {
    let mut names = names(folder)?;
    names.retain(|name| classify(name).is_some() && !folder.join(name).is_dir());
    let reads_tofu = opentofu
        || names
            .iter()
            .filter_map(|name| classify(name))
            .all(|(_, is_tofu)| is_tofu);
    let is_read = |name: &&String| match classify(name) {
        Some((stem, false)) => {
            let suffix = if name.ends_with(".json") { ".json" } else { "" };
            !(reads_tofu && names.contains(&format!("{stem}.tofu{suffix}")))
        }
        _ => reads_tofu,
    };
    let mut read: Vec<_> = names.iter().filter(is_read).cloned().collect();
    read.sort_by_key(|name| is_override(name));
    Ok(read)
}

pub fn read(file: &Arc<Path>) -> Result<Arc<str>, Problem> {
    if fs::metadata(file).is_ok_and(|metadata| metadata.len() > MOST_FILE_BYTES) {
        return Err(Problem::at(file, 0, "is larger than the limit of 16 MiB"));
    }
    let bytes = files::read_bytes(file).map_err(|error| Problem::at(file, 0, error.cause))?;
    // Terraform takes any bytes in a comment, and only UTF-8 in a string.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed && text.lines().any(has_malformed_string) {
        return Err(Problem::at(file, 0, "is not UTF-8 text; save it as UTF-8"));
    }
    Ok(text.into())
}

fn has_malformed_string(line: &str) -> bool {
    for (index, part) in line.split('"').enumerate() {
        let is_quoted = index % 2 == 1;
        if is_quoted && part.contains(char::REPLACEMENT_CHARACTER) {
            return true;
        }
        if !is_quoted && ["#", "//", "/*"].iter().any(|mark| part.contains(mark)) {
            break;
        }
    }
    false
}

/// As [`read`], for a file that nobody named: a pipe or a device might never end.
pub fn read_found(file: &Arc<Path>) -> Result<Arc<str>, Problem> {
    match fs::metadata(file) {
        Ok(metadata) if !metadata.is_file() => Err(Problem::at(file, 0, "is not a regular file")),
        _ => read(file),
    }
}

/// All that could be a name, whether or not the text parses.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c))
        .filter(|word| !word.is_empty())
}
