//! Happens-before: what barriers, warp syncs, and fences with atomics order.
//!
//! One counter gives the time of all accesses, and ticks at each of these events. So a barrier is a single number, as
//! is the sync of a whole warp. Only masked syncs and fences need vector clocks.

use super::clock::Clock;
use super::record::Record;
use crate::compile::ir::FenceScope;
use crate::sim::block::lanes;
use crate::sim::uses::Uses;
use crate::sim::{Access, WARP_SIZE};
use std::collections::HashMap;

fn thread_key(block: u64, thread: usize) -> u64 {
    block << 11 | thread as u64
}

fn warp_key(block: u64, warp: usize) -> u64 {
    thread_key(block, 1024 + warp)
}

fn block_key(block: u64) -> u64 {
    thread_key(block, 2047)
}

/// The clocks of one thread. The arrays are indexed by [`FenceScope`].
#[derive(Clone, Default)]
struct Clocks {
    /// What is ordered before the thread's next access.
    known: Clock,
    /// The clocks that the thread's atomics have read, which a fence would add to `known`.
    seen: [Clock; 2],
    /// The accesses that are ordered before the thread's last fence. The thread's atomics publish this clock.
    released: [Clock; 2],
}

impl Clocks {
    fn join(&mut self, other: &Self) {
        self.known.join(&other.known);
        for scope in 0..2 {
            self.seen[scope].join(&other.seen[scope]);
            self.released[scope].join(&other.released[scope]);
        }
    }
}

/// The order within one block.
#[derive(Default)]
pub(in crate::sim) struct BlockOrder {
    pub(super) number: u64,
    size: usize,
    /// The time at which the block began.
    pub(super) began: u64,
    /// The time of the last barrier. The block's earlier accesses are ordered before its later ones.
    pub(super) barrier: u64,
    turn_began: u64,
    /// The later of `barrier` and `turn_began`. All accesses since then are this block's, with no barrier after them.
    pub(super) recent: u64,
    /// For each warp, the time of its last sync of all lanes.
    warps: [u64; WARP_SIZE],
    /// The clocks of each thread. The list is empty until a thread needs its clocks.
    threads: Vec<Clocks>,
    /// The clock that this block's atomics have left at each address, for the block's own threads.
    published: HashMap<usize, Clock>,
}

impl BlockOrder {
    fn clocks(&mut self) -> &mut [Clocks] {
        self.threads.resize_with(self.size, Clocks::default);
        &mut self.threads
    }

    /// What fences and masked syncs order before the next access of `thread`.
    pub fn known(&mut self, thread: usize) -> &mut Clock {
        &mut self.clocks()[thread].known
    }

    fn share(&mut self, members: impl Iterator<Item = usize> + Clone, mut joined: Clocks) {
        let threads = self.clocks();
        members.clone().for_each(|member| joined.join(&threads[member]));
        members.for_each(|member| threads[member] = joined.clone());
    }
}

struct Turn {
    began: u64,
    block: u64,
}

/// The order within a launch.
pub(in crate::sim) struct Order {
    pub(super) uses: Uses,
    pub(super) now: u64,
    /// The time of the last grid barrier, or of the launch's start. All earlier accesses are ordered before all later ones.
    pub(super) grid_barrier: u64,
    /// The turns of all blocks, in order of time. A block's turns that follow each other count as one.
    turns: Vec<Turn>,
    /// The clock that atomics have left at each address, for all threads.
    published: HashMap<usize, Clock>,
}

impl Order {
    pub fn new(uses: Uses) -> Self {
        Self { uses, now: 0, grid_barrier: 1, turns: Vec::new(), published: HashMap::new() }
    }

    fn tick(&mut self) -> u64 {
        self.now += 1;
        self.now
    }

    pub fn begin_block(&mut self, number: u64, size: usize) -> BlockOrder {
        let now = self.tick();
        BlockOrder { number, size, began: now, barrier: now, ..BlockOrder::default() }
    }

