//! `--recursive`: every workspace of every root module below some folders.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::backend::{Backend, DEFAULT_WORKSPACE};
use super::discover::{self, Candidate};
use super::folder::Folder;
use super::reader::{Reader, is_stdin};
use super::workspace::{self, Workspace};
use super::{Inputs, RootModule};
use crate::error::{Error, Result};
use crate::model::{SkipReason, SkippedRoot};
use crate::phrase::place;
use crate::{files, parallel};

/// A folder that may be a root module, and what has been read of it.
struct Root {
    folder: Folder,
    backend: Backend,
    /// The folders of the modules that it calls.
    called: Vec<PathBuf>,
    workspace_names: Vec<String>,
    workspaces: Vec<Workspace>,
    unreadable: Vec<SkippedRoot>,
    has_plan_file: bool,
}

impl Inputs {
    /// The root modules that could be read, and those that could not or have no state.
    pub fn load_recursively(
        &self,
        environment: &BTreeMap<String, String>,
    ) -> Result<(Vec<RootModule>, Vec<SkippedRoot>)> {
        let tops = self.top_folders()?;
        let (candidates, mut skipped) = discover::candidates(&tops);
        if candidates.is_empty() && skipped.is_empty() {
            let help = "name a folder with .tf files, states or Terragrunt units at or below it";
            return Err(Error::new(
                place(&files::display(&tops[0])),
                "holds no root module",
                help,
            ));
        }
        let reader = Reader::new(self.tf_binary.as_deref());
        let (configured, mut bare): (Vec<_>, Vec<_>) = candidates
            .into_iter()
            .partition(|candidate| candidate.is_configured);
        let mut roots = self.read_roots(&reader, configured);
        // A local backend may keep its state in another folder, which is then no root module.
        let claimed: HashSet<_> = roots.iter().flat_map(Root::state_folders).collect();
        bare.retain(|candidate| {
            !files::real_folder(&candidate.path).is_some_and(|path| claimed.contains(&path))
        });
        roots.extend(self.read_roots(&reader, bare));

        if let Some(name) = &self.plan {
            roots = parallel::map("Reading plans", roots, |root| root.with_plan(&reader, name));
            if !roots.iter().any(|root| root.has_plan_file) {
                let help = "with --recursive, give the name that the plan has in each root module's folder";
                return Err(Error::new(
                    format_args!("--plan {}", name.display()),
                    "is in no root module",
                    help,
                ));
            }
        }
        let called: HashSet<_> = roots
            .iter()
            .flat_map(|root| &root.called)
            .cloned()
            .collect();
        let mut workspaces = Vec::new();
        for mut root in roots {
            if !files::real_folder(&root.folder.path).is_some_and(|path| called.contains(&path)) {
                skipped.extend(root.never_applied());
            }
            skipped.append(&mut root.unreadable);
            workspaces.extend(root.workspaces);
        }
        skipped.sort_by(|a, b| a.name.cmp(&b.name));
        Ok((
            self.root_modules(&reader, workspaces, environment)?,
            skipped,
        ))
    }

    fn top_folders(&self) -> Result<Vec<PathBuf>> {
        if let Some(plan) = self
            .plan
            .as_ref()
            .filter(|plan| is_stdin(plan) || plan.is_absolute())
        {
            let help =
                "give the name that the plan has in each root module's folder, such as plan.json";
            return Err(Error::new(
                format_args!("--plan {}", plan.display()),
                "is one plan, and --recursive takes a name",
                help,
            ));
        }
        if let Some(path) = self.paths.iter().find(|path| !path.is_dir()) {
            return Err(Error::new(
                files::display(path),
                "is not a folder",
                "give --recursive the folders to search",
            ));
        }
        if self.paths.is_empty() {
            return Ok(vec![".".into()]);
        }
        Ok(self.paths.clone())
    }

    fn read_roots(&self, reader: &Reader<'_>, candidates: Vec<Candidate>) -> Vec<Root> {
        let mut roots = parallel::map("Reading configurations", candidates, |candidate| {
            Root::new(reader, candidate)
        });
        let mut wanted = Vec::new();
        for (position, root) in roots.iter().enumerate() {
            for name in &root.workspace_names {
                wanted.push((
                    position,
                    Folder {
                        workspace: name.clone(),
                        ..root.folder.clone()
                    },
                ));
            }
        }
        let read = parallel::map("Reading states", wanted, |(position, folder)| {
            let name = folder.name();
            let workspace =
                self.workspace(reader, folder.clone(), folder, &roots[position].backend);
            (
                position,
                workspace.map_err(|error| unreadable(name, &error)),
            )
        });
        for (position, workspace) in read {
            match workspace {
                Ok(workspace) => roots[position].workspaces.push(workspace),
                Err(skipped) => roots[position].unreadable.push(skipped),
            }
        }
        roots
    }
}

