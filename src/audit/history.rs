//! Finds what was applied before each plan of a run.

use std::path::{Path, PathBuf};

use super::Options;
use crate::error::{Error, Result};
use crate::history::{DEFAULT_NAME, Histories, History, HistoryFile};
use crate::model::Remark;
use crate::terraform::folder::Folder;
use crate::terraform::{Plan, RootModule};

#[derive(Clone, Default)]
pub struct HistoryOptions {
    /// Plans, oldest first.
    pub applied: Vec<PathBuf>,
    /// In place of each root module's own file.
    pub file: Option<PathBuf>,
    /// Look for no file.
    pub is_off: bool,
}

/// Beside the `.tf` files where those are known, and else in the current folder.
pub fn default_history_file(root_module: &RootModule) -> PathBuf {
    own_folder(root_module)
        .unwrap_or(Path::new(""))
        .join(DEFAULT_NAME)
}

/// An errored plan cannot be applied, and what it lists was never asked of any API.
pub fn refuse_errored(name: &str, plan: &Plan) -> Result<()> {
    if plan.errored {
        return Err(Error::new(
            name,
            "is a plan that stopped at an error, so it was never applied",
            "give the plan that was applied",
        ));
    }
    Ok(())
}

pub fn load(root_modules: &mut [RootModule], options: &Options) -> Result<Histories> {
    let HistoryOptions {
        applied,
        file,
        is_off,
    } = &options.history;
    let mut planned: Vec<_> = root_modules
        .iter_mut()
        .filter(|it| it.plan.is_some() && !is_off)
        .collect();
    if planned.len() != 1 && (file.is_some() || !applied.is_empty()) {
        let option = if applied.is_empty() {
            "--history"
        } else {
            "--applied"
        };
        return Err(match planned.len() {
            0 => Error::new(
                option,
                "needs a plan to be held against",
                "give the new plan with --plan",
            ),
            _ => Error::new(
                option,
                "belongs to one plan",
                "run `tfaudit applied` in each root module; `check` finds those files",
            ),
        });
    }
    let is_alone = planned.len() == 1;
    let mut histories = Histories::default();
    for root_module in &mut planned {
        let found = file
            .clone()
            .or_else(|| existing_file(root_module, is_alone));
        let stored = found.as_deref().map(HistoryFile::load).transpose()?;
        let mut history =
            stored.and_then(|mut it| it.workspaces.remove(&root_module.working_dir.workspace));
        for path in applied {
            let (name, plan) = options
                .inputs
                .applied_plan(path, &root_module.working_dir)?;
            refuse_errored(&name, &plan)?;
            history
                .get_or_insert_with(History::default)
                .add(&name, &plan, |_, change| change.planned.clone());
        }
        let Some(history) = history else {
            continue;
        };
        if root_module
            .plan
            .as_ref()
            .is_some_and(|plan| history.is_ahead_of(plan))
        {
            let message =
                "an applied plan is newer than the plan to audit, so it was not used; plan again";
            root_module.remarks.push(Remark::warning(message));
        }
        histories.0.insert(root_module.source.name.clone(), history);
    }
    Ok(histories)
}

/// The current folder's file counts for a lone plan from elsewhere, unless that folder is a root module itself.
fn existing_file(root_module: &RootModule, is_alone: bool) -> Option<PathBuf> {
    let own = own_folder(root_module);
    let may_be_here = is_alone && (own.is_none() || !Folder::at(Path::new(".")).is_root_module());
    let folders = own.into_iter().chain(may_be_here.then_some(Path::new("")));
    folders
        .map(|folder| folder.join(DEFAULT_NAME))
        .find(|path| path.exists())
}

fn own_folder(root_module: &RootModule) -> Option<&Path> {
    let folders = [&root_module.working_dir, &root_module.folder];
    folders
        .into_iter()
        .find(|folder| folder.is_root_module())
        .map(|folder| folder.path.as_path())
}
