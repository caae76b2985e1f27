//! The `.tf` files of a folder, and their evaluation.

mod assignments;
mod configuration;
mod eval;
mod json;
mod locate;
mod module;
mod moves;
mod native;
mod problem;
mod resolver;
mod source;
pub mod syntax;
#[cfg(test)]
mod tests;
mod tree;
mod variables;

pub use assignments::{Assignment, VariableOptions};
pub use configuration::Configuration;
pub use eval::{Declared, Evaluator, Outcome, World, is_secret};
pub use module::Module;
pub use moves::{Endpoint, EndpointPart, endpoint_of};
pub use native::parse_body;
pub use problem::Problem;
pub use source::{Texts, is_json, is_override, words};
pub use variables::{Origin, Variables};
