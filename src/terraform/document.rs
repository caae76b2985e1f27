//! Tells a state from a plan, and both from the files that people hand over by mistake.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use foldhash::HashMap;
use serde_json::value::RawValue;

use super::json::Json;
use super::{Plan, State, legacy_state, plan, shown_state, state};
use crate::error::{Error, Result};
use crate::files;
use crate::model::Value;

/// A state or a plan, and what the report calls it.
pub(super) struct Named<T> {
    pub name: String,
    pub document: T,
}

pub(super) enum Document {
    State(State),
    Plan(Box<Plan>),
}

const PULL: &str = "run `terraform state pull > current.tfstate`, and check that file";
const SHOW: &str =
    "run `terraform plan -out plan.bin`, then `terraform show -json plan.bin > plan.json`";

/// What a file holds, which only Terraform may be able to read.
pub(super) enum Contents {
    Clear(Document),
    Opaque(Opaque),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Opaque {
    SavedPlan,
    /// A state or a plan.
    Encrypted,
    /// What `plan -out` writes under a `cloud` block.
    CloudPlan,
}

impl Opaque {
    pub fn refusal(self) -> Refusal {
        match self {
            Self::SavedPlan => SAVED_PLAN,
            Self::Encrypted => ENCRYPTED,
            Self::CloudPlan => CLOUD_PLAN,
        }
    }
}

/// The top-level members of a JSON document, which say what it is. Null ones are left out.
struct DocumentKeys<'t>(HashMap<String, &'t RawValue>);

/// Whether `start` begins the zip that `terraform plan -out` writes.
fn is_saved_plan(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04")
}

