//! One instance of a module, with what has been computed in it.

use std::cell::RefCell;
use std::rc::Rc;

use compact_str::CompactString;
use foldhash::HashMap;

use super::super::syntax::{Block, Expr};
use super::super::tree::Node;
use super::term::Term;
use crate::model::{Mode, ModulePath};

/// `None` marks a value that is being computed.
pub type Memo<K, V> = RefCell<HashMap<K, Option<V>>>;

#[derive(Clone)]
pub enum Presence<T> {
    Present(T),
    Absent,
    Unknown,
}

/// `count` or `each` with its value, for a block that has either.
pub type Repetition = Option<(&'static str, Term)>;

pub struct ModuleInstance<'a> {
    pub node: &'a Node,
    pub path: ModulePath,
    pub caller: Option<Caller<'a>>,
    pub named: Memo<Named, Term>,
    /// The costly expressions that are the same in every repetition, and whether they met an unknown.
    pub invariants: RefCell<HashMap<*const Expr, (Term, bool)>>,
    pub expansions: Memo<*const Block, Expansion>,
    /// The root module's variables behind each expansion.
    pub repetition_variables: RefCell<HashMap<*const Block, Vec<CompactString>>>,
}

pub struct Caller<'a> {
    pub module: Rc<ModuleInstance<'a>>,
    pub call: &'a Block,
    pub repetition: Repetition,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Named {
    Variable(CompactString),
    Local(CompactString),
    Output(CompactString),
    Call(CompactString),
    Resource(Mode, CompactString, CompactString),
}

#[derive(Clone)]
pub enum Expansion {
    Single,
    /// OpenTofu's `enabled` is false or unknown.
    Optional {
        is_disabled: bool,
    },
    Count(Option<u64>),
    /// A map from each key to its value, or an unknown.
    ForEach(Term),
}

impl<'a> ModuleInstance<'a> {
    pub fn root(node: &'a Node) -> Self {
        Self::new(node, ModulePath::default(), None)
    }

    pub fn new(node: &'a Node, path: ModulePath, caller: Option<Caller<'a>>) -> Self {
        Self {
            node,
            path,
            caller,
            named: Memo::default(),
            invariants: RefCell::default(),
            expansions: Memo::default(),
            repetition_variables: RefCell::default(),
        }
    }

    /// What a block that was not found means.
    pub fn lacking<T>(&self) -> Presence<T> {
        let module = &self.node.module;
        if module.is_parsed() && !module.is_empty() {
            Presence::Absent
        } else {
            Presence::Unknown
        }
    }
}
