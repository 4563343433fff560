//! Whether the job that is running has been cancelled. Comparisons ask a plain function.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

static TURN: Mutex<()> = Mutex::new(());
static FLAG: RwLock<Option<Arc<AtomicBool>>> = RwLock::new(None);

/// Waits until any earlier job has wound up. From then on, this flag is the one that counts.
pub(super) fn take_turn(flag: Arc<AtomicBool>) -> MutexGuard<'static, ()> {
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    *FLAG.write().unwrap_or_else(PoisonError::into_inner) = Some(flag);
    turn
}

pub(super) fn is_cancelled() -> bool {
    let flag = FLAG.read().unwrap_or_else(PoisonError::into_inner);
    flag.as_ref().is_some_and(|own| own.load(Ordering::Relaxed))
}
