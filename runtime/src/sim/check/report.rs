//! The messages for the checker's findings.

use super::record::Record;
use super::{AccessEvent, BlockOrder, Checker, Finding, UnwrittenRead};
use crate::sim::machine::coordinates;
use crate::sim::region::{RegionKind, WatchedRegion};
use crate::sim::{Access, Location, WARP_SIZE};

fn address(region: &WatchedRegion, cell: usize) -> usize {
    region.start + region.bytes_of(cell).start
}

#[cold]
pub(super) fn unwritten(region: &WatchedRegion, cell: usize, event: &AccessEvent) -> UnwrittenRead {
    let message = format!(
        "uninitialized shared memory: this {} `{}`, which no thread of the block has written\n\
         help: shared memory starts with whatever an earlier block left there; write it, then call `block::sync()`",
        event.access.verb(),
        region.place(cell),
    );
    UnwrittenRead { address: address(region, cell), finding: Finding { thread: event.thread, at: event.at, message } }
}

impl Checker {
    #[cold]
    pub(super) fn race(
        &mut self,
        region: &WatchedRegion,
        cell: usize,
        running: &BlockOrder,
        earlier: Record,
        event: &AccessEvent,
    ) -> Box<Finding> {
        let other_block = self.order.block_of(earlier, running);
        let side = |block: u64, thread: usize, access: Access, at: Location| {
            let [x, y, z] = coordinates(thread as u64, self.block_dim);
            let [i, j, k] = coordinates(block, self.grid_dim);
            format!("thread ({x}, {y}, {z}) of block ({i}, {j}, {k}) {} it at {at}", access.verb())
        };
        let first = side(other_block, earlier.thread(), earlier.access(), self.sites.all[earlier.site()]);
        let second = side(running.number, event.thread, event.access, event.at);
        let space = if region.kind == RegionKind::Shared { "shared" } else { "global" };
        let mut message = format!("data race on `{}` in {space} memory:\n  {first}\n  {second}", region.place(cell));
        if self.unwritten.take().is_some_and(|read| read.address == address(region, cell)) {
            message += "\nnote: it was still uninitialized when it was first read";
        }
        let is_in_warp = earlier.thread() / WARP_SIZE == event.thread / WARP_SIZE;
        let earlier_at = self.sites.all[earlier.site()];
        let is_on_one_line = (earlier_at.file(), earlier_at.line()) == (event.at.file(), event.at.line());
        let beside_atomic = atomic_cure(earlier.access(), event.access).or(atomic_cure(event.access, earlier.access()));
        message += beside_atomic.unwrap_or_default();
        message += match (other_block == running.number, is_in_warp) {
            _ if beside_atomic.is_some() && is_on_one_line => "",
            (true, _) if earlier_at == event.at && event.access == Access::Write => {
                "\nhelp: both run the same write: let one thread do it, or give each an element of its own"
            }
            (true, true) => "\nhelp: `block::sync()` or `warp::sync()` between the two would order them",
            (true, false) => "\nhelp: `block::sync()` between the two would order them",
            (false, _) => {
                "\nhelp: `block::sync()` does not order different blocks. Use two launches or `grid::sync()`; or, in one \
                 thread, access, `fence::device()`, atomic, and in the other, atomic, `fence::device()`, access"
            }
        };
        if event.access == Access::Update || earlier.access() == Access::Update {
            message += "\nhelp: threads that update one element together need an atomic, such as `atomic_add`";
        }
        Box::new(Finding { thread: event.thread, at: event.at, message })
    }
}

/// Advice to make the `plain` access atomic, if the `other` access is atomic.
fn atomic_cure(plain: Access, other: Access) -> Option<&'static str> {
    match plain {
        _ if !other.is_atomic() => None,
        Access::Read => Some("\nhelp: to read an element while atomics change it, use `atomic_load`"),
        Access::Write => Some("\nhelp: to write an element while atomics use it, use `atomic_store`"),
        _ => None,
    }
}
