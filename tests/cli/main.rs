//! The binary, end to end, by topic.

mod accounts;
mod apigee;
#[cfg(unix)]
mod backends;
mod baselines;
mod catalogue;
mod columns;
mod compatibility;
mod demo;
mod digitalocean;
mod drift;
mod drift_gate;
mod explain;
mod fix;
mod folders;
mod gate;
mod inputs;
mod network;
mod oneandone;
mod opc;
mod pipelines;
mod plan_drift;
mod plans;
mod recursive;
mod refactoring;
mod reports;
mod secrets;
mod show;
mod support;
mod vcd;
