//! Gives the root module's variables their values, in Terraform's order of precedence.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use compact_str::CompactString;

use super::assignments::{Assignment, VariableOptions};
use super::eval::{self, Type};
use super::syntax::{Attribute, Block, Expr, Kind};
use super::{Configuration, Origin, Problem, Texts, Variables, json, module, native, source};
use crate::error::{Error, Result};
use crate::files;
use crate::model::Value;
use crate::terraform::backend::Backend;
use crate::terraform::folder::Folder;

/// They add to the command line of `terraform plan`; the later one wins.
const PLAN_ARGUMENTS: [&str; 2] = ["TF_CLI_ARGS_plan", "TF_CLI_ARGS"];

impl Variables {
    /// Follows Terraform's precedence. `planned`, a plan's variables as a map of names to values, beats all.
    pub fn resolve(
        configuration: &Configuration,
        working_dir: &Folder,
        options: &VariableOptions,
        planned: Option<&Value>,
        environment: &BTreeMap<String, String>,
    ) -> Result<Self> {
        let declared = &configuration.root.module.variables;
        let mut resolver = Resolver {
            configuration,
            declared,
            given: BTreeMap::new(),
            found: Self::default(),
        };
        resolver
            .found
            .origins
            .extend(declared.keys().map(|name| (name.clone(), Origin::Default)));
        // A unit's `inputs` are not read. They arrive as `TF_VAR_`, unless that is set already.
        if [working_dir, &configuration.folder]
            .iter()
            .any(|folder| folder.terragrunt_file().is_some())
        {
            resolver.forget_all();
        }
        resolver.read_environment(environment);
        resolver.read_folder(options);
        // A cloud workspace's variables beat every file, and lose to what is given for one run.
        if *configuration.backend() == Backend::Cloud {
            resolver.forget_all();
            resolver.read_environment(environment);
        }
        for variable in PLAN_ARGUMENTS {
            if let Some(arguments) = environment.get(variable) {
                resolver.read_arguments(variable, arguments);
            }
        }
        for assignment in &options.assignments {
            resolver.assign(assignment, "--var")?;
        }
        for (name, value) in planned.into_iter().flat_map(Value::entries) {
            resolver.give_planned(name, literal(value.clone()));
        }
        Ok(resolver.finish())
    }

    /// The values as they would be if some files had these texts, which `configuration` has already.
    pub fn edited(&self, configuration: &Configuration, texts: &Texts) -> Self {
        let mut edited = self.clone();
        let mut assigned = BTreeMap::new();
        for (file, text) in texts
            .iter()
            .filter(|(file, _)| self.texts.contains_key(*file))
        {
            edited.texts.insert(file.clone(), text.clone());
            assigned.insert(file, parse(file, text).unwrap_or_default());
        }
        for (name, origin) in &mut edited.origins {
            let Some(block) = configuration.root.module.variables.get(name) else {
                continue;
            };
            let value = match origin {
                Origin::Default if configuration.root.module.is_doubtful(name) => continue,
                Origin::Given(_) | Origin::Environment => continue,
                Origin::Default => eval::root_variable(configuration, block, None),
                Origin::File(assignment) => {
                    let Some(file) = assigned.get(&assignment.file) else {
                        continue;
                    };
                    let found = file.iter().rfind(|it| it.name == *name);
                    assignment.value = found.map_or(literal(Value::Unknown), |it| it.value.clone());
                    eval::root_variable(configuration, block, Some(&assignment.value))
                }
            };
            edited.values.insert(name.clone(), value);
        }
        edited
    }
}

struct Resolver<'a> {
    configuration: &'a Configuration,
    declared: &'a BTreeMap<CompactString, Block>,
    /// Weakest first.
    given: BTreeMap<CompactString, Vec<Expr>>,
    found: Variables,
}

