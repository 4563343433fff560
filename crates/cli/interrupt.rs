//! Ctrl-C, for commands that have something to show for the time so far.

use std::sync::atomic::{AtomicBool, Ordering};

/// What a shell gives a command that Ctrl-C ended.
pub(crate) const STATUS: u8 = 130;

pub(crate) static IS_PRESSED: AtomicBool = AtomicBool::new(false);

/// From now on the first Ctrl-C only sets the flag. A second ends the program at once.
pub(crate) fn catch() {
    // If it cannot be caught, it ends the program as usual.
    let _ = ctrlc::set_handler(|| {
        if IS_PRESSED.swap(true, Ordering::Relaxed) {
            std::process::exit(STATUS.into());
        }
    });
}

pub(crate) fn is_pressed() -> bool {
    IS_PRESSED.load(Ordering::Relaxed)
}
