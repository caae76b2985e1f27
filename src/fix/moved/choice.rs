//! Chooses the fewest `moved` blocks that make a set of moves and no other, each in the innermost module that can
//! hold it.

use std::cmp::Reverse;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::block::{Candidate, Move, MovedBlock, candidates, with_key};
use crate::fix::blocks::BlockInstances;
use crate::fix::draft::Draft;
use crate::fix::guard::Feature;
use crate::fix::skip::SkipReason;
use crate::model::{Address, Mode, ModulePath, ModuleStep, Reason};
use crate::terraform::config::syntax::Block;
use crate::terraform::config::{Endpoint, EndpointPart, endpoint_of};

const ACROSS_PACKAGES: Feature = Feature {
    name: "`moved` blocks that reach into a downloaded module",
    minor: 3,
};

pub struct Choice<'d> {
    pub chosen: Vec<Chosen<'d>>,
    /// The moves that no block can make, by position.
    pub refused: HashMap<usize, SkipReason>,
}

pub struct Chosen<'d> {
    pub block: MovedBlock<'d>,
    /// The position of one of the moves that it makes.
    pub example: usize,
    /// The resource or module call that `to` starts with.
    pub after: &'d Block,
    /// The text of the file that holds `after`.
    pub text: &'d str,
}

/// The moves that one block makes, by position.
type Served<'d> = Vec<(usize, Candidate<'d>)>;

/// `open` holds the positions of the moves to make.
pub fn choose<'d>(draft: &Draft<'d, '_>, moves: &[Move<'_>], open: &[usize]) -> Choice<'d> {
    let mut blocks: IndexMap<MovedBlock<'d>, Served<'d>> = IndexMap::new();
    for &position in open {
        for candidate in candidates(draft.configuration, &moves[position]) {
            let served = blocks.entry(candidate.block.clone()).or_default();
            served.push((position, candidate));
        }
    }
    blocks.sort_by_cached_key(|_, served| Reverse(preference(&served[0].1)));

    let checker = Checker::new(draft, moves);
    let (mut chosen, mut refused, mut made) = (Vec::new(), HashMap::default(), HashSet::default());
    for served in blocks.values() {
        let positions = served.iter().map(|(position, _)| *position);
        if positions.clone().any(|position| made.contains(&position)) {
            continue;
        }
        match checker.check(served) {
            Ok(block) => {
                chosen.push(block);
                made.extend(positions);
            }
            // The last reason stays, which is that of the plainest block: one instance, in the root module.
            Err(reason) => refused.extend(positions.map(|position| (position, reason.clone()))),
        }
    }
    refused.retain(|position, _| !made.contains(position));
    Choice { chosen, refused }
}

/// A module before its resources, all instances before one, and an inner module before its caller.
fn preference(candidate: &Candidate<'_>) -> (usize, bool, usize) {
    (
        candidate.parts_left_out,
        candidate.block.moves_all_instances(),
        candidate.module.0.len(),
    )
}

/// What one side of a block stands for.
#[derive(PartialEq, Eq, Hash)]
struct Selection<'d> {
    folder: &'d Path,
    endpoint: Endpoint,
    is_all_instances: bool,
}

impl<'d> Selection<'d> {
    fn of(block: &MovedBlock<'d>, endpoint: &[EndpointPart]) -> Self {
        Self {
            folder: block.folder,
            endpoint: endpoint.to_vec(),
            is_all_instances: block.moves_all_instances(),
        }
    }

    /// Each way in which a block in `folder` can name something that holds `endpoint`.
    fn holding(folder: &'d Path, endpoint: &[EndpointPart]) -> Vec<Self> {
        let mut selections = Vec::new();
        for length in 1..=endpoint.len() {
            let start = &endpoint[..length];
            let forms = [(start.to_vec(), false), (with_key(start, None), true)];
            selections.extend(forms.map(|(endpoint, is_all_instances)| Self {
                folder,
                endpoint,
                is_all_instances,
            }));
        }
        selections
    }
}

struct Checker<'c, 'd, 'a> {
    draft: &'c Draft<'d, 'a>,
    moves: &'c [Move<'c>],
    /// The files may be newer than the plan.
    declared: BlockInstances,
    /// How many instances, stored or to be created, each selection holds.
    sizes: HashMap<Selection<'d>, usize>,
    /// The selections that hold a stored object, or the `from` of a `moved` block.
    occupied: HashSet<Selection<'d>>,
    /// The module instances that the plan says are no longer declared.
    removed_modules: HashSet<&'d [ModuleStep]>,
}

