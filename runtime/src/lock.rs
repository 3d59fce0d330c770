//! How the runtime takes a lock.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Ignores poison: only a user's `Debug` or logger can panic under a lock, and they are called only while the locked
/// state is whole.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
