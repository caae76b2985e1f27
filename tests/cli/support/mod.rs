//! A scratch Terraform folder in which to run the binary, and the means to fill it.

mod api;
#[cfg(unix)]
mod program;
mod terraform;

use std::fs;
use std::path::{Path, PathBuf};

pub use api::Api;
use assert_cmd::Command;
#[cfg(unix)]
pub use program::with_program;
use serde_json::Value;
use tempfile::TempDir;
pub use terraform::{Change, plan, state};

/// Nothing listens here, so a test that forgets its server reaches no real API.
const NOWHERE: &str = "http://127.0.0.1:9";

pub struct Project {
    folder: TempDir,
    environment: Vec<(String, String)>,
}

impl Project {
    pub fn new() -> Self {
        let project = Self {
            folder: TempDir::new().unwrap(),
            environment: Vec::new(),
        };
        project
            .env("HTTPS_PROXY", NOWHERE)
            .env("DIGITALOCEAN_API_URL", NOWHERE)
    }

    /// A copy of a folder below `fixtures/`.
    pub fn from_fixture(name: &str) -> Self {
        fn copy(from: &Path, to: &Path) {
            fs::create_dir_all(to).unwrap();
            for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
                match entry.path().is_dir() {
                    true => copy(&entry.path(), &to.join(entry.file_name())),
                    false => fs::write(to.join(entry.file_name()), fs::read(entry.path()).unwrap())
                        .unwrap(),
                }
            }
        }
        let project = Self::new();
        copy(&fixture(name), project.folder.path());
        project
    }

    pub fn file(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        self.write(name, contents);
        self
    }

    pub fn env(mut self, name: &str, value: impl Into<String>) -> Self {
        self.environment.push((name.into(), value.into()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The binary in this folder, with no environment but the project's. `line` is split at spaces.
    pub fn command(&self, line: &str) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_tfaudit"));
        command
            .args(line.split_whitespace())
            .current_dir(self.folder.path());
        command.env_clear().envs(self.environment.iter().cloned());
        command
    }

    pub fn run(&self, line: &str) -> Run {
        self.pipe("", line)
    }

    pub fn pipe(&self, input: &str, line: &str) -> Run {
        let output = Command::from_std(self.command(line))
            .write_stdin(input)
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run {
            exit: output
                .status
                .code()
                .unwrap_or_else(|| panic!("killed: {stderr}")),
            stdout,
            stderr,
        }
    }

    /// `tfaudit check ARGUMENTS --format json`.
    pub fn check(&self, arguments: &str) -> Run {
        self.run(&format!("check {arguments} --format json"))
    }
}

/// The JSON report on a plan of these changes, with no other input.
pub fn gate(changes: &[Change]) -> Run {
    Project::new().pipe(&plan(changes), "check --plan - --offline --format json")
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("fixtures")
        .join(name)
}

#[derive(Debug)]
pub struct Run {
    pub exit: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON report: {self:#?}"))
    }

    /// Each finding as `severity rule address attribute`, with `?` after the severity of an unconfirmed one.
    #[track_caller]
    pub fn findings(&self) -> Vec<String> {
        let line = |finding: &Value| {
            let [severity, rule, address, attribute] = ["severity", "rule", "address", "attribute"]
                .map(|field| finding[field].as_str().unwrap_or_default());
            let doubt = if finding["confirmed"] == true {
                ""
            } else {
                "?"
            };
            format!("{severity}{doubt} {rule} {address} {attribute}")
                .trim_end()
                .to_owned()
        };
        self.json()["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .collect()
    }

    /// Each change as `verdict address`, and after `<` the roots of one that follows.
    #[track_caller]
    pub fn verdicts(&self) -> Vec<String> {
        let line = |change: &Value| {
            let [verdict, address] =
                ["verdict", "address"].map(|field| change[field].as_str().unwrap());
            let roots = change["roots"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|_| verdict == "follows");
            let roots: String = roots
                .map(|root| format!(" < {}", root.as_str().unwrap()))
                .collect();
            format!("{verdict} {address}{roots}")
        };
        self.json()["changes"]
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .collect()
    }

    /// The findings that are more than notes.
    #[track_caller]
    pub fn alarms(&self) -> Vec<String> {
        self.findings()
            .into_iter()
            .filter(|line| !line.starts_with("note"))
            .collect()
    }

    /// The findings of that rule, as `severity address`.
    #[track_caller]
    pub fn hidden_destroys(&self) -> Vec<String> {
        let of_rule = |line: &String| {
            let (severity, address) = line.split_once(" hidden-destroy ")?;
            Some(format!("{severity} {address}"))
        };
        self.findings().iter().filter_map(of_rule).collect()
    }

    /// Asserts that the output, with its line breaks undone, has these words.
    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        let said = format!("{} {}", self.stdout, self.stderr)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        assert!(
            said.contains(words),
            "{words:?} is not in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.exit, code, "{}{}", self.stdout, self.stderr);
        self
    }
}
