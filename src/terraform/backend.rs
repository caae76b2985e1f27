//! Where a root module keeps its states.

use std::path::{Path, PathBuf};
use std::{fs, io};

pub const DEFAULT_WORKSPACE: &str = "default";
pub const STATE_FILE: &str = "terraform.tfstate";
pub const WORKSPACES: &str = "terraform.tfstate.d";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Backend {
    Local(LocalBackend),
    /// HCP Terraform or Terraform Enterprise, whose workspaces may set variables.
    Cloud,
    /// Only Terraform can fetch the state.
    Remote {
        has_workspaces: bool,
    },
}

/// Both paths are relative to the root module's folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalBackend {
    path: PathBuf,
    workspace_dir: PathBuf,
}

impl Default for Backend {
    fn default() -> Self {
        Self::new("local", |_| None)
    }
}

impl Backend {
    /// From the backend's type and its settings.
    pub fn new<'s>(kind: &str, setting: impl Fn(&str) -> Option<&'s str>) -> Self {
        let path = |name, default| {
            setting(name)
                .filter(|path| !path.is_empty())
                .unwrap_or(default)
                .into()
        };
        match kind {
            "local" => Self::Local(LocalBackend {
                path: path("path", STATE_FILE),
                workspace_dir: path("workspace_dir", WORKSPACES),
            }),
            "cloud" | "remote" => Self::Cloud,
            _ => Self::Remote {
                has_workspaces: kind != "http",
            },
        }
    }

    pub fn local(&self) -> Option<&LocalBackend> {
        match self {
            Self::Local(local) => Some(local),
            Self::Cloud | Self::Remote { .. } => None,
        }
    }
}

impl LocalBackend {
    pub fn state_file(&self, folder: &Path, workspace: &str) -> PathBuf {
        match workspace {
            DEFAULT_WORKSPACE => folder.join(&self.path),
            name => folder.join(&self.workspace_dir).join(name).join(STATE_FILE),
        }
    }

    /// The default workspace, then the others in order.
    pub fn workspaces(&self, folder: &Path) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        let workspace_dir = folder.join(&self.workspace_dir);
        if workspace_dir.is_dir() {
            for entry in fs::read_dir(workspace_dir)? {
                let entry = entry?;
                if entry.path().is_dir() {
                    names.push(entry.file_name().to_string_lossy().into_owned());
                }
            }
        }
        names.retain(|name| name != DEFAULT_WORKSPACE);
        names.sort();
        names.insert(0, DEFAULT_WORKSPACE.to_owned());
        Ok(names)
    }
}
