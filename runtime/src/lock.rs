//! The locks on the path of every launch.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Ignores poison: only a user's `Debug` or logger can panic under a lock, and the state is whole when they are called.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
