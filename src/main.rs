//! Finds false diffs, real drift and hidden destroys in Terraform state and plans.

mod audit;
mod catalog;
mod changes;
mod cli;
mod compare;
mod error;
mod files;
mod fix;
mod graph;
mod history;
mod http;
mod memory;
mod model;
mod parallel;
mod phrase;
mod policy;
mod predict;
mod providers;
mod quirks;
mod report;
mod rules;
mod secrets;
mod show;
mod snapshot;
mod terraform;

/// A run is mostly small allocations on threads of its own, which the system's allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    cli::main()
}

/// Property tests draw the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
