//! Tells apart two kinds of thread that miss a barrier or a warp call: one that returned before it, which is allowed,
//! and one that skipped it and went on.
//!
//! The macros make a *section* of each branch, loop and call that may hold such a call. A thread that has ended skipped
//! the call at which another waits, if it left a section that the other is still in, and wrote to memory after that.
//!
//! Sections form a tree: a section's parent is the one that the thread was in when it entered. A *pass* is one run
//! through a section. It is identified by the pass around it, and by how many passes through the same section came
//! before it within that outer pass.

use super::Location;
use super::attention::attention;
use super::machine::{self, Machine};

/// The sections that any thread has entered. The first section stands for the kernel's body.
pub(super) struct SectionTree {
    /// For each section, the sections directly inside it.
    inner: Vec<Vec<InnerSection>>,
    /// Whether a grid barrier compares the passes of different blocks. No block then reuses another's trails.
    spans_blocks: bool,
}

struct InnerSection {
    /// The number that the macros gave the section.
    number: u64,
    /// The section's index in the tree.
    section: usize,
}

impl SectionTree {
    pub fn new(spans_blocks: bool) -> Self {
        Self { inner: vec![Vec::new()], spans_blocks }
    }

    #[inline(always)]
    fn find(&mut self, outer: usize, number: u64) -> usize {
        // This uses slice patterns, since iterators are slow in the debug builds that tests run.
        let mut known = self.inner[outer].as_slice();
        while let [first, rest @ ..] = known {
            if first.number == number {
                return first.section;
            }
            known = rest;
        }
        self.add(outer, number)
    }

    #[cold]
    fn add(&mut self, outer: usize, number: u64) -> usize {
        let section = self.inner.len();
        self.inner.push(Vec::new());
        self.inner[outer].push(InnerSection { number, section });
        section
    }
}

#[derive(Clone, Copy)]
struct SectionPass {
    section: usize,
    /// The passes through this section that had ended when this one began.
    earlier: Count,
}

impl SectionPass {
    /// A hash that identifies this pass, made from its section, its number and the pass around it.
    #[inline(always)]
    fn identity(&self) -> u64 {
        let seed = self.earlier.within ^ (self.section as u64) << 40 ^ self.earlier.passes;
        let product = seed as u128 * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    }
}

/// How many passes through a section have ended within one pass through the section around it.
#[derive(Clone, Copy, Default)]
struct Count {
    /// The identity of the outer pass.
    within: u64,
    passes: u64,
}

/// One thread's ended passes through one section.
#[derive(Clone, Copy, Default)]
struct Tally {
    ended: Count,
    /// The value of `ended` at the thread's last write. It is valid only while `writes` equals the trail's `writes`.
    /// Otherwise `ended` has not changed since that write.
    before_write: Count,
    writes: u64,
}

/// The passes that one thread is in and has ended. A later block reuses it without clearing, since a pass's identity
/// depends on its block.
#[derive(Default)]
pub(super) struct Trail {
    open: Vec<SectionPass>,
    tallies: Vec<Tally>,
    /// Whether a pass has ended since the last write.
    has_left: bool,
    /// How many writes were the first after the end of a pass.
    writes: u64,
    /// Where the last of those writes was.
    pub last_write: Option<Location>,
}

impl Trail {
    pub fn is_in_a_section(&self) -> bool {
        !self.open.is_empty()
    }

    /// Whether this thread, which has ended, skipped the call at which `waiting` is, and wrote after that.
    pub fn went_past(&self, waiting: &Self) -> bool {
        waiting.open.iter().any(|pass| {
            let Some(tally) = self.tallies.get(pass.section) else { return false };
            let ended = if tally.writes == self.writes { tally.before_write } else { tally.ended };
            ended.within == pass.earlier.within && ended.passes > pass.earlier.passes
        })
    }
}

/// A guard that lives for one pass through a section.
#[derive(Debug)]
pub struct Section {
    is_tracked: bool,
}

/// Begins a pass through a section. `number` tells the section from the others directly inside the same outer one.
#[inline]
pub fn enter_section(number: u64) -> Section {
    #[inline(never)]
    fn enter(number: u64) -> bool {
        matches!(machine::with(|machine| machine.enter_section(number)), Some(true))
    }
    Section { is_tracked: attention().sections && enter(number) }
}

/// Ends a section around a call, once the call has given its `value`.
#[inline(always)]
pub fn leave_section<T>(_section: Section, value: T) -> T {
    value
}

impl Drop for Section {
    #[inline(always)]
    fn drop(&mut self) {
        #[inline(never)]
        fn leave() {
            machine::with(Machine::leave_section);
        }
        if self.is_tracked {
            leave();
        }
    }
}

impl Machine {
    #[inline(always)]
    fn enter_section(&mut self, number: u64) -> bool {
        let Some(tree) = &mut self.sections else { return false };
        let trail = &mut self.block.threads[self.thread].trail;
        let (outer, within) = match trail.open.as_slice() {
            [.., pass] => (pass.section, pass.identity()),
            [] if tree.spans_blocks => (0, !0),
            [] => (0, !self.block.number),
        };
        let section = tree.find(outer, number);
        if trail.tallies.len() <= section {
            trail.tallies.resize(section + 1, Tally::default());
        }
        let ended = trail.tallies[section].ended;
        trail.open.push(SectionPass {
            section,
            earlier: if ended.within == within { ended } else { Count { within, passes: 0 } },
        });
        true
    }

    #[inline(always)]
    fn leave_section(&mut self) {
        let trail = &mut self.block.threads[self.thread].trail;
        let Some(SectionPass { section, earlier }) = trail.open.pop() else { return };
        let tally = &mut trail.tallies[section];
        if tally.writes != trail.writes {
            (tally.before_write, tally.writes) = (tally.ended, trail.writes);
        }
        tally.ended = Count { passes: earlier.passes + 1, ..earlier };
        trail.has_left = true;
    }

    /// Notes a write of the running thread. Only a write to shared or global memory shows that a thread went on after
    /// leaving a section.
    #[inline(never)]
    pub fn note_write(&mut self, address: usize, at: Location) {
        if self.block.threads[self.thread].trail.has_left && self.has_region_at(address) {
            let trail = &mut self.block.threads[self.thread].trail;
            (trail.has_left, trail.writes, trail.last_write) = (false, trail.writes + 1, Some(at));
        }
    }
}
