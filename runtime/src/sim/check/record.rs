//! One access in eight bytes, and the table of source locations that makes it fit.

use crate::sim::{Access, Location};
use std::collections::HashMap;
use std::ptr;

/// One access. From the highest bit down: 36 bits of time, 10 of thread, 15 of source location (a number in [`Sites`])
/// and 3 of [`Access`]. The block is not stored, since it follows from the time.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Record(u64);

const MOST_SITES: usize = 1 << 15;
/// A value of the [`Access`] bits. It marks a record that is no access, but holds the index of a `Crowd` in its time
/// bits.
const CROWD: u64 = 7;

impl Record {
    /// No access. Time starts at 1, so this record is before every access.
    pub const NONE: Self = Self(0);

    #[inline(always)]
    pub fn new(time: u64, thread: usize, site: usize, access: Access) -> Self {
        Self(time << 28 | (thread as u64) << 18 | (site as u64) << 3 | access as u64)
    }

    pub fn crowd(number: usize) -> Self {
        Self((number as u64) << 28 | CROWD)
    }

    #[inline(always)]
    pub fn as_crowd(self) -> Option<usize> {
        if self.0 & 7 == CROWD { Some(self.time() as usize) } else { None }
    }

    #[inline(always)]
    pub fn time(self) -> u64 {
        self.0 >> 28
    }

    #[inline(always)]
    pub fn thread(self) -> usize {
        (self.0 >> 18) as usize & 1023
    }

    pub fn site(self) -> usize {
        (self.0 >> 3) as usize % MOST_SITES
    }

    #[inline(always)]
    pub fn is(self, access: Access) -> bool {
        self.0 & 7 == access as u64
    }

    #[inline(always)]
    pub fn access(self) -> Access {
        use Access::*;
        [Read, Write, Update, AtomicLoad, AtomicStore, AtomicUpdate, Read, Read][self.0 as usize & 7]
    }
}

pub(super) struct Sites {
    pub all: Vec<Location>,
    numbers: HashMap<Location, usize>,
    /// A cache in front of `numbers`, indexed by the address of the location.
    recent: [(*const std::panic::Location<'static>, usize); 256],
}

impl Sites {
    pub fn new() -> Self {
        Self { all: Vec::new(), numbers: HashMap::new(), recent: [(ptr::null(), 0); 256] }
    }

    #[inline(always)]
    pub fn number(&mut self, at: Location) -> usize {
        let (address, slot) = (at as *const _, at as *const _ as usize / 8 % 256);
        if self.recent[slot].0 != address {
            self.recent[slot] = (address, self.look_up(at));
        }
        self.recent[slot].1
    }

    #[cold]
    fn look_up(&mut self, at: Location) -> usize {
        *self.numbers.entry(at).or_insert_with(|| {
            self.all.push(at);
            self.all.len().min(MOST_SITES) - 1
        })
    }
}
