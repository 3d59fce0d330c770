//! Tells the launches of a stream before a wait from those after it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Numbers the rounds of a stream. A *round* lasts from a launch to the next wait. The counter is odd during a round,
/// and even between two.
///
/// The counter changes only under the lock that the stream's launches and waits take.
#[derive(Default)]
pub(in crate::host) struct Rounds(AtomicU64);

impl Rounds {
    #[inline]
    pub fn open(&self) {
        self.0.store(self.0.load(Relaxed) | 1, Relaxed);
    }

    #[inline]
    pub fn close(&self) {
        self.0.store(self.0.load(Relaxed).next_multiple_of(2), Relaxed);
    }

    /// The number of the open round, or `None` if nothing was launched since the last wait.
    #[inline]
    pub fn current(&self) -> Option<u64> {
        Some(self.0.load(Relaxed)).filter(|round| round % 2 == 1)
    }
}
