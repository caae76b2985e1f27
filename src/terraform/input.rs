//! From what the user named to the states, plans and configurations that it stands for.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::thread;

use semver::Version;

use super::command::Terraform;
use super::config::{Configuration, VariableOptions, Variables};
use super::document::{Document, Named, holds_saved_plan};
use super::folder::{Folder, is_configuration};
use super::{Plan, RootModule, State};
use crate::error::{Error, Result};
use crate::files;
use crate::model::Remark;
use crate::phrase::place;

const STDIN: &str = "-";
/// The parser recurses.
const PARSER_STACK_BYTES: usize = if cfg!(debug_assertions) {
    64 << 20
} else {
    16 << 20
};

#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// States, plans and folders.
    pub paths: Vec<PathBuf>,
    pub plan: Option<PathBuf>,
    pub config: ConfigChoice,
    pub variables: VariableOptions,
    pub provider_versions: BTreeMap<String, Version>,
    pub tf_binary: Option<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum ConfigChoice {
    #[default]
    Beside,
    At(PathBuf),
    Without,
}

impl Inputs {
    pub fn load(&self, environment: &BTreeMap<String, String>) -> Result<Vec<RootModule>> {
        if self
            .paths
            .iter()
            .chain(&self.plan)
            .filter(|path| is_stdin(path))
            .count()
            > 1
        {
            return Err(Error::new(
                STDIN,
                "standard input can be read only once",
                "give the others as files",
            ));
        }
        match (self.paths.as_slice(), self.plan.as_deref()) {
            ([], None) => self.root_modules(Path::new("."), None, environment),
            ([], Some(plan)) => self.root_modules(plan, Some(plan), environment),
            ([state], plan) => self.root_modules(state, plan, environment),
            (_, Some(_)) => Err(Error::new(
                "--plan",
                "belongs to one state",
                "name several plans as arguments, without --plan",
            )),
            (paths, None) => {
                let mut root_modules = Vec::new();
                for path in paths {
                    root_modules.extend(self.root_modules(path, None, environment)?);
                }
                let mut names = HashSet::new();
                root_modules.retain(|root_module| names.insert(root_module.source.name.clone()));
                Ok(root_modules)
            }
        }
    }

