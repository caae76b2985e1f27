//! What a plan asks of one object, as a digest for each value.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::model::{Address, AttributePath, Step, Value};
use crate::terraform::Plan;

/// Stands for a secret in a value that is to be stored.
pub const SECRET: &str = "\u{E001}";

/// By path. An argument that nobody set has no entry, however the plan spells that.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Leaves(BTreeMap<String, Leaf>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Leaf {
    /// The block sets it to null, `""`, `0`, `false` or an empty collection.
    Blank,
    /// The block sets it, and its value was not known.
    Unknown,
    /// The block leaves it to the provider.
    Computed,
    Secret,
    #[serde(untagged)]
    Digest(String),
}

/// How the values at a path compare with those that were asked for before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    Different,
    /// The same, but for a secret of which nothing was kept.
    Secret,
    Same,
}

/// The leaves of one plan, which still knows the paths that its block sets.
pub struct Asked {
    pub leaves: Leaves,
    written: BTreeSet<String>,
}

impl Asked {
    /// `planned` is the object as the plan has it at `address`, perhaps with [`SECRET`] for its secrets.
    pub fn of(plan: &Plan, address: &Address, planned: &Value) -> Self {
        let outline = &plan.configuration;
        let sets = |path: &AttributePath| {
            let is_computed =
                *planned.at(path) == Value::Unknown && outline.leaves_out(address, path, planned);
            if is_computed {
                Some(false)
            } else {
                outline.sets(address, path, planned)
            }
        };
        let mut reader = Reader {
            type_name: &address.type_name,
            sets: &sets,
            asked: Self {
                leaves: Leaves::default(),
                written: BTreeSet::new(),
            },
        };
        for (name, value) in planned.entries() {
            reader.read(&name.into(), value);
        }
        reader.asked
    }

    /// Compares all that lies at, above or below `path`. `stored` is the object that the plan starts from.
    pub fn agreement(&self, earlier: &Leaves, stored: &Leaves, path: &AttributePath) -> Agreement {
        let key = key(path);
        let keys = earlier.related(&key).chain(self.leaves.related(&key));
        keys.map(|key| self.agreement_at(earlier, stored, key))
            .min()
            .unwrap_or(Agreement::Same)
    }

    /// Whether every known argument is what it was.
    pub fn repeats_whole(&self, earlier: &Leaves) -> bool {
        let is_unknown = |key: &str| {
            [earlier, &self.leaves]
                .iter()
                .any(|it| it.covering(key) == Some(&Leaf::Unknown))
        };
        let mut keys = earlier.0.keys().chain(self.leaves.0.keys());
        keys.all(|key| {
            is_unknown(key)
                || self.agreement_at(earlier, &Leaves::default(), key) != Agreement::Different
        })
    }

    fn agreement_at(&self, earlier: &Leaves, stored: &Leaves, key: &str) -> Agreement {
        let is_same = match (earlier.covering(key), self.leaves.covering(key)) {
            (Some(Leaf::Unknown), _) | (_, Some(Leaf::Unknown)) => false,
            (Some(Leaf::Secret), _) => return Agreement::Secret,
            // A value that the provider's own block now asks for, such as a default tag, is no repeat.
            (Some(Leaf::Computed), now @ Some(Leaf::Digest(_))) => now == stored.0.get(key),
            (Some(Leaf::Computed), _) => !self.written.contains(key),
            (None, Some(Leaf::Computed)) => true,
            (earlier, now) => earlier == now,
        };
        if is_same {
            Agreement::Same
        } else {
            Agreement::Different
        }
    }
}

impl Leaves {
    /// Whether the value at `path` was known, and is another in `object`.
    pub fn contradict(&self, type_name: &str, path: &AttributePath, object: &Value) -> bool {
        let (key, value) = (key(path), object.at(path));
        let now = digest(&[type_name, &key, &canonical(value).to_string()]);
        matches!(self.0.get(&key), Some(Leaf::Digest(then)) if *then != now)
    }

    /// The entry for `key`, or the one above it that stands for a whole list or map.
    fn covering(&self, key: &str) -> Option<&Leaf> {
        let stands_for_all =
            |leaf: &&Leaf| matches!(leaf, Leaf::Unknown | Leaf::Computed | Leaf::Secret);
        self.0
            .get(key)
            .or_else(|| above(key).find_map(|above| self.0.get(above).filter(stands_for_all)))
    }

    fn related<'s>(&'s self, key: &'s str) -> impl Iterator<Item = &'s str> {
        let at_or_above = above(key)
            .chain([key])
            .filter(|key| self.0.contains_key(*key));
        let below = self.0.range(format!("{key}.")..format!("{key}/"));
        at_or_above.chain(below.map(|(key, _)| key.as_str()))
    }
}

fn above(key: &str) -> impl Iterator<Item = &str> {
    key.match_indices('.').map(|(end, _)| &key[..end])
}

struct Reader<'r> {
    type_name: &'r str,
    sets: &'r dyn Fn(&AttributePath) -> Option<bool>,
    asked: Asked,
}

impl Reader<'_> {
    fn read(&mut self, path: &AttributePath, value: &Value) {
        let is_written = (self.sets)(path);
        let has_blocks = value
            .items()
            .iter()
            .any(|item| item.children().next().is_some() || item.text().is_empty());
        let leaf = match value {
            Value::Unknown if is_written == Some(false) => Leaf::Computed,
            Value::Unknown => Leaf::Unknown,
            _ if value.is_blank() && is_written == Some(true) => Leaf::Blank,
            _ if value.is_blank() => return,
            Value::Map(_) => {
                return value
                    .entries()
                    .for_each(|(key, field)| self.read(&path.join(key), field));
            }
            Value::List(items) if has_blocks => {
                // A block of blank fields is still a block.
                let length = Leaf::Digest(digest(&[&items.len().to_string()]));
                self.add(format!("{}.#", key(path)), length, is_written);
                return items
                    .iter()
                    .enumerate()
                    .for_each(|(index, item)| self.read(&path.join(index), item));
            }
            _ if value.members().iter().any(|member| member.text() == SECRET) => Leaf::Secret,
            _ => Leaf::Digest(digest(&[
                self.type_name,
                &key(path),
                &canonical(value).to_string(),
            ])),
        };
        self.add(key(path), leaf, is_written);
    }

    fn add(&mut self, key: String, leaf: Leaf, is_written: Option<bool>) {
        if is_written != Some(false) {
            self.asked.written.insert(key.clone());
        }
        self.asked.leaves.0.insert(key, leaf);
    }
}

/// A scalar as text, since a create and an update may type it differently.
fn canonical(value: &Value) -> Value {
    value.scalar().map_or_else(|| value.clone(), Value::from)
}

/// The path with dots. The keys of a map are values too, so they stand as digests.
fn key(path: &AttributePath) -> String {
    let mut is_in_map = false;
    let mut step = |step: &Step| match step {
        Step::Index(index) => {
            is_in_map = false;
            index.to_string()
        }
        Step::Key(name) if std::mem::replace(&mut is_in_map, true) || !is_identifier(name) => {
            digest(&[name])
        }
        Step::Key(name) => name.to_string(),
    };
    path.steps()
        .iter()
        .map(&mut step)
        .collect::<Vec<_>>()
        .join(".")
}

fn is_identifier(name: &str) -> bool {
    name.bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_')
}

/// The first 64 bits of SHA-256.
fn digest(parts: &[&str]) -> String {
    hex::encode(&Sha256::digest(parts.join("\0"))[..8])
}