impl Root {
    fn new(reader: &Reader<'_>, candidate: Candidate) -> Self {
        let folder = Folder::at(&candidate.path);
        let backend = reader.backend(&folder, Some(&folder));
        let configuration = reader.configuration(&folder, false);
        let modules = configuration
            .modules()
            .map(|module| module.folder.as_path());
        let called = modules
            .chain(candidate.unit_source.as_deref())
            .filter_map(files::real_folder);
        let own = files::real_folder(&folder.path);
        let (workspace_names, unreadable) = match workspace_names(reader, &folder, &backend) {
            Ok(names) => (names, Vec::new()),
            Err(error) => (
                Vec::new(),
                vec![unreadable(files::display(&folder.path), &error)],
            ),
        };
        Self {
            called: called.filter(|path| Some(path) != own.as_ref()).collect(),
            folder,
            backend,
            workspace_names,
            workspaces: Vec::new(),
            unreadable,
            has_plan_file: false,
        }
    }

    /// The folders in which its local states lie.
    fn state_folders(&self) -> impl Iterator<Item = PathBuf> {
        // Under Terragrunt, the backend is set up in the cache.
        let in_cache = self.workspaces.iter().filter_map(|workspace| {
            let Folder {
                path,
                workspace: name,
            } = &workspace.folder;
            Some(
                workspace
                    .folder
                    .initialised_backend()?
                    .local()?
                    .state_file(path, name),
            )
        });
        let names = self.workspace_names.iter();
        let own = names
            .filter_map(|name| Some(self.backend.local()?.state_file(&self.folder.path, name)));
        own.chain(in_cache)
            .filter_map(|file| files::real_folder(file.parent()?))
    }

    fn plan_file(&self, name: &Path) -> Option<PathBuf> {
        // Under Terragrunt, `plan -out` writes into the cache.
        let configured = self.workspaces.iter().map(|workspace| &workspace.folder);
        let folders = [&self.folder].into_iter().chain(configured);
        folders
            .map(|folder| folder.path.join(name))
            .find(|file| file.exists())
    }

    fn with_plan(mut self, reader: &Reader<'_>, name: &Path) -> Self {
        let Some(file) = self.plan_file(name) else {
            return self;
        };
        self.has_plan_file = true;
        let plan = match reader.plan(&file, &self.folder) {
            Ok(plan) => plan,
            Err(error) => {
                self.unreadable
                    .push(unreadable(files::display(&file), &error));
                return self;
            }
        };
        match workspace::origin_of(&plan.document, &file, &mut self.workspaces) {
            Some(origin) => origin.plan = Some(plan),
            None => {
                // The plan holds objects, so its workspace was applied, wherever the state is.
                self.workspaces.retain(|workspace| {
                    !workspace.is_empty()
                        || workspace.working_dir.workspace != self.folder.workspace
                });
                let mut alone = Workspace::new(self.folder.clone(), self.folder.clone(), None);
                alone.plan = Some(plan);
                self.workspaces.push(alone.with_stray_plan());
            }
        }
        self
    }

    /// The workspaces with neither state nor plan. Beside named ones, the default one is seldom used.
    fn never_applied(&self) -> impl Iterator<Item = SkippedRoot> {
        let is_used = |name: &str| name != DEFAULT_WORKSPACE || self.workspace_names.len() == 1;
        let empty = self
            .workspaces
            .iter()
            .filter(|workspace| workspace.is_empty());
        empty
            .map(|workspace| &workspace.working_dir)
            .filter(move |folder| is_used(&folder.workspace))
            .map(|folder| SkippedRoot {
                name: folder.name(),
                reason: SkipReason::NeverApplied,
            })
    }
}

fn workspace_names(reader: &Reader<'_>, folder: &Folder, backend: &Backend) -> Result<Vec<String>> {
    let mut names = match backend {
        Backend::Local(local) => local.workspaces(&folder.path).map_err(|cause| {
            let cause = format!("its workspaces cannot be listed: {}", cause.kind());
            Error::new(
                files::display(&folder.path),
                cause,
                "check the folder's permissions",
            )
        })?,
        Backend::Remote {
            has_workspaces: false,
        } => Vec::new(),
        Backend::Cloud | Backend::Remote { .. } => reader.terraform(folder).workspaces()?,
    };
    if names.is_empty() {
        names.push(folder.workspace.clone());
    }
    Ok(names)
}

fn unreadable(name: String, error: &Error) -> SkippedRoot {
    SkippedRoot::unreadable(name, format!("{error}; {}", error.help))
}
