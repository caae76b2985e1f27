//! Which lines of a whole file may hold a secret.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::marks::Marks;
use super::{Secrets, assigned_names};
use crate::catalog::Versions;
use crate::model::Value;
use crate::predict::{Instance, PredictedModule};
use crate::terraform::config::syntax::{Block, Body, Expr};
use crate::terraform::config::{is_secret, parse_body};

/// Blocks that exist to hold credentials.
const LOGINS: [&str; 5] = ["provider", "backend", "cloud", "encryption", "connection"];

pub struct SecretLines<'s, 'a> {
    secrets: &'s Secrets<'s>,
    module: &'s PredictedModule<'a>,
    /// By the labels of their blocks.
    instances: HashMap<[&'a str; 2], Vec<&'s Instance<'a>>>,
    sensitive_variables: HashSet<&'a str>,
}

type IsSecret<'f> = &'f dyn Fn(&str) -> bool;

impl<'s, 'a> SecretLines<'s, 'a> {
    pub fn new(module: &'s PredictedModule<'a>, secrets: &'s Secrets<'s>) -> Self {
        let mut instances: HashMap<_, Vec<_>> = HashMap::default();
        for instance in &module.instances {
            instances
                .entry([instance.resource.type_name(), &instance.address().name])
                .or_default()
                .push(instance);
        }
        let variables = module
            .root_module
            .configuration
            .iter()
            .flat_map(|it| it.modules())
            .flat_map(|it| &it.variables);
        let sensitive_variables = variables
            .filter(|(_, block)| is_secret(block))
            .map(|(name, _)| name.as_str());
        Self {
            secrets,
            module,
            instances,
            sensitive_variables: sensitive_variables.collect(),
        }
    }

    /// For each line of `text`. Of a text that does not parse, any line may.
    pub fn of(&self, file: &Arc<Path>, text: &str) -> Vec<bool> {
        let schema = self.module.catalog.schema("", &Versions::default());
        let scanner = self.secrets.scanner();
        let general = Marks::new(&schema, &Value::Null, [].into_iter(), scanner);
        let looks_secret = |name: &str| general.is_secret_name(name);
        let mut ranges = scanner.find(text);
        match parse_body(file, text) {
            Ok(body) => self.in_file(&body, &looks_secret, &mut ranges),
            Err(_) => ranges.push(0..text.len()),
        }
        ranges.sort_by_key(|range| range.start);
        let (mut ranges, mut start, mut secret_until) = (ranges.into_iter().peekable(), 0, 0);
        let judge = |line: &str| {
            while let Some(range) = ranges.next_if(|range| range.start < start + line.len()) {
                secret_until = secret_until.max(range.end);
            }
            let is_inside = start < secret_until;
            start += line.len();
            // The tree shows nothing of what comments and texts assign.
            let has_prose = line.contains(['"', '#', '/', '*']) || !line.contains(" = ");
            is_inside
                || self.secrets.is_quoted_in(line)
                || has_prose && assigned_names(line).any(looks_secret)
        };
        text.split_inclusive('\n').map(judge).collect()
    }

    fn in_file(&self, file: &Body, looks_secret: IsSecret<'_>, ranges: &mut Vec<Range<usize>>) {
        let names_variable =
            |name: &str| looks_secret(name) || self.sensitive_variables.contains(name);
        file.attributes
            .iter()
            .for_each(|it| in_value(&it.name, &it.value, &names_variable, ranges));
        for block in &file.blocks {
            match (block.kind.as_str(), block.labels.as_slice()) {
                ("resource" | "data", [type_name, name]) => {
                    let instances = self
                        .instances
                        .get(&[type_name.as_str(), name.as_str()])
                        .map_or(&[][..], Vec::as_slice);
                    let schema = instances
                        .is_empty()
                        .then(|| self.module.catalog.schema(type_name, &Versions::default()));
                    let of_type = schema.iter().map(|schema| {
                        Marks::new(schema, &Value::Null, [].into_iter(), self.secrets.scanner())
                    });
                    let marks: Vec<_> = instances
                        .iter()
                        .map(|instance| self.secrets.marks(instance))
                        .chain(of_type)
                        .collect();
                    in_body(
                        &block.body,
                        &|name| marks.iter().any(|it| it.is_secret_name(name)),
                        ranges,
                    );
                }
                ("variable" | "output", [name]) if is_secret(block) || looks_secret(name) => {
                    in_body(
                        &block.body,
                        &|name| ["default", "value"].contains(&name),
                        ranges,
                    );
                }
                _ => in_block(block, &names_variable, ranges),
            }
        }
    }
}

fn in_block(block: &Block, is_secret: IsSecret<'_>, ranges: &mut Vec<Range<usize>>) {
    let is_whole =
        LOGINS.contains(&block.kind.as_str()) || block.labels.is_empty() && is_secret(&block.kind);
    in_body(
        &block.body,
        if is_whole { &|_| true } else { is_secret },
        ranges,
    );
}

fn in_body(body: &Body, is_secret: IsSecret<'_>, ranges: &mut Vec<Range<usize>>) {
    body.attributes
        .iter()
        .for_each(|attribute| in_value(&attribute.name, &attribute.value, is_secret, ranges));
    body.blocks
        .iter()
        .for_each(|block| in_block(block, is_secret, ranges));
}

fn in_value(name: &str, value: &Expr, is_secret: IsSecret<'_>, ranges: &mut Vec<Range<usize>>) {
    let is_bare_reference = value
        .reference()
        .is_some_and(|(_, accesses)| accesses.len() == 1);
    if is_secret(name) && !is_bare_reference {
        return ranges.push(value.range.clone());
    }
    value.entries().iter().for_each(|(key, entry)| {
        in_value(key.text().unwrap_or_default(), entry, is_secret, ranges)
    });
    value
        .operands()
        .into_iter()
        .for_each(|operand| in_value(name, operand, is_secret, ranges));
}
