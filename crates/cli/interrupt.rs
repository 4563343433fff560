//! Ctrl-C, for commands that have something to show for the time so far.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

/// What a shell gives a command that Ctrl-C ended.
pub(crate) const STATUS: u8 = 130;
/// How often a headless run looks at the flag.
pub(crate) const FIELDS_BETWEEN_LOOKS: u64 = 200;

static IS_PRESSED: AtomicBool = AtomicBool::new(false);
static IS_WAITING: AtomicBool = AtomicBool::new(false);

/// Ends a command that Ctrl-C stopped before it had a report. The text says where it was.
#[derive(Debug)]
pub(crate) struct Interrupted(pub(crate) String);

impl fmt::Display for Interrupted {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "interrupted {}", self.0)
    }
}

impl std::error::Error for Interrupted {}

/// From now on the first Ctrl-C only sets the flag. A second ends the program at once.
pub(crate) fn catch() {
    // If it cannot be caught, it ends the program as usual.
    let _ = ctrlc::set_handler(|| {
        if IS_PRESSED.swap(true, Ordering::SeqCst) || IS_WAITING.load(Ordering::SeqCst) {
            std::process::exit(STATUS.into());
        }
    });
}

pub(crate) fn is_pressed() -> bool {
    IS_PRESSED.load(Ordering::SeqCst)
}

/// A wait cannot look at the flag, so during one the first Ctrl-C ends the program.
pub(crate) fn during_wait<T>(wait: impl FnOnce() -> T) -> T {
    IS_WAITING.store(true, Ordering::SeqCst);
    if is_pressed() {
        std::process::exit(STATUS.into());
    }
    let result = wait();
    IS_WAITING.store(false, Ordering::SeqCst);
    result
}
