//! The blocks of one folder, by name, with overrides applied.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use compact_str::CompactString;
use foldhash::HashSet;

use super::moves::Moves;
use super::syntax::{Attribute, Block, Body, Expr, Kind};
use super::{Problem, Texts, json, native, source};
use crate::model::{Address, Mode, Value};
use crate::terraform::backend::Backend;

type ResourceName = (Mode, CompactString, CompactString);

#[derive(Debug, Default)]
pub struct Module {
    pub folder: PathBuf,
    pub texts: Texts,
    pub unparsed: Vec<Arc<str>>,
    pub has_unreadable_file: bool,
    pub resources: BTreeMap<ResourceName, Block>,
    pub variables: BTreeMap<CompactString, Block>,
    pub outputs: BTreeMap<CompactString, Block>,
    pub calls: BTreeMap<CompactString, Block>,
    pub locals: BTreeMap<CompactString, Attribute>,
    /// By local name and alias.
    pub providers: BTreeMap<(CompactString, Option<CompactString>), Block>,
    pub requirements: BTreeMap<CompactString, Requirement>,
    pub required_versions: Vec<String>,
    pub backend: Backend,
    pub moves: Moves,
    overridden: BTreeSet<ResourceName>,
    /// The words of the override files that did not parse.
    doubtful: HashSet<CompactString>,
}

/// An entry of `required_providers`.
#[derive(Debug)]
pub struct Requirement {
    /// The last part of the source address.
    pub name: CompactString,
    pub version: Option<String>,
}

impl Module {
    /// `known` texts take the place of their files.
    pub(super) fn load(
        folder: &Path,
        opentofu: bool,
        known: &Texts,
        problems: &mut Vec<Problem>,
    ) -> io::Result<Self> {
        let mut module = Self {
            folder: folder.into(),
            ..Self::default()
        };
        for name in source::configuration_files(folder, opentofu)? {
            let is_override = source::is_override(&name);
            match module.parse(folder.join(name).into(), known, is_override) {
                Ok(body) => problems.extend(
                    body.blocks
                        .into_iter()
                        .filter_map(|block| module.add(block, is_override)),
                ),
                Err(problem) => problems.push(problem),
            }
        }
        Ok(module)
    }

    pub fn is_empty(&self) -> bool {
        self.texts.is_empty() && !self.has_unreadable_file
    }

    pub fn is_parsed(&self) -> bool {
        self.unparsed.is_empty() && !self.has_unreadable_file
    }

    pub fn resource(&self, address: &Address) -> Option<&Block> {
        self.resources.get(&resource_name(address))
    }

    pub fn is_overridden(&self, address: &Address) -> bool {
        self.overridden.contains(&resource_name(address)) || self.is_doubtful(&address.name)
    }

    /// An override file that did not parse may change what has this name.
    pub fn is_doubtful(&self, name: &str) -> bool {
        self.doubtful.contains(name)
    }

    /// The last part of the source address that a provider's local name stands for.
    pub fn provider_name<'a>(&'a self, local_name: &'a str) -> &'a str {
        self.requirements
            .get(local_name)
            .map_or(local_name, |requirement| &requirement.name)
    }

    fn parse(
        &mut self,
        file: Arc<Path>,
        known: &Texts,
        is_override: bool,
    ) -> Result<Body, Problem> {
        let text = known
            .get(&file)
            .cloned()
            .map_or_else(|| source::read_found(&file), Ok);
        let text = text.inspect_err(|_| self.has_unreadable_file = true)?;
        self.texts.insert(file.clone(), text.clone());
        let parse = if source::is_json(&file) {
            json::parse_configuration
        } else {
            native::parse_body
        };
        parse(&file, &text).inspect_err(|_| {
            if is_override {
                self.doubtful
                    .extend(source::words(&text).map(CompactString::from));
            }
            self.unparsed.push(text.clone());
        })
    }