    pub fn begin_turn(&mut self, block: &mut BlockOrder) {
        block.turn_began = self.tick();
        block.recent = self.now;
        if self.turns.last().is_none_or(|last| last.block != block.number) {
            self.turns.push(Turn { began: self.now, block: block.number });
        }
    }

    /// Notes a barrier. It also waits for the threads that return instead of coming, so it orders their accesses too.
    pub fn barrier(&mut self, block: &mut BlockOrder) {
        block.barrier = self.tick();
        block.recent = self.now;
        if !self.uses.fences {
            block.threads.clear();
        } else if !block.threads.is_empty() {
            block.share(0..block.size, Clocks::default());
        }
    }

    /// Notes a grid barrier, after each block's own [`Self::barrier`]. It also orders the blocks that have ended.
    pub fn grid_barrier(&mut self) {
        self.grid_barrier = self.tick();
        self.turns.clear();
    }

    pub fn warp_sync(&mut self, block: &mut BlockOrder, warp: usize, mask: u32) {
        let (now, size, mut joined) = (self.tick(), block.size, Clocks::default());
        let members = lanes(mask).map(|lane| warp * WARP_SIZE + lane).filter(|&member| member < size);
        if mask == u32::MAX {
            block.warps[warp] = now;
        } else {
            members.clone().for_each(|member| joined.known.advance(thread_key(block.number, member), now));
        }
        if mask != u32::MAX || !block.threads.is_empty() {
            block.share(members, joined);
        }
    }

    pub fn fence(&mut self, block: &mut BlockOrder, thread: usize, scope: FenceScope) {
        let (number, warp) = (block.number, thread / WARP_SIZE);
        let own = [
            (block_key(number), block.barrier),
            (warp_key(number, warp), block.warps[warp]),
            (thread_key(number, thread), self.tick()),
        ];
        let Clocks { known, seen, released } = &mut block.clocks()[thread];
        seen[..=scope as usize].iter_mut().for_each(|seen| known.join(&std::mem::take(seen)));
        own.into_iter().for_each(|(key, time)| known.advance(key, time));
        released[..=scope as usize].iter_mut().for_each(|released| released.join(known));
    }

    /// Notes an atomic. An update adds the thread's `released` clock to the clock that is published at `address`, and a
    /// store replaces the published clock.
    pub fn atomic(&mut self, block: &mut BlockOrder, thread: usize, address: usize, access: Access, shared: bool) {
        if !self.uses.fences {
            return;
        }
        block.clocks();
        let Clocks { seen, released, .. } = &mut block.threads[thread];
        let scopes = [&mut block.published, &mut self.published].into_iter().take(if shared { 1 } else { 2 });
        for (scope, published) in scopes.enumerate() {
            if !access.reads() {
                published.remove(&address);
            } else if let Some(clock) = published.get(&address) {
                seen[scope].join(clock);
            }
            if access.writes() && !released[scope].is_empty() {
                published.entry(address).or_default().join(&released[scope]);
            }
        }
    }

    #[inline]
    pub(super) fn block_of(&self, record: Record, running: &BlockOrder) -> u64 {
        if record.time() >= running.turn_began {
            return running.number;
        }
        self.turns[self.turns.partition_point(|turn| turn.began <= record.time()) - 1].block
    }

    /// Whether `earlier` happens before what `thread` of the running block does next.
    #[inline]
    pub(super) fn precedes(&self, earlier: Record, running: &BlockOrder, thread: usize) -> bool {
        let (block, time, warp) = (self.block_of(earlier, running), earlier.time(), earlier.thread() / WARP_SIZE);
        let in_warp = warp == thread / WARP_SIZE && time < running.warps[warp];
        if block == running.number && (earlier.thread() == thread || time < running.barrier || in_warp) {
            return true;
        }
        let Some(Clocks { known, .. }) = running.threads.get(thread) else { return false };
        let keys = [block_key(block), warp_key(block, warp), thread_key(block, earlier.thread())];
        keys.into_iter().any(|key| time < known.time(key))
    }
}
