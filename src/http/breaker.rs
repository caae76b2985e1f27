//! Gives up on an API that is dead or fails everything, once, and with one reason for all that is left.

use std::cell::{Cell, OnceCell, RefCell};
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::Failure;

/// Requests that fail for good, with no proper answer between them, before the rest are not even tried.
const MOST_STRIKES: usize = 3;

#[derive(Default)]
pub(super) struct Breaker {
    first_asked: OnceCell<Instant>,
    alive: Cell<bool>,
    answers: Cell<usize>,
    strikes: Cell<usize>,
    last_trouble: RefCell<Option<Failure>>,
    verdict: OnceCell<Failure>,
}

impl Breaker {
    pub fn check(&self) -> Result<(), Failure> {
        self.verdict.get().cloned().map_or(Ok(()), Err)
    }

    /// Proper answers so far.
    pub fn answers(&self) -> usize {
        self.answers.get()
    }

    /// The API dealt with a read, if only by refusing it.
    pub fn note_answer(&self) {
        self.note_life();
        self.answers.update(|count| count + 1);
        self.strikes.set(0);
    }

    pub fn note_life(&self) {
        self.alive.set(true);
    }

    /// One try failed.
    pub fn note_trouble(&self, failure: &Failure) {
        self.last_trouble.replace(Some(failure.clone()));
    }

    /// A request failed for good, in a way that others may too.
    pub fn strike(&self, failure: Failure) -> Failure {
        self.strikes.update(|count| count + 1);
        if self.strikes.get() >= MOST_STRIKES {
            self.trip(&failure)
        } else {
            failure
        }
    }

    /// The verdict carries no status, lest a client take it for the answer to its own request.
    pub fn trip(&self, failure: &Failure) -> Failure {
        self.verdict
            .get_or_init(|| Failure::new(failure.to_string()))
            .clone()
    }

    /// Ends only if the API shows no life within `patience` of the first request.
    pub async fn silence(&self, patience: Duration) -> Failure {
        sleep_until(*self.first_asked.get_or_init(Instant::now) + patience).await;
        if self.alive.get() {
            return std::future::pending().await;
        }
        self.trip(
            &self
                .last_trouble
                .take()
                .unwrap_or_else(|| unanswered(patience)),
        )
    }
}

pub(super) fn unanswered(patience: Duration) -> Failure {
    Failure::new(format!(
        "the API did not answer within {patience:?}; check the endpoint and any proxy"
    ))
}
