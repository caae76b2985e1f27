//! Tests of the whole reader, on folders that they write.

mod expressions;
mod limits;
mod loading;
mod moves;
mod providers;
mod resources;
mod variables;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::rc::Rc;

use tempfile::TempDir;

use super::*;
use crate::model::{Address, Argument, Configured, Span, Value};
use crate::terraform::folder::Folder;

struct Project {
    folder: TempDir,
    configuration: Configuration,
    variables: Variables,
    world: Estate,
}

/// Every resource has its configured values, and its address for an ID unless its name starts with `new`.
#[derive(Default)]
struct Estate {
    asked: RefCell<Vec<String>>,
}

impl World for Estate {
    fn outcome(&self, address: &Address, configured: Option<&Rc<Configured>>) -> Option<Outcome> {
        self.asked.borrow_mut().push(address.to_string());
        if address.name == "unindexed" && address.key.is_some() {
            return None;
        }
        let is_new = address.name.starts_with("new");
        let given = configured
            .iter()
            .flat_map(|configured| &configured.arguments);
        let value =
            Value::object(given.map(|(name, argument)| (name.clone(), argument.value.clone())));
        Some(Outcome {
            value: value.with((!is_new).then(|| ("id", address.to_string().into()))),
            is_new,
        })
    }

    fn is_secret(&self, _: &Address, attribute: &str) -> bool {
        attribute == "password"
    }
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self::load(folder, false)
    }

    fn of(text: &str) -> Self {
        Self::new(&[("main.tf", text)])
    }

    fn load(folder: TempDir, opentofu: bool) -> Self {
        let configuration = Configuration::load(
            &Folder {
                path: folder.path().into(),
                workspace: "blue".into(),
            },
            opentofu,
        );
        let variables = Variables::resolve(
            &configuration,
            &configuration.folder,
            &VariableOptions::default(),
            None,
            &BTreeMap::new(),
        )
        .unwrap();
        Self {
            folder,
            configuration,
            variables,
            world: Estate::default(),
        }
    }

    fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(&self.configuration, &self.variables, &self.world)
    }

    fn declared(&self, text: &str) -> Declared {
        self.evaluator().resource(&address(text))
    }

    fn configured(&self, text: &str) -> Rc<Configured> {
        configured(&self.evaluator(), text)
    }

    fn values(&self, text: &str) -> Value {
        self.configured(text).values()
    }

    fn excerpt(&self, span: &Span) -> &str {
        &self.configuration.text(&span.file).unwrap()[span.range.clone()]
    }
}

fn address(text: &str) -> Address {
    text.parse().unwrap()
}

fn configured(evaluator: &Evaluator<'_>, text: &str) -> Rc<Configured> {
    match evaluator.resource(&address(text)) {
        Declared::Yes(configured) => configured,
        other => panic!("{text} is {other:?}"),
    }
}

fn references(argument: &Argument) -> Vec<String> {
    let shown = |found: &crate::model::Reference| {
        format!(
            "{} {}",
            found.address,
            found.attribute.as_deref().unwrap_or("*")
        )
    };
    argument.references.iter().map(shown).collect()
}

fn messages(problems: &[Problem]) -> Vec<&str> {
    problems
        .iter()
        .map(|problem| problem.message.as_str())
        .collect()
}
