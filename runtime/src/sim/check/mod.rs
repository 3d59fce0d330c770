//! Finds data races and reads of unwritten shared memory.

mod clock;
mod order;
mod record;
mod report;
mod shadow;

pub(super) use clock::Clock;
pub(super) use order::BlockOrder;
pub(super) use shadow::Shadow;

use super::region::{RegionKind, WatchedRegion};
use super::uses::Uses;
use super::{Access, Location};
use order::Order;
use record::{Record, Sites};
use shadow::{Crowds, Visitor};

/// One access by the running block.
#[derive(Clone, Copy)]
pub(super) struct AccessEvent {
    pub address: usize,
    pub size: usize,
    pub access: Access,
    pub thread: usize,
    pub at: Location,
}

/// A mistake of a thread of the running block.
pub(super) struct Finding {
    pub thread: usize,
    pub at: Location,
    pub message: String,
}

/// A read of shared memory that no thread has written.
struct UnwrittenRead {
    address: usize,
    finding: Finding,
}

pub(super) struct Checker {
    pub order: Order,
    sites: Sites,
    crowds: Crowds,
    block_dim: [u32; 3],
    grid_dim: [u32; 3],
    /// The first read of an unwritten cell. Its report is held back until the next barrier: if another thread
    /// writes the cell before that, the mistake is a missing barrier, and the report on the race says more.
    unwritten: Option<UnwrittenRead>,
}

impl Checker {
    pub fn new(uses: Uses, block_dim: [u32; 3], grid_dim: [u32; 3]) -> Self {
        let (order, sites, crowds) = (Order::new(uses), Sites::new(), Crowds::default());
        Self { order, sites, crowds, block_dim, grid_dim, unwritten: None }
    }

    pub fn take_unwritten(&mut self) -> Option<Finding> {
        Some(self.unwritten.take()?.finding)
    }

    /// Checks a read through a reference, with the thread's clock set back to `known`, its value when the reference was
    /// taken.
    pub fn check_as_of(
        &mut self,
        known: Clock,
        region: &mut WatchedRegion,
        block: &mut BlockOrder,
        event: &AccessEvent,
    ) -> Result<(), Box<Finding>> {
        let now = std::mem::replace(block.known(event.thread), known);
        let checked = self.check(region, block, event);
        *block.known(event.thread) = now;
        checked.map_err(|mut finding| {
            finding.message += "\nhelp: a reference counts as read from where it is taken, and this one was taken \
                before a fence: index the slice again after that";
            finding
        })
    }

    #[inline(always)]
    pub fn check(
        &mut self,
        region: &mut WatchedRegion,
        block: &BlockOrder,
        event: &AccessEvent,
    ) -> Result<(), Box<Finding>> {
        let shared = region.kind == RegionKind::Shared;
        let horizon = if shared { block.barrier } else { self.order.grid_barrier };
        let visitor = Visitor { order: &self.order, block, thread: event.thread, access: event.access, horizon };
        let mut cells = region.cells(event.address, event.size);
        while cells.start < cells.end {
            let number = cells.start;
            cells.start += 1;
            let cell = region.shadow.cell(number);
            if visitor.adds_nothing(cell) {
                continue;
            }
            let new = Record::new(self.order.now, event.thread, self.sites.number(event.at), event.access);
            let unwritten = shared && cell.write.time() < block.began;
            if let Err(earlier) = visitor.visit(cell, new, &mut self.crowds) {
                return Err(self.race(region, number, block, earlier, event));
            }
            if unwritten && event.access == Access::AtomicStore {
                cell.write = new;
            } else if unwritten && event.access.reads() && self.unwritten.is_none() {
                self.unwritten = Some(report::unwritten(region, number, event));
            }
        }
        Ok(())
    }
}
