//! Notices threads that wait for each other in a loop around an atomic, so that others get to run.

use super::Access;

/// A thread pauses after this many atomics, or after 16 steps of a spin.
const PATIENCE: u32 = 1 << 16;
/// The patience that one step of a spin uses up.
const STEP: u32 = PATIENCE / 16;

/// An atomic that has run.
#[derive(Clone, Copy, Default)]
pub(crate) struct Atomic {
    pub address: usize,
    pub operand: u64,
    pub old: u64,
    pub new: u64,
}

/// The latest atomics of one thread.
#[derive(Default)]
pub(super) struct History {
    last: Atomic,
    /// The latest atomic that left its element unchanged.
    last_poll: Atomic,
}

pub(super) enum Verdict {
    GoOn,
    Pause,
    Endless,
}

pub(super) struct SpinWatch {
    pub limit: u64,
    /// The steps of spins since a thread ended, a block began or a polled value changed.
    steps: u64,
    patience: u32,
}

impl SpinWatch {
    pub fn new(limit: u64) -> Self {
        Self { limit, steps: 0, patience: PATIENCE }
    }

    #[inline]
    pub fn progress(&mut self) {
        (self.steps, self.patience) = (0, PATIENCE);
    }

    /// Decides whether the thread that has just run `atomic` goes on. A *step* of a spin is an atomic load, an atomic
    /// that repeats the thread's last one and changes nothing, or an atomic that undoes the last one.
    pub fn judge(&mut self, history: &mut History, access: Access, atomic: Atomic) -> Verdict {
        let (last, unchanged) = (std::mem::replace(&mut history.last, atomic), atomic.old == atomic.new);
        let in_vain = atomic.address == last.address && atomic.new == last.old;
        let step = access == Access::AtomicLoad || (in_vain && (!unchanged || atomic.operand == last.operand));
        if unchanged {
            let earlier = std::mem::replace(&mut history.last_poll, atomic);
            if earlier.address == atomic.address && earlier.old != atomic.old {
                self.steps = 0;
            }
        }
        self.steps += u64::from(step);
        self.patience = self.patience.saturating_sub(if step { STEP } else { 1 });
        if self.patience > 0 {
            return Verdict::GoOn;
        }
        self.patience = PATIENCE;
        if self.steps > self.limit { Verdict::Endless } else { Verdict::Pause }
    }
}
