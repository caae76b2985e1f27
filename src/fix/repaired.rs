//! What a block's arguments are to be after a repair.

use foldhash::HashMap;

use crate::model::{Address, AttributePath, Repair, Step, Value};

/// `id_of` gives the ID of a parent.
pub fn repaired(arguments: &Value, repair: &Repair, id_of: impl Fn(&Address) -> Value) -> Value {
    let mut parts = Vec::new();
    match repair {
        Repair::Respell(spellings) => {
            for (path, value) in spellings {
                parts.push((path.steps(), value.clone()));
            }
        }
        Repair::Reorder(orders) => {
            for (path, order) in innermost(orders) {
                let items = arguments.at(path).items();
                let in_order = order.iter().filter_map(|&position| items.get(position));
                parts.push((path.steps(), in_order.cloned().collect()));
            }
        }
        Repair::ReferById {
            drop,
            argument,
            parent,
        } => {
            let dropped = drop.iter().map(|name| (name, Value::Null));
            return arguments.with(dropped.chain([(argument, id_of(parent))]));
        }
        Repair::TriggerOn(_) | Repair::Move(_) => return arguments.clone(),
    }
    with_parts(arguments, &parts)
}

/// The lists to put in order in this round. A list waits until the lists inside it are done.
pub fn innermost(
    orders: &[(AttributePath, Vec<usize>)],
) -> impl Iterator<Item = &(AttributePath, Vec<usize>)> {
    let deepest = orders.iter().map(|(path, _)| path.steps().len()).max();
    orders
        .iter()
        .filter(move |(path, _)| Some(path.steps().len()) == deepest)
}

/// A copy with a new part at each path.
fn with_parts(value: &Value, parts: &[(&[Step], Value)]) -> Value {
    let mut by_first_step: HashMap<&Step, Vec<_>> = HashMap::default();
    for (path, part) in parts {
        match (path.split_first(), value) {
            (None, _) => return part.clone(),
            // Terraform 0.11 writes a map as a block.
            (Some((Step::Key(_), _)), Value::List(blocks)) => {
                return blocks
                    .iter()
                    .map(|block| with_parts(block, parts))
                    .collect();
            }
            (Some((step, rest)), _) => {
                let below = by_first_step.entry(step).or_default();
                below.push((rest, part.clone()));
            }
        }
    }
    let mut items = value.items().to_vec();
    let mut entries = Vec::new();
    for (step, parts) in by_first_step {
        match step {
            Step::Key(key) => entries.push((key.clone(), with_parts(&value[key.as_str()], &parts))),
            Step::Index(index) => {
                if let Some(item) = items.get_mut(*index) {
                    *item = with_parts(item, &parts);
                }
            }
        }
    }
    if entries.is_empty() {
        Value::List(items.into())
    } else {
        value.with(entries)
    }
}
