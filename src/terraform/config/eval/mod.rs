//! Evaluates a configuration lazily. A result is known or unknown, and never a guess.

mod access;
mod arguments;
mod census;
mod expression;
mod functions;
mod instances;
mod module_instance;
mod names;
mod number;
mod operators;
mod origin;
mod provider;
mod scope;
mod term;
mod types;
mod unify;

use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

use foldhash::HashMap;

pub use names::is_secret;
pub(super) use types::Type;

use self::module_instance::{Memo, ModuleInstance, Presence};
use self::scope::Scope;
use self::term::Term;
use super::syntax::{Block, Expr};
use super::{Configuration, Problem, Variables};
use crate::model::{Address, Configured, ModulePath, Span, Value};

const FIRST_STEPS: usize = 4_000_000;
const STEPS_PER_INSTANCE: usize = 2_000;
/// Expressions within expressions, across references.
const MOST_DEPTH: usize = 8_000;

/// What references to resources resolve to.
pub trait World {
    /// The object as it will be after apply, given its evaluated block where there is one; for a data source, what
    /// the state holds. Asked at most once for each instance. After `None` for index 0 it is asked for the address
    /// without a key, and the reverse, since Terraform takes the two for one object.
    fn outcome(&self, address: &Address, configured: Option<&Rc<Configured>>) -> Option<Outcome>;

    fn is_secret(&self, address: &Address, attribute: &str) -> bool;
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub value: Value,
    /// It is being created or replaced, so what it lacks will be known after apply.
    pub is_new: bool,
}

#[derive(Clone, Debug)]
pub enum Declared {
    Yes(Rc<Configured>),
    /// Certainly not in the configuration.
    No,
    Unknown,
}

pub struct Evaluator<'a> {
    configuration: &'a Configuration,
    variables: &'a Variables,
    world: &'a dyn World,
    root: Rc<ModuleInstance<'a>>,
    modules: RefCell<HashMap<ModulePath, Presence<Rc<ModuleInstance<'a>>>>>,
    resources: Memo<Address, Declared>,
    /// With the address that the world knows the object by.
    outcomes: Memo<Address, Option<Rc<(Address, Outcome)>>>,
    steps_left: Cell<usize>,
    depth: Cell<usize>,
    /// Counts the unknowns met, any of which may hide an error from `try`.
    doubts: Cell<usize>,
    /// A limit was passed, and is yet to be reported.
    passed_limit: Cell<Option<&'static str>>,
    problems: RefCell<HashMap<(usize, &'static str), Span>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        configuration: &'a Configuration,
        variables: &'a Variables,
        world: &'a dyn World,
    ) -> Self {
        Self {
            configuration,
            variables,
            world,
            root: Rc::new(ModuleInstance::root(&configuration.root)),
            modules: RefCell::default(),
            resources: RefCell::default(),
            outcomes: RefCell::default(),
            steps_left: FIRST_STEPS.into(),
            depth: Cell::default(),
            doubts: Cell::default(),
            passed_limit: Cell::default(),
            problems: RefCell::default(),
        }
    }

    pub fn resource(&self, address: &Address) -> Declared {
        self.allow_instance();
        self.declared(address)
    }

    /// The cycles and the limits met so far.
    pub fn problems(&self) -> Vec<Problem> {
        let problem = |((_, message), span): (&(usize, &str), &Span)| Problem {
            span: span.clone(),
            message: (*message).into(),
        };
        let mut problems: Vec<_> = self.problems.borrow().iter().map(problem).collect();
        problems.sort_by_key(|Problem { span, message }| {
            (span.file.clone(), span.range.start, message.clone())
        });
        problems
    }

    /// Computes once what is written at `span`. `None` where it needs its own value.
    fn memoised<K: Hash + Eq + Clone, V: Clone>(
        &self,
        memo: &Memo<K, V>,
        key: &K,
        span: &Span,
        compute: impl FnOnce() -> V,
    ) -> Option<V> {
        if let Some(found) = memo.borrow().get(key) {
            if found.is_none() {
                let message = "this depends on itself, in a cycle, so it is taken as unknown";
                self.problems
                    .borrow_mut()
                    .entry((span.range.start, message))
                    .or_insert_with(|| span.clone());
            }
            return found.clone();
        }
        memo.borrow_mut().insert(key.clone(), None);
        let value = self.apart(compute);
        self.report_limit(span);
        memo.borrow_mut().insert(key.clone(), Some(value.clone()));
        Some(value)
    }

    /// Runs an evaluation whose errors could not reach an enclosing `try`.
    fn apart<T>(&self, compute: impl FnOnce() -> T) -> T {
        let doubts = self.doubts.get();
        let result = compute();
        self.doubts.set(doubts);
        result
    }

    fn allow_instance(&self) {
        self.steps_left
            .update(|steps| steps.saturating_add(STEPS_PER_INSTANCE));
    }

    /// One report of a limit is enough, however many values it cuts short.
    fn report_limit(&self, span: &Span) {
        if let Some(message) = self.passed_limit.take() {
            self.problems
                .borrow_mut()
                .entry((0, message))
                .or_insert_with(|| span.clone());
        }
    }

    /// False once the budget is used up.
    fn spend(&self, steps: usize) -> bool {
        let left = self.steps_left.get().checked_sub(steps);
        self.steps_left.set(left.unwrap_or(0));
        if left.is_none() {
            self.passed_limit.set(Some(
                "evaluation passed its limit of steps here, so some values are unknown",
            ));
        }
        left.is_some()
    }

    /// Takes one step deeper, unless that passes a limit.
    fn nested<T>(&self, compute: impl FnOnce() -> T) -> Option<T> {
        let depth = self.depth.get();
        if depth >= MOST_DEPTH {
            self.passed_limit.set(Some(
                "references pass their limit of depth here, so some values are unknown",
            ));
            return None;
        }
        self.spend(1).then(|| {
            self.depth.set(depth + 1);
            let result = compute();
            self.depth.set(depth);
            result
        })
    }
}

struct Nowhere;

impl World for Nowhere {
    fn outcome(&self, _: &Address, _: Option<&Rc<Configured>>) -> Option<Outcome> {
        None
    }

    fn is_secret(&self, _: &Address, _: &str) -> bool {
        false
    }
}

/// The value of a root variable that is given a constant, or nothing.
pub(super) fn root_variable(
    configuration: &Configuration,
    variable: &Block,
    given: Option<&Expr>,
) -> Value {
    let variables = Variables::default();
    let evaluator = Evaluator::new(configuration, &variables, &Nowhere);
    let given: Option<Term> = given.map(|given| evaluator.term(given, Scope::of(&evaluator.root)));
    evaluator.accept(variable, given).value()
}
