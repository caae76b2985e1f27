//! `-var` and `-var-file`: from our command line, and from the variables that add to Terraform's.

use std::path::{Path, PathBuf};

use super::Configuration;

#[derive(Clone, Debug, Default)]
pub struct VariableOptions {
    /// In the order of the command line.
    pub assignments: Vec<Assignment>,
}

impl VariableOptions {
    /// Which `--var` flags, counted from 1, name no variable. A stray name may be a pasted secret, so it is not given.
    pub fn undeclared(&self, configurations: &[&Configuration]) -> impl Iterator<Item = usize> {
        let names = self
            .assignments
            .iter()
            .filter_map(|assignment| match assignment {
                Assignment::Var { name, .. } => Some(name.as_str()),
                Assignment::File(_) => None,
            });
        let is_declared = |name: &str| {
            configurations
                .iter()
                .any(|configuration| configuration.root.module.variables.contains_key(name))
        };
        names
            .zip(1..)
            .filter(move |(name, _)| !is_declared(name))
            .map(|(_, number)| number)
    }
}

#[derive(Clone, Debug)]
pub enum Assignment {
    Var { name: String, text: String },
    File(PathBuf),
}

impl Assignment {
    /// Those in the value of `TF_CLI_ARGS`, for a run in `folder`. `None` where Terraform would refuse the value.
    pub(super) fn all_in(arguments: &str, folder: &Path) -> Option<Vec<Self>> {
        let mut words = shlex::split(arguments)?.into_iter();
        let mut assignments = Vec::new();
        while let Some(word) = words.next() {
            let (flag, attached) = match word.split_once('=') {
                Some((flag, value)) => (flag, Some(value.to_owned())),
                None => (word.as_str(), None),
            };
            let value = || attached.or_else(|| words.next());
            match flag {
                "-var" | "--var" => {
                    let value = value()?;
                    let (name, text) = value.split_once('=')?;
                    assignments.push(Self::Var {
                        name: name.to_owned(),
                        text: text.to_owned(),
                    });
                }
                "-var-file" | "--var-file" => assignments.push(Self::File(folder.join(value()?))),
                _ => {}
            }
        }
        Some(assignments)
    }

    pub(super) fn canonical_file(&self) -> Option<PathBuf> {
        match self {
            Self::File(path) => path.canonicalize().ok(),
            Self::Var { .. } => None,
        }
    }
}
