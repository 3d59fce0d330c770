//! Accesses by code that tells the simulator nothing. Each is assumed to touch a whole value. It stays *pending* for a
//! while, in case instrumented code reports the exact access instead. To *settle* an access is to record it as it is.
//!
//! The order of a thread's own accesses matters only where they overlap, or where a barrier, a fence or an atomic lies
//! between them.

use super::check::AccessEvent;
use super::machine::{self, Machine};
use super::{Access, Location};
use std::cell::Cell;

/// A thread's oldest pending access is settled once the thread has more than this many.
const MOST_PENDING: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    /// The Rust body of a `#[device(cuda = ..)]` function has a reference to an element. An access within the element
    /// replaces the pending one.
    Loan,
    /// A struct is an operand of `==`. A derived `==` reads the whole struct, and a `#[device]` one withdraws the
    /// pending access.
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

thread_local! {
    static WITHDRAWN: Cell<u64> = const { Cell::new(0) };
}

/// How many times this host thread has entered the `eq` of a `#[device] impl PartialEq`, or `None` outside a launch.
pub(crate) fn withdrawn_comparisons() -> Option<u64> {
    machine::with(|_| WITHDRAWN.get())
}

pub(crate) fn withdraw_comparison(address: usize) {
    WITHDRAWN.set(WITHDRAWN.get() + 1);
    let is_it = |pending: &Pending| pending.cause == Cause::Comparison && pending.event.address == address;
    machine::with(|machine| machine.watch.pending.retain(|pending| !is_it(pending)));
}

impl Machine {
    /// Makes `event` a pending access. Returns whether the thread must stop for now.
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

    /// Records all pending accesses of the running thread.
    #[inline(always)]
    pub fn settle(&mut self) {
        while let [_, ..] = *self.watch.pending.as_slice() {
            let oldest = self.watch.pending.remove(0);
            self.record(&oldest.event);
        }
    }
}
