//! From what the user named to the states, plans and configurations that it stands for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use semver::Version;

use super::backend::{Backend, DEFAULT_WORKSPACE};
use super::config::{Configuration, VariableOptions, Variables};
use super::document::{Document, Named, holds_saved_plan};
use super::folder::Folder;
use super::reader::{Reader, STDIN, is_stdin, no_state, not_a_plan};
use super::workspace::{self, Workspace};
use super::{Plan, RootModule};
use crate::error::{Error, Result};
use crate::model::Remark;
use crate::phrase::place;
use crate::{files, parallel};

#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// States, plans and folders.
    pub paths: Vec<PathBuf>,
    pub plan: Option<PathBuf>,
    /// The paths are folders to search for root modules, and `plan` is a name to look for in each.
    pub recursive: bool,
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
        let named = self.paths.iter().chain(&self.plan);
        if named.filter(|path| is_stdin(path)).count() > 1 {
            return Err(Error::new(
                STDIN,
                "standard input can be read only once",
                "give the others as files",
            ));
        }
        let reader = Reader::new(self.tf_binary.as_deref());
        let workspaces = match (self.paths.as_slice(), self.plan.as_deref()) {
            ([], None) => vec![self.only_argument(&reader, Path::new("."), None)?],
            ([], Some(plan)) => vec![self.only_argument(&reader, plan, Some(plan))?],
            ([path], plan) => vec![self.only_argument(&reader, path, plan)?],
            (paths, plan) => self.several_arguments(&reader, paths, plan)?,
        };
        self.root_modules(&reader, workspaces, environment)
    }

    fn only_argument(
        &self,
        reader: &Reader<'_>,
        path: &Path,
        plan_file: Option<&Path>,
    ) -> Result<Workspace> {
        let (folder, working_dir) = self.folders_of(path)?;
        let read = || {
            if plan_file == Some(path) {
                let mut workspace = self.argument(reader, path, false)?;
                return workspace
                    .state
                    .take()
                    .map_or(Ok(workspace), |state| Err(not_a_plan(&state.name)));
            }
            let plan = plan_file
                .map(|file| reader.plan(file, &working_dir))
                .transpose()?;
            let mut workspace =
                self.argument(reader, path, plan.as_ref().is_some_and(is_first_plan))?;
            if let (Some(named), Some(_)) = (&workspace.plan, &plan) {
                return Err(Error::new(
                    &named.name,
                    "is a plan, and --plan gives another",
                    "name both without --plan",
                ));
            }
            workspace.plan = workspace.plan.or(plan);
            Ok(workspace)
        };
        if self.config == ConfigChoice::Without {
            return read();
        }
        // The reader keeps the configuration. It is mostly the slower of the two, and so starts first.
        let (workspace, _) = parallel::join(read, || reader.configuration(&folder, false));
        workspace
    }

    fn several_arguments(
        &self,
        reader: &Reader<'_>,
        paths: &[PathBuf],
        plan_file: Option<&Path>,
    ) -> Result<Vec<Workspace>> {
        let read_plan = |file| self.only_argument(reader, file, Some(file));
        let planned = plan_file.map(read_plan).transpose()?;
        let plan = planned.as_ref().and_then(|planned| planned.plan.as_ref());
        let may_lack_state = |path: &Path| {
            let is_beside =
                |planned: &Workspace| files::is_same_file(&planned.working_dir.path, path);
            plan.is_some_and(is_first_plan) && planned.as_ref().is_some_and(is_beside)
        };
        let read = |path: &PathBuf| self.argument(reader, path, may_lack_state(path));
        let workspaces = parallel::map("Reading states", paths.iter().collect(), read);
        let mut workspaces = workspaces.into_iter().collect::<Result<Vec<_>>>()?;
        let origin = plan
            .zip(plan_file)
            .and_then(|(plan, file)| workspace::origin_of(&plan.document, file, &mut workspaces));
        match origin {
            Some(origin) => origin.plan = planned.and_then(|planned| planned.plan),
            None => workspaces.extend(planned.map(Workspace::with_stray_plan)),
        }
        Ok(workspaces)
    }

    /// A file, or the current workspace of a folder.
    fn argument(
        &self,
        reader: &Reader<'_>,
        path: &Path,
        may_lack_state: bool,
    ) -> Result<Workspace> {
        let (folder, working_dir) = self.folders_of(path)?;
        if !path.is_dir() {
            let read = reader.file(path, &folder)?;
            return Ok(Workspace::new(folder, working_dir, Some(read)));
        }
        // The program may be a wrapper, which alone knows the backend.
        let backend = match self.tf_binary {
            Some(_) => Backend::Remote {
                has_workspaces: true,
            },
            None => reader.backend(
                &working_dir,
                Some(&folder).filter(|_| self.config != ConfigChoice::Without),
            ),
        };
        let workspace = self.workspace(reader, folder, working_dir, &backend)?;
        if !workspace.is_empty() || may_lack_state {
            return Ok(workspace);
        }
        let name = files::display(path);
        if backend.local().is_none() || workspace.working_dir.is_root_module() {
            return Err(no_state(place(&name), &workspace.working_dir));
        }
        let help = "name the folder in which you run Terraform, or a state or plan file; --recursive finds the root \
                    modules below a folder";
        Err(Error::new(
            place(&name),
            "holds no state and no .tf files",
            help,
        ))
    }

    pub(super) fn workspace(
        &self,
        reader: &Reader<'_>,
        mut folder: Folder,
        working_dir: Folder,
        backend: &Backend,
    ) -> Result<Workspace> {
        let state = reader.state(&working_dir, backend)?;
        // After the pull, which fills Terragrunt's cache.
        if working_dir.needs_terragrunt()
            && !matches!(self.config, ConfigChoice::At(_))
            && let Some(cache) = reader.terraform(&working_dir).terragrunt_working_dir()
        {
            folder = Folder::at(&cache);
        }
        Ok(Workspace::new(folder, working_dir, state))
    }

    /// One for each workspace, and two where its plan was not made from its state.
    pub(super) fn root_modules(
        &self,
        reader: &Reader<'_>,
        workspaces: Vec<Workspace>,
        environment: &BTreeMap<String, String>,
    ) -> Result<Vec<RootModule>> {
        let (mut root_modules, mut names) = (Vec::new(), HashSet::default());
        for Workspace {
            folder,
            working_dir,
            state,
            plan,
            mut remarks,
        } in workspaces
        {
            for mut root_module in RootModule::pair(&folder, state, plan) {
                let source = &mut root_module.source;
                if source.state == Some(files::display(&working_dir.path)) {
                    source.workspace = Some(working_dir.workspace.clone());
                    if self.recursive {
                        source.name = working_dir.name();
                    }
                }
                if !names.insert(source.name.clone()) {
                    continue;
                }
                root_module.remarks.append(&mut remarks);
                root_module.working_dir = working_dir.clone();
                let configuration = (self.config != ConfigChoice::Without)
                    .then(|| reader.configuration(&folder, root_module.opentofu));
                self.complete(&mut root_module, configuration, environment)?;
                root_modules.push(root_module);
            }
        }
        self.warn_of_unused_variables(&mut root_modules);
        Ok(root_modules)
    }

    fn warn_of_unused_variables(&self, root_modules: &mut [RootModule]) {
        let configurations: Vec<_> = root_modules
            .iter()
            .flat_map(|root_module| &root_module.configuration)
            .collect();
        if configurations.is_empty() {
            return;
        }
        let unused_variables = self.variables.undeclared(&configurations).map(|number| {
            format!("--var number {number} has no effect, since no variable of that name was found; check its spelling")
        });
        let warnings: Vec<_> = unused_variables.map(Remark::warning).collect();
        if let Some(first) = root_modules.first_mut() {
            first.remarks.extend(warnings);
        }
    }

    /// The folder of the configuration, and the one in which Terraform runs. With `--config-dir` that is still the
    /// folder that was named, which may be a wrapper's.
    fn folders_of(&self, path: &Path) -> Result<(Folder, Folder)> {
        let folder = self.folder_of(path)?;
        let working_dir = if path.is_dir() {
            Folder::at(path)
        } else {
            folder.clone()
        };
        Ok((folder, working_dir))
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
            ConfigChoice::At(folder) if folder.is_dir() && own.workspace == DEFAULT_WORKSPACE => {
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

    /// A plan that was applied in `folder`, and what a report calls it.
    pub fn applied_plan(&self, path: &Path, folder: &Folder) -> Result<(String, Plan)> {
        let Named { name, document } = Reader::new(self.tf_binary.as_deref()).file(path, folder)?;
        match document {
            Document::Plan(plan) => Ok((name, *plan)),
            Document::State(_) => Err(Error::new(
                name,
                "is a state, and --applied takes a plan",
                "give the plan that was applied",
            )),
        }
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
            (ConfigChoice::At(folder), None) => {
                return Err(no_configuration(folder, "holds no .tf files"));
            }
            (ConfigChoice::Beside, Some(_)) if is_stranger => {
                let (folder, state) = (place(&name), place(&root_module.source.name));
                root_module.remarks.push(Remark::warning(format!(
                    "the configuration in {folder} was skipped, since it does not declare the \
                     resources of {state}; name the right folder with --config-dir"
                )));
            }
            (_, Some(configuration)) => {
                let planned = root_module.plan.as_ref().map(|plan| &plan.variables);
                root_module.variables = Variables::resolve(
                    &configuration,
                    &root_module.working_dir,
                    &self.variables,
                    planned,
                    environment,
                )?;
                root_module.source.configuration = Some(name);
                root_module.configuration = Some(configuration);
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

/// Before the first apply there may be no state.
fn is_first_plan(plan: &Named<Plan>) -> bool {
    plan.document.prior.resources.is_empty()
}

fn no_configuration(folder: &Path, cause: &str) -> Error {
    Error::new(
        files::display(folder),
        cause,
        "give --config-dir the folder of the root module, or use --no-config",
    )
}
