//! Walks over any kind of edge. They use no recursion, end on cycles, and have no limit on depth.

use std::hash::Hash;

use indexmap::IndexSet;

/// `start` and all that `neighbours` leads to from there, nearest first.
pub fn reachable<N: Clone + Eq + Hash, I: IntoIterator<Item = N>>(
    start: impl IntoIterator<Item = N>,
    mut neighbours: impl FnMut(&N) -> I,
) -> IndexSet<N> {
    let mut found: IndexSet<_> = start.into_iter().collect();
    let mut done = 0;
    while let Some(node) = found.get_index(done).cloned() {
        found.extend(neighbours(&node));
        done += 1;
    }
    found
}
