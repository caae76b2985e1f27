//! A Terraform working folder: its workspace, its backend and the provider versions that it selected.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use base64::prelude::{BASE64_STANDARD, Engine};
use md5::{Digest, Md5};
use semver::Version;

use super::backend::{Backend, DEFAULT_WORKSPACE, STATE_FILE, WORKSPACES};
use crate::error::{Error, Result};
use crate::files;
use crate::model::Value;

const LOCK_FILE: &str = ".terraform.lock.hcl";

#[derive(Clone, Debug)]
pub struct Folder {
    pub path: PathBuf,
    pub workspace: String,
}

impl Folder {
    pub fn at(path: &Path) -> Self {
        let path = if path.as_os_str().is_empty() {
            Path::new(".")
        } else {
            path
        };
        let mut folder = Self {
            path: path.to_owned(),
            workspace: DEFAULT_WORKSPACE.to_owned(),
        };
        let selected = env::var("TF_WORKSPACE")
            .ok()
            .filter(|name| !name.is_empty());
        let selected =
            selected.or_else(|| files::read(&folder.data_dir().join("environment")).ok());
        if let Some(name) = selected.filter(|name| !name.trim().is_empty()) {
            name.trim().clone_into(&mut folder.workspace);
        }
        folder
    }

    /// The folder that a state or plan file belongs to. A workspace's state lies two folders below it.
    pub fn beside(file: &Path) -> Self {
        let parent = file.parent().unwrap_or(Path::new(""));
        let workspaces = parent.parent().filter(|above| above.ends_with(WORKSPACES));
        match (workspaces.and_then(Path::parent), parent.file_name()) {
            (Some(root), Some(name)) => Self {
                workspace: name.to_string_lossy().into_owned(),
                ..Self::at(root)
            },
            _ if file.ends_with(STATE_FILE) => Self {
                workspace: DEFAULT_WORKSPACE.to_owned(),
                ..Self::at(parent)
            },
            _ => Self::at(parent),
        }
    }

    /// What a report on many workspaces calls this one: `envs/shop`, or `envs/shop@prod`.
    pub fn name(&self) -> String {
        match self.workspace.as_str() {
            DEFAULT_WORKSPACE => files::display(&self.path),
            workspace => format!("{}@{workspace}", files::display(&self.path)),
        }
    }

    /// Where `init` keeps modules, providers and the backend's settings.
    pub fn data_dir(&self) -> PathBuf {
        let chosen = env::var_os("TF_DATA_DIR").filter(|path| !path.is_empty());
        self.path
            .join(chosen.unwrap_or_else(|| ".terraform".into()))
    }

    /// The backend that `init` has set up, with the settings of `-backend-config`.
    pub fn initialised_backend(&self) -> Option<Backend> {
        let pointer = json_file(&self.data_dir().join(STATE_FILE));
        let mut members = ["backend", "state_store", "remote"]
            .into_iter()
            .map(|name| &pointer[name]);
        let backend = members.find(|member| !member.is_null())?;
        Some(Backend::new(backend["type"].text(), |name| {
            backend["config"][name].as_str()
        }))
    }

    pub fn terragrunt_file(&self) -> Option<PathBuf> {
        let files = ["terragrunt.hcl", "terragrunt.hcl.json"].map(|name| self.path.join(name));
        files.into_iter().find(|file| file.is_file())
    }

    /// Whether Terragrunt keeps the backend's settings elsewhere, so that only it can reach the state.
    pub fn needs_terragrunt(&self) -> bool {
        self.terragrunt_file().is_some()
            && self.initialised_backend().is_none()
            && ![STATE_FILE, WORKSPACES]
                .iter()
                .any(|name| self.path.join(name).exists())
    }

    /// Whether Terraform is run here, by the look of it.
    pub fn is_root_module(&self) -> bool {
        let mut files = fs::read_dir(&self.path).into_iter().flatten().flatten();
        self.path.join(".terraform").is_dir() || files.any(|file| is_configuration(&file.path()))
    }

    /// Of a file that an argument names, as a provider that hashes it would find it.
    pub fn base64_md5(&self, written: &str) -> Option<String> {
        // A pipe or a device might never end.
        let path = Some(self.path.join(written)).filter(|path| path.is_file())?;
        Some(BASE64_STANDARD.encode(Md5::digest(files::read_bytes(&path).ok()?)))
    }

    pub fn is_opentofu(&self) -> bool {
        files::read(&self.path.join(LOCK_FILE)).is_ok_and(|lock| {
            lock.contains("\"tofu init\"") || super::provider_ref::is_opentofu(&lock)
        })
    }

    /// The provider versions that the next run will use, by the last part of their source addresses.
    pub fn selected_versions(&self) -> Result<BTreeMap<String, Version>> {
        let plugins = self.data_dir().join("plugins");
        let lock = self.path.join(LOCK_FILE);
        let mut selected = installed_plugins(&plugins);
        let selections = json_file(&plugins.join("selections.json"));
        selected.extend(
            selections
                .entries()
                .map(|(source, it)| (source.to_owned(), it["version"].text().to_owned())),
        );
        if lock.is_file() {
            selected.extend(locked(&lock)?);
        }
        let named = |(source, version): (String, String)| {
            Some((
                source.rsplit('/').next()?.to_owned(),
                Version::parse(&version).ok()?,
            ))
        };
        Ok(selected.into_iter().filter_map(named).collect())
    }
}

pub fn is_configuration(file: &Path) -> bool {
    [".tf", ".tf.json", ".tofu", ".tofu.json"]
        .iter()
        .any(|ending| file.to_string_lossy().ends_with(ending))
}

/// Null where Terraform has not written the file.
fn json_file(path: &Path) -> Value {
    files::read(path)
        .ok()
        .and_then(|text| serde_json::from_str(&text).ok())
        .unwrap_or_default()
}

fn locked(path: &Path) -> Result<Vec<(String, String)>> {
    let body = hcl_edit::parser::parse_body(&files::read(path)?).map_err(|error| {
        let subject = format!("{}:{}", files::display(path), error.location().line());
        Error::new(
            subject,
            "is not a valid lock file",
            "run `terraform init`, or give --provider-version",
        )
    })?;
    let entry = |block: &hcl_edit::structure::Block| {
        let version = block.body.get_attribute("version")?.value.as_str()?;
        Some((
            block.labels.first()?.as_str().to_owned(),
            version.to_owned(),
        ))
    };
    Ok(body.get_blocks("provider").filter_map(entry).collect())
}

/// Before Terraform 0.13, only the names of the files tell: `linux_amd64/terraform-provider-x_v1.2.3_x4`.
fn installed_plugins(plugins: &Path) -> Vec<(String, String)> {
    let listing = |path: &Path| fs::read_dir(path).into_iter().flatten().flatten();
    let plugin = |file: fs::DirEntry| {
        let file = file.file_name().into_string().ok()?;
        let (name, version) = file.strip_prefix("terraform-provider-")?.split_once("_v")?;
        Some((
            name.to_owned(),
            version
                .split('_')
                .next()?
                .trim_end_matches(".exe")
                .to_owned(),
        ))
    };
    listing(plugins)
        .flat_map(|platform| listing(&platform.path()))
        .filter_map(plugin)
        .collect()
}
