//! The count of requests, and the spinner that shows it.

use std::cell::Cell;
use std::io::{IsTerminal, stderr};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish};
use tracing::Level;

pub(super) struct Progress {
    requests: Cell<usize>,
    spinner: ProgressBar,
}

impl Progress {
    pub fn new() -> Self {
        // A spinner would tear the lines of the request log.
        let spinner = if stderr().is_terminal() && !tracing::enabled!(Level::INFO) {
            let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
            spinner.enable_steady_tick(Duration::from_millis(100));
            spinner
        } else {
            ProgressBar::hidden()
        };
        Self {
            requests: Cell::new(0),
            spinner,
        }
    }

    pub fn requests(&self) -> usize {
        self.requests.get()
    }

    pub fn count_request(&self) {
        self.requests.update(|count| count + 1);
        self.spinner.set_message(format!(
            "Reading the live objects (requests: {})",
            self.requests()
        ));
    }

    pub fn announce_wait(&self, wait: Duration) {
        let seconds = wait.as_secs_f64().ceil();
        self.spinner.set_message(format!(
            "Waiting {seconds} s for a rate limit (requests: {})",
            self.requests()
        ));
    }
}
