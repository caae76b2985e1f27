use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use compact_str::CompactString;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::{Address, AttributePath, Mode, Value};

/// A resource block, evaluated for one instance.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Configured {
    /// By name, without meta-arguments. Nested blocks of one type, `dynamic` ones included, are one list of maps.
    ///
    /// A `BTreeMap` would keep room for eleven in each of many thousand instances.
    pub arguments: IndexMap<CompactString, Argument, RandomState>,
    pub lifecycle: Lifecycle,
}

impl Configured {
    /// The arguments as one object.
    pub fn values(&self) -> Value {
        Value::object(
            self.arguments
                .iter()
                .map(|(name, argument)| (name.clone(), argument.value.clone())),
        )
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Argument {
    pub value: Value,
    /// Some of it comes from a sensitive variable or attribute.
    pub sensitive: bool,
    /// Some of it is unknown because it will be known only after apply, not because the evaluator cannot tell.
    pub deferred: bool,
    /// The resources that it takes its value from, through locals, variables and outputs.
    pub references: Vec<Reference>,
    pub variables: BTreeSet<VariableUse>,
}

/// A root module's variable that a part of an argument is made from or chosen by.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct VariableUse {
    /// The way from the argument to that part, without indexes.
    pub keys: Vec<CompactString>,
    pub name: CompactString,
}

impl Argument {
    /// The root module's variables behind the value at `path`, which starts with the argument's name.
    pub fn variables_at(&self, path: &AttributePath) -> impl Iterator<Item = &str> {
        let overlaps = |used: &&VariableUse| {
            used.keys
                .iter()
                .zip(path.keys().skip(1))
                .all(|(a, b)| a == b)
        };
        self.variables
            .iter()
            .filter(overlaps)
            .map(|used| used.name.as_str())
    }

    /// A plan reads a data source afresh, so what the state holds of it may be out of date.
    pub fn reads_data(&self) -> bool {
        self.references
            .iter()
            .any(|reference| reference.address.mode == Mode::Data)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reference {
    pub address: Address,
    /// `None` for the whole object, or where the attribute cannot be told.
    pub attribute: Option<CompactString>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lifecycle {
    /// `ignore_changes = all` is the empty path.
    pub ignore_changes: Vec<AttributePath>,
    pub replace_triggered_by: Vec<Reference>,
    pub prevent_destroy: bool,
    /// `destroy = false`: a replacement leaves the old object alive.
    pub forgets: bool,
}

impl Lifecycle {
    pub fn ignores(&self, path: &AttributePath) -> bool {
        self.ignore_changes
            .iter()
            .any(|ignored| path.starts_with(ignored))
    }
}

/// A provider block, evaluated. Empty where there is none, so that the environment decides.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ProviderBlock {
    /// An argument that cannot be evaluated is [`Value::Unknown`].
    pub arguments: BTreeMap<CompactString, Value>,
    /// Files that did not parse and may hold more of this block.
    pub unparsed: Vec<Arc<str>>,
    /// The block is aliased and was not found, so nothing says which account it means.
    pub lost: bool,
}

/// Bytes of a configuration file, after any byte order mark.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub file: Arc<Path>,
    pub range: Range<usize>,
}
