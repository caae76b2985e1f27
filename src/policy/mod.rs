//! Which findings count: settings, ignores and baselines.

mod baseline;
mod gate;
mod ignore;
mod resolved;
#[cfg(test)]
pub mod samples;
mod settings;

pub use baseline::Baseline;
pub use gate::{FailOn, allow_revert};
pub use ignore::{drop_ignored, ignore};
pub use resolved::{Resolved, Scope};
pub use settings::Settings;
