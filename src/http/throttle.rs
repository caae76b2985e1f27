//! When an account's next request may leave.

use std::cell::Cell;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

/// A slower pace than this is taken for a slip.
const LONGEST_INTERVAL: Duration = Duration::from_secs(3600);

pub(super) struct Throttle {
    interval: Duration,
    next: Cell<Instant>,
}

impl Throttle {
    /// A rate of zero is no limit.
    pub fn new(per_second: f64) -> Self {
        let interval = Duration::try_from_secs_f64(per_second.recip()).unwrap_or_default();
        Self {
            interval: interval.min(LONGEST_INTERVAL),
            next: Cell::new(Instant::now()),
        }
    }

    /// Holds back every request of the account.
    pub fn pause(&self, wait: Duration) {
        self.next.update(|next| next.max(Instant::now() + wait));
    }

    pub async fn turn(&self) {
        while self.next.get() > Instant::now() {
            sleep_until(self.next.get()).await;
        }
        self.pause(self.interval);
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    fn leaves_at_once(throttle: &Throttle) -> bool {
        throttle.turn().now_or_never().is_some()
    }

    #[tokio::test]
    async fn only_a_pace_or_a_pause_holds_requests_back() {
        let (free, paced) = (Throttle::new(0.0), Throttle::new(0.001));
        assert_eq!(
            [&free, &free, &paced, &paced].map(leaves_at_once),
            [true, true, true, false]
        );
        free.pause(Duration::from_secs(1000));
        free.pause(Duration::ZERO);
        assert!(!leaves_at_once(&free));
    }
}
