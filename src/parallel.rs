//! Work on several threads, which goes on without any that cannot start.

use std::sync::{Mutex, PoisonError};
use std::thread::{self, ScopedJoinHandle};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tracing::Level;

/// Most of the time goes to waiting for backends, so this is not the number of cores.
const MOST_THREADS: usize = 8;
/// The parser recurses.
const PARSER_STACK_BYTES: usize = if cfg!(debug_assertions) {
    64 << 20
} else {
    16 << 20
};

fn parser_thread() -> thread::Builder {
    thread::Builder::new().stack_size(PARSER_STACK_BYTES)
}

/// Runs `elsewhere` on a thread of its own, and `here` on this one.
pub fn join<A: Send, B>(elsewhere: impl Fn() -> A + Sync, here: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let thread = parser_thread().spawn_scoped(scope, &elsewhere);
        let own = here();
        (thread.map_or_else(|_| elsewhere(), result), own)
    })
}

fn result<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// The results, in the order of the items. A terminal shows the progress.
pub fn map<T: Send, R: Send>(
    activity: &'static str,
    items: Vec<T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let count = items.len();
    let progress = progress(activity, count);
    let queue = Mutex::new(items.into_iter().enumerate());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let drain = || {
        let mut results = Vec::new();
        while let Some((position, item)) = next() {
            results.push((position, work(item)));
            progress.inc(1);
        }
        results
    };
    let mut results = thread::scope(|scope| {
        // This thread does the share of one that cannot start.
        let threads: Vec<_> = (1..count.min(MOST_THREADS))
            .map_while(|_| parser_thread().spawn_scoped(scope, drain).ok())
            .collect();
        let mut results = drain();
        results.extend(threads.into_iter().flat_map(result));
        results
    });
    results.sort_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Hidden unless standard error is a terminal.
fn progress(activity: &'static str, count: usize) -> ProgressBar {
    // It would tear the lines of the log.
    if count < 2 || tracing::enabled!(Level::INFO) {
        return ProgressBar::hidden();
    }
    let style =
        ProgressStyle::with_template("{msg} ({pos} of {len})").expect("the template is valid");
    let bar = ProgressBar::new(count as u64)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    bar.set_message(activity);
    bar
}
