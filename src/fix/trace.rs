//! Follows an attribute's path to the literal behind it, through locals and variables that nothing else uses.

use std::path::Path;
use std::sync::Arc;

use super::draft::Draft;
use super::skip::{COMPUTED, SkipReason};
use crate::model::{Address, ModulePath, Step};
use crate::terraform::config::Origin;
use crate::terraform::config::syntax::{Access, Attribute, Block, Expr};

const MOST_HOPS: usize = 64;

/// Where a value is written.
pub enum Site<'d> {
    /// An argument of a block, with its value in place.
    Argument(&'d Attribute),
    /// A part of an argument, or what a name stands for.
    Value(&'d Arc<Path>, &'d Expr),
    /// The nested blocks of one type, and the block that holds them.
    Blocks(&'d Block, Vec<&'d Block>),
    /// The block that lacks the argument.
    Absent(&'d Block),
}

pub fn trace<'d>(
    draft: &Draft<'d, '_>,
    address: &Address,
    path: &[Step],
) -> Result<Site<'d>, SkipReason> {
    let mut tracer = Tracer {
        draft,
        module: address.module.clone(),
        hops: 0,
    };
    let site = tracer.in_block(draft.block(address)?, path)?;
    draft.guard.check_module(&tracer.module).map(|()| site)
}

struct Tracer<'t, 'd, 'a> {
    draft: &'t Draft<'d, 'a>,
    /// The module whose names the current expression uses.
    module: ModulePath,
    hops: usize,
}

impl<'d> Tracer<'_, 'd, '_> {
    fn in_block(&mut self, block: &'d Block, path: &[Step]) -> Result<Site<'d>, SkipReason> {
        let [Step::Key(name), rest @ ..] = path else {
            return Err(COMPUTED.into());
        };
        if let Some(attribute) = block.body.attribute(name) {
            if rest.is_empty() && attribute.value.reference().is_none() {
                return Ok(Site::Argument(attribute));
            }
            return self.in_value(&attribute.file, &attribute.value, rest);
        }
        let nested: Vec<_> = block
            .body
            .blocks
            .iter()
            .filter(|nested| nested.argument() == name)
            .collect();
        match (nested.as_slice(), rest) {
            ([], []) => Ok(Site::Absent(block)),
            ([only], _) if only.is_dynamic() => self.in_dynamic(only, rest),
            _ if nested.iter().any(|block| block.is_dynamic()) => {
                Err("`dynamic` blocks make some of its elements".into())
            }
            (_, []) => Ok(Site::Blocks(block, nested)),
            (_, [Step::Index(index), rest @ ..]) => {
                self.in_block(nested.get(*index).ok_or(COMPUTED)?, rest)
            }
            // Terraform 0.11 writes a map as a block.
            (_, _) => self.in_block(nested.first().ok_or(COMPUTED)?, rest),
        }
    }

    /// The elements come in the order of `for_each`, and are spelt as `content` spells them.
    fn in_dynamic(&mut self, block: &'d Block, path: &[Step]) -> Result<Site<'d>, SkipReason> {
        match path {
            [] => {
                let collection = block.body.attribute("for_each").ok_or(COMPUTED)?;
                self.in_value(&collection.file, &collection.value, &[])
            }
            [_, rest @ ..] => self.in_block(block.body.block("content").ok_or(COMPUTED)?, rest),
        }
    }

    fn in_value(
        &mut self,
        file: &'d Arc<Path>,
        value: &'d Expr,
        path: &[Step],
    ) -> Result<Site<'d>, SkipReason> {
        if let Some((kind, accesses)) = value.reference() {
            let ("local" | "var", [Access::Attribute(name), accesses @ ..]) = (kind, accesses)
            else {
                return Err(COMPUTED.into());
            };
            let steps = accesses
                .iter()
                .map(Access::step)
                .chain(path.iter().cloned().map(Some));
            let path = steps.collect::<Option<Vec<_>>>().ok_or(COMPUTED)?;
            let definition = self.definition([kind, name])?;
            return self.in_value(&definition.file, &definition.value, &path);
        }
        let [first, rest @ ..] = path else {
            return Ok(Site::Value(file, value));
        };
        let inner = match first {
            Step::Key(key) => value.entry(key),
            Step::Index(index) => value.items().get(*index),
        };
        self.in_value(file, inner.ok_or(COMPUTED)?, rest)
    }

    /// What sets `local.NAME` or `var.NAME`, if the traced expression is its only use.
    fn definition(&mut self, [kind, name]: [&'d str; 2]) -> Result<&'d Attribute, SkipReason> {
        let module = self.draft.module(&self.module)?;
        self.hops += 1;
        if self.draft.mentions(module, [kind, name]) > 1 || self.hops > MOST_HOPS {
            return Err(format!(
                "its value comes from `{kind}.{name}`, which has other uses"
            ));
        }
        let default = || module.variables.get(name)?.body.attribute("default");
        let found = match (kind, self.module.0.split_last()) {
            ("local", _) => module.locals.get(name),
            (_, Some((call, above))) => {
                let caller = ModulePath(above.to_vec());
                let call = self.draft.module(&caller)?.calls.get(&call.name);
                let given = call.and_then(|call| call.body.attribute(name));
                if given.is_some() {
                    self.module = caller;
                }
                given.or_else(default)
            }
            (_, None) => match self.draft.root_module.variables.origin(name) {
                Some(Origin::File(assignment)) => Some(assignment),
                Some(Origin::Default) => default(),
                Some(Origin::Environment | Origin::Given(_)) | None => None,
            },
        };
        found.ok_or_else(|| {
            format!("its value comes from `{kind}.{name}`, which no file at hand sets")
        })
    }
}