    fn add(&mut self, mut block: Block, is_override: bool) -> Option<Problem> {
        if matches!(block.kind.as_str(), "variable" | "module" | "locals") {
            read_blocks_as_maps(&mut block.body);
        }
        match (block.kind.as_str(), block.labels.as_slice()) {
            (kind @ ("resource" | "data"), [type_name, name]) => {
                let mode = if kind == "data" {
                    Mode::Data
                } else {
                    Mode::Managed
                };
                let name = (mode, type_name.clone(), name.clone());
                if is_override {
                    self.overridden.insert(name.clone());
                }
                return declare(self.resources.entry(name), block, is_override);
            }
            ("variable", [name]) => {
                return declare(self.variables.entry(name.clone()), block, is_override);
            }
            ("output", [name]) => {
                return declare(self.outputs.entry(name.clone()), block, is_override);
            }
            ("module", [name]) => {
                return declare(self.calls.entry(name.clone()), block, is_override);
            }
            ("provider", [name]) => {
                let name = (
                    name.clone(),
                    block.body.text("alias").map(CompactString::from),
                );
                return declare(self.providers.entry(name), block, is_override);
            }
            ("locals", _) => self.locals.extend(
                block
                    .body
                    .attributes
                    .into_iter()
                    .map(|local| (local.name.clone(), local)),
            ),
            ("terraform", _) => self.add_settings(&block.body, is_override),
            ("moved" | "removed", _) => self.moves.add(&block),
            _ => {}
        }
        None
    }

    fn add_settings(&mut self, settings: &Body, is_override: bool) {
        if let Some(constraint) = settings.text("required_version") {
            if is_override {
                self.required_versions.clear();
            }
            self.required_versions.push(constraint.into());
        }
        for block in &settings.blocks {
            match block.kind.as_str() {
                "backend" | "cloud" | "state_store" => self.backend = backend(block),
                "required_providers" => self
                    .requirements
                    .extend(block.body.attributes.iter().map(requirement)),
                _ => {}
            }
        }
    }
}

fn backend(block: &Block) -> Backend {
    let settings = &block.body;
    // OpenTofu lets a variable give the path.
    let is_literal = settings
        .attributes
        .iter()
        .all(|setting| setting.value.text().is_some());
    match (block.kind.as_str(), block.label()) {
        ("cloud", _) => Backend::Cloud,
        (_, "local") if !is_literal => Backend::Remote {
            has_workspaces: true,
        },
        (_, kind) => Backend::new(kind, |name| settings.text(name)),
    }
}

fn resource_name(address: &Address) -> ResourceName {
    (
        address.mode,
        address.type_name.clone(),
        address.name.clone(),
    )
}

fn requirement(Attribute { name, value, .. }: &Attribute) -> (CompactString, Requirement) {
    let source = value
        .entry("source")
        .and_then(Expr::text)
        .and_then(|source| source.rsplit('/').next());
    let version = value
        .entry("version")
        .unwrap_or(value)
        .text()
        .map(String::from);
    (
        name.clone(),
        Requirement {
            name: source.map_or(name.clone(), |last| last.to_lowercase().into()),
            version,
        },
    )
}

fn declare<K: Ord>(entry: Entry<'_, K, Block>, block: Block, is_override: bool) -> Option<Problem> {
    match entry {
        Entry::Vacant(vacant) => _ = vacant.insert(block),
        Entry::Occupied(base) if is_override => merge(&mut base.into_mut().body, block.body),
        Entry::Occupied(_) => {
            return Some(Problem {
                span: block.header,
                message: "repeats an earlier block, and is left out".into(),
            });
        }
    }
    None
}

fn merge(base: &mut Body, mut overrides: Body) {
    // Alone among nested blocks, `lifecycle` is merged argument by argument.
    if let Some(lifecycle) = base
        .blocks
        .iter_mut()
        .find(|block| block.kind == "lifecycle")
    {
        for block in overrides
            .blocks
            .extract_if(.., |block| block.kind == "lifecycle")
        {
            merge(&mut lifecycle.body, block.body);
        }
    }
    let attributes = overrides
        .attributes
        .iter()
        .map(|attribute| attribute.name.as_str());
    let replaced: HashSet<_> = attributes
        .chain(overrides.blocks.iter().map(Block::argument))
        .collect();
    base.attributes
        .retain(|attribute| !replaced.contains(attribute.name.as_str()));
    base.blocks
        .retain(|block| !replaced.contains(block.argument()));
    base.attributes.extend(overrides.attributes);
    base.blocks.extend(overrides.blocks);
}

/// Terraform 0.11 lets a map be written as a block: `default { size = 1 }`.
pub fn read_blocks_as_maps(body: &mut Body) {
    for mut block in body.blocks.drain(..) {
        read_blocks_as_maps(&mut block.body);
        let range = block.header.range;
        let key = |name| Expr {
            kind: Kind::Literal(Value::Text(name)),
            range: range.clone(),
        };
        let entries = block
            .body
            .attributes
            .into_iter()
            .map(|entry| (key(entry.name), entry.value))
            .collect();
        let value = Expr {
            kind: Kind::Object(entries),
            range,
        };
        body.attributes.push(Attribute {
            name: block.kind,
            value,
            file: block.header.file,
        });
    }
}