impl<'c, 'd, 'a> Checker<'c, 'd, 'a> {
    fn new(draft: &'c Draft<'d, 'a>, moves: &'c [Move<'c>]) -> Self {
        let mut checker = Self {
            draft,
            moves,
            declared: BlockInstances::count(draft.root_module),
            sizes: HashMap::default(),
            occupied: HashSet::default(),
            removed_modules: HashSet::default(),
        };
        for instance in &draft.predicted.instances {
            let address = instance.address();
            if address.mode == Mode::Data || instance.resource.deposed {
                continue;
            }
            for selection in checker.selections(address) {
                *checker.sizes.entry(selection).or_default() += 1;
            }
            if instance.is_stored() {
                checker.occupied.extend(checker.selections(address));
            }
            if instance.prediction.reason == Reason::NoModule {
                checker.removed_modules.insert(&address.module.0);
            }
        }
        for module in draft.configuration.modules() {
            for from in module.moves.sources() {
                let selections = Selection::holding(&module.folder, from);
                checker.occupied.extend(selections);
            }
        }
        checker
    }

    fn selections(&self, address: &Address) -> Vec<Selection<'d>> {
        let modules = self.draft.configuration.enclosing_modules(address);
        modules
            .flat_map(|(module, local)| Selection::holding(&module.folder, &endpoint_of(&local)))
            .collect()
    }

    fn check(&self, served: &Served<'d>) -> Result<Chosen<'d>, SkipReason> {
        let (example, Candidate { block, module, .. }) = &served[0];
        if self.sizes.get(&Selection::of(block, &block.from)) != Some(&served.len()) {
            return Err("the block would move other objects too".into());
        }
        if self.occupied.contains(&Selection::of(block, &block.to)) {
            return Err("another object or `moved` block has the new address".into());
        }
        for (position, candidate) in served {
            self.check_move(&self.moves[*position], candidate)?;
        }
        let holder = self.draft.module(module)?;
        let after = match block.to.first() {
            Some((kind, call)) if kind == "module" => holder.calls.get(&call.name),
            _ => holder.resource(self.moves[*example].new),
        };
        let after = after.ok_or("its new block was not found")?;
        Ok(Chosen {
            block: block.clone(),
            example: *example,
            after,
            text: self.draft.text(&after.header.file)?,
        })
    }

    /// Whether Terraform accepts the block for this move, and its module may be edited.
    fn check_move(&self, one: &Move<'_>, candidate: &Candidate<'_>) -> Result<(), SkipReason> {
        let Draft {
            configuration,
            guard,
            ..
        } = self.draft;
        let Candidate { block, module, .. } = candidate;
        if !self.is_undeclared(one.old, candidate) {
            return Err(format!("the configuration still declares {}", one.old));
        }
        if self.is_target_already(one.new, candidate) {
            return Err(format!("another `moved` block leads to {}", one.new));
        }
        let in_holder = Address {
            module: module.clone(),
            ..one.new.clone()
        };
        if configuration.is_downloaded(&in_holder) {
            return Err("its module is downloaded".into());
        }
        for (address, endpoint) in [(one.old, &block.from), (one.new, &block.to)] {
            if endpoint.len() > 1 && configuration.is_downloaded(address) {
                guard.check_version(&ACROSS_PACKAGES)?;
            }
        }
        guard.check_module(module)
    }

    /// Terraform refuses a block whose `from` is still declared, even with no instance.
    fn is_undeclared(&self, old: &Address, candidate: &Candidate<'_>) -> bool {
        let Candidate { block, module, .. } = candidate;
        if self.declared.declares(self.draft.root_module, old) {
            return false;
        }
        let calls = old.module.0.as_slice();
        if !block.names_modules() {
            let is_one_deleted_instance = !block.moves_all_instances();
            let holder = self.draft.configuration.module(&old.module);
            return is_one_deleted_instance
                || holder.is_some_and(|holder| holder.resource(old).is_none())
                || self.is_call_removed(calls)
                || self.is_instance_removed(calls);
        }
        let named = &calls[..module.0.len() + block.from.len()];
        // A call stays declared though all of its instances go.
        let instance = &named[..named.len() - usize::from(block.moves_all_instances())];
        self.is_call_removed(named) || self.is_instance_removed(instance)
    }

    /// Whether the configuration lacks one of these calls.
    fn is_call_removed(&self, calls: &[ModuleStep]) -> bool {
        calls.iter().enumerate().any(|(depth, call)| {
            let caller = ModulePath(calls[..depth].to_vec());
            let caller = self.draft.configuration.module(&caller);
            caller.is_some_and(|caller| !caller.calls.contains_key(&call.name))
        })
    }

    /// Whether the plan shows this module instance gone, or one above it.
    fn is_instance_removed(&self, calls: &[ModuleStep]) -> bool {
        (1..=calls.len()).any(|length| self.removed_modules.contains(&calls[..length]))
    }

    /// Terraform refuses two blocks with one `to`, in whichever modules they stand.
    fn is_target_already(&self, new: &Address, candidate: &Candidate<'_>) -> bool {
        let mut target = endpoint_of(new);
        target.truncate(candidate.module.0.len());
        target.extend_from_slice(&candidate.block.to);
        let modules = self.draft.configuration.enclosing_modules(new);
        let mut modules = modules.take(target.len()).enumerate();
        modules.any(|(depth, (module, _))| module.moves.has_target(&target[depth..]))
    }
}
