//! Accesses by code that tells the simulator nothing. Each is assumed to touch a whole value, and waits here in case
//! other code takes the work over and tells more.
//!
//! The order of a thread's own accesses matters only where they overlap, and across what orders it with other threads.

use super::check::AccessEvent;
use super::machine::{self, Machine};
use super::{Access, Location};

/// A thread's oldest pending access counts once it has more than this many.
const MOST_PENDING: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    /// The Rust body of a `#[device(cuda = ..)]` function has a reference to an element. An access within it tells more.
    Loan,
    /// A struct is an operand of `==`. A derived one reads all of it, and a `#[device]` one withdraws this.
    Comparison,
}

pub(super) struct Pending {
    event: AccessEvent,
    cause: Cause,
}

/// Notes that a struct is an operand of `==`.
pub(crate) fn compare(address: usize, size: usize, at: Location) {
    super::calls::stop_if(machine::with(|machine| {
        machine
            .defer(Cause::Comparison, AccessEvent { address, size, access: Access::Read, thread: machine.thread, at })
    }));
}

pub(crate) fn withdraw_comparison(address: usize) {
    let is_it = |pending: &Pending| pending.cause == Cause::Comparison && pending.event.address == address;
    machine::with(|machine| machine.watch.pending.retain(|pending| !is_it(pending)));
}

impl Machine {
    /// Returns whether the thread must stop for now.
    pub fn defer(&mut self, cause: Cause, event: AccessEvent) -> bool {
        if event.access.writes() {
            self.note_write(event.address, event.at);
        }
        if !self.watches(event.address) {
            return false;
        }
        self.settle_overlapping(&event);
        if self.watch.pending.len() == MOST_PENDING {
            let oldest = self.watch.pending.remove(0);
            self.record(&oldest.event);
        }
        self.watch.pending.push(Pending { event, cause });
        self.use_fuel()
    }

    /// Records an access of a thread that may have pending ones.
    pub fn record_among_pending(&mut self, event: &AccessEvent) {
        let is_explained = |Pending { event: loan, cause }: &Pending| {
            let is_within = event.address.wrapping_sub(loan.address) < loan.size && event.size <= loan.size;
            *cause == Cause::Loan && is_within && loan.access.writes() == event.access.writes()
        };
        if event.access.is_atomic() {
            self.settle();
        }
        self.watch.pending.retain(|pending| !is_explained(pending));
        self.settle_overlapping(event);
        self.record(event);
    }

    fn settle_overlapping(&mut self, event: &AccessEvent) {
        let overlaps = |Pending { event: other, .. }: &Pending| {
            other.address < event.address + event.size && event.address < other.address + other.size
        };
        while let Some(position) = self.watch.pending.iter().position(overlaps) {
            let earlier = self.watch.pending.remove(position);
            self.record(&earlier.event);
        }
    }

    /// Counts all pending accesses of the running thread.
    #[inline(always)]
    pub fn settle(&mut self) {
        while let [_, ..] = *self.watch.pending.as_slice() {
            let oldest = self.watch.pending.remove(0);
            self.record(&oldest.event);
        }
    }
}
