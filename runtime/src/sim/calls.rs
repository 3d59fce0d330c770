//! What device code asks of the simulator. Outside a launch, each call acts as in a launch of one thread.

use super::attention::attention;
use super::block::Wait;
use super::machine::{self, Position};
use super::{Access, ArraySite, Atomic, Group, Location, MeetingOutcome, WARP_SIZE};
use crate::compile::ir::{FenceScope, StaticId};
use std::fmt;

/// Notes an access of the running thread. Only an optimised build gains from checking [`attention`] before the call.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn access(address: usize, size: usize, access: Access, at: Location) {
    #[cfg_attr(debug_assertions, inline(always))]
    #[cfg_attr(not(debug_assertions), inline(never))]
    fn note(address: usize, size: usize, access: Access, at: Location) {
        stop_if(machine::with(|machine| machine.access(address, size, access, at)));
    }
    if cfg!(debug_assertions) || attention().accesses {
        note(address, size, access, at);
    }
}

/// Notes an atomic that has just run.
#[track_caller]
pub(crate) fn atomic(atomic: Atomic, size: usize, access: Access) {
    let at = std::panic::Location::caller();
    stop_if(machine::with(|machine| machine.atomic(atomic, size, access, at)));
}

/// Suspends the running thread if the machine has answered that it must stop for now.
#[inline(always)]
pub(super) fn stop_if(must_stop: Option<bool>) {
    if let Some(true) = must_stop {
        suspend();
    }
}

/// Whether an element on which an atomic works lies in a launch's global memory.
pub(crate) fn is_global(address: usize) -> bool {
    machine::with(|machine| !machine.block.regions.iter().any(|shared| shared.holds(address))) == Some(true)
}

pub(crate) fn fence(scope: FenceScope) {
    machine::with(|machine| machine.fence(scope));
}

pub(crate) fn position() -> Position {
    let alone = Position { thread: [0; 3], block: [0; 3], block_dim: [1; 3], grid_dim: [1; 3] };
    machine::with(|machine| machine.position()).unwrap_or(alone)
}

pub(crate) fn lane() -> usize {
    machine::with(|machine| machine.thread % WARP_SIZE).unwrap_or(0)
}

/// Hands control to the worker, until it is this thread's turn again.
#[inline]
fn suspend() {
    let leave = |machine: &mut machine::Machine| {
        machine.note_stack_depth();
        machine.yielder
    };
    let Some(yielder) = machine::with(leave) else { return };
    // SAFETY: the yielder lies on the stack of the coroutine that runs, which is this one.
    unsafe { &*yielder }.suspend(());
    machine::with(|machine| machine.yielder = yielder);
}

/// Waits until all threads of `group` have brought their words to this call, and gives the caller's result.
#[track_caller]
pub(crate) fn meet(name: &'static str, group: Group, outcome: MeetingOutcome, word: u64) -> u64 {
    meet_at(std::panic::Location::caller(), name, group, outcome, word)
}

pub(crate) fn meet_at(at: Location, name: &'static str, group: Group, outcome: MeetingOutcome, word: u64) -> u64 {
    let wait = Wait { name, at, group, outcome };
    machine::with(|machine| machine.arrive(wait, word));
    suspend();
    machine::with(|machine| machine.block.threads[machine.thread].word).unwrap_or(word)
}

/// Stops the launch. This needs no unwinding, so it also works where panics abort.
#[cold]
#[track_caller]
pub(crate) fn fault(message: fmt::Arguments) -> ! {
    fault_at(std::panic::Location::caller(), message)
}

#[track_caller]
pub(crate) fn fault_at(at: Location, message: fmt::Arguments) -> ! {
    machine::with(|machine| machine.fail(machine.thread, at, message.to_string()));
    suspend();
    panic!("{message}")
}

pub(crate) fn given_shape(site: ArraySite) -> [usize; 3] {
    machine::with(|machine| machine.given_shapes.get(site.number as usize).copied()).flatten().unwrap_or_default()
}

/// The address of the launch's value of a `#[constant]` static, if the host has changed that static.
pub(crate) fn changed_constant(id: StaticId) -> Option<*const u8> {
    let find = |machine: &mut machine::Machine| Some(machine.statics.iter().find(|(known, _)| *known == id)?.1.start());
    machine::with(find).flatten().map(<*mut u8>::cast_const)
}

/// Where a `#[device]` function was called from.
#[derive(Clone, Copy, Debug)]
pub struct Caller(pub(crate) Location);

/// A guard that lives for one call of a `#[device]` function.
#[derive(Debug)]
pub struct CallGuard(());

impl Caller {
    /// Notes the call, since threads must reach a barrier by the same calls. The function's body starts with this.
    #[inline(never)]
    pub fn enter(self) -> CallGuard {
        machine::with(|machine| {
            machine.note_stack_depth();
            machine.block.threads[machine.thread].calls.push(self.0);
        });
        CallGuard(())
    }

    /// The number of the section that encloses this call. `function` is a number that the macros derive from the
    /// callee's name.
    #[inline(always)]
    pub fn section(self, function: u32) -> u64 {
        (function as u64) << 32 ^ (self.0.line() as u64) << 12 ^ self.0.column() as u64
    }
}

impl Drop for CallGuard {
    fn drop(&mut self) {
        machine::with(|machine| machine.block.threads[machine.thread].calls.pop());
    }
}

/// Notes an access to a whole place.
#[inline(always)]
#[track_caller]
pub(crate) fn note<T>(place: *const T, access: Access) {
    // The access takes a new loan first. Otherwise it would be checked as of an older reference to the same place: see
    // `loans`.
    super::lend(place, access, std::panic::Location::caller());
    note_at(place, access, std::panic::Location::caller());
}

#[inline(always)]
pub(crate) fn note_at<T>(place: *const T, access: Access, at: Location) {
    self::access(place as usize, size_of::<T>(), access, at);
}
