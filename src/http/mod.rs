//! The one HTTP client. It reads, logs in and logs out, and offers no other way to write.
//!
//! A run has one [`Network`], and each account one [`Client`] on it. All of it lives on a single thread.

mod answer;
mod breaker;
mod client;
mod credential;
mod crypto;
mod failure;
mod network;
mod progress;
mod relay;
mod request;
mod s3;
#[cfg(test)]
mod tests;
mod throttle;

pub use answer::{Answer, is_shallow};
pub use client::{Client, Connection, Dialect};
pub use credential::{Credential, Login, Payload};
pub use crypto::Crypto;
pub use failure::{ApiError, Failure};
pub use network::{Limits, Network};
pub use request::{Endpoint, Request};
pub use s3::S3Keys;