/// Whether the file begins as what `plan -out` writes: a zip, an encrypted plan or HCP Terraform's reference to one.
/// A pipe is not looked into, since that would take its first bytes.
pub fn holds_saved_plan(path: &Path) -> bool {
    let mut start = Vec::new();
    if path.is_file() {
        _ = File::open(path).and_then(|file| file.take(32).read_to_end(&mut start));
    }
    is_saved_plan(&start)
        || start.starts_with(br#"{"meta":"#)
        || start.starts_with(br#"{"remote_plan_format":"#)
}

/// Whether a file of any name holds a state or a plan, even one that is cut off or encrypted.
pub fn is_state_or_plan(path: &Path) -> bool {
    const KEYS: [&str; 6] = [
        "terraform_version",
        "lineage",
        "resource_changes",
        "planned_values",
        "encrypted_data",
        "remote_plan_format",
    ];
    let Ok(bytes) = fs::read(path) else {
        return false;
    };
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let text = without_command(&text).unwrap_or(&text);
    let is_terraforms = match DocumentKeys::of_first_value(text) {
        Ok((keys, _)) => KEYS.iter().any(|key| keys.has(key)),
        Err(_) => {
            let start = text[..text.floor_char_boundary(200)].trim_start();
            start.starts_with('{') && KEYS.iter().any(|key| start.contains(key))
        }
    };
    is_terraforms || is_saved_plan(&bytes)
}

/// The wrapper of GitHub's setup-terraform action puts a line before the JSON, and its log after it.
fn without_command(text: &str) -> Option<&str> {
    Some(text.strip_prefix("[command]")?.split_once('\n')?.1)
}

impl Document {
    /// For bytes that lie in no file which Terraform could open.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self> {
        match Contents::parse(name, bytes)? {
            Contents::Clear(document) => Ok(document),
            Contents::Opaque(opaque) => {
                let (cause, help) = opaque.refusal();
                Err(Error::new(name, cause, help))
            }
        }
    }
}

impl Contents {
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self> {
        if is_saved_plan(bytes) {
            return Ok(Self::Opaque(Opaque::SavedPlan));
        }
        let refuse = |(cause, help): Refusal| Err(Error::new(name, cause, help));
        if let Some(refusal) = old_binary_format(bytes) {
            return refuse(refusal);
        }
        let text = &*files::decode(name, bytes)?;
        let unwrapped = without_command(text);
        let text = unwrapped.unwrap_or(text);
        if let Some(refusal) = not_json(text) {
            return refuse(refusal);
        }
        if let Some(state) = usual_state(&Json { name, text }) {
            return Ok(Self::Clear(Document::State(state)));
        }
        let (keys, end) = match DocumentKeys::of_first_value(text) {
            Ok(found) => found,
            Err(_) if has_conflict(text) => return refuse(CONFLICT),
            Err(error) => return Err(Json { name, text }.malformed(&error)),
        };
        if keys.has("@level") {
            return refuse(PROGRESS_LOG);
        }
        let (text, trailer) = text.split_at(end);
        let is_wrapper_log = |line: &str| unwrapped.is_some() && line.starts_with("::");
        let mut unread = trailer.lines().map(str::trim);
        match unread.find(|line| !line.is_empty() && !is_wrapper_log(line)) {
            None if keys.has("encrypted_data") => Ok(Self::Opaque(Opaque::Encrypted)),
            None if keys.has("remote_plan_format") => Ok(Self::Opaque(Opaque::CloudPlan)),
            None => keys.read(&Json { name, text }).map(Self::Clear),
            Some(line) if line.starts_with(['{', '\u{feff}']) || line.starts_with("[command]") => {
                refuse(SECOND_DOCUMENT)
            }
            Some(line) if is_terragrunt_log(line) => refuse(TERRAGRUNT_LOG),
            Some(_) => refuse(TRAILER),
        }
    }
}

/// A whole state with resources, which begins as Terraform writes one, is spared the pass that finds its keys.
fn usual_state(json: &Json<'_>) -> Option<State> {
    let is_usual = json.text.starts_with("{\n  \"version\": 4,\n");
    let state = is_usual.then(|| state::read(json))?.ok()?;
    (!state.resources.is_empty()).then_some(state)
}

impl<'t> DocumentKeys<'t> {
    /// Also gives the offset at which the value ends.
    fn of_first_value(text: &'t str) -> serde_json::Result<(Self, usize)> {
        let mut stream = serde_json::Deserializer::from_str(text).into_iter();
        let mut members: HashMap<String, &RawValue> =
            stream.next().transpose()?.unwrap_or_default();
        members.retain(|_, value| value.get() != "null");
        Ok((Self(members), stream.byte_offset()))
    }

    fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    fn value(&self, key: &str) -> Value {
        let parsed = self.0.get(key).map(|raw| serde_json::from_str(raw.get()));
        parsed.and_then(Result::ok).unwrap_or_default()
    }

    fn read(&self, json: &Json<'_>) -> Result<Document> {
        let refuse = |(cause, help): (&str, &str)| Err(Error::new(json.name, cause, help));
        if let Some(format) = self.value("format_version").as_str() {
            return if !matches!(format.split('.').next(), Some("0" | "1")) {
                refuse(NEWER_FORMAT)
            } else if self.has("planned_values") || self.has("resource_changes") {
                plan::read(json).map(|plan| Document::Plan(Box::new(plan)))
            } else if self.has("values") || self.0.len() <= 2 {
                shown_state::read(json).map(Document::State)
            } else {
                refuse(FOREIGN)
            };
        }
        let has_state_keys = self.has("resources") || self.has("lineage");
        let names_backend = self.has("backend") || self.has("state_store") || self.has("remote");
        let state = match self.value("version").as_u64() {
            Some(4) if has_state_keys => state::read(json)?,
            Some(1..=3) if self.has("modules") => legacy_state::read(json)?,
            Some(1..=3) if names_backend || self.has("lineage") => State::default(),
            Some(version @ 5..) if has_state_keys => {
                return refuse((
                    &format!("has state format version {version}, and this tfaudit reads 1 to 4"),
                    "upgrade tfaudit, or check the output of `terraform show -json`",
                ));
            }
            _ => return refuse(FOREIGN),
        };
        if names_backend && state.resources.is_empty() {
            return refuse(("only names the backend that holds the state", PULL));
        }
        Ok(Document::State(state))
    }
}

/// A cause, and the way out.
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

const NEWER_FORMAT: Refusal = (
    "has a JSON format version that this tfaudit does not know",
    "upgrade tfaudit",
);
const ENCRYPTED: Refusal = (
    "is encrypted by OpenTofu",
    "`tofu state pull` prints a state, and `tofu show -json` a plan",
);
const SAVED_PLAN: Refusal = (
    "is a binary plan",
    "run `terraform show -json` on it, and give the output",
);
const CLOUD_PLAN: Refusal = (
    "only names a plan that HCP Terraform holds",
    "run `terraform show -json` on it after `terraform login`, and give the output",
);
const PROGRESS_LOG: Refusal = (
    "is the progress log of `terraform plan -json`, which holds no values",
    SHOW,
);
const TERRAGRUNT_LOG: Refusal = (
    "holds lines of Terragrunt's log",
    "keep standard output alone, without `2>&1`, and run Terragrunt in one unit at a time",
);
const SECOND_DOCUMENT: Refusal = (
    "holds a second document after the first, which would go unread",
    "write each state or plan to a file of its own, with `>`, and name them all",
);
const TRAILER: Refusal = (
    "goes on after its JSON ends",
    "write the file again with `>`, from one command alone",
);

/// `16:38:48.572 INFO …`, perhaps in colour; older releases write `time=… level=info`.
fn is_terragrunt_log(line: &str) -> bool {
    const LEVELS: [&str; 6] = ["INFO", "WARN", "ERROR", "DEBUG", "STDOUT", "STDERR"];
    let mut words = line.split_whitespace();
    let (Some(time), Some(level)) = (words.next(), words.next()) else {
        return false;
    };
    let has_level = LEVELS.iter().any(|name| level.contains(name)) && !level.starts_with('[');
    time.matches(':').count() >= 2 && (has_level || level.starts_with("level="))
}

fn has_conflict(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("<<<<<<< "))
}

fn old_binary_format(bytes: &[u8]) -> Option<Refusal> {
    Some(match bytes {
        start if start.starts_with(b"tfplan") => (
            "is a binary plan of Terraform 0.11, which cannot show a plan as JSON",
            "check the state instead",
        ),
        start if start.starts_with(b"tfstate") => (
            "is a binary state of format 0",
            "refresh it with Terraform 0.6, which rewrites it as JSON",
        ),
        _ => return None,
    })
}

fn not_json(text: &str) -> Option<Refusal> {
    Some(match text.trim_start().as_bytes() {
        [b'{', ..] => return None,
        [] => EMPTY,
        [b'[', ..] => FOREIGN,
        _ if has_conflict(text) => CONFLICT,
        _ if text.lines().take(10).any(is_terragrunt_log) => TERRAGRUNT_LOG,
        _ if text.lines().any(|line| line.starts_with("{\"")) => (
            "has other lines before its JSON, as from a log",
            "keep the standard output of that one command alone, without `2>&1`",
        ),
        _ => (
            "is not JSON",
            "for a state, give the output of `terraform state pull`; for a plan, that of `terraform show -json plan.bin`",
        ),
    })
}
