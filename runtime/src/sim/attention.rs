//! Which events the launch on this host thread needs to be told of. Device code checks these flags first, since that
//! costs less than a call to the machine.

use super::Job;
use std::cell::Cell;

#[derive(Clone, Copy)]
#[repr(align(4))]
pub(super) struct Attention {
    pub accesses: bool,
    pub loans: bool,
    pub sections: bool,
}

thread_local! {
    static ATTENTION: Cell<Attention> = const { Cell::new(Attention { accesses: false, loans: false, sections: false }) };
}

/// The current flags. Debug builds do not inline this, since a thread-local is slow to read from a crate that is not
/// optimised.
#[cfg_attr(not(debug_assertions), inline)]
pub(super) fn attention() -> Attention {
    ATTENTION.get()
}

/// A guard that sets the flags for a job, and restores the earlier ones when it is dropped.
pub(super) struct Attending {
    before: Attention,
}

impl Attending {
    pub fn to(job: &Job, profiles: bool) -> Self {
        let (checks, uses) = (job.options.checkers, job.uses);
        let attention = Attention {
            accesses: checks || profiles || uses.meetings_apart,
            loans: uses.foreign_bodies || (checks && uses.fences),
            sections: uses.meetings_apart,
        };
        Self { before: ATTENTION.replace(attention) }
    }
}

impl Drop for Attending {
    fn drop(&mut self) {
        ATTENTION.set(self.before);
    }
}
