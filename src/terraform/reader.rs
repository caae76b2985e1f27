//! Reads one file, state or configuration, through Terraform where only it can.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use super::backend::Backend;
use super::command::Terraform;
use super::config::Configuration;
use super::document::{Contents, Document, Named, Opaque};
use super::folder::{Folder, is_configuration};
use super::{Plan, State};
use crate::error::{Error, Result};
use crate::files;
use crate::phrase::place;

pub const STDIN: &str = "-";

/// A folder, and whether OpenTofu reads it.
type ConfigurationKey = (PathBuf, bool);

pub(super) struct Reader<'a> {
    tf_binary: Option<&'a Path>,
    /// Each is parsed once, however many states or workspaces it has.
    configurations: Mutex<HashMap<ConfigurationKey, Arc<OnceLock<Configuration>>>>,
}

impl<'a> Reader<'a> {
    pub fn new(tf_binary: Option<&'a Path>) -> Self {
        Self {
            tf_binary,
            configurations: Mutex::default(),
        }
    }

    pub fn terraform<'f>(&self, folder: &'f Folder) -> Terraform<'f> {
        Terraform::new(self.tf_binary, folder)
    }

    /// `opentofu` is true where the state shows that; the folder may show it too.
    pub fn configuration(&self, folder: &Folder, opentofu: bool) -> Configuration {
        let opentofu = opentofu || folder.is_opentofu();
        let cell = {
            let mut all = self
                .configurations
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            Arc::clone(all.entry((folder.path.clone(), opentofu)).or_default())
        };
        cell.get_or_init(|| Configuration::load(folder, opentofu))
            .in_workspace(&folder.workspace)
    }

    /// A state or a plan. Terraform, where it is needed, runs in `folder`.
    pub fn file(&self, path: &Path, folder: &Folder) -> Result<Named<Document>> {
        let name = files::display(path);
        if is_configuration(path) {
            let cause = "is a configuration file, not a state or a plan";
            return Err(Error::new(name, cause, "name its folder instead"));
        }
        let document = if is_stdin(path) {
            standard_input(folder)?
        } else {
            match Contents::parse(&name, &files::read_bytes(path)?)? {
                Contents::Clear(document) => document,
                Contents::Opaque(opaque) => {
                    Document::parse(&name, &self.open(path, opaque, folder)?)?
                }
            }
        };
        Ok(Named { name, document })
    }

    /// The JSON that the program which wrote the file prints for it.
    fn open(&self, path: &Path, opaque: Opaque, folder: &Folder) -> Result<Vec<u8>> {
        let (what, help) = opaque.refusal();
        let refuse = |cause: &str| Error::new(files::display(path), cause, help);
        let opened = match opaque {
            _ if !path.is_file() => return Err(refuse(what)),
            Opaque::SavedPlan => return self.terraform(folder).show(path),
            Opaque::CloudPlan => self.terraform(folder).show(path),
            Opaque::Encrypted => {
                let tofu = Terraform::for_encrypted(self.tf_binary, folder);
                let backend = self.backend(folder, Some(folder));
                let own_state = backend
                    .local()
                    .map(|local| local.state_file(&folder.path, &folder.workspace));
                // A pull needs no providers, and keeps the aliases that `show` drops.
                if own_state.is_some_and(|state| files::is_same_file(&state, path)) {
                    tofu.pull_state()
                } else {
                    tofu.show(path)
                }
            }
        };
        opened.map_err(|error| refuse(&format!("{what}, and {}", error.cause)))
    }

    pub fn plan(&self, path: &Path, folder: &Folder) -> Result<Named<Plan>> {
        let Named { name, document } = self.file(path, folder)?;
        match document {
            Document::Plan(plan) => Ok(Named {
                name,
                document: *plan,
            }),
            Document::State(_) => Err(not_a_plan(&name)),
        }
    }

    /// The backend that `init` set up in `folder`, or else the one that the configuration in `declared_in` names.
    /// A remote one wins, since a local state beside it is stale.
    pub fn backend(&self, folder: &Folder, declared_in: Option<&Folder>) -> Backend {
        let declared =
            || declared_in.map(|folder| self.configuration(folder, false).backend().clone());
        match folder.initialised_backend() {
            Some(local @ Backend::Local(_)) => declared()
                .filter(|backend| backend.local().is_none())
                .unwrap_or(local),
            Some(remote) => remote,
            None if folder.needs_terragrunt() => Backend::Remote {
                has_workspaces: false,
            },
            None => declared().unwrap_or_default(),
        }
    }

    /// The state of the folder's workspace. Before the first apply there is none.
    pub fn state(&self, folder: &Folder, backend: &Backend) -> Result<Option<Named<Document>>> {
        if let Some(local) = backend.local() {
            let file = local.state_file(&folder.path, &folder.workspace);
            let is_absent = file
                .symlink_metadata()
                .is_err_and(|error| error.kind() == io::ErrorKind::NotFound);
            return (!is_absent).then(|| self.file(&file, folder)).transpose();
        }
        let pulled = self.terraform(folder).pull_state()?;
        if pulled.trim_ascii().is_empty() {
            return Ok(None);
        }
        let name = files::display(&folder.path);
        let document = Document::parse(&format!("the state of {}", place(&name)), &pulled)?;
        Ok((!is_placeholder(&document)).then_some(Named { name, document }))
    }
}

fn standard_input(folder: &Folder) -> Result<Document> {
    const NAME: &str = "standard input";
    let document = Document::parse(NAME, &files::read_stream(NAME, io::stdin().lock(), 0)?)?;
    // Nobody would look at what a pull that found nothing sends down a pipe.
    if is_placeholder(&document) {
        return Err(no_state(NAME, folder));
    }
    Ok(document)
}

fn is_placeholder(document: &Document) -> bool {
    matches!(
        document,
        Document::State(State {
            placeholder: true,
            ..
        })
    )
}

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new(STDIN)
}

pub fn no_state(name: &str, folder: &Folder) -> Error {
    Error::new(
        name,
        format_args!("holds no state (workspace \"{}\")", folder.workspace),
        "check the folder and `terraform workspace show`; before the first apply, give a plan with --plan",
    )
}

pub fn not_a_plan(name: &str) -> Error {
    Error::new(
        name,
        "is a state, and --plan takes a plan",
        "run `terraform plan -out plan.bin`, then `terraform show -json plan.bin`",
    )
}
