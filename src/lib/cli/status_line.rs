//! A line of progress on a terminal, for jobs that take more than a moment.

use std::io::{IsTerminal, Write, stderr};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use super::tool_name;
use crate::progress;

const QUIET_AT_FIRST: Duration = Duration::from_millis(1500);
const INTERVAL: Duration = Duration::from_millis(250);
const CLEAR_LINE: &str = "\r\x1b[K";

static IS_SHOWN: AtomicBool = AtomicBool::new(false);
static IS_STOPPED: AtomicBool = AtomicBool::new(false);

pub(super) fn start() {
    if stderr().is_terminal() {
        // Without the thread there is no progress line, and nothing else is lost.
        let _ = thread::Builder::new().spawn(show_until_stopped);
    }
}

fn show_until_stopped() {
    // A later stage of a pipeline waits for its input. Its clock starts with its work.
    let mut began = None;
    loop {
        thread::sleep(INTERVAL);
        let mut terminal = stderr().lock();
        if IS_STOPPED.load(Ordering::Relaxed) {
            return;
        }
        if let Some(progress) = progress::latest()
            && let elapsed = began.get_or_insert_with(Instant::now).elapsed()
            && elapsed >= QUIET_AT_FIRST
        {
            IS_SHOWN.store(true, Ordering::Relaxed);
            let line = format!("{CLEAR_LINE}{}: {progress} ({} s)", tool_name(), elapsed.as_secs());
            let _ = terminal.write_all(line.as_bytes());
        }
    }
}

/// Erases the line, so that a message can take its place.
pub(super) fn clear() {
    let mut terminal = stderr().lock();
    if IS_SHOWN.swap(false, Ordering::Relaxed) {
        let _ = terminal.write_all(CLEAR_LINE.as_bytes());
    }
}

pub(super) fn stop() {
    IS_STOPPED.store(true, Ordering::Relaxed);
    clear();
}
