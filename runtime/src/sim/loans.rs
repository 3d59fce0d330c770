//! *Loans*: the references that device code takes to elements. Taking one is no access, so loans are tracked only in
//! two kinds of kernel:
//!
//! - The Rust body of a `#[device(cuda = ..)]` function may hand a reference to any Rust, so there a loan is a
//!   pending access.
//! - A fence can order another thread's write between the taking of a `&` and its use. Rust promises that the element
//!   stays as it is, so a GPU may read it at either point. So the read is checked for races with the clock that the
//!   thread had when it took the reference.

use super::attention::attention;
use super::check::{AccessEvent, Clock};
use super::machine::{self, Machine};
use super::pending::Cause;
use super::{Access, Location};

/// A thread forgets the older half of its loans when it has this many. Forgetting can hide a race, but never invents
/// one.
const MOST_LOANS: usize = 4096;

pub(super) struct Loan {
    address: usize,
    size: usize,
    /// The thread's clock when the reference was taken. It is `None` for a `&mut`, through which a GPU also reads
    /// memory only at the point of use.
    known: Option<Clock>,
}

/// Notes that a reference to `element` is made, which allows `access`.
#[inline(always)]
pub(crate) fn lend<T>(element: *const T, access: Access, at: Location) {
    if attention().loans {
        lend_bytes(element as usize, size_of::<T>(), access, at);
    }
}

#[inline(never)]
fn lend_bytes(address: usize, size: usize, access: Access, at: Location) {
    let lend =
        |machine: &mut Machine| machine.lend_element(AccessEvent { address, size, access, thread: machine.thread, at });
    super::calls::stop_if(machine::with(lend));
}

/// A guard that lives while the Rust body of a `#[device(cuda = ..)]` function runs.
#[derive(Debug)]
pub struct ForeignBody(());

pub fn enter_foreign_body() -> ForeignBody {
    machine::with(|machine| machine.block.threads[machine.thread].foreign_bodies += 1);
    ForeignBody(())
}

impl Drop for ForeignBody {
    fn drop(&mut self) {
        machine::with(|machine| {
            machine.settle();
            machine.block.threads[machine.thread].foreign_bodies -= 1;
        });
    }
}

impl Machine {
    /// Notes a loan of the running thread. Returns whether the thread must stop for now.
    fn lend_element(&mut self, event: AccessEvent) -> bool {
        let thread = &mut self.block.threads[self.thread];
        if self.watch.judges_loans {
            if thread.loans.len() == MOST_LOANS {
                thread.loans.drain(..MOST_LOANS / 2);
            }
            let known = (event.access == Access::Read).then(|| self.block.order.known(self.thread).clone());
            thread.loans.push(Loan { address: event.address, size: event.size, known });
        }
        thread.foreign_bodies > 0 && self.defer(Cause::Loan, event)
    }

    /// The running thread's clock when it last took a `&` to `address`, if a fence has advanced that clock since.
    pub fn order_at_loan(&mut self, address: usize) -> Option<Clock> {
        let loans = &mut self.block.threads[self.thread].loans;
        let position = loans.iter().rposition(|loan| address.wrapping_sub(loan.address) < loan.size)?;
        // The loan moves to the end, so that a reference that is used in a loop is found at once.
        loans[position..].rotate_left(1);
        let known = loans.last()?.known.as_ref()?;
        (!known.is_same(self.block.order.known(self.thread))).then(|| known.clone())
    }
}
