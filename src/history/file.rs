//! The file that `tfaudit applied` keeps.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::History;
use crate::error::Result;
use crate::files;

pub const DEFAULT_NAME: &str = ".tfaudit-history.json";
const FORMAT_VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct HistoryFile {
    format_version: u64,
    pub workspaces: BTreeMap<String, History>,
}

impl Default for HistoryFile {
    fn default() -> Self {
        Self {
            format_version: FORMAT_VERSION,
            workspaces: BTreeMap::new(),
        }
    }
}

impl HistoryFile {
    pub fn load(path: &Path) -> Result<Self> {
        const HELP: &str = "restore it from version control or the cache; or delete it, and the next `tfaudit applied` starts anew";
        files::parse_versioned(
            &files::display(path),
            &files::read(path)?,
            ("history", FORMAT_VERSION),
            HELP,
        )
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        files::write(path, files::pretty_json(self).as_bytes())
    }
}