impl Resolver<'_> {
    fn give(&mut self, name: &str, value: Expr) {
        self.found.origins.remove(name);
        self.given.entry(name.into()).or_default().push(value);
    }

    fn give_from(&mut self, name: &str, value: Expr, origin: Origin) {
        self.give(name, value);
        self.found.origins.insert(name.into(), origin);
    }

    fn forget_all(&mut self) {
        for name in self.declared.keys() {
            self.give(name, literal(Value::Unknown));
        }
    }

    fn read_environment(&mut self, environment: &BTreeMap<String, String>) {
        for (name, block) in self.declared {
            if let Some(text) = environment.get(&format!("TF_VAR_{name}")) {
                let value = from_text(block, text).unwrap_or_else(|| literal(Value::Unknown));
                self.give_from(name, value, Origin::Environment);
            }
        }
    }

    /// What cannot be read there may set any variable.
    fn read_arguments(&mut self, variable: &'static str, arguments: &str) {
        let Some(assignments) = Assignment::all_in(arguments, &self.configuration.folder.path)
        else {
            return self.forget_all();
        };
        for assignment in &assignments {
            if self.assign(assignment, variable).is_err() {
                self.forget_all();
            }
        }
    }

    /// A plan does not say where it got a value, but one that equals what is written may be taken to come from there.
    fn give_planned(&mut self, name: &str, value: Expr) {
        let agrees = |block| {
            let written = self.given.get(name).and_then(|given| given.last());
            let [written, planned] = [written, Some(&value)]
                .map(|it| eval::root_variable(self.configuration, block, it));
            written == planned
        };
        let origin = self
            .found
            .origins
            .remove_entry(name)
            .filter(|_| self.declared.get(name).is_some_and(agrees));
        self.give(name, value);
        self.found.origins.extend(origin);
    }

    fn read_folder(&mut self, options: &VariableOptions) {
        let folder = &self.configuration.folder.path;
        let names = source::names(folder).unwrap_or_default();
        let (mut automatic, others): (Vec<_>, Vec<_>) = names
            .iter()
            .filter(|name| tfvars_stem(name).is_some())
            .partition(|name| {
                tfvars_stem(name).is_some_and(|stem| stem == "terraform" || stem.ends_with(".auto"))
            });
        automatic.sort_by_key(|name| tfvars_stem(name) != Some("terraform"));
        for name in automatic {
            let file = folder.join(name).into();
            if let Err(problem) = source::read_found(&file).and_then(|text| self.read(&file, &text))
            {
                self.found.problems.push(problem);
                self.forget_all_in(&file);
            }
        }
        // Nothing tells whether the last apply was given one of these with -var-file.
        let named: BTreeSet<_> = options
            .assignments
            .iter()
            .filter_map(Assignment::canonical_file)
            .collect();
        let below = names
            .iter()
            .flat_map(|name| loose_tfvars(&folder.join(name)));
        for file in others.iter().map(|name| folder.join(name)).chain(below) {
            if !file.canonicalize().is_ok_and(|file| named.contains(&file)) {
                self.forget_all_in(&file.into());
            }
        }
    }

    fn read(&mut self, file: &Arc<Path>, text: &Arc<str>) -> Result<(), Problem> {
        for assignment in parse(file, text)? {
            let (name, value) = (assignment.name.clone(), assignment.value.clone());
            self.give_from(&name, value, Origin::File(assignment));
        }
        self.found.texts.insert(file.clone(), text.clone());
        Ok(())
    }

    /// Makes unknown each variable that the file sets, or may set.
    fn forget_all_in(&mut self, file: &Arc<Path>) {
        let names: BTreeSet<CompactString> = match source::read_found(file) {
            Ok(text) => match parse(file, &text) {
                Ok(assignments) => assignments.into_iter().map(|it| it.name).collect(),
                Err(_) => source::words(&text).map(CompactString::from).collect(),
            },
            Err(_) => self.declared.keys().cloned().collect(),
        };
        for name in self.declared.keys().filter(|name| names.contains(*name)) {
            self.give(name, literal(Value::Unknown));
        }
    }

    fn assign(&mut self, assignment: &Assignment, given_by: &'static str) -> Result<()> {
        match assignment {
            Assignment::Var { name, text } => {
                let value = match self.declared.get(name.as_str()) {
                    Some(block) => from_text(block, text),
                    None => Some(literal(text.as_str().into())),
                };
                let help = "write a list or map as in a .tfvars file, such as [\"a\", \"b\"]";
                let invalid = || {
                    Error::new(
                        format_args!("--var {name}"),
                        "is not a valid HCL value",
                        help,
                    )
                };
                self.give_from(name, value.ok_or_else(invalid)?, Origin::Given(given_by));
                Ok(())
            }
            Assignment::File(path) => {
                let (file, name) = (path.as_path().into(), files::display(path));
                let text = source::read(&file).map_err(|problem| {
                    Error::new(&name, problem.message, "check the path given to --var-file")
                })?;
                self.read(&file, &text).map_err(|problem| {
                    let (line, column) = files::line_and_column(&text, problem.span.range.start);
                    let help = "give --var-file a file that `terraform plan -var-file` accepts";
                    Error::new(
                        format_args!("{name}:{line}:{column}"),
                        problem.message,
                        help,
                    )
                })
            }
        }
    }

    fn finish(mut self) -> Variables {
        for (name, block) in self.declared {
            let given = self.given.remove(name).unwrap_or_default();
            let value_of = |given| eval::root_variable(self.configuration, block, given);
            let is_doubtful = given.is_empty() && self.configuration.root.module.is_doubtful(name);
            let value = if is_doubtful {
                Value::Unknown
            } else {
                value_of(given.last())
            };
            if eval::is_secret(block) {
                let all: BTreeSet<_> = given.iter().map(Some).chain([None]).map(value_of).collect();
                self.found.secrets.extend(
                    all.into_iter()
                        .filter(|value| !matches!(value, Value::Null | Value::Unknown)),
                );
            }
            self.found.values.insert(name.clone(), value);
        }
        // What is not declared is never evaluated, but may still be a secret to mask.
        for (name, mut given) in self.given {
            if let Some(Expr {
                kind: Kind::Literal(value),
                ..
            }) = given.pop()
            {
                self.found.values.insert(name, value);
            }
        }
        self.found
    }
}

fn tfvars_stem(name: &str) -> Option<&str> {
    name.strip_suffix(".json")
        .unwrap_or(name)
        .strip_suffix(".tfvars")
}

/// The variable files of a subfolder that is no module.
fn loose_tfvars(folder: &Path) -> Vec<PathBuf> {
    let names = source::names(folder).unwrap_or_default();
    if names.iter().any(|name| source::classify(name).is_some()) {
        return Vec::new();
    }
    names
        .iter()
        .filter(|name| tfvars_stem(name).is_some())
        .map(|name| folder.join(name))
        .collect()
}

fn parse(file: &Arc<Path>, text: &str) -> Result<Vec<Attribute>, Problem> {
    let parse = if source::is_json(file) {
        json::parse_variables
    } else {
        native::parse_body
    };
    let mut body = parse(file, text)?;
    module::read_blocks_as_maps(&mut body);
    Ok(body.attributes)
}

/// Text from the command line or the environment is HCL only where the declared type is not a scalar.
fn from_text(variable: &Block, text: &str) -> Option<Expr> {
    match variable.body.get("type") {
        Some(written) if !Type::is_scalar(written) => native::parse_expression(text),
        _ => Some(literal(text.into())),
    }
}

fn literal(value: Value) -> Expr {
    Expr {
        kind: Kind::Literal(value),
        range: 0..0,
    }
}