    /// One root module; or two, where the plan was not made from the state.
    fn root_modules(
        &self,
        path: &Path,
        plan: Option<&Path>,
        environment: &BTreeMap<String, String>,
    ) -> Result<Vec<RootModule>> {
        let folder = self.folder_of(path)?;
        let opentofu = folder.is_opentofu();
        let parser = (self.config != ConfigChoice::Without).then(|| {
            let folder = folder.clone();
            let load = move || Configuration::load(&folder, opentofu);
            thread::Builder::new()
                .stack_size(PARSER_STACK_BYTES)
                .spawn(load)
        });
        let parser = parser
            .transpose()
            .map_err(|cause| Error::new("the parser", cause, "raise the memory limit"))?;
        let mut configuration = LazyCell::new(|| {
            parser.map(|parser| {
                parser
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        });

        let plan_alone = plan == Some(path);
        // With --config-dir, Terraform still runs in the folder that was named, which may be a wrapper's.
        let working_dir = if path.is_dir() {
            Folder::at(path)
        } else {
            folder.clone()
        };
        let plan = plan.map(|plan| self.plan(plan, &working_dir)).transpose()?;
        let first = match plan_alone {
            true => None,
            false if path.is_dir() => {
                let is_first_plan = plan
                    .as_ref()
                    .is_some_and(|plan| plan.document.prior.resources.is_empty());
                let declares_backend = || {
                    configuration
                        .as_ref()
                        .is_some_and(Configuration::has_backend)
                };
                self.state_of(&working_dir, declares_backend, is_first_plan)?
            }
            false => Some(self.read(path, &folder)?),
        };
        let (state, plan) = match (first, plan) {
            (
                Some(Named {
                    name,
                    document: Document::Plan(_),
                }),
                Some(_),
            ) => {
                return Err(Error::new(
                    name,
                    "is a plan, and --plan gives another",
                    "name both without --plan",
                ));
            }
            (
                Some(Named {
                    name,
                    document: Document::Plan(plan),
                }),
                None,
            ) => (
                None,
                Some(Named {
                    name,
                    document: *plan,
                }),
            ),
            (
                Some(Named {
                    name,
                    document: Document::State(document),
                }),
                plan,
            ) => (Some(Named { name, document }), plan),
            (None, plan) => (None, plan),
        };

        let mut root_modules = RootModule::pair(&folder, state, plan);
        let mut parsed = LazyCell::force_mut(&mut configuration)
            .take()
            .filter(|_| opentofu || !root_modules[0].opentofu);
        for root_module in &mut root_modules {
            let reload = || Configuration::load(&folder, opentofu || root_module.opentofu);
            let found = (self.config != ConfigChoice::Without)
                .then(|| parsed.take().unwrap_or_else(reload));
            root_module.working_dir = working_dir.clone();
            self.complete(root_module, found, environment)?;
            let is_pulled = path.is_dir() && root_module.source.state == Some(files::display(path));
            root_module.source.workspace = is_pulled.then(|| working_dir.workspace.clone());
        }
        Ok(root_modules)
    }

    fn folder_of(&self, path: &Path) -> Result<Folder> {
        let mut own = if path.is_dir() {
            Folder::at(path)
        } else {
            Folder::beside(path)
        };
        // `terraform plan -out=/tmp/plan.bin` saves it where nothing can open it.
        if holds_saved_plan(path)
            && !own.is_root_module()
            && Folder::at(Path::new(".")).is_root_module()
        {
            own = Folder::at(Path::new("."));
        }
        match &self.config {
            ConfigChoice::At(folder) if folder.is_dir() && own.workspace == "default" => {
                Ok(Folder::at(folder))
            }
            ConfigChoice::At(folder) if folder.is_dir() => Ok(Folder {
                path: folder.clone(),
                ..own
            }),
            ConfigChoice::At(folder) => Err(no_configuration(folder, "is not a folder")),
            _ => Ok(own),
        }
    }

    fn read(&self, path: &Path, folder: &Folder) -> Result<Named<Document>> {
        let name = files::display(path);
        let document = if is_stdin(path) {
            Document::parse(
                "standard input",
                &files::read_stream("standard input", io::stdin().lock(), 0)?,
            )
        } else if holds_saved_plan(path) {
            Document::parse(&name, &self.terraform(folder).show_plan(folder, path)?)
        } else if is_configuration(path) {
            return Err(Error::new(
                name,
                "is a configuration file, not a state or a plan",
                "name its folder instead",
            ));
        } else {
            Document::parse(&name, &files::read_bytes(path)?)
        }?;
        match document {
            // Nobody would look at what a pull that found nothing sends down a pipe.
            Document::State(State {
                placeholder: true, ..
            }) if is_stdin(path) => Err(no_state("standard input", folder)),
            document => Ok(Named { name, document }),
        }
    }

    fn plan(&self, path: &Path, folder: &Folder) -> Result<Named<Plan>> {
        match self.read(path, folder)? {
            Named {
                name,
                document: Document::Plan(plan),
            } => Ok(Named {
                name,
                document: *plan,
            }),
            Named { name, .. } => {
                let help =
                    "run `terraform plan -out plan.bin`, then `terraform show -json plan.bin`";
                Err(Error::new(
                    name,
                    "is a state, and --plan takes a plan",
                    help,
                ))
            }
        }
    }

    /// The state of the folder's current workspace. Before the first apply there may be none.
    fn state_of(
        &self,
        folder: &Folder,
        declares_backend: impl Fn() -> bool,
        may_lack: bool,
    ) -> Result<Option<Named<Document>>> {
        let name = files::display(&folder.path);
        if self.tf_binary.is_some() || folder.has_backend() || declares_backend() {
            let text = self.terraform(folder).pull_state(folder)?;
            match (!text.trim_ascii().is_empty())
                .then(|| Document::parse(&format!("the state of {}", place(&name)), &text))
            {
                None
                | Some(Ok(Document::State(State {
                    placeholder: true, ..
                }))) => {}
                Some(parsed) => {
                    return Ok(Some(Named {
                        name,
                        document: parsed?,
                    }));
                }
            }
        } else if folder.local_state().exists() {
            return self.read(&folder.local_state(), folder).map(Some);
        }
        match (
            may_lack,
            self.tf_binary.is_some() || folder.is_root_module(),
        ) {
            (true, _) => Ok(None),
            (false, true) => Err(no_state(place(&name), folder)),
            (false, false) => {
                let help = "name the folder in which you run Terraform, or a state or plan file; under Terragrunt, add \
                            --tf-binary terragrunt";
                Err(Error::new(
                    place(&name),
                    "holds no state and no .tf files",
                    help,
                ))
            }
        }
    }

    fn terraform(&self, folder: &Folder) -> Terraform {
        Terraform::new(self.tf_binary.as_deref(), folder)
    }

    /// Adds what the folder tells, unless it belongs to another state.
    fn complete(
        &self,
        root_module: &mut RootModule,
        found: Option<Configuration>,
        environment: &BTreeMap<String, String>,
    ) -> Result<()> {
        let name = files::display(&root_module.folder.path);
        let found = found.filter(|configuration| !configuration.is_empty());
        let is_stranger = found
            .as_ref()
            .is_some_and(|configuration| !root_module.is_declared_by(configuration));
        match (&self.config, found) {
            (ConfigChoice::At(folder), None) => return Err(no_configuration(folder, "holds no .tf files")),
            (ConfigChoice::Beside, Some(_)) if is_stranger => root_module.remarks.push(Remark::warning(format!(
                "the configuration in {} was skipped, since it does not declare the resources of {}; \
                 name the right folder with --config-dir",
                place(&name),
                place(&root_module.source.name)
            ))),
            (_, Some(configuration)) => {
                let planned = root_module.plan.as_ref().map(|plan| &plan.variables);
                root_module.variables = Variables::resolve(&configuration, &self.variables, planned, environment)?;
                root_module.remarks.extend(self.variables.undeclared(&configuration).map(|number| {
                    Remark::warning(format!(
                        "--var number {number} has no effect, since no variable of that name was found in {}; \
                         check its spelling",
                        place(&name)
                    ))
                }));
                (root_module.source.configuration, root_module.configuration) = (Some(name), Some(configuration));
            }
            (_, None) => {}
        }
        root_module.resolve_aliases();
        if !is_stranger || root_module.configuration.is_some() {
            let or_workplace = |own: BTreeMap<_, _>| {
                if own.is_empty() {
                    root_module.working_dir.selected_versions()
                } else {
                    Ok(own)
                }
            };
            match root_module
                .folder
                .selected_versions()
                .and_then(or_workplace)
            {
                Ok(selected) => root_module.provider_versions = selected,
                Err(error) => root_module
                    .remarks
                    .push(Remark::warning(format!("{error}; {}", error.help))),
            }
        }
        root_module
            .provider_versions
            .extend(self.provider_versions.clone());
        Ok(())
    }
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new(STDIN)
}

fn no_state(name: &str, folder: &Folder) -> Error {
    let cause = format!("holds no state (workspace \"{}\")", folder.workspace);
    Error::new(
        name,
        cause,
        "check the folder and `terraform workspace show`; before the first apply, give a plan with --plan",
    )
}

fn no_configuration(folder: &Path, cause: &str) -> Error {
    Error::new(
        files::display(folder),
        cause,
        "give --config-dir the folder of the root module, or use --no-config",
    )
}
