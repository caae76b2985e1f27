//! Tells a state from a plan, and both from the files that people hand over by mistake.

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::error::Category;

use super::{Plan, State, legacy_state, plan, shown_state, state};
use crate::error::{Error, Result};
use crate::model::Value;

pub enum Document {
    State(State),
    Plan(Box<Plan>),
}

const PULL: &str = "run `terraform state pull > current.tfstate`, and check that file";
const SHOW: &str =
    "run `terraform plan -out plan.bin`, then `terraform show -json plan.bin > plan.json`";

/// The members that say what a JSON document is.
#[derive(Deserialize)]
struct DocumentKeys {
    version: Option<Value>,
    format_version: Option<Value>,
    #[serde(rename = "@level")]
    level: Option<IgnoredAny>,
    encrypted_data: Option<IgnoredAny>,
    backend: Option<IgnoredAny>,
    state_store: Option<IgnoredAny>,
    remote: Option<IgnoredAny>,
    planned_values: Option<IgnoredAny>,
    resource_changes: Option<IgnoredAny>,
    values: Option<IgnoredAny>,
    resources: Option<IgnoredAny>,
    modules: Option<IgnoredAny>,
    lineage: Option<IgnoredAny>,
}

/// Whether `start` begins the zip that `terraform plan -out` writes.
pub fn is_saved_plan(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04")
}

impl Document {
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let refuse = |cause: &str, help: &str| Err(Error::new(name, cause, help));
        // The wrapper of GitHub's setup-terraform action puts a line before the JSON, and its log after it.
        let wrapped = text
            .strip_prefix("[command]")
            .and_then(|rest| rest.split_once('\n'));
        let text = wrapped.map_or(text, |(_, rest)| rest);
        if let Some((cause, help)) = not_json(text) {
            return refuse(cause, help);
        }
        let mut stream = serde_json::Deserializer::from_str(text).into_iter::<DocumentKeys>();
        let signs = match stream.next() {
            Some(Ok(signs)) => signs,
            Some(Err(_)) if has_conflict(text) => return refuse(CONFLICT.0, CONFLICT.1),
            Some(Err(error)) => return Err(Json { name, text }.error(&error)),
            None => return refuse(EMPTY.0, EMPTY.1),
        };
        let (text, trailer) = text.split_at(stream.byte_offset());
        let json = Json { name, text };
        if signs.level.is_some() {
            return refuse(
                "is the progress log of `terraform plan -json`, which holds no values",
                SHOW,
            );
        }
        if wrapped.is_none() && !trailer.trim().is_empty() {
            return refuse(
                "goes on after its JSON ends",
                "write the file again with `>`, from one command alone",
            );
        }
        signs.read(&json)
    }
}

impl DocumentKeys {
    fn read(&self, json: &Json<'_>) -> Result<Document> {
        let refuse = |cause: &str, help: &str| Err(Error::new(json.name, cause, help));
        if self.encrypted_data.is_some() {
            return refuse(
                "is encrypted by OpenTofu",
                "`tofu state pull` prints a state, and `tofu show -json` a plan",
            );
        }
        if let Some(format) = self.format_version.as_ref().and_then(Value::as_str) {
            return if !matches!(format.split('.').next(), Some("0" | "1")) {
                refuse(
                    "has a JSON format version that this tfaudit does not know",
                    "upgrade tfaudit",
                )
            } else if self.planned_values.is_some() || self.resource_changes.is_some() {
                plan::read(json).map(|plan| Document::Plan(Box::new(plan)))
            } else if self.values.is_some() || json.parse::<Value>()?.entries().len() <= 2 {
                shown_state::read(json).map(Document::State)
            } else {
                refuse(FOREIGN.0, FOREIGN.1)
            };
        }
        let state = match self.version.as_ref().and_then(Value::as_u64) {
            Some(4) if self.resources.is_some() || self.lineage.is_some() => state::read(json)?,
            Some(1..=3) if self.modules.is_some() => legacy_state::read(json)?,
            Some(1..=3) if self.names_backend() || self.lineage.is_some() => State::default(),
            Some(version @ 5..) if self.lineage.is_some() || self.resources.is_some() => {
                let cause =
                    format!("has state format version {version}, and this tfaudit reads 1 to 4");
                return refuse(
                    &cause,
                    "upgrade tfaudit, or check the output of `terraform show -json`",
                );
            }
            _ => return refuse(FOREIGN.0, FOREIGN.1),
        };
        if self.names_backend() && state.resources.is_empty() {
            return refuse("only names the backend that holds the state", PULL);
        }
        Ok(Document::State(state))
    }

    fn names_backend(&self) -> bool {
        self.backend.is_some() || self.state_store.is_some() || self.remote.is_some()
    }
}

type Refusal = (&'static str, &'static str);

const EMPTY: Refusal = ("is empty, as after a failed redirect or write", PULL);
const CONFLICT: Refusal = (
    "holds unresolved git conflict markers",
    "take one side whole, with `git checkout --ours` or `--theirs`; a state cannot be merged by line",
);
const FOREIGN: Refusal = (
    "is JSON, but neither a Terraform state nor a plan",
    "give the output of `terraform state pull`, or of `terraform show -json`",
);

fn has_conflict(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("<<<<<<< "))
}

fn not_json(text: &str) -> Option<Refusal> {
    Some(match text.trim_start().as_bytes() {
        [b'{', ..] => return None,
        [] => EMPTY,
        [b'[', ..] => FOREIGN,
        start if is_saved_plan(start) => (
            "is a binary plan",
            "run `terraform show -json` on it, and give the output",
        ),
        start if start.starts_with(b"tfplan") => (
            "is a binary plan of Terraform 0.11, which cannot show a plan as JSON",
            "check the state instead",
        ),
        start if start.starts_with(b"tfstate") => (
            "is a binary state of format 0",
            "refresh it with Terraform 0.6, which rewrites it as JSON",
        ),
        _ if has_conflict(text) => CONFLICT,
        _ => (
            "is not JSON",
            "for a state, give the output of `terraform state pull`; for a plan, that of `terraform show -json plan.bin`",
        ),
    })
}

/// The text of one JSON document, with the name that errors call it by.
pub(super) struct Json<'a> {
    name: &'a str,
    text: &'a str,
}

impl Json<'_> {
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(self.text).map_err(|error| self.error(&error))
    }

    pub fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(
            self.name,
            cause,
            "get a fresh copy from Terraform, or restore the file from its backup",
        )
    }

    fn error(&self, error: &serde_json::Error) -> Error {
        let position = format!("line {} column {}", error.line(), error.column());
        match error.classify() {
            Category::Eof => self.damaged(format_args!("the JSON stops part-way, at {position}")),
            // These messages quote the value, which may be a secret.
            Category::Data => self.damaged(format_args!(
                "the JSON at {position} is not what Terraform writes there"
            )),
            Category::Syntax | Category::Io => {
                self.damaged(format_args!("the JSON cannot be read: {error}"))
            }
        }
    }
}
