//! How many threads the library may use. No result depends on it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Jobs over fewer arcs are done before a thread would have started.
const FEWEST_ARCS: usize = 100_000;

static LIMIT: AtomicUsize = AtomicUsize::new(0);

/// Limits the threads of each operation. The default, 0, allows one per processor.
pub fn set_limit(threads: usize) {
    LIMIT.store(threads, Ordering::Relaxed);
}

fn available() -> usize {
    match LIMIT.load(Ordering::Relaxed) {
        0 => thread::available_parallelism().map_or(1, usize::from),
        limit => limit,
    }
}

/// Runs two jobs over about `arcs` arcs, at once if that pays.
pub(crate) fn join<A, B: Send>(
    arcs: usize,
    here: impl FnOnce() -> A,
    beside: impl Fn() -> B + Sync,
) -> (A, B) {
    if arcs < FEWEST_ARCS || available() < 2 {
        return (here(), beside());
    }
    thread::scope(|scope| match thread::Builder::new().spawn_scoped(scope, &beside) {
        Ok(helper) => (here(), helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
        Err(_) => (here(), beside()),
    })
}
