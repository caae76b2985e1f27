//! The files of one workspace, and which workspace a plan belongs to.

use std::cmp::Reverse;
use std::path::Path;

use foldhash::HashSet;

use super::document::{Document, Named};
use super::folder::Folder;
use super::{Plan, State};
use crate::files;
use crate::model::Remark;
use crate::phrase::place;

/// What was read for one workspace, or for one file that the user named.
pub(super) struct Workspace {
    /// Where the configuration is.
    pub folder: Folder,
    /// Where Terraform, or its wrapper, runs.
    pub working_dir: Folder,
    pub state: Option<Named<State>>,
    pub plan: Option<Named<Plan>>,
    pub remarks: Vec<Remark>,
}

impl Workspace {
    pub fn new(folder: Folder, working_dir: Folder, read: Option<Named<Document>>) -> Self {
        let (state, plan) = match read {
            Some(Named {
                name,
                document: Document::State(document),
            }) => (Some(Named { name, document }), None),
            Some(Named {
                name,
                document: Document::Plan(plan),
            }) => (
                None,
                Some(Named {
                    name,
                    document: *plan,
                }),
            ),
            None => (None, None),
        };
        Self {
            folder,
            working_dir,
            state,
            plan,
            remarks: Vec::new(),
        }
    }

    /// Adds the warning that its plan fits no state.
    pub fn with_stray_plan(mut self) -> Self {
        self.remarks.extend(self.plan.as_ref().map(|plan| {
            Remark::warning(format!(
                "the plan in {} belongs to none of the states, so it was audited alone",
                place(&plan.name)
            ))
        }));
        self
    }

    pub fn is_empty(&self) -> bool {
        self.state.is_none() && self.plan.is_none()
    }

    /// Whether the file lies in its folder, and it is the workspace that is selected there.
    fn is_selected_beside(&self, file: &Path) -> bool {
        let beside = Folder::beside(file);
        beside.workspace == self.working_dir.workspace
            && [&self.folder, &self.working_dir]
                .iter()
                .any(|own| files::is_same_file(&own.path, &beside.path))
    }
}

/// The workspace from whose state the plan in `file` was made. A plan holds no lineage, so this is the one that
/// shares the most objects with it.
pub(super) fn origin_of<'w>(
    plan: &Plan,
    file: &Path,
    workspaces: &'w mut [Workspace],
) -> Option<&'w mut Workspace> {
    let objects = plan.prior.resources.iter();
    let objects: HashSet<_> = objects
        .map(|resource| (resource.type_name(), resource.id()))
        .collect();
    let likeness = |workspace: &Workspace| {
        let stored = workspace
            .state
            .as_ref()
            .map_or(&[][..], |state| &state.document.resources);
        let shared = stored
            .iter()
            .filter(|resource| objects.contains(&(resource.type_name(), resource.id())))
            .count();
        let is_beside = workspace.is_selected_beside(file);
        let fits = shared > 0 || objects.is_empty() && (stored.is_empty() || is_beside);
        fits.then_some((shared, Reverse(stored.len() - shared), is_beside))
    };
    let candidates = workspaces
        .iter_mut()
        .filter(|workspace| workspace.plan.is_none());
    let ranked = candidates.filter_map(|workspace| Some((likeness(workspace)?, workspace)));
    ranked
        .min_by_key(|(likeness, _)| Reverse(*likeness))
        .map(|(_, workspace)| workspace)
}
