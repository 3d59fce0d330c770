//! What is remembered of each cell of memory: enough accesses to find every later race with any of them.

use super::order::{BlockOrder, Order};
use super::record::Record;
use crate::sim::{Access, WARP_SIZE};

#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    /// The last plain write, or the atomic store that first wrote a shared cell.
    pub write: Record,
    /// The reads and atomics since `write`. If two records are too few, the second names a [`Crowd`] that holds them
    /// all.
    others: [Record; 2],
}

const PAGE: usize = 256;

/// The cells of one region, in pages that are made when first touched.
#[derive(Default)]
pub(in crate::sim) struct Shadow(Vec<Option<Box<[Cell; PAGE]>>>);

impl Shadow {
    #[inline(always)]
    pub(super) fn cell(&mut self, number: usize) -> &mut Cell {
        if number / PAGE >= self.0.len() {
            self.0.resize(number / PAGE + 1, None);
        }
        match &mut self.0[number / PAGE] {
            Some(page) => &mut page[number % PAGE],
            page => &mut new_page(page)[number % PAGE],
        }
    }
}

#[cold]
fn new_page(page: &mut Option<Box<[Cell; PAGE]>>) -> &mut [Cell; PAGE] {
    page.insert(Box::new([Cell::default(); PAGE]))
}

/// The reads and atomics of a cell that needs more than two records.
#[derive(Default)]
struct Crowd {
    records: Vec<Record>,
    /// Whether any record is a plain read.
    plain: bool,
    /// Whether any record is an atomic that writes.
    written: bool,
    /// Until `records` is this long, an access that conflicts with no record is just appended.
    thin_at: usize,
}

#[derive(Default)]
pub(super) struct Crowds {
    all: Vec<Crowd>,
    free: Vec<usize>,
}

/// A thread about to access memory.
pub(super) struct Visitor<'a> {
    pub order: &'a Order,
    pub block: &'a BlockOrder,
    pub thread: usize,
    pub access: Access,
    /// Accesses before this time can race with nothing any more. It is the time of the last barrier for shared memory,
    /// and of the last grid barrier for global memory.
    pub horizon: u64,
}

impl Visitor<'_> {
    #[inline(always)]
    fn follows(&self, earlier: Record) -> bool {
        earlier.time() < self.horizon || self.order.precedes(earlier, self.block, self.thread)
    }

    /// Whether only a barrier or a fence can order the accesses of both `a` and `b`, two threads of a block, before
    /// another access. If the kernel has warp syncs, they must be in different warps for that.
    #[inline(always)]
    fn are_apart(&self, a: usize, b: usize) -> bool {
        if self.order.uses.warp_syncs { a / WARP_SIZE != b / WARP_SIZE } else { a != b }
    }

    /// Whether this access needs neither a check nor a record: it races with none of the cell's records, and any later
    /// access that races with it also races with one of them. This is the fast path for most reads.
    #[inline(always)]
    pub fn adds_nothing(&self, cell: &Cell) -> bool {
        let (a, b) = (cell.others[0], cell.others[1]);
        a.is(self.access)
            && b.is(self.access)
            && a.time() >= self.block.recent
            && b.time() >= self.block.recent
            && cell.write.time() < self.horizon
            && self.are_apart(a.thread(), b.thread())
            && !self.order.uses.fences
    }

    /// Adds `new` to the cell, or gives the access that it races with.
    #[inline]
    pub fn visit(&self, cell: &mut Cell, new: Record, crowds: &mut Crowds) -> Result<(), Record> {
        if !self.follows(cell.write) && self.access.conflicts_with(cell.write.access()) {
            return Err(cell.write);
        }
        if let Some(number) = cell.others[1].as_crowd() {
            return self.visit_crowd(cell, new, crowds, number);
        }
        let mut others = cell.others;
        let kept = self.thin(&mut others)?;
        if !cell.hold(&others[..kept], new) {
            let number = crowds.free.pop().unwrap_or_else(|| {
                crowds.all.push(Crowd::default());
                crowds.all.len() - 1
            });
            crowds.all[number].records.extend(others);
            crowds.all[number].add(new);
            cell.others = [Record::NONE, Record::crowd(number)];
        }
        Ok(())
    }

    fn visit_crowd(&self, cell: &mut Cell, new: Record, crowds: &mut Crowds, number: usize) -> Result<(), Record> {
        let crowd = &mut crowds.all[number];
        // With fences a crowd has no bound, so going through it at every access would take quadratic time.
        if self.order.uses.fences && crowd.records.len() < crowd.thin_at && crowd.admits(self.access) {
            crowd.records.push(new);
            return Ok(());
        }
        let kept = self.thin(&mut crowd.records)?;
        crowd.records.truncate(kept);
        if cell.hold(&crowd.records, new) {
            crowd.records.clear();
            crowds.free.push(number);
        } else {
            crowd.add(new);
        }
        Ok(())
    }

    /// Checks `records` against this access. Moves those that must be kept to the front and returns their count, or
    /// gives the record that this access races with.
    ///
    /// A record that happens before this access is dropped, if this access conflicts with everything that the record
    /// does. Without fences, this access and one *witness* replace all other records of their kind. The witness is from
    /// another block, or from a thread for which `are_apart` holds, so what is ordered after both is ordered after all.
    #[inline]
    fn thin(&self, records: &mut [Record]) -> Result<usize, Record> {
        let is_alike = |record: Record| self.access.covers(record.access()) && record.access().covers(self.access);
        let (mut kept, mut witness, mut position) = (0, None, 0);
        while position < records.len() {
            let record = records[position];
            position += 1;
            if record.time() < self.horizon {
                continue;
            } else if self.follows(record) {
                if self.access.covers(record.access()) {
                    continue;
                }
            } else if self.access.conflicts_with(record.access()) {
                return Err(record);
            } else if is_alike(record) && !self.order.uses.fences {
                let in_other_block = self.order.block_of(record, self.block) != self.block.number;
                if in_other_block || (witness.is_none() && self.are_apart(record.thread(), self.thread)) {
                    witness = Some(record);
                }
            }
            records[kept] = record;
            kept += 1;
        }
        let Some(witness) = witness.filter(|_| kept > 1) else { return Ok(kept) };
        for position in 0..std::mem::take(&mut kept) {
            if records[position] == witness || !is_alike(records[position]) {
                records[kept] = records[position];
                kept += 1;
            }
        }
        Ok(kept)
    }
}

impl Cell {
    /// Makes `kept` and `new` the cell's records, if they fit.
    #[inline(always)]
    fn hold(&mut self, kept: &[Record], new: Record) -> bool {
        match *kept {
            _ if new.is(Access::Write) || new.is(Access::Update) => *self = Self { write: new, ..Self::default() },
            [] => self.others = [new, Record::NONE],
            [other] => self.others = [other, new],
            _ => return false,
        }
        true
    }
}

impl Crowd {
    fn add(&mut self, new: Record) {
        self.records.push(new);
        self.thin_at = 2 * self.records.len();
        self.plain = self.records.iter().any(|record| !record.access().is_atomic());
        self.written = self.records.iter().any(|record| record.access().writes());
    }

    /// Whether `access` can just be appended: it conflicts with no record, and changes neither `plain` nor `written`.
    fn admits(&self, access: Access) -> bool {
        match access {
            Access::AtomicLoad => true,
            Access::Read => self.plain && !self.written,
            Access::AtomicStore | Access::AtomicUpdate => self.written && !self.plain,
            _ => false,
        }
    }
}
