//! Removing temporary files when a tool ends without unwinding: by a signal, a panic, or lack of memory.

use std::ffi::{CString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use super::{status_line, tool_name};

/// More than any tool has outputs open at once.
static TEMPORARIES: [AtomicPtr<c_char>; 8] = [const { AtomicPtr::new(ptr::null_mut()) }; 8];

/// Keeps a path on the list of files to remove.
pub(super) struct Registration(Option<&'static AtomicPtr<c_char>>);

impl Registration {
    pub fn new(path: &Path) -> Self {
        let path = CString::new(path.as_os_str().as_bytes()).unwrap_or_default().into_raw();
        let claim = |slot: &&AtomicPtr<c_char>| {
            slot.compare_exchange(ptr::null_mut(), path, Ordering::SeqCst, Ordering::SeqCst).is_ok()
        };
        Self(TEMPORARIES.iter().find(claim))
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        if let Some(path) =
            self.0.map(|slot| slot.swap(ptr::null_mut(), Ordering::SeqCst)).filter(|path| !path.is_null())
        {
            // SAFETY: it came from `into_raw`, and the swap has made us its only holder.
            drop(unsafe { CString::from_raw(path) });
        }
    }
}

fn remove_temporaries() {
    for slot in &TEMPORARIES {
        let path = slot.swap(ptr::null_mut(), Ordering::SeqCst);
        if !path.is_null() {
            // SAFETY: the swap has made us the only holder of this C string.
            unsafe { libc::unlink(path) };
        }
    }
}

extern "C" fn on_signal(signal: c_int) {
    remove_temporaries();
    // SAFETY: both calls are allowed in a signal handler. They end the process as the signal would have.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

pub(super) fn install() {
    // SAFETY: the handler calls only what a signal handler may.
    unsafe {
        // Rust ignores SIGPIPE; a Unix filter ends quietly on it.
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        // Past `ulimit -f`, a write then fails like one to a full disk.
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGPIPE, libc::SIGTERM, libc::SIGXCPU]
        {
            // What the caller ignores, as `nohup` does, stays ignored.
            if libc::signal(signal, on_signal as *const () as libc::sighandler_t) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
    std::panic::set_hook(Box::new(|panic| die(format_args!("internal error, please report it: {panic}"))));
}

/// Ends the process with a message, without allocating.
pub(super) fn die(message: std::fmt::Arguments) -> ! {
    use std::io::Write;
    remove_temporaries();
    status_line::stop();
    let _ = writeln!(std::io::stderr(), "{}: {message}", tool_name());
    // SAFETY: `_exit` has no preconditions. `exit` would run handlers that may allocate.
    unsafe { libc::_exit(super::report::error_status().into()) }
}
