//! The `moved` blocks that keep objects which the plan would destroy at one address and create at another.

mod block;
mod choice;

use std::collections::BTreeSet;

use foldhash::HashMap;
use indexmap::IndexMap;

pub use self::block::Move;
use self::block::MovedBlock;
use self::choice::{Choice, Chosen};
use super::blocks::BlockId;
use super::draft::Draft;
use super::guard::Feature;
use super::layout;
use super::skip::{SkipReason, UNPROVEN};
use super::splice::{self, Splice};
use crate::model::{Address, InstanceKey};
use crate::terraform::config::Texts;

const MOVED: Feature = Feature {
    name: "`moved` blocks",
    minor: 1,
};

pub enum Outcome {
    Drafted,
    /// The configuration has the block, and the plan is older.
    Present,
    Skipped(SkipReason),
}

pub struct MovedBlocks {
    /// One for each move.
    pub outcomes: Vec<Outcome>,
    splices: Vec<Splice>,
}

impl MovedBlocks {
    pub fn draft(draft: &Draft<'_, '_>, moves: &[Move<'_>]) -> Self {
        let mut outcomes: Vec<_> = moves.iter().map(|one| outcome(draft, one)).collect();
        let is_open = |position: &usize| matches!(outcomes[*position], Outcome::Drafted);
        let open: Vec<_> = (0..moves.len()).filter(is_open).collect();
        if open.is_empty() {
            let splices = Vec::new();
            return Self { outcomes, splices };
        }
        let Choice { chosen, refused } = choice::choose(draft, moves, &open);
        for (position, reason) in refused {
            outcomes[position] = Outcome::Skipped(reason);
        }
        let splices = splices(draft, moves, &chosen);
        Self { outcomes, splices }
    }

    /// The edited files, if their blocks take each drafted instance to its new address, and no other anywhere.
    pub fn prove(&self, draft: &Draft<'_, '_>, moves: &[Move<'_>]) -> Result<Texts, SkipReason> {
        let texts = splice::apply(draft.root_module, self.splices.iter().collect());
        let (before, after) = (draft.configuration, draft.configuration.edited(&texts));
        let mut wanted = HashMap::default();
        for (Move { old, new }, outcome) in moves.iter().zip(&self.outcomes) {
            if matches!(outcome, Outcome::Drafted) {
                wanted.insert(*old, *new);
            }
        }
        let is_right = |address: &&Address| match wanted.get(address) {
            Some(&new) => after.moved_address(address).as_ref() == Some(new),
            None => after.moved_address(address) == before.moved_address(address),
        };
        if draft.instances.keys().all(is_right) {
            Ok(texts)
        } else {
            Err(UNPROVEN.into())
        }
    }
}

fn outcome(draft: &Draft<'_, '_>, one: &Move<'_>) -> Outcome {
    if draft.configuration.moved_address(one.old).as_ref() == Some(one.new) {
        return Outcome::Present;
    }
    match check_addresses(draft, one) {
        Ok(()) => Outcome::Drafted,
        Err(reason) => Outcome::Skipped(reason),
    }
}

/// The new address must be declared, and no block may say anything else of either address.
fn check_addresses(draft: &Draft<'_, '_>, Move { old, new }: &Move<'_>) -> Result<(), SkipReason> {
    let configuration = draft.configuration;
    if !configuration.declares(new) {
        return Err(format!("the block of {new} was not found"));
    }
    for address in [old, new] {
        for (module, _) in configuration.enclosing_modules(address) {
            if !module.is_parsed() || module.moves.has_unreadable_block {
                return Err("a file or a `moved` block that may name it does not parse".into());
            }
        }
        if configuration.moves_or_removes(address) {
            return Err(format!(
                "a `moved` or `removed` block names {address} already"
            ));
        }
    }
    draft.guard.check_version(&MOVED)
}

/// One splice after each resource or module call that objects move to.
fn splices(draft: &Draft<'_, '_>, moves: &[Move<'_>], chosen: &[Chosen<'_>]) -> Vec<Splice> {
    let implied = ImpliedMoves::of(draft);
    let mut written = BTreeSet::new();
    let mut by_place: IndexMap<_, (_, BTreeSet<_>)> = IndexMap::new();
    for one in chosen {
        let header = &one.after.header;
        let place = by_place.entry((&header.file, header.range.start));
        let (_, blocks) = place.or_insert((one, BTreeSet::new()));
        blocks.insert(one.block.clone());
        for block in implied.turned_off_by(draft, &one.block, &moves[one.example]) {
            if written.insert(block.clone()) {
                blocks.insert(block);
            }
        }
    }
    let splice = |(place, blocks): (&Chosen<'_>, BTreeSet<MovedBlock<'_>>)| {
        let lines: Vec<_> = blocks.iter().flat_map(MovedBlock::lines).collect();
        layout::after_block(place.text, place.after, &lines)
    };
    by_place.into_values().map(splice).collect()
}

/// Terraform moves an instance between no key and `[0]` by itself, but only in a resource that no `moved` block
/// names. For each such resource: the key before, and the key after.
struct ImpliedMoves(HashMap<BlockId, [Option<InstanceKey>; 2]>);

impl ImpliedMoves {
    fn of(draft: &Draft<'_, '_>) -> Self {
        let mut keys = HashMap::default();
        for instance in draft.predicted.stored() {
            let address = instance.address();
            if let Some(change) = instance.change
                && let Some(previous) = &change.previous_address
                && address.twin().as_ref() == Some(previous)
                && draft.configuration.moved_address(previous).is_none()
                && let Some(block) = BlockId::of(draft.root_module, address)
            {
                keys.insert(block, [previous.key.clone(), address.key.clone()]);
            }
        }
        Self(keys)
    }

    /// The blocks that must be written with `block`, of which `example` is one move.
    fn turned_off_by<'d>(
        &self,
        draft: &Draft<'_, '_>,
        block: &MovedBlock<'d>,
        example: &Move<'_>,
    ) -> Vec<MovedBlock<'d>> {
        if block.names_modules() {
            return Vec::new();
        }
        let mut blocks = Vec::new();
        for (address, endpoint) in [(example.old, &block.from), (example.new, &block.to)] {
            let id = BlockId::of(draft.root_module, address);
            if let Some(keys) = id.and_then(|id| self.0.get(&id)) {
                let [from, to] = keys.clone().map(|key| block::with_key(endpoint, key));
                blocks.push(MovedBlock { from, to, ..*block });
            }
        }
        blocks
    }
}
