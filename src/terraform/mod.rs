//! Reads what Terraform writes: states, plans and the working folder.

mod aliases;
mod backend;
mod command;
pub mod config;
mod discover;
mod document;
mod flatmap;
pub mod folder;
mod input;
mod json;
mod legacy_state;
mod plan;
mod plan_config;
mod provider_ref;
mod reader;
mod recursive;
mod root_module;
mod shown_state;
mod state;
mod stored;
mod workspace;

pub use document::is_state_or_plan;
pub use input::{ConfigChoice, Inputs};
pub use plan::Plan;
use plan_config::PlanConfiguration;
pub use root_module::RootModule;
use state::State;
pub use stored::Stored;
