//! One pass of the evaluator over a root module, with all that its references resolved to.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use compact_str::CompactString;

use crate::model::{Action, Address, Configured};
use crate::terraform::RootModule;
use crate::terraform::config::{Configuration, Declared, Evaluator, Outcome, Problem, World};

#[derive(Clone)]
pub struct Evaluation {
    /// One for each instance.
    pub blocks: Vec<Block>,
    pub problems: Vec<Problem>,
    /// In the order in which they were answered, so each rests only on those before it.
    answers: Vec<Answer>,
}

/// What the configuration says of one instance.
#[derive(Clone)]
pub enum Block {
    Declared(Rc<Configured>),
    /// The configuration leaves the instance out, perhaps through these variables of the root module.
    Dropped {
        action: Action,
        variables: Vec<CompactString>,
    },
    Unknown,
}

/// What a reference to an instance resolved to.
#[derive(Clone)]
struct Answer {
    address: Address,
    configured: Option<Rc<Configured>>,
    outcome: Option<Outcome>,
}

impl Evaluation {
    pub fn of(
        root_module: &RootModule,
        configuration: &Configuration,
        addresses: &[Cow<'_, Address>],
        world: &dyn World,
    ) -> Self {
        let recording = Recording {
            world,
            answers: RefCell::default(),
        };
        let evaluator = Evaluator::new(configuration, &root_module.variables, &recording);
        let may_delete = root_module.plan.is_none() && configuration.is_complete();
        let block = |address: &Address| match evaluator.resource(address) {
            Declared::Yes(configured) => Block::Declared(configured),
            Declared::No
                if may_delete && let Some(action) = configuration.action_if_undeclared(address) =>
            {
                let variables = evaluator.repetition_variables(address);
                Block::Dropped { action, variables }
            }
            Declared::No | Declared::Unknown => Block::Unknown,
        };
        Self {
            blocks: addresses.iter().map(|address| block(address)).collect(),
            problems: evaluator.problems(),
            answers: recording.answers.take(),
        }
    }

    /// Whether every reference resolves to the same in `world`, so that another pass would give this result again.
    /// It stops at the first that does not, and so asks nothing that the other pass would not ask.
    pub fn holds_in(&self, world: &dyn World) -> bool {
        self.answers.iter().all(|answer| {
            world.outcome(&answer.address, answer.configured.as_ref()) == answer.outcome
        })
    }
}

struct Recording<'w> {
    world: &'w dyn World,
    answers: RefCell<Vec<Answer>>,
}

impl World for Recording<'_> {
    fn outcome(&self, address: &Address, configured: Option<&Rc<Configured>>) -> Option<Outcome> {
        let outcome = self.world.outcome(address, configured);
        self.answers.borrow_mut().push(Answer {
            address: address.clone(),
            configured: configured.cloned(),
            outcome: outcome.clone(),
        });
        outcome
    }

    /// Not recorded, since the state and the catalogue decide it.
    fn is_secret(&self, address: &Address, attribute: &str) -> bool {
        self.world.is_secret(address, attribute)
    }
}
