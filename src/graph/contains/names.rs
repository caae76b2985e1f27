//! Whether a child holds a parent's names, and the keys under which the two find each other.

use crate::catalog::{Facts, Normaliser, ReferenceEntry, values_at};
use crate::compare::grammar::refers_to;
use crate::compare::{Arn, is_uuid};
use crate::model::{AttributePath, Value};
use crate::predict::Instance;

/// In a key, these begin a whole name, and what follows a `/` or `:` in one.
const WHOLE: char = '=';
const ENDING: char = '~';

pub fn parent_keys(entry: &ReferenceEntry, parent: &Instance<'_>) -> Vec<String> {
    if entry.below.is_some() {
        return vec![parent.refreshed["id"].text().to_lowercase()];
    }
    combinations(entry.matches.values().map(|paths| {
        let names = paths
            .0
            .iter()
            .flat_map(|path| texts(&parent.refreshed, path));
        let spellings = |name| {
            endings(name)
                .map(|ending| (ENDING, ending))
                .chain([(WHOLE, name)])
        };
        names.flat_map(spellings).collect()
    }))
}

/// One list of keys for each parent that the child may have: an ID lies below several.
pub fn child_keys(entry: &ReferenceEntry, child: &Instance<'_>) -> Vec<Vec<String>> {
    if let Some(path) = &entry.below {
        let ids = texts(&child.refreshed, path).flat_map(ancestors);
        return ids.map(|id| vec![id.to_lowercase()]).collect();
    }
    let spellings = |path: &String| {
        let mut spellings: Vec<_> = held(child, path).map(|name| (WHOLE, name)).collect();
        // Under a grammar, either side may hold the longer form.
        if facts(child, path).grammar.is_some() {
            for name in held(child, path) {
                spellings.push((ENDING, name));
                spellings.extend(endings(name).map(|ending| (WHOLE, ending)));
            }
        }
        spellings
    };
    vec![combinations(entry.matches.keys().map(spellings))]
}

/// What the child holds for each of the parent's names, if it holds them all. A key only picks candidates.
pub fn held_names<'s>(
    entry: &ReferenceEntry,
    child: &'s Instance<'_>,
    parent: &'s Instance<'_>,
) -> Option<Vec<&'s str>> {
    if let Some(path) = &entry.below {
        let id = parent.refreshed["id"].text();
        let is_below =
            !entry.exact_case || texts(&child.refreshed, path).any(|held| held.starts_with(id));
        return is_below.then(|| vec![id]);
    }
    let held_at = |path: &String, parent_paths: &[String]| {
        let (facts, prefix) = (facts(child, path), child.context.own_prefix.as_deref());
        let means = |held: &str, name: &str| {
            refers_to(facts.grammar, held, name, &child.refreshed, prefix)
                || facts.equal.contains(&Normaliser::Case) && held.eq_ignore_ascii_case(name)
        };
        held(child, path).find(|held| {
            let mut names = parent_paths
                .iter()
                .flat_map(|path| texts(&parent.refreshed, path));
            names.any(|name| means(held, name))
        })
    };
    let matches = entry.matches.iter();
    matches
        .map(|(path, parent_paths)| held_at(path, &parent_paths.0))
        .collect()
}

/// Whether no other object anywhere has this name.
pub fn holds_uuid(name: &str) -> bool {
    name.split(['/', ':']).any(is_uuid)
}

/// Whether the name spells out its account or project, as an ARN or a Google resource name does.
pub fn is_full(name: &str) -> bool {
    let has_account = Arn::parse(name).is_some_and(|arn| !arn.account.is_empty());
    has_account || name.starts_with("projects/") || name.contains(".googleapis.com/")
}

/// The IDs that this one lies below, shortest first.
pub fn ancestors(id: &str) -> impl Iterator<Item = &str> {
    let ancestors = id.match_indices('/').map(|(end, _)| &id[..end]);
    ancestors.filter(|ancestor| !ancestor.is_empty())
}

/// The names at `path`, or else the provider's default for it.
fn held<'s>(instance: &'s Instance<'_>, path: &str) -> impl Iterator<Item = &'s str> + use<'s> {
    let mut own = texts(&instance.refreshed, path).peekable();
    let default = instance
        .context
        .defaults
        .get(path)
        .filter(|_| own.peek().is_none());
    own.chain(default.map(String::as_str))
}

fn facts<'a>(instance: &Instance<'a>, path: &str) -> Facts<'a> {
    let steps: AttributePath = path.split('.').map(Into::into).collect();
    instance.schema.at(&steps, &instance.refreshed).facts
}

pub fn texts<'v>(object: &'v Value, path: &str) -> impl Iterator<Item = &'v str> + use<'v> {
    values_at(object, path)
        .into_iter()
        .map(Value::text)
        .filter(|text| !text.is_empty())
}

fn endings(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices(['/', ':'])
        .map(|(at, _)| &name[at + 1..])
}

/// Every combination of one spelling for each path.
fn combinations<'v>(paths: impl Iterator<Item = Vec<(char, &'v str)>>) -> Vec<String> {
    paths.fold(vec![String::new()], |keys, mut spellings| {
        spellings.sort_unstable();
        spellings.dedup();
        let parts = spellings
            .iter()
            .map(|(mark, name)| (mark, name.to_lowercase()));
        parts
            .flat_map(|(mark, name)| keys.iter().map(move |key| format!("{key}{mark}{name}")))
            .collect()
    })
}
